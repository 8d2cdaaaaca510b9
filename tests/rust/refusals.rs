use rocauc::metrics::{self, RocAucOptions};
use rocauc::{
    Accumulator, Argument, Array, Average, Batch, Error, MultiClassOptions, Options, Result, Roc,
    Strategy, Study, Warning,
};

const ONE_AND_TWO: [i32; 4] = [1, 2, 1, 2];
const SCORES: [f64; 4] = [0.1, 0.8, 0.2, 0.9];

fn needed() -> Error {
    Error::PosLabelNeeded { labels: vec![1.into(), 2.into()] }
}

fn fed(mut accumulator: Accumulator, labels: &[i32]) -> Result<Accumulator> {
    let scores: Vec<i32> = labels.to_vec();
    accumulator.update(labels, &scores, &Batch::default()).map(|()| accumulator)
}

#[test]
fn labels_one_and_two_need_the_positive_one_stated() -> Result<()> {
    let (labels, unstated) = (&ONE_AND_TWO, Options::default());
    assert_eq!(rocauc::score(labels, &SCORES, &unstated), Err(needed()));
    assert_eq!(Roc::new(labels, &SCORES, &unstated).err(), Some(needed()));
    assert_eq!(rocauc::by_group(labels, &SCORES, &[0; 4], &unstated), Err(needed()));
    assert_eq!(
        rocauc::compare(labels, &SCORES, &SCORES, &Default::default(), &Default::default()),
        Err(needed())
    );
    for (label, expected) in [(1, 0.0), (2, 1.0)] {
        let stated = Options { pos_label: label.into(), ..unstated };
        assert_eq!(rocauc::score(labels, &SCORES, &stated)?.value, expected);
        let stated = Options { pos_label: label.into(), ..Default::default() };
        assert_eq!(
            rocauc::compare(labels, &SCORES, &SCORES, &stated, &Study::default())?.value.auc_a,
            expected
        );
    }
    assert_eq!(rocauc::score(&[-5, 1, -5, 1], &SCORES, &unstated)?.value, 1.0);
    Ok(())
}

#[test]
fn the_drop_in_keeps_its_own_rules_for_one_and_two() -> Result<()> {
    let auc = metrics::roc_auc_score(&ONE_AND_TWO, &SCORES, &Default::default())?;
    assert_eq!(auc.value.one(), Some(1.0));
    let precision =
        metrics::average_precision_score(&[2, 1], &[0, 1], Average::Macro, &Default::default())?;
    assert_eq!(precision.value.one(), Some(1.0));
    Ok(())
}

#[test]
fn an_accumulator_finds_one_and_two_however_they_arrive() -> Result<()> {
    for blank in [Accumulator::default(), Accumulator::with_mantissa_bits(Some(8))?] {
        assert_eq!(fed(blank.clone(), &ONE_AND_TWO).err(), Some(needed()));
        for [first, second] in [[1, 2], [2, 1]] {
            let mut ours = Accumulator::from_bytes(&fed(blank.clone(), &[first])?.to_bytes()?)?;
            assert_eq!(ours.update(&[second], &[0], &Batch::default()), Err(needed()));
            assert_eq!(ours.merge(&fed(blank.clone(), &[second])?), Err(needed()));
            assert_eq!((ours.rows(), ours.pos_label()), (1, &1.into()));
        }
    }
    let stated = fed(Accumulator::new(1, None)?, &[1])?;
    let unstated = fed(Accumulator::default(), &[2])?;
    for (mut ours, theirs) in [(stated.clone(), &unstated), (unstated.clone(), &stated)] {
        ours.merge(theirs)?;
        assert_eq!(Accumulator::from_bytes(&ours.to_bytes()?)?.score()?.value, 0.0);
        assert!(ours.is_pos_label_stated());
    }
    Ok(())
}

