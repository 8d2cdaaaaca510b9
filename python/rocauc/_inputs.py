"""Arguments as arrays that the Rust core reads: one or two axes of a plain numeric dtype.

The core calls these converters for whatever it cannot read in place. Each returns the array, and
what its elements stand for if they are codes or ranks.
"""

import itertools
import numbers
from collections import defaultdict
from collections.abc import Sized
from typing import Any, TypeAlias

import numpy as np

from rocauc import _core
from rocauc._containers import as_array
from rocauc._containers import is_array_like as is_array_like
from rocauc._core import FIRST_CODE
from rocauc._errors import refusal
from rocauc._types import Array

Converted: TypeAlias = tuple[Array, Array | None]


_ROUND_FIRST = "If rounding them is acceptable, cast them to float64 first."


def labels(value: Any, name: str) -> Converted:
    """Numbers stay as they are. Other labels become codes that sort as they do."""
    # A pandas categorical has done most of the work already.
    categories: Any = getattr(getattr(value, "dtype", None), "categories", None)
    if getattr(categories, "inferred_type", None) == "string":
        positions = np.asarray(getattr(value, "cat", value).codes)
        if positions.min(initial=0) < 0:
            raise _missing(name)
        return _coded(positions, np.asarray(categories, dtype=object), name)

    array = _shaped(value, name)
    if array.dtype.kind == "U":
        flat = np.ascontiguousarray(array).reshape(-1)
        positions, firsts = _core.distinct_strings(flat.view(np.uint8), flat.itemsize)
        return _coded(positions.view(np.intp).reshape(array.shape), flat[firsts], name)
    if array.dtype.kind in "mM":
        distinct, positions = np.unique(_without_nat(array, name), return_inverse=True)
        return _coded(positions.reshape(array.shape), distinct, name)
    if array.dtype.kind in "STO":
        return _object_labels(array.astype(object, copy=False), name)
    numeric, nearest = _numeric(array, name)
    return (numeric, None) if nearest is None else _object_labels(array.astype(object), name)


def scores(value: Any, name: str) -> Converted:
    """Dates become integers. Numbers that no 64-bit dtype holds become ranks, with their floats."""
    return _numbers(value, name, take_dates=True)


def thresholds(value: Any, name: str) -> Converted:
    """Scores that are quoted back, so they must have a dtype that keeps them apart."""
    array, values = _numbers(value, name)
    if values is None:
        return array, None
    if (values[1:] == values[:-1]).any():
        raise refusal(f"{name} has distinct values that no 64-bit type keeps apart.", _ROUND_FIRST)
    return values[array], None


def exact_scores(value: Any, name: str) -> Converted:
    """Scores that will meet those of other batches, so that no rounding at all is safe."""
    array, values = _numbers(value, name)
    if values is not None:
        raise refusal(f"{name} has values that no 64-bit type holds exactly.", _ROUND_FIRST)
    return array, None


def amounts(value: Any, name: str) -> Converted:
    """Weights and coordinates, which are used as float64 anyway."""
    array, values = _numbers(value, name)
    return (array if values is None else values[array]), None


def _numbers(value: Any, name: str, *, take_dates: bool = False) -> Converted:
    array = _shaped(value, name)
    if array.dtype.kind in "mM" and not take_dates:
        # As integers they would lose their unit.
        raise refusal(f"{name} holds dates or durations. Convert them to numbers of one unit.")
    # scikit-learn's refusals do not name the scores.
    return _numeric(array, "" if name == "y_score" else name)


def code_of(classes: Array, label: Any) -> int | None:
    found = np.flatnonzero(np.ndim(label) == 0 and not _is_missing(label) and classes == label)
    if len(found):
        return int(found[0]) + FIRST_CODE
    # The default stays recognizable as the default.
    return 1 if isinstance(label, numbers.Real) and label == 1 else None


def decode(elements: Any, dtype: np.dtype[Any], classes: Array | None) -> Array:
    array: Array = np.asarray(elements, dtype=dtype)
    return array if classes is None else classes[array - FIRST_CODE]


def share_codes(*both: Converted) -> list[Converted]:
    """Recodes two arrays of labels against the classes of both."""
    coded = []
    for array, classes in both:
        if classes is None:
            classes, positions = np.unique(array, return_inverse=True)
            array = positions.reshape(array.shape) + FIRST_CODE
        coded.append((array - FIRST_CODE, classes.tolist()))
    # Labels of different types never match, but they still need an order.
    everything = {label for _, classes in coded for label in classes}
    shared = sorted(everything, key=lambda label: (_family(label), label))
    code = {label: position + FIRST_CODE for position, label in enumerate(shared)}
    return [
        (np.array([code[label] for label in classes], np.int32)[positions], np.array(shared))
        for positions, classes in coded
    ]


def _family(label: Any) -> str:
    if isinstance(label, numbers.Number | np.bool_):
        return "number"
    return "str" if isinstance(label, str) else type(label).__name__


def _shaped(value: Any, name: str) -> Array:
    array = as_array(value, name)
    if array.ndim == 0:
        raise refusal(
            f"{name} must have one value per row. Got {value!r}.", kind="InvalidTypeError"
        )
    if array.ndim > 2:
        raise refusal(f"Found array with dim {array.ndim}, while dim <= 2 is required.")
    return array


