"""One call into the core: arguments in, and a value, a refusal or warnings out.

The core runs no Python code. An interpreter that is shutting down ends a daemon thread wherever it
runs some, and that aborts the process if Rust is on the stack. So the core only reports, and the
exceptions and warnings are made here.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from rocauc import _advice, _core, _options
from rocauc._convert import ARRAYS, Buffers, convert
from rocauc._convert.buffer import Buffer
from rocauc._convert.faults import MissingValueError, naming_column
from rocauc._convert.labels import code_of
from rocauc._errors import (
    ColumnError,
    InvalidTypeError,
    UnavailableError,
    ZeroWeightError,
    refusal,
)
from rocauc._warnings import warn

T = TypeVar("T")

_ERROR_CLASSES: dict[str, type[ValueError]] = {
    "parameter": InvalidTypeError,
    "weights_sum_to_zero": ZeroWeightError,
    "unaveraged_one_vs_one": UnavailableError,
    "label_columns": ColumnError,
}
_NO_CONTEXT = _advice.Context("", {}, {})
_NOT_PLAIN = object()
_REPORTS = (_core.Refusal, _core.Warned)
_parameters_of: dict[str, tuple[list[str], list[str]]] = {}


def call(
    kernel: Callable[..., Any],
    /,
    *arguments: Any,
    describe: Callable[[Buffers], dict[str, Any]] | None = None,
    finish: Callable[[Any, Buffers], Any] | None = None,
) -> Any:
    """Calls `kernel` on the caller's arguments, as they are if it takes them so.

    Converting and checking take longer than a small call, so they happen only if the core asks for
    them or has something to report. The names of its parameters tell what each argument is.
    `describe` gives more arguments, about the converted arrays. `finish` makes the result.
    """
    try:
        outcome = kernel(*arguments)
        if finish is None and type(outcome) is not _core.Warned:
            return outcome
    except _core.NotPlain:
        outcome = _NOT_PLAIN
    except _core.Refused as refused:
        outcome = refused.args[0]

    function, (array_names, option_names) = kernel.__name__, _parameters(kernel)
    arrays = dict(zip(array_names, arguments, strict=False))
    options = dict(zip(option_names, arguments[len(arrays) :], strict=False))
    if outcome is _NOT_PLAIN or type(outcome) is _core.Refusal:
        options = _options.checked(function, options)
    if outcome is _NOT_PLAIN:
        buffers = _converted(function, arrays)
        ready = dict.fromkeys(arrays) | {name: each.for_core() for name, each in buffers.items()}
        ready |= options | (describe(buffers) if describe else {})
        if (pos_label := options.get("pos_label")) is not None:
            ready["pos_label"] = code_of(buffers["y_true"], pos_label)
        outcome = _outcome(kernel, ready)
    else:
        buffers = {name: Buffer(array) for name, array in arrays.items() if array is not None}
    if isinstance(outcome, _REPORTS):
        outcome = _reported(outcome, _advice.Context(function, buffers, options))
    return finish(outcome, buffers) if finish else outcome


def run(kernel: Callable[..., T | _core.Warned], /, **options: Any) -> T:
    """Calls a kernel that takes none of the caller's arrays, on options that have been checked."""
    result = _outcome(kernel, options)
    return _reported(result, _NO_CONTEXT) if isinstance(result, _REPORTS) else result  # type: ignore[no-any-return]


def run_naming(
    kernel: Callable[..., Any], options: dict[str, Any], classes: Callable[[], list[Any]]
) -> Any:
    """As `run`. A warning names its columns as `classes` lists them."""
    result = _outcome(kernel, options)
    if not isinstance(result, _REPORTS):
        return result
    return _reported(result, _NO_CONTEXT._replace(options={"classes": classes()}))


def _parameters(kernel: Callable[..., Any]) -> tuple[list[str], list[str]]:
    """Those that take arrays, which come first, and the others."""
    # By name, since a cache of bound methods would keep their objects alive.
    if (key := kernel.__qualname__) not in _parameters_of:
        names = list(inspect.signature(kernel).parameters)
        arrays = sum(name in ARRAYS for name in names)
        _parameters_of[key] = names[:arrays], names[arrays:]
    return _parameters_of[key]


def _converted(function: str, arrays: dict[str, Any]) -> Buffers:
    try:
        return convert(function, arrays)
    except MissingValueError as error:
        error.add_note(_advice.on_gaps(function, error.is_of_table))
        raise


def _outcome(kernel: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    """The result or the refusal. An exception raised while the core's own is being handled would
    keep that as its context, which does not pickle.
    """
    try:
        return kernel(**arguments)
    except _core.Refused as refused:
        return refused.args[0]


def _reported(report: _core.Refusal | _core.Warned, context: _advice.Context) -> Any:
    """Raises the refusal, or issues the warnings and gives the value."""
    if isinstance(report, _core.Refusal):
        raise _exception(report, context.as_seen(report.column), _column_name(report, context))
    strata, context = context.buffers.get("strata"), context.as_seen(None)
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
    if reason.column is None:
        return None
    names = _advice.column_names(context.buffers) if context.buffers else None
    return names[reason.column] if names else reason.column


def _exception(reason: _core.Refusal, context: _advice.Context, column: Any) -> ValueError:
    """The core's text, with the caller's values as NumPy prints them, and advice."""
    buffers, quotes = context.buffers, {}
    if reason.labels and "y_true" in buffers:
        labels = buffers["y_true"].decoded(reason.labels)
        quotes = {"label_array": str(labels), "label_items": repr(labels.tolist())[1:-1]}
    if (pos_label := context.options.get("pos_label")) is not None:
        quotes["pos_label"] = str(pos_label)
    if reason.kind == "not_monotonic":
        quotes["floats"] = str(buffers["x"].array.ravel() if "x" in buffers else reason.floats())
    if reason.kind == "not_matrix":
        quotes["scores"] = str(buffers["y_score"].array)
    kind = _ERROR_CLASSES.get(reason.kind, ValueError)
    text = _advice.in_own_words(reason.text(**quotes), reason, context)
    if reason.column is not None:
        text = naming_column(column, text)
    return refusal(text, _advice.on_refusal(reason, context), kind)
