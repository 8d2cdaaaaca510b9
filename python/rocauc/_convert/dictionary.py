"""Columns that are held as positions in a list of categories."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from rocauc._convert.contents import Contents, Role, all_missing, used_positions
from rocauc._types import Array

#: Reading a category costs about as much as finding which ones occur among this many rows.
_ROWS_PER_CATEGORY = 16
_NO_ORDER = "its ordered dictionaries do not give one order of distinct values."


class Dictionary(NamedTuple):
    """One chunk of such a column."""

    positions: Contents
    size: int
    #: Reads the categories at some positions, or all of them.
    categories: Callable[[Array | None], Contents]


def of_dictionaries(chunks: list[Dictionary], is_ordered: bool, role: Role) -> Contents:
    """Scores that have an order of their own become positions in it."""
    if is_ordered and role in (Role.RANKS, Role.SCORES) and not all(map(_ascend, chunks)):
        return _in_own_order(chunks)
    return _joined([_looked_up(chunk) for chunk in chunks])


def _valid_positions(chunk: Dictionary) -> Array:
    positions, gaps = chunk.positions.values, chunk.positions.gaps
    return positions if gaps is None else np.where(gaps, 0, positions)


def _looked_up(chunk: Dictionary) -> Contents:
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


def _joined(parts: list[Contents]) -> Contents:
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
    return Contents(np.concatenate(values), restore=restore).also_missing(np.concatenate(gaps))


def _ascend(chunk: Dictionary) -> bool:
    """Whether its categories are numbers in their usual order."""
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


def _listed(chunk: Dictionary, used: Array | None = None) -> list[Any]:
    categories = chunk.categories(used)
    listed: list[Any] = categories.decoded().tolist()
    if categories.gaps is not None or len(set(listed)) < len(listed):
        raise ValueError(_NO_ORDER)
    return listed


def _in_own_order(chunks: list[Dictionary]) -> Contents:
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
        parts.append(Contents(found, chunk.positions.gaps))
    return _joined(parts)._replace(order=lambda: order)
