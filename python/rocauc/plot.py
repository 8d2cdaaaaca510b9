"""Plots of one `Roc`, or a dict of them by name. They need the `plot` extra.

Each function draws on `ax`, or on a new figure, and returns the Axes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from rocauc._roc import OperatingPoint, Roc

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["calibration", "precision_recall", "roc"]

_Models: TypeAlias = Roc | Mapping[str, Roc]
_Points: TypeAlias = OperatingPoint | Sequence[OperatingPoint]
_Marks: TypeAlias = _Points | Mapping[str, Any] | float

#: A thinned curve strays from the full one by less than this: a pixel in 5,000.
_TOLERANCE = 2e-4
#: Where a guide has its points, from 0 to 1. They crowd toward both ends, since a log or a logit
#: axis bends a straight line there.
_GUIDE_STEPS = np.concatenate([[0], 1 / (1 + np.exp(np.linspace(30, -30, 1201))), [1]])
_GOALS = {"threshold", "alerts", "fpr", "specificity", "tp", "tpr", "precision"}


def roc(models: _Models, *, mark: _Marks | None = None, ax: Axes | None = None) -> Axes:
    """ROC curves, with each AUC in the legend and the chance line.

    `mark` shows operating points. It is a threshold, a goal for `Roc.at` such as
    `{"alerts": 120}`, one or more `OperatingPoint`, or a dict of those by model name.
    """
    named, marks = _named(models), _marks(models, mark)
    ax = _axes(ax, "False-positive rate", "True-positive rate")
    for name, model in named.items():
        outline = model._curve.outline(_TOLERANCE)
        [line] = ax.plot(outline["fpr"], outline["tpr"], label=_label(name, f"AUC {model.auc:.3f}"))
        _draw_marks(ax, model, marks[name], "fpr", "tpr", line.get_color())
    _guide(ax, "chance", [0, 1], [0, 1])
    ax.legend(loc="lower right")
    return ax


def precision_recall(
    models: _Models, *, mark: _Marks | None = None, ax: Axes | None = None
) -> Axes:
    """Precision against recall, with each average precision in the legend and the base rate.

    `mark` is as for `roc`.
    """
    named, marks = _named(models), _marks(models, mark)
    ax = _axes(ax, "Recall", "Precision")
    for name, model in named.items():
        outline = model._curve.outline(_TOLERANCE)
        recall, precision = outline["tpr"], outline["precision"]
        precision[0] = precision[1]
        label = _label(name, f"AP {model.average_precision:.3f}")
        [line] = ax.plot(recall, precision, drawstyle="steps-pre", label=label)
        _draw_marks(ax, model, marks[name], "tpr", "precision", line.get_color())
    for rate in {model.at(threshold=-np.inf).precision for model in named.values()}:
        _guide(ax, f"base rate {rate:.3g}", [0, 1], [rate, rate])
    ax.legend(loc="best")
    return ax


def calibration(
    models: _Models,
    *,
    bins: int = 10,
    strategy: Literal["quantile", "uniform"] = "quantile",
    mark: _Marks | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each bin's rate of positives, with its 95% interval, against its mean score.

    Scores from 0 to 1 also get the line of perfect calibration. `mark` is as for `roc`, and shows
    the points' thresholds.
    """
    marks = _marks(models, mark)
    tables = {name: model.calibration(bins, strategy) for name, model in _named(models).items()}
    ax = _axes(ax, "Mean score", "Share of positives", are_rates=False)
    for name, table in tables.items():
        rate = table["positive_rate"]
        reach = np.abs([rate - table["rate_low"], table["rate_high"] - rate])
        bars = ax.errorbar(
            table["mean_score"],
            rate,
            reach,
            marker="o",
            markersize=4,
            capsize=2,
            label=_shown(name),
        )
        for point in marks[name]:
            ax.axvline(point.threshold, color=bars[0].get_color(), linestyle=":", linewidth=1)
    if all(table["low"][0] >= 0 and table["high"][-1] <= 1 for table in tables.values()):
        end = min(1, max(ax.get_xlim()[1], ax.get_ylim()[1]))
        _guide(ax, "perfect calibration", [0, end], [0, end])
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left")
    return ax


