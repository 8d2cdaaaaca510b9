//! The covariance of some estimates, with the effective sizes that say how far to trust it.

use super::bounds::Estimate;
use super::size::{SharePowers, Size, welch_freedom};
use crate::base::answer::Warning;

/// The variance of one or more estimates.
pub(super) struct Variance {
    /// The covariance, row-major. It is all NaN if the design leaves none to estimate.
    pub(super) covariance: Vec<f64>,
    /// The effective sample size of each estimate.
    pub(super) sizes: Vec<Size>,
    /// The negatives' and the positives' parts of the covariance. They are kept only if the classes
    /// are the strata, and a test needs them for Welch's degrees of freedom.
    pub(super) by_class: Option<[ClassPart; 2]>,
}

/// What one class adds to a covariance.
pub(super) struct ClassPart {
    pub(super) covariance: Vec<f64>,
    /// The class's effective size.
    pub(super) size: f64,
}

impl Variance {
    /// Returns estimate number `at`, whose value is `auc`, with its own variance and size.
    pub(super) fn estimate(&self, at: usize, auc: f64) -> Estimate {
        Estimate {
            auc,
            variance: self.covariance[at * (self.sizes.len() + 1)],
            size: self.sizes[at],
        }
    }

    /// Returns the variance of a contrast of the estimates, and its degrees of freedom. `read`
    /// computes that variance from a covariance matrix.
    ///
    /// The degrees of freedom are Welch's over the two classes if their parts were kept, and are never
    /// fewer than those of the smaller class.
    pub(super) fn with_freedom(&self, read: impl Fn(&[f64]) -> f64) -> (f64, f64) {
        let least = self.sizes[0].freedom();
        let welch = self.by_class.as_ref().map_or(least, |parts| {
            welch_freedom(parts.each_ref().map(|part| (read(&part.covariance), part.size - 1.0)))
        });
        (read(&self.covariance), welch.max(least))
    }
}

/// The result of summing the influences over rows or over clusters.
pub(super) struct Summed {
    /// The variance, or the warning that says why the design leaves none to estimate.
    pub(super) variance: Result<Variance, Warning>,
    /// For each side, the sums of powers of its rows' shares.
    pub(super) rows: [SharePowers; 2],
    /// For each side, the sums of powers of the shares of its independent units, which are rows or
    /// clusters.
    pub(super) units: [SharePowers; 2],
}
