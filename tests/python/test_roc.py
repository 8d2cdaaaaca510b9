"""Everything read off a `Roc`, against brute force over all thresholds."""

import copy
import pickle
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import patterns
import pytest
import scipy.stats
import sklearn.calibration
import sklearn.metrics
from oracles import tied_rows

import rocauc


def cases(count=150):
    """A `Roc`, its rows, and its table by brute force. Weights are exact in binary."""
    rng = np.random.default_rng(0)
    for case in range(count):
        y_true, y_score = tied_rows(rng)
        weights = rng.integers(0, 9, len(y_true)) / 4 if case % 2 else np.ones(len(y_true))
        weights[[y_true.argmin(), y_true.argmax()]] = 1
        roc = rocauc.Roc(y_true, y_score, sample_weight=weights if case % 2 else None)
        thresholds = [np.inf, *np.unique(y_score[weights > 0])[::-1]]
        yield (
            rng,
            roc,
            (y_true, y_score, weights),
            [point(y_true, y_score, weights, t) for t in thresholds],
        )


def point(y_true, y_score, weights, threshold):
    flagged = y_score >= threshold
    tp, fp, tn, fn = (
        float(weights[(flagged == f) & (y_true == y)].sum())
        for f, y in [(1, 1), (1, 0), (0, 0), (0, 1)]
    )
    precision = tp / (tp + fp) if tp + fp else np.nan
    return rocauc.OperatingPoint(
        threshold, tp, fp, tn, fn, tp + fp, tp / (tp + fn), fp / (fp + tn), precision
    )


def test_the_table_and_the_summaries():
    for _, roc, (y_true, y_score, weights), points in cases():
        table = roc.table()
        np.testing.assert_array_equal(np.transpose([*table.values()]), points)
        assert roc.auc == pytest.approx(
            rocauc.score(y_true, y_score, sample_weight=weights), abs=1e-15
        )
        assert roc.auc == pytest.approx(rocauc.metrics.auc(table["fpr"], table["tpr"]), abs=1e-14)
        assert roc.gini == 2 * roc.auc - 1
        assert roc.ks == max(abs(p.tpr - p.fpr) for p in points)
        expected = sklearn.metrics.average_precision_score(y_true, y_score, sample_weight=weights)
        assert roc.average_precision == pytest.approx(expected, abs=1e-14)


def test_three_points_with_an_area_of_four_fifths():
    roc = rocauc.Roc([0, 1, 0, 1], [1, 1, 0, 0], sample_weight=[2, 8, 8, 2])
    assert (roc.table()["fpr"].tolist(), roc.table()["tpr"].tolist()) == ([0, 0.2, 1], [0, 0.8, 1])
    assert roc.auc == 0.8


def test_at():
    def most_caught(points):
        return max(points, key=lambda p: (p.tp, -p.alerts), default=None)

    for rng, roc, rows, points in cases():
        for name in ("threshold", "alerts", "fpr", "tp", "tpr", "precision"):
            reached = [getattr(p, name) for p in points[1:]]
            for value in [*rng.choice(reached, 3), *rng.random(3) * max(reached), 0, 1]:
                if name in ("alerts", "tp") and isinstance(roc.positives, int):
                    value = int(value)
                if name == "threshold":
                    expected = [p for p in points if p.threshold >= value][-1]
                    assert expected[1:6] == point(*rows, value)[1:6]
                elif name in ("alerts", "fpr"):
                    expected = most_caught(p for p in points if getattr(p, name) <= value)
                elif name == "precision":
                    expected = most_caught(p for p in points if p.precision >= value)
                else:
                    expected = next(p for p in points if getattr(p, name) >= value)
                if expected is None:
                    with pytest.raises(
                        ValueError,
                        match=f"The highest is precision={str(max(reached)).removesuffix('.0')}",
                    ):
                        roc.at(precision=value)
                else:
                    np.testing.assert_array_equal(roc.at(**{name: value}), expected)


