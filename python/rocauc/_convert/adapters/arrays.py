"""Containers that are only arrays: NumPy's, Python's sequences, and tensors."""

from itertools import chain
from typing import Any

import numpy as np

from rocauc._convert.contents import Contents, Role, is_huge, of_array
from rocauc._types import Array


def numpy(array: Any, role: Role, kept: Array | None) -> Contents:
    return of_array(array if hasattr(array, "mask") else np.asarray(array))


def array_protocol(container: Any, role: Role, kept: Array | None) -> Contents:
    return of_array(np.asarray(container.__array__()))


def dlpack(container: Any, role: Role, kept: Array | None) -> Contents:
    return of_array(np.from_dlpack(container))


def tensor(container: Any, role: Role, kept: Array | None) -> Contents:
    """PyTorch's tensors, and those that are modelled on them."""
    # The gradient is of no use here, and NumPy lacks the narrowest floats.
    values = container.detach()
    if values.is_floating_point() and values.element_size() < 4:
        values = values if str(values.dtype).endswith(".float16") else values.float()
    return array_protocol(values, role, kept)


def items(sequence: Any, role: Role, kept: Array | None) -> Contents:
    """Lists, tuples and other sequences. Giving their items one dtype must not change them."""
    kinds = set(map(type, sequence))
    if kinds <= {list, tuple}:
        kinds = set(map(type, chain.from_iterable(sequence)))
    if any(issubclass(kind, str) for kind in kinds):
        # NumPy would pad each to the longest, and turn any numbers among them into strings.
        return Contents(np.asarray(sequence, dtype=object))
    if any(issubclass(kind, np.ndarray) and hasattr(kind, "mask") for kind in kinds):
        return of_array(np.ma.array(sequence))
    array = np.asarray(sequence)
    has_rounded = kinds != {float} and array.dtype == np.float64 and is_huge(array).any()
    return Contents(np.asarray(sequence, dtype=object)) if has_rounded else of_array(array)
