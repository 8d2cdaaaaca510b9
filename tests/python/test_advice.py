"""Each note on a refusal, followed to the letter, gives the right number."""

import doctest
import re
from pathlib import Path

import numpy as np
import pandas as pd
import patterns
import polars as pl
import pytest
import scipy.special

import rocauc
from rocauc import metrics

Y_TRUE, Y_SCORE = patterns.binary(240)
AUC = rocauc.score(Y_TRUE, Y_SCORE)
CLASSES, ROWS = patterns.multiclass(240, 3)
MEAN = rocauc.multi_class(CLASSES, ROWS)


def note(call, *arguments, **options):
    with pytest.raises(ValueError) as caught:  # noqa: PT011
        call(*arguments, **options)
    [text] = caught.value.__notes__
    return text


def quoted(code, text, **names):
    """The value of an expression that the note must hold."""
    assert code in text
    return eval(code, {"numpy": np, **names})


@pytest.mark.parametrize(
    ("y_score", "pos_label", "code"),
    [
        (np.c_[1 - Y_SCORE, Y_SCORE], 1, "y_score[:, 1]"),
        (np.c_[1 - Y_SCORE, Y_SCORE], 0, "y_score[:, 0]"),
        (pd.DataFrame(np.c_[1 - Y_SCORE, Y_SCORE]), 1, "y_score[1]"),
        (pl.DataFrame({"1": Y_SCORE, "0": 1 - Y_SCORE}), 1, "y_score['1']"),
        (np.c_[9 * Y_TRUE, 9 * Y_TRUE + Y_SCORE], 1, "y_score[:, 1] - y_score[:, 0]"),
        (np.c_[9 * Y_TRUE, 9 * Y_TRUE + Y_SCORE], 0, "y_score[:, 0] - y_score[:, 1]"),
    ],
)
@pytest.mark.parametrize("call", [rocauc.score, rocauc.Roc, metrics.roc_curve])
def test_two_columns(call, y_score, pos_label, code):
    column = quoted(code, note(call, Y_TRUE, y_score, pos_label=pos_label), y_score=y_score)
    assert rocauc.score(Y_TRUE, column, pos_label=pos_label) == AUC


@pytest.mark.parametrize("call", [rocauc.score, rocauc.multi_class, metrics.roc_auc_score])
def test_two_columns_of_logits(call):
    rows = [0, 0, 1, 1], [[5, 4], [6, 3], [0, 1], [-1, 2]]
    assert "from_logits=True" in note(call, *rows)
    assert "column only" not in note(call, *rows)
    assert rocauc.multi_class(*rows, from_logits=True) == 1


def test_two_columns_whose_names_do_not_say_which_is_positive():
    y_true, y_score = patterns.binary(200)
    text = note(rocauc.score, y_true, pd.DataFrame({"pos": y_score, "neg": 1 - y_score}))
    assert "the one that scores the label 1" in text
    assert "neg" not in text
    two_models = pd.DataFrame({"new": y_score, "old": y_score[::-1]})
    assert "rocauc.compare" in note(rocauc.score, y_true, two_models)


def test_a_column_that_is_no_class():
    y_true, y_score = patterns.multiclass(200, 3)
    y_true, table = np.array(list("abc"))[y_true], pd.DataFrame(y_score, columns=list("abc"))
    with_ids = table.assign(id=range(200))
    assert note(rocauc.multi_class, y_true, with_ids).startswith("No label is named 'id'. Drop")
    assert "No label is named 'id'" in note(rocauc.multi_class, y_true, with_ids, from_logits=True)


def test_logits_with_an_offset_are_not_taken_for_probabilities():
    y_true, y_score = patterns.multiclass(200, 3)
    assert "from_logits=True" in note(rocauc.multi_class, y_true, np.log(y_score) + 200)


def test_logits_and_log_probabilities():
    with np.errstate(divide="ignore"):
        with_zeros = np.log(np.where(ROWS < 0.05, 0, ROWS))
    for logits in (np.log(ROWS), np.log(ROWS) + 9 * Y_SCORE[:, None], with_zeros):
        text = note(rocauc.multi_class, CLASSES, logits)
        assert "from_logits=True" in text
        assert "require_probabilities" not in text
        assert rocauc.multi_class(CLASSES, logits, from_logits=True) == rocauc.multi_class(
            CLASSES, scipy.special.softmax(logits, axis=1)
        )


