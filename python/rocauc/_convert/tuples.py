"""Ids of several parts. A tuple may be one id or a row of keys, and the argument says which."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rocauc._convert.column import as_objects
from rocauc._convert.faults import is_nested
from rocauc._libraries import is_kind


def as_ids(container: Any) -> Any:
    """Makes one column of a list of tuples, which NumPy would take for a matrix."""
    if isinstance(container, Mapping):
        return {key: as_ids(column) for key, column in container.items()}
    return as_objects(container) if _has_tuples(_kinds(container)) else container


def as_keys(container: Any) -> Any:
    """Makes a table of rows of keys, or one column of tuples if a missing row makes it ragged."""
    if isinstance(container, Mapping):
        return as_ids(container)
    if is_kind(type(container), "pandas", "MultiIndex"):
        return container.to_frame(index=False, allow_duplicates=True)
    if isinstance(container, np.ndarray) and container.dtype.names:
        return {name: container[name] for name in container.dtype.names}
    kinds = _kinds(container)
    is_ragged = _has_tuples(kinds) and not all(map(is_nested, kinds))
    return as_objects(container) if is_ragged else container


def _kinds(container: Any) -> set[type]:
    return set(map(type, container)) if isinstance(container, Sequence) else set()


def _has_tuples(kinds: set[type]) -> bool:
    return any(issubclass(kind, tuple) for kind in kinds)
