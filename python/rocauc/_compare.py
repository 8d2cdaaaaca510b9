"""Whether two models' AUCs differ."""

from typing import NamedTuple

from rocauc import _core
from rocauc._roc import Roc, readable
from rocauc._types import ArrayLike, Label, Threads


class Comparison(NamedTuple):
    """A two-sided test of `difference = auc_a - auc_b`, with its confidence bounds.

    If the variance is undefined, or zero while the AUCs differ, the last four fields are NaN, with
    a warning.
    """

    auc_a: float
    auc_b: float
    difference: float
    low: float
    high: float
    statistic: float
    p_value: float

    def __repr__(self) -> str:
        return readable(self)


def compare(
    y_true: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    *,
    pos_label: Label = 1,
    level: float = 0.95,
    threads: Threads = 1,
) -> Comparison:
    """DeLong's paired test of two models that scored the same rows. All have shape (n,).

    >>> test = rocauc.compare([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6])
    >>> round(test.difference, 3), round(test.p_value, 3)
    (0.333, 0.221)
    """
    return Comparison(*_core.compare((y_true, score_a, None, threads), score_b, pos_label, level))


def compare_unpaired(roc_a: Roc, roc_b: Roc, *, level: float = 0.95) -> Comparison:
    """The test of two unweighted curves from different rows.

    It uses Student's t with Welch's degrees of freedom, as pROC does.
    """
    if not (isinstance(roc_a, Roc) and isinstance(roc_b, Roc)):
        raise ValueError("compare_unpaired takes two Roc objects.")
    return Comparison(*_core.compare_unpaired(roc_a._curve, roc_b._curve, level))
