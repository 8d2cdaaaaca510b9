"""polars' Series and frames, which go through Arrow."""

import sys
from functools import partial
from typing import Any

from rocauc._convert.adapters import arrow
from rocauc._convert.contents import Contents, Role, Table, as_objects
from rocauc._types import Array


def series(column: Any, role: Role, kept: Array | None) -> Contents | Table:
    if column.dtype == sys.modules["polars"].Object:
        return Contents(as_objects(column.to_list()), title=column.name or None)
    return arrow.stream(column, role, kept)


def frame(table: Any, role: Role, kept: Array | None) -> Table:
    """Column by column, since exporting a whole frame first copies its chunks into one."""
    return Table([partial(series, each) for each in table.get_columns()], table.columns, len(table))
