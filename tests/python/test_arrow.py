"""Every container, chunking, offset and dictionary layout gives the answer of plain arrays."""

import datetime
import pickle
import tracemalloc
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocauc
from rocauc import metrics

WORDS = ["", "a", "a\0", "b", "twelve bytes", "thirteen byte", "fifteen bytes..",
         *("sixteen bytes..." + end for end in ("", "x" * 30, "y")), "é", "🙂"]  # fmt: skip
WORDS.sort()
STRINGS = [pa.string(), pa.large_string()]
BINARIES = [pa.binary(), pa.large_binary()]


class Foreign:
    """A container of a library that rocauc does not know."""

    def __init__(self, chunks):
        self.array = chunks.combine_chunks()

    def __arrow_c_array__(self, requested_schema=None):
        return self.array.__arrow_c_array__()


def in_layout(rng, values, kind, *, encodes=False):
    """In chunks, some empty, each a slice of a longer array with a dictionary of its own."""
    edges = [0, *np.sort(rng.integers(len(values) + 1, size=rng.integers(4))), len(values)]
    index = [pa.int8(), pa.uint8(), pa.int16(), pa.uint32(), pa.int64()][rng.integers(5)]
    chunks = []
    for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
        padding = [values[at] for at in rng.integers(len(values), size=rng.integers(11))]
        whole = pa.array([*padding, *values[start:end], *padding[:2]], kind)
        if encodes:
            whole = whole.dictionary_encode()
            whole = pa.DictionaryArray.from_arrays(whole.indices.cast(index), whole.dictionary)
        chunks.append(whole.slice(len(padding), end - start))
    return pa.chunked_array(chunks)


def in_container(rng, chunks, *, may_be_a_query=False):
    is_dictionary = pa.types.is_dictionary(chunks.type)
    makers = [lambda: chunks, lambda: pa.table({"c": chunks}), lambda: Foreign(chunks)]
    makers.append(lambda: pd.Series(pd.arrays.ArrowExtensionArray(chunks)))
    if not is_dictionary or chunks.type.value_type in STRINGS:
        makers.append(lambda: pl.from_arrow(chunks, rechunk=False))
    if not is_dictionary:
        makers.append(lambda: chunks.to_pylist())
    # DuckDB 1.2 garbles a slice of fixed-size binary as it takes it in.
    if may_be_a_query and not is_dictionary and not pa.types.is_fixed_size_binary(chunks.type):
        makers.append(lambda: duckdb.from_arrow(pa.table({"c": chunks})))
    return makers[rng.integers(len(makers))]()


def as_kind(rng, numbers, kinds):
    """Small whole numbers as values of another type in the same order, and that type."""
    day, zone = datetime.date(2026, 1, 1), datetime.timezone(datetime.timedelta(hours=-3))
    midnight, width = datetime.datetime(2026, 1, 1), int(rng.choice([1, 15, 16, 20]))
    make, kind = {
        "int": (int, [pa.int8(), pa.uint16(), pa.int32(), pa.uint64()][rng.integers(4)]),
        "float": (float, [pa.float32(), pa.float64()][rng.integers(2)]),
        "bool": (bool, pa.bool_()),
        "string": (WORDS.__getitem__, STRINGS[rng.integers(2)]),
        "bytes": (lambda n: b"\xff" + WORDS[n].encode(), BINARIES[rng.integers(2)]),
        "digest": (lambda n: bytes([0] * (width - 1) + [20 * n]), pa.binary(width)),
        "cents": (lambda n: Decimal(n - 5).scaleb(-2), pa.decimal128(9, 2)),
        "fine": (lambda n: Decimal(f"7.{n:030}"), pa.decimal128(38, 30)),
        "huge": (lambda n: Decimal(10**30 + n), pa.decimal128(38, 0)),
        "date": (lambda n: day + datetime.timedelta(n), pa.date32()),
        "zoned": (lambda n: midnight.replace(hour=n, tzinfo=zone), pa.timestamp("us", "UTC")),
        "time": (lambda n: datetime.time(n), pa.time64("us")),
    }[kinds[rng.integers(len(kinds))]]
    return [make(int(n)) for n in numbers], kind


def column(rng, numbers, where, kinds, **options):
    values, kind = as_kind(rng, numbers, kinds)
    gaps = [
        None if not keep and rng.random() < 0.5 else v
        for v, keep in zip(values, where, strict=True)
    ]
    encodes = rng.random() < 0.3 and kind != pa.bool_()
    return in_container(rng, in_layout(rng, gaps, kind, encodes=encodes), **options), values


