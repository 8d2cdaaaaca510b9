//! Areas under a curve of straight segments.

use crate::error::{Error, Result};
use crate::kernel::cpu::vectorized;
use crate::sums::over_segments;

/// Twice the areas below and above a curve that rises from the origin. Taking the first as a
/// share of both, not of a product of totals, makes a perfect ranking exactly 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sides {
    below: f64,
    above: f64,
}

impl Sides {
    pub(crate) fn add(&mut self, x: &[f64], y: &[f64]) {
        let (below, above) = vectorized!(_ => over_segments(x, y, #[inline(always)] |x, y| {
            ((x[1] - x[0]) * (y[0] + y[1]), (y[1] - y[0]) * (x[0] + x[1]))
        }));
        self.below += below;
        self.above += above;
    }

    /// The share below, unless the products came near the limits of `f64`.
    pub(crate) fn share_below(self) -> Option<f64> {
        let both = self.below + self.above;
        (1e-200..1e300).contains(&both).then_some(self.below / both)
    }
}

/// The mean height of a curve over `low..high`, for heights between 0 and 1. `point` gives the
/// (x, y) at each of `indices`, x ascending.
pub(crate) fn mean_height(
    indices: std::ops::Range<usize>,
    point: impl Fn(usize) -> (f64, f64),
    (low, high): (f64, f64),
) -> f64 {
    let (mut below, mut above) = (0.0, 0.0);
    for i in indices.start + 1..indices.end {
        let ((x0, y0), (x1, y1)) = (point(i - 1), point(i));
        let (left, right) = (x0.max(low), x1.min(high));
        if left < right {
            let height = y0 + (y1 - y0) * (((left - x0) + (right - x0)) / 2.0 / (x1 - x0));
            below += (right - left) * height;
            above += (right - left) * (1.0 - height);
        }
    }
    below / (below + above)
}

/// McClish's rescaling of a mean height: 0.5 where it is that of chance, and 1 at best.
pub(crate) fn standardized(height: f64, chance: f64) -> f64 {
    0.5 * (1.0 + (height - chance) / (1.0 - chance))
}

/// 1 if `x` never falls, -1 if it never rises.
pub(crate) fn direction(x: &[f64]) -> Result<f64> {
    if !x.windows(2).any(|pair| pair[1] < pair[0]) {
        Ok(1.0)
    } else if x.is_sorted_by(|a, b| b <= a) {
        Ok(-1.0)
    } else {
        Err(Error::NotMonotonic(crate::buffer::collect(x.iter().copied())?))
    }
}
