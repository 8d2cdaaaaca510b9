"""What conversion hands to the core."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocauc import _core
from rocauc._convert.contents import Chunked
from rocauc._types import Array, Floats

#: Label codes start here, so that none can pass for -1, 0 or 1, which mean something as labels.
FIRST_CODE = 2


class Buffer(NamedTuple):
    """One or two axes of a plain numeric dtype, and what its elements stand for."""

    data: Array | Chunked
    #: If set, the elements are codes of these labels, which ascend. Some may not occur.
    classes: Array | None = None
    #: As in `Contents`.
    rank_values: Floats | None = None
    restore: Callable[[Array], Array] | None = None
    names: Sequence[Any] | None = None
    title: Any = None
    order: Callable[[], list[Any]] | None = None

    @property
    def array(self) -> Array:
        return np.asarray(self.data)

    def for_core(self) -> Array | _core.Ranks | _core.Chunked:
        if self.rank_values is not None:
            return _core.Ranks(self.array, self.rank_values)
        return _core.Chunked(self.data.chunks) if isinstance(self.data, Chunked) else self.data

    def nearest(self) -> Array | Chunked:
        """The numbers, as near as a 64-bit dtype gets."""
        return self.data if self.rank_values is None else self.rank_values[self.array]

    def decoded(self, elements: Any) -> Array:
        """The caller's own values for some elements of the array."""
        array: Array = np.asarray(elements, dtype=self.data.dtype)
        if self.classes is not None:
            return np.asarray(self.classes[array - FIRST_CODE])
        if self.restore:
            return self.restore(array)
        return array if self.rank_values is None else self.rank_values[array]

    def distinct(self) -> list[Any]:
        """The labels that occur, ascending."""
        return self.decoded(np.unique(self.array)).tolist()  # type: ignore[no-any-return]

    def column(self, at: int) -> "Buffer":
        """One column, or the only one."""
        array = self.array
        return self._replace(
            data=array if array.ndim == 1 else array[:, min(at, array.shape[1] - 1)], names=None
        )

    def rows(self, where: Array) -> "Buffer":
        """A copy of the rows that a vector keeps. Flat scores have several elements in each."""
        array = self.array
        if not len(where) or len(array) % len(where):
            return self
        return self._replace(data=array[where.repeat(len(array) // len(where))])


class Columns(NamedTuple):
    """A table whose columns stay apart, each in its own dtype."""

    buffers: list[Buffer]
    names: Sequence[Any]

    def for_core(self) -> _core.Columns:
        return _core.Columns([each.for_core() for each in self.buffers])

    def column(self, at: int) -> Buffer:
        return self.buffers[at]
