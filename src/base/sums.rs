//! Float sums in a fixed order, so that no result depends on the CPU.

use std::ops::Add;

use crate::base::error::{Error, Result};

/// NumPy adds up to this many values in eight running sums. It splits a longer array in two, at a
/// multiple of eight.
const NUMPY_BLOCK: usize = 128;

/// Adds `values` in the order that NumPy adds a contiguous array. A check whose verdict depends on
/// rounding needs that same order to agree with scikit-learn's.
#[inline(always)]
pub(crate) fn pairwise<T: Copy + Default + Add<Output = T>>(values: &[T]) -> T {
    let (blocks, rest) = values.as_chunks::<8>();
    let Some((&(mut lanes), blocks)) = blocks.split_first() else {
        return rest.iter().fold(T::default(), |sum, &value| sum + value);
    };
    if values.len() > NUMPY_BLOCK {
        return by_halves(values);
    }
    for block in blocks {
        lanes = std::array::from_fn(|lane| lanes[lane] + block[lane]);
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    rest.iter().fold(((a + b) + (c + d)) + ((e + f) + (g + h)), |sum, &value| sum + value)
}

/// The recursive step of [`pairwise`]. It is a separate function so that `pairwise` can be inlined.
fn by_halves<T: Copy + Default + Add<Output = T>>(values: &[T]) -> T {
    let (left, right) = values.split_at(values.len() / 2 / 8 * 8);
    pairwise(left) + pairwise(right)
}

/// Returns the mean of `values`, weighted if there are `weights`. It matches `numpy.average`, except
/// that a NaN or an infinity with zero weight is ignored.
pub(crate) fn mean(mut values: Vec<f64>, weights: Option<&[f64]>) -> Result<f64> {
    let Some(weights) = weights else { return Ok(pairwise(&values) / values.len() as f64) };
    let total = pairwise(weights);
    if total == 0.0 {
        return Err(Error::WeightsSumToZero);
    }
    for (value, &weight) in values.iter_mut().zip(weights) {
        *value = if weight == 0.0 { 0.0 } else { *value * weight };
    }
    Ok(pairwise(&values) / total)
}

/// Accumulates two sums, each with one term per segment of a curve. The order of addition depends only
/// on each segment's position, so the result is the same however the curve is cut into pieces.
#[derive(Clone, Copy, Default)]
pub(crate) struct SegmentSums {
    /// The partial sums of each of the two. Segment `i` is added to lane `i % LANES`.
    lanes: [[f64; Self::LANES]; 2],
    /// How many segments the lanes hold.
    held: usize,
    /// The two sums over the segments that have been moved out of the lanes.
    emptied: [f64; 2],
}

impl SegmentSums {
    /// The number of lanes, which fill one 256-bit vector. It is the same on every CPU, so that the
    /// order of addition is too.
    const LANES: usize = 4;
    /// The lanes are emptied after this many segments, which keeps the rounding error of a long sum
    /// small.
    const STRETCH: usize = 1024;

    /// Adds the segments between consecutive points of `x` and `y`. `terms` gets the x and the y at a
    /// segment's two ends, and returns what it adds to each sum.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        mut x: &[f64],
        mut y: &[f64],
        terms: impl Fn([f64; 2], [f64; 2]) -> (f64, f64),
    ) {
        while x.len() > 1 {
            let lane = self.held % Self::LANES;
            let blocks = (x.len() - 1).min(Self::STRETCH - self.held) / Self::LANES;
            let [mut first, mut second] = self.lanes;
            let taken = if lane == 0 && blocks > 0 {
                for i in (0..blocks).map(|block| block * Self::LANES) {
                    let (x, y) = (&x[i..][..=Self::LANES], &y[i..][..=Self::LANES]);
                    for lane in 0..Self::LANES {
                        let (a, b) = terms([x[lane], x[lane + 1]], [y[lane], y[lane + 1]]);
                        (first[lane], second[lane]) = (first[lane] + a, second[lane] + b);
                    }
                }
                self.lanes = [first, second];
                blocks * Self::LANES
            } else {
                let (a, b) = terms([x[0], x[1]], [y[0], y[1]]);
                self.lanes[0][lane] += a;
                self.lanes[1][lane] += b;
                1
            };
            (x, y, self.held) = (&x[taken..], &y[taken..], self.held + taken);
            if self.held == Self::STRETCH {
                *self = Self { emptied: self.totals(), ..Self::default() };
            }
        }
    }

    /// The two sums over all segments so far.
    #[inline(always)]
    pub(crate) fn totals(&self) -> [f64; 2] {
        [0, 1].map(|sum| self.emptied[sum] + pairwise(&self.lanes[sum]))
    }

    /// Returns the sum of `term` over the segments of a whole curve.
    #[inline(always)]
    pub(crate) fn of(x: &[f64], y: &[f64], term: impl Fn([f64; 2], [f64; 2]) -> f64) -> f64 {
        let mut sums = Self::default();
        sums.add(
            x,
            y,
            #[inline(always)]
            |x, y| (term(x, y), 0.0),
        );
        sums.totals()[0]
    }
}
