"""Keyword options as the built-in values that the core reads. It checks their ranges itself."""

import math
import numbers
import operator
import sys
from typing import Any, get_args

import numpy as np

from rocauc._errors import InvalidTypeError
from rocauc._types import Threads

#: The core's integers have 128 bits. No score or label in it comes near that.
_INTEGER_LIMIT = 2**127


def refused(name: str, expected: str, value: object) -> ValueError:
    return InvalidTypeError(f"{name} must be {expected}. Got {value!r}.")


def bad_parameter(function: str, name: str, expected: str, value: object) -> ValueError:
    """The same in scikit-learn's words."""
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
    if type(value) is int and value == 1:
        return 1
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


def sklearn_choice(function: str, name: str, value: Any, *names: str, or_none: bool = False) -> Any:
    if not ((isinstance(value, str) and value in names) or (or_none and value is None)):
        among = f"a str among {{{', '.join(map(repr, sorted(names)))}}}"
        raise bad_parameter(function, name, among + " or None" * or_none, value)
    return value


def average(function: str, value: object) -> Any:
    return sklearn_choice(
        function, "average", value, "macro", "micro", "samples", "weighted", or_none=True
    )


def only_one(method: str, **choices: Any) -> tuple[str, Any]:
    """The name and the value of the one choice that is not None."""
    given = [(name, value) for name, value in choices.items() if value is not None]
    if len(given) != 1:
        got = " and ".join(name for name, _ in given) or "none"
        raise ValueError(f"{method}() takes exactly one of {', '.join(choices)}. Got {got}.")
    return given[0]
