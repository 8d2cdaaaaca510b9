"""The one step from a call's arguments, taken together, to buffers that the core reads.

1. Lazy arguments are computed together (`dask`).
2. Each container is read by its library's adapter (`reading`).
3. Rows and columns are checked against each other, and put in order (`alignment`).
4. The values become plain numbers (`labels`, `numbers`).
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from rocauc import _options
from rocauc._convert import alignment, batch, dask, numbers
from rocauc._convert.buffer import Buffer
from rocauc._convert.faults import complex_data, without_mask
from rocauc._convert.labels import labels, share_codes
from rocauc._convert.reading import Contents, is_array_like, read
from rocauc._errors import InvalidTypeError, refusal

Converter: TypeAlias = Callable[[Contents, str], Buffer]

_LABELS = ("y_true", "groups", "labels")
_OPTIONAL = ("sample_weight", "labels", "where")
#: The names of the parameters that take arrays.
ARRAYS = frozenset((*_LABELS, *_OPTIONAL, *alignment.SCORES, "x", "y"))
#: The functions that need more of their scores than the order.
_SCORES_FOR: dict[str, Converter] = {
    "Roc": numbers.thresholds,
    "update": numbers.exact_scores,
    "edges": numbers.amounts,
}


def convert(function: str, arguments: dict[str, Any]) -> dict[str, Buffer]:
    """Each argument's name says what it holds. An optional one that is None is left out."""
    given = {n: each for n, each in arguments.items() if each is not None or n not in _OPTIONAL}
    scores = _SCORES_FOR.get(function, numbers.scores)
    contents = _read_together(function, given)
    if function == "update":
        contents = batch.flattened(contents)
    buffers = {}
    for name, each in contents.items():
        converter = (
            labels if name in _LABELS else scores if name in alignment.SCORES else numbers.amounts
        )
        buffer = converter(_checked(name, contents), name)
        buffers[name] = buffer._replace(names=each.names, order=each.order)

    if "labels" in buffers:
        buffers["y_true"], buffers["labels"] = share_codes(buffers["y_true"], buffers["labels"])
    if {"y_true", "y_score"} <= buffers.keys() and buffers["y_true"].array.shape[1:] in ((), (1,)):
        classes = buffers.get("labels", buffers["y_true"])
        buffers["y_score"] = alignment.in_order_of_classes(buffers["y_score"], classes)
    return buffers


def _read_together(function: str, containers: dict[str, Any]) -> dict[str, Contents]:
    for name, container in containers.items():
        if not is_array_like(container):
            expected = "an array-like or None" if name in _OPTIONAL else "an array-like"
            raise _options.bad_parameter(function, name, expected, container)
    if any(map(dask.is_lazy, containers.values())):
        containers = dask.computed(containers)
    contents = {n: read(each, n, is_score=n in alignment.SCORES) for n, each in containers.items()}

    rows = {name: each for name, each in containers.items() if name != "labels"}
    alignment.refuse_permuted_rows(rows, contents)
    if "y_true" in contents and (wanted := contents["y_true"].names):
        for name in rows:
            contents[name] = alignment.in_order_of_label_columns(contents[name], name, wanted)
    return contents


def _checked(name: str, every: dict[str, Contents]) -> Contents:
    values = without_mask(every[name].values, name)
    if values.dtype.kind == "c":
        raise complex_data(values)
    if values.ndim == 0:
        raise InvalidTypeError(f"{name} must have one value per row. Got {values!r}.")
    if values.ndim > 2:
        shapes = {name: each.values.shape for name, each in every.items()}
        raise refusal(
            f"Found array with dim {values.ndim}, while dim <= 2 is required.",
            _how_to_flatten(shapes),
        )
    return every[name]._replace(values=values)


def _how_to_flatten(shapes: dict[str, tuple[int, ...]]) -> str | None:
    labels, scores = (
        tuple(size for size in shapes.get(name, ()) if size != 1) for name in ("y_true", "y_score")
    )
    if labels == scores or "y_score" not in shapes:
        return "For one AUC over every element, as of masks, pass numpy.ravel of each array."
    shape = shapes["y_score"]
    others = [tuple(size for size in np.delete(shape, at) if size != 1) for at in range(len(shape))]
    if labels not in others:
        return None
    axis = others.index(labels) if others.count(labels) == 1 else "class_axis"
    return (
        f"With an axis of classes in y_score, pass numpy.ravel(y_true) and "
        f"numpy.moveaxis(y_score, {axis}, -1).reshape({np.prod(labels, dtype=int)}, -1)."
    )
