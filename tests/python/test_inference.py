"""Intervals and comparisons."""

import coverage_study
import numpy as np
import patterns
import pytest
import scipy.optimize
import scipy.special
import scipy.stats
from oracles import tied_rows

import rocauc

# A synthetic set with many ties. The expected values are what pROC 1.18.0 gave on it, through
# var, ci.auc, roc.test and auc.
ROW = np.arange(90)
Y_TRUE = (ROW * 7 % 10 < 3).astype(int)
A = (ROW * ROW * 37 + 11 * ROW) % 23 + 6 * Y_TRUE
B = (A + ROW * 13 % 17) // 3


def close(expected, tolerance=1e-10):
    return pytest.approx(expected, abs=tolerance, rel=0)


def test_values_from_proc():
    a, b = rocauc.Roc(Y_TRUE, A), rocauc.Roc(Y_TRUE, B)
    wide, narrow = a.interval(method="delong"), b.interval(0.8, method="delong")
    assert [wide.std_error**2, narrow.std_error**2] == close(
        [0.0052362537670568579, 0.0044082931046956]
    )
    assert wide[:3] == close((0.54526748971193417, 0.40344064732709717, 0.68709433209677118))
    assert narrow[:3] == close((0.57319223985890655, 0.48810365184833132, 0.65828082786948183))
    paired = rocauc.compare(Y_TRUE, A, B, method="delong")
    assert paired[3:] == close(
        (-0.108595646557613057, 0.052746146263668303, -0.678454151380003867, 0.497483784567281262)
    )
    unpaired = rocauc.compare_unpaired(
        rocauc.Roc(Y_TRUE[:40], A[:40]), rocauc.Roc(Y_TRUE[40:], B[40:]), method="delong"
    )
    assert unpaired[5:] == close((1.12910319709628548, 0.26214345575216075))
    ranges = [{"fpr": (0.1, 0.35)}, {"tpr": (0.6, 0.95)}]
    areas = [a.partial_auc(**each, standardized=flag) for flag in (False, True) for each in ranges]
    assert areas == close(
        [0.084538506760728979, 0.1, 0.57300259809220377, 0.53917050691244239], 1e-12
    )


def placements(y_true, y_score):
    negatives, positives = y_score[y_true == 0], y_score[y_true == 1]

    def beaten(others, scores):
        return (
            sum(np.sort(others).searchsorted(scores, side) for side in ("left", "right"))
            / 2
            / len(others)
        )

    return 1 - beaten(positives, negatives), beaten(negatives, positives)


def variance(*by_class):
    return sum(values.var(ddof=1) / len(values) for values in by_class)


def check_against_placements(y_true, a, b):
    of_a, of_b = placements(y_true, a), placements(y_true, b)
    interval, test = (
        rocauc.Roc(y_true, a).interval(0.9, method="logit"),
        rocauc.compare(y_true, a, b, method="delong", threads=2),
    )
    assert interval.std_error**2 == pytest.approx(variance(*of_a), rel=1e-9)
    reach = (
        scipy.stats.norm.isf(0.05)
        * interval.std_error
        / interval.estimate
        / (1 - interval.estimate)
    )
    centre = scipy.special.logit(interval.estimate)
    assert interval[1:3] == close(tuple(scipy.special.expit([centre - reach, centre + reach])))
    assert (test.auc_a, test.auc_b) == (rocauc.score(y_true, a), rocauc.score(y_true, b))
    error = np.sqrt(variance(of_a[0] - of_b[0], of_a[1] - of_b[1]))
    assert test.statistic == pytest.approx(test.difference / error, rel=1e-9)
    assert test.p_value == pytest.approx(2 * scipy.stats.norm.sf(abs(test.statistic)), rel=1e-8)


def test_small_cases_against_placements():
    rng = np.random.default_rng(0)
    checked = 0
    for _ in range(150):
        y_true, a = tied_rows(rng)
        if 2 <= y_true.sum() <= len(a) - 2 and variance(*placements(y_true, a)) > 1e-20:
            check_against_placements(y_true, a, rng.integers(9, size=len(a)))
            checked += 1
    assert checked > 80


def test_more_than_two_to_the_32_pairs():
    y_true, a = patterns.binary(200_000, "rounded")
    check_against_placements(
        y_true, a, (a + np.random.default_rng(0).normal(size=len(a)) / 100).astype("f4")
    )


