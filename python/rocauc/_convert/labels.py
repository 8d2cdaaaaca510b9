"""Labels and group ids as numbers. Those that are not numbers become codes that sort as they do."""

import itertools
import math
import numbers
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from rocauc import _core, _options
from rocauc._convert.column import FIRST_CODE, Column, Table, as_objects, is_huge
from rocauc._convert.faults import is_missing, is_nested, missing, ragged
from rocauc._convert.numbers import numeric, object_numbers
from rocauc._errors import InvalidTypeError
from rocauc._types import Array

_ON_NESTED_KEYS = "Make each id a single value, such as a string or bytes, or a flat tuple of them."


def labels(column: Column, name: str) -> Column:
    """Converts class labels. Dates become codes, so that `pos_label` can be found among them."""
    if column.restore:
        distinct, ranks = np.unique(column.values, return_inverse=True)
        return _of_ranks(ranks.reshape(column.shape), column.restore(distinct))
    return _coded_if_need_be(column, name, are_keys=False)


def keys(column: Column, name: str) -> Column:
    """Converts the keys of groups. No option names a key, so dates can stay integers."""
    return _coded_if_need_be(column, name, are_keys=True)


def ids(column: Column, name: str) -> Column:
    """Converts the ids of clusters or strata, which must be one column.

    The core refuses several by their shape. They become zeros, so that no fault in their types is
    reported first.
    """
    if column.is_wide:
        return Column(np.broadcast_to(np.int8(0), column.shape))
    return keys(column, name)


def combined(table: Table, name: str, where: Array | None) -> Column:
    """One id for each combination of several converted keys. It ascends as they do."""
    ids = np.zeros(table.columns[0].shape, np.int64)
    for key in table.columns:
        kept = key if where is None else key.kept_rows(where.reshape(len(where), -1).max(axis=1))
        if not np.isfinite(kept.values).all():
            raise missing(key.shape, name)
        distinct, ranks = np.unique(key.values, return_inverse=True)
        # Both factors are below the number of rows, and ranking again keeps the product so.
        _, rows, ids = np.unique(
            ids * len(distinct) + ranks, return_index=True, return_inverse=True
        )

    def restore(some: Array) -> Array:
        parts = (key.decoded(key.values[rows[some]]).tolist() for key in table.columns)
        return as_objects([*zip(*parts, strict=True)])

    return Column(ids, restore=restore)


