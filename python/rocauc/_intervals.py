"""Confidence intervals for the AUC of rows that may be weighted, clustered or stratified."""

from typing import Literal, TypeAlias

from rocauc import _core, _options
from rocauc._call import call
from rocauc._convert import uses
from rocauc._results import Interval
from rocauc._signature import (
    BINARY_OPTIONS,
    CLASS_SCORE_OPTIONS,
    DESIGN,
    DESIGN_OPTIONS,
    Signature,
    Task,
    rows,
)
from rocauc._types import ArrayLike, Label, Threads, WeightsAre

Method: TypeAlias = Literal["robust", "logit", "delong"]

_INTERVAL = Signature(
    "interval",
    rows(uses.RANKS) | DESIGN,
    BINARY_OPTIONS | DESIGN_OPTIONS | {"method": _options.one_of(Method)},
)
_MULTI_CLASS_INTERVAL = Signature(
    "multi_class_interval",
    rows(uses.CLASS_SCORES) | DESIGN | {"labels": uses.CLASSES},
    {
        "average": _options.average("multi_class_interval"),
        "strategy": _options.sklearn_choice("multi_class_interval", "ovo", "ovr"),
        "threads": _options.threads,
        **DESIGN_OPTIONS,
        **CLASS_SCORE_OPTIONS,
    },
    Task.MULTICLASS,
    with_class_option="call rocauc.multi_class_interval with",
)


def interval(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    level: float = 0.95,
    method: Method = "robust",
    sample_weight: ArrayLike | None = None,
    weights_are: WeightsAre | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    where: ArrayLike | None = None,
    threads: Threads = 1,
) -> Interval:
    """A confidence interval for `score`, given how the rows were sampled.

    Parameters
    ----------
    method
        As in `Roc.interval`.
    weights_are : "counts" or "sampling"
        Needed with `sample_weight`. A count says how many observed rows this one stands for. A
        sampling weight says how much of the population one observed row stands for.
    cluster : shape (n,), optional
        An id for each row. Rows with the same id, such as a patient's, were sampled together. In
        a dict of several columns, each combination of their values is one id.
    strata : shape (n,), optional
        An id for each row. Each stratum was sampled on its own. The same cluster id in two strata
        is two clusters.

    The other arguments are those of `score`. Data with one class is refused. If the design leaves
    no variance to estimate, the bounds are NaN, with a warning that says why.

    Examples
    --------
    >>> y_true, y_score = [0, 0, 0, 1, 1, 1, 0, 1], [1, 2, 5, 3, 4, 6, 2, 7]
    >>> rocauc.interval(y_true, y_score, cluster=list("aabbccdd"))
    Interval(estimate=0.875, low=0.2094, high=0.9986, std_error=0.1768, level=0.95, method='robust')
    """
    found = call(_INTERVAL, _core.interval, locals())
    return Interval(**found, method=method)


def multi_class_interval(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    strategy: Literal["ovr", "ovo"] = "ovr",
    average: Literal["macro", "weighted", "micro"] = "macro",
    labels: ArrayLike | None = None,
    from_logits: bool = False,
    require_probabilities: bool = True,
    level: float = 0.95,
    sample_weight: ArrayLike | None = None,
    weights_are: WeightsAre | None = None,
    cluster: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    where: ArrayLike | None = None,
    threads: Threads = 1,
) -> Interval:
    """The "robust" interval for the average that `multi_class` gives. `y_score` has shape (n, k).

    The arguments are those of `multi_class` and `interval`. The classes' sizes count as random. If
    they were fixed by design, pass `strata=y_true`.
    """
    found = call(_MULTI_CLASS_INTERVAL, _core.multi_class_interval, locals())
    return Interval(**found, method="robust")
