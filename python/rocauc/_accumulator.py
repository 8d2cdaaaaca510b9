"""The AUC of more data than one call holds."""

import math
from typing import Any, ClassVar, Self

from rocauc import _core, _options
from rocauc._call import call, run
from rocauc._convert import Converted, uses
from rocauc._convert.column import FIRST_CODE, Column
from rocauc._errors import InvalidTypeError
from rocauc._roc import Roc
from rocauc._signature import Signature, Task, rows
from rocauc._types import ArrayLike, Label

_UPDATE = Signature("update", rows(uses.BATCH_SCORES), {}, Task.POOLED)


class Collector:
    """The methods that every accumulator has."""

    _core_class: ClassVar[Any]
    _state: Any

    @classmethod
    def _of(cls, state: Any) -> Self:
        accumulator = cls.__new__(cls)
        accumulator._state = state
        return accumulator

    @property
    def mantissa_bits(self) -> int | None:
        """The bits of mantissa that are kept, or None for all."""
        bits: int | None = self._state.mantissa_bits
        return bits

    @property
    def rows(self) -> int:
        """The number of rows so far."""
        rows: int = self._state.rows
        return rows

    def merge(self, other: Self) -> None:
        """Adds the rows of `other`, which has the same settings and stays as it is."""
        if not isinstance(getattr(other, "_state", None), self._core_class):
            own = self._core_class.__name__
            article = "an" if own[0] == "A" else "a"
            raise ValueError(f"merge takes {article} {own}. Got {type(other).__name__}.")
        run(self._state.merge, other=other._state)

    def reset(self) -> None:
        """Forgets all rows. The settings stay."""
        self._state.reset()

    def to_bytes(self) -> bytes:
        """The state, in a versioned format that every later release reads."""
        data: bytes = self._state.to_bytes()
        return data

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Reads `to_bytes`. Truncated, damaged or newer data raises `ValueError`."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise InvalidTypeError(f"from_bytes takes bytes. Got {type(data).__name__}.")
        return cls._of(run(cls._core_class.from_bytes, data=bytes(data)))

    def __getstate__(self) -> bytes:
        return self.to_bytes()

    def __setstate__(self, data: bytes) -> None:
        self._state = run(self._core_class.from_bytes, data=data)

    def __sizeof__(self) -> int:
        return super().__sizeof__() + int(self._state.memory)


class Accumulator(Collector):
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
    _core_class = _core.Accumulator
    _state: _core.Accumulator

    def __init__(self, *, pos_label: Label | None = None, mantissa_bits: int | None = None) -> None:
        label = None if pos_label is None else stored_label(pos_label)
        self._state = run(_core.Accumulator, pos_label=label, mantissa_bits=bits(mantissa_bits))

    @property
    def pos_label(self) -> Label:
        """The label that counts as positive."""
        return self._state.pos_label

    def update(
        self,
        y_true: ArrayLike,
        y_score: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        where: ArrayLike | None = None,
    ) -> None:
        """Adds a batch of any shape, the same for every array. It may be empty or of one class.

        All its elements are pooled into one AUC. For one per column of an (n, k) batch, use a
        `ColumnAccumulator` or a `MultiClassAccumulator`.

        `where` is boolean. Elements where it is false are not looked at, so they may hold NaN or a
        label that means "ignore". Weights must not be negative.
        """
        # `locals()` would add a tenth to the time of a small batch.
        batch = {
            "y_true": y_true,
            "y_score": y_score,
            "sample_weight": sample_weight,
            "where": where,
        }
        call(_UPDATE, self._state.update, batch, _describe_batch)

    def score(self) -> float:
        """The AUC so far: NaN, with a warning, until both classes have come."""
        return run(self._state.score)

    def bounds(self) -> tuple[float, float]:
        """A low and a high value that hold the exact AUC. Equal if no score was rounded."""
        return run(self._state.bounds)

    def roc(self) -> Roc:
        """The curve of the rows so far."""
        return Roc._of(run(self._state.roc))

    def __repr__(self) -> str:
        settings = f"pos_label={self.pos_label!r}, mantissa_bits={self.mantissa_bits}"
        return f"Accumulator({settings}, rows={self.rows})"


def _describe_batch(arrays: Converted) -> dict[str, Any]:
    """What a batch's codes stand for, which must mean the same in every other batch."""
    return {
        "label_names": label_names(arrays["y_true"]),
        "score_order": fingerprint(arrays["y_score"]),
    }


def bits(mantissa_bits: object) -> int | None:
    return None if mantissa_bits is None else _options.count(mantissa_bits, "mantissa_bits")


def label_names(labels: Column) -> list[float | str] | None:
    """What the codes of a batch's labels stand for."""
    if labels.categories is None:
        return None
    return [stored_label(label) for label in (*[math.nan] * FIRST_CODE, *labels.categories)]


def stored_label(value: Any) -> float | str:
    """A label as an accumulator keeps it: a built-in number or string."""
    if isinstance(value, str):
        return str(value)
    if (number := _options.as_number(value)) is None:
        raise ValueError(f"An accumulator's labels are numbers or strings, not {value!r}.")
    return number


def fingerprint(scores: Column) -> int | None:
    """A hash of the scores' order of categories, if they have one. Every process gets the same."""
    if scores.order is None:
        return None
    import hashlib  # Slow to import, and seldom needed.

    return int.from_bytes(hashlib.blake2b(repr(scores.order()).encode(), digest_size=8).digest())
