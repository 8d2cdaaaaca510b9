"""Computes a metric's value from the rows that it has collected."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rocauc import Accumulator, Roc, _core
from rocauc._advice import listed
from rocauc._call import run
from rocauc._types import Array
from rocauc._warnings import warn
from rocauc.torch._rows import Rows

#: The function that reads a metric off a curve. None stands for the AUC, which needs no curve.
Reading = Callable[[Roc], float] | None


def partial_auc(roc: Roc, max_fpr: float) -> float:
    """Returns the partial AUC up to `max_fpr`, on McClish's scale.

    Unlike `Roc.partial_auc`, it continues the scale below chance, as torchmetrics and scikit-learn
    do.
    """
    chance = max_fpr**2 / 2
    return (1 + (roc.partial_auc(fpr=(0, max_fpr)) - chance) / (max_fpr - chance)) / 2


def result(rows: Rows, average: str | None, reading: Reading) -> float | Array:
    """Applies `reading` to the curve of each class or label, and averages as `average` says."""
    accumulator, (task, width, *_) = rows.accumulator(), rows.settings
    if average == "micro":
        if task != "binary" and accumulator is not None:
            accumulator = Accumulator._of(run(accumulator._state.pooled))
        return _of_one(accumulator or Accumulator(), reading)

    values, positives = _of_each(accumulator, width, reading)
    is_defined = ~np.isnan(values)
    if not is_defined.all():
        noun = "classes" if task == "multiclass" else "labels"
        fate = "are NaN" if average in (None, "none") else f"are left out of the {average} average"
        undefined = listed(np.flatnonzero(~is_defined).tolist())
        warn(
            f"These {noun} have no positives or no negatives, and {fate}: {undefined}.",
            is_undefined=True,
        )
    if average in (None, "none"):
        return values
    if not is_defined.any():
        return math.nan
    weights = positives[is_defined] if average == "weighted" else None
    return float(np.average(values[is_defined], weights=weights))


def _of_one(accumulator: Accumulator, reading: Reading) -> float:
    """Returns the metric of one binary problem, or NaN if it lacks a class."""
    if reading is None:
        return accumulator.score()
    # The AUC's own warning would name the wrong metric.
    if isinstance(accumulator._state.score(), _core.Warned):
        warn("The rows have no positives or no negatives, so the metric is NaN.", is_undefined=True)
        return math.nan
    return reading(accumulator.roc())


def _of_each(accumulator: Any, width: int, reading: Reading) -> tuple[Array, Array]:
    """Returns two arrays: each column's metric, which may be NaN, and its number of positives."""
    if accumulator is None:
        return np.full(width, np.nan), np.zeros(width)
    groups = accumulator._groups()
    if reading is not None:
        for column in np.flatnonzero(~np.isnan(groups.auc)).tolist():
            groups.auc[column] = reading(accumulator.roc(column))
    return groups.auc, groups.positives
