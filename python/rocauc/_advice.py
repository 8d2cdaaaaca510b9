"""What to do about a refusal, as a note on it. Followed literally, each gives the right number.

Advice that suits one kind of data misleads on another, so most of it is chosen by looking.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocauc import _core
from rocauc._convert import Converted
from rocauc._convert.alignment import SCORES, spellings
from rocauc._convert.column import Column, Table
from rocauc._signature import Signature, Task
from rocauc._types import Array

_MAX_LISTED = 10
#: How far from each other the sums of rows stray when probabilities are rounded, as to bfloat16.
SUM_SLACK = 0.02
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
    """A call as it went to the core, which advice looks at."""

    signature: Signature
    arrays: Converted
    options: dict[str, Any]

    def as_seen(self, column: int | None) -> "Context":
        """The call as the core saw it: only this column, if one is given, and no masked rows."""
        arrays = self.arrays
        if column is not None:
            arrays = {name: each.column(column) for name, each in arrays.items()}
        arrays = {
            n: b.column(0) if isinstance(b, Table) and b.columns else b for n, b in arrays.items()
        }
        if "where" in arrays and arrays["where"].data.shape[1:] in ((), (1,)):
            where = arrays["where"].values.ravel()
            rows = {
                n: b
                for n, b in arrays.items()
                if n not in ("labels", "where") and isinstance(b, Column)
            }
            arrays = arrays | {name: each.kept_rows(where) for name, each in rows.items()}
        return self._replace(arrays=arrays)

    def scores(self) -> Array:
        """The numbers of `y_score`, as a matrix if they came flat."""
        scores, columns = (
            np.asarray(self.arrays["y_score"].nearest()),
            self.options.get("class_count"),
        )
        return scores.reshape(-1, columns) if columns else scores

    def with_class_option(self, option: str) -> str:
        """A phrase that tells the caller to use an option of `multi_class`."""
        return f"{self.signature.with_class_option} {option}"

    def labels(self) -> list[Any]:
        """The distinct labels of `y_true`, ascending."""
        return self.arrays["y_true"].distinct()  # type: ignore[no-any-return]


def on_refusal(reason: _core.Refusal, context: Context) -> str | None:
    """The note for a refusal, if there is any advice to give."""
    if reason.kind == "labels_unordered" and not context.arrays:
        return "Pass sorted(labels), and put the columns of every batch in that order too."
    if reason.kind == "weights_unexplained":
        return _ON_WEIGHTS if context.arrays else _ON_WEIGHTED_CURVE
    advise = _BY_KIND.get(reason.kind) if "y_true" in context.arrays else None
    return advise(reason, context) if advise else None


def column_names(arrays: Converted) -> Sequence[Any] | None:
    """The names of a call's columns: the scores', or else the labels' if those are a table too."""
    scores, labels = arrays["y_score"].names, arrays["y_true"].names
    named = [n for n in (scores, labels if labels and len(labels) > 1 else None) if n]
    return next((names for names in named if not isinstance(names, range)), None)


def _capitalized(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:]


def _leave_out(signature: Signature, rows: str = "those rows") -> str:
    """A phrase that says how to leave some rows out of this call."""
    if "where" in signature.arrays:
        return f"leave {rows} out with where="
    return f"drop {rows} from every array, or leave them out with the where= of rocauc's own calls"


def on_gaps(signature: Signature, is_of_table: bool) -> str:
    """The note for a missing value, which may be in one of several columns."""
    advice = _capitalized(_leave_out(signature))
    if signature.task is Task.COLUMNS:
        advice = (
            "Leave those cells out with where=, which may have a column for each column of "
            "y_score. Each is then scored on its own rows"
        )
    elif is_of_table and signature.on_missing_cell:
        advice = (
            f"For multilabel data, {signature.on_missing_cell}. For multiclass data, "
            f"{_leave_out(signature)}"
        )
    return f"A missing value counts as NaN. {advice}."


def which_have_one_class(warnings: Sequence[_core.Warning], context: Context) -> str:
    """A sentence that ends the warning of one class, by naming the label, columns or rows."""
    if classes := context.options.get("classes"):
        columns = [each.column for each in warnings if each.column is not None]
        return (
            f" Classes with no rows, or with all: {listed([classes[at] for at in columns])}."
            if columns
            else ""
        )
    if "y_true" not in context.arrays or all(each.kind != "one_class" for each in warnings):
        return ""
    labels = context.arrays["y_true"]
    if rows := [each.row for each in warnings if each.row is not None]:
        return f" Rows with one class: {listed(rows)}."
    if not (columns := [each.column for each in warnings if each.column is not None]):
        return f" Every label is {labels.decoded(labels.values.flat[:1]).tolist()[0]!r}."
    if labels.values.shape[1:] not in ((), (1,)):
        return f" Columns with one class: {listed([_name(labels, at) for at in columns])}."
    classes, present = (context.arrays.get("labels") or labels).distinct(), {*labels.distinct()}
    absent = [classes[at] for at in columns if classes[at] not in present]
    return f" Classes that are not in y_true: {listed(absent)}."


