"""The AUC of two classes, and of more."""

from typing import Literal, overload

from rocauc import _core, _options
from rocauc._call import call
from rocauc._convert import uses
from rocauc._signature import BINARY_OPTIONS, CLASS_SCORE_OPTIONS, Signature, Task, rows
from rocauc._types import ArrayLike, Floats, Label, Threads

_SCORE = Signature("score", rows(uses.RANKS), BINARY_OPTIONS, is_as_sklearn=True)
_MULTI_CLASS = Signature(
    "multi_class",
    rows(uses.CLASS_SCORES) | {"labels": uses.CLASSES},
    {
        "average": _options.average("roc_auc_score"),
        "strategy": _options.sklearn_choice("multi_class", "ovo", "ovr"),
        "threads": _options.threads,
        "class_count": _options.optional(_options.count),
        **CLASS_SCORE_OPTIONS,
    },
    Task.MULTICLASS,
    is_as_sklearn=True,
)


def score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    where: ArrayLike | None = None,
    threads: Threads = 1,
) -> float:
    """The area under the ROC curve: the chance that a positive scores above a negative.

    A tie counts as half. Scores are compared exactly as they are.

    Parameters
    ----------
    y_true : shape (n,)
        Two distinct labels: booleans, integers, whole floats or strings.
    y_score : shape (n,)
        Finite numbers, higher for `pos_label`.
    pos_label : optional
        The label that counts as positive. It is 1 if not given, and must be given if 1 is the
        lesser label, as in {1, 2}.
    sample_weight : shape (n,), optional
    where : shape (n,), optional
        A row where it is false is never looked at, so it may hold a null, a NaN or any label.
    threads : int or "all"
        How many threads to use. The result does not depend on it.

    Returns
    -------
    float
        NaN, with an `UndefinedMetricWarning`, if there is one class or a class has no weight.

    Raises
    ------
    ValueError
        For what scikit-learn's `roc_auc_score` refuses, in its words, and for two labels of which
        neither is `pos_label`.

    Examples
    --------
    >>> rocauc.score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    >>> rocauc.score(["ok", "fraud", "ok"], [3, 8, 8], pos_label="fraud", sample_weight=[3, 1, 1])
    0.875
    """
    # The usual call skips even the dict of arguments, which would add a fifth to a small one.
    if sample_weight is None and where is None:
        auc = _core.plain_score(y_true, y_score, pos_label, threads)
        if auc is not None:
            return auc
    return call(_SCORE, _core.score, locals())  # type: ignore[no-any-return]


@overload
def multi_class(
    y_true: ArrayLike,
    y_score: ArrayLike,
    class_count: int | None = None,
    *,
    strategy: Literal["ovr", "ovo"] = "ovr",
    average: Literal["macro", "weighted", "micro"] = "macro",
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    where: ArrayLike | None = None,
    from_logits: bool = False,
    require_probabilities: bool = True,
    threads: Threads = 1,
) -> float: ...
@overload
def multi_class(
    y_true: ArrayLike,
    y_score: ArrayLike,
    class_count: int | None = None,
    *,
    strategy: Literal["ovr", "ovo"] = "ovr",
    average: None,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    where: ArrayLike | None = None,
    from_logits: bool = False,
    require_probabilities: bool = True,
    threads: Threads = 1,
) -> Floats: ...
def multi_class(
    y_true: ArrayLike,
    y_score: ArrayLike,
    class_count: int | None = None,
    *,
    strategy: Literal["ovr", "ovo"] = "ovr",
    average: Literal["macro", "weighted", "micro"] | None = "macro",
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    where: ArrayLike | None = None,
    from_logits: bool = False,
    require_probabilities: bool = True,
    threads: Threads = 1,
) -> float | Floats:
    """The ROC AUC of k classes, from one column of scores per class.

    One or two columns over at most two labels take scikit-learn's binary path: one column is
    scored with the greater label as positive, and two are refused unless they are logits.

    Parameters
    ----------
    y_true : shape (n,)
    y_score : shape (n, k), or (n * k,) in row-major order
        Its columns belong to the labels in ascending order, unless they are named after them.
    class_count : int, optional
        k. Flat scores need it.
    strategy : "ovr" or "ovo"
        Each class against the rest, or each pair of classes in both directions.
    average : "macro", "weighted", "micro" or None
        "micro" is for "ovr" only. None gives the k values under "ovr", by ascending label. Under
        "ovo" it gives the (k, k) matrix whose [a, b] is the AUC of class a's column, a against b.
    labels : shape (k,), optional
        Each column's label, ascending. Pass it when `y_true` may lack a class.
    sample_weight : shape (n,), optional
        For "ovr" only.
    where : shape (n,), optional
        A row where it is false is never looked at, so it may hold a null, a NaN or any label.
    from_logits : bool
        The scores are logits or log-probabilities. Each class is ranked as its softmax probability
        would be, without saturating.
    require_probabilities : bool
        False skips the check that rows sum to 1, and ranks each column as it is. That suits a
        half-precision softmax, or one model per class. It is wrong for logits.
    threads : int or "all"

    Returns
    -------
    float or ndarray
        An undefined value is NaN, with an `UndefinedMetricWarning`.

    Raises
    ------
    ValueError
        For what scikit-learn's `roc_auc_score` refuses, in its words.

    Examples
    --------
    >>> y_true = [0, 1, 2, 2, 2, 1]
    >>> y_score = [[0.6, 0.3, 0.1], [0.3, 0.5, 0.2], [0.2, 0.5, 0.3],
    ...            [0.1, 0.2, 0.7], [0.4, 0.4, 0.2], [0.2, 0.3, 0.5]]
    >>> round(rocauc.multi_class(y_true, y_score), 4)
    0.7824
    >>> rocauc.multi_class(y_true, y_score, strategy="ovo", average=None).round(2)
    array([[ nan, 1.  , 1.  ],
           [0.75,  nan, 0.58],
           [1.  , 0.58,  nan]])
    >>> rocauc.multi_class([0, 0, 1, 1], [[5, 4], [6, 3], [0, 1], [-1, 2]], from_logits=True)
    1.0
    """
    return call(_MULTI_CLASS, _core.multi_class, locals())  # type: ignore[no-any-return]
