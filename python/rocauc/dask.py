"""The exact AUC of Dask arrays or Series. It needs the `dask` extra."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from rocauc._convert import alignment
from rocauc._convert.faults import inconsistent
from rocauc._distributed import dask_blocks, dask_rows, ranges
from rocauc._errors import refusal
from rocauc._libraries import is_pandas
from rocauc._types import Label

__all__ = ["score"]

#: Each argument's delayed blocks, by the argument's name.
_Blocks: TypeAlias = dict[str, list[Any]]
#: One run of rows from each argument, by the argument's name.
_Batch: TypeAlias = dict[str, Any]


def score(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Label | None = None,
    sample_weight: Any = None,
    where: Any = None,
) -> float:
    """The exact ROC AUC of Dask arrays or Series, computed on the current Dask scheduler.

    The arguments are Dask arrays of one shape, or Series. Columns of one frame stay together
    through any shuffle. Others are matched by position, and refused if Dask may reorder their rows.
    They are computed twice, so persist them if they are costly. No rows come to the client.

    Parameters
    ----------
    y_true : Dask array or Series
        Two distinct labels.
    y_score : Dask array or Series
        Finite numbers, higher for `pos_label`.
    pos_label : optional
        The label that counts as positive, as for `rocauc.score`.
    sample_weight : Dask array or Series, optional
        One weight per row. Negative weights are refused.
    where : Dask array or Series, optional
        A mask. The rows where it is false are left out.

    Returns
    -------
    float
        What `rocauc.score` gives on all the rows.
    """
    import dask.dataframe as dd
    from dask import compute, delayed

    given = {"y_true": y_true, "y_score": y_score}
    optional = {"sample_weight": sample_weight, "where": where}
    given |= {name: each for name, each in optional.items() if each is not None}
    columns, share_their_rows = dask_rows.line_up(_of_one_shape(given))
    blocks = {name: _flat_blocks(column) for name, column in columns.items()}

    look = delayed(dask_blocks.seen)
    seen, orders, cuts = compute(
        {
            name: [look(block, name == "y_true" and not share_their_rows) for block in own]
            for name, own in blocks.items()
        },
        [delayed(dask_blocks.orders)(block) for block in blocks["y_score"]],
        delayed(ranges.edges)([delayed(_sketch)(block) for block in blocks["y_score"]]),
    )
    order = dask_blocks.common_order("y_score", orders)

    split = delayed(partial(_split, cuts=cuts, order=order, pos_label=pos_label))
    if share_their_rows and all(each == seen["y_true"] for each in seen.values()):
        # The blocks line up whole, so the first pass's sizes are not needed. A random step may
        # therefore give other rows this time, which does no harm.
        whole = zip(*blocks.values(), strict=True)
        parts = [split(dict(zip(blocks, batch, strict=True))) for batch in whole]
    else:
        parts = list(_parts_by_position(blocks, seen, split))
    frame = dd.from_delayed(parts, meta=_frame_of_parts([]), verify_meta=False)
    shuffled = frame.shuffle("range", npartitions=len(cuts) + 1, ignore_index=True)
    summaries = compute(*map(delayed(_summarize), shuffled.to_delayed()))
    return ranges.auc(each for some in summaries for each in some)


def _of_one_shape(columns: dict[str, Any]) -> dict[str, Any]:
    """Checks that the arguments are single columns, or arrays of one shape.

    Such arrays are returned chunked alike, so that their flattened blocks list the elements in the
    same order.
    """
    if not all(hasattr(type(each), "to_delayed") for each in columns.values()):
        raise ValueError("rocauc.dask.score takes Dask arrays or Series. For others use score.")
    if all(each.ndim == 1 or tuple(each.shape[1:]) == (1,) for each in columns.values()):
        return columns
    shapes = [each.shape for each in columns.values()]
    if not all(hasattr(type(each), "rechunk") for each in columns.values()) or len(set(shapes)) > 1:
        raise ValueError(f"Pass single columns, or arrays of the same shape. Got {shapes}.")
    return {name: each.rechunk(columns["y_score"].chunks) for name, each in columns.items()}


def _flat_blocks(column: Any) -> list[Any]:
    """Returns the delayed blocks of a collection, each flattened to one dimension."""
    from dask import delayed

    blocks = column.to_delayed(optimize_graph=False)
    return list(map(delayed(dask_blocks.flat), getattr(blocks, "flat", blocks)))


def _parts_by_position(
    blocks: _Blocks, seen: dict[str, list[dask_blocks.Seen]], split: Any
) -> Iterator[Any]:
    """Yields a delayed `split` of each run of rows that lies within one block of every argument.

    `seen` is what the first pass found in each block. The second pass refuses a block that differs.
    """
    from dask import delayed

    starts = {name: np.cumsum([0, *(each.size for each in own)]) for name, own in seen.items()}
    if len(set(totals := [int(each[-1]) for each in starts.values()])) > 1:
        raise inconsistent(totals)
    checked: _Blocks = {name: [] for name in blocks}
    for name, own in blocks.items():
        for block, found in zip(own, seen[name], strict=True):
            checked[name].append(delayed(dask_blocks.unchanged)(block, name, *found))
            if not found.size:
                # An empty block is in no run, but must still be checked: it could have rows now.
                yield delayed(_no_parts)(checked[name][-1])

    def run(name: str, start: int, end: int) -> Any:
        block = int(np.searchsorted(starts[name], start, "right")) - 1
        offset = int(starts[name][block])
        return delayed(dask_blocks.rows)(checked[name][block], start - offset, end - offset)

    for start, end in pairwise(np.unique(np.concatenate(list(starts.values()))).tolist()):
        yield split({name: run(name, start, end) for name in blocks})


def _frame_of_parts(parts: list[tuple[int, bytes]]) -> Any:
    """Packs pairs of a range's number and a part into a pandas DataFrame, for Dask to shuffle."""
    import pandas as pd
    import pyarrow as pa

    numbers = pd.array([number for number, _ in parts], dtype="int64")
    data = pd.array([part for _, part in parts], dtype=pd.ArrowDtype(pa.large_binary()))
    return pd.DataFrame({"range": numbers, "part": data})


