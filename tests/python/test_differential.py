"""Seeded inputs, many with several faults at once, against scikit-learn 1.9.1."""

from collections import Counter

import numpy as np
import pytest
import sklearn.metrics as theirs
from oracles import assert_same, outcome

import rocauc
from rocauc import metrics as ours

AVERAGES = ["macro", "weighted", "micro", "samples", None]
ZERO_TOTAL = "reported as 0.0"


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def spoil(rng, array, rate):
    """Gives `array` a NaN, an infinity or a wrong length, each with a chance of about `rate`."""
    for value in (np.nan, np.inf, -np.inf):
        if array.dtype.kind == "f" and array.size and rng.random() < rate / 2:
            array.flat[rng.integers(array.size)] = value
    if rng.random() < rate:
        array = array[: pick(rng, 0, len(array) - 1, len(array) - 1)]
    if array.ndim == 1 and rng.random() < 0.1:
        array = array[:, None]
    return array


def weights(rng, rows, rate):
    if rng.random() < 0.45:
        return None
    values = pick(
        rng,
        rng.random(rows),
        rng.integers(0, 3, rows),
        rng.integers(0, 4, rows) * 0.1,
        rng.integers(-1, 5, rows).astype(float),
        np.where(rng.random(rows) < 0.1, -0.25, 1.0),
        np.zeros(rows) if rng.random() < 0.5 else np.ones(rows),
    )
    return np.c_[values, values] if rng.random() < rate / 3 else spoil(rng, values, rate)


def labels(rng, rows, classes, rate):
    names = pick(
        rng,
        np.arange(9),
        np.arange(9),
        np.arange(9.0),
        np.arange(9) * 2 - 1,
        np.arange(9) + 2,
        np.array([*"abcdefghi"]),
    )
    y_true = names[rng.integers(classes, size=rows)]
    if rng.random() < 0.7:
        y_true[:classes] = names[:classes][:rows]
    if y_true.dtype.kind == "f" and rng.random() < rate:
        y_true[rng.integers(rows)] = 0.5
    return spoil(rng, y_true, rate / 2), names


def scores(rng, *shape):
    return pick(
        rng,
        rng.random(shape),
        rng.integers(1, 4, shape).astype(float),
        rng.integers(1, 9, shape).astype(np.float32),
    )


def binary_case(rng):
    rows, rate = rng.integers(1, 25), pick(rng, 0, 0.1, 0.3)
    y_true, names = labels(rng, rows, pick(rng, 1, 2, 2, 2, 2, 2, 3), rate)
    y_score = scores(rng, rows, pick(rng, 2, 3)) if rng.random() < rate else scores(rng, rows)
    if rng.random() < 0.1:
        y_score = (y_score * 5).astype(int)
    return y_true, spoil(rng, y_score, rate), weights(rng, rows, rate), names


def multiclass_case(rng):
    rows, columns, rate = (
        rng.integers(3, 25),
        pick(rng, 1, 2, 3, 3, 3, 4, 5),
        pick(rng, 0, 0.1, 0.3),
    )
    y_true, names = labels(rng, rows, pick(rng, *[columns] * 5, columns + 1, 2, 1), rate)
    y_score = scores(rng, rows, columns)
    y_score /= y_score.sum(axis=1, keepdims=True)
    if rng.random() < rate:
        y_score[rng.integers(rows), 0] += pick(rng, 0.5, 1.2e-5, 0.9e-5)
    given = pick(rng, None, names[:columns])
    if rng.random() < 2 * rate:
        given = pick(
            rng,
            names[:columns][::-1],
            names[[0, 0, 1]],
            names[1 : columns + 1],
            names[:7],
            names[:0],
        )
    options = {
        "average": "binary"
        if rng.random() < rate / 4
        else pick(rng, *AVERAGES, "macro", "weighted"),
        "labels": given,
        "sample_weight": pick(rng, None, weights(rng, rows, rate), weights(rng, rows, rate)),
    }
    return y_true, spoil(rng, y_score, rate), options


