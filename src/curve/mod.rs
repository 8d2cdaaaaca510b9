//! The ROC and precision-recall curves, and everything that is read off them.
//!
//! All of it starts from the kernel's *tally*: the distinct scores in descending order, with the
//! cumulative weight of the positives (`tp`) and of the negatives (`fp`) at each. A threshold *flags*
//! the samples whose score is at least that high. In the methods of `Roc`, a parameter named `row`
//! is a row of its table, which is one threshold, and not a sample.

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

/// Returns the first index in `0..len` that fails `test`, or `len`, by binary search. All that pass
/// should come first. It probes the same indices as NumPy's `searchsorted`, so the two also agree on
/// unsorted data.
pub(crate) fn bisect(len: usize, test: impl Fn(usize) -> bool) -> usize {
    let (mut passed, mut end) = (0, len);
    while passed < end {
        let middle = passed.midpoint(end);
        if test(middle) { passed = middle + 1 } else { end = middle }
    }
    passed
}
