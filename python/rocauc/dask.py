"""The exact AUC of Dask arrays or Series. It needs the `dask` extra."""

from functools import partial
from typing import Any

import numpy as np

from rocauc import _core, _ranges
from rocauc._types import Label

__all__ = ["score"]


def score(y_true: Any, y_score: Any, *, pos_label: Label = 1, sample_weight: Any = None) -> float:
    """What `rocauc.score` gives on all the rows, computed on the current Dask scheduler.

    The arguments are Dask arrays of one shape, or Series. Rows are matched by position, not by
    index. The scores are computed twice, so persist them if they are costly. No rows come to the
    client. Weights must not be negative.
    """
    import dask.dataframe as dd
    from dask import compute, delayed

    scores, batches = _blocks(y_true, y_score, sample_weight)
    cuts = delayed(_ranges.edges)([delayed(_sketch)(block) for block in scores]).compute()

    split = delayed(partial(_split, cuts=cuts, pos_label=pos_label))
    parts = [split(batch) for batch in batches]
    frame = dd.from_delayed(parts, meta=_frame([]), verify_meta=False)
    shuffled = frame.shuffle("range", npartitions=len(cuts) + 1, ignore_index=True)
    summaries = compute(*map(delayed(_summarize), shuffled.to_delayed()))
    return _core.auc_of_ranges(_ranges.in_order(each for some in summaries for each in some))


def _blocks(y_true: Any, y_score: Any, sample_weight: Any) -> tuple[list[Any], list[Any]]:
    """Delayed blocks of the scores alone, and of all the columns by name."""
    from dask.dataframe.dask_expr._expr import are_co_aligned

    given = {"label": y_true, "score": y_score, "weight": sample_weight}
    columns = {name: each for name, each in given.items() if name != "weight" or each is not None}
    if not all(hasattr(each, "to_delayed") for each in columns.values()):
        raise ValueError("rocauc.dask.score takes Dask arrays or Series. For others use score.")
    are_series = all(each.ndim == 1 and hasattr(each, "to_frame") for each in columns.values())
    if are_series and are_co_aligned(*(each.expr for each in columns.values())):
        # As one frame: computed apart, the columns of a shuffled frame come in different orders.
        return y_score.to_delayed(), y_true.to_frame("label").assign(**columns).to_delayed()

    arrays = {name: _array(each) for name, each in columns.items()}
    if len(shapes := {array.shape for array in arrays.values()}) > 1:
        raise ValueError(f"The arrays must have the same shape. Got {sorted(shapes)}.")
    chunks = arrays["score"].chunks
    blocks = {name: list(a.rechunk(chunks).to_delayed().flat) for name, a in arrays.items()}
    rows = zip(*blocks.values(), strict=True)
    return blocks["score"], [dict(zip(blocks, row, strict=True)) for row in rows]


def _array(collection: Any) -> Any:
    array = collection if hasattr(collection, "chunks") else collection.to_dask_array()
    if np.isnan(array.size):
        array = array.copy().compute_chunk_sizes()
    return array[:, 0] if array.shape[1:] == (1,) else array


def _frame(parts: list[tuple[int, bytes]]) -> Any:
    import pandas as pd
    import pyarrow as pa

    numbers = pd.array([number for number, _ in parts], dtype="int64")
    data = pd.array([part for _, part in parts], dtype=pd.ArrowDtype(pa.large_binary()))
    return pd.DataFrame({"range": numbers, "part": data})


def _sketch(scores: Any) -> _ranges.Sketch:
    return _ranges.sketch(scores.reshape(-1) if isinstance(scores, np.ndarray) else scores)


def _split(batch: Any, cuts: list[float], pos_label: Label) -> Any:
    columns = batch["label"], batch["score"], batch.get("weight")
    return _frame(list(_ranges.split([columns], cuts, pos_label)))


def _summarize(frame: Any) -> list[tuple[int, Any]]:
    return _ranges.summarize(zip(frame["range"], frame["part"], strict=True))
