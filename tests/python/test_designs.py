"""Variances under weights, clusters and strata, against their definitions."""

import itertools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.special
import scipy.stats

import rocauc

UNDEFINED = rocauc.UndefinedMetricWarning
pytestmark = pytest.mark.filterwarnings("ignore:The weights leave a class")
DESIGNS = [
    names
    for size in range(4)
    for names in itertools.combinations(("sample_weight", "cluster", "strata"), size)
]


def terms(y, scores, weights):
    """The AUC, and each row's weighted influence on it, from every pair."""
    wins = (np.sign(scores[y][:, None] - scores[~y]) + 1) / 2
    own, other = weights[y] / weights[y].sum(), weights[~y] / weights[~y].sum()
    auc, z = own @ wins @ other, np.empty(len(y))
    z[y], z[~y] = own * (wins @ other - auc), other * (own @ wins - auc)
    return auc, z


def covariance(z, classes, design):
    rows = len(classes)
    strata = design.get("strata", np.zeros(rows) if "cluster" in design else classes)
    sums = pd.DataFrame(np.reshape(z, (rows, -1)))
    sums = sums.groupby([strata, design.get("cluster", np.arange(rows))]).sum()
    return sum(len(own) * own.cov().to_numpy() for _, own in sums.groupby(level=0))


def study(seed, names, rows=240):
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < 0.35
    models = rng.normal(y[:, None] * [1, 0.8, 0.5]).round(seed % 3)
    every = {
        "sample_weight": rng.lognormal(size=rows) * (rng.random(rows) > 0.05),
        "cluster": rng.integers(30, size=rows) * [1, 10**12][seed % 2] - 7,
        "strata": rng.integers(3, size=rows),
    }
    design = {name: every[name] for name in names} | {"weights_are": "sampling"}
    return y, models, design, design.get("sample_weight", np.ones(rows))


def rows_of(design, kept):
    return {n: each if n == "weights_are" else each[kept] for n, each in design.items()}


@pytest.mark.parametrize("names", DESIGNS)
@pytest.mark.parametrize(("seed", "rows"), [(0, 240), (1, 240), (2, 2500)])
def test_variances_are_those_of_the_definition(names, seed, rows):
    y, models, design, weights = study(seed, names, rows)
    aucs, z = map(np.array, zip(*(terms(y, each, weights) for each in models.T), strict=True))
    expected = covariance(z.T, y, design)
    one = rocauc.interval(y, models[:, 0], **design)
    assert (one.estimate, one.std_error**2) == pytest.approx((aucs[0], expected[0, 0]), rel=1e-10)
    test = rocauc.compare(y, models[:, 0], models[:, 1], **design)
    assert test.std_error**2 == pytest.approx([1, -1, 0] @ expected @ [1, -1, 0], rel=1e-10)
    many = rocauc.compare_many(y, models, **design)
    np.testing.assert_allclose(many.covariance, expected, rtol=1e-9)
    contrasts = np.array([[1, -1, 0], [1, 0, -1]])
    gaps = contrasts @ aucs
    statistic = gaps @ np.linalg.solve(contrasts @ expected @ contrasts.T, gaps)
    assert many.statistic == pytest.approx(statistic)
    assert many.p_value == many.table()["p_holm"].min()
    if "cluster" not in design:
        delong = rocauc.compare_many(y, models, method="delong", **design)
        assert delong.p_value == pytest.approx(scipy.stats.chi2.sf(statistic, 2))
    pair = {name: column[0] for name, column in many.table().items()}
    assert [pair[name] for name in ("difference", "low", "high", "p_value")] == pytest.approx(
        [test.difference, test.low, test.high, test.p_value]
    )


