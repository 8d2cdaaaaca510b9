//! The confidence interval of a multiclass AUC, which is an average of binary AUCs.

use super::bounds::{Estimate, Interval};
use super::estimator;
use super::influence::{Influences, Terms};
use super::models::Models;
use super::row_classes::{Estimand, RowClasses};
use super::sampling::Sampling;
use super::study::Study;
use crate::auc::average::Average;
use crate::auc::columns::ScoreMatrix;
use crate::auc::multiclass::{MultiClassOptions, with_class_scores};
use crate::auc::strategy::Strategy;
use crate::base::answer::{Answer, Warning};
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{checkpoint, collect_paced};
use crate::base::label::PosLabel;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::classes::Classes;
use crate::input::labels::Target;
use crate::input::matrix::FiniteScores;
use crate::input::scrutiny::Scrutiny;
use crate::input::shape;
use crate::input::weights::Weights;
use crate::kernel::{ByClass, Domain, Key, read_keys, with_key};

/// A confidence interval for what [`multi_class`](crate::multi_class) gives. The classes' sizes count
/// as random. If they were fixed by design, pass the labels as the study's `strata`.
///
/// # Errors
///
/// What `multi_class` and [`interval`](crate::interval) refuse, and [`Average::None`].
pub fn multi_class_interval<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &MultiClassOptions<'a>,
    study: &Study<'a>,
) -> Result<Answer<Interval>> {
    let (y_true, y_score) = (y_true.into(), y_score.into());
    let inputs = Inputs::new(y_true, y_true, options.sample_weight);
    let mask = study.open(&inputs, &[], options.mask)?;
    let study = study.within(&mask);
    if options.average == Average::None {
        return Err(Error::bad_option("average", "macro, weighted or micro", "None"));
    }
    with_class_scores(y_true, y_score, options, |inputs, auc| {
        let threads = options.threads.for_work(inputs.scores.len());
        let weights = inputs.weights.map(Weights::measure).transpose()?;
        weights.iter().try_for_each(Weights::not_negative)?;
        let auc = auc.map(|averaged| averaged.one().unwrap_or(f64::NAN));
        // scikit-learn gives up on very small weights, but here only their ratios matter.
        let is_given_up = auc.warnings.contains(&Warning::ZeroTotalWeight);
        if is_given_up && weights.is_some_and(|weights| weights.largest > 0.0) {
            let estimate = of_average(inputs, options, &study, threads)?;
            return estimate.then(|estimate| estimate.interval(study.level, study.method, None));
        }
        let estimate = match Target::of(&inputs.labels, Scrutiny::Thorough)? {
            _ if auc.value.is_nan() || is_given_up => Answer::sure(Estimate::UNDEFINED),
            Target::Binary(pair) if inputs.scores.columns() <= 2 => {
                let scores = inputs.scores.column(inputs.scores.columns() - 1);
                let positive = PosLabel::Stated(pair.high);
                Models::new(&[Inputs { scores, ..*inputs }], positive, &study, threads)?
                    .estimate()?
            }
            _ => of_average(inputs, options, &study, threads)?,
        };
        auc.then(|auc| {
            estimate.then(|estimate| {
                Estimate { auc, ..estimate }.interval(study.level, study.method, None)
            })
        })
    })
}

