"""`multi_class` and `by_column`, batch by batch."""

import numbers
from typing import Any, Literal, overload

import numpy as np

from rocauc import _core, _options
from rocauc._accumulator import Collector, bits, fingerprint, label_names, stored_label
from rocauc._advice import column_names, listed
from rocauc._by_group import of_columns
from rocauc._call import call, run, run_naming
from rocauc._convert import Converted, convert, uses
from rocauc._convert.alignment import in_order_of
from rocauc._convert.column import Table
from rocauc._groups import Groups
from rocauc._roc import Roc
from rocauc._signature import Signature, Task, rows
from rocauc._types import ArrayLike, Floats, Label

_UPDATE_CLASSES = Signature(
    "update",
    rows(uses.BATCH_SCORES),
    {},
    Task.MULTICLASS,
    with_class_option="make the accumulator with",
)
_UPDATE_COLUMNS = Signature("update", rows(uses.by_column(uses.BATCH_SCORES)), {}, Task.COLUMNS)
_AVERAGE = _options.average("MultiClassAccumulator.score")


class MultiClassAccumulator(Collector):
    """Collects the rows of a one-vs-rest `multi_class`, and merges with others.

    However the rows were batched or merged, the result is that of `multi_class` on all of them: bit
    for bit without weights, and with them up to the rounding of their sums. A refused call changes
    nothing. Threads may share one.

    Parameters
    ----------
    labels : int, or shape (k,)
        Each score column's label, ascending: numbers or strings. A number k stands for 0 to k - 1.
        There may be up to a million.
    from_logits, require_probabilities : bool
        As in `multi_class`.
    mantissa_bits : int from 0 to 52, optional
        As in `Accumulator`.

    Examples
    --------
    >>> acc = rocauc.MultiClassAccumulator(3, from_logits=True)
    >>> acc.update([0, 1], [[4, 1, 0], [1, 2, 0]])
    >>> acc.update([2, -100], [[0, 9, 1], [0, 0, 0]], where=[True, False])
    >>> acc.score(None)
    array([1. , 0.5, 0. ])
    """

    __module__ = "rocauc"  # Pickles name the class by its public path.
    _core_class = _core.MultiClassAccumulator
    _state: _core.MultiClassAccumulator

    def __init__(
        self,
        labels: int | ArrayLike,
        *,
        from_logits: bool = False,
        require_probabilities: bool = True,
        mantissa_bits: int | None = None,
    ) -> None:
        if isinstance(labels, numbers.Integral):
            every: int | list[Any] = _options.count(labels, "labels")
        elif np.ndim(labels) != 1:
            raise _options.refused("labels", "the number of classes, or a list of them", labels)
        else:
            given = convert("MultiClassAccumulator", {"y_true": uses.LABELS}, {"y_true": labels})[
                "y_true"
            ]
            every = [*map(stored_label, given.decoded().ravel().tolist())]
        self._state = run(
            _core.MultiClassAccumulator,
            labels=every,
            from_logits=_options.flag(from_logits, "from_logits"),
            require_probabilities=_options.flag(require_probabilities, "require_probabilities"),
            mantissa_bits=bits(mantissa_bits),
        )

    @property
    def labels(self) -> list[Label]:
        """The label of each score column."""
        return self._state.labels

    @property
    def from_logits(self) -> bool:
        """Whether the scores are logits or log-probabilities."""
        return self._state.from_logits

    def update(
        self,
        y_true: ArrayLike,
        y_score: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        where: ArrayLike | None = None,
    ) -> None:
        """Adds a batch: `y_score` of shape (n, k), and the others of shape (n,).

        It may be empty or lack any class. Weights must not be negative.
        """
        call(_UPDATE_CLASSES, self._state.update, locals(), self._describe)

    def _describe(self, arrays: Converted) -> dict[str, Any]:
        """What a batch's codes and columns stand for, with named columns in the labels' order."""
        # A batch may lack a class, so its own labels cannot order named columns.
        scores, names = arrays["y_score"], None
        if scores.names:
            scores = in_order_of(scores, self.labels)
            names = [*map(_stored_name, scores.names or ())]
            arrays["y_score"] = scores
        return {
            "y_score": scores.for_core(),
            "label_names": label_names(arrays["y_true"]),
            "score_order": fingerprint(scores),
            "column_names": names,
        }

    @overload
    def score(self, average: Literal["macro", "weighted", "micro"] = "macro") -> float: ...
    @overload
    def score(self, average: None) -> Floats: ...
    def score(self, average: Literal["macro", "weighted", "micro"] | None = "macro") -> Any:
        """The AUC so far. `average` is as in `multi_class`.

        A class that has not come is NaN, with a warning, and so is the macro average then.
        """
        options = {"average": _AVERAGE(average, "average")}
        return run_naming(self._state.score, options, lambda: self.labels)

    def _groups(self) -> Groups:
        return of_columns(run(self._state.groups), None, is_weighted=False)

    def roc(self, label: Label) -> Roc:
        """The curve of one class against the rest. For logits, a threshold is half a log-odds."""
        return Roc._of(run(self._state.roc, label=stored_label(label)))

    def __repr__(self) -> str:
        settings = f"from_logits={self.from_logits}, mantissa_bits={self.mantissa_bits}"
        return f"MultiClassAccumulator({len(self.labels)} labels, {settings}, rows={self.rows})"