def _missing(name: str) -> ValueError:
    text = f"Input {name} contains NaN." if name else "Input contains NaN."
    return refusal(text, "A missing value counts as NaN. Drop or fill those rows first.")


def _is_missing(item: Any) -> bool:
    # pandas.NA is neither equal nor unequal to itself.
    return item is None or str(item == item) != "True"


def _is_nested(kind: type) -> bool:
    return issubclass(kind, Sized) and not issubclass(kind, str | bytes)


def _ragged(name: str) -> ValueError:
    text = f"{name or 'y_score'} holds sequences, not single values, or its rows are ragged."
    return refusal(text, "If the sequences are of one length, pass numpy.stack of them.")


def _without_nat(array: Array, name: str) -> Array:
    if np.isnat(array).any():
        raise _missing(name)
    return array


def _coded(positions: Array, distinct: Array, name: str) -> Converted:
    """Codes for the labels `distinct[positions]`."""
    try:
        order = np.argsort(distinct)
    except TypeError as error:
        text = f"{name} mixes labels that have no common order: {error}"
        raise refusal(text, kind="InvalidTypeError") from error
    codes = np.empty(len(order), np.min_scalar_type(len(order) + FIRST_CODE))
    codes[order] = np.arange(len(order)) + FIRST_CODE
    return codes.take(positions), distinct[order]


def _object_labels(array: Array, name: str) -> Converted:
    position_of: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        positions = np.fromiter(map(position_of.__getitem__, array.flat), np.intp, array.size)
    except TypeError as error:
        raise _ragged(name) from error
    positions = positions.reshape(array.shape)
    kinds = set(map(type, position_of))
    if any(map(_is_nested, kinds)):
        raise _ragged(name)
    if kinds != {str} and any(map(_is_missing, position_of)):
        raise _missing(name)
    if any(issubclass(kind, bytes) for kind in kinds):
        raise refusal(
            "Support for labels represented as bytes is not supported. "
            "Convert the labels to a string or integer format.",
            kind="InvalidTypeError",
        )
    distinct = np.fromiter(position_of, object, len(position_of))
    if all(issubclass(kind, numbers.Number | np.bool_) for kind in kinds):
        values, inexact = _object_numbers(distinct, name)
        if inexact is None:
            return values.take(positions), None
        if any(label != int(label) for label in distinct):
            return inexact[values].take(positions), None
    return _coded(positions, distinct, name)


def _numeric(array: Array, name: str) -> Converted:
    kind = array.dtype.kind
    if kind in "mM":
        return _without_nat(array, name).view(np.int64), None
    if kind == "O":
        return _object_numbers(array, name)
    if kind not in "biuf":
        raise _not_numeric()
    if array.dtype.char != "g":
        return array, None
    with np.errstate(over="ignore"):
        nearest = array.astype(np.float64)
    if not np.isfinite(array).all() or (nearest == array).all():
        return nearest, None
    return _ranked(array)


def _not_numeric() -> ValueError:
    return refusal(
        "dtype='numeric' is not compatible with arrays of bytes/strings."
        "Convert your data to numeric values explicitly instead."
    )


def _ranked(array: Array) -> tuple[Array, Array]:
    distinct, ranks = np.unique(array, return_inverse=True)
    limit = np.finfo(np.float64).max
    return ranks.reshape(array.shape), distinct.clip(-float(limit), float(limit)).astype(np.float64)


def _object_numbers(array: Array, name: str) -> Converted:
    kinds = set(map(type, array.flat))
    if kinds <= {float, np.float64, np.float32, np.float16}:
        return array.astype(np.float64), None
    if kinds <= {bool, np.bool_}:
        return array.astype(np.bool_), None
    if any(map(_is_nested, kinds)):
        raise _ragged(name)
    if any(map(_is_missing, array.flat)):
        raise _missing(name)
    if any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
        raise refusal(f"Complex data not supported\n{array}\n")
    if any(issubclass(kind, str | bytes) for kind in kinds):
        raise _not_numeric()
    if others := sorted(k.__name__ for k in kinds if not issubclass(k, numbers.Number | np.bool_)):
        raise refusal(f"{name or 'y_score'} holds {others[0]} objects. Convert them to numbers.")

    # Python's own numbers compare exactly, whatever their types.
    items = [item.item() if isinstance(item, np.generic) else item for item in array.flat]
    exact = np.array(items, object).reshape(array.shape)
    if all(isinstance(item, int) for item in items):
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= min(items) and max(items) <= np.iinfo(dtype).max:
                return exact.astype(dtype), None
    elif any(abs(item) == np.inf for item in items):
        return np.full(array.shape, np.inf), None
    ranks, nearest = _ranked(exact)
    floats = nearest[ranks]
    # A decimal that its float prints as can share that float with no other such decimal.
    is_decimal = [kind.__name__ for kind in kinds] == ["Decimal"]
    twins = (
        type(item)(repr(f)) if is_decimal else f
        for item, f in zip(items, floats.ravel().tolist(), strict=True)
    )
    if all(item == twin for item, twin in zip(items, twins, strict=True)):
        return floats, None
    return ranks, nearest
