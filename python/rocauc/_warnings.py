"""Issuing warnings so that the caller's filters, ours or scikit-learn's, catch them."""

import functools
import inspect
import sys
import warnings

from rocauc import _errors


def warn(text: str, *, is_undefined: bool) -> None:
    """Blames the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "rocauc":
        frame, level = frame.f_back, level + 1
    warnings.warn(text, _category() if is_undefined else UserWarning, stacklevel=level)


def _category() -> type[Warning]:
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", None)
    return _also(theirs) if theirs else _errors.UndefinedMetricWarning


@functools.cache
def _also(theirs: type[Warning]) -> type[Warning]:
    return type(theirs.__name__, (_errors.UndefinedMetricWarning, theirs), {"__module__": __name__})


def __getattr__(name: str) -> type[Warning]:
    """Where pickle finds the class that `_also` makes, in this process or another."""
    if name != "UndefinedMetricWarning":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _category()
