//! From an AUC and its variance to an interval.

use super::quantiles;
use super::size::Size;
pub use super::study::Method;
use crate::base::answer::{Answer, Warning};
use crate::base::error::Result;
use crate::input::options::tail_of_level;

/// A confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The AUC, or whatever else was estimated.
    pub estimate: f64,
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
    /// The standard error of the estimate itself, whatever the method's scale.
    pub std_error: f64,
    /// The confidence level.
    pub level: f64,
    /// How the interval was made.
    pub method: Method,
}

/// All that the bounds of an AUC depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) auc: f64,
    pub(crate) variance: f64,
    pub(crate) size: Size,
}

impl Estimate {
    pub(super) const UNDEFINED: Self = Self {
        auc: f64::NAN,
        variance: f64::NAN,
        size: Size { for_variance: f64::NAN, for_rare_cases: f64::NAN },
    };

    /// A value that has no error, as if from endless rows.
    pub(super) fn known(auc: f64) -> Self {
        Self { auc, variance: 0.0, size: Size::of_rows(f64::INFINITY) }
    }

    /// The robust bounds, where `z` and `t` are the quantiles of the normal distribution and of
    /// Student's on [`Size::freedom`].
    pub(super) fn robust_bounds(&self, z: f64, t: f64) -> (f64, f64) {
        let (spread, unseen) = (t * t * self.variance, z * z / (2.0 * self.size.for_rare_cases));
        (robust_low(self.auc, spread, unseen), 1.0 - robust_low(1.0 - self.auc, spread, unseen))
    }

    /// `classes` are the rows of each class, if those are independent and weigh alike.
    pub(super) fn interval(
        self,
        level: f64,
        method: Method,
        classes: Option<[f64; 2]>,
    ) -> Result<Answer<Interval>> {
        let (Self { auc: estimate, variance, size }, tail) = (self, tail_of_level(level)?);
        let (z, std_error) = (quantiles::normal(tail), variance.sqrt());
        let (low, high) = match method {
            _ if variance.is_nan() => (f64::NAN, f64::NAN),
            Method::Logit if variance == 0.0 => {
                let [negatives, positives] = classes.unwrap_or([size.for_rare_cases; 2]);
                score_interval(estimate, positives, negatives, z)
            }
            Method::Logit => {
                let odds_factor = (z * std_error / (estimate * (1.0 - estimate))).exp();
                let shifted = |factor: f64| 1.0 / (1.0 + (1.0 - estimate) / estimate * factor);
                (shifted(odds_factor), shifted(odds_factor.recip()))
            }
            Method::DeLong => {
                ((estimate - z * std_error).max(0.0), (estimate + z * std_error).min(1.0))
            }
            _ => self.robust_bounds(z, quantiles::student(tail, size.freedom())),
        };
        let interval = Interval { estimate, low, high, std_error, level, method };
        Ok(match variance == 0.0 && method == Method::DeLong {
            true => Answer::warned(interval, Warning::ZeroVariance),
            false => Answer::sure(interval),
        })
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

/// The last point, going from `inside` to `outside`, at which `holds` does.
fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    /// Enough to narrow a range of 2^57 down to 2^-63.
    const HALVINGS: usize = 120;
    for _ in 0..HALVINGS {
        let middle = inside.midpoint(outside);
        if holds(middle) { inside = middle } else { outside = middle }
    }
    inside
}
