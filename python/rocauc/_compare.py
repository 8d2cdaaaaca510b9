"""Whether the AUCs of two or more models differ."""

import math
import numbers
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from rocauc import _core, _options
from rocauc._advice import column_names
from rocauc._call import call, run
from rocauc._convert import Converted, uses
from rocauc._convert.column import as_objects
from rocauc._groups import for_frames
from rocauc._results import Extended, readable
from rocauc._roc import Roc
from rocauc._signature import (
    BINARY_OPTIONS,
    DESIGN,
    DESIGN_OPTIONS,
    WEIGHTS_AND_MASK,
    Signature,
    Task,
    rows,
)
from rocauc._types import (
    Alternative,
    Array,
    ArrayLike,
    Floats,
    Label,
    TestMethod,
    Threads,
    WeightsAre,
)

_TEST_OPTIONS = BINARY_OPTIONS | DESIGN_OPTIONS | {"method": _options.one_of(TestMethod)}
_HYPOTHESIS = {"alternative": _options.one_of(Alternative), "margin": _options.number}
_FIRST_MODEL = {"y_true": uses.LABELS, "score_a": uses.RANKS}
_COMPARE = Signature(
    "compare",
    _FIRST_MODEL | {"score_b": uses.RANKS} | WEIGHTS_AND_MASK | DESIGN,
    _TEST_OPTIONS | _HYPOTHESIS,
)
_COMPARE_WITH_VALUE = Signature(
    "compare",
    _FIRST_MODEL | WEIGHTS_AND_MASK | DESIGN,
    {**_COMPARE.options, "score_b": _options.number},
)
_COMPARE_MANY = Signature(
    "compare_many", rows(uses.by_column(uses.RANKS)) | DESIGN, _TEST_OPTIONS, Task.MODELS
)


class _Fields(NamedTuple):
    auc_a: float
    auc_b: float
    difference: float
    low: float
    high: float
    statistic: float
    p_value: float


# Stored pickles look for this class in this module, and need it to be a tuple of these fields.
class Comparison(Extended, _Fields):
    """A test of `difference = auc_a - auc_b`, with confidence bounds within [-1, 1].

    `statistic` and `std_error` are DeLong's under either method. What is undefined is NaN, with a
    warning.
    """

    def __new__(cls, *fields: float, std_error: float | None = None, **named: float) -> Self:
        test = super().__new__(cls, *fields, **named)
        if std_error is not None:
            test.std_error = std_error
        return test

    def _asdict(self) -> dict[str, float]:
        return super()._asdict() | {"std_error": self.std_error}

    @cached_property
    def std_error(self) -> float:
        """DeLong's standard error of the difference."""
        # A stored result may have only the fields.
        return self.difference / self.statistic if self.statistic else math.nan

    def __repr__(self) -> str:
        return readable(self)


@dataclass(frozen=True, eq=False, repr=False)
class ManyComparison:
    """The test that several models have the same AUC.

    `names`, `auc` and the axes of `covariance` are in the order of the models. `statistic` is
    DeLong's chi-square. `p_value` is its own under method="delong", and otherwise the smallest
    `p_holm`.
    """

    __module__ = "rocauc"  # Pickles name the class by its public path.
    names: list[Any]
    auc: Floats
    covariance: Floats
    statistic: float
    p_value: float
    _pairs: dict[str, Array]

    def table(self) -> dict[str, Any]:
        """A row for each pair of models: a, b, difference, low, high, p_value and p_holm.

        Each is what `compare` gives for that pair alone. `p_holm` allows for testing every pair.
        """
        names = as_objects(self.names)
        return {
            name: for_frames(names[column]) if name in ("a", "b") else column.copy()
            for name, column in self._pairs.items()
        }

    def __repr__(self) -> str:
        test = f"statistic={self.statistic:.4g}, p_value={self.p_value:.4g}"
        return f"ManyComparison({len(self.names)} models, {test})"


def compare(
    y_true: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike | float,
    *,
    pos_label: Label | None = None,
    level: float = 0.95,
    method: TestMethod = "robust",
    alternative: Alternative = "two-sided",
    margin: float = 0.0,
    sample_weight: ArrayLike | None = None,
    weights_are: WeightsAre | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    where: ArrayLike | None = None,
    threads: Threads = 1,
) -> Comparison:
    """The paired test of two models that scored the same rows. All have shape (n,).

    It tests whether `auc_a - auc_b` is "greater" or "less" than `margin`, or either. A one-sided
    test has one bound, and the other is 1 or -1. If `score_b` is a number, it is a fixed `auc_b`.

    The "robust" method allows for badly ranked cases that a small class may have missed. "delong"
    gives pROC's numbers, and is the one to cite. The other arguments are those of `interval`.

    >>> rows = [0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6]
    >>> test = rocauc.compare(*rows, method="delong")
    >>> round(test.difference, 3), round(test.p_value, 3)
    (0.333, 0.221)
    >>> rocauc.compare(*rows).p_value > test.p_value
    True
    """
    if isinstance(score_b, numbers.Real):
        return Comparison(**call(_COMPARE_WITH_VALUE, _core.compare_with_value, locals()))
    return Comparison(**call(_COMPARE, _core.compare, locals()))


def compare_unpaired(
    roc_a: Roc, roc_b: Roc, *, level: float = 0.95, method: TestMethod = "robust"
) -> Comparison:
    """The test of two unweighted curves from different rows.

    `method` is as in `compare`. "delong" uses Student's t with Welch's degrees of freedom, as pROC
    does.
    """
    if not (isinstance(roc_a, Roc) and isinstance(roc_b, Roc)):
        raise ValueError("compare_unpaired takes two Roc objects.")
    study = {
        "level": _options.number(level, "level"),
        "method": _options.choice(method, "method", TestMethod),
    }
    curves = {"roc_a": roc_a._curve, "roc_b": roc_b._curve}
    return Comparison(**run(_core.compare_unpaired, **curves, design=study))


def compare_many(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    level: float = 0.95,
    method: TestMethod = "robust",
    sample_weight: ArrayLike | None = None,
    weights_are: WeightsAre | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    where: ArrayLike | None = None,
    threads: Threads = 1,
) -> ManyComparison:
    """Tests two or more models that scored the same rows, all at once and pair by pair.

    `y_score` is a dict, a table or a matrix, with a column for each model. `method` is as in
    `compare`, and the other arguments are those of `interval`.

    >>> models = {"a": [1, 2, 4, 3, 5, 6], "b": [1, 5, 4, 3, 2, 6], "c": [2, 4, 8, 6, 10, 12]}
    >>> test = rocauc.compare_many([0, 0, 0, 1, 1, 1], models, method="delong")
    >>> round(test.p_value, 3), test.table()["difference"].round(3)
    (0.221, array([ 0.333,  0.   , -0.333]))
    """
    return call(_COMPARE_MANY, _core.compare_many, locals(), finish=_of_models)  # type: ignore[no-any-return]


def _of_models(found: dict[str, Any], arrays: Converted) -> ManyComparison:
    auc = found["auc"]
    names, covariance = column_names(arrays), np.reshape(found["covariance"], (len(auc), -1))
    return ManyComparison(
        list(names or range(len(auc))),
        auc,
        covariance,
        found["statistic"],
        found["p_value"],
        found["pairs"],
    )
