//! Intervals for the mean AUC of groups: over their rows, or over the groups themselves.

use super::bounds::{Estimate, Interval};
use super::size::Size;
use super::study::Method;
use crate::auc::groups::{Groups, Weighting};
use crate::base::answer::{Answer, Warning};
use crate::base::buffer;
use crate::base::error::{Result, ensure};
use crate::input::shape;

/// For showing a rare, badly ranked case, a group that is drawn from many is worth at most this many
/// rows: the sample may have missed a whole kind of group. Plain Student's t covered 76% of the time with
/// 20 groups whose AUCs were skewed, and this 93%.
const MAX_ROWS_PER_GROUP: f64 = 4.0;

/// The sums that give the variance of a weighted mean, and what its sample is worth. Those of independent
/// parts of a mean add up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MeanSpread {
    pub(crate) variance: f64,
    /// The inverse of the degrees of freedom.
    pub(crate) per_freedom: f64,
    /// The inverse of the size for rare cases.
    pub(crate) per_rare_case: f64,
}

impl MeanSpread {
    /// What an estimate adds to a mean in which it has this share.
    pub(super) fn of_part(share: f64, variance: f64, size: Size) -> Self {
        let square = share * share;
        Self {
            variance: square * variance,
            per_freedom: square / size.freedom(),
            per_rare_case: square / size.for_rare_cases.max(1.0),
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            variance: self.variance + other.variance,
            per_freedom: self.per_freedom + other.per_freedom,
            per_rare_case: self.per_rare_case + other.per_rare_case,
        }
    }
}

/// The groups that have an AUC, as parts of their mean.
pub(crate) struct Mean<'a> {
    auc: &'a [f64],
    positives: &'a [f64],
    negatives: &'a [f64],
    mean: Answer<f64>,
    /// The position of each group that has an AUC, and its share of the mean.
    pub(super) shares: Vec<(usize, f64)>,
}

impl<'a> Mean<'a> {
    /// Takes the AUCs, the positives and the negatives of a [`Groups`].
    pub(crate) fn new(weighting: Weighting, columns: [&'a [f64]; 3]) -> Result<Self> {
        let [auc, positives, negatives] = columns;
        let weights = weighting.weights(auc, positives, negatives)?;
        let (total, scored) =
            (weights.iter().sum::<f64>(), (0..auc.len()).filter(|&group| !auc[group].is_nan()));
        let mut shares = buffer::with_capacity(weights.len())?;
        shares.extend(scored.zip(weights).map(|(group, weight)| (group, weight / total)));
        let mean = weighting.mean(auc, positives, negatives)?;
        Ok(Self { auc, positives, negatives, mean, shares })
    }

    fn squared_distance(&self, group: usize) -> f64 {
        (self.auc[group] - self.mean.value).powi(2)
    }

    /// The interval if the groups are fixed, and their rows were sampled.
    ///
    /// `errors` and `sizes` are each group's own. Groups that share a design are not independent, and
    /// `joint` is then the part of all those that have a variance. Each other group, such as a user with
    /// one click, stands in for its own variance with its squared distance from the mean.
    pub(crate) fn interval_over_rows(
        self,
        errors: &[f64],
        sizes: &[[f64; 2]],
        joint: Option<MeanSpread>,
        level: f64,
    ) -> Result<Answer<Interval>> {
        shape::same_lengths([self.auc.len(), errors.len(), sizes.len()].into_iter())?;
        let mut spread = joint.unwrap_or_default();
        for &(group, share) in &self.shares {
            let variance = match errors[group] {
                // A lone group is at no distance from the mean, however unsure it is.
                error if error.is_nan() && self.shares.len() > 1 => self.squared_distance(group),
                error if error.is_nan() || joint.is_none() => error * error,
                _ => continue,
            };
            let [for_variance, for_rare_cases] = sizes[group];
            let size = Size { for_variance, for_rare_cases };
            spread = spread.plus(MeanSpread::of_part(share, variance, size));
        }
        let size = Size {
            for_variance: 1.0 + spread.per_freedom.recip(),
            for_rare_cases: spread.per_rare_case.recip(),
        };
        self.interval(spread.variance, size, level)
    }

    /// The interval if the groups are a sample of many. Its variance is from the spread of their AUCs.
    pub(crate) fn interval_over_groups(
        self,
        is_weighted: bool,
        level: f64,
    ) -> Result<Answer<Interval>> {
        let (mut variance, mut squares, mut cubes, mut per_row) = (0.0, 0.0, 0.0, 0.0);
        for &(group, share) in &self.shares {
            let square = share * share;
            // A group draws the mean toward itself. For n equal shares, this is the usual n - 1.
            variance += square * self.squared_distance(group) / (1.0 - share);
            (squares, cubes) = (squares + square, cubes + square * share);
            // Sums of weights do not tell how many rows a group has, so it may have just one of a class.
            let rows =
                if is_weighted { 1.0 } else { self.positives[group].min(self.negatives[group]) };
            per_row += square / rows;
        }
        let groups = squares / cubes;
        let for_rare_cases = per_row.recip().min(MAX_ROWS_PER_GROUP * groups);
        let variance = if variance.is_finite() { variance } else { f64::NAN };
        self.interval(variance, Size { for_variance: groups, for_rare_cases }, level)
    }

    fn interval(self, variance: f64, size: Size, level: f64) -> Result<Answer<Interval>> {
        self.mean.then(|auc| {
            let variance = if auc.is_nan() { f64::NAN } else { variance };
            let mut found =
                Estimate { auc, variance, size }.interval(level, Method::Robust, None)?;
            found.warnings.extend(
                (variance.is_nan() && !auc.is_nan()).then_some(Warning::MeanWithoutVariance),
            );
            Ok(found)
        })
    }
}

impl Groups {
    /// The robust interval of [`mean`](Self::mean), if these groups, such as users or sites, are a
    /// sample of many. It is NaN, with a warning, unless two have an AUC.
    ///
    /// If the groups are all there are, see
    /// [`GroupIntervals::mean_interval`](crate::GroupIntervals::mean_interval).
    ///
    /// # Errors
    ///
    /// For columns, which share their rows, for a `level` out of range, and as `mean`.
    pub fn mean_interval(&self, weighting: Weighting, level: f64) -> Result<Answer<Interval>> {
        self.as_mean(weighting)?.interval_over_groups(self.is_weighted, level)
    }

    pub(super) fn as_mean(&self, weighting: Weighting) -> Result<Mean<'_>> {
        ensure!(!self.are_columns, "Columns share their rows, so their AUCs are not independent.");
        Mean::new(weighting, [&self.auc, &self.positives, &self.negatives])
    }
}