class ColumnAccumulator(Collector):
    """Collects the rows of `by_column`, and merges with others.

    The first batch settles the columns. Tables are matched to them by name, and others by position.
    The arguments and the promises are those of `Accumulator`.

    Examples
    --------
    >>> acc = rocauc.ColumnAccumulator()
    >>> acc.update([0, 0], {"old": [1, 4], "new": [2, 1]})
    >>> acc.update([1, 1], {"new": [3, 4], "old": [3, 8]})
    >>> acc.groups().auc, acc.roc("old").auc
    (array([0.75, 1.  ]), 0.75)
    """

    __module__ = "rocauc"  # Pickles name the class by its public path.
    _core_class = _core.ColumnAccumulator
    _state: _core.ColumnAccumulator

    def __init__(self, *, pos_label: Label | None = None, mantissa_bits: int | None = None) -> None:
        label = None if pos_label is None else stored_label(pos_label)
        self._state = run(
            _core.ColumnAccumulator, pos_label=label, mantissa_bits=bits(mantissa_bits)
        )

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
        """Adds a batch, whose arrays are as in `by_column`. Weights must not be negative."""
        call(_UPDATE_COLUMNS, self._state.update, locals(), _describe_columns)

    def groups(self) -> Groups:
        """What `by_column` gives on the rows so far."""
        found: Any = run(self._state.groups)
        columns, names, is_weighted = found
        are_positions = names == [*range(len(names or ()))]
        return of_columns(columns, None if are_positions else names, is_weighted)

    _groups = groups

    def roc(self, column: Any) -> Roc:
        """The curve of the column of this name, or without names at this position."""
        position = self._state.position(_stored_name(column))
        if position is None:
            if (names := self._state.names) is not None:
                raise ValueError(f"column must be one of {listed(names)}. Got {column!r}.")
            position = _options.count(column, "column")
        return Roc._of(run(self._state.roc, column=position))

    def __repr__(self) -> str:
        settings = f"pos_label={self.pos_label!r}, mantissa_bits={self.mantissa_bits}"
        return f"ColumnAccumulator({settings}, rows={self.rows})"


def _stored_name(name: Any) -> float | str:
    """A column's name as an accumulator keeps it: a number, or else a string."""
    return stored_label(name) if isinstance(name, numbers.Real) and name == name else str(name)


def _describe_columns(arrays: Converted) -> dict[str, Any]:
    """What a batch's codes and columns stand for, which must mean the same in every other."""
    scores, names = arrays["y_score"], column_names(arrays)
    # pandas' default names count too, since a later batch may have them in another order.
    names = names or (scores.names if isinstance(scores.names, range) else None)
    columns = scores.columns if isinstance(scores, Table) else [scores]
    return {
        "label_names": label_names(arrays["y_true"]),
        "score_orders": [*map(fingerprint, columns)],
        "column_names": None if names is None else [*map(_stored_name, names)],
    }
