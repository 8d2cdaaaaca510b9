"""Results that are plain tuples of numbers."""

from typing import Any, Literal, NamedTuple, Self, TypeAlias

from rocauc import _core, _options
from rocauc._call import run
from rocauc._errors import refusal

Rate: TypeAlias = Literal["tpr", "fpr", "specificity", "precision", "npv"]
RateMethod: TypeAlias = Literal["robust", "wilson"]


def short(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else repr(value)


def readable(result: Any) -> str:
    """A named tuple's repr with short floats. A threshold stays whole, since people copy it."""
    fields = zip(result._fields, result, strict=True)
    shown = (f"{name}={value if name == 'threshold' else short(value)}" for name, value in fields)
    return f"{type(result).__name__}({', '.join(shown)})"


class Extended:
    """A base for a named tuple that has attributes beside its fields, which `_replace` keeps."""

    def _replace(self, /, **fields: Any) -> Self:
        changed: Self = super()._replace(**fields)  # type: ignore[misc]
        vars(changed).update(vars(self))
        return changed

    def __replace__(self, /, **fields: Any) -> Self:
        return self._replace(**fields)


class Interval(NamedTuple):
    """A confidence interval. `std_error` is on the estimate's own scale.

    The first four fields are arrays if `Roc.bootstrap` was given a function that returns one.
    """

    estimate: float
    low: float
    high: float
    std_error: float
    level: float
    method: str

    def __repr__(self) -> str:
        return readable(self)


class _Point(NamedTuple):
    threshold: float
    tp: float
    fp: float
    tn: float
    fn: float
    alerts: float
    tpr: float
    fpr: float
    precision: float


class OperatingPoint(Extended, _Point):
    """What happens when rows with `score >= threshold` are flagged.

    The counts are integers, or with weights sums of weights. `threshold` is the lowest score that
    is flagged. If none is, it is infinity and `precision` is NaN.
    """

    #: Whether the caller gave the threshold. Otherwise the rows decided it.
    _is_threshold_fixed = False

    @property
    def specificity(self) -> float:
        """The share of the negatives that is not flagged."""
        return _share(self.tn, self.fp)

    @property
    def npv(self) -> float:
        """The share of negatives among the rows that are not flagged. NaN if all are flagged."""
        return _share(self.tn, self.fn)

    @property
    def f1(self) -> float:
        """The harmonic mean of `precision` and `tpr`."""
        return _share(self.tp, self.fp / 2 + self.fn / 2)

    def interval(
        self,
        rate: Rate,
        level: float = 0.95,
        *,
        method: RateMethod = "robust",
        weights_are: Literal["counts"] | None = None,
    ) -> Interval:
        """A confidence interval for one of the rates, on independent rows.

        "wilson" is Wilson's. "robust" is the same, but takes the exact bound where that rests on
        five events or fewer, since Wilson's is then too narrow.

        It is for a threshold that was fixed before these rows were seen, so the point must be from
        `at(threshold=)`. For a rate at any other goal, use `Roc.bootstrap`. The point of a weighted
        curve needs `weights_are="counts"`.

        >>> rocauc.Roc([0, 0, 1, 1], [1, 4, 3, 8]).at(threshold=4).interval("tpr")
        Interval(estimate=0.5, low=0.01258, high=0.9874, std_error=0.3536, level=0.95, method='robust')
        """  # noqa: E501
        rate_name = _options.choice(rate, "rate", Rate)
        if not self._is_threshold_fixed:
            raise refusal(
                "This point's threshold was chosen on the same rows, so Wilson's interval would be "
                "too narrow.",
                "For the rate at a goal, find the point anew on each resample, as in "
                f"`roc.bootstrap(lambda r: r.at(specificity=0.95).{rate_name})`. For the rate of "
                "this one threshold, taken as fixed, use "
                f"`roc.at(threshold=point.threshold).interval({rate_name!r})`.",
            )
        if _options.weights_are(weights_are) != "counts" and isinstance(self.tp, float):
            raise refusal(
                "Wilson's interval needs unweighted data, or weights that count rows.",
                'If a weight of 3 means three observed rows, pass weights_are="counts".',
            )
        found = run(
            _core.rate_interval,
            rate=rate_name,
            counts=(self.tp, self.fp, self.tn, self.fn),
            design={
                "level": _options.number(level, "level"),
                "method": _options.choice(method, "method", RateMethod),
            },
        )
        return Interval(**found, method=method)

    def __repr__(self) -> str:
        return readable(self)


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part or rest else float("nan")