def _coded_if_need_be(column: Column, name: str, are_keys: bool) -> Column:
    """Leaves plain numbers as they are, and makes codes of any other values."""
    if column.categories is not None:
        # Bytes go on, to be refused as labels.
        if column.are_sorted and (are_keys or isinstance(column.categories[0], str)):
            return _of_ranks(column.values, column.categories)
        used = column.without_unused()
        codes = _coded_if_need_be(Column(used.categories), name, are_keys)  # type: ignore[arg-type]
        return codes._replace(data=codes.values.take(used.values))
    kind = column.data.dtype.kind
    if kind == "U":
        flat = np.ascontiguousarray(column.values).reshape(-1)
        points = flat.view(np.uint32)
        ranks, rows = _core.code_fixed_strings(points, flat.itemsize // points.itemsize)
        return _of_ranks(ranks.reshape(column.shape), flat[rows])
    # Records become tuples, and raw memory becomes bytes.
    are_objects = kind in "STO" or (are_keys and kind == "V")
    if not are_objects and (plain := numeric(column.data, name)).rank_values is None:
        return plain._replace(restore=column.restore)
    return _object_labels(column.values.astype(object, copy=False), name, are_keys)


def _of_ranks(ranks: Array, classes: Array) -> Column:
    """Codes for the labels `classes[ranks]`, where the classes ascend."""
    return _of_codes(ranks + FIRST_CODE, classes)


def _of_codes(codes: Array, classes: Array) -> Column:
    return Column(codes, categories=classes, first_code=FIRST_CODE)


def code_of(column: Column, label: Any) -> float:
    """The element that stands for `label`. It is NaN, which equals nothing, if none can."""
    number = _options.as_number(label)
    if column.categories is None:
        return math.nan if number is None else number
    found = np.flatnonzero(
        np.ndim(label) == 0 and not is_missing(label) and column.categories == label
    )
    if len(found):
        return int(found[0]) + FIRST_CODE
    # The drop-in must still see that this is its default.
    return 1 if number == 1 else math.nan


def share_codes(*both: Column) -> list[Column]:
    """Recodes two arrays of labels against the classes of both, unless both are plain numbers."""
    if all(column.categories is None for column in both):
        return list(both)
    coded = []
    for column in both:
        if column.categories is None:
            classes, positions = np.unique(column.values, return_inverse=True)
        else:
            classes, positions = column.categories, column.values - FIRST_CODE
        coded.append((positions.reshape(column.values.shape), classes.tolist()))
    # Labels of different types never match, but they still need an order.
    everything = {label for _, classes in coded for label in classes}
    shared = sorted(everything, key=lambda label: (_family(label), label))
    code = {label: position + FIRST_CODE for position, label in enumerate(shared)}
    every_class = as_objects(shared)
    # What a mask leaves out may hold any code.
    return [
        _of_codes(
            np.array([code[label] for label in classes], np.int32).take(positions, mode="clip"),
            every_class,
        )
        for positions, classes in coded
    ]


def _family(label: Any) -> str:
    """A name that labels share if they can be sorted together."""
    if isinstance(label, numbers.Number | np.bool_):
        return "number"
    return "str" if isinstance(label, str) else type(label).__name__


def _coded(positions: Array, distinct: Array, name: str) -> Column:
    """Codes for the labels `distinct[positions]`, where `distinct` is in any order."""
    try:
        order = np.argsort(distinct)
    except TypeError as error:
        raise InvalidTypeError(f"{name} mixes labels that have no common order: {error}") from error
    codes = np.empty(len(order), np.min_scalar_type(len(order) + FIRST_CODE))
    codes[order] = np.arange(len(order)) + FIRST_CODE
    return _of_codes(codes.take(positions), distinct[order])


def _nested(name: str, are_keys: bool) -> ValueError:
    return ragged(name, _ON_NESTED_KEYS) if are_keys else ragged(name)


def _object_labels(array: Array, name: str, are_keys: bool) -> Column:
    """Converts an array of Python objects. The core codes strings, and a dict any others."""
    if array.size and (strings := _core.code_objects(array.reshape(-1))):
        return _of_ranks(strings[0].reshape(array.shape), strings[1])
    position_of: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        positions = np.fromiter(map(position_of.__getitem__, array.flat), np.intp, array.size)
    except TypeError as error:
        raise _nested(name, are_keys) from error
    positions = positions.reshape(array.shape)
    kinds = set(map(type, position_of))
    parts: Iterable[Any] = position_of
    if are_keys and any(issubclass(kind, tuple) for kind in kinds):
        # A tuple is one id of several parts, as in a MultiIndex.
        parts = [part for key in position_of for part in (key if isinstance(key, tuple) else [key])]
    if any(map(is_nested, kinds if parts is position_of else set(map(type, parts)))):
        raise _nested(name, are_keys)
    if kinds != {str} and any(map(is_missing, parts)):
        raise missing(array.shape, name)
    if not are_keys and any(issubclass(kind, bytes) for kind in kinds):
        raise InvalidTypeError(
            "Support for labels represented as bytes is not supported. "
            "Convert the labels to a string or integer format."
        )
    distinct = np.fromiter(position_of, object, len(position_of))
    if all(issubclass(kind, numbers.Number | np.bool_) for kind in kinds):
        values = object_numbers(distinct, name)
        nearest = np.asarray(values.nearest())
        if values.rank_values is not None:
            # As labels, fractions stay numbers, for the core to refuse as it does floats.
            stay_numbers = not are_keys and any(label != int(label) for label in distinct)
        else:
            # A float prints a huge whole number with zeros that it may not have.
            stay_numbers = (
                nearest.dtype.kind != "f"
                or not (is_huge(nearest) & np.isfinite(nearest)).any()
                or kinds == {float}
            )
        if stay_numbers:
            return Column(nearest.take(positions))
    return _coded(positions, distinct, name)
