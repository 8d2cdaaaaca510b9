"""Trains small models, and predicts on inputs that they have not seen.

Each trainer returns `{output name: (labels, scores)}`.
"""

import warnings
from dataclasses import dataclass

import digits
import numpy as np
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

BINARY_ROWS = 10**7
SOFTMAX_ROWS = 10**6
MULTILABEL_ROWS = 50_000
TRAINING_ROWS = 10_000
BATCH_ROWS = 10_000


@dataclass(frozen=True)
class Recipe:
    """The settings that differ between the "tuning" and the "report" outputs."""

    seed: int
    half_of_digits: int
    positive_digits: tuple[int, ...]
    noise: float
    trees: int
    boosting_rate: float
    hidden_units: int
    tags: int
    #: The share of positives for each model.
    positives: dict[str, float]


RECIPES = {
    "tuning": Recipe(
        seed=1,
        half_of_digits=0,
        positive_digits=(1, 3, 5, 7, 9),
        noise=0.33,
        trees=50,
        boosting_rate=0.2,
        hidden_units=48,
        tags=300,
        positives={"logistic": 0.3, "boosting": 0.05, "forest": 0.4, "bayes": 0.5, "network": 0.5},
    ),
    "report": Recipe(
        seed=2,
        half_of_digits=1,
        positive_digits=(2, 3, 8, 9),
        noise=0.36,
        trees=48,
        boosting_rate=0.15,
        hidden_units=56,
        tags=250,
        positives={"logistic": 0.05, "boosting": 0.2, "forest": 0.5, "bayes": 0.35, "network": 0.4},
    ),
}


class Task:
    """The task of telling a recipe's positive digits from the rest, at one model's base rate."""

    def __init__(self, recipe, model):
        self.rng = np.random.default_rng([recipe.seed, *model.encode()])
        self.noise = recipe.noise
        self.training, self.held_out = digits.split(recipe.half_of_digits)
        self.is_positive = np.isin(range(10), recipe.positive_digits)
        share, count = recipe.positives[model], len(recipe.positive_digits)
        self.frequencies = np.where(self.is_positive, share / count, (1 - share) / (10 - count))

    def training_rows(self, noise):
        return self.training.draw(TRAINING_ROWS, noise, self.rng, frequencies=self.frequencies)

    def held_out_batches(self):
        for _ in range(BINARY_ROWS // BATCH_ROWS):
            yield self.held_out.draw(BATCH_ROWS, self.noise, self.rng, frequencies=self.frequencies)


def _fit(model, inputs, labels):
    with warnings.catch_warnings():
        # A fixed number of epochs is the recipe, not a failure.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(inputs, labels)


def classic(recipe, name):
    """Trains the scikit-learn model `name`, and returns its held-out probabilities."""
    model = {
        "logistic": LogisticRegression(max_iter=300),
        "boosting": HistGradientBoostingClassifier(
            learning_rate=recipe.boosting_rate, max_iter=50, random_state=recipe.seed
        ),
        "forest": RandomForestClassifier(recipe.trees, random_state=recipe.seed),
        "bayes": GaussianNB(),
    }[name]
    task = Task(recipe, name)
    # Some models answer in their input's precision, and a table is usually float64.
    images, shown = task.training_rows(recipe.noise)
    _fit(model, images.astype(np.float64), task.is_positive[shown])
    labels, scores = [], []
    for images, shown in task.held_out_batches():
        labels.append(task.is_positive[shown])
        scores.append(model.predict_proba(images.astype(np.float64))[:, 1])
    return {name: (np.concatenate(labels), np.concatenate(scores))}


def _logits(network, images, dtype):
    """Runs a network with its weights and activations held in `dtype`, and returns its logits.

    Half floats are summed in float32, as on a GPU.
    """
    sums = np.promote_types(dtype, np.float32)

    def rounded(values):
        return values.astype(dtype, copy=False).astype(sums, copy=False)

    first, second = map(rounded, network.coefs_)
    first_bias, second_bias = map(rounded, network.intercepts_)
    hidden = rounded(np.maximum(rounded(images) @ first + first_bias, 0))
    return (hidden @ second + second_bias).astype(dtype)


def _widened(logits):
    return logits.astype(np.promote_types(logits.dtype, np.float32))


def _sigmoid(logits):
    with np.errstate(over="ignore"):
        return (1 / (1 + np.exp(-_widened(logits)))).astype(logits.dtype)


def _softmax(logits):
    wide = _widened(logits)
    powers = np.exp(wide - wide.max(axis=1, keepdims=True))
    return (powers / powers.sum(axis=1, keepdims=True)).astype(logits.dtype)


def networks(recipe):
    """Trains one network with a sigmoid and one with a softmax, and runs each at three precisions.

    They are overconfident for the usual reasons: long training, no weight decay, and cleaner
    inputs in training than afterwards.
    """
    task = Task(recipe, "network")
    images, shown = task.training_rows(recipe.noise / 2)

    def trained(labels):
        network = MLPClassifier(
            [recipe.hidden_units],
            alpha=0,
            learning_rate_init=0.02,
            max_iter=80,
            n_iter_no_change=80,
            random_state=recipe.seed,
        )
        return _fit(network, images, labels)

    binary, ten_way = trained(task.is_positive[shown]), trained(shown)
    batches = {}
    for number, (images, shown) in enumerate(task.held_out_batches()):
        for dtype in ("float64", "float32", "float16"):
            logit = _logits(binary, images, dtype)[:, 0]
            softmax = _softmax(_logits(ten_way, images, dtype))
            predicted = softmax.argmax(axis=1)
            batch = {
                "probability": (task.is_positive[shown], _sigmoid(logit)),
                "logit": (task.is_positive[shown], logit),
                "confidence": (predicted == shown, softmax[np.arange(len(shown)), predicted]),
            }
            if number < SOFTMAX_ROWS // BATCH_ROWS:
                batch["softmax"] = shown, softmax
            for output, pair in batch.items():
                batches.setdefault(f"{output}-{dtype}", []).append(pair)
    return {
        name: tuple(map(np.concatenate, zip(*pairs, strict=True)))
        for name, pairs in batches.items()
    }


def tagger(recipe):
    """Trains a multilabel network on generated bags of words, which have about four tags each."""
    training_rows = 3 * TRAINING_ROWS
    words, tags = make_multilabel_classification(
        training_rows + MULTILABEL_ROWS,
        n_features=400,
        n_classes=recipe.tags,
        n_labels=4,
        length=600,
        allow_unlabeled=False,
        random_state=recipe.seed,
    )
    words = StandardScaler().fit(words[:training_rows]).transform(words).astype(np.float32)
    network = MLPClassifier([256], learning_rate_init=0.003, max_iter=8, random_state=recipe.seed)
    _fit(network, words[:training_rows], tags[:training_rows])
    labels, scores = tags[training_rows:], network.predict_proba(words[training_rows:])
    has_an_auc = labels.any(axis=0)
    return {"tags": (labels[:, has_an_auc], scores[:, has_an_auc])}
