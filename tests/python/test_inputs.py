"""Data as people hold it gives what a clean array gives, or an error that names the cause."""

import collections
import datetime
import sys
import types
from collections import deque
from decimal import Decimal
from fractions import Fraction

import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocauc
from rocauc import metrics

RNG = np.random.default_rng(0)
LABELS = RNG.integers(2, size=700)
SCORES = RNG.integers(100, size=700).astype(float) + 20 * LABELS
WEIGHTS = RNG.integers(1, 5, size=700).astype(float)
GROUPS = RNG.integers(3, size=700)
MATRIX = RNG.multinomial(16, [1 / 3] * 3, size=700) / 16


class Tensor:
    """The parts of a PyTorch tensor that matter here."""

    def __init__(self, values, *, dtype="torch.float64", needs_grad=True, device="cpu"):
        self.values, self.dtype, self.needs_grad, self.device = values, dtype, needs_grad, device

    def detach(self):
        return Tensor(self.values, dtype=self.dtype, needs_grad=False, device=self.device)

    def float(self):
        return Tensor(self.values.astype(np.float32), dtype="torch.float32", needs_grad=False)

    def cpu(self):
        return Tensor(self.values, dtype=self.dtype, needs_grad=self.needs_grad)

    def is_floating_point(self):
        return "float" in self.dtype

    def element_size(self):
        return int(self.dtype[-2:]) // 8

    def __array__(self, dtype=None, copy=None):
        if self.needs_grad or self.device != "cpu" or "bfloat" in self.dtype:
            raise TypeError(f"can't convert {self.device} {self.dtype} tensor to numpy")
        return self.values


class DlpackOnly:
    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


def packed_field(values):
    records = np.zeros(len(values), [("pad", "u1"), ("value", values.dtype)])
    records["value"] = values
    return records["value"]


def read_only(values):
    return np.frombuffer(values.tobytes(), values.dtype)


COLUMNS = {
    "list": lambda a: a.tolist(),
    "tuple": lambda a: tuple(a),
    **{
        name: lambda a, name=name: a.astype(name)
        for name in [
            "i1",
            "i2",
            "i4",
            "i8",
            "u1",
            "u2",
            "u4",
            "u8",
            "q",
            "f2",
            "f4",
            "g",
            "O",
            ">f8",
            ">i2",
        ]
    },
    "bfloat16": lambda a: a.astype(ml_dtypes.bfloat16),
    "decimal": lambda a: [Decimal(int(value)) for value in a],
    "strided": lambda a: np.c_[a, a, a][:, 1],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "unaligned": lambda a: np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1),
    "packed field": packed_field,
    "read-only": read_only,
    "column": lambda a: a[:, None],
    "unmasked": np.ma.array,
    "pandas": lambda a: pd.Series(a, index=np.arange(len(a))[::-1]),
    "pandas frame": pd.DataFrame,
    **{
        f"pandas {name}": lambda a, name=name: pd.Series(a).astype(name)
        for name in ("Int64", "Float64", "category", "float64[pyarrow]")
    },
    "polars": pl.Series,
    "polars frame": lambda a: pl.DataFrame({"a": a}),
    "arrow": pa.array,
    "arrow chunks": lambda a: pa.chunked_array([a[:5], a[5:]]),
    "tensor": Tensor,
    "bfloat16 tensor": lambda a: Tensor(a, dtype="torch.bfloat16"),
    "dlpack": DlpackOnly,
}


def every_binary_call(y_true, y_score, weights, groups, **options):
    options["sample_weight"] = weights
    accumulator = rocauc.Accumulator(pos_label=options.get("pos_label", 1))
    accumulator.update(y_true, y_score, weights)
    return np.hstack([
        rocauc.score(y_true, y_score, **options),
        metrics.roc_auc_score(y_true, y_score, sample_weight=weights),
        metrics.average_precision_score(y_true, y_score, **options),
        *metrics.roc_curve(y_true, y_score, **options),
        *metrics.precision_recall_curve(y_true, y_score, **options),
        *rocauc.Roc(y_true, y_score, **options).table().values(),
        rocauc.compare(y_true, y_score, weights, pos_label=options.get("pos_label", 1)),
        rocauc.by_group(y_true, y_score, groups, **options).auc,
        accumulator.score(),
    ]).astype(float)  # fmt: skip


@pytest.mark.parametrize("convert", COLUMNS.values(), ids=COLUMNS)
def test_columns(convert):
    clean = LABELS, SCORES, WEIGHTS, GROUPS
    np.testing.assert_array_equal(
        every_binary_call(*map(convert, clean)), every_binary_call(*clean)
    )


def test_a_memory_map_is_read_and_left_alone(tmp_path):
    np.save(tmp_path / "scores.npy", SCORES)
    mapped = np.load(tmp_path / "scores.npy", mmap_mode="r")
    assert rocauc.score(LABELS, mapped) == rocauc.score(LABELS, SCORES)


