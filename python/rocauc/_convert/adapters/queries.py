"""Containers that may run a query each time that they are read.

Two runs of a query need not give the same rows in the same order, and nothing that a library shows
of its plan proves that they will. So a call takes at most one such container.
"""

from typing import Any

from rocauc._convert.adapters import arrow
from rocauc._convert.column import Column, LazyTable, Role
from rocauc._errors import refusal
from rocauc._types import Array

#: The types whose order DuckDB's export to Arrow loses by default: it drops a time's zone, and
#: reads an unsigned integer as a signed one.
_LOSSY_DUCKDB_TYPES = ("TIME WITH TIME ZONE", "UHUGEINT")


def duckdb(relation: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    if lossy := [kind for kind in _LOSSY_DUCKDB_TYPES if kind in str(relation.types)]:
        setting = "count(*), current_setting('arrow_lossless_conversion')"
        [(_, is_lossless)] = relation.limit(0).aggregate(setting).fetchall()
        if not is_lossless:
            raise ValueError(
                f"DuckDB's default export changes the values of a {lossy[0]} column. Run "
                "`SET arrow_lossless_conversion = true` on the query's connection first."
            )
    # A new relation, since in some releases each can be read only once.
    return arrow.stream(relation.select("*"), role, kept)


def spark(frame: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    return arrow.stream(frame.toArrow(), role, kept)


def unknown(stream: Any, role: Role, kept: Array | None) -> Column | LazyTable:
    """Reads an Arrow stream of a library that is not known to hold its data."""
    return arrow.stream(stream, role, kept)


def refuse_several(adapters: dict[str, Any]) -> None:
    """Refuses two or more queries, given the adapter of each argument that has rows."""
    queries = {name: each for name, each in adapters.items() if each in (duckdb, spark, unknown)}
    if len(queries) < 2:
        return
    first, second, *_ = queries
    advice = (
        "Run one query that selects all the columns, as `table = pyarrow.table(query)`, and pass "
        'those, as `table["y"]` and `table["score"]`.'
    )
    if spark in queries.values():
        advice = (
            "For one AUC, call rocauc.spark.score(frame, label_col, score_col). Otherwise collect "
            'all the columns together, as `table = frame.select("y", "score").toArrow()`, and '
            'pass those, as `table["y"]` and `table["score"]`.'
        )
    raise refusal(
        f"{first} and {second} may each run a query when they are read, so their rows may come in "
        "different orders.",
        advice,
    )
