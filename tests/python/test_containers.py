"""What a container says of its columns, rows and order is believed."""

import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import patterns
import polars as pl
import pyarrow as pa
import pytest

import rocauc
from rocauc import metrics

TABLES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}
in_each_table = pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
CLASSES, PROBABILITIES = patterns.multiclass(300, 12)
WORDS = ["low", "mid", "high"]


def test_columns_named_as_the_classes():
    assert rocauc.multi_class(WORDS, pd.DataFrame(np.eye(3), columns=WORDS)) == 1
    assert rocauc.multi_class(WORDS, pl.DataFrame(np.eye(3), WORDS).to_struct()) == 1


@in_each_table
@pytest.mark.parametrize(
    "labels",
    [np.arange(12), np.arange(12.0), np.arange(12) * 5 - 7, np.array([*"abcdefghijkl"])],
    ids=lambda labels: str(labels[:2]),
)
def test_named_columns_in_any_order_in_every_call(table, labels):
    def results(y_true, y_score):
        return [
            rocauc.multi_class(y_true, y_score, average=None).tolist(),
            rocauc.multi_class(y_true, y_score, strategy="ovo"),
            rocauc.multi_class(y_true, y_score, labels=labels, average="micro"),
            rocauc.multi_class(y_true, y_score, from_logits=True),
            metrics.roc_auc_score(y_true, y_score, multi_class="ovr", average="weighted"),
            metrics.average_precision_score(y_true, y_score),
        ]

    order = np.random.default_rng(0).permutation(12)
    named = table({str(labels[at]).removesuffix(".0"): PROBABILITIES[:, at] for at in order})
    assert results(labels[CLASSES], named) == results(labels[CLASSES], PROBABILITIES)


def test_names_that_are_the_labels_themselves():
    frame = pd.DataFrame(PROBABILITIES).iloc[:, ::-1]
    assert rocauc.multi_class(CLASSES, frame) == rocauc.multi_class(CLASSES, PROBABILITIES)
    logits = pd.DataFrame({True: [4, 3, 1, 2], False: [5, 6, 0, -1]})
    assert rocauc.multi_class([False, False, True, True], logits, from_logits=True) == 1


def test_an_absent_class_with_labels_and_unused_categories():
    frame = pd.DataFrame(np.eye(3)[[0, 2, 0, 2]], columns=WORDS)
    y_true = ["low", "high", "low", "high"]
    assert rocauc.multi_class(y_true, frame, labels=sorted(WORDS), strategy="ovo") == 1
    y_true = pd.Categorical(WORDS, ["unused", *WORDS], ordered=True)
    assert rocauc.multi_class(y_true, pd.DataFrame(np.eye(3), columns=WORDS)) == 1


def test_names_that_say_nothing_go_by_position():
    expected = rocauc.multi_class(CLASSES, PROBABILITIES)
    as_text = np.array(sorted(map(str, range(12))))[CLASSES]
    for y_true, y_score in [
        (as_text, pd.DataFrame(PROBABILITIES)),
        (CLASSES + 1, pd.DataFrame(PROBABILITIES)),
        (CLASSES, pd.DataFrame(PROBABILITIES, columns=range(1, 13))),
        (CLASSES, pl.DataFrame(PROBABILITIES)),
    ]:
        assert rocauc.multi_class(y_true, y_score) == expected


def test_a_misspelt_name_does_not_fall_back_to_positions_that_contradict_the_others():
    with pytest.raises(ValueError, match="only partly named"):
        rocauc.multi_class(WORDS, pd.DataFrame(np.eye(3), columns=["low", "mid", "High"]))


TRUTH = {"a": [0, 0, 1, 1], "b": [1, 0, 1, 0], "c": [1, 1, 1, 0]}
GUESSES = {"c": [4.0, 3, 1, 2], "a": [1.0, 2, 3, 4], "b": [2.0, 2, 2, 2]}


