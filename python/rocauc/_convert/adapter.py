"""What conversion asks of a container, and the adapters for those that are only arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocauc._types import Array

#: From here on, float64 does not hold every integer.
EXACT_FLOAT_LIMIT = 2**53


class Dictionary(NamedTuple):
    """A column held as positions in a list of categories. A missing value's position is -1."""

    positions: Array
    categories: Array
    is_ordered: bool


class Adapter:
    """Reads any container through NumPy's protocols. A subclass adds what its library can tell."""

    #: The containers that a library's adapter is for, by their names in the library.
    CLASSES: tuple[str, ...] = ()

    def array(self, column: Any) -> Array:
        """The values, none of them rounded."""
        if hasattr(column, "__array__"):
            array = np.asarray(column.__array__())
        elif hasattr(column, "__dlpack__"):
            return np.from_dlpack(column)
        else:
            array = np.asarray(column)
        # Giving mixed or missing items one dtype can change them.
        if array.dtype == np.float64 and not self.holds_floats(column) and is_huge(array):
            return np.asarray(self.items(column), dtype=object)
        return array

    def holds_floats(self, column: Any) -> bool:
        return bool(getattr(column, "dtype", None) == np.float64)

    def items(self, column: Any) -> Any:
        """The values as Python objects."""
        return column

    def dictionaries(self, column: Any) -> list[Dictionary]:
        """One for each chunk, if the column is held that way."""
        return []

    def names(self, container: Any) -> Sequence[Any] | None:
        """A table's column names. None for anything else. A `range` stands for no real names."""
        return None

    def columns(self, table: Any) -> Sequence[Any]:
        return list(table)

    def matrix(self, table: Any) -> Array | None:
        """The whole table, if its columns share one dtype that NumPy has."""
        return None

    def index(self, container: Any) -> Any:
        """The pandas index of its rows, if it has one."""
        return None


def is_huge(array: Array) -> bool:
    """Whether some value is so large that an integer may have been rounded to it."""
    least, most = np.fmin.reduce(array, None, initial=0), np.fmax.reduce(array, None, initial=0)
    return bool(least <= -EXACT_FLOAT_LIMIT or most >= EXACT_FLOAT_LIMIT)


class NumPy(Adapter):
    def array(self, column: Any) -> Array:
        # A mask stays for now, since `where` may leave its entries out.
        return column if hasattr(column, "mask") else np.asarray(column)


class Items(Adapter):
    """Lists, tuples and other sequences."""

    def array(self, column: Any) -> Array:
        array = super().array(column)
        if array.dtype.kind == "U":  # NumPy has turned any numbers among them into strings.
            return np.asarray(column, dtype=object)
        if array.ndim > 1 and any(isinstance(r, np.ndarray) and hasattr(r, "mask") for r in column):
            return np.ma.array(column)
        return array


class Tensor(Adapter):
    """PyTorch's tensors, and those that are modelled on them."""

    def array(self, column: Any) -> Array:
        # The gradient is of no use here, and NumPy lacks the narrowest floats.
        column = column.detach()
        if column.is_floating_point() and column.element_size() < 4:
            column = column if str(column.dtype).endswith(".float16") else column.float()
        return np.asarray(column.__array__())
