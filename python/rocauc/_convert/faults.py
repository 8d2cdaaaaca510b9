"""What makes an array unreadable, whether it holds labels or numbers."""

from collections.abc import Sized
from typing import Any

import numpy as np

from rocauc._errors import refusal
from rocauc._types import Array


class MissingValueError(Exception):
    """A null or a masked entry. It becomes a refusal once the call's advice on it is known."""

    def __init__(self, text: str, array: Array) -> None:
        super().__init__(text)
        self.shape = array.shape


def missing(array: Array, name: str) -> MissingValueError:
    # scikit-learn's refusals do not name the scores.
    return MissingValueError(f"Input {name} contains NaN.".replace(" y_score", ""), array)


def without_mask(array: Array, name: str) -> Array:
    # By attribute, since numpy.ma is slow to import.
    if np.any(getattr(array, "mask", False)):
        raise MissingValueError(f"{name} has masked entries.", array)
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