def test_any_byte_is_a_true_label_and_a_broadcast_weight_is_fine():
    flags = (LABELS * RNG.integers(1, 256, len(LABELS))).astype(np.uint8).view(bool)
    assert rocauc.score(flags, flags) == 1
    weighted = rocauc.score(flags, SCORES, sample_weight=np.broadcast_to(2.0, len(flags)))
    assert weighted == pytest.approx(rocauc.score(LABELS, SCORES))


STRINGS = {
    "list": lambda a: a.tolist(),
    "numpy": lambda a: a,
    "numpy strided": lambda a: np.c_[a, a][:, 0],
    "numpy big-endian": lambda a: a.astype(">U9"),
    "object": lambda a: a.astype(object),
    **{
        f"pandas {name}": lambda a, name=name: pd.Series(a, dtype=name)
        for name in ("str", "string", "category")
    },
    "pandas reordered": lambda a: pd.Categorical(a, [*sorted(set(a), reverse=True), "unused"]),
    "polars": pl.Series,
    "polars categorical": lambda a: pl.Series(a, dtype=pl.Categorical),
    "arrow": pa.array,
    "arrow dictionary": lambda a: pa.array(a).dictionary_encode(),
}
if hasattr(np.dtypes, "StringDType"):
    STRINGS["numpy variable width"] = lambda a: a.astype(np.dtypes.StringDType())


@pytest.mark.parametrize("convert", STRINGS.values(), ids=STRINGS)
def test_string_labels(convert):
    names = np.array(["ham", "spam", "ünsure"])
    y_true, groups = convert(names[LABELS]), convert(names[GROUPS])
    expected = every_binary_call(LABELS, SCORES, WEIGHTS, GROUPS)
    np.testing.assert_array_equal(
        every_binary_call(y_true, SCORES, WEIGHTS, groups, pos_label="spam"), expected
    )
    assert rocauc.by_group(LABELS, SCORES, groups).groups.tolist() == names.tolist()
    for labels in (None, names, names.tolist()):
        assert rocauc.multi_class(groups, MATRIX, labels=labels) == rocauc.multi_class(
            GROUPS, MATRIX
        )


MATRICES = {
    "lists": lambda a: a.tolist(),
    "fortran": np.asfortranarray,
    "sliced": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "flipped": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    **{name: lambda a, name=name: a.astype(name) for name in ("f2", "f4", ">f8", "g", "O")},
    "pandas": pd.DataFrame,
    "pandas nullable": lambda a: pd.DataFrame(a).astype("Float64"),
    "polars": pl.DataFrame,
    "polars array": pl.Series,
    "arrow": lambda a: pa.table(dict(zip("abc", a.T, strict=True))),
    "tensor": Tensor,
}


@pytest.mark.parametrize("convert", MATRICES.values(), ids=MATRICES)
def test_matrices(convert):
    def results(convert):
        y_score, indicators = convert(MATRIX), convert(np.eye(3)[GROUPS])
        return [
            rocauc.multi_class(GROUPS, y_score, strategy="ovo"),
            *(
                rocauc.multi_class(GROUPS, y_score, average=a, sample_weight=WEIGHTS)
                for a in ("micro", "weighted")
            ),
            *(
                metrics.roc_auc_score(indicators, y_score, average=a)
                for a in ("micro", "macro", "samples")
            ),
        ]

    assert results(convert) == results(lambda a: a)


EPSILON = np.finfo(np.longdouble).eps


@pytest.mark.parametrize(
    "ascending",
    [
        np.array([2**63 - 2, 2**63 - 1]),
        np.array([2**64 - 2, 2**64 - 1], np.uint64),
        [2**53, 2**53 + 1],
        [2**70, 2**70 + 1],
        [10**400, 10**400 + 1],
        [float(2**53), 2**53 + 1],
        collections.deque([float(2**53), 2**53 + 1]),
        np.array([1, 1 + EPSILON], np.longdouble),
        [Decimal("0.1"), Decimal("0.1000000000000000000001")],
        [Fraction(1, 3), Fraction(10**30 + 1, 3 * 10**30)],
        [-5e-324, 0.0],
        np.array([1, 2], "timedelta64[ns]"),
    ],
    ids=str,
)
def test_close_scores_stay_apart(ascending):
    assert rocauc.score([0, 1], ascending) == 1
    assert len(metrics.precision_recall_curve([0, 1], ascending)[2]) == 2


def test_scores_finer_than_float64_are_refused_only_where_they_would_merge():
    close = [2**70, 2**70 + 1]
    with pytest.raises(ValueError, match="no 64-bit type"):
        rocauc.Roc([0, 1], close)
    with pytest.raises(ValueError, match="no 64-bit type"):
        rocauc.Accumulator().update([0, 1], close)
    assert rocauc.Roc([0, 1], [Fraction(1, 3), Fraction(2, 3)]).at(tp=1).threshold == 2 / 3
    thirds = np.array([[1, 1, 1], [0, 1, 2], [0, 2, 1]], np.longdouble) / 3
    assert rocauc.multi_class([0, 2, 1], thirds) == 1


