"""Which operating points a plot shows, and what it says of each."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rocauc._results import OperatingPoint
from rocauc._roc import Roc
from rocauc.plot._axes import percent

_GOALS = {"threshold", "alerts", "fpr", "specificity", "tp", "tpr", "precision"}


class Mark(NamedTuple):
    """An operating point, with the goal of `Roc.at` and the value that it was found by."""

    point: OperatingPoint
    goal: str = "threshold"
    value: Any = None

    def text(self, model: Roc) -> str:
        """Returns the caption, which gives the goal, what it achieves, and the threshold."""
        point, rule = self.point, f"score ≥ {_threshold_text(model, self.point)}"
        caught, alerts = f"{_amount(point.tp)} caught", _alerts(point.alerts)
        if self.goal == "threshold":
            return f"{rule}:\n{caught} in {alerts}"
        value, share = float(self.value), f"{percent(point.tpr)} caught"
        # Ties, or alerts that would catch nothing more, can leave a budget partly unspent.
        spent = (
            ""
            if self.goal != "alerts" or point.alerts == value
            else f" flags {_amount(point.alerts)}"
        )
        outcome = {
            "alerts": f"{_alerts(value)}: {caught}",
            "fpr": f"{percent(value)} false-positive rate: {share}",
            "specificity": f"{percent(value)} specificity: {share}",
            "tp": f"{_amount(value)} caught: {alerts}",
            "tpr": f"{percent(value)} caught: {alerts}",
            "precision": f"{percent(value)} precision: {caught}",
        }
        return f"{outcome[self.goal]}\n{rule}{spent}"


def marks_of(models: dict[str, Roc], mark: Any) -> dict[str, list[Mark]]:
    """Resolves a plot's `mark` argument into the list of marks for each model, by name."""
    if isinstance(mark, Mapping) and mark.keys() <= models.keys():
        return {name: _of_model(model, mark.get(name)) for name, model in models.items()}
    marks = {name: _of_model(model, mark) for name, model in models.items()}
    # An `OperatingPoint` that the caller gave is marked only on the curves that pass through it.
    own = {
        name: [m for m in every if _is_on(models[name], m.point)] for name, every in marks.items()
    }
    kept = [each.point for every in own.values() for each in every]
    if any(each.point not in kept for every in marks.values() for each in every):
        raise ValueError("A marked point is on none of the curves.")
    return own


def _is_on(model: Roc, point: OperatingPoint) -> bool:
    """Whether `model` has the same threshold and counts as `point` at that threshold."""
    return model.at(threshold=point.threshold)[:6] == point[:6]


def _of_model(model: Roc, mark: Any) -> list[Mark]:
    """Returns the marks on one model for None, a point, a goal, a threshold or a list of those."""
    if mark is None:
        return []
    if isinstance(mark, OperatingPoint):
        return [Mark(mark)]
    if isinstance(mark, Mapping):
        if not mark.keys() <= _GOALS:
            raise ValueError(f"The keys of mark must be model names or a goal. Got {list(mark)}.")
        point = model.at(**mark)
        return [Mark(point, goal, value) for goal, value in mark.items() if value is not None]
    if isinstance(mark, list | tuple | np.ndarray):
        return [found for each in mark for found in _of_model(model, each)]
    return [Mark(model.at(threshold=mark))]


def _amount(count: float) -> str:
    return f"{count:,.0f}" if count >= 100 else f"{count:.3g}"


def _alerts(count: float) -> str:
    return f"{_amount(count)} alert{'s' * (count != 1)}"


def _threshold_text(model: Roc, point: OperatingPoint) -> str:
    """Formats the point's threshold with the fewest digits, from 3, that flag the same rows."""
    if isinstance(point.threshold, int):
        return str(point.threshold)
    shorter = (f"{point.threshold:.{digits}g}" for digits in range(3, 18))
    return next(
        (text for text in shorter if model.at(threshold=float(text)).alerts == point.alerts),
        str(point.threshold),
    )