@pytest.mark.parametrize("digits", [1, 9])
def test_large_inputs_and_threads(digits):
    rng = np.random.default_rng(0)
    y, weights = rng.random(300_000) < 0.002, rng.lognormal(size=300_000)
    scores, cluster = rng.normal(y).round(digits), rng.integers(5000, size=len(y))
    design = {"sample_weight": weights, "weights_are": "sampling", "cluster": cluster}
    shares = np.empty(len(y))
    for own, sign in ((y, 1), (~y, -1)):
        order = np.argsort(others := sign * scores[~own])
        below = np.r_[0, weights[~own][order].cumsum()] / weights[~own].sum()
        ends = [others[order].searchsorted(sign * scores[own], side) for side in ("left", "right")]
        shares[own] = (below[ends[0]] + below[ends[1]]) / 2
    z = weights * (shares - np.average(shares[y], weights=weights[y]))
    z /= np.where(y, weights[y].sum(), weights[~y].sum())
    found = rocauc.interval(y, scores, **design)
    assert found.std_error**2 == pytest.approx(covariance(z, y, design)[0, 0], rel=1e-9)
    assert rocauc.interval(y, scores, **design, threads=2) == found


@pytest.mark.parametrize("names", [(), ("cluster",), ("strata",), ("cluster", "strata")])
def test_counts_equal_repeated_rows(names):
    y, models, design, _ = study(4, names)
    counts, classes = np.random.default_rng(0).integers(4, size=len(y)), np.arange(len(y)) % 3
    repeated = np.arange(len(y)).repeat(counts)
    counted = design | {"sample_weight": counts, "weights_are": "counts"}
    calls = [
        lambda at, d: rocauc.interval(y[at], models[at, 0], **d)[:4],
        lambda at, d: rocauc.compare(y[at], models[at, 0], models[at, 1], **d),
        lambda at, d: rocauc.compare_many(y[at], models[at], **d).p_value,
        lambda at, d: rocauc.by_column(y[at], models[at], level=0.9, **d).low,
        lambda at, d: rocauc.multi_class_interval(classes[at], models[at], from_logits=True, **d)[
            :4
        ],
    ]
    for call in calls:
        assert call(slice(None), counted) == pytest.approx(
            call(repeated, rows_of(design, repeated))
        )


@pytest.mark.parametrize("scale", [1e-300, 7, 1e300])
def test_only_the_ratios_of_sampling_weights_matter(scale):
    y, models, design, weights = study(1, ("sample_weight", "cluster"))
    scaled = rocauc.interval(y, models[:, 0], **design | {"sample_weight": weights * scale})
    assert scaled[:4] == pytest.approx(rocauc.interval(y, models[:, 0], **design)[:4])
    equal = rocauc.interval(y, models[:, 0], sample_weight=y * 0.0 + scale, weights_are="sampling")
    assert equal[:4] == pytest.approx(rocauc.Roc(y, models[:, 0]).interval()[:4])


@pytest.mark.parametrize("names", [("sample_weight",), ("sample_weight", "cluster")])
def test_one_class_may_weigh_next_to_nothing(names):
    y, models, design, weights = study(1, names)
    light = design | {"sample_weight": weights * np.where(y, 1e-200, 1)}
    expected = rocauc.interval(y, models[:, 0], **design)
    assert rocauc.interval(y, models[:, 0], **light)[:4] == pytest.approx(expected[:4])
    with pytest.raises(ValueError, match="more than float64 holds"):
        rocauc.interval(y, models[:, 0], **design | {"sample_weight": np.where(y, 1e-315, 1)})


