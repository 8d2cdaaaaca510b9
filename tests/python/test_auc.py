"""The values of `score` and `multi_class`."""

import numpy as np
import patterns
import pytest
from oracles import pair_auc, rank_auc, tied_rows
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import rocauc

Y_TRUE = [0, 1, 2, 2, 2, 1]
Y_SCORE = [
    [0.6, 0.3, 0.1],
    [0.3, 0.5, 0.2],
    [0.2, 0.5, 0.3],
    [0.1, 0.2, 0.7],
    [0.4, 0.4, 0.2],
    [0.2, 0.3, 0.5],
]


def test_the_worked_examples():
    assert rocauc.score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]) == 0.75
    assert rocauc.multi_class(Y_TRUE, np.ravel(Y_SCORE), 3) == pytest.approx(0.7824, abs=1e-4)


def held_out_probabilities(load):
    features, labels = load(return_X_y=True)
    return labels[1::2], GaussianNB().fit(features[::2], labels[::2]).predict_proba(features[1::2])


def test_a_real_model_on_breast_cancer():
    y_true, proba = held_out_probabilities(load_breast_cancer)
    assert rocauc.score(y_true, proba[:, 1]) == pytest.approx(
        roc_auc_score(y_true, proba[:, 1]), abs=1e-12
    )


@pytest.mark.parametrize("strategy", ["ovr", "ovo"])
@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_a_real_model_on_digits(strategy, average):
    y_true, proba = held_out_probabilities(load_digits)
    expected = roc_auc_score(y_true, proba, multi_class=strategy, average=average)
    assert rocauc.multi_class(y_true, proba, strategy=strategy, average=average) == pytest.approx(
        expected, abs=1e-12
    )


def test_values_equal_pair_counting():
    rng = np.random.default_rng(0)
    for _ in range(200):
        y_true, y_score = tied_rows(rng, 30)
        weights = rng.random(len(y_true)) + 1e-3
        assert rocauc.score(y_true, y_score) == pair_auc(y_true, y_score)
        assert rocauc.score(y_true, y_score, pos_label=0) == pair_auc(1 - y_true, y_score)
        assert rocauc.score(y_true, y_score, sample_weight=weights) == pytest.approx(
            pair_auc(y_true, y_score, weights), abs=1e-14
        )


