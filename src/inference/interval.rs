//! Confidence intervals for one AUC, from its rows or from its curve.

use std::ops::Range;

use super::bounds::{Estimate, Interval};
use super::covariance::{Strata, UnitReader, Units};
use super::models::Models;
use super::size::{Size, VariancePart};
use super::study::{Method, Study};
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::error::Result;
use crate::curve::roc::Roc;
use crate::input::arrays::Inputs;
use crate::input::options::Options;

/// A confidence interval for the AUC of rows that may be weighted, clustered or stratified. Where the
/// design leaves no variance to estimate, the bounds are NaN, with a warning.
///
/// ```
/// use rocauc::Study;
///
/// let (y_true, y_score) = ([0, 0, 0, 1, 0, 1, 1, 1], [1, 2, 5, 3, 7, 4, 6, 8]);
/// let study = Study { cluster: Some((&[1, 1, 2, 2, 3, 3, 4, 4]).into()), ..Study::default() };
/// let interval = rocauc::interval(&y_true, &y_score, &Default::default(), &study)?.value;
/// assert!(interval.low < 0.6875 && 0.6875 < interval.high);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// What [`Roc::new`] refuses, weights without [`WeightsAre`](crate::WeightsAre), ids that are not
/// finite or not one per row, and a `level` out of range.
pub fn interval<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &Options<'a>,
    study: &Study<'a>,
) -> Result<Answer<Interval>> {
    let inputs = Inputs::new(y_true, y_score, options.sample_weight);
    let mask = study.open(&inputs, &[], options.mask)?;
    let (inputs, study) = (mask.apply(inputs), study.within(&mask));
    let threads = options.threads.for_work(inputs.scores.len());
    let model = Models::new(&[inputs], options.pos_label, &study, threads)?;
    let classes = model.sampling.observed(model.influences[0].weights);
    model.estimate()?.then(|estimate| estimate.interval(study.level, study.method, classes))
}

impl Roc {
    /// A confidence interval for the AUC of independent rows. With one row in a class its bounds are
    /// NaN, with a warning.
    ///
    /// ```
    /// let roc = rocauc::Roc::new(&[0, 0, 0, 1, 1, 1], &[1, 2, 5, 3, 4, 6], &Default::default())?;
    /// let interval = roc.interval(&Default::default())?.value;
    /// assert!(interval.low < interval.estimate && interval.estimate < interval.high);
    /// # Ok::<(), rocauc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// For weights that are not said to be counts, clusters or strata, and a `level` or `resamples` out
    /// of range.
    pub fn interval(&self, study: &Study) -> Result<Answer<Interval>> {
        study.check_method(&[Method::Robust, Method::Logit, Method::DeLong, Method::Bootstrap])?;
        study.check_no_hypothesis()?;
        study.check_for_curve(self.is_weighted())?;
        if study.method == Method::Bootstrap {
            return self.bootstrap_auc(study);
        }
        let classes = Some([self.negatives(), self.positives()]);
        self.estimate()?.then(|(estimate, _)| estimate.interval(study.level, study.method, classes))
    }

    /// Returns the AUC with DeLong's variance, and the negatives' and the positives' parts of that
    /// variance.
    pub(super) fn estimate(&self) -> Result<Answer<(Estimate, [VariancePart; 2])>> {
        let (auc, size) = (self.auc(), Size::of_rows(self.positives().min(self.negatives())));
        let (tp, fp, totals) =
            (&self.points.tp, &self.points.fp, [self.points.negatives(), self.points.positives()]);
        // The rows of one class at one score have one influence, and so are one unit that is repeated.
        // Its `repeats` are its share of the class, which cannot overflow. Its sum is `V - A`.
        let variance_of = |class: usize| -> Result<VariancePart> {
            let (own, other, rows) =
                ([fp, tp][class], [tp, fp][class], self.unscaled(totals[class]));
            let read = |steps: Range<usize>, units: &mut Units| {
                for ((sum, repeats), step) in
                    units.sums[0].iter_mut().zip(&mut units.repeats).zip(steps)
                {
                    let above = other[step].midpoint(other[step + 1]) / totals[1 - class];
                    *sum = if class == 0 { above - auc } else { (1.0 - auc) - above };
                    *repeats = (own[step + 1] - own[step]) / totals[class];
                }
                Ok(())
            };
            let reader = UnitReader { units: self.len() - 1, estimates: 1, read };
            Ok((reader.covariance(&Strata::centred(vec![1.0], rows.recip()))?[0], rows - 1.0))
        };
        if size.for_variance <= 1.0 {
            let undefined = (Estimate { auc, variance: f64::NAN, size }, [(f64::NAN, f64::NAN); 2]);
            return Ok(Answer::warned(undefined, Warning::too_few_rows(size.for_variance)));
        }
        let parts = [variance_of(0)?, variance_of(1)?];
        Ok(Answer::sure((Estimate { auc, variance: parts[0].0 + parts[1].0, size }, parts)))
    }
}