@pytest.mark.parametrize("names", [(), ("cluster", "strata"), ("sample_weight", "cluster")])
@pytest.mark.parametrize("strategy", ["ovr", "ovo"])
@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_an_average_s_terms_are_its_slopes_in_the_rows_weights(names, strategy, average):
    if strategy == "ovo":
        names = [name for name in names if name != "sample_weight"]
    _, logits, design, weights = study(2, names, 120)
    classes = np.random.default_rng(0).choice(3, len(logits), p=[0.5, 0.3, 0.2])
    scores = scipy.special.softmax(logits + np.diag([2, 1, 0])[classes], 1)

    def mean(weights):
        sizes, aucs, shares = np.bincount(classes, weights), [], []
        for own, other in itertools.permutations(range(3), 2):
            kept = np.isin(classes, [own, other]) | (strategy == "ovr")
            aucs.append(terms(classes[kept] == own, scores[kept, own], weights[kept])[0])
            shares.append(sizes[own] + sizes[other] * (strategy == "ovo"))
        return np.average(aucs, weights=shares if average == "weighted" else None)

    z = [(mean(weights * (1 + by)) - mean(weights * (1 - by))) / 2e-4 for by in np.eye(120) * 1e-4]
    options = {"strategy": strategy, "average": average, **design}
    found = rocauc.multi_class_interval(classes, scores, **options)
    expected = mean(weights), covariance(z, 0 * classes, design)[0, 0]
    assert (found.estimate, found.std_error**2) == pytest.approx(expected, rel=1e-7)
    if not names:
        fixed = rocauc.multi_class_interval(classes, scores, strata=classes, **options)
        assert fixed.std_error**2 == pytest.approx(covariance(z, classes, {})[0, 0], rel=1e-7)


def group_terms(y, scores, weights, groups):
    """For each group, every row's term in its AUC: 0 for the rows of other groups."""
    z = np.zeros((len(y), groups.max() + 1))
    for at, own in enumerate(groups == np.arange(z.shape[1])[:, None]):
        z[own, at] = terms(y[own], scores[own], weights[own])[1]
    return z


def variance_of_mean(y, scores, weights, groups, weighting, design):
    """The variance of a mean over the domains of a survey."""
    z = group_terms(y, scores, weights, groups)
    members = groups == np.arange(z.shape[1])[:, None]
    aucs = np.array([terms(y[own], scores[own], weights[own])[0] for own in members])

    def shares(weights):
        positives, negatives = members @ (weights * y), members @ (weights * ~y)
        sizes = {"rows": positives + negatives, "positives": positives, "uniform": 0 * aucs + 1}
        size = sizes.get(weighting, positives * negatives)
        return size / size.sum()

    rows = pd.DataFrame({"weight": weights, "class": y, "group": groups, "strata": 0})
    rows["cluster"] = design.get("cluster", np.arange(len(y)))
    rows["strata"] = design.get("strata", 0)

    def leverage(*keys):
        total = lambda *keys: rows.groupby([*keys]).weight.transform("sum")  # noqa: E731
        return (total(*keys, "strata", "cluster") / total(*keys)).to_numpy()

    overall, within = leverage("class"), leverage("class", "group")
    is_lone = within == 1
    jackknifed = z @ shares(weights) * (1 - overall) / np.where(is_lone, 1, 1 - within)
    # The mean's derivative in each row's log weight, with the AUCs held still.
    moved = [shares(weights * (1 + 1e-7 * row)) for row in np.eye(len(y))]
    by_shares = (moved - shares(weights)) @ aucs / 1e-7
    distance = (shares(weights) * (aucs - shares(weights) @ aucs))[groups]
    z = jackknifed + np.where(np.isin(groups, groups[is_lone]), is_lone * distance, by_shares)
    # Without strata, the clusters' sums are taken about zero and not about their mean.
    off_centre = 0 if "strata" in design else z.sum() ** 2 / (rows.cluster.nunique() - 1)
    return covariance(z, y, design)[0, 0] + off_centre


@pytest.mark.parametrize("names", DESIGNS)
def test_columns_and_independent_groups_have_the_intervals_of_their_rows(names):
    y, models, design, _ = study(2, names, 900)
    fold, kept = np.arange(len(y)) % 3, np.arange(len(y)) % 7 > 0
    groups = rocauc.by_group(y, models[:, 0], fold, level=0.9, where=kept, **design).table()
    columns = rocauc.by_column(y, models, level=0.9, where=kept, **design).table()
    for at in range(3):
        cases = [(columns, at, kept), (groups, 0, kept & (fold == at))]
        for table, column, rows in cases[: 1 if {"cluster", "strata"} & {*names} else 2]:
            own = rocauc.interval(y[rows], models[rows, column], level=0.9, **rows_of(design, rows))
            found = [table[name][at] for name in ("auc", "low", "high", "std_error")]
            assert found == pytest.approx(own[:4])


