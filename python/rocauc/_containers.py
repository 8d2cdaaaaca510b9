"""Any container as a NumPy array, through the array protocols alone."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from rocauc import _shuffles
from rocauc._errors import refusal
from rocauc._types import Array

_EXACT_FLOAT_LIMIT = 2.0**53


def is_array_like(value: object) -> bool:
    # On the type where that serves, here and below: pandas and polars are slow to deny a name.
    is_sparse = hasattr(type(value), "toarray")
    if is_sparse or isinstance(value, str | bytes | Mapping | Set | np.generic):
        return False
    return any(hasattr(value, name) for name in ("__len__", "__array__", "__dlpack__"))


def as_array(value: Any, name: str) -> Array:
    """An array of any shape and dtype, in native byte order, that has lost nothing."""
    if hasattr(type(value), "__dask_graph__"):
        value = _computed(value, name)
    if isinstance(value, np.ndarray):
        _refuse_masked([value], name)
        array = np.asarray(value)
    else:
        array = _read(value, name)
    if array.dtype.kind == "c":
        raise refusal(f"Complex data not supported\n{array}\n")
    if array.dtype.kind in "Vf" and array.dtype.isbuiltin == 2:
        # bfloat16 and the 8-bit floats, which other packages add to NumPy.
        return array.astype(np.float32, casting="safe")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _computed(collection: Any, name: str) -> Any:
    """A Dask collection's result in its own container, which keeps a mask."""
    # xarray and pint have the method whether or not they wrap a Dask array.
    if (graph := collection.__dask_graph__()) is None:
        return collection
    if _shuffles.is_pending(_shuffles.task_names(graph)):
        raise refusal(
            f"{name} comes from a Dask shuffle or merge, which orders its rows anew on each run.",
            "Compute or persist the frame first, or use rocauc.dask.score.",
        )
    return collection.compute()


def _read(value: Any, name: str) -> Array:
    if hasattr(value, "detach") and hasattr(value, "is_floating_point"):
        # A tensor's gradient is of no use here, and NumPy lacks its narrowest floats.
        value = value.detach()
        if value.is_floating_point() and value.element_size() < 4:
            value = value if str(value.dtype).endswith(".float16") else value.float()
    try:
        if hasattr(value, "__array__"):
            array: Array = np.asarray(value.__array__())
        elif hasattr(value, "__dlpack__"):
            array = np.from_dlpack(value)
        else:
            array = np.asarray(value)
    except MemoryError:
        raise
    except Exception as error:  # Each library has exceptions of its own.
        raise refusal(f"{name} cannot be read as an array: {error}") from error
    if array.ndim > 1 and isinstance(value, Sequence):
        _refuse_masked(value, name)
    return _as_objects(value) if _may_have_lost(value, array) else array


def _refuse_masked(arrays: Iterable[Any], name: str) -> None:
    # By attribute, since numpy.ma is slow to import.
    if any(
        np.any(each.mask)
        for each in arrays
        if isinstance(each, np.ndarray) and hasattr(each, "mask")
    ):
        raise refusal(f"{name} has masked entries.", "Drop the masked rows from every array.")


def _may_have_lost(value: Any, array: Array) -> bool:
    """Whether giving mixed or missing items one dtype could have changed some of them."""
    if isinstance(value, Sequence) and array.dtype.kind == "U":
        return True
    columns = value.columns if hasattr(type(value), "column_names") else [value]
    # Arrow turns a null in a dictionary-encoded column into some other value.
    if any(
        hasattr(type(each), "type") and str(each.type).startswith("dictionary") and each.null_count
        for each in columns
    ):
        return True
    if array.dtype != np.float64:
        return False
    declared = value.dtype if hasattr(value, "dtype") else getattr(value, "type", "")
    name = (type(declared).__name__ if isinstance(declared, np.dtype) else str(declared)).lower()
    is_float = "float" in name or "double" in name
    return (
        not is_float
        and max(-np.fmin.reduce(array, None, initial=0), np.fmax.reduce(array, None, initial=0))
        >= _EXACT_FLOAT_LIMIT
    )


def _as_objects(value: Any) -> Array:
    if hasattr(type(value), "column_names"):  # An Arrow table.
        return np.column_stack([_as_objects(column) for column in value.columns])
    exact = next(
        (name for name in ("rows", "to_pylist", "to_list") if hasattr(type(value), name)), None
    )
    return np.asarray(getattr(value, exact)() if exact else value, dtype=object)
