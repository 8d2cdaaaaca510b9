"""Labels and group ids as numbers. Those that are not numbers become codes that sort as they do."""

import itertools
import math
import numbers
from collections import defaultdict
from typing import Any

import numpy as np

from rocauc import _core, _options
from rocauc._convert.buffer import FIRST_CODE, Buffer
from rocauc._convert.faults import is_missing, is_nested, missing, ragged, without_nat
from rocauc._convert.numbers import numeric, object_numbers
from rocauc._convert.reading import Contents
from rocauc._errors import InvalidTypeError
from rocauc._types import Array


def labels(contents: Contents, name: str) -> Buffer:
    if (categories := contents.categories) is not None and set(map(type, categories)) == {str}:
        # A dictionary has done most of the work already.
        if contents.values.min(initial=0) < 0:
            raise missing(contents.values, name)
        codes = _object_labels(categories, name)
        return codes._replace(array=codes.array.take(contents.values))

    array = contents.decoded()
    if array.dtype.kind == "U":
        flat = np.ascontiguousarray(array).reshape(-1)
        positions, firsts = _core.distinct_strings(flat.view(np.uint8), flat.itemsize)
        return _coded(positions.view(np.intp).reshape(array.shape), flat[firsts], name)
    if array.dtype.kind in "mM":
        distinct, positions = np.unique(without_nat(array, name), return_inverse=True)
        return _coded(positions.reshape(array.shape), distinct, name)
    if array.dtype.kind not in "STO" and (buffer := numeric(array, name)).rank_values is None:
        return buffer
    return _object_labels(array.astype(object, copy=False), name)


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
    every_class = np.fromiter(shared, object, len(shared))
    return [
        Buffer(np.array([code[label] for label in classes], np.int32)[positions], every_class)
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


def _object_labels(array: Array, name: str) -> Buffer:
    position_of: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        positions = np.fromiter(map(position_of.__getitem__, array.flat), np.intp, array.size)
    except TypeError as error:
        raise ragged(name) from error
    positions = positions.reshape(array.shape)
    kinds = set(map(type, position_of))
    if any(map(is_nested, kinds)):
        raise ragged(name)
    if kinds != {str} and any(map(is_missing, position_of)):
        raise missing(array, name)
    if any(issubclass(kind, bytes) for kind in kinds):
        raise InvalidTypeError(
            "Support for labels represented as bytes is not supported. "
            "Convert the labels to a string or integer format."
        )
    distinct = np.fromiter(position_of, object, len(position_of))
    if all(issubclass(kind, numbers.Number | np.bool_) for kind in kinds):
        values = object_numbers(distinct, name)
        # Fractions stay numbers, for the core to refuse as it refuses those of floats.
        if values.rank_values is None or any(label % 1 != 0 for label in distinct):
            return Buffer(values.nearest().take(positions))
    return _coded(positions, distinct, name)
