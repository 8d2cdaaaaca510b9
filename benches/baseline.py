"""The best that an expert does with NumPy and numba: split, sort, and count in a merge.

It checks nothing, and takes labels that are already 0 to k - 1.
"""

import numba
import numpy as np


@numba.njit(nogil=True)
def _merge(negatives, positives):
    """Returns the AUC from the sorted scores of each class.

    A merge without branches measured no faster on balanced classes, and slower on others.
    """
    below = not_above = total = 0
    for score in positives:
        while below < len(negatives) and negatives[below] < score:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(negatives) and negatives[not_above] == score:
            not_above += 1
        total += below + not_above
    return total / (2 * len(negatives) * len(positives))


def _for_numba(y_score):
    """Widens float16 scores to float32, since numba has no half floats."""
    return y_score.astype(np.float32) if y_score.dtype == np.float16 else y_score


def score(y_true, y_score):
    y_score = _for_numba(y_score)
    is_positive = y_true if y_true.dtype == bool else y_true == 1
    negatives, positives = y_score.compress(~is_positive), y_score.compress(is_positive)
    negatives.sort()
    positives.sort()
    return _merge(negatives, positives)


def _columns(matrix):
    """Returns a contiguous transpose of `matrix`.

    It copies in blocks that stay in the cache, which is up to three times as fast as all at once.
    """
    step = max(256, 32_768 // matrix.shape[1])
    if matrix.flags.f_contiguous or len(matrix) <= step:
        return np.ascontiguousarray(matrix.T)
    columns = np.empty(matrix.shape[::-1], matrix.dtype)
    for start in range(0, len(matrix), step):
        columns[:, start : start + step] = matrix[start : start + step].T
    return columns


def one_vs_rest(y_true, y_score):
    columns = _columns(y_score)
    return np.mean([score(y_true == label, column) for label, column in enumerate(columns)])


def multilabel(y_true, y_score):
    is_positive = y_true if y_true.dtype == bool else y_true == 1
    columns = zip(_columns(is_positive), _columns(y_score), strict=True)
    return np.mean([score(*column) for column in columns])


@numba.njit(nogil=True)
def _merge_pairs(columns, edges):
    """Returns the mean AUC over ordered pairs of classes.

    In each column, the scores of class `a` lie sorted at `edges[a] : edges[a + 1]`.
    """
    total, classes = 0.0, len(columns)
    for a in range(classes):
        own = columns[a, edges[a] : edges[a + 1]]
        for b in range(classes):
            if a != b:
                total += _merge(columns[a, edges[b] : edges[b + 1]], own)
    return total / (classes * (classes - 1))


def one_vs_one(y_true, y_score):
    edges = np.r_[0, np.bincount(y_true).cumsum()]
    order = np.argsort(y_true.astype(np.int16), kind="stable")
    columns = _for_numba(_columns(y_score.take(order, axis=0)))
    for label in range(len(columns)):
        columns[:, edges[label] : edges[label + 1]].sort()
    return _merge_pairs(columns, edges)
