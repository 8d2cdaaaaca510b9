"""Axes, their scales, labels and guide lines."""

from __future__ import annotations

from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from rocauc._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Rates from 0 to 1 that are dense near both ends. A straight line is drawn through these, because
#: a log or probit axis bends it there.
CROWDED_RATES = np.concatenate([[0], 1 / (1 + np.exp(np.linspace(30, -30, 1201))), [1]])
#: A probit axis draws 0 and 1 as if they were this far inside, which is out of sight.
_LEAST_RATE = 1e-15
_LOW_TICKS = (0.2, 0.05, 1e-2, 1e-3, 1e-4, 1e-6, 1e-9)
_NORMAL = NormalDist()


def axes(ax: Axes | None, x_label: str, y_label: str, height: float = 5) -> Axes:
    """Labels `ax` and returns it. If it is None, makes a new figure `height` inches high."""
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(5, height), layout="constrained")
    ax.set(xlabel=x_label, ylabel=y_label)
    return ax


def axes_of_rates(ax: Axes | None, x_label: str, y_label: str) -> Axes:
    """Like `axes`, but makes both axes cover 0 to 1."""
    ax = axes(ax, x_label, y_label)
    # Fixed limits would stay below 0 if the caller then chose a log scale.
    ax.update_datalim([(0, 0), (1, 1)])
    ax.margins(0.02)
    return ax


def shown(name: object) -> str:
    """Escapes a name so that matplotlib shows it as it is.

    matplotlib reads dollar signs as mathematics, and hides a label that starts with `_`.
    """
    from matplotlib import rcParams

    text = str(name).replace("$", r"\$") if rcParams["text.parse_math"] else str(name)
    return f"\N{ZERO WIDTH SPACE}{text}" if text.startswith("_") else text


def label(name: str, figure: str) -> str:
    """Returns a legend entry such as "A (AUC 0.853)", or only `figure` if there is no name."""
    return figure if name == "" else f"{shown(name)} ({figure})"


def percent(rate: float, digits: int = 3) -> str:
    """Formats a rate as a percentage with `digits` significant digits, and no exponent.

    More digits are used if a rate below 1 would otherwise be shown as 100%.
    """
    text = np.format_float_positional(100 * rate, digits, fractional=False, trim="-")
    return percent(rate, digits + 1) if text == "100" and rate < 1 - _LEAST_RATE else f"{text}%"


def guide(ax: Axes, text: str, x: list[float], y: list[float], **style: Any) -> None:
    """Draws a dashed reference line from (x[0], y[0]) to (x[1], y[1]), labelled `text`.

    The line is right on any scale. It is not drawn again if `ax` already has one with that label.
    """
    from matplotlib.lines import Line2D

    if any(line.get_label() == text for line in ax.get_lines()):
        return
    xs, ys = (np.interp(CROWDED_RATES, [0, 1], ends) for ends in (x, y))
    line = Line2D(xs, ys, label=text, color="gray", linestyle="--", linewidth=1, zorder=1)
    line.set(**style)
    ax.add_artist(line)
    # Only the ends count toward the limits. The tiny steps would stretch a log axis.
    ax.update_datalim(np.transpose([x, y]))
    ax.autoscale_view()


def show_rates(ax: Axes, axis: str, scale: str, low: float, high: float) -> None:
    """Gives the "x" or "y" axis a "log" or "probit" scale, labelled in percent.

    It runs from `low` to `high`, or further if an earlier call on the same Axes needed more.
    """
    line = getattr(ax, f"{axis}axis")
    if line.get_scale() != "linear" and not getattr(ax, f"get_autoscale{axis}_on")():
        before = line.get_view_interval()
        low, high = min(low, before[0]), max(high, before[1])
    if scale == "log":
        getattr(ax, f"set_{axis}scale")("log")
    else:
        getattr(ax, f"set_{axis}scale")("function", functions=(_probit, _rate_of_probit))
        ticks = [*_LOW_TICKS[::-1], 0.5, *(1 - tick for tick in _LOW_TICKS)]
        line.set_ticks([tick for tick in ticks if low <= tick <= high])
    line.set_major_formatter(_tick_text)
    getattr(ax, f"set_{axis}lim")(low, high)


def _tick_text(rate: float, _: object) -> str:
    return percent(rate, 12)


def _probit(rates: Floats) -> Floats:
    inside = np.clip(np.nan_to_num(rates), _LEAST_RATE, 1 - _LEAST_RATE)
    return np.vectorize(_NORMAL.inv_cdf, [float])(inside)  # type: ignore[no-any-return]


def _rate_of_probit(deviates: Floats) -> Floats:
    return np.vectorize(_NORMAL.cdf, [float])(deviates)  # type: ignore[no-any-return]
