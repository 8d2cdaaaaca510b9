"""scikit-learn's ranking metrics: the same signatures, results, warnings and refusals.

Each function that has work to share also takes `threads`, a count or "all".
"""

import math
from typing import Any, Literal, overload

import numpy as np

from rocauc import _core, _options
from rocauc._call import Call
from rocauc._types import Array, ArrayLike, Average, Floats, Label, Threads

__all__ = ["auc", "average_precision_score", "precision_recall_curve", "roc_auc_score", "roc_curve"]

_BOOLEAN = "an instance of 'bool' or an instance of 'numpy.bool'"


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
    name = "roc_auc_score"
    options = {
        "average": _options.average(name, average),
        "max_fpr": None if max_fpr is None else _max_fpr(max_fpr),
    }
    strategy = _options.sklearn_choice(name, "multi_class", multi_class, "ovo", "ovr", "raise")
    options["strategy"] = None if strategy == "raise" else strategy
    options["threads"] = _options.threads(threads)
    arrays = {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight}
    return Call(name, arrays | {"labels": labels}).run(_core.roc_auc_score, **options)


def _max_fpr(given: object) -> float:
    # Here, to come before the next option's check and to quote the caller's own object.
    rate = _options.as_number(given)
    if expected := _core.expected_of_max_fpr(math.nan if rate is None else rate):
        raise _options.bad_parameter("roc_auc_score", "max_fpr", expected, given)
    return rate  # type: ignore[return-value]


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
    name = "average_precision_score"
    average = _options.average(name, average)
    if not _is_label(pos_label):
        expected = "an instance of 'float', an instance of 'str' or " + _BOOLEAN
        raise _options.bad_parameter(name, "pos_label", expected, pos_label)
    options = {"average": average, "pos_label": pos_label, "threads": _options.threads(threads)}
    call = Call(name, {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight})
    return call.run(_core.average_precision_score, **options)


def _is_label(value: object) -> bool:
    return isinstance(value, str) or _options.as_number(value) is not None


def _curve_options(
    function: str, pos_label: object, drop_intermediate: object, threads: object
) -> dict[str, Any]:
    if pos_label is not None and not _is_label(pos_label):
        expected = f"an instance of 'float', an instance of 'str', {_BOOLEAN} or None"
        raise _options.bad_parameter(function, "pos_label", expected, pos_label)
    if not isinstance(drop_intermediate, bool | np.bool_):
        raise _options.bad_parameter(function, "drop_intermediate", _BOOLEAN, drop_intermediate)
    return {
        "pos_label": pos_label,
        "drop_intermediate": bool(drop_intermediate),
        "threads": _options.threads(threads),
    }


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
    options = _curve_options("roc_curve", pos_label, drop_intermediate, threads)
    arrays = {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight}
    curve: dict[str, Array] = Call("roc_curve", arrays).run(_core.roc_curve, **options)
    return curve["fpr"], curve["tpr"], curve["thresholds"]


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
    name = "precision_recall_curve"
    options = _curve_options(name, pos_label, drop_intermediate, threads)
    call = Call(name, {"y_true": y_true, "y_score": y_score, "sample_weight": sample_weight})
    curve: dict[str, Array] = call.run(_core.precision_recall_curve, **options)
    return curve["precision"], curve["recall"], call.buffers["y_score"].decoded(curve["thresholds"])


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under a curve by the trapezoid rule. `x` must only rise or only fall.

    Examples
    --------
    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    return Call("auc", {"x": x, "y": y}).run(_core.auc)
