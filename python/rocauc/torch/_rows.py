"""The state of a metric: an accumulator, and the batches that are still on their device."""

import copy
import math
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np
import torch

from rocauc import Accumulator, ColumnAccumulator, MultiClassAccumulator, _options
from rocauc._advice import SUM_SLACK
from rocauc._convert.adapters.arrays import widened
from rocauc._errors import refusal
from rocauc._types import Array
from rocauc._warnings import warn

#: Copying to the host makes it wait for the device, so it is done once for this many batches, or
#: for this many bytes of them.
MAX_WAITING_BATCHES = 64
MAX_WAITING_BYTES = 64 << 20
#: Under `thresholds`, scores keep at least this many bits: one part in 4,096.
_LEAST_BITS = 12
#: A float64 has this many bits of mantissa.
_MOST_BITS = 52
#: Scores count as probabilities for good once this many rows have looked like them. A row of logits
#: can look like probabilities by chance, at worst about one time in 150, but hardly ever this many.
_ROWS_TO_SETTLE = 4
_HOST = torch.device("cpu")
#: NumPy has these dtypes, so tensors of them need no conversion.
_USUAL_DTYPES = frozenset((torch.float32, torch.float64, torch.int64, torch.bool))
_RANKED_AS_LOGITS = (
    "These preds lie from 0 to 1 but their rows do not sum to 1, so they are ranked as logits, by "
    "their softmax. If each class has a probability of its own, use the multilabel metric with "
    "one-hot targets."
)


class Settings(NamedTuple):
    """The options that decide what `update` stores. Metrics with equal ones can share rows."""

    task: str
    #: The number of classes or labels, or 1 for a binary task.
    width: int
    mantissa_bits: int | None
    ignore_index: int | None

    @classmethod
    def of(cls, task: str, width: int, thresholds: object, ignore_index: object) -> Self:
        """Checks torchmetrics' arguments, and turns `thresholds` into bits of mantissa."""
        if ignore_index is not None and not isinstance(ignore_index, int):
            raise _options.refused("ignore_index", "an integer or None", ignore_index)
        return cls(task, width, None if thresholds is None else _bits_for(thresholds), ignore_index)


def _bits_for(thresholds: Any) -> int:
    """Returns the bits of mantissa that keep apart any two scores that torchmetrics' bins would.

    `thresholds` is a number of even steps from 0 to 1, or a list of them. Rounding to b bits moves
    a probability p by at most p / 2**b. If it is applied to the logit, that grows by up to -log(p).
    """
    if isinstance(thresholds, int):
        parts = float(min(thresholds - 1, 2**_MOST_BITS))
    else:
        edges = torch.as_tensor(thresholds, dtype=torch.float64).cpu().unique().numpy()
        if not ((edges >= 0) & (edges <= 1)).all():
            raise _options.refused("thresholds", "a number of them, or values from 0 to 1", edges)
        upper = edges[1:]
        parts = (upper / np.diff(edges) * np.maximum(1, -np.log(upper))).max(initial=1)
    return min(max(_LEAST_BITS, math.ceil(math.log2(max(parts, 1)))), _MOST_BITS)


