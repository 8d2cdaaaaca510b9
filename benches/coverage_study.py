"""How often each 95% interval holds the true AUC, on seeded binormal data."""

from statistics import NormalDist

import numpy as np

import rocauc

NEGATIVES_PER_POSITIVE = 20


def coverage(auc, positives, methods, trials):
    rng = np.random.default_rng([positives, round(auc * 100)])
    y_true = np.arange(positives * (1 + NEGATIVES_PER_POSITIVE)) < positives
    shift = 2**0.5 * NormalDist().inv_cdf(auc)
    hits = dict.fromkeys(methods, 0)
    for trial in range(trials):
        roc = rocauc.Roc(y_true, rng.normal(size=len(y_true)) + shift * y_true)
        for method in methods:
            interval = roc.interval(method=method, seed=trial, threads="all")
            hits[method] += interval.low <= auc <= interval.high
    return {method: count / trials for method, count in hits.items()}


if __name__ == "__main__":
    print("| AUC | Positives | logit | delong | bootstrap |\n|---|---|---|---|---|")
    for auc in (0.7, 0.93):
        for positives in (20, 85, 1000):
            shares = coverage(auc, positives, ["logit", "delong"], trials=20_000)
            shares |= coverage(auc, positives, ["bootstrap"], trials=2000)
            print(
                f"| {auc} | {positives:,} |",
                *(f"{share:.1%} |" for share in shares.values()),
                flush=True,
            )
