"""What makes an array unreadable, whether it holds labels or numbers."""

from collections.abc import Sized
from typing import Any

import numpy as np

from rocauc._errors import refusal
from rocauc._types import Array


class MissingValueError(ValueError):
    """A null or a masked entry. What to do about it depends on the call, and on the shape."""

    def __init__(self, text: str, shape: tuple[int, ...] = ()) -> None:
        super().__init__(text)
        self.shape = shape


def missing(array: Array, name: str) -> MissingValueError:
    # scikit-learn's refusals do not name the scores.
    return MissingValueError(f"Input {name} contains NaN.".replace(" y_score", ""), array.shape)


def without_mask(array: Array, name: str) -> Array:
    # By attribute, since numpy.ma is slow to import.
    if np.any(getattr(array, "mask", False)):
        raise MissingValueError(f"{name} has masked entries.", array.shape)
    return np.asarray(array)


def is_missing(item: Any) -> bool:
    # pandas.NA is neither equal nor unequal to itself.
    return item is None or str(item == item) != "True"


def without_nat(array: Array, name: str) -> Array:
    if np.isnat(array).any():
        raise missing(array, name)
    return array


def is_nested(kind: type) -> bool:
    return issubclass(kind, Sized) and not issubclass(kind, str | bytes)


def ragged(name: str) -> ValueError:
    text = f"{name} holds sequences, not single values, or its rows are ragged."
    return refusal(text, "If the sequences are of one length, pass numpy.stack of them.")


def complex_data(array: Array) -> ValueError:
    return ValueError(f"Complex data not supported\n{array}\n")
