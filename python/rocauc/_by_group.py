"""One AUC per group of rows, or per column."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

import numpy as np

from rocauc import _core, _options
from rocauc._advice import column_names
from rocauc._call import call
from rocauc._convert import Converted, uses
from rocauc._convert.column import Table, as_objects
from rocauc._groups import Groups, Weighting
from rocauc._signature import BINARY_OPTIONS, DESIGN, DESIGN_OPTIONS, Signature, Task, rows
from rocauc._types import Array, ArrayLike, Label, Threads, WeightsAre

_OPTIONS = BINARY_OPTIONS | DESIGN_OPTIONS | {"level": _options.optional(_options.number)}
_BY_GROUP = Signature("by_group", rows(uses.RANKS) | DESIGN | {"groups": uses.KEYS}, _OPTIONS)
_BY_COLUMN = Signature(
    "by_column", rows(uses.by_column(uses.RANKS)) | DESIGN, _OPTIONS, Task.COLUMNS
)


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
    Groups ascend by id, or in the order of an ordered categorical.
    A table or a dict of such columns gives one group for each combination that occurs.

    With a `level`, each group also has what `interval` gives on its rows. `weights_are`, `cluster`
    and `strata` are for that. With either of the last two, a group is a survey domain: its variance
    is that of all rows, with those of the other groups at weight 0.

    >>> g = rocauc.by_group([0, 1, 1, 0, 1], [1, 2, 3, 4, 5], ["ann", "ann", "cy", "cy", "bo"])
    >>> g.groups.tolist(), g.auc, g.skipped, g.mean()
    (['ann', 'bo', 'cy'], array([ 1., nan,  0.]), 1, 0.5)
    """
    return _scored(_BY_GROUP, _core.by_group, _core.group_intervals, _of_groups, locals())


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
    return _scored(_BY_COLUMN, _core.by_column, _core.column_intervals, _of_columns, locals())


def _scored(
    signature: Signature,
    plain: Callable[..., Any],
    with_intervals: Callable[..., Any],
    of_columns: Callable[[dict[str, Any], Converted], Groups],
    arguments: dict[str, Any],
) -> Groups:
    """Calls the `plain` kernel, or with a level the other. `of_columns` makes the result."""
    if (level := arguments["level"]) is None:
        if not arguments["weights_are"] is arguments["cluster"] is arguments["strata"] is None:
            raise ValueError("weights_are, cluster and strata are for intervals. Pass a level too.")
        return call(signature, plain, arguments, finish=of_columns)  # type: ignore[no-any-return]

    def finish(found: dict[str, Any], arrays: Converted) -> Groups:
        groups = of_columns(found["groups"], arrays)
        groups.level = float(level)
        groups.std_error, groups.low, groups.high = found["std_error"], found["low"], found["high"]
        groups._weights_are_counts = arguments["weights_are"] == "counts"
        groups._sizes = found["sizes"]
        groups._mean_spreads = dict(zip(get_args(Weighting), found["mean_spreads"], strict=False))
        return groups

    return call(signature, with_intervals, arguments, finish=finish)  # type: ignore[no-any-return]


def _with_counts(groups: Array, columns: dict[str, Any], is_weighted: bool) -> Groups:
    positives, negatives = columns["positives"], columns["negatives"]
    if not is_weighted:
        positives, negatives = positives.astype(np.int64), negatives.astype(np.int64)
    return Groups(groups, columns["auc"], positives, negatives)


def _of_groups(columns: dict[str, Any], arrays: Converted) -> Groups:
    """The core's result for groups, with the caller's own keys and their names."""
    ids, found, is_weighted = arrays["groups"], columns["keys"], "sample_weight" in arrays
    if len(found) == 1 and ids.names is None and ids.title is None:
        return _with_counts(ids.decoded(found[0]), columns, is_weighted)
    parts = ids.columns if isinstance(ids, Table) else [ids] * len(found)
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


def _of_columns(columns: dict[str, Any], arrays: Converted) -> Groups:
    return of_columns(columns, column_names(arrays), "sample_weight" in arrays)


def of_columns(columns: dict[str, Any], names: Sequence[Any] | None, is_weighted: bool) -> Groups:
    """The core's result for columns, which have these `names` or else their positions."""
    groups = _with_counts(
        columns["keys"][0] if names is None else as_objects(names), columns, is_weighted
    )
    groups._are_columns = True
    return groups
