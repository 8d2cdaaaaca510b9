from collections.abc import Sequence
from typing import Any, Self, TypeAlias, final

from rocauc._types import Array, Floats, Threads

_Buffer: TypeAlias = Array | Ranks | Chunked
_Table: TypeAlias = dict[str, Array]
_Fields: TypeAlias = dict[str, float]

__all__ = [
    "Accumulator",
    "ArrowColumn",
    "Bootstrap",
    "Chunked",
    "ColumnAccumulator",
    "Columns",
    "Decimals",
    "MultiClassAccumulator",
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
    "by_column",
    "by_group",
    "code_fixed_strings",
    "code_objects",
    "column_intervals",
    "compare",
    "compare_many",
    "compare_unpaired",
    "det_curve",
    "expected_of_max_fpr",
    "group_intervals",
    "group_mean",
    "interval",
    "mean_interval_over_groups",
    "mean_interval_over_rows",
    "multi_class",
    "multi_class_interval",
    "precision_recall_curve",
    "rate_interval",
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
class Chunked:
    def __new__(cls, chunks: list[Array]) -> Self: ...

@final
class Columns:
    def __new__(cls, columns: Sequence[_Buffer]) -> Self: ...

@final
class ArrowColumn:
    @staticmethod
    def from_stream(stream: object) -> ArrowColumn: ...
    @staticmethod
    def from_arrays(chunks: list[tuple[object, object]]) -> ArrowColumn: ...
    def __len__(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def unit(self) -> str | None: ...
    @property
    def zone(self) -> str | None: ...
    @property
    def is_ordered(self) -> bool: ...
    def extension(self) -> tuple[str, str]: ...
    def storage(self) -> ArrowColumn: ...
    def as_integers(self, is_signed: bool) -> ArrowColumn: ...
    def gaps(self) -> Array | None: ...
    def numbers(self) -> tuple[str, list[Array]]: ...
    def booleans(self) -> Array: ...
    def strings(self) -> tuple[Array, Array]: ...
    def decimals(self, skipped: Array | None) -> Decimals: ...
    def dictionaries(self) -> list[tuple[ArrowColumn, ArrowColumn]]: ...
    def pick(self, rows: list[int]) -> ArrowColumn: ...
    def fields(self) -> list[ArrowColumn]: ...
    def items(self) -> tuple[ArrowColumn, int | Array]: ...

@final
class Decimals:
    @property
    def scale(self) -> int: ...
    def integers(self) -> Array | None: ...
    def floats(self) -> tuple[Floats, bool]: ...
    def ranks(self) -> tuple[Array, Array]: ...
    def texts(self, rows: list[int]) -> list[str]: ...

@final
class Refusal:
    @property
    def column(self) -> int | None: ...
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
    @property
    def stratum(self) -> float | None: ...
    @staticmethod
    def of_stratum(name: str) -> str: ...

@final
class Warned:
    @property
    def value(self) -> Any: ...
    @property
    def warnings(self) -> list[Warning]: ...

def code_fixed_strings(points: Array, width: int) -> tuple[Array, Array]: ...
def code_objects(objects: Array) -> tuple[Array, Array] | None: ...
def expected_of_max_fpr(rate: float) -> str | None: ...
def score(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    where: Array | None,
    pos_label: float | None,
    threads: Threads,
) -> float | Warned: ...
def multi_class(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    where: Array | None,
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
    where: Array | None,
    groups: _Buffer | Columns,
    pos_label: float | None,
    threads: Threads,
) -> dict[str, Any]: ...
def by_column(
    y_true: _Buffer,
    y_score: _Buffer | Columns,
    sample_weight: _Buffer | None,
    where: Array | None,
    pos_label: float | None,
    threads: Threads,
) -> dict[str, Any]: ...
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
def det_curve(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    pos_label: float | None,
    drop_intermediate: bool,
    threads: Threads,
) -> _Table | Warned: ...
def interval(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    where: Array | None,
    cluster: _Buffer | None,
    strata: _Buffer | None,
    pos_label: float | None,
    threads: Threads,
    level: float,
    weights_are: str | None,
    method: str,
) -> _Fields | Warned: ...
def multi_class_interval(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    where: Array | None,
    cluster: _Buffer | None,
    strata: _Buffer | None,
    labels: _Buffer | None,
    average: str | None,
    strategy: str,
    threads: Threads,
    level: float,
    weights_are: str | None,
    from_logits: bool,
    require_probabilities: bool,
) -> _Fields | Warned: ...
def group_intervals(
    y_true: _Buffer,
    y_score: _Buffer,
    sample_weight: _Buffer | None,
    where: Array | None,
    cluster: _Buffer | None,
    strata: _Buffer | None,
    groups: _Buffer | Columns,
    pos_label: float | None,
    threads: Threads,
    level: float,
    weights_are: str | None,
) -> dict[str, Any] | Warned: ...
def column_intervals(
    y_true: _Buffer,
    y_score: _Buffer | Columns,
    sample_weight: _Buffer | None,
    where: Array | None,
    cluster: _Buffer | None,
    strata: _Buffer | None,
    pos_label: float | None,
    threads: Threads,
    level: float,
    weights_are: str | None,
) -> dict[str, Any] | Warned: ...
def mean_interval_over_rows(
    weighting: str,
    auc: Floats,
    positives: Floats,
    negatives: Floats,
    std_error: Floats,
    sizes: Floats,
    joint: Sequence[float] | None,
    level: float,
) -> _Fields | Warned: ...
def mean_interval_over_groups(
    weighting: str,
    auc: Floats,
    positives: Floats,
    negatives: Floats,
    is_weighted: bool,
    level: float,
) -> _Fields | Warned: ...
def rate_interval(rate: str, counts: Sequence[float], level: float) -> _Fields | Warned: ...
def compare(
    y_true: _Buffer,
    score_a: _Buffer,
    score_b: _Buffer | None,
    sample_weight: _Buffer | None,
    where: Array | None,
    cluster: _Buffer | None,
    strata: _Buffer | None,
    pos_label: float | None,
    threads: Threads,
    level: float,
    weights_are: str | None,
    alternative: str,
    margin: float,
    method: str,
    value: float | None,
) -> _Fields | Warned: ...
def compare_many(
    y_true: _Buffer,
    y_score: _Buffer | Columns,
    sample_weight: _Buffer | None,
    where: Array | None,
    cluster: _Buffer | None,
    strata: _Buffer | None,
    pos_label: float | None,
    threads: Threads,
    level: float,
    weights_are: str | None,
    method: str,
) -> dict[str, Any] | Warned: ...
def compare_unpaired(roc_a: Roc, roc_b: Roc, level: float, method: str) -> _Fields | Warned: ...
def auc_of_ranges(summaries: Sequence[bytes]) -> float | Warned: ...

@final
class Roc:
    def __new__(
        cls,
        y_true: _Buffer,
        y_score: _Buffer,
        sample_weight: _Buffer | None,
        where: Array | None,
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
    def eer(self) -> float: ...
    def tpr_at(self, fpr: Floats) -> Floats: ...
    def outline(self, tolerance: float, in_tails: bool) -> _Table: ...
    def thinned(self, tolerance: float, in_tails: bool) -> Roc: ...
    def at(self, goal: str, value: float) -> _Fields: ...
    def best(self, criterion: str) -> _Fields: ...
    def cheapest(self, cost_fp: float, cost_fn: float) -> _Fields: ...
    def partial_auc(
        self, rate: str, low: float, high: float, standardized: bool
    ) -> float | Warned: ...
    def calibration(self, bins: int, binning: str) -> _Table: ...
    def interval(
        self,
        level: float,
        method: str,
        weights_are: str | None,
        resamples: int | None,
        seed: int | None,
        threads: Threads,
    ) -> _Fields | Warned: ...

@final
class Bootstrap:
    def __new__(
        cls,
        roc: Roc,
        level: float,
        method: str,
        weights_are: str | None,
        resamples: int,
        seed: int | None,
    ) -> Self: ...
    def draw(self, index: int) -> Roc: ...
    def summarize(self, estimates: Floats, values: Floats) -> _Table | Warned: ...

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
        where: Array | None,
        label_names: list[float | str] | None = None,
        score_order: int | None = None,
    ) -> None: ...
    def merge(self, other: Accumulator) -> None: ...
    def reset(self) -> None: ...
    def score(self) -> float | Warned: ...
    def bounds(self) -> tuple[float, float] | Warned: ...
    def roc(self) -> Roc: ...
    def split(self, edges: list[float]) -> list[tuple[int, bytes]]: ...
    def summary(self) -> bytes | None: ...

@final
class ColumnAccumulator:
    def __new__(cls, pos_label: float | str | None, mantissa_bits: int | None) -> Self: ...
    @staticmethod
    def from_bytes(data: bytes) -> ColumnAccumulator: ...
    def to_bytes(self) -> bytes: ...
    def merge(self, other: ColumnAccumulator) -> None: ...
    def reset(self) -> None: ...
    @property
    def mantissa_bits(self) -> int | None: ...
    @property
    def rows(self) -> int: ...
    @property
    def memory(self) -> int: ...
    @property
    def pos_label(self) -> float | str: ...
    @property
    def names(self) -> list[float | str] | None: ...
    def update_columns(
        self,
        y_true: _Buffer,
        y_score: _Buffer | Columns,
        sample_weight: _Buffer | None,
        where: Array | None,
        label_names: list[float | str] | None = None,
        score_orders: list[int | None] | None = None,
        column_names: list[float | str] | None = None,
    ) -> None: ...
    def groups(self) -> tuple[dict[str, Any], list[float | str] | None, bool]: ...
    def position(self, name: float | str) -> int | None: ...
    def roc(self, column: int) -> Roc: ...
    def pooled(self) -> Accumulator: ...

@final
class MultiClassAccumulator:
    def __new__(
        cls,
        labels: int | list[float | str],
        from_logits: bool,
        require_probabilities: bool,
        mantissa_bits: int | None,
    ) -> Self: ...
    @staticmethod
    def from_bytes(data: bytes) -> MultiClassAccumulator: ...
    def to_bytes(self) -> bytes: ...
    def merge(self, other: MultiClassAccumulator) -> None: ...
    def reset(self) -> None: ...
    @property
    def mantissa_bits(self) -> int | None: ...
    @property
    def rows(self) -> int: ...
    @property
    def memory(self) -> int: ...
    @property
    def labels(self) -> list[float | str]: ...
    @property
    def from_logits(self) -> bool: ...
    @property
    def require_probabilities(self) -> bool: ...
    @property
    def names(self) -> list[float | str] | None: ...
    def update_classes(
        self,
        y_true: _Buffer,
        y_score: _Buffer,
        sample_weight: _Buffer | None,
        where: Array | None,
        label_names: list[float | str] | None = None,
        score_order: int | None = None,
        column_names: list[float | str] | None = None,
    ) -> None: ...
    def score(self, average: str | None) -> float | Floats | Warned: ...
    def groups(self) -> dict[str, Any]: ...
    def roc(self, label: float | str) -> Roc: ...
