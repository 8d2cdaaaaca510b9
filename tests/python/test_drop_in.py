"""`rocauc.metrics` in scikit-learn's place, and where it differs on purpose."""

import inspect
import os
import pickle
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn.exceptions
import sklearn.metrics

import rocauc
from rocauc import metrics

TRUTH = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [0, 1]])
SCORES = np.array([[0.9, 0.5], [0.7, 0.4], [0.6, 0.8], [0.1, 0.2], [0.3, 0.1]])


def test_scikit_learns_own_tests_pass(tmp_path):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "sklearn_plugin",
        "-p",
        "no:cacheprovider",
    ]
    run = subprocess.run(
        [*command, "--pyargs", "sklearn.metrics.tests.test_ranking"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parent)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) >= 70


@pytest.mark.parametrize("name", metrics.__all__)
def test_signatures_match_and_functions_pickle(name):
    def described(function):
        parameters = inspect.signature(function).parameters.values()
        return [(p.name, p.kind, p.default) for p in parameters if p.name != "threads"]

    function = getattr(metrics, name)
    assert described(function) == described(getattr(sklearn.metrics, name))
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("owner", [rocauc, sklearn.exceptions])
def test_either_warning_class_filters_ours(owner):
    with pytest.warns(owner.UndefinedMetricWarning) as caught:
        rocauc.score([1, 1], [1, 2])
    assert caught[0].filename == __file__
    copy = pickle.loads(pickle.dumps(caught[0]))
    assert (copy.category, copy.message.args) == (caught[0].category, caught[0].message.args)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", owner.UndefinedMetricWarning)
        assert np.isnan(rocauc.score([1, 1], [1, 2]))


def test_masked_entries_are_refused():
    y_score = np.ma.array([1.0, 2, 3], mask=[0, 0, 1])
    with pytest.raises(ValueError, match="y_score has masked entries"):
        metrics.roc_auc_score([0, 1, 0], y_score)
    assert metrics.roc_auc_score([0, 1], y_score[:2]) == 1


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_string_label_is_refused(missing):
    with pytest.raises(ValueError, match="Input y_true contains NaN"):
        metrics.roc_auc_score(["a", missing, "a"], [1, 2, 3])


def test_nat_scores_are_refused():
    dates = np.array(["2020-01-01", "2021-01-01", "NaT"], "datetime64[D]")
    with pytest.raises(ValueError, match="Input contains NaN"):
        metrics.roc_auc_score([0, 1, 0], dates)
    assert metrics.roc_auc_score([0, 1], dates[:2]) == 1


@pytest.mark.parametrize("function", [metrics.roc_auc_score, metrics.average_precision_score])
def test_too_few_score_columns_are_refused(function):
    with pytest.raises(ValueError, match="3 label columns, but y_score has only 2"):
        function(np.c_[TRUTH, TRUTH[:, 0]], SCORES)


@pytest.mark.parametrize("name", ["roc_auc_score", "average_precision_score"])
def test_multilabel_coded_with_minus_one_weighs_its_positives(name):
    expected = getattr(sklearn.metrics, name)(TRUTH, SCORES, average="weighted")
    assert getattr(metrics, name)(2 * TRUTH - 1, SCORES, average="weighted") == pytest.approx(
        expected
    )


@pytest.mark.parametrize("dtype", ["Int64", object])
def test_large_integers_stay_distinct(dtype):
    assert metrics.roc_auc_score([0, 1], pd.Series([2**53, 2**53 + 1], dtype=dtype)) == 1


@pytest.mark.parametrize(("dtype", "weight"), [("float16", 3), ("float32", 0.1), ("int64", 2**62)])
def test_class_totals_neither_drift_nor_wrap(dtype, weight):
    rng = np.random.default_rng(0)
    y_true = rng.choice(3, size=30_000, p=[0.8, 0.15, 0.05])
    y_score = rng.dirichlet([1, 1, 1], len(y_true))
    options = {"multi_class": "ovr", "average": "weighted"}
    got = metrics.roc_auc_score(
        y_true, y_score, sample_weight=np.full(len(y_true), weight, dtype), **options
    )
    assert got == pytest.approx(
        sklearn.metrics.roc_auc_score(y_true, y_score, **options), abs=1e-12
    )


def test_labels_are_compared_by_value():
    y_true, y_score = np.array([0, 1, 2, 1], np.uint8), np.eye(4)[[1, 2, 3, 2]]
    with pytest.warns(rocauc.UndefinedMetricWarning):
        got = metrics.roc_auc_score(
            y_true, y_score, multi_class="ovr", labels=[-255, 0, 1, 2], average=None
        )
    np.testing.assert_array_equal(got, [np.nan, 1, 1, 1])


@pytest.mark.parametrize("labels", [[False, True, False], [3, 7, 3]])
def test_object_labels_are_accepted(labels):
    assert metrics.roc_auc_score(np.array(labels, object), [1, 2, 3]) == 0.5


def test_a_partial_auc_without_negative_weight_is_undefined():
    with pytest.warns(rocauc.UndefinedMetricWarning, match="No negative samples"):
        assert np.isnan(metrics.roc_auc_score([0, 1], [1, 2], sample_weight=[0, 1], max_fpr=0.5))
