"""scikit-learn's ranking metrics: the same signatures, results, warnings and refusals.

Each function that has work to share also takes `threads`, a count or "all".
"""

from typing import Literal, overload

from rocauc import _core, _options
from rocauc._call import call
from rocauc._convert import Converted, uses
from rocauc._signature import Signature, Task
from rocauc._types import Array, ArrayLike, Average, Floats, Label, Threads

__all__ = [
    "auc",
    "average_precision_score",
    "det_curve",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]


def _arrays(y_score: uses.Use) -> dict[str, uses.Use]:
    return {"y_true": uses.LABELS, "y_score": y_score, "sample_weight": uses.WEIGHTS}


def _curve(name: str) -> Signature:
    options = {
        "pos_label": _options.sklearn_label(name, is_optional=True),
        "drop_intermediate": _options.sklearn_flag(name),
        "threads": _options.threads,
    }
    return Signature(name, _arrays(uses.VALUES), options, is_as_sklearn=True)


_ROC_CURVE, _DET_CURVE = _curve("roc_curve"), _curve("det_curve")
_PRECISION_RECALL_CURVE = _curve("precision_recall_curve")
_AUC = Signature("auc", {"x": uses.FLOATS, "y": uses.FLOATS}, {}, is_as_sklearn=True)
_ROC_AUC_SCORE = Signature(
    "roc_auc_score",
    _arrays(uses.RANKS) | {"labels": uses.CLASSES},
    {
        "average": _options.average("roc_auc_score"),
        "max_fpr": _options.max_fpr,
        "multi_class": _options.sklearn_choice("roc_auc_score", "ovo", "ovr", "raise"),
        "threads": _options.threads,
    },
    Task.MULTICLASS,
    is_as_sklearn=True,
    on_missing_cell="call rocauc.by_column with where= true in the cells that are not missing, and "
    "take .mean() of that",
)
_AVERAGE_PRECISION_SCORE = Signature(
    "average_precision_score",
    _arrays(uses.RANKS),
    {
        "average": _options.average("average_precision_score"),
        "pos_label": _options.sklearn_label("average_precision_score", is_optional=False),
        "threads": _options.threads,
    },
    is_as_sklearn=True,
    on_missing_cell="score each column apart, without the rows that it lacks",
)


@overload
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: ArrayLike | None = None,
    threads: Threads = 1,
) -> float: ...
@overload
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: None,
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: ArrayLike | None = None,
    threads: Threads = 1,
) -> float | Floats: ...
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
) -> float | Floats:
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
    float, or an array of k values if `average` is None and the input is not binary

    Examples
    --------
    >>> roc_auc_score(["no", "no", "yes", "yes"], [0.1, 0.4, 0.35, 0.8])
    0.75
    >>> roc_auc_score([[1, 0], [0, 1], [1, 1]], [[9, 5], [2, 4], [6, 8]], average=None)
    array([1. , 0.5])
    """
    return call(_ROC_AUC_SCORE, _core.roc_auc_score, locals())  # type: ignore[no-any-return]


@overload
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average = "macro",
    pos_label: Label = 1,
    sample_weight: ArrayLike | None = None,
    threads: Threads = 1,
) -> float: ...
@overload
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: None,
    pos_label: Label = 1,
    sample_weight: ArrayLike | None = None,
    threads: Threads = 1,
) -> float | Floats: ...
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: Average | None = "macro",
    pos_label: Label = 1,
    sample_weight: ArrayLike | None = None,
    threads: Threads = 1,
) -> float | Floats:
    """The mean of the precisions at each threshold, weighted by the recall gained there.

    Shapes and `average` are as for `roc_auc_score`. `pos_label` is for binary input only.

    Examples
    --------
    >>> round(average_precision_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), 4)
    0.8333
    """
    return call(_AVERAGE_PRECISION_SCORE, _core.average_precision_score, locals())  # type: ignore[no-any-return]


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
    curve = call(_ROC_CURVE, _core.roc_curve, locals())
    return curve["fpr"], curve["tpr"], curve["thresholds"]


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
    *,
    threads: Threads = 1,
) -> tuple[Floats, Floats, Floats]:
    """The false-positive and false-negative rates at ascending thresholds.

    They run from the last threshold that misses no positive to the first that flags no negative.
    The arguments are as for `precision_recall_curve`.

    Examples
    --------
    >>> fpr, fnr, thresholds = det_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> fpr, fnr
    (array([0.5, 0.5, 0. ]), array([0. , 0.5, 0.5]))
    """
    curve = call(_DET_CURVE, _core.det_curve, locals())
    return curve["fpr"], curve["fnr"], curve["thresholds"]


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
    return call(  # type: ignore[no-any-return]
        _PRECISION_RECALL_CURVE, _core.precision_recall_curve, locals(), finish=_with_own_thresholds
    )


def _with_own_thresholds(curve: dict[str, Array], arrays: Converted) -> tuple[Array, Array, Array]:
    """The curve as a tuple, with its thresholds as the caller's own scores."""
    return curve["precision"], curve["recall"], arrays["y_score"].decoded(curve["thresholds"])


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under a curve by the trapezoid rule. `x` must only rise or only fall.

    Examples
    --------
    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    return call(_AUC, _core.auc, locals())  # type: ignore[no-any-return]
