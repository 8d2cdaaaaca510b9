"""DuckDB's relations. Each is a query that runs when it is read, apart from the other arguments."""

import re
from typing import Any

from rocauc._convert.adapters import arrow
from rocauc._convert.contents import Contents, Role, Table
from rocauc._types import Array

#: In a plan: the steps that pick rows by chance, and those after which DuckDB promises no order.
_RANDOM = re.compile(r"(reservoir|streaming)[ _]sample|sample method|random\(|uuid\w*\(", re.I)
_UNORDERED = re.compile(r"join type|hash[ _]group[ _]by|cross[ _]product|[─ ]window [─ ]", re.I)
_UNION = re.compile(r"[─ ]union [─ ]", re.I)
_SORT = re.compile(r"order by:|\bORDER_BY\b", re.I)


def relation(query: Any, role: Role, kept: Array | None) -> Contents | Table:
    # A plan lists the last step first.
    plan = query.explain()
    before_sort = _SORT.split(plan)[0]
    # A sort in one branch of a union says nothing of the others.
    if _RANDOM.search(plan) or _UNORDERED.search(
        plan if _UNION.search(before_sort) else before_sort
    ):
        raise ValueError(
            "it is a query that may give its rows in another order each time. Run one query for "
            "all the arguments, as `table = relation.to_arrow_table()`, and pass its columns."
        )
    # A new relation, since in some releases each can be read only once.
    return arrow.stream(query.select("*"), role, kept)
