"""What a `torchmetrics.Metric` must do, for a state that is no tensor.

It has two states. `rows` is a `Rows`. `settings` is there for `MetricCollection`, which has metrics
share their states if those look equal, and can compare only tensors.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torchmetrics import Metric
from torchmetrics.utilities.exceptions import TorchMetricsUserError

from rocauc.torch._results import Reading, partial_auc, result
from rocauc.torch._rows import Rows, Settings

#: The first byte that a rank sends. One that had refused a batch and kept silent would hang the rest.
_SENDS_ROWS, _SENDS_REFUSAL = b"R", b"!"


class RankingMetric(Metric):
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
        # A subclass's `update` may keep anything, so its state equals no other.
        owner = None if type(self).update is RankingMetric.update else id(self)
        self.add_state("settings", _as_tensor(repr((*settings, owner)).encode()))
        self._rows = Rows(settings)
        self.add_state("rows", [])

    def __setattr__(self, name: str, value: Any) -> None:
        # torchmetrics sets these on each update, and a module's checks take longer than a batch.
        if name in ("_computed", "_update_count"):
            object.__setattr__(self, name, value)
        else:
            super().__setattr__(name, value)

    @property
    def rows(self) -> Rows:
        return self._rows

    @rows.setter
    def rows(self, rows: Rows | list[Any]) -> None:
        """A collection hands over another metric's rows. torchmetrics' own default is a list."""
        if isinstance(rows, Rows) and rows is not self._rows:
            rows.is_shared, self._rows = True, rows

    def _own_rows(self) -> Rows:
        if self._rows.is_shared:
            self._rows = self._rows.copy()
        return self._rows

    def update(self, preds: Any, target: Any) -> None:
        """Adds a batch."""
        self._rows.add(preds, target)

    def compute(self) -> Any:
        """The value on all the rows so far, as a float32 tensor."""
        reading: Reading = attrgetter("average_precision") if self.is_average_precision else None
        if self.max_fpr is not None and self.max_fpr < 1:
            reading = partial(partial_auc, max_fpr=self.max_fpr)
        value = result(self._rows, self.average, reading)
        return torch.tensor(value, dtype=torch.float32, device=self.device)

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """Adds a batch, and gives the value on that batch alone. So it waits for the device."""
        if self._is_synced:
            raise TorchMetricsUserError(
                "A metric that is synced takes no batch. Call unsync first."
            )
        rows, updates = self._own_rows(), self._update_count
        self._rows = batch = rows.empty_like()
        self._to_sync = self.dist_sync_on_step
        try:
            self.update(*args, **kwargs)
            value = self.compute()
            rows.merge(batch)
            updates += 1
        finally:
            self._rows, self._update_count, self._computed = rows, updates, None
            self._to_sync, self._is_synced = self.sync_on_compute, False
        self._forward_cache = value
        return value

    def reset(self) -> None:
        """Forgets all rows, and whether they were logits."""
        settings = self._rows.settings
        # torchmetrics empties a state in place, and another metric may share this one.
        self._rows = []  # type: ignore[assignment]
        super().reset()
        self._rows = Rows(settings)

    def plot(self, val: Any = None, ax: Any = None) -> Any:
        """Plots one value or several, as torchmetrics does."""
        return self._plot(val, ax)

    def _reduce_states(self, incoming_state: dict[str, Any]) -> None:
        self._own_rows().merge(incoming_state["rows"])
        self._computed = None

    def _copy_state_dict(self) -> dict[str, Any]:
        # Syncing replaces the rows and never changes them, so there is nothing to copy.
        return {"rows": self._rows}

    def _sync_dist(self, dist_sync_fn: Callable[..., Any], process_group: Any = None) -> None:
        try:
            message = _SENDS_ROWS + self._rows.to_bytes()
        except ValueError as error:
            message = _SENDS_REFUSAL + str(error).encode()
        group, settings = process_group or self.process_group, self._rows.settings
        everyone = Rows(settings)
        for rank, sent in enumerate(dist_sync_fn(_as_tensor(message).to(self.device), group=group)):
            message = _as_bytes(sent)
            if message[:1] == _SENDS_REFUSAL:
                raise ValueError(f"Rank {rank} refused a batch: {message[1:].decode()}")
            everyone.merge(Rows.from_bytes(settings, message[1:]))
        self._rows = everyone

    def _apply(self, fn: Callable[..., Any], exclude_state: Sequence[str] = ()) -> Any:
        return super()._apply(fn, exclude_state=("rows", *exclude_state))

    def state_dict(self, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> Any:
        """With the rows as a tensor of bytes, if the metric is `persistent`."""
        states = super().state_dict(destination, prefix, keep_vars)
        states.pop(f"{prefix}settings", None)
        if (name := f"{prefix}rows") in states:
            states[name] = _as_tensor(states[name].to_bytes())
        return states

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *others: Any) -> None:
        if (stored := state_dict.pop(f"{prefix}rows", None)) is not None:
            self._rows, self._computed = (
                Rows.from_bytes(self._rows.settings, _as_bytes(stored)),
                None,
            )
        super()._load_from_state_dict(state_dict, prefix, *others)


def _as_tensor(data: bytes) -> Any:
    return torch.from_numpy(np.frombuffer(data, np.uint8).copy())


def _as_bytes(tensor: Any) -> bytes:
    data: bytes = tensor.cpu().numpy().tobytes()
    return data
