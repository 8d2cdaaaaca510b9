"""However the rows were batched or merged, the result is that of one call on all of them."""

import pickle
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import patterns
import polars as pl
import pytest

import rocauc
from rocauc import Accumulator, ColumnAccumulator, MultiClassAccumulator

DATA = Path(__file__).parents[1] / "data"


def collected(rng, make, arrays, where):
    """Spreads random batches over three accumulators, and merges them through their bytes."""
    parts = [make() for _ in range(3)]
    for rows in np.split(np.arange(len(where)), np.sort(rng.integers(len(where), size=12))):
        batch = (None if each is None else each[rows] for each in arrays)
        parts[rng.integers(3)].update(*batch, where=where[rows])
    parts[0].merge(pickle.loads(pickle.dumps(parts[1])))
    parts[0].merge(type(parts[2]).from_bytes(parts[2].to_bytes()))
    return parts[0]


@pytest.mark.parametrize("seed", range(24))
def test_classes_equal_multi_class(seed):
    rng = np.random.default_rng(seed)
    rows, classes = [(200, 3), (3000, 40), (150_000, 4)][seed % 3]
    y_true, y_score = patterns.multiclass(rows, classes, seed=seed)
    options = [{}, {"from_logits": True}, {"require_probabilities": False}][rng.integers(3)]
    if options:
        y_score = np.log(y_score).astype(rng.choice(["f2", "f4"]), order=rng.choice(["C", "F"]))
    labels = [
        np.arange(classes),
        3 * np.arange(classes) - 5,
        np.array([f"c{c:02}" for c in range(classes)]),
    ][rng.integers(3)]
    weights, where = rng.random(rows) if seed % 2 else None, rng.random(rows) < 0.9
    arrays = labels[y_true], y_score, weights
    accumulator = collected(rng, lambda: MultiClassAccumulator(labels, **options), arrays, where)
    assert accumulator.rows == where.sum()
    for average in ("macro", "weighted", "micro", None):
        expected = rocauc.multi_class(
            *arrays[:2], sample_weight=weights, where=where, average=average, **options
        )
        np.testing.assert_allclose(accumulator.score(average), expected, rtol=1e-12 * (seed % 2))
    assert accumulator.roc(labels[1]).auc == pytest.approx(expected[1], abs=1e-12)


@pytest.mark.parametrize("seed", range(24))
def test_columns_equal_by_column(seed):
    rng = np.random.default_rng(seed)
    rows, width = [(30, 3), (3000, 40), (150_000, 2)][seed % 3]

    def shape():
        return [(rows,), (rows, width)][rng.integers(2)]

    y_true, where = rng.random(shape()) < rng.choice([0.02, 0.5]), rng.random(shape()) < 0.8
    y_score = (rng.random((rows, width)) * 100).astype(rng.choice(["f8", "f2", "i2"]))
    weights = rng.integers(4, size=shape()) if seed % 2 else None
    got = collected(rng, ColumnAccumulator, (y_true, y_score, weights), where).groups()
    expected = rocauc.by_column(y_true, y_score, sample_weight=weights, where=where)
    np.testing.assert_allclose(got[:], expected[:], rtol=1e-12 * (seed % 2))
    assert got.positives.dtype == expected.positives.dtype
    assert list(got.table()) == list(expected.table())


def test_tables_are_matched_by_name_in_every_batch():
    classes = MultiClassAccumulator(["a", "b", "c"])
    classes.update(["a"], pd.DataFrame({"c": [0.1], "a": [0.7], "b": [0.2]}))
    classes.update(
        pl.Series(["b", "c"]), pl.DataFrame({"b": [0.6, 0.1], "c": [0.2, 0.8], "a": [0.2, 0.1]})
    )
    assert classes.score() == 1

    first, second = ColumnAccumulator(pos_label="y"), ColumnAccumulator(pos_label="y")
    first.update(["n"], {"up": [1], "down": [2]})
    second.update(["y"], pd.DataFrame({"down": [1], "up": [2]}))
    first.merge(second)
    assert (first.groups().groups.tolist(), first.groups().auc.tolist()) == (["up", "down"], [1, 0])
    with pytest.raises(ValueError, match="same names as before"):
        first.update(["y"], {"up": [1], "left": [2]})
    with pytest.raises(ValueError, match="'up', 'down'"):
        first.roc("left")


def spoiled(array, value):
    """Copies a matrix, and puts `value` in its last cell."""
    array = np.array(array, float)
    array[-1, -1] = value
    return array


