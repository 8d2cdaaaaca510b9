//! Precision, and its average over recall.

use crate::base::answer::{Answer, Warning};
use crate::base::error::Result;
use crate::base::sums::SegmentSums;
use crate::input::binary::Binary;
use crate::kernel::{NoPayloads, Tallier, vectorized, with_key};

/// If even the largest weight is below this, all are multiplied by 2^`GAIN_EXPONENT`. That lifts even
/// the least float far above the subnormal ones, and being a power of two it changes no bit of the
/// result.
const TINY_WEIGHT: f64 = 1e-200;
const GAIN_EXPONENT: i32 = 300;

/// Returns `tp / (tp + fp)`, or 0 where nothing is flagged, as in scikit-learn.
#[inline(always)]
pub(crate) fn precision(tp: f64, fp: f64) -> f64 {
    let (alerts, share) = (tp + fp, tp / (tp + fp));
    if alerts == 0.0 { 0.0 } else { share }
}

/// Accumulates the average precision over a tally: the mean of each threshold's precision, weighted by
/// the positives that it adds.
pub(crate) struct AveragePrecision {
    /// A factor on the weights, which keeps the products of tiny ones from underflowing.
    gain: f64,
    /// The sum of the weighted precisions, and the sum of the weights. Adding both in the same order
    /// makes a perfect ranking exactly 1.
    sums: SegmentSums,
    /// The precision at the highest threshold, which is the result if the positives total zero.
    first: Option<f64>,
    /// The total weight of the positives so far.
    positives: f64,
}

impl AveragePrecision {
    pub(crate) fn new(largest_weight: f64) -> Self {
        let gain = if largest_weight < TINY_WEIGHT { 2_f64.powi(GAIN_EXPONENT) } else { 1.0 };
        Self { gain, sums: SegmentSums::default(), first: None, positives: 0.0 }
    }

    /// Adds a stretch of a tally. `tp` and `fp` are cumulative, and start with the totals before the
    /// stretch.
    pub(crate) fn add(&mut self, tp: &[f64], fp: &[f64]) {
        let gain = self.gain;
        vectorized!(_ => self.sums.add(tp, fp, #[inline(always)] |tp, fp| {
            let weight = (tp[1] - tp[0]) * gain;
            (weight * precision(tp[1], fp[1]), weight)
        }));
        self.first = self.first.or_else(|| Some(precision(*tp.get(1)?, fp[1])));
        self.positives = tp[tp.len() - 1];
    }

    /// Returns the average precision, with a warning if there were no positives.
    pub(crate) fn finish(self) -> Answer<f64> {
        if self.positives == 0.0 {
            // Recall is then 1 from the first threshold on.
            return Answer::warned(
                self.first.unwrap_or(0.0).max(0.0),
                Warning::RecallWithoutPositives,
            );
        }
        let [weighted, weights] = self.sums.totals();
        Answer::sure((weighted / weights).max(0.0))
    }
}

/// Computes the average precision of a binary problem as the tally streams past, without storing the
/// curve.
pub(crate) fn average_precision(problem: &Binary, threads: usize) -> Result<Answer<f64>> {
    let mut average = AveragePrecision::new(problem.weights.map_or(1.0, |weights| weights.largest));
    let mut add = |tp: &[f64], fp: &[f64]| {
        average.add(tp, fp);
        Ok(())
    };
    with_key!(problem.domain(), K => match &problem.weights {
        Some(weights) => {
            Tallier::<K, _>::default().tally(problem, weights, threads, |steps| add(steps.tp, steps.fp))
        }
        None => {
            Tallier::<K, _>::default().tally(problem, &NoPayloads, threads, |steps| add(steps.tp, steps.fp))
        }
    })?;
    Ok(average.finish())
}
