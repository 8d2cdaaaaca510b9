//! The curves, and everything that is read off them. All of it starts from the tally.

pub(crate) mod area;
pub(crate) mod calibration;
mod drawn;
pub(crate) mod operating;
pub(crate) mod points;
pub(crate) mod precision;
pub(crate) mod rates;
pub(crate) mod roc;
pub(crate) mod weighted;

/// Values that differ by less than this share of their size count as equal on a curve.
/// It is far above the rounding of a sum of weights, and only one row among a billion.
const TOLERANCE: f64 = 1e-9;

/// How many of `0..len` pass `test`, if it passes some first ones and no others. It looks where
/// NumPy's `searchsorted` does.
pub(crate) fn bisect(len: usize, test: impl Fn(usize) -> bool) -> usize {
    let (mut passed, mut end) = (0, len);
    while passed < end {
        let middle = passed.midpoint(end);
        if test(middle) { passed = middle + 1 } else { end = middle }
    }
    passed
}
