"""Tasks on one computed block of a Dask argument: an array of any shape, or a pandas partition."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rocauc._distributed.dask_rows import changed_between_runs, checksum
from rocauc._errors import refusal
from rocauc._libraries import is_pandas

#: The categories that scores are ranked by, ascending. None if they are ranked by value.
Order: TypeAlias = tuple[Any, ...] | None


class Seen(NamedTuple):
    """What the first pass found in a block."""

    size: int
    checksum: int | None


def flat(block: Any) -> Any:
    """Returns a block as one dimension: an array raveled, or a one-column frame as its Series."""
    if isinstance(block, np.ndarray):
        return np.ravel(block)
    return block.iloc[:, 0] if is_pandas(block) and block.ndim == 2 else block


def seen(block: Any, with_checksum: bool) -> Seen:
    """Records a block's length, and its checksum if asked, for the second pass to compare."""
    return Seen(len(block), checksum(block) if with_checksum else None)


def unchanged(block: Any, name: str, size: int, checksum: int | None) -> Any:
    """Returns the block, or raises if its size or checksum differs from the first pass's."""
    if seen(block, checksum is not None) != (size, checksum):
        raise changed_between_runs(name)
    return block


def rows(block: Any, start: int, end: int) -> Any:
    return block.iloc[start:end] if is_pandas(block) else block[start:end]


def is_ordered(block: Any) -> bool:
    """Whether a block is an ordered pandas categorical."""
    return is_pandas(block) and block.ndim == 1 and getattr(block.dtype, "ordered", False) is True


def orders(scores: Any) -> set[Order]:
    """Returns a set that holds the `Order` of these scores, or is empty if they have no rows."""
    if not len(scores):
        return set()
    if not is_ordered(scores):
        return {None}
    categories = scores.dtype.categories
    is_by_value = categories.dtype.kind in "biuf" and categories.is_monotonic_increasing
    return {None if is_by_value else tuple(categories)}


def common_order(name: str, found: list[set[Order]]) -> Order:
    """Returns the one order among the blocks' `orders`, and refuses the argument if they differ."""
    distinct = set[Order]().union(*found)
    if len(distinct) > 1:
        raise refusal(
            f"{name} is an ordered categorical whose categories differ between partitions.",
            "Give it one order: `.astype(object).astype(pandas.CategoricalDtype(categories, "
            "ordered=True))`, with the categories from lowest to highest.",
        )
    return next(iter(distinct), None)


def comparable(scores: Any) -> Any:
    """Converts a block of scores to numbers that can be compared with those of other blocks.

    Categoricals become their values, or their codes if the categories define another order. A
    missing code becomes NaN.
    """
    if not hasattr(scores.dtype, "categories"):
        return scores
    if not any(orders(scores)):
        return np.asarray(scores)
    codes = scores.array.codes
    return np.where(codes < 0, np.nan, codes)
