"""polars' Series and frames, which go through Arrow."""

import sys
from functools import partial
from typing import Any, cast

import numpy as np

from rocauc._convert.adapters import arrow
from rocauc._convert.column import Column, LazyTable, Role, all_missing, as_objects
from rocauc._types import Array


def series(column: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    pl, dtype = sys.modules["polars"], column.dtype
    if dtype == pl.Object:
        found = Column(as_objects(column.to_list()))
    elif dtype == pl.Null:
        found = all_missing((len(column),))
    elif dtype == pl.Struct:
        # A null struct is null in each field too.
        return frame(column.struct.unnest(), role, kept)
    elif dtype == pl.Enum and role in (Role.RANKS, Role.VALUES):
        found = _flat(column.to_physical())._replace(order=lambda: dtype.categories.to_list())
    elif dtype == pl.Enum and role is Role.KEYS:
        names = as_objects(dtype.categories.to_list())
        found = _flat(column.to_physical())._replace(restore=names.take)
    elif dtype in (pl.Categorical, pl.Enum) and column.null_count() < len(column):
        found = _categorical(column)
    else:
        return arrow.stream(_safe_to_export(column), role, kept)
    return found._replace(title=column.name or None)


def _safe_to_export(column: Any) -> Any:
    """A copy, if the column may be a slice that some versions of polars export from the wrong row.

    That befalls arrays with nulls up to 1.42, and bytes that came from Arrow up to 1.37.
    """
    pl = sys.modules["polars"]
    if column.dtype != pl.Binary and _holds_bytes(column.dtype):
        # In polars 1.34, any way of reading some such columns aborts or gives other rows' bytes.
        raise ValueError("it holds lists of bytes. Pass each key as a column of its own.")
    if column.dtype == pl.Array and column.has_nulls():
        return column.gather(np.arange(len(column)))
    return column + pl.Series([b""]) if column.dtype == pl.Binary else column


def _holds_bytes(dtype: Any) -> bool:
    """Whether `dtype` is Binary, or has it at any depth."""
    pl = sys.modules["polars"]
    if dtype == pl.Struct:
        return any(_holds_bytes(field.dtype) for field in dtype.fields)
    return _holds_bytes(dtype.inner) if dtype in (pl.List, pl.Array) else bool(dtype == pl.Binary)


def _flat(column: Any) -> Column:
    """Reads a Series of integers or strings."""
    return cast(Column, arrow.stream(column, Role.LABELS, None))


def _categorical(column: Any) -> Column:
    """Reads a categorical by polars' own codes. An export recodes it, or copies every category."""
    distinct = column.unique().drop_nulls()
    codes, strings = _flat(distinct.to_physical()).values, _flat(distinct.cast(str))
    ranks = np.zeros(int(codes.max()) + 1, strings.values.dtype)
    ranks[codes] = strings.values
    own = _flat(column.to_physical())
    return strings._replace(data=ranks.take(own.values, mode="clip"), gaps=own.gaps)


def frame(table: Any, role: Role, kept: Array | None) -> LazyTable:
    """Reads column by column, since exporting a whole frame first copies its chunks into one."""
    return LazyTable(
        [partial(series, each) for each in table.get_columns()], table.columns, len(table)
    )
