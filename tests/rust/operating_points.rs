use half::f16;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rocauc::metrics::{self, RocAucOptions};
use rocauc::{
    Accumulator, Batch, Binning, Criterion, Error, Goal, Options, RateRange, Result, Roc, Warning,
};

fn weighted(labels: &[u8], scores: &[i32], by_class: [f64; 2]) -> Result<Roc> {
    let weights: Vec<f64> = labels.iter().map(|&label| by_class[usize::from(label)]).collect();
    Roc::new(
        labels,
        scores,
        &Options { sample_weight: Some((&weights).into()), ..Default::default() },
    )
}

#[test]
fn a_goal_that_is_met_but_for_rounding_is_met() -> Result<()> {
    let labels = [[0; 10].as_slice(), &[1; 4]].concat();
    let scores = [1, 2, 3, 4, 5, 6, 7, 8, 9, 20, 11, 12, 13, 30];
    let roc = Roc::new(&labels, &scores, &Options::default())?;
    for goal in [Goal::Fpr(1.0 - 0.9), Goal::Specificity(0.9), Goal::Precision(0.1 + 0.7 + 1e-15)] {
        assert_eq!(roc.at(goal)?.tpr, 1.0, "{goal:?}");
    }
    assert_eq!(roc.at(Goal::Fpr(0.099_999))?.tpr, 0.25);
    assert_eq!(roc.at(Goal::Specificity(0.900_001))?.tpr, 0.25);

    let scores: Vec<i32> = (0..20).collect();
    assert_eq!(weighted(&[0, 1].repeat(4), &scores[..8], [0.1; 2])?.at(Goal::Fpr(0.75))?.tpr, 1.0);
    let tenths = weighted(&[0, 1].repeat(10), &scores, [0.1; 2])?;
    assert_eq!(tenths.at(Goal::Tp(1.0))?.tpr, 1.0);
    assert!(matches!(tenths.at(Goal::Tp(1.01)), Err(Error::Unreachable { goal: "tp", .. })));
    Ok(())
}

#[test]
fn rows_are_counted_in_whole_numbers() -> Result<()> {
    let roc = Roc::new(&[0, 1, 1, 1], &[1, 2, 3, 4], &Options::default())?;
    assert!(matches!(roc.at(Goal::Alerts(0.01)), Err(Error::BadOption { name: "alerts", .. })));
    assert!(matches!(roc.at(Goal::Tp(1.5)), Err(Error::BadOption { name: "tp", .. })));
    for goal in [Goal::Alerts(0.3 / 0.1), Goal::Tp((0.1 + 0.2) * 10.0), Goal::Alerts(f64::INFINITY)]
    {
        assert_eq!(roc.at(goal)?.alerts, 3.0);
    }
    Ok(())
}

#[test]
fn weights_that_change_no_rate_move_no_point() -> Result<()> {
    let mut random = Random::seed_from_u64(0);
    for _ in 0..200 {
        let labels = [0, 1].repeat(random.random_range(1..=2) * 10);
        let scores: Vec<i32> = labels.iter().map(|_| random.random_range(0..30)).collect();
        let plain = Roc::new(&labels, &scores, &Options::default())?;
        for by_class in [[0.1; 2], [1e305 / 3.0; 2], [1e-250; 2], [0.7, 1.0 / 3.0]] {
            let roc = weighted(&labels, &scores, by_class)?;
            let is_equal = by_class[0] == by_class[1];
            for rate in (0..=10).map(|tenths| f64::from(tenths) / 10.0) {
                let goals = [Goal::Fpr(rate), Goal::Tpr(rate), Goal::Specificity(rate)];
                for goal in goals.into_iter().chain(is_equal.then_some(Goal::Precision(rate))) {
                    let threshold = |roc: &Roc| roc.at(goal).ok().map(|point| point.threshold);
                    assert_eq!(threshold(&roc), threshold(&plain), "{goal:?}");
                }
                assert_eq!(roc.at(Goal::Specificity(1.0 - rate))?.tp, roc.at(Goal::Fpr(rate))?.tp);
            }
            let criteria =
                [Criterion::Youden, Criterion::F1, Criterion::Cost { fp: 0.1, fn_: 0.3 }];
            for &criterion in &criteria[..if is_equal { 3 } else { 1 }] {
                assert_eq!(roc.best(criterion)?.threshold, plain.best(criterion)?.threshold);
            }
            let edges = |roc: &Roc| {
                let bins = roc.calibration(8, Binning::Quantile)?;
                Ok::<_, Error>(bins.iter().map(|bin| bin.low).collect::<Vec<_>>())
            };
            assert!(!is_equal || edges(&roc)? == edges(&plain)?);
            let area = |roc: &Roc| roc.partial_auc(RateRange::Fpr(0.1, 0.3), true);
            assert_eq!(area(&roc)?.warnings, area(&plain)?.warnings);
        }
    }
    Ok(())
}