@in_each_table
def test_label_and_score_tables_in_two_orders(table):
    for labels in TABLES.values():
        got = metrics.roc_auc_score(labels(TRUTH), table(GUESSES), average=None)
        assert got.tolist() == [1, 0.5, 2 / 3]
    aligned = [np.transpose([each[name] for name in "abc"]) for each in (TRUTH, GUESSES)]
    assert metrics.average_precision_score(
        table(TRUTH), table(GUESSES), average="samples"
    ) == metrics.average_precision_score(*aligned, average="samples")

    accumulator = rocauc.Accumulator()
    where = {"b": [False] * 4, "c": [False] * 4, "a": [True] * 4}
    accumulator.update(table(TRUTH), table(GUESSES), where=table(where))
    assert accumulator.score() == 1


def test_numbered_label_columns_against_default_ones():
    truth, guesses = pd.DataFrame([[0, 1], [1, 0]]), pd.DataFrame([[1, 2], [2, 1]])
    assert metrics.roc_auc_score(truth, guesses[[1, 0]]) == 1
    with pytest.raises(ValueError, match=r"y_score\[y_true.columns\]"):
        metrics.roc_auc_score(truth[[1, 0]], guesses)
    assert metrics.roc_auc_score(truth[[1, 0]], guesses[truth[[1, 0]].columns]) == 1


def ordered_arrow(values, order):
    positions = [None if each is None else order.index(each) for each in values]
    return pa.DictionaryArray.from_arrays(pa.array(positions, pa.int8()), order, ordered=True)


ORDERED = {
    "Categorical": lambda values, order: pd.Categorical(values, order, ordered=True),
    "Series": lambda values, order: pd.Series(pd.Categorical(values, order, ordered=True)),
    "Index": lambda values, order: pd.CategoricalIndex(values, order, ordered=True),
    "frame": lambda values, order: pd.DataFrame({"s": pd.Categorical(values, order, ordered=True)}),
    "Enum": lambda values, order: pl.Series(
        [each and str(each) for each in values], dtype=pl.Enum(list(map(str, order)))
    ),
    "arrow": ordered_arrow,
    "arrow chunks": lambda values, order: pa.chunked_array(
        [ordered_arrow(values[:1], values[:1]), ordered_arrow(values[1:], order)]
    ),
    "pandas on arrow": lambda *column: pd.Series(
        pd.arrays.ArrowExtensionArray(ordered_arrow(*column))
    ),
}
in_each_ordered = pytest.mark.parametrize("ordered", ORDERED.values(), ids=ORDERED)


@in_each_ordered
@pytest.mark.parametrize("order", [[3, 2, 1], WORDS], ids=str)
def test_ordered_scores_are_ranked_by_their_own_order(ordered, order):
    y_true, y_score = [0, 0, 1, 1], ordered([order[at] for at in (0, 1, 1, 2)], order)
    accumulator = rocauc.Accumulator()
    accumulator.update(y_true, y_score)
    assert {
        rocauc.score(y_true, y_score),
        metrics.roc_auc_score(y_true, y_score),
        metrics.auc(*metrics.roc_curve(y_true, y_score)[:2]),
        rocauc.compare(y_true, [1, 3, 2, 4], y_score).auc_b,
        *rocauc.by_group(y_true, y_score, [5] * 4).auc,
        accumulator.score(),
    } == {0.875}
    assert rocauc.Roc(y_true, y_score).table()["threshold"].tolist() == [np.inf, 2, 1, 0]


@in_each_ordered
def test_a_missing_ordered_score(ordered):
    y_score = ordered(["low", None, "high"], WORDS)
    with pytest.raises(ValueError, match="Input contains NaN"):
        rocauc.score([0, 1, 1], y_score)
    accumulator = rocauc.Accumulator()
    accumulator.update([0, 0, 1], y_score, where=[True, False, True])
    assert accumulator.score() == 1


