"""Measures what docs/large-data.md reports: python benches/large.py [state] [growth] [spark]"""

import os
import sys
import tempfile
import time
from functools import partial

import numpy as np
import patterns

import rocauc

BATCH = 10**6


def timed(call):
    """Returns what `call` returns, and the seconds that it took."""
    started = time.perf_counter()
    return call(), time.perf_counter() - started


def accumulate(rows, dtype, mantissa_bits=None):
    """Feeds distinct batches to an accumulator, and prints its peak size and its time per row."""
    accumulator, peak, seconds = rocauc.Accumulator(mantissa_bits=mantissa_bits), 0, 0
    for seed in range(rows // BATCH):
        batch = patterns.binary(BATCH, dtype=dtype, label_dtype=bool, seed=seed)
        seconds += timed(lambda batch=batch: accumulator.update(*batch))[1]
        peak = max(peak, sys.getsizeof(accumulator))
    bounds, finishing = timed(accumulator.bounds)
    print(
        f"{rows:.0e} {dtype}, mantissa_bits={mantissa_bits}: peak state {peak / 1e6:.1f} MB "
        f"({peak / rows:.2f} bytes a row), {(seconds + finishing) / rows * 1e9:.1f} ns a row, "
        f"bounds {np.ptp(bounds):.1e} apart",
        flush=True,
    )


def state():
    accumulate(10**9, "float16")
    accumulate(10**9, "float32", mantissa_bits=12)


def growth():
    """Times an accumulator at two sizes, interleaved with `score` and with a plain copy."""

    def in_batches(y_true, y_score):
        accumulator = rocauc.Accumulator()
        for start in range(0, len(y_true), 1000):
            accumulator.update(y_true[start : start + 1000], y_score[start : start + 1000])
        accumulator.score()
        return sys.getsizeof(accumulator)

    calls = {
        "Accumulator": in_batches,
        "score": rocauc.score,
        "a copy of the scores": lambda y_true, y_score: y_score.copy().size,
    }
    for dtype in ("float32", "float64"):
        whole = patterns.binary(10**8, dtype=dtype)
        inputs = {rows: [array[:rows] for array in whole] for rows in (10**7, 10**8)}
        times = {(rows, name): [] for rows in inputs for name in calls}
        for _ in range(7):
            for (rows, name), turns in times.items():
                turns.append(timed(partial(calls[name], *inputs[rows]))[1] / rows * 1e9)
        for (rows, name), turns in times.items():
            print(
                f"{rows:.0e} {dtype}, {name}: median {np.median(turns):.1f} ns a row, "
                f"slowest {max(turns):.1f}"
            )
        for rows, arrays in inputs.items():
            print(f"{rows:.0e} {dtype}: state {in_batches(*arrays) / rows:.2f} bytes a row")


def spark():
    import pyarrow as pa
    import pyarrow.parquet
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    labels, scores = patterns.binary(10**7, label_dtype=float)
    builder = SparkSession.builder.master("local[2]").config("spark.driver.memory", "8g")
    builder = builder.config("spark.ui.enabled", False).config(
        "spark.ui.showConsoleProgress", False
    )
    with tempfile.TemporaryDirectory() as folder, builder.getOrCreate() as session:
        path = f"{folder}/rows.parquet"
        pyarrow.parquet.write_table(pa.table({"label": labels, "score": scores}), path)
        frame = session.read.parquet(path)
        print("exact", rocauc.score(labels, scores))
        for _ in range(2):
            ours = timed(lambda: rocauc.spark.score(frame, "label", "score"))
            theirs = timed(
                lambda: BinaryClassificationEvaluator(rawPredictionCol="score").evaluate(frame)
            )
            print(
                f"rocauc {ours[0]} in {ours[1]:.1f} s, Spark {theirs[0]} in {theirs[1]:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"state": state, "growth": growth, "spark": spark}
    for name in sys.argv[1:] or parts:
        parts[name]()