def test_rounding_moves_no_point():
    roc = rocauc.Roc([0] * 10 + [1] * 4, [*range(1, 10), 20, 11, 12, 13, 30])
    assert roc.at(fpr=1 - 0.9) == roc.at(specificity=0.9) == roc.at(fpr=0.1)
    assert roc.at(fpr=1 - 0.9).tpr == 1
    assert rocauc.Roc([0, 1] * 4, range(8), sample_weight=[0.1] * 8).at(fpr=0.75).tpr == 1
    assert rocauc.Roc([0, 1] * 10, range(20), sample_weight=[0.1] * 20).at(tp=1.0).tpr == 1


def test_one_weight_per_class_moves_no_point_that_a_rate_chose():
    rng = np.random.default_rng(1)
    for _ in range(200):
        y_true, y_score = tied_rows(rng)
        weights = rng.choice([0.1, 1 / 3, 0.7, 1e-9], 2)[y_true]
        plain, weighted = (rocauc.Roc(y_true, y_score, sample_weight=w) for w in (None, weights))
        table = plain.table()
        goals = {"fpr": table["fpr"], "tpr": table["tpr"], "specificity": 1 - table["fpr"]}
        for goal in ({name: rng.choice(rates)} for name, rates in goals.items()):
            assert weighted.at(**goal).threshold == plain.at(**goal).threshold
        assert weighted.best("youden").threshold == plain.best("youden").threshold


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_python_threshold_is_rounded_to_the_scores_type(dtype):
    y_score = np.array([0.1, 0.7, 0.7, 0.9, 2048], dtype)
    accumulator = rocauc.Accumulator()
    accumulator.update([0, 1, 0, 1, 1], y_score)
    roc = rocauc.Roc([0, 1, 0, 1, 1], y_score)
    for each in (roc, accumulator.roc(), pickle.loads(pickle.dumps(roc))):
        for threshold in (0.1, 0.7, 0.9, 2049):
            assert (
                each.at(threshold=threshold).alerts
                == (y_score >= y_score.dtype.type(threshold)).sum()
            )
            exactly = np.float64(threshold)
            assert each.at(threshold=exactly).alerts == (y_score.astype("f8") >= exactly).sum()


def test_best():
    for rng, roc, _, points in cases():
        exact = [rocauc.OperatingPoint(0, *map(Fraction, p[1:6]), 0, 0, 0) for p in points]
        costs = {"cost_fp": int(rng.integers(0, 5)), "cost_fn": int(rng.integers(1, 20))}
        for got, merit in [
            (roc.best("youden"), lambda p: p.tp / (p.tp + p.fn) - p.fp / (p.fp + p.tn)),
            (roc.best("f1"), lambda p: 2 * p.tp / (2 * p.tp + p.fp + p.fn)),
            (roc.best(**costs), lambda p, c=costs: -c["cost_fp"] * p.fp - c["cost_fn"] * p.fn),
        ]:
            np.testing.assert_array_equal(got, points[exact.index(max(exact, key=merit))])


def clipped_area(xs, ys, low, high):
    area = 0
    for (x0, y0), (x1, y1) in pairwise(zip(xs, ys, strict=True)):
        left, right = max(x0, low), min(x1, high)
        if left < right:
            area += (right - left) * np.interp([left, right], [x0, x1], [y0, y1]).mean()
    return area


def check_standardized(roc, mcclish, tolerance, **rates):
    if mcclish >= 0.5 - 1e-9:
        assert roc.partial_auc(**rates, standardized=True) == pytest.approx(mcclish, abs=tolerance)
        return
    with pytest.warns(rocauc.UndefinedMetricWarning, match="chance"):
        assert np.isnan(roc.partial_auc(**rates, standardized=True))


