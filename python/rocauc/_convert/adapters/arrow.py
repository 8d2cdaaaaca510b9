"""Whatever offers the Arrow PyCapsule interface. The core reads it, and needs no Arrow library."""

import contextlib
import datetime
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rocauc import _core
from rocauc._convert.adapters import arrow_extensions
from rocauc._convert.column import (
    Chunked,
    Column,
    LazyTable,
    Role,
    all_missing,
    as_objects,
    of_positions,
)
from rocauc._convert.dictionary import ORDERED_ROLES, EncodedChunk, of_dictionaries
from rocauc._core import ArrowKind as Kind
from rocauc._types import Array

#: Picking one category costs about as much as reading this many together.
_CATEGORIES_PER_PICK = 8
#: The items of lists become a matrix, whose columns have no ranks or orders of their own.
_OF_ITEMS = {Role.RANKS: Role.VALUES, Role.KEYS: Role.LABELS}


def stream(container: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    return _read(_core.ArrowColumn.from_stream(container.__arrow_c_stream__()), role, kept)


def array(container: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    return _read(_core.ArrowColumn.from_arrays([container.__arrow_c_array__()]), role, kept)


def pyarrow_chunks(chunked: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    """Reads a ChunkedArray by its chunks: before pyarrow 16, only those offer the interface."""
    chunks = [chunk.__arrow_c_array__() for chunk in chunked.chunks or [chunked.combine_chunks()]]
    return _read(_core.ArrowColumn.from_arrays(chunks), role, kept)


def _read(column: _core.ArrowColumn, role: Role, kept: Array | None) -> Column | LazyTable:
    if column.kind != Kind.STRUCT:
        return _column(column, role, kept)._replace(title=column.name or None)
    fields, gaps = column.fields(), column.gaps()

    def read(field: _core.ArrowColumn, role: Role, kept: Array | None) -> Column | LazyTable:
        if field.kind == Kind.STRUCT and gaps is None:
            return _read(field, role, kept)
        return _column(field, role, _without(kept, gaps, len(column))).also_missing(gaps)

    return LazyTable(
        [partial(read, each) for each in fields], [f.name for f in fields], len(column)
    )


def _without(kept: Array | None, gaps: Array | None, rows: int) -> Array | None:
    """The rows that are kept and are not gaps. A mask of another length is refused later."""
    kept = kept if kept is not None and len(kept) == rows else None
    return kept if gaps is None else ~gaps if kept is None else kept & ~gaps


def _column(column: _core.ArrowColumn, role: Role, kept: Array | None) -> Column:
    """Reads a column of any type but a struct."""
    if column.kind == Kind.EXTENSION:
        return arrow_extensions.read(column, partial(_column, role=role, kept=kept))
    if column.is_text and not (column.is_ordered and role in ORDERED_ROLES):
        return of_positions(*column.strings(), are_sorted=True)
    if column.kind == Kind.NULL or not len(column):
        return all_missing((len(column),))
    if column.kind == Kind.DICTIONARY:
        chunks = [_dictionary(*parts) for parts in column.dictionaries()]
        return of_dictionaries(chunks, column.is_ordered, role)

    gaps = column.gaps()
    if column.kind == Kind.DECIMAL:
        found = _decimals(column, role, _without(kept, gaps, len(column)))
    elif column.kind == Kind.LIST:
        found = _lists(column, role, _without(kept, gaps, len(column)))
    else:
        dtype, chunks_of_bytes = column.numbers()
        restore = partial(_times, *column.time) if column.time else None
        found = Column(_joined([chunk.view(dtype) for chunk in chunks_of_bytes]), restore=restore)
    return found.also_missing(gaps)


def _joined(chunks: list[Array]) -> Array | Chunked:
    return chunks[0] if len(chunks) == 1 else Chunked(chunks)


def _dictionary(positions: _core.ArrowColumn, categories: _core.ArrowColumn) -> EncodedChunk:
    def read(used: Array | None) -> Column:
        if used is not None and 0 < len(used) * _CATEGORIES_PER_PICK < len(categories):
            return _column(categories.pick(used.tolist()), Role.LABELS, None)
        every = _column(categories, Role.LABELS, None)
        return every if used is None else every.changed(lambda each: each[used])

    return EncodedChunk(_column(positions, Role.LABELS, None), len(categories), read)


def _decimals(column: _core.ArrowColumn, role: Role, kept: Array | None) -> Column:
    """Reads decimals as integers or floats where those are exact enough, and otherwise as ranks."""
    decimals = column.decimals(None if kept is None else ~kept)
    integers = decimals.integers() if decimals.scale == 0 or role is Role.RANKS else None
    if integers is not None:
        return Column(integers)
    if role is Role.RANKS:
        return Column(decimals.ranks()[0])
    if decimals.scale != 0 or role is Role.WEIGHTS:
        floats, print_alike = decimals.floats()
        if role is Role.WEIGHTS or print_alike:
            return Column(floats)
    ranks, rows = decimals.ranks()
    if role is Role.VALUES and decimals.scale != 0:
        return Column(ranks, rank_values=floats[rows])
    from decimal import Decimal  # Slow to import, and seldom needed.

    parse: Callable[[str], Any] = (
        int if decimals.scale == 0 else lambda t: Decimal(f"{t}e{-decimals.scale}")
    )
    return Column(ranks, categories=as_objects([*map(parse, decimals.texts(rows.tolist()))]))


def _lists(column: _core.ArrowColumn, role: Role, kept: Array | None) -> Column:
    """Reads lists as a matrix, as wide as the first that is kept. Any other length is a gap."""
    items, lengths = column.items()
    wanted = None if kept is None else kept.repeat(lengths)
    found = _column(items, _OF_ITEMS.get(role, role), wanted)
    if len(found.shape) > 1:
        raise ValueError("it holds lists of lists.")
    width = (
        lengths if isinstance(lengths, int) else int(lengths[0 if kept is None else kept.argmax()])
    )
    is_ragged = np.asarray(lengths != width)
    if is_ragged.any():
        cells = (np.cumsum(lengths) - lengths)[:, None] + np.arange(width)
        found = found.changed(lambda each: each.take(cells, mode="clip"))
        is_flawed = (is_ragged if kept is None else is_ragged & kept).any()
        return found.also_missing(is_ragged)._replace(flaw="ragged" if is_flawed else None)
    gaps = None if found.gaps is None else found.gaps.reshape(len(column), width)
    if isinstance(found.data, Chunked):
        chunks = [chunk.reshape(-1, width) for chunk in found.data.chunks]
        return found._replace(data=Chunked(chunks), gaps=gaps)
    return found._replace(data=found.data.reshape(len(column), width), gaps=gaps)


def _times(dtype: str, is_time_of_day: bool, zone: str | None, counts: Array) -> Array:
    """The times that some integers stand for, in a NumPy `dtype`.

    NumPy has no zones and no times of day. Those become Python's objects, if they can hold them.
    """
    times = counts.astype(dtype)
    if not is_time_of_day and not zone:
        return times
    microseconds = times.astype(f"{times.dtype.char}8[us]")
    if (microseconds != times).any():
        return times
    if not zone:
        is_in_day = (
            (microseconds >= np.timedelta64(0, "D")) & (microseconds < np.timedelta64(1, "D"))
        ).all()
        return (
            as_objects([(datetime.datetime.min + t).time() for t in microseconds.tolist()])
            if is_in_day
            else times
        )
    # Sentinels lie beyond Python's years, where NumPy gives integers. A zone may be unknown here.
    with contextlib.suppress(AttributeError, OverflowError, KeyError):
        tz = _zone(zone)
        return as_objects(
            [t.replace(tzinfo=datetime.UTC).astimezone(tz) for t in microseconds.tolist()]
        )
    return times


def _zone(name: str) -> datetime.tzinfo | None:
    import zoneinfo  # Slow to import, and seldom needed.

    if name[0] in "+-":
        return datetime.datetime.strptime(name, "%z").tzinfo
    # Windows has no zones of its own, and most times are in this one.
    return datetime.UTC if name == "UTC" else zoneinfo.ZoneInfo(name)