#[test]
fn a_threshold_can_be_rounded_as_the_scores_were() -> Result<()> {
    let (labels, scores) = ([0, 0, 1, 1], [0.1_f32, 0.7, 0.7, 0.9]);
    let roc = Roc::new(&labels, &scores, &Options::default())?;
    let mut rounded = Accumulator::with_mantissa_bits(Some(30))?;
    rounded.update(&labels, &scores, &Batch::default())?;
    let stored = [roc.to_bytes()?, rounded.to_bytes()?, rounded.roc()?.to_bytes()?];
    for roc in stored.iter().map(|bytes| Roc::from_bytes(bytes).unwrap()).chain([roc]) {
        assert_eq!(roc.at(Goal::ExactThreshold(0.7.into()))?.alerts, 1.0);
        assert_eq!(roc.at(Goal::Threshold(0.7.into()))?.alerts, 3.0);
    }

    // One float64 batch makes the scores float64, even if float32 could hold it.
    let mut mixed = Accumulator::default();
    mixed.update(&labels, &scores, &Batch::default())?;
    mixed.update(&[1], &[0.5_f64], &Batch::default())?;
    assert_eq!(mixed.roc()?.rounded_like_scores(0.7), 0.7);
    assert_eq!(Roc::new(&[0, 1], &[0, 1], &Options::default())?.rounded_like_scores(0.7), 0.7);
    Ok(())
}

#[test]
fn a_threshold_rounds_to_the_nearest_half_float() -> Result<()> {
    let roc = Roc::new(&[0, 1], &[f16::ZERO, f16::ONE], &Options::default())?;
    for bits in 0..f16::MAX.to_bits() {
        let [below, above] = [bits, bits + 1].map(|bits| f64::from(f16::from_bits(bits)));
        let (tie, even) = (below.midpoint(above), if bits % 2 == 0 { below } else { above });
        let got =
            [tie.next_down(), tie, tie.next_up()].map(|value| -roc.rounded_like_scores(-value));
        assert_eq!(got, [below, even, above]);
    }
    assert_eq!(roc.rounded_like_scores(1e300), f64::INFINITY);
    Ok(())
}

#[test]
fn a_standardized_area_below_chance_is_undefined() -> Result<()> {
    let (labels, scores) = ([1, 1, 0, 0], [1, 2, 3, 4]);
    let roc = Roc::new(&labels, &scores, &Options::default())?;
    let area = roc.partial_auc(RateRange::Fpr(0.0, 0.5), true)?;
    assert!(area.value.is_nan() && area.warnings == [Warning::BelowChance]);
    assert_eq!(roc.partial_auc(RateRange::Fpr(0.0, 0.5), false)?.value, 0.0);
    let options = RocAucOptions { max_fpr: Some(0.5.into()), ..Default::default() };
    let drop_in = metrics::roc_auc_score(&labels, &scores, &options)?.value.one().unwrap();
    assert!((drop_in - 1.0 / 3.0).abs() < 1e-15);

    let chance = Roc::new(&labels, &[0; 4], &Options::default())?;
    for low in (0..99).map(|percent| f64::from(percent) / 100.0) {
        for range in [RateRange::Fpr(low, 0.99), RateRange::Tpr(low, 0.99)] {
            assert!((0.5..0.500_001).contains(&chance.partial_auc(range, true)?.value));
        }
    }
    Ok(())
}
