"""`rocauc.dask.score` on a real cluster of worker processes, and Dask inputs to other calls."""

import inspect
import itertools
import os
import signal
import warnings

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import patterns
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster

import rocauc
from rocauc._distributed import ranges

SKEWED = (3, 0, 150_000, 1, 20_000, 29_996)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "600MB"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


pytestmark = pytest.mark.usefixtures("client")


@pytest.mark.parametrize("shape", ["sorted", "by-label", "spike", "forest"])
def test_skewed_partitions(shape):
    y_true, y_score = patterns.binary(sum(SKEWED), shape)
    weights = np.random.default_rng(0).integers(3, size=len(y_true)) * 1e307
    labels, scores = da.from_array(y_true, 70_000), da.from_array(y_score, (SKEWED,))
    assert rocauc.dask.score(labels, scores) == rocauc.score(y_true, y_score)
    weighted = rocauc.dask.score(labels, scores, sample_weight=da.from_array(weights))
    assert weighted == pytest.approx(
        rocauc.score(y_true, y_score, sample_weight=weights), abs=1e-12
    )


def test_series_are_matched_by_position():
    y_true, y_score = patterns.binary(5000)
    table = pd.DataFrame({"y": np.array(["a", "b"])[y_true], "s": y_score})
    frame = dd.from_pandas(table, npartitions=4)
    kept, other = (
        frame[frame.s > 0.3],
        dd.from_pandas(table[table.s > 0.3].reset_index(), npartitions=3),
    )
    expected = rocauc.score(y_true[y_score > 0.3], y_score[y_score > 0.3])
    for scores in (kept.s, other.s, kept.s.to_dask_array()):
        assert rocauc.dask.score(kept.y, scores, pos_label="b") == expected


@pytest.fixture(params=[rocauc.dask.score, rocauc.score], ids=["dask", "plain"])
def score(request):
    return request.param


@pytest.fixture
def _in_process():
    with dask.config.set({"scheduler": "threads", "dataframe.shuffle.method": "disk"}):
        yield


in_process = pytest.mark.usefixtures("_in_process")


def mostly_slow(*cases):
    """Marks all but the first two cases of a test as slow, since each runs several Dask graphs."""
    return [*cases[:2], *(pytest.param(case, marks=pytest.mark.slow) for case in cases[2:])]


def wide_table(rows=6000):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    numbers = {name: rng.normal(0.8 * y) for name in "abcdefghi"}
    keys = {"id": rng.permutation(rows), "key": rng.integers(50, size=rows)}
    return pd.DataFrame({"y": y} | keys | numbers)


def total(frame):
    """A score that reads more columns than the labels do, so Dask fuses fewer files for it."""
    return frame.a + frame.b + frame.c + frame.d + frame.e + frame.f


TABLE = wide_table()
AUC = rocauc.score(TABLE.y, total(TABLE))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parquet")
    dd.from_pandas(TABLE, npartitions=12).to_parquet(folder, write_index=False)
    return folder


def lookup(npartitions=3):
    return dd.from_pandas(pd.DataFrame({"key": range(50), "factor": 2.0}), npartitions)


def permuted(part):
    return part.sample(frac=1, random_state=np.random.default_rng())


REORDERINGS = {
    "drop_duplicates": lambda f: f.drop_duplicates("id", shuffle_method="tasks"),
    "broadcast merge": lambda f: f.merge(lookup(), on="key", broadcast=True),
    "small merge": lambda f: lookup(1).merge(f, on="key"),
    "group-by": lambda f: f.groupby("id").max(),
    "merge": lambda f: f.merge(lookup(), on="key", broadcast=False, shuffle_method="tasks"),
    "sort": lambda f: f.sort_values("key", shuffle_method="tasks"),
    "set_index": lambda f: f.set_index("key", shuffle_method="tasks"),
    "one partition": lambda f: f.shuffle("key", shuffle_method="tasks").repartition(npartitions=1),
    "default shuffle": lambda f: f.shuffle("key"),
    "random order": lambda f: f.map_partitions(permuted),
}
reorderings = pytest.mark.parametrize(
    "reorder", mostly_slow(*REORDERINGS.values()), ids=REORDERINGS
)


@in_process
@reorderings
def test_columns_of_one_frame_stay_together(score, files, reorder):
    frame = reorder(dd.read_parquet(files))
    assert score(frame.y, total(frame)) == AUC


@pytest.mark.parametrize("name", ["default shuffle", "drop_duplicates"])
@pytest.mark.slow
def test_columns_of_one_frame_stay_together_on_a_cluster(score, files, name):
    frame = REORDERINGS[name](dd.read_parquet(files)).merge(lookup(), on="key", broadcast=False)
    predicted = frame.map_partitions(lambda part: total(part) * part.factor)
    assert score(frame.y, predicted) == AUC
    with pytest.raises(ValueError, match="no common order"):
        score(frame.y, predicted.values)