@pytest.mark.parametrize("seed", range(150))
def test_columns_in_any_layout(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([9, 70, 700]))
    y_true, y_score, ids = rng.integers(2, size=rows), *rng.integers(12, size=(2, rows))
    weights, where = rng.integers(1, 4, size=rows), rng.random(rows) < rng.choice([0.7, 1])
    y_true[:2], where[:2] = [0, 1], True
    # A call takes only one query.
    first, second, third = ({"may_be_a_query": seed % 3 == turn} for turn in range(3))
    labels, names = column(rng, y_true, where, ["int", "float", "bool", "string"], **first)
    scores, _ = column(rng, y_score, where, ["int", "float", "cents", "fine", "huge"], **second)
    kinds = ["int", "string", "bytes", "digest", "huge", "date", "zoned", "time"]
    keys, values = column(rng, ids, where, kinds, **third)
    options = {
        "pos_label": names[1],
        "sample_weight": column(rng, weights, where, ["int", "float"])[0],
        "where": in_container(rng, in_layout(rng, where.tolist(), pa.bool_())),
    }
    plain, weighted = (y_true[where], y_score[where]), {"sample_weight": weights[where]}
    assert rocauc.score(labels, scores, **options) == rocauc.score(*plain, **weighted)
    got = rocauc.by_group(labels, scores, keys, **options)
    expected = rocauc.by_group(*plain, ids[where], **weighted)
    np.testing.assert_equal([row[1:] for row in got], [row[1:] for row in expected])
    assert got.groups.tolist() == sorted({v for v, keep in zip(values, where, strict=True) if keep})
    if not where.all():
        with pytest.raises(ValueError, match="contains NaN"):
            rocauc.score(
                y_true,
                in_container(rng, in_layout(rng, [None, *y_score[1:]], pa.int64())),
                where=where,
            )


@pytest.mark.parametrize("seed", range(40))
def test_lists_of_probabilities_in_any_layout(seed):
    rng = np.random.default_rng(seed)
    y_true, y_score = np.arange(90) % 3, rng.dirichlet(np.ones(3), size=90)
    where = rng.random(90) < rng.choice([0.7, 1])
    kind = [pa.list_(pa.float64(), 3), pa.list_(pa.float64()), pa.large_list(pa.float64())][
        seed % 3
    ]
    flaws = [None, [0.5, None, 0.5], [np.nan] * 3] + [[], [1.0] * 5] * (seed % 3 > 0)
    rows = [
        r if keep else flaws[rng.integers(len(flaws))]
        for r, keep in zip(y_score.tolist(), where, strict=True)
    ]
    lists = in_layout(rng, rows, kind)
    for strategy in ("ovr", "ovo"):
        expected = rocauc.multi_class(y_true[where], y_score[where], strategy=strategy)
        for container in (lists, pl.from_arrow(lists.combine_chunks()), pa.table({"p": lists})):
            assert rocauc.multi_class(y_true, container, where=where, strategy=strategy) == expected


@pytest.mark.parametrize(
    ("y_score", "text"),
    [
        (pa.array([[0.5, 0.5, 0], None], pa.list_(pa.float64(), 3)), "contains NaN"),
        (pa.array([[0.5, 0.5, 0], [0.5, None, 0.5]]), "contains NaN"),
        (pa.array([[0.5, 0.5, 0], None]), "contains NaN"),
        (pa.array([[0.5, 0.5, 0], [0.5, 0.5]]), "ragged"),
        (pa.array([{"a": 1, "b": 0, "c": 0}, None]), "In column 'a': Input contains NaN"),
        (pa.table({"a": [1, 0], "b": [0, None], "c": [0, 1]}), "In column 'b': Input contains NaN"),
        (pa.DictionaryArray.from_arrays([0, 1], [1.0, None]), "contains NaN"),
        (pa.array([None, None]), "contains NaN"),
        (pa.array([[[1]], [[2]]]), "lists of lists"),
        (pa.array([b"a", b"b"]), "arrays of bytes/strings"),
        (pa.array([[(1, 2)], []], pa.map_(pa.int8(), pa.int8())), "Arrow's type Map"),
    ],
)
def test_nulls_at_any_depth_and_other_types_are_refused(y_score, text):
    with pytest.raises(ValueError, match=text):
        rocauc.multi_class([0, 1], y_score, labels=[0, 1, 2])


