"""A use of every public call that computes, for the tests that must hold for all of them."""

import copy
import pickle

import numpy as np

import rocauc
from rocauc import metrics


def long_calls(y, s, **threads):
    """Calls on many rows, by the public name that each exercises. `s` lies from 0 to 2."""
    roc, other = rocauc.Roc(y, s), s[::-1].copy()
    classes, matrix, pair = np.arange(len(y) // 4) % 4, s.reshape(-1, 4), np.c_[s, other]
    ids, words = (s.view(np.int64) >> 4) % 999, np.array(["no", "yes"], object)[y]
    design = {"sample_weight": other, "weights_are": "sampling", "cluster": ids, **threads}
    loose = {"require_probabilities": False, **threads}
    return {
        "score": lambda: rocauc.score(y, s, **threads),
        "score weighted": lambda: rocauc.score(y, s, sample_weight=s, **threads),
        "score of strings": lambda: rocauc.score(words, s, pos_label="yes", where=s > 0.1),
        "multi_class": lambda: rocauc.multi_class(classes, matrix, **loose),
        "multi_class ovo": lambda: rocauc.multi_class(
            y[::4], matrix, labels=range(4), strategy="ovo", **loose
        ),
        "multi_class logits": lambda: rocauc.multi_class(classes, matrix, from_logits=True),
        "roc_auc_score": lambda: metrics.roc_auc_score(y, s, max_fpr=0.5, **threads),
        "roc_curve": lambda: metrics.roc_curve(y, s, **threads),
        "det_curve": lambda: metrics.det_curve(y, s, **threads),
        "precision_recall_curve": lambda: metrics.precision_recall_curve(y, s, **threads),
        "average_precision_score": lambda: metrics.average_precision_score(y, s, **threads),
        "auc": lambda: metrics.auc(np.arange(len(s)), s),
        "Roc": lambda: readings(rocauc.Roc(y, s, **threads)),
        "Roc pickled": lambda: pickle.loads(pickle.dumps(roc)).table(),
        "Roc.interval": lambda: roc.interval(method="bootstrap", resamples=2, seed=0, **threads),
        "Roc.bootstrap": lambda: roc.bootstrap(lambda r: r.auc, resamples=3, seed=0),
        "interval": lambda: rocauc.interval(y, s, strata=ids % 3, **design),
        "multi_class_interval": lambda: rocauc.multi_class_interval(classes, matrix, **loose),
        "compare": lambda: rocauc.compare(y, s, other, **threads),
        "compare_many": lambda: rocauc.compare_many(y, pair, **design).table(),
        "compare_unpaired": lambda: rocauc.compare_unpaired(rocauc.Roc(y, other), roc),
        "by_group": lambda: rocauc.by_group(y, s, {"a": ids, "b": ids % 2}, **threads).table(),
        "by_group intervals": lambda: rocauc.by_group(
            y, s, classes.repeat(4), level=0.9, **design
        ).table(),
        "by_column": lambda: rocauc.by_column(y, pair, level=0.9, **threads).table(),
        "Accumulator": lambda: filled(rocauc.Accumulator(), y, s).score(),
        "Accumulator rounded": lambda: filled(rocauc.Accumulator(mantissa_bits=20), y, s).bounds(),
        "ColumnAccumulator": lambda: filled(rocauc.ColumnAccumulator(), y, pair).groups().auc,
        "MultiClassAccumulator": lambda: filled(
            rocauc.MultiClassAccumulator(4, from_logits=True), classes, matrix
        ).score(),
    }


def wide_calls(width):
    """Calls on a few rows of many columns, each of which needs a little memory of its own."""
    rng = np.random.default_rng(0)
    y, scores = np.arange(20) % 2, rng.random((20, width))
    words, names = np.array(["no", "yes"])[y], [f"column {at}" for at in range(width)]
    table = dict(zip(names[: width // 10], scores.T, strict=False))
    return {
        "by_column": lambda: rocauc.by_column(y, scores, level=0.9),
        "by_column of a dict": lambda: rocauc.by_column(y, table),
        "multi_class": lambda: rocauc.multi_class(
            y, scores, labels=range(width), from_logits=True, average="weighted"
        ),
        "roc_auc_score": lambda: metrics.roc_auc_score(scores > 0.5, scores, average=None),
        "ColumnAccumulator": lambda: filled(rocauc.ColumnAccumulator(), y, scores).groups(),
        "ColumnAccumulator of words": lambda: filled(
            rocauc.ColumnAccumulator(pos_label="yes"), words, table
        ).groups(),
        "MultiClassAccumulator": lambda: filled(
            rocauc.MultiClassAccumulator(width, from_logits=True), y, scores
        ).score("weighted"),
        "MultiClassAccumulator of words": lambda: (
            rocauc.MultiClassAccumulator(sorted(names)).labels
        ),
    }


def filled(accumulator, y_true, y_score):
    """The accumulator after an update, a round trip through its bytes, and a merge."""
    accumulator.update(y_true, y_score)
    accumulator.merge(copy.copy(accumulator))
    return accumulator


def readings(roc):
    return (
        (roc.auc, roc.ks, roc.eer, roc.average_precision, roc.partial_auc(fpr=(0, 0.3))),
        (roc.at(precision=0.5), roc.best("f1"), roc.tpr_at([0.1, 0.2]), roc.calibration()),
        roc.interval(),
    )