@pytest.mark.parametrize("shape", patterns.SHAPES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_shape_at_every_thread_count(shape, dtype):
    for rows, positives in [(3000, 0.5), (300_000, 0.4), (300_000, 0.01)]:
        y_true, y_score = patterns.binary(rows, shape, positives=positives, dtype=dtype)
        weights = np.random.default_rng(0).random(rows)
        assert {rocauc.score(y_true, y_score, threads=t) for t in (0, 2, "all")} == {
            rank_auc(y_true, y_score)
        }
        assert (
            len({rocauc.score(y_true, y_score, sample_weight=weights, threads=t) for t in (1, 2)})
            == 1
        )


@pytest.mark.parametrize("weight", [1e308, 1e155, 0.1, 1e-170, 5e-324])
def test_the_scale_of_the_weights_does_not_matter(weight):
    y_true, y_score = patterns.binary(500)
    weights = np.full(500, weight)
    assert rocauc.score(y_true, y_score, sample_weight=weights) == pytest.approx(
        rank_auc(y_true, y_score), abs=1e-12
    )
    assert rocauc.Roc(y_true, y_score, sample_weight=weights).auc == pytest.approx(
        rank_auc(y_true, y_score), abs=1e-12
    )


def test_huge_weights_in_a_weighted_average():
    expected = rocauc.multi_class(Y_TRUE, Y_SCORE, average="weighted")
    assert rocauc.multi_class(
        Y_TRUE, Y_SCORE, average="weighted", sample_weight=[1e308] * 6
    ) == pytest.approx(expected)


def test_a_perfect_ranking_is_exactly_one():
    rng = np.random.default_rng(0)
    for rows in (10, 1000, 50_000):
        y_true, weights = np.arange(rows) % 3, rng.lognormal(sigma=4, size=rows)
        y_score = (y_true == 1) + rng.random(rows)
        for function in (rocauc.score, rocauc.metrics.average_precision_score):
            assert function(y_true == 1, y_score, sample_weight=weights) == 1
        assert (
            rocauc.metrics.roc_auc_score(y_true == 1, y_score, sample_weight=weights, max_fpr=0.3)
            == 1
        )
        assert (
            rocauc.multi_class(y_true, np.eye(3)[y_true], sample_weight=weights, average="weighted")
            == 1
        )


def test_negative_weights_on_positives_can_leave_the_unit_range():
    assert rocauc.score([1, 0, 1], [3, 2, 1], sample_weight=[2, 1, -1]) == 2


def test_class_totals_are_summed_by_class():
    with pytest.warns(rocauc.UndefinedMetricWarning, match="total zero"):
        got = rocauc.multi_class(
            [0, 1, 0, 2], Y_SCORE[:4], average="weighted", sample_weight=[1e16, -1e16, 1, 0]
        )
    assert got == 0


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("rows", "classes"), [(50, 3), (40_000, 5), (3000, 37), (450_000, 3)])
def test_per_class_and_per_pair_values(rows, classes, order):
    y_true, y_score = patterns.multiclass(rows, classes, order=order)
    logits = np.log(y_score).round(2)
    per_class = [rank_auc(y_true == a, logits[:, a]) for a in range(classes)]
    per_pair = np.full((classes, classes), np.nan)
    for a, b in zip(*np.nonzero(1 - np.eye(classes)), strict=True):
        both = (y_true == a) | (y_true == b)
        per_pair[a, b] = rank_auc(y_true[both] == a, logits[both, a])
    for threads in (1, 2):
        options = {"require_probabilities": False, "threads": threads}
        np.testing.assert_array_equal(
            rocauc.multi_class(y_true, logits, average=None, **options), per_class
        )
        np.testing.assert_array_equal(
            rocauc.multi_class(y_true, logits, strategy="ovo", average=None, **options), per_pair
        )
        micro = rocauc.multi_class(y_true, logits, average="micro", **options)
        assert micro == rank_auc(np.eye(classes)[y_true].ravel(), logits.ravel())


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("layout", ["C", "F", "reversed", "every other column"])
def test_a_wide_matrix_of_uneven_classes(dtype, layout):
    rng = np.random.default_rng(0)
    rows, columns = 1500, 1100
    y_true = rng.zipf(1.3, rows) * 37 % columns
    labels = y_true[:, None] == np.arange(columns)
    y_score = (1 / (1 + np.exp(8 - 9 * labels - 4 * rng.normal(size=labels.shape)))).astype(dtype)
    present = np.unique(y_true)
    per_class = np.full(columns, np.nan)
    per_class[present] = [rank_auc(labels[:, a], y_score[:, a]) for a in present]
    arrange = {
        "C": np.ascontiguousarray,
        "F": np.asfortranarray,
        "reversed": lambda matrix: matrix[::-1, ::-1].copy()[::-1, ::-1],
        "every other column": lambda matrix: matrix.repeat(2, axis=1)[:, ::2],
    }[layout]
    for threads in (1, 2):
        options = {"average": None, "threads": threads}
        with pytest.warns(rocauc.UndefinedMetricWarning):
            multilabel = rocauc.metrics.roc_auc_score(arrange(labels), arrange(y_score), **options)
        options |= {"labels": np.arange(columns), "require_probabilities": False}
        with pytest.warns(rocauc.UndefinedMetricWarning):
            ovr = rocauc.multi_class(y_true, arrange(y_score), **options)
        with pytest.warns(rocauc.UndefinedMetricWarning):
            ovo = rocauc.multi_class(y_true, arrange(y_score), strategy="ovo", **options)
        np.testing.assert_array_equal(multilabel, per_class)
        np.testing.assert_array_equal(ovr, per_class)
        for a, b in y_true[:200].reshape(-1, 2):
            both = (y_true == a) | (y_true == b)
            assert a == b or ovo[a, b] == rank_auc(y_true[both] == a, y_score[both, a])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i4"])
@pytest.mark.parametrize(("rows", "classes"), [(9, 3), (70_000, 4), (3000, 70)])
def test_weighted_classes_equal_their_binary_problems(rows, classes, dtype):
    y_true, y_score = patterns.multiclass(rows, classes)
    y_score = (100 * y_score**3).astype(dtype)
    y_score[:, 0], y_score[:, 1] = y_true == 0, y_true != 1
    weights = np.random.default_rng(0).exponential(size=rows) * (np.arange(rows) % 50 != 10)
    options = {"average": None, "sample_weight": weights}
    values = rocauc.multi_class(y_true, y_score, require_probabilities=False, **options)
    expected = [
        roc_auc_score(y_true == a, y_score[:, a], sample_weight=weights) for a in range(classes)
    ]
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-13)
    assert (values[0], values[1]) == (1, 0)
    for scores, threads in [(y_score, 2), (np.asfortranarray(y_score), 1)]:
        options |= {"threads": threads}
        again = rocauc.multi_class(y_true, scores, require_probabilities=False, **options)
        np.testing.assert_array_equal(again, values)
    if classes > 4:
        labels = np.eye(classes)[y_true]
        multilabel = rocauc.metrics.roc_auc_score(labels, y_score, **options)
        np.testing.assert_array_equal(multilabel, values)


