//! The confidence bounds and the p-value of the difference of two AUCs, given their variances.

use super::bounds::Estimate;
use super::quantiles;
use super::study::{Alternative, Method, Study};
use crate::base::answer::{Answer, Warning};
use crate::base::error::{Error, Result};
use crate::input::options::tail_of_level;

/// A test of the difference of two AUCs.
///
/// If the variance is undefined, the last five fields are NaN, with a warning. If the variance is zero
/// and the difference is not the margin, `std_error` and `statistic` are NaN. Under [`Method::DeLong`]
/// the bounds and the p-value are then NaN too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The first model's AUC.
    pub auc_a: f64,
    /// The second model's AUC.
    pub auc_b: f64,
    /// `auc_a - auc_b`.
    pub difference: f64,
    /// The lower confidence bound of the difference, at least -1. For [`Alternative::Less`] it is -1.
    pub low: f64,
    /// The upper confidence bound of the difference, at most 1. For [`Alternative::Greater`] it is 1.
    pub high: f64,
    /// DeLong's standard error of the difference, under either method.
    pub std_error: f64,
    /// How many standard errors the difference is above the margin.
    pub statistic: f64,
    /// The p-value: 1 less the confidence level at which a bound reaches the margin. A robust p-value
    /// is never less than about 1e-100.
    pub p_value: f64,
}

/// The estimates that a test of the first model's AUC less the second's needs.
pub(super) struct Difference {
    pub(super) models: [Estimate; 2],
    /// The variance of the difference.
    pub(super) variance: f64,
    /// The degrees of freedom that the robust test gives that variance.
    pub(super) freedom: f64,
}

impl Difference {
    /// Returns `1 - r`, where `r` is the correlation of the two AUCs, or 0 if that is negative. The
    /// result is 1 if either AUC has no variance.
    fn independence(&self) -> f64 {
        let [a, b] = self.models.map(|model| model.variance.sqrt());
        match a * b > 0.0 {
            // This form keeps its digits where the correlation is nearly 1.
            true => ((self.variance - (a - b).powi(2)) / (2.0 * a * b)).clamp(0.0, 1.0),
            false => 1.0,
        }
    }

    /// Returns how far the robust lower and upper bounds lie from the difference, if each may miss
    /// with the chance `tail`.
    ///
    /// Welch's interval is too narrow when a sample has missed the badly ranked cases of one model.
    /// Combining the two models' robust intervals, as Zou and Donner combine any two intervals, allows
    /// for those cases. But it would leave no power between models that are nearly the same, which
    /// would also miss the same cases. So the combination counts only as far as the two are
    /// independent:
    ///
    /// ```text
    /// welch    = t² * variance
    /// combined = u² + v² - 2 r u v
    /// reach²   = welch + (1 - r) * max(combined - welch, 0)
    /// ```
    ///
    /// `1 - r` is the [`independence`](Self::independence). For the lower bound, `u` is the distance
    /// from the first AUC down to its own bound, and `v` is that from the second AUC up to its own.
    /// For the upper bound both directions are reversed.
    fn robust_reaches(&self, tail: f64) -> [f64; 2] {
        let (z, [a, b]) = (quantiles::normal(tail), self.models);
        let t_a = quantiles::student(tail, a.size.freedom());
        let t = |freedom: f64| match freedom == a.size.freedom() {
            true => t_a,
            false => quantiles::student(tail, freedom),
        };
        let (low_a, high_a) = a.robust_bounds(z, t_a);
        let (low_b, high_b) = b.robust_bounds(z, t(b.size.freedom()));
        let (welch, independence) = (t(self.freedom).powi(2) * self.variance, self.independence());
        [(a.auc - low_a, high_b - b.auc), (high_a - a.auc, b.auc - low_b)].map(|(u, v)| {
            let combined = (u - v).powi(2) + 2.0 * independence * u * v;
            (welch + independence * (combined - welch).max(0.0)).sqrt()
        })
    }

