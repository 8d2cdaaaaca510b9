"""`Column`, which holds an argument at every step from its container to the core."""

import enum
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocauc import _core
from rocauc._types import Array, Floats

#: From here on, float64 does not hold every integer.
EXACT_FLOAT_LIMIT = 2**53
#: The codes of labels start here, so that none can pass for -1, 0 or 1, which the core knows.
FIRST_CODE = 2


class Role(enum.Enum):
    """What a call needs of an argument's values. An adapter may drop whatever else they have."""

    #: Labels or ids, which must be told apart and given back as they came.
    LABELS = enum.auto()
    #: The keys of groups. They are labels that keep any order that their container gives them.
    KEYS = enum.auto()
    #: Scores of which only the order matters.
    RANKS = enum.auto()
    #: Scores whose values matter too, as thresholds or probabilities.
    VALUES = enum.auto()
    #: Weights, coordinates and masks, for which the nearest float will do.
    WEIGHTS = enum.auto()


class Chunked:
    """Two or more arrays of one dtype, whose rows follow each other. NumPy joins them if asked."""

    def __init__(self, chunks: list[Array]) -> None:
        self.chunks, self.dtype, self.ndim = chunks, chunks[0].dtype, chunks[0].ndim
        self.shape = (sum(map(len, chunks)), *chunks[0].shape[1:])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.concatenate(self.chunks, dtype=dtype)


