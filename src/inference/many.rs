//! The test of whether the AUCs of several models differ, and the tests of each pair of them.

use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use super::difference::{Comparison, Test};
use super::influence::Influences;
use super::models::Models;
use super::row_classes::Estimand;
use super::sampling::Sampling;
use super::study::Study;
use super::variance::Variance;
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

/// In [`chi_square`], a conditional variance counts as zero if it is at most this share of the
/// unconditional one.
const ROUNDING: f64 = 1e-10;
/// In [`chi_square`], a conditional difference of AUCs counts as zero if it is at most this.
const AUC_ROUNDING: f64 = 1e-9;

/// The result of [`compare_many`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ManyComparison {
    /// Each model's AUC.
    pub auc: Vec<f64>,
    /// The covariance matrix of the AUCs, row-major.
    pub covariance: Vec<f64>,
    /// DeLong's chi-square statistic for the hypothesis that all the AUCs are equal.
    pub statistic: f64,
    /// The p-value of that hypothesis. The robust one is the smallest `p_holm`. Under
    /// [`Method::DeLong`](crate::Method::DeLong) it is the statistic's tail in the chi-square
    /// distribution, or with clusters in Hotelling's F.
    pub p_value: f64,
    /// The test of each pair: the first model against each later one, then the second, and so on.
    pub pairs: Vec<Pair>,
}

/// The test of two of the models in a [`ManyComparison`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pair {
    /// The columns of the two models.
    pub models: [usize; 2],
    /// The result of [`compare`](crate::compare) on these two models alone.
    pub comparison: Comparison,
    /// The comparison's p-value, adjusted by Holm's method for testing every pair.
    pub p_holm: f64,
}

/// Tests several models that scored the same rows, each in a column of `y_score`, by the `method` of
/// the study. In the statistic, models that rank alike count as one. If the covariance is singular in
/// any other way, the statistic is NaN, with a warning.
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
/// For fewer than two models, a `method` that has no test, and what [`interval`](crate::interval)
/// refuses. A fault in one model's scores comes as [`Error::InColumn`].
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
    let test = Test::new(study)?;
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
    let influences = each_column(tasks.tables(), width, threads, |column, arrays, threads| {
        Tasks::with_column(column, arrays, |inputs| {
            checked(|scrutiny| {
                let model = Binary::for_curve(inputs, options.pos_label, scrutiny)?;
                Influences::of_model(&model.with_marks(&marks), threads)
            })
        })
    })?;
    let models = Models { sampling, marks, influences };
    models.variance()?.then(|variance| {
        let Answer { value: pairs, mut warnings } = pairs(&models, &variance, &test)?;
        let (leads, of_leads) = leads(&models, &variance)?;
        let (statistic, rank) = chi_square(leads, of_leads)?.unwrap_or((f64::NAN, f64::NAN));
        let p_value = match test.is_robust {
            true => pairs.iter().map(|pair| pair.p_holm).fold(f64::NAN, f64::min),
            false => delong_p_value(statistic, rank, models.delong_freedom(&variance)),
        };
        let is_singular = (statistic + p_value).is_nan() && !variance.covariance[0].is_nan();
        warnings.extend(is_singular.then_some(Warning::SingularCovariance));
        let auc = buffer::collect(models.influences.iter().map(|model| model.auc))?;
        let covariance = variance.covariance;
        Ok(Answer {
            value: ManyComparison { auc, covariance, statistic, p_value, pairs },
            warnings,
        })
    })
}

/// Tests every pair of models, and adjusts the p-values by Holm's step-down method.
fn pairs(models: &Models, variance: &Variance, test: &Test) -> Result<Answer<Vec<Pair>>> {
    let (mut pairs, count) = (Answer::sure(Vec::new()), models.influences.len());
    for (a, b) in (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))) {
        interrupt::checkpoint()?;
        let Answer { value: comparison, warnings } =
            test.of(&models.difference(variance, a, b)?, models.delong_freedom(variance));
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

/// Returns the *lead* of each model but the first, which is its AUC less that of an earlier model, and
/// the covariance of the leads.
///
/// The statistic is the same whichever earlier model is taken. The first model serves, unless a model
/// has an earlier [twin](Models::are_twins): only their influences, row by row, show how two twins
/// differ.
fn leads(models: &Models, variance: &Variance) -> Result<(Vec<f64>, Vec<f64>)> {
    let (all, count) = (&models.influences, models.influences.len());
    let twin_of = |model: usize| (0..model).find(|&other| models.are_twins(variance, model, other));
    if (1..count).any(|model| twin_of(model).is_some()) {
        let leads = (1..count).map(|model| all[model].less(&all[twin_of(model).unwrap_or(0)]));
        let leads = buffer::try_collect(leads)?;
        let covariance = models.variance_of(&leads, Estimand::Auc)?.value.covariance;
        return Ok((buffer::collect(leads.iter().map(|lead| lead.auc))?, covariance));
    }
    let (side, at) = (count - 1, |a: usize, b: usize| variance.covariance[a * count + b]);
    let of_leads = |cell: usize| {
        let (a, b) = (1 + cell / side, 1 + cell % side);
        (at(a, b) - at(a, 0)) - (at(0, b) - at(0, 0))
    };
    let leads = buffer::collect(all[1..].iter().map(|model| model.auc - all[0].auc))?;
    Ok((leads, buffer::collect((0..side * side).map(of_leads))?))
}

/// Returns DeLong's statistic `d' S⁻¹ d` and its degrees of freedom, where `d` is the `leads` and `S`
/// is their covariance, given in `rest`. It returns `None` if `S` is singular in a way that leaves no
/// statistic.
///
/// Gaussian elimination conditions the later leads on each lead in turn. A lead that has no variance
/// left must have no value left either, as when two models rank alike, and is then dropped.
fn chi_square(mut leads: Vec<f64>, mut rest: Vec<f64>) -> Result<Option<(f64, f64)>> {
    let side = leads.len();
    let variances = buffer::collect(rest.iter().step_by(side + 1).copied())?;
    let (mut statistic, mut rank) = (0.0, 0.0);
    for a in 0..side {
        interrupt::checkpoint()?;
        let pivot = rest[a * side + a];
        if pivot.is_nan() || pivot <= ROUNDING * variances[a] {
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
    Ok(Some((statistic, rank)))
}

/// Returns the tail of `statistic` in the chi-square distribution on `rank` degrees of freedom.
///
/// If the covariance has a finite `freedom`, Hotelling's test is used instead: with
/// `s = freedom - rank + 1`, the tail is that of `statistic * s / (freedom * rank)` in `F(rank, s)`.
/// It is NaN unless `s` is positive.
fn delong_p_value(statistic: f64, rank: f64, freedom: f64) -> f64 {
    let spare = freedom - rank + 1.0;
    match freedom.is_finite() {
        _ if rank == 0.0 => 1.0,
        true => FisherSnedecor::new(rank, spare)
            .map_or(f64::NAN, |f| f.sf(statistic * spare / (freedom * rank))),
        false => ChiSquared::new(rank).map_or(f64::NAN, |chi| chi.sf(statistic)),
    }
}
