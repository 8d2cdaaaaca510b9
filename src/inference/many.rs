//! Whether the AUCs of several models differ.

use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::comparison::{Comparison, Test};
use super::influence::Influences;
use super::sampling::{Classes, Sampling};
use super::study::Study;
use crate::auc::each_column::each_column;
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::error::{Error, Result};
use crate::base::table::Table;
use crate::base::{buffer, interrupt};
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::options::Options;
use crate::input::scrutiny::{Scrutiny, checked};
use crate::input::shape;
use crate::input::tasks::Tasks;

/// A variance below this share of the variances that it is the difference of is only their rounding.
const ROUNDING: f64 = 1e-12;
/// And so is a difference of AUCs below this.
const AUC_ROUNDING: f64 = 1e-9;

/// The result of [`compare_many`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ManyComparison {
    /// Each model's AUC.
    pub auc: Vec<f64>,
    /// Their covariance, row-major.
    pub covariance: Vec<f64>,
    /// DeLong's chi-square statistic of all being equal.
    pub statistic: f64,
    /// The chance of one this large between equal models. With clusters it is from Hotelling's F.
    pub p_value: f64,
    /// The first model against each later one, then the second, and so on.
    pub pairs: Vec<Pair>,
}

/// Two of several models.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// The positions of the two.
    pub models: [usize; 2],
    /// What [`compare`](crate::compare) gives for them alone.
    pub comparison: Comparison,
    /// Its p-value, adjusted by Holm's method for testing every pair.
    pub p_holm: f64,
}

/// DeLong's test of several models that scored the same rows, each in a column of `y_score`. Models
/// that rank alike count as one. If the covariance is singular in any other way, the statistic is NaN,
/// with a warning.
///
/// ```
/// let y_true = [0, 0, 0, 1, 1, 1];
/// let models = [(&[1, 2, 4, 3, 5, 6]).into(), (&[1, 5, 4, 3, 2, 6]).into()];
/// let scores = rocauc::Table::Columns(&models);
/// let test = rocauc::compare_many(&y_true, scores, &Default::default(), &Default::default())?.value;
/// assert!((test.p_value - test.pairs[0].comparison.p_value).abs() < 1e-9);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// For fewer than two models, and what [`interval`](crate::interval) refuses: as
/// [`Error::InColumn`] for a model's own scores.
pub fn compare_many<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Table<'a>>,
    options: &Options<'a>,
    study: &Study<'a>,
) -> Result<Answer<ManyComparison>> {
    let (labels, scores) = (y_true.into(), y_score.into());
    if scores.width() < 2 {
        return Err(Error::bad_option("y_score", "two or more models", scores.width()));
    }
    let tasks = Tasks::new(labels, scores, options.sample_weight, options.mask)?;
    [Some(labels), tasks.weights].iter().flatten().try_for_each(shape::vector)?;
    let mask = study.open(&Inputs::new(labels, labels, tasks.weights), &[], options.mask)?;
    let (mut columns, study, width) = (Vec::new(), study.within(&mask), scores.width());
    let tasks = tasks.within(&mask, &mut columns)?;
    // What the models share is checked once, with the labels in place of scores.
    let shared = Inputs::new(tasks.labels, tasks.labels, tasks.weights);
    let shared = Binary::for_curve(&shared, options.pos_label, Scrutiny::Thorough)?;
    let sampling = Sampling::new(&study, tasks.labels, shared.weights)?;
    let marks = shared.marks()?;
    let threads = options.threads.for_work(tasks.labels.rows() * width);
    let models = each_column(tasks.tables(), width, threads, |column, arrays, threads| {
        Tasks::with_column(column, arrays, |inputs| {
            checked(|scrutiny| {
                let mut influences = Influences::default();
                let auc = influences.add(
                    &Binary::for_curve(inputs, options.pos_label, scrutiny)?.with_marks(&marks),
                    1,
                    threads,
                )?;
                Ok((auc, influences))
            })
        })
    })?;
    let terms = buffer::collect(models.iter().map(|(_, influences)| influences.terms()))?;
    let auc = buffer::collect(models.iter().map(|&(auc, _)| auc))?;
    sampling.variance(&terms, &Classes::of_sides(&marks, &models[0].1))?.then(|variance| {
        let test = Test::two_sided(study.level, variance.cluster_freedom)?;
        let Answer { value: pairs, mut warnings } = pairs(&auc, &variance.covariance, &test)?;
        let (statistic, p_value) =
            match chi_square(&auc, &variance.covariance, variance.cluster_freedom)? {
                Some(found) => found,
                None => {
                    warnings.extend(
                        (!variance.covariance[0].is_nan()).then_some(Warning::SingularCovariance),
                    );
                    (f64::NAN, f64::NAN)
                }
            };
        Ok(Answer {
            value: ManyComparison {
                auc,
                covariance: variance.covariance,
                statistic,
                p_value,
                pairs,
            },
            warnings,
        })
    })
}

