"""A batch of any shape as vectors."""

import numpy as np

from rocauc._convert.contents import Contents


def flattened(batch: dict[str, Contents]) -> dict[str, Contents]:
    shapes = {name: contents.shape for name, contents in batch.items()}
    # A last axis of one element is how a single output often arrives.
    shape = min(shapes.values(), key=len)
    if any(each not in (shape, (*shape, 1)) for each in shapes.values()):
        listed = ", ".join(f"{name} {each}" for name, each in shapes.items())
        raise ValueError(f"The arrays of a batch must have the same shape. Got {listed}.")
    return {
        name: contents
        if len(contents.shape) == 1
        else contents.changed(np.ravel)._replace(names=None)
        for name, contents in batch.items()
    }
