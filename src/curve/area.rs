//! Areas under a curve of straight segments.

use super::TOLERANCE;
use crate::base::error::{Error, Result};
use crate::base::interrupt::pace;
use crate::base::sums::SegmentSums;
use crate::kernel::{Pairs, vectorized};

/// If a total area lies in this range, none of its products overflowed, and those that underflowed are
/// too small to matter.
const SAFE_AREAS: std::ops::Range<f64> = 1e-200..1e300;
/// With fewer pairs than this, half wins add exactly as floats: a pair is worth up to two, and floats
/// hold every whole number up to 2^53.
const MAX_PAIRS_AS_FLOAT: u128 = 1 << 52;

/// Accumulates twice the area below and twice the area above a curve that rises from the origin. The
/// AUC is the first as a share of both. Unlike dividing by the product of the class totals, that makes
/// a perfect ranking exactly 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sides(SegmentSums);

impl Sides {
    /// Adds the segments between consecutive points of `x` and `y`.
    pub(crate) fn add(&mut self, x: &[f64], y: &[f64]) {
        vectorized!(_ => self.0.add(x, y, #[inline(always)] |x, y| {
            ((x[1] - x[0]) * (y[0] + y[1]), (y[1] - y[0]) * (x[0] + x[1]))
        }));
    }

    /// Returns the area below a curve that ends at (1, 1). The two doubled areas should sum to 2.
    /// Negative weights can make them so large that rounding spoils their sum, and then 2 is used in
    /// its place.
    pub(crate) fn area_of_rates(self) -> f64 {
        let [below, above] = self.0.totals();
        below / if (below + above - 2.0).abs() < TOLERANCE { below + above } else { 2.0 }
    }

    /// Returns the area below as a share of both areas, or `None` if their sum is outside
    /// [`SAFE_AREAS`], and so may have overflowed or underflowed.
    pub(crate) fn share_below(self) -> Option<f64> {
        let [below, above] = self.0.totals();
        SAFE_AREAS.contains(&(below + above)).then_some(below / (below + above))
    }
}

/// Counts the (positive, negative) pairs within a stretch of an unweighted tally, and the positives'
/// half wins among them. `fp` and `tp` are cumulative counts, and start with the totals before the
/// stretch.
pub(crate) fn counted_pairs(fp: &[f64], tp: &[f64]) -> Pairs {
    let whole = |count: f64| count as i64 as u64;
    let (first_tp, last) = (tp[0], fp.len() - 1);
    let (negatives, positives) = (whole(fp[last] - fp[0]), whole(tp[last] - first_tp));
    let half_wins =
        |fp: [f64; 2], tp: [f64; 2]| (fp[1] - fp[0], (tp[0] - first_tp) + (tp[1] - first_tp));
    // Whole numbers below 2^53 add exactly as floats, which is far faster.
    let half_wins = if u128::from(negatives) * u128::from(positives) < MAX_PAIRS_AS_FLOAT {
        let product = |fp, tp| half_wins(fp, tp).0 * half_wins(fp, tp).1;
        whole(vectorized!(_ => SegmentSums::of(fp, tp, product))).into()
    } else {
        let terms = (0..last).map(|i| half_wins([fp[i], fp[i + 1]], [tp[i], tp[i + 1]]));
        terms.map(|(width, height)| u128::from(whole(width)) * u128::from(whole(height))).sum()
    };
    Pairs { half_wins, negatives, positives }
}

/// The mean height of a curve over `low..high`, for heights between 0 and 1. `point` gives the
/// (x, y) at each of `indices`, x ascending.
pub(crate) fn mean_height(
    indices: std::ops::Range<usize>,
    point: impl Fn(usize) -> (f64, f64),
    (low, high): (f64, f64),
) -> Result<f64> {
    let (mut below, mut above) = (0.0, 0.0);
    for i in indices.start + 1..indices.end {
        pace(i, 1)?;
        let ((x0, y0), (x1, y1)) = (point(i - 1), point(i));
        let (left, right) = (x0.max(low), x1.min(high));
        if left < right {
            let height = y0 + (y1 - y0) * (((left - x0) + (right - x0)) / 2.0 / (x1 - x0));
            let share = (right - left) / (high - low);
            below += share * height;
            above += share * (1.0 - height);
        }
    }
    Ok(below / (below + above))
}

/// Rescales a curve's mean height as McClish does: to 0.5 where it equals `chance`, the diagonal's mean
/// height, and to 1 where it is 1.
pub(crate) fn standardized(height: f64, chance: f64) -> f64 {
    0.5 * (1.0 + (height - chance) / (1.0 - chance))
}

/// Returns 1 if `x` never falls, -1 if it falls and never rises, and an error if it does both.
pub(crate) fn direction(x: &[f64]) -> Result<f64> {
    if !x.windows(2).any(|pair| pair[1] < pair[0]) {
        Ok(1.0)
    } else if x.is_sorted_by(|a, b| b <= a) {
        Ok(-1.0)
    } else {
        Err(Error::NotMonotonic(crate::base::buffer::collect(x.iter().copied())?))
    }
}
