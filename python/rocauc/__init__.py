"""Fast, exact ROC AUC.

>>> import rocauc
>>> rocauc.score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
0.75
"""

from rocauc import metrics
from rocauc._auc import multi_class, score
from rocauc._core import __version__
from rocauc._errors import UndefinedMetricWarning

__all__ = ["UndefinedMetricWarning", "__version__", "metrics", "multi_class", "score"]
