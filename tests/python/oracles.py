"""Slow, plain definitions to test against, and a way to compare two calls in full."""

import re
import warnings
from dataclasses import dataclass
from fractions import Fraction

import numpy as np


def pair_auc(y_true, y_score, weights=None):
    """Every pair, in exact arithmetic. The positive label is 1."""
    weights = [1] * len(y_true) if weights is None else map(Fraction, np.asarray(weights).tolist())
    scores = y_score.tolist() if isinstance(y_score, np.ndarray) else y_score
    rows = list(zip(y_true, scores, weights, strict=True))
    wins = total = Fraction(0)
    for _, high, high_weight in (row for row in rows if row[0] == 1):
        for _, low, low_weight in (row for row in rows if row[0] != 1):
            wins += high_weight * low_weight * (int(high > low) + int(high >= low))
            total += 2 * high_weight * low_weight
    return float(wins / total)


def rank_auc(y_true, y_score):
    """The same without weights, by binary search, for inputs too large for pairs."""
    negatives, positives = np.sort(y_score[y_true != 1]), y_score[y_true == 1]
    wins = sum(int(negatives.searchsorted(positives, side).sum()) for side in ("left", "right"))
    return wins / (2 * len(negatives) * len(positives))


def tied_rows(rng, max_rows=60):
    """Small labels and scores with both classes, and anything from no ties to only ties."""
    rows = rng.integers(2, max_rows)
    y_true = (rng.random(rows) < rng.uniform(0.1, 0.9)).astype(int)
    y_true[rng.choice(rows, 2, replace=False)] = 0, 1
    levels = rng.choice([1, 3, 10, 1000])
    return y_true, np.floor((rng.random(rows) * 0.7 + 0.3 * y_true) * levels) / levels


@dataclass
class Outcome:
    value: object = None
    error: Exception | None = None
    warned: tuple = ()


def outcome(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = function(*arguments, **options)
        except Exception as error:
            return Outcome(error=error)
    # NumPy's warnings about 0 / 0 are an accident of how scikit-learn computes.
    kept = [each for each in caught if each.category is not RuntimeWarning]
    return Outcome(value, warned=tuple((w.category.__name__, _shared(w.message)) for w in kept))


def _shared(warning):
    """Ours goes on to say which class or column it is about."""
    return "".join(str(warning).partition("not defined in that case.")[:2])


def _sorted_sets(text):
    """Python prints a set in any order."""
    return re.sub(r"\{('[^}]*)\}", lambda found: str(sorted(found[1].split(", "))), text)


def assert_same(ours, theirs, context, *, extra_warnings=()):
    if theirs.error is not None:
        assert isinstance(ours.error, ValueError), (context, ours, theirs)
        builtin = [kind for kind in type(theirs.error).__mro__ if kind.__module__ == "builtins"]
        assert all(isinstance(ours.error, kind) for kind in builtin), (context, ours, theirs)
        assert _sorted_sets(str(ours.error)) == _sorted_sets(str(theirs.error)), (
            ours,
            theirs,
            context,
        )
        return
    assert ours.error is None, (context, ours, theirs)
    warned = [each for each in ours.warned if not any(text in each[1] for text in extra_warnings)]
    expected = [
        each for each in theirs.warned if not any(text in each[1] for text in extra_warnings)
    ]
    assert warned == expected, (ours, theirs, context)
    is_curve = isinstance(theirs.value, tuple)
    for got, want in (
        zip(ours.value, theirs.value, strict=True) if is_curve else [(ours.value, theirs.value)]
    ):
        assert np.shape(got) == np.shape(want), context
        np.testing.assert_allclose(got, want, rtol=1e-12, atol=1e-12, err_msg=str(context))
        assert not is_curve or got.dtype == want.dtype, context
