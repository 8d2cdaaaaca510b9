"""Columns of one Dask frame, rebuilt so that they share one computation of it.

Dask optimizes each collection on its own. How it then groups Parquet files into partitions depends
on how many columns are read, and each collection repeats any shuffle or random step. So two Series
of one frame can list different rows. Here the frame is optimized once, and the steps that derive
the columns from it are not optimized at all.

Dask does not export its expression classes, so this file alone imports them.
"""

from typing import Any

from rocauc._libraries import is_kind


def is_frame(value: object) -> bool:
    """Whether this is a Dask DataFrame, Series or Index."""
    return is_kind(type(value), "dask.dataframe", "DataFrame", "Series")


def on_one_frame(columns: dict[str, Any]) -> dict[str, Any] | None:
    """Rebuilds the columns on one optimized copy of their frame. Returns None if they share none.

    The results must not be optimized again.
    """
    if not all(map(is_frame, columns.values())):
        return None
    from dask.dataframe.dask_expr import new_collection

    expressions = [column.expr for column in columns.values()]
    shared = _shared_ancestors(expressions, {})
    if not shared:
        return None
    frame = next(iter(shared.values()))
    optimized = _needed_part(frame, expressions).optimize()
    return {
        name: new_collection(column.expr.substitute(frame, optimized))
        for name, column in columns.items()
    }


def _shared_ancestors(steps: list[Any], known: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Finds the expressions from which all of `steps` get their rows, with the order unchanged.

    Returns them by name, nearest first. `known` caches the result for each step.
    """
    for step in steps:
        if step._name not in known:
            known[step._name] = {step._name: step} | _shared_ancestors(_row_inputs(step), known)
    first, *others = [known[step._name] for step in steps] or [{}]
    return {name: step for name, step in first.items() if all(name in each for each in others)}


def _row_inputs(step: Any) -> list[Any]:
    """Returns the inputs whose order of rows `step` keeps.

    Any kind of step that is not listed here is assumed to reorder its rows.
    """
    from dask.dataframe.dask_expr._cumulative import CumulativeAggregations
    from dask.dataframe.dask_expr._expr import Blockwise, MapOverlap
    from dask.dataframe.dask_expr._repartition import Repartition
    from dask.dataframe.dask_expr._rolling import RollingReduction

    if isinstance(step, Repartition | CumulativeAggregations | MapOverlap | RollingReduction):
        is_grouped = isinstance(step, RollingReduction) and step.groupby_kwargs is not None
        return [] if is_grouped else [step.frame]
    if not isinstance(step, Blockwise):
        return []
    # Inputs with no dimension or with fewer partitions are scalars and lookup tables. Every
    # partition gets the whole of those, so they do not supply its rows.
    inputs = [each for each in step.dependencies() if each.ndim > 0]
    most = max((each.npartitions for each in inputs), default=0)
    return [each for each in inputs if each.npartitions == most]


def _needed_part(frame: Any, expressions: list[Any]) -> Any:
    """Returns `frame` without the columns that no expression reads, so that they are not loaded."""
    from dask.dataframe.dask_expr._expr import Projection

    readers = [
        step
        for expression in expressions
        for step in expression.walk()
        if any(each._name == frame._name for each in step.dependencies())
    ]
    is_wanted_whole = any(expression._name == frame._name for expression in expressions)
    if frame.ndim < 2 or is_wanted_whole or not all(type(each) is Projection for each in readers):
        return frame
    read = {column for reader in readers for column in reader.columns}
    return frame[[column for column in frame.columns if column in read]]
