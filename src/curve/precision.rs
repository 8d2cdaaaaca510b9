//! Precision, and its average over recall.

use crate::base::answer::{Answer, Warning};
use crate::base::error::Result;
use crate::base::sums::SegmentSums;
use crate::input::binary::Binary;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::with_key;
use crate::kernel::payload::NoPayloads;
use crate::kernel::tally::Tallier;

/// Weights below this are multiplied by 2^`GAIN_EXPONENT`. That lifts even the least float far
/// above the subnormal ones, and being a power of two it changes no bit of the result.
const TINY_WEIGHT: f64 = 1e-200;
const GAIN_EXPONENT: i32 = 300;

/// 0 where nothing is flagged, as in scikit-learn.
#[inline(always)]
pub(crate) fn precision(tp: f64, fp: f64) -> f64 {
    let (alerts, share) = (tp + fp, tp / (tp + fp));
    if alerts == 0.0 { 0.0 } else { share }
}

/// Each step's precision, weighted by the positives that it adds.
pub(crate) struct AveragePrecision {
    /// Keeps the products of tiny weights from underflowing.
    gain: f64,
    /// The weighted precisions, and the weights. Adding both alike makes a perfect ranking exactly 1.
    sums: SegmentSums,
    first: Option<f64>,
    positives: f64,
}

impl AveragePrecision {
    pub(crate) fn new(largest_weight: f64) -> Self {
        let gain = if largest_weight < TINY_WEIGHT { 2_f64.powi(GAIN_EXPONENT) } else { 1.0 };
        Self { gain, sums: SegmentSums::default(), first: None, positives: 0.0 }
    }

    /// Takes a stretch of a tally, starting with the totals before it.
    pub(crate) fn add(&mut self, tp: &[f64], fp: &[f64]) {
        let gain = self.gain;
        vectorized!(_ => self.sums.add(tp, fp, #[inline(always)] |tp, fp| {
            let weight = (tp[1] - tp[0]) * gain;
            (weight * precision(tp[1], fp[1]), weight)
        }));
        self.first = self.first.or_else(|| Some(precision(*tp.get(1)?, fp[1])));
        self.positives = tp[tp.len() - 1];
    }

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
