"""`by_column`, and `by_group` with several keys."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics

import rocauc
from rocauc import metrics


def one_by_one(y_true, y_score, weights, where):
    rows, width = y_score.shape
    labels, amounts, masks = (
        np.broadcast_to(
            np.reshape(np.ones(rows) if each is None else each, (rows, -1)), (rows, width)
        )
        for each in (y_true, weights, where)
    )
    for at in range(width):
        y, s, w = (each[masks[:, at] == 1, at] for each in (labels, y_score, amounts))
        auc = rocauc.score(y, s, sample_weight=w) if len(set(y)) == 2 else np.nan
        yield auc, w[y == 1].sum(), w[y != 1].sum()


@pytest.mark.parametrize("seed", range(60))
def test_each_column_is_what_score_gives(seed):
    rng = np.random.default_rng(seed)
    rows, width = [(5, 3), (300, 1), (1000, 37), (2100, 16), (101_000, 3)][seed % 5]

    def shaped(make, may_lack=True):
        shape = [(rows,), (rows, width), None][rng.integers(2 + may_lack)]
        return None if shape is None else np.asarray(make(shape), order=rng.choice(["C", "F"]))

    share, dtype = rng.choice([0.02, 0.5]), rng.choice(["f8", "f4", "f2", "i8", "u8", "u4", "i2"])
    y_true = shaped(
        lambda shape: (rng.random(shape) < share).astype(rng.choice(["?", "i8", "f4"])), False
    )
    weights = shaped(lambda shape: rng.integers(1, 5, shape))
    where = shaped(lambda shape: (rng.random(shape) < 0.8) | (seed % 5 == 0))
    y_score = np.asarray(rng.random((rows, width)) * 300, dtype, order=rng.choice(["C", "C", "F"]))
    if where is not None and y_score.dtype.kind == "f":
        y_score[~where] = np.nan
    expected = np.transpose(list(one_by_one(y_true, y_score, weights, where)))
    options = {"sample_weight": weights, "where": where, "threads": 1 + seed % 2}
    for scores in (y_score, dict(enumerate(y_score.T))):
        found = rocauc.by_column(y_true, scores, **options)
        assert found.groups.tolist() == list(range(width))
        np.testing.assert_equal(np.array([found.auc, found.positives, found.negatives]), expected)


def test_the_mean_is_the_macro_average():
    rng = np.random.default_rng(0)
    y_true, y_score = rng.random((900, 40)) < rng.random(40), rng.random((900, 40))
    expected = sklearn.metrics.roc_auc_score(y_true, y_score)
    found = pickle.loads(pickle.dumps(rocauc.by_column(y_true, y_score)))
    assert found.mean() == found._replace(groups=None).mean() == pytest.approx(expected, abs=1e-15)
    assert found.mean() == metrics.roc_auc_score(y_true, y_score)
    assert list(found.table()) == ["column", "auc", "positives", "negatives"]


def test_columns_of_different_types_each_keep_their_order():
    grades = pd.Categorical(["mid", "high", "low"], ["low", "mid", "high"], ordered=True)
    frame = pd.DataFrame({"id": 2**60 + np.array([1, 2, 0]), "p": [0.1, 0.2, 0.3], "grade": grades})
    frame["day"] = pd.to_datetime(["2026-01-02", "2026-01-01", "2026-01-03"])
    for table in (frame, dict(frame)):
        found = pl.DataFrame(rocauc.by_column(["n", "y", "n"], table, pos_label="y").table())
        assert dict(found["column", "auc"].rows()) == {"id": 1, "p": 0.5, "grade": 1, "day": 0}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_tables_are_matched_by_name(make):
    y_true = make({"a": [0, 1, None, 0], "b": [1, None, 0, 0]})
    y_score = make({"b": [2, 9, 1, 3], "a": [1, 2, 9, 1]})
    where = make({"b": [True, False, True, True], "a": [True, True, False, True]})
    found = rocauc.by_column(y_true, y_score, where=where)
    assert (found.groups.tolist(), found.auc.tolist()) == (["a", "b"], [1, 0.5])
    by_scores = rocauc.by_column([0, 1, 0, 0], y_score[["a", "b"]], where=where)
    np.testing.assert_equal(by_scores.auc, [1, np.nan])


@pytest.mark.parametrize(
    ("y_true", "y_score", "text"),
    [
        (
            [0, 1],
            pd.DataFrame({"a": [1.0, 2], "b": [1, np.nan]}),
            "In column 'b': Input contains NaN",
        ),
        ([0, 1], pl.DataFrame({"a": [1, 2], "b": [1, None]}), "In column 'b': Input contains NaN"),
        ([0, 1], {"a": [1, 2], "b": ["x", "y"]}, "In column 'b': dtype='numeric'"),
        ([0, 1] * 9000, np.tile([1, 2, np.inf], (18_000, 1)), "In column 2: Input contains inf"),
        (pd.DataFrame({"a": [0, 1], "b": [0, 2]}), np.eye(2), "In column 'b': pos_label=1"),
        ([0, 1, 2], np.eye(3), "^y_true has more than two labels"),
        (np.eye(3)[:, :2], np.eye(3), "y_true must be one column, or the 3"),
        ([0, 1], np.eye(3), "inconsistent numbers"),
        ([0, 1], {"a": [1, 2], "b": [1]}, "inconsistent numbers"),
        ([0, 1], {}, "0 sample"),
    ],
)
def test_refusals_name_the_column(y_true, y_score, text):
    with pytest.raises(ValueError, match=text):
        rocauc.by_column(y_true, y_score)


@pytest.mark.parametrize("seed", range(12))
def test_several_keys(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([50, 30_000]))
    kinds = [
        lambda: rng.integers(-3, 3, rows),
        lambda: rng.choice([-(2**63), 0, 2**63 - 1], rows),
        lambda: rng.choice([0, 16 * rows - 1], rows),
        lambda: rng.choice([0.5, -1e300, 2], rows),
        lambda: rng.choice(["x", "yy", ""], rows),
    ]
    picks = [2] * 7 if seed < 2 else rng.integers(len(kinds), size=rng.integers(2, 5))
    keys = pd.DataFrame({f"k{at}": kinds[kind]() for at, kind in enumerate(picks)})
    y_true, y_score = rng.integers(2, size=rows), rng.random(rows)
    grouped = keys.groupby(list(keys))
    expected = rocauc.by_group(y_true, y_score, grouped.ngroup())
    for groups in (keys, dict(keys), pl.from_pandas(keys)):
        found = rocauc.by_group(y_true, y_score, groups)
        assert found.groups.tolist() == grouped.size().index.tolist()
        np.testing.assert_equal([row[1:] for row in found], [row[1:] for row in expected])
        assert list(pl.DataFrame(found.table()).columns) == [*keys, "auc", "positives", "negatives"]


def test_the_names_of_keys():
    rows = [0, 1], [1, 2]
    for groups, names in [
        ([5, 5], ["group"]),
        (pd.Series([5, 5]), ["group"]),
        (pl.Series("day", [5, 5]), ["day"]),
        (pd.DataFrame({"day": [5, 5]}), ["day"]),
        (np.ones((2, 2)), ["group_0", "group_1"]),
    ]:
        assert list(rocauc.by_group(*rows, groups).table())[:-3] == names
    with pytest.raises(ValueError, match="named 'auc'"):
        rocauc.by_group(*rows, {"auc": [1, 1]}).table()
    with pytest.raises(ValueError, match="different orders"):
        rocauc.by_group(pd.Series([0, 1]), [1, 2], {"a": pd.Series([1, 2], index=[1, 0])})


def test_every_argument_may_be_a_dict_that_is_matched_by_name():
    rng = np.random.default_rng(0)
    known, hot = rng.random((2, 2, 90)) < [[[0.8]], [[0.5]]]
    y, (s, w) = np.where(known, hot, np.nan), rng.random((2, 2, 90))
    expected = rocauc.by_column(y.T, s.T, sample_weight=w.T, where=known.T).auc
    y_true = {"a": pd.array(y[0], "Int8"), "b": y[1]}
    y_score, weights, where = ({"b": each[1], "a": each[0]} for each in (s, w, known))
    found = rocauc.by_column(y_true, y_score, sample_weight=weights, where=where)
    assert dict(zip(found.groups, found.auc, strict=True)) == {"a": expected[0], "b": expected[1]}
    for wrong in ({"a": y[0], "b": y[1][1:]}, {}):
        with pytest.raises(ValueError, match="inconsistent numbers"):
            rocauc.by_column(wrong, y_score, where=where)
