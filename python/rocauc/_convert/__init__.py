"""The one step from a call's arguments, taken together, to buffers that the core reads.

1. Lazy arguments are computed together (`dask`).
2. Each container is read by its adapter (`adapters`). At most one may be a query.
3. Rows and columns are checked against each other, and put in order (`alignment`).
4. Missing values are refused, unless `where` leaves them out (`reading`).
5. The values become plain numbers (`labels`, `numbers`).
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rocauc import _options
from rocauc._convert import alignment, batch, dask, numbers, reading, tuples
from rocauc._convert.adapters import Adapter, adapter_for, queries
from rocauc._convert.buffer import Buffer, Columns
from rocauc._convert.contents import Contents, Role, Table
from rocauc._convert.faults import MissingValueError, complex_data, inconsistent
from rocauc._convert.labels import ids, keys, labels, share_codes
from rocauc._errors import InvalidTypeError, refusal
from rocauc._types import Array

Converter: TypeAlias = Callable[[Contents, str], Buffer]
#: Each argument's `Buffer`, or its `Columns`.
Buffers: TypeAlias = dict[str, Any]


class _Use(NamedTuple):
    """What a call does with an argument."""

    role: Role
    convert: Converter
    #: Whether the core takes a table's columns one by one.
    is_by_column: bool = False


_DESIGN = ("cluster", "strata")
_AMOUNTS = _Use(Role.AMOUNTS, numbers.amounts)
_RANKS = _Use(Role.RANKS, numbers.scores)
_USES = {
    "y_true": _Use(Role.LABELS, labels),
    "labels": _Use(Role.LABELS, labels),
    "groups": _Use(Role.LABELS, keys, is_by_column=True),
    **dict.fromkeys(_DESIGN, _Use(Role.LABELS, ids)),
    **dict.fromkeys(alignment.SCORES, _RANKS),
    **dict.fromkeys(("sample_weight", "where", "x", "y"), _AMOUNTS),
}
#: The functions that need more of `y_score` than its order, or need it by column.
_USES_OF_SCORES = {
    "Roc": _Use(Role.SCORES, numbers.thresholds),
    **dict.fromkeys(
        ("by_column", "column_intervals", "compare_many"), _RANKS._replace(is_by_column=True)
    ),
    "det_curve": _Use(Role.SCORES, numbers.scores),
    "edges": _Use(Role.SCORES, numbers.amounts),
    "multi_class": _Use(Role.SCORES, numbers.class_scores),
    "multi_class_interval": _Use(Role.SCORES, numbers.class_scores),
    "precision_recall_curve": _Use(Role.SCORES, numbers.scores),
    "roc_curve": _Use(Role.SCORES, numbers.scores),
    "update": _Use(Role.SCORES, numbers.exact_scores),
    "update_classes": _Use(Role.SCORES, numbers.exact_scores),
    "update_columns": _Use(Role.SCORES, numbers.exact_scores, is_by_column=True),
}
_OPTIONAL = ("score_b", "sample_weight", "labels", "where", *_DESIGN)
#: These may have a column for each column of scores.
_PER_COLUMN = ("y_true", "y_score", "sample_weight", "where")
#: The arguments that hold ids, and what tuples are in each.
_IDS = {"groups": tuples.as_keys, **dict.fromkeys(_DESIGN, tuples.as_ids)}
#: The names of the parameters that take arrays.
ARRAYS = frozenset(_USES)


def convert(function: str, arguments: dict[str, Any]) -> Buffers:
    """Each argument's name says what it holds. An optional one that is None is left out."""
    uses = _USES | {"y_score": _USES_OF_SCORES.get(function, _RANKS)}
    given = {n: each for n, each in arguments.items() if each is not None or n not in _OPTIONAL}
    found, where = _read_together(function, given, uses)
    if function == "update":
        found = dict(batch.flattened(found))
        where = None if where is None else where.ravel()

    buffers: Buffers = {}
    for name, each in found.items():
        kept, to_buffer = (
            None if name == "labels" else where,
            partial(_buffer, name, uses[name], found),
        )
        if isinstance(each, Table):
            columns = reading.each_column(each, name, uses[name].role, kept, to_buffer)
            buffers[name] = Columns(columns, each.names)
        else:
            buffers[name] = to_buffer(reading.visible(each, name, kept))

    if "labels" in buffers:
        buffers["y_true"], buffers["labels"] = share_codes(buffers["y_true"], buffers["labels"])
    if {"y_true", "y_score"} <= buffers.keys() and not uses["y_score"].is_by_column:
        classes, kept = (
            (buffers["labels"], None) if "labels" in buffers else (buffers["y_true"], where)
        )
        buffers["y_score"] = alignment.in_order_of_classes(buffers["y_score"], classes, kept)
    return buffers