@in_process
@pytest.mark.parametrize(
    "columns",
    mostly_slow(
        lambda f: (f[["y"]], total(f).to_frame()),
        lambda f: (f.y == 1, total(f) / f.key.value_counts().max()),
        lambda f: (f.y, total(f) * f.key.map(dict.fromkeys(range(50), 2), meta=("key", int))),
        lambda f: (f.y, total(f).repartition(npartitions=2)),
        lambda f: (f.y, total(f).where(f.key.cumsum() >= 0, 0)),
        lambda f: (f.y, total(f).shift(1).fillna(0) * 0 + total(f)),
        lambda f: (f.y[f.key >= 0], total(f[f.key >= 0])),
        lambda f: (f.y, f.assign(total=total(f)).total),
        lambda f: (f.y.astype("category"), total(f)),
        lambda f: (f.categorize(["y"]).y, total(f)),
        lambda f: (f.values[:, 0], total_of_array(f.values)),
    ),
)
def test_columns_may_be_computed_from_the_frame(score, files, columns):
    assert score(*columns(dd.read_parquet(files).shuffle("id"))) == AUC


def total_of_array(array):
    return sum(array[:, column] for column in range(3, 9))


@in_process
def test_categorical_labels_and_weights_after_a_shuffle(score, files):
    frame = dd.read_parquet(files).shuffle("y")
    labels = frame.y.map({0: "no", 1: "yes"}, meta=("y", object)).astype("category")
    expected = rocauc.score(TABLE.y, total(TABLE), sample_weight=TABLE.key)
    got = score(labels, total(frame), sample_weight=frame.key, pos_label="yes")
    assert got == pytest.approx(expected, abs=1e-12)


@in_process
@pytest.mark.parametrize("options", [{}, {"required_columns": ["id"]}])
def test_a_random_sample_of_any_size(score, files, options):
    if not options.keys() <= inspect.signature(dd.map_partitions).parameters.keys():
        pytest.skip("This Dask cannot prune columns through map_partitions")

    def sample(part):
        rng = np.random.default_rng()
        return part.sample(frac=rng.uniform(0.3, 0.7), random_state=rng)

    frame = dd.read_parquet(files)
    frame = frame.map_partitions(sample, meta=frame.head(0), **options)
    assert score(frame.y, frame.y + frame.id / len(TABLE) / 2) == 1


@in_process
def test_only_the_needed_columns_are_read(score, files, monkeypatch):
    frame = dd.read_parquet(files).drop_duplicates("id")
    read, original = set(), pq.ParquetFile.read

    def recorded(*args, **options):
        table = original(*args, **options)
        read.update(table.column_names)
        return table

    monkeypatch.setattr(pq.ParquetFile, "read", recorded)
    assert score(frame.y, frame.a + frame.b) == rocauc.score(TABLE.y, TABLE.a + TABLE.b)
    assert read == {"id", "y", "a", "b"}


@in_process
@reorderings
def test_arrays_of_a_reordered_frame_are_refused_until_it_is_persisted(score, files, reorder):
    frame = reorder(dd.read_parquet(files))
    for labels in (frame.y, frame.y.to_dask_array()):
        with pytest.raises(ValueError, match=r"no common order|other rows each time") as refused:
            score(labels, total(frame).values)
        assert "frame = frame.persist()" in refused.value.__notes__[0]
    frame = frame.persist()
    for labels in (frame.y, frame.y.to_dask_array()):
        assert score(labels, total(frame).values) == AUC


@in_process
@pytest.mark.parametrize("method", ["tasks", "disk"])
def test_separate_shuffles_are_refused_until_they_are_merged(score, files, method):
    frame = dd.read_parquet(files)
    left = frame[["id", "key", "y"]].shuffle("key", shuffle_method=method)
    right = frame.assign(total=total(frame))[["id", "total"]].shuffle("id", shuffle_method=method)
    hidden = dd.from_delayed(right.to_delayed(), meta=right.head(0))
    for pair in [(left.y, right.total), (frame.y, right.total), (frame.y, hidden.total)]:
        with pytest.raises(ValueError, match="no common order"):
            score(*pair)
    merged = left.merge(right, on="id")
    assert score(merged.y, merged.total) == AUC


@in_process
def test_a_grouped_transform_has_an_order_of_its_own(score, files):
    frame = dd.read_parquet(files)
    with pytest.raises(ValueError, match="y_score comes from a Dask shuffle"):
        score(frame.y, frame.groupby("key").a.transform("mean", meta=("a", float)))


