"""torchmetrics' AUROC and average precision: exact, and faster. It needs the `torch` extra.

The arguments are torchmetrics' own. The manual's page on training loops lists what differs.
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
    if (count := _options.count(value, name, "an integer above 1")) < 2:
        raise _options.refused(name, "an integer above 1", value)
    return count


def _average(value: object, choices: Any) -> str | None:
    return None if value is None else _options.choice(value, "average", choices)


class BinaryAUROC(_Binary):
    """`preds` and `target` have one shape. `max_fpr` gives McClish's standardized partial AUC."""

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
    """One-vs-rest. `preds` is (N, C, ...) probabilities or logits, and `target` is (N, ...)."""


class MultilabelAUROC(_Multilabel):
    """`preds` and `target` are (N, L, ...)."""


class BinaryAveragePrecision(_Binary):
    """As `BinaryAUROC`, for the average precision."""

    is_average_precision = True


class MulticlassAveragePrecision(_Multiclass):
    """As `MulticlassAUROC`, for the average precision."""

    is_average_precision = True


class MultilabelAveragePrecision(_Multilabel):
    """As `MultilabelAUROC`, for the average precision."""

    is_average_precision = True


class AUROC(Metric):
    """Makes the `BinaryAUROC`, `MulticlassAUROC` or `MultilabelAUROC` that `task` names."""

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
    """Makes the class of average precision that `task` names."""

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
    # torchmetrics takes any case, and its own enum.
    return choices[_options.choice(task.lower() if isinstance(task, str) else task, "task", _Task)]
