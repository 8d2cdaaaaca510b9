"""What conversion hands to the core."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocauc import _core
from rocauc._types import Array, Floats

#: Label codes start here, so that none can pass for -1, 0 or 1, which mean something as labels.
FIRST_CODE = 2


class Buffer(NamedTuple):
    """One or two axes of a plain numeric dtype, and what its elements stand for."""

    array: Array
    #: If set, the elements are codes of these labels, which ascend.
    classes: Array | None = None
    #: If set, the elements are ranks of numbers that are finer than these, their nearest floats.
    rank_values: Floats | None = None
    #: As in `Contents`.
    names: Sequence[Any] | None = None
    order: list[Any] | None = None

    def for_core(self) -> Array | _core.Ranks:
        return self.array if self.rank_values is None else _core.Ranks(self.array, self.rank_values)

    def nearest(self) -> Array:
        """The numbers, as near as a 64-bit dtype gets."""
        return self.array if self.rank_values is None else self.rank_values[self.array]

    def decoded(self, elements: Any) -> Array:
        """The caller's own values for some elements of the array."""
        array: Array = np.asarray(elements, dtype=self.array.dtype)
        if self.classes is not None:
            return np.asarray(self.classes[array - FIRST_CODE])
        return array if self.rank_values is None else self.rank_values[array]

    def distinct(self) -> list[Any]:
        """The labels that occur, ascending."""
        return self.decoded(np.unique(self.array)).tolist()  # type: ignore[no-any-return]
