"""The suites of `compare.py` on real outputs. Each takes `run`, and which set of outputs to use."""

from functools import partial

import baseline
import numpy as np
import outputs
import rivals
import sklearn.metrics
from race import Contestant
from suites import MILLION, extended, scorers

import rocauc

ALL = {}
ONE_AGAINST = {"ovr": baseline.one_vs_rest, "ovo": baseline.one_vs_one}


def suite(function):
    ALL[function.__name__] = function
    return function


def weighted(make):
    return extended(make, lambda rows, rng: rng.exponential(size=rows))


def cells(which, name):
    return outputs.load(which, name)[1].size


def multi_class(name, **options):
    # The rows of a half-precision softmax do not sum to 1 closely enough for the check.
    return partial(rocauc.multi_class, require_probabilities="float16" not in name, **options)


def multiclass_scorers(name, strategy):
    contestants = {
        "rocauc": multi_class(name, strategy=strategy),
        "baseline": ONE_AGAINST[strategy],
    }
    if "float16" not in name:  # scikit-learn cannot skip that check
        contestants["scikit-learn"] = partial(sklearn.metrics.roc_auc_score, multi_class=strategy)
    return contestants


@suite
def real_score(run, which):
    for rows in (10**power for power in range(3, 8)):
        for name in outputs.BINARY:
            make = outputs.slices(which, name, rows)
            run(f"{name}, {rows:,} rows", make, rows, scorers(), group=f"{rows:,} rows")


@suite
def real_softmax(run, which):
    for strategy in ONE_AGAINST:
        for rows in (10_000, 100_000, MILLION):
            for name in outputs.SOFTMAX:
                make = outputs.slices(which, name, rows)
                contestants = multiclass_scorers(name, strategy)
                run(f"{strategy}, {name}, {rows:,} rows", make, rows * 10, contestants, strategy)


@suite
def real_wide(run, which):
    name = "next-token"
    make, size = outputs.slices(which, name), cells(which, name)
    run(f"{name}, ovr", make, size, multiclass_scorers(name, "ovr"))

    contestants = {
        "rocauc": rocauc.metrics.roc_auc_score,
        "baseline": baseline.multilabel,
        "scikit-learn": sklearn.metrics.roc_auc_score,
    }
    for name in ("next-token", "tags"):
        for dtype in ("int64", "bool"):

            def indicators(seed, name=name, dtype=dtype):
                y_true, y_score = outputs.slices(which, name)(seed)
                if y_true.ndim == 1:
                    y_true = y_true[:, None] == np.arange(y_score.shape[1])
                return y_true.astype(dtype), y_score

            run(f"{name}, multilabel, {dtype} labels", indicators, cells(which, name), contestants)


@suite
def real_calls(run, which):
    """Races calls that do more than an AUC against the baseline's plain AUC of the same rows."""

    def plain_auc(tolerance):
        return {
            "baseline": Contestant(baseline.score, lambda y, s, *_: (y, s), tolerance=tolerance)
        }

    def area(table):
        return np.trapezoid(table["tpr"], table["fpr"])

    def plain(name):
        return outputs.slices(which, name, MILLION)

    def with_second_model(name):
        """Returns a `make` whose inputs have a second model's scores, for `compare`.

        Those are the first model's scores on later inputs of the same class.
        """

        def make(seed):
            labels, scores = (array[MILLION:] for array in outputs.load(which, name))
            y_true, y_score = plain(name)(seed)
            second = np.empty_like(y_score)
            for label in (0, 1):
                in_class = y_true == label
                second[in_class] = scores[labels == label][: in_class.sum()]
            return y_true, y_score, second

        return make

    same_auc = plain_auc(tolerance=1e-9)
    calls = {
        "weighted score": (
            lambda name: weighted(plain(name)),
            lambda y, s, w: rocauc.score(y, s, sample_weight=w),
            plain_auc(tolerance=0.01) | rivals.auc(weighted=True),
        ),
        "Roc": (plain, Contestant(rocauc.Roc, answer=lambda roc: roc.auc), same_auc),
        "average precision": (
            plain,
            rocauc.metrics.average_precision_score,
            plain_auc(tolerance=1) | rivals.average_precision(),
        ),
        "compare": (
            with_second_model,
            Contestant(rocauc.compare, answer=lambda test: test.auc_a),
            same_auc,
        ),
        "Roc.table": (
            plain,
            Contestant(lambda y, s: rocauc.Roc(y, s).table(), answer=area),
            same_auc,
        ),
    }
    for call, (inputs_of, ours, others) in calls.items():
        for name in outputs.BINARY:
            run(f"{call}, {name}", inputs_of(name), MILLION, {"rocauc": ours} | others, call)


@suite
def real_weighted_ovr(run, which):
    def row(name, title, rows, size):
        call = multi_class(name)
        contestants = {
            "rocauc": lambda y, s, w: call(y, s, sample_weight=w),
            "unweighted": Contestant(lambda y, s, _: call(y, s), tolerance=0.01),
        }
        run(
            f"weighted ovr, {title}", weighted(outputs.slices(which, name, rows)), size, contestants
        )

    for rows in (10_000, 100_000, MILLION):
        for name in outputs.SOFTMAX:
            row(name, f"{name}, {rows:,} rows", rows, rows * 10)
    row("next-token", "next-token", None, cells(which, "next-token"))


@suite
def real_threads(run, which):
    def row(title, call, make, size, group):
        contestants = {"rocauc": partial(call, threads=2), "one thread": partial(call, threads=1)}
        run(f"{title}, two threads", make, size, contestants, group)

    for rows in (MILLION, 10 * MILLION):
        for name in outputs.BINARY:
            make = outputs.slices(which, name, rows)
            row(f"{name}, {rows:,} rows", rocauc.score, make, rows, "score")
    for strategy, names in [("ovr", (*outputs.SOFTMAX, "next-token")), ("ovo", outputs.SOFTMAX)]:
        for name in names:
            call, make = multi_class(name, strategy=strategy), outputs.slices(which, name)
            row(f"{strategy}, {name}", call, make, cells(which, name), strategy)