class Rows(list[Any]):
    """The rows of one metric, or of several that share them in a collection.

    torchmetrics moves, compares and checkpoints only tensors and lists of tensors. So to it this is
    a list of one tensor, which holds the accumulator's bytes and is made when it is asked for.

    Multiclass scores are of one *kind*, logits or probabilities. The first rows *settle* which, and
    a later batch of the other kind is refused.
    """

    # These three have defaults on the class, because stored pickles may lack them.
    #: A second accumulator that reads the same rows as logits. It is kept while the rows look like
    #: probabilities, but are too few to settle that.
    _as_logits: Any = None
    #: Accumulators of earlier rows, largest first. Forks share them, so they never change.
    _frozen: tuple[Any, ...] = ()
    #: The CUDA streams on which the waiting batches were copied.
    _streams: frozenset[Any] = frozenset()

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.is_shared = False
        #: The number of batches that have gone in, directly or through a merge.
        self.additions = 0
        #: It is None until there are rows, since a multiclass accumulator must be told their kind.
        self._accumulator: Any = None
        self._as_logits, self._frozen, self._streams = None, (), frozenset()
        #: Whether the scores are logits, if frozen rows or another state's have settled that.
        self._from_logits: bool | None = None
        self._waiting: list[tuple[Any, Any]] = []
        self._waiting_bytes = 0

    def empty_like(self) -> "Rows":
        """Returns a state with no rows, which accepts only the same kind of scores as this one."""
        empty = Rows(self.settings)
        self._flush()
        empty._from_logits = self._settled_kind()
        return empty

    def add(self, preds: Any, target: Any) -> None:
        """Adds a batch: at once if it is on the host, and otherwise when it is next flushed."""
        for each in (preds, target):
            if not isinstance(each, torch.Tensor) or each.layout is not torch.strided:
                raise _options.refused("preds and target", "dense tensors", type(each))
        self._check_shapes(preds.shape, target.shape)
        self.additions += 1
        if (
            preds.requires_grad
            or preds.dtype not in _USUAL_DTYPES
            or target.dtype not in _USUAL_DTYPES
        ):
            preds, target = widened(preds), widened(target)
        if preds.device == target.device == _HOST:
            self._flush()
            return self._add_arrays(preds.numpy(), target.numpy())
        # The caller may reuse its tensors, so they are cloned. That does not wait for the device.
        self._waiting.append((preds.clone(), target.clone()))
        self._streams |= {torch.cuda.current_stream(t.device) for t in (preds, target) if t.is_cuda}
        self._waiting_bytes += preds.nbytes + target.nbytes
        if len(self._waiting) >= MAX_WAITING_BATCHES or self._waiting_bytes >= MAX_WAITING_BYTES:
            self._flush()

    def accumulator(self) -> Any:
        """Returns one accumulator with every batch so far, or None if they held no rows."""
        self._flush()
        if self._frozen:
            latest = () if self._accumulator is None else (self._accumulator,)
            self._accumulator, self._frozen = _joined(*self._frozen, *latest), ()
        return self._accumulator

    def merge(self, other: "Rows") -> None:
        """Adds the rows of `other`, which must have the same settings and kind of scores."""
        _refuse_unless_alike(self.settings, other.settings)
        if (theirs := other.accumulator()) is None:
            return
        self.additions += other.additions
        self._flush()
        # Frozen rows need joining only to compare their kind of scores.
        is_same_kind = self._settled_kind() == other._settled_kind()
        if (ours := self._accumulator if is_same_kind else self.accumulator()) is None:
            self._accumulator, self._as_logits = copy.copy(theirs), copy.copy(other._as_logits)
            return
        if self.settings.task == "multiclass" and ours.from_logits != theirs.from_logits:
            ours, theirs = self._as_logits or ours, other._as_logits or theirs
            if ours.from_logits != theirs.from_logits:
                raise _of_another_kind(theirs.from_logits)
        ours.merge(theirs)
        self._accumulator = ours
        if self._as_logits and other._as_logits and ours.rows < _ROWS_TO_SETTLE:
            self._as_logits.merge(other._as_logits)
        else:
            self._as_logits = None

    def fork(self) -> "Rows":
        """Returns a state with the same rows, to which a metric can add without changing this one.

        A collection shares its members' states anew before every call, so a fork must not copy all
        the rows. It shares them frozen instead. Frozen accumulators are joined whenever one is half
        the size of the one before, so there are few, and each row is copied only a few times.
        """
        own = self.empty_like()
        if self._as_logits:
            own.merge(self)
            return own
        if self._accumulator is not None:
            parts = [*self._frozen, self._accumulator]
            while len(parts) > 1 and 2 * parts[-1].rows >= parts[-2].rows:
                parts[-2:] = [_joined(*parts[-2:])]
            self._from_logits, self._frozen, self._accumulator = own._from_logits, (*parts,), None
        own._frozen, own.additions = self._frozen, self.additions
        return own

    def to_bytes(self) -> bytes:
        return b"" if (accumulator := self.accumulator()) is None else accumulator.to_bytes()

    @classmethod
    def from_bytes(cls, settings: Settings, data: bytes) -> Self:
        """Restores a state from `to_bytes`, and refuses one that does not fit `settings`."""
        kind: Any = {"binary": Accumulator, "multiclass": MultiClassAccumulator}.get(
            settings.task, ColumnAccumulator
        )
        rows = cls(settings)
        if data:
            stored = rows._accumulator = kind.from_bytes(data)
            width = settings.width if kind is Accumulator else len(stored._groups())
            if settings.mantissa_bits and stored.mantissa_bits == _LEAST_BITS:
                # A checkpoint of 12 bits loads under any `thresholds`, and the state then keeps
                # those bits until the metric is reset.
                rows.settings = settings._replace(mantissa_bits=_LEAST_BITS)
            _refuse_unless_alike(
                rows.settings, Settings(settings.task, width, stored.mantissa_bits, None)
            )
            rows.additions = 1
        return rows

    def clear(self) -> None:
        """Forgets all rows. torchmetrics calls this to reset a state that is a list."""
        vars(self).update(vars(Rows(self.settings)))

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Any]:
        yield as_tensor(self.to_bytes())

    def __getitem__(self, at: Any) -> Any:
        return [*self][at]

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        """Pickles the attributes, and not the items that this shows as a list."""
        self._flush()
        return Rows, (self.settings,), vars(self)

    def _check_shapes(self, preds: tuple[int, ...], target: tuple[int, ...]) -> None:
        task, width = self.settings[:2]
        if task == "binary":
            fits, wanted = preds == target, "the same shape"
        elif task == "multilabel":
            fits, wanted = (
                preds == target and preds[1:2] == (width,),
                f"the shape (N, {width}, ...)",
            )
        else:
            fits = len(target) > 0 and preds == (target[0], width, *target[1:])
            wanted = f"the shapes (N, {width}, ...) and (N, ...)"
        if not fits:
            raise ValueError(
                f"preds and target must have {wanted}. Got {tuple(preds)} and {tuple(target)}."
            )

    def _flush(self) -> None:
        """Copies the waiting batches to the host, and adds them to the accumulator.

        If any are refused, the others are still added, and then the first error is raised.
        """
        if not self._waiting:
            return
        # The batches were cloned on whichever streams were current then. Those must finish before
        # the clones are concatenated on the stream that is current now.
        for stream in self._streams:
            stream.synchronize()
        self._streams = frozenset()
        batches = [*zip(*map(_on_host, zip(*self._waiting, strict=True)), strict=True)]
        self._waiting, self._waiting_bytes, refusals = [], 0, []
        for batch in batches:
            try:
                self._add_arrays(*batch)
            except ValueError as error:
                refusals.append(error)
        if refusals:
            refusals[0].add_note(
                f"It concerns one of the last {len(batches)} batches, which waited on their device."
            )
            raise refusals[0]

    def _add_arrays(self, preds: Array, target: Array) -> None:
        """Checks the targets of a batch that is on the host, and adds it to the accumulator."""
        task, width, mantissa_bits, ignore_index = self.settings
        if task == "binary":
            preds, target = preds.ravel(), target.ravel()
        else:
            preds = _by_row(preds)
            target = target.ravel() if task == "multiclass" else _by_row(target)
        where = None if ignore_index is None else target != ignore_index
        kept = target if where is None else target[where]
        if not kept.size:
            return
        most = width - 1 if task == "multiclass" else 1
        if not _are_within(kept, most):
            raise refusal(
                f"target must be from 0 to {most}. Got {kept.min()} to {kept.max()}.",
                'If a value means "unknown", pass it as ignore_index.',
            )
        accumulator, as_logits = self._accumulator, None
        if task == "multiclass":
            from_logits = self._are_logits(preds, where)
            if from_logits:
                accumulator = self._as_logits or accumulator
            elif self._settled_kind() is None:
                is_settled = kept.size + getattr(accumulator, "rows", 0) >= _ROWS_TO_SETTLE
                as_logits = None if is_settled else self._as_logits or self._new_multiclass(True)
            accumulator = accumulator or self._new_multiclass(from_logits)
        elif accumulator is None:
            accumulator = (Accumulator if task == "binary" else ColumnAccumulator)(
                mantissa_bits=mantissa_bits
            )
        try:
            accumulator.update(target, preds, where=where)
        except ValueError as error:
            if "where=" in "".join(getattr(error, "__notes__", ())):
                error.__notes__ = ["To leave a row out, give it the target that is ignore_index."]
            raise
        if as_logits:
            as_logits.update(target, preds, where=where)
        self._accumulator, self._as_logits = accumulator, as_logits

    def _settled_kind(self) -> bool | None:
        """Returns True for logits, False for probabilities, and None if that is not settled."""
        if self._accumulator is None:
            return self._from_logits
        return None if self._as_logits else getattr(self._accumulator, "from_logits", None)

    def _new_multiclass(self, from_logits: bool) -> MultiClassAccumulator:
        return MultiClassAccumulator(
            self.settings.width,
            from_logits=from_logits,
            require_probabilities=False,
            mantissa_bits=self.settings.mantissa_bits,
        )

    def _are_logits(self, preds: Array, where: Array | None) -> bool:
        """Whether to read a multiclass batch as logits. Refuses one that is of the wrong kind."""
        first = 0 if where is None else where.argmax()
        # One row is nearly always enough to tell logits.
        are_logits = abs(
            float(np.add.reduce(preds[first], dtype=np.float64)) - 1
        ) > SUM_SLACK or not _are_probabilities(preds, where)
        settled = self._settled_kind()
        if settled == are_logits:
            return are_logits
        rows = preds if where is None else preds[where]
        if settled is None:
            if are_logits and len(rows) >= _ROWS_TO_SETTLE and 0 <= rows.min() < rows.max() <= 1:
                warn(_RANKED_AS_LOGITS, is_undefined=False)
            return are_logits
        # A NaN or an infinity is left for the accumulator to refuse, in a clearer message. And a
        # few rows of logits may look like probabilities by chance.
        if not rows.max() < np.inf or (settled and len(rows) < _ROWS_TO_SETTLE):
            return settled
        raise _of_another_kind(are_logits)