@pytest.mark.parametrize(
    "kind", [pa.decimal128(20, 6), pa.decimal128(38, 18), pa.decimal256(70, 40)]
)
def test_decimals_are_quoted_as_python_s_are(kind):
    values = [Decimal(text) for text in ("0.1", "-2.5", "0.30", "123456.789012", "0")]
    y_true, column = [0, 1, 1, 0, 1], pa.array(values, kind)
    np.testing.assert_equal(rocauc.Roc(y_true, column).table(), rocauc.Roc(y_true, values).table())
    accumulator = rocauc.Accumulator()
    accumulator.update(y_true, column)
    assert accumulator.score() == rocauc.score(y_true, values)


def test_decimals_that_are_finer_than_floats():
    close = pa.array([Decimal("0.1"), Decimal("0.100000000000000001")], pa.decimal128(38, 18))
    assert rocauc.score([0, 1], close) == 1
    assert metrics.roc_curve([0, 1], close)[2].tolist() == [np.inf, 0.1, 0.1]
    table = pa.table({"a": close, "b": close[::-1]})
    assert metrics.roc_auc_score(np.eye(2)[::-1], table, average="micro") == 1
    with pytest.raises(ValueError, match="keeps apart"):
        rocauc.Roc([0, 1], close)
    with pytest.raises(ValueError, match="holds exactly"):
        rocauc.Accumulator().update([0, 1], close)
    seventeen_digits = pa.array([Decimal(repr(0.1 + 0.2)), Decimal(1)], pa.decimal128(38, 18))
    assert rocauc.Roc([0, 1], seventeen_digits).table()["threshold"][2] == 0.1 + 0.2


@pytest.mark.parametrize("name", ["Int128", "UInt128"])
def test_integers_of_128_bits(name):
    if not hasattr(pl, name):
        pytest.skip(f"this polars has no {name}")
    top = 2**127 - 1 if name == "Int128" else 2**128 - 1
    ids = pl.Series("id", [str(top), str(top - 1), "3", str(top)]).cast(getattr(pl, name))
    assert rocauc.score([1, 0, 0, 1], ids) == 1
    assert rocauc.by_group([1, 0, 0, 0], [2, 0, 0, 1], ids).table()["id"] == [3, top - 1, top]


def test_unused_categories_are_never_read():
    class Unreadable(str):
        def __hash__(self):
            assert not is_read_by_rocauc
            return super().__hash__()

    is_read_by_rocauc = False
    categories = pd.Index(["no", "yes", *(Unreadable(i) for i in range(100))], dtype=object)
    y_true = pd.Categorical.from_codes([0, 1, 1], categories)
    is_read_by_rocauc = True
    assert rocauc.score([0, 1, 1], y_true.as_ordered()) == 1
    assert rocauc.score(y_true, [1, 2, 3], pos_label="yes") == 1
    broken = pa.Array.from_buffers(pa.string(), 3, pa.array([b"no", b"yes", b"\xff"]).buffers())
    assert (
        rocauc.score(pa.DictionaryArray.from_arrays([0, 1], broken), [1, 2], pos_label="yes") == 1
    )


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_columns_are_not_copied_and_strings_make_no_object_for_a_row():
    rows = 200_000
    y_true, y_score = np.arange(rows) % 2, np.random.default_rng(0).random(rows)
    chunks = [pa.chunked_array(np.array_split(each, 7)) for each in (y_true, y_score)]
    where, words = y_score > 0.1, pa.array(np.array(["no", "yes"])[y_true])
    assert peak_bytes(lambda: rocauc.score(*chunks, where=where)) < rows // 4
    assert peak_bytes(lambda: rocauc.score(words, y_score, pos_label="yes")) < 2 * rows
    ids = ["x" * 2000, *map(str, range(19_999))]
    assert peak_bytes(lambda: rocauc.by_group(y_true[:20_000], y_score[:20_000], ids)) < 2e6


