"""`rocauc.spark.score` in a real local Spark session."""

from decimal import Decimal

import numpy as np
import pandas as pd
import patterns
import pytest
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions as f

import rocauc


def test_skewed_partitions(spark):
    y_true, y_score = patterns.binary(60_000, "spike")
    weights = np.random.default_rng(0).random(len(y_true))
    frame = spark.createDataFrame(pd.DataFrame({"y": y_true, "s": y_score, "w": weights}))
    # By label, so that partitions are empty or hold one class.
    frame = frame.repartition(5, "y")
    assert rocauc.spark.score(frame, "y", "s") == rocauc.score(y_true, y_score)
    expected = rocauc.score(y_true, y_score, sample_weight=weights)
    assert rocauc.spark.score(frame, "y", "s", weight_col="w") == pytest.approx(expected, abs=1e-12)


def test_column_types(spark):
    rows = [("no", 2**60, 0.1), ("yes", 2**60 + 1, 0.3), ("no", 2**60 + 2, 0.2)]
    frame = spark.createDataFrame(rows, "y string, big long, p double").coalesce(1)
    assert rocauc.spark.score(frame, "y", "big", pos_label="yes") == 0.5
    frame = frame.select((frame.y == "yes").alias("y"), frame.p.cast("decimal(4, 2)"))
    assert rocauc.spark.score(frame, "y", "p") == 1


def test_a_quotient_of_decimals(spark):
    rng = np.random.default_rng(0)
    y_true, debt, income = rng.integers([[0], [1], [1]], [[2], [60], [60]], size=(3, 2000))
    frame = spark.createDataFrame(pd.DataFrame({"y": y_true, "debt": debt, "income": income}))
    ratio = frame.debt.cast("decimal(18, 2)") / frame.income.cast("decimal(18, 2)")
    got = rocauc.spark.score(frame.withColumn("ratio", ratio), "y", "ratio")
    assert got == rocauc.score(y_true, debt / income)


def test_decimals_that_share_a_float_stay_apart(spark):
    y_true, leading, last = np.random.default_rng(0).integers([[2], [9], [9]], size=(3, 500))
    weights = last + 1
    rows = [
        (int(y), Decimal(f"{a}.{b:037}"), int(w))
        for y, a, b, w in zip(y_true, leading, last, weights, strict=True)
    ]
    schema = "y int, s decimal(38, 37), w int"
    frame, ranks = spark.createDataFrame(rows, schema).repartition(3), 10 * leading + last
    assert rocauc.spark.score(frame, "y", "s") == rocauc.score(y_true, ranks)
    expected = rocauc.score(y_true, ranks, sample_weight=weights)
    assert rocauc.spark.score(frame, "y", "s", weight_col="w") == pytest.approx(expected, abs=1e-12)
    with pytest.raises(ValueError, match="contains NaN"):
        rocauc.spark.score(spark.createDataFrame([*rows, (1, None, 1)], schema), "y", "s")
    with pytest.raises(ValueError, match="0 sample"):
        rocauc.spark.score(frame.limit(0), "y", "s")


def test_column_names(spark):
    up, down = f.col("id"), -f.col("id")
    frame = spark.range(2, numPartitions=1).select(
        up.alias("is.bad"),
        down.alias("p 0"),
        up.alias("p 0.5"),
        (up + 1).alias("a`b"),
        f.struct(up.alias("b")).alias("a"),
        down.alias("a.b"),
    )
    assert rocauc.spark.score(frame, "is.bad", "p 0.5", weight_col="a`b") == 1
    assert rocauc.spark.score(frame, "a.b", "`a.b`") == 0


def test_labels_1_and_2_need_pos_label_even_in_separate_partitions(spark):
    frame = spark.range(1, 3, numPartitions=2)
    assert rocauc.spark.score(frame, "id", "id", pos_label=2) == 1
    with pytest.raises(ValueError, match="pos_label is not specified"):
        rocauc.spark.score(frame, "id", "id")


def test_probability_vectors(spark):
    rows = [
        (0.0, Vectors.dense(0.9, 0.1)),
        (0.0, Vectors.dense(0.6, 0.4)),
        (1.0, Vectors.dense(0.65, 0.35)),
        (1.0, Vectors.sparse(2, {1: 1})),
    ]
    frame = spark.createDataFrame(rows, ["label", "probability"])
    assert rocauc.spark.score(frame, "label", "probability") == 0.75
    assert rocauc.spark.score(frame, "label", "probability", pos_label=0) == 0.75
    for labels, pos_label in [(frame.label + 1, 1), (2 * frame.label - 1, -1)]:
        with pytest.raises(ValueError, match="needs labels 0 and 1"):
            rocauc.spark.score(
                frame.withColumn("y", labels), "y", "probability", pos_label=pos_label
            )
    for bad, text in [(None, "contains NaN"), (Vectors.dense(0.2, 0.3, 0.5), "two elements")]:
        with pytest.raises(ValueError, match=text):
            rocauc.spark.score(
                spark.createDataFrame([*rows, (1.0, bad)], frame.schema), "label", "probability"
            )


def test_a_vector_is_taken_only_if_every_row_has_the_same_sum(spark):
    def scored(*rows, partitions=1):
        rows = [(label, Vectors.dense(*vector)) for label, vector in rows]
        frame = spark.createDataFrame(rows, ["y", "raw"]).repartitionByRange(partitions, "y")
        return rocauc.spark.score(frame, "y", "raw")

    assert scored((1, [-2.5, 2.5]), (0, [1, -1])) == 1
    assert scored((1, np.float32([0.1, 0.9])), (0, np.float32([0.7, 0.3]))) == 1
    for partitions in (1, 2):
        with pytest.raises(ValueError, match="same sum") as caught:
            scored((1, [-9, -8]), (0, [-1, -2]), partitions=partitions)
        assert "probability column" in caught.value.__notes__[0]


def test_two_frames_are_refused_by_the_calls_in_memory(spark):
    frame = spark.range(100).select((f.col("id") >= 50).alias("y"), "id").repartition(4)
    with pytest.raises(ValueError, match="may each run a query") as caught:
        rocauc.score(frame.select("y"), frame.select("id"))
    assert "rocauc.spark.score" in caught.value.__notes__[0]
    table = frame.select("y", "id").toArrow()
    assert rocauc.score(table["y"], table["id"]) == rocauc.spark.score(frame, "y", "id") == 1
    assert rocauc.score(np.arange(100) >= 50, frame.sort("id").select("id")) == 1


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ((None, 1.0), "y_true contains NaN"),
        ((1, None), "Input contains NaN"),
        ((1, np.nan), "Input contains NaN"),
        ((-1, 9.0), "two labels|multi_class"),
    ],
)
def test_refusals(spark, row, text):
    frame = spark.createDataFrame([(0, 0.1), (1, 0.2), row], "y int, s double")
    with pytest.raises(ValueError, match=text):
        rocauc.spark.score(frame, "y", "s")


def test_no_rows_and_one_class(spark):
    frame = spark.range(10).select(f.lit(1).alias("y"), "id")
    with pytest.warns(rocauc.UndefinedMetricWarning):
        assert np.isnan(rocauc.spark.score(frame, "y", "id"))
    with pytest.raises(ValueError, match="0 sample"):
        rocauc.spark.score(frame.limit(0), "y", "id")
