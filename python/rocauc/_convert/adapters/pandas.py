"""pandas' Series, frames, indexes and extension arrays. Its own types go through their codes."""

import sys
from functools import partial
from typing import Any

import numpy as np

from rocauc._convert.adapters import arrow
from rocauc._convert.column import Column, LazyTable, Role, of_array, of_positions
from rocauc._convert.dictionary import EncodedChunk, of_dictionaries
from rocauc._types import Array


def frame(table: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    names = range(table.shape[1]) if is_default(table.columns) else table.columns.tolist()
    dtypes = set(table.dtypes)
    if len(dtypes) == 1 and isinstance(dtype := dtypes.pop(), np.dtype) and dtype.kind in "biuf":
        return of_array(table.to_numpy())._replace(names=names)
    return LazyTable([partial(column, each) for _, each in table.items()], names, len(table))


def series(container: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    found = column(container, role, kept)
    return found if isinstance(found, LazyTable) else found._replace(title=container.name)


def column(container: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    pd, dtype = sys.modules["pandas"], container.dtype
    if isinstance(dtype, np.dtype):
        return of_array(container.to_numpy())
    values = container.array if isinstance(container, pd.Series | pd.Index) else container
    if isinstance(values, pd.arrays.ArrowExtensionArray):
        return arrow.pyarrow_chunks(values.__arrow_array__(), role, kept)
    if isinstance(values, pd.Categorical):
        return _categorical(values, role)
    if isinstance(values, pd.arrays.IntervalArray):
        return _intervals(values)
    if isinstance(dtype, pd.DatetimeTZDtype | pd.PeriodDtype):
        times = Column(values.view(np.int64), restore=partial(_times, dtype))
        return times.also_missing(values.isna())
    if isinstance(
        values, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray
    ):
        numbers = values.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Column(numbers).also_missing(values.isna())
    return of_array(np.asarray(values))


def _categorical(values: Any, role: Role) -> Column:
    codes, categories = values.codes, values.categories

    def read(used: Array | None) -> Column:
        found = column(categories if used is None else categories.take(used), Role.LABELS, None)
        if isinstance(found, LazyTable):
            raise ValueError("its categories are structs.")
        return found

    positions = Column(codes, codes < 0 if codes.min(initial=0) < 0 else None)
    return of_dictionaries(
        [EncodedChunk(positions, len(categories), read)], bool(values.ordered), role
    )


def _intervals(values: Any) -> Column:
    """Codes intervals by their two ends, so that only the distinct ones become objects."""
    pd = sys.modules["pandas"]
    (left, lefts), (right, rights) = pd.factorize(values.left), pd.factorize(values.right)
    gaps = values.isna()
    positions, pairs = pd.factorize(np.where(gaps, 0, left * len(rights) + right))
    if not len(lefts):
        return of_positions(left, np.empty(0))
    ends = lefts.take(pairs // len(rights)), rights.take(pairs % len(rights))
    distinct = pd.arrays.IntervalArray.from_arrays(*ends, closed=values.closed)
    return Column(positions, categories=np.asarray(distinct)).also_missing(gaps)


def _times(dtype: Any, counts: Array) -> Array:
    """The periods or the zoned times that some integers stand for."""
    pd = sys.modules["pandas"]
    if isinstance(dtype, pd.PeriodDtype):
        return np.asarray(pd.arrays.PeriodArray(counts, dtype=dtype))
    in_utc = pd.DatetimeIndex(counts.view(f"M8[{dtype.unit}]"), tz="UTC")
    return np.asarray(in_utc.tz_convert(dtype.tz), dtype=object)


def is_default(index: Any) -> bool:
    """Whether an index is 0 to n - 1, which pandas gives to what has no labels."""
    return bool(index.equals(sys.modules["pandas"].RangeIndex(len(index))))
