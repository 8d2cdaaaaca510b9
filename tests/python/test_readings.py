"""Readings of the drawn curve, and their intervals."""

import pickle

import numpy as np
import pytest
import scipy.stats
import sklearn.metrics

import rocauc


def rows(seed, size=120):
    rng = np.random.default_rng(seed)
    y = np.arange(size) % 3 == 0
    return y, rng.normal(y).round(seed % 3), rng.integers(4, size=size)


@pytest.mark.parametrize("seed", range(6))
def test_the_drawn_curve(seed):
    y, scores, weights = rows(seed)
    roc = rocauc.Roc(y, scores, sample_weight=weights if seed % 2 else None)
    table, rates = roc.table(), np.random.default_rng(seed).random((5, 4))
    fpr, tpr = table["fpr"], table["tpr"]
    np.testing.assert_allclose(roc.tpr_at(rates), np.interp(rates, fpr, tpr))
    assert [roc.tpr_at(rate) for rate in fpr] == pytest.approx([tpr[fpr == at].max() for at in fpr])
    assert roc.eer == pytest.approx(np.interp(1, fpr + tpr, fpr))


@pytest.mark.parametrize("rate", [-0.1, 1.5, np.nan, "0.1", None])
def test_tpr_at_refuses_what_is_no_rate(rate):
    with pytest.raises(ValueError, match="fpr"):
        rocauc.Roc(*rows(0)[:2]).tpr_at(rate)


@pytest.mark.parametrize("seed", range(12))
def test_det_curve_is_scikit_learns(seed):
    y, scores, weights = rows(seed)
    arguments = y, scores, None, weights if seed % 2 else None, seed % 4 < 2
    expected = sklearn.metrics.det_curve(*arguments)
    np.testing.assert_array_equal(rocauc.metrics.det_curve(*arguments), expected)


def test_the_rates_of_a_point():
    y, scores, weights = rows(2)
    point = rocauc.Roc(y, scores).at(threshold=0.5)
    assert point.f1 == pytest.approx(sklearn.metrics.f1_score(y, scores >= 0.5))
    _, tp, fp, tn, fn, *_ = point
    counts = {
        "tpr": (tp, fn),
        "fpr": (fp, tn),
        "specificity": (tn, fp),
        "precision": (tp, fp),
        "npv": (tn, fn),
    }
    for name, (hits, others) in counts.items():
        expected = scipy.stats.binomtest(hits, hits + others).proportion_ci(0.9, "wilson")
        found = point.interval(name, 0.9, method="wilson")
        assert found[:3] == pytest.approx((getattr(point, name), *expected))
    weighted = rocauc.Roc(y, scores, sample_weight=weights).at(threshold=0.5)
    repeated = rocauc.Roc(y.repeat(weights), scores.repeat(weights)).at(threshold=0.5)
    assert weighted.interval("npv", weights_are="counts") == repeated.interval("npv")
    with pytest.raises(ValueError, match="count rows"):
        weighted.interval("npv")
    with pytest.warns(rocauc.UndefinedMetricWarning, match="no rows"):
        assert np.isnan(rocauc.Roc(y, scores).at(threshold=99).interval("precision")[:3]).all()


def test_the_percentile_bootstrap_is_that_of_resampled_rows():
    y, scores, _ = rows(1)
    rng = np.random.default_rng(0)

    def reading(roc):
        return [roc.average_precision, roc.tpr_at(0.2), roc.positives]

    draws = [np.r_[rng.choice(scores[y], 40), rng.choice(scores[~y], 80)] for _ in range(4000)]
    values = [reading(rocauc.Roc(np.arange(120) < 40, each)) for each in draws]
    roc = rocauc.Roc(y, scores)
    found = roc.bootstrap(reading, 0.9, method="percentile", resamples=4000, seed=0)
    assert found.estimate.tolist() == reading(roc)
    np.testing.assert_allclose(found[1:3], np.quantile(values, [0.05, 0.95], 0), atol=0.015)
    np.testing.assert_allclose(found.std_error, np.std(values, 0), rtol=0.06)


@pytest.mark.parametrize("method", ["robust", "percentile"])
def test_a_curve_of_counts_is_one_of_repeated_rows(method):
    y, scores, weights = rows(1)
    repeated = rocauc.Roc(y.repeat(weights), scores.repeat(weights))
    expected = repeated.bootstrap(lambda r: r.auc, method=method, seed=3)[:4]
    if method == "percentile":
        assert repeated.interval(method="bootstrap", seed=3)[:4] == pytest.approx(
            expected, abs=0.015
        )
    weighted = rocauc.Roc(y, scores, sample_weight=weights)
    counted = weighted.bootstrap(lambda r: r.auc, method=method, seed=3, weights_are="counts")
    assert counted[:4] == pytest.approx(expected)
    assert weighted.interval(weights_are="counts")[:4] == pytest.approx(repeated.interval()[:4])


