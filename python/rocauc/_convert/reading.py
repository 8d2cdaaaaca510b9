"""Takes one argument from its container to a column in which every value can be converted."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

import numpy as np

from rocauc._convert.adapters import Adapter
from rocauc._convert.column import Column, LazyTable, Role, is_huge, of_array
from rocauc._convert.faults import flawed, in_column, ragged
from rocauc._types import Array


def _guarded(
    name: str, reader: Callable[..., Column | LazyTable], *arguments: Any
) -> Column | LazyTable:
    """Calls a reader, and turns whatever its library raises into a refusal of the argument."""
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
) -> Column | LazyTable:
    return _guarded(name, adapter, container, role, _by_row(where))


def each_column(
    table: LazyTable, name: str, role: Role, where: Array | None, convert: Callable[[Column], Any]
) -> list[Any]:
    """Reads each column, and calls `convert` on what is `visible`. A refusal names the column."""
    masks, converted = kept_of(table.shape, where), []
    for at, reader in enumerate(table.columns):
        kept = None if masks is None else np.ascontiguousarray(masks[:, at])
        with in_column(table.names[at]):
            column = _guarded(name, reader, role, kept)
            if isinstance(column, LazyTable) or len(column.shape) > 1:
                raise ragged(name)
            converted.append(convert(visible(column, name, kept)))
    return converted


def stacked(table: LazyTable, name: str, role: Role, where: Array | None) -> Column:
    """A table as a matrix, in a dtype that holds all its values."""
    if len(table.columns) == 1:
        only = _guarded(name, table.columns[0], role, _by_row(where))
        # One list for each row is a matrix already, and a struct is a table.
        if isinstance(only, LazyTable):
            return stacked(only, name, role, where)
        if len(only.shape) > 1:
            return only
        return only.as_matrix()._replace(names=table.names)
    if not table.columns:
        return Column(np.empty(table.shape))

    role = Role.VALUES if role is Role.RANKS else role
    columns: list[Column] = each_column(table, name, role, where, lambda column: column)
    if any(each.rank_values is not None for each in columns):
        # Ranks from different columns do not compare, so it takes the numbers themselves.
        columns = each_column(table, name, Role.LABELS, where, lambda column: column)
    order = next((each.order for each in columns if each.order is not None), None)
    return of_array(_in_one_dtype([each.decoded() for each in columns]))._replace(
        names=table.names, order=order
    )


def apart_if_objects(column: Column) -> Column | LazyTable:
    """A matrix of objects as a table, since each of its columns may have a type of its own."""
    if column.data.dtype != object or len(column.shape) != 2 or column.shape[1] < 2:
        return column
    rows, width = column.shape
    columns = [column.changed(itemgetter((..., at))) for at in range(width)]
    return LazyTable.of_read(columns, range(width), rows)


def _in_one_dtype(columns: list[Array]) -> Array:
    """Stacks columns as a matrix, of objects if a common dtype would round any value."""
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


def visible(column: Column, name: str, where: Array | None) -> Column:
    """A column without gaps. Refuses any gap that `where` keeps.

    The elements that it leaves out are overwritten with one that it keeps, if converting would
    otherwise trip over them.
    """
    dtype = column.data.dtype
    is_plain = dtype.kind in "biuf" and dtype.char != "g" and column.categories is None
    if column.gaps is None and is_plain:
        return column
    kept = kept_of(column.shape, where)
    if column.gaps is not None and (column.gaps if kept is None else column.gaps & kept).any():
        raise flawed(column.flaw, column.shape, name)
    if kept is None or is_plain or column.are_sorted:
        return column._replace(gaps=None)
    if not kept.any():
        return Column(np.zeros(column.shape, np.int8), names=column.names)
    values = column.values.copy()
    first = np.unravel_index(kept.argmax(), kept.shape)
    values[~kept] = values[tuple(slice(at, at + 1) for at in first)].ravel()
    return column._replace(data=values, gaps=None)
