"""A distributed AUC, in the steps that every engine runs.

1. `sketch` each partition's scores, and turn all sketches into `edges` that cut even ranges.
2. `split` each partition at the edges, with equal scores pooled.
3. The engine shuffles the parts, so that those of one range meet.
4. `summarize` each range in a few numbers. Only these go to the driver, which finds the `auc`.

The edges decide only how even the work is, never the result.
"""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from rocauc import _core
from rocauc._accumulator import Accumulator
from rocauc._auc import score
from rocauc._call import run
from rocauc._convert import convert, uses
from rocauc._types import ArrayLike, Floats, Label

Sketch: TypeAlias = tuple[Floats, Floats]
#: The arguments of `Accumulator.update`.
Batch: TypeAlias = dict[str, ArrayLike]

#: Edges need only the nearest float of each score.
_ROUGH_SCORES = {"y_score": uses.VALUES._replace(convert=uses.FLOATS.convert)}
#: So many scores place each edge to within a few hundredths of the rows.
_SKETCH_SIZE = 1024
#: A worker holds one range at a time, at about 30 bytes a row while it counts.
_ROWS_PER_RANGE = 1_000_000
_MIN_RANGES = 8
#: A partition that arrives in several batches is split whenever this many rows have come.
_ROWS_PER_SPLIT = 4_000_000


def sketch(scores: ArrayLike) -> Sketch:
    """Some of the scores, and how many rows each stands for."""
    array = convert("score", _ROUGH_SCORES, {"y_score": scores})["y_score"].values.ravel()
    count = min(array.size, _SKETCH_SIZE)
    picks = np.random.default_rng(0).integers(max(array.size, 1), size=count)
    return array[picks].astype(np.float64), np.full(count, array.size / max(count, 1))


def merge_sketches(sketches: Iterable[Sketch], size: int | None = _SKETCH_SIZE) -> Sketch:
    """Evenly spaced quantiles of all the scores: `size` of them, or one for each range."""
    scores, rows = (
        np.concatenate([[], *column]) for column in zip(*sketches, ([], []), strict=True)
    )
    order = np.argsort(scores)
    ranks = np.cumsum(rows[order])
    if not len(ranks):
        return scores, rows
    count = size or max(_MIN_RANGES, int(ranks[-1] / _ROWS_PER_RANGE))
    picks = np.searchsorted(ranks, (np.arange(count) + 0.5) * (ranks[-1] / count))
    return scores[order][picks], np.full(count, ranks[-1] / count)


def edges(sketches: Iterable[Sketch]) -> list[float]:
    quantiles, _ = merge_sketches(sketches, size=None)
    return np.unique(quantiles[np.isfinite(quantiles)]).tolist()  # type: ignore[no-any-return]


def split(
    batches: Iterable[Batch], cuts: list[float], pos_label: Label | None
) -> Iterator[tuple[int, bytes]]:
    """A partition as pairs of a range's number and a part."""
    accumulator = Accumulator(pos_label=pos_label)
    for batch in batches:
        accumulator.update(**batch)
        if accumulator.rows >= _ROWS_PER_SPLIT:
            yield from accumulator._state.split(cuts)
    yield from accumulator._state.split(cuts)


def summarize(parts: Iterable[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
    """The summary of each range, from all of its parts in any order."""
    by_range: dict[int, list[bytes]] = {}
    for number, part in parts:
        by_range.setdefault(number, []).append(part)
    summaries = []
    while by_range:
        number, own = by_range.popitem()
        # A shuffle's order varies from run to run, and sums of weights must not.
        own.sort()
        merged = Accumulator.from_bytes(own.pop())
        while own:
            merged.merge(Accumulator.from_bytes(own.pop()))
        if (summary := merged._state.summary()) is not None:
            summaries.append((number, summary))
    return summaries


def auc(summaries: Iterable[tuple[int, bytes]]) -> float:
    """The AUC of all rows, from the numbered summaries of their ranges in any order."""
    ranges = [summary for _, summary in sorted(summaries)]
    # Without rows, `score` has the words for it.
    return run(_core.auc_of_ranges, summaries=ranges) if ranges else score([], [])