@pytest.mark.parametrize("rows", [8, 50, 3000, 300_000, 4_500_000])
def test_the_unpaired_interval_is_students(rows):
    a, b = (rocauc.Roc(*patterns.binary(count, "forest", seed=1)) for count in (rows, rows + 20))
    variances = np.array([a.interval().std_error, b.interval().std_error]) ** 2
    freedom = variances.sum() ** 2 / (variances**2 / [rows - 1, rows + 19]).sum()
    for level in (0.5, 0.95, 0.9999):
        test = rocauc.compare_unpaired(a, b, level=level, method="delong")
        reach = scipy.stats.t.isf((1 - level) / 2, freedom) * np.sqrt(variances.sum())
        assert test.high - test.difference == pytest.approx(
            min(reach, 1 - test.difference), rel=1e-7
        )


@pytest.mark.parametrize(
    ("rows", "shape", "positives"),
    [(2000, "smooth", 0.5), (5000, "smooth", 0.02), (100_000, "forest", 0.3)],
)
def test_the_bootstrap_agrees_with_delong_and_repeats(rows, shape, positives):
    roc = rocauc.Roc(*patterns.binary(rows, shape, positives=positives))
    boot, delong = roc.interval(method="bootstrap", seed=1), roc.interval(method="delong")
    assert boot.std_error == pytest.approx(delong.std_error, rel=0.06)
    assert boot[1:3] == close(delong[1:3], 0.3 * delong.std_error)
    assert roc.interval(method="bootstrap", seed=1, threads=2) == boot
    assert roc.interval(method="bootstrap", seed=2) != boot


def test_the_bootstrap_has_the_exact_distribution_of_a_tiny_case():
    # Only one positive of three beats the negatives, so the AUC is Binomial(3, 1/3) / 3.
    roc = rocauc.Roc([1, 1, 0, 0, 1], [0, 0, 1, 1, 2])
    interval = roc.interval(0.8, method="bootstrap", resamples=40_001, seed=0)
    assert interval[1:4] == close((0, 2 / 3, np.sqrt(2 / 27)), 0.003)


@pytest.mark.parametrize("model", coverage_study.MODELS)
@pytest.mark.parametrize(("auc", "positives", "negatives"), [(0.98, 20, 400), (0.8, 400, 85)])
def test_the_default_interval_covers(model, auc, positives, negatives):
    method = rocauc.Roc(Y_TRUE, A).interval().method
    cell = coverage_study.Cell(model, auc, positives, negatives)
    assert coverage_study.coverage(cell, [method], [0.95], trials=3000)[method, 0.95] >= 0.93


def test_the_robust_interval_against_its_definition():
    def lower(auc, c, b):
        def excess(x):
            return (auc - x) ** 2 - c * x / auc - b * x * (auc - x)

        return scipy.optimize.brentq(excess, 0, auc * (1 - 1e-9), xtol=1e-14) if auc else 0

    rng = np.random.default_rng(1)
    for _ in range(100):
        (y_true, y_score), level = tied_rows(rng), rng.choice([0.5, 0.9, 0.99])
        if (k := min(y_true.sum(), (1 - y_true).sum())) > 1:
            p, auc = (1 + level) / 2, rocauc.score(y_true, y_score)
            c = scipy.stats.t.ppf(p, k - 1) ** 2 * variance(*placements(y_true, y_score))
            b = scipy.stats.norm.ppf(p) ** 2 / (2 * k)
            expected = lower(auc, c, b), 1 - lower(1 - auc, c, b)
            assert rocauc.Roc(y_true, y_score).interval(level)[1:3] == close(expected, 1e-8)


@pytest.mark.parametrize(("positives", "negatives"), [(5, 5), (20, 400), (400, 20), (300, 300)])
def test_a_misranked_pair_lowers_the_lower_bound(positives, negatives):
    y_true, y_score = (
        np.arange(positives + negatives) >= negatives,
        np.arange(positives + negatives),
    )
    perfect = rocauc.Roc(y_true, y_score).interval()
    y_score[[negatives - 1, negatives]] = negatives, negatives - 1
    assert rocauc.Roc(y_true, y_score).interval().low < perfect.low


