"""Scores and weights as arrays of a plain numeric dtype, in their exact order."""

import contextlib
import numbers

import numpy as np

from rocauc._convert.column import Chunked, Column, is_huge
from rocauc._convert.faults import complex_data, is_missing, is_nested, missing, ragged
from rocauc._errors import refusal
from rocauc._types import Array

_FLOATS: set[type] = {float, np.float64, np.float32, np.float16}
_WHOLE: set[type] = {int, bool, np.bool_, np.int64, np.int32}
_ROUND_FIRST = "If rounding them is acceptable, cast them to float64 first."


def scores(column: Column, name: str) -> Column:
    """Converts scores to numbers in exactly the same order."""
    if column.categories is None:
        return (
            numeric(column.data, name)
            if column.rank_values is None
            else Column(column.data, rank_values=column.rank_values)
        )
    used = column.without_unused()
    converted = numeric(used.categories, name)  # type: ignore[arg-type]
    return converted._replace(data=converted.values.take(used.values))


def class_scores(column: Column, name: str) -> Column:
    """Converts multiclass scores. Flat ones are joined, since a row must not span two chunks."""
    converted = scores(column, name)
    return converted._replace(data=converted.values) if len(column.shape) == 1 else converted


def thresholds(column: Column, name: str) -> Column:
    """Converts scores that are given back as thresholds, so some dtype must keep them apart."""
    converted = _without_dates(column, name)
    if (values := converted.rank_values) is not None and (values[1:] == values[:-1]).any():
        raise refusal(f"{name} has distinct values that no 64-bit type keeps apart.", _ROUND_FIRST)
    return Column(converted.nearest())


def exact_scores(column: Column, name: str) -> Column:
    """Converts scores that will meet those of other batches, so no rounding at all is safe."""
    converted = _without_dates(column, name)
    if converted.rank_values is not None:
        raise refusal(f"{name} has values that no 64-bit type holds exactly.", _ROUND_FIRST)
    return converted


def amounts(column: Column, name: str) -> Column:
    """Converts weights and coordinates, which are used as float64 anyway."""
    return Column(_without_dates(column, name).nearest())


def _without_dates(column: Column, name: str) -> Column:
    if column.restore:
        # As integers they would lose their unit.
        raise ValueError(f"{name} holds dates or durations. Convert them to numbers of one unit.")
    return scores(column, name)


def numeric(data: Array | Chunked, name: str) -> Column:
    """Converts an array to a plain numeric dtype, or to ranks if no 64-bit dtype holds it."""
    if isinstance(data, Chunked):
        return Column(data)
    array, kind = data, data.dtype.kind
    if kind == "O":
        return object_numbers(array, name)
    if kind not in "biuf":
        raise _not_numeric()
    if array.dtype.char != "g":
        return Column(array)
    with np.errstate(over="ignore"):
        nearest = array.astype(np.float64)
    if not np.isfinite(array).all() or (nearest == array).all():
        return Column(nearest)
    ranks, rank_values = _ranked(array)
    return Column(ranks, rank_values=rank_values)


def _not_numeric() -> ValueError:
    return ValueError(
        "dtype='numeric' is not compatible with arrays of bytes/strings."
        "Convert your data to numeric values explicitly instead."
    )


def _ranked(array: Array) -> tuple[Array, Array]:
    """Each element's rank among the distinct values, and the nearest float of each of those."""
    distinct, ranks = np.unique(array, return_inverse=True)
    limit = np.finfo(np.float64).max
    return ranks.reshape(array.shape), distinct.clip(-float(limit), float(limit)).astype(np.float64)


def object_numbers(array: Array, name: str) -> Column:
    """Converts Python numbers to the narrowest of bool, 64-bit and ranks that keeps their order."""
    kinds = set(map(type, array.flat))
    if kinds & _FLOATS and kinds <= _FLOATS | _WHOLE:
        with contextlib.suppress(OverflowError):
            floats = array.astype(np.float64)
            if kinds <= _FLOATS or set(map(type, array[is_huge(floats)])) <= _FLOATS:
                return Column(floats)
    if kinds <= {int}:
        with contextlib.suppress(OverflowError):
            return Column(array.astype(np.int64))
    if kinds <= {bool, np.bool_}:
        return Column(array.astype(np.bool_))
    if any(map(is_nested, kinds)):
        raise ragged(name)
    if any(map(is_missing, array.flat)):
        raise missing(array.shape, name)
    if any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
        raise complex_data(array)
    if any(issubclass(kind, str | bytes) for kind in kinds):
        raise _not_numeric()
    if others := sorted(k.__name__ for k in kinds if not issubclass(k, numbers.Number | np.bool_)):
        raise ValueError(f"{name} holds {others[0]} objects. Convert them to numbers.")

    # Python's own numbers compare exactly, whatever their types.
    items = [item.item() if isinstance(item, np.generic) else item for item in array.flat]
    exact = np.array(items, object).reshape(array.shape)
    if all(isinstance(item, int) for item in items):
        for dtype in (np.int64, np.uint64):
            if np.iinfo(dtype).min <= min(items) and max(items) <= np.iinfo(dtype).max:
                return Column(exact.astype(dtype))
    elif any(abs(item) == np.inf for item in items):
        return Column(np.full(array.shape, np.inf))
    ranks, nearest = _ranked(exact)
    floats = nearest[ranks]
    # A decimal that its float prints as can share that float with no other such decimal.
    is_decimal = [kind.__name__ for kind in kinds] == ["Decimal"]
    twins = (
        type(item)(repr(f)) if is_decimal else f
        for item, f in zip(items, floats.ravel().tolist(), strict=True)
    )
    if all(item == twin for item, twin in zip(items, twins, strict=True)):
        return Column(floats)
    return Column(ranks, rank_values=nearest)
