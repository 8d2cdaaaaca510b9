//! No input makes a public call panic, and the calls agree on the AUC.
#![no_main]

use arbitrary::Arbitrary;
use rocauc::metrics::{self, CurveOptions, RocAucOptions};
use rocauc::*;

/// The values of one argument, in a type of the fuzzer's choice.
#[derive(Arbitrary, Debug)]
enum Column {
    Bools(Vec<bool>),
    Small(Vec<u8>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    U64(Vec<u64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
}

impl Column {
    /// Repeats the values until there are `len`, so that a short input reaches the code for large ones.
    fn stretched(&self, len: usize) -> Self {
        fn cycle<T: Copy>(values: &[T], len: usize) -> Vec<T> {
            values.iter().copied().cycle().take(len).collect()
        }
        match self {
            Self::Bools(values) => Self::Bools(cycle(values, len)),
            Self::Small(values) => {
                Self::Small(cycle(values, len).iter().map(|value| value % 4).collect())
            }
            Self::I32(values) => Self::I32(cycle(values, len)),
            Self::I64(values) => Self::I64(cycle(values, len)),
            Self::U64(values) => Self::U64(cycle(values, len)),
            Self::F32(values) => Self::F32(cycle(values, len)),
            Self::F64(values) => Self::F64(cycle(values, len)),
        }
    }

    fn array(&self, columns: usize) -> Array<'_> {
        let flat: Array = match self {
            Self::Bools(values) => values.into(),
            Self::Small(values) => values.into(),
            Self::I32(values) => values.into(),
            Self::I64(values) => values.into(),
            Self::U64(values) => values.into(),
            Self::F32(values) => values.into(),
            Self::F64(values) => values.into(),
        };
        flat.with_columns(columns).unwrap_or(flat)
    }
}

/// The arguments of all the calls. The bits of `choice` select their options, and `other` serves as
/// the weights, the group ids and the second model's scores.
#[derive(Arbitrary, Debug)]
struct Case {
    rows: u16,
    columns: [u8; 2],
    choice: u8,
    flag: bool,
    rates: [f64; 2],
    labels: Column,
    scores: Column,
    other: Column,
    ids: [Option<Column>; 2],
}

libfuzzer_sys::fuzz_target!(|case: Case| {
    let rows = usize::from(case.rows) % 300 + if case.rows >> 8 == 99 { 100_000 } else { 0 };
    let [label_columns, columns] = case.columns.map(|count| usize::from(count % 5));
    let labels = case.labels.stretched(rows * label_columns.max(1));
    let (scores, other) =
        (case.scores.stretched(rows * columns.max(1)), case.other.stretched(rows));
    let (labels, scores, other) =
        (labels.array(label_columns), scores.array(columns), other.array(0));
    let sample_weight = case.flag.then_some(other);
    let pos_label = if case.choice & 4 != 0 { 1.into() } else { PosLabel::Unstated };
    let options = Options { pos_label, sample_weight, ..Options::default() };
    let averages =
        [Average::Macro, Average::Weighted, Average::Micro, Average::Samples, Average::None];
    let average = averages[usize::from(case.choice % 5)];
    let strategy = [Strategy::OneVsRest, Strategy::OneVsOne][usize::from(case.choice >> 7)];

    let score = rocauc::score(labels, scores, &options);
    let of_classes = MultiClassOptions {
        strategy,
        average,
        sample_weight,
        require_probabilities: false,
        from_logits: case.choice & 8 != 0,
        ..Default::default()
    };
    _ = multi_class(labels, scores, &of_classes);
    let max_fpr = (case.choice & 64 != 0).then_some(case.rates[0].into());
    let drop_in = RocAucOptions {
        average,
        sample_weight,
        max_fpr,
        multi_class: Some(strategy),
        ..Default::default()
    };
    _ = metrics::roc_auc_score(labels, scores, &drop_in);
    _ = metrics::average_precision_score(labels, scores, average, &options);
    let curve = CurveOptions {
        sample_weight,
        drop_intermediate: Some(case.choice & 32 != 0),
        ..Default::default()
    };
    _ = (
        metrics::roc_curve(labels, scores, &curve),
        metrics::precision_recall_curve(labels, scores, &curve),
    );
    _ = (metrics::auc(scores, other), compare(labels, scores, other, &options, &Study::default()));
    _ = by_group(labels, scores, other, &options).map(|groups| groups.mean(Weighting::Pairs));

    let ids = case.ids.map(|ids| ids.map(|ids| ids.stretched(rows)));
    let [cluster, strata] = ids.each_ref().map(|ids| ids.as_ref().map(|ids| ids.array(0)));
    let weights_are =
        Some([WeightsAre::Counts, WeightsAre::Sampling][usize::from(case.choice & 1)]);
    let study = Study { weights_are, cluster, strata, ..Study::default() };
    if let Ok(Answer { value: Interval { estimate, low, high, .. }, warnings }) =
        interval(labels, scores, &options, &study)
    {
        assert_eq!(estimate, score.as_ref().unwrap().value);
        assert!(low - 1e-9 <= estimate && estimate <= high + 1e-9 || !warnings.is_empty());
    }
    _ = compare_many(labels, scores, &options, &study);
    _ = multi_class_interval(labels, scores, &of_classes, &study);
    _ = group_intervals(labels, scores, other, &options, &study).map(|found| {
        _ = found.value.groups.mean_interval(Weighting::Pairs, case.rates[0]);
        found.value.mean_interval(Weighting::Rows, case.rates[0])
    });

    let mut accumulator =
        Accumulator::new(1, (case.choice & 16 != 0).then_some(u32::from(case.choice % 53)))
            .unwrap();
    _ = accumulator.update(labels, scores, &Batch { sample_weight, ..Batch::default() });
    let bounds = accumulator.bounds();
    _ = accumulator.update(labels, other, &Batch::default());
    _ = (
        accumulator.roc(),
        Accumulator::from_bytes(&accumulator.to_bytes().unwrap()).unwrap().score(),
    );

    if let Ok(roc) = Roc::new(labels, scores, &options) {
        let (score, (low, high)) = (score.unwrap().value, bounds.unwrap().value);
        assert!((roc.auc() - score).abs() < 1e-9 && low - 1e-9 <= score && score <= high + 1e-9);
        look_around(&roc, case.rates, case.choice);
    }
});

/// Takes every reading of `roc`, at the fuzzer's rates and number of bins. None may panic.
fn look_around(roc: &Roc, [a, b]: [f64; 2], count: u8) {
    for goal in [
        Goal::Threshold(a.into()),
        Goal::ExactThreshold(a.into()),
        Goal::Alerts(a),
        Goal::Fpr(a),
        Goal::Specificity(a),
        Goal::Tp(a),
        Goal::Tpr(a),
        Goal::Precision(a),
    ] {
        _ = roc.at(goal);
    }
    _ = [Criterion::Youden, Criterion::F1, Criterion::Cost { fp: a, fn_: b }]
        .map(|criterion| roc.best(criterion));
    _ = [RateRange::Fpr(a, b), RateRange::Tpr(a, b)].map(|range| roc.partial_auc(range, true));
    _ = [Binning::Quantile, Binning::Uniform].map(|binning| roc.calibration(count.into(), binning));
    for method in [Method::Robust, Method::Logit, Method::DeLong, Method::Bootstrap] {
        _ = roc.interval(&Study {
            level: a,
            method,
            resamples: 3,
            seed: Some(0),
            ..Default::default()
        });
    }
    _ = (
        roc.outline(b),
        roc.ks(),
        roc.average_precision(),
        compare_unpaired(roc, roc, &Study { level: a, ..Study::default() }),
    );
}
