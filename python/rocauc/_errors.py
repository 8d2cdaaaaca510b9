"""The exception and warning classes."""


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


def refusal(
    text: str, advice: str | None = None, kind: type[ValueError] = ValueError
) -> ValueError:
    """Advice goes in a note, so that the text stays scikit-learn's."""
    error = kind(text)
    if advice:
        error.add_note(advice)
    return error
