from collections.abc import Sequence
from typing import Any, Self, TypeAlias, final

from rocauc._types import Array, Floats, Threads

_Buffer: TypeAlias = Array | Ranks
_Table: TypeAlias = dict[str, Array]
_Fields: TypeAlias = dict[str, float]

__all__ = [
    "Accumulator",
    "NotPlain",
    "Ranks",
    "Refusal",
    "Refused",
    "Roc",
    "Warned",
    "Warning",
    "__version__",
    "auc",
    "auc_of_ranges",
    "average_precision_score",
    "by_group",
    "compare",
    "compare_unpaired",
    "distinct_strings",
    "expected_of_max_fpr",
    "group_mean",
    "multi_class",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
    "score",
]
__version__: str

class NotPlain(TypeError): ...
class Refused(Exception): ...

@final
class Ranks:
    def __new__(cls, ranks: Array, values: Floats) -> Self: ...

@final
class Refusal:
    @property
    def kind(self) -> str: ...
    @property
    def argument(self) -> str | None: ...
    @property
    def shape(self) -> list[int]: ...
    @property
    def labels(self) -> list[float]: ...
    def floats(self) -> Floats: ...
    def text(
        self,
        *,
        pos_label: str | None = None,
        label_array: str | None = None,
        label_items: str | None = None,
        floats: str | None = None,
        scores: str | None = None,
    ) -> str: ...

@final
class Warning:
    @property
    def kind(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def column(self) -> int | None: ...
    @property
    def row(self) -> int | None: ...

@final
class Warned:
    @property
    def value(self) -> Any: ...
    @property
    def warnings(self) -> list[Warning]: ...

def distinct_strings(bytes: Array, width: int) -> tuple[Array, Array]: ...
def expected_of_max_fpr(rate: float) -> str | None: ...
def score(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    pos_label: float | None,
    threads: Threads,
) -> float | Warned: ...
def multi_class(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    labels: _Buffer | None,
    average: str | None,
    strategy: str,
    threads: Threads,
    class_count: int | None,
    from_logits: bool,
    require_probabilities: bool,
) -> float | Floats | Warned: ...
def by_group(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    groups: _Buffer,
    pos_label: float | None,
    threads: Threads,
) -> _Table: ...
def group_mean(
    weighting: str, auc: Floats, positives: Floats, negatives: Floats
) -> float | Warned: ...
def roc_auc_score(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    labels: _Buffer | None,
    average: str | None,
    max_fpr: float | None,
    multi_class: str,
    threads: Threads,
) -> float | Floats | Warned: ...
def average_precision_score(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    average: str | None,
    pos_label: float,
    threads: Threads,
) -> float | Floats | Warned: ...
def roc_curve(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    pos_label: float | None,
    drop_intermediate: bool,
    threads: Threads,
) -> _Table | Warned: ...
def precision_recall_curve(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    pos_label: float | None,
    drop_intermediate: bool,
    threads: Threads,
) -> _Table | Warned: ...
def auc(x: _Buffer, y: _Buffer) -> float: ...
def compare(
    y_true: _Buffer,
    score_a: _Buffer,
    score_b: _Buffer,
    pos_label: float | None,
    threads: Threads,
    level: float,
) -> _Fields | Warned: ...
def compare_unpaired(roc_a: Roc, roc_b: Roc, level: float) -> _Fields | Warned: ...
def auc_of_ranges(summaries: Sequence[bytes]) -> float | Warned: ...

@final
class Roc:
    def __new__(
        cls,
        y_true: _Buffer,
        y_score: _Buffer,
        sample_weight: _Buffer | None,
        pos_label: float | None,
        threads: Threads,
    ) -> Self: ...
    @staticmethod
    def from_bytes(data: bytes) -> Roc: ...
    def to_bytes(self) -> bytes: ...
    @property
    def positives(self) -> float: ...
    @property
    def negatives(self) -> float: ...
    def auc(self) -> float: ...
    def gini(self) -> float: ...
    def ks(self) -> float: ...
    def average_precision(self) -> float: ...
    def table(self) -> _Table: ...
    def outline(self, tolerance: float) -> _Table: ...
    def rounded_like_scores(self, threshold: float) -> float: ...
    def at(self, goal: str, value: float) -> _Fields: ...
    def best(self, criterion: str) -> _Fields: ...
    def cheapest(self, cost_fp: float, cost_fn: float) -> _Fields: ...
    def partial_auc(
        self, rate: str, low: float, high: float, standardized: bool
    ) -> float | Warned: ...
    def calibration(self, bins: int, binning: str) -> _Table: ...
    def interval(
        self, level: float, method: str, resamples: int | None, seed: int | None, threads: Threads
    ) -> _Fields | Warned: ...

@final
class Accumulator:
    def __new__(cls, pos_label: float | str | None, mantissa_bits: int | None) -> Self: ...
    @staticmethod
    def from_bytes(data: bytes) -> Accumulator: ...
    def to_bytes(self) -> bytes: ...
    @property
    def pos_label(self) -> float | str: ...
    @property
    def mantissa_bits(self) -> int | None: ...
    @property
    def rows(self) -> int: ...
    @property
    def memory(self) -> int: ...
    def update(
        self,
        y_true: _Buffer,
        y_score: _Buffer,
        sample_weight: _Buffer | None,
        where: _Buffer | None,
        label_names: Sequence[float | str] | None = None,
        score_order: int | None = None,
    ) -> None: ...
    def merge(self, other: Accumulator) -> None: ...
    def score(self) -> float | Warned: ...
    def bounds(self) -> tuple[float, float] | Warned: ...
    def roc(self) -> Roc: ...
    def split(self, edges: list[float]) -> list[tuple[int, bytes]]: ...
    def summary(self) -> bytes | None: ...
