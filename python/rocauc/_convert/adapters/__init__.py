"""One adapter for each kind of container. It reads the container as `Contents`, or as a `Table`.

An adapter is given the argument's role, and the rows that `where` keeps if it is a vector of them.
"""

import functools
import operator
import sys
from collections.abc import Callable, Mapping, Set
from typing import Any, TypeAlias

import numpy as np

from rocauc._convert.adapters import arrays, arrow, duckdb, pandas, polars
from rocauc._convert.contents import Contents, Role, Table
from rocauc._types import Array

Adapter: TypeAlias = Callable[[Any, Role, Array | None], Contents | Table]

#: The containers of each library, by their names in it.
_LIBRARIES: list[tuple[str, str, Adapter]] = [
    ("pandas", "DataFrame", pandas.frame),
    ("pandas", "Series", pandas.series),
    ("pandas", "Index", pandas.series),
    ("pandas", "api.extensions.ExtensionArray", pandas.column),
    ("polars", "DataFrame", polars.frame),
    ("polars", "Series", polars.series),
    ("pyarrow", "ChunkedArray", arrow.pyarrow_chunks),
    ("pyarrow", "Array", arrow.array),
    ("cupy", "ndarray", arrays.cupy),
    ("duckdb", "DuckDBPyRelation", duckdb.relation),
]
#: What a container of any other library offers.
_PROTOCOLS: list[tuple[str, Adapter]] = [
    ("is_floating_point", arrays.tensor),
    ("__arrow_c_stream__", arrow.stream),
    ("__arrow_c_array__", arrow.array),
    ("__array__", arrays.array_protocol),
    ("__dlpack__", arrays.dlpack),
    ("__len__", arrays.items),
]


def adapter_for(container: object) -> Adapter | None:
    """None for what is no array."""
    kind: Any = type(container)
    return _adapter_of_type(kind)


@functools.lru_cache
def _adapter_of_type(kind: type) -> Adapter | None:
    if issubclass(kind, np.ndarray):
        return arrays.numpy
    is_sparse = hasattr(kind, "toarray")
    if is_sparse or issubclass(kind, str | bytes | Mapping | Set | np.generic):
        return None
    for library, name, adapter in _LIBRARIES:
        # No container of a library can exist before the library is imported.
        module = sys.modules.get(library)
        if module and issubclass(kind, operator.attrgetter(name)(module)):
            return adapter
    return next((adapter for method, adapter in _PROTOCOLS if hasattr(kind, method)), None)
