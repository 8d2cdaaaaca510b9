"""A batch of any shape as vectors."""

import numpy as np

from rocauc._convert.column import Column


def flattened(batch: dict[str, Column]) -> dict[str, Column]:
    """Makes a vector of each array of a batch. They must have one shape."""
    shapes = {name: column.shape for name, column in batch.items()}
    # A last axis of one element is how a single output often arrives.
    shape = min(shapes.values(), key=len)
    if any(each not in (shape, (*shape, 1)) for each in shapes.values()):
        listed = ", ".join(f"{name} {each}" for name, each in shapes.items())
        raise ValueError(f"The arrays of a batch must have the same shape. Got {listed}.")
    return {
        name: column if len(column.shape) == 1 else column.changed(np.ravel)._replace(names=None)
        for name, column in batch.items()
    }
