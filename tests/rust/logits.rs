use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rocauc::{
    Argument, Array, Average, Averaged, Error, MultiClassOptions, Result, Strategy, Threads,
};

const MASKED: f64 = f64::NEG_INFINITY;

fn logits_of(classes: usize) -> MultiClassOptions<'static> {
    MultiClassOptions { class_count: Some(classes), from_logits: true, ..Default::default() }
}

fn values<'a>(
    labels: &'a [usize],
    scores: impl Into<Array<'a>>,
    options: &MultiClassOptions<'a>,
) -> Result<Vec<f64>> {
    let all = match rocauc::multi_class(labels, scores, options)?.value {
        Averaged::One(value) => vec![value],
        Averaged::PerClass(values) | Averaged::PerPair(values) => values,
    };
    // The diagonal of a matrix of pairs.
    Ok(all.into_iter().filter(|value| !value.is_nan()).collect())
}

/// The AUC of class 0 against the rest, in rows that are labelled 0, 1, 2 and so on.
fn first_class(logits: &[f64], classes: usize) -> Result<f64> {
    let labels: Vec<usize> = (0..logits.len() / classes).map(|row| row % classes).collect();
    let options = MultiClassOptions { average: Average::None, ..logits_of(classes) };
    Ok(values(&labels, logits, &options)?[0])
}

#[test]
fn logits_rank_as_their_softmax_does() -> Result<()> {
    let mut random = Random::seed_from_u64(0);
    for (rows, classes) in [(300, 3), (400, 17), (20_000, 7), (1100, 1100)] {
        let labels: Vec<usize> = (0..rows).map(|row| row % classes).collect();
        let weights: Vec<f64> = (0..rows).map(|_| random.random()).collect();
        let narrow: Vec<f32> = (0..rows * classes)
            .map(|cell| match cell % classes == labels[cell / classes] {
                true => random.random_range(-2.0..6.0),
                false if random.random_bool(0.1) => f32::NEG_INFINITY,
                false => random.random_range(-4.0..4.0),
            })
            .collect();
        let wide: Vec<f64> = narrow.iter().copied().map(f64::from).collect();
        let mut softmax: Vec<f64> = wide.iter().map(|logit| logit.exp()).collect();
        for row in softmax.chunks_mut(classes) {
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|power| *power /= sum);
        }
        let cases = [
            (Strategy::OneVsRest, Average::None, None),
            (Strategy::OneVsRest, Average::Weighted, Some((&weights).into())),
            (Strategy::OneVsRest, Average::Micro, None),
            (Strategy::OneVsOne, Average::Macro, None),
            (Strategy::OneVsOne, Average::None, None),
        ];
        for (strategy, average, sample_weight) in
            cases.into_iter().take(if classes > 100 { 1 } else { 5 })
        {
            let options =
                MultiClassOptions { strategy, average, sample_weight, ..logits_of(classes) };
            let plain = MultiClassOptions { from_logits: false, ..options };
            let threaded = MultiClassOptions { threads: Threads::Count(2), ..options };
            let expected = values(&labels, &softmax, &plain)?;
            assert_eq!(values(&labels, &wide, &options)?, expected);
            assert_eq!(values(&labels, &narrow, &threaded)?, expected);
        }
    }
    Ok(())
}

#[test]
fn confident_rows_do_not_saturate_into_ties() -> Result<()> {
    for lead in [50.0, 1e4, 1e300, f64::MAX] {
        let rows = |first: f64, others: f64| {
            [first, -lead, -lead, others, -lead, -lead, others, -lead, -lead]
        };
        assert_eq!(first_class(&rows(lead, lead / 2.0), 3)?, 1.0);
        assert_eq!(first_class(&rows(lead / 2.0, lead), 3)?, 0.0);
        assert_eq!(
            first_class(&[-lead / 2.0, lead, 0.0, -lead, lead, 0.0, MASKED, lead, 0.0], 3)?,
            1.0
        );
    }
    let certain = [-7.0, MASKED, MASKED, 1e300, 0.0, 0.0, 9.0, MASKED, MASKED];
    assert_eq!(first_class(&certain, 3)?, 0.75);
    Ok(())
}

#[test]
fn rows_that_are_permutations_or_shifts_of_each_other_tie() -> Result<()> {
    let mut random = Random::seed_from_u64(1);
    for trial in 0..60 {
        let classes = 3 + trial % 20;
        let mut row: Vec<f64> =
            (0..classes).map(|_| random.random_range(-4.0_f32..4.0).into()).collect();
        if trial % 3 == 0 {
            row[..2].fill(4.0);
        }
        let mut logits = Vec::new();
        for shift in 0..classes {
            row[1..].shuffle(&mut random);
            logits.extend(row.iter().map(|logit| logit + shift as f64));
        }
        assert_eq!(first_class(&logits, classes)?, 0.5);
    }
    Ok(())
}

#[test]
fn two_columns_are_ranked_by_the_second_less_the_first() -> Result<()> {
    let (labels, logits) = ([1, 1, 2, 2], [5, 4, 6, 3, 0, 1, -1, 2]);
    for strategy in [Strategy::OneVsRest, Strategy::OneVsOne] {
        let options = MultiClassOptions { strategy, ..logits_of(2) };
        assert_eq!(values(&labels, &logits, &options)?, [1.0]);
        let each = MultiClassOptions { average: Average::None, ..options };
        assert_eq!(values(&labels, &logits, &each)?, [1.0, 1.0]);
    }
    let wrong = MultiClassOptions { labels: Some((&[0, 1]).into()), ..logits_of(2) };
    assert_eq!(values(&labels, &logits, &wrong), Err(Error::LabelsIncomplete));
    assert_eq!(values(&labels, &[-1, -3, 1, 3], &logits_of(1))?, [1.0]);
    Ok(())
}

#[test]
fn only_minus_infinity_is_a_logit_and_not_in_a_whole_row() {
    let with = |cells: [f64; 2]| first_class(&[0.0, MASKED, cells[0], cells[1]], 2);
    let input = Argument::YScore;
    assert_eq!(with([MASKED, 0.0]), Ok(1.0));
    assert_eq!(with([MASKED, MASKED]), Err(Error::NoFiniteLogit { row: 1 }));
    assert_eq!(with([f64::INFINITY, f64::NAN]), Err(Error::Nan { input }));
    assert_eq!(with([f64::INFINITY, 0.0]), Err(Error::Infinite { input, dtype: "float64" }));
}
