"""`Accumulator` against `score` on all the rows."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import patterns
import polars as pl
import pyarrow as pa
import pytest
from oracles import pair_auc, tied_rows

import rocauc
from rocauc import Accumulator


def gathered(rng, batches, **settings):
    """Accumulates the batches in a random order, through random merges, bytes and pickles."""
    accumulators = [Accumulator(**settings) for _ in range(rng.integers(1, 5))]
    for batch in rng.permutation(len(batches)):
        accumulators[rng.integers(len(accumulators))].update(*batches[batch])
    while len(accumulators) > 1:
        one = accumulators.pop(rng.integers(len(accumulators)))
        one = [one, pickle.loads(pickle.dumps(one)), Accumulator.from_bytes(one.to_bytes())][
            rng.integers(3)
        ]
        accumulators[rng.integers(len(accumulators))].merge(one)
    return accumulators[0]


def cut(rng, *arrays):
    """Cuts the arrays at the same random rows, and gives a tuple of pieces for each batch."""
    edges = np.sort(rng.integers(len(arrays[0]) + 1, size=rng.integers(8)))
    return list(zip(*(np.split(array, edges) for array in arrays), strict=True))


def test_any_batching_gives_the_same_bits():
    rng = np.random.default_rng(0)
    for _ in range(300):
        y_true, y_score = tied_rows(rng)
        y_score = np.round(y_score * 200 - 100)
        types = ["f2", "f4", "f8", "i1", "i8"]
        batches = [
            (y.astype(rng.choice(["?", "i8", "f4"])), s.astype(rng.choice(types)))
            for y, s in cut(rng, y_true, y_score)
        ]
        accumulator = gathered(rng, batches)
        assert (
            accumulator.bounds()
            == (accumulator.score(),) * 2
            == (rocauc.score(y_true, y_score),) * 2
        )
        np.testing.assert_equal(accumulator.roc().table(), rocauc.Roc(y_true, y_score).table())


def test_weighted_and_unweighted_batches_mix():
    rng = np.random.default_rng(1)
    for _ in range(200):
        y_true, y_score = tied_rows(rng)
        scale = rng.choice([1, 1, 1e308])
        batches = [
            (y, s, rng.random(len(y)) * scale if rng.random() < 0.6 else None)
            for y, s in cut(rng, y_true, y_score)
        ]
        weights = np.concatenate([np.ones(len(y)) if w is None else w for y, _, w in batches])
        expected = rocauc.score(y_true, y_score, sample_weight=weights)
        accumulator = gathered(rng, batches)
        assert [accumulator.score(), accumulator.roc().auc] == pytest.approx(
            [expected] * 2, abs=1e-13
        )


@pytest.mark.parametrize(
    ("shape", "dtype"), [("smooth", "f2"), ("smooth", "f4"), ("rounded", "f8"), ("spike", "f8")]
)
def test_large_inputs_through_pooling(shape, dtype):
    rng = np.random.default_rng(2)
    y_true, y_score = patterns.binary(1_500_000, shape, dtype=dtype)
    weights = rng.integers(3, size=len(y_true))
    assert gathered(rng, cut(rng, y_true, y_score)).score() == rocauc.score(y_true, y_score)
    weighted = gathered(rng, cut(rng, y_true, y_score, weights))
    assert weighted.score() == pytest.approx(
        rocauc.score(y_true, y_score, sample_weight=weights), abs=1e-12
    )


def stages(rng, *kinds):
    """Makes 400,000 rows of each kind in turn, so that the state changes how it pools them."""
    make = {
        "few": lambda rows: rng.integers(-150, 150, rows) / 64,
        "thousands": lambda rows: rng.integers(30_000, size=rows) / 4096,
        "too many": lambda rows: rng.integers(300_000, size=rows) / 4096,
        "distinct": lambda rows: rng.normal(size=rows),
        "mostly zero": lambda rows: rng.normal(size=rows) * (rng.random(rows) < 0.03),
    }
    y_score = np.concatenate([make[kind](400_000) for kind in kinds])
    return rng.normal(y_score) > y_score / 2, y_score


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("weighted_share", [0, 0.5])
@pytest.mark.parametrize(
    "kinds",
    [
        ("few", "thousands", "few"),
        ("few", "too many", "few", "mostly zero"),
        ("distinct", *["few"] * 6),
        ("mostly zero", "distinct"),
    ],
    ids="+".join,
)
def test_small_batches_through_every_form_of_the_state(kinds, weighted_share, dtype):
    rng = np.random.default_rng(5)
    y_true, y_score = stages(rng, *kinds)
    y_score, weights = y_score.astype(dtype), np.ones(len(y_true))
    accumulator = Accumulator()
    for rows in np.split(np.arange(len(y_true)), np.sort(rng.integers(len(y_true), size=400))):
        is_weighted = rng.random() < weighted_share
        if is_weighted:
            # Quarters add up exactly in any order.
            weights[rows] = rng.integers(8, size=len(rows)) / 4
        accumulator.update(y_true[rows], y_score[rows], weights[rows] if is_weighted else None)

    expected = rocauc.Roc(y_true, y_score, sample_weight=weights if weighted_share else None)
    for each in (accumulator, pickle.loads(pickle.dumps(accumulator))):
        assert each.score() == pytest.approx(expected.auc, rel=0, abs=1e-13 * weighted_share)
        got, table = each.roc().table(), expected.table()
        assert all(np.array_equal(got[name], table[name]) for name in ("threshold", "tp", "fp"))


@pytest.mark.parametrize("dtype", ["u1", "f8"])
@pytest.mark.parametrize("rows", [3000, 300_000, 1_100_000])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_batch_refused_at_its_last_rows_leaves_no_trace(dtype, rows, is_weighted):
    accumulator, untroubled = Accumulator(), Accumulator()
    y_true, y_score = patterns.binary(rows, dtype=dtype)
    weights = np.random.default_rng(6).random(rows) if is_weighted else None
    third = np.r_[y_true[:-2], 2, y_true[-1]]
    for _ in range(1 + 500_000 // rows):
        for each in (accumulator, untroubled):
            each.update(y_true, y_score, weights)
        with pytest.raises(ValueError, match="more than two labels"):
            accumulator.update(third, y_score, weights)
        with pytest.raises(ValueError, match="Input contains NaN"):
            accumulator.update(y_true, np.r_[y_score[:-1], np.nan], weights)
    assert accumulator.to_bytes() == untroubled.to_bytes()
    assert sys.getsizeof(accumulator) == sys.getsizeof(untroubled)


def test_scores_of_different_types_compare_by_value():
    batches = [
        np.array([2**53 + 1, 2**53, -3]),
        np.array([2.0**53, 0.1, -3]),
        np.array([0.1, 2.0**64], "f4"),
        np.array([2**64 - 1, 0], "u8"),
    ]
    rng = np.random.default_rng(3)
    for _ in range(30):
        labels = [rng.permutation(len(scores)) % 2 for scores in batches]
        accumulator = gathered(rng, list(zip(labels, batches, strict=True)))
        assert accumulator.score() == pair_auc(
            np.concatenate(labels), [v for b in batches for v in b.tolist()]
        )
    with pytest.raises(ValueError, match="no 64-bit type"):
        accumulator.roc()


def test_bounds_hold_the_exact_value():
    rng = np.random.default_rng(4)
    for case in range(400):
        y_true, y_score = tied_rows(rng)
        y_score = (y_score - rng.choice([0, 0.5])) * rng.choice([1, 1e-310, 1e-9, 1.7e308])
        arrays = (y_true, y_score, rng.random(len(y_true)))[: 2 + case % 2]
        accumulator = gathered(rng, cut(rng, *arrays), mantissa_bits=int(rng.choice([0, 1, 4, 52])))
        low, high = accumulator.bounds()
        assert (
            low
            <= rocauc.score(y_true, y_score, sample_weight=arrays[2] if case % 2 else None)
            <= high
        )
        assert low <= accumulator.score() <= high


def test_integers_round_down():
    accumulator = Accumulator(mantissa_bits=8)
    accumulator.update([0, 1], [0, 2**60 - 1])
    assert accumulator.roc().at(threshold=2**60).alerts == 0


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
def test_scores_that_lost_no_bits_are_true_ties(dtype):
    y_true, y_score = patterns.binary(20_000, dtype=dtype)
    y_score[np.random.default_rng(1).random(len(y_score)) < 0.7] = 0
    accumulator = gathered(np.random.default_rng(2), [(y_true, y_score)], mantissa_bits=8)
    low, high = accumulator.bounds()
    assert low <= rocauc.score(y_true, y_score) <= high <= low + (0 if dtype == "u1" else 1e-3)


def test_rounded_thresholds_have_exact_counts_and_tiny_scores_keep_their_order():
    y_true, y_score = patterns.binary(20_000, "margins")
    accumulator = Accumulator(mantissa_bits=8)
    accumulator.update(y_true, y_score * 1e-30)
    point = accumulator.roc().at(alerts=15_000)
    assert point.alerts == (y_score * 1e-30 >= point.threshold).sum()
    assert np.ptp(accumulator.bounds()) < 1e-3


@pytest.mark.parametrize(
    ("dtype", "bits", "limit"),
    [
        ("f2", None, 5e6),
        ("u1", None, 2e6),
        ("f8", 8, 4e6),
        ("f4", None, 6 * 4e6),
        ("f8", None, 12 * 4e6),
    ],
)
def test_the_size_of_the_state(dtype, bits, limit):
    accumulator = Accumulator(mantissa_bits=bits)
    for seed in range(40):
        accumulator.update(*patterns.binary(100_000, dtype=dtype, seed=seed))
        assert sys.getsizeof(accumulator) < limit


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("batch", [5000, 200_000])
@pytest.mark.parametrize(
    "kinds", [("thousands",) * 3, ("few", "distinct"), ("mostly zero", "too many")], ids="+".join
)
def test_pooling_never_takes_more_memory_than_the_rows(kinds, batch, dtype):
    y_true, y_score = stages(np.random.default_rng(8), *kinds)
    y_score, accumulator = y_score.astype(dtype), Accumulator()
    for end in range(batch, len(y_true), batch):
        accumulator.update(y_true[end - batch : end], y_score[end - batch : end])
        assert sys.getsizeof(accumulator) < 1.5 * end * y_score.itemsize


def test_every_float16_fits_in_16_mb():
    rng, accumulator = np.random.default_rng(7), Accumulator()
    every = np.arange(2**16, dtype="u2").view("f2")
    for _ in range(6):
        accumulator.update(rng.random(10**6) < 0.5, rng.choice(every[np.isfinite(every)], 10**6))
        assert sys.getsizeof(accumulator) < 16e6


def test_shapes_and_where():
    y_true, y_score = patterns.binary(2 * 3 * 40)
    ignored = np.arange(len(y_true)) % 7 == 3
    images = [
        np.where(ignored, 255, y_true).reshape(2, 3, 40),
        np.where(ignored, np.nan, y_score).reshape(2, 3, 40),
    ]
    accumulator = Accumulator()
    accumulator.update(np.asfortranarray(images[0]), images[1][..., None], where=images[0] != 255)
    accumulator.update([], [])
    accumulator.update(np.empty((0, 4)), np.empty((0, 4)), where=np.empty((0, 4), bool))
    assert accumulator.score() == rocauc.score(y_true[~ignored], y_score[~ignored])


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda acc: acc.update(["ok"] * 3000, [1] * 2999 + [np.nan]), "Input contains NaN"),
        (lambda acc: acc.update(["ok", "bad", "what"], [1, 2, 3]), "more than two labels"),
        (lambda acc: acc.update(["what"], [1]), "more than two labels: 'ok' and 'what'"),
        (lambda acc: acc.update([0], [1]), "more than two labels"),
        (lambda acc: acc.update(["ok", "what"], [1, 2]), "pos_label=bad is not a valid label"),
        (lambda acc: acc.update(["ok"], [1, 2]), "same shape"),
        (lambda acc: acc.update(np.array(["ok"]), np.zeros(0)), "same shape"),
        (lambda acc: acc.update(np.ones(1), np.zeros(0)), "inconsistent numbers"),
        (lambda acc: acc.update([["ok"] * 2] * 3, np.zeros((2, 3))), "same shape"),
        (lambda acc: acc.update(["ok"], [1], [-1]), "Negative values"),
        (lambda acc: acc.update(["ok"], [1], [np.inf]), "sample_weight contains infinity"),
        (lambda acc: acc.update(["ok"], [1], where=[1]), "where must be boolean"),
        (lambda acc: acc.merge(Accumulator()), "Cannot merge pos_label"),
        (lambda acc: acc.merge(Accumulator(pos_label="bad", mantissa_bits=3)), "mantissa_bits"),
        (lambda acc: acc.update(None, None), "'y_true' parameter"),
        (lambda acc: acc.merge(None), "takes an Accumulator"),
    ],
)
def test_a_refused_call_changes_nothing(call, text):
    accumulator = Accumulator(pos_label="bad")
    accumulator.update(["ok", "bad"], [1, 2])
    before = accumulator.to_bytes()
    with pytest.raises(ValueError, match=text):
        call(accumulator)
    assert accumulator.to_bytes() == before


@pytest.mark.parametrize(
    "settings",
    [{"mantissa_bits": 53}, {"mantissa_bits": -1}, {"pos_label": [1]}, {"pos_label": np.nan}],
)
def test_bad_settings(settings):
    with pytest.raises(ValueError, match=r"mantissa_bits|label"):
        Accumulator(**settings)


def test_undefined_until_both_classes_have_weight():
    accumulator = Accumulator()
    for batch in ([[], []], [[1], [0.5], [0]]):
        accumulator.update(*batch)
        with pytest.warns(rocauc.UndefinedMetricWarning, match="Only one class"):
            assert np.isnan(accumulator.bounds()).all()
    accumulator.update([0], [0.1], [0])
    with pytest.raises(ValueError, match="at least one non-zero"):
        accumulator.score()
    accumulator.update([0], [0.1])
    with pytest.warns(rocauc.UndefinedMetricWarning, match="No positive samples"):
        assert np.isnan(accumulator.score())


def test_threads_share_one_and_it_merges_with_itself():
    y_true, y_score = patterns.binary(400_000, "rounded")
    accumulator = Accumulator()

    def work(start):
        accumulator.update(y_true[start::100], y_score[start::100])
        return accumulator.score()

    with ThreadPoolExecutor(8) as pool:
        assert all(0.7 < auc < 0.8 for auc in pool.map(work, range(100)))
    accumulator.merge(accumulator)
    assert accumulator.score() == rocauc.score(y_true, y_score)
    assert repr(accumulator) == "Accumulator(pos_label=1, mantissa_bits=None, rows=800000)"
    assert (accumulator.pos_label, accumulator.mantissa_bits, accumulator.rows) == (
        1,
        None,
        800_000,
    )


BIG = [2**60, 2**60 + 1, None]


@pytest.mark.parametrize(
    "y_score",
    [
        BIG,
        [*BIG[:2], np.nan],
        pd.array(BIG, "Int64"),
        pl.Series(BIG),
        pa.array(BIG),
        np.ma.array([*BIG[:2], 0], mask=[0, 0, 1]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_a_missing_value_outside_where_changes_nothing(y_score):
    accumulator = Accumulator()
    accumulator.update([0, 1, 0], y_score, where=[True, True, False])
    assert accumulator.score() == 1


def test_a_forgotten_pos_label_is_named_across_batches():
    accumulator = Accumulator()
    accumulator.update(["a"], [1])
    with pytest.raises(ValueError, match=r"pos_label=1 is not a valid label.*\['a' 'b'\]"):
        accumulator.update(["b"], [2])