def multilabel_case(rng):
    rows, columns, rate = rng.integers(1, 15), rng.integers(2, 5), pick(rng, 0, 0, 0.2)
    y_true = (rng.random((rows, columns)) < 0.5).astype(pick(rng, int, bool, float))
    if rng.random() < rate:
        y_true = pick(rng, y_true * rng.integers(1, 4, y_true.shape), y_true * 0.5)
    y_score = scores(rng, rows, columns)
    if rng.random() < rate:
        y_score = pick(rng, y_score[:, 0], scores(rng, rows, columns + 1))
    options = {"average": pick(rng, *AVERAGES), "sample_weight": weights(rng, rows, rate)}
    return spoil(rng, y_true, rate / 2), spoil(rng, y_score, rate), options


def cases(count, seed):
    return ((case, np.random.default_rng([seed, case])) for case in range(count))


def kind(result):
    return "value" if result.error is None else str(result.error)[:24]


def reference_of(name, y_true, y_score, **options):
    reference = outcome(getattr(theirs, name), y_true, y_score, **options)
    # scikit-learn's one-vs-one fails on labels of shape (n, 1), so it gets them flat.
    if "too many indices" in str(reference.error) or "unhashable" in str(reference.error):
        return reference_of(name, y_true.ravel(), y_score, **options)
    return reference


def is_documented_difference(name, y_true, y_score, reference):
    """Whether this is a case that docs/scikit-learn.md lists, where scikit-learn goes wrong."""
    if y_true.size == 0 and name != "roc_auc_score":
        return True
    if "At least 2 points" in str(reference.error):  # max_fpr, and negatives with no weight
        return True
    is_multilabel = y_true.ndim == 2 and y_true.shape[1] > 1
    has_other_columns = is_multilabel and y_score.ndim == 2 and y_score.shape[1] != y_true.shape[1]
    # With too many score columns it may get as far as another refusal, or a result, first.
    return has_other_columns and "out of bounds" not in str(reference.error)


def check(name, y_true, y_score, options, case, seen):
    reference = reference_of(name, y_true, y_score, **options)
    result = outcome(getattr(ours, name), y_true, y_score, **options)
    if is_documented_difference(name, y_true, y_score, reference):
        assert isinstance(result.error, ValueError) or np.isnan(result.value).any()
        return
    # An average over no pairs is NaN, and only we say why.
    extra = [ZERO_TOTAL, *["Only one class"] * (options.get("multi_class") == "ovo")]
    assert_same(result, reference, (case, y_true, y_score, options), extra_warnings=extra)
    seen[kind(reference)] += 1


def test_score():
    seen = Counter()
    for case, rng in cases(2500, 1):
        y_true, y_score, weight, _ = binary_case(rng)
        greatest = max(y_true.flat, default=1)
        reference = outcome(theirs.roc_auc_score, y_true, y_score, sample_weight=weight)
        result = outcome(rocauc.score, y_true, y_score, pos_label=greatest, sample_weight=weight)
        assert_same(result, reference, (case, y_true, y_score, weight))
        seen[kind(reference)] += 1
    assert seen["value"] > 800
    assert len(seen) >= 12


@pytest.mark.slow
def test_multi_class():
    seen = Counter()
    for case, rng in cases(3500, 2):
        y_true, y_score, options = multiclass_case(rng)
        strategy = pick(rng, "ovr", "ovr", "ovo")
        reference = reference_of("roc_auc_score", y_true, y_score, multi_class=strategy, **options)
        if isinstance(reference.error, NotImplementedError):
            continue
        flat = (y_score.ravel(), y_score.shape[1]) if case % 2 else (y_score,)
        result = outcome(rocauc.multi_class, y_true, *flat, strategy=strategy, **options)
        extra = [ZERO_TOTAL, *["Only one class"] * (strategy == "ovo")]
        assert_same(
            result, reference, (case, y_true, y_score, strategy, options), extra_warnings=extra
        )
        seen[kind(reference)] += 1
    assert seen["value"] > 800
    assert len(seen) >= 20