@pytest.mark.parametrize("y_score", [ROWS.round(3), ROWS * 100, ROWS**0.5], ids=range(3))
def test_columns_that_rank_as_they_are(y_score):
    text = note(rocauc.multi_class, CLASSES, y_score)
    assert "require_probabilities=False" in text
    assert "logits" not in text
    got = rocauc.multi_class(CLASSES, y_score, require_probabilities=False)
    assert got == pytest.approx(MEAN, abs=1e-3)


def test_scores_that_run_class_by_class():
    flat = ROWS.T.ravel()
    text = note(rocauc.multi_class, CLASSES, flat, 3)
    assert "require_probabilities" not in text
    matrix = quoted("numpy.reshape(y_score, (3, -1)).T", text, y_score=flat)
    assert rocauc.multi_class(CLASSES, matrix, 3) == MEAN
    assert "(3, -1)).T" in note(rocauc.multi_class, CLASSES, np.log(flat), 3)
    matrix = quoted(
        "numpy.transpose(y_score)", note(rocauc.multi_class, CLASSES, ROWS.T), y_score=ROWS.T
    )
    assert rocauc.multi_class(CLASSES, matrix) == MEAN


@pytest.mark.parametrize("unknown", [-1, -100])
def test_a_label_for_unknown_is_listed(unknown):
    y_true, classes = (np.where(np.arange(240) % 9 == 4, unknown, y) for y in (Y_TRUE, CLASSES))
    for call in (rocauc.score, rocauc.Roc, rocauc.multi_class, metrics.roc_auc_score,
                 metrics.roc_curve, metrics.average_precision_score):  # fmt: skip
        assert f'{unknown}, 0, 1. If one of them means "unknown", ' in note(call, y_true, Y_SCORE)
        assert "where=" in note(call, y_true, Y_SCORE)
    known = y_true != unknown
    assert rocauc.score(y_true, Y_SCORE, where=known) == rocauc.score(Y_TRUE[known], Y_SCORE[known])
    assert "where=" in note(rocauc.Accumulator().update, y_true, Y_SCORE)
    text = note(rocauc.multi_class, classes, ROWS)
    assert f'{unknown}, 0, 1, 2. If one of them means "unknown"' in text
    assert "absent" not in text
    assert f"labels: {unknown}." in note(rocauc.multi_class, classes, ROWS, labels=[0, 1, 2])


def test_an_absent_class():
    y_true, frame = ["b", "a", "b"], pd.DataFrame(np.eye(3)[[1, 2, 1]], columns=[*"cba"])
    labels = quoted(
        "sorted(y_score.columns)", note(rocauc.multi_class, y_true, frame), y_score=frame
    )
    assert rocauc.multi_class(y_true, frame, labels=labels, strategy="ovo") == 1
    assert "labels=model.classes_" in note(rocauc.multi_class, Y_TRUE, ROWS)


def test_labels_out_of_order():
    labels, y_score = [2, 0, 1], ROWS[:, [2, 0, 1]]
    text = note(rocauc.multi_class, CLASSES, y_score, labels=labels)
    code = "numpy.asarray(y_score)[:, numpy.argsort(labels)]"
    in_order = quoted(code, text, y_score=y_score, labels=labels)
    assert rocauc.multi_class(CLASSES, in_order, labels=sorted(labels)) == MEAN
    frame = pd.DataFrame(y_score, columns=labels)
    assert "argsort" not in note(rocauc.multi_class, CLASSES, frame, labels=labels)
    assert rocauc.multi_class(CLASSES, frame, labels=sorted(labels)) == MEAN


