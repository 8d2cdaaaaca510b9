//! The vector instructions to use, which are chosen once at run time, and small tools for tight
//! loops.

use std::sync::LazyLock;

use fearless_simd::Level;
#[cfg(target_arch = "x86_64")]
use fearless_simd::Simd;

/// The best level that this CPU has, or the lower one that `ROCAUC_CPU` names.
pub(crate) static LEVEL: LazyLock<Level> =
    LazyLock::new(|| level_asked_for().unwrap_or_else(|refusal| panic!("{refusal}")));

/// Gives the level that `ROCAUC_CPU` allows, or the message that refuses an unknown name. Ignoring
/// such a name would let a test or a benchmark run at another level than its author believes.
pub(crate) fn level_asked_for() -> Result<Level, String> {
    let name = std::env::var_os("ROCAUC_CPU").unwrap_or_default();
    let refusal = || format!("ROCAUC_CPU must be avx2, sse4.2, portable or empty, not {name:?}.");
    name.to_str().and_then(at_most).ok_or_else(refusal)
}

/// Gives the best level of this CPU that is no higher than the named one, or `None` for an unknown
/// name.
fn at_most(name: &str) -> Option<Level> {
    let best = Level::new();
    match name {
        "portable" => Some(Level::baseline()),
        #[cfg(target_arch = "x86_64")]
        "sse4.2" => Some(best.as_sse4_2().map_or(best, Simd::level)),
        #[cfg(target_arch = "x86_64")]
        "avx2" => Some(best.as_avx2().map_or(best, Simd::level)),
        _ => ["", "sse4.2", "avx2"].contains(&name).then_some(best),
    }
}

/// Compiles `$body` once per CPU level and runs the one in force. Whatever it calls must be
/// `#[inline(always)]` to be compiled with it.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!(*$crate::kernel::LEVEL, $simd => $body)
    };
}
pub(crate) use vectorized;

pub(crate) const CACHE_LINE_BYTES: usize = 64;
/// A core can have about this many loads waiting for memory at once.
pub(crate) const LOADS_AHEAD: usize = 24;

/// Starts loading the cache line at `address`, which may point anywhere.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    hint::<false>(address.cast());
}

/// Starts loading a cache line that will be read once, and should push nothing else out.
#[inline(always)]
pub(crate) fn prefetch_once<T>(address: *const T) {
    hint::<true>(address.cast());
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn hint<const ONCE: bool>(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that cannot fault, and SSE is part of x86-64.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_NTA, _MM_HINT_T0, _mm_prefetch};
        if ONCE {
            _mm_prefetch::<_MM_HINT_NTA>(address)
        } else {
            _mm_prefetch::<_MM_HINT_T0>(address)
        }
    }
}

/// Lists the positions of the set bits of a mask, ascending.
#[inline(always)]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// Calls `visit(i, values[i], &mut partners[i])` in order. The compiler does not unroll a loop
/// that can panic, and these loops are short enough for that to matter.
#[inline(always)]
pub(crate) fn unrolled<A: Copy, B>(
    values: &[A],
    partners: &mut [B],
    mut visit: impl FnMut(usize, A, &mut B),
) {
    let (blocks, rest) = values.as_chunks::<4>();
    let (partner_blocks, rest_partners) = partners[..values.len()].as_chunks_mut::<4>();
    for (block, (values, partners)) in blocks.iter().zip(partner_blocks).enumerate() {
        for i in 0..4 {
            visit(4 * block + i, values[i], &mut partners[i]);
        }
    }
    for (i, (&value, partner)) in rest.iter().zip(rest_partners).enumerate() {
        visit(4 * blocks.len() + i, value, partner);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_level_is_refused() {
        for name in ["AVX2", "sse4", "none", " "] {
            assert!(at_most(name).is_none(), "{name}");
        }
    }

    /// `scripts/test` runs this at each level, so a setting that had no effect would show.
    #[test]
    #[cfg(target_arch = "x86_64")]
    fn the_level_asked_for_runs() {
        let running = vectorized!(simd => simd.level());
        let (sse, avx2) = (is_x86_feature_detected!("sse4.2"), is_x86_feature_detected!("avx2"));
        // A build for a higher level cannot go below it.
        let [least_sse, least_avx2] =
            [cfg!(target_feature = "sse4.2"), cfg!(target_feature = "avx2")];
        let expected = match std::env::var("ROCAUC_CPU").as_deref() {
            Ok("portable") => (least_sse, least_avx2),
            Ok("sse4.2") => (sse, least_avx2),
            _ => (sse, avx2),
        };
        assert_eq!((running.as_sse4_2().is_some(), running.as_avx2().is_some()), expected);
    }
}