@pytest.mark.parametrize(
    "keys",
    [
        pd.date_range("2026-03-28", periods=3, tz="Europe/Paris"),
        pd.period_range("2026-01", periods=3, freq="M"),
        pd.interval_range(0, 3),
        pd.CategoricalIndex(pd.interval_range(0, 3)),
        pd.CategoricalIndex(pd.date_range("2026-03-28", periods=3, tz="Asia/Tokyo")),
        pd.CategoricalIndex([3, 5, 9], categories=[9, 7, 5, 3]),
        pd.Index([3, 5, 2**60], dtype="Int64"),
        pd.to_timedelta([1, 2, 3], unit="h"),
    ],
    ids=lambda keys: str(keys.dtype),
)
def test_pandas_types_as_keys(keys):
    series = pd.Series(keys.take([2, 0, 2, 0, 1, 1]), name="key")
    series = series.where(np.arange(6) != 5)
    rows = [0, 0, 1, 1, 1, 0], [1, 4, 2, 3, 5, 6]
    groups = rocauc.by_group(*rows, series, where=series.notna())
    frame = pd.DataFrame(pickle.loads(pickle.dumps(groups)).table())
    assert frame["key"].tolist() == keys.tolist()
    np.testing.assert_equal(frame["auc"].to_numpy(), [0, np.nan, 1])
    assert pl.DataFrame(groups.table()).shape == (3, 4)
    with pytest.raises(ValueError, match="groups contains NaN"):
        rocauc.by_group(*rows, series)


def test_uuids_are_ids_but_no_labels():
    rng = np.random.default_rng(0)
    y_true, y_score, ids = np.arange(3000) % 2, rng.random(3000), np.arange(3000) // 7
    distinct = sorted(rng.bytes(16) for _ in range(ids[-1] + 1))
    uuids = pa.array([distinct[at] for at in ids], pa.binary(16))
    if hasattr(pa, "uuid"):
        uuids = pa.ExtensionArray.from_storage(pa.uuid(), uuids)
    expected = rocauc.interval(y_true, y_score, cluster=ids)
    assert rocauc.interval(y_true, y_score, cluster=uuids) == expected
    table = rocauc.by_group(y_true, y_score, uuids).table()
    for frame in (pl.DataFrame(table), pd.DataFrame(table)):
        assert list(frame["group"]) == distinct
    with pytest.raises(ValueError, match="labels represented as bytes"):
        rocauc.score(uuids[:14], y_score[:14], pos_label=distinct[1])


@pytest.mark.parametrize("start", [0, 1, 8, 11])
def test_slices_of_polars_columns_with_nulls(start):
    rng = np.random.default_rng(start)
    y_true, y_score = np.arange(90) % 3, rng.dirichlet(np.ones(3), size=90)
    is_null, where = np.arange(90) % 7 == 3, np.arange(start, 90) % 7 != 3
    expected = rocauc.multi_class(y_true[start:][where], y_score[start:][where])
    masked = pa.StructArray.from_arrays([*y_score.T], [*"abc"], mask=pa.array(is_null))
    columns = [pl.from_arrow(masked)] + [
        pl.select(pl.when(pl.Series(~is_null)).then(whole)).to_series()
        for whole in (pl.Series(y_score), pl.DataFrame(y_score).to_struct())
    ]
    for column in columns:
        assert rocauc.multi_class(y_true[start:], column[start:], where=where) == expected
        with pytest.raises(ValueError, match="contains NaN"):
            rocauc.multi_class(y_true[start:], column[start:])
    digests = [bytes([row]) * 20 for row in range(90)]
    keys = pl.from_arrow(pa.array(digests, pa.binary(20))[start:], rechunk=False)
    groups = rocauc.by_group(y_true[start:] > 0, y_score[start:, 0], keys).groups
    assert groups.tolist() == digests[start:]


def test_polars_keys_keep_their_names_and_types():
    moments = pl.Series([datetime.datetime(2026, 3, 29, hour) for hour in (23, 5, 23, 5)])
    keys = pl.DataFrame(
        {
            "zoned": moments.dt.replace_time_zone("Europe/Paris"),
            "naive": moments,
            "date": moments.dt.date(),
            "time": moments.dt.time(),
            "word": ["b", "a", "b", "a"],
            "flag": [True, False, True, False],
            "small": pl.Series([2, 1, 2, 1], dtype=pl.Int8),
        }
    )
    table = pl.DataFrame(rocauc.by_group([0, 0, 1, 1], [1, 4, 2, 3], keys).table())
    assert table[keys.columns].equals(keys[[1, 0]])
    assert table[keys.columns].schema == keys.schema


class Stream:
    """A stream of a library that rocauc does not know, which may therefore be a query."""

    def __init__(self, table):
        self.table = table

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__()


