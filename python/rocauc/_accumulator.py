"""The AUC of more data than one call holds."""

from typing import Any, Self

import numpy as np

from rocauc import _core
from rocauc._containers import as_array
from rocauc._errors import refusal
from rocauc._roc import Roc
from rocauc._types import ArrayLike, Label


class Accumulator:
    """Collects rows batch by batch, and merges with others. Threads may share one.

    However the rows were batched or merged, the AUC is that of `score` on all of them: bit for bit
    without weights, and with them up to the rounding of their sums. A refused call changes nothing.

    Parameters
    ----------
    pos_label : number or str
    mantissa_bits : int from 0 to 52, optional
        Rounds each score down to this many bits of mantissa. Memory then stops growing with the
        rows, and `bounds` tells what the rounding can have cost.

    Examples
    --------
    >>> acc = rocauc.Accumulator()
    >>> acc.update([0, 0], [0.1, 0.4])
    >>> acc.update([[1, 255], [255, 1]], [[0.35, 0], [0, 0.8]], where=[[True, False], [False, True]])
    >>> rocauc.Accumulator.from_bytes(acc.to_bytes()).score()
    0.75
    """  # noqa: E501

    __module__ = "rocauc"  # Pickles name the class by its public path.

    def __init__(self, *, pos_label: Label = 1, mantissa_bits: int | None = None) -> None:
        self._state = _core.Accumulator(pos_label, mantissa_bits)

    def update(
        self,
        y_true: ArrayLike,
        y_score: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        where: ArrayLike | None = None,
    ) -> None:
        """Adds a batch of any shape, the same for every array. It may be empty or of one class.

        `where` is boolean. Elements where it is false are not looked at, so they may hold NaN or a
        label that means "ignore". Weights must not be negative.
        """
        are_columns = _is_column(y_true) and _is_column(y_score) and _is_column(sample_weight)
        if where is not None or not are_columns:
            y_true, y_score, sample_weight = _columns(
                y_true=y_true, y_score=y_score, sample_weight=sample_weight, where=where
            )
        self._state.update((y_true, y_score, sample_weight, 1))

    def merge(self, other: "Accumulator") -> None:
        """Adds the rows of `other`, which has the same settings and stays as it is."""
        if not isinstance(other, Accumulator):
            raise ValueError(f"merge takes an Accumulator. Got {type(other).__name__}.")
        self._state.merge(other._state)

    def score(self) -> float:
        """The AUC so far: NaN, with a warning, until both classes have come."""
        return self._state.score()

    def bounds(self) -> tuple[float, float]:
        """A low and a high value that hold the exact AUC. Equal without `mantissa_bits`."""
        return self._state.bounds()

    def roc(self) -> Roc:
        """The curve of the rows so far."""
        return Roc._of(self._state.roc())

    def to_bytes(self) -> bytes:
        """The state, in a versioned format that every later release reads."""
        return self._state.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Reads `to_bytes`. Truncated, damaged or newer data raises `ValueError`."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise refusal(
                f"from_bytes takes bytes. Got {type(data).__name__}.", kind="InvalidTypeError"
            )
        accumulator = cls.__new__(cls)
        accumulator.__setstate__(bytes(data))
        return accumulator

    def __getstate__(self) -> bytes:
        return self.to_bytes()

    def __setstate__(self, data: bytes) -> None:
        self._state = _core.Accumulator.from_bytes(data)

    def __sizeof__(self) -> int:
        return super().__sizeof__() + self._state.describe()[3]

    def __repr__(self) -> str:
        pos_label, bits, rows, _ = self._state.describe()
        return f"Accumulator(pos_label={pos_label!r}, mantissa_bits={bits}, rows={rows})"


def _is_column(value: Any) -> bool:
    return value is None or getattr(value, "ndim", None) == 1


def _columns(**given: Any) -> tuple[Any, Any, Any]:
    """The selected elements of the labels, the scores and the weights."""
    # Arrays stay as they are for now, so that a masked entry outside `where` does no harm.
    arrays = {
        name: value if isinstance(value, np.ndarray) else as_array(value, name)
        for name, value in given.items()
        if value is not None
    }
    # A last axis of one element is how a single output often arrives.
    shape = min((array.shape for array in arrays.values()), key=len)
    if any(array.shape not in (shape, (*shape, 1)) for array in arrays.values()):
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise ValueError(f"The arrays of a batch must have the same shape. Got {shapes}.")
    flat = {name: np.ravel(array) for name, array in arrays.items()}
    if (where := flat.pop("where", None)) is not None:
        where = as_array(where, "where")
        if where.dtype != np.bool_ and where.size:
            raise ValueError(f"where must be boolean. Got {where.dtype}.")
        flat = {name: array.compress(where) for name, array in flat.items()}
    return flat.get("y_true"), flat.get("y_score"), flat.get("sample_weight")