@pytest.mark.parametrize("grades", [[10, 20, 50], [0.5, 1.5, 2.5], [*map(Decimal, "125")]], ids=str)
def test_ascending_numbers_stay_the_thresholds(grades):
    roc = rocauc.Roc([0, 1, 1], pd.Categorical(grades, ordered=True))
    assert roc.table()["threshold"].tolist() == [np.inf, *grades[::-1]]


def test_order_matters_only_for_scores_and_only_if_declared():
    def backwards(values, **options):
        return pd.Categorical(values, sorted(set(values), reverse=True), **options)

    y_true, weights = backwards([0, 0, 1, 1], ordered=True), backwards([3, 1, 1, 1], ordered=True)
    assert rocauc.score(y_true, backwards([1, 4, 3, 8]), sample_weight=weights) == 0.875


def test_chunks_that_disagree_on_the_order_are_refused():
    chunks = [ordered_arrow(["low"], WORDS), ordered_arrow(["high"], WORDS[::-1])]
    with pytest.raises(ValueError, match="do not give one order"):
        rocauc.score([0, 1], pa.chunked_array(chunks))


def test_batches_must_agree_on_the_order():
    first, second = rocauc.Accumulator(), rocauc.Accumulator()
    first.update([0], pd.Categorical(["mid"], WORDS, ordered=True))
    first = pickle.loads(pickle.dumps(first))
    shorter = pd.Categorical(["high"], ordered=True)
    second.update([1], shorter)
    for call in (
        lambda: first.update([1], shorter),
        lambda: first.update([1], [0.5]),
        lambda: first.merge(second),
    ):
        with pytest.raises(ValueError, match="same categories in the same order"):
            call()
    first.update([1], pl.Series(["high"], dtype=pl.Enum(WORDS)))
    assert (first.rows, first.score()) == (2, 1)


Y, S = pd.Series([0, 1, 0, 1]), pd.Series([0.1, 0.8, 0.2, 0.9])
SORTED = S.sort_values(ascending=False)


@pytest.mark.parametrize(
    "call",
    [
        rocauc.score,
        rocauc.Roc,
        rocauc.multi_class,
        rocauc.Accumulator().update,
        *(getattr(metrics, name) for name in metrics.__all__),
        lambda y, s: rocauc.score(y.to_frame(), s.to_frame()),
        lambda y, s: rocauc.score(y, S, sample_weight=s),
        lambda y, s: rocauc.compare(y, S, s),
        lambda y, s: rocauc.compare(y.to_numpy(), s, s[::-1]),
        lambda y, s: rocauc.by_group(y, S, s),
        lambda y, s: rocauc.Accumulator().update(y, S, where=s > 0),
        lambda y, s: rocauc.score(y.set_axis([*"abcd"]), s.set_axis([*"dbca"])),
    ],
)
def test_the_same_index_labels_in_another_order_are_refused(call):
    with pytest.raises(ValueError, match=r"different orders.*\.reindex.*\.to_numpy\(\)"):
        call(Y, SORTED)


def test_the_default_index_is_an_index_like_any_other():
    with pytest.raises(ValueError, match=r"y_score\.reindex\(y_true\.index\)"):
        rocauc.score(Y.sort_values(), S)
    assert rocauc.score(Y.sort_values(), S.reindex(Y.sort_values().index)) == 1
    with pytest.raises(ValueError, match=r"y_score\.to_numpy\(\)"):
        rocauc.score(Y[SORTED.index], SORTED.reset_index(drop=True))
    assert rocauc.score(Y[SORTED.index], SORTED.to_numpy()) == 1