def _joined(first: Any, *others: Any) -> Any:
    """Returns a new accumulator with the rows of all the given ones."""
    joined = copy.copy(first)
    for other in others:
        joined.merge(other)
    return joined


def as_tensor(data: bytes) -> Any:
    return torch.from_numpy(np.frombuffer(data, np.uint8).copy())


def as_bytes(tensor: Any) -> bytes:
    data: bytes = tensor.to(_HOST, torch.uint8).numpy().tobytes()
    return data


def _refuse_unless_alike(ours: Settings, theirs: Settings) -> None:
    """Raises if two states differ in task, width or rounding. `ignore_index` may differ."""
    if ours[:3] != theirs[:3]:
        raise ValueError(
            "That state is of a metric with another task, other thresholds, or another number of "
            "classes or labels."
        )


def _are_within(target: Array, most: int) -> bool:
    """Whether every target is from 0 to `most`."""
    if target.dtype == np.int64:
        # Viewed as unsigned, a negative integer is huge, so one pass checks both ends.
        return bool(np.maximum.reduce(target.view(np.uint64), None) <= most)
    return bool(0 <= target.min() <= target.max() <= most)


def _are_probabilities(preds: Array, where: Array | None) -> bool:
    """Whether every row that `where` keeps has no negative score and sums to about 1."""
    rows = preds if where is None else preds[where]
    return bool(
        rows.min() >= 0
        and np.abs(np.einsum("ij->i", rows, dtype=np.result_type(rows, np.float32)) - 1).max()
        <= SUM_SLACK
    )


def _of_another_kind(are_logits: bool) -> ValueError:
    """Returns the error for logits that follow probabilities, or the reverse."""
    now, before = ("logits", "probabilities")[:: 1 if are_logits else -1]
    return refusal(
        f"These preds are {now}, and the first ones were {before}. The two do not rank alike.",
        "Rows that sum to 1 count as probabilities. Pass the same kind each time, or call reset().",
    )


def _by_row(array: Array) -> Array:
    """Reshapes an array of shape (N, C, ...) to a matrix of C columns."""
    return array if array.ndim == 2 else np.moveaxis(array, 1, -1).reshape(-1, array.shape[1])


def _on_host(tensors: tuple[Any, ...]) -> Iterator[Array]:
    """Yields the tensors as NumPy arrays, with one copy for each run of one dtype and device."""
    for _, alike in groupby(tensors, lambda tensor: (tensor.dtype, tensor.device)):
        run = list(alike)
        flat = torch.cat([tensor.reshape(-1) for tensor in run]).cpu().numpy()
        parts = np.split(flat, np.cumsum([tensor.numel() for tensor in run[:-1]], dtype=int))
        yield from (part.reshape(tensor.shape) for part, tensor in zip(parts, run, strict=True))