@pytest.mark.parametrize("names", [each for each in DESIGNS if {"cluster", "strata"} & {*each}])
@pytest.mark.parametrize("weighting", ["rows", "uniform", "positives", "pairs"])
def test_groups_are_the_domains_of_a_survey(names, weighting):
    y, models, design, weights = study(2, names, 300)
    groups = np.random.default_rng(0).choice(3, len(y), p=[0.6, 0.3, 0.1])
    if "strata" in design:
        # The smallest group then has one row, and so one cluster, in this stratum.
        groups[np.flatnonzero((groups == 2) & (design["strata"] == 0))[1:]] = 0
    found = pickle.loads(
        pickle.dumps(rocauc.by_group(y, models[:, 0], groups, level=0.9, **design))
    )
    expected = covariance(group_terms(y, models[:, 0], weights, groups), y, design)
    np.testing.assert_allclose(found.std_error**2, expected.diagonal(), rtol=1e-9)
    for at in range(3):
        zeroed = design | {"sample_weight": weights * (groups == at)}
        alone = rocauc.interval(y, models[:, 0], level=0.9, **zeroed)
        assert (found.low[at], found.high[at]) == pytest.approx(alone[1:3])
    expected = variance_of_mean(y, models[:, 0], weights, groups, weighting, design)
    assert found.mean_interval(weighting).std_error ** 2 == pytest.approx(expected)


@pytest.mark.parametrize("names", [("cluster",), ("strata",), ("cluster", "strata")])
def test_the_domains_of_counts_are_those_of_repeated_rows(names):
    y, models, design, _ = study(4, names)
    counts, groups = np.random.default_rng(0).integers(4, size=len(y)), np.arange(len(y)) % 3

    def found(at, design):
        each = rocauc.by_group(y[at], models[at, 0], groups[at], level=0.9, **design)
        return [*each.low, *each.mean_interval()[:4], *each.mean_interval(over="groups")[:4]]

    repeated = np.arange(len(y)).repeat(counts)
    counted = found(slice(None), design | {"sample_weight": counts, "weights_are": "counts"})
    assert counted == pytest.approx(found(repeated, rows_of(design, repeated)))


def test_readers_who_agree_add_nothing_to_one():
    y, models, _, _ = study(2, ())
    reader, case = np.indices((5, len(y))).reshape(2, -1)
    found = rocauc.by_group(y[case], models[case, 0], reader, level=0.95, cluster=case)
    alone = rocauc.interval(y, models[:, 0], cluster=np.arange(len(y)))
    assert found.mean_interval()[:4] == pytest.approx(alone[:4])


def test_the_mean_over_the_rows_of_groups():
    y, models, _, _ = study(2, ())
    fold, scores = np.arange(len(y)) % 4, models[:, 0]
    groups = pickle.loads(pickle.dumps(rocauc.by_group(y, scores, fold, level=0.95)))
    mean = groups.mean_interval("uniform")
    assert (mean.estimate, mean.std_error) == pytest.approx(
        (groups.auc.mean(), np.linalg.norm(groups.std_error) / 4)
    )
    assert mean.low < groups.mean_interval("uniform", 0.8).low
    alone = rocauc.by_group(y, scores, 0 * fold, level=0.95).mean_interval()
    assert alone[:4] == pytest.approx(rocauc.interval(y, scores)[:4])
    with pytest.raises(ValueError, match=r'a level.*over="groups"'):
        rocauc.by_group(y, scores, fold).mean_interval()
    for over in ("rows", "groups"):
        with pytest.raises(ValueError, match="share their rows"):
            rocauc.by_column(y, models, level=0.95).mean_interval(over=over)


