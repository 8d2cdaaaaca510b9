//! Intervals for the mean AUC of groups, where either the rows or the groups themselves were sampled.

use super::bounds::{Estimate, Interval};
use super::size::Size;
use super::study::Method;
use crate::auc::groups::{Groups, Weighting};
use crate::base::answer::{Answer, Warning};
use crate::base::buffer;
use crate::base::error::{Result, ensure};

/// In the effective size for rare cases, a group that was drawn from many counts as at most this many
/// rows, because the sample may have missed a whole kind of group. With 20 groups whose AUCs were
/// skewed, plain Student's t covered 76% of the time, and this covered 93%.
const MAX_ROWS_PER_GROUP: f64 = 4.0;

/// The three sums that give the variance and the effective sizes of a weighted mean. They are over the
/// mean's independent parts, where `s` is a part's share of the mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MeanSpread {
    /// `Σ s² v`, where `v` is a part's variance. It is the variance of the mean.
    pub(crate) variance: f64,
    /// `Σ s² / f`, where `f` is a part's degrees of freedom. Its inverse is the mean's degrees of
    /// freedom.
    pub(crate) per_freedom: f64,
    /// `Σ s² / k`, where `k` is a part's size for rare cases, but at least 1. Its inverse is the
    /// mean's size.
    pub(crate) per_rare_case: f64,
}

impl MeanSpread {
    /// Returns the terms of one part, given its `share` of the mean, its `variance` and its `size`.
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

/// A weighted mean over the groups that have an AUC.
pub(crate) struct Mean<'a> {
    weighting: Weighting,
    auc: &'a [f64],
    positives: &'a [f64],
    negatives: &'a [f64],
    mean: Answer<f64>,
    /// The position of each group that has an AUC, and its share of the mean.
    pub(super) shares: Vec<(usize, f64)>,
}

impl<'a> Mean<'a> {
    /// Takes the mean of a [`Groups`], whose `columns` are its AUCs, its positives and its negatives.
    pub(crate) fn new(weighting: Weighting, columns: [&'a [f64]; 3]) -> Result<Self> {
        let [auc, positives, negatives] = columns;
        let weights = weighting.weights(auc, positives, negatives)?;
        let (total, scored) =
            (weights.iter().sum::<f64>(), (0..auc.len()).filter(|&group| !auc[group].is_nan()));
        let mut shares = buffer::with_capacity(weights.len())?;
        shares.extend(scored.zip(weights).map(|(group, weight)| (group, weight / total)));
        let mean = weighting.mean(auc, positives, negatives)?;
        Ok(Self { weighting, auc, positives, negatives, mean, shares })
    }

    /// Returns how far a group's AUC is above the mean.
    pub(super) fn distance(&self, group: usize) -> f64 {
        self.auc[group] - self.mean.value
    }

    /// Returns the elasticities of a group's weight in the mean: by how many percent it grows if the
    /// group's negatives, or its positives, grow by one percent. Those totals are random too, so a
    /// mean varies with the shares of groups whose AUCs differ.
    pub(super) fn elasticities(&self, group: usize) -> [f64; 2] {
        match self.weighting {
            Weighting::Rows => {
                let odds = self.positives[group] / self.negatives[group];
                [odds, odds.recip()].map(|odds| (1.0 + odds).recip())
            }
            Weighting::Uniform => [0.0, 0.0],
            Weighting::Positives => [0.0, 1.0],
            Weighting::Pairs => [1.0, 1.0],
        }
    }

    /// Returns the spread of the mean for groups of independent rows.
    ///
    /// `errors` and `sizes` are each group's own. `relative_variances` gives the squared coefficient
    /// of variation of a group's negatives' and positives' totals. A group that has no variance, such
    /// as a user with one click, counts with its squared distance from the mean.
    pub(crate) fn spread_of_independent(
        &self,
        errors: &[f64],
        sizes: &[[f64; 2]],
        relative_variances: impl Fn(usize) -> [f64; 2],
    ) -> MeanSpread {
        let part = |&(group, share): &(usize, f64)| {
            let (own, squared_distance) = (errors[group].powi(2), self.distance(group).powi(2));
            let by_class = self.elasticities(group).into_iter().zip(relative_variances(group));
            let of_share: f64 =
                by_class.map(|(elasticity, total)| elasticity.powi(2) * total).sum();
            let variance = match own.is_nan() {
                true => squared_distance,
                // Part of the distance is only the group's own error.
                false => own + of_share * (squared_distance - own).max(0.0),
            };
            let [for_variance, for_rare_cases] = sizes[group];
            MeanSpread::of_part(share, variance, Size { for_variance, for_rare_cases })
        };
        self.shares.iter().map(part).fold(MeanSpread::default(), MeanSpread::plus)
    }

    /// Returns the interval for groups that are fixed and whose rows were sampled. `errors` are the
    /// groups' own standard errors.
    pub(crate) fn interval_over_rows(
        self,
        errors: &[f64],
        mut spread: MeanSpread,
        level: f64,
    ) -> Result<Answer<Interval>> {
        // A lone group is at no distance from the mean, however unsure it is.
        if matches!(self.shares[..], [(only, _)] if errors[only].is_nan()) {
            spread.variance = f64::NAN;
        }
        let size = Size {
            for_variance: 1.0 + spread.per_freedom.recip(),
            for_rare_cases: spread.per_rare_case.recip(),
        };
        self.interval(spread.variance, size, level)
    }

    /// Returns the interval for groups that are a sample of many.
    ///
    /// With `s` as a group's share and `A` as its AUC, the variance is `Σ s² (A - mean)² / (1 - s)`.
    /// The effective number of groups is `Σs² / Σs³`. The size for rare cases is `1 / Σ(s² / n)`,
    /// where `n` is the rows of a group's smaller class, but at most [`MAX_ROWS_PER_GROUP`] for each
    /// effective group.
    pub(crate) fn interval_over_groups(
        self,
        is_weighted: bool,
        level: f64,
    ) -> Result<Answer<Interval>> {
        let (mut variance, mut squares, mut cubes, mut per_row) = (0.0, 0.0, 0.0, 0.0);
        for &(group, share) in &self.shares {
            let square = share * share;
            // A group draws the mean toward itself, which `1 - share` corrects for. With n equal shares
            // this is the usual division by n - 1.
            variance += square * self.distance(group).powi(2) / (1.0 - share);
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

    /// Returns the robust interval of the mean, with a warning if the mean exists but its variance
    /// does not.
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
    /// Returns the robust interval of [`mean`](Self::mean), for groups, such as users or sites, that
    /// are a sample of many. It is NaN, with a warning, unless at least two groups have an AUC.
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

    /// Returns the mean under `weighting`, ready for an interval. Columns are refused.
    pub(super) fn as_mean(&self, weighting: Weighting) -> Result<Mean<'_>> {
        ensure!(!self.are_columns, "Columns share their rows, so their AUCs are not independent.");
        Mean::new(weighting, [&self.auc, &self.positives, &self.negatives])
    }
}