def _named(models: _Models) -> dict[str, Roc]:
    named = dict(models) if isinstance(models, Mapping) else {"": models}
    if not named or not all(isinstance(model, Roc) for model in named.values()):
        raise ValueError("Pass a Roc, or a dict of them by name.")
    return named


def _marks(models: _Models, mark: Any) -> dict[str, list[OperatingPoint]]:
    """The points to show for each model."""
    named = _named(models)
    if isinstance(mark, Mapping) and mark.keys() <= named.keys():
        return {name: _points(model, mark.get(name)) for name, model in named.items()}
    marks = {name: _points(model, mark) for name, model in named.items()}
    # A point that was given outright belongs to the models that reach it.
    own = {
        name: [p for p in points if named[name].at(threshold=p.threshold)[:6] == p[:6]]
        for name, points in marks.items()
    }
    if any(
        all(p not in kept for kept in own.values()) for points in marks.values() for p in points
    ):
        raise ValueError("A marked point is on none of the curves.")
    return own


def _points(model: Roc, mark: Any) -> list[OperatingPoint]:
    if mark is None:
        return []
    if isinstance(mark, OperatingPoint):
        return [mark]
    if isinstance(mark, Mapping):
        if not mark.keys() <= _GOALS:
            raise ValueError(f"The keys of mark must be model names or a goal. Got {list(mark)}.")
        return [model.at(**mark)]
    if isinstance(mark, list | tuple | np.ndarray):
        return [point for each in mark for point in _points(model, each)]
    return [model.at(threshold=mark)]


def _axes(ax: Axes | None, x_label: str, y_label: str, *, are_rates: bool = True) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(5, 5), layout="constrained")
    ax.set(xlabel=x_label, ylabel=y_label)
    if are_rates:
        # Fixed limits would stay below 0 if the caller then chose a log scale.
        ax.update_datalim([(0, 0), (1, 1)])
        ax.margins(0.02)
    return ax


def _shown(name: str) -> str:
    """matplotlib reads dollar signs as mathematics, and hides a label that starts with `_`."""
    from matplotlib import rcParams

    text = str(name).replace("$", r"\$") if rcParams["text.parse_math"] else str(name)
    return f"\N{ZERO WIDTH SPACE}{text}" if text.startswith("_") else text


def _label(name: str, figure: str) -> str:
    return figure if name == "" else f"{_shown(name)} ({figure})"


def _guide(ax: Axes, label: str, x: list[float], y: list[float]) -> None:
    """The line between two points, on any scale. Once, however often the Axes is drawn on."""
    from matplotlib.lines import Line2D

    if any(line.get_label() == label for line in ax.get_lines()):
        return
    xs, ys = (np.interp(_GUIDE_STEPS, [0, 1], ends) for ends in (x, y))
    ax.add_artist(Line2D(xs, ys, color="gray", label=label, linestyle="--", linewidth=1, zorder=1))
    # Only the ends count toward the limits. The tiny steps would stretch a log axis.
    ax.update_datalim(np.transpose([x, y]))
    ax.autoscale_view()


def _threshold_text(model: Roc, point: OperatingPoint) -> str:
    """The shortest number that flags the same rows."""
    if isinstance(point.threshold, int):
        return str(point.threshold)
    shorter = (f"{point.threshold:.{digits}g}" for digits in range(3, 18))
    return next(
        (text for text in shorter if model.at(threshold=float(text)).alerts == point.alerts),
        str(point.threshold),
    )


def _draw_marks(
    ax: Axes, model: Roc, points: list[OperatingPoint], x: str, y: str, color: Any
) -> None:
    for point in points:
        where = getattr(point, x), getattr(point, y)
        ax.plot(*where, "o", color=color, markeredgecolor="white", zorder=3)
        # Inside the axes, and below the texts of earlier marks close by.
        crowd = sum(
            np.hypot(*np.subtract(getattr(text, "xy", (9, 9)), where)) < 0.05 for text in ax.texts
        )
        right, down = (1 if where[0] < 0.75 else -1), (1 if where[1] > 0.15 else -1)
        ax.annotate(
            f"≥ {_threshold_text(model, point)}",
            where,
            xytext=(7 * right, -11 * down * (1 + crowd)),
            textcoords="offset points",
            horizontalalignment="left" if right > 0 else "right",
            color=color,
            size="small",
        )
