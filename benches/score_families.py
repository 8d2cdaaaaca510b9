"""Families of scores with a known AUC, for the coverage studies.

Each family turns standard normal noise into scores, so the same noise can be shared between
models or within clusters. The constants of the robust methods were chosen on the `TUNING` families.
The others are held out.
"""

from functools import cache, partial

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr, logit, ndtr, ndtri


def normal(spread, noise, y, auc):
    """The positives are `spread` times as spread as the negatives."""
    return np.hypot(1, spread) * ndtri(auc) * y + noise * np.where(y, spread, 1)


def exponential(noise, y, auc):
    return -log_ndtr(-noise) * np.where(y, auc / (1 - auc), 1)


def logistic(noise, y, auc):
    return logit(ndtr(noise)) + _logistic_shift(auc) * y


@cache
def _logistic_shift(auc):
    return brentq(lambda d: np.exp(d) * (np.expm1(d) - d) / np.expm1(d) ** 2 - auc, 1e-3, 30)


def missed(noise, y, auc):
    """Most errors come from a few positives that look just like negatives."""
    share, rank = 1.6 * (1 - auc), ndtr(noise)
    shift = 2**0.5 * ndtri((auc - share / 2) / (1 - share))
    within = np.where(rank < share, rank / share, (rank - share) / (1 - share))
    return np.where(y, ndtri(within.clip(1e-15, 1 - 1e-15)) + shift * (rank >= share), noise)


def ratings(noise, y, auc):
    """Five grades, with many ties."""
    shift = _rating_shift(auc)
    return np.digitize(noise + shift * y, _cuts(shift))


def _cuts(shift):
    return np.linspace(-0.5, shift + 0.5, 4)


@cache
def _rating_shift(auc):
    def excess(shift):
        negatives, positives = (np.diff([0, *ndtr(_cuts(shift) - at), 1]) for at in (0, shift))
        return positives @ (np.cumsum(negatives) - negatives / 2) - auc

    return brentq(excess, 0, 12)


TUNING = {
    "normal": partial(normal, 1),
    "wide": partial(normal, 2),
    "narrow": partial(normal, 0.5),
}
HELD_OUT = {
    "very wide": partial(normal, 4),
    "exponential": exponential,
    "logistic": logistic,
    "missed": missed,
    "ratings": ratings,
}
FAMILIES = TUNING | HELD_OUT


def scores(family, noise, y, auc):
    return FAMILIES[family](noise, y, auc)