@pytest.mark.parametrize("names", [(), ("cluster",)])
def test_a_group_without_a_variance_counts_with_its_distance_from_the_mean(names):
    y, models, design, weights = study(2, names)
    user = np.arange(len(y)) % 3
    y[user == 2] = np.arange(80) == 7
    with pytest.warns(UNDEFINED, match="1 of the groups"):
        found = rocauc.by_group(y, models[:, 0], user, level=0.95, **design)
    expected = (np.sum(found.std_error[:2] ** 2) + (found.auc[2] - found.mean()) ** 2) / 9
    if names:
        expected = variance_of_mean(y, models[:, 0], weights, user, "uniform", design)
    mean = found.mean_interval("uniform")
    assert mean.std_error**2 == pytest.approx(expected)
    assert mean.low < mean.estimate < mean.high


@pytest.mark.parametrize("weighting", ["rows", "positives", "pairs"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_independent_rows_are_like_clusters_of_one_when_shares_are_random(weighting, is_weighted):
    rng = np.random.default_rng(0)
    y, segment = rng.random(4000) < 0.3, rng.integers(2, size=4000)
    scores, options = rng.normal(y * segment * 3), {"level": 0.95}
    if is_weighted:
        options |= {"sample_weight": rng.lognormal(0, 0.5, 4000), "weights_are": "sampling"}
    rows = rocauc.by_group(y, scores, segment, **options)
    clusters = rocauc.by_group(y, scores, segment, cluster=np.arange(4000), **options)
    found = rows.mean_interval(weighting).std_error
    assert found == pytest.approx(clusters.mean_interval(weighting).std_error, rel=0.01)
    assert found > 1.05 * rows.mean_interval("uniform").std_error


def test_a_stratum_of_one_cluster_leaves_a_mean_no_variance():
    y, models, _, _ = study(2, ())
    reader, case = np.indices((2, len(y))).reshape(2, -1)
    design = {"cluster": case % 20, "strata": case % 20 == 0}
    with pytest.warns(UNDEFINED):
        found = rocauc.by_group(y[case], models[case, 0], reader, level=0.95, **design)
    with pytest.warns(UNDEFINED, match="variance of the mean"):
        assert np.isnan(found.mean_interval()[1:4]).all()


def test_the_mean_over_a_sample_of_groups():
    y, models, _, _ = study(2, ())
    found = rocauc.by_group(y, models[:, 0], np.arange(len(y)) % 8)
    mean = found.mean_interval("uniform", over="groups")
    assert (mean.estimate, mean.std_error) == pytest.approx(
        (found.auc.mean(), scipy.stats.sem(found.auc))
    )
    assert mean.low < mean.estimate - scipy.stats.t.ppf(0.975, 7) * mean.std_error
    assert (mean.level, found.mean_interval(level=0.5, over="groups").level) == (0.95, 0.5)
    with pytest.warns(UNDEFINED, match="one group has all the weight"):
        assert np.isnan(rocauc.by_group(y, models[:, 0], 0 * y).mean_interval(over="groups").low)
    with pytest.raises(ValueError, match="over must be"):
        found.mean_interval(over="users")


@pytest.mark.filterwarnings("error:The weights leave a class")
def test_a_small_effective_size_is_warned_of_if_the_weights_cause_it():
    y, models, _, _ = study(2, ())
    a, b, _ = models.T
    uneven = np.where(np.arange(len(y)) < 9, 50, 1)
    design = {"sample_weight": uneven, "weights_are": "sampling"}
    for call in (
        lambda: rocauc.interval(y, a, **design),
        lambda: rocauc.compare(y, a, b, cluster=np.arange(len(y)) // 2, **design),
        lambda: rocauc.compare_many(y, models, **design),
        lambda: rocauc.by_group(y, a, np.arange(len(y)) % 2, level=0.95, **design),
    ):
        with pytest.warns(UNDEFINED, match="effective sample size under 10"):
            call()
    rocauc.interval(y, a, sample_weight=uneven, weights_are="counts")
    rocauc.interval(y[:15], a[:15], sample_weight=np.where(y[:15], 1, 50), weights_are="sampling")


@pytest.mark.filterwarnings("error:The weights leave a class")
@pytest.mark.parametrize("cluster", [None, np.arange(400) // 2])
def test_a_class_that_may_have_missed_its_heavy_rows_is_warned_of(cluster):
    row = np.arange(400)
    y = row < 60
    a, b = np.random.default_rng(0).normal(y, size=(2, len(y)))
    is_heavy = row >= 300

    for call in (
        lambda **design: rocauc.interval(y, a, cluster=cluster, **design),
        lambda **design: rocauc.compare(y, a, b, cluster=cluster, **design),
    ):
        # Screen-negatives were verified at 2%, and none of those is positive.
        verified = np.where(is_heavy, 50, 1)
        with pytest.warns(UNDEFINED, match="effective sample size under 10"):
            call(sample_weight=verified, weights_are="sampling")
        call(sample_weight=verified, weights_are="counts")
        # One missed row of weight 2 would change little.
        call(sample_weight=np.where(is_heavy, 2, 1), weights_are="sampling")
        # In a case-control sample no positive can be heavy. Weights of zero are in no range.
        case_control = np.where(y, 1, np.where(is_heavy, 100, 10)) * (row % 50 > 0)
        call(sample_weight=case_control, weights_are="sampling")
    rocauc.interval(y[55:70], a[55:70], sample_weight=np.full(15, 3), weights_are="sampling")


@pytest.mark.parametrize("method", ["robust", "delong"])
def test_one_sided_tests_and_margins(method):
    y, models, _, _ = study(2, ())
    pair = y, models[:, 0], models[:, 1]
    both = rocauc.compare(*pair, level=0.9, method=method)
    greater = rocauc.compare(*pair, alternative="greater", margin=-0.05, method=method)
    less = rocauc.compare(*pair, alternative="less", margin=-0.05, method=method)
    assert greater.statistic == pytest.approx((both.difference + 0.05) / both.std_error)
    if method == "delong":
        assert greater.p_value == pytest.approx(scipy.stats.norm.sf(greater.statistic))
    assert less.p_value == pytest.approx(1 - greater.p_value)
    assert (greater.low, greater.high, less.low, less.high) == pytest.approx(
        (both.low, 1, -1, both.high)
    )
    assert pickle.loads(pickle.dumps(greater)).std_error == both.std_error
    assert rocauc.Comparison(*both).std_error == pytest.approx(both.std_error)


def test_holm_and_identical_models():
    y, models, _, _ = study(2, ())
    a, b, _ = models.T
    many = rocauc.compare_many(y, pl.DataFrame({"a": a, "b": b, "again": 3 * a}), method="delong")
    assert many.names == ["a", "b", "again"]
    assert many.p_value == pytest.approx(alone := rocauc.compare(y, a, b, method="delong").p_value)
    table = pl.DataFrame(pickle.loads(pickle.dumps(many)).table())
    assert table.select("a", "b").rows() == [("a", "b"), ("a", "again"), ("b", "again")]
    assert table["p_holm"].to_list() == pytest.approx([min(1, 3 * alone), 1, min(1, 3 * alone)])


def test_ids_of_any_kind_and_masks():
    y, models, design, _ = study(0, ("cluster", "strata"))
    kept = np.arange(len(y)) % 9 > 0
    expected = rocauc.interval(y[kept], models[kept, 0], **rows_of(design, kept))
    patient = pd.Series(design["cluster"]).map("p{}".format).where(kept)
    day = pl.Series(design["strata"].astype("M8[D]"))
    found = rocauc.interval(y, models[:, 0], cluster=patient, strata=day, where=kept)
    assert found[:4] == pytest.approx(expected[:4])
    with pytest.raises(ValueError, match="cluster contains NaN"):
        rocauc.interval(y, models[:, 0], cluster=patient)
    with pytest.raises(ValueError, match="different orders"):
        rocauc.interval(pd.Series(y), models[:, 0], cluster=patient.fillna("")[::-1])


def test_ids_may_be_tuples_or_bytes():
    y, models, design, _ = study(0, ("cluster",))
    ids, s = design["cluster"] + 7, models[:, 0]
    parts = pd.MultiIndex.from_frame(pd.DataFrame({"site": ids // 5, "name": [*map(str, ids % 5)]}))
    zeros = [b"\0" * count for count in ids]
    frame, digits = parts.to_frame(index=False), np.char.zfill(ids.astype("S"), 2)
    named, records = [*frame.itertuples(index=False)], frame.to_records(index=False)
    for own in (parts, pd.Series([*parts]), [*parts], named, records, digits, zeros):
        assert rocauc.interval(y, s, cluster=own) == rocauc.interval(y, s, cluster=ids)
        groups = rocauc.by_group(y, s, own)
        assert groups.groups.tolist() == sorted({*(parts if own is records else own)})
        np.testing.assert_array_equal(groups.auc, rocauc.by_group(y, s, ids).auc)
    for gap, container in itertools.product((None, (1, np.nan), (None, "1")), (pd.Series, list)):
        with pytest.raises(ValueError, match="cluster contains NaN"):
            rocauc.interval(y, s, cluster=container([gap, *parts[1:]]))
    for own in (parts, records):
        assert pl.DataFrame(rocauc.by_group(y, s, own).table()).columns[:2] == ["site", "name"]
    assert rocauc.by_group(y, s, {"id": named}).table()["id"] == sorted({*parts})
    with pytest.raises(ValueError, match="groups contains NaN"):
        rocauc.by_group(y, s, [named[0]._replace(site=np.nan), *named[1:]])
    with pytest.raises(ValueError, match="such as a string or bytes"):
        rocauc.interval(y, s, cluster=pd.Series([*map(bytearray, zeros)]))
    rows, kept = np.array([(None, 0), *parts[1:]], object), np.arange(len(y)) > 0
    table = rocauc.by_group(y, s, rows, where=kept).table()
    assert [*zip(table["group_0"], table["group_1"], strict=True)] == sorted({*parts[1:]})
    for own in (rows, [None, *named[1:]], ids):
        np.testing.assert_array_equal(rocauc.by_group(y, s, own, where=kept).auc, table["auc"])


def test_several_columns_of_ids_are_refused_until_they_are_joined():
    y, models, design, _ = study(0, ("cluster",))
    ids, s = design["cluster"] + 7, models[:, 0]
    frame = pl.DataFrame({"site": [*map(str, ids // 5)], "patient": ids % 5})
    for table in (frame, frame.to_pandas(), frame.to_struct(), np.c_[ids, ids]):
        with pytest.raises(ValueError, match=r"cluster must be one column.*first stage alone"):
            rocauc.interval(y, s, cluster=table)
        with pytest.raises(ValueError, match="strata must be one column"):
            rocauc.by_group(y, s, ids % 2, level=0.95, strata=table)
    joined = frame.select(pl.concat_str("site", "patient", separator="/"))
    expected = rocauc.interval(y, s, cluster=ids)
    assert rocauc.interval(y, s, cluster=joined)[:4] == pytest.approx(expected[:4])


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_an_average_takes_weights_of_any_size(average):
    _, logits, design, weights = study(2, ("sample_weight",))
    y = np.arange(len(weights)) % 3

    def found(weights, y=y):
        options = design | {"sample_weight": weights, "average": average, "from_logits": True}
        return rocauc.multi_class_interval(y, logits, **options)[:4]

    assert found(weights * 1e-12) == pytest.approx(found(weights))
    light = [found(weights * np.where(y, 1, scale)) for scale in (1e-30, 1e-200)]
    assert light[0] == pytest.approx(light[1])
    if average == "micro":
        lone = np.r_[0, 1 + y[1:] % 2]
        assert np.isfinite(found(weights * (lone > 0), lone)).all()


def test_warnings_name_rescaled_counts_and_dates():
    y, models, _, weights = study(0, ())
    with pytest.warns(UNDEFINED, match="counts total less than one row"):
        rocauc.interval(y, models[:, 0], sample_weight=weights / len(y), weights_are="counts")
    with pytest.warns(UNDEFINED, match="counts total less than one row"):
        rocauc.Roc(y, models[:, 0], sample_weight=weights / len(y)).interval(weights_are="counts")
    days = np.array(["2020-02-10"] + ["2020-01-01"] * (len(y) - 1), "M8[ns]")
    with pytest.warns(UNDEFINED, match="Stratum 2020-02-10"):
        rocauc.interval(y, models[:, 0], strata=days)


def test_designs_that_leave_no_variance():
    y, models, _, _ = study(2, ())
    rows, scores = np.arange(len(y)), models[:, 0]
    designs = {
        "Stratum 'isle' has only one": {
            "cluster": rows // 4,
            "strata": np.where(rows < 4, "isle", "x"),
        },
        "only one cluster": {"cluster": np.where(y, -1, rows)},
    }
    for text, design in designs.items():
        with pytest.warns(UNDEFINED, match=text):
            found = rocauc.interval(y, scores, **design)
        assert found.estimate == rocauc.score(y, scores)
        assert np.isnan(found[1:4]).all()
    with pytest.warns(UNDEFINED, match="singular"):
        assert np.isnan(rocauc.compare_many(y, models, cluster=rows % 2, method="delong").p_value)


def test_weights_must_be_explained():
    y, models, _, weights = study(2, ("sample_weight",))
    with pytest.raises(ValueError, match="weights_are") as caught:
        rocauc.interval(y, models[:, 0], sample_weight=weights)
    assert '"sampling"' in caught.value.__notes__[0]
    with pytest.raises(ValueError, match="Pass a level"):
        rocauc.by_column(y, models, cluster=y)


def test_the_rarer_class_sets_the_degrees_of_freedom():
    _, models, _, _ = study(2, ())
    cluster = np.arange(len(models)) // 6
    test = rocauc.compare(cluster < 4, models[:, 0], models[:, 1], cluster=cluster, method="delong")
    assert test.p_value == pytest.approx(2 * scipy.stats.t.sf(abs(test.statistic), 3))


def test_models_that_both_separate_the_classes_are_not_shown_equal():
    with pytest.warns(UNDEFINED, match="variance is zero"):
        rocauc.compare([0, 0, 1, 1], [1, 2, 3, 4], [2, 1, 4, 3], method="delong")
    robust = rocauc.compare([0, 0, 1, 1], [1, 2, 3, 4], [2, 1, 4, 3])
    assert (robust.p_value, robust.low) == (1, pytest.approx(-robust.high))
    assert robust.high > 0.4


@pytest.mark.parametrize("option", ["cluster", "strata"])
def test_several_columns_name_one_id(option):
    rng = np.random.default_rng(0)
    y, scores, site, ward = rng.integers(2, size=400), *rng.integers(5, size=(3, 400))
    expected = rocauc.interval(y, scores, **{option: 5 * site + ward})
    assert rocauc.interval(y, scores, **{option: {"site": site, "ward": ward}}) == expected
    with pytest.raises(ValueError, match=option):
        rocauc.interval(y, scores, **{option: {"site": site, "ward": np.where(y, ward, np.nan)}})


@pytest.mark.parametrize("scale", [None, 1, 1e-300, 1e300])
@pytest.mark.parametrize("count", [1, 7, 2000])
@pytest.mark.filterwarnings("ignore::rocauc.UndefinedMetricWarning")
def test_a_level_changes_no_bit_of_the_groups(count, scale):
    """Among many groups, some have one class, and some a class with no weight."""
    rng, rows = np.random.default_rng(count), 9000
    y = rng.random(rows) < 0.4
    scores = rng.normal(y).astype(np.float32).round(1)
    weights = scale and scale * rng.lognormal(size=rows) * (rng.random(rows) < 0.7)
    ids = rng.integers(count, size=rows)
    for keys in (ids, ids / 3, {"day": ids % 50 * 10**14, "site": (ids // 50).astype(np.uint64)}):
        options = {"sample_weight": weights, "where": rng.random(rows) < 0.9}
        plain = rocauc.by_group(y, scores, keys, **options).table()
        found = rocauc.by_group(y, scores, keys, level=0.9, weights_are="sampling", **options)
        for name, column in plain.items():
            np.testing.assert_array_equal(found.table()[name], column, strict=True)
