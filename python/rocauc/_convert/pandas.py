"""pandas' Series, frames, indexes and extension arrays."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocauc._convert.adapter import Adapter, Dictionary
from rocauc._convert.arrow import Arrow
from rocauc._types import Array


class Pandas(Adapter):
    CLASSES = ("Series", "DataFrame", "Index", "api.extensions.ExtensionArray")

    def holds_floats(self, column: Any) -> bool:
        return bool(column.dtype.kind == "f")

    def items(self, column: Any) -> Any:
        return column.tolist()

    def dictionaries(self, column: Any) -> list[Dictionary]:
        pd, dtype = sys.modules["pandas"], column.dtype
        if isinstance(dtype, pd.ArrowDtype):
            return Arrow().dictionaries(sys.modules["pyarrow"].array(column))
        if not isinstance(dtype, pd.CategoricalDtype):
            return []
        codes = (column.array if isinstance(column, pd.Series) else column).codes
        return [Dictionary(codes, self.array(dtype.categories), bool(dtype.ordered))]

    def names(self, container: Any) -> Sequence[Any] | None:
        if not isinstance(container, sys.modules["pandas"].DataFrame):
            return None
        names = container.columns
        return range(len(names)) if is_default(names) else names.tolist()

    def columns(self, table: Any) -> Sequence[Any]:
        return [column for _, column in table.items()]

    def matrix(self, table: Any) -> Array | None:
        dtypes = set(table.dtypes)
        return table.to_numpy() if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype) else None

    def index(self, container: Any) -> Any:
        pd = sys.modules["pandas"]
        return container.index if isinstance(container, pd.Series | pd.DataFrame) else None


def is_default(index: Any) -> bool:
    """Whether it is 0 to n - 1, which pandas gives to what has no labels."""
    return bool(index.equals(sys.modules["pandas"].RangeIndex(len(index))))


def are_permuted(first: Any, second: Any) -> bool:
    """Whether two indexes hold the same unique labels in different orders."""
    if len(first) != len(second) or first.nlevels != second.nlevels or first.equals(second):
        return False
    if not (first.is_unique and second.is_unique):
        return False
    # By position, since indexes of two dtypes may be unequal and yet list the same labels.
    positions = first.get_indexer(second)
    return bool((positions >= 0).all() and (positions != np.arange(len(first))).any())
