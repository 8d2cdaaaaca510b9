"""`Groups`, the result of `by_group` and `by_column`."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from rocauc import _core, _options
from rocauc._call import run
from rocauc._results import Interval
from rocauc._types import Array, Floats

#: The core lists its results for each weighting in this order.
Weighting: TypeAlias = Literal["rows", "uniform", "positives", "pairs"]
Over: TypeAlias = Literal["rows", "groups"]


class Group(NamedTuple):
    """One group or column of a `Groups`."""

    group: Any
    auc: float
    positives: float
    negatives: float


class _Arrays(NamedTuple):
    groups: Array
    auc: Floats
    positives: Array
    negatives: Array


# Stored pickles look for this class in this module, and need it to be a tuple of the four arrays.
class Groups(_Arrays):
    """The AUC of each group, by ascending id, or of each column.

    `groups`, `auc`, `positives` and `negatives` are arrays with an entry for each. As a sequence,
    it holds the same entries as one named tuple for each group: `group`, `auc`, `positives` and
    `negatives`. For a dataframe, use `table`.

    With several keys, `groups` holds tuples.

    `auc` is NaN, with no warning, where a group has one class. `positives` and `negatives` are
    counts, or with weights sums of weights. `std_error`, `low` and `high` are there if the call was
    given a `level`, and otherwise None.
    """

    level: float | None = None
    std_error: Floats | None = None
    low: Floats | None = None
    high: Floats | None = None
    #: Each group's two effective sizes. A stored result lacks them if its clusters spanned groups.
    _sizes: Floats | None = None
    #: The sums that give the mean's variance and effective sizes, under each weighting.
    _mean_spreads: dict[str, tuple[float, ...]] | None = None
    #: The columns of keys by their names, unless there is just `groups`, unnamed.
    _keys: dict[str, Array] | None = None
    #: Columns share their rows, and count alike in a mean.
    _are_columns = False
    #: Whether the call was told that its weights count rows.
    _weights_are_counts = False

    def __len__(self) -> int:
        return len(self.auc)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        key, *numbers = (each[operator.index(at)] for each in self._asdict().values())
        return Group(key, *(number.item() for number in numbers))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Groups) and all(
            np.array_equal(own, theirs, equal_nan=own.dtype.kind == theirs.dtype.kind == "f")
            for own, theirs in zip(self._asdict().values(), other._asdict().values(), strict=True)
        )

    # A tuple's own versions of these would go by the four arrays.
    __iter__, __reversed__ = Sequence.__iter__, Sequence.__reversed__
    __contains__, count = Sequence.__contains__, Sequence.count
    index = Sequence.index  # type: ignore[assignment]
    __ne__ = object.__ne__

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> Self:  # type: ignore[override]
        """Takes the four arrays. The inherited method would check `len` against the fields."""
        return cls(*iterable)

    # A named tuple's own versions of the next three would iterate over it for its fields.
    def _asdict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def _replace(self, /, **fields: Any) -> Self:
        changed = type(self)(**self._asdict() | fields)
        vars(changed).update(vars(self), _keys=None if "groups" in fields else self._keys)
        return changed

    __replace__ = _replace

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return type(self), tuple(self._asdict().values()), vars(self)

    @property
    def skipped(self) -> int:
        """How many groups have no AUC."""
        return int(np.isnan(self.auc).sum())

    def mean(self, weighting: Weighting | None = None) -> float:
        """The mean AUC of the other groups. NaN, with a warning, if every group is skipped.

        By default, groups count by their "rows", which gives the usual GAUC, and columns are
        "uniform", which gives the macro average.
        """
        return run(_core.group_mean, **self._for_mean(weighting))

    def mean_interval(
        self, weighting: Weighting | None = None, level: float | None = None, *, over: Over = "rows"
    ) -> Interval:
        """The "robust" interval of `mean`.

        Parameters
        ----------
        level
            By default that of the `by_group` call, or 0.95 if it had none.
        over : "rows" or "groups"
            What was sampled. With "rows", these groups are all there are, as the readers of a study
            or the segments of a market may be. It needs a `level` in `by_group`, and follows that
            call's design. With "groups", these users or sites are a sample of many, and the
            variance comes from the spread of their AUCs.

        Over the folds of a cross-validation, it is for the fitted models as they are. It does not
        allow for training on other data.
        """
        if self._are_columns:
            raise ValueError(
                "Columns share their rows, so their AUCs are not independent, and their mean has "
                "no interval here. To compare models use compare_many, and for classes "
                "multi_class_interval."
            )
        columns = self._for_mean(weighting)
        level = _options.number((self.level or 0.95) if level is None else level, "level")
        if _options.choice(over, "over", Over) == "groups":
            is_weighted = self.positives.dtype.kind == "f" and not self._weights_are_counts
            found = run(
                _core.mean_interval_over_groups, **columns, is_weighted=is_weighted, level=level
            )
        elif self._sizes is None:
            raise ValueError(
                "These groups lack the variances of their rows. Pass by_group a level, such as "
                '0.95. If the groups are a sample of many, pass over="groups" here instead.'
            )
        else:
            found = run(
                _core.mean_interval_over_rows,
                **columns,
                std_error=self.std_error,
                sizes=self._sizes,
                spread=(self._mean_spreads or {}).get(columns["weighting"]),
                level=level,
            )
        return Interval(**found, method="robust")

    def _for_mean(self, weighting: Weighting | None) -> dict[str, Any]:
        """The arguments that the core's means and their intervals share."""
        if weighting is None:
            weighting = "uniform" if self._are_columns else "rows"
        columns = {n: np.ascontiguousarray(getattr(self, n), np.float64) for n in self._fields[1:]}
        return {"weighting": _options.choice(weighting, "weighting", Weighting), **columns}

    def table(self) -> dict[str, Any]:
        """Columns for `pandas.DataFrame` or `polars.DataFrame`: the keys, and then the results.

        A key keeps its name and its type. One that NumPy has no dtype for comes as a list.

        >>> list(rocauc.by_group([0, 1, 1], [1, 2, 3], {"day": [7, 7, 8]}).table())
        ['day', 'auc', 'positives', 'negatives']
        """
        keys = self._keys or {"column" if self._are_columns else "group": self.groups}
        results = {name: getattr(self, name) for name in self._fields[1:]}
        if self.level is not None:
            results |= {"std_error": self.std_error, "low": self.low, "high": self.high}
        if taken := sorted(keys.keys() & results.keys()):
            raise ValueError(f"A key is named {taken[0]!r}, as a column of results is. Rename it.")
        return {name: for_frames(key) for name, key in keys.items()} | results

    def __repr__(self) -> str:
        scored = len(self.auc) - self.skipped
        middle = f", median auc={np.nanmedian(self.auc):.4g}" if scored else ""
        return f"Groups({scored} scored, {self.skipped} skipped{middle})"


def for_frames(key: Array) -> Any:
    """A column of keys in a form that both pandas and polars take.

    polars finds the type of objects only in a list, and takes only a few units of time.
    """
    if key.dtype.kind in "mM":
        units = ("D", "ms", "us", "ns")[key.dtype.kind == "m" :]
        dtypes = [np.dtype(f"{key.dtype.char}8[{unit}]") for unit in units]
        return next((key.astype(dtype) for dtype in dtypes if np.can_cast(key.dtype, dtype)), key)
    kinds = set(map(type, key)) if key.dtype == object else {str}
    if all(issubclass(kind, str) for kind in kinds):
        return key
    # A column of a polars frame has one type.
    return [*map(str, key)] if str in kinds else key.tolist()
