"""Checks that one element of Spark ML's vectors of scores ranks the rows by itself.

It does if every row's two elements have the same sum, as probabilities and `[-margin, margin]` do.
A naive Bayes model's `rawPrediction` does not: only the difference of its elements means anything.
"""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from rocauc._errors import refusal

#: The least and the greatest value that a sum shared by all rows so far could have, allowing for
#: rounding. If the least is the greater, the rows share no sum.
SumRange: TypeAlias = tuple[float, float]
ANY_SUM: SumRange = (-math.inf, math.inf)
#: The share of its size by which an element may be off. Some models compute in float32.
_ROUNDING = 1e-6


def sum_of(batch: Any) -> SumRange:
    """Returns the range in which the common sum of a batch's vectors must lie.

    A batch of vectors has the columns "score", "other" and "size". Any other batch gives `ANY_SUM`.
    """
    if "size" not in batch.schema.names:
        return ANY_SUM
    if set(batch["size"].unique().to_pylist()) - {2, None}:
        raise ValueError("A vector of scores must have two elements, one per class.")
    own, other = (batch[name].to_numpy(zero_copy_only=False) for name in ("score", "other"))
    # The second pass refuses a score that is not finite, with a clearer message.
    own, other = own[np.isfinite(own)], other[np.isfinite(own)]
    if not np.isfinite(other).all():
        return math.inf, -math.inf
    sums, slack = own + other, _ROUNDING * (abs(own) + abs(other))
    return (sums - slack).max(initial=-math.inf), (sums + slack).min(initial=math.inf)


def common_sum(ranges: Iterable[SumRange]) -> SumRange:
    """Returns the overlap of the ranges, and refuses the vectors if there is none."""
    lows, highs = zip(ANY_SUM, *ranges, strict=True)
    if max(lows) > min(highs):
        raise refusal(
            "The vectors of scores do not all have the same sum, so neither element ranks the rows "
            "by itself.",
            'Pass the model\'s probability column, which is named "probability" by default.',
        )
    return max(lows), min(highs)
