"""Dask's disk and peer-to-peer shuffles, which put rows in a new order on each run.

Dask has no API that tells of them, so they are found by the names of their tasks.
"""

import re
from typing import Any

_PENDING = re.compile(r"\W*(zpartd|shuffle-transfer|hash-join-transfer)")
_IDENTIFYING = re.compile(r"\W*(diskshuffle|shuffle-transfer|hash-join-transfer)")


def task_names(graph: Any) -> set[str]:
    return set(map(str, graph))


def is_pending(names: set[str]) -> bool:
    """Whether a shuffle is yet to run."""
    return any(map(_PENDING.match, names))


def identity(names: set[str]) -> frozenset[str]:
    """What tells the shuffles of one graph from those of another."""
    return frozenset(filter(_IDENTIFYING.match, names))