def test_partial_auc():
    for rng, roc, (y_true, y_score, weights), points in cases():
        fpr, tpr = np.array([(p.fpr, p.tpr) for p in points]).T
        low, high = np.sort(rng.choice(np.unique([*fpr, *tpr, *rng.random(3)]), 2, replace=False))
        for name, area, chance in [
            ("fpr", clipped_area(fpr, tpr, low, high), (high**2 - low**2) / 2),
            ("tpr", clipped_area(tpr, 1 - fpr, low, high), high - low - (high**2 - low**2) / 2),
        ]:
            assert roc.partial_auc(**{name: (low, high)}) == pytest.approx(area, abs=1e-14)
            check_standardized(
                roc, (1 + (area - chance) / (high - low - chance)) / 2, 1e-9, **{name: (low, high)}
            )
            assert roc.partial_auc(**{name: (0, 1)}) == pytest.approx(roc.auc, abs=1e-14)
        expected = sklearn.metrics.roc_auc_score(
            y_true, y_score, sample_weight=weights, max_fpr=high
        )
        check_standardized(roc, expected, 1e-12, fpr=(0, high))


@pytest.mark.parametrize("strategy", ["quantile", "uniform"])
def test_calibration(strategy):
    for rng, roc, (y_true, y_score, weights), _ in cases():
        bins = int(rng.integers(1, 12))
        table = roc.calibration(bins, strategy)
        assert len(table["count"]) <= bins
        assert table["count"].sum() == weights.sum()
        assert (table["high"][:-1] <= table["low"][1:]).all()
        for low, high, count, mean_score, rate, *interval in zip(*table.values(), strict=True):
            is_closed = strategy == "quantile" or low == 0
            inside = ((y_score >= low) if is_closed else (y_score > low)) & (y_score <= high)
            assert count == weights[inside].sum() > 0
            assert mean_score == pytest.approx(np.average(y_score[inside], weights=weights[inside]))
            assert rate == pytest.approx(np.average(y_true[inside], weights=weights[inside]))
            if isinstance(count, np.integer):
                wilson = scipy.stats.binomtest(y_true[inside].sum(), count).proportion_ci(
                    method="wilson"
                )
                assert interval == pytest.approx(list(wilson))
            else:
                assert np.isnan(interval).all()


def test_calibration_agrees_with_scikit_learn_and_takes_scorecard_points():
    rng = np.random.default_rng(0)
    y_score = rng.random(1000)
    y_true = rng.random(1000) < y_score
    for strategy in ("quantile", "uniform"):
        table = rocauc.Roc(y_true, y_score).calibration(10, strategy)
        expected = sklearn.calibration.calibration_curve(
            y_true, y_score, n_bins=10, strategy=strategy
        )
        np.testing.assert_allclose([table["positive_rate"], table["mean_score"]], expected)
    points = rocauc.Roc(y_true, (300 + 550 * y_score).astype(int))
    assert np.ptp(points.calibration(5)["count"]) < 10
    with pytest.raises(ValueError, match="Quantile bins take any scores"):
        points.calibration(strategy="uniform")


def test_integer_thresholds_stay_exact():
    big = 2**60
    roc = rocauc.Roc([0, 1, 1], np.array([big, big + 1, big + 2]))
    assert roc.at(threshold=big + 2).alerts == 1
    assert roc.at(tp=2).threshold == big + 1
    assert roc.table()["threshold"].tolist() == [np.inf, big + 2, big + 1, big]


def test_huge_weights_keep_their_rates():
    roc = rocauc.Roc([0, 0, 1, 1], [1, 4, 3, 8], sample_weight=[1e308] * 4)
    plain = rocauc.Roc([0, 0, 1, 1], [1, 4, 3, 8])
    for criterion in ("youden", "f1"):
        assert roc.best(criterion)[6:] == plain.best(criterion)[6:]
    assert roc.at(tp=1e308).threshold == 8


ROC = rocauc.Roc([0, 1, 1, 0], [0.1, 0.2, 0.3, 0.4])


