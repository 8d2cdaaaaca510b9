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

#: A thinned curve strays from the full one by less than this rate, which is one pixel in 5,000.
_TOLERANCE = 2e-4
#: The tolerance on a log or probit axis, as a share of a rate's distance from 0 or 1.
_TOLERANCE_IN_TAILS = 2e-3
#: A confidence band needs less precision than a curve, so it is resampled from a curve that is
#: thinned with this many times the tolerance.
_COARSER_FOR_BAND = 5
_BAND_POINTS = 401
#: A log or probit axis reaches down to this rate, however few rows there are.
_HIGHEST_LOWER_LIMIT = 0.01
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
    """Draws ROC curves and the chance line, with each AUC in the legend.

    Parameters
    ----------
    models : Roc, or dict of str to Roc
        One model, or several by the names to show in the legend.
    mark : optional
        The operating points to mark and caption. It may be a threshold, a goal for `Roc.at` such as
        `{"alerts": 120}`, an `OperatingPoint`, or a list of those. A dict of any of these by model
        name gives each model its own.
    band : float, optional
        A confidence level, such as 0.95. It shades the pointwise bootstrap interval of
        `Roc.tpr_at`, with a fixed seed, and adds `Roc.interval` to the legend.
    weights_are : "counts", optional
        Declares that the weights count repeated rows. A weighted curve needs it for `band`.
    log_fpr : bool
        Whether the false-positive rate has a log axis, which suits a rare class. A mark with no
        false positives then sits on the left edge.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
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
    """Draws detection error tradeoff curves, with each equal error rate in the legend.

    The false-negative rate is drawn against the false-positive rate, both on probit axes.

    Parameters
    ----------
    models : Roc, or dict of str to Roc
        One model, or several by the names to show in the legend.
    mark : optional
        The operating points to mark, as for `roc`. A point with a rate of 0 or 1 sits on the edge.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
    """
    named = _named(models)
    marks, curves = marks_of(named, mark), {n: _drawn(m, True) for n, m in named.items()}
    errors = np.hstack([[fpr, 1 - tpr] for fpr, tpr, _ in curves.values()])
    lows = np.min([curve.least for curve in curves.values()], axis=0)
    # Each axis runs up to where the curves leave the picture, and far enough to show chance.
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
    """Draws precision-recall curves and the base rate, with each average precision in the legend.

    Parameters
    ----------
    models : Roc, or dict of str to Roc
        One model, or several by the names to show in the legend.
    mark : optional
        The operating points to mark, as for `roc`.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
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
    """Draws each bin's rate of positives against its mean score.

    Unweighted rates get Wilson's 95% interval as an error bar. If all scores lie from 0 to 1, the
    line of perfect calibration is drawn too.

    Parameters
    ----------
    models : Roc, or dict of str to Roc
        One model, or several by the names to show in the legend.
    bins : int
        The number of bins. Ties and empty bins can leave fewer.
    strategy : {"quantile", "uniform"}
        Whether the bins hold about equal counts, or cut 0 to 1 into equal widths.
    mark : optional
        Operating points, as for `roc`. The threshold of each is drawn as a vertical line.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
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
    """Draws the AUC of each group or column as a dot, with its interval if it has one.

    If there are more than 60, they are drawn from the best to the worst without their names, and
    those with no AUC are left out.

    Parameters
    ----------
    found : Groups
        The result of `by_group` or `by_column`. It has intervals if that call was given a `level`.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default a new figure is made.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes that was drawn on.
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
    """Formats one key of a group, with a datetime in the coarsest unit that is exact."""
    return str(np.datetime_as_string(key, "auto") if isinstance(key, np.datetime64) else key)


def _named(models: _Models) -> dict[str, Roc]:
    """Checks `models` and returns them as a dict. A lone `Roc` gets the name ""."""
    named = dict(models) if isinstance(models, Mapping) else {"": models}
    if not named or not all(isinstance(model, Roc) for model in named.values()):
        raise ValueError("Pass a Roc, or a dict of them by name.")
    return named


class _Drawn(NamedTuple):
    """The points through which a ROC curve is drawn."""

    fpr: Floats
    tpr: Floats
    #: Where a log or probit axis should start, for the false-positive and the false-negative rate.
    #: It is half the least such rate above zero, and at most `_HIGHEST_LOWER_LIMIT`.
    least: Floats


def _drawn(model: Roc, in_tails: bool) -> _Drawn:
    """Returns points on the curve that are close enough to join with straight lines.

    `in_tails` asks for the finer spacing near 0 and 1 that a log or probit axis needs.
    """
    outline = model._curve.outline(_TOLERANCE_IN_TAILS if in_tails else _TOLERANCE, in_tails)
    fpr, tpr = outline["fpr"], outline["tpr"]
    least = np.array(
        [min(rates[rates > 0].min() / 2, _HIGHEST_LOWER_LIMIT) for rates in (fpr, 1 - tpr)]
    )
    if in_tails:
        # A tie is a slanted line, which such an axis bends, so points are added along it. Both
        # rates only ever rise, so sorting each on its own keeps the pairs together.
        fpr, tpr = np.sort(np.hstack([[fpr, tpr], [CROWDED_RATES, model.tpr_at(CROWDED_RATES)]]))
    return _Drawn(fpr, tpr, least)


def _auc_text(model: Roc, level: float | None, weights_are: Literal["counts"] | None) -> str:
    """Formats the AUC for the legend, with its interval if there is a `level`."""
    if level is None:
        return f"AUC {model.auc:.3f}"
    _, low, high, _, level, _ = model.interval(level, weights_are=weights_are)
    return f"AUC {model.auc:.3f},\n{percent(level)} CI {low:.3f} to {high:.3f}"


def _band(
    model: Roc, rates: Floats, level: float, weights_are: Literal["counts"] | None, in_tails: bool
) -> tuple[Any, Any]:
    """Returns the low and the high ends of the bootstrap interval of the TPR at each of `rates`."""
    tolerance = _COARSER_FOR_BAND * (_TOLERANCE_IN_TAILS if in_tails else _TOLERANCE)
    thinned = Roc._of(model._curve.thinned(tolerance, in_tails))
    return thinned.bootstrap(lambda r: r.tpr_at(rates), level, seed=0, weights_are=weights_are)[1:3]


def _draw_mark(ax: Axes, model: Roc, mark: Mark, at: tuple[float, float], line: Any) -> None:
    """Draws a dot at the position `at`, and its caption, in the colour of `line`."""
    from rocauc.plot._caption import Caption

    ax.plot(*at, "o", color=line.get_color(), markeredgecolor="white", zorder=3, clip_on=False)
    caption = Caption(mark.text(model), at, line.get_color())
    ax.add_artist(caption)
