"""Checks that turn options into the built-in values that the core reads. It checks their ranges."""

import math
import numbers
import operator
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, get_args

import numpy as np

from rocauc import _core
from rocauc._errors import InvalidTypeError
from rocauc._types import Threads, WeightsAre

#: The core's integers have 128 bits. No score or label in it comes near that.
_INTEGER_LIMIT = 2**127
_BOOLEAN = "an instance of 'bool' or an instance of 'numpy.bool'"

#: Takes an option's value and its name, and gives the value for the core or refuses it.
Check: TypeAlias = Callable[[Any, str], Any]


def refused(name: str, expected: str, value: object) -> ValueError:
    return InvalidTypeError(f"{name} must be {expected}. Got {value!r}.")


def bad_parameter(function: str, name: str, expected: str, value: object) -> ValueError:
    """The refusal of an argument, in scikit-learn's words."""
    return InvalidTypeError(
        f"The '{name}' parameter of {function} must be {expected}. Got {value!r} instead."
    )


def as_number(value: Any) -> float | None:
    """A real number of any type as an `int`, or else as the nearest `float`. None for no number."""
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
    """Checks a count. A huge one is capped, and is then refused by whichever limit it breaks."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or value < 0:
        raise refused(name, expected, value)
    return min(int(value), sys.maxsize)


def threads(value: object, name: str = "threads") -> Threads:
    if is_among(value, "all"):
        return "all"
    return count(value, name, "an integer that is not negative, or 'all'")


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
    """Checks that `value` is one of the strings of a `Literal` type."""
    if not is_among(value, *get_args(literal)):
        raise refused(name, f"one of {', '.join(map(repr, get_args(literal)))}", value)
    return value  # type: ignore[no-any-return]


def one_of(literal: Any) -> Check:
    return lambda value, name: choice(value, name, literal)


def optional(check: Check) -> Check:
    return lambda value, name: None if value is None else check(value, name)


def weights_are(value: object, name: str = "weights_are") -> str | None:
    return None if value is None else choice(value, name, WeightsAre)


def label(value: object, name: str) -> object:
    """Takes any label. A number becomes a built-in one when the labels are converted."""
    return value


def sklearn_choice(function: str, *choices: str | None) -> Check:
    """The check of an option among some strings, in scikit-learn's words."""
    words = sorted(each for each in choices if each is not None)
    expected = f"a str among {{{', '.join(map(repr, words))}}}" + " or None" * (None in choices)

    def check(value: object, name: str) -> object:
        if not (is_among(value, *words) or (value is None and None in choices)):
            raise bad_parameter(function, name, expected, value)
        return value

    return check


def average(function: str) -> Check:
    return sklearn_choice(function, "macro", "micro", "samples", "weighted", None)


def max_fpr(value: object, name: str) -> float | None:
    # The core checks its range too. This check keeps scikit-learn's order of errors, and quotes
    # the caller's object.
    rate = as_number(value)
    if value is not None and (
        expected := _core.expected_of_max_fpr(math.nan if rate is None else rate)
    ):
        raise bad_parameter("roc_auc_score", name, expected, value)
    return rate


def sklearn_label(function: str, *, is_optional: bool) -> Check:
    """The check of a `pos_label` whose type scikit-learn limits."""
    others = f", {_BOOLEAN} or None" if is_optional else f" or {_BOOLEAN}"

    def check(value: object, name: str) -> object:
        if (
            isinstance(value, str)
            or as_number(value) is not None
            or (is_optional and value is None)
        ):
            return value
        raise bad_parameter(
            function, name, f"an instance of 'float', an instance of 'str'{others}", value
        )

    return check


def sklearn_flag(function: str) -> Check:
    def check(value: object, name: str) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise bad_parameter(function, name, _BOOLEAN, value)
        return bool(value)

    return check


def only_one(method: str, **choices: Any) -> tuple[str, Any]:
    """The name and the value of the one choice that is not None."""
    given = [(name, value) for name, value in choices.items() if value is not None]
    if len(given) != 1:
        got = " and ".join(name for name, _ in given) or "none"
        raise ValueError(f"{method}() takes exactly one of {', '.join(choices)}. Got {got}.")
    return given[0]
