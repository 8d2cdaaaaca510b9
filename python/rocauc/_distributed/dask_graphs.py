"""Where a Dask collection's rows come from, as the shape of its task graph shows."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

Tasks: TypeAlias = Mapping[Hashable, Any]
_Inputs: TypeAlias = Mapping[Hashable, set[Hashable]]


def layered_graph(collection: Any) -> Any:
    """Returns the collection's `HighLevelGraph`. A frame's tasks make a single layer."""
    from dask.base import tokenize
    from dask.highlevelgraph import HighLevelGraph

    graph = collection.__dask_graph__()
    if isinstance(graph, HighLevelGraph):
        return graph
    return HighLevelGraph.from_collections(tokenize(collection.__dask_keys__()), graph)


def sources(collection: Any) -> dict[str, Tasks]:
    """Returns the collection's *sources*, the layers that depend on no other, by name.

    Array operations define where each element goes, so only a source can leave the order of the
    rows undefined. An array that was made from a frame has all of that frame's tasks as one source.
    """
    graph = layered_graph(collection)
    return {name: layer for name, layer in graph.layers.items() if not graph.dependencies[name]}


class Flow(NamedTuple):
    """How rows move through a source."""

    #: Whether rows cross between partitions, as in a shuffle, a sort or a merge.
    crosses: bool
    #: Whether partitions are folded into one, or each meets a whole table, as in a group-by or a
    #: merge with a small table. The order of the rows can then depend on where the input was cut.
    combines: bool
    #: The greatest number of partitions at any step. It shows how the input was cut.
    width: int


def flow(tasks: Tasks) -> Flow:
    """Works out from the dependencies among a source's tasks how its rows move."""
    from dask.core import get_dependencies

    tasks = dict(tasks)
    needs = {key: (get_dependencies(tasks, key) & tasks.keys()) - {key} for key in tasks}
    partition_counts = Counter(map(_step, tasks))
    single = {key for key in tasks if partition_counts[_step(key)] == 1}
    # If a task reads both a partition and the only result of some step, that result is a scalar
    # or a lookup table, and supplies no rows.
    row_inputs = {key: own - single or own for key, own in needs.items()}
    with_rows = _upstream(tasks.keys() - set().union(*needs.values()), row_inputs)
    steps = defaultdict(list)
    for key in with_rows:
        steps[_step(key)].append(key)

    def combines(key: Hashable) -> bool:
        return len(needs[key]) > 1 if key in single else not needs[key].isdisjoint(single)

    return Flow(
        crosses=any(_cross(keys, row_inputs) for keys in steps.values() if len(keys) > 1),
        combines=any(map(combines, with_rows)),
        width=max(map(len, steps.values()), default=0),
    )


def _cross(partitions: list[Hashable], row_inputs: _Inputs) -> bool:
    """Whether rows cross between partitions on their way to these, the partitions of one step.

    It links each partition to the original ones that its rows can come from. If m partitions merely
    cut n originals at other places, there are at most m + n - 1 links, so more mean crossing.
    """
    links = 0
    originals: set[Hashable] = set()
    for count, partition in enumerate(partitions, start=1):
        own = {key for key in _upstream({partition}, row_inputs) if not row_inputs[key]}
        links += len(own)
        originals |= own
        if links > count + len(originals) - 1:
            return True
    return False


def _upstream(keys: set[Hashable], inputs: _Inputs) -> set[Hashable]:
    """Returns these tasks, and all that they depend on through `inputs`."""
    reached = set(keys)
    while keys := {each for key in keys for each in inputs[key]} - reached:
        reached |= keys
    return reached


def _step(key: Hashable) -> Hashable:
    """Returns the name of a task's step. A partition's key is that name and then its position."""
    return key[0] if isinstance(key, tuple) else key
