//! [`Roc`]: a ranked data set, and the summaries of its curve.

use std::sync::OnceLock;

use super::area::{self, Sides};
use super::points::{Keep, Points};
use super::precision::AveragePrecision;
use crate::base::array::Array;
use crate::base::buffer;
use crate::base::error::{Result, ensure};
use crate::base::number::Number;
use crate::input::binary::Binary;
use crate::input::{Inputs, Options, Scrutiny, checked};
use crate::kernel::key::Domain;

/// The ROC curve of one model, ranked once. Everything else is read off it.
///
/// ```
/// use rocauc::{Goal, Roc};
///
/// let roc = Roc::new(&[0, 0, 1, 1], &[0.1, 0.4, 0.35, 0.8], &Default::default())?;
/// assert_eq!(roc.auc(), 0.75);
/// let point = roc.at(Goal::Tpr(1.0))?;
/// assert_eq!((point.threshold, point.alerts), (0.35.into(), 3.0));
/// # Ok::<(), rocauc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Roc {
    pub(crate) points: Points,
    pub(crate) domain: Domain,
    /// What the stored weights have been multiplied by. `None` if they count rows.
    pub(crate) weight_scale: Option<f64>,
    auc: OnceLock<f64>,
}

/// A stretch of the curve for [`Roc::partial_auc`], from the lower rate to the higher.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RateRange {
    /// The area under the curve between two false-positive rates.
    Fpr(f64, f64),
    /// The area to the right of the curve between two true-positive rates.
    Tpr(f64, f64),
}

/// The checks of `score`, and those of the calls that need a real curve: both classes, and no
/// negative weight.
pub(crate) fn two_classes<'a>(
    inputs: &Inputs<'a>,
    pos_label: Number,
    scrutiny: Scrutiny,
) -> Result<Binary<'a>> {
    let (positives, pair) = inputs.open_binary(pos_label, scrutiny)?;
    ensure!(!pair.is_single(), "Only one class is present in y_true. A ROC curve needs both.");
    let problem = Binary::check(inputs, positives, scrutiny)?;
    problem.refuse_negative_weights().map(|()| problem)
}

