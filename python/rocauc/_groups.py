"""One AUC per group of rows, or per column."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np

from rocauc import _core, _options
from rocauc._advice import column_names
from rocauc._call import call, run
from rocauc._convert import Buffers
from rocauc._convert.buffer import Columns
from rocauc._convert.contents import as_objects
from rocauc._results import Extended, Interval
from rocauc._types import Array, ArrayLike, Floats, Label, Threads, WeightsAre

#: The core lists its results for each weighting in this order.
Weighting: TypeAlias = Literal["rows", "uniform", "positives", "pairs"]
Over: TypeAlias = Literal["rows", "groups"]


class _Columns(NamedTuple):
    groups: Array
    auc: Floats
    positives: Array
    negatives: Array


# Stored pickles look for this class in this module, and need it to be a tuple of the columns.
class Groups(Extended, _Columns):
    """Arrays with one entry per group, by ascending id, or per column. `len` counts them.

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
    #: If the groups share clusters or strata, their joint part of the mean under each weighting.
    _joint_spreads: dict[str, tuple[float, ...]] | None = None
    #: The columns of keys by their names, unless there is just `groups`, unnamed.
    _keys: dict[str, Array] | None = None
    #: Columns share their rows, and count alike in a mean.
    _are_columns = False

    def __len__(self) -> int:
        return len(self.auc)

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> Self:  # type: ignore[override]
        """`_replace` calls this, and the inherited one would check `len` against the fields."""
        return cls(*iterable)

    def _replace(self, /, **fields: Any) -> Self:
        changed = super()._replace(**fields)
        if "groups" in fields:
            changed._keys = None
        return changed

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
            is_weighted = self.positives.dtype.kind == "f"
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
                joint=(self._joint_spreads or {}).get(columns["weighting"]),
                level=level,
            )
        return Interval(**found, method="robust")

    def _for_mean(self, weighting: Weighting | None) -> dict[str, Any]:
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
    """polars finds the type of objects only in a list, and takes few units of time."""
    if key.dtype.kind in "mM":
        units = ("D", "ms", "us", "ns")[key.dtype.kind == "m" :]
        dtypes = [np.dtype(f"{key.dtype.char}8[{unit}]") for unit in units]
        return next((key.astype(dtype) for dtype in dtypes if np.can_cast(key.dtype, dtype)), key)
    kinds = set(map(type, key)) if key.dtype == object else {str}
    if all(issubclass(kind, str) for kind in kinds):
        return key
    # A column of a polars frame has one type.
    return [*map(str, key)] if str in kinds else key.tolist()


def by_group(
    y_true: ArrayLike,
    y_score: ArrayLike,
    groups: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    where: ArrayLike | None = None,
    level: float | None = None,
    weights_are: WeightsAre | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    threads: Threads = 1,
) -> Groups:
    """What `score` gives on the rows of each group.

    `groups` holds an id for each row, in any order: numbers, strings, dates or whatever else sorts.
    A table or a dict of such columns gives one group for each combination that occurs.

    With a `level`, each group also has what `interval` gives on its rows. `weights_are`, `cluster`
    and `strata` are for that. With either of the last two, a group is a survey domain: its variance
    is that of all rows, with those of the other groups at weight 0.

    >>> g = rocauc.by_group([0, 1, 1, 0, 1], [1, 2, 3, 4, 5], ["ann", "ann", "cy", "cy", "bo"])
    >>> g.groups.tolist(), g.auc, g.skipped, g.mean()
    (['ann', 'bo', 'cy'], array([ 1., nan,  0.]), 1, 0.5)
    """
    if level is None and weights_are is cluster is strata is None:
        arguments = y_true, y_score, sample_weight, where, groups, pos_label, threads
        return call(_core.by_group, *arguments, finish=_of_groups)  # type: ignore[no-any-return]
    arrays = y_true, y_score, sample_weight, where, cluster, strata, groups
    return _with_intervals(
        _core.group_intervals, _of_groups, arrays, pos_label, threads, level, weights_are
    )


