"""Any container as a NumPy array, through the array protocols alone."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from rocauc._errors import refusal
from rocauc._types import Array

_EXACT_FLOAT_LIMIT = 2.0**53


def is_array_like(value: object) -> bool:
    is_sparse = hasattr(value, "toarray")
    if is_sparse or isinstance(value, str | bytes | Mapping | Set | np.generic):
        return False
    return any(hasattr(value, name) for name in ("__len__", "__array__", "__dlpack__"))


def as_array(value: Any, name: str) -> Array:
    """An array of any shape and dtype, in native byte order, that has lost nothing."""
    if isinstance(value, np.ndarray):
        # Only a subclass can be masked, and numpy.ma is slow to import.
        if type(value) is not np.ndarray and np.ma.is_masked(value):
            raise refusal(f"{name} has masked entries.", "Drop the masked rows from every array.")
        array = np.asarray(value)
    else:
        array = _read(value, name)
    if array.dtype.kind == "c":
        raise refusal(f"Complex data not supported\n{array}\n")
    if array.dtype.kind in "Vf" and array.dtype.isbuiltin == 2:
        # bfloat16 and the 8-bit floats, which other packages add to NumPy.
        return array.astype(np.float32, casting="safe")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _read(value: Any, name: str) -> Array:
    if hasattr(value, "detach") and hasattr(value, "is_floating_point"):
        # A tensor's gradient is of no use here, and NumPy lacks its narrowest floats.
        value = value.detach()
        if value.is_floating_point() and value.element_size() < 4:
            value = value if str(value.dtype).endswith(".float16") else value.float()
    try:
        has_dlpack_only = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        array: Array = np.from_dlpack(value) if has_dlpack_only else np.asarray(value)
    except (ValueError, TypeError, RuntimeError, BufferError) as error:
        raise refusal(f"{name} cannot be read as an array: {error}") from error
    if _may_have_lost(value, array):
        return np.asarray(value.rows() if hasattr(value, "rows") else value, dtype=object)
    return array


def _may_have_lost(value: Any, array: Array) -> bool:
    """Whether giving mixed items one dtype could have changed some of them."""
    if isinstance(value, list | tuple):
        if array.dtype.kind == "U":
            return True
    elif array.ndim != 2 or len(set(getattr(value, "dtypes", ()))) < 2:
        return False
    return array.dtype == np.float64 and np.abs(array).max(initial=0) >= _EXACT_FLOAT_LIMIT
