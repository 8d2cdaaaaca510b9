"""What makes an array unreadable, whether it holds labels or numbers."""

from collections.abc import Iterator, Sized
from contextlib import contextmanager
from typing import Any

from rocauc._errors import refusal
from rocauc._types import Array

_ON_SEQUENCES = (
    "If the sequences are of one length, pass numpy.stack of them, without the missing ones."
)


class MissingValueError(ValueError):
    """The refusal of a null or a masked entry.

    The advice for it depends on the call, and on whether it `is_of_table` of several columns.
    """

    def __init__(self, text: str, shape: tuple[int, ...] = ()) -> None:
        super().__init__(text)
        self.is_of_table = shape[1:] not in ((), (1,))


def missing(shape: tuple[int, ...], name: str) -> MissingValueError:
    # scikit-learn's refusals do not name the scores.
    return MissingValueError(f"Input {name} contains NaN.".replace(" y_score", ""), shape)


def flawed(flaw: str | None, shape: tuple[int, ...], name: str) -> ValueError:
    """The refusal of the gaps in a `Column`."""
    if flaw == "masked":
        return MissingValueError(f"{name} has masked entries.", shape)
    return ragged(name) if flaw == "ragged" else missing(shape, name)


def naming_column(name: Any, text: str) -> str:
    return f"In column {name!r}: {text}"


@contextmanager
def in_column(name: Any) -> Iterator[None]:
    """Makes any refusal within it name this column."""
    try:
        yield
    except ValueError as error:
        error.args = (naming_column(name, str(error)),)
        if isinstance(error, MissingValueError):
            error.is_of_table = True
        raise


def is_missing(item: Any) -> bool:
    # pandas.NA is neither equal nor unequal to itself.
    return item is None or str(item == item) != "True"


def is_nested(kind: type) -> bool:
    return issubclass(kind, Sized) and not issubclass(kind, str | bytes)


def ragged(name: str, advice: str = _ON_SEQUENCES) -> ValueError:
    return refusal(f"{name} holds sequences, not single values, or its rows are ragged.", advice)


def inconsistent(lengths: list[int]) -> ValueError:
    return ValueError(f"Found input variables with inconsistent numbers of samples: {lengths}")


def complex_data(array: Array) -> ValueError:
    return ValueError(f"Complex data not supported\n{array}\n")
