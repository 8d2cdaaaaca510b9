"""`by_group` against `score` on each group."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from oracles import outcome

import rocauc


def check(y_true, y_score, ids, weights):
    groups = rocauc.by_group(y_true, y_score, ids, sample_weight=weights)
    order = np.argsort(ids, kind="stable")
    distinct, starts = np.unique(ids[order], return_index=True)
    each = np.ones(len(ids)) if weights is None else weights
    expected = []
    for rows in np.split(order, starts[1:]):
        options = {} if weights is None else {"sample_weight": weights[rows]}
        auc = outcome(rocauc.score, y_true[rows], y_score[rows], **options).value
        expected.append(
            [
                np.nan if auc is None else auc,
                each[rows] @ y_true[rows],
                each[rows] @ (1 - y_true[rows]),
            ]
        )
    auc, positives, negatives = np.transpose(expected)

    np.testing.assert_array_equal(groups.groups, distinct, strict=True)
    np.testing.assert_array_equal(groups.auc, auc)
    np.testing.assert_allclose([groups.positives, groups.negatives], [positives, negatives])
    np.testing.assert_array_equal(
        rocauc.by_group(y_true, y_score, ids, sample_weight=weights, threads=2).auc, auc
    )
    scored = ~np.isnan(auc)
    assert len(groups) == len(groups._replace(auc=auc)) == len(distinct)
    assert groups.skipped == (~scored).sum()
    by_name = {
        "rows": positives + negatives,
        "uniform": auc * 0 + 1,
        "positives": positives,
        "pairs": positives * negatives,
    }
    for weighting, shares in by_name.items() if scored.any() else ():
        assert groups.mean(weighting) == pytest.approx(
            np.average(auc[scored], weights=shares[scored]), abs=1e-12
        )


def rows(rng, count, groups):
    y_true = rng.integers(2, size=count)
    y_score = rng.choice([3, 1000]) * (rng.random(count) + y_true / 2)
    ids = (
        rng.integers(-(2**62), 2**62, groups)
        if rng.random() < 0.5
        else np.arange(groups, dtype=rng.choice(["i4", "u8", "f8"]))
    )
    weights = rng.integers(3, size=count) * rng.random(count) + (np.arange(count) == 0)
    return y_true, y_score.astype(rng.choice(["i4", "f4", "f8"])), rng.choice(ids, count), weights


def test_small_inputs():
    rng = np.random.default_rng(0)
    for case in range(300):
        *data, weights = rows(rng, rng.integers(1, 400), rng.choice([1, 3, 30, 300]))
        check(*data, weights if case % 2 else None)


@pytest.mark.parametrize(
    ("count", "groups"), [(300_000, 2), (200_000, 10), (140_000, 500), (40_000, 15_000)]
)
def test_large_inputs(count, groups):
    *data, weights = rows(np.random.default_rng(groups), count, groups)
    check(*data, None)
    check(*data, weights)


def test_large_groups_among_small_ones():
    rng = np.random.default_rng(0)
    y_true, y_score, _, weights = rows(rng, 250_000, 1)
    ids = np.minimum(rng.zipf(1.5, len(y_true)), 300)
    y_true[ids == 2] = 1
    check(y_true, y_score, ids, None)
    check(y_true, y_score, ids, weights)


def test_a_mean_of_nothing_is_undefined():
    groups = rocauc.by_group([0, 1], [1, 2], [1, 2])
    assert repr(groups) == "Groups(0 scored, 2 skipped)"
    with pytest.warns(rocauc.UndefinedMetricWarning, match="No group has both"):
        assert np.isnan(groups.mean())


def test_refusals():
    with pytest.raises(ValueError, match=r"inconsistent numbers of samples: \[2, 2, 3\]"):
        rocauc.by_group([0, 1], [1, 2], [1, 2, 3])
    with pytest.raises(ValueError, match="Input contains NaN"):
        rocauc.by_group([1, 1], [1, np.nan], [1, 2])
    with pytest.raises(ValueError, match="one of 'rows', 'uniform', 'positives', 'pairs'"):
        rocauc.by_group([0, 1], [1, 2], [1, 1]).mean("users")


def test_groups_are_a_sequence_of_rows():
    found = rocauc.by_group([0, 1, 1, 0, 1, 0], [1, 2, 3, 4, 6, 5], [*"aabbcc"])
    expected = [("a", 1, 1, 1), ("b", 0, 1, 1), ("c", 1, 1, 1)]
    assert list(found) == list(reversed(found))[::-1] == found[:] == expected
    assert (len(found), found[-1].group, found[1] in found) == (3, "c", True)
    assert list(found._asdict()) == ["groups", "auc", "positives", "negatives"]
    assert found._make(found._asdict().values()) == found
    assert found._replace(auc=np.zeros(3)).mean() == 0
    for copied in (pickle.loads(pickle.dumps(found)), copy.deepcopy(found)):
        assert list(copied) == expected
        assert (copied == found, copied != found) == (True, False)
    assert (found.index(found[2]), found.count(found[0]), type(found[0].auc)) == (2, 1, float)
    with pytest.raises(TypeError):
        found[found.auc > 0.5]


SIZES = ["small", "medium", "large"]


@pytest.mark.parametrize(
    "ordered",
    [
        lambda values: pd.Categorical(values, SIZES, ordered=True),
        lambda values: pl.Series(values, dtype=pl.Enum(SIZES)),
    ],
)
def test_ordered_categories_keep_their_order(ordered):
    ids = ordered(["large", "large", "small", "small", "medium", "medium"])
    found = rocauc.by_group([0, 1] * 3, [1, 2, 2, 1, 3, 3], ids)
    assert [each[:2] for each in found] == [("small", 0), ("medium", 0.5), ("large", 1)]
