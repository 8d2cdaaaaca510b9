"""polars' Series and frames."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocauc._convert.adapter import Adapter, Dictionary
from rocauc._types import Array


class Polars(Adapter):
    CLASSES = ("Series", "DataFrame")

    def holds_floats(self, column: Any) -> bool:
        return bool(getattr(column.dtype, "inner", column.dtype).is_float())

    def items(self, column: Any) -> Any:
        return column.to_list()

    def dictionaries(self, column: Any) -> list[Dictionary]:
        pl = sys.modules["polars"]
        if column.dtype != pl.Enum:
            return []
        positions = column.to_physical().cast(pl.Int64).fill_null(-1)
        return [Dictionary(np.asarray(positions), self.array(column.dtype.categories), True)]

    def names(self, container: Any) -> Sequence[Any] | None:
        pl = sys.modules["polars"]
        is_table = isinstance(container, pl.DataFrame) or container.dtype == pl.Struct
        return _frame(container).columns if is_table else None

    def columns(self, table: Any) -> Sequence[Any]:
        return _frame(table).get_columns()  # type: ignore[no-any-return]

    def matrix(self, table: Any) -> Array | None:
        dtypes = set(_frame(table).dtypes)
        return _frame(table).to_numpy() if len(dtypes) == 1 and dtypes.pop().is_float() else None


def _frame(table: Any) -> Any:
    return table.struct.unnest() if isinstance(table, sys.modules["polars"].Series) else table
