"""The one step from a call's arrays, taken together, to columns that the core reads.

1. Lazy arguments are computed together (`dask`).
2. Each container is read by its adapter (`adapters`). At most one may be a query.
3. Rows and columns are checked against each other, and put in order (`alignment`).
4. Missing values are refused, unless `where` leaves them out (`reading`).
5. The values become plain numbers, as each argument's use says (`uses`).
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from rocauc import _options
from rocauc._convert import alignment, batch, dask, labels, reading
from rocauc._convert.adapters import Adapter, adapter_for, queries
from rocauc._convert.column import Column, LazyTable, Role, Table
from rocauc._convert.faults import MissingValueError, complex_data, inconsistent
from rocauc._convert.uses import Use
from rocauc._errors import InvalidTypeError, refusal
from rocauc._types import Array

#: The `Column` or the `Table` of each argument that was given, by its name.
Converted: TypeAlias = dict[str, Any]
_Reader: TypeAlias = Callable[[Role, Array | None], Column | LazyTable]


def convert(
    function: str, uses: Mapping[str, Use], arguments: Mapping[str, Any], *, flattens: bool = False
) -> Converted:
    """Converts the arguments that have a use. An optional one that is None is left out.

    `function` is only for refusals to name. If the call `flattens`, its arrays may have any one
    shape, and each becomes a vector.
    """
    given = {
        n: arguments[n]
        for n, use in uses.items()
        if not use.is_optional or arguments[n] is not None
    }
    found, where = _read_together(_readers(function, uses, given), uses, flattens)
    if flattens:
        found, where = dict(batch.flattened(found)), None if where is None else where.ravel()

    converted: Converted = {}
    for name, each in found.items():
        use = uses[name]
        kept, to_numbers = where if use.has_rows else None, partial(_numbers, name, use, found)
        if not isinstance(each, LazyTable):
            converted[name] = to_numbers(reading.visible(each, name, kept))
            continue
        table = Table(reading.each_column(each, name, use.role, kept, to_numbers), each.names)
        converted[name] = table if use.is_by_column else labels.combined(table, name, kept)

    if "labels" in converted:
        both = labels.share_codes(converted["y_true"], converted["labels"])
        converted["y_true"], converted["labels"] = both
    if {"y_true", "y_score"} <= converted.keys() and not uses["y_score"].is_by_column:
        classes, kept = converted.get("labels"), None
        if classes is None:
            classes, kept = converted["y_true"], where
        converted["y_score"] = alignment.in_order_of_classes(converted["y_score"], classes, kept)
    return converted


def _readers(function: str, uses: Mapping[str, Use], given: dict[str, Any]) -> dict[str, _Reader]:
    """A reader for each argument. Refuses containers whose rows may not line up."""
    given = {n: read(each) if (read := uses[n].read_tuples) else each for n, each in given.items()}
    # A dict is a table, for ids and in a call by column. Each of its columns is a container too.
    takes_tables = _is_by_column(uses)
    containers: dict[str, Any] = {}
    owners: dict[str, str] = {}
    for name, each in given.items():
        is_table = isinstance(each, Mapping) and (takes_tables or uses[name].read_tuples)
        own = {f"{name}[{key!r}]": part for key, part in each.items()} if is_table else {name: each}
        containers |= own
        owners |= dict.fromkeys(own, name)
    rows = [name for name, owner in owners.items() if uses[owner].has_rows]
    if any(map(dask.is_lazy, containers.values())):
        containers = dask.computed(containers, rows)
    adapters = {
        name: _adapter(function, name, uses.get(name), each) for name, each in containers.items()
    }
    queries.refuse_several({name: adapters[name] for name in rows})
    alignment.refuse_permuted_rows({name: containers[name] for name in rows})

    def reader(name: str) -> _Reader:
        return partial(reading.read, adapters[name], containers[name], name)

    return {
        name: reader(name)
        if name in containers
        else partial(_table, name, {key: reader(f"{name}[{key!r}]") for key in each})
        for name, each in given.items()
    }


def _is_by_column(uses: Mapping[str, Use]) -> bool:
    """Whether a call scores each column apart, so that its other arrays may have one for each."""
    return "y_score" in uses and uses["y_score"].is_by_column


def _read_together(
    readers: dict[str, _Reader], uses: Mapping[str, Use], flattens: bool
) -> tuple[dict[str, Any], Array | None]:
    """Each argument as a `Column` or `LazyTable`, with names in one order, and the mask."""
    found: dict[str, Any] = {}
    where: Array | None = None
    #: The argument that settles the order of the others' columns, and that order.
    wanted: Any = None
    # The mask comes first, since it says what may be missing.
    for name in sorted(readers, key=lambda name: name != "where"):
        use = uses[name]
        kept = where if use.has_rows else None
        each = readers[name](use.role, kept)
        is_matched_by_name = use.has_rows and not use.read_tuples
        if name == "where":
            each = _mask(each)
            where = each.values
        elif is_matched_by_name and wanted:
            each = alignment.in_order_of_columns(each, name, *wanted)
        elif (
            is_matched_by_name
            and len(each.names or ()) > 1
            and (name == "y_true" or _is_by_column(uses))
        ):
            wanted = name, each.names
            if where is not None:
                found["where"] = alignment.in_order_of_columns(found["where"], "where", *wanted)
                kept = where = found["where"].values
        if isinstance(each, LazyTable):
            stays_apart = use.is_by_column or (use.read_tuples and each.is_dict)
            if not (stays_apart and len(each.columns) > 1):
                each = reading.stacked(each, name, use.role, kept)
        elif use.role is Role.KEYS:
            each = reading.apart_if_objects(each)
        found[name] = each
        if (
            name == "y_true"
            and where is not None
            and not flattens
            and where.shape[:1] != each.shape[:1]
        ):
            raise inconsistent([*each.shape[:1], *where.shape[:1]])
    return {name: found[name] for name in readers}, where


def _adapter(function: str, name: str, use: Use | None, container: Any) -> Adapter:
    """The adapter of a container. `use` is None for a column of a dict."""
    if (adapter := adapter_for(container)) is None:
        expected = "an array-like or None" if use and use.is_optional else "an array-like"
        raise _options.bad_parameter(function, name, expected, container)
    return adapter


def _table(name: str, readers: dict[Any, _Reader], role: Role, where: Array | None) -> LazyTable:
    """Reads a dict of columns. Each is read at once, since its length is not known before."""
    read = [reader(role, where) for reader in readers.values()]
    columns = [
        reading.stacked(c, name, role, where) if isinstance(c, LazyTable) else c for c in read
    ]
    columns = [c.changed(np.ravel) if c.shape[1:] == (1,) else c for c in columns]
    rows, *others = [each.shape[0] if each.shape else 0 for each in columns] or [0]
    if any(other != rows for other in others):
        raise inconsistent([rows, *others])
    return LazyTable.of_read(columns, list(readers), rows)._replace(is_dict=True)


def _mask(found: Column | LazyTable) -> Column:
    """Checks `where`, and gives it as booleans."""
    try:
        column = (
            reading.stacked(found, "where", Role.WEIGHTS, None)
            if isinstance(found, LazyTable)
            else found
        )
        mask = reading.visible(column, "where", None).decoded()
    except MissingValueError:
        raise refusal(
            "where has missing values.",
            "To leave those rows out too, fill them with False, as `.fill_null(False)` does in "
            "polars and Arrow, and `.fillna(False)` in pandas.",
        ) from None
    if not mask.size or (mask.dtype == object and set(map(type, mask.flat)) <= {bool, np.bool_}):
        mask = mask.astype(bool)
    if mask.dtype != np.bool_:
        raise ValueError(f"where must be boolean. Got {mask.dtype}.")
    return Column(mask, names=column.names)


def _numbers(name: str, use: Use, every: dict[str, Any], column: Column) -> Column:
    """Checks the shape of one column that has no gaps, and converts it for its use."""
    if column.data.dtype.kind == "c":
        raise complex_data(column.values)
    if not column.shape:
        raise InvalidTypeError(f"{name} must have one value per row. Got {column.values!r}.")
    if len(column.shape) > 2:
        raise refusal(
            f"Found array with dim {len(column.shape)}, while dim <= 2 is required.",
            _how_to_flatten({name: each.shape for name, each in every.items()}),
        )
    return use.convert(column, name)._replace(
        names=column.names, title=column.title, order=column.order
    )


def _how_to_flatten(shapes: dict[str, tuple[int, ...]]) -> str | None:
    """Advice for arrays that have more than two axes, if their shapes show what was meant."""
    truth, scores = (
        tuple(size for size in shapes.get(name, ()) if size != 1) for name in ("y_true", "y_score")
    )
    if truth == scores or "y_score" not in shapes:
        return "For one AUC over every element, as of masks, pass numpy.ravel of each array."
    shape = shapes["y_score"]
    others = [tuple(size for size in np.delete(shape, at) if size != 1) for at in range(len(shape))]
    if truth not in others:
        return None
    axis = others.index(truth) if others.count(truth) == 1 else "class_axis"
    return (
        f"With an axis of classes in y_score, pass numpy.ravel(y_true) and "
        f"numpy.moveaxis(y_score, {axis}, -1).reshape({np.prod(truth, dtype=int)}, -1)."
    )
