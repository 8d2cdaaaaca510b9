"""What one container holds, as NumPy arrays that have lost nothing."""

import enum
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocauc._types import Array, Floats

#: From here on, float64 does not hold every integer.
EXACT_FLOAT_LIMIT = 2**53


class Role(enum.Enum):
    """What a call needs of an argument."""

    #: Labels and keys, which are told apart and given back as they came.
    LABELS = enum.auto()
    #: Scores of which only the order matters.
    RANKS = enum.auto()
    #: Scores whose values matter too.
    SCORES = enum.auto()
    #: Weights, coordinates and masks.
    AMOUNTS = enum.auto()


class Chunked:
    """Two or more arrays of one dtype, whose rows follow each other. NumPy joins them if asked."""

    def __init__(self, chunks: list[Array]) -> None:
        self.chunks, self.dtype, self.ndim = chunks, chunks[0].dtype, chunks[0].ndim
        self.shape = (sum(map(len, chunks)), *chunks[0].shape[1:])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.concatenate(self.chunks, dtype=dtype)


class Contents(NamedTuple):
    """Values of any shape. Each other field that is set says more about them."""

    data: Array | Chunked
    #: True where a value is missing. What `data` holds there means nothing.
    gaps: Array | None = None
    #: Why they are missing, if they are not nulls.
    flaw: str | None = None
    #: The values are positions in these.
    categories: Array | None = None
    #: The categories are distinct strings or bytes, and ascend.
    are_sorted: bool = False
    #: The values are integers that stand for dates or times, which this gives back.
    restore: Callable[[Array], Array] | None = None
    #: The values are ranks of numbers that are finer than these, their nearest floats.
    rank_values: Floats | None = None
    #: The values are scores that stand for positions in the order of categories that this lists.
    order: Callable[[], list[Any]] | None = None
    #: A table's column names. A `range` stands for no real names.
    names: Sequence[Any] | None = None
    #: A lone column's name.
    title: Any = None

    @property
    def values(self) -> Array:
        return np.asarray(self.data)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    def decoded(self) -> Array:
        """The values themselves, not what stands for them."""
        if self.categories is not None:
            return self.categories.take(self.values)
        return self.restore(self.values) if self.restore else self.values

    def without_unused(self) -> "Contents":
        """Without the categories that do not occur, which may be of any type."""
        if self.categories is None:
            return self
        used, positions = used_positions(self.values, len(self.categories))
        return self._replace(data=positions, categories=self.categories[used])

    def changed(self, change: Callable[[Array], Array]) -> "Contents":
        """With its values and its gaps picked or reshaped alike."""
        gaps = None if self.gaps is None else change(self.gaps)
        return self._replace(data=change(self.values), gaps=gaps)

    def as_column(self) -> "Contents":
        """A vector as a matrix, with no copy."""
        if not isinstance(self.data, Chunked):
            return self.changed(lambda each: each[:, None])
        gaps = None if self.gaps is None else self.gaps[:, None]
        return self._replace(data=Chunked([each[:, None] for each in self.data.chunks]), gaps=gaps)

    def also_missing(self, gaps: Array | None) -> "Contents":
        if gaps is None or not gaps.any():
            return self
        gaps = gaps.reshape(gaps.shape + (1,) * (len(self.shape) - gaps.ndim))
        gaps = np.broadcast_to(gaps, self.shape)
        return self._replace(gaps=gaps if self.gaps is None else gaps | self.gaps)


class Table(NamedTuple):
    """Columns that are still apart. Each is read when its role and its mask are known."""

    columns: Sequence[Callable[[Role, Array | None], "Contents | Table"]]
    names: Sequence[Any]
    rows: int

    @staticmethod
    def of_read(columns: list[Contents], names: Sequence[Any], rows: int) -> "Table":
        """Of columns that have been read already."""
        return Table([lambda role, kept, c=c: c for c in columns], names, rows)  # type: ignore[misc]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows, len(self.columns)


def of_array(array: Array) -> Contents:
    """A NumPy array, with its mask and its dates taken apart, in a dtype of NumPy's own."""
    # By attribute, since numpy.ma is slow to import.
    if hasattr(array, "mask"):
        contents = of_array(np.asarray(array))
        mask = np.broadcast_to(array.mask, array.shape)
        return contents.also_missing(mask)._replace(flaw="masked" if mask.any() else None)
    dtype = array.dtype
    if dtype.kind in "Vf" and dtype.isbuiltin == 2:
        # bfloat16 and the 8-bit floats, which other packages add to NumPy.
        return Contents(array.astype(np.float32, casting="safe"))
    if not dtype.isnative:
        return of_array(array.astype(dtype.newbyteorder("=")))
    if dtype.kind in "mM":
        times = Contents(array.view(np.int64), restore=lambda counts: counts.view(dtype))
        return times.also_missing(np.isnat(array))
    return Contents(array)


def of_positions(positions: Array, categories: Array, *, are_sorted: bool = False) -> Contents:
    """A position of -1 is missing."""
    if not len(categories):
        return all_missing(positions.shape)
    gaps = positions < 0 if positions.min(initial=0) < 0 else None
    return Contents(positions, gaps, categories=categories, are_sorted=are_sorted)


def used_positions(positions: Array, size: int) -> tuple[Array, Array]:
    """The distinct positions, all below `size`, and each one's place among those."""
    occurs = np.zeros(size, bool)
    occurs[positions] = True
    used = np.flatnonzero(occurs)
    if len(used) == size:
        return used, positions
    places = np.empty(size, np.int32)
    places[used] = np.arange(len(used))
    return used, places.take(positions)


def all_missing(shape: tuple[int, ...]) -> Contents:
    return Contents(np.zeros(shape, np.int8)).also_missing(np.ones(shape, bool))


def as_objects(items: Sequence[Any]) -> Array:
    """A vector of these very items, even if they are sequences."""
    return np.fromiter(items, object, len(items))


def is_huge(array: Array) -> Array:
    """Where a value is so large that an integer may have been rounded to it."""
    return (array >= EXACT_FLOAT_LIMIT) | (array <= -EXACT_FLOAT_LIMIT)
