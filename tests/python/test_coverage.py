"""Each default holds its level in the settings of the coverage study that are hardest for it."""

import coverage_trials as trials
import pytest
from coverage_of_designs import STUDIES, shares

#: Three standard errors under the 93% that the study holds every setting to, with 1,000 trials.
FLOOR = 0.91


@pytest.mark.parametrize(
    ("trial", "setting"),
    [
        (trials.sampling_weights, (85, "high scores", "wide", 0.93)),
        (trials.clusters, (20, 30, 0.95, "cluster", "wide", 0.93)),
        (trials.multiclass, (85, 1, 3, True, 3.5, "two confused", "ovr weighted")),
        (trials.multiclass, (85, 1, 3, True, 3.5, "two confused", "ovr macro")),
        (trials.multiclass, (20, 30, 3, True, 3.5, "one at chance", "ovo weighted")),
        (trials.folds, (20, 10, "exponential", 0.98)),
        (trials.repeated_folds, (20, 20, "normal", 0.8)),
        (trials.segments, (100, 30, "normal", (0.6, 0.98))),
        (trials.segments, (400, 1, "normal", (0.6, 0.98))),
        (trials.users, (20, 1, 0.4, "normal", 0.98)),
        (trials.readers, (20, 4, 0.9, "normal", 0.8)),
        (trials.domains, (20, 0.95, "normal", 0.8)),
        (trials.true_null, (50, 10, ("narrow", "wide"), 0, 0.98)),
        (trials.fixed_value, (20, 10, "very wide", 0.98)),
        (trials.unpaired, (50, 10, 4, ("wide", "wide"), 0.98)),
        (trials.clustered_null, (20, 30, 0.95, "cluster", ("narrow", "wide"), 0.98)),
        (trials.many, (10, 20, ("normal", "normal"), 0, 0.8)),
    ],
    ids=lambda each: getattr(each, "__name__", None) or str(each),
)
def test_a_default_holds_its_level(trial, setting):
    found = shares(trial, setting, 1000)
    assert min(share for name, share in found.items() if name != "delong") >= FLOOR


@pytest.mark.parametrize(
    ("setting", "readings"),
    [
        ((20, 10, "very wide", 0.95), ("AUC", "tpr_at(1e-4)", "tpr at a high threshold")),
        ((20, 1, "normal", 0.95), ("precision at a threshold",)),
    ],
)
def test_the_robust_bootstrap_covers_where_the_percentile_one_does_not(setting, readings):
    robust, percentile = (
        shares(trials.bootstrap, (*setting, method), 100) for method in ("robust", "percentile")
    )
    for reading in readings:
        assert robust[reading] >= 0.88 > percentile[reading]


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_runs(name):
    trial, _, values, _ = STUDIES[name]
    assert shares(trial, [next(iter(each)) for each in values], 1) == {}
