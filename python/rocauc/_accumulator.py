"""The AUC of more data than one call holds."""

import math
from typing import Any, Self

from rocauc import _core, _options
from rocauc._call import call, run
from rocauc._convert import Buffers
from rocauc._convert.buffer import FIRST_CODE
from rocauc._errors import InvalidTypeError
from rocauc._roc import Roc
from rocauc._types import ArrayLike, Label


class Accumulator:
    """Collects rows batch by batch, and merges with others. Threads may share one.

    However the rows were batched or merged, the AUC is that of `score` on all of them: bit for bit
    without weights, and with them up to the rounding of their sums. A refused call changes nothing.

    Parameters
    ----------
    pos_label : number or str, optional
        As in `score`.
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

    def __init__(self, *, pos_label: Label | None = None, mantissa_bits: int | None = None) -> None:
        bits = None if mantissa_bits is None else _options.count(mantissa_bits, "mantissa_bits")
        label = None if pos_label is None else _label(pos_label)
        self._state = run(_core.Accumulator, pos_label=label, mantissa_bits=bits)

    @property
    def pos_label(self) -> Label:
        """The label that counts as positive."""
        return self._state.pos_label

    @property
    def mantissa_bits(self) -> int | None:
        """The bits of mantissa that are kept, or None for all."""
        return self._state.mantissa_bits

    @property
    def rows(self) -> int:
        """The number of rows so far."""
        return self._state.rows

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
        call(self._state.update, y_true, y_score, sample_weight, where, describe=_describe_batch)

    def merge(self, other: "Accumulator") -> None:
        """Adds the rows of `other`, which has the same settings and stays as it is."""
        if not isinstance(other, Accumulator):
            raise ValueError(f"merge takes an Accumulator. Got {type(other).__name__}.")
        run(self._state.merge, other=other._state)

    def score(self) -> float:
        """The AUC so far: NaN, with a warning, until both classes have come."""
        return run(self._state.score)

    def bounds(self) -> tuple[float, float]:
        """A low and a high value that hold the exact AUC. Equal if no score was rounded."""
        return run(self._state.bounds)

    def roc(self) -> Roc:
        """The curve of the rows so far."""
        return Roc._of(run(self._state.roc))

    def to_bytes(self) -> bytes:
        """The state, in a versioned format that every later release reads."""
        return self._state.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Reads `to_bytes`. Truncated, damaged or newer data raises `ValueError`."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise InvalidTypeError(f"from_bytes takes bytes. Got {type(data).__name__}.")
        accumulator = cls.__new__(cls)
        accumulator.__setstate__(bytes(data))
        return accumulator

    def __getstate__(self) -> bytes:
        return self.to_bytes()

    def __setstate__(self, data: bytes) -> None:
        self._state = run(_core.Accumulator.from_bytes, data=data)

    def __sizeof__(self) -> int:
        return super().__sizeof__() + self._state.memory

    def __repr__(self) -> str:
        settings = f"pos_label={self.pos_label!r}, mantissa_bits={self.mantissa_bits}"
        return f"Accumulator({settings}, rows={self.rows})"


def _describe_batch(buffers: Buffers) -> dict[str, Any]:
    """What the codes of a batch's labels and scores stand for."""
    classes, order = buffers["y_true"].classes, buffers["y_score"].order
    return {
        "label_names": None
        if classes is None
        else [math.nan] * FIRST_CODE + [*map(_label, classes)],
        "score_order": None if order is None else _fingerprint(order()),
    }


def _label(value: Any) -> float | str:
    if isinstance(value, str):
        return str(value)
    if (number := _options.as_number(value)) is None:
        raise ValueError(f"An accumulator's labels are numbers or strings, not {value!r}.")
    return number


def _fingerprint(order: list[Any]) -> int:
    """Tells orders of categories apart, in any process."""
    import hashlib  # Slow to import, and seldom needed.

    return int.from_bytes(hashlib.blake2b(repr(order).encode(), digest_size=8).digest())