@in_process
def test_a_list_of_classes_is_not_taken_for_rows(files):
    frame = dd.read_parquet(files).shuffle("key")
    scores = frame.assign(low=-total(frame), high=total(frame), flat=0.0)[["low", "high", "flat"]]
    options = {"labels": [0, 1, 2], "average": "weighted", "require_probabilities": False}
    with warnings.catch_warnings(action="ignore", category=rocauc.UndefinedMetricWarning):
        assert rocauc.multi_class(frame.y, scores, **options) == pytest.approx(AUC, abs=1e-12)


@in_process
def test_a_shuffled_column_beside_a_plain_array(files):
    frame = dd.read_parquet(files)
    assert rocauc.score(TABLE.y.to_numpy(), total(frame)) == AUC
    frame = frame.shuffle("key")
    with pytest.raises(ValueError, match="no common order"):
        rocauc.score(frame.y, total(frame), sample_weight=TABLE.key.to_numpy())


@in_process
@pytest.mark.parametrize(
    "scores",
    mostly_slow(
        lambda f: total(f).values,
        lambda f: total(f).values.compute_chunk_sizes().rechunk(700),
        lambda f: total(f.repartition(npartitions=5)).values,
        lambda f: total(f.repartition(npartitions=17)).values,
        lambda f: (total(f) / f.key.value_counts().max()).values,
        lambda f: total(f.merge(lookup(1), on="key", how="left")).values,
        lambda f: total(dd.from_pandas(TABLE, 7).repartition(npartitions=3)),
        lambda f: total(dd.concat([dd.from_pandas(t, 2) for t in (TABLE[:99], TABLE[99:])])),
        lambda f: total_of_array(da.from_array(TABLE.to_numpy(), (900, 5)).rechunk((2000, 2))),
    ),
)
def test_rows_in_their_stored_order_are_matched_by_position(score, files, scores):
    frame = dd.read_parquet(files)
    assert score(frame.y, scores(frame)) == AUC


@in_process
def test_arrays_of_a_filtered_and_repartitioned_frame(score, files):
    frame = dd.read_parquet(files)
    frame = frame[frame.key >= 0].repartition(npartitions=2)
    assert score(frame.y.values, total(frame).values) == AUC


@in_process
@pytest.mark.parametrize("sizes", [(2, 3), (3, 2), (0, 1)])
def test_a_partition_that_changes_size_is_refused(sizes):
    runs = itertools.count()
    steady = dask.delayed(pd.Series)(np.arange(4.0))
    unsteady = dask.delayed(lambda: pd.Series(np.ones(sizes[min(next(runs), 1)])))()
    scores = dd.from_delayed([steady, unsteady], meta=(None, float))
    with pytest.raises(ValueError, match="y_score has other rows each time"):
        rocauc.dask.score(da.arange(4 + sizes[0]) % 2, scores)


@in_process
@pytest.mark.parametrize("categories", [[3, 2, 1], ["low", "mid", "high"], [1, 2, 3]])
def test_ordered_scores_are_ranked_by_their_order(score, categories):
    grades = pd.Categorical.from_codes([0, 1, 1, 2], categories, ordered=True)
    frame = dd.from_pandas(pd.DataFrame({"y": [0, 0, 1, 1], "s": grades}), 2)
    assert score(frame.y, frame.s) == 0.875
    assert score(frame.y, frame.s.cat.as_unknown()) == 0.875
    with pytest.raises(ValueError, match="contains NaN"):
        score(frame.y, frame.s.where(frame.y == 0))


@in_process
def test_ordered_scores_need_one_order(score):
    frame = dd.from_pandas(pd.DataFrame({"y": [0, 0, 1, 1], "s": [1, 2, 2, 3]}), 2)
    assert score(frame.y, frame.s.astype("category").cat.as_ordered()) == 0.875
    words = frame.s.map({1: "low", 2: "mid", 3: "high"}, meta=("s", object))
    grades = words.astype("category").cat.as_ordered()
    with pytest.raises(ValueError, match="categories differ between partitions"):
        score(frame.y, grades)
    order = pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    assert score(frame.y, grades.astype(object).astype(order)) == 0.875


@in_process
def test_indexes_in_different_orders_are_refused(score):
    frame = dd.from_pandas(pd.DataFrame({"y": [0, 0, 1, 1], "s": [1, 4, 3, 8]}, list("abcd")), 1)
    labels, scores = frame.y, frame.s.map_partitions(lambda part: part[::-1])
    with pytest.raises(ValueError, match="same index labels in different orders"):
        score(labels, scores)
    both = labels.to_frame("a").assign(b=scores)
    assert score(both.a, both.b) == 0.75
    assert score(labels.reset_index(drop=True), scores.reset_index(drop=True)) == 0.25


