"""One trial of each coverage study.

A trial draws a data set, and says for each interval or test whether it held the truth at the 95%
level. Unless a design fixes them, the classes' sizes are random, as in a cohort.
"""

import warnings
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri
from score_families import scores

import rocauc

#: Rows of the one huge sample whose value stands for a truth that has no closed form.
POPULATION = 2_000_000
#: Fewer than the default, which can only make the bounds rougher.
RESAMPLES = 500


def holds(interval, truth):
    return interval.low <= truth <= interval.high


def cohort(rng, positives, ratio):
    """Labels with this many positives on average, and at least two of each class."""
    while True:
        y = rng.random(positives * (1 + ratio)) < 1 / (1 + ratio)
        if 2 <= y.sum() <= len(y) - 2:
            return y


def correlated(rng, shape, correlation):
    """Standard normal noise in which any two rows have this correlation."""
    shared = rng.normal(size=shape[1:])
    return correlation**0.5 * shared + (1 - correlation) ** 0.5 * rng.normal(size=shape)


def clustered(rng, count, size, alike, labelled, models=1):
    """Labels, cluster ids and each model's noise, whose correlation within a cluster is `alike`."""
    sizes = np.full(count, size) if size else rng.geometric(0.1, count)
    cluster = np.repeat(np.arange(count), sizes)
    y = cluster % 5 < 2
    if labelled == "row":
        y = rng.permutation(np.arange(len(y)) < len(y) * 3 // 10)
    shared = correlated(rng, (models, count, 2), 0.5)[:, cluster, y.astype(int)]
    own = correlated(rng, (models, len(y)), 0.5)
    return y, cluster, alike**0.5 * shared + (1 - alike) ** 0.5 * own


def weighted(rng, positives, weights, models=1):
    """Labels, each model's noise, and unrelated weights or those that undo a biased sample."""
    y = cohort(rng, positives, 4)
    noise, weight = correlated(rng, (models, len(y)), 0.5), rng.lognormal(0, 1, len(y))
    if weights != "lognormal":
        # One half of the first model's scores is sampled four times as often as the other.
        is_frequent = rng.random(len(y)) < 0.8
        noise *= np.sign(noise[0]) * np.where(is_frequent == (weights == "high scores"), 1, -1)
        weight = np.where(is_frequent, 1, 4)
    return y, noise, {"sample_weight": weight, "weights_are": "sampling"}


def sampling_weights(rng, positives, weights, family, auc):
    y, [noise], design = weighted(rng, positives, weights)
    return {"interval": holds(rocauc.interval(y, scores(family, noise, y, auc), **design), auc)}


def clusters(rng, count, size, alike, labelled, family, auc):
    y, cluster, [noise] = clustered(rng, count, size, alike, labelled)
    found = rocauc.interval(y, scores(family, noise, y, auc), cluster=cluster)
    return {"interval": holds(found, auc)}


# Multiclass averages


def _shares(classes, is_balanced):
    sizes = np.ones(classes) if is_balanced else np.arange(1, classes + 1)
    return sizes / sizes.sum()


def _logits(y, noise, margin, difficulty):
    means = margin * np.eye(noise.shape[1])
    if difficulty == "two confused":
        means[:2, :2] = margin
    if difficulty == "one at chance":
        means[-1] = 0
    return noise + means[y]


@cache
def _true_average(classes, is_balanced, margin, difficulty, strategy, average):
    y = np.repeat(np.arange(classes), (POPULATION * _shares(classes, is_balanced)).astype(int))
    logits = _logits(y, np.random.default_rng(0).normal(size=(len(y), classes)), margin, difficulty)
    return rocauc.multi_class(y, logits, strategy=strategy, average=average, from_logits=True)


def multiclass(rng, rarest, rows_each, classes, is_balanced, margin, difficulty, way):
    """Each unit has one label. With several rows to each, the units are clusters."""
    shares, y = _shares(classes, is_balanced), np.empty(0, int)
    while np.bincount(y, minlength=classes).min() < 2:
        y = rng.choice(classes, round(rarest / shares[0]), p=shares)
    noise = correlated(rng, (rows_each, len(y), classes), 0.3).reshape(-1, classes)
    cluster = np.tile(np.arange(len(y)), rows_each)
    strategy, average = way.split()
    found = rocauc.multi_class_interval(
        y[cluster],
        _logits(y[cluster], noise, margin, difficulty),
        from_logits=True,
        strategy=strategy,
        average=average,
        cluster=cluster if rows_each > 1 else None,
    )
    truth = _true_average(classes, is_balanced, margin, difficulty, strategy, average)
    return {"interval": holds(found, truth)}


# Groups


def folds(rng, positives, ratio, family, auc):
    """Five test sets of one fixed model."""
    y = np.tile(np.arange(positives * (1 + ratio)) < positives, 5)
    fold = np.repeat(np.arange(5), len(y) // 5)
    found = rocauc.by_group(y, scores(family, rng.normal(size=len(y)), y, auc), fold, level=0.95)
    return {"over rows": holds(found.mean_interval("uniform"), auc)}


def repeated_folds(rng, positives, count, family, auc):
    """Ten splits of the same rows into `count` stratified folds, all scored by one fixed model."""
    y = np.arange(8 * positives) < positives
    y_score = scores(family, rng.normal(size=len(y)), y, auc)
    row = np.concatenate([np.lexsort([rng.random(len(y)), y]) for _ in range(10)])
    repeat, place = np.divmod(np.arange(len(row)), len(y))
    keys = {"repeat": repeat, "fold": place % count}
    found = rocauc.by_group(y[row], y_score[row], keys, level=0.95, cluster=row)
    return {"over rows": holds(found.mean_interval(), auc)}


def segments(rng, count, size, family, aucs):
    """Clusters of `size` rows that each fall in one of two segments, so their shares are random."""
    segment = np.repeat(rng.integers(2, size=count), size)
    y = rng.random(len(segment)) < 0.4
    y_score = scores(family, rng.normal(size=len(y)), y, np.array(aucs)[segment])
    cluster = np.arange(len(y)) // size if size > 1 else None
    found = rocauc.by_group(y, y_score, segment, level=0.95, cluster=cluster)
    return {by: holds(found.mean_interval(by), np.mean(aucs)) for by in ("rows", "positives")}


def users(rng, count, clicks, unalike, family, auc):
    """Users or sites of varying sizes, whose own AUCs vary by `unalike` on the probit scale."""
    activity = rng.lognormal(0, 0.7, count)
    positives, negatives = 1 + rng.poisson((clicks - 1) * activity), 2 + rng.poisson(20 * activity)
    own = ndtr(ndtri(auc) * np.hypot(1, unalike) + unalike * rng.normal(size=count))
    sizes = np.c_[positives, negatives].ravel()
    user, y = np.divmod(np.repeat(np.arange(2 * count), sizes), 2)
    y_score = scores(family, rng.normal(size=len(y)), y == 0, own[user])
    found = rocauc.by_group(y == 0, y_score, user, level=0.95)
    return {
        "over rows": holds(found.mean_interval(), np.average(own, weights=positives + negatives)),
        "over groups": holds(found.mean_interval(over="groups"), auc),
    }


def readers(rng, positives, ratio, correlation, family, auc):
    """Five readers of the same cases."""
    y = cohort(rng, positives, ratio)
    ratings = scores(family, correlated(rng, (5, len(y)), correlation), y, auc)
    reader, case = np.indices(ratings.shape).reshape(2, -1)
    found = rocauc.by_group(y[case], ratings.ravel(), reader, level=0.95, cluster=case)
    return {"over rows": holds(found.mean_interval(), auc)}


def domains(rng, count, alike, family, auc):
    """A group that has rows in a third of the clusters, in strata of three clusters."""
    y, cluster, [noise] = clustered(rng, 3 * count, 10, alike, "row")
    is_in = (rng.random(3 * count) < 1 / 3)[cluster]
    design = {"cluster": cluster, "strata": cluster // 3}
    found = rocauc.by_group(y, scores(family, noise, y, auc), ~is_in, level=0.95, **design)
    return {
        "one domain": found.low[0] <= auc <= found.high[0],
        "over rows": holds(found.mean_interval(), auc),
    }


# Readings of the curve

READINGS = {
    "AUC": lambda roc, _: roc.auc,
    "partial AUC": lambda roc, _: roc.partial_auc(fpr=(0, 0.1)),
    "tpr_at(0.1)": lambda roc, _: roc.tpr_at(0.1),
    "tpr_at(1e-4)": lambda roc, _: roc.tpr_at(1e-4),
    "tpr at specificity 0.95": lambda roc, _: roc.at(specificity=0.95).tpr,
    "EER": lambda roc, _: roc.eer,
    "precision at a threshold": lambda roc, cuts: roc.at(threshold=cuts[0]).precision,
    "tpr at a high threshold": lambda roc, cuts: roc.at(threshold=cuts[1]).tpr,
    "average precision": lambda roc, _: roc.average_precision,
    "KS": lambda roc, _: roc.ks,
}


@cache
def _population(ratio, family, auc):
    """The point that catches half the positives, the thresholds that catch 50% and 1%, and each
    true reading.
    """
    noise = np.tile(ndtri((np.arange(POPULATION // 2) + 0.5) / (POPULATION // 2)), 2)
    y = np.arange(POPULATION) < POPULATION // 2
    roc = rocauc.Roc(y, scores(family, noise, y, auc), sample_weight=np.where(y, 1, ratio))
    point = roc.at(tpr=0.5)
    cuts = point.threshold, roc.at(tpr=0.01).threshold
    return point, cuts, np.array([read(roc, cuts) for read in READINGS.values()])


def bootstrap(rng, positives, ratio, family, auc, method="robust"):
    y, (_, cuts, truths) = cohort(rng, positives, ratio), _population(ratio, family, auc)
    found = rocauc.Roc(y, scores(family, rng.normal(size=len(y)), y, auc)).bootstrap(
        lambda roc: [read(roc, cuts) for read in READINGS.values()],
        method=method,
        resamples=RESAMPLES,
        seed=int(rng.integers(2**63)),
    )
    return dict(zip(READINGS, (found.low <= truths) & (truths <= found.high), strict=True))


def fixed_threshold(rng, positives, ratio, family, auc):
    y, (true, *_) = cohort(rng, positives, ratio), _population(ratio, family, auc)
    roc = rocauc.Roc(y, scores(family, rng.normal(size=len(y)), y, auc))
    point = roc.at(threshold=true.threshold)
    rates = ("tpr", "fpr", "precision", "npv")
    return {rate: holds(point.interval(rate), getattr(true, rate)) for rate in rates}


# Tests. The truth is held if a true null is kept at the 5% level.


def _kept(test, *arguments, **options):
    return {
        method: test(*arguments, method=method, **options).p_value >= 0.05
        for method in ("robust", "delong")
    }


def _models(families, noise, y, aucs):
    return [scores(*model, y, auc) for *model, auc in zip(families, noise, aucs, strict=True)]


def true_null(rng, positives, ratio, families, correlation, auc):
    y = cohort(rng, positives, ratio)
    noise = correlated(rng, (2, len(y)), correlation)
    return _kept(rocauc.compare, y, *_models(families, noise, y, [auc] * 2))


def fixed_value(rng, positives, ratio, family, auc):
    y = cohort(rng, positives, ratio)
    return _kept(rocauc.compare, y, scores(family, rng.normal(size=len(y)), y, auc), auc)


def on_the_margin(rng, positives, ratio, families, correlation, auc):
    """A one-sided test that a model is less than 0.05 worse, when it is exactly that much worse."""
    y = cohort(rng, positives, ratio)
    models = _models(families, correlated(rng, (2, len(y)), correlation), y, [auc - 0.05, auc])
    return _kept(rocauc.compare, y, *models, alternative="greater", margin=-0.05)


def unpaired(rng, positives, times, ratio, families, auc):
    """The second sample is `times` as large as the first."""
    curves = []
    for family, size in zip(families, (positives, times * positives), strict=True):
        y = cohort(rng, size, ratio)
        curves.append(rocauc.Roc(y, scores(family, rng.normal(size=len(y)), y, auc)))
    return _kept(rocauc.compare_unpaired, *curves)


def many(rng, count, positives, families, correlation, auc):
    y = cohort(rng, positives, 10)
    noise = correlated(rng, (count, len(y)), correlation)
    models = _models((families * count)[:count], noise, y, [auc] * count)
    return _kept(rocauc.compare_many, y, np.transpose(models))


def clustered_null(rng, count, size, alike, labelled, families, auc):
    y, cluster, noise = clustered(rng, count, size, alike, labelled, models=2)
    return _kept(rocauc.compare, y, *_models(families, noise, y, [auc] * 2), cluster=cluster)


def _warned_or_not(*arguments, **design):
    with warnings.catch_warnings(record=True, action="always") as caught:
        is_kept = rocauc.compare(*arguments, **design).p_value >= 0.05
    is_warned = any("effective sample size" in str(each.message) for each in caught)
    return {"robust": is_kept, "warned" if is_warned else "not warned": is_kept}


def weighted_null(rng, positives, weights, families, auc):
    y, noise, design = weighted(rng, positives, weights, models=2)
    return _warned_or_not(y, *_models(families, noise, y, [auc] * 2), **design)


def verified(rng, share, positives, families, auc):
    """Rows in the first model's top fifth are all verified, and of the rest only a `share`."""
    y = cohort(rng, positives, 10)
    a, b = _models(families, correlated(rng, (2, len(y)), 0.5), y, [auc] * 2)
    chance = np.where(a > np.quantile(a, 0.8), 1, share)
    design = {"sample_weight": 1 / chance, "weights_are": "sampling"}
    return _warned_or_not(y, a, b, where=rng.random(len(y)) < chance, **design)


def power(rng, positives, ratio, families, correlation, auc):
    """Whether each method finds a model worse by 0.15 on the probit scale, and their widths."""
    y, worse = cohort(rng, positives, ratio), float(ndtr(ndtri(auc) - 0.15))
    models = _models(families, correlated(rng, (2, len(y)), correlation), y, [auc, worse])
    robust, delong = (rocauc.compare(y, *models, method=each) for each in ("robust", "delong"))
    return {
        "robust": robust.p_value < 0.05,
        "delong": delong.p_value < 0.05,
        "width": (robust.high - robust.low) / (delong.high - delong.low or np.nan),
    }
