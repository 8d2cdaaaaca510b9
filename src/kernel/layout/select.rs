//! Copies out the keys that pass a test, with no branch.

use fearless_simd::prelude::*;

use crate::kernel::key::Key;

/// One boolean for each lane of a vector of keys.
pub(crate) type LaneMask<K, S> = <<K as Key>::Vector<S> as SimdBase<S>>::Mask;

/// Appends to `out[*len..]` the keys in the lanes that `test(position, vector)` sets, and gives the
/// position of the last few keys, which do not fill a vector and are left to the caller.
///
/// `out` has room for all the keys, since whole vectors are stored.
#[inline(always)]
pub(crate) fn select<K: Key, S: Simd>(
    simd: S,
    keys: &[K],
    (out, len): (&mut [K], &mut usize),
    mut test: impl FnMut(usize, K::Vector<S>) -> LaneMask<K, S>,
) -> usize {
    let (mut done, mut end) = (0, *len);
    for keys in keys.chunks_exact(K::LANES) {
        let keys = K::Vector::from_slice(simd, keys);
        let passes = test(done, keys);
        keys.compress(passes).store_slice(&mut out[end..][..K::LANES]);
        (done, end) = (done + K::LANES, end + passes.to_bitmask().count_ones() as usize);
    }
    *len = end;
    done
}

/// Tells which lanes of the vector at `position` are of class 0.
#[inline(always)]
pub(crate) fn are_negative<K: Key, S: Simd>(
    simd: S,
    classes: &[u8],
    position: usize,
) -> LaneMask<K, S> {
    let classes = &classes[position..][..K::LANES];
    K::Vector::from_fn(simd, |lane| K::truncate(classes[lane].into())).simd_eq(K::default())
}