def test_dates_as_labels_and_groups():
    days = [datetime.date(2020, 1, 1 + int(group)) for group in GROUPS]
    for groups in (days, np.array(days, "datetime64[D]"), pd.Series(pd.to_datetime(days))):
        np.testing.assert_array_equal(
            rocauc.by_group(LABELS, SCORES, groups).auc, rocauc.by_group(LABELS, SCORES, GROUPS).auc
        )


WITH_A_GAP = [
    [0, None, 1],
    pd.Series([0, None, 1], dtype="Int64"),
    pd.Series([False, None, True], dtype="boolean"),
    pd.Series([0, None, 1], dtype="int64[pyarrow]"),
    pd.Series([0, None, 1], dtype="category"),
    pl.Series([0, None, 1]),
    pl.Series([False, None, True]),
    pa.chunked_array([[0], [None, 1]]),
    pa.chunked_array([pa.array([0, None, 1]).dictionary_encode()]),
    pa.table({"a": pa.array([0, None, 1]).dictionary_encode()}),
]


@pytest.mark.parametrize("column", WITH_A_GAP, ids=range(len(WITH_A_GAP)))
@pytest.mark.parametrize("argument", ["y_true", "y_score", "sample_weight", "groups"])
def test_a_missing_value_is_refused(column, argument):
    arguments = {"y_true": [0, 1, 1], "y_score": [1, 2, 3], "groups": [1, 1, 1]} | {
        argument: column
    }
    with pytest.raises(ValueError, match=f"Input {argument} contains NaN".replace("y_score ", "")):
        rocauc.by_group(**arguments)


@pytest.mark.parametrize(
    ("y_true", "y_score", "cause"),
    [
        ([0, 1], [1j, 2], "Complex data not supported"),
        ([0, 1], np.array([1j, 2], object), "Complex data not supported"),
        ([0, 1], [[1], [1, 2]], "y_score cannot be read as an array"),
        ([0, 1], pl.Series([[1], [1, 2]]), "ragged"),
        (pd.Series([[0], [0, 1]]), [1, 2], "ragged"),
        ([0, 1], ["1", "2"], "not compatible with arrays of bytes/strings"),
        ([0, 1], np.zeros((2, 1, 1)), "Found array with dim 3"),
        ([0, 1], np.array(1.0), "one value per row"),
        ([0, 1], iter([1, 2]), "must be an array-like"),
        ([0, 1], np.zeros(2, "f8,f8"), "numeric"),
        ([0, 1], [datetime.date.min, datetime.date.max], "holds date objects"),
        ([0, 1], list(np.ma.array([[1], [2]], mask=[0, 1])), "masked entries"),
        ([b"a", b"b"], [1, 2], "labels represented as bytes"),
        (["a", 1], [1, 2], "no common order"),
        (pd.Series(["a", None], dtype="category"), [1, 2], "y_true contains NaN"),
        (pl.Series(["a", None]), [1, 2], "y_true contains NaN"),
    ],
)
def test_unreadable_input_names_the_cause(y_true, y_score, cause):
    with pytest.raises(ValueError, match=cause):
        rocauc.score(y_true, y_score)


def test_dates_are_refused_where_their_unit_would_be_lost():
    durations = np.array([500, 2000], "timedelta64[ms]")
    for call in (rocauc.Roc, rocauc.Accumulator().update):
        with pytest.raises(ValueError, match="dates or durations"):
            call([0, 1], durations)


def test_numpy_and_python_strings_are_one_kind_of_label():
    y_true, y_score = list(np.array(["a", "b", "a", "b"])), np.eye(3)[[0, 1, 0, 1]]
    assert rocauc.multi_class(y_true, y_score, labels=["a", "b", "c"], strategy="ovo") == 1
    with pytest.raises(ValueError, match="must be ordered"):
        rocauc.multi_class(y_true, y_score, labels=["c", "a", "b"], strategy="ovo")


def test_long_double_group_ids_stay_apart():
    ids = np.longdouble(2) / EPSILON - np.array([1, 1, 2, 2], np.longdouble)
    assert rocauc.by_group([0, 1, 0, 1], [1, 2, 4, 3], ids).auc.tolist() == [0, 1]


def test_arrays_on_a_device_are_copied_to_the_host(monkeypatch):
    class CuPy:
        """Stands in for `cupy.ndarray`, which refuses to be read by NumPy."""

        def __init__(self, values):
            self.get = lambda: np.asarray(values)

        def __array__(self):
            raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    monkeypatch.setitem(sys.modules, "cupy", types.SimpleNamespace(ndarray=CuPy))
    y_score = np.array([0.1, 0.4, 0.35, 0.8])
    for make in (CuPy, lambda values: Tensor(np.asarray(values), device="cuda")):
        for scores in (make(y_score), [*map(make, y_score)], [[make(s)] for s in y_score]):
            assert rocauc.score([0, 0, 1, 1], scores) == 0.75
        assert rocauc.score([0, 0, 1, 1], [deque([make(s)]) for s in y_score]) == 0.75
