//! Whether two AUCs differ.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::{DEFAULT_LEVEL, boundary, delong, refuse_weights};
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::error::{Argument, Result};
use crate::base::label::PosLabel;
use crate::base::parallel::Threads;
use crate::curve::roc::Roc;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::mask::Mask;
use crate::input::options::tail_of_level;
use crate::input::scrutiny::checked;

/// Beyond any quantile at a level that `f64` can tell from 1, even with one degree of freedom.
const MAX_QUANTILE: f64 = 1e17;

/// The options of [`compare`].
#[derive(Clone, Copy, Debug)]
pub struct CompareOptions<'a> {
    /// The label that counts as positive. Unstated, it is 1.
    pub pos_label: PosLabel,
    /// The confidence level, between 0 and 1. The default is 0.95.
    pub level: f64,
    /// One boolean per row. A row where it is false is never looked at.
    pub mask: Option<Array<'a>>,
    /// How many threads to use.
    pub threads: Threads,
}

impl Default for CompareOptions<'_> {
    fn default() -> Self {
        Self {
            pos_label: PosLabel::Unstated,
            level: DEFAULT_LEVEL,
            mask: None,
            threads: Threads::default(),
        }
    }
}

/// A two-sided test of whether two AUCs differ.
///
/// If the variance is undefined, or zero while the AUCs differ, the last four fields are NaN,
/// with a warning.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The first model's AUC.
    pub auc_a: f64,
    /// The second model's AUC.
    pub auc_b: f64,
    /// `auc_a - auc_b`.
    pub difference: f64,
    /// The lower confidence bound of the difference, at least -1.
    pub low: f64,
    /// Its upper confidence bound, at most 1.
    pub high: f64,
    /// The difference in standard errors.
    pub statistic: f64,
    /// The chance of a difference this large, in either direction, between equal models.
    pub p_value: f64,
}

/// DeLong's paired test of two models that scored the same rows.
///
/// ```
/// let (y_true, a, b) = ([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6]);
/// let test = rocauc::compare(&y_true, &a, &b, &Default::default())?.value;
/// assert!(test.difference > 0.0 && test.p_value > 0.05);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// What [`Roc::new`] refuses for either model, and a `level` out of range.
pub fn compare<'a>(
    y_true: impl Into<Array<'a>>,
    score_a: impl Into<Array<'a>>,
    score_b: impl Into<Array<'a>>,
    options: &CompareOptions<'a>,
) -> Result<Answer<Comparison>> {
    let (tail, y_true) = (tail_of_level(options.level)?, y_true.into());
    let models = [(score_a.into(), Argument::ScoreA), (score_b.into(), Argument::ScoreB)]
        .map(|(scores, scores_name)| Inputs { scores_name, ..Inputs::new(y_true, scores, None) });
    let mask = Mask::over(options.mask, &models[0], &[models[1].scores])?;
    let models = models.map(|inputs| mask.apply(inputs));
    let (pairs, variance) = checked(|scrutiny| {
        let [a, b] =
            models.each_ref().map(|inputs| Binary::for_curve(inputs, options.pos_label, scrutiny));
        delong::paired([&a?, &b?], options.threads.for_work(y_true.len()))
    })?;
    Ok(test(pairs.map(|pairs| pairs.auc()), variance, tail, &Normal::standard()))
}

/// The test of two models on different rows: Student's t with Welch's degrees of freedom, as in
/// pROC.
///
/// # Errors
///
/// For weighted data, or a `level` out of range.
pub fn compare_unpaired(roc_a: &Roc, roc_b: &Roc, level: f64) -> Result<Answer<Comparison>> {
    /// From here on Student's t and the normal differ by less than its own routines err.
    const MAX_FREEDOM: f64 = 1e7;
    let tail = tail_of_level(level)?;
    refuse_weights(roc_a).and(refuse_weights(roc_b))?;
    let (a, b) = (delong::variance(roc_a)?, delong::variance(roc_b)?);
    let share =
        |variance: f64, roc: &Roc| variance.powi(2) / (roc.positives() + roc.negatives() - 1.0);
    let sum = a.value + b.value;
    let freedom = sum.powi(2) / (share(a.value, roc_a) + share(b.value, roc_b));
    let variance = if a.warnings.is_empty() { b } else { a }.map(|_| sum);
    let aucs = [roc_a.auc(), roc_b.auc()];
    Ok(match StudentsT::new(0.0, 1.0, freedom) {
        Ok(student) if freedom < MAX_FREEDOM => test(aucs, variance, tail, &student),
        _ => test(aucs, variance, tail, &Normal::standard()),
    })
}

fn test(
    [auc_a, auc_b]: [f64; 2],
    variance: Answer<f64>,
    tail: f64,
    null: &impl ContinuousCDF<f64, f64>,
) -> Answer<Comparison> {
    let (difference, mut warnings) = (auc_a - auc_b, variance.warnings);
    let mut std_error = variance.value.sqrt();
    if std_error == 0.0 && difference != 0.0 {
        warnings.push(Warning::ZeroVariance);
        std_error = f64::NAN;
    }
    let statistic = if std_error == 0.0 { 0.0 } else { difference / std_error };
    let p_value = if statistic.is_nan() { f64::NAN } else { 2.0 * null.sf(statistic.abs()) };
    // The library's own quantiles of Student's t go wrong at many degrees of freedom.
    let reach = boundary(0.0, MAX_QUANTILE, |quantile| null.sf(quantile) >= tail) * std_error;
    let (low, high) =
        ((difference - reach).clamp(-1.0, 1.0), (difference + reach).clamp(-1.0, 1.0));
    Answer {
        value: Comparison { auc_a, auc_b, difference, low, high, statistic, p_value },
        warnings,
    }
}
