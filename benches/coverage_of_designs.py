"""Coverage at the 95% level beyond one AUC of independent rows, and the size of `compare`.

    python benches/coverage_of_designs.py [study ...]

Each study prints its median and worst settings. The data is seeded.
"""

import sys
import warnings
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product

import numpy as np
from coverage_study import MODELS, NORMAL

import rocauc

TRIALS = 4000
BOOTSTRAP_TRIALS = 400
BOOTSTRAP_RESAMPLES = 500
#: Rows of the one huge sample whose value stands for a truth that has no closed form.
POPULATION = 4_000_000
AUCS = (0.6, 0.8, 0.93, 0.98)
SPREADS = (1, 2, 0.5)


def holds(interval, truth):
    return interval.low <= truth <= interval.high


def binormal(noise, y, auc, spread):
    """Scores of this AUC from standard normal `noise`."""
    return np.hypot(1, spread) * NORMAL.inv_cdf(auc) * y + noise * np.where(y, spread, 1)


def labels(positives, negatives):
    return np.arange(positives + negatives) < positives


def sampling_weights(rng, positives, weights, spread, auc):
    """Unrelated weights, or those that undo sampling high or low scores four times as often."""
    y = labels(positives, 4 * positives)
    if weights == "lognormal":
        noise, weight = rng.normal(size=len(y)), rng.lognormal(0, 1, len(y))
    else:
        is_frequent = rng.random(len(y)) < 0.8
        side = np.where(is_frequent == (weights == "high scores"), 1, -1)
        noise, weight = side * np.abs(rng.normal(size=len(y))), np.where(is_frequent, 1, 4)
    scores = binormal(noise, y, auc, spread)
    return holds(rocauc.interval(y, scores, sample_weight=weight, weights_are="sampling"), auc)


