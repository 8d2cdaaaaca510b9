"""One call into the core: buffers in, and a value, a refusal or warnings out.

The core runs no Python code. An interpreter that is shutting down ends a daemon thread wherever it
runs some, and that aborts the process if Rust is on the stack. So the core only reports, and the
exceptions and warnings are made here.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from rocauc import _advice, _core
from rocauc._convert import Converter, convert, numbers
from rocauc._convert.buffer import Buffer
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
        self._function, self._arguments = function, arguments
        self._scores, self._is_batch = scores, is_batch
        self._buffers: dict[str, Buffer] | None = None

    # Not a cached_property, which before Python 3.12 holds one lock for all instances.
    @property
    def buffers(self) -> dict[str, Buffer]:
        if self._buffers is None:
            try:
                self._buffers = convert(
                    self._function, self._arguments, scores=self._scores, is_batch=self._is_batch
                )
            except MissingValueError as error:
                error.add_note(_advice.on_gaps(self._function, error.shape))
                raise
        return self._buffers

    def run(self, kernel: Callable[..., T | _core.Warned], /, **options: Any) -> T:
        """Calls `kernel` with the buffers and the options, all by name."""
        # Plain arrays go as they are: converting takes several times as long as a small call.
        result: Any = _NOT_PLAIN if self._buffers else _try(kernel, self._arguments | options)
        if result is _NOT_PLAIN:
            arguments = dict.fromkeys(self._arguments.keys() - {"where"}) | options
            arguments |= {name: each.for_core() for name, each in self.buffers.items()}
            if (pos_label := options.get("pos_label")) is not None:
                arguments["pos_label"] = code_of(self.buffers["y_true"], pos_label)
            result = _outcome(kernel, arguments)
        if isinstance(result, _REPORTS):
            result = _reported(result, _advice.Context(self._function, self.buffers, options))
        return result  # type: ignore[no-any-return]


def run(kernel: Callable[..., T | _core.Warned], /, **options: Any) -> T:
    """Calls a kernel that takes none of the caller's arrays."""
    result = _outcome(kernel, options)
    return _reported(result, _NO_CONTEXT) if isinstance(result, _REPORTS) else result  # type: ignore[no-any-return]


_NO_CONTEXT = _advice.Context("", {}, {})
_REPORTS = (_core.Refusal, _core.Warned)
_NOT_PLAIN = object()


def _try(kernel: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    try:
        return _outcome(kernel, arguments)
    except _core.NotPlain:
        return _NOT_PLAIN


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
        raise _exception(report, context)
    which = _advice.which_have_one_class(report.warnings, context)
    for warning in report.warnings:
        text = warning.text + (which if warning.kind == "one_class" else "")
        warn(text, is_undefined=warning.kind != "recall_without_positives")
    return report.value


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
