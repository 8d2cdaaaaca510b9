"""Named score shapes, as real models give them. The benchmarks and the tests share them."""

import numpy as np


def sigmoid(x):
    return 1 / (1 + np.exp(-np.clip(x, -700, 700)))


def _spike(margin, rng):
    return np.where(margin < 1, 0.0, np.expm1(3 * (margin - 1)))


def _clusters(margin, rng):
    centres = np.array([-1e6, -3.0, 1e-3, 7.0, 1e9])
    return centres[np.digitize(margin, [-0.5, 0.2, 0.8, 1.5])] * (
        1 + 1e-5 * rng.random(len(margin))
    )


def _outliers(margin, rng):
    return np.where(rng.random(len(margin)) < 1e-3, np.sign(margin) * 1e30, margin)


def _zipf(margin, rng):
    """Returns counts like a popularity score's: a few huge ties, smaller ones, and a long tail."""
    scores = np.empty_like(margin)
    scores[np.argsort(margin)] = np.sort(rng.zipf(1.2, len(margin)))
    return scores


#: Each maps a margin, which is normal within each class, to a score.
SHAPES = {
    "smooth": lambda margin, rng: sigmoid(1.5 * margin - 1),
    "margins": lambda margin, rng: (margin - 0.5) / np.sqrt(rng.chisquare(2, len(margin)) / 2),
    "saturated": lambda margin, rng: np.clip(sigmoid(30 * margin - 15), 1e-15, 1) - 1e-15,
    "forest": lambda margin, rng: np.round(sigmoid(1.5 * margin - 1) * 300) / 300,
    "spike": _spike,
    "clusters": _clusters,
    "sorted": lambda margin, rng: sigmoid(1.5 * margin - 1),
    "by-label": lambda margin, rng: sigmoid(1.5 * margin - 1),
    "rounded": lambda margin, rng: np.round(sigmoid(1.5 * margin - 1), 4),
    "outliers": _outliers,
    "zipf": _zipf,
}


def binary(rows, shape="smooth", *, positives=0.5, dtype=np.float64, label_dtype=np.int64, seed=0):
    """Returns labels, and scores of the named shape. Both classes are present."""
    rng = np.random.default_rng(seed)
    labels = rng.random(rows) < positives
    labels[:2] = False, True
    scores = SHAPES[shape](rng.normal(labels, 1), rng)
    if np.issubdtype(dtype, np.integer):
        scores = scores * min(np.iinfo(dtype).max, 1e6)
    if shape in ("sorted", "by-label"):
        order = np.argsort(scores if shape == "sorted" else labels, kind="stable")
        labels, scores = labels[order], scores[order]
    return labels.astype(label_dtype), scores.astype(dtype)


def multiclass(rows, classes, *, dtype=np.float64, order="C", seed=0):
    """Returns labels, and softmax probabilities that favour the right class. Every class occurs."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.r_[np.arange(classes), rng.integers(classes, size=rows - classes)])
    logits = rng.normal(size=(rows, classes))
    logits[np.arange(rows), labels] += 1.5
    scores = np.exp(logits)
    return labels, (scores / scores.sum(axis=1, keepdims=True)).astype(dtype, order=order)
