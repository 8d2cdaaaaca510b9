"""The ROC curve of one model, and what is read off it."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, NoReturn, Self, TypeAlias, overload

import numpy as np

from rocauc import _core, _options
from rocauc._call import call, run
from rocauc._convert import uses
from rocauc._errors import InvalidTypeError

# Stored pickles look for these two classes in this module.
from rocauc._results import Interval, OperatingPoint, short
from rocauc._signature import BINARY_OPTIONS, Signature, rows
from rocauc._types import Array, ArrayLike, Floats, Label, Threads

Criterion: TypeAlias = Literal["youden", "f1"]
Binning: TypeAlias = Literal["quantile", "uniform"]
Method: TypeAlias = Literal["robust", "logit", "delong", "bootstrap"]
BootstrapMethod: TypeAlias = Literal["robust", "percentile"]

_ROC = Signature("Roc", rows(uses.THRESHOLDS), BINARY_OPTIONS)


class Roc:
    """The ROC curve of one model. It ranks the rows once, and never changes.

    The arguments are those of `score`. Negative weights and data with one class are refused.

    Examples
    --------
    >>> roc = rocauc.Roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> roc
    Roc(auc=0.75, positives=2, negatives=2)
    >>> roc.at(tpr=1)
    OperatingPoint(threshold=0.35, tp=2, fp=1, tn=1, fn=0, alerts=3, tpr=1, fpr=0.5, precision=0.6667)
    """  # noqa: E501

    __module__ = "rocauc"  # Pickles name the class by its public path.
    _curve: _core.Roc

    def __init__(
        self,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        pos_label: Label | None = None,
        sample_weight: ArrayLike | None = None,
        where: ArrayLike | None = None,
        threads: Threads = 1,
    ) -> None:
        vars(self)["_curve"] = call(_ROC, _core.Roc, locals())

    @classmethod
    def _of(cls, curve: _core.Roc) -> Self:
        roc = cls.__new__(cls)
        vars(roc)["_curve"] = curve
        return roc

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Roc cannot be changed.")

    def __getstate__(self) -> bytes:
        return self._curve.to_bytes()

    def __setstate__(self, data: bytes) -> None:
        vars(self)["_curve"] = run(_core.Roc.from_bytes, data=data)

    def __repr__(self) -> str:
        positives, negatives = short(self.positives), short(self.negatives)
        return f"Roc(auc={short(self.auc)}, positives={positives}, negatives={negatives})"

    @property
    def positives(self) -> float:
        """The number of positive rows, or with weights their sum."""
        return self._curve.positives

    @property
    def negatives(self) -> float:
        """The number of negative rows, or with weights their sum."""
        return self._curve.negatives

    @cached_property
    def auc(self) -> float:
        """The area under the curve."""
        return self._curve.auc()

    @cached_property
    def gini(self) -> float:
        """`2 * auc - 1`."""
        return self._curve.gini()

    @cached_property
    def ks(self) -> float:
        """The Kolmogorov-Smirnov statistic: the greatest `abs(tpr - fpr)`."""
        return self._curve.ks()

    @cached_property
    def average_precision(self) -> float:
        """The mean of the precisions at each threshold, weighted by the recall gained there."""
        return self._curve.average_precision()

    @cached_property
    def eer(self) -> float:
        """The equal error rate: the `fpr` at which the drawn curve has `fpr == 1 - tpr`."""
        return self._curve.eer()

    @overload
    def tpr_at(self, fpr: float) -> float: ...
    @overload
    def tpr_at(self, fpr: ArrayLike) -> Floats: ...
    def tpr_at(self, fpr: Any) -> Any:
        """The height of the drawn curve at one rate or many: the top, where it is vertical.

        Between two thresholds it is interpolated, as in pROC. For a point that a threshold really
        reaches, use `at`.

        >>> rocauc.Roc([0, 0, 1, 1], [1, 3, 3, 8]).tpr_at([0, 0.25, 0.5])
        array([0.5 , 0.75, 1.  ])
        """
        rates = _as_floats(fpr, "fpr must be")
        heights = run(self._curve.tpr_at, fpr=rates.ravel())
        return heights.reshape(rates.shape) if rates.ndim else heights.item()

    def table(self) -> dict[str, Array]:
        """One row per distinct score, descending, after a first row at +inf.

        The columns are the fields of `OperatingPoint`. `threshold` is float64, or object if the
        scores are integers that float64 would round.

        >>> rocauc.Roc([0, 1, 1], [1, 2, 2]).table()["alerts"]
        array([0, 2, 3])
        """
        table = self._curve.table()
        if table["threshold"].dtype.kind != "f":
            table["threshold"] = table["threshold"].astype(object)
            table["threshold"][0] = math.inf
        return table

    def at(
        self,
        *,
        threshold: float | None = None,
        alerts: float | None = None,
        fpr: float | None = None,
        specificity: float | None = None,
        tp: float | None = None,
        tpr: float | None = None,
        precision: float | None = None,
    ) -> OperatingPoint:
        """The operating point that meets exactly one of these goals.

        Parameters
        ----------
        threshold
            Flag the rows that `y_score >= threshold` flags in NumPy 2.
        alerts, fpr, specificity
            The most positives caught without passing this limit.
        tp, tpr
            The fewest alerts that reach this.
        precision
            The most positives caught at this precision or better.

        The point is one that a threshold really reaches, and among equals has the fewest alerts.
        A goal met to within 1e-9 of its size is met. One that no threshold meets raises a
        `ValueError` that names the nearest one met. Without weights, counts must be whole.
        """
        goal, given = _options.only_one(
            "at",
            threshold=threshold,
            alerts=alerts,
            fpr=fpr,
            specificity=specificity,
            tp=tp,
            tpr=tpr,
            precision=precision,
        )
        value = _options.number(given, goal)
        # NumPy gives Python's own numbers the array's type, and leaves its scalars theirs.
        if goal == "threshold" and type(given) not in (int, float):
            goal = "exact threshold"
        point = OperatingPoint(**run(self._curve.at, goal=goal, value=value))
        if threshold is not None:
            point._is_threshold_fixed = True
        return point

    def best(
        self,
        criterion: Criterion | None = None,
        *,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
    ) -> OperatingPoint:
        """The point with the greatest `tpr - fpr` or F1, or the least total cost.

        Among equals it is the one with the fewest alerts.

        >>> rocauc.Roc([0, 0, 1, 1], [1, 4, 3, 8]).best(cost_fp=1, cost_fn=20).threshold
        3
        """
        if (cost_fp is None, cost_fn is None) != (criterion is not None,) * 2:
            raise ValueError("best() takes 'youden', 'f1', or both cost_fp and cost_fn.")
        if criterion is not None:
            name = _options.choice(criterion, "criterion", Criterion)
            return OperatingPoint(**run(self._curve.best, criterion=name))
        fp, fn = _options.number(cost_fp, "cost_fp"), _options.number(cost_fn, "cost_fn")
        return OperatingPoint(**run(self._curve.cheapest, cost_fp=fp, cost_fn=fn))

    def partial_auc(
        self,
        *,
        fpr: tuple[float, float] | None = None,
        tpr: tuple[float, float] | None = None,
        standardized: bool = False,
    ) -> float:
        """The area under the curve over a range of `fpr`, or to its right over a range of `tpr`.

        `standardized` rescales it as McClish does: 0.5 for chance and 1 at best. Below chance
        that is not defined, and is NaN with a warning.

        >>> rocauc.Roc([0, 0, 1, 1], [1, 4, 3, 8]).partial_auc(fpr=(0, 0.5))
        0.25
        """
        name, ends = _options.only_one("partial_auc", fpr=fpr, tpr=tpr)
        try:
            low, high = ends
        except (TypeError, ValueError):
            raise ValueError(f"{name} must be a range such as (0, 0.2). Got {ends!r}.") from None
        return run(
            self._curve.partial_auc,
            rate=name,
            low=_options.number(low, name),
            high=_options.number(high, name),
            standardized=_options.flag(standardized, "standardized"),
        )

    def calibration(self, bins: int = 10, strategy: Binning = "quantile") -> dict[str, Array]:
        """The observed rate of positives against the mean score, by ascending bin.

        "quantile" bins hold about equal counts, and take scores on any scale. "uniform" bins cut
        0 to 1 evenly. A tie is never split and an empty bin is left out.

        The columns are low, high, count, mean_score, positive_rate, and Wilson's 95% interval for
        the rate, rate_low and rate_high, which is NaN for weighted data.

        >>> rocauc.Roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).calibration(2)["positive_rate"]
        array([0.5, 0.5])
        """
        binning = _options.choice(strategy, "strategy", Binning)
        return run(self._curve.calibration, bins=_options.count(bins, "bins"), binning=binning)

    def interval(
        self,
        level: float = 0.95,
        *,
        method: Method = "robust",
        weights_are: Literal["counts"] | None = None,
        resamples: int | None = None,
        seed: int | None = None,
        threads: Threads = 1,
    ) -> Interval:
        """A confidence interval for the AUC of independent rows.

        "robust" allows for DeLong's variance being too small when a class has few rows. "delong" is
        pROC's interval, and "logit" the same on the logit scale. "bootstrap" is the stratified
        percentile interval. It alone takes `resamples`, which is 2,000 if not given, and `seed`.
        With one row in a class the bounds are NaN, with a warning.

        A weighted curve needs `weights_are="counts"`. For other designs, use `rocauc.interval`.

        >>> rocauc.Roc([0, 0, 0, 1, 1, 1], [1, 2, 5, 3, 4, 6]).interval()[:3]  # doctest: +ELLIPSIS
        (0.777..., 0.1..., 0.9...)
        """
        study = _study(level, _options.choice(method, "method", Method), weights_are, seed)
        study["bootstrap_threads"] = _options.threads(threads)
        if resamples is not None:
            study["resamples"] = _options.count(resamples, "resamples")
        if method != "bootstrap" and (resamples is not None or seed is not None):
            raise ValueError(f'resamples and seed are for method="bootstrap", not {method!r}.')
        return Interval(**run(self._curve.interval, design=study), method=method)

    def bootstrap(
        self,
        reading: Callable[["Roc"], Any],
        level: float = 0.95,
        *,
        method: BootstrapMethod = "robust",
        resamples: int = 2000,
        seed: int | None = None,
        weights_are: Literal["counts"] | None = None,
    ) -> Interval:
        """A confidence interval for any `reading` of the curve, for independent rows.

        `reading` is called on each resample's `Roc`. It returns a number, or an array of one shape,
        which the bounds then have too. Where it is NaN on any resample, so are they, with a
        warning. `weights_are` is as in `interval`.

        "robust" gives the rows random weights, and allows for badly ranked cases that the sample
        missed. Its resamples are weighted curves whose base rate varies. "percentile" draws rows
        within each class, as pROC does. On a resample, a `precision` that no threshold reaches
        gives the point that flags nothing, and a standardized partial AUC may be below 0.5.

        >>> roc = rocauc.Roc([0, 0, 0, 1, 1, 1], [1, 2, 5, 3, 4, 6])
        >>> found = roc.bootstrap(lambda r: r.average_precision, seed=0)
        >>> found.low < roc.average_precision < found.high
        True
        """
        if not callable(reading):
            raise _options.refused("reading", "a function of a Roc", reading)
        study = _study(level, _options.choice(method, "method", BootstrapMethod), weights_are, seed)
        count = study["resamples"] = _options.count(resamples, "resamples")
        draws = run(_core.Bootstrap, roc=self._curve, design=study)
        estimate = _as_floats(reading(self), "The reading must be")
        values = np.empty((*estimate.shape, count))
        for index in range(count):
            resample = Roc._of(run(draws.draw, index=index))
            try:
                value = _as_floats(reading(resample), "The reading must be")
            except Exception as error:
                error.add_note("This happened on a resample, not on the curve itself.")
                raise
            if value.shape != estimate.shape:
                raise ValueError(
                    f"The reading has the shape {estimate.shape} on the curve, and {value.shape} "
                    "on a resample. It must keep one shape, as tpr_at does on fixed rates."
                )
            values[..., index] = value
        found = run(draws.summarize, estimates=estimate.ravel(), values=values.ravel())
        parts = estimate, found["low"], found["high"], found["std_error"]
        shaped: list[Any] = [
            p.reshape(estimate.shape) if estimate.ndim else p.item() for p in parts
        ]
        return Interval._make([*shaped, float(study["level"]), method])


def _study(level: object, method: str, weights_are: object, seed: object) -> dict[str, Any]:
    """The checked options that a curve's intervals share."""
    return {
        "level": _options.number(level, "level"),
        "method": method,
        "weights_are": _options.weights_are(weights_are),
        "seed": None if seed is None else _options.seed(seed),
    }


def _as_floats(value: Any, subject: str) -> Floats:
    """A number or an array of them as float64. `subject` opens the refusal of anything else."""
    # `astype` would read a text as its number, and None as NaN.
    if (array := np.asarray(value)).dtype.kind not in "biuf":
        if (number := _options.as_number(value)) is None:
            raise InvalidTypeError(f"{subject} a number or an array of numbers. Got {value!r}.")
        array = np.asarray(number)
    return array.astype(np.float64)