impl Roc {
    /// Ranks the rows.
    ///
    /// # Errors
    ///
    /// What [`score`](crate::score) refuses, negative weights, and data with one class.
    pub fn new<'a>(
        y_true: impl Into<Array<'a>>,
        y_score: impl Into<Array<'a>>,
        options: &Options<'a>,
    ) -> Result<Self> {
        let inputs = Inputs::new(y_true, y_score, options.sample_weight);
        checked(|scrutiny| {
            let problem = two_classes(&inputs, options.pos_label, scrutiny)?;
            let points =
                Points::of(&problem, Keep::All, options.threads.for_work(inputs.scores.len()))?;
            Self::of_points(
                points,
                problem.domain(),
                problem.weights.map(|weights| weights.scale()),
            )
        })
    }

    pub(crate) fn of_points(
        points: Points,
        domain: Domain,
        weight_scale: Option<f64>,
    ) -> Result<Self> {
        let has_both = points.positives() > 0.0 && points.negatives() > 0.0;
        ensure!(has_both, "A class is absent or has no weight. A ROC curve needs both.");
        Ok(Self { points, domain, weight_scale, auc: OnceLock::new() })
    }

    /// The area under the curve. It is what [`score`](crate::score) gives.
    pub fn auc(&self) -> f64 {
        *self.auc.get_or_init(|| {
            if self.weight_scale.is_none() {
                return area::counted_pairs(&self.points.fp, &self.points.tp).auc();
            }
            let mut sides = Sides::default();
            sides.add(&self.points.fp, &self.points.tp);
            let in_rates = || {
                area::mean_height(0..self.len(), |row| (self.fpr(row), self.tpr(row)), (0.0, 1.0))
            };
            sides.share_below().unwrap_or_else(in_rates)
        })
    }

    /// `2 * auc - 1`.
    pub fn gini(&self) -> f64 {
        2.0 * self.auc() - 1.0
    }

    /// The Kolmogorov-Smirnov statistic: the greatest `|tpr - fpr|`.
    pub fn ks(&self) -> f64 {
        (0..self.len()).map(|row| (self.tpr(row) - self.fpr(row)).abs()).fold(0.0, f64::max)
    }

    /// The mean of the precisions at each threshold, weighted by the recall gained there.
    pub fn average_precision(&self) -> f64 {
        let mut average = AveragePrecision::new(self.points.positives());
        average.add(&self.points.tp, &self.points.fp);
        average.finish().value
    }

    /// The number of positive rows, or their weight.
    pub fn positives(&self) -> f64 {
        self.unscaled(self.points.positives())
    }

    /// The number of negative rows, or their weight.
    pub fn negatives(&self) -> f64 {
        self.unscaled(self.points.negatives())
    }

    /// Whether the counts are sums of weights.
    pub fn is_weighted(&self) -> bool {
        self.weight_scale.is_some()
    }

    /// The area over part of the curve. A tie that straddles an edge is cut along its diagonal.
    /// If `standardized`, it is rescaled as McClish does: 0.5 for chance and 1 at best.
    ///
    /// # Errors
    ///
    /// Unless `0 <= low < high <= 1`.
    pub fn partial_auc(&self, range: RateRange, standardized: bool) -> Result<f64> {
        let (RateRange::Fpr(low, high) | RateRange::Tpr(low, high)) = range;
        ensure!(
            0.0 <= low && low < high && high <= 1.0,
            "A range of rates needs 0 <= low < high <= 1. Got ({low}, {high})."
        );
        let by_fpr = matches!(range, RateRange::Fpr(..));
        let point = |row| {
            if by_fpr {
                (self.fpr(row), self.tpr(row))
            } else {
                (self.tpr(row), 1.0 - self.fpr(row))
            }
        };
        let rows = self.rows_while(|row| point(row).0 <= low) - 1
            ..self.rows_while(|row| point(row).0 < high) + 1;
        let height = area::mean_height(rows, point, (low, high));
        let chance = if by_fpr { low.midpoint(high) } else { 1.0 - low.midpoint(high) };
        Ok(if standardized { area::standardized(height, chance) } else { height * (high - low) })
    }

    /// Some of the table's rows, ascending, that draw both curves as all of them would: between
    /// two that are kept, neither a rate nor the precision moves by more than `tolerance`.
    ///
    /// # Errors
    ///
    /// Only for lack of memory.
    pub fn outline(&self, tolerance: f64) -> Result<Vec<usize>> {
        let mut kept = vec![0, 1];
        let mut row = 1;
        while row + 1 < self.len() {
            // Precision lies between these two anywhere up to `far`, and they only drift apart.
            let (tp, fp) = (&self.points.tp, &self.points.fp);
            let drift = |far: usize| tp[far] / (tp[far] + fp[row]) - tp[row] / (tp[row] + fp[far]);
            let moves =
                |far| [self.tpr(far) - self.tpr(row), self.fpr(far) - self.fpr(row), drift(far)];
            let reach =
                self.rows_while(|far| far <= row || moves(far).iter().all(|&by| by <= tolerance));
            row = (reach - 1).max(row + 1);
            buffer::push(&mut kept, row)?;
        }
        Ok(kept)
    }

    /// Rows of the table, the one at an infinite threshold included.
    pub(crate) fn len(&self) -> usize {
        self.points.len()
    }

    /// How many rows pass `test`, which passes some first rows and no others.
    pub(crate) fn rows_while(&self, test: impl Fn(usize) -> bool) -> usize {
        super::bisect(self.len(), test)
    }

    #[inline]
    pub(crate) fn threshold(&self, row: usize) -> Number {
        if row == 0 { f64::INFINITY.into() } else { self.domain.number(self.points.keys[row]) }
    }

    #[inline]
    pub(crate) fn tpr(&self, row: usize) -> f64 {
        self.points.tp[row] / self.points.positives()
    }

    #[inline]
    pub(crate) fn fpr(&self, row: usize) -> f64 {
        self.points.fp[row] / self.points.negatives()
    }

    #[inline]
    pub(crate) fn unscaled(&self, weight: f64) -> f64 {
        weight * self.weight_scale.map_or(1.0, f64::recip)
    }
}