@pytest.mark.parametrize("rows", [60, 3000, 40_000])
@pytest.mark.parametrize(
    "kind", ["spread", "tiny", "huge", "heavy", "overwhelming", "two units", "between units"]
)
def test_a_weighted_class_has_the_bits_of_weighted_score(rows, kind):
    rng = np.random.default_rng(rows)
    y_true = rng.permutation(rows) % 6
    labels = y_true[:, None] == np.arange(6)
    y_score = (labels + rng.normal(size=labels.shape)).round(3)
    # Weights of many sizes, so that rounding them to another unit would show.
    weights = rng.random(rows) ** 30
    # A class's unit of weight changes where its total passes 1 / 1.0313.
    change = 1 / 1.0313
    weights *= {
        "spread": 1,
        "tiny": 1e-310,
        "huge": 1e305,
        "heavy": np.where(y_true == 2, 1e6, 1),
        "overwhelming": np.where(y_true == 2, 1e30, 1),
        "two units": change * 1.2 / weights.sum(),
        "between units": change / weights[y_true != 2].sum(),
    }[kind]
    expected = [rocauc.score(labels[:, a], y_score[:, a], sample_weight=weights) for a in range(6)]
    for threads in (1, 2):
        options = {"average": None, "sample_weight": weights, "threads": threads}
        ovr = rocauc.multi_class(y_true, y_score, require_probabilities=False, **options)
        assert ovr.tolist() == expected
        assert rocauc.metrics.roc_auc_score(labels, y_score, **options).tolist() == expected


def test_one_vs_one_of_classes_that_outgrow_the_cache():
    y_true, y_score = patterns.multiclass(450_000, 3)
    found = rocauc.multi_class(y_true, y_score, strategy="ovo", average=None)
    for a, b in zip(*np.nonzero(1 - np.eye(3)), strict=True):
        both = (y_true == a) | (y_true == b)
        assert found[a, b] == rocauc.score(y_true[both] == a, y_score[both, a])


@pytest.mark.parametrize("share", [0.01, 0.24, 0.26, 0.9])
def test_sparse_and_dense_labels(share):
    rng = np.random.default_rng(0)
    labels = (rng.random((20_000, 11)) < share).astype(int)
    y_score = (labels + rng.normal(size=labels.shape)).round(2)
    np.testing.assert_array_equal(
        rocauc.metrics.roc_auc_score(labels, y_score, average=None),
        [rank_auc(*column) for column in zip(labels.T, y_score.T, strict=True)],
    )


def test_a_class_that_is_absent():
    y_true, options = [0, 2, 2, 2, 0, 0], {"labels": [0, 1, 2]}
    with pytest.warns(rocauc.UndefinedMetricWarning):
        assert np.isnan(rocauc.multi_class(y_true, Y_SCORE, **options))
    with pytest.warns(rocauc.UndefinedMetricWarning):
        pairs = rocauc.multi_class(y_true, Y_SCORE, strategy="ovo", average=None, **options)
    assert np.isnan(pairs).sum() == 7
    assert rocauc.multi_class(y_true, Y_SCORE, strategy="ovo", **options) == np.nanmean(pairs)


def test_extremes_that_scikit_learn_still_gets_right():
    y_true, y_score = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
    precision = rocauc.metrics.average_precision_score(y_true, y_score, sample_weight=[5e-324] * 4)
    assert precision == pytest.approx(5 / 6)
    assert rocauc.metrics.roc_auc_score(y_true, y_score, max_fpr=5e-324) == 0.75
    cancelling = rocauc.score(
        [1, 0, 1, 0, 1], [5, 4, 3, 2, 1], sample_weight=[1e17, 1, -1e17, 1, 1]
    )
    assert cancelling == 5e16


@pytest.mark.parametrize(
    "names", [[-3, 0, 7, 8], [-(2**63), 0, 10**6, 2**63 - 1], [0.0, 1.0, 2.0, 3.0]]
)
@pytest.mark.parametrize("strategy", ["ovr", "ovo"])
def test_labels_far_apart_and_rows_sorted_by_label(names, strategy):
    y_true, y_score = patterns.multiclass(50_000, 4)
    order = np.argsort(y_true)
    expected = roc_auc_score(y_true, y_score, multi_class=strategy)
    for rows in (slice(None), order):
        got = rocauc.multi_class(np.array(names)[y_true[rows]], y_score[rows], strategy=strategy)
        assert got == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("rows", [40, 5000, 60_000])
def test_weighted_auc_is_exact_for_whole_weights_and_ignores_the_order_of_rows(rows):
    rng = np.random.default_rng(rows)
    y_true, y_score = rng.integers(2, size=rows), rng.random(rows, "f4")
    counts = rng.integers(5, size=rows)
    repeated = rocauc.score(y_true.repeat(counts), y_score.repeat(counts))
    assert rocauc.score(y_true, y_score, sample_weight=counts) == repeated
    weights, order = rng.exponential(size=rows), rng.permutation(rows)
    shuffled = rocauc.score(
        y_true[order], y_score[order].astype("f8"), sample_weight=weights[order]
    )
    assert rocauc.score(y_true, y_score, sample_weight=weights) == shuffled
