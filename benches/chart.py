"""Draws the README's chart: python benches/chart.py ROWS.json... docs/images/speed.png

The rows are those that `compare.py real_score --json` writes.
"""

import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

RIVALS = {
    "scikit-learn": ("scikit-learn", "tab:orange"),
    "library": ("fastest other library", "tab:purple"),
    "baseline": ("hand-tuned NumPy + numba", "tab:green"),
}
PANELS = {"Typical output (geometric mean)": statistics.geometric_mean, "Worst output": min}


def speed_ups(rows, rival):
    """Returns, for each number of rows, rocauc's speed-up over `rival` on every output."""
    by_size = defaultdict(list)
    for row in rows:
        if row["suite"] == "real_score" and rival in row["ratios"]:
            by_size[row["size"]].append(row["ratios"][rival])
    return dict(sorted(by_size.items()))


def draw(rows):
    figure = Figure(figsize=(8.5, 4.4), layout="constrained")
    axes = figure.subplots(1, 2, sharey=True)
    for ax, (title, summarize) in zip(axes, PANELS.items(), strict=True):
        for rival, (name, color) in RIVALS.items():
            points = {size: summarize(each) for size, each in speed_ups(rows, rival).items()}
            if points:
                ax.loglog(list(points), list(points.values()), "o-", color=color, label=name)
            for point in points.items():
                text = f"{point[1]:.1f}x" if point[1] < 10 else f"{point[1]:.0f}x"
                ax.annotate(text, point, (0, 6), textcoords="offset points", ha="center", size=9)
        ax.axhline(1, color="gray", linestyle="--", linewidth=1)
        ax.set(title=title, xlabel="Rows")
        ax.margins(0.08, 0.1)
        ax.yaxis.set_major_formatter("{x:,g}x")
        ax.yaxis.set_minor_locator(NullLocator())
        ax.grid(alpha=0.3)
    axes[0].set_ylabel("rocauc's speed-up (higher is better)")
    figure.suptitle("Exact ROC AUC of trained models' outputs, from Python on one thread")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


if __name__ == "__main__":
    *sources, target = sys.argv[1:]
    rows = [row for source in sources for row in json.loads(Path(source).read_text())]
    if not any(speed_ups(rows, rival) for rival in RIVALS):
        sys.exit("Found no rows of the suite real_score.")
    draw(rows).savefig(target, dpi=100)
