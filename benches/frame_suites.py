"""The suites of `compare.py` on dataframes. "plain" is the same call on NumPy's numbers."""

import numpy as np
import outputs
import pandas as pd
import patterns
import polars as pl
import pyarrow as pa
from race import Contestant
from suites import MILLION

import rocauc

ALL = {}
WORDS = np.array(["legitimate", "suspect"], object)


def suite(function):
    ALL[function.__name__] = function
    return function


def in_chunks(array, count=8):
    """Cuts an array into `count` chunks, as Parquet's row groups would arrive."""
    step = -(-len(array) // count)
    return [array[start : start + step] for start in range(0, len(array), step)]


def string_columns(strings):
    """Returns, by name, a function that builds each kind of dataframe column from `strings`."""
    arrow = pa.array(strings)
    return {
        "pandas str": lambda: pd.Series(strings, dtype="string[pyarrow]"),
        "pandas object": lambda: pd.Series(strings, dtype=object),
        "pandas categorical": lambda: pd.Series(strings, dtype="category"),
        "polars String": lambda: pl.Series(arrow),
        "polars Categorical": lambda: pl.Series(arrow).cast(pl.Categorical),
        "Arrow string": lambda: arrow,
        "Arrow dictionaries": lambda: pa.chunked_array(
            c.dictionary_encode() for c in in_chunks(arrow)
        ),
    }


def against_plain(run, name, ours, plain, size=MILLION, group=None):
    run(name, lambda _: (), size, {"rocauc": ours, "plain": plain}, group)


@suite
def frame_scores(run, which):
    y_true, y_score = outputs.slices(which, "boosting", MILLION)(0)

    def row(name, labels, scores, plain=y_score, **options):
        against_plain(
            run,
            name,
            lambda: rocauc.score(labels, scores, **options),
            lambda: rocauc.score(y_true, plain),
        )

    for name, make in string_columns(WORDS[y_true]).items():
        row(f"labels, {name}", make(), y_score, pos_label="suspect")
    row("labels, polars Boolean", pl.Series(y_true == 1), y_score)
    row(
        "Arrow, 8 chunks", pa.chunked_array(in_chunks(y_true)), pa.chunked_array(in_chunks(y_score))
    )
    for precision, scale in [(9, 6), (38, 9), (38, 18), (38, 30)]:
        decimals = pa.array(y_score).cast(pa.decimal128(precision, scale))
        plain = y_score if scale > 15 else y_score.round(scale)
        row(f"scores, DECIMAL({precision}, {scale})", y_true, decimals, plain)

    for share in (0.99, 0.5, 0.01):
        where = np.random.default_rng(0).random(MILLION) < share
        contestants = {
            "rocauc": lambda where=where: rocauc.score(y_true, y_score, where=where),
            "indexing first": lambda where=where: rocauc.score(y_true[where], y_score[where]),
        }
        run(f"where keeps {share:.0%}", lambda _: (), MILLION, contestants)


@suite
def frame_groups(run, which):
    y_true, y_score = outputs.slices(which, "boosting", MILLION)(0)
    rng = np.random.default_rng(0)

    def row(name, groups, ids):
        ours, plain = (
            Contestant(
                lambda keys=keys: rocauc.by_group(y_true, y_score, keys), answer=rocauc.Groups.mean
            )
            for keys in (groups, ids)
        )
        against_plain(run, name, ours, plain)

    for count in (1000, 100_000):
        ids = rng.integers(count, size=MILLION)
        names = np.array([f"user_{id}" for id in range(count)], object)
        for name, make in string_columns(names[ids]).items():
            row(f"{count:,} ids, {name}", make(), ids)
        uuids = np.array([rng.bytes(18).hex() for _ in range(count)], object)
        row(f"{count:,} ids of 36 characters, polars String", pl.Series(uuids[ids]), ids)

    days, segments = rng.integers(365, size=MILLION), rng.integers(8, size=MILLION)
    zoned = pd.Series(pd.date_range("2026-01-01", periods=365, tz="Europe/Paris").take(days))
    row("zoned day, pandas", zoned, days)
    row("zoned day, polars", pl.from_pandas(zoned), days)
    row("period", zoned.dt.tz_localize(None).dt.to_period("D"), days)
    bins = pd.qcut(pd.Series(rng.random(MILLION)), 20)
    row("qcut bin", bins, bins.cat.codes.to_numpy(np.int64))
    frame = pd.DataFrame({"day": zoned, "segment": np.array([*"ABCDEFGH"], object)[segments]})
    for name, keys in {
        "integers": {"day": days, "segment": segments},
        "zoned day and string, pandas": frame,
        "zoned day and string, polars": pl.from_pandas(frame),
    }.items():
        row(f"two keys, {name}", keys, 8 * days + segments)


@suite
def frame_columns(run, which):
    def loop(y_true, columns):
        return [rocauc.score(y_true, column) for column in columns]

    for rows, count in [(100_000, 200), (100_000, 203), (1000, 40), (2 * MILLION, 10)]:
        for dtype in ("float64", "float32"):
            y_true, y_score = patterns.binary(rows)
            noise = np.random.default_rng(1).normal(size=(rows, count))
            matrix = (y_score[:, None] + noise * np.linspace(0.05, 2, count)).astype(dtype)
            contestants = {
                "rocauc": Contestant(rocauc.by_column, answer=lambda found: found.auc),
                "loop": Contestant(loop, lambda y, s: (y, list(np.ascontiguousarray(s.T)))),
            }
            name = f"by_column, {rows:,} x {count} {dtype}"
            run(name, lambda _, given=(y_true, matrix): given, matrix.size, contestants)
