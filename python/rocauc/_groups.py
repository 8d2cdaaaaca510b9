"""One AUC per group."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from rocauc import _core, _options
from rocauc._call import Buffers, call, run
from rocauc._types import Array, ArrayLike, Floats, Label, Threads

Weighting: TypeAlias = Literal["rows", "uniform", "positives", "pairs"]


class _Columns(NamedTuple):
    groups: Array
    auc: Floats
    positives: Array
    negatives: Array


# Stored pickles look for this class in this module, and need it to be a tuple of the columns.
class Groups(_Columns):
    """Arrays with one entry per group, by ascending id. Its `len` is the number of groups.

    `auc` is NaN, with no warning, where a group has one class. `positives` and `negatives` are
    counts, or with weights sums of weights.
    """

    __slots__ = ()

    def __len__(self) -> int:
        return len(self.auc)

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> Self:  # type: ignore[override]
        """`_replace` calls this, and the inherited one would check `len` against the fields."""
        return cls(*iterable)

    @property
    def skipped(self) -> int:
        """How many groups have no AUC."""
        return int(np.isnan(self.auc).sum())

    def mean(self, weighting: Weighting = "rows") -> float:
        """The mean AUC of the other groups. By "rows" it is the usual GAUC.

        NaN, with a warning, if every group is skipped.
        """
        return run(
            _core.group_mean,
            weighting=_options.choice(weighting, "weighting", Weighting),
            auc=np.ascontiguousarray(self.auc, np.float64),
            positives=np.ascontiguousarray(self.positives, np.float64),
            negatives=np.ascontiguousarray(self.negatives, np.float64),
        )

    def __repr__(self) -> str:
        scored = len(self.auc) - self.skipped
        middle = f", median auc={np.nanmedian(self.auc):.4g}" if scored else ""
        return f"Groups({scored} scored, {self.skipped} skipped{middle})"


def by_group(
    y_true: ArrayLike,
    y_score: ArrayLike,
    groups: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    threads: Threads = 1,
) -> Groups:
    """What `score` gives on the rows of each group.

    `groups` has shape (n,), and holds integer or string ids in any order.

    >>> g = rocauc.by_group([0, 1, 1, 0, 1], [1, 2, 3, 4, 5], ["ann", "ann", "cy", "cy", "bo"])
    >>> g.groups.tolist(), g.auc, g.skipped, g.mean()
    (['ann', 'bo', 'cy'], array([ 1., nan,  0.]), 1, 0.5)
    """
    found: Groups = call(
        _core.by_group, y_true, y_score, sample_weight, groups, pos_label, threads, finish=_groups
    )
    return found


def _groups(columns: dict[str, Array], buffers: Buffers) -> Groups:
    dtype = np.float64 if "sample_weight" in buffers else np.int64
    return Groups(
        groups=buffers["groups"].decoded(columns["groups"]),
        auc=columns["auc"],
        positives=columns["positives"].astype(dtype, copy=False),
        negatives=columns["negatives"].astype(dtype, copy=False),
    )
