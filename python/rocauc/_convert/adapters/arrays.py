"""Containers that are only arrays: NumPy's, Python's sequences, and tensors."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from rocauc._convert.column import Column, Role, is_huge, of_array
from rocauc._convert.faults import is_nested
from rocauc._libraries import is_kind
from rocauc._types import Array


def numpy(array: Any, role: Role, kept: Array | None) -> Column:
    return of_array(array if hasattr(array, "mask") else np.asarray(array))


def array_protocol(container: Any, role: Role, kept: Array | None) -> Column:
    return of_array(np.asarray(container.__array__()))


def dlpack(container: Any, role: Role, kept: Array | None) -> Column:
    return of_array(np.from_dlpack(container))


def widened(tensor: Any) -> Any:
    """A tensor without its gradient. Narrow floats that NumPy lacks become float32."""
    tensor = tensor.detach()
    is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
    return tensor.float() if is_narrow and not str(tensor.dtype).endswith(".float16") else tensor


def tensor(container: Any, role: Role, kept: Array | None) -> Column:
    """Reads PyTorch's tensors, and those that are modelled on them, on any device."""
    values = widened(container)
    return array_protocol(values.cpu() if hasattr(values, "cpu") else values, role, kept)


def cupy(array: Any, role: Role, kept: Array | None) -> Column:
    return of_array(array.get())


def items(sequence: Any, role: Role, kept: Array | None) -> Column:
    """Reads a list or another sequence, as objects if a common dtype would change any item."""
    kinds = set(map(type, sequence))
    if all(map(_is_row, kinds)):
        kinds = set(map(type, chain.from_iterable(sequence)))
    if any(hasattr(kind, "is_floating_point") or _is_cupy(kind) for kind in kinds):
        return items([*map(_on_host, sequence)], role, kept)
    if any(issubclass(kind, str | bytes) for kind in kinds):
        # NumPy would pad each to the longest, drop zeros at its end, and spell out any numbers.
        return Column(np.asarray(sequence, dtype=object))
    if any(issubclass(kind, np.ndarray) and hasattr(kind, "mask") for kind in kinds):
        return of_array(np.ma.array(sequence))
    array = np.asarray(sequence)
    has_rounded = kinds != {float} and array.dtype == np.float64 and is_huge(array).any()
    return Column(np.asarray(sequence, dtype=object)) if has_rounded else of_array(array)


def _is_row(kind: type) -> bool:
    return issubclass(kind, Sequence) and is_nested(kind)


def _is_cupy(kind: type) -> bool:
    return is_kind(kind, "cupy", "ndarray")


def _on_host(item: Any) -> Any:
    """An item of a sequence, with any tensors in it copied to NumPy arrays."""
    if _is_row(type(item)):
        return [*map(_on_host, item)]
    if hasattr(item, "is_floating_point"):
        return tensor(item, Role.VALUES, None).values
    return item.get() if _is_cupy(type(item)) else item