@in_process
def test_the_default_index_is_an_index_like_any_other(score):
    labels = dd.from_pandas(pd.Series([0, 0, 1, 1], [1, 0, 3, 2]), 2, sort=False)
    scores = dd.from_pandas(pd.Series([1, 4, 3, 8]), 1)
    with pytest.raises(ValueError, match="different orders"):
        score(labels, scores)
    assert score(labels.reset_index(drop=True), scores) == 0.75


@in_process
def test_labels_1_and_2_need_pos_label_even_in_separate_blocks():
    labels, scores = da.from_array(np.array([1, 1, 2, 2]), 2), da.arange(4, chunks=2)
    assert rocauc.dask.score(labels, scores, pos_label=2) == 1
    with pytest.raises(ValueError, match="pos_label is not specified"):
        rocauc.dask.score(labels, scores)


def test_plain_calls_compute_a_collection_and_keep_its_mask():
    scores = da.from_array(np.array([0.1, 0.4, 0.35, 0.8]), 2)
    assert rocauc.score([0, 0, 1, 1], da.ma.masked_greater(scores, 1)) == 0.75
    with pytest.raises(ValueError, match="y_score has masked entries"):
        rocauc.score([0, 0, 1, 1], da.ma.masked_greater(scores, 0.5))


def test_a_wrapper_that_holds_no_dask_array_is_not_computed():
    class Wrapper(list):
        def __dask_graph__(self):
            return None

    assert rocauc.score([0, 0, 1, 1], Wrapper([0.1, 0.4, 0.35, 0.8])) == 0.75


@in_process
def test_images_on_the_local_scheduler():
    y_true, y_score = patterns.binary(6000, dtype="f2")
    got = rocauc.dask.score(
        da.from_array(y_true.reshape(10, 20, 30), 7),
        da.from_array(y_score.reshape(10, 20, 30), 11),
    )
    assert got == rocauc.score(y_true, y_score)


@pytest.mark.parametrize(
    ("y_true", "y_score", "text"),
    [
        ([0, 1, 0, 1], [1, 2, 3, np.nan], "Input contains NaN"),
        ([0, 1, -1, 1], [1, 2, 300, 400], "more than two labels"),
        ([0, 1], [1, 2, 3], "inconsistent numbers"),
        ([], [], "0 sample"),
    ],
)
def test_refusals(y_true, y_score, text):
    with pytest.raises(ValueError, match=text):
        rocauc.dask.score(da.from_array(np.array(y_true), 2), da.from_array(np.array(y_score), 2))


def test_one_class():
    with pytest.warns(rocauc.UndefinedMetricWarning):
        assert np.isnan(rocauc.dask.score(da.ones(10, chunks=3), da.arange(10, chunks=3)))


def test_a_heavy_tie_does_not_pile_up():
    y_true, y_score = patterns.binary(200_000, "spike")
    cuts = ranges.edges([ranges.sketch(y_score)])
    sizes = [
        len(part) for _, part in ranges.split([{"y_true": y_true, "y_score": y_score}], cuts, 1)
    ]
    assert max(sizes) < 8 * len(y_score) / 5


@pytest.mark.slow
def test_a_lost_worker(client, tmp_path):
    y_true, y_score = patterns.binary(400_000)
    marker = tmp_path / "killed"

    def die_once(block, block_id=None):
        # Labels are first read while the parts are being shuffled.
        if block_id == (12,) and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        return block

    labels = da.from_array(y_true, 20_000).map_blocks(die_once, dtype=int)
    assert rocauc.dask.score(labels, da.from_array(y_score, 20_000)) == rocauc.score(
        y_true, y_score
    )
    assert marker.exists()
    client.wait_for_workers(2)


@pytest.mark.slow
def test_more_data_than_the_workers_may_hold():
    # 1.6 GB of scores, and as much of labels, against 1.2 GB for both workers together.
    rows, multiplier = 200_000_000, 7_654_321
    ranks = da.arange(rows, chunks=1_000_000) * multiplier % rows
    # Odd ranks are positive, so the one at rank 2i + 1 beats i + 1 negatives.
    assert rocauc.dask.score(ranks % 2, ranks / rows) == (rows // 2 + 1) / rows


def test_where_leaves_out_nulls_and_other_labels():
    frame = pd.DataFrame({"y": [0, -1, 1, 0, 1, 0], "s": pd.array([1, 5, 3, None, 2, 2.5])})
    lazy = dd.from_pandas(frame, npartitions=3)
    where = (lazy["y"] != -1) & lazy["s"].notnull()
    assert rocauc.dask.score(lazy["y"], lazy["s"], where=where) == 0.75
    with pytest.raises(ValueError, match="contains NaN"):
        rocauc.dask.score(lazy["y"], lazy["s"], where=lazy["y"] != -1)
