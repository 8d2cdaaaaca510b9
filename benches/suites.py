"""The suites of `compare.py` on synthetic scores.

A suite calls `run(name, make_input, size, contestants, group=None)` for each row. The rows of a
group also get a summary of their own.
"""

import io
from functools import partial

import baseline
import MLstatkit
import numpy as np
import pandas as pd
import patterns
import polars as pl
import polars_ds
import rapidstats
import rivals
import sklearn.metrics
from matplotlib.figure import Figure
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
    """Returns a `make` whose inputs have one more array, which `extra(rows, rng)` generates."""

    def make_more(seed):
        arrays = make(seed)
        return *arrays, extra(len(arrays[0]), np.random.default_rng(seed + 500 * len(arrays)))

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
            make, contestants = binary(rows, shape), scorers(with_sklearn=False)
            run(f"{shape}, {rows:,} rows", make, rows, contestants, group=f"{rows:,} rows")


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
    run("roc_auc_score", make, MILLION, both("roc_auc_score"))
    run(
        "roc_auc_score, against score",
        make,
        MILLION,
        {"rocauc": rocauc.metrics.roc_auc_score, "score": rocauc.score},
    )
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
        contestants = {"rocauc": partial(call, threads=2), "one thread": partial(call, threads=1)}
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


@suite
def curve(run):
    def area(points):
        return sklearn.metrics.auc(*points[:2])

    contestants = {
        "rocauc": Contestant(rocauc.Roc, answer=lambda roc: roc.auc),
        "scikit-learn": Contestant(sklearn.metrics.roc_curve, answer=area),
    }
    run("Roc, against roc_curve", binary(MILLION), MILLION, contestants)

    def draw(roc):
        figure = Figure()
        rocauc.plot.roc(roc, ax=figure.subplots())
        figure.savefig(io.BytesIO(), format="png")
        return 0

    def on_a_roc(call):
        return {"rocauc": Contestant(call, lambda *arrays: [rocauc.Roc(*arrays)])}

    for rows in (1000, 10 * MILLION):
        run(f"Roc.at, {rows:,} rows", binary(rows), rows, on_a_roc(lambda roc: roc.at(tpr=0.8)))
    run("plot.roc to a PNG, 10,000,000 rows", binary(10 * MILLION), 10 * MILLION, on_a_roc(draw))