class Column(NamedTuple):
    """A vector or a matrix of one dtype, with all that its container said of it.

    An adapter makes one that has lost nothing. Conversion then leaves one that the core can read:
    it has no gaps, and its `data` has a plain numeric dtype. The elements of `data` may stand for
    the caller's values in one of three ways: `categories`, `restore` or `rank_values`.
    """

    data: Array | Chunked
    #: True where a value is missing. What `data` holds there means nothing.
    gaps: Array | None = None
    #: Why values are missing, if they are not nulls: "masked" or "ragged".
    flaw: str | None = None
    #: If set, an element is the code of one of these. Some may not occur.
    categories: Array | None = None
    #: The code of the first category.
    first_code: int = 0
    #: Whether the categories are distinct strings or bytes that ascend.
    are_sorted: bool = False
    #: If set, the elements are integers that sort as the values do, and this gives the values back.
    restore: Callable[[Array], Array] | None = None
    #: If set, the elements rank numbers that no dtype holds. These are their nearest floats.
    rank_values: Floats | None = None
    #: If set, the elements are scores that are positions in the order of categories that it lists.
    order: Callable[[], list[Any]] | None = None
    #: The names of a matrix's columns. A `range` stands for a table that has no real names.
    names: Sequence[Any] | None = None
    #: The name of a vector.
    title: Any = None

    @property
    def values(self) -> Array:
        """`data` as one array, which copies any chunks."""
        return np.asarray(self.data)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @property
    def is_wide(self) -> bool:
        """Whether a row has other than one element."""
        return self.shape[1:] not in ((), (1,))

    def decoded(self, elements: Any = None) -> Array:
        """The caller's own values for some elements of `data`, or for all."""
        array = self.values if elements is None else np.asarray(elements, self.data.dtype)
        if self.categories is not None:
            return self.categories.take(array - self.first_code if self.first_code else array)
        if self.restore:
            return self.restore(array)
        return array if self.rank_values is None else self.rank_values[array]

    def nearest(self) -> Array | Chunked:
        """The numbers themselves, as near as a 64-bit dtype gets."""
        return self.data if self.rank_values is None else self.rank_values[self.values]

    def distinct(self) -> list[Any]:
        """The labels that occur in a converted column, ascending."""
        return self.decoded(np.unique(self.values)).tolist()  # type: ignore[no-any-return]

    def without_unused(self) -> "Column":
        """This column without the categories that do not occur, which may be of any type."""
        if self.categories is None:
            return self
        used, positions = used_positions(self.values, len(self.categories))
        return self._replace(data=positions, categories=self.categories[used])

    def changed(self, change: Callable[[Array], Array]) -> "Column":
        """This column with its elements and its gaps picked or reshaped alike."""
        gaps = None if self.gaps is None else change(self.gaps)
        return self._replace(data=change(self.values), gaps=gaps)

    def as_matrix(self) -> "Column":
        """This vector as a matrix of one column, with no copy."""
        if not isinstance(self.data, Chunked):
            return self.changed(lambda each: each[:, None])
        gaps = None if self.gaps is None else self.gaps[:, None]
        return self._replace(data=Chunked([each[:, None] for each in self.data.chunks]), gaps=gaps)

    def column(self, at: int) -> "Column":
        """One column of a matrix. A vector or a single column stands for every `at`."""
        if len(self.shape) == 1:
            return self
        return self.changed(lambda each: each[:, min(at, each.shape[1] - 1)])._replace(names=None)

    def kept_rows(self, where: Array) -> "Column":
        """A copy of the rows that a vector keeps. Flat scores have several elements in each row."""
        if not len(where) or self.shape[0] % len(where):
            return self
        return self.changed(lambda each: each[where.repeat(len(each) // len(where))])

    def also_missing(self, gaps: Array | None) -> "Column":
        """This column with more gaps, which may be given by row."""
        if gaps is None or not gaps.any():
            return self
        gaps = gaps.reshape(gaps.shape + (1,) * (len(self.shape) - gaps.ndim))
        gaps = np.broadcast_to(gaps, self.shape)
        return self._replace(gaps=gaps if self.gaps is None else gaps | self.gaps)

    def for_core(self) -> Array | _core.Column:
        if isinstance(self.data, Chunked):
            return _core.Column(self.data.chunks, None)
        if self.rank_values is None:
            return self.data
        return _core.Column([self.data], self.rank_values)


class LazyTable(NamedTuple):
    """A container's columns, each of which is read only when its role and its mask are known."""

    columns: Sequence[Callable[[Role, Array | None], "Column | LazyTable"]]
    names: Sequence[Any]
    rows: int
    #: Whether the container is a dict. Only a dict of ids says that its columns make one id.
    is_dict: bool = False

    @staticmethod
    def of_read(columns: list[Column], names: Sequence[Any], rows: int) -> "LazyTable":
        """A table of columns that have been read already."""
        return LazyTable([lambda role, kept, c=c: c for c in columns], names, rows)  # type: ignore[misc]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows, len(self.columns)


class Table(NamedTuple):
    """Converted columns that stay apart, each in its own dtype."""

    columns: list[Column]
    names: Sequence[Any]

    def for_core(self) -> _core.Table:
        return _core.Table([each.for_core() for each in self.columns])

    def column(self, at: int) -> Column:
        return self.columns[at]


def of_array(array: Array) -> Column:
    """A NumPy array as a column. A mask becomes gaps, and dates become integers."""
    # By attribute, since numpy.ma is slow to import.
    if hasattr(array, "mask"):
        column = of_array(np.asarray(array))
        mask = np.broadcast_to(array.mask, array.shape)
        return column.also_missing(mask)._replace(flaw="masked" if mask.any() else None)
    dtype = array.dtype
    if dtype.kind in "Vf" and dtype.isbuiltin == 2:
        # bfloat16 and the 8-bit floats, which other packages add to NumPy.
        return Column(array.astype(np.float32, casting="safe"))
    if not dtype.isnative:
        return of_array(array.astype(dtype.newbyteorder("=")))
    if dtype.kind in "mM":
        times = Column(array.view(np.int64), restore=lambda counts: counts.view(dtype))
        return times.also_missing(np.isnat(array))
    return Column(array)


def of_positions(positions: Array, categories: Array, *, are_sorted: bool = False) -> Column:
    """A column of positions in some categories, in which -1 is missing."""
    if not len(categories):
        return all_missing(positions.shape)
    gaps = positions < 0 if positions.min(initial=0) < 0 else None
    return Column(positions, gaps, categories=categories, are_sorted=are_sorted)


def used_positions(positions: Array, size: int) -> tuple[Array, Array]:
    """The distinct `positions`, which are all below `size`, and each one's place among those."""
    occurs = np.zeros(size, bool)
    occurs[positions] = True
    used = np.flatnonzero(occurs)
    if len(used) == size:
        return used, positions
    places = np.empty(size, np.int32)
    places[used] = np.arange(len(used))
    return used, places.take(positions)


def all_missing(shape: tuple[int, ...]) -> Column:
    return Column(np.zeros(shape, np.int8)).also_missing(np.ones(shape, bool))


def as_objects(items: Sequence[Any]) -> Array:
    """A vector of these very items, even if they are sequences."""
    return np.fromiter(items, object, len(items))


def is_huge(array: Array) -> Array:
    """Where a value is so large that an integer may have been rounded to it."""
    return (array >= EXACT_FLOAT_LIMIT) | (array <= -EXACT_FLOAT_LIMIT)
