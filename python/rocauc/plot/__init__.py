"""Plots of one `Roc`, of a dict of them by name, or of `Groups`. They need the `plot` extra.

Each function draws on `ax`, or on a new figure, and returns the Axes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np

from rocauc._groups import Groups
from rocauc._results import OperatingPoint
from rocauc._roc import Roc
from rocauc._types import Floats
from rocauc.plot._axes import (
    CROWDED_RATES,
    axes,
    axes_of_rates,
    guide,
    label,
    percent,
    show_rates,
    shown,
)
from rocauc.plot._marks import Mark, marks_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["calibration", "det", "groups", "precision_recall", "roc"]

_Models: TypeAlias = Roc | Mapping[str, Roc]
_Points: TypeAlias = OperatingPoint | Sequence[OperatingPoint]
_Marks: TypeAlias = _Points | Mapping[str, Any] | float

#: A thinned curve strays from the full one by less than this: a pixel in 5,000.
_TOLERANCE = 2e-4
#: The same on a log or probit axis, as a share of a rate's distance from 0 or 1.
_TOLERANCE_IN_TAILS = 2e-3
#: A band is far less sure than a curve, and is resampled from one that is thinned this much more.
_COARSER_FOR_BAND = 5
_BAND_POINTS = 401
#: A log or probit axis reaches down to this rate, however few rows there are.
_MOST_LEAST_RATE = 0.01
_DASHES = ("--", "-.", ":")
#: More groups than this are drawn in order of their AUC, without their names.
_MAX_NAMED_GROUPS = 60


def roc(
    models: _Models,
    *,
    mark: _Marks | None = None,
    band: float | None = None,
    weights_are: Literal["counts"] | None = None,
    log_fpr: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """ROC curves, with each AUC in the legend and the chance line.

    Parameters
    ----------
    mark
        Operating points: a threshold, a goal for `Roc.at` such as `{"alerts": 120}`, one or more
        `OperatingPoint`, or a dict of those by model name.
    band
        A confidence level. It shades the bootstrap interval of `tpr_at` at each rate, with a fixed
        seed, and puts `Roc.interval` in the legend. Weighted curves need `weights_are` for it.
    log_fpr
        A log axis, for a rare class. A mark with no false positives sits on its left edge.
    """
    named = _named(models)
    marks, curves = marks_of(named, mark), {n: _drawn(m, log_fpr) for n, m in named.items()}
    least = min(curve.least[0] for curve in curves.values()) if log_fpr else 0
    rates = (np.geomspace if log_fpr else np.linspace)(least, 1, _BAND_POINTS)
    figures = {name: _auc_text(model, band, weights_are) for name, model in named.items()}
    bands = {n: _band(m, rates, band, weights_are, log_fpr) for n, m in named.items() if band}
    ax = axes_of_rates(ax, "False-positive rate", "True-positive rate")
    for name, model in named.items():
        [line] = ax.plot(*curves[name][:2], label=label(name, figures[name]))
        if band:
            ax.fill_between(rates, *bands[name], color=line.get_color(), alpha=0.2, linewidth=0)
        for each in marks[name]:
            _draw_mark(ax, model, each, (max(each.point.fpr, least), each.point.tpr), line)
    guide(ax, "chance", [0, 1], [0, 1])
    if log_fpr:
        show_rates(ax, "x", "log", least, 1)
    ax.legend(loc="best" if log_fpr else "lower right")
    return ax


def det(models: _Models, *, mark: _Marks | None = None, ax: Axes | None = None) -> Axes:
    """Misses against false alarms on probit axes, with each equal error rate in the legend.

    `mark` is as for `roc`. One with a rate of 0 or 1 sits on the edge.
    """
    named = _named(models)
    marks, curves = marks_of(named, mark), {n: _drawn(m, True) for n, m in named.items()}
    errors = np.hstack([[fpr, 1 - tpr] for fpr, tpr, _ in curves.values()])
    lows = np.min([curve.least for curve in curves.values()], axis=0)
    # Up to where the curves leave the picture, and at least so far as to show chance.
    highs = np.clip(errors[:, (lows <= errors.T).all(axis=1)].max(axis=1, initial=0), 0.6, 1 - lows)
    ax = axes(ax, "False-positive rate", "False-negative rate")
    for name, model in named.items():
        fpr, tpr, _ = curves[name]
        [line] = ax.plot(fpr, 1 - tpr, label=label(name, f"EER {percent(model.eer)}"))
        for each in marks[name]:
            x, y = np.clip([each.point.fpr, 1 - each.point.tpr], lows, highs)
            _draw_mark(ax, model, each, (x, y), line)
    guide(ax, "chance", [0, 1], [1, 0])
    for axis, low, high in zip("xy", lows, highs, strict=True):
        show_rates(ax, axis, "probit", low, high)
    ax.legend(loc="best")
    return ax


def precision_recall(
    models: _Models, *, mark: _Marks | None = None, ax: Axes | None = None
) -> Axes:
    """Precision against recall, with each average precision in the legend and the base rate.

    `mark` is as for `roc`.
    """
    named = _named(models)
    marks = marks_of(named, mark)
    ax = axes_of_rates(ax, "Recall", "Precision")
    by_rate: dict[str, list[tuple[str, float, Any]]] = {}
    for name, model in named.items():
        outline = model._curve.outline(_TOLERANCE, in_tails=False)
        recall, precision = outline["tpr"], outline["precision"]
        precision[0] = precision[1]
        text = label(name, f"AP {model.average_precision:.3f}")
        [line] = ax.plot(recall, precision, drawstyle="steps-pre", label=text)
        for each in marks[name]:
            _draw_mark(ax, model, each, (each.point.tpr, each.point.precision), line)
        rate = model.at(threshold=-np.inf).precision
        by_rate.setdefault(f"base rate {rate:.3g}", []).append((name, rate, line.get_color()))
    for text, owners in by_rate.items():
        _, rate, color = owners[0]
        names = ", ".join(str(name) for name, *_ in owners) if len(by_rate) > 1 else ""
        earlier = sum(line.get_gid() == "base rate" for line in ax.get_lines())
        style = {"linestyle": _DASHES[earlier % len(_DASHES)], "gid": "base rate"}
        guide(
            ax, label(names, text), [0, 1], [rate, rate], **style, color=color if names else "gray"
        )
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
    marks = marks_of(_named(models), mark)
    tables = {name: model.calibration(bins, strategy) for name, model in _named(models).items()}
    ax = axes(ax, "Mean score", "Share of positives")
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
            label=shown(name),
        )
        for each in marks[name]:
            ax.axvline(each.point.threshold, color=bars[0].get_color(), linestyle=":", linewidth=1)
    if all(table["low"][0] >= 0 and table["high"][-1] <= 1 for table in tables.values()):
        end = min(1, max(ax.get_xlim()[1], ax.get_ylim()[1]))
        guide(ax, "perfect calibration", [0, end], [0, end])
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left")
    return ax


def groups(found: Groups, *, ax: Axes | None = None) -> Axes:
    """The AUC of each group or column, with its interval if the call was given a `level`.

    Beyond 60 of them, they are drawn from the best to the worst, without their names.
    """
    if not isinstance(found, Groups):
        raise ValueError("Pass what by_group or by_column returned.")
    are_named = len(found) <= _MAX_NAMED_GROUPS
    order = np.arange(len(found))
    if not are_named:
        order = np.argsort(-found.auc)[: len(found) - found.skipped]
    rows, size = np.arange(1, len(order) + 1), 5 if are_named else 1.5
    title = "AUC" if found.level is None else f"AUC, with its {percent(found.level)} interval"
    height = 1.2 + 0.25 * len(found) if are_named else 5
    ax = axes(ax, title, "" if are_named else "Rank", height)
    [dots] = ax.plot(found.auc[order], rows, "o", markersize=size)
    if found.low is not None and found.high is not None:
        color, alpha = dots.get_color(), 1 if are_named else 0.25
        ax.hlines(rows, found.low[order], found.high[order], color=color, alpha=alpha, zorder=1)
    if are_named:
        keys = [key if isinstance(key, tuple) else (key,) for key in found.groups]
        names = [shown(", ".join(map(_key_text, key))) for key in keys]
        lacks = [np.isnan(found.auc), np.isnan(found.auc if found.low is None else found.low)]
        notes = np.select(lacks, [" (one class)", " (no interval)"], "")
        ax.set_yticks(rows, [name + note for name, note in zip(names, notes, strict=True)])
        ax.grid(axis="x", alpha=0.3)
    if ax.get_xlim()[0] < 0.5:
        ax.axvline(0.5, color="gray", linestyle="--", linewidth=1, zorder=0)
    ax.set_ylim(len(order) + 0.6, 0.4)
    return ax


def _key_text(key: object) -> str:
    return str(np.datetime_as_string(key, "auto") if isinstance(key, np.datetime64) else key)


def _named(models: _Models) -> dict[str, Roc]:
    named = dict(models) if isinstance(models, Mapping) else {"": models}
    if not named or not all(isinstance(model, Roc) for model in named.values()):
        raise ValueError("Pass a Roc, or a dict of them by name.")
    return named


class _Drawn(NamedTuple):
    fpr: Floats
    tpr: Floats
    #: Half the least false-positive and false-negative rates that are not zero.
    least: Floats


def _drawn(model: Roc, in_tails: bool) -> _Drawn:
    """Points on the curve that are close enough for straight lines between them."""
    outline = model._curve.outline(_TOLERANCE_IN_TAILS if in_tails else _TOLERANCE, in_tails)
    fpr, tpr = outline["fpr"], outline["tpr"]
    least = np.array(
        [min(rates[rates > 0].min() / 2, _MOST_LEAST_RATE) for rates in (fpr, 1 - tpr)]
    )
    if in_tails:
        # A tie is a slanted line, which such an axis bends. Both rates only ever rise.
        fpr, tpr = np.sort(np.hstack([[fpr, tpr], [CROWDED_RATES, model.tpr_at(CROWDED_RATES)]]))
    return _Drawn(fpr, tpr, least)


def _auc_text(model: Roc, level: float | None, weights_are: Literal["counts"] | None) -> str:
    if level is None:
        return f"AUC {model.auc:.3f}"
    _, low, high, _, level, _ = model.interval(level, weights_are=weights_are)
    return f"AUC {model.auc:.3f},\n{percent(level)} CI {low:.3f} to {high:.3f}"


def _band(
    model: Roc, rates: Floats, level: float, weights_are: Literal["counts"] | None, in_tails: bool
) -> tuple[Any, Any]:
    tolerance = _COARSER_FOR_BAND * (_TOLERANCE_IN_TAILS if in_tails else _TOLERANCE)
    thinned = Roc._of(model._curve.thinned(tolerance, in_tails))
    return thinned.bootstrap(lambda r: r.tpr_at(rates), level, seed=0, weights_are=weights_are)[1:3]


def _draw_mark(ax: Axes, model: Roc, mark: Mark, at: tuple[float, float], line: Any) -> None:
    from rocauc.plot._caption import Caption

    ax.plot(*at, "o", color=line.get_color(), markeredgecolor="white", zorder=3, clip_on=False)
    caption = Caption(mark.text(model), at, line.get_color())
    ax.add_artist(caption)