@suite
def inference(run):
    rows = 200_000
    make = extended(binary(rows), lambda rows, rng: rng.random(rows))
    contestants = {
        "rocauc": Contestant(rocauc.compare, answer=lambda test: abs(test.statistic)),
        "MLstatkit": Contestant(
            MLstatkit.Delong_test, answer=lambda test: abs(test[0]), tolerance=1e-6
        ),
    }
    run(f"compare, {rows:,} rows", make, rows, contestants)

    theirs = rapidstats.Bootstrap(iterations=2000, seed=0, n_jobs=1)
    contestants = {
        "rocauc": lambda y, s: rocauc.Roc(y, s).interval(method="bootstrap", seed=0)[1:3],
        "rapidstats": Contestant(theirs.roc_auc, answer=lambda ends: ends[::2], tolerance=2e-3),
    }
    run("2,000 resamples of 10,000 rows", binary(10_000), 2000 * 10_000, contestants)

    # The remaining rows are timed against another rocauc call, so their answers are not compared.
    def any_answer(call):
        return Contestant(call, answer=lambda _: 0)

    contestants = {
        "rocauc": any_answer(
            lambda y, s: rocauc.Roc(y, s).bootstrap(lambda r: r.average_precision)
        ),
        "of the AUC": any_answer(lambda y, s: rocauc.Roc(y, s).interval(method="bootstrap")),
    }
    run("the same of average precision", binary(10_000), 2000 * 10_000, contestants)

    def against_score(name, make, call):
        plain = any_answer(lambda y, s, *_: rocauc.score(y, s))
        run(name, make, MILLION, {"rocauc": any_answer(call), "score": plain})

    def clustered(y, s, weights, ids, strata=None):
        design = {"weights_are": "sampling", "cluster": ids, "strata": strata}
        return rocauc.interval(y, s, sample_weight=weights, **design)

    def with_ids(count, spell=lambda ids: ids):
        return extended(weighted, lambda rows, rng: spell(rng.integers(count, size=rows)))

    against_score("interval", binary(MILLION), rocauc.interval)
    weighted = extended(binary(MILLION), lambda rows, rng: rng.lognormal(size=rows))
    for count in (1000, 50_000, 500_000):
        against_score(f"interval, weights and {count:,} clusters", with_ids(count), clustered)
    spellings = {
        "sparse ids": lambda ids: ids**3,
        "ids as strings": lambda ids: pl.Series(ids).cast(pl.String),
    }
    for name, spell in spellings.items():
        against_score(f"50,000 {name}", with_ids(50_000, spell), clustered)
        make = with_ids(50_000, lambda ids, spell=spell: spell(np.sort(ids)))
        against_score(f"50,000 {name}, in runs", make, clustered)
    make = extended(with_ids(10_000), lambda rows, rng: rng.integers(5, size=rows))
    against_score("10,000 clusters in each of 5 strata", make, clustered)

    def nested(seed):
        *rows, ids = with_ids(50_000)(seed)
        return *rows, ids, ids % 100

    against_score("50,000 clusters among 100 strata", nested, clustered)
    against_score(
        "by_group of 1,000 with a level",
        with_ids(1000),
        lambda y, s, _, ids: rocauc.by_group(y, s, ids, level=0.95),
    )
    make = extended(binary(MILLION), lambda rows, rng: rng.normal(size=(10, rows)))

    def with_models(seed):
        y, s, noise = make(seed)
        return y, s, dict(enumerate(s + noise / 10))

    def with_matrix(seed):
        y, s, models = with_models(seed)
        return y, s, np.column_stack([*models.values()])

    for name, models in {"10 models": with_models, "a row-major matrix": with_matrix}.items():
        against_score(f"compare_many, {name}", models, lambda y, _, m: rocauc.compare_many(y, m))


@suite
def groups(run):
    query = polars_ds.query_roc_auc("y", "score").alias("auc")
    for count in (10, 1000, 5000, 50_000, 200_000, MILLION):
        contestants = {
            "rocauc": Contestant(rocauc.by_group, answer=lambda groups: groups.mean("uniform")),
            "score": Contestant(lambda y, s, _: rocauc.score(y, s), tolerance=0.01),
        }
        if count <= 5000:
            contestants["polars-ds"] = Contestant(
                lambda frame: frame.group_by("id").agg(query),
                lambda y, s, ids: [pl.DataFrame({"y": y, "score": s, "id": ids})],
                answer=lambda frame: (
                    frame["auc"].explode().mean()
                    if frame["auc"].dtype == pl.List
                    else frame["auc"].mean()
                ),
            )
        make = extended(
            binary(MILLION), lambda rows, rng, count=count: rng.integers(count, size=rows)
        )
        run(f"by_group, {count:,} ids", make, MILLION, contestants)


@suite
def stream(run):
    def in_batches(y_true, y_score, weights=None, *, size):
        accumulator = rocauc.Accumulator()
        for start in range(0, len(y_true), size):
            batch = slice(start, start + size)
            accumulator.update(
                y_true[batch], y_score[batch], weights if weights is None else weights[batch]
            )
        return accumulator.score()

    def at_once(y_true, y_score, weights=None):
        return rocauc.score(y_true, y_score, sample_weight=weights)

    def weighted(seed):
        return *patterns.binary(rows, seed=seed), np.random.default_rng(seed + 1).random(rows)

    rows = 10 * MILLION
    dtypes = ("float64", "float32", "float16", "int64", "int16", "uint8")
    inputs = {dtype: binary(rows, dtype=dtype) for dtype in dtypes}
    inputs |= {shape: binary(rows, shape) for shape in patterns.SHAPES if shape != "smooth"}
    for name, make in (inputs | {"weighted": weighted}).items():
        contestants = {
            f"by {size:,}": partial(in_batches, size=size) for size in (100, 1000, 100_000)
        }
        run(f"Accumulator against score, {name}", make, rows, {"rocauc": at_once} | contestants)
