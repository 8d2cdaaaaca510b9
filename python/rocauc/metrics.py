"""scikit-learn's ranking metrics: the same signatures, results, warnings and refusals.

Each function that has work to share also takes `threads`, a count or "all".
"""

from typing import Any, Literal

from rocauc import _core
from rocauc._types import Array, ArrayLike, Average, Floats, Label, Threads

__all__ = ["auc", "average_precision_score", "precision_recall_curve", "roc_auc_score", "roc_curve"]


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average | None = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: ArrayLike | None = None,
    threads: Threads = 1,
) -> Any:
    """The ROC AUC of binary, multiclass or multilabel input.

    Parameters
    ----------
    y_true : shape (n,), or (n, k) for multilabel input
        Of two labels, the greater is the positive one.
    y_score : shape (n,) for binary input, otherwise (n, k)
    average : "macro", "weighted", "micro", "samples" or None
        Ignored for binary input.
    sample_weight : shape (n,), optional
    max_fpr : float in (0, 1], optional
        Gives McClish's standardized partial AUC up to this rate. Not for multiclass input.
    multi_class : "raise", "ovr" or "ovo"
    labels : shape (k,), optional
        Each column's label, ascending, for multiclass input.

    Returns
    -------
    float, or an array of k values if `average` is None

    Examples
    --------
    >>> roc_auc_score(["no", "no", "yes", "yes"], [0.1, 0.4, 0.35, 0.8])
    0.75
    >>> roc_auc_score([[1, 0], [0, 1], [1, 1]], [[9, 5], [2, 4], [6, 8]], average=None)
    array([1. , 0.5])
    """
    common = (y_true, y_score, sample_weight, threads)
    return _core.roc_auc_score(common, average, max_fpr, multi_class, labels)


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average | None = "macro",
    pos_label: Label = 1,
    sample_weight: ArrayLike | None = None,
    threads: Threads = 1,
) -> Any:
    """The mean of the precisions at each threshold, weighted by the recall gained there.

    Shapes and `average` are as for `roc_auc_score`. `pos_label` is for binary input only.

    Examples
    --------
    >>> round(average_precision_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), 4)
    0.8333
    """
    common = (y_true, y_score, sample_weight, threads)
    return _core.average_precision_score(common, average, pos_label)


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
    threads: Threads = 1,
) -> tuple[Floats, Floats, Floats]:
    """The false-positive rates, true-positive rates and thresholds, from +inf downwards.

    `pos_label` is needed unless the labels are from {0, 1} or {-1, 1}. `drop_intermediate` leaves
    out points in the middle of equal steps.

    Examples
    --------
    >>> fpr, tpr, thresholds = roc_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> fpr, tpr
    (array([0. , 0. , 0.5, 0.5, 1. ]), array([0. , 0.5, 0.5, 1. , 1. ]))
    """
    return _core.roc_curve((y_true, y_score, sample_weight, threads), pos_label, drop_intermediate)


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
    threads: Threads = 1,
) -> tuple[Floats, Floats, Array]:
    """Precision and recall at ascending thresholds, then a last point (1, 0) that has none.

    `pos_label` is as for `roc_curve`. `drop_intermediate` leaves out points where recall does not
    change on either side.

    Examples
    --------
    >>> precision, recall, thresholds = precision_recall_curve([0, 0, 1, 1], [1, 4, 3, 8])
    >>> recall, thresholds
    (array([1. , 1. , 0.5, 0.5, 0. ]), array([1, 3, 4, 8]))
    """
    common = (y_true, y_score, sample_weight, threads)
    return _core.precision_recall_curve(common, pos_label, drop_intermediate)


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under a curve by the trapezoid rule. `x` must only rise or only fall.

    Examples
    --------
    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    return _core.auc(x, y)
