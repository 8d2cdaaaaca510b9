"""`where=` gives what leaving the rows out beforehand gives, and never looks at them."""

import numpy as np
import pandas as pd
import patterns
import polars as pl
import pytest

import rocauc


def accumulated(y_true, y_score, sample_weight=None, **options):
    accumulator = rocauc.Accumulator()
    accumulator.update(y_true, y_score, sample_weight, **options)
    return accumulator.score(), accumulator.rows


def spoiled(array, where, junk=np.nan):
    return np.where(where.reshape(-1, *[1] * (array.ndim - 1)), array, junk)


@pytest.mark.parametrize("share", [0.02, 0.5, 0.999, 1])
@pytest.mark.parametrize("rows", [400, 140_000])
def test_binary_calls(rows, share):
    rng = np.random.default_rng(rows)
    y_true, y_score = patterns.binary(rows)
    where, weights, ids = rng.random(rows) < share, rng.random(rows), rng.integers(9, size=rows)
    # A whole stretch without a kept row.
    where[60_000:135_000] = share == 1
    calls = [
        lambda y, s, w, g, **o: rocauc.score(y, s, **o),
        lambda y, s, w, g, **o: rocauc.score(y[:, None], s[::-1][::-1], sample_weight=w, **o),
        lambda y, s, w, g, **o: rocauc.Roc(y, s, sample_weight=w, **o).table(),
        lambda y, s, w, g, **o: rocauc.compare(y, s, w, threads=2, **o),
        lambda y, s, w, g, **o: tuple(rocauc.by_group(y, s, g, sample_weight=w, **o)),
        lambda y, s, w, g, **o: rocauc.by_group(y, s, {"a": g, "b": g // 2}, **o).table(),
        lambda y, s, w, g, **o: tuple(rocauc.by_column(y, np.c_[s, w, g], **o)),
        lambda y, s, w, g, **o: accumulated(y, s, w, **o),
    ]
    arrays = y_true, y_score, weights, ids.astype(float)
    junk = [spoiled(y_true, where, 7), *(spoiled(each, where) for each in arrays[1:])]
    for call in calls:
        np.testing.assert_equal(call(*junk, where=where), call(*(each[where] for each in arrays)))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"strategy": "ovo"},
        {"average": "micro"},
        {"from_logits": True},
        {"require_probabilities": False},
    ],
)
def test_multi_class(options, order):
    y_true, y_score = patterns.multiclass(70_000, 4)
    where = np.random.default_rng(0).random(len(y_true)) < 0.6
    labels, scores = spoiled(y_true, where, -100), np.asarray(spoiled(y_score, where), order=order)
    expected = rocauc.multi_class(y_true[where], y_score[where], **options)
    assert rocauc.multi_class(labels, scores, where=where, **options) == expected
    assert rocauc.multi_class(labels, scores.ravel(), 4, where=where, **options) == expected


@pytest.mark.parametrize(
    "y_true",
    [
        ["no", None, "yes", "what", "no"],
        ["no", 3.5, "yes", [1], "no"],
        pd.Series(["no", None, "yes", 7, "no"], dtype="category"),
        pd.Series(["no", None, "yes", "?", "no"], dtype="string"),
        pl.Series(["no", None, "yes", "?", "no"], dtype=pl.Categorical),
        np.ma.array(["no", "", "yes", "?", "no"], mask=[0, 1, 0, 0, 0]),
    ],
    ids=range(6),
)
@pytest.mark.parametrize(
    "y_score",
    [[1, None, 3, "n/a", 4], pd.array([1, None, 3, 0, 4]), np.array([1, "NaT", 3, 0, 4], "m8[s]")],
    ids=range(3),
)
def test_what_is_left_out_may_be_anything(y_true, y_score):
    where = [True, False, True, False, True]
    assert rocauc.score(y_true, y_score, pos_label="yes", where=where) == 0.5


def test_names_are_matched_with_the_labels_that_are_kept():
    y_true = ["c", "?", "a", "b"]
    y_score = pd.DataFrame(np.eye(3)[[0, 0, 2, 1]], columns=[*"cba"])
    assert rocauc.multi_class(y_true, y_score, where=np.array(y_true) != "?") == 1


@pytest.mark.parametrize(
    ("where", "text"),
    [
        (np.array([1, 0, 1]), "where must be boolean. Got int64"),
        ([True, False], "inconsistent numbers of samples"),
        (np.ones((3, 2), bool), "where must be one column"),
        (pl.Series([True, None, True]), "where has missing values"),
        (np.zeros(3, bool), "0 sample"),
        (True, "'where' parameter"),
        (pd.Series([True, False, True], index=[2, 1, 0]), "different orders"),
    ],
)
def test_bad_masks(where, text):
    with pytest.raises(ValueError, match=text):
        rocauc.score(pd.Series([0, 1, 1]), [1, 2, 3], where=where)


def test_reports_speak_of_the_rows_that_are_kept():
    with pytest.warns(rocauc.UndefinedMetricWarning, match="Every label is 0"):
        rocauc.score([1, 0, 0], [1, 2, 3], where=[False, True, True])
    logits = np.array([[0, 1, 2], [0, 1, 2], [-np.inf] * 3])
    with pytest.raises(ValueError, match="row 2 is"):
        rocauc.multi_class([0, 1, 2], logits, from_logits=True, where=[False, True, True])
