"""What a release stored opens with the same values, and damaged bytes are refused."""

import pickle
import zlib
from pathlib import Path

import numpy as np
import pytest
from oracles import outcome

import rocauc
from rocauc import Accumulator

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize(
    ("name", "load", "expected"),
    [
        (
            "v1-exact.bin",
            Accumulator.from_bytes,
            ("Accumulator(pos_label=1, mantissa_bits=None, rows=100)", 0.769),
        ),
        (
            "v1-rounded-weighted.bin",
            Accumulator.from_bytes,
            ("Accumulator(pos_label='spam', mantissa_bits=3, rows=5)", pytest.approx(7 / 15)),
        ),
        (
            "v1-exact.pickle",
            pickle.loads,
            ("Accumulator(pos_label=1, mantissa_bits=None, rows=100)", 0.769),
        ),
    ],
)
def test_stored_samples_still_open(name, load, expected):
    accumulator = load((DATA / name).read_bytes())
    assert (repr(accumulator), accumulator.score()) == expected


def test_damaged_bytes_are_refused():
    data = (DATA / "v1-exact.bin").read_bytes()
    for size in range(len(data)):
        with pytest.raises(ValueError, match="cut short"):
            Accumulator.from_bytes(data[:size])
        with pytest.raises(ValueError, match=r"damaged|not a rocauc|version"):
            Accumulator.from_bytes(data[:size] + bytes([data[size] ^ 4]) + data[size + 1 :])
    with pytest.raises(ValueError, match=r"format version 3.*Upgrade"):
        Accumulator.from_bytes(data[:6] + b"\3\0" + data[8:])


@pytest.mark.parametrize("name", ["v1-exact.bin", "v1-rounded-weighted.bin"])
def test_damage_under_a_valid_checksum_never_panics(name):
    rng, opened = np.random.default_rng(0), 0
    for _ in range(4000):
        body = np.frombuffer((DATA / name).read_bytes()[:-4], np.uint8).copy()
        body[rng.integers(8, len(body), rng.integers(1, 3))] = rng.choice(
            [0, 1, 127, 255, rng.integers(256)]
        )
        read = outcome(
            Accumulator.from_bytes, body.tobytes() + zlib.crc32(body).to_bytes(4, "little")
        )
        calls = [] if read.error else [read.value.bounds, read.value.roc, read.value.to_bytes]
        assert all(
            isinstance(each.error, ValueError | None) for each in [read, *map(outcome, calls)]
        )
        opened += bool(calls)
    assert 100 < opened < 3900


def test_version_1_keeps_its_positive_label_and_bounds_that_hold():
    assert Accumulator.from_bytes((DATA / "v1-labels-1-2.bin").read_bytes()).score() == 0
    rounded = Accumulator.from_bytes((DATA / "v1-rounded.bin").read_bytes())
    low, high = rounded.bounds()
    assert 4 / 9 <= low <= rocauc.score([0, 1] * 3, [0, 0, 1.0, 1.1, 1.2, 3]) <= high <= 7 / 9


@pytest.mark.parametrize("name", ["v1-results.pickle", "v1-results-protocol-0.pickle"])
def test_pickled_results(name):
    results = pickle.loads((DATA / name).read_bytes())
    y_true, a, b = [0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6]
    roc = rocauc.Roc(y_true, a)
    expected = {
        "interval": roc.interval(method="logit"),
        "comparison": rocauc.compare(y_true, a, b, method="delong"),
        "point": roc.at(tpr=1),
    }
    for key, result in expected.items():
        assert type(results[key]) is type(result)
        assert results[key] == pytest.approx(result)
    groups = rocauc.by_group(y_true, a, [*"uvwuvv"])
    for stored in (results["groups"], pickle.loads(pickle.dumps(groups))):
        np.testing.assert_equal(stored._asdict(), groups._asdict())
        assert (len(stored), stored.skipped, stored.mean()) == (3, 1, 1)


def test_pickled_results_with_intervals_and_designs():
    stored = pickle.loads((DATA / "v2-results.pickle").read_bytes())
    rows = np.arange(48)
    y_true = rows % 3 == 0
    a, b = rows * 7 % 23 + 6 * y_true, rows * 5 % 17 + 3 * y_true
    roc, models = rocauc.Roc(y_true, a), {"a": a, "b": b}
    np.testing.assert_equal(stored["roc"].table(), roc.table())
    assert stored["point"] == roc.at(threshold=12)
    assert (
        stored["bootstrap"][:5] == roc.bootstrap(lambda r: r.auc, method="percentile", seed=0)[:5]
    )
    test = rocauc.compare(y_true, a, b, method="delong")
    assert (*stored["comparison"], stored["comparison"].std_error) == pytest.approx(
        (*test, test.std_error)
    )
    assert stored["many"].table()["p_holm"] == pytest.approx([test.p_value])
    assert stored["columns"].roc("b").auc == test.auc_b
    assert stored["classes"].score() == rocauc.score(y_true, a - b)
    for name, found in {
        "groups": rocauc.by_group(y_true, a, {"half": rows % 2}, level=0.9),
        "by_column": rocauc.by_column(y_true, models, level=0.9),
    }.items():
        assert stored[name].table().keys() == found.table().keys()
        assert [*stored[name].low, stored[name].mean()] == pytest.approx([*found.low, found.mean()])
    for name in ("groups", "nested"):
        assert stored[name].mean_interval("uniform").std_error == pytest.approx(
            np.linalg.norm(stored[name].std_error) / 2
        )
    assert stored["spanning"].mean_interval(over="groups").estimate == stored["spanning"].mean()