@pytest.mark.parametrize(
    ("request_", "text"),
    [
        (
            lambda: ROC.at(),
            "exactly one of threshold, alerts, fpr, specificity, tp, tpr, precision. Got none",
        ),
        (lambda: ROC.at(tp=1, fpr=0), "Got fpr and tp"),
        (lambda: ROC.at(fpr=1.5), "fpr must be between 0 and 1"),
        (lambda: ROC.at(tpr=np.nan), "tpr must be between 0 and 1"),
        (lambda: ROC.at(threshold=np.nan), "threshold must be a number"),
        (lambda: ROC.at(threshold="0.5"), "threshold must be a number"),
        (lambda: ROC.at(alerts=-1), "The fewest is alerts=0"),
        (lambda: ROC.at(alerts=0.01), "whole"),
        (lambda: ROC.at(tp=0.5), "whole"),
        (lambda: ROC.at(specificity=90), "specificity must be between 0 and 1"),
        (lambda: ROC.partial_auc(fpr=(0, 1), standardized="False"), "True or False"),
        (lambda: ROC.at(tp=3), "tp=0 to tp=2"),
        (lambda: ROC.at(precision=0.9), "The highest is precision=0.666"),
        (lambda: ROC.best(), "'youden', 'f1', or both"),
        (lambda: ROC.best("f1", cost_fp=1), "'youden', 'f1', or both"),
        (lambda: ROC.best("accuracy"), "one of 'youden', 'f1'"),
        (lambda: ROC.best(cost_fp=-1, cost_fn=1), "not negative"),
        (lambda: ROC.partial_auc(), "exactly one of fpr, tpr"),
        (lambda: ROC.partial_auc(fpr=0.2), "a range such as"),
        (lambda: ROC.partial_auc(tpr=(1, 0.9)), "0 <= low < high <= 1"),
        (lambda: ROC.calibration(0), "bins must be from 1 to 1000000"),
        (lambda: ROC.calibration(2.5), "bins must be an integer"),
        (lambda: ROC.calibration(strategy="kmeans"), "one of 'quantile', 'uniform'"),
        (lambda: rocauc.Roc([1, 1], [1, 2]), "Only one class"),
        (lambda: rocauc.Roc([0, 1], [1, 2], sample_weight=[0, 1]), "has no weight"),
        (lambda: rocauc.Roc([0, 1], [1, 2], sample_weight=[-1, 1]), "Negative values"),
    ],
)
def test_bad_requests_say_what_is_possible(request_, text):
    with pytest.raises(ValueError, match=text):
        request_()


def test_what_the_repr_shows_is_an_attribute():
    roc = rocauc.Roc([0, 1, 1], [1, 2, 3])
    assert repr(roc) == f"Roc(auc=1, positives={roc.positives}, negatives={roc.negatives})"
    assert rocauc.Roc([0, 1, 1], [1, 2, 3], sample_weight=[0.5, 1, 2]).negatives == 0.5


def test_a_roc_never_changes():
    y_score = np.array([1.0, 2.0])
    roc = rocauc.Roc([0, 1], y_score)
    y_score[:] = 0
    roc.table()["tp"][:] = 7
    with pytest.raises(AttributeError):
        roc.auc = 0
    assert (copy.deepcopy(roc).auc, roc.table()["tp"].tolist()) == (1, [0, 1, 1])


def test_pickles():
    for _, roc, _, _ in cases(40):
        np.testing.assert_equal(pickle.loads(pickle.dumps(roc)).table(), roc.table())
    huge = rocauc.Roc(
        [0, 1, 0], np.array([1, 2, 3], "u8") << np.uint64(62), sample_weight=[1e308, 1, 1e308]
    )
    np.testing.assert_equal(pickle.loads(pickle.dumps(huge)).table(), huge.table())
    stored = pickle.loads((Path(__file__).parents[1] / "data" / "v1-roc.pickle").read_bytes())
    np.testing.assert_equal(stored.table(), ROC.table())


def test_weighted_results_do_not_depend_on_the_route():
    y_true, y_score = patterns.binary(100_000)
    options = {"sample_weight": np.random.default_rng(0).random(len(y_true))}
    roc = rocauc.Roc(y_true, y_score, **options)
    assert roc.auc == pytest.approx(rocauc.score(y_true, y_score, **options), abs=1e-14)
    assert roc.average_precision == rocauc.metrics.average_precision_score(
        y_true, y_score, **options
    )