fn pairs(auc: &[f64], covariance: &[f64], test: &Test) -> Result<Answer<Vec<Pair>>> {
    let (mut pairs, at) =
        (Answer::sure(Vec::new()), |a: usize, b: usize| covariance[a * auc.len() + b]);
    for (a, b) in (0..auc.len()).flat_map(|a| (a + 1..auc.len()).map(move |b| (a, b))) {
        interrupt::pace(pairs.value.len(), 1)?;
        let (both, shared) = (at(a, a) + at(b, b), 2.0 * at(a, b));
        let variance = if both - shared <= ROUNDING * both { 0.0 } else { both - shared };
        let Answer { value: comparison, warnings } = test.of([auc[a], auc[b]], variance);
        buffer::push(&mut pairs.value, Pair { models: [a, b], comparison, p_holm: f64::NAN })?;
        pairs.warnings = if warnings.is_empty() { pairs.warnings } else { warnings };
    }
    // A pair that has no p-value still counts as one that was tested.
    let (count, mut so_far) = (pairs.value.len(), 0.0_f64);
    let mut tested = buffer::collect(pairs.value.iter_mut())?;
    tested.retain(|pair| !pair.comparison.p_value.is_nan());
    tested.sort_unstable_by(|a, b| a.comparison.p_value.total_cmp(&b.comparison.p_value));
    for (rank, pair) in tested.into_iter().enumerate() {
        so_far = so_far.max((count - rank) as f64 * pair.comparison.p_value).min(1.0);
        pair.p_holm = so_far;
    }
    Ok(pairs)
}

/// The statistic and its p-value, from each model's lead over the first. Each lead in turn is taken
/// out of the later ones. One that has no variance left must have no lead left either, as when two
/// models rank alike, and is then dropped.
fn chi_square(auc: &[f64], covariance: &[f64], freedom: f64) -> Result<Option<(f64, f64)>> {
    let (side, at) = (auc.len(), |a: usize, b: usize| covariance[a * auc.len() + b]);
    let mut leads = buffer::collect(auc.iter().map(|own| own - auc[0]))?;
    let of_leads = |cell: usize| {
        (at(cell / side, cell % side) - at(cell / side, 0)) - (at(0, cell % side) - at(0, 0))
    };
    let mut rest = buffer::collect((0..side * side).map(of_leads))?;
    let (mut statistic, mut rank) = (0.0, 0.0);
    for a in 1..side {
        interrupt::checkpoint()?;
        let pivot = rest[a * side + a];
        if pivot.is_nan() || pivot <= ROUNDING * (at(a, a) + at(0, 0)) {
            if pivot.is_nan() || leads[a].abs() > AUC_ROUNDING {
                return Ok(None);
            }
            continue;
        }
        (statistic, rank) = (statistic + leads[a] * leads[a] / pivot, rank + 1.0);
        for b in a + 1..side {
            let slope = rest[b * side + a] / pivot;
            leads[b] -= slope * leads[a];
            (a + 1..side).for_each(|c| rest[b * side + c] -= slope * rest[a * side + c]);
        }
    }
    let spare = freedom - rank + 1.0;
    let p_value = match freedom.is_finite() {
        _ if rank == 0.0 => Some(1.0),
        true => FisherSnedecor::new(rank, spare)
            .ok()
            .map(|f| f.sf(statistic * spare / (freedom * rank))),
        false => ChiSquared::new(rank).ok().map(|chi| chi.sf(statistic)),
    };
    Ok(p_value.map(|p_value| (statistic, p_value)))
}
