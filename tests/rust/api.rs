use std::cell::Cell;

use rocauc::{
    Accumulator, Array, Batch, Binning, Criterion, Error, Goal, Label, Method, MultiClassOptions,
    Options, RateRange, Roc, Study, Summary, Threads, Values, Warning, Weighting,
};

const Y_TRUE: [i32; 4] = [0, 0, 1, 1];
const Y_SCORE: [f64; 4] = [0.1, 0.4, 0.35, 0.8];

#[test]
fn refusals_read_as_scikit_learns() {
    let text = |y_true: &[i32], y_score: &[f32]| {
        rocauc::score(y_true, y_score, &Options::default()).unwrap_err().to_string()
    };
    assert_eq!(
        text(&[], &[]),
        "Found array with 0 sample(s) (shape=(0,)) while a minimum of 1 is required."
    );
    assert_eq!(text(&[0, 1, 2], &[f32::NAN]), "Input contains NaN.");
    assert_eq!(
        text(&[3, 2], &[1.0]),
        "pos_label=1 is not a valid label. It should be one of [2 3]"
    );
    let options = MultiClassOptions { class_count: Some(usize::MAX), ..Default::default() };
    assert!(matches!(
        rocauc::multi_class(&Y_TRUE, &Y_SCORE, &options),
        Err(Error::PartialRow { values: 4, .. })
    ));
}

#[test]
fn an_undefined_auc_says_why() {
    let answer = rocauc::score(&[1, 1], &[1, 2], &Options::default()).unwrap();
    assert!(answer.value.is_nan());
    assert_eq!(answer.warnings, [Warning::OneClass]);
}

#[test]
fn the_curve() -> rocauc::Result<()> {
    let roc = Roc::new(&Y_TRUE, &Y_SCORE, &Options::default())?;
    assert_eq!(roc.table().map(|point| point.tp).collect::<Vec<_>>(), [0.0, 1.0, 1.0, 2.0, 2.0]);
    assert_eq!(roc.at(Goal::Alerts(2.0))?.threshold, 0.8.into());
    assert_eq!(roc.best(Criterion::Cost { fp: 1.0, fn_: 20.0 })?.alerts, 3.0);
    assert_eq!(roc.partial_auc(RateRange::Fpr(0.0, 0.5), false)?.value, 0.25);
    assert_eq!(
        roc.calibration(2, Binning::Uniform)?.iter().map(|bin| bin.count).collect::<Vec<_>>(),
        [3.0, 1.0]
    );
    assert_eq!(rocauc::compare_unpaired(&roc, &roc, &Study::default())?.value.p_value, 1.0);
    Ok(())
}

#[test]
fn groups() -> rocauc::Result<()> {
    let groups =
        rocauc::by_group(&Y_TRUE, &Y_SCORE, &[u64::MAX, 5, 5, u64::MAX], &Options::default())?;
    assert_eq!(
        (&groups.groups, &groups.auc[..]),
        (&Values::UInt(vec![5, u64::MAX]), &[0.0, 1.0][..])
    );
    assert_eq!(groups.mean(Weighting::Pairs)?.value, 0.5);
    Ok(())
}

#[test]
fn a_distributed_auc_with_named_labels() -> rocauc::Result<()> {
    let names = ["ham", "spam"].map(|name| Label::Text(name.into()));
    let blank = Accumulator::new(names[1].clone(), None)?;
    let mut ranges = [(); 3].map(|()| blank.empty_like());
    for rows in [0..1, 1..4] {
        let mut worker = blank.empty_like();
        worker.update(
            &Y_TRUE[rows.clone()],
            &Y_SCORE[rows],
            &Batch { label_names: Some(&names), ..Batch::default() },
        )?;
        for (range, part) in ranges.iter_mut().zip(worker.split(&[0.35, 0.5])?) {
            range.merge(&part)?;
        }
    }
    assert_eq!(ranges.each_ref().map(Accumulator::rows), [1, 2, 1]);
    let summaries = ranges.iter().map(Accumulator::summary).collect::<rocauc::Result<Vec<_>>>()?;
    assert_eq!(Summary::auc(&summaries)?.value, 0.75);
    Ok(())
}

#[test]
fn every_long_call_can_be_stopped_at_any_checkpoint() {
    let labels: Vec<u8> = (0..300_000).map(|row| (row % 3 % 2) as u8).collect();
    let scores: Vec<u32> = (0..300_000_u32).map(|row| row.wrapping_mul(2_654_435_761)).collect();
    let classes: Vec<u8> = (0..100_000).map(|row| (row % 3) as u8).collect();
    let roc = Roc::new(&labels, &scores, &Options::default()).unwrap();
    let options = Options::default();
    let many = MultiClassOptions {
        require_probabilities: false,
        threads: Threads::All,
        ..Default::default()
    };
    let bootstrap =
        Study { method: Method::Bootstrap, bootstrap_threads: Threads::All, ..Default::default() };
    let calls: [&dyn Fn() -> rocauc::Result<()>; 6] = [
        &|| rocauc::score(&labels, &scores, &options).map(drop),
        &|| Roc::new(&labels, &scores, &options).map(drop),
        &|| rocauc::by_group(&labels, &scores, &scores, &options).map(drop),
        &|| {
            rocauc::multi_class(&classes, Array::from(&scores).with_columns(3).unwrap(), &many)
                .map(drop)
        },
        &|| roc.interval(&bootstrap).map(drop),
        &|| Accumulator::default().update(&labels, &scores, &Batch::default()),
    ];
    for call in calls {
        for patience in 0..2 {
            let asked = Cell::new(0);
            assert_eq!(
                rocauc::interruptible(move || asked.replace(asked.get() + 1) >= patience, call),
                Err(Error::Interrupted)
            );
        }
    }
}