def test_roc_auc_score():
    seen = Counter()
    for case, rng in cases(2400, 3):
        if case % 3 == 0:
            y_true, y_score, weight, _ = binary_case(rng)
            options = {"sample_weight": weight}
        else:
            y_true, y_score, options = (multiclass_case if case % 3 == 1 else multilabel_case)(rng)
        options["multi_class"] = pick(rng, *["ovr", "ovo"] * 5, "raise", "all")
        if rng.random() < (0.1 if case % 3 == 1 else 0.4):
            options["max_fpr"] = pick(rng, 0.1, 0.25, 0.5, 0.77, 1, 1.0, 0, 1.5)
        check("roc_auc_score", y_true, y_score, options, case, seen)
    assert seen["value"] > 700


def test_average_precision_score():
    seen = Counter()
    for case, rng in cases(1800, 4):
        if case % 3 == 0:
            y_true, y_score, weight, names = binary_case(rng)
            options = {"sample_weight": weight, "pos_label": pick(rng, 1, *names[:3].tolist())}
        else:
            y_true, y_score, options = (multiclass_case if case % 3 == 1 else multilabel_case)(rng)
            options.pop("labels", None)
            options["pos_label"] = pick(rng, *[1] * 9, 0)
        check("average_precision_score", y_true, y_score, options, case, seen)
    assert seen["value"] > 500


@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve"])
def test_curves(name):
    seen = Counter()
    for case, rng in cases(1800, 5):
        y_true, y_score, weight, names = binary_case(rng)
        options = {
            "sample_weight": weight,
            "pos_label": pick(rng, None, *names[:3].tolist()),
            "drop_intermediate": pick(rng, True, False),
        }
        check(name, y_true, y_score, options, case, seen)
    assert seen["value"] > 500


@pytest.mark.parametrize("name", ["roc_curve", "precision_recall_curve"])
@pytest.mark.parametrize("levels", [7, 5000, 2**40])
def test_long_weighted_curves_keep_the_very_same_points(name, levels):
    rng = np.random.default_rng(levels)
    y_true, y_score = rng.integers(2, size=150_000), rng.integers(levels, size=150_000) / levels
    for weight in (None, rng.integers(0, 3, len(y_true)) * 0.1):
        options = {"sample_weight": weight, "drop_intermediate": True}
        expected = getattr(theirs, name)(y_true, y_score, **options)
        for got, want in zip(
            getattr(ours, name)(y_true, y_score, **options, threads=2), expected, strict=True
        ):
            np.testing.assert_array_equal(got, want)


def test_auc():
    for case, rng in cases(600, 6):
        rows = rng.integers(1, 12)
        x = pick(
            rng, np.sort(rng.random(rows)), -np.sort(rng.integers(5, size=rows)), rng.random(rows)
        )
        x, y = spoil(rng, x, 0.1), spoil(rng, rng.normal(size=rows), 0.1)
        assert_same(outcome(ours.auc, x, y), outcome(theirs.auc, x, y), (case, x, y))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("columns", [3, 9, 17, 200])
def test_row_sums_at_the_edge_of_the_tolerance(dtype, columns):
    verdicts = set()
    for _, rng in cases(150, columns):
        row = rng.dirichlet(np.ones(columns))
        row *= 1 + pick(rng, -1, 1) * 1.001e-5 + rng.normal() * np.finfo(dtype).eps
        y_score = row.astype(dtype)[None]
        passes = np.allclose(1, y_score.sum(axis=1))
        error = outcome(rocauc.multi_class, [0], y_score).error
        assert ("probabilities" not in str(error)) == passes
        verdicts.add(passes)
    assert dtype == np.float64 or verdicts == {True, False}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("roc_auc_score", {"max_fpr": "0.1"}),
        ("roc_auc_score", {"labels": 3}),
        ("roc_auc_score", {"sample_weight": 2.0}),
        ("roc_curve", {"pos_label": [1]}),
        ("roc_curve", {"drop_intermediate": 1}),
        ("precision_recall_curve", {"y_true": "0101"}),
        ("average_precision_score", {"pos_label": None}),
        ("average_precision_score", {"y_score": None}),
    ],
)
def test_arguments_of_the_wrong_type(name, options):
    options = {"y_true": [0, 1], "y_score": [1, 2]} | options
    reference = outcome(getattr(theirs, name), **options)
    assert reference.error
    assert_same(outcome(getattr(ours, name), **options), reference, options)