@pytest.mark.parametrize("earlier_rows", [0, 50, 40_000])
def test_a_batch_that_is_refused_in_its_last_column_changes_none(earlier_rows):
    y_true, y_score = patterns.multiclass(600, 4)
    hot, columns, classes = np.eye(4)[y_true], ColumnAccumulator(), MultiClassAccumulator(4)
    if earlier_rows:
        earlier = np.random.default_rng(0).integers(600, size=earlier_rows)
        columns.update(hot[earlier], y_score[earlier])
        classes.update(y_true[earlier], y_score[earlier])
    for accumulator, arguments, text in [
        (columns, (hot, spoiled(y_score, np.nan)), "In column 3: Input contains NaN"),
        (columns, (hot, spoiled(y_score, np.inf).astype("f4"), np.full(600, 1e308)), "In column 3"),
        (columns, (spoiled(hot, 2), y_score), "In column 3"),
        (columns, (hot, y_score, spoiled(hot, -1)), "In column 3: Negative"),
        (classes, (y_true, spoiled(y_score, np.nan)), "Input contains NaN"),
        (classes, (y_true, spoiled(y_score, 2)), "need to be probabilities"),
        (classes, (y_true + 1, y_score), "labels not in"),
        (classes, (y_true, y_score[:, :3]), "Number of given labels"),
        (classes, (y_true, y_score[:, 0]), "shape"),
        (classes, (y_true, y_score, -np.ones(600)), "Negative"),
    ]:
        before = accumulator.to_bytes()
        with pytest.raises(ValueError, match=text):
            accumulator.update(*arguments)
        assert accumulator.to_bytes() == before


def test_a_merge_that_is_refused_in_its_last_column_changes_none():
    ours, theirs = ColumnAccumulator(), ColumnAccumulator()
    ours.update([[0, 0]], [[1, 2]])
    theirs.update([[1, -1]], [[1, 2]])
    before = ours.to_bytes()
    for other, text in [
        (theirs, "In column 1"),
        (ColumnAccumulator(mantissa_bits=3), "mantissa_bits"),
        (Accumulator(), "takes a ColumnAccumulator"),
    ]:
        with pytest.raises(ValueError, match=text):
            ours.merge(other)
    assert ours.to_bytes() == before
    with pytest.raises(ValueError, match="from_logits"):
        MultiClassAccumulator(3).merge(MultiClassAccumulator(3, from_logits=True))


def test_huge_weights_may_come_before_or_after_ordinary_ones():
    y_true, y_score, weights = (
        np.array([0, 1, 0, 1]),
        np.c_[[1, 2, 4, 3]],
        np.array([1e280, 1, 1e300, 3]),
    )
    expected = rocauc.by_column(y_true, y_score, sample_weight=weights)
    for halves in ([[0, 1], [2, 3]], [[2, 3], [0, 1]]):
        accumulator = ColumnAccumulator()
        for rows in halves:
            accumulator.update(y_true[rows], y_score[rows], weights[rows])
        np.testing.assert_allclose(accumulator.groups()[2:], expected[2:], rtol=1e-15)


def test_absent_classes_and_advice():
    accumulator = MultiClassAccumulator(["a", "b", "c"])
    with pytest.warns(rocauc.UndefinedMetricWarning):
        assert np.isnan(accumulator.score("weighted"))
    accumulator.update(["a", "b"], np.eye(3)[:2])
    with pytest.warns(rocauc.UndefinedMetricWarning, match="'c'"):
        np.testing.assert_equal([accumulator.score(), accumulator.score("weighted")], [np.nan, 1])
    with pytest.raises(ValueError, match="make the accumulator with from_logits=True"):
        accumulator.update(["a", "b"], [[3, -1, 2], [0, 5, 9]])
    for labels, text in [(1, "at least two"), ([2, 1], "ordered"), (["a", "a"], "unique")]:
        with pytest.raises(ValueError, match=text):
            MultiClassAccumulator(labels)


@pytest.mark.parametrize(
    "make", [Accumulator, ColumnAccumulator, lambda **o: MultiClassAccumulator(2, **o)]
)
def test_reset_keeps_only_the_settings(make):
    accumulator = make(mantissa_bits=5)
    accumulator.update([0, 1], [1, 2] if make is Accumulator else np.eye(2))
    accumulator.reset()
    assert accumulator.to_bytes() == make(mantissa_bits=5).to_bytes()


def test_memory_for_a_thousand_classes():
    rng = np.random.default_rng(0)
    exact, rounded = (
        MultiClassAccumulator(1000, require_probabilities=False, mantissa_bits=bits)
        for bits in (None, 3)
    )
    assert sys.getsizeof(exact) < 2e6
    y_true, y_score = rng.integers(1000, size=256), rng.random((256, 1000), "f4")
    for batch in range(60):
        rounded.update(y_true, y_score)
        if batch < 30:
            exact.update(y_true, rng.random((256, 1000), "f4"))
    assert sys.getsizeof(exact) < 1.5 * 4 * exact.rows * 1000
    assert sys.getsizeof(rounded) < 35e6