#[test]
fn refusals_can_be_matched() -> Result<()> {
    let (labels, options) = ([0, 1, 0, 1], Options::default());
    assert_eq!(Roc::new(&[1; 4], &SCORES, &options).err(), Some(Error::OneClass));
    assert_eq!(fed(Accumulator::default(), &[0])?.roc().err(), Some(Error::OneClass));
    assert_eq!(rocauc::score(&labels, &[1, 2], &options), Err(Error::Lengths(vec![4, 2])));
    for (weights, error) in
        [([1, -1, 1, 1], Error::NegativeWeight), ([1, 0, 1, 0], Error::WeightlessClass)]
    {
        let options = Options { sample_weight: Some((&weights).into()), ..options };
        assert_eq!(Roc::new(&labels, &SCORES, &options).err(), Some(error));
    }
    let level = Study { level: 95.0, ..Default::default() };
    let refusal = Roc::new(&labels, &SCORES, &options)?.interval(&level).unwrap_err();
    assert!(matches!(&refusal, Error::BadOption { name: "level", got, .. } if got == "95"));
    assert_eq!(refusal.to_string(), "level must be between 0 and 1, such as 0.95. Got 95.");

    let refusal = fed(fed(Accumulator::default(), &labels)?, &[7]).unwrap_err();
    assert!(
        matches!(&refusal, Error::ThirdLabel { others, .. } if *others == [0.into(), 7.into()])
    );
    assert_eq!(
        refusal.to_string(),
        "There are more than two labels: 0 and 7, besides pos_label=1."
    );
    Ok(())
}

#[test]
fn compare_names_the_model_with_the_bad_score() {
    let (labels, bad) = ([0, 1, 0, 1], [0.0, f64::NAN, 0.0, 0.0]);
    let refusal = |a, b| {
        rocauc::compare(&labels, a, b, &Default::default(), &Default::default()).unwrap_err()
    };
    assert_eq!(refusal(&bad, &SCORES), Error::Nan { input: Argument::ScoreA });
    assert_eq!(refusal(&SCORES, &bad).to_string(), "Input score_b contains NaN.");
}

#[test]
fn a_call_that_stops_at_one_class_still_checks_the_scores() {
    let (labels, bad) = ([1, 1], [0.5, f64::NAN]);
    let nan = Some(Error::Nan { input: Argument::YScore });
    assert_eq!(rocauc::score(&labels, &bad, &Default::default()).err(), nan);
    assert_eq!(Roc::new(&labels, &bad, &Default::default()).err(), nan);
    assert_eq!(rocauc::by_group(&labels, &bad, &[0, 1], &Default::default()).err(), nan);
    assert_eq!(rocauc::multi_class(&labels, &bad, &Default::default()).err(), nan);
    assert_eq!(Accumulator::default().update(&labels, &bad, &Default::default()).err(), nan);
}

#[test]
fn a_rate_that_turns_back_prints_with_scikit_learns_signed_zeros() {
    let text = |labels: [u8; 5], scores: [u8; 5], weights: [i32; 5]| {
        let options = Options { sample_weight: Some((&weights).into()), ..Options::default() };
        rocauc::score(&labels, &scores, &options).unwrap_err().to_string()
    };
    let printed = |x: &str| format!("x is neither increasing nor decreasing : [{x}].");
    assert_eq!(
        text([1, 1, 0, 0, 0], [5, 4, 3, 2, 1], [-1, 2, 3, -2, 1]),
        printed("0 -0 0 1.5 0.5 1")
    );
    assert_eq!(
        text([1, 1, 0, 0, 0], [5, 4, 3, 2, 1], [-1, -2, 3, -2, 1]),
        printed("0 -0 -0 1.5 0.5 1")
    );
    assert_eq!(text([1, 1, 0, 0, 0], [5, 5, 3, 2, 1], [-2, 1, 3, -2, 1]), printed("0 0 1.5 0.5 1"));
}

#[test]
fn warnings_say_where_there_is_one_class() -> Result<()> {
    let absent = [1, 3].map(|column| Warning::OneClassColumn { column });
    for (strategy, sample_weight) in [
        (Strategy::OneVsRest, None),
        (Strategy::OneVsRest, Some((&[1, 2]).into())),
        (Strategy::OneVsOne, None),
    ] {
        let options = MultiClassOptions {
            class_count: Some(4),
            labels: Some((&[0, 1, 2, 3]).into()),
            average: Average::None,
            strategy,
            sample_weight,
            ..Default::default()
        };
        assert_eq!(rocauc::multi_class(&[0, 2], &[0.25; 8], &options)?.warnings, absent);
    }
    let matrix = |cells| Array::with_columns(cells, 2).unwrap();
    let options = RocAucOptions { average: Average::Samples, ..Default::default() };
    let by_row =
        metrics::roc_auc_score(matrix((&[0, 1, 1, 1]).into()), matrix((&SCORES).into()), &options)?;
    assert_eq!(by_row.warnings, [Warning::OneClassRow { row: 1 }]);
    assert!(by_row.warnings[0].to_string().starts_with(&Warning::OneClass.to_string()));
    Ok(())
}