def test_a_multiindex_of_one_level_is_its_labels():
    nested = SORTED.set_axis(pd.MultiIndex.from_arrays([SORTED.index]))
    with pytest.raises(ValueError, match="different orders") as raised:
        rocauc.score(Y, nested)
    advice = str(raised.value).split("pass ")[1].split(". If")[0]
    assert rocauc.score(Y, eval(advice, {"y_true": Y, "y_score": nested})) == 1


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([0, 0, 1, 1]),
        pd.Index([np.nan, np.nan, 1, 1]),
        pd.Index([*"aabb"]),
        pd.CategoricalIndex([*"aabb"]),
        pd.MultiIndex.from_arrays([[0, 0, 1, 1], [*"aabb"]]),
        pd.IntervalIndex.from_tuples([(0, 2), (0, 2), (1, 3), (1, 3)]),
        pd.to_datetime([0, 0, 1, 1], utc=True),
    ],
    ids=lambda index: str(index.dtype),
)
def test_repeated_labels_in_another_order_are_refused(index):
    frame = pd.DataFrame({"y": Y, "s": S}).set_axis(index)
    with pytest.raises(ValueError, match=r"different orders.*from one frame.*\.to_numpy\(\)"):
        rocauc.score(frame.y.sort_values(), frame.s)
    assert rocauc.score(frame.y, frame.s.set_axis(index.copy(deep=True))) == 1


def test_indexes_of_other_labels_go_by_position():
    shuffled = Y[SORTED.index]
    for y_true, y_score in [
        (shuffled, SORTED),
        (shuffled, SORTED.set_axis(SORTED.index.astype(float))),
        (shuffled, SORTED.set_axis([7, 8, 9, 3])),
        (shuffled, SORTED.set_axis([0, 0, 3, 3])),
        (shuffled.set_axis(pd.MultiIndex.from_arrays([[1, 2, 3, 4]] * 2)), SORTED),
    ]:
        assert rocauc.score(y_true, y_score) == 1


def test_many_indexes_are_not_compared_pair_by_pair(monkeypatch):
    comparisons, equals = [], pd.Index.equals
    monkeypatch.setattr(pd.Index, "equals", lambda *both: comparisons.append(1) or equals(*both))
    columns = {at: S.set_axis(np.arange(4.0) + at) for at in range(200)}
    assert rocauc.by_column(Y, columns).mean() == 1
    assert len(comparisons) < 1000
    with pytest.raises(ValueError, match=r"y_score\[70\] and y_score\['last'\]"):
        rocauc.by_column(Y, columns | {"last": columns[70][::-1]})


@in_each_table
@pytest.mark.parametrize("other", [[0.1, 0.4, 0.35, 0.8], np.array([1, 4, 3, 2**63], "u8")])
def test_columns_of_different_dtypes_keep_their_own_values(table, other):
    y_score = table({"a": other, "b": 2**60 + np.array([1, 4, 3, 8])})
    y_true = np.transpose([[0, 0, 1, 1]] * 2)
    assert metrics.roc_auc_score(y_true, y_score, average=None).tolist() == [0.75, 0.75]


@pytest.mark.filterwarnings("ignore:The estimated variance is zero")
def test_one_as_the_lesser_label_must_be_named():
    y_true, y_score = [1, 2, 1, 2], [0.1, 0.8, 0.2, 0.9]

    def in_batches(y_true, y_score, **options):
        accumulator = rocauc.Accumulator(**options)
        for row in range(4):
            accumulator.update(y_true[row : row + 1], y_score[row : row + 1])
            accumulator = pickle.loads(pickle.dumps(accumulator))
        return accumulator.score()

    for call in (
        rocauc.score,
        in_batches,
        lambda y, s, **options: rocauc.Roc(y, s, **options).auc,
        lambda y, s, **options: rocauc.compare(y, s, s, **options).auc_a,
        lambda y, s, **options: rocauc.by_group(y, s, [0] * 4, **options).mean(),
    ):
        for container in (list, np.array):
            rows = container(y_true), container(y_score)
            with pytest.raises(ValueError, match=r"value in \{1, 2\} and pos_label is not spec"):
                call(*rows)
            assert (call(*rows, pos_label=1), call(*rows, pos_label=2)) == (0, 1)
    assert metrics.roc_auc_score(y_true, y_score) == 1
    assert metrics.average_precision_score(y_true, y_score) == pytest.approx(5 / 12)