def test_a_difference_is_bounded_by_one():
    y_true, a = [0, 0, 0, 1, 1, 1], np.array([1, 2, 4, 3, 5, 6])
    assert rocauc.compare(y_true, a, -a).high == 1
    assert rocauc.compare_unpaired(rocauc.Roc(y_true, -a), rocauc.Roc(y_true, a)).low == -1


@pytest.mark.parametrize("method", ["robust", "logit", "delong", "bootstrap"])
def test_one_row_in_a_class(method):
    with pytest.warns(rocauc.UndefinedMetricWarning, match="only one row"):
        interval = rocauc.Roc([0, 1, 0], [1, 2, 3]).interval(method=method)
    np.testing.assert_array_equal(interval[:4], [0.5, np.nan, np.nan, np.nan])


def test_one_row_in_a_class_cannot_be_compared():
    roc = rocauc.Roc([0, 1, 0], [1, 2, 3])
    for call in (
        lambda: rocauc.compare([0, 1, 0], [1, 2, 3], [1, 3, 2]),
        lambda: rocauc.compare_unpaired(roc, rocauc.Roc(Y_TRUE, A)),
    ):
        with pytest.warns(rocauc.UndefinedMetricWarning, match="only one row"):
            assert np.isnan(call()[3:]).all()


def test_perfect_separation():
    def interval(rows, sign=1, **options):
        return rocauc.Roc(np.arange(rows) >= rows / 2, sign * np.arange(rows)).interval(**options)

    for method in ("robust", "logit"):
        few, many = interval(10, method=method), interval(200, method=method)
        assert 0.5 < few.low < many.low < many.high == few.high == 1
        assert interval(10, -1, method=method)[1:3] == close((0, 1 - few.low))
    for method in ("delong", "bootstrap"):
        with pytest.warns(rocauc.UndefinedMetricWarning, match="variance is zero"):
            assert interval(10, method=method)[:3] == (1, 1, 1)


@pytest.mark.parametrize(("method", "reach"), [("robust", 0.03), ("logit", 0.05)])
def test_constant_scores_do_not_give_a_point(method, reach):
    interval = rocauc.Roc(Y_TRUE, np.zeros(90)).interval(method=method)
    assert interval.low < 0.5 - reach < 0.5 + reach < interval.high


def test_identical_models():
    assert rocauc.compare(Y_TRUE, A, A * 2.5)[2:] == (0, 0, 0, 0, 1)


def test_a_difference_without_variance_has_no_p_value():
    with pytest.warns(rocauc.UndefinedMetricWarning, match="variance is zero"):
        test = rocauc.compare([0, 0, 1, 1], [1, 2, 3, 4], [0, 0, 0, 0], method="delong")
    assert test.difference == 0.5
    assert np.isnan(test.p_value)
    with pytest.warns(rocauc.UndefinedMetricWarning, match="statistic is not defined"):
        robust = rocauc.compare(Y_TRUE, Y_TRUE, 0 * Y_TRUE)
    assert np.isnan(robust.statistic)
    assert (robust.p_value < 1e-6, 0.3 < robust.low < 0.5) == (True, True)


@pytest.mark.parametrize(
    ("options", "text"),
    [
        *(({"level": level}, "level must be") for level in (0, 1, 95, np.nan, "0.9")),
        *(
            ({"method": "bootstrap", "resamples": count}, "resamples must be")
            for count in (1, -5, 2.5, 10**30)
        ),
        ({"method": "bca"}, "one of 'robust', 'logit', 'delong', 'bootstrap'"),
        ({"resamples": 2000}, 'for method="bootstrap"'),
        ({"method": "delong", "seed": 0}, 'for method="bootstrap"'),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_options(options, text):
    with pytest.raises(ValueError, match=text):
        rocauc.Roc(Y_TRUE, A).interval(**options)


def test_weights_and_mismatches_are_refused():
    weighted = rocauc.Roc(Y_TRUE, A, sample_weight=np.ones(90))
    for call in (
        weighted.interval,
        lambda: rocauc.compare_unpaired(rocauc.Roc(Y_TRUE, A), weighted),
    ):
        with pytest.raises(ValueError, match="need unweighted data"):
            call()
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        rocauc.compare(Y_TRUE, A, B[1:])
    with pytest.raises(ValueError, match="contains NaN"):
        rocauc.compare(Y_TRUE, A, np.where(ROW == 5, np.nan, B))
