"""`rocauc.dask.score` on a real cluster of worker processes."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import patterns
import pytest
from distributed import Client, LocalCluster

import rocauc
from rocauc import _ranges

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


def test_columns_of_a_shuffled_parquet_frame_stay_together(tmp_path):
    y_true, y_score = patterns.binary(50_000)
    table = pd.DataFrame({"y": y_true, "s": y_score, "key": np.arange(len(y_true)) % 97})
    dd.from_pandas(table, npartitions=12).to_parquet(tmp_path)
    for frame in (dd.read_parquet(tmp_path), dd.read_parquet(tmp_path).shuffle("key")):
        assert rocauc.dask.score(frame.y == 1, frame.s * 2) == rocauc.score(y_true, y_score)


@pytest.mark.parametrize("method", ["p2p", "disk"])
def test_predictions_on_a_merged_frame_meet_their_own_labels(method):
    y_true, y_score = patterns.binary(2000)
    table = pd.DataFrame({"y": y_true, "s": y_score, "key": np.arange(len(y_true)) % 50})
    settings = {"dataframe.shuffle.method": method} | (
        {"scheduler": "threads"} if method == "disk" else {}
    )
    with dask.config.set(settings):
        factors = dd.from_pandas(pd.DataFrame({"key": range(50), "factor": 2.0}), 3)
        frame = dd.from_pandas(table, 5)
        for merged in (
            frame.merge(factors, on="key", broadcast=False),
            frame.assign(factor=2.0).shuffle("key"),
        ):
            predicted = merged.map_partitions(lambda part: part.s * part.factor)
            for labels, scores in [(merged.y, predicted), (merged[["y"]], merged[["s"]])]:
                assert rocauc.dask.score(labels, scores) == rocauc.score(y_true, y_score)
            with pytest.raises(ValueError, match="no common order"):
                rocauc.dask.score(merged.y, merged.s.values)
            with pytest.raises(ValueError, match="y_true comes from a Dask shuffle"):
                rocauc.score(merged.y, merged.s)
            kept = merged.persist()
            assert rocauc.score(kept.y, kept.s) == rocauc.score(y_true, y_score)
            assert rocauc.dask.score(kept.y, kept.s.values) == rocauc.score(y_true, y_score)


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


def test_the_index_plays_no_part():
    frame = dd.from_pandas(pd.DataFrame({"y": [0, 0, 1, 1], "s": [0.1, 0.4, 0.35, 0.8]}), 1)
    assert rocauc.dask.score(frame.y, frame.s.map_partitions(lambda part: part[::-1])) == 0.25


def test_images_on_the_local_scheduler():
    y_true, y_score = patterns.binary(6000, dtype="f2")
    with dask.config.set({"scheduler": "threads", "dataframe.shuffle.method": "disk"}):
        got = rocauc.dask.score(
            da.from_array(y_true.reshape(10, 20, 30), 7),
            da.from_array(y_score.reshape(10, 20, 30), 11),
        )
    assert got == rocauc.score(y_true, y_score)


@pytest.mark.parametrize(
    ("y_true", "y_score", "text"),
    [
        ([0, 1, 0, 1], [1, 2, 3, np.nan], "Input contains NaN"),
        ([0, 1, 2, 1], [1, 2, 300, 400], "more than two labels"),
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
    cuts = _ranges.edges([_ranges.sketch(y_score)])
    sizes = [len(part) for _, part in _ranges.split([(y_true, y_score, None)], cuts, 1)]
    assert max(sizes) < 8 * len(y_score) / 5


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


def test_more_data_than_the_workers_may_hold():
    # 1.6 GB of scores, and as much of labels, against 1.2 GB for both workers together.
    rows, multiplier = 200_000_000, 7_654_321
    ranks = da.arange(rows, chunks=1_000_000) * multiplier % rows
    # Odd ranks are positive, so the one at rank 2i + 1 beats i + 1 negatives.
    assert rocauc.dask.score(ranks % 2, ranks / rows) == (rows // 2 + 1) / rows
