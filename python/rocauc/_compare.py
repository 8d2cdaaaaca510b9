"""Whether two models' AUCs differ."""

from typing import NamedTuple

from rocauc import _core, _options
from rocauc._call import call, run
from rocauc._roc import Roc, readable
from rocauc._types import ArrayLike, Label, Threads


# Stored pickles look for this class in this module.
class Comparison(NamedTuple):
    """A two-sided test of `difference = auc_a - auc_b`, with confidence bounds within [-1, 1].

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
    pos_label: Label | None = None,
    where: ArrayLike | None = None,
    level: float = 0.95,
    threads: Threads = 1,
) -> Comparison:
    """DeLong's paired test of two models that scored the same rows. All have shape (n,).

    `where` is as in `score`.

    >>> test = rocauc.compare([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6])
    >>> round(test.difference, 3), round(test.p_value, 3)
    (0.333, 0.221)
    """
    return Comparison(
        **call(_core.compare, y_true, score_a, score_b, where, pos_label, threads, level)
    )


def compare_unpaired(roc_a: Roc, roc_b: Roc, *, level: float = 0.95) -> Comparison:
    """The test of two unweighted curves from different rows.

    It uses Student's t with Welch's degrees of freedom, as pROC does.
    """
    if not (isinstance(roc_a, Roc) and isinstance(roc_b, Roc)):
        raise ValueError("compare_unpaired takes two Roc objects.")
    curves = {"roc_a": roc_a._curve, "roc_b": roc_b._curve}
    return Comparison(
        **run(_core.compare_unpaired, **curves, level=_options.number(level, "level"))
    )
