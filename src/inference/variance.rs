//! x

use super::bounds::Estimate;
use super::size::{SharePowers, Size, welch_freedom};
use crate::base::answer::Warning;

/// The variance of one or more estimates.
pub(super) struct Variance {
    /// The covariance, row-major. It is all NaN if the design leaves none to estimate.
    pub(super) covariance: Vec<f64>,
    /// What the sample is worth to each estimate.
    pub(super) sizes: Vec<Size>,
    /// The negatives' and the positives' parts, if the classes are the strata and a test needs them.
    pub(super) by_class: Option<[ClassPart; 2]>,
}

/// What one class adds to a covariance.
pub(super) struct ClassPart {
    pub(super) covariance: Vec<f64>,
    /// The class's effective size.
    pub(super) size: f64,
}

impl Variance {
    /// One of the estimates, whose value is `auc`.
    pub(super) fn estimate(&self, at: usize, auc: f64) -> Estimate {
        Estimate {
            auc,
            variance: self.covariance[at * (self.sizes.len() + 1)],
            size: self.sizes[at],
        }
    }

    /// The variance that `read` finds in the covariance, and its degrees of freedom: Welch's over the
    /// classes if those were sampled apart, and at least those of the smaller class.
    pub(super) fn with_freedom(&self, read: impl Fn(&[f64]) -> f64) -> (f64, f64) {
        let least = self.sizes[0].freedom();
        let welch = self.by_class.as_ref().map_or(least, |parts| {
            welch_freedom(parts.each_ref().map(|part| (read(&part.covariance), part.size - 1.0)))
        });
        (read(&self.covariance), welch.max(least))
    }
}

/// What summing over rows or over clusters has found.
pub(super) struct Summed {
    /// The variance, or why the design leaves none to estimate.
    pub(super) variance: Result<Variance, Warning>,
    /// For each side, the shares of its rows.
    pub(super) rows: [SharePowers; 2],
    /// For each side, the shares of its independent units, which are rows or clusters.
    pub(super) units: [SharePowers; 2],
}
