//! Which vector instructions to use, decided once at run time.

use std::sync::LazyLock;

use fearless_simd::Level;
#[cfg(target_arch = "x86_64")]
use fearless_simd::Simd;

/// The best level that this CPU has, or the lower one that `ROCAUC_CPU` names.
pub(crate) static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let best = Level::new();
    match std::env::var("ROCAUC_CPU").as_deref() {
        Ok("portable") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("sse4.2") => best.as_sse4_2().map_or(best, Simd::level),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => best.as_avx2().map_or(best, Simd::level),
        _ => best,
    }
});

/// Compiles `$body` once per CPU level and runs the one in force. Whatever it calls must be
/// `#[inline(always)]` to be compiled with it.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!(*$crate::kernel::cpu::LEVEL, $simd => $body)
    };
}
pub(crate) use vectorized;

/// Starts loading the cache line at `address`, which may point anywhere.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    hint::<false>(address.cast());
}

/// As `prefetch`, for a line that will be read once and should push nothing else out.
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

/// The positions of the set bits of a mask, ascending.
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
