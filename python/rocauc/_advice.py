"""What to do about a refusal, as a note on it. Followed literally, each gives the right number.

Advice that suits one kind of data misleads on another, so most of it is chosen by looking.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocauc import _core, _options
from rocauc._convert import Buffers
from rocauc._convert.alignment import SCORES, spellings
from rocauc._convert.buffer import Buffer, Columns
from rocauc._types import Array

_MAX_LISTED = 10
#: How far from each other the sums of rows stray when probabilities are rounded, as to bfloat16.
SUM_SLACK = 0.02
_BY_COLUMN = ("by_column", "column_intervals", "update_columns")
_MULTI_CLASS = ("multi_class", "multi_class_interval")
_ON_ONE_AGAINST_THE_REST = (
    " To score one label against all the others, pass the boolean array y_true == pos_label in "
    "place of y_true, and give no pos_label."
)
_ON_WEIGHTS = (
    'Pass weights_are="counts" if a weight of 3 means three observed rows. Pass "sampling" for any '
    "other weights, such as a survey's, or those that undo downsampling."
)
_ON_WEIGHTED_CURVE = (
    'If a weight of 3 means three observed rows, pass weights_are="counts", if the call has it. '
    "For any other weights only the AUC has an interval: give the rows to rocauc.interval with "
    'weights_are="sampling".'
)


class Context(NamedTuple):
    """A call as it went to the core."""

    function: str
    buffers: Buffers
    options: dict[str, Any]

    def as_seen(self, column: int | None) -> "Context":
        """Without what the core has not looked at: other columns, and the rows that are masked."""
        buffers = self.buffers
        if column is not None:
            buffers = {name: each.column(column) for name, each in buffers.items()}
        buffers = {
            n: b.column(0) if isinstance(b, Columns) and b.buffers else b
            for n, b in buffers.items()
        }
        if "where" in buffers and buffers["where"].data.shape[1:] in ((), (1,)):
            where = buffers["where"].array.ravel()
            rows = {
                n: b
                for n, b in buffers.items()
                if n not in ("labels", "where") and isinstance(b, Buffer)
            }
            buffers = buffers | {name: each.rows(where) for name, each in rows.items()}
        return self._replace(buffers=buffers)

    def scores(self) -> Array:
        """`y_score`, in rows if it came flat."""
        scores, columns = (
            np.asarray(self.buffers["y_score"].nearest()),
            self.options.get("class_count"),
        )
        return scores.reshape(-1, columns) if columns else scores

    def labels(self) -> list[Any]:
        return self.buffers["y_true"].distinct()  # type: ignore[no-any-return]


def on_refusal(reason: _core.Refusal, context: Context) -> str | None:
    if reason.kind == "labels_unordered" and not context.buffers:
        return "Pass sorted(labels), and put the columns of every batch in that order too."
    if reason.kind == "weights_unexplained":
        return _ON_WEIGHTS if context.buffers else _ON_WEIGHTED_CURVE
    advise = _BY_KIND.get(reason.kind) if "y_true" in context.buffers else None
    advice = advise(reason, context) if advise else None
    if advice and context.function == "update_classes":
        # An accumulator takes the options of the call that it stands for when it is made.
        return re.sub(
            r"(?i)\bcall rocauc\.multi_class with", "make the accumulator with", advice
        ).replace(". make", ". Make")
    if advice and context.function == "multi_class_interval":
        return advice.replace("rocauc.multi_class ", "rocauc.multi_class_interval ")
    return advice


def column_names(buffers: Buffers) -> Sequence[Any] | None:
    """Those of the scores, or else those of the labels if they have a column for each."""
    scores, labels = buffers["y_score"].names, buffers["y_true"].names
    named = [n for n in (scores, labels if labels and len(labels) > 1 else None) if n]
    return next((names for names in named if not isinstance(names, range)), None)


def _leave_out(function: str, rows: str = "those rows") -> str:
    if function == "auc" or function.endswith(("_curve", "_score")):
        return (
            f"drop {rows} from every array, or leave them out with the where= of rocauc's own calls"
        )
    return f"leave {rows} out with where="


def on_gaps(function: str, is_of_table: bool) -> str:
    if function in _BY_COLUMN:
        return (
            "A missing value counts as NaN. Leave those cells out with where=, which may have a "
            "column for each column of y_score. Each is then scored on its own rows."
        )
    advice = _leave_out(function)
    if function == "roc_auc_score" and is_of_table:
        return (
            "A missing value counts as NaN. For multilabel data, call rocauc.by_column with where= "
            "true in the cells that are not missing, and take .mean() of that. For multiclass "
            f"data, {advice}."
        )
    if function == "average_precision_score" and is_of_table:
        return (
            "A missing value counts as NaN. For multilabel data, score each column apart, without "
            f"the rows that it lacks. For multiclass data, {advice}."
        )
    return f"A missing value counts as NaN. {advice[0].upper()}{advice[1:]}."


def which_have_one_class(warnings: Sequence[_core.Warning], context: Context) -> str:
    """A sentence to follow the warning of one class."""
    if classes := context.options.get("classes"):
        columns = [each.column for each in warnings if each.column is not None]
        return (
            f" Classes with no rows, or with all: {listed([classes[at] for at in columns])}."
            if columns
            else ""
        )
    if "y_true" not in context.buffers or all(each.kind != "one_class" for each in warnings):
        return ""
    labels = context.buffers["y_true"]
    if rows := [each.row for each in warnings if each.row is not None]:
        return f" Rows with one class: {listed(rows)}."
    if not (columns := [each.column for each in warnings if each.column is not None]):
        return f" Every label is {labels.decoded(labels.array.flat[:1]).tolist()[0]!r}."
    if labels.array.shape[1:] not in ((), (1,)):
        return f" Columns with one class: {listed([_name(labels, at) for at in columns])}."
    classes, present = (context.buffers.get("labels") or labels).distinct(), {*labels.distinct()}
    absent = [classes[at] for at in columns if classes[at] not in present]
    return f" Classes that are not in y_true: {listed(absent)}."


def _name(table: Buffer, column: int) -> Any:
    return table.names[column] if table.names else column


def listed(items: Sequence[Any]) -> str:
    more = f" and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else ""
    return ", ".join(map(repr, items[:_MAX_LISTED])) + more


def _on_nan(reason: _core.Refusal, context: Context) -> str:
    shape = context.buffers[reason.argument or ""].data.shape
    return on_gaps(context.function, reason.column is not None or shape[1:] not in ((), (1,)))


def _on_empty(_: _core.Refusal, context: Context) -> str | None:
    where = context.buffers.get("where")
    return (
        "where leaves out every row."
        if where and where.array.size and not where.array.any()
        else None
    )


def _on_infinity(reason: _core.Refusal, context: Context) -> str | None:
    if (name := reason.argument or "") not in SCORES:
        return None
    scores = context.buffers[name].array
    is_multiclass = context.function in (
        *_MULTI_CLASS,
        "roc_auc_score",
        "update_classes",
    ) and scores.size > len(context.buffers["y_true"].array.flat)
    if is_multiclass and scores.max() < np.inf:
        return "For logits or log-probabilities, call rocauc.multi_class with from_logits=True."
    return (
        "If an infinity marks a row that does not count, as minus infinity often marks padding or "
        f"an item already seen, {_leave_out(context.function)}. If it is a real score, as from "
        "log(0), replace it with the largest finite value of its sign, as numpy.nan_to_num does."
    )


def in_own_words(text: str, reason: _core.Refusal, context: Context) -> str:
    """A refusal's text, without the arguments `x` and `y` that only scikit-learn's helpers have."""
    if _options.is_as_sklearn(context.function):
        return text
    if reason.kind == "not_monotonic":
        return "The negative values in sample_weight turn the false-positive rate back."
    if reason.kind == "not_vector":
        shapes = {name: each.data.shape for name, each in context.buffers.items()}
        names = [name for name, shape in shapes.items() if shape == tuple(reason.shape)]
        return (names[0] if names else "Each array") + text.removeprefix("y")
    return text


def _on_matrix(reason: _core.Refusal, context: Context) -> str | None:
    """One column was wanted."""
    shape, shapes = tuple(reason.shape), {n: b.array.shape for n, b in context.buffers.items()}
    scores = next((name for name in SCORES if shapes.get(name) == shape), None)
    if shape[0] == 1 and shape[1] > 2:
        return "This is one row. Flatten it with numpy.ravel."
    if shapes.get("sample_weight") == shape:
        if shapes["y_true"] != shape:
            return "sample_weight takes one weight per row."
        return (
            "sample_weight takes one weight per row. For one AUC over every element, each with its "
            "own weight, pass numpy.ravel of each array."
        )
    if shapes["y_true"] == shape:
        return _on_label_matrix(context)
    return _on_score_matrix(scores or "y_score", context) if shape[1] == 2 else None


def _on_label_matrix(context: Context) -> str:
    labels = context.buffers["y_true"]
    if labels.names and not isinstance(labels.names, range):
        return (
            "For a table of labels use rocauc.metrics.roc_auc_score, which matches columns by "
            'name. With average="micro" it gives one AUC over every element.'
        )
    hot = labels.array == 1
    if (hot.sum(axis=1) == 1).all() and (hot | (labels.array == 0)).all():
        return "For one-hot labels, pass numpy.argmax(y_true, axis=1)."
    return (
        "For one AUC over every element, as of a mask, pass numpy.ravel of each array. For the "
        "mean over the columns of multilabel data, use rocauc.metrics.roc_auc_score."
    )


def _on_score_matrix(name: str, context: Context) -> str:
    """Two columns over two labels."""
    scores, labels, pos_label = context.buffers[name], context.labels(), None
    if context.function not in (*_MULTI_CLASS, "roc_auc_score"):
        pos_label = context.options.get("pos_label")
    positive = 0 if len(labels) == 2 and labels[0] == pos_label else 1
    matrix = np.asarray(scores.nearest()).reshape(-1, 2)

    def column(at: int) -> str:
        if scores.array.ndim == 1:
            return f"{name}[{at}::2]"
        return f"{name}[{scores.names[at]!r}]" if scores.names else f"{name}[:, {at}]"

    chosen, difference = column(positive), f"{column(positive)} - {column(1 - positive)}"
    # Other names may mean anything, so they do not tell which column is the positive one.
    names = scores.names or range(2)
    if not isinstance(names, range) and names[positive] not in spellings(labels[-positive]):
        chosen = f"the one that scores the label {labels[-positive]!r}"
        difference = "the positive class's column less the other"
    if _sum_alike(matrix):
        return f"For two classes, pass the positive class's column only: {chosen}."
    if matrix.min() >= 0 and matrix.max() <= 1:
        return (
            "If each column is from a model of its own, score them one at a time, or pass both to "
            f"rocauc.compare. If they score one class each, pass the positive class's: {chosen}."
        )
    return (
        "These two columns are not probabilities. If they are the logits of two classes, neither "
        "ranks the rows by itself: call rocauc.multi_class with from_logits=True, or pass "
        f"{difference}. If each is from a model of its own, score them one at a time."
    )


def _sum_alike(scores: Array) -> bool:
    """Whether the rows are probabilities, though perhaps rounded, in percent or as votes."""
    sums = scores.sum(axis=1, dtype=np.float64)
    # Logits with a large offset sum to nearly the same too, but to nothing in particular.
    are_shares = any(np.allclose(sums, whole, rtol=SUM_SLACK) for whole in (1, 100))
    return bool(scores.min() >= 0 and (are_shares or np.allclose(sums, sums[0], rtol=1e-6)))


def _on_stray_columns(context: Context) -> str:
    """A sentence to open with, if every label has a column of its name and there are others."""
    names, labels = context.buffers["y_score"].names, context.labels()
    if not names or isinstance(names, range):
        return ""
    wanted = {name for label in labels for name in spellings(label)}
    stray = [name for name in names if name not in wanted]
    if not stray or len(names) - len(stray) != len(labels):
        return ""
    return f"No label is named {listed(stray)}. Drop each such column that is not a class's score."


def _on_row_sums(_: _core.Refusal, context: Context) -> str:
    scores = context.scores()
    is_flat = context.buffers["y_score"].array.ndim == 1
    by_class = f"numpy.reshape(y_score, ({scores.shape[1]}, -1)).T"
    if _sum_alike(scores):
        return (
            "The rows sum to about the same, as those of rounded probabilities do. Call "
            "rocauc.multi_class with require_probabilities=False."
        )
    if stray := _on_stray_columns(context):
        return f"{stray} If all are logits, call rocauc.multi_class with from_logits=True."
    if is_flat and _sum_alike(scores.reshape(scores.shape[::-1]).T):
        return f"These flat scores run class by class, not row by row. Pass {by_class}."
    if scores.shape[1] == len(context.buffers["y_true"].array) and _sum_alike(scores.T):
        return "The columns sum to 1, not the rows. Pass numpy.transpose(y_score)."
    layout = f" If the flat scores run class by class, first take {by_class}." if is_flat else ""
    if scores.min() >= 0 and scores.max() <= 1:
        return (
            "If a class's column was left out, put it back. If each column is the probability from "
            f"a model of its own, call rocauc.multi_class with require_probabilities=False.{layout}"
        )
    return (
        f"For logits or log-probabilities, call rocauc.multi_class with from_logits=True.{layout}"
    )


def _on_extra_labels(_: _core.Refusal, context: Context) -> str:
    """The labels and the score columns do not go together."""
    if context.function == "update_classes":
        return "y_score needs a column for each of the accumulator's labels."
    labels = context.labels()
    scores = context.buffers[next(name for name in SCORES if name in context.buffers)].array
    columns = context.options.get("class_count") or (scores.shape[1] if scores.ndim == 2 else 1)
    found = f"y_true holds the labels {listed(labels)}."
    if len(labels) <= columns and context.function not in ("compare_many", *_BY_COLUMN):
        return (
            f"{found} For {columns} columns of scores use rocauc.multi_class, or give "
            'rocauc.metrics.roc_auc_score multi_class="ovr" or "ovo".'
        )
    advice = f'{found} If one of them means "unknown", {_leave_out(context.function, "its rows")}.'
    if context.function not in (*_MULTI_CLASS, "roc_auc_score"):
        advice += _ON_ONE_AGAINST_THE_REST
    if context.function in ("update", "compare_many", *_BY_COLUMN):
        return advice
    if context.function == "multi_class" and scores.size > len(context.buffers["y_true"].array):
        return advice + " Flat scores need class_count=." * (columns == 1)
    return f"{advice} If all are classes, rocauc.multi_class takes one column of scores for each."


def _on_class_count(reason: _core.Refusal, context: Context) -> str:
    labels, names = context.labels(), context.buffers["y_score"].names
    if len(labels) > context.scores().shape[1]:
        return _on_extra_labels(reason, context)
    every = "model.classes_"
    if names and all(isinstance(label, str) and label in names for label in labels):
        every = "sorted(y_score.columns)"
    return (
        f"y_true holds only the labels {listed(labels)}. If a class is absent from this fold, "
        f"pass the label of every column: labels={every}. {_on_stray_columns(context)}"
    ).rstrip()


def _on_unlisted_labels(_: _core.Refusal, context: Context) -> str:
    if "labels" not in context.buffers:
        return 'If a label means "unknown", leave its rows out with where=.'
    known = set(context.buffers["labels"].distinct())
    others = listed([label for label in context.labels() if label not in known])
    return f'Not in labels: {others}. If that means "unknown", {_leave_out(context.function)}.'


def _on_unordered_labels(_: _core.Refusal, context: Context) -> str:
    names, labels = context.buffers["y_score"].names, context.buffers["labels"].distinct()
    if names and not isinstance(names, range) and all({*spellings(c)} & {*names} for c in labels):
        return "The columns are matched by their names. Pass labels=sorted(labels)."
    rows = "numpy.asarray(y_score)"
    if context.buffers["y_score"].array.ndim == 1:
        rows = f"numpy.reshape(y_score, (-1, {len(labels)}))"
    return (
        f"Sort the columns along with their labels: pass {rows}[:, numpy.argsort(labels)] and "
        "labels=sorted(labels)."
    )


def _on_label_format(reason: _core.Refusal, context: Context) -> str | None:
    if reason.text().startswith("multiclass "):
        return _on_extra_labels(reason, context)
    if reason.text().startswith("multilabel"):
        return _on_label_matrix(context)
    if reason.text().startswith("continuous"):
        return _on_continuous_labels(context)
    return None


def _on_continuous_labels(context: Context) -> str:
    """Suggests a swap only if the scores could be labels for a `y_true` of this shape."""
    scores = next(context.buffers[name] for name in SCORES if name in context.buffers)
    distinct = np.unique(np.asarray(scores.nearest()).astype(np.float64))
    if len(distinct) <= max((2, *context.buffers["y_true"].data.shape[1:])) and all(
        value.is_integer() for value in distinct.tolist()
    ):
        return "y_true holds fractions. Are the labels and the scores swapped?"
    return (
        "y_true holds fractions, and an AUC needs classes. If the positives are the rows that "
        "reach some cutoff, pass y_true >= cutoff."
    )


def _always(advice: str) -> Callable[[_core.Refusal, Context], str]:
    return lambda reason, context: advice


_BY_KIND: dict[str, Callable[[_core.Refusal, Context], str | None]] = {
    "nan": _on_nan,
    "empty": _on_empty,
    "infinite": _on_infinity,
    "not_vector": _on_matrix,
    "not_probabilities": _on_row_sums,
    "not_binary": _on_extra_labels,
    "score_shape": _on_extra_labels,
    "class_count": _on_class_count,
    "labels_incomplete": _on_unlisted_labels,
    "labels_unordered": _on_unordered_labels,
    "label_format": _on_label_format,
    "third_label": _always(
        'If a label means "unknown", leave its elements out with where=.' + _ON_ONE_AGAINST_THE_REST
    ),
    "pos_label": _always(
        "Pass pos_label= with the label that a high score stands for, in the labels' own type."
    ),
    "not_monotonic": _always(
        "A negative weight turns the false-positive rate back, so there is no curve to take the "
        "area of. Drop the rows of negative weight, if they can be done without."
    ),
    "unaveraged_one_vs_one": _always(
        'rocauc.multi_class gives the matrix of pairs, with strategy="ovo" and average=None.'
    ),
}