/// Returns the average with its variance. A row's influence on the average is the weighted sum of its
/// influences on the binary AUCs. The AUC may differ from that of `multi_class` in the last bits.
fn of_average(
    inputs: &Inputs,
    options: &MultiClassOptions,
    study: &Study,
    threads: usize,
) -> Result<Answer<Estimate>> {
    let classes = Classes::of(&inputs.labels, threads)?;
    let column_of = classes.columns(options.labels, inputs.scores.columns())?;
    shape::vector(&inputs.labels)?;
    let columns =
        ScoreMatrix::of_classes(inputs, FiniteScores::check(inputs.scores)?, &classes, &column_of)?;
    let sampling = Sampling::new(study, inputs.labels, columns.weights)?;
    let (mut class_of, mut rows_of) =
        (buffer::filled(classes.rows(), 0_u32)?, buffer::filled(classes.len(), Vec::new())?);
    for tile in &classes.tiles {
        for (class, part) in &tile.parts {
            tile.rows[part.clone()].iter().for_each(|&row| class_of[row] = *class as u32);
            buffer::extend(&mut rows_of[*class], &tile.rows[part.clone()])?;
        }
    }
    let (weights, count) = (columns.positive_totals()?, classes.len() as f64);
    let total: f64 = weights.iter().sum();
    let by_weight = buffer::collect(column_of.iter().map(|&column| weights[column] / total))?;
    let mut shares = match options.average {
        Average::Macro => buffer::filled(classes.len(), count.recip())?,
        _ => by_weight,
    };

    let mut totals = collect_paced(classes.rows(), |_| 0.0)?;
    // `class_aucs` is each class's own AUC. The average is their sum, each times its class's share.
    let (mut auc, mut class_aucs) = (0.0, buffer::filled(classes.len(), 0.0)?);
    let of_problem = |problem: &Binary| Influences::of_model(problem, threads);
    if options.strategy == Strategy::OneVsOne {
        for (a, b) in (0..classes.len())
            .flat_map(|a| (0..classes.len()).filter(move |&b| b != a).map(move |b| (a, b)))
        {
            checkpoint()?;
            let (scores, lists) =
                (inputs.scores.column(column_of[a]), [&rows_of[b][..], &rows_of[a]]);
            let influences =
                with_key!(Domain::of(scores.dtype()), K => of_pair::<K>(&scores, lists, threads))?;
            let rows = [false, true]
                .into_iter()
                .zip(lists)
                .flat_map(|(is_own, rows)| rows.iter().map(move |&row| (row, is_own)));
            auc +=
                add(&mut totals, &influences, shares[a].midpoint(shares[b]) / (count - 1.0), rows);
            [a, b]
                .iter()
                .for_each(|&class| class_aucs[class] += influences.auc / (2.0 * (count - 1.0)));
        }
        // For the effective size, a class has half the weight of each pair that it is in.
        shares
            .iter_mut()
            .for_each(|share| *share = ((count - 2.0) * *share + 1.0) / (2.0 * (count - 1.0)));
    } else if options.average == Average::Micro {
        let (width, class_of) = (inputs.scores.columns(), &class_of);
        let own_column = |row: usize| column_of[class_of[row] as usize];
        let cells = (0..classes.rows())
            .flat_map(|row| (0..width).map(move |column| (row, column == own_column(row))));
        auc += add(&mut totals, &columns.with_cells(of_problem)?, 1.0, cells);
    } else {
        for (class, &share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let rows = class_of.iter().map(|&own| own as usize == class).enumerate();
            let influences = of_problem(&columns.column(column_of[class]))?;
            auc += add(&mut totals, &influences, share, rows);
            class_aucs[class] = influences.auc;
        }
    }
    let largest = columns.weights.map_or(1.0, |weights| weights.largest_stored());
    let weights = buffer::collect(column_of.iter().map(|&column| weights[column] / largest))?;
    if options.average == Average::Weighted {
        // A row also raises its class's share, and so draws the average toward that class's AUC.
        let rows = totals.iter_mut().zip(&class_of);
        rows.for_each(|(own, &class)| {
            *own += (class_aucs[class as usize] - auc) / (total / largest)
        });
    }
    let estimand = Estimand::MeanOverClasses;
    let variance = estimator::variance(
        &sampling,
        &[Terms::plain(&totals)],
        &RowClasses { estimand, of_rows: &class_of, shares: &shares, weights: &weights },
    )?;
    Ok(variance.map(|variance| variance.estimate(0, auc)))
}

/// Adds `share` times each row's influence on one binary AUC to `totals`, and returns `share` times
/// that AUC. For each row of the binary problem in turn, `rows` gives its position in `totals` and
/// whether it is positive.
fn add(
    totals: &mut [f64],
    influences: &Influences,
    share: f64,
    rows: impl Iterator<Item = (usize, bool)>,
) -> f64 {
    let terms = influences.terms();
    rows.enumerate()
        .for_each(|(i, (row, is_own))| totals[row] += share * terms.of(i, is_own.into()));
    share * influences.auc
}

/// Returns the influences on the AUC in which the first of the `lists` of rows is the negatives, and
/// the second is the positives.
fn of_pair<K: Key>(scores: &Array, lists: [&[usize]; 2], threads: usize) -> Result<Influences> {
    let mut keys = buffer::filled(lists[0].len() + lists[1].len(), K::default())?;
    let (negatives, positives) = keys.split_at_mut(lists[0].len());
    read_keys(scores, Pick::At(lists[0]), negatives)?;
    read_keys(scores, Pick::At(lists[1]), positives)?;
    let rows =
        ByClass { keys: [negatives, positives], bounds: Domain::of(scores.dtype()).bounds() };
    Influences::of_rows(&rows, None, threads)
}
