//! A range of scores reduced to a few numbers, and the AUC of several such ranges.

use super::Accumulator;
use super::store::with_store;
use crate::auc::binary::one_class;
use crate::base::answer::{Answer, Warning};
use crate::base::error::{Error, Result, ensure};
use crate::curve::area::counted_pairs;
use crate::kernel::count::Pairs;

/// All that a distributed AUC needs from one range of scores. See [`Accumulator::split`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// Whether the negative and the positive label have been seen.
    pub labels_seen: [bool; 2],
    /// The rows or the weight of the negatives and of the positives, times `weight_scale`.
    pub totals: [f64; 2],
    /// `None` if no batch had weights.
    pub weight_scale: Option<f64>,
    /// Without weights: 2 for each pair in the range that the positive wins, 1 for each tie.
    pub half_wins: u128,
    /// The AUC within the range, which is NaN if it has one class.
    pub auc: f64,
}

impl Accumulator {
    /// These rows as a [`Summary`].
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn summary(&self) -> Result<Summary> {
        let (labels_seen, weight_scale) =
            ([self.seen.negative.is_some(), self.seen.positive], self.weight_scale);
        if weight_scale.is_some() {
            let points = self.points()?.0;
            let totals = [points.negatives(), points.positives()];
            return Ok(Summary {
                labels_seen,
                totals,
                weight_scale,
                half_wins: 0,
                auc: points.into_auc()?.value,
            });
        }
        let pairs = match self.stores.values().collect::<Vec<_>>()[..] {
            [store] => with_store!(store, store => store.pairs())?,
            _ => self.points().map(|(points, _)| counted_pairs(&points.fp, &points.tp))?,
        };
        let totals = [pairs.negatives as f64, pairs.positives as f64];
        Ok(Summary {
            labels_seen,
            totals,
            weight_scale,
            half_wins: pairs.half_wins,
            auc: pairs.auc(),
        })
    }
}

impl Summary {
    /// The AUC of ranges that do not overlap, given in ascending order of score.
    ///
    /// # Errors
    ///
    /// If both labels were seen and every weight is zero, or the numbers are not those of a summary.
    pub fn auc(ranges: &[Self]) -> Result<Answer<f64>> {
        if (0..2).any(|class| !ranges.iter().any(|range| range.labels_seen[class])) {
            return Ok(one_class());
        }
        let Some(scale) = ranges.iter().filter_map(|range| range.weight_scale).reduce(f64::min)
        else {
            return Self::counted_auc(ranges);
        };
        let weight = |range: &Self, class: usize| {
            range.totals[class] * (scale / range.weight_scale.unwrap_or(1.0))
        };
        let [negatives, positives] =
            [0, 1].map(|class| ranges.iter().map(|range| weight(range, class)).sum::<f64>());
        match (negatives > 0.0, positives > 0.0) {
            (false, false) => return Err(Error::AllWeightsZero),
            (false, true) => return Ok(Answer::warned(f64::NAN, Warning::NoNegatives)),
            (true, false) => return Ok(Answer::warned(f64::NAN, Warning::NoPositives)),
            (true, true) => {}
        }
        let (mut wins, mut losses, mut fpr_below, mut tpr_below) = (0.0, 0.0, 0.0, 0.0);
        for range in ranges {
            let (fpr, tpr) = (weight(range, 0) / negatives, weight(range, 1) / positives);
            let auc = if range.auc.is_nan() { 0.0 } else { range.auc };
            wins += tpr * (fpr_below + fpr * auc);
            losses += fpr * (tpr_below + tpr * (1.0 - auc));
            (fpr_below, tpr_below) = (fpr_below + fpr, tpr_below + tpr);
        }
        Ok(Answer::sure(wins / (wins + losses)))
    }

    fn counted_auc(ranges: &[Self]) -> Result<Answer<f64>> {
        let mut all = Pairs::default();
        for range in ranges {
            let [negatives, positives] = range.totals.map(|total| total as u64);
            let fits = negatives.max(positives).max(all.negatives).max(all.positives) < 1 << 60
                && range.half_wins < 1 << 110;
            ensure!(fits, "A summary holds impossible counts.");
            all = all.below(Pairs { half_wins: range.half_wins, negatives, positives });
        }
        Ok(if all.auc().is_nan() { one_class() } else { Answer::sure(all.auc()) })
    }
}
