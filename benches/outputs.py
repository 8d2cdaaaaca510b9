"""What trained models really output, computed once and kept in benches/cache.

    python benches/outputs.py [tuning] [report]    # builds what is missing, and describes it

Tune on `tuning` and quote `report`: they share no data, and differ in settings and seeds. An output
is `<name>.labels.npy` (int64) and `<name>.scores.npy` (C order), so that Rust can read it too.
"""

import argparse
import os
from pathlib import Path

import numpy as np

CACHE = Path(__file__).parent / "cache"
SETS = ("tuning", "report")

PRECISIONS = ("float64", "float32", "float16")
CLASSIC = ("logistic", "boosting", "forest", "bayes")
NETWORK = tuple(
    f"{output}-{dtype}" for output in ("probability", "logit", "confidence") for dtype in PRECISIONS
)
BINARY = CLASSIC + NETWORK
SOFTMAX = tuple(f"softmax-{dtype}" for dtype in PRECISIONS)
ALL = (*BINARY, *SOFTMAX, "tags", "next-token")


def load(which, name):
    """Returns an output's labels and scores, mapped from disk. Trains the model if need be."""
    paths = _paths(which, name)
    if not all(path.exists() for path in paths):
        _store(which, _predict(which, name))
    return [np.load(path, mmap_mode="r") for path in paths]


def slices(which, name, rows=None):
    """Returns a `make(seed)` for `race`, which gives a different slice of an output for each seed.

    The slices have `rows` rows each, do not overlap, and hold every class.
    """

    def complete_slices():
        labels, scores = load(which, name)
        length, classes = rows or len(labels), labels.max() + 1
        for start in range(0, len(labels) - length + 1, length):
            part = slice(start, start + length)
            if np.bincount(labels[part].ravel(), minlength=classes).all():
                # The slices are copied out of the mapped file, as a user's arrays are in memory.
                yield np.array(labels[part]), np.array(scores[part])

    remaining, found = complete_slices(), []

    def make(seed):
        while len(found) <= seed:
            found.append(next(remaining))
        return found[seed]

    return make


def _paths(which, name):
    return [CACHE / which / f"{name}.{part}.npy" for part in ("labels", "scores")]


def _predict(which, name):
    """Runs the model behind the output `name`, and returns all of that model's outputs."""
    # The models are imported late, so that a full cache needs none of their packages.
    if name == "next-token":
        import language_model

        return language_model.next_token(which)
    import models

    recipe = models.RECIPES[which]
    if name in CLASSIC:
        return models.classic(recipe, name)
    return models.tagger(recipe) if name == "tags" else models.networks(recipe)


def _store(which, outputs):
    (CACHE / which).mkdir(parents=True, exist_ok=True)
    stored = []
    for name, (labels, scores) in outputs.items():
        labels_path, scores_path = _paths(which, name)
        # Many outputs of one model have the same labels, at 80 MB a copy.
        twin = next((path for path, other in stored if np.array_equal(labels, other)), None)
        if twin:
            labels_path.unlink(missing_ok=True)
            os.link(twin, labels_path)
        else:
            _save(labels_path, labels.astype(np.int64))
            stored.append((labels_path, labels))
        _save(scores_path, scores)


def _save(path, array):
    """Saves through a temporary file, so that an interrupted run leaves no half-written output."""
    unfinished = path.with_suffix(".unfinished")
    with unfinished.open("wb") as file:
        np.save(file, np.ascontiguousarray(array))
    unfinished.replace(path)


def describe(name, labels, scores):
    import rocauc

    if scores.ndim > labels.ndim:
        labels = labels[:, None] == np.arange(scores.shape[1])
    auc = rocauc.metrics.roc_auc_score(labels, scores)
    # NumPy sorts half floats slowly.
    distinct = len(np.unique(scores.astype(np.promote_types(scores.dtype, np.float32))))
    shape = " x ".join(f"{length:,}" for length in scores.shape)
    return (
        f"{name:<20} {shape:>14} {scores.dtype}  AUC {auc:.3f}  positive {labels.mean():6.2%}  "
        f"distinct {distinct / scores.size:8.3%} ({distinct:>10,})  "
        f"at 0 {np.mean(scores == 0):6.2%}  at 1 {np.mean(scores == 1):6.2%}"
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="*", metavar="set", help=", ".join(SETS))
    sets = parser.parse_args().sets or SETS
    if unknown := set(sets) - set(SETS):
        parser.error(f"no such set: {', '.join(unknown)}")
    for which in sets:
        print(f"\n{which}")
        for name in ALL:
            print(describe(name, *load(which, name)), flush=True)


if __name__ == "__main__":
    main()
