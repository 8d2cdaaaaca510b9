"""The exact AUC of Dask arrays or Series. It needs the `dask` extra."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rocauc import _core, _ranges, _shuffles
from rocauc._types import Label

__all__ = ["score"]


def score(y_true: Any, y_score: Any, *, pos_label: Label = 1, sample_weight: Any = None) -> float:
    """What `rocauc.score` gives on all the rows, computed on the current Dask scheduler.

    The arguments are Dask arrays of one shape, or Series. Rows are matched by position, not by
    index. They are computed twice, so persist them if they are costly. No rows come to the
    client. Weights must not be negative.
    """
    import dask.dataframe as dd
    from dask import compute, delayed

    given = {"label": y_true, "score": y_score, "weight": sample_weight}
    columns = _blocks(
        {name: each for name, each in given.items() if name != "weight" or each is not None}
    )
    sizes = {name: [delayed(_size)(block) for block in blocks] for name, blocks in columns.items()}
    sketches = [delayed(_sketch)(block) for block in columns["score"]]
    sizes, cuts = compute(sizes, delayed(_ranges.edges)(sketches))

    split = delayed(partial(_split, cuts=cuts, pos_label=pos_label))
    parts = [split(batch) for batch in _batches(columns, sizes)]
    frame = dd.from_delayed(parts, meta=_frame([]), verify_meta=False)
    shuffled = frame.shuffle("range", npartitions=len(cuts) + 1, ignore_index=True)
    summaries = compute(*map(delayed(_summarize), shuffled.to_delayed()))
    return _core.auc_of_ranges(_ranges.in_order(each for some in summaries for each in some))


def _blocks(columns: dict[str, Any]) -> dict[str, list[Any]]:
    """Each column's delayed blocks. Laid end to end, they list the same rows in the same order."""
    if not all(hasattr(type(each), "to_delayed") for each in columns.values()):
        raise ValueError("rocauc.dask.score takes Dask arrays or Series. For others use score.")
    graphs = [_shuffles.task_names(each.__dask_graph__()) for each in columns.values()]
    is_shuffled = any(map(_shuffles.is_pending, graphs))
    if is_shuffled and len(set(map(_shuffles.identity, graphs))) > 1:
        raise ValueError(
            "The arguments come from separate shuffles or merges, so their rows have no common "
            "order. Take them as Series of one frame, or persist that frame first."
        )
    if any(each.ndim > 1 and tuple(each.shape[1:]) != (1,) for each in columns.values()):
        shapes = [each.shape for each in columns.values()]
        if (
            not all(hasattr(type(each), "rechunk") for each in columns.values())
            or len(set(shapes)) > 1
        ):
            raise ValueError(f"Pass single columns, or arrays of the same shape. Got {shapes}.")
        columns = {name: each.rechunk(columns["score"].chunks) for name, each in columns.items()}
    # The optimizer would give each column a shuffle of its own, and so an order of its own.
    blocks = {
        name: each.to_delayed(optimize_graph=not is_shuffled) for name, each in columns.items()
    }
    return {name: list(getattr(each, "flat", each)) for name, each in blocks.items()}


def _batches(columns: dict[str, list[Any]], sizes: dict[str, list[int]]) -> Iterator[Any]:
    """Pieces that lie within one block of every column, as each column's block and slice."""
    starts = {name: np.cumsum([0, *each]) for name, each in sizes.items()}
    if len(set(totals := [int(each[-1]) for each in starts.values()])) > 1:
        raise ValueError(f"Found input variables with inconsistent numbers of samples: {totals}")

    def piece(name: str, start: int, end: int) -> tuple[Any, int, int]:
        block = int(np.searchsorted(starts[name], start, "right")) - 1
        return (
            columns[name][block],
            int(start - starts[name][block]),
            int(end - starts[name][block]),
        )

    edges = np.unique(np.concatenate(list(starts.values())))
    if len(edges) == 1:
        _ranges.refuse_no_rows()
    return ({name: piece(name, *rows) for name in columns} for rows in pairwise(edges))


def _flat(block: Any) -> Any:
    return np.ravel(block) if isinstance(block, np.ndarray) else block


def _size(block: Any) -> int:
    return len(_flat(block))


def _frame(parts: list[tuple[int, bytes]]) -> Any:
    import pandas as pd
    import pyarrow as pa

    numbers = pd.array([number for number, _ in parts], dtype="int64")
    data = pd.array([part for _, part in parts], dtype=pd.ArrowDtype(pa.large_binary()))
    return pd.DataFrame({"range": numbers, "part": data})


def _sketch(scores: Any) -> _ranges.Sketch:
    return _ranges.sketch(_flat(scores))


def _split(batch: dict[str, Any], cuts: list[float], pos_label: Label) -> Any:
    rows = {
        name: getattr(block, "iloc", _flat(block))[start:end]
        for name, (block, start, end) in batch.items()
    }
    return _frame(
        list(_ranges.split([(rows["label"], rows["score"], rows.get("weight"))], cuts, pos_label))
    )


def _summarize(frame: Any) -> list[tuple[int, Any]]:
    return _ranges.summarize(zip(frame["range"], frame["part"], strict=True))