def samples():
    classes = MultiClassAccumulator(["ant", "bee", "cat"], from_logits=True)
    classes.update(
        ["ant", "bee", "cat", "bee"], [[2, 1, 0], [1, 1, 0], [0, 3, 1], [5, 0, 0]], [1, 2, 3, 4]
    )
    columns = ColumnAccumulator(pos_label="yes", mantissa_bits=8)
    columns.update(["no", "yes", "no"], {"a": [0.1, 0.4, 0.7], 7: [1, 5, 3]})
    return {"v1-classes.bin": classes, "v1-columns.bin": columns}


def test_stored_samples_open():
    classes = MultiClassAccumulator.from_bytes((DATA / "v1-classes.bin").read_bytes())
    np.testing.assert_equal(classes.score(None), samples()["v1-classes.bin"].score(None))
    assert (classes.labels, classes.from_logits, classes.rows) == (["ant", "bee", "cat"], True, 4)
    columns = ColumnAccumulator.from_bytes((DATA / "v1-columns.bin").read_bytes())
    assert (columns.groups().groups.tolist(), columns.groups().auc.tolist()) == (["a", 7], [0.5, 1])
    assert (columns.pos_label, columns.mantissa_bits) == ("yes", 8)


@pytest.mark.filterwarnings("ignore::rocauc.UndefinedMetricWarning")
@pytest.mark.parametrize("sample", samples().values(), ids=samples())
def test_damaged_bytes_are_refused_or_harmless(sample):
    data, opened = sample.to_bytes(), 0
    for at in range(len(data) - 4):
        with pytest.raises(ValueError, match="bytes"):
            sample.from_bytes(data[:at])
        for value in (0, 1, 2, 255):
            body = data[:at] + bytes([value]) + data[at + 1 : -4]
            try:
                read = sample.from_bytes(body + zlib.crc32(body).to_bytes(4, "little"))
                read.merge(read)
                read.groups() if isinstance(read, ColumnAccumulator) else read.score("weighted")
                opened += 1
            except ValueError:
                pass
    assert 0 < opened < 4 * len(data)
    with pytest.raises(ValueError, match="not a rocauc accumulator"):
        Accumulator.from_bytes(data)


@pytest.mark.parametrize("names", [None, ["p0", "p1", "p2"]])
def test_a_later_table_may_have_its_columns_in_another_order(names):
    frame = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 60), columns=names)
    y, later = np.arange(60) % 3, frame[30:].iloc[:, [2, 0, 1]]
    columns, classes = rocauc.ColumnAccumulator(), rocauc.MultiClassAccumulator(3)
    for labels, scores in ((y[:30], frame[:30]), (y[30:], later)):
        columns.update(labels == 1, scores)
        classes.update(labels, scores)
    np.testing.assert_array_equal(columns.groups(), rocauc.by_column(y == 1, frame))
    np.testing.assert_array_equal(classes.score(None), rocauc.multi_class(y, frame, average=None))


def test_the_order_of_the_first_table_outlasts_pickling_and_merging():
    frame = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 60), columns=[*"xyz"])
    y, (first, reordered, renamed, whole) = np.arange(60) % 3, map(MultiClassAccumulator, [3] * 4)
    first.update(y[:20], frame[:20])
    reordered.update(y[20:40], frame[20:40][[*"zxy"]])
    renamed.update(y[20:40], frame[20:40].add_prefix("p"))
    whole.merge(pickle.loads(pickle.dumps(first)))
    with pytest.raises(ValueError, match="same names in another order"):
        whole.merge(reordered)
    whole.merge(renamed)
    whole.update(y[40:], frame[40:][[*"zxy"]])
    np.testing.assert_array_equal(whole.score(None), rocauc.multi_class(y, frame, average=None))
    whole.reset()
    whole.merge(reordered)
    assert whole.score() == reordered.score()


def test_every_column_is_found_by_its_name_in_any_order():
    rng = np.random.default_rng(0)
    names = [*range(-20, 20), 0.5, *(f"c{at}" for at in range(40))]
    y_true, columns = np.arange(30) % 2, {name: rng.random(30) for name in names}
    accumulator = rocauc.ColumnAccumulator()
    for _ in range(2):
        accumulator.update(y_true, {names[at]: columns[names[at]] for at in rng.permutation(81)})
    accumulator = pickle.loads(pickle.dumps(accumulator))
    for name, scores in columns.items():
        assert accumulator.roc(name).auc == rocauc.score(y_true, scores)
    with pytest.raises(ValueError, match="column must be one of"):
        accumulator.roc(20)


def test_a_class_s_column_that_has_moved_among_renamed_ones_is_refused():
    accumulator, scores = rocauc.MultiClassAccumulator(3), np.eye(3)
    accumulator.update([0, 1, 2], pd.DataFrame(scores, columns=[*"pqr"]))
    with pytest.raises(ValueError, match="one of those has moved"):
        accumulator.update([0, 1, 2], pd.DataFrame(scores[:, ::-1], columns=[*"rqz"]))
    accumulator.update([0, 1, 2], pd.DataFrame(scores, columns=[*"zqr"]))
    assert (accumulator.rows, accumulator.score()) == (6, 1)
