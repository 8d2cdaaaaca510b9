"""How often each default interval or test holds the truth at the 95% level, on seeded data.

    python benches/coverage_of_designs.py [study ...]

For each outcome and size, a study prints its median setting, its worst, and its worst on the
families of scores that no constant was chosen on. A test holds the truth if it keeps a true null.
"""

import sys
import warnings
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any, NamedTuple

import coverage_trials as trials
import numpy as np
from score_families import FAMILIES, HELD_OUT

import rocauc

#: The worst of many noisy figures is too low. So one that falls below this is measured again, on
#: this many times as much fresh data, and the second figure counts.
RECHECK_BELOW, RECHECK_TIMES = 0.935, 4
#: These outcomes are for comparison, or have no level to hold.
NEVER_RECHECKED = ("delong", "warned", "KS")

AUCS = (0.6, 0.8, 0.93, 0.98)
SOME = ("normal", "wide", "exponential", "missed")
PAIRS = (
    ("normal", "normal"),
    ("normal", "wide"),
    ("narrow", "wide"),
    ("logistic", "exponential"),
    ("normal", "missed"),
    ("ratings", "very wide"),
)
FEW_PAIRS = PAIRS[0], PAIRS[2], PAIRS[3], PAIRS[4]
WEIGHTS = ("lognormal", "high scores", "low scores")
LABELLED = ("row", "cluster")
WAYS = ("ovr macro", "ovr weighted", "ovr micro", "ovo macro", "ovo weighted")
DIFFICULTIES = ("even", "two confused", "one at chance")
CURVES = ("normal", "very wide", "exponential", "missed")
CURVE_AUCS = (0.6, 0.8, 0.95)


class Study(NamedTuple):
    trial: Any
    #: Data sets for each setting.
    count: int
    #: The values of each of the trial's arguments. Results are shown by the first.
    values: list[Any]
    is_rechecked: bool = True


STUDIES = {
    "weights": Study(trials.sampling_weights, 2000, [(20, 85, 400), WEIGHTS, SOME, AUCS]),
    "clusters": Study(
        trials.clusters, 1000, [(20, 50, 200), (2, 30, None), (0.1, 0.95), LABELLED, SOME, AUCS]
    ),
    "multiclass": Study(
        trials.multiclass,
        1000,
        [(20, 85), [1], (3, 6), (True, False), (1, 3.5), DIFFICULTIES, WAYS],
    ),
    "clustered-multiclass": Study(
        trials.multiclass, 1000, [(20, 67), [30], [3], [True], (1, 3.5), DIFFICULTIES, WAYS]
    ),
    "folds": Study(trials.folds, 1000, [(4, 20, 85), (1, 10), FAMILIES, AUCS]),
    "repeated-folds": Study(trials.repeated_folds, 500, [(20, 50), (5, 10, 20), SOME, AUCS]),
    "segments": Study(
        trials.segments, 1000, [(100, 400), (1, 30), SOME, ((0.6, 0.98), (0.7, 0.9), (0.8, 0.8))]
    ),
    "users": Study(trials.users, 1000, [(5, 20, 200), (1, 4, 30), (0.1, 0.4), SOME[:3], AUCS]),
    "readers": Study(trials.readers, 1000, [(20, 85), (1, 4), (0.3, 0.9), FAMILIES, AUCS]),
    "domains": Study(trials.domains, 1000, [(20, 60), (0.1, 0.95), SOME, AUCS]),
    "bootstrap": Study(trials.bootstrap, 200, [(20, 85, 300), (1, 10), CURVES, CURVE_AUCS]),
    "percentile": Study(
        trials.bootstrap, 100, [[20], (1, 10), CURVES, CURVE_AUCS, ["percentile"]], False
    ),
    "threshold": Study(trials.fixed_threshold, 2000, [(20, 85, 300), (1, 10), SOME, AUCS]),
    "compare": Study(trials.true_null, 2000, [(20, 50, 200), (1, 10), PAIRS, (0, 0.8), AUCS]),
    "value": Study(trials.fixed_value, 2000, [(20, 50, 200), (1, 10), FAMILIES, AUCS]),
    "margin": Study(
        trials.on_the_margin, 2000, [(20, 50, 200), (1, 10), FEW_PAIRS, (0, 0.8), AUCS]
    ),
    "unpaired": Study(trials.unpaired, 1000, [(20, 50, 200), (1, 10), [4], PAIRS, AUCS]),
    "many": Study(trials.many, 400, [(5, 20), (20, 200), FEW_PAIRS, (0, 0.8), AUCS[1:]]),
    "hundred": Study(trials.many, 200, [[100], (20, 200), FEW_PAIRS[::3], (0, 0.8), AUCS[1::2]]),
    "clustered-compare": Study(
        trials.clustered_null, 1000, [(20, 50), (2, 30), (0.1, 0.95), LABELLED, FEW_PAIRS, AUCS]
    ),
    "weighted-compare": Study(
        trials.weighted_null, 1000, [(20, 85, 400), WEIGHTS, FEW_PAIRS, AUCS]
    ),
    "verified": Study(trials.verified, 1000, [(0.02, 0.2), (100, 400), FEW_PAIRS, AUCS[1:]], False),
    "power": Study(trials.power, 500, [(50, 200, 1000), (1, 10), PAIRS, (0, 0.8), AUCS], False),
}
#: An outcome that fewer of a setting's trials have is too noisy to show.
MIN_TRIALS = 100


def shares(trial, setting, count):
    """The mean of each outcome over `count` trials. A NaN interval or test holds nothing."""
    rng, outcomes = np.random.default_rng(list(repr((setting, count)).encode())), defaultdict(list)
    with warnings.catch_warnings(action="ignore", category=rocauc.UndefinedMetricWarning):
        for _ in range(count):
            for name, outcome in trial(rng, *setting).items():
                outcomes[name].append(outcome)
    return {name: np.nanmean(own) for name, own in outcomes.items() if len(own) >= MIN_TRIALS}


def measured(study, setting):
    found = shares(study.trial, setting, study.count)
    low = {name for name, share in found.items() if share < RECHECK_BELOW} - {*NEVER_RECHECKED}
    if study.is_rechecked and low:
        again = shares(study.trial, setting, RECHECK_TIMES * study.count)
        found |= {name: again[name] for name in low}
    return found


def is_held_out(setting):
    return any(f"'{family}'" in repr(setting) for family in HELD_OUT)


def main():
    for name in sys.argv[1:] or STUDIES:
        study, cells = STUDIES[name], defaultdict(list)
        settings = list(product(*study.values))
        with ProcessPoolExecutor() as pool:
            results = pool.map(measured, [study] * len(settings), settings)
        for setting, found in zip(settings, results, strict=True):
            for outcome, share in found.items():
                cells[outcome, setting[0]].append((share, setting[1:]))
        for (outcome, size), found in sorted(cells.items()):
            worst, setting = min(found, key=lambda cell: cell[0])
            every = [share for share, _ in found]
            held_out = min((share for share, own in found if is_held_out(own)), default=np.nan)
            print(
                f"{name}, {outcome}, {size}: {len(found)} settings, mean {np.mean(every):.1%},",
                f"median {np.median(every):.1%}, most {max(every):.1%},",
                f"worst {worst:.1%} {setting}, worst held out {held_out:.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
