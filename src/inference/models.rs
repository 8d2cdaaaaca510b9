//! One or more models that scored the same rows, with all that their variances need.

use super::bounds::Estimate;
use super::difference::Difference;
use super::estimator;
use super::influence::Influences;
use super::row_classes::{Estimand, RowClasses};
use super::sampling::Sampling;
use super::study::Study;
use super::variance::Variance;
use crate::base::answer::Answer;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::label::PosLabel;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::scrutiny::checked;

/// Two models are *twins* if the variance of their difference is below this share of the sum of their
/// own variances. Computed from their covariance, that variance would lose three digits or more, and
/// for a score and its rounded copy it would lose all of them.
const TWIN_VARIANCE: f64 = 1e-3;

/// The influences of each model, with the design and the classes that the models share.
pub(super) struct Models<'a> {
    pub(super) sampling: Sampling<'a>,
    /// Each row's class: 1 for a positive, and 0 for a negative.
    pub(super) marks: Vec<u8>,
    pub(super) influences: Vec<Influences>,
}

impl<'a> Models<'a> {
    /// Checks and ranks models whose `inputs` differ only in their scores.
    pub(super) fn new(
        inputs: &[Inputs<'a>],
        pos_label: PosLabel,
        study: &Study<'a>,
        threads: usize,
    ) -> Result<Self> {
        checked(|scrutiny| {
            let problems = inputs.iter().map(|own| Binary::for_curve(own, pos_label, scrutiny));
            let problems = buffer::try_collect(problems)?;
            let sampling = Sampling::new(study, inputs[0].labels, problems[0].weights)?;
            let marks = problems[0].marks()?;
            let influences =
                problems.iter().map(|own| Influences::of_model(&own.with_marks(&marks), threads));
            let influences = buffer::try_collect(influences)?;
            Ok(Self { sampling, marks, influences })
        })
    }

    /// Returns the first model's AUC, with its variance.
    pub(super) fn estimate(&self) -> Result<Answer<Estimate>> {
        let variance = self.variance_of(&self.influences[..1], Estimand::Auc)?;
        Ok(variance.map(|variance| variance.estimate(0, self.influences[0].auc)))
    }

    /// Returns the covariance of all the models' AUCs, as [`difference`](Self::difference) needs it.
    pub(super) fn variance(&self) -> Result<Answer<Variance>> {
        self.variance_of(&self.influences, Estimand::AucsToCompare)
    }

    /// Returns the covariance of any `influences` of these rows, such as those on differences of AUCs.
    pub(super) fn variance_of(
        &self,
        influences: &[Influences],
        estimand: Estimand,
    ) -> Result<Answer<Variance>> {
        let terms = buffer::collect(influences.iter().map(Influences::terms))?;
        let weights = &influences[0].weights;
        estimator::variance(
            &self.sampling,
            &terms,
            &RowClasses { estimand, of_rows: &self.marks, shares: &[], weights },
        )
    }

    /// Tells whether two models are so alike that their covariance is too coarse to give the variance
    /// of their difference. See [`TWIN_VARIANCE`].
    pub(super) fn are_twins(&self, variance: &Variance, a: usize, b: usize) -> bool {
        let own = |model: usize| variance.covariance[model * (self.influences.len() + 1)];
        self.of_difference(&variance.covariance, a, b) < TWIN_VARIANCE * (own(a) + own(b))
    }

    /// Returns `var(a) + var(b) - 2 cov(a, b)`, given the `covariance` of all the models.
    fn of_difference(&self, covariance: &[f64], a: usize, b: usize) -> f64 {
        let at = |a: usize, b: usize| covariance[a * self.influences.len() + b];
        at(a, a) + at(b, b) - 2.0 * at(a, b)
    }

    /// Returns the estimate of model `a`'s AUC less model `b`'s. For twins, its variance is summed
    /// afresh from the differences of their influences.
    pub(super) fn difference(&self, variance: &Variance, a: usize, b: usize) -> Result<Difference> {
        let models = [a, b].map(|model| variance.estimate(model, self.influences[model].auc));
        let (variance, freedom) = if self.are_twins(variance, a, b) {
            let by_row = [self.influences[a].less(&self.influences[b])?];
            let own = self.variance_of(&by_row, Estimand::AucsToCompare)?.value;
            own.with_freedom(|covariance| covariance[0])
        } else {
            variance.with_freedom(|covariance| self.of_difference(covariance, a, b))
        };
        Ok(Difference { models, variance, freedom })
    }

    /// Returns the degrees of freedom of DeLong's tests, which are infinite unless there are clusters.
    /// With clusters they come from the effective size, since the number of clusters less the number
    /// of strata is too many if a class lies in few clusters.
    pub(super) fn delong_freedom(&self, variance: &Variance) -> f64 {
        if self.sampling.clusters.is_some() { variance.sizes[0].freedom() } else { f64::INFINITY }
    }
}