@pytest.mark.parametrize("seed", [1, 3])
def test_the_robust_bootstrap_against_its_definition(seed):
    y, scores, _ = rows(seed, 60)
    rng, roc = np.random.default_rng(0), rocauc.Roc(y, scores)

    def reading(r):
        return [r.auc, r.ks, r.tpr_at(0.1), r.at(threshold=0.5).precision, r.positives / 60]

    def draw():
        weights = np.r_[rng.exponential(size=60), rng.gamma(0.5, size=4)]
        padded = np.r_[y, 0, 1, 0, 1], np.r_[scores, 99, 99, -99, -99]
        return reading(rocauc.Roc(*padded, sample_weight=weights * 60 / weights.sum()))

    values, z = np.array([draw() for _ in range(12_000)]), scipy.stats.norm.ppf(0.95)
    bias = scipy.stats.norm.ppf(np.mean(values < reading(roc), 0))
    shares = scipy.stats.norm.cdf([-z + 2 * np.minimum(bias, 0), z + 2 * np.maximum(bias, 0)])
    expected = np.transpose([*map(np.quantile, values.T, shares.T)])
    found = roc.bootstrap(reading, 0.9, resamples=12_000, seed=0)
    np.testing.assert_allclose(found[1:3], expected, atol=0.012)
    np.testing.assert_allclose(found.std_error, values.std(0), rtol=0.03)
    assert found.method == "robust"


def test_robust_resamples_keep_the_range_of_the_scores_and_the_number_of_rows():
    y, scores, _ = rows(2)
    roc, seen = rocauc.Roc(y, probabilities := scipy.stats.norm.cdf(scores)), []
    roc.bootstrap(
        lambda r: seen.append(r) or r.calibration(1, "uniform")["mean_score"], resamples=9
    )
    for resample in seen[1:]:
        assert {*resample.table()["threshold"][1:]} == {*probabilities}
        assert resample.positives + resample.negatives == pytest.approx(len(y))
    with pytest.raises(ValueError, match="one of 'robust', 'percentile'"):
        roc.bootstrap(len, method="delong")


def test_only_a_point_at_a_given_threshold_has_an_interval():
    roc = rocauc.Roc(*rows(2)[:2])
    for point in (roc.at(specificity=0.95), roc.at(alerts=9), roc.best("f1")):
        with pytest.raises(ValueError, match="chosen on the same rows") as caught:
            point.interval("tpr")
        at_a_goal, as_fixed = (
            eval(code, {"roc": roc, "point": point})
            for code in caught.value.__notes__[0].split("`")[1::2]
        )
        assert (at_a_goal.estimate, as_fixed.estimate) == (roc.at(specificity=0.95).tpr, point.tpr)
        fixed = pickle.loads(pickle.dumps(roc.at(threshold=point.threshold)))
        assert (fixed, fixed.interval("tpr")) == (point, as_fixed)


def test_readings_that_fail():
    roc = rocauc.Roc(*rows(2)[:2])
    with pytest.raises(ValueError, match="one shape"):
        roc.bootstrap(lambda r: r.table()["tpr"], seed=0)
    with pytest.raises(ValueError, match="must be a number"):
        roc.bootstrap(lambda r: None)
    with pytest.warns(rocauc.UndefinedMetricWarning, match="variance is zero"):
        assert roc.bootstrap(lambda r: r.tpr_at(1))[1:3] == (1, 1)
    with pytest.raises(ZeroDivisionError, match="on a resample"):
        roc.bootstrap(lambda r: 1 / (r is roc))
    with pytest.warns(rocauc.UndefinedMetricWarning, match="NaN on some"):
        found = roc.bootstrap(lambda r: [r.auc, r.auc if r.auc >= roc.auc else np.nan], seed=0)
    assert np.isnan(found.low).tolist() == [False, True]


@pytest.mark.parametrize("rows", [20, 85, 1000])
def test_a_rate_s_default_interval_covers_every_true_rate(rows):
    """Wilson's alone falls to 84% where less than one event is expected."""
    y = np.arange(rows + 1) < rows
    roc = rocauc.Roc(y, np.arange(rows + 1))
    found = [roc.at(threshold=rows - hits).interval("tpr") for hits in range(rows + 1)]
    low, high = np.array([each[1:3] for each in found]).T
    rates = np.geomspace(1e-5, 0.5, 2000)[:, None]
    chances = scipy.stats.binom.pmf(np.arange(rows + 1), rows, rates)
    assert (chances * ((low <= rates) & (rates <= high))).sum(axis=1).min() > 0.92
    assert low == pytest.approx(1 - high[::-1])


@pytest.mark.parametrize("method", ["robust", "percentile"])
def test_a_reading_that_the_curve_has_is_there_on_every_resample(method):
    y = np.arange(500) < 100
    roc = rocauc.Roc(y, np.random.default_rng(0).normal(2.0 * y))
    for reading in (
        lambda r: r.at(precision=0.99).tpr,
        lambda r: r.partial_auc(fpr=(0, 0.002), standardized=True),
        lambda r: r.at(fpr=0).threshold,
    ):
        found = roc.bootstrap(reading, method=method, seed=1)
        assert found.low <= found.estimate <= found.high
        assert found.std_error > 0


def test_a_threshold_beyond_all_scores_still_has_a_doubt():
    roc = rocauc.Roc(np.arange(100) % 2, np.arange(100))
    above, below = (
        roc.bootstrap(lambda r, cut=cut: r.at(threshold=cut).tpr, seed=0) for cut in (200, -1)
    )
    assert (above.low, below.high) == (0, 1)
    assert min(above.high, 1 - below.low) > 0.04
