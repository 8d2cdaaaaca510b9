"""How often each interval holds the true AUC, over many kinds and sizes of seeded data.

    python benches/coverage_study.py

It prints each method's worst and median cell at each level.
"""

import itertools
import warnings
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

import rocauc

NORMAL = NormalDist()
LEVELS = (0.9, 0.95, 0.99)
TRIALS = 10_000
#: A bootstrap takes as long as hundreds of the others.
BOOTSTRAP_TRIALS = 400
BOOTSTRAP_RESAMPLES = 1000


def binormal(spread):
    """Normal scores, with the positives `spread` times as spread as the negatives."""

    def model(auc):
        shift = np.hypot(1, spread) * NORMAL.inv_cdf(auc)
        return auc, lambda rng, y: rng.normal(shift * y, np.where(y, spread, 1))

    return model


def exponential(auc):
    return auc, lambda rng, y: rng.exponential(np.where(y, auc / (1 - auc), 1))


def ratings(auc):
    """Binormal scores cut into five grades. The ties lower the true AUC."""
    shift = 2**0.5 * NORMAL.inv_cdf(auc)
    cuts = np.linspace(-0.5, shift + 0.5, 4)
    negatives, positives = (
        np.diff([0, *(NORMAL.cdf(cut - mean) for cut in cuts), 1]) for mean in (0, shift)
    )
    truth = positives @ (np.cumsum(negatives) - negatives / 2)
    return truth, lambda rng, y: np.digitize(rng.normal(shift * y), cuts)


MODELS = {
    "equal spreads": binormal(1),
    "positives twice as spread": binormal(2),
    "negatives twice as spread": binormal(0.5),
    "exponential": exponential,
    "five-point ratings": ratings,
}


class Cell(NamedTuple):
    model: str
    auc: float
    positives: int
    negatives: int


def cells():
    sizes = [(count, count) for count in (5, 10, 20, 85, 1000)]
    rare = [(5, 100), (10, 200), (20, 400), (85, 1700), (1000, 4000)]
    sizes += rare + [pair[::-1] for pair in rare]
    grid = itertools.product(MODELS, (0.6, 0.8, 0.93, 0.98), sizes)
    return [Cell(model, auc, *size) for model, auc, size in grid]


def coverage(cell, methods, levels, trials):
    """The share of `trials` data sets whose interval holds the truth, by method and level."""
    rng = np.random.default_rng([list(MODELS).index(cell.model), round(cell.auc * 100), *cell[2:]])
    truth, draw = MODELS[cell.model](cell.auc)
    y_true = np.arange(cell.positives + cell.negatives) < cell.positives
    hits = dict.fromkeys(itertools.product(methods, levels), 0)
    for trial in range(trials):
        roc = rocauc.Roc(y_true, draw(rng, y_true))
        for method, level in hits:
            options = (
                {"seed": trial, "resamples": BOOTSTRAP_RESAMPLES} if method == "bootstrap" else {}
            )
            interval = roc.interval(level, method=method, **options)
            hits[method, level] += interval.low <= truth <= interval.high
    return {key: count / trials for key, count in hits.items()}


def study(cell):
    with warnings.catch_warnings(action="ignore", category=rocauc.UndefinedMetricWarning):
        shares = coverage(cell, ["robust", "logit", "delong"], LEVELS, TRIALS)
        return shares | coverage(cell, ["bootstrap"], [0.95], BOOTSTRAP_TRIALS)


def main():
    with ProcessPoolExecutor() as pool:
        results = dict(zip(cells(), pool.map(study, cells()), strict=True))
    print(f"{len(results)} cells")
    for key in results[cells()[0]]:
        print(*key, f"median {np.median([shares[key] for shares in results.values()]):.1%}")
        for least in (5, 20, 85):
            among = [cell for cell in results if min(cell[2:]) >= least]
            worst = min(among, key=lambda cell: results[cell][key])
            print(f"  from {least} rows a class, worst {results[worst][key]:.1%}: {worst}")


if __name__ == "__main__":
    main()