def _read_together(
    function: str, given: dict[str, Any], uses: dict[str, _Use]
) -> tuple[dict[str, Any], Array | None]:
    """Each argument's `Contents`, or its `Table` if it is used by column, and the mask."""
    given = given | {name: read(given[name]) for name, read in _IDS.items() if name in given}
    # The columns of a dict are containers too, and line up with the others as those do.
    tables = {"groups", *(_PER_COLUMN if uses["y_score"].is_by_column else ())}
    dicts = {n: each for n, each in given.items() if isinstance(each, Mapping) and n in tables}
    containers = {name: each for name, each in given.items() if name not in dicts}
    containers |= {f"{n}[{key!r}]": each for n, own in dicts.items() for key, each in own.items()}
    if any(map(dask.is_lazy, containers.values())):
        containers = dask.computed(containers)
    adapters = {name: _adapter(function, name, each) for name, each in containers.items()}
    queries.refuse_several({name: each for name, each in adapters.items() if name != "labels"})
    readers: dict[str, Callable[[Role, Array | None], Contents | Table]] = {
        name: partial(reading.read, adapters[name], each, name) for name, each in containers.items()
    }
    for name, own in dicts.items():
        readers[name] = partial(_table, name, {key: readers[f"{name}[{key!r}]"] for key in own})

    found: dict[str, Any] = {}
    where: Array | None = None
    wanted: Any = None
    # The mask comes first, since it says what may be missing.
    for name in sorted(given, key=lambda name: name != "where"):
        kept = None if name == "labels" else where
        each = readers[name](uses[name].role, kept)
        if name == "where":
            each = _mask(each)
            where = each.values
        elif wanted and name not in ("labels", *_IDS):
            each = alignment.in_order_of_columns(each, name, *wanted)
        elif len(each.names or ()) > 1 and (
            name == "y_true" or (name not in _IDS and uses["y_score"].is_by_column)
        ):
            # This table settles the order of the others' columns.
            wanted = name, each.names
            if where is not None:
                found["where"] = alignment.in_order_of_columns(found["where"], "where", *wanted)
                kept = where = found["where"].values
        if isinstance(each, Table) and not (uses[name].is_by_column and len(each.columns) > 1):
            each = reading.stacked(each, name, uses[name].role, kept)
        elif name == "groups" and isinstance(each, Contents):
            each = reading.apart_if_objects(each)
        found[name] = each
        if (
            name == "y_true"
            and where is not None
            and function != "update"
            and where.shape[:1] != each.shape[:1]
        ):
            raise inconsistent([*each.shape[:1], *where.shape[:1]])
    alignment.refuse_permuted_rows({n: c for n, c in containers.items() if n != "labels"}, found)
    return {name: found[name] for name in given}, where


def _adapter(function: str, name: str, container: Any) -> Adapter:
    if (adapter := adapter_for(container)) is None:
        expected = "an array-like" + " or None" * (name in _OPTIONAL and name != "score_b")
        raise _options.bad_parameter(function, name, expected, container)
    return adapter


def _table(name: str, readers: dict[Any, Any], role: Role, where: Array | None) -> Table:
    """A dict of columns. Each is read now, since its length is not known before."""
    read = [reader(role, where) for reader in readers.values()]
    columns = [reading.stacked(c, name, role, where) if isinstance(c, Table) else c for c in read]
    columns = [c.changed(np.ravel) if c.shape[1:] == (1,) else c for c in columns]
    rows, *others = [each.shape[0] if each.shape else 0 for each in columns] or [0]
    if any(other != rows for other in others):
        raise inconsistent([rows, *others])
    return Table.of_read(columns, list(readers), rows)


def _mask(found: Contents | Table) -> Contents:
    try:
        contents = (
            reading.stacked(found, "where", Role.AMOUNTS, None)
            if isinstance(found, Table)
            else found
        )
        mask = reading.visible(contents, "where", None).decoded()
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
    return Contents(mask, names=contents.names)


def _buffer(name: str, use: _Use, every: dict[str, Any], contents: Contents) -> Buffer:
    if contents.data.dtype.kind == "c":
        raise complex_data(contents.values)
    if not contents.shape:
        raise InvalidTypeError(f"{name} must have one value per row. Got {contents.values!r}.")
    if len(contents.shape) > 2:
        raise refusal(
            f"Found array with dim {len(contents.shape)}, while dim <= 2 is required.",
            _how_to_flatten({name: each.shape for name, each in every.items()}),
        )
    return use.convert(contents, name)._replace(
        names=contents.names, title=contents.title, order=contents.order
    )


def _how_to_flatten(shapes: dict[str, tuple[int, ...]]) -> str | None:
    labels, scores = (
        tuple(size for size in shapes.get(name, ()) if size != 1) for name in ("y_true", "y_score")
    )
    if labels == scores or "y_score" not in shapes:
        return "For one AUC over every element, as of masks, pass numpy.ravel of each array."
    shape = shapes["y_score"]
    others = [tuple(size for size in np.delete(shape, at) if size != 1) for at in range(len(shape))]
    if labels not in others:
        return None
    axis = others.index(labels) if others.count(labels) == 1 else "class_axis"
    return (
        f"With an axis of classes in y_score, pass numpy.ravel(y_true) and "
        f"numpy.moveaxis(y_score, {axis}, -1).reshape({np.prod(labels, dtype=int)}, -1)."
    )
