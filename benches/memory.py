"""Checks that a call's demands on its process do not depend on the shape of the scores.

    python benches/memory.py peak      # growth in peak resident memory, in bytes a row
    python benches/memory.py pauses    # the longest wait for a signal handler, such as Ctrl-C's

Each figure comes from a fresh process. It needs Linux.
"""

import argparse
import ctypes
import multiprocessing
import pickle
import signal
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import patterns
import pyarrow as pa

import rocauc

TIMER_SECONDS = 0.005

SHAPES = {
    "smooth": lambda scores: scores,
    "90% zeros": lambda scores: scores * (scores > np.quantile(scores, 0.9)),
    "constant": lambda scores: np.full_like(scores, 0.5),
}


# A case takes a number of rows and a shape, makes its inputs, and returns the call to measure.


def binary(rows, shape, **options):
    labels, scores = patterns.binary(rows, **options)
    return labels, SHAPES[shape](scores)


def score(rows, shape, **options):
    return partial(rocauc.score, *binary(rows, shape, **options))


def weighted_score(rows, shape):
    weights = np.random.default_rng(1).exponential(size=rows)
    return partial(rocauc.score, *binary(rows, shape), sample_weight=weights)


def masked_score(rows, shape):
    return partial(rocauc.score, *binary(rows, shape), where=np.arange(rows) % 10 > 0)


def arrow_score(rows, shape, *, names):
    """Returns a call of `score` on chunked Arrow columns, whose two labels are `names`."""
    labels, scores = binary(rows, shape)
    columns = pa.array(names).take(labels), pa.array(scores)
    chunked = [
        pa.chunked_array([c[at : at + 2**17] for at in range(0, rows, 2**17)]) for c in columns
    ]
    return partial(rocauc.score, *chunked, pos_label=names[1])


def clustered_interval(rows, shape):
    ids = np.random.default_rng(1).integers(rows // 20, size=rows)
    weighted = weighted_score(rows, shape)
    design = {"weights_are": "sampling", "cluster": ids} | weighted.keywords
    return partial(rocauc.interval, *weighted.args, **design)


def by_column(cells, shape):
    labels, scores = patterns.multiclass(cells // 10, 10)
    return partial(rocauc.by_column, labels == 0, SHAPES[shape](scores))


def by_group(rows, shape, *, groups):
    ids = np.random.default_rng(1).integers(groups, size=rows)
    return partial(rocauc.by_group, *binary(rows, shape), ids)


def compare(rows, shape):
    labels, scores = binary(rows, shape)
    return partial(rocauc.compare, labels, scores, binary(rows, shape, seed=1)[1])


def roc(rows, shape):
    return partial(rocauc.Roc, *binary(rows, shape))


def on_a_roc(call):
    """Returns a case that builds a `Roc` beforehand, and measures only `call` on it."""
    return lambda rows, shape: partial(call, roc(rows, shape)())


def unpickle_roc(rows, shape):
    return partial(pickle.loads, pickle.dumps(roc(rows, shape)()))


def accumulator_to_bytes(rows, shape):
    accumulator = rocauc.Accumulator()
    accumulator.update(*binary(rows, shape))
    return accumulator.to_bytes


def multi_class(cells, shape, *, classes, strategy):
    # Each class needs a row, so a small run has fewer classes.
    classes = min(classes, int(cells**0.5))
    labels, scores = patterns.multiclass(cells // classes, classes)
    options = {"strategy": strategy, "require_probabilities": shape == "smooth"}
    return partial(rocauc.multi_class, labels, SHAPES[shape](scores), **options)


CASES = {
    "score, float64": score,
    "score, float32": partial(score, dtype=np.float32),
    "score, 1% positive": partial(score, positives=0.01),
    "score with weights": weighted_score,
    "score with where": masked_score,
    "score, Arrow numbers": partial(arrow_score, names=[0, 1]),
    "score, Arrow text labels": partial(arrow_score, names=["ok", "fraud"]),
    "by_column, 10 columns": by_column,
    "interval, weights and clusters": clustered_interval,
    "by_group, 1 group": partial(by_group, groups=1),
    "by_group, 1,000 groups": partial(by_group, groups=1000),
    "by_group, 1,000,000 groups": partial(by_group, groups=10**6),
    "compare": compare,
    "Roc": roc,
    "one-vs-rest, 10 classes": partial(multi_class, classes=10, strategy="ovr"),
}
PAUSE_CASES = CASES | {
    "pickle a Roc": on_a_roc(pickle.dumps),
    "unpickle a Roc": unpickle_roc,
    "Roc.table": on_a_roc(rocauc.Roc.table),
    "Roc.partial_auc": on_a_roc(partial(rocauc.Roc.partial_auc, fpr=(0, 0.99))),
    "Accumulator.to_bytes": accumulator_to_bytes,
    "one-vs-one, 7,000 classes": partial(multi_class, classes=7000, strategy="ovo"),
}


def _peak_resident_bytes():
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))


def peak_bytes_per_row(name, rows, shape):
    call = CASES[name](rows, shape)
    # Otherwise the call could reuse, unseen, the heap that making its inputs left behind.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _peak_resident_bytes()
    call()
    return (_peak_resident_bytes() - before) / len(call.args[0])


def longest_pause(name, rows, shape):
    call = PAUSE_CASES[name](rows, shape)
    moments = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: moments.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, TIMER_SECONDS, TIMER_SECONDS)
    _result = call()  # held, since freeing it is no part of the call
    signal.setitimer(signal.ITIMER_REAL, 0)
    moments.append(time.perf_counter())
    return np.diff(moments).max()


def in_a_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    measures = {
        "peak": (peak_bytes_per_row, CASES, 10**7, "Bytes a row", ".1f"),
        "pauses": (longest_pause, PAUSE_CASES, 5 * 10**7, "Seconds", ".3f"),
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--rows", type=float, help="rows, or a matrix's cells (default: 1e7, 5e7)")
    parser.add_argument("--only", default="", help="run just the calls whose name holds this")
    arguments = parser.parse_args()
    measure, cases, rows, unit, style = measures[arguments.measure]
    rows = int(arguments.rows or rows)

    print(f"{unit + f', {rows:,} values':<34}", *(f"{shape:>10}" for shape in SHAPES))
    for name in cases:
        if arguments.only in name:
            figures = [in_a_fresh_process(measure, name, rows, shape) for shape in SHAPES]
            print(f"{name:<34}", *(f"{figure:10{style}}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