def _name(table: Column, column: int) -> Any:
    return table.names[column] if table.names else column


def listed(items: Sequence[Any]) -> str:
    more = f" and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else ""
    return ", ".join(map(repr, items[:_MAX_LISTED])) + more


def _on_nan(reason: _core.Refusal, context: Context) -> str:
    shape = context.arrays[reason.argument or ""].data.shape
    return on_gaps(context.signature, reason.column is not None or shape[1:] not in ((), (1,)))


def _on_empty(_: _core.Refusal, context: Context) -> str | None:
    where = context.arrays.get("where")
    return (
        "where leaves out every row."
        if where and where.values.size and not where.values.any()
        else None
    )


def _on_infinity(reason: _core.Refusal, context: Context) -> str | None:
    if (name := reason.argument or "") not in SCORES:
        return None
    scores = context.arrays[name].values
    is_matrix = scores.size > context.arrays["y_true"].values.size
    if context.signature.task is Task.MULTICLASS and is_matrix and scores.max() < np.inf:
        return f"For logits or log-probabilities, {context.with_class_option('from_logits=True')}."
    return (
        "If an infinity marks a row that does not count, as minus infinity often marks padding or "
        f"an item already seen, {_leave_out(context.signature)}. If it is a real score, as from "
        "log(0), replace it with the largest finite value of its sign, as numpy.nan_to_num does."
    )


def in_own_words(text: str, reason: _core.Refusal, context: Context) -> str:
    """A refusal's text, without the arguments `x` and `y` that only scikit-learn's helpers have."""
    if context.signature.is_as_sklearn:
        return text
    if reason.kind == "not_monotonic":
        return "The negative values in sample_weight turn the false-positive rate back."
    if reason.kind == "not_vector":
        shapes = {name: each.data.shape for name, each in context.arrays.items()}
        names = [name for name, shape in shapes.items() if shape == tuple(reason.shape)]
        return (names[0] if names else "Each array") + text.removeprefix("y")
    return text


def _on_matrix(reason: _core.Refusal, context: Context) -> str | None:
    """Advice for a matrix where one column was wanted."""
    shape, shapes = tuple(reason.shape), {n: b.values.shape for n, b in context.arrays.items()}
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
    labels = context.arrays["y_true"]
    if labels.names and not isinstance(labels.names, range):
        return (
            "For a table of labels use rocauc.metrics.roc_auc_score, which matches columns by "
            'name. With average="micro" it gives one AUC over every element.'
        )
    hot = labels.values == 1
    if (hot.sum(axis=1) == 1).all() and (hot | (labels.values == 0)).all():
        return "For one-hot labels, pass numpy.argmax(y_true, axis=1)."
    return (
        "For one AUC over every element, as of a mask, pass numpy.ravel of each array. For the "
        "mean over the columns of multilabel data, use rocauc.metrics.roc_auc_score."
    )


def _on_score_matrix(name: str, context: Context) -> str:
    """Advice for two columns of scores over two labels."""
    scores, labels = context.arrays[name], context.labels()
    pos_label = context.options.get("pos_label")
    positive = 0 if len(labels) == 2 and labels[0] == pos_label else 1
    matrix = np.asarray(scores.nearest()).reshape(-1, 2)

    def column(at: int) -> str:
        if scores.values.ndim == 1:
            return f"{name}[{at}::2]"
        return f"{name}[{scores.names[at]!r}]" if scores.names else f"{name}[:, {at}]"

    chosen, difference = column(positive), f"{column(positive)} - {column(1 - positive)}"
    # Other names may mean anything, so they do not tell which column is the positive one.
    names = scores.names or range(2)
    if not isinstance(names, range) and names[positive] not in spellings(labels[-positive]):
        chosen = f"the one that scores the label {labels[-positive]!r}"
        difference = "the positive class's column less the other"
    both = ""
    if context.signature.task is Task.MULTICLASS:
        both = (
            " To score each column for its own class, as with more classes, pass the rows to the "
            f"update of rocauc.MultiClassAccumulator({labels}, require_probabilities=False), and "
            "take its score()."
        ) * (len(labels) == 2 and scores.values.ndim == 2)
    if _sum_alike(matrix):
        return f"For two classes, pass the positive class's column only: {chosen}.{both}"
    if matrix.min() >= 0 and matrix.max() <= 1:
        return (
            "If each column is from a model of its own, score them one at a time, or pass both to "
            f"rocauc.compare. If they score one class each, pass the positive class's: {chosen}."
            f"{both}"
        )
    return (
        "These two columns are not probabilities. If they are the logits of two classes, neither "
        f"ranks the rows by itself: {context.with_class_option('from_logits=True')}, or pass "
        f"{difference}. If each is from a model of its own, score them one at a time."
    )


