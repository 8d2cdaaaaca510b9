//! Float sums in a fixed order, so that no result depends on the CPU.

use std::ops::Add;

use crate::base::error::{Error, Result};

/// NumPy halves longer arrays, at a multiple of its eight running sums.
const NUMPY_BLOCK: usize = 128;

/// The sum in the order that NumPy adds a contiguous array. Checks whose verdict turns on
/// rounding need that very order.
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

fn by_halves<T: Copy + Default + Add<Output = T>>(values: &[T]) -> T {
    let (left, right) = values.split_at(values.len() / 2 / 8 * 8);
    pairwise(left) + pairwise(right)
}

/// As `numpy.average`, except that a value with no weight cannot spoil the mean.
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

/// Two sums over the segments of a curve. The order of adding depends only on each segment's
/// number, not on the pieces that the curve arrives in.
#[derive(Clone, Copy, Default)]
pub(crate) struct SegmentSums {
    lanes: [[f64; Self::LANES]; 2],
    /// How many segments the lanes hold.
    held: usize,
    emptied: [f64; 2],
}

impl SegmentSums {
    /// One 256-bit vector. It is the same on every CPU, so that the order of adding is too.
    const LANES: usize = 4;
    /// The lanes are emptied this often, which keeps the rounding error of a long sum small.
    const STRETCH: usize = 1024;

    /// `terms` gets the x and the y at a segment's two ends.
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

    #[inline(always)]
    pub(crate) fn totals(&self) -> [f64; 2] {
        [0, 1].map(|sum| self.emptied[sum] + pairwise(&self.lanes[sum]))
    }

    /// One sum over a whole curve.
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
