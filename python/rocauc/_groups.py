"""One AUC per group."""

from typing import Literal, NamedTuple

import numpy as np

from rocauc import _core
from rocauc._types import Array, ArrayLike, Floats, Label, Threads


class Groups(NamedTuple):
    """Arrays with one entry per group, by ascending id.

    `auc` is NaN, with no warning, where a group has one class. `positives` and `negatives` are
    counts, or with weights sums of weights.
    """

    groups: Array
    auc: Floats
    positives: Array
    negatives: Array

    @property
    def skipped(self) -> int:
        """How many groups have no AUC."""
        return int(np.isnan(self.auc).sum())

    def mean(self, weighting: Literal["rows", "uniform", "positives", "pairs"] = "rows") -> float:
        """The mean AUC of the other groups. By "rows" it is the usual GAUC.

        NaN, with a warning, if every group is skipped.
        """
        columns = [np.ascontiguousarray(column, np.float64) for column in self[1:]]
        return _core.group_mean(weighting, columns)

    def __repr__(self) -> str:
        scored = len(self.auc) - self.skipped
        middle = f", median auc={np.nanmedian(self.auc):.4g}" if scored else ""
        return f"Groups({scored} scored, {self.skipped} skipped{middle})"


def by_group(
    y_true: ArrayLike,
    y_score: ArrayLike,
    groups: ArrayLike,
    *,
    pos_label: Label = 1,
    sample_weight: ArrayLike | None = None,
    threads: Threads = 1,
) -> Groups:
    """What `score` gives on the rows of each group.

    `groups` has shape (n,), and holds integer or string ids in any order.

    >>> g = rocauc.by_group([0, 1, 1, 0, 1], [1, 2, 3, 4, 5], ["ann", "ann", "cy", "cy", "bo"])
    >>> g.groups.tolist(), g.auc, g.skipped, g.mean()
    (['ann', 'bo', 'cy'], array([ 1., nan,  0.]), 1, 0.5)
    """
    ids, (auc, *totals) = _core.by_group(
        (y_true, y_score, sample_weight, threads), groups, pos_label
    )
    dtype = np.int64 if sample_weight is None else np.float64
    return Groups(ids, auc, *(total.astype(dtype, copy=False) for total in totals))
