"""Exact, faster replacements for torchmetrics' AUROC and average precision.

They need the `torch` extra, and take torchmetrics' own arguments. The manual's page on training
loops lists what differs.
"""

from typing import Any, Literal, TypeAlias

from torchmetrics import Metric

from rocauc import _options
from rocauc.torch._metric import RankingMetric
from rocauc.torch._rows import Settings

__all__ = [
    "AUROC",
    "AveragePrecision",
    "BinaryAUROC",
    "BinaryAveragePrecision",
    "MulticlassAUROC",
    "MulticlassAveragePrecision",
    "MultilabelAUROC",
    "MultilabelAveragePrecision",
]

_Task: TypeAlias = Literal["binary", "multiclass", "multilabel"]
_ClassAverage: TypeAlias = Literal["macro", "weighted", "none"]
_LabelAverage: TypeAlias = Literal["micro", "macro", "weighted", "none"]


class _Binary(RankingMetric):
    def __init__(
        self,
        thresholds: Any = None,
        ignore_index: int | None = None,
        validate_args: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(Settings.of("binary", 1, thresholds, ignore_index), "micro", **kwargs)


class _Multiclass(RankingMetric):
    plot_legend_name = "Class"

    def __init__(
        self,
        num_classes: int,
        average: _ClassAverage | None = "macro",
        thresholds: Any = None,
        ignore_index: int | None = None,
        validate_args: bool = True,
        **kwargs: Any,
    ) -> None:
        settings = Settings.of(
            "multiclass", _two_or_more(num_classes, "num_classes"), thresholds, ignore_index
        )
        super().__init__(settings, _average(average, _ClassAverage), **kwargs)
        self.num_classes = num_classes


class _Multilabel(RankingMetric):
    plot_legend_name = "Label"

    def __init__(
        self,
        num_labels: int,
        average: _LabelAverage | None = "macro",
        thresholds: Any = None,
        ignore_index: int | None = None,
        validate_args: bool = True,
        **kwargs: Any,
    ) -> None:
        settings = Settings.of(
            "multilabel", _two_or_more(num_labels, "num_labels"), thresholds, ignore_index
        )
        super().__init__(settings, _average(average, _LabelAverage), **kwargs)
        self.num_labels = num_labels


def _two_or_more(value: object, name: str) -> int:
    """Returns the option `name` as an integer, and refuses it if it is less than 2."""
    if (count := _options.count(value, name, "an integer above 1")) < 2:
        raise _options.refused(name, "an integer above 1", value)
    return count


def _average(value: object, choices: Any) -> str | None:
    """Returns the option `average`, and refuses it unless it is None or one of `choices`."""
    return None if value is None else _options.choice(value, "average", choices)


class BinaryAUROC(_Binary):
    """The ROC AUC of a binary task.

    `update` takes `preds`, which are scores on any scale, and `target`, which is 0 or 1, in the
    same shape. `compute` returns a scalar tensor, which is NaN unless both classes occur.

    Parameters
    ----------
    max_fpr : float, optional
        If given, the result is McClish's standardized partial AUC up to this false-positive rate,
        which must be above 0 and at most 1.
    thresholds, ignore_index, validate_args, **kwargs
        As for `AUROC`.
    """

    def __init__(
        self,
        max_fpr: float | None = None,
        thresholds: Any = None,
        ignore_index: int | None = None,
        validate_args: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(thresholds, ignore_index, validate_args, **kwargs)
        if max_fpr is not None and not 0 < _options.number(max_fpr, "max_fpr") <= 1:
            raise _options.refused("max_fpr", "above 0 and at most 1, or None", max_fpr)
        self.max_fpr = max_fpr


class MulticlassAUROC(_Multiclass):
    """The one-vs-rest ROC AUC of a multiclass task.

    `update` takes `preds`, which are probabilities or logits of shape (N, C, ...), and `target`,
    which holds class indices in the shape (N, ...). `compute` returns a scalar tensor, or one value
    per class.

    Parameters
    ----------
    num_classes : int
        The number of classes, C, which is at least 2.
    average : {"macro", "weighted", "none"} or None
        How to combine the classes, as for `AUROC`.
    thresholds, ignore_index, validate_args, **kwargs
        As for `AUROC`.
    """


class MultilabelAUROC(_Multilabel):
    """The ROC AUC of a multilabel task.

    `update` takes `preds`, which are scores on any scale, and `target`, which is 0 or 1, both of
    shape (N, L, ...). `compute` returns a scalar tensor, or one value per label.

    Parameters
    ----------
    num_labels : int
        The number of labels, L, which is at least 2.
    average : {"macro", "weighted", "micro", "none"} or None
        How to combine the labels, as for `AUROC`.
    thresholds, ignore_index, validate_args, **kwargs
        As for `AUROC`.
    """


class BinaryAveragePrecision(_Binary):
    """The average precision of a binary task.

    `update` takes `preds`, which are scores on any scale, and `target`, which is 0 or 1, in the
    same shape. `compute` returns a scalar tensor, which is NaN unless both classes occur.

    Parameters
    ----------
    thresholds, ignore_index, validate_args, **kwargs
        As for `AUROC`.
    """

    is_average_precision = True


class MulticlassAveragePrecision(_Multiclass):
    """The one-vs-rest average precision of a multiclass task.

    `update` takes `preds`, which are probabilities or logits of shape (N, C, ...), and `target`,
    which holds class indices in the shape (N, ...). `compute` returns a scalar tensor, or one value
    per class.

    Parameters
    ----------
    num_classes : int
        The number of classes, C, which is at least 2.
    average : {"macro", "weighted", "none"} or None
        How to combine the classes, as for `AUROC`.
    thresholds, ignore_index, validate_args, **kwargs
        As for `AUROC`.
    """

    is_average_precision = True


class MultilabelAveragePrecision(_Multilabel):
    """The average precision of a multilabel task.

    `update` takes `preds`, which are scores on any scale, and `target`, which is 0 or 1, both of
    shape (N, L, ...). `compute` returns a scalar tensor, or one value per label.

    Parameters
    ----------
    num_labels : int
        The number of labels, L, which is at least 2.
    average : {"macro", "weighted", "micro", "none"} or None
        How to combine the labels, as for `AUROC`.
    thresholds, ignore_index, validate_args, **kwargs
        As for `AUROC`.
    """

    is_average_precision = True


class AUROC(Metric):
    """Creates the ROC AUC metric for `task`.

    Parameters
    ----------
    task : {"binary", "multiclass", "multilabel"}
        The kind of problem. Arguments that apply only to another kind are ignored.
    thresholds : int, list of float or Tensor, optional
        A number of evenly spaced thresholds, or their values from 0 to 1. It bounds the memory:
        scores are rounded, but so finely that no two a bin apart tie, and to at least 12 bits. By
        default they are kept exactly.
    num_classes : int, optional
        The number of classes, which a multiclass task needs.
    num_labels : int, optional
        The number of labels, which a multilabel task needs.
    average : {"macro", "weighted", "micro", "none"} or None
        How to combine the classes or labels. "macro" takes their plain mean, and "weighted" weights
        each by its positives. "micro", for multilabel tasks only, pools all labels into one binary
        problem. "none" and None give one value for each. A class or label with no positives or no
        negatives is NaN and is left out of a mean, with a warning.
    max_fpr : float, optional
        For a binary task, gives McClish's standardized partial AUC up to this false-positive rate.
    ignore_index : int, optional
        A value of `target` that marks the entries to leave out.
    validate_args : bool
        Accepted for compatibility, and ignored. The inputs are always checked.
    **kwargs
        Passed on to `torchmetrics.Metric`.

    Returns
    -------
    BinaryAUROC, MulticlassAUROC or MultilabelAUROC
        A new metric with no rows.
    """

    def __new__(
        cls,
        task: _Task,
        thresholds: Any = None,
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: _LabelAverage | None = "macro",
        max_fpr: float | None = None,
        ignore_index: int | None = None,
        validate_args: bool = True,
        **kwargs: Any,
    ) -> Any:
        kind, first = _by_task(
            task,
            binary=(BinaryAUROC, [max_fpr]),
            multiclass=(MulticlassAUROC, [num_classes, average]),
            multilabel=(MultilabelAUROC, [num_labels, average]),
        )
        return kind(*first, thresholds, ignore_index, validate_args, **kwargs)


class AveragePrecision(Metric):
    """Creates the average precision metric for `task`.

    Parameters
    ----------
    task : {"binary", "multiclass", "multilabel"}
        The kind of problem.
    thresholds, num_classes, num_labels, average, ignore_index, validate_args, **kwargs
        As for `AUROC`.

    Returns
    -------
    BinaryAveragePrecision, MulticlassAveragePrecision or MultilabelAveragePrecision
        A new metric with no rows.
    """

    def __new__(
        cls,
        task: _Task,
        thresholds: Any = None,
        num_classes: int | None = None,
        num_labels: int | None = None,
        average: _LabelAverage | None = "macro",
        ignore_index: int | None = None,
        validate_args: bool = True,
        **kwargs: Any,
    ) -> Any:
        kind, first = _by_task(
            task,
            binary=(BinaryAveragePrecision, []),
            multiclass=(MulticlassAveragePrecision, [num_classes, average]),
            multilabel=(MultilabelAveragePrecision, [num_labels, average]),
        )
        return kind(*first, thresholds, ignore_index, validate_args, **kwargs)


def _by_task(task: object, **choices: tuple[Any, list[Any]]) -> tuple[Any, list[Any]]:
    """Returns the entry of `choices` that `task` names: a class, and its leading arguments."""
    # torchmetrics accepts the task in upper or lower case, or as a member of its own string enum.
    return choices[_options.choice(task.lower() if isinstance(task, str) else task, "task", _Task)]