def clusters(rng, count, size, alike, labelled, spread, auc):
    """`alike` is the correlation of scores within a cluster. Labels are by row or by cluster."""
    sizes = np.full(count, size) if size else rng.geometric(0.1, count)
    cluster = np.repeat(np.arange(count), sizes)
    y = cluster % 5 < 2
    if labelled == "row":
        y = rng.permutation(labels(len(y) * 3 // 10, len(y) - len(y) * 3 // 10))
    shared = rng.normal(size=(count, 2))[cluster, y.astype(int)]
    noise = alike**0.5 * shared + (1 - alike) ** 0.5 * rng.normal(size=len(y))
    return holds(rocauc.interval(y, binormal(noise, y, auc, spread), cluster=cluster), auc)


def logits(rng, classes, rarest, is_balanced, margin):
    sizes = rarest * (np.ones(classes, int) if is_balanced else np.arange(1, classes + 1))
    y = np.repeat(np.arange(classes), sizes)
    return y, rng.normal(size=(len(y), classes)) + margin * np.eye(classes)[y]


@cache
def true_average(classes, is_balanced, margin, strategy, average):
    rarest = POPULATION // classes ** (1 if is_balanced else 2)
    y, scores = logits(np.random.default_rng(0), classes, rarest, is_balanced, margin)
    return rocauc.multi_class(y, scores, strategy=strategy, average=average, from_logits=True)


def multiclass(rng, rarest, classes, is_balanced, margin, way):
    y, scores = logits(rng, classes, rarest, is_balanced, margin)
    options = dict(zip(("strategy", "average"), way.split(), strict=True))
    interval = rocauc.multi_class_interval(y, scores, from_logits=True, **options)
    return holds(interval, true_average(classes, is_balanced, margin, *options.values()))


def folds(rng, positives, ratio, model, auc):
    truth, draw = MODELS[model](auc)
    y = np.tile(labels(positives, ratio * positives), 5)
    fold = np.repeat(np.arange(5), len(y) // 5)
    found = rocauc.by_group(y, draw(rng, y), fold, level=0.95)
    return holds(found.mean_interval("uniform"), truth)


READINGS = {
    "average precision": lambda roc: roc.average_precision,
    "partial AUC": lambda roc: roc.partial_auc(fpr=(0, 0.1)),
}


@cache
def true_reading(reading, ratio, spread, auc):
    y = labels(POPULATION // (1 + ratio), POPULATION // (1 + ratio) * ratio)
    noise = np.random.default_rng(0).normal(size=len(y))
    return READINGS[reading](rocauc.Roc(y, binormal(noise, y, auc, spread)))


def bootstrap(rng, positives, reading, ratio, spread, auc):
    y = labels(positives, ratio * positives)
    roc = rocauc.Roc(y, binormal(rng.normal(size=len(y)), y, auc, spread))
    seed = int(rng.integers(2**63))
    interval = roc.bootstrap(READINGS[reading], resamples=BOOTSTRAP_RESAMPLES, seed=seed)
    return holds(interval, true_reading(reading, ratio, spread, auc))


def true_null(rng, positives, ratio, spreads, correlation, auc):
    """Whether `compare` keeps, at 5%, that two curves of the same AUC are equal."""
    y = labels(positives, ratio * positives)
    first, other = rng.normal(size=(2, len(y)))
    second = correlation * first + (1 - correlation**2) ** 0.5 * other
    a, b = binormal(first, y, auc, spreads[0]), binormal(second, y, auc, spreads[1])
    return not rocauc.compare(y, a, b).p_value < 0.05


def clustered_null(rng, cases, others, auc):
    """The same for patients of 10 rows each, of whom `cases` are positive."""
    cluster = np.repeat(np.arange(cases + others), 10)
    y, shared = cluster < cases, rng.normal(size=(2, cases + others))[:, cluster]
    a, b = binormal(0.8 * shared + 0.6 * rng.normal(size=shared.shape), y, auc, 1)
    return not rocauc.compare(y, a, b, cluster=cluster).p_value < 0.05


def on_the_margin(rng, positives, ratio, auc):
    """Whether a one-sided test at 5% keeps that a model is 0.05 worse, when it is."""
    y = labels(positives, ratio * positives)
    a, b = (binormal(rng.normal(size=len(y)), y, each, 1) for each in (auc - 0.05, auc))
    return not rocauc.compare(y, a, b, alternative="greater", margin=-0.05).p_value < 0.05


WAYS = ("ovr macro", "ovr weighted", "ovr micro", "ovo macro", "ovo weighted")
#: Each study's trial, and the values of its arguments. Results are shown by the first of those.
STUDIES = {
    "weights": (
        sampling_weights,
        (20, 85, 400),
        ("lognormal", "high scores", "low scores"),
        SPREADS,
        AUCS,
    ),
    "clusters": (
        clusters,
        (10, 20, 50, 200),
        (2, 30, None),
        (0.1, 0.5, 0.95),
        ("row", "cluster"),
        (1, 2),
        AUCS,
    ),
    "multiclass": (multiclass, (5, 20, 85), (3, 10), (True, False), (0.5, 2, 3.5), WAYS),
    "folds": (folds, (4, 20, 85), (1, 10), MODELS, AUCS),
    **{
        f"bootstrap of {reading}": (
            bootstrap,
            (20, 85, 300),
            [reading],
            (1, 10),
            (1, 2),
            (0.8, 0.93),
        )
        for reading in READINGS
    },
    "compare": (
        true_null,
        (10, 20, 50, 100, 200, 500),
        (1, 10),
        ((1, 1), (1, 2), (0.5, 2)),
        (0, 0.8),
        AUCS,
    ),
    "clustered compare": (clustered_null, (3, 10, 20), (20, 100), AUCS),
    "non-inferiority": (on_the_margin, (20, 50, 100, 200, 500), (1, 10), AUCS),
}


def share(job):
    """Of the trials in which the truth is held. A NaN interval holds nothing."""
    trial, setting = job
    rng = np.random.default_rng(list(repr(setting).encode()))
    trials = BOOTSTRAP_TRIALS if trial is bootstrap else TRIALS
    with warnings.catch_warnings(action="ignore", category=rocauc.UndefinedMetricWarning):
        return np.mean([trial(rng, *setting) for _ in range(trials)])


def main():
    for name, (trial, *values) in STUDIES.items():
        if sys.argv[1:] and name.split()[0] not in sys.argv[1:]:
            continue
        settings, by_size = list(product(*values)), defaultdict(list)
        with ProcessPoolExecutor() as pool:
            shares = pool.map(share, [(trial, setting) for setting in settings])
        for setting, held in zip(settings, shares, strict=True):
            by_size[setting[0]].append((float(held), setting[1:]))
        for size, found in by_size.items():
            worst, setting = min(found, key=lambda each: each[0])
            median = np.median([held for held, _ in found])
            print(
                f"{name}, {size}: {len(found)} settings,",
                f"median {median:.1%}, worst {worst:.1%} {setting}",
                flush=True,
            )


if __name__ == "__main__":
    main()
