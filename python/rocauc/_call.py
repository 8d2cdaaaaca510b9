"""One call into the core: arguments in, and a value, a refusal or warnings out.

The core runs no Python code. An interpreter that is shutting down ends a daemon thread wherever it
runs some, and that aborts the process if Rust is on the stack. So the core only reports, and the
exceptions and warnings are made here.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from rocauc import _advice, _core
from rocauc._convert import Converted, convert
from rocauc._convert.column import Column
from rocauc._convert.faults import MissingValueError, naming_column
from rocauc._convert.labels import code_of
from rocauc._errors import (
    ColumnError,
    InvalidTypeError,
    UnavailableError,
    ZeroWeightError,
    refusal,
)
from rocauc._signature import Signature, Task
from rocauc._warnings import warn

T = TypeVar("T")

_ERROR_CLASSES: dict[str, type[ValueError]] = {
    "parameter": InvalidTypeError,
    "weights_sum_to_zero": ZeroWeightError,
    "unaveraged_one_vs_one": UnavailableError,
    "label_columns": ColumnError,
}
#: Stands for a call that takes none of the caller's arrays.
_NO_CONTEXT = _advice.Context(Signature("", {}, {}), {}, {})
_NOT_PLAIN = object()
_REPORTS = (_core.Refusal, _core.Warned)


def call(
    signature: Signature,
    kernel: Callable[[dict[str, Any]], Any],
    arguments: dict[str, Any],
    describe: Callable[[Converted], dict[str, Any]] | None = None,
    finish: Callable[[Any, Converted], Any] | None = None,
) -> Any:
    """Calls a kernel on the caller's `arguments`, which hold all that the `signature` declares.

    Converting and checking take longer than a small call. So the kernel first gets the arguments as
    they are, and raises `NotPlain` unless they are plain NumPy arrays and built-in values.

    `describe` gives further arguments, which say what converted arrays stand for, such as the
    strings behind the labels' codes. `finish` makes the result from the kernel's value and the
    arrays.
    """
    try:
        outcome = kernel(arguments)
        if finish is None and type(outcome) is not _core.Warned:
            return outcome
    except _core.NotPlain:
        outcome = _NOT_PLAIN
    except _core.Refused as refused:
        outcome = refused.args[0]

    options = arguments
    if outcome is _NOT_PLAIN or type(outcome) is _core.Refusal:
        options = {name: check(arguments[name], name) for name, check in signature.options.items()}
    if outcome is _NOT_PLAIN:
        arrays = _converted(signature, arguments)
        ready = dict.fromkeys(signature.arrays) | {n: each.for_core() for n, each in arrays.items()}
        ready |= options | (describe(arrays) if describe else {})
        if (pos_label := options.get("pos_label")) is not None:
            ready["pos_label"] = code_of(arrays["y_true"], pos_label)
        outcome = _outcome(kernel, ready)
    else:
        arrays = {n: Column(each) for n in signature.arrays if (each := arguments[n]) is not None}
    if isinstance(outcome, _REPORTS):
        outcome = _reported(outcome, _advice.Context(signature, arrays, options))
    return finish(outcome, arrays) if finish else outcome


def run(kernel: Callable[..., T | _core.Warned], /, **options: Any) -> T:
    """Calls a kernel that takes none of the caller's arrays, on options that have been checked."""
    result = _outcome(kernel, **options)
    return _reported(result, _NO_CONTEXT) if isinstance(result, _REPORTS) else result  # type: ignore[no-any-return]


def run_naming(
    kernel: Callable[..., Any], options: dict[str, Any], classes: Callable[[], list[Any]]
) -> Any:
    """Does what `run` does. A warning about some columns names them as `classes` lists them."""
    result = _outcome(kernel, **options)
    if not isinstance(result, _REPORTS):
        return result
    return _reported(result, _NO_CONTEXT._replace(options={"classes": classes()}))


def _converted(signature: Signature, arguments: dict[str, Any]) -> Converted:
    try:
        flattens = signature.task is Task.POOLED
        return convert(signature.name, signature.arrays, arguments, flattens=flattens)
    except MissingValueError as error:
        error.add_note(_advice.on_gaps(signature, error.is_of_table))
        raise


def _outcome(kernel: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """A kernel's result, or its `Refusal`.

    The refusal is returned, and raised later. An exception that is raised while the core's own is
    being handled would keep that as its context, which does not pickle.
    """
    try:
        return kernel(*arguments, **options)
    except _core.Refused as refused:
        return refused.args[0]


def _reported(report: _core.Refusal | _core.Warned, context: _advice.Context) -> Any:
    """Raises the refusal, or issues the warnings and gives the value."""
    if isinstance(report, _core.Refusal):
        raise _exception(report, context.as_seen(report.column), _column_name(report, context))
    strata, context = context.arrays.get("strata"), context.as_seen(None)
    which = _advice.which_have_one_class(report.warnings, context)
    for warning in report.warnings:
        text = warning.text + (which if warning.kind == "one_class" else "")
        if strata and warning.stratum is not None:
            ids = strata.decoded([warning.stratum])
            # As Python's own values, times of nanoseconds would be bare integers.
            name = str(ids[0]) if ids.dtype.kind in "mM" else repr(ids.tolist()[0])
            text = warning.of_stratum(name)
        warn(text, is_undefined=warning.kind != "recall_without_positives")
    return report.value


def _column_name(reason: _core.Refusal, context: _advice.Context) -> Any:
    """The name or else the position of the column that a refusal is about, if it is about one."""
    if reason.column is None:
        return None
    names = _advice.column_names(context.arrays) if context.arrays else None
    return names[reason.column] if names else reason.column


def _exception(reason: _core.Refusal, context: _advice.Context, column: Any) -> ValueError:
    """The exception for a refusal: the core's text, quoting the caller's values, and advice."""
    arrays, quotes = context.arrays, {}
    if reason.labels and "y_true" in arrays:
        labels = arrays["y_true"].decoded(reason.labels)
        quotes = {"label_array": str(labels), "label_items": repr(labels.tolist())[1:-1]}
    if (pos_label := context.options.get("pos_label")) is not None:
        quotes["pos_label"] = str(pos_label)
    if reason.kind == "not_monotonic":
        quotes["floats"] = str(arrays["x"].values.ravel() if "x" in arrays else reason.floats())
    if reason.kind == "not_matrix":
        quotes["scores"] = str(arrays["y_score"].values)
    kind = _ERROR_CLASSES.get(reason.kind, ValueError)
    text = _advice.in_own_words(reason.text(**quotes), reason, context)
    if reason.column is not None:
        text = naming_column(column, text)
    return refusal(text, _advice.on_refusal(reason, context), kind)
