"""The other libraries, each called on the containers that suit it best."""

import baseline
import numpy as np
import polars as pl
import polars_ds
import rapidstats.metrics
import scors
import sklearn.metrics
from race import Contestant

LIBRARIES = ("scors", "rapidstats", "polars-ds")
PUBLISHED = (*LIBRARIES, "scikit-learn", "MLstatkit")


def _for_scors(y_true, y_score, weights=None):
    # scors needs float32 or float64 scores, weights of the same type, and non-float labels.
    y_score = y_score if y_score.dtype in (np.float32, np.float64) else y_score.astype(np.float32)
    y_true = y_true.astype(np.uint8) if y_true.dtype.kind == "f" else y_true
    return y_true, y_score, weights if weights is None else weights.astype(y_score.dtype)


def _for_polars(y_true, y_score, *rest):
    y_score = y_score.astype(np.float32) if y_score.dtype == np.float16 else y_score
    return pl.Series("y", y_true), pl.Series("score", y_score), *map(pl.Series, rest)


def _frame(y_true, y_score):
    return (pl.DataFrame(_for_polars(y_true, y_score)),)


def auc(*, weighted=False, with_sklearn=True):
    """Returns the rivals for a binary AUC. Some compute in float32, and get a wider tolerance."""
    contestants = {
        "scors": Contestant(scors.roc_auc, _for_scors, tolerance=1e-4),
        "rapidstats": Contestant(rapidstats.metrics.roc_auc, _for_polars, tolerance=1e-4),
    }
    if not weighted:
        query = polars_ds.query_roc_auc("y", "score")
        contestants["baseline"] = baseline.score
        contestants["polars-ds"] = Contestant(
            lambda frame: frame.select(query).item(), _frame, tolerance=1e-4
        )
    if with_sklearn:
        contestants["scikit-learn"] = lambda y, s, w=None: sklearn.metrics.roc_auc_score(
            y, s, sample_weight=w
        )
    return contestants


def average_precision():
    return {
        "scors": Contestant(scors.average_precision, _for_scors),
        "rapidstats": Contestant(rapidstats.metrics.average_precision, _for_polars, tolerance=1e-4),
        "scikit-learn": sklearn.metrics.average_precision_score,
    }
