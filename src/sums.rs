//! Float sums in a fixed order, so that no result depends on the CPU.

use std::ops::Add;

use crate::error::{Error, Result};

/// The sum in the order that NumPy adds a contiguous array. Checks whose verdict turns on
/// rounding need that very order.
#[inline(always)]
pub(crate) fn pairwise<T: Copy + Default + Add<Output = T>>(values: &[T]) -> T {
    let (blocks, rest) = values.as_chunks::<8>();
    let Some((&(mut lanes), blocks)) = blocks.split_first() else {
        return rest.iter().fold(T::default(), |sum, &value| sum + value);
    };
    if values.len() > 128 {
        return by_halves(values);
    }
    for block in blocks {
        lanes = std::array::from_fn(|lane| lanes[lane] + block[lane]);
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    rest.iter().fold(((a + b) + (c + d)) + ((e + f) + (g + h)), |sum, &value| sum + value)
}

fn by_halves<T: Copy + Default + Add<Output = T>>(values: &[T]) -> T {
    let (left, right) = values.split_at(values.len() / 16 * 8);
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

/// Two sums over the segments of a curve. `terms` gets the x and the y at a segment's two ends.
#[inline(always)]
pub(crate) fn over_segments(
    x: &[f64],
    y: &[f64],
    terms: impl Fn([f64; 2], [f64; 2]) -> (f64, f64),
) -> (f64, f64) {
    const LANES: usize = 4;
    /// Lanes are emptied this often, which keeps the rounding error of a long sum small.
    const STRETCH: usize = 1024;
    let segments = x.len().saturating_sub(1);
    let mut sums = (0.0, 0.0);
    for start in (0..segments).step_by(STRETCH) {
        let len = STRETCH.min(segments - start);
        let (x, y) = (&x[start..=start + len], &y[start..=start + len]);
        let (mut first, mut second) = ([0.0; LANES], [0.0; LANES]);
        let mut add = |x: &[f64], y: &[f64]| {
            for lane in 0..x.len() - 1 {
                let (a, b) = terms([x[lane], x[lane + 1]], [y[lane], y[lane + 1]]);
                first[lane] += a;
                second[lane] += b;
            }
        };
        for i in (0..len / LANES).map(|block| block * LANES) {
            add(&x[i..][..=LANES], &y[i..][..=LANES]);
        }
        add(&x[len - len % LANES..], &y[len - len % LANES..]);
        sums = (sums.0 + pairwise(&first), sums.1 + pairwise(&second));
    }
    sums
}