def by_column(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    where: ArrayLike | None = None,
    level: float | None = None,
    weights_are: WeightsAre | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    threads: Threads = 1,
) -> Groups:
    """What `score` gives on each column of `y_score`.

    Parameters
    ----------
    y_true : shape (n,) or (n, k)
        One label for many models or features, or a column of labels for each of many tasks.
    y_score : shape (n, k)
        A matrix, a table or a dict of columns, as the others may be. They may differ in type.
    sample_weight, where : shape (n,) or (n, k), optional
        As in `score`, for all columns or for each.
    level, weights_are, cluster, strata : optional
        As in `by_group`.

    Returns
    -------
    Groups
        `groups` holds the columns' names, or their positions. A column with one class is NaN, with
        no warning.

    Examples
    --------
    >>> rocauc.by_column([0, 0, 1], {"age": [30, 50, 40], "debt": [0.1, 0.2, 0.9]}).auc
    array([0.5, 1. ])
    >>> import numpy as np
    >>> y_true = np.array([[0, 1], [1, np.nan], [np.nan, 0], [1, 0], [0, 1]])
    >>> y_score = [[1, 8], [5, 1], [9, 2], [2, 6], [3, 4]]
    >>> rocauc.by_column(y_true, y_score, where=~np.isnan(y_true)).mean()
    0.75
    """
    if level is None and weights_are is cluster is strata is None:
        arguments = y_true, y_score, sample_weight, where, pos_label, threads
        return call(_core.by_column, *arguments, finish=_of_columns)  # type: ignore[no-any-return]
    arrays = y_true, y_score, sample_weight, where, cluster, strata
    return _with_intervals(
        _core.column_intervals, _of_columns, arrays, pos_label, threads, level, weights_are
    )


def _with_intervals(
    kernel: Callable[..., Any],
    of_columns: Callable[[dict[str, Any], Buffers], Groups],
    arrays: tuple[Any, ...],
    pos_label: Label | None,
    threads: Threads,
    level: float | None,
    weights_are: WeightsAre | None,
) -> Groups:
    if level is None:
        raise ValueError("weights_are, cluster and strata are for intervals. Pass a level too.")

    def finish(found: dict[str, Any], buffers: Buffers) -> Groups:
        groups = of_columns(found["groups"], buffers)
        groups.level = float(level)
        groups.std_error, groups.low, groups.high = found["std_error"], found["low"], found["high"]
        groups._sizes = found["sizes"]
        groups._joint_spreads = dict(zip(get_args(Weighting), found["joint_spreads"], strict=False))
        return groups

    return call(kernel, *arrays, pos_label, threads, level, weights_are, finish=finish)  # type: ignore[no-any-return]


def _with_counts(groups: Array, columns: dict[str, Any], is_weighted: bool) -> Groups:
    positives, negatives = columns["positives"], columns["negatives"]
    if not is_weighted:
        positives, negatives = positives.astype(np.int64), negatives.astype(np.int64)
    return Groups(groups, columns["auc"], positives, negatives)


def _of_groups(columns: dict[str, Any], buffers: Buffers) -> Groups:
    ids, found, is_weighted = buffers["groups"], columns["keys"], "sample_weight" in buffers
    if len(found) == 1 and ids.names is None and ids.title is None:
        return _with_counts(ids.decoded(found[0]), columns, is_weighted)
    parts = ids.buffers if isinstance(ids, Columns) else [ids] * len(found)
    keys = [part.decoded(key) for part, key in zip(parts, found, strict=True)]
    groups = _with_counts(keys[0] if len(keys) == 1 else _tuples(keys), columns, is_weighted)
    names = ids.names or ([ids.title] if len(keys) == 1 else None)
    groups._keys = dict(zip(_key_names(names, len(keys)), keys, strict=True))
    return groups


def _key_names(names: Sequence[Any] | None, count: int) -> list[str]:
    if names is None or isinstance(names, range):
        return ["group"] if count == 1 else [f"group_{at}" for at in range(count)]
    if len(texts := [str(name) for name in names]) > len(set(texts)):
        raise ValueError(f"The keys in groups must have distinct names. Got {texts}.")
    return texts


def _tuples(keys: list[Array]) -> Array:
    # As Python's own values, times of nanoseconds would be bare integers.
    items = [list(key) if key.dtype.kind in "mM" else key.tolist() for key in keys]
    return np.fromiter(zip(*items, strict=True), object, len(keys[0]))


def _of_columns(columns: dict[str, Any], buffers: Buffers) -> Groups:
    return of_columns(columns, column_names(buffers), "sample_weight" in buffers)


def of_columns(columns: dict[str, Any], names: Sequence[Any] | None, is_weighted: bool) -> Groups:
    groups = _with_counts(
        columns["keys"][0] if names is None else as_objects(names), columns, is_weighted
    )
    groups._are_columns = True
    return groups
