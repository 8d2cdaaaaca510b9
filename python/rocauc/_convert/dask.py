"""Dask collections, computed together so that their rows line up."""

from typing import Any

from rocauc._distributed import dask_blocks, dask_rows
from rocauc._distributed.dask_frames import is_frame
from rocauc._distributed.dask_graphs import layered_graph


def is_lazy(value: object) -> bool:
    # xarray and pint have the method even if they wrap no Dask array. A frame's graph is costly.
    graph_of = getattr(type(value), "__dask_graph__", None)
    return graph_of is not None and (is_frame(value) or graph_of(value) is not None)


def computed(arguments: dict[str, Any], with_rows: list[str]) -> dict[str, Any]:
    """The arguments, with each lazy one computed into its own kind of container.

    Those named in `with_rows` must line up. Any other, such as the classes, is computed apart.
    """
    rows = {name: arguments[name] for name in with_rows}
    others = {name: value for name, value in arguments.items() if name not in rows}
    return arguments | _lined_up(rows) | _lined_up(others)


def _lined_up(arguments: dict[str, Any]) -> dict[str, Any]:
    """Computes the lazy ones among arguments whose rows belong together."""
    lazy = {name: value for name, value in arguments.items() if is_lazy(value)}
    if not lazy:
        return {}
    lazy, share_their_rows = dask_rows.line_up(lazy, beside_plain_arrays=len(lazy) < len(arguments))
    results = _in_one_graph(lazy)
    if len(lazy) > 1 and not share_their_rows:
        first = next(iter(lazy))
        again = _in_one_graph({first: lazy[first]})
        if dask_rows.checksum(again[first]) != dask_rows.checksum(results[first]):
            raise dask_rows.changed_between_runs(first)
    return results


def _in_one_graph(lazy: dict[str, Any]) -> dict[str, Any]:
    """Does what `dask.compute` does, but without the optimizer, which frames cannot opt out of."""
    from dask.base import get_scheduler
    from dask.core import flatten
    from dask.highlevelgraph import HighLevelGraph

    collections = list(lazy.values())
    keys = [each.__dask_keys__() for each in collections]
    graph = HighLevelGraph.merge(*map(layered_graph, collections)).cull(set(flatten(keys)))
    blocks = get_scheduler(collections=collections)(graph, keys)
    return {name: _joined(name, lazy[name], own) for name, own in zip(lazy, blocks, strict=True)}


def _joined(name: str, collection: Any, blocks: list[Any]) -> Any:
    """Joins the computed blocks of one collection, which must agree on any order of categories."""
    if all(map(dask_blocks.is_ordered, blocks)):
        order = dask_blocks.common_order(name, list(map(dask_blocks.orders, blocks)))
        if order is None:
            # Ascending numbers rank by value, and may differ by partition only if unordered.
            blocks = [block.cat.as_unordered() for block in blocks]
    join, extra = collection.__dask_postcompute__()
    return join(blocks, *extra)
