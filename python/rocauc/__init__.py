"""Fast, exact ROC AUC.

>>> import rocauc
>>> rocauc.score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
0.75
"""

from rocauc import dask, metrics, plot, spark
from rocauc._accumulator import Accumulator
from rocauc._auc import multi_class, score
from rocauc._column_accumulators import ColumnAccumulator, MultiClassAccumulator
from rocauc._compare import Comparison, ManyComparison, compare, compare_many, compare_unpaired
from rocauc._core import __version__
from rocauc._errors import UndefinedMetricWarning
from rocauc._groups import Groups, by_column, by_group
from rocauc._intervals import interval, multi_class_interval
from rocauc._results import Interval, OperatingPoint
from rocauc._roc import Roc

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
