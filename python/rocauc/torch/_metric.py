"""The base class of the metrics, which adapts `torchmetrics.Metric` to a state that is no tensor.

A metric registers two states. `rows` is a `Rows`, which holds the data. `settings` exists for
`MetricCollection`, which makes metrics share their states if those look equal, and can compare only
tensors.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from operator import attrgetter
from typing import Any

import torch
from torchmetrics import Metric
from torchmetrics.utilities.exceptions import TorchMetricsUserError

from rocauc.torch._results import Reading, partial_auc, result
from rocauc.torch._rows import Rows, Settings, as_bytes, as_tensor

#: The first byte that a rank sends says whether its rows or an error message follow. A rank that
#: has refused a batch must still send something, or the others would hang.
_SENDS_ROWS, _SENDS_REFUSAL = b"R", b"!"


class RankingMetric(Metric):
    """A `Metric` that collects its batches in a `Rows`, and computes an AUC or average precision.

    Most of its overrides handle the `rows` state themselves, and leave any others to torchmetrics.
    """

    # TorchScript would otherwise compile these with any model that holds the metric.
    __jit_ignored_attributes__ = (*Metric.__jit_ignored_attributes__, "_rows")
    __jit_unused_properties__ = (*Metric.__jit_unused_properties__, "settings", "rows")
    is_differentiable = False
    higher_is_better = True
    full_state_update = False
    plot_lower_bound = 0.0
    plot_upper_bound = 1.0
    is_average_precision = False
    max_fpr: float | None = None
    _is_synced: bool
    _update_count: int

    def __init__(self, settings: Settings, average: str | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.average, self.ignore_index = average, settings.ignore_index
        self._settings, self._rows = settings, Rows(settings)
        # Under DataParallel, a thread for each device adds to the one metric.
        self._lock = threading.RLock()
        self.add_state("settings", self.settings)
        self.add_state("rows", [])

    def __hash__(self) -> int:
        # torchmetrics hashes the states' identities too, and ours are made anew for each read.
        return id(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in super().__getstate__().items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        defaults = {"_settings": state["_rows"].settings, "_lock": threading.RLock()}
        super().__setstate__(defaults | state)

    def _replicate_for_data_parallel(self) -> Any:
        """Makes a replica for `DataParallel` whose `forward` is the original's.

        Its `update` and `compute` already are, so all replicas then add to the one metric.
        """
        replica = super()._replicate_for_data_parallel()
        replica.forward = self.forward
        return replica

    def __setattr__(self, name: str, value: Any) -> None:
        # torchmetrics sets these on each update, and the checks in `Module.__setattr__` take longer
        # than adding a batch does.
        if name in ("_computed", "_update_count"):
            object.__setattr__(self, name, value)
        else:
            super().__setattr__(name, value)

    @property
    def settings(self) -> Any:
        """A tensor that is equal only for metrics that hold the same rows.

        A `MetricCollection` compares it after its first batch, to decide which metrics can share a
        state.
        """
        # Equal settings imply equal rows only if that batch is the first, and no subclass has
        # changed `update`. Otherwise the metric's id makes the tensor unique.
        is_usual = self._rows.additions <= 1 and type(self).update is RankingMetric.update
        return as_tensor(repr((*self._rows.settings, None if is_usual else id(self))).encode())

    @settings.setter
    def settings(self, _: Any) -> None:
        """Ignores the value. torchmetrics assigns every state, but this one is derived."""

    @property
    def rows(self) -> Rows:
        return self._rows

    @rows.setter
    def rows(self, rows: Rows | list[Any]) -> None:
        """Takes the rows that a collection shares, and ignores torchmetrics' default list."""
        if isinstance(rows, Rows) and rows is not self._rows:
            rows.is_shared, self._rows = True, rows

    def _own_rows(self) -> Rows:
        """Returns rows that are safe to change, forking them first if they are shared."""
        if self._rows.is_shared:
            self._rows = self._rows.fork()
        return self._rows

    @contextmanager
    def _other_states(self) -> Iterator[None]:
        """Hides `rows` and `settings`, so that torchmetrics sees only a subclass's own states."""
        every: list[dict[str, Any]] = [self._defaults, self._reductions]  # type: ignore[has-type]
        self._defaults, self._reductions = (
            {name: each for name, each in states.items() if name not in ("rows", "settings")}
            for states in every
        )
        try:
            yield
        finally:
            self._defaults, self._reductions = every

    def update(self, preds: Any, target: Any) -> None:
        """Adds a batch, without waiting for its device.

        Parameters
        ----------
        preds : Tensor
            The scores, in the shape that the metric's class describes.
        target : Tensor
            The true labels.
        """
        with self._lock:
            self._rows.add(preds, target)

    def compute(self) -> Any:
        """Returns the metric on all rows so far, as a float32 tensor on the metric's device.

        It is a scalar, or has one value per class or label if `average` is "none" or None.
        """
        reading: Reading = attrgetter("average_precision") if self.is_average_precision else None
        if self.max_fpr is not None and self.max_fpr < 1:
            reading = partial(partial_auc, max_fpr=self.max_fpr)
        value = result(self._rows, self.average, reading)
        return torch.tensor(value, dtype=torch.float32, device=self.device)

    @torch.jit.unused  # type: ignore[untyped-decorator]
    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Adds a batch, and returns the metric on that batch alone.

        It takes the arguments of `update`. Unlike `update`, it waits for the device.
        """
        with self._lock:
            return self._add_and_compute(*args, **kwargs)

    def _add_and_compute(self, *args: Any, **kwargs: Any) -> Any:
        """Does the work of `forward`: scores the batch in an empty state, then merges it in."""
        if self._is_synced:
            raise TorchMetricsUserError(
                "A metric that is synced takes no batch. Call unsync first."
            )
        rows, updates = self._own_rows(), self._update_count
        self._rows = batch = rows.empty_like()
        with self._other_states():
            earlier = super()._copy_state_dict()
            super().reset()
        self._to_sync = self.dist_sync_on_step
        try:
            self.update(*args, **kwargs)
            value = self.compute()
            rows.merge(batch)
            self._update_count = updates = updates + 1
            with self._other_states():
                super()._reduce_states(earlier)
        except BaseException:
            for name, state in earlier.items():
                setattr(self, name, state)
            raise
        finally:
            self._rows, self._update_count, self._computed = rows, updates, None
            self._to_sync, self._is_synced = self.sync_on_compute, False
        self._forward_cache = value
        return value

    def reset(self) -> None:
        """Forgets all rows, and whether they were logits."""
        # torchmetrics empties a state in place, and another metric may share this one.
        self._rows = Rows(self._settings)
        super().reset()

    def plot(self, val: Any = None, ax: Any = None) -> Any:
        """Plots values of the metric, as torchmetrics does.

        Parameters
        ----------
        val : Tensor or sequence of Tensor, optional
            Results of `compute` or `forward`. By default the metric is computed now.
        ax : matplotlib.axes.Axes, optional
            The Axes to draw on. By default a new figure is made.

        Returns
        -------
        tuple
            The Figure and the Axes.
        """
        return self._plot(val, ax)

    def _reduce_states(self, incoming_state: dict[str, Any]) -> None:
        """Merges another metric's states into this one's."""
        if isinstance(incoming := incoming_state["rows"], Rows):
            self._own_rows().merge(incoming)
        else:
            # A wrapper's state is a plain list: empty at first, and of bytes once moved or loaded.
            for stored in incoming:
                self._own_rows().merge(Rows.from_bytes(self._rows.settings, as_bytes(stored)))
        with self._other_states():
            super()._reduce_states(incoming_state)
        self._computed = None

    def _copy_state_dict(self) -> dict[str, Any]:
        # Syncing replaces the rows and never changes them, so there is nothing to copy.
        with self._other_states():
            return {**super()._copy_state_dict(), "rows": self._rows}

    def _sync_dist(self, dist_sync_fn: Callable[..., Any], process_group: Any = None) -> None:
        """Replaces the rows with those of all ranks, or raises if any rank refused a batch."""
        try:
            message = _SENDS_ROWS + self._rows.to_bytes()
        except ValueError as error:
            message = _SENDS_REFUSAL + str(error).encode()
        group, settings = process_group or self.process_group, self._rows.settings
        everyone = Rows(settings)
        for rank, sent in enumerate(dist_sync_fn(as_tensor(message).to(self.device), group=group)):
            message = as_bytes(sent)
            if message[:1] == _SENDS_REFUSAL:
                raise ValueError(f"Rank {rank} refused a batch: {message[1:].decode()}")
            everyone.merge(Rows.from_bytes(settings, message[1:]))
        self._rows = everyone
        with self._other_states():
            super()._sync_dist(dist_sync_fn, process_group)

    def _move_list_states_to_cpu(self) -> None:
        with self._other_states():
            super()._move_list_states_to_cpu()

    def _apply(self, fn: Callable[..., Any], exclude_state: Sequence[str] = ()) -> Any:
        return super()._apply(fn, exclude_state=("rows", "settings", *exclude_state))

    def state_dict(self, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> Any:
        """Returns the module's state, with the rows as a tensor of bytes if it is `persistent`.

        The arguments are those of `torch.nn.Module.state_dict`.
        """
        with self._other_states():
            states = super().state_dict(destination, prefix, keep_vars)
        if self._persistent["rows"]:
            states[f"{prefix}rows"] = as_tensor(self._rows.to_bytes())
        return states

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *others: Any) -> None:
        if (stored := state_dict.pop(f"{prefix}rows", None)) is not None:
            self._rows, self._computed = (
                Rows.from_bytes(self._settings, as_bytes(stored)),
                None,
            )
        super()._load_from_state_dict(state_dict, prefix, *others)
