"""The exception and warning classes, and how they are raised."""

import functools
import sys
import warnings


class UndefinedMetricWarning(UserWarning):
    """A metric is not defined for this input, as when there is only one class.

    Once scikit-learn is imported, a filter on its class of the same name catches these too.
    """

    __module__ = "rocauc"


# Every refusal is a ValueError. Where scikit-learn raises another type, it is that type too.
class InvalidTypeError(ValueError, TypeError):
    """An argument is of a kind that the function does not take."""


class ZeroWeightError(ValueError, ZeroDivisionError):
    """The weights of an average sum to zero."""


class UnavailableError(ValueError, NotImplementedError):
    """scikit-learn does not offer this combination of options."""


class ColumnError(ValueError, IndexError):
    """The score columns are not one per label column."""


_CLASSES = {
    kind.__name__: kind
    for kind in (ValueError, InvalidTypeError, ZeroWeightError, UnavailableError, ColumnError)
}


def refusal(text: str, advice: str | None = None, kind: str = "ValueError") -> ValueError:
    """Advice goes in a note, so that the text stays scikit-learn's."""
    error = _CLASSES[kind](text)
    if advice:
        error.add_note(advice)
    return error


@functools.cache
def _also(theirs: type[Warning]) -> type[Warning]:
    ours = UndefinedMetricWarning
    members = {"__module__": "rocauc", "__reduce__": lambda self: (ours, self.args)}
    return type(ours.__name__, (ours, theirs), members)


def warn(text: str, is_undefined: bool) -> None:
    """Blames the line that called the public function."""
    category: type[Warning] = UserWarning
    if is_undefined:
        theirs = getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", None)
        category = _also(theirs) if theirs else UndefinedMetricWarning
    warnings.warn(text, category, stacklevel=3)
