"""What a call can do with an array. Each call declares one of these for each of its arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rocauc._convert import labels, numbers, tuples
from rocauc._convert.column import Column, Role


class Use(NamedTuple):
    """How one argument is read and converted."""

    role: Role
    #: Makes plain numbers of a column that has no gaps, given the argument's name for its refusals.
    convert: Callable[[Column, str], Column]
    #: Whether the caller may pass None.
    is_optional: bool = False
    #: Whether the core takes a table's columns one by one. Otherwise they become one matrix.
    is_by_column: bool = False
    #: Whether the argument has the call's rows. A list of classes does not.
    has_rows: bool = True
    #: Set for ids. It settles what tuples in the container mean, before that is read.
    read_tuples: Callable[[Any], Any] | None = None


LABELS = Use(Role.LABELS, labels.labels)
#: The label of each column of multiclass scores.
CLASSES = LABELS._replace(is_optional=True, has_rows=False)
#: The keys of groups, in one column or several.
KEYS = Use(Role.KEYS, labels.keys, is_by_column=True, read_tuples=tuples.as_keys)
#: The ids of clusters or of strata.
IDS = Use(Role.LABELS, labels.ids, is_optional=True, read_tuples=tuples.as_ids)

#: Scores of which only the order matters.
RANKS = Use(Role.RANKS, numbers.scores)
#: Scores that are given back as floats, or whose columns are compared with each other.
VALUES = Use(Role.VALUES, numbers.scores)
#: Multiclass scores, which may come flat.
CLASS_SCORES = Use(Role.VALUES, numbers.class_scores)
#: Scores that are given back as the thresholds of a `Roc`.
THRESHOLDS = Use(Role.VALUES, numbers.thresholds)
#: Scores that will be ranked with those of other batches.
BATCH_SCORES = Use(Role.VALUES, numbers.exact_scores)

#: Numbers that are used as float64 anyway.
FLOATS = Use(Role.WEIGHTS, numbers.amounts)
WEIGHTS = FLOATS._replace(is_optional=True)
#: The argument `where`.
MASK = FLOATS._replace(is_optional=True)


def by_column(use: Use) -> Use:
    return use._replace(is_by_column=True)
