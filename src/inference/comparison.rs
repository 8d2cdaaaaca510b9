//! Tests of whether an AUC differs from another, or from a fixed value.

use super::bounds::Estimate;
use super::difference::{Comparison, Difference, Test};
use super::models::Models;
use super::size::welch_freedom;
use super::study::{Alternative, Study};
use crate::base::answer::Answer;
use crate::base::array::Array;
use crate::base::error::{Argument, Error, Result, ensure};
use crate::curve::roc::Roc;
use crate::input::arrays::Inputs;
use crate::input::options::Options;

/// Splits a study into its checked test, and a study that has the same design but no hypothesis.
fn test_and_design<'a>(study: &Study<'a>) -> Result<(Test, Study<'a>)> {
    Ok((Test::new(study)?, Study { alternative: Alternative::TwoSided, margin: 0.0, ..*study }))
}

/// The paired test of two models that scored the same rows.
///
/// ```
/// let (y_true, a, b) = ([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6]);
/// let test = rocauc::compare(&y_true, &a, &b, &Default::default(), &Default::default())?.value;
/// assert!(test.difference > 0.0 && test.p_value > 0.05);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// What [`interval`](crate::interval) refuses for either model, a `margin` out of range, and a
/// `method` that has no test.
pub fn compare<'a>(
    y_true: impl Into<Array<'a>>,
    score_a: impl Into<Array<'a>>,
    score_b: impl Into<Array<'a>>,
    options: &Options<'a>,
    study: &Study<'a>,
) -> Result<Answer<Comparison>> {
    let ((test, study), y_true) = (test_and_design(study)?, y_true.into());
    let models = [(score_a.into(), Argument::ScoreA), (score_b.into(), Argument::ScoreB)].map(
        |(scores, scores_name)| Inputs {
            scores_name,
            ..Inputs::new(y_true, scores, options.sample_weight)
        },
    );
    let mask = study.open(&models[0], &[models[1].scores], options.mask)?;
    let (models, study) = (models.map(|inputs| mask.apply(inputs)), study.within(&mask));
    let threads = options.threads.for_work(y_true.len());
    let models = Models::new(&models, options.pos_label, &study, threads)?;
    models.variance()?.then(|variance| {
        Ok(test.of(&models.difference(&variance, 0, 1)?, models.delong_freedom(&variance)))
    })
}

/// The test of one model's AUC against a fixed value, which the result has as `auc_b`.
///
/// ```
/// let (y_true, y_score) = ([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6]);
/// let (options, study) = Default::default();
/// let test = rocauc::compare_with_value(&y_true, &y_score, 0.5, &options, &study)?.value;
/// assert!(test.difference > 0.0 && test.p_value > 0.05);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// As [`compare`], and unless `value` is from 0 to 1.
pub fn compare_with_value<'a>(
    y_true: impl Into<Array<'a>>,
    score_a: impl Into<Array<'a>>,
    value: f64,
    options: &Options<'a>,
    study: &Study<'a>,
) -> Result<Answer<Comparison>> {
    let (test, study) = test_and_design(study)?;
    if !(0.0..=1.0).contains(&value) {
        return Err(Error::bad_option("score_b", "scores, or an AUC from 0 to 1", value));
    }
    let inputs = Inputs::new(y_true, score_a, options.sample_weight);
    let inputs = Inputs { scores_name: Argument::ScoreA, ..inputs };
    let mask = study.open(&inputs, &[], options.mask)?;
    let (inputs, study) = (mask.apply(inputs), study.within(&mask));
    let threads = options.threads.for_work(inputs.scores.len());
    let models = Models::new(&[inputs], options.pos_label, &study, threads)?;
    models.variance()?.then(|variance| {
        let estimate = variance.estimate(0, models.influences[0].auc);
        let (models, delong_freedom) =
            ([estimate, Estimate::known(value)], models.delong_freedom(&variance));
        let (variance, freedom) = variance.with_freedom(|covariance| covariance[0]);
        Ok(test.of(&Difference { models, variance, freedom }, delong_freedom))
    })
}

/// The test of two models that scored different rows. [`Method::DeLong`](crate::Method::DeLong) uses
/// Student's t with Welch's degrees of freedom, as pROC does.
///
/// # Errors
///
/// For weighted data, clusters or strata, and the options that [`compare`] refuses.
pub fn compare_unpaired(roc_a: &Roc, roc_b: &Roc, study: &Study) -> Result<Answer<Comparison>> {
    let test = Test::new(study)?;
    study.check_for_curve(false)?;
    ensure!(!roc_a.is_weighted() && !roc_b.is_weighted(), "Unpaired tests need unweighted data.");
    let (a, b) = (roc_a.estimate()?, roc_b.estimate()?);
    let ((estimate_a, [first, second]), (estimate_b, [third, fourth])) = (a.value, b.value);
    let (models, variance) = ([estimate_a, estimate_b], estimate_a.variance + estimate_b.variance);
    let least = estimate_a.size.freedom().min(estimate_b.size.freedom());
    let freedom = welch_freedom([first, second, third, fourth]).max(least);
    let by_curve = |variance: f64, roc: &Roc| (variance, roc.positives() + roc.negatives() - 1.0);
    let delong_freedom =
        welch_freedom([by_curve(estimate_a.variance, roc_a), by_curve(estimate_b.variance, roc_b)]);
    let either = if a.warnings.is_empty() { b } else { a };
    either.then(|_| Ok(test.of(&Difference { models, variance, freedom }, delong_freedom)))
}