@pytest.mark.parametrize("shape", [(12, 20), (120, 2), (2, 6, 20), (1, 240)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_masks(shape, is_weighted):
    weights = np.ones(shape) if is_weighted else None
    text = note(rocauc.score, Y_TRUE.reshape(shape), Y_SCORE.reshape(shape), sample_weight=weights)
    assert "numpy.ravel" in text
    assert "argmax" not in text


def test_weights_with_two_axes():
    text = note(rocauc.multi_class, CLASSES, ROWS, sample_weight=np.ones(ROWS.shape))
    assert text == "sample_weight takes one weight per row."


def test_masks_with_an_axis_of_classes():
    y_true, y_score = CLASSES.reshape(2, 6, 20), np.moveaxis(ROWS.reshape(2, 6, 20, 3), -1, 1)
    code = "numpy.moveaxis(y_score, 1, -1).reshape(240, -1)"
    matrix = quoted(code, note(rocauc.multi_class, y_true, y_score), y_score=y_score)
    assert rocauc.multi_class(np.ravel(y_true), matrix) == MEAN


def test_one_hot_labels():
    hot = np.eye(3)[CLASSES]
    labels = quoted("numpy.argmax(y_true, axis=1)", note(rocauc.multi_class, hot, ROWS), y_true=hot)
    assert rocauc.multi_class(labels, ROWS) == MEAN
    frames = pd.DataFrame(hot, columns=[*"abc"]), pd.DataFrame(ROWS[:, ::-1], columns=[*"cba"])
    assert "argmax" not in note(rocauc.multi_class, *frames)
    assert metrics.roc_auc_score(*frames) == MEAN


def test_infinite_scores():
    y_score = np.where(Y_SCORE.min() == Y_SCORE, -np.inf, Y_SCORE)
    assert "numpy.nan_to_num" in note(rocauc.score, Y_TRUE, y_score)
    assert rocauc.score(Y_TRUE, np.nan_to_num(y_score)) == AUC


def test_minus_infinity_may_mark_rows_to_leave_out():
    y_true, y_score = [1, 0, 0, 0], np.array([1, 2, -np.inf, -np.inf])
    marks, real = note(rocauc.score, y_true, y_score).split(". If ")
    assert ("does not count" in marks, "where=" in marks, "nan_to_num" in real) == (True,) * 3
    assert rocauc.score(y_true, y_score, where=y_score > -np.inf) == 0


@pytest.mark.parametrize(
    "call",
    [
        rocauc.Roc,
        rocauc.interval,
        rocauc.by_column,
        lambda y, s, **options: rocauc.by_group(y, s, np.zeros(240), **options),
        lambda y, s, **options: rocauc.compare(y, s, s, **options),
        lambda y, s, **options: rocauc.compare_many(y, np.c_[s, s], **options),
        lambda y, s, **options: rocauc.Accumulator(**options).update(y, s),
        lambda y, s, **options: rocauc.ColumnAccumulator(**options).update(y, s),
    ],
)
def test_three_labels_in_a_call_that_scikit_learn_lacks(call):
    with pytest.raises(ValueError, match="y_true has more than two labels") as caught:
        call(CLASSES, ROWS[:, 0], pos_label=0)
    assert "multi_class" not in str(caught.value)
    y_true = quoted("y_true == pos_label", caught.value.__notes__[0], y_true=CLASSES, pos_label=0)
    call(y_true, ROWS[:, 0])
    assert rocauc.score(y_true, ROWS[:, 0]) == rocauc.multi_class(CLASSES, ROWS, average=None)[0]


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda: rocauc.Roc(Y_TRUE, ROWS), "^y_score has several columns"),
        (lambda: rocauc.compare(Y_TRUE, Y_SCORE, ROWS), "^score_b has several columns"),
        (lambda: rocauc.Roc(Y_TRUE, ROWS[:, :2]), "^y_score should be a 1d array"),
        (lambda: rocauc.by_column([0, 1, 0], [3, 2, 1], sample_weight=[2, 1, -1]), "sample_weight"),
        (lambda: rocauc.multi_class_interval(CLASSES, ROWS, average=""), "of multi_class_interval"),
    ],
)
def test_other_calls_speak_of_their_own_arguments(call, text):
    with pytest.raises(ValueError, match=text):
        call()


def test_a_swap_is_suggested_only_where_it_helps():
    assert "swapped" in note(metrics.roc_auc_score, ROWS, np.eye(3)[CLASSES])
    for y_score in (Y_SCORE, np.arange(240)):
        text = note(rocauc.score, Y_SCORE, y_score)
        assert "swapped" not in text
        assert "y_true >= cutoff" in text


