"""Keyword options as the built-in values that the core reads. It checks their ranges itself."""

import math
import numbers
import operator
import sys
from collections.abc import Callable
from typing import Any, Literal, get_args

import numpy as np

from rocauc import _core
from rocauc._errors import InvalidTypeError
from rocauc._types import Alternative, TestMethod, Threads, WeightsAre

#: The core's integers have 128 bits. No score or label in it comes near that.
_INTEGER_LIMIT = 2**127
_BOOLEAN = "an instance of 'bool' or an instance of 'numpy.bool'"
_PUBLIC_NAMES = {"group_intervals": "by_group", "column_intervals": "by_column"}


def is_as_sklearn(function: str) -> bool:
    """Whether a function owes scikit-learn its words: `score`, `multi_class` and the drop-in."""
    return function in ("score", "multi_class", "auc") or function.endswith(("_curve", "_score"))


def refused(name: str, expected: str, value: object) -> ValueError:
    return InvalidTypeError(f"{name} must be {expected}. Got {value!r}.")


def bad_parameter(function: str, name: str, expected: str, value: object) -> ValueError:
    """The same in scikit-learn's words."""
    function = _PUBLIC_NAMES.get(function, function)
    return InvalidTypeError(
        f"The '{name}' parameter of {function} must be {expected}. Got {value!r} instead."
    )


def as_number(value: Any) -> float | None:
    """A real number of any type as an `int`, or else the nearest `float`."""
    if isinstance(value, float):
        return float(value)
    if isinstance(value, str | bytes | complex) or getattr(value, "ndim", 0) > 0:
        return None
    try:
        whole = operator.index(value)
    except TypeError:
        return _as_float(value)
    return int(whole) if abs(whole) < _INTEGER_LIMIT else _as_float(whole)


def _as_float(value: Any) -> float | None:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except (TypeError, ValueError):
        return None


def number(value: object, name: str) -> float:
    if (found := as_number(value)) is None:
        raise refused(name, "a number", value)
    return found


def count(value: object, name: str, expected: str = "an integer that is not negative") -> int:
    """A huge one saturates, to be refused by whichever limit it breaks."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < 0:
        raise refused(name, expected, value)
    return min(int(value), sys.maxsize)


def threads(value: object) -> Threads:
    if is_among(value, "all"):
        return "all"
    return count(value, "threads", "an integer that is not negative, or 'all'")


def seed(value: object) -> int:
    if not isinstance(value, numbers.Integral) or not 0 <= int(value) < 2**64:
        raise refused("seed", "None or an integer from 0 to 2**64 - 1", value)
    return int(value)


def flag(value: object, name: str) -> bool:
    if not isinstance(value, (int, np.bool_)) or value not in (0, 1):
        raise refused(name, "True or False", value)
    return bool(value)


def is_among(value: object, *names: str) -> bool:
    return isinstance(value, str) and value in names


def choice(value: Any, name: str, literal: Any) -> str:
    """One of the strings of a `Literal` type."""
    if not is_among(value, *get_args(literal)):
        raise refused(name, f"one of {', '.join(map(repr, get_args(literal)))}", value)
    return value  # type: ignore[no-any-return]


def weights_are(value: object) -> str | None:
    return None if value is None else choice(value, "weights_are", WeightsAre)


def _sklearn_choice(function: str, name: str, value: Any, *names: str | None) -> Any:
    words = sorted(each for each in names if each is not None)
    if not (is_among(value, *words) or (value is None and None in names)):
        among = f"a str among {{{', '.join(map(repr, words))}}}"
        raise bad_parameter(function, name, among + " or None" * (None in names), value)
    return value


def _average(function: str, name: str, value: object) -> Any:
    function = "roc_auc_score" if function == "multi_class" else function
    return _sklearn_choice(function, name, value, "macro", "micro", "samples", "weighted", None)


def _method(function: str, name: str, value: object) -> str:
    choices = Literal["robust", "logit", "delong"] if function == "interval" else TestMethod
    return choice(value, name, choices)


def _max_fpr(function: str, name: str, value: object) -> float | None:
    # Here too, to come before the next option's check and to quote the caller's own object.
    rate = as_number(value)
    if value is not None and (
        expected := _core.expected_of_max_fpr(math.nan if rate is None else rate)
    ):
        raise bad_parameter(function, name, expected, value)
    return rate


def _pos_label(function: str, name: str, value: object) -> object:
    """Only the drop-in limits its type."""
    if isinstance(value, str) or as_number(value) is not None:
        return value
    expected = "an instance of 'float', an instance of 'str'"
    if function == "average_precision_score":
        raise bad_parameter(function, name, f"{expected} or {_BOOLEAN}", value)
    if function.endswith("_curve") and value is not None:
        raise bad_parameter(function, name, f"{expected}, {_BOOLEAN} or None", value)
    return value


def _sklearn_flag(function: str, name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise bad_parameter(function, name, _BOOLEAN, value)
    return bool(value)


_CHECKS: dict[str, Callable[[str, str, Any], Any]] = {
    "alternative": lambda _, name, value: choice(value, name, Alternative),
    "average": _average,
    "class_count": lambda _, name, value: None if value is None else count(value, name),
    "drop_intermediate": _sklearn_flag,
    "from_logits": lambda _, name, value: flag(value, name),
    "level": lambda _, name, value: number(value, name),
    "margin": lambda _, name, value: number(value, name),
    "max_fpr": _max_fpr,
    "method": _method,
    "multi_class": lambda *given: _sklearn_choice(*given, "ovo", "ovr", "raise"),
    "pos_label": _pos_label,
    "require_probabilities": lambda _, name, value: flag(value, name),
    "strategy": lambda *given: _sklearn_choice(*given, "ovo", "ovr"),
    "threads": lambda _, name, value: threads(value),
    "value": lambda _, name, value: value,
    "weights_are": lambda _, name, value: weights_are(value),
}


def checked(function: str, options: dict[str, Any]) -> dict[str, Any]:
    """The options of a call on arrays. The first that is wrong is refused."""
    return {name: _CHECKS[name](function, name, value) for name, value in options.items()}


def only_one(method: str, **choices: Any) -> tuple[str, Any]:
    """The name and the value of the one choice that is not None."""
    given = [(name, value) for name, value in choices.items() if value is not None]
    if len(given) != 1:
        got = " and ".join(name for name, _ in given) or "none"
        raise ValueError(f"{method}() takes exactly one of {', '.join(choices)}. Got {got}.")
    return given[0]
