"""Fast, exact ROC AUC.

>>> import rocauc
>>> rocauc.score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
0.75
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from rocauc import metrics
from rocauc._accumulator import Accumulator
from rocauc._auc import multi_class, score
from rocauc._by_group import by_column, by_group
from rocauc._column_accumulators import ColumnAccumulator, MultiClassAccumulator
from rocauc._compare import Comparison, ManyComparison, compare, compare_many, compare_unpaired
from rocauc._core import __version__
from rocauc._errors import UndefinedMetricWarning
from rocauc._groups import Groups
from rocauc._intervals import interval, multi_class_interval
from rocauc._results import Interval, OperatingPoint
from rocauc._roc import Roc

if TYPE_CHECKING:
    from rocauc import dask, plot, spark
    from rocauc import torch as torch  # Not in `__all__`, since importing it needs PyTorch.

__all__ = [
    "Accumulator",
    "ColumnAccumulator",
    "Comparison",
    "Groups",
    "Interval",
    "ManyComparison",
    "MultiClassAccumulator",
    "OperatingPoint",
    "Roc",
    "UndefinedMetricWarning",
    "__version__",
    "by_column",
    "by_group",
    "compare",
    "compare_many",
    "compare_unpaired",
    "dask",
    "interval",
    "metrics",
    "multi_class",
    "multi_class_interval",
    "plot",
    "score",
    "spark",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports a submodule on its first use, which keeps `import rocauc` short."""
        if name in ("dask", "plot", "spark", "torch"):
            return _import_module(f"rocauc.{name}")
        raise AttributeError(f"module 'rocauc' has no attribute {name!r}")
