"""What a public call declares about itself: its name, its arrays and its options."""

import enum
from collections.abc import Mapping
from typing import NamedTuple

from rocauc import _options
from rocauc._convert import uses


class Task(enum.Enum):
    """What a call makes of a matrix of scores. That decides which advice fits its refusals."""

    #: It takes one column, for two classes.
    BINARY = enum.auto()
    #: Each column scores one class.
    MULTICLASS = enum.auto()
    #: Each column is a binary problem, which may have labels and a mask of its own.
    COLUMNS = enum.auto()
    #: Each column is one of the models that are compared.
    MODELS = enum.auto()
    #: All elements are pooled into one binary problem, whatever the shape.
    POOLED = enum.auto()


class Signature(NamedTuple):
    """The declaration of a call on arrays."""

    #: The public name, for refusals to quote.
    name: str
    #: The use of each array, in the order in which they are read.
    arrays: Mapping[str, uses.Use]
    #: The check of each option. The first that fails is the one reported.
    options: Mapping[str, _options.Check]
    task: Task = Task.BINARY
    #: Whether refusals must have scikit-learn's words, even if those name arguments of its own.
    is_as_sklearn: bool = False
    #: The words that advice puts before a multiclass option, such as `from_logits=True`.
    with_class_option: str = "call rocauc.multi_class with"
    #: Advice for a missing cell of multilabel data, in a call that takes such data.
    on_missing_cell: str | None = None


def rows(y_score: uses.Use) -> dict[str, uses.Use]:
    """The arrays that most calls have, given the use of the scores."""
    return {"y_true": uses.LABELS, "y_score": y_score, **WEIGHTS_AND_MASK}


#: The optional arrays that weigh rows and leave them out.
WEIGHTS_AND_MASK = {"sample_weight": uses.WEIGHTS, "where": uses.MASK}
#: The options of every call on two classes.
BINARY_OPTIONS: dict[str, _options.Check] = {
    "pos_label": _options.label,
    "threads": _options.threads,
}
#: The arrays and the options that describe a study's design, and the interval that is wanted.
DESIGN = {"cluster": uses.IDS, "strata": uses.IDS}
DESIGN_OPTIONS: dict[str, _options.Check] = {
    "level": _options.number,
    "weights_are": _options.weights_are,
}
#: The options that say what multiclass scores are.
CLASS_SCORE_OPTIONS: dict[str, _options.Check] = dict.fromkeys(
    ("from_logits", "require_probabilities"), _options.flag
)
