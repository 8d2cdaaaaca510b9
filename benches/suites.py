"""What `compare.py` measures. A suite calls `run(name, make_input, size, contestants)` per row."""

from functools import partial

import baseline
import numpy as np
import pandas as pd
import patterns
import polars as pl
import rivals
import sklearn.metrics
from race import Contestant

import rocauc

ALL = {}
MILLION = 10**6


def suite(function):
    ALL[function.__name__] = function
    return function


def binary(rows, *shape, **options):
    return lambda seed: patterns.binary(rows, *shape, seed=seed, **options)


def extended(make, extra):
    """Adds `extra(rows, rng)` to an input."""

    def make_more(seed):
        y_true, y_score = make(seed)
        return y_true, y_score, extra(len(y_true), np.random.default_rng(seed + 1000))

    return make_more


def scorers(**options):
    return {"rocauc": rocauc.score, **rivals.auc(**options)}


@suite
def sizes(run):
    read = Contestant(lambda y, s: (y.max(), s.max()), answer=lambda _: 0.5, tolerance=1)
    for rows in (10**power for power in range(2, 8)):
        extra = {"one read": read} if rows >= MILLION else {}
        run(f"score, {rows:,} rows", binary(rows), rows, scorers() | extra)


@suite
def huge(run):
    rows = 100 * MILLION
    run(f"score, {rows:,} rows", binary(rows), rows, scorers())


@suite
def types(run):
    for rows in (MILLION, 10 * MILLION):
        for dtype, positives in [("float32", 0.5), ("float64", 0.01), ("float32", 0.01)]:
            make = binary(rows, dtype=dtype, positives=positives)
            name = f"{rows:,} {dtype}, {positives:.0%} positive"
            run(name, make, rows, scorers(with_sklearn=rows == MILLION))
    rows = 2 * MILLION
    fast = scorers(with_sklearn=False)
    for positives in (0.1, 0.001):
        run(f"{positives:.1%} positive", binary(rows, positives=positives), rows, fast)
    for dtype in ("float16", "int64", "int16", "uint8"):
        run(f"{dtype} scores", binary(rows, dtype=dtype), rows, fast)
    for dtype in ("bool", "float64"):
        run(f"{dtype} labels", binary(rows, label_dtype=dtype), rows, fast)

    def strided(seed):
        y_true, y_score = patterns.binary(rows, seed=seed)
        return y_true, np.column_stack([1 - y_score, y_score])[:, 1]

    run("proba[:, 1]", strided, rows, fast)


@suite
def shapes(run):
    for rows in (2 * MILLION, 10_000):
        for shape in patterns.SHAPES:
            run(f"{shape}, {rows:,} rows", binary(rows, shape), rows, scorers(with_sklearn=False))


@suite
def weights(run):
    for rows in (1000, MILLION):
        make = extended(binary(rows), lambda rows, rng: rng.exponential(size=rows))
        ours = {"rocauc": lambda y, s, w: rocauc.score(y, s, sample_weight=w)}
        run(f"weighted score, {rows:,} rows", make, rows, ours | rivals.auc(weighted=True))


@suite
def multiclass(run):
    def row(strategy, rows, classes, order="C", with_sklearn=True):
        contestants = {
            "rocauc": partial(rocauc.multi_class, strategy=strategy),
            "baseline": baseline.one_vs_rest if strategy == "ovr" else baseline.one_vs_one,
        }
        if with_sklearn:
            contestants["scikit-learn"] = partial(
                sklearn.metrics.roc_auc_score, multi_class=strategy
            )
        name = f"{strategy}, {rows:,} x {classes}" + (", Fortran order" if order == "F" else "")
        make = lambda seed: patterns.multiclass(rows, classes, order=order, seed=seed)  # noqa: E731
        run(name, make, rows * classes, contestants)

    for rows, classes in [(1000, 3), (MILLION, 3), (100_000, 10), (20_000, 300), (20_000, 1000)]:
        row("ovr", rows, classes)
    for rows, classes in [(1000, 3), (MILLION, 3), (100_000, 10), (20_000, 50)]:
        row("ovo", rows, classes)
    row("ovo", 20_000, 1000, with_sklearn=False)
    row("ovr", 100_000, 10, "F")
    row("ovr", 20_000, 300, "F")
    row("ovo", 100_000, 10, "F")


@suite
def drop_in(run):
    def both(name, **options):
        return {
            "rocauc": partial(getattr(rocauc.metrics, name), **options),
            "scikit-learn": partial(getattr(sklearn.metrics, name), **options),
        }

    def curves(name):
        return {who: Contestant(call, answer=np.hstack) for who, call in both(name).items()}

    make = binary(MILLION)
    run("roc_auc_score", make, MILLION, both("roc_auc_score") | {"score": rocauc.score})
    run("roc_auc_score, max_fpr=0.1", make, MILLION, both("roc_auc_score", max_fpr=0.1))
    run("roc_curve", make, MILLION, curves("roc_curve"))
    run("precision_recall_curve", make, MILLION, curves("precision_recall_curve"))
    ours = {"rocauc": rocauc.metrics.average_precision_score}
    run("average_precision_score", make, MILLION, ours | rivals.average_precision())

    def multilabel(seed):
        y_true, y_score = patterns.binary(MILLION, positives=0.2, seed=seed)
        return y_true.reshape(-1, 20), y_score.reshape(-1, 20)

    for average in ("macro", "micro"):
        run(
            f"multilabel {average}, 50,000 x 20",
            multilabel,
            MILLION,
            both("roc_auc_score", average=average),
        )

    columns = {
        f"{library.__name__} columns": Contestant(
            rocauc.score, lambda *arrays, of=library.Series: [*map(of, arrays)]
        )
        for library in (pd, pl)
    }
    run("score, plain arrays", make, MILLION, {"rocauc": rocauc.score} | columns)
    names = np.array(["default", "repaid"])
    for kind, convert in {
        "NumPy string": lambda labels: labels,
        "object string": lambda labels: labels.astype(object),
        "pandas string": lambda labels: pd.Series(labels, dtype="str"),
        "pandas categorical": lambda labels: pd.Series(labels, dtype="category"),
    }.items():

        def named(seed, convert=convert):
            y_true, y_score = make(seed)
            return convert(names[y_true]), y_score

        run(f"{kind} labels", named, MILLION, both("roc_auc_score"))


@suite
def threads(run):
    def row(name, call, make, size):
        contestants = {"rocauc": partial(call, threads=2), "one thread": call}
        run(f"{name}, two threads", make, size, contestants)

    for rows in (1000, 100_000, 200_000, MILLION, 10 * MILLION):
        row(f"score, {rows:,} rows", rocauc.score, binary(rows), rows)
    for strategy, rows, classes in [
        ("ovr", 100_000, 10),
        ("ovo", 100_000, 10),
        ("ovr", 20_000, 300),
    ]:
        call = partial(rocauc.multi_class, strategy=strategy)
        make = lambda seed, shape=(rows, classes): patterns.multiclass(*shape, seed=seed)  # noqa: E731
        row(f"{strategy}, {rows:,} x {classes}", call, make, rows * classes)
