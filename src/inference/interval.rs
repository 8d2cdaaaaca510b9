//! Confidence intervals for one AUC.

use super::{DEFAULT_LEVEL, bootstrap, boundary, delong, quantiles, refuse_weights};
use crate::base::answer::{Answer, Warning};
use crate::base::error::Result;
use crate::base::parallel::Threads;
use crate::curve::roc::Roc;
use crate::input::options::{count_within, tail_of_level};

/// The most resamples that a bootstrap takes.
pub const MAX_RESAMPLES: usize = 10_000_000;

/// This leaves 50 resamples beyond each end of a 95% interval.
const DEFAULT_RESAMPLES: usize = 2000;

/// How an [`Interval`] is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// DeLong's variance, widened for what a small class may have missed. That variance is too
    /// small whenever a sample lacks the few badly ranked cases, and the other methods then cover
    /// far less often than they claim. It is this crate's own construction: cite `DeLong` instead.
    #[default]
    Robust,
    /// DeLong's variance on the logit scale, which keeps it inside (0, 1). Where that
    /// variance is zero, as under perfect separation, Newcombe's score interval stands in.
    Logit,
    /// DeLong's symmetric interval, clipped to [0, 1], as pROC gives it.
    DeLong,
    /// Percentiles of a bootstrap that resamples within each class.
    Bootstrap,
}

/// The options of [`Roc::interval`].
#[derive(Clone, Copy, Debug)]
pub struct IntervalOptions {
    /// The confidence level, between 0 and 1. The default is 0.95.
    pub level: f64,
    /// The default is [`Method::Robust`].
    pub method: Method,
    /// For the bootstrap: from 2 to [`MAX_RESAMPLES`]. The default is 2000.
    pub resamples: usize,
    /// For the bootstrap. A seed gives the same interval at any thread count.
    pub seed: Option<u64>,
    /// For the bootstrap.
    pub threads: Threads,
}

impl Default for IntervalOptions {
    fn default() -> Self {
        Self {
            level: DEFAULT_LEVEL,
            method: Method::default(),
            resamples: DEFAULT_RESAMPLES,
            seed: None,
            threads: Threads::default(),
        }
    }
}

/// A confidence interval for an AUC.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The AUC.
    pub estimate: f64,
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
    /// The standard error of the AUC itself, whatever the method's scale.
    pub std_error: f64,
    /// The confidence level.
    pub level: f64,
    /// How the interval was made.
    pub method: Method,
}

impl Roc {
    /// A confidence interval for the AUC. With one row in a class its bounds are NaN, with a
    /// warning.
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
    /// For weighted data, or a `level` or `resamples` out of range.
    pub fn interval(&self, options: &IntervalOptions) -> Result<Answer<Interval>> {
        let IntervalOptions { level, method, resamples, seed, threads } = *options;
        let tail = tail_of_level(level)?;
        count_within("resamples", resamples, 2..=MAX_RESAMPLES)?;
        refuse_weights(self)?;
        let (estimate, z) = (self.auc(), quantiles::normal(tail));
        let Answer { value: variance, mut warnings } = delong::variance(self)?;
        let mut std_error = variance.sqrt();
        let (low, high) = match method {
            _ if variance.is_nan() => (f64::NAN, f64::NAN),
            Method::Robust => {
                let smaller_class = self.positives().min(self.negatives());
                let spread = quantiles::student(tail, smaller_class - 1.0).powi(2) * variance;
                let unseen = z * z / (2.0 * smaller_class);
                let low = |auc| robust_low(auc, spread, unseen);
                (low(estimate), 1.0 - low(1.0 - estimate))
            }
            Method::Logit if variance == 0.0 => {
                score_interval(estimate, self.positives(), self.negatives(), z)
            }
            Method::Logit => {
                let odds_factor = (z * std_error / (estimate * (1.0 - estimate))).exp();
                let shifted = |factor: f64| 1.0 / (1.0 + (1.0 - estimate) / estimate * factor);
                (shifted(odds_factor), shifted(odds_factor.recip()))
            }
            Method::DeLong => {
                ((estimate - z * std_error).max(0.0), (estimate + z * std_error).min(1.0))
            }
            Method::Bootstrap => {
                let aucs = bootstrap::Replicates::draw(&self.points, resamples, seed, threads)?;
                std_error = aucs.std_deviation();
                (aucs.quantile(tail), aucs.quantile(1.0 - tail))
            }
        };
        if variance == 0.0 && matches!(method, Method::DeLong | Method::Bootstrap) {
            warnings.push(Warning::ZeroVariance);
        }
        Ok(Answer { value: Interval { estimate, low, high, std_error, level, method }, warnings })
    }
}

/// The lesser root `x` of `(auc - x)^2 = spread * x / auc + unseen * x * (auc - x)`. The first term
/// is the variance that was seen. The second allows for badly ranked cases that the sample missed.
fn robust_low(auc: f64, spread: f64, unseen: f64) -> f64 {
    if auc == 0.0 {
        return 0.0;
    }
    // The quadratic formula for `x / auc`, arranged so that nothing is subtracted.
    let seen = spread / (auc * auc);
    let discriminant = (seen + unseen).powi(2) + 4.0 * seen;
    auc * 2.0 / (2.0 + seen + unseen + discriminant.sqrt())
}

/// Every AUC within `z` standard errors of `estimate`, where the error is the one that this AUC
/// itself would have: Hanley and McNeil's, made symmetric in the classes as Newcombe proposed.
fn score_interval(estimate: f64, positives: f64, negatives: f64, z: f64) -> (f64, f64) {
    let is_plausible = |auc: f64| {
        let shape = (1.0 - auc) / (2.0 - auc) + auc / (1.0 + auc);
        let variance = auc * (1.0 - auc) * (1.0 + (positives.midpoint(negatives) - 1.0) * shape)
            / (positives * negatives);
        (estimate - auc).powi(2) <= z * z * variance
    };
    (boundary(estimate, 0.0, is_plausible), boundary(estimate, 1.0, is_plausible))
}
