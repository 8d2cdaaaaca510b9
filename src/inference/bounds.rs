//! The confidence interval of an AUC, given its variance and its effective sample size.

use super::quantiles;
use super::size::Size;
use super::study::Method;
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
    /// The standard error of the estimate. It is on the estimate's own scale, even for
    /// [`Method::Logit`].
    pub std_error: f64,
    /// The confidence level.
    pub level: f64,
    /// How the interval was made.
    pub method: Method,
}

/// An AUC with its variance and its effective sample size, which are all that its bounds depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) auc: f64,
    pub(crate) variance: f64,
    pub(crate) size: Size,
}

impl Estimate {
    /// The estimate of an AUC that does not exist, such as that of a group with one class.
    pub(super) const UNDEFINED: Self = Self {
        auc: f64::NAN,
        variance: f64::NAN,
        size: Size { for_variance: f64::NAN, for_rare_cases: f64::NAN },
    };

    /// Returns the estimate of a value that is known exactly: it has no variance, and an infinite
    /// size.
    pub(super) fn known(auc: f64) -> Self {
        Self { auc, variance: 0.0, size: Size::of_rows(f64::INFINITY) }
    }

    /// Returns the robust lower and upper bounds. `z` is the normal quantile of the level, and `t` is
    /// Student's on [`Size::freedom`] degrees of freedom.
    ///
    /// The lower bound is [`robust_low`] with `spread = t² * variance` and `unseen = z² / 2k`, where
    /// `k` is the size for rare cases. The upper bound is 1 less the lower bound of `1 - auc`.
    pub(super) fn robust_bounds(&self, z: f64, t: f64) -> (f64, f64) {
        let (spread, unseen) = (t * t * self.variance, z * z / (2.0 * self.size.for_rare_cases));
        (robust_low(self.auc, spread, unseen), 1.0 - robust_low(1.0 - self.auc, spread, unseen))
    }

    /// Returns the interval at `level` by `method`. `classes` are the numbers of negatives and
    /// positives, if the rows are independent and weigh alike. Only Newcombe's interval uses them, and
    /// without them it takes the effective size for both.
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

/// Returns the lesser root `x` of `(auc - x)² = spread * x / auc + unseen * x * (auc - x)`. The first
/// term on the right is the variance that was seen. The second allows for badly ranked cases that the
/// sample missed.
fn robust_low(auc: f64, spread: f64, unseen: f64) -> f64 {
    if auc == 0.0 {
        return 0.0;
    }
    // The quadratic formula for `x / auc`, arranged so that nothing is subtracted.
    let seen = spread / (auc * auc);
    let discriminant = (seen + unseen).powi(2) + 4.0 * seen;
    auc * 2.0 / (2.0 + seen + unseen + discriminant.sqrt())
}

/// Returns Newcombe's score interval: every AUC `A` that is within `z` of its own standard errors of
/// `estimate`. The variance is Hanley and McNeil's, made symmetric in the `m` positives and `n`
/// negatives:
///
/// ```text
/// A (1 - A) (1 + ((m + n) / 2 - 1) ((1 - A) / (2 - A) + A / (1 + A))) / (m n)
/// ```
fn score_interval(estimate: f64, positives: f64, negatives: f64, z: f64) -> (f64, f64) {
    let is_plausible = |auc: f64| {
        let shape = (1.0 - auc) / (2.0 - auc) + auc / (1.0 + auc);
        let variance = auc * (1.0 - auc) * (1.0 + (positives.midpoint(negatives) - 1.0) * shape)
            / (positives * negatives);
        (estimate - auc).powi(2) <= z * z * variance
    };
    (boundary(estimate, 0.0, is_plausible), boundary(estimate, 1.0, is_plausible))
}

/// Finds by bisection the last point on the way from `inside` to `outside` at which `holds` is true.
pub(super) fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    /// This many halvings narrow a range of 2^57 down to 2^-63.
    const HALVINGS: usize = 120;
    for _ in 0..HALVINGS {
        let middle = inside.midpoint(outside);
        if holds(middle) { inside = middle } else { outside = middle }
    }
    inside
}
