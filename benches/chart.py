"""Draws the README's chart: python benches/chart.py ROWS.json... docs/images/speed.png

The rows are those that `compare.py sizes huge --json` writes.
"""

import json
import re
import sys
from pathlib import Path

from matplotlib.figure import Figure

*sources, target = sys.argv[1:]
rows = [row for source in sources for row in json.loads(Path(source).read_text())]
rows = [row for row in rows if re.fullmatch(r"score, [\d,]+ rows", row["name"])]
sizes = [row["size"] for row in rows]

figure = Figure(figsize=(7.5, 4), layout="constrained")
ax = figure.subplots()
for prefix, name, color in [
    ("scikit-learn", "scikit-learn", "tab:orange"),
    ("library", "fastest other library", "tab:purple"),
    ("baseline", "hand-tuned NumPy + numba", "tab:green"),
    (None, "rocauc", "tab:blue"),
]:
    ratios = [
        next((v for k, v in row["ratios"].items() if prefix and k.startswith(prefix)), 1)
        for row in rows
    ]
    times = [
        ratio * row["seconds"] / row["size"] * 1e9 for ratio, row in zip(ratios, rows, strict=True)
    ]
    ax.loglog(sizes, times, "o-", color=color, label=name, linewidth=1.5 if prefix else 3)
ax.set(
    xlabel="Rows",
    ylabel="Nanoseconds per row (lower is better)",
    title="Exact ROC AUC from Python, one thread",
)
ax.yaxis.set_major_formatter("{x:,.0f}")
ax.grid(alpha=0.3)
ax.legend()
figure.savefig(target, dpi=100)
