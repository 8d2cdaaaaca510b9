//! *Trimming* settles keys against the two ends of a range by counting them, so that only the keys
//! between the ends go on to a lookup.
//!
//! A confident model's scores tie in their thousands at 0 and at 1, and most of one class lies
//! beyond all of the other. None of those keys needs a lookup.

use fearless_simd::prelude::*;

use crate::kernel::key::{Bounds, Key, lanes};
use crate::kernel::layout::select::select;

/// How many keys lie in each position relative to the ends `(low, high)`.
#[derive(Clone, Copy, Default)]
pub(super) struct Trimmed {
    pub(super) below_low: usize,
    /// The number strictly between the ends.
    pub(super) between: usize,
    /// The number at `high` or above it.
    pub(super) from_high: usize,
    pub(super) above_high: usize,
}

/// Copies the keys that lie strictly between the ends to `between`, which is as long as `keys`, and
/// counts the others. There must be fewer than 2^31 keys.
#[inline(always)]
pub(super) fn trim<K: Key, S: Simd>(
    simd: S,
    keys: &[K],
    (low, high): Bounds<K>,
    between: &mut [K],
) -> Trimmed {
    let (mut len, zero) = (0, K::Vector::splat(simd, K::default()));
    let (mut below_low, mut below_high, mut above_high) = (zero, zero, zero);
    let rest = select(
        simd,
        keys,
        (between, &mut len),
        #[inline(always)]
        |_, keys| {
            let is_below_high = keys.simd_lt(high);
            below_low -= lanes::<K, S>(simd, keys.simd_lt(low));
            below_high -= lanes::<K, S>(simd, is_below_high);
            above_high -= lanes::<K, S>(simd, keys.simd_gt(high));
            keys.simd_gt(low) & is_below_high
        },
    );
    let [mut below_low, mut below_high, mut above_high] = [
        below_low.reduce_sum().into() as usize,
        below_high.reduce_sum().into() as usize,
        above_high.reduce_sum().into() as usize,
    ];
    for &key in &keys[rest..] {
        between[len] = key;
        len += usize::from((low < key) & (key < high));
        below_low += usize::from(key < low);
        below_high += usize::from(key < high);
        above_high += usize::from(key > high);
    }
    Trimmed { below_low, between: len, from_high: keys.len() - below_high, above_high }
}
