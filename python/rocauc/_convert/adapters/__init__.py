"""There is an adapter for each kind of container, which reads it as a `Column` or a `LazyTable`.

An adapter is given the argument's role, and the rows that `where` keeps if it is a vector of them.
"""

import functools
from collections.abc import Callable, Mapping, Set
from typing import Any, TypeAlias

import numpy as np

from rocauc._convert.adapters import arrays, arrow, pandas, polars, queries
from rocauc._convert.column import Column, LazyTable, Role
from rocauc._libraries import is_kind
from rocauc._types import Array

Adapter: TypeAlias = Callable[[Any, Role, Array | None], Column | LazyTable]

#: The containers that have an adapter of their own, by their module and their name in it.
_LIBRARIES: list[tuple[str, str, Adapter]] = [
    ("pandas", "DataFrame", pandas.frame),
    ("pandas", "Series", pandas.series),
    ("pandas", "Index", pandas.series),
    ("pandas.api.extensions", "ExtensionArray", pandas.column),
    ("polars", "DataFrame", polars.frame),
    ("polars", "Series", polars.series),
    ("pyarrow", "ChunkedArray", arrow.pyarrow_chunks),
    ("pyarrow", "Array", arrow.array),
    ("pyarrow", "RecordBatch", arrow.stream),
    ("pyarrow", "Table", arrow.stream),
    ("cupy", "ndarray", arrays.cupy),
    ("duckdb", "DuckDBPyRelation", queries.duckdb),
    ("pyspark.sql", "DataFrame", queries.spark),
]
#: What a container of any other library offers.
_PROTOCOLS: list[tuple[str, Adapter]] = [
    ("is_floating_point", arrays.tensor),
    ("__arrow_c_stream__", queries.unknown),
    ("__arrow_c_array__", arrow.array),
    ("__array__", arrays.array_protocol),
    ("__dlpack__", arrays.dlpack),
    ("__len__", arrays.items),
]


def adapter_for(container: object) -> Adapter | None:
    """The adapter that reads a container, or None if it is no array."""
    kind: Any = type(container)
    return _adapter_of_type(kind)


@functools.lru_cache
def _adapter_of_type(kind: type) -> Adapter | None:
    if issubclass(kind, np.ndarray):
        return arrays.numpy
    is_sparse = hasattr(kind, "toarray")
    if is_sparse or issubclass(kind, str | bytes | Mapping | Set | np.generic):
        return None
    for module, name, adapter in _LIBRARIES:
        if is_kind(kind, module, name):
            return adapter
    return next((adapter for method, adapter in _PROTOCOLS if hasattr(kind, method)), None)