def _no_parts(_block: Any) -> Any:
    """Returns an empty frame of parts. Its argument only makes Dask compute that block."""
    return _frame_of_parts([])


def _sketch(scores: Any) -> ranges.Sketch:
    """Returns a sample of one block's scores, from which to choose the edges of the ranges."""
    # Whether a missing score matters is for the second pass to say, which has the mask.
    present = scores.dropna() if is_pandas(scores) else np.ma.compressed(scores)
    return ranges.sketch(dask_blocks.comparable(present))


def _split(
    batch: _Batch, cuts: list[float], order: dask_blocks.Order, pos_label: Label | None
) -> Any:
    """Checks one run of rows, and splits it at `cuts` into a frame of parts."""
    if pair := alignment.permuted_pair(batch):
        raise refusal(
            "{} and {} have the same index labels in different orders.".format(*pair),
            'To match rows by index, pass the columns of `a.to_frame("a").assign(b=b)`. To match '
            "them by position, pass `.reset_index(drop=True)` of each.",
        )
    dask_blocks.common_order("y_score", [{order}, dask_blocks.orders(batch["y_score"])])
    # The indexes have been checked above. They are dropped, because the accumulator's own check
    # could misread a slice of one as rows that are out of order.
    batch = {
        name: each.reset_index(drop=True) if is_pandas(each) else each
        for name, each in batch.items()
    }
    rows = batch | {"y_score": dask_blocks.comparable(batch["y_score"])}
    return _frame_of_parts(list(ranges.split([rows], cuts, pos_label)))


def _summarize(frame: Any) -> list[tuple[int, Any]]:
    """Returns the number and the summary of each range in one shuffled partition."""
    return ranges.summarize(zip(frame["range"], frame["part"], strict=True))
