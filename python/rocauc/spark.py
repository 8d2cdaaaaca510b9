"""The exact AUC of a Spark DataFrame. It needs the `spark` extra, on the workers too."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeAlias

from rocauc._distributed import ranges, spark_columns, spark_vectors
from rocauc._types import Label

__all__ = ["score"]

#: Between stages every row is a number and some bytes.
_Rows: TypeAlias = Iterable[tuple[int, bytes]]
_SCHEMA = "range long, part binary"
#: The number of a row that carries a refusal, which Spark would retry and then bury in a trace.
_REFUSED = -1
_VECTOR_LABELS = "A vector of scores needs labels 0 and 1. For others, pass one of its elements."


def score(
    frame: Any,
    label_col: str,
    score_col: str,
    *,
    pos_label: Label | None = None,
    weight_col: str | None = None,
) -> float:
    """What `rocauc.score` gives on all the rows of `frame`.

    `score_col` is numeric, or an ML vector of the scores of labels 0 and 1, of which that of
    `pos_label` is used. Every row's vector must have the same sum, as probabilities do. Nulls, NaN
    and negative weights raise `ValueError`. The frame is computed twice, so cache it if it is
    costly. No rows come to the driver.
    """
    names = label_col, score_col, "" if weight_col is None else weight_col
    if not hasattr(frame, "mapInArrow") or not all(isinstance(name, str) for name in names):
        raise ValueError("rocauc.spark.score takes a Spark DataFrame and the names of its columns.")
    columns = _columns(frame, label_col, score_col, pos_label, weight_col)
    sketches = _stage(spark_columns.rough_scores(columns), _sketch).repartition(1)
    [cuts] = _results(_stage(sketches, _edges))
    columns, cuts = spark_columns.without_decimal_scores(columns, cuts)

    parts = _stage(columns, partial(_split, cuts=cuts, pos_label=pos_label))
    summaries = _results(_stage(parts.repartition(len(cuts) + 1, "range"), _summarize))
    return ranges.auc(each for some in summaries for each in some)


def _columns(
    frame: Any, label_col: str, score_col: str, pos_label: Label | None, weight_col: str | None
) -> Any:
    from pyspark.ml.functions import vector_to_array
    from pyspark.sql import functions

    labels, scores = spark_columns.named(frame, label_col), spark_columns.named(frame, score_col)
    extra = [] if weight_col is None else [spark_columns.named(frame, weight_col).alias("weight")]
    if frame.select(scores).schema[0].dataType.simpleString() == "vector":
        if pos_label not in (None, 0, 1):
            raise ValueError(_VECTOR_LABELS)
        vector, is_present, own = vector_to_array(scores), scores.isNotNull(), int(pos_label != 0)
        scores = functions.when(is_present, functions.get(vector, own))
        extra.append(functions.when(is_present, functions.get(vector, 1 - own)).alias("other"))
        extra.append(functions.when(is_present, functions.size(vector)).alias("size"))
    return frame.select(labels.alias("label"), scores.alias("score"), *extra)


def _stage(frame: Any, work: Callable[[Iterator[Any]], _Rows]) -> Any:
    def run(batches: Iterator[Any]) -> Iterator[Any]:
        import pyarrow as pa

        def row(number: int, part: bytes) -> Any:
            return pa.record_batch([[number], [part]], names=["range", "part"])

        try:
            yield from (row(*each) for each in work(batches))
        except ValueError as refusal:
            yield row(_REFUSED, pickle.dumps(refusal))

    return frame.mapInArrow(run, _SCHEMA)


def _passed(rows: _Rows) -> Iterator[tuple[int, bytes]]:
    for number, part in rows:
        if number == _REFUSED:
            raise pickle.loads(part)
        yield number, part


def _rows(batches: Iterator[Any]) -> _Rows:
    return _passed(
        row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True)
    )


def _results(frame: Any) -> list[Any]:
    return [pickle.loads(part) for _, part in _passed(frame.collect())]


def _sketch(batches: Iterator[Any]) -> _Rows:
    sketches, sums = [], spark_vectors.ANY_SUM
    for batch in batches:
        sketches.append(ranges.sketch(batch["score"]))
        sums = spark_vectors.common_sum([sums, spark_vectors.sum_of(batch)])
    yield 0, pickle.dumps((ranges.merge_sketches(sketches), sums))


def _edges(batches: Iterator[Any]) -> _Rows:
    partitions = [pickle.loads(part) for _, part in _rows(batches)]
    spark_vectors.common_sum(sums for _, sums in partitions)
    yield 0, pickle.dumps(ranges.edges(sketch for sketch, _ in partitions))


def _batch(batch: Any) -> ranges.Batch:
    if "size" in batch.schema.names and set(batch["label"].unique().to_pylist()) - {0, 1, None}:
        raise ValueError(_VECTOR_LABELS)
    weights = batch["weight"] if "weight" in batch.schema.names else None
    return {"y_true": batch["label"], "y_score": batch["score"], "sample_weight": weights}


def _split(batches: Iterator[Any], cuts: list[float], pos_label: Label | None) -> _Rows:
    return ranges.split(map(_batch, batches), cuts, pos_label)


def _summarize(batches: Iterator[Any]) -> _Rows:
    yield 0, pickle.dumps(ranges.summarize(_rows(batches)))
