"""Reads columns that are held as positions in a list of categories: pandas' and Arrow's."""

import contextlib
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from rocauc._convert.column import Column, Role, all_missing, used_positions
from rocauc._types import Array

#: Reading a category costs about as much as finding which ones occur among this many rows.
_ROWS_PER_CATEGORY = 16
#: The roles in which a container's own order of categories counts.
ORDERED_ROLES = (Role.RANKS, Role.VALUES, Role.KEYS)
_NO_ORDER = "its ordered dictionaries do not give one order of distinct values."


class EncodedChunk(NamedTuple):
    """One chunk of such a column, whose categories are read only as far as they are needed."""

    positions: Column
    #: How many categories there are.
    size: int
    #: Reads the categories at some positions, or all of them.
    categories: Callable[[Array | None], Column]


def of_dictionaries(chunks: list[EncodedChunk], is_ordered: bool, role: Role) -> Column:
    """Joins some chunks. If they have their own order, scores and keys are positions in it."""
    if is_ordered and role in ORDERED_ROLES and not all(map(_ascend, chunks)):
        if role is not Role.KEYS:
            return _in_own_order(chunks)
        # Keys that have no one order still make the right groups by their values.
        with contextlib.suppress(ValueError):
            every = max(chunks, key=lambda chunk: chunk.size)
            return _in_own_order(chunks)._replace(restore=partial(_categories_at, every))
    return _joined([_looked_up(chunk) for chunk in chunks])


def _categories_at(chunk: EncodedChunk, positions: Array) -> Array:
    used, places = np.unique(positions, return_inverse=True)
    return chunk.categories(used).decoded().take(places)


def _valid_positions(chunk: EncodedChunk) -> Array:
    """The positions of a chunk, with 0 in its gaps."""
    positions, gaps = chunk.positions.values, chunk.positions.gaps
    return positions if gaps is None else np.where(gaps, 0, positions)


def _looked_up(chunk: EncodedChunk) -> Column:
    """A chunk as the values that its positions stand for."""
    if not chunk.size:
        return all_missing(chunk.positions.shape)
    positions, used = _valid_positions(chunk), None
    if chunk.size * _ROWS_PER_CATEGORY > len(positions):
        used, positions = used_positions(positions, chunk.size)
    found = chunk.categories(used)
    if found.categories is None and found.data.dtype.kind not in "biuf":
        found = found._replace(
            data=np.arange(found.shape[0], dtype=np.int32), categories=found.values
        )
    found = found.changed(lambda each: each.take(positions, axis=0))
    return found.also_missing(chunk.positions.gaps)


def _joined(parts: list[Column]) -> Column:
    """The rows of some columns, one after another."""
    if len(parts) == 1:
        return parts[0]
    # A chunk that is all gaps has no type of its own.
    model = next((p for p in parts if p.gaps is None or not p.gaps.all()), parts[0])
    gaps = [np.zeros(p.shape, bool) if p.gaps is None else p.gaps for p in parts]
    if any(part.categories is not None for part in parts):
        values, restore = [part.decoded().astype(object) for part in parts], None
    else:
        values, restore = (
            [part.values.astype(model.data.dtype, copy=False) for part in parts],
            model.restore,
        )
    return Column(np.concatenate(values), restore=restore).also_missing(np.concatenate(gaps))


def _ascend(chunk: EncodedChunk) -> bool:
    """Whether a chunk's categories are numbers in their usual order."""
    # There may be very many, and the first shows whether they are strings.
    if chunk.size and isinstance(chunk.categories(np.arange(1)).decoded()[0], str):
        return False
    categories = chunk.categories(None)
    if categories.restore or categories.gaps is not None:
        return False
    values = categories.decoded()
    if values.dtype.kind in "biuf":
        return bool((values[:-1] < values[1:]).all())
    return all(isinstance(v, Number) for v in values) and all(a < b for a, b in pairwise(values))


def _listed(chunk: EncodedChunk, used: Array | None = None) -> list[Any]:
    """A chunk's categories, or the `used` ones. Refuses any that are missing or repeated."""
    categories = chunk.categories(used)
    listed: list[Any] = categories.decoded().tolist()
    if categories.gaps is not None or len(set(listed)) < len(listed):
        raise ValueError(_NO_ORDER)
    return listed


def _in_own_order(chunks: list[EncodedChunk]) -> Column:
    """Positions in the longest list of categories, which must hold every other in its order."""
    if len(chunks) == 1:
        [chunk] = chunks
        if chunk.size:
            _listed(chunk, used_positions(_valid_positions(chunk), chunk.size)[0])
        return chunk.positions._replace(order=partial(_listed, chunk))
    listed = [*map(_listed, chunks)]
    order = max(listed, key=len)
    place_of = {category: place for place, category in enumerate(order)}
    parts = []
    for chunk, categories in zip(chunks, listed, strict=True):
        places = np.array([place_of.get(category, -1) for category in categories], np.int32)
        if (np.diff(places, prepend=-1) <= 0).any():
            raise ValueError(_NO_ORDER)
        found = np.append(places, np.int32(0)).take(_valid_positions(chunk))
        parts.append(Column(found, chunk.positions.gaps))
    return _joined(parts)._replace(order=lambda: order)
