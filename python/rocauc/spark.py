"""The exact AUC of a Spark DataFrame. It needs the `spark` extra, on the workers too."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeAlias

from rocauc._distributed import ranges, spark_columns, spark_vectors
from rocauc._types import Label

__all__ = ["score"]

#: Between stages, every row is a number and some bytes, such as a range's number and a part of it.
_Rows: TypeAlias = Iterable[tuple[int, bytes]]
_SCHEMA = "range long, part binary"
#: A row with this number carries a pickled `ValueError`. If a worker raised the error instead,
#: Spark would retry the task and then bury the message in a stack trace.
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
    """The exact ROC AUC of the rows of a Spark DataFrame.

    The frame is computed twice, so cache it if it is costly. No rows come to the driver.

    Parameters
    ----------
    frame : pyspark.sql.DataFrame
        The rows to score.
    label_col : str
        The name of the column of labels, which has two distinct values.
    score_col : str
        The name of the column of scores. It is numeric, or an ML vector of the scores of labels 0
        and 1, in which case the element for `pos_label` is used. Every row's vector must have the
        same sum, as probabilities do.
    pos_label : optional
        The label that counts as positive, as for `rocauc.score`.
    weight_col : str, optional
        The name of the column of weights.

    Returns
    -------
    float
        What `rocauc.score` gives on all the rows.

    Raises
    ------
    ValueError
        If a column holds a null or a NaN, a weight is negative, or the vectors' sums differ.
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
    """Selects the columns "label", "score" and, if there are weights, "weight".

    For vectors, "score" is the positive label's element. The other element and the vector's length
    are added as "other" and "size", for `spark_vectors` to check.
    """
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
    """Maps `work` over each partition's Arrow batches, and returns its rows as a new frame.

    A `ValueError` that `work` raises becomes a row numbered `_REFUSED`.
    """

    def run(batches: Iterator[Any]) -> Iterator[Any]:
        import pyarrow as pa

        def row(number: int, part: bytes) -> Any:
            return pa.record_batch([[number], [part]], names=["range", "part"])

        try:
            yield from (row(*each) for each in work(batches))
        except ValueError as refusal:
            yield row(_REFUSED, pickle.dumps(refusal))

    return frame.mapInArrow(run, _SCHEMA)


def _raising_refusals(rows: _Rows) -> Iterator[tuple[int, bytes]]:
    """Yields the rows of a stage, but raises the error that a `_REFUSED` row carries."""
    for number, part in rows:
        if number == _REFUSED:
            raise pickle.loads(part)
        yield number, part


def _rows(batches: Iterator[Any]) -> _Rows:
    """Yields the rows of the previous stage from their Arrow batches."""
    return _raising_refusals(
        row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True)
    )


def _results(frame: Any) -> list[Any]:
    """Collects a stage's rows on the driver, and returns their unpickled contents."""
    return [pickle.loads(part) for _, part in _raising_refusals(frame.collect())]


def _sketch(batches: Iterator[Any]) -> _Rows:
    """Yields one row per partition: a sample of its scores, and the range of its vectors' sums."""
    sketches, sums = [], spark_vectors.ANY_SUM
    for batch in batches:
        sketches.append(ranges.sketch(batch["score"]))
        sums = spark_vectors.common_sum([sums, spark_vectors.sum_of(batch)])
    yield 0, pickle.dumps((ranges.merge_sketches(sketches), sums))


def _edges(batches: Iterator[Any]) -> _Rows:
    """Checks the vectors' sums across partitions, and yields one row: the edges of the ranges."""
    partitions = [pickle.loads(part) for _, part in _rows(batches)]
    spark_vectors.common_sum(sums for _, sums in partitions)
    yield 0, pickle.dumps(ranges.edges(sketch for sketch, _ in partitions))


def _batch(batch: Any) -> ranges.Batch:
    """Turns an Arrow batch into the arguments of `Accumulator.update`."""
    if "size" in batch.schema.names and set(batch["label"].unique().to_pylist()) - {0, 1, None}:
        raise ValueError(_VECTOR_LABELS)
    weights = batch["weight"] if "weight" in batch.schema.names else None
    return {"y_true": batch["label"], "y_score": batch["score"], "sample_weight": weights}


def _split(batches: Iterator[Any], cuts: list[float], pos_label: Label | None) -> _Rows:
    return ranges.split(map(_batch, batches), cuts, pos_label)


def _summarize(batches: Iterator[Any]) -> _Rows:
    """Yields one row for a shuffled partition: the summaries of its ranges."""
    yield 0, pickle.dumps(ranges.summarize(_rows(batches)))
