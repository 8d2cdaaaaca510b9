"""Whether the rows of a call's Dask arguments line up.

Arguments of one frame or one array are computed from the same tasks, so they line up whatever
those tasks do. All others are matched by position. That needs an order which Dask is not free to
choose: no rows may cross between partitions, and a second run must give the same labels.
"""

import zlib
from typing import Any, NamedTuple

import numpy as np

from rocauc._distributed.dask_frames import is_frame, on_one_frame
from rocauc._distributed.dask_graphs import Flow, flow, sources
from rocauc._errors import refusal

_USE_ONE_FRAME = (
    "Pass every argument as a column of one Dask frame, merging on a key if they are in two. For "
    "arrays, run `frame = frame.persist()` first, and make them all from that frame."
)


class LinedUp(NamedTuple):
    """Dask collections whose rows can be matched with each other."""

    #: The collections by name. They must be computed in one graph, with no further optimization.
    collections: dict[str, Any]
    #: Whether every collection is computed from the first one's sources, so that they would share
    #: any random step. If not, the caller must check that the first gives the same rows twice.
    share_their_rows: bool


def line_up(collections: dict[str, Any], *, beside_plain_arrays: bool = False) -> LinedUp:
    """Prepares collections to be computed together, and refuses them if their rows may not match.

    `beside_plain_arrays` says that the call has other arguments that are not from Dask. The rows
    must then have a defined order even if the collections are all of one frame.
    """
    if not beside_plain_arrays and (columns := on_one_frame(collections)):
        return LinedUp(columns, share_their_rows=True)
    # An array that was made from a frame holds that frame's optimized tasks. A Series is optimized
    # here so that its tasks can be recognized as the same ones.
    collections = {
        name: each.optimize() if is_frame(each) else each for name, each in collections.items()
    }
    own = {name: sources(each) for name, each in collections.items()}
    first, *others = own.values()
    shared = set() if beside_plain_arrays else set(first).intersection(*others)
    _refuse_undefined_orders(
        [(name, flow(own[name][layer])) for name in own for layer in own[name].keys() - shared]
    )
    return LinedUp(collections, share_their_rows=first.keys() <= shared)


def _refuse_undefined_orders(flows: list[tuple[str, Flow]]) -> None:
    """Raises if Dask may reorder a source. Each is given as its argument's name and its flow."""
    # The optimizer may have cut one frame's files differently for each argument.
    are_cut_apart = len({each.width for _, each in flows if each.combines}) > 1
    for name, each in flows:
        if each.crosses or (each.combines and are_cut_apart):
            raise refusal(
                f"{name} comes from a Dask shuffle, sort, merge or group-by that the other "
                "arguments do not share, so their rows have no common order.",
                _USE_ONE_FRAME,
            )


def checksum(values: Any) -> int:
    """Returns a checksum that shows whether two runs gave the same values in the same order."""
    array = np.asarray(values)
    return zlib.crc32((array.astype(str) if array.dtype.hasobject else array).tobytes())


def changed_between_runs(name: str) -> ValueError:
    """Returns the error for an argument whose rows differed between two computations."""
    return refusal(
        f"{name} has other rows each time that Dask computes it, so they cannot be matched with "
        "those of the other arguments.",
        _USE_ONE_FRAME,
    )
