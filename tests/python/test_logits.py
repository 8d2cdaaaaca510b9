"""`from_logits=True` against a softmax in exact enough arithmetic."""

from decimal import Decimal, localcontext

import numpy as np
import patterns
import pytest
import scipy.special
from oracles import pair_auc

import rocauc


@pytest.mark.parametrize("strategy", ["ovr", "ovo"])
@pytest.mark.parametrize("average", ["macro", "weighted", None])
def test_it_ranks_as_the_softmax_does(strategy, average):
    y_true, probabilities = patterns.multiclass(2000, 5)
    logits = np.log(probabilities) + np.random.default_rng(1).normal(size=(2000, 1)) * 5
    options = {"strategy": strategy, "average": average}
    np.testing.assert_array_equal(
        rocauc.multi_class(y_true, logits, from_logits=True, **options),
        rocauc.multi_class(y_true, scipy.special.softmax(logits, axis=1), **options),
    )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_it_does_not_saturate(dtype):
    rng = np.random.default_rng(0)
    y_true = np.arange(60) % 3
    logits = (300 * rng.normal(np.eye(3)[y_true] / 2)).astype(dtype)
    with localcontext(prec=1000):
        powers = np.array([[Decimal(x).exp() for x in row] for row in logits.tolist()])
        exact = powers / powers.sum(axis=1, keepdims=True)
    expected = [pair_auc(y_true == at, exact[:, at]) for at in range(3)]
    assert rocauc.multi_class(y_true, logits, from_logits=True, average=None).tolist() == expected


def test_two_columns_give_the_auc_of_their_difference():
    y_true, y_score = patterns.binary(500, "margins")
    shared = np.random.default_rng(1).normal(size=500) * 10
    weights = np.random.default_rng(2).random(500)
    logits = np.c_[shared, shared + y_score]
    for labels in (y_true, y_true + 1, np.array(["a", "b"])[y_true]):
        got = rocauc.multi_class(labels, logits, from_logits=True, sample_weight=weights)
        assert got == rocauc.score(y_true, logits[:, 1] - logits[:, 0], sample_weight=weights)
