"""Labels and group ids as numbers. Those that are not numbers become codes that sort as they do."""

import itertools
import math
import numbers
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from rocauc import _core, _options
from rocauc._convert.buffer import FIRST_CODE, Buffer
from rocauc._convert.contents import Contents, as_objects, is_huge
from rocauc._convert.faults import is_missing, is_nested, missing, ragged
from rocauc._convert.numbers import numeric, object_numbers
from rocauc._errors import InvalidTypeError
from rocauc._types import Array

_ON_NESTED_KEYS = "Make each id a single value, such as a string or bytes, or a flat tuple of them."


def labels(contents: Contents, name: str) -> Buffer:
    if contents.restore:
        distinct, ranks = np.unique(contents.values, return_inverse=True)
        return _of_ranks(ranks.reshape(contents.shape), contents.restore(distinct))
    return _coded_if_need_be(contents, name, are_keys=False)


def keys(contents: Contents, name: str) -> Buffer:
    """No option names a key, so dates can stay the integers that they are held as."""
    return _coded_if_need_be(contents, name, are_keys=True)


def ids(contents: Contents, name: str) -> Buffer:
    """One key. The core refuses more by their shape, which a fault in their types would hide."""
    if contents.shape[1:] not in ((), (1,)):
        return Buffer(np.broadcast_to(np.int8(0), contents.shape))
    return keys(contents, name)


def _coded_if_need_be(contents: Contents, name: str, are_keys: bool) -> Buffer:
    if contents.categories is not None:
        # Bytes go on, to be refused as labels.
        if contents.are_sorted and (are_keys or isinstance(contents.categories[0], str)):
            return _of_ranks(contents.values, contents.categories)
        used = contents.without_unused()
        codes = _coded_if_need_be(Contents(used.categories), name, are_keys)  # type: ignore[arg-type]
        return codes._replace(data=codes.array.take(used.values))
    kind = contents.data.dtype.kind
    if kind == "U":
        flat = np.ascontiguousarray(contents.values).reshape(-1)
        points = flat.view(np.uint32)
        ranks, rows = _core.code_fixed_strings(points, flat.itemsize // points.itemsize)
        return _of_ranks(ranks.reshape(contents.shape), flat[rows])
    # Records become tuples, and raw memory becomes bytes.
    are_objects = kind in "STO" or (are_keys and kind == "V")
    if not are_objects and (buffer := numeric(contents.data, name)).rank_values is None:
        return buffer._replace(restore=contents.restore)
    return _object_labels(contents.values.astype(object, copy=False), name, are_keys)


def _of_ranks(ranks: Array, classes: Array) -> Buffer:
    return Buffer(ranks + FIRST_CODE, classes)


def code_of(buffer: Buffer, label: Any) -> float:
    """What stands for `label` in the buffer. NaN, which equals nothing, if it cannot occur."""
    number = _options.as_number(label)
    if buffer.classes is None:
        return math.nan if number is None else number
    found = np.flatnonzero(
        np.ndim(label) == 0 and not is_missing(label) and buffer.classes == label
    )
    if len(found):
        return int(found[0]) + FIRST_CODE
    # The drop-in must still see that this is its default.
    return 1 if number == 1 else math.nan


def share_codes(*both: Buffer) -> list[Buffer]:
    """Recodes two arrays of labels against the classes of both, unless both are plain numbers."""
    if all(buffer.classes is None for buffer in both):
        return list(both)
    coded = []
    for buffer in both:
        if buffer.classes is None:
            classes, positions = np.unique(buffer.array, return_inverse=True)
        else:
            classes, positions = buffer.classes, buffer.array - FIRST_CODE
        coded.append((positions.reshape(buffer.array.shape), classes.tolist()))
    # Labels of different types never match, but they still need an order.
    everything = {label for _, classes in coded for label in classes}
    shared = sorted(everything, key=lambda label: (_family(label), label))
    code = {label: position + FIRST_CODE for position, label in enumerate(shared)}
    every_class = as_objects(shared)
    # What a mask leaves out may hold any code.
    return [
        Buffer(
            np.array([code[label] for label in classes], np.int32).take(positions, mode="clip"),
            every_class,
        )
        for positions, classes in coded
    ]


def _family(label: Any) -> str:
    if isinstance(label, numbers.Number | np.bool_):
        return "number"
    return "str" if isinstance(label, str) else type(label).__name__


def _coded(positions: Array, distinct: Array, name: str) -> Buffer:
    """Codes for the labels `distinct[positions]`."""
    try:
        order = np.argsort(distinct)
    except TypeError as error:
        raise InvalidTypeError(f"{name} mixes labels that have no common order: {error}") from error
    codes = np.empty(len(order), np.min_scalar_type(len(order) + FIRST_CODE))
    codes[order] = np.arange(len(order)) + FIRST_CODE
    return Buffer(codes.take(positions), distinct[order])


def _nested(name: str, are_keys: bool) -> ValueError:
    return ragged(name, _ON_NESTED_KEYS) if are_keys else ragged(name)


def _object_labels(array: Array, name: str, are_keys: bool) -> Buffer:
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
            return Buffer(nearest.take(positions))
    return _coded(positions, distinct, name)
