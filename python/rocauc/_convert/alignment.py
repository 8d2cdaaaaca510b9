"""How a call's arguments relate: rows by their pandas index, and columns by their names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rocauc._convert.column import Column, LazyTable
from rocauc._errors import refusal
from rocauc._libraries import is_pandas
from rocauc._types import Array

#: The arguments that hold scores.
SCORES = ("y_score", "score_a", "score_b")


def permuted_pair(containers: dict[str, Any]) -> tuple[str, str] | None:
    """The names of two pandas containers whose indexes hold the same labels in different orders.

    A dict may have thousands of columns, so indexes are never compared pair by pair.
    """
    indexes: dict[str, Any] = {}
    last: Any = None
    for name, each in containers.items():
        if not is_pandas(each) or len(each) < 2:
            continue
        # A MultiIndex of one level holds tuples, which would not equal the same labels elsewhere.
        index = each.index.get_level_values(0) if each.index.nlevels == 1 else each.index
        # Most are the one before. Comparing indexes of two kinds would turn both into objects.
        if last is None or last.dtype.kind != index.dtype.kind or not last.equals(index):
            indexes[name] = last = index
    if len(indexes) < 2 or _plainly_differ([*indexes.values()]):
        return None
    # Codes compare alike whatever the indexes' dtypes, and a missing label has one too.
    first, *others = indexes.values()
    codes, _ = first.append(others).factorize(use_na_sentinel=False)
    ends = np.cumsum([len(index) for index in indexes.values()])
    by_labels: dict[bytes, tuple[str, Array]] = {}
    for name, own in zip(indexes, np.split(codes, ends[:-1]), strict=True):
        earlier, theirs = by_labels.setdefault(np.sort(own).tobytes(), (name, own))
        if not np.array_equal(own, theirs):
            return earlier, name
    return None


def _plainly_differ(indexes: list[Any]) -> bool:
    """Whether the types of some indexes, or the sums of integer ones, show that all differ.

    That is the usual case for labels from a train-test split beside a new Series of scores.
    Factorizing them would take far longer than the AUC.
    """
    summaries: set[int | str] = set()
    for index in indexes:
        if isinstance(index.dtype, np.dtype) and index.dtype.kind == "i":
            summaries.add(int(index.to_numpy().sum(dtype=np.int64)))
        elif index.nlevels > 1:
            summaries.add("tuples")
        elif index.inferred_type in ("string", "datetime64", "period"):
            summaries.add(index.inferred_type)
        else:
            return False
    return len(summaries) == len(indexes)


def refuse_permuted_rows(containers: dict[str, Any]) -> None:
    """Refuses a `permuted_pair`, and says how to match its rows in either way."""
    if (pair := permuted_pair(containers)) is None:
        return
    first, second = pair
    by_label = f"pass {second}.reindex({first}.index)"
    if any(len(getattr(containers[name].index, "levels", ())) == 1 for name in pair):
        own, other = (f"{name}.index.get_level_values(0)" for name in (second, first))
        by_label = f"pass {second}.set_axis({own}).reindex({other})"
    if not containers[first].index.is_unique:
        by_label = (
            "take both from one frame: the labels repeat, so neither .sort_index() nor .reindex "
            "can tell which rows belong together"
        )
    by_position = f"{second}.to_numpy()"
    if containers[second].ndim > 1 or not isinstance(containers[second].dtype, np.dtype):
        by_position = f"{second}.set_axis({first}.index), since .to_numpy() drops names and types"
    raise ValueError(
        f"{first} and {second} have the same index labels in different orders. If one was sorted "
        f"or shuffled without the other, {by_label}. If their rows belong together by position, as "
        f"when one holds a model's output for the other's rows, pass {by_position}."
    )


def in_order_of_columns(
    column: Column | LazyTable, name: str, model: str, wanted: Sequence[Any]
) -> Any:
    """Puts a table's columns in the `wanted` order of the argument `model`, if the names match."""
    if column.names is None:
        return column
    columns = _columns_named(column.names, [[each] for each in wanted], name)
    if columns is None:
        return column
    if isinstance(column.names, range):
        raise refusal(
            f"{model} has its columns in the order {wanted}, and {name} in the default one.",
            f"To match them by number, pass {name}[{model}.columns]. To match them by position, "
            f"pass {name}.to_numpy().",
        )
    if isinstance(column, LazyTable):
        return column._replace(columns=[column.columns[at] for at in columns], names=wanted)
    return column.changed(lambda each: each[:, columns])._replace(names=wanted)


def in_order_of_classes(scores: Column, labels: Column, where: Array | None) -> Column:
    """Puts score columns in the order of the distinct `labels`, if they are named after those."""
    names = scores.names
    if names is None or isinstance(names, range) or len(names) < 2:
        return scores
    if where is not None:
        labels = labels.kept_rows(where.ravel())
    if labels.is_wide or not labels.shape[0]:
        return scores
    # Finding the distinct labels takes long, and one number can show that it is needless.
    [first] = labels.decoded(labels.values.flat[:1]).tolist()
    if labels.categories is None and not set(spellings(first)) & set(names):
        return scores
    return in_order_of(scores, labels.distinct())


def in_order_of(scores: Column, labels: list[Any]) -> Column:
    """Puts score columns in the order of a list of `labels`, if they are named after those."""
    names = scores.names
    if names is None or isinstance(names, range):
        return scores
    columns = _columns_named(names, [*map(spellings, labels)], "y_score")
    if columns is None:
        return scores
    return scores._replace(data=scores.values[:, columns], names=[names[at] for at in columns])


def spellings(label: Any) -> list[Any]:
    """The column names that stand for a label. Whole numbers often become floats on the way."""
    is_whole = isinstance(label, float) and label.is_integer()
    return [label, str(label), *([str(int(label))] if is_whole else [])]


def _columns_named(names: Sequence[Any], wanted: list[list[Any]], name: str) -> list[int] | None:
    """The position of each wanted column, given its possible names. None if none has to move."""
    if len(names) != len(wanted) or all(n in w for n, w in zip(names, wanted, strict=True)):
        return None
    position_of = {each: position for position, each in enumerate(names)}
    found = [next((position_of[n] for n in own if n in position_of), -1) for own in wanted]
    if np.array_equal(np.sort(found), np.arange(len(names))):
        return found
    # Numbers in a header may only count the columns, but a word is there for its meaning.
    for position, (own, at) in enumerate(zip(wanted, found, strict=True)):
        if at not in (-1, position) and isinstance(own[0], str) and not own[0].isdigit():
            raise refusal(
                f"The columns of {name} are {list(names)}, which are only partly named after "
                f"{[each[0] for each in wanted]}, and are not in that order.",
                "Rename the columns so that each has its own label's name.",
            )
    return None