@pytest.mark.parametrize("source", ["t", "t using sample 90", "t order by random() limit 90"])
def test_two_queries_are_refused_and_one_is_read_once(source):
    database = duckdb.connect()
    database.sql("create table t as select range % 2 y, range % 2 + random() s from range(100)")
    query = database.sql(f"from {source}")
    y_true, y_score, plain = query.select("y"), query.select("s"), np.arange(len(query)) % 2
    for call in (
        lambda: rocauc.score(y_true, y_score),
        lambda: rocauc.score(plain, y_score, sample_weight=y_score),
        lambda: rocauc.by_column(plain, {"a": y_score, "b": y_score}),
        lambda: rocauc.by_group(plain, y_score, y_true),
        lambda: rocauc.Accumulator().update(y_true, y_score),
        lambda: metrics.roc_curve(y_true, Stream(pa.table({"s": plain}))),
        lambda: rocauc.score(y_true, pa.table({"s": plain}).to_reader()),
    ):
        with pytest.raises(ValueError, match="may each run a query") as caught:
            call()
        assert "`table = pyarrow.table(query)`" in caught.value.__notes__[0]
    table = pa.table(query)
    assert rocauc.score(table["y"], table["s"]) == 1
    assert (
        rocauc.score(table.select(["y"]), table.select(["s"]).combine_chunks().to_batches()[0]) == 1
    )
    assert rocauc.score([0, 1], Stream(pa.table({"s": [1, 2]}))) == 1
    classes = database.sql("from range(3)")
    assert rocauc.multi_class(classes, np.eye(3), labels=classes) == 1


def as_extension(name, storage, metadata=""):
    """A table of one column, as a library that has the extension type would export it."""
    keys = {"ARROW:extension:name": name, "ARROW:extension:metadata": metadata}
    return pa.table([storage], pa.schema([pa.field("c", storage.type, metadata=keys)]))


class Grade(pa.ExtensionType):
    def __init__(self):
        super().__init__(pa.int8(), "school.grade")

    def __arrow_ext_serialize__(self):
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type, serialized):
        return cls()


def test_any_byte_but_zero_is_true_in_a_bool8():
    flags = as_extension("arrow.bool8", pa.array([0, -1, 0, 7], pa.int8()))
    assert rocauc.score([0, 1, 0, 1], flags) == 1
    assert rocauc.score(flags, [1, 2, 1, 2]) == 1
    assert rocauc.by_group([0, 0, 1, 1], [1, 4, 2, 3], flags).groups.tolist() == [False, True]
    assert rocauc.score([1, 0, 0, 1], [0, 1, 9, 2], where=flags) == 1


def test_an_unknown_extension_type_is_refused_at_any_depth():
    grades = pa.ExtensionArray.from_storage(Grade(), pa.array([1, 2], pa.int8()))
    for column in (
        grades,
        pa.table({"a": grades, "b": [1, 2]}),
        pa.ListArray.from_arrays([0, 1, 2], grades),
        pa.table({"a": pa.DictionaryArray.from_arrays([0, 1], grades)}),
        pd.Series(pd.arrays.ArrowExtensionArray(grades)),
        as_extension("school.grade", pa.array([{"a": 1}, {"a": 2}])),
    ):
        with pytest.raises(ValueError, match=r"extension type school\.grade"):
            rocauc.by_column([0, 1], column)


def test_periods_that_come_through_arrow():
    months = pd.PeriodIndex(["2026-02", "2025-12", "2026-02", "2025-12"], freq="M")
    column = pa.array(months.array)
    assert rocauc.score([1, 0, 1, 0], column) == 1
    for keys in (column, pa.DictionaryArray.from_arrays([0, 1, 2, 3], column)):
        assert rocauc.by_group([0, 0, 1, 1], [1, 4, 2, 3], keys).groups.tolist() == [*months[1:3]]
    with pytest.raises(ValueError, match="holds dates"):
        rocauc.score([0, 1, 0, 1], [1, 2, 3, 4], sample_weight=column)