def test_missing_values():
    assert "Leave those rows out with where=" in note(rocauc.score, [0, None, 1], [1, 2, 3])
    assert "Drop those rows" in note(metrics.roc_curve, [0, None, 1], [1, 2, 3])
    assert "where=" in note(rocauc.Accumulator().update, [0, 1], [1, np.nan])
    for gap in (np.nan, None):
        y_true = [[0, 1], [1, gap], [gap, 0], [1, 0], [0, 1]]
        y_score = [[1, 8], [5, 1], [9, 2], [2, 6], [3, 4]]
        assert "rocauc.by_column with where=" in note(metrics.roc_auc_score, y_true, y_score)
        assert "cells out with where=" in note(rocauc.by_column, y_true, y_score)
        assert rocauc.by_column(y_true, y_score, where=pd.notna(y_true)).auc.tolist() == [0.75] * 2


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: rocauc.score([0, 1, 0], [3, 2, 1], sample_weight=[2, 1, -1]), "negative weight"),
        (lambda: rocauc.score(["no", "yes"], [1, 2]), "pos_label="),
        (lambda: rocauc.score([1, 2], [1, 2]), "pos_label="),
        (lambda: rocauc.score([0.2, 0.7], [0, 1]), "swapped"),
        (lambda: rocauc.score(CLASSES, ROWS), "use rocauc.multi_class"),
        (lambda: rocauc.multi_class(CLASSES, ROWS.ravel()), "class_count="),
    ],
)
def test_other_mistakes(call, advice):
    assert advice in note(call)


@pytest.mark.parametrize("bad", [[1, np.nan], [1, np.inf], [1, None], [[1], [2, 3]], 7], ids=str)
@pytest.mark.parametrize("name", ["score_a", "score_b"])
def test_compare_names_its_own_arguments(name, bad):
    with pytest.raises(ValueError, match=name) as caught:
        rocauc.compare([0, 1], **{"score_a": [1, 2], "score_b": [1, 2], name: bad})
    assert "y_score" not in str([caught.value, getattr(caught.value, "__notes__", None)])


@pytest.mark.parametrize(
    ("call", "which"),
    [
        (lambda: rocauc.score(["ok", "ok"], [1, 2]), "Every label is 'ok'."),
        (lambda: rocauc.score(np.zeros(2, int), np.ones(2)), "Every label is 0."),
        (
            lambda: rocauc.multi_class([*"ac"], ROWS[:2], labels=[*"abc"]),
            "Classes that are not in y_true: 'b'.",
        ),
        (
            lambda: rocauc.multi_class([*"aa"], ROWS[:2], labels=[*"abc"], sample_weight=[1, 2]),
            "Classes that are not in y_true: 'b', 'c'.",
        ),
        (
            lambda: metrics.roc_auc_score(pd.DataFrame({"a": [0, 1], "b": [1, 1]}), np.eye(2)),
            "Columns with one class: 'b'.",
        ),
        (
            lambda: metrics.roc_auc_score([[0, 1], [1, 1]], np.eye(2), average="samples"),
            "Rows with one class: 1.",
        ),
    ],
)
def test_the_warning_of_one_class_says_which(call, which):
    with pytest.warns(rocauc.UndefinedMetricWarning) as caught:
        call()
    assert {str(each.message).partition("in that case. ")[2] for each in caught} == {which}


def test_the_hugging_face_recipe_skips_an_absent_class():
    page = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8")
    sources = [example.source for example in doctest.DocTestParser().get_examples(page)]
    [recipe] = [source for source in sources if source.startswith("def compute_metrics")]
    exec(recipe, names := {"np": np, "rocauc": rocauc})
    labels = np.where(CLASSES == 2, -100, CLASSES)
    with pytest.warns(rocauc.UndefinedMetricWarning, match="not in y_true: 2"):
        found = names["compute_metrics"]((np.log(ROWS), labels))["auc"]
    each = [rocauc.score(labels == own, ROWS[:, own], where=labels >= 0) for own in (0, 1)]
    assert found == pytest.approx(np.mean(each))
    assert names["compute_metrics"]((np.c_[0 * Y_SCORE, Y_SCORE], Y_TRUE))["auc"] == AUC


def test_two_columns_of_their_own_classes_are_pointed_to_the_accumulator():
    y, scores = [0, 0, 1, 1], [[0.9, 0.1], [0.2, 0.2], [0.3, 0.6], [0.1, 0.9]]
    with pytest.raises(ValueError, match="MultiClassAccumulator") as raised:
        rocauc.multi_class(y, scores)
    made = re.search(r"rocauc\.MultiClassAccumulator\(.*?\)", raised.value.__notes__[0])[0]
    accumulator = eval(made)
    accumulator.update(y, scores)
    assert accumulator.score() == (0.75 + 1) / 2