def _sum_alike(scores: Array) -> bool:
    """Whether the rows are probabilities, though perhaps rounded, in percent or as votes."""
    sums = scores.sum(axis=1, dtype=np.float64)
    # Logits with a large offset sum to nearly the same too, but to nothing in particular.
    are_shares = any(np.allclose(sums, whole, rtol=SUM_SLACK) for whole in (1, 100))
    return bool(scores.min() >= 0 and (are_shares or np.allclose(sums, sums[0], rtol=1e-6)))


def _on_stray_columns(context: Context) -> str:
    """A sentence on the columns that are no class's, if every label has a column of its name."""
    names, labels = context.arrays["y_score"].names, context.labels()
    if not names or isinstance(names, range):
        return ""
    wanted = {name for label in labels for name in spellings(label)}
    stray = [name for name in names if name not in wanted]
    if not stray or len(names) - len(stray) != len(labels):
        return ""
    return f"No label is named {listed(stray)}. Drop each such column that is not a class's score."


def _on_row_sums(_: _core.Refusal, context: Context) -> str:
    """Advice for multiclass scores whose rows do not sum to 1."""
    scores, as_logits = context.scores(), context.with_class_option("from_logits=True")
    as_they_are = context.with_class_option("require_probabilities=False")
    is_flat = context.arrays["y_score"].values.ndim == 1
    by_class = f"numpy.reshape(y_score, ({scores.shape[1]}, -1)).T"
    if _sum_alike(scores):
        return (
            "The rows sum to about the same, as those of rounded probabilities do. "
            f"{_capitalized(as_they_are)}."
        )
    if stray := _on_stray_columns(context):
        return f"{stray} If all are logits, {as_logits}."
    if is_flat and _sum_alike(scores.reshape(scores.shape[::-1]).T):
        return f"These flat scores run class by class, not row by row. Pass {by_class}."
    if scores.shape[1] == len(context.arrays["y_true"].values) and _sum_alike(scores.T):
        return "The columns sum to 1, not the rows. Pass numpy.transpose(y_score)."
    layout = f" If the flat scores run class by class, first take {by_class}." if is_flat else ""
    if scores.min() >= 0 and scores.max() <= 1:
        return (
            "If a class's column was left out, put it back. If each column is the probability from "
            f"a model of its own, {as_they_are}.{layout}"
        )
    return f"For logits or log-probabilities, {as_logits}.{layout}"


def _on_extra_labels(_: _core.Refusal, context: Context) -> str:
    """Advice for labels and score columns that do not go together."""
    task = context.signature.task
    if task is Task.MULTICLASS and "labels" not in context.signature.arrays:
        return "y_score needs a column for each of the accumulator's labels."
    labels = context.labels()
    scores = context.arrays[next(name for name in SCORES if name in context.arrays)].values
    columns = context.options.get("class_count") or (scores.shape[1] if scores.ndim == 2 else 1)
    found = f"y_true holds the labels {listed(labels)}."
    if len(labels) <= columns and task not in (Task.COLUMNS, Task.MODELS):
        return (
            f"{found} For {columns} columns of scores use rocauc.multi_class, or give "
            'rocauc.metrics.roc_auc_score multi_class="ovr" or "ovo".'
        )
    advice = f'{found} If one of them means "unknown", {_leave_out(context.signature, "its rows")}.'
    if task is not Task.MULTICLASS:
        advice += _ON_ONE_AGAINST_THE_REST
    if task not in (Task.BINARY, Task.MULTICLASS):
        return advice
    if "class_count" in context.signature.options and scores.size > len(
        context.arrays["y_true"].values
    ):
        return advice + " Flat scores need class_count=." * (columns == 1)
    return f"{advice} If all are classes, rocauc.multi_class takes one column of scores for each."


def _on_class_count(reason: _core.Refusal, context: Context) -> str:
    """Advice for more or fewer distinct labels than columns of scores."""
    labels, names = context.labels(), context.arrays["y_score"].names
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
    if "labels" not in context.arrays:
        return 'If a label means "unknown", leave its rows out with where=.'
    known = set(context.arrays["labels"].distinct())
    others = listed([label for label in context.labels() if label not in known])
    return f'Not in labels: {others}. If that means "unknown", {_leave_out(context.signature)}.'


def _on_unordered_labels(_: _core.Refusal, context: Context) -> str:
    names, labels = context.arrays["y_score"].names, context.arrays["labels"].distinct()
    if names and not isinstance(names, range) and all({*spellings(c)} & {*names} for c in labels):
        return "The columns are matched by their names. Pass labels=sorted(labels)."
    rows = "numpy.asarray(y_score)"
    if context.arrays["y_score"].values.ndim == 1:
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
    scores = next(context.arrays[name] for name in SCORES if name in context.arrays)
    distinct = np.unique(np.asarray(scores.nearest()).astype(np.float64))
    if len(distinct) <= max((2, *context.arrays["y_true"].data.shape[1:])) and all(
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