@pytest.mark.parametrize(
    ("kind", "ascending"),
    [
        ("hugeint", [-(2**100), -1, 255, 256, 2**100]),
        ("hugeint", [-256, -1, 1, 255, 256]),
        ("uhugeint", [1, 255, 256, 2**127 - 1, 2**127]),
        (
            "timetz",
            [*map(datetime.time.fromisoformat, ["01:00+09", "12:00+02", "11:00+00", "09:00-05"])],
        ),
        ("boolean", [False, True]),
    ],
)
def test_duckdb_types_that_arrow_lacks(kind, ascending):
    database = duckdb.connect(config={"arrow_lossless_conversion": True})
    rows = ", ".join(f"('{value}'::{kind})" for value in ascending)
    column = pa.table(database.sql(f"values (null::{kind}), {rows}, {rows}"))
    y_true, where = np.arange(len(column)) > len(ascending), np.arange(len(column)) > 0
    assert rocauc.by_group(y_true, y_true, column, where=where).groups.tolist() == ascending
    for cut in range(1, len(ascending)):
        assert rocauc.score(np.arange(len(ascending)) >= cut, column[1:][: len(ascending)]) == 1


@pytest.mark.parametrize(
    "ascending", ["'12:00:00+05'::timetz, '10:00:00+00'", f"1::uhugeint, '{2**128 - 1}'"]
)
def test_a_duckdb_export_that_would_change_the_order_is_refused(ascending):
    database, query = duckdb.connect(), f"select unnest([{ascending}])"
    with pytest.raises(ValueError, match="default export changes the values") as raised:
        rocauc.score([0, 1], database.sql(query))
    database.sql(str(raised.value).split("`")[1])
    assert rocauc.score([0, 1], database.sql(query)) == 1


def test_the_view_of_arrow_s_memory_is_read_only():
    column = rocauc._core.ArrowColumn.from_arrays([pa.array([1.0]).__arrow_c_array__()])
    _, [view] = column.numbers()
    with pytest.raises(ValueError, match="read-only"):
        view[0] = 1


def test_polars_lists_of_bytes_are_refused():
    lists = pa.array([[b"a", b"b"], [b"c", b"d"]], pa.large_list(pa.large_binary()))
    with pytest.raises(ValueError, match="lists of bytes"):
        rocauc.by_group([0, 1], [1, 2], pl.from_arrow(lists, rechunk=False))
    assert rocauc.by_group([0, 1], [1, 2], lists).groups.tolist() == [(b"a", b"b"), (b"c", b"d")]


def test_a_stream_that_fails():
    def batches():
        yield pa.record_batch([[1]], names=["s"])
        raise OSError("the disk is gone")

    reader = pa.RecordBatchReader.from_batches(pa.schema({"s": pa.int64()}), batches())
    with pytest.raises(ValueError, match=r"y_score cannot be read.*the disk is gone"):
        rocauc.score([0, 1], reader)


@pytest.mark.parametrize(
    "keys",
    [
        [Decimal("12345678901234567.01"), Decimal("12345678901234567.02")],
        [10**20, 10**21],
        [datetime.datetime(year, 12, 31, 23, 59, tzinfo=datetime.UTC) for year in (2026, 9999)],
    ],
    ids=range(3),
)
def test_keys_at_the_limits_of_their_types_stay_apart(keys):
    if isinstance(keys[0], datetime.datetime):
        containers = [
            pa.array(keys * 2, pa.timestamp("s", zone)) for zone in ("Asia/Tokyo", "No/Such")
        ]
    else:
        containers = [keys * 2, pa.array([*map(Decimal, keys * 2)])]
        assert [*map(str, rocauc.by_group([0, 1], [1, 2], containers[1][:2]).groups)] == [
            *map(str, keys)
        ]
    for groups in containers:
        assert rocauc.by_group([0, 0, 1, 1], [1, 4, 2, 3], groups).auc.tolist() == [1, 0]


def test_nested_and_empty_columns_of_tables():
    y_true, where = [0, 1, 1], np.array([[False, False], [True, False], [True, False]])
    empty = rocauc.by_column(
        [0, 0, 1], pl.DataFrame({"a": [1, 2, 3], "b": [None] * 3}), where=where
    )
    np.testing.assert_equal(empty.auc, [1, np.nan])
    lists = pl.Series("k", [[1, 2], [1, 2], [3, 4]])
    assert rocauc.by_group(y_true, [1, 2, 3], lists).groups.tolist() == [(1, 2), (3, 4)]
    ragged = pa.array([[9], [1, 5], [2, 4]])
    assert rocauc.by_column([1, 0, 1], ragged, where=where[:, [0, 0]]).auc.tolist() == [1, 0]
    structs = pa.table({"s": [{"ascending": v, "descending": -v} for v in range(3)]})
    assert rocauc.by_column(y_true, structs).auc.tolist() == [1, 0]
