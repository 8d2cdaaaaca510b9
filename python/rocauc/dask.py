"""The exact AUC of Dask arrays or Series. It needs the `dask` extra."""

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
    import dask
    import dask.dataframe as dd

    delayed: Any = dask.delayed  # type: ignore[attr-defined]
    labels, scores, *weights = _aligned(
        [y_true, y_score, *([] if sample_weight is None else [sample_weight])]
    )
    cuts = delayed(_ranges.edges)([delayed(_sketch)(block) for block in scores]).compute()

    blocks = zip(labels, scores, weights[0] if weights else [None] * len(scores), strict=True)
    parts = [delayed(_split)(*batch, _Whole(cuts), _Whole(pos_label)) for batch in blocks]
    frame = dd.from_delayed(parts, meta=_frame([]), verify_meta=False)  # type: ignore[attr-defined,no-untyped-call]
    shuffled = frame.shuffle("range", npartitions=len(cuts) + 1, ignore_index=True)
    summaries = dask.compute(*map(delayed(_summarize), shuffled.to_delayed()))  # type: ignore[attr-defined,no-untyped-call]
    return _core.auc_of_ranges(_ranges.in_order(each for some in summaries for each in some))


class _Whole:
    """Keeps Dask from looking inside a value for its own keys."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _aligned(collections: list[Any]) -> list[list[Any]]:
    """Each collection's delayed blocks, such that the same rows are in the same place."""
    if not all(hasattr(each, "to_delayed") for each in collections):
        raise ValueError("rocauc.dask.score takes Dask arrays or Series. For others use score.")
    if not any(hasattr(each, "chunks") for each in collections):
        from dask.dataframe.dask_expr._expr import are_co_aligned

        if are_co_aligned(*(each.expr for each in collections)):  # type: ignore[no-untyped-call]
            return [each.to_delayed() for each in collections]
    arrays = [each if hasattr(each, "chunks") else each.to_dask_array() for each in collections]
    arrays = [each.copy().compute_chunk_sizes() if np.isnan(each.size) else each for each in arrays]
    arrays = [each[:, 0] if each.shape[1:] == (1,) else each for each in arrays]
    if len({each.shape for each in arrays}) > 1:
        raise ValueError(f"The arrays must have the same shape. Got {[a.shape for a in arrays]}.")
    return [list(each.rechunk(arrays[1].chunks).to_delayed().flat) for each in arrays]


def _frame(parts: list[tuple[int, bytes]]) -> Any:
    import pandas as pd
    import pyarrow as pa

    numbers = pd.array([number for number, _ in parts], dtype="int64")
    data = pd.array([part for _, part in parts], dtype=pd.ArrowDtype(pa.large_binary()))
    return pd.DataFrame({"range": numbers, "part": data})


def _sketch(scores: Any) -> _ranges.Sketch:
    return _ranges.sketch(scores.reshape(-1) if isinstance(scores, np.ndarray) else scores)


def _split(labels: Any, scores: Any, weights: Any, cuts: _Whole, pos_label: _Whole) -> Any:
    return _frame(list(_ranges.split([(labels, scores, weights)], cuts.value, pos_label.value)))


def _summarize(frame: Any) -> list[tuple[int, Any]]:
    return _ranges.summarize(zip(frame["range"], frame["part"], strict=True))
