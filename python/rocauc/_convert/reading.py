"""One argument, from its container to contents in which every value can be converted."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

import numpy as np

from rocauc._convert.adapters import Adapter
from rocauc._convert.contents import Contents, Role, Table, is_huge, of_array
from rocauc._convert.faults import flawed, in_column, ragged
from rocauc._types import Array


def _guarded(
    name: str, reader: Callable[..., Contents | Table], *arguments: Any
) -> Contents | Table:
    try:
        return reader(*arguments)
    except MemoryError:
        raise
    except Exception as error:  # Each library has exceptions of its own.
        raise ValueError(f"{name} cannot be read as an array: {error}") from error


def _by_row(where: Array | None) -> Array | None:
    """The rows of which `where` keeps anything."""
    if where is None or where.ndim < 2:
        return where if where is not None and where.ndim else None
    return np.asarray(where.any(axis=tuple(range(1, where.ndim))))


def read(
    adapter: Adapter, container: Any, name: str, role: Role, where: Array | None
) -> Contents | Table:
    return _guarded(name, adapter, container, role, _by_row(where))


def each_column(
    table: Table, name: str, role: Role, where: Array | None, convert: Callable[[Contents], Any]
) -> list[Any]:
    """`convert` of the visible contents of each column. A refusal names the column."""
    masks, converted = kept_of(table.shape, where), []
    for at, column in enumerate(table.columns):
        kept = None if masks is None else np.ascontiguousarray(masks[:, at])
        with in_column(table.names[at]):
            contents = _guarded(name, column, role, kept)
            if isinstance(contents, Table) or len(contents.shape) > 1:
                raise ragged(name)
            converted.append(convert(visible(contents, name, kept)))
    return converted


def stacked(table: Table, name: str, role: Role, where: Array | None) -> Contents:
    """A table as a matrix, in a dtype that holds all its values."""
    if len(table.columns) == 1:
        only = _guarded(name, table.columns[0], role, _by_row(where))
        # One list for each row is a matrix already, and a struct is a table.
        if isinstance(only, Table):
            return stacked(only, name, role, where)
        if len(only.shape) > 1:
            return only
        return only.as_column()._replace(names=table.names)
    if not table.columns:
        return Contents(np.empty(table.shape))

    role = Role.SCORES if role is Role.RANKS else role
    columns: list[Contents] = each_column(table, name, role, where, lambda contents: contents)
    if any(each.rank_values is not None for each in columns):
        # Ranks from different columns do not compare, so it takes the numbers themselves.
        columns = each_column(table, name, Role.LABELS, where, lambda contents: contents)
    order = next((each.order for each in columns if each.order is not None), None)
    return of_array(_in_one_dtype([each.decoded() for each in columns]))._replace(
        names=table.names, order=order
    )


def apart_if_objects(contents: Contents) -> Contents | Table:
    """A matrix of objects as a table, since each of its columns may have a type of its own."""
    if contents.data.dtype != object or len(contents.shape) != 2 or contents.shape[1] < 2:
        return contents
    rows, width = contents.shape
    columns = [contents.changed(itemgetter((..., at))) for at in range(width)]
    return Table.of_read(columns, range(width), rows)


def _in_one_dtype(columns: list[Array]) -> Array:
    kinds = {column.dtype.kind for column in columns}
    is_exact = len(kinds) == 1 or (
        kinds <= set("biuf")
        and not any(is_huge(c).any() for c in columns if c.itemsize == 8 and c.dtype.kind in "iu")
    )
    return np.stack(columns if is_exact else [column.astype(object) for column in columns]).T


def kept_of(shape: tuple[int, ...], where: Array | None) -> Array | None:
    """The elements of an argument that `where` keeps. None for all, or if the shapes clash."""
    if where is None or where.shape == shape or not (shape and where.ndim):
        return where
    if len(shape) == 1 and where.ndim == 1:
        # Flat scores, row by row.
        fits = len(where) and shape[0] % len(where) == 0
        return where.repeat(shape[0] // len(where)) if fits else None
    if shape[0] != len(where):
        return None
    return np.broadcast_to(
        np.reshape(np.asarray(_by_row(where)), (len(where), *(1,) * (len(shape) - 1))), shape
    )


def visible(contents: Contents, name: str, where: Array | None) -> Contents:
    """Refuses a gap that is kept. What is left out is overwritten, if converting would see it."""
    dtype = contents.data.dtype
    is_plain = dtype.kind in "biuf" and dtype.char != "g" and contents.categories is None
    if contents.gaps is None and is_plain:
        return contents
    kept = kept_of(contents.shape, where)
    if (
        contents.gaps is not None
        and (contents.gaps if kept is None else contents.gaps & kept).any()
    ):
        raise flawed(contents.flaw, contents.shape, name)
    if kept is None or is_plain or contents.are_sorted:
        return contents._replace(gaps=None)
    if not kept.any():
        return Contents(np.zeros(contents.shape, np.int8), names=contents.names)
    values = contents.values.copy()
    first = np.unravel_index(kept.argmax(), kept.shape)
    values[~kept] = values[tuple(slice(at, at + 1) for at in first)].ravel()
    return contents._replace(data=values, gaps=None)
