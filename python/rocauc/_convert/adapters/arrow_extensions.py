"""Arrow's extension types, which give a meaning of their own to a plain *storage* type.

Storage need not sort or compare as the values do, so a type that is not listed here is refused.
"""

import datetime
from collections.abc import Callable
from functools import partial

import numpy as np

from rocauc import _core
from rocauc._convert.column import Column, as_objects
from rocauc._types import Array

#: DuckDB's TIMETZ has the microseconds of the local time above this many bits of offset.
_OFFSET_BITS = 24
#: Those bits hold this, less the zone's seconds east of UTC.
_MAX_OFFSET = 16 * 60 * 60 - 1


def read(column: _core.ArrowColumn, read_plain: Callable[[_core.ArrowColumn], Column]) -> Column:
    """The values of a column of an extension type. `read_plain` reads a column of any other."""
    import json  # Slow to import, and seldom needed.

    (name, metadata), storage = column.extension(), column.storage()
    if name == "arrow.opaque":
        name = "{vendor_name}.{type_name}".format(**json.loads(metadata))
    match name:
        case "arrow.uuid":
            return read_plain(storage)
        case "arrow.bool8":
            stored = read_plain(storage)
            return stored._replace(data=stored.values != 0)
        case "pandas.period":
            frequency = json.loads(metadata)["freq"]
            return read_plain(storage)._replace(restore=partial(_periods, frequency))
        case "DuckDB.hugeint" | "DuckDB.uhugeint":
            return read_plain(storage.as_integers(is_signed=name == "DuckDB.hugeint"))
        case "DuckDB.time_tz":
            return _zoned_times(read_plain(storage.as_integers(is_signed=True)))
    raise ValueError(
        f"rocauc does not know what the values of the Arrow extension type {name} mean. Convert "
        "them to plain numbers or strings."
    )


def _periods(frequency: str, ordinals: Array) -> Array:
    import pandas as pd

    return np.asarray(pd.arrays.PeriodArray(ordinals, dtype=pd.PeriodDtype(frequency)))


def _zoned_times(stored: Column) -> Column:
    """Times of day as their microseconds in UTC, which is how Python compares them."""
    packed = stored.values.astype(np.int64)
    local, east = packed >> _OFFSET_BITS, _MAX_OFFSET - packed % 2**_OFFSET_BITS
    in_utc = local - east * 10**6

    def time_of(row: int) -> datetime.time:
        zone = datetime.timezone(datetime.timedelta(seconds=int(east[row])))
        midnight = datetime.datetime.min.replace(tzinfo=zone)
        return (midnight + datetime.timedelta(microseconds=int(local[row]))).timetz()

    def restore(instants: Array) -> Array:
        rows = np.arange(len(packed)) if stored.gaps is None else np.flatnonzero(~stored.gaps)
        distinct, first = np.unique(in_utc[rows], return_index=True)
        times = as_objects([*map(time_of, rows[first])])
        return times.take(np.searchsorted(distinct, instants), mode="clip")

    return stored._replace(data=in_utc, restore=restore)