    /// Returns the one-sided robust p-value: the `tail` at which the lower bound lies `gap` below the
    /// difference, or for a negative `gap` the upper bound lies that far above it.
    fn robust_tail(&self, gap: f64) -> f64 {
        /// The search ends when the bound is within this share of the gap.
        const PRECISION: f64 = 1e-10;
        /// This limit only guards against an endless loop. The search takes under ten steps, because a
        /// bound moves nearly in proportion to the normal quantile.
        const MAX_STEPS: usize = 100;
        let excess = |z: f64| {
            self.robust_reaches(quantiles::normal_tail(z))[usize::from(gap < 0.0)] / gap.abs() - 1.0
        };
        if gap == 0.0 {
            return 0.5;
        }
        // The robust bounds are at least as wide as Welch's, so the tail is at least Welch's too.
        let welch = quantiles::student_tail(gap.abs() / self.variance.sqrt(), self.freedom);
        let least = welch.max(quantiles::MIN_TAIL);
        // The search is the Illinois method. `latest` and `other` are normal quantiles on either side
        // of the root, each with its excess.
        let farthest = quantiles::normal(least);
        let (mut latest, mut other) = ((farthest, excess(farthest)), (0.0, -1.0));
        if latest.1 <= PRECISION {
            return least;
        }
        for _ in 0..MAX_STEPS {
            let z = other.0 + (latest.0 - other.0) * other.1 / (other.1 - latest.1);
            let next = (z, excess(z));
            other = if next.1 * latest.1 < 0.0 { latest } else { (other.0, other.1 / 2.0) };
            latest = next;
            if next.1.abs() <= PRECISION {
                break;
            }
        }
        quantiles::normal_tail(latest.0)
    }
}

/// The checked options of a test.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub(super) is_robust: bool,
    /// The chance that each bound may miss. It is over a half for a one-sided level under a half.
    tail: f64,
    alternative: Alternative,
    margin: f64,
}

impl Test {
    /// Checks the margin, the method and the level of a study.
    pub(super) fn new(study: &Study) -> Result<Self> {
        let Study { level, method, alternative, margin, .. } = *study;
        if !(-1.0..=1.0).contains(&margin) {
            return Err(Error::bad_option("margin", "from -1 to 1", margin));
        }
        study.check_method(&[Method::Robust, Method::DeLong])?;
        let tail =
            tail_of_level(level)? * if alternative == Alternative::TwoSided { 1.0 } else { 2.0 };
        Ok(Self { is_robust: method == Method::Robust, tail, alternative, margin })
    }

    /// Tests a difference. DeLong's method uses Student's t on `delong_freedom`, which may be infinite.
    pub(super) fn of(&self, found: &Difference, delong_freedom: f64) -> Answer<Comparison> {
        let [auc_a, auc_b] = found.models.map(|model| model.auc);
        let (difference, std_error) = (auc_a - auc_b, found.variance.sqrt());
        let (gap, lesser_tail) = (difference - self.margin, self.tail.min(1.0 - self.tail));
        // Without any variance, a robust test still has the cases that the sample may have missed, unless
        // the models would miss the same ones.
        let is_robust =
            self.is_robust && (std_error > 0.0 || std_error == 0.0 && found.independence() > 0.0);
        let is_certain = std_error == 0.0 && !is_robust;
        let warning = match std_error == 0.0 {
            true if is_robust => (gap != 0.0).then_some(Warning::NoStatistic),
            // Two models that both separate the classes have equal placements, however they differ on
            // other rows. Their difference of 0 then only looks certain, so it is warned of too.
            true => (gap != 0.0 || auc_a == 0.0 || auc_a == 1.0).then_some(Warning::ZeroVariance),
            false => None,
        };
        let std_error = if std_error == 0.0 && gap != 0.0 { f64::NAN } else { std_error };
        let statistic = if std_error == 0.0 { 0.0 } else { gap / std_error };

        let ([down, up], far_tail) = match is_robust {
            true => (found.robust_reaches(lesser_tail), found.robust_tail(gap)),
            false if std_error.is_nan() => ([f64::NAN; 2], f64::NAN),
            false => (
                [quantiles::student(lesser_tail, delong_freedom) * std_error; 2],
                quantiles::student_tail(statistic.abs(), delong_freedom),
            ),
        };
        let (below, above) =
            ((difference - down).clamp(-1.0, 1.0), (difference + up).clamp(-1.0, 1.0));
        let (low, high) = if self.tail <= 0.5 { (below, above) } else { (above, below) };
        let one_sided = |is_as_claimed: bool| if is_as_claimed { far_tail } else { 1.0 - far_tail };
        let (low, high, p_value) = match self.alternative {
            _ if far_tail.is_nan() => (low, high, f64::NAN),
            Alternative::TwoSided => (low, high, 2.0 * far_tail),
            Alternative::Greater => (low, 1.0, one_sided(gap > 0.0)),
            Alternative::Less => (-1.0, high, one_sided(gap < 0.0)),
        };
        let p_value = if is_certain && gap == 0.0 { 1.0 } else { p_value };
        let value =
            Comparison { auc_a, auc_b, difference, low, high, std_error, statistic, p_value };
        Answer { value, warnings: Vec::from_iter(warning) }
    }
}
