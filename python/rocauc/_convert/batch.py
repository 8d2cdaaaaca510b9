"""A batch of any shape as columns, without the elements that `where` leaves out."""

import numpy as np

from rocauc._convert.faults import without_mask
from rocauc._convert.reading import Contents


def flattened(batch: dict[str, Contents]) -> dict[str, Contents]:
    shapes = {name: contents.values.shape for name, contents in batch.items()}
    # A last axis of one element is how a single output often arrives.
    shape = min(shapes.values(), key=len)
    if any(each not in (shape, (*shape, 1)) for each in shapes.values()):
        listed = ", ".join(f"{name} {each}" for name, each in shapes.items())
        raise ValueError(f"The arrays of a batch must have the same shape. Got {listed}.")
    flat = {name: np.ravel(contents.values) for name, contents in batch.items()}
    if "where" in flat:
        del flat["where"]
        where = without_mask(batch["where"].decoded(), "where").ravel()
        if where.dtype != np.bool_ and where.size:
            raise ValueError(f"where must be boolean. Got {where.dtype}.")
        flat = {name: values.compress(where) for name, values in flat.items()}
    return {name: batch[name]._replace(values=values, names=None) for name, values in flat.items()}
