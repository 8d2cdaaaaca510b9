"""Any one container as a NumPy array that has lost nothing, with what else the container says."""

import functools
import operator
import sys
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from rocauc._convert.adapter import Adapter, Dictionary, Items, NumPy, Tensor, is_huge
from rocauc._convert.arrow import Arrow
from rocauc._convert.pandas import Pandas
from rocauc._convert.polars import Polars
from rocauc._types import Array

_LIBRARIES = {"pandas": Pandas(), "polars": Polars(), "pyarrow": Arrow()}


class Contents(NamedTuple):
    """An array of any shape and dtype. A masked array keeps its mask."""

    values: Array
    #: If set, `values` are positions in it, and -1 where missing.
    categories: Array | None = None
    #: A table's column names.
    names: Sequence[Any] | None = None
    #: If set, `values` are scores that stand for positions in this order of categories.
    order: list[Any] | None = None

    def decoded(self) -> Array:
        """The values themselves, not their positions."""
        if self.categories is None:
            return self.values
        if self.values.min(initial=0) >= 0:
            return self.categories.take(self.values)
        return np.append(self.categories.astype(object), [None]).take(self.values)


def is_array_like(value: object) -> bool:
    # On the type where that serves: pandas and polars are slow to deny a name.
    is_sparse = hasattr(type(value), "toarray")
    if is_sparse or isinstance(value, str | bytes | Mapping | Set | np.generic):
        return False
    return any(hasattr(value, name) for name in ("__len__", "__array__", "__dlpack__"))


def adapter_for(container: object) -> Adapter:
    kind: Any = type(container)
    return _adapter_of_type(kind)


@functools.lru_cache
def _adapter_of_type(kind: type) -> Adapter:
    if issubclass(kind, np.ndarray):
        return NumPy()
    for name, adapter in _LIBRARIES.items():
        # No container of a library can exist before the library is imported.
        library = sys.modules.get(name)
        if library and issubclass(kind, operator.attrgetter(*adapter.CLASSES)(library)):
            return adapter
    if hasattr(kind, "detach") and hasattr(kind, "is_floating_point"):
        return Tensor()
    return Items() if issubclass(kind, Sequence) else Adapter()


def read(container: Any, name: str, *, is_score: bool) -> Contents:
    """Scores that have an order of their own become positions in it."""
    try:
        contents = _read(adapter_for(container), container, is_score)
    except MemoryError:
        raise
    except Exception as error:  # Each library has exceptions of its own.
        raise ValueError(f"{name} cannot be read as an array: {error}") from error
    return contents._replace(values=_native(contents.values))


def _read(adapter: Adapter, container: Any, is_score: bool) -> Contents:
    if (names := adapter.names(container)) is None:
        return _column(adapter, container, is_score)
    if (matrix := adapter.matrix(container)) is not None:
        return Contents(matrix, names=names)
    columns = [_column(adapter, each, is_score) for each in adapter.columns(container)]
    if not columns:
        return Contents(np.empty((len(container), 0)))
    order = next((each.order for each in columns if each.order is not None), None)
    return Contents(_stacked([each.decoded() for each in columns]), names=names, order=order)


def _column(adapter: Adapter, column: Any, is_score: bool) -> Contents:
    chunks = adapter.dictionaries(column)
    if not chunks:
        return Contents(adapter.array(column))
    if is_score and chunks[0].is_ordered and not all(_ascend(each.categories) for each in chunks):
        return _in_own_order(chunks)
    parts = [Contents(chunk.positions, chunk.categories) for chunk in chunks]
    return parts[0] if len(parts) == 1 else Contents(np.concatenate([p.decoded() for p in parts]))


def _ascend(categories: Array) -> bool:
    """Whether they are numbers in their usual order."""
    if categories.dtype.kind in "biuf":
        return bool((categories[:-1] < categories[1:]).all())
    are_numbers = categories.dtype.kind == "O" and all(isinstance(c, Number) for c in categories)
    return are_numbers and all(low < high for low, high in pairwise(categories))


def _in_own_order(chunks: list[Dictionary]) -> Contents:
    order = max((chunk.categories for chunk in chunks), key=len).tolist()
    place_of = {category: place for place, category in enumerate(order)}
    parts = []
    for chunk in chunks:
        categories = chunk.categories.tolist()
        places = np.array([place_of.get(category, -1) for category in categories], np.int32)
        if (np.diff(places, prepend=-1) <= 0).any() or None in place_of:
            raise ValueError("its ordered dictionaries do not give one order of distinct values.")
        parts.append(Contents(chunk.positions, places).decoded())
    return Contents(np.concatenate(parts), order=order)


def _stacked(columns: list[Array]) -> Array:
    """Columns as a matrix, in a dtype that holds them all."""
    kinds = {column.dtype.kind for column in columns}
    is_exact = len(kinds) == 1 or (
        kinds <= set("biuf") and not any(is_huge(c) for c in columns if c.dtype.kind in "iu")
    )
    return np.stack(columns if is_exact else [column.astype(object) for column in columns]).T


def _native(array: Array) -> Array:
    if array.dtype.kind in "Vf" and array.dtype.isbuiltin == 2:
        # bfloat16 and the 8-bit floats, which other packages add to NumPy.
        return array.astype(np.float32, casting="safe")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))
