"""Each refusal, and that it comes before the next: every step mends the fault that was reported."""

import numpy as np
import pytest

import rocauc

NAN, INF = np.nan, np.inf
Y_TRUE = [0, 1, 2, 2]
ROWS = np.array([[0.6, 0.3, 0.1], [0.3, 0.5, 0.2], [0.2, 0.5, 0.3], [0.1, 0.2, 0.7]])


def walk(function, arguments, steps):
    for text, mend in steps:
        with pytest.raises(ValueError) as caught:  # noqa: PT011
            function(**arguments)
        assert str(caught.value).startswith(text)
        arguments |= mend
    return function(**arguments)


def test_the_order_of_score():
    start = {"y_true": [], "y_score": [], "sample_weight": [NAN], "threads": -1}
    steps = [
        ("threads must be an integer that is not negative", {"threads": 1}),
        ("Found array with 0 sample(s) (shape=(0,))", {"y_true": [2, 3, 4]}),
        ("Found array with 0 sample(s) (shape=(0,))", {"y_score": [INF, NAN]}),
        ("Input contains NaN.", {"y_score": [INF, 1]}),
        ("Input contains infinity or a value too large for dtype('float64').", {"y_score": [2, 1]}),
        ("multi_class must be in ('ovo', 'ovr')", {"y_true": [2, 3, 2]}),
        ("pos_label=1 is not a valid label. It should be one of [2 3]", {"pos_label": 3}),
        (
            "Found input variables with inconsistent numbers of samples: [3, 2, 1]",
            {"y_score": [3, 2, 1], "sample_weight": [INF, NAN, 0]},
        ),
        ("Input sample_weight contains NaN.", {"sample_weight": [INF, 0, 0]}),
        ("Input sample_weight contains infinity", {"sample_weight": [0, 0, 0]}),
        (
            "Sample weights must contain at least one non-zero number.",
            {"sample_weight": [2, 1, -1]},
        ),
        ("x is neither increasing nor decreasing : [0. 2. 2. 1.].", {"sample_weight": [1, 1, 3]}),
    ]
    assert walk(rocauc.score, start, steps) == 0.75


def test_the_order_of_multi_class():
    start = {
        "y_true": [],
        "y_score": [],
        "class_count": 0,
        "average": "binary",
        "threads": -1,
        "strategy": "ovo",
        "labels": [2, 2, 1, 0],
        "sample_weight": [NAN],
    }
    steps = [
        (
            "The 'average' parameter of roc_auc_score must be a str among {'macro', 'micro', "
            "'samples', 'weighted'} or None. Got 'binary' instead.",
            {"average": "micro"},
        ),
        ("threads must be", {"threads": 2}),
        ("class_count must be at least 1.", {"class_count": 2}),
        ("Found array with 0 sample(s) (shape=(0,))", {"y_true": [0, 1]}),
        ("Found array with 0 sample(s) (shape=(0, 2))", {"y_score": [NAN, 1, 1]}),
        ("Input contains NaN.", {"y_score": [1, 1, 1]}),
        ("y_score holds 3 values, which is not a whole number of rows", {"y_score": [1, 1, 1, 1]}),
        (
            "Found input variables with inconsistent numbers of samples: [2, 2, 1]",
            {"sample_weight": [NAN, 1]},
        ),
        (
            "y should be a 1d array, got an array of shape (2, 2) instead.",
            {"class_count": 3, "y_score": [1, 1, 1]},
        ),
        ("Target scores need to be probabilities", {"y_score": ROWS.ravel()}),
        (
            "average must be one of ('macro', 'weighted', None) for multiclass problems",
            {"average": "macro"},
        ),
        ("Parameter 'labels' must be unique", {"labels": [4, 3, 2, 1]}),
        ("Parameter 'labels' must be ordered", {"labels": [1, 2, 3, 4]}),
        (
            "Number of given labels, 4, not equal to the number of columns in 'y_score', 3",
            {"labels": [1, 2, 3]},
        ),
        ("'y_true' contains labels not in parameter 'labels'", {"labels": None}),
        ("Number of classes in y_true not equal to the number of columns", {"y_true": [0, 1, 2]}),
        ("sample_weight is not supported for multiclass one-vs-one", {"strategy": "ovr"}),
        (
            "Found input variables with inconsistent numbers of samples: [3, 4, 2]",
            {"y_true": Y_TRUE, "sample_weight": [NAN, 0, 0, 0]},
        ),
        ("Input sample_weight contains NaN.", {"sample_weight": [0, 0, 0, 0]}),
        (
            "Sample weights must contain at least one non-zero number.",
            {"sample_weight": [1, 1, 2, -1]},
        ),
        ("x is neither increasing nor decreasing", {"sample_weight": None}),
    ]
    assert walk(rocauc.multi_class, start, steps) == pytest.approx(17 / 18)


