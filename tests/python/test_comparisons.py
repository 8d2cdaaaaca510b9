"""The robust tests of a difference, against their definition."""

import numpy as np
import pytest
import scipy.stats
from test_inference import placements

import rocauc


def models(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(rng.integers(40, 400)) < rng.integers(5, 35)
    a = rng.normal(rng.uniform(0, 3) * y)
    return y.astype(int), a, rng.choice([-1, 1], p=[0.2, 0.8]) * a + rng.normal(y) * rng.random()


def defined_bounds(curves, parts, level):
    """`parts` are the independent samples of placements whose means make up the difference."""
    variances, sizes = np.array([(each.var(ddof=1) / len(each), len(each)) for each in parts]).T
    freedom = max(variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum(), sizes.min() - 1)
    welch = scipy.stats.t.ppf((1 + level) / 2, freedom) ** 2 * variances.sum()
    a, b = (curve.interval(level) for curve in curves)
    both = a.std_error * b.std_error
    r = max((a.std_error**2 + b.std_error**2 - variances.sum()) / (2 * both), 0) if both else 0
    down, up = (
        np.sqrt(welch + (1 - r) * max(u * u + v * v - 2 * r * u * v - welch, 0))
        for u, v in [
            (a.estimate - a.low, b.high - b.estimate),
            (a.high - a.estimate, b.estimate - b.low),
        ]
    )
    return np.clip(a.estimate - b.estimate + np.array([-down, up]), -1, 1)


@pytest.mark.parametrize("seed", range(40))
def test_the_robust_bounds(seed):
    (y, a, b), level = models(seed), [0.5, 0.95, 0.999][seed % 3]
    curves, own = (rocauc.Roc(y, a), rocauc.Roc(y, b)), (placements(y, a), placements(y, b))
    paired = rocauc.compare(y, a, b, level=level)
    assert paired[3:5] == pytest.approx(defined_bounds(curves, [*map(np.subtract, *own)], level))
    delong = rocauc.compare(y, a, b, method="delong")
    assert (paired.statistic, paired.std_error) == (delong.statistic, delong.std_error)
    assert paired.p_value >= delong.p_value
    unpaired = rocauc.compare_unpaired(*curves, level=level)
    assert unpaired[3:5] == pytest.approx(defined_bounds(curves, [*own[0], *own[1]], level))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("design", [{}, {"cluster": 3}, {"strata": 2}], ids=str)
def test_the_p_value_is_the_level_at_which_a_bound_reaches_the_margin(seed, design):
    y, a, b = models(seed)
    design = {
        name: np.arange(len(y)) % (len(y) // 3 if size > 2 else 2) for name, size in design.items()
    }
    for level in (0.3, 0.95, 1 - 1e-9):
        test = rocauc.compare(y, a, b, level=level, **design)
        for bound, side in [(test.low, "greater"), (test.high, "less")]:
            if abs(bound) < 1:
                at_bound = rocauc.compare(y, a, b, margin=bound, **design)
                assert at_bound.p_value == pytest.approx(1 - level, rel=1e-6)
                one_sided = rocauc.compare(y, a, b, margin=bound, alternative=side, **design)
                assert one_sided.p_value == pytest.approx((1 - level) / 2, rel=1e-6)


def test_a_p_value_beyond_all_levels():
    y = np.arange(100_000) % 2
    a = np.random.default_rng(0).normal(y)
    assert 0 < rocauc.compare(y, a, -a).p_value <= 2e-100
    assert 0 < rocauc.compare(y[:4], y[:4], 0.001 * y[:4] + [0, 0, 1, 0], margin=-1).p_value < 1


@pytest.mark.parametrize("seed", range(6))
def test_one_auc_against_a_fixed_value(seed):
    y, a, _ = models(seed)
    alone, test = rocauc.interval(y, a), rocauc.compare(y, a, 0.5)
    assert test[:3] == (alone.estimate, 0.5, alone.estimate - 0.5)
    assert test.std_error == pytest.approx(alone.std_error)
    assert test.low <= alone.low - 0.5 + 1e-12
    assert test.high >= alone.high - 0.5 - 1e-12
    delong = rocauc.compare(list(y), a, np.float32(0.5), method="delong", cluster=None)
    assert delong.p_value == pytest.approx(2 * scipy.stats.norm.sf(abs(test.statistic)))


@pytest.mark.parametrize("value", [1.5, -1, np.nan, None, "0.5"])
def test_a_fixed_value_must_be_an_auc(value):
    with pytest.raises(ValueError, match="score_b"):
        rocauc.compare(*models(0)[:2], value)


def test_an_unknown_method_is_refused():
    y, a, b = models(0)
    for call in (
        lambda: rocauc.compare(y, a, b, method="logit"),
        lambda: rocauc.compare_many(y, np.c_[a, b], method="logit"),
        lambda: rocauc.compare_unpaired(rocauc.Roc(y, a), rocauc.Roc(y, b), method="logit"),
    ):
        with pytest.raises(ValueError, match=r"one of 'robust', 'delong'\."):
            call()


@pytest.mark.parametrize("method", ["robust", "delong"])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_a_score_and_its_float32_copy(method, is_clustered):
    rng = np.random.default_rng(0)
    y = (rng.random(400_000) < 0.3).astype(int)
    a, other = rng.normal(y), rng.normal(y)
    options = {"method": method, "cluster": np.arange(len(y)) // 2 if is_clustered else None}
    copy = a.astype(np.float32)
    alone = rocauc.compare(y, a, copy, **options)
    if not is_clustered:
        parts = map(np.subtract, placements(y, a), placements(y, copy))
        assert alone.std_error**2 == pytest.approx(sum(p.var(ddof=1) / len(p) for p in parts))
    assert 0 < alone.p_value < 1
    two = rocauc.compare_many(y, {"a": a, "copy": copy}, **options)
    assert (two.p_value, two.statistic) == pytest.approx((alone.p_value, alone.statistic**2))
    three = rocauc.compare_many(y, {"other": other, "a": a, "copy": copy}, **options)
    assert three.table()["p_value"][2] == pytest.approx(alone.p_value)
    assert three.statistic >= two.statistic


def test_a_comparison_s_dict_has_its_standard_error():
    found = rocauc.compare([0, 0, 0, 1, 1, 1], [1, 2, 5, 3, 4, 6], [2, 1, 3, 4, 5, 6])
    assert found._asdict()["std_error"] == found.std_error > 0
