//! Confidence intervals for one AUC.

use super::{bootstrap, boundary, delong, normal_quantile, refuse_weights, tail};
use crate::base::answer::{Answer, Warning};
use crate::base::error::{Result, ensure};
use crate::base::parallel::Threads;
use crate::curve::roc::Roc;

/// The most resamples that a bootstrap takes.
pub const MAX_RESAMPLES: usize = 10_000_000;

/// How an [`Interval`] is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// DeLong's variance on the logit scale, which covers better with few positives. Where that
    /// variance is zero, as under perfect separation, Newcombe's score interval stands in.
    #[default]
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
    /// The default is [`Method::Logit`].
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
            level: 0.95,
            method: Method::default(),
            resamples: 2000,
            seed: None,
            threads: Threads::default(),
        }
    }
}

/// A confidence interval for an AUC.
#[derive(Clone, Copy, Debug, PartialEq)]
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
        let tail = tail(level)?;
        ensure!(
            (2..=MAX_RESAMPLES).contains(&resamples),
            "resamples must be from 2 to {MAX_RESAMPLES}."
        );
        refuse_weights(self)?;
        let (estimate, z) = (self.auc(), normal_quantile(tail));
        let Answer { value: variance, mut warnings } = delong::variance(self)?;
        let mut std_error = variance.sqrt();
        let (low, high) = match method {
            _ if variance.is_nan() => (f64::NAN, f64::NAN),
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
        if variance == 0.0 && method != Method::Logit {
            warnings.push(Warning::ZeroVariance);
        }
        Ok(Answer { value: Interval { estimate, low, high, std_error, level, method }, warnings })
    }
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
