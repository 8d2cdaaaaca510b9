"""One call into the core: buffers in, and a value, a refusal or warnings out.

The core runs no Python code. An interpreter that is shutting down ends a daemon thread wherever it
runs some, and that aborts the process if Rust is on the stack. So the core only reports, and the
exceptions and warnings are made here.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from rocauc import _advice, _core
from rocauc._convert import Converter, convert, numbers
from rocauc._convert.faults import MissingValueError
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


class Call:
    """The array arguments of a public function, converted together."""

    def __init__(
        self,
        function: str,
        arguments: dict[str, Any],
        *,
        scores: Converter = numbers.scores,
        is_batch: bool = False,
    ) -> None:
        self._function, self._absent = function, dict.fromkeys(arguments.keys() - {"where"})
        try:
            self.buffers = convert(function, arguments, scores=scores, is_batch=is_batch)
        except MissingValueError as error:
            error.add_note(_advice.on_gaps(function, error.shape))
            raise

    def run(self, kernel: Callable[..., T | _core.Warned], /, **options: Any) -> T:
        """Calls `kernel` with the buffers and the options, all by name."""
        context = _advice.Context(self._function, self.buffers, options)
        arguments = (
            self._absent | options | {name: each.for_core() for name, each in self.buffers.items()}
        )
        if (pos_label := options.get("pos_label")) is not None:
            arguments["pos_label"] = code_of(self.buffers["y_true"], pos_label)
        return _finish(kernel, arguments, context)


def run(kernel: Callable[..., T | _core.Warned], /, **options: Any) -> T:
    """Calls a kernel that takes none of the caller's arrays."""
    return _finish(kernel, options, _NO_CONTEXT)


_NO_CONTEXT = _advice.Context("", {}, {})


def _finish(
    kernel: Callable[..., T | _core.Warned], arguments: dict[str, Any], context: _advice.Context
) -> T:
    try:
        result = kernel(**arguments)
    except _core.Refused as refused:
        result = refused.args[0]
    # Raised out here, or it would keep the core's own as its context, which does not pickle.
    if isinstance(result, _core.Refusal):
        raise _exception(result, context)
    if not isinstance(result, _core.Warned):
        return result
    which = _advice.which_have_one_class(result.warnings, context)
    for warning in result.warnings:
        text = warning.text + (which if warning.kind == "one_class" else "")
        warn(text, is_undefined=warning.kind != "recall_without_positives")
    return result.value  # type: ignore[no-any-return]


def _exception(reason: _core.Refusal, context: _advice.Context) -> ValueError:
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
    return refusal(reason.text(**quotes), _advice.on_refusal(reason, context), kind)
