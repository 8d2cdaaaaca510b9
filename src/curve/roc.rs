//! [`Roc`]: a ranked data set, and the summaries of its curve.

use std::sync::OnceLock;

use super::points::{Keep, Points};
use super::precision::AveragePrecision;
use super::weighted::WeightedPairs;
use super::{TOLERANCE, area};
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::dtype::FloatWidth;
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::scale::WeightScale;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::mask::Mask;
use crate::input::options::Options;
use crate::input::scrutiny::checked;
use crate::kernel::Domain;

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
    /// How to turn the keys in `points` back into scores.
    pub(crate) domain: Domain,
    /// The float width of the scores as they were given. `domain` may be wider or narrower.
    pub(crate) float_width: FloatWidth,
    /// The unit of the counts in `points`.
    pub(crate) weight_scale: WeightScale,
    pub(crate) source: Source,
    auc: OnceLock<f64>,
}

/// Where the rows of a curve come from.
///
/// A bootstrap needs a value from every resample. So on one, a precision that no threshold reaches gives
/// the point that flags nothing, and a standardized partial AUC may be below chance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    /// The rows are the caller's.
    Sample,
    /// A bootstrap drew the rows.
    Drawn,
    /// The robust bootstrap weighted the rows. The first and the last threshold are those of rows that
    /// it added, which stand above and below every finite threshold.
    Reweighted,
}

/// A stretch of the curve for [`Roc::partial_auc`], from the lower rate to the higher.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RateRange {
    /// The area under the curve between two false-positive rates.
    Fpr(f64, f64),
    /// The area to the right of the curve between two true-positive rates.
    Tpr(f64, f64),
}

impl Roc {
    /// Ranks the rows by score, and builds their curve.
    ///
    /// # Errors
    ///
    /// If [`score`](crate::score) would refuse the input, a weight is negative, or there is only one
    /// class.
    pub fn new<'a>(
        y_true: impl Into<Array<'a>>,
        y_score: impl Into<Array<'a>>,
        options: &Options<'a>,
    ) -> Result<Self> {
        let inputs = Inputs::new(y_true, y_score, options.sample_weight);
        let mask = Mask::over(options.mask, &inputs, &[])?;
        let inputs = mask.apply(inputs);
        checked(|scrutiny| {
            let problem = Binary::for_curve(&inputs, options.pos_label, scrutiny)?;
            let points =
                Points::of(&problem, Keep::All, options.threads.for_work(inputs.scores.len()))?;
            let float_width = FloatWidth::of(inputs.scores.dtype());
            Self::of_points(points, problem.domain(), float_width, problem.weight_scale())
        })
    }

    /// Wraps a finished tally. Returns an error unless both classes weigh more than zero.
    pub(crate) fn of_points(
        points: Points,
        domain: Domain,
        float_width: FloatWidth,
        weight_scale: WeightScale,
    ) -> Result<Self> {
        match points.positives() > 0.0 && points.negatives() > 0.0 {
            true => Ok(Self {
                points,
                domain,
                float_width,
                weight_scale,
                source: Source::Sample,
                auc: OnceLock::new(),
            }),
            false => Err(Error::WeightlessClass),
        }
    }

    /// Marks a curve as one of a bootstrap's resamples.
    pub(crate) fn into_resample(self, source: Source) -> Self {
        Self { source, ..self }
    }

    /// The area under the curve. It equals what [`score`](crate::score) gives, except that with weights
    /// the two may differ by the rounding of the weights' running sums.
    pub fn auc(&self) -> f64 {
        *self.auc.get_or_init(|| match self.is_weighted() {
            true => WeightedPairs::of_points(&self.points).auc,
            false => area::counted_pairs(&self.points.fp, &self.points.tp).auc(),
        })
    }

    /// The Gini coefficient, `2 * auc - 1`.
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
        self.weight_scale.is_weighted()
    }

    /// Rounds `value` to the scores' own float type, as [`Goal::Threshold`](crate::Goal::Threshold)
    /// does before it compares. For `f64` and integer scores it is unchanged. Batches of several types
    /// count as the widest.
    ///
    /// ```
    /// let roc = rocauc::Roc::new(&[0, 1], &[0.1_f32, 0.7], &Default::default())?;
    /// assert_eq!(roc.rounded_like_scores(0.7), f64::from(0.7_f32));
    /// # Ok::<(), rocauc::Error>(())
    /// ```
    pub fn rounded_like_scores(&self, value: f64) -> f64 {
        self.float_width.round(value)
    }

    /// The area over part of the curve. A tie that straddles an edge is cut along its diagonal.
    /// If `standardized`, it is rescaled as McClish does: 0.5 for chance and 1 at best. That
    /// scale does not reach below chance, where the result is NaN with a warning.
    ///
    /// # Errors
    ///
    /// If the range does not satisfy `0 <= low < high <= 1`.
    pub fn partial_auc(&self, range: RateRange, standardized: bool) -> Result<Answer<f64>> {
        let (RateRange::Fpr(low, high) | RateRange::Tpr(low, high)) = range;
        if !(0.0 <= low && low < high && high <= 1.0) {
            let got = format!("({low}, {high})");
            return Err(Error::bad_option("range", "0 <= low < high <= 1", got));
        }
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
        let height = area::mean_height(rows, point, (low, high))?;
        if !standardized {
            return Ok(Answer::sure(height * (high - low)));
        }
        const CHANCE: f64 = 0.5;
        let diagonal = if by_fpr { low.midpoint(high) } else { 1.0 - low.midpoint(high) };
        Ok(match area::standardized(height, diagonal) {
            area if self.source != Source::Sample => Answer::sure(area),
            area if area < CHANCE - TOLERANCE => Answer::warned(f64::NAN, Warning::BelowChance),
            area => Answer::sure(if area < CHANCE { CHANCE } else { area }),
        })
    }

    /// The number of rows in the table, including the first, whose threshold is infinite.
    pub(crate) fn len(&self) -> usize {
        self.points.len()
    }

    /// Counts the leading rows of the table that pass `test`, by binary search. No later row may pass.
    pub(crate) fn rows_while(&self, test: impl Fn(usize) -> bool) -> usize {
        super::bisect(self.len(), test)
    }

    /// The lowest score that is flagged at `row`, or infinity at row 0.
    #[inline(always)]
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

    /// Converts a stored count to the caller's units of weight.
    #[inline]
    pub(crate) fn unscaled(&self, weight: f64) -> f64 {
        self.weight_scale.actual(weight)
    }
}
