"""pyarrow's arrays, chunked arrays, tables and record batches."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocauc._convert.adapter import Adapter, Dictionary


class Arrow(Adapter):
    CLASSES = ("Array", "ChunkedArray", "Table", "RecordBatch")

    def holds_floats(self, column: Any) -> bool:
        return bool(sys.modules["pyarrow"].types.is_floating(column.type))

    def items(self, column: Any) -> Any:
        return column.to_pylist()

    def dictionaries(self, column: Any) -> list[Dictionary]:
        pa = sys.modules["pyarrow"]
        if not pa.types.is_dictionary(column.type):
            return []
        chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
        return [
            Dictionary(
                np.asarray(chunk.indices.cast(pa.int64()).fill_null(-1)),
                self.array(chunk.dictionary),
                column.type.ordered,
            )
            for chunk in chunks
            if len(chunk)
        ]

    def names(self, container: Any) -> Sequence[Any] | None:
        pa = sys.modules["pyarrow"]
        return container.schema.names if isinstance(container, pa.Table | pa.RecordBatch) else None

    def columns(self, table: Any) -> Sequence[Any]:
        return table.columns  # type: ignore[no-any-return]
