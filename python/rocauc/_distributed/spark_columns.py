"""Spark columns by name, and decimal scores as numbers that keep their exact order."""

import math
from typing import Any

#: Distinct decimals of up to this many digits have distinct nearest floats.
_FLOAT_DIGITS = 15
#: Spark's ranks are 32-bit integers, so the ranks within one range are all below this.
_RANKS_PER_RANGE = 2**31


def named(frame: Any, name: str) -> Any:
    """Returns the column or the nested field called `name`.

    A column's name is quoted, since Spark would otherwise read "p 0.5" as the field "5" of "p 0".
    """
    is_nested = "." in name and _has_field(frame.schema, name.split("."))
    if name in frame.columns and not is_nested:
        name = "`" + name.replace("`", "``") + "`"
    return frame[name]


def _has_field(kind: Any, path: list[str]) -> bool:
    """Whether the Spark type `kind` has a nested field at `path`."""
    from pyspark.sql.types import StructType

    for name in path:
        if not isinstance(kind, StructType) or name not in kind.names:
            return False
        kind = kind[name].dataType
    return True


def rough_scores(columns: Any) -> Any:
    """Returns the columns that the first pass reads, which leave out the labels and weights.

    Decimal scores are rounded to floats, which is precise enough to choose the ranges.
    """
    scores = columns.drop("label", "weight")
    if _digits(scores):
        return scores.withColumn("score", scores["score"].cast("double"))
    return scores


def without_decimal_scores(columns: Any, cuts: list[float]) -> tuple[Any, list[float]]:
    """Replaces decimal scores by numbers in the same order. Returns the frame and matching cuts.

    No 64-bit type keeps wide decimals apart. Rounding never reverses two of them, so their floats
    can pick their ranges, and Spark then ranks the decimals themselves within each range.
    """
    from pyspark.ml.feature import Bucketizer
    from pyspark.sql import Window, functions

    if not (digits := _digits(columns)):
        return columns, cuts
    rounded = columns["score"].cast("double")
    if digits <= _FLOAT_DIGITS:
        return columns.withColumn("score", rounded), cuts
    # Bucketizer needs at least one cut.
    edges = [-math.inf, *(cuts or [0.0]), math.inf]
    bucketizer = Bucketizer(splits=edges, inputCol="rounded", outputCol="range")
    ranged = bucketizer.transform(columns.withColumn("rounded", rounded))
    rank = functions.dense_rank().over(Window.partitionBy("range").orderBy("score"))
    # A null score has a null range, and so stays null.
    position = ranged["range"].cast("long") * _RANKS_PER_RANGE + rank
    ranked = ranged.withColumn("score", position).select(*columns.columns)
    return ranked, [float(number * _RANKS_PER_RANGE) for number in range(1, len(edges) - 1)]


def _digits(columns: Any) -> int | None:
    """Returns the precision of the scores if they are decimals, and otherwise None."""
    from pyspark.sql.types import DecimalType

    kind = columns.schema["score"].dataType
    return int(kind.precision) if isinstance(kind, DecimalType) else None