def test_the_last_refusals_of_one_vs_one():
    columns = 2**16 + 1
    start = {
        "y_true": [0, 0],
        "y_score": np.full((1, columns), 1 / columns),
        "labels": np.arange(columns),
        "strategy": "ovo",
        "average": "weighted",
    }
    steps = [
        ("Found input variables with inconsistent numbers of samples: [2, 1]", {"y_true": [0]}),
        (
            "class_count=65537 makes more one-vs-one pairs",
            {"y_score": ROWS[:1], "labels": [0, 1, 2]},
        ),
        ("Weights sum to zero, can't be normalized", {"y_true": [0, 2], "y_score": ROWS[::3]}),
    ]
    assert walk(rocauc.multi_class, start, steps) == 1
    with pytest.raises(ZeroDivisionError):
        rocauc.multi_class([0], ROWS[:1], labels=[0, 1, 2], strategy="ovo", average="weighted")


def test_one_class_is_nan_before_lengths_and_weights_are_looked_at():
    with pytest.warns(rocauc.UndefinedMetricWarning):
        assert np.isnan(rocauc.score([5, 5], [1], sample_weight=[NAN] * 3))
    for columns in (1, 2):
        with pytest.warns(rocauc.UndefinedMetricWarning):
            assert np.isnan(
                rocauc.multi_class([5] * 3, [7, 8], columns, labels=[], sample_weight=[])
            )


def test_one_column_is_scored_without_reading_the_other_options():
    assert (
        rocauc.multi_class([4, 9, 4], [1, 3, 2], 1, strategy="ovo", average="micro", labels=[]) == 1
    )


@pytest.mark.parametrize("rows", [10, 1000, 200_000])
@pytest.mark.parametrize("positives", [2, 100])
def test_a_fault_in_any_row_is_found(rows, positives):
    y_true, y_score = (np.arange(rows) % positives == 0).astype(float), np.arange(float(rows))
    for row in (2, rows // 2, rows - 2):
        for array, value, text in [
            (y_score, NAN, "NaN"),
            (y_true, 2, "multi_class"),
            (y_true, 0.5, "continuous"),
        ]:
            kept, array[row] = array[row], value
            for weights in (None, np.arange(rows) != row):
                with pytest.raises(ValueError, match=text):
                    rocauc.score(y_true, y_score, sample_weight=weights, threads=2)
            array[row] = kept


def test_the_lowest_failing_class_is_reported_at_any_thread_count():
    rng = np.random.default_rng(0)
    y_true, y_score = rng.integers(8, size=40_000), rng.dirichlet(np.ones(8), 40_000)
    weights = np.where(y_true == 0, -0.01, 1)  # Class 0 has no negative weight among its negatives.
    with pytest.raises(ValueError, match="neither increasing") as expected:
        rocauc.score(y_true == 1, y_score[:, 1], sample_weight=weights)
    for threads in (1, 2, 2, 2):
        with pytest.raises(ValueError, match="neither increasing") as caught:
            rocauc.multi_class(y_true, y_score, sample_weight=weights, threads=threads)
        assert str(caught.value) == str(expected.value)


@pytest.mark.parametrize("value", [NAN, INF, -INF])
def test_a_bad_score_is_found_in_a_column_that_is_never_ranked(value):
    y_score = np.c_[ROWS, [0, 0, value, 0]]
    with pytest.raises(ValueError, match="Input contains"):
        rocauc.multi_class(Y_TRUE, y_score, labels=range(4), strategy="ovo")
