//! Keys: signed integers that order exactly as the scores do, in the scores' own width.

use std::fmt::Debug;
use std::ops::Not;

use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, f32x8, f64x4, i32x8, i64x4, u32x8, u64x4};
use half::f16;

use super::cpu::{CACHE_LINE_BYTES, prefetch, vectorized};
use crate::base::array::{Array, Pick};
use crate::base::dtype::{Dtype, Flag, Scalar, with_scalar};
use crate::base::error::{Error, Result};
use crate::base::number::{Number, Values};

/// The integer type that holds keys: `i32` for scores of up to 32 bits, and `i64` for wider ones.
pub(crate) trait Key:
    SimdIntElement + Ord + Default + Debug + Send + Sync + Not<Output = Self> + Into<i64> + 'static
{
    const MIN: Self;
    const MAX: Self;
    /// The number of keys in a 256-bit vector.
    const LANES: usize = 32 / size_of::<Self>();
    type Vector<S: Simd>: SimdInt<S, Element = Self>;

    /// Keeps as many of the low bits of `wide` as a key has.
    fn truncate(wide: i64) -> Self;

    /// Hashes the key. The high bits are the well-mixed ones. The hash is 32 bits wide so that it
    /// vectorizes.
    #[inline(always)]
    fn hash(self) -> u32 {
        /// The multiplier of a 64-bit key's high half. Any odd number with well-mixed bits would
        /// do, other than `GOLDEN_RATIO`.
        const HIGH_HALF_MIXER: u32 = 0x85EB_CA6B;
        let bits = self.into();
        let high = if size_of::<Self>() == 8 {
            ((bits >> 32) as u32).wrapping_mul(HIGH_HALF_MIXER)
        } else {
            0
        };
        (bits as u32 ^ high).wrapping_mul(GOLDEN_RATIO)
    }

    /// Computes `(key - low) >> shift` for eight keys, after clamping each to `bounds`, which are
    /// `(low, high)`.
    fn offsets<S: Simd>(
        simd: S,
        keys: &[Self; 8],
        bounds: Bounds<Self>,
        shift: u32,
        clamp: Clamp,
    ) -> u32x8<S>;

    /// Computes about `log2(1 + distance)` for eight keys' distances from `limit`, with
    /// [`LOG_BITS`] bits of fraction. A greater distance never gives less. The keys are meant to be
    /// below the limit if `BELOW` is set, and above it otherwise. A key on the other side has
    /// distance 0.
    ///
    /// The bits of a float are a logarithm, drawn in straight pieces from one power of two to the
    /// next. So this takes only one conversion to a float.
    fn log_distances<S: Simd, const BELOW: bool>(
        simd: S,
        keys: &[Self; 8],
        limit: Self,
    ) -> i32x8<S>;
}

/// This is 2^32 divided by the golden ratio. Its multiples spread as evenly as any can.
pub(super) const GOLDEN_RATIO: u32 = 0x9E37_79B9;

/// The number of fraction bits in the high half of an `f64`.
pub(crate) const LOG_BITS: u32 = 20;

/// How [`Key::offsets`] keeps keys within their range. Clamping 64-bit keys is slow, and the first
/// two cases avoid it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Clamp {
    /// No key is out of range.
    Needless,
    /// The shift is at least 32, so only the high half of each key matters.
    HighHalf,
    /// Every key is clamped at its full width.
    Whole,
}

/// Turns a mask into -1 in the true lanes and 0 in the others, which is how most CPUs hold a mask
/// anyway.
#[inline(always)]
pub(crate) fn lanes<K: Key, S: Simd>(
    simd: S,
    mask: <K::Vector<S> as SimdBase<S>>::Mask,
) -> K::Vector<S> {
    mask.select(K::Vector::splat(simd, K::truncate(-1)), K::Vector::splat(simd, K::truncate(0)))
}

impl Key for i32 {
    const MIN: Self = Self::MIN;
    const MAX: Self = Self::MAX;
    type Vector<S: Simd> = i32x8<S>;

    #[inline(always)]
    fn truncate(wide: i64) -> Self {
        wide as Self
    }

    #[inline(always)]
    fn offsets<S: Simd>(
        simd: S,
        keys: &[Self; 8],
        (low, high): Bounds<Self>,
        shift: u32,
        _: Clamp,
    ) -> u32x8<S> {
        (i32x8::load_array_ref(simd, keys).max(low).min(high) - low).cast_unsigned() >> shift
    }

    #[inline(always)]
    fn log_distances<S: Simd, const BELOW: bool>(
        simd: S,
        keys: &[Self; 8],
        limit: Self,
    ) -> i32x8<S> {
        let keys = i32x8::load_array_ref(simd, keys);
        let distance = if BELOW { -keys.min(limit) + limit } else { keys.max(limit) - limit };
        // The distance is kept within the signed range, which converts in one instruction.
        let distance = distance.cast_unsigned().min(Self::MAX as u32 - 1).cast_signed() + 1;
        let bits = distance.to_float::<f32x8<S>>().bitcast::<i32x8<S>>();
        (bits - 1_f32.to_bits().cast_signed()) >> (f32::MANTISSA_DIGITS - 1 - LOG_BITS)
    }
}

impl Key for i64 {
    const MIN: Self = Self::MIN;
    const MAX: Self = Self::MAX;
    type Vector<S: Simd> = i64x4<S>;

    #[inline(always)]
    fn truncate(wide: i64) -> Self {
        wide
    }

    #[inline(always)]
    fn offsets<S: Simd>(
        simd: S,
        keys: &[Self; 8],
        (low, high): Bounds<Self>,
        shift: u32,
        clamp: Clamp,
    ) -> u32x8<S> {
        let (mut first, mut second) =
            (i64x4::from_slice(simd, &keys[..4]), i64x4::from_slice(simd, &keys[4..]));
        if clamp == Clamp::HighHalf {
            let halves =
                (first.cast_unsigned() >> 32).narrow(second.cast_unsigned() >> 32).cast_signed();
            return i32::offsets(
                simd,
                &halves,
                ((low >> 32) as i32, (high >> 32) as i32),
                shift - 32,
                clamp,
            );
        }
        if clamp == Clamp::Whole {
            (first, second) = (first.max(low).min(high), second.max(low).min(high));
        }
        ((first - low).cast_unsigned() >> shift).narrow((second - low).cast_unsigned() >> shift)
    }

    #[inline(always)]
    fn log_distances<S: Simd, const BELOW: bool>(
        simd: S,
        keys: &[Self; 8],
        limit: Self,
    ) -> i32x8<S> {
        #[inline(always)]
        fn of_four<S: Simd, const BELOW: bool>(keys: i64x4<S>, limit: i64) -> u64x4<S> {
            let distance = match BELOW {
                true => (-keys + limit) & keys.simd_lt(limit).to_vector(),
                false => (keys - limit) & keys.simd_gt(limit).to_vector(),
            };
            (distance.cast_unsigned().to_float::<f64x4<S>>() + 1.0).bitcast::<u64x4<S>>() >> 32
        }
        let first = of_four::<S, BELOW>(i64x4::from_slice(simd, &keys[..4]), limit);
        let second = of_four::<S, BELOW>(i64x4::from_slice(simd, &keys[4..]), limit);
        first.narrow(second).cast_signed() - (1_f64.to_bits() >> 32) as i32
    }
}

/// The least and the greatest key that can occur.
pub(crate) type Bounds<K> = (K, K);

/// Finds the least and the greatest of `keys`.
#[inline(always)]
pub(crate) fn extremes<K: Key>(keys: &[K]) -> Bounds<K> {
    keys.iter().fold((K::MAX, K::MIN), |(low, high), &key| (low.min(key), high.max(key)))
}

/// The kind of value that some keys stand for, which tells how to map them back. Only keys of one
/// domain can be compared with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Domain {
    F16,
    F32,
    F64,
    /// This domain holds booleans, and the integer types that fit `i32`.
    I32,
    I64,
    U64,
}

impl Domain {
    /// Gives the domain of an array of this type.
    pub(crate) const fn of(dtype: Dtype) -> Self {
        match dtype {
            Dtype::F16 => Self::F16,
            Dtype::F32 => Self::F32,
            Dtype::F64 => Self::F64,
            Dtype::I64 | Dtype::U32 => Self::I64,
            Dtype::U64 => Self::U64,
            _ => Self::I32,
        }
    }

    /// Whether the domain's keys are `i64`, not `i32`.
    pub(crate) const fn is_wide(self) -> bool {
        matches!(self, Self::F64 | Self::I64 | Self::U64)
    }

    /// Gives the least and the greatest key of a finite value.
    pub(crate) fn bounds<K: Key>(self) -> Bounds<K> {
        let (most, _) = match self {
            Self::F16 => f16::MAX.key(),
            Self::F32 => f32::MAX.key(),
            Self::F64 => f64::MAX.key(),
            _ => return (K::MIN, K::MAX),
        };
        (K::truncate(-most), K::truncate(most))
    }

    /// Gives the key of `number`, or `None` if the domain cannot hold it exactly.
    pub(crate) fn key(self, number: Number) -> Option<i64> {
        let (key, _) = match self {
            Self::F16 => f16::near(number).key(),
            Self::F32 => f32::near(number).key(),
            Self::F64 => f64::near(number).key(),
            Self::I32 => i32::near(number).key(),
            Self::I64 => i64::near(number).key(),
            Self::U64 => u64::near(number).key(),
        };
        Some(key).filter(|&key| self.number(key) == number)
    }

    /// Gives the value that `key` stands for.
    #[inline(always)]
    pub(crate) fn number(self, key: i64) -> Number {
        let (magnitude, sign) = (key.unsigned_abs(), key.cast_unsigned() >> 63);
        match self {
            Self::F16 => f16::from_bits((magnitude | sign << 15) as u16).into(),
            Self::F32 => f32::from_bits((magnitude | sign << 31) as u32).into(),
            Self::F64 => f64::from_bits(magnitude | sign << 63).into(),
            Self::I32 | Self::I64 => key.into(),
            Self::U64 => (key ^ i64::MIN).cast_unsigned().into(),
        }
    }

    /// Converts keys to the values that they stand for.
    pub(crate) fn values(self, keys: Vec<i64>) -> Values {
        match self {
            Self::I32 | Self::I64 => Values::Int(keys),
            Self::U64 => {
                Values::UInt(keys.into_iter().map(|key| (key ^ i64::MIN).cast_unsigned()).collect())
            }
            _ => Values::Float(self.floats(keys)),
        }
    }

    /// Converts keys to the nearest floats, in the same allocation.
    pub(crate) fn floats(self, keys: Vec<i64>) -> Vec<f64> {
        // Naming the common domains lets their loops vectorize.
        match self {
            Self::F64 => keys.into_iter().map(|key| Self::F64.number(key).to_f64()).collect(),
            Self::F32 => keys.into_iter().map(|key| Self::F32.number(key).to_f64()).collect(),
            _ => keys.into_iter().map(|key| self.number(key).to_f64()).collect(),
        }
    }
}

/// Runs `$body` with `$K` set to the key type of a [`Domain`].
macro_rules! with_key {
    ($domain:expr, $K:ident => $body:expr) => {
        if $domain.is_wide() {
            type $K = i64;
            $body
        } else {
            type $K = i32;
            $body
        }
    };
}
pub(crate) use with_key;

/// An element type whose values have keys.
trait Ordered: Scalar {
    /// Gives the key, and a word that is negative if the value is NaN or infinite.
    fn key(self) -> (i64, i64);
}

macro_rules! ordered {
    (floats $($float:ty: $bits:ty),*) => {$(
        impl Ordered for $float {
            /// A float's key is the bits of its magnitude with its sign, which makes both zeros 0.
            #[inline(always)]
            fn key(self) -> (i64, i64) {
                let bits = self.to_bits().cast_signed();
                let magnitude = bits & <$bits>::MAX;
                let key = if bits < 0 { -magnitude } else { magnitude };
                (key.into(), (<$float>::MAX.to_bits().cast_signed() - magnitude).into())
            }
        }
    )*};
    ($($scalar:ty),* => $key:expr) => {$(
        impl Ordered for $scalar {
            #[inline(always)]
            fn key(self) -> (i64, i64) {
                ($key(self), 0)
            }
        }
    )*};
}
ordered!(floats f16: i16, f32: i32, f64: i64);
ordered!(i8, i16, i32, i64, u8, u16, u32 => i64::from);
ordered!(u64 => |value: u64| value.cast_signed() ^ i64::MIN);
ordered!(Flag => |flag: Flag| i64::from(flag.is_set()));

/// Fills `out` with the keys of the picked elements. `K` is the key type of the array's domain.
///
/// A value that is not finite gives [`Error::Recheck`].
pub(crate) fn read_keys<K: Key>(array: &Array, pick: Pick, out: &mut [K]) -> Result<()> {
    with_scalar!(array.dtype(), T => read_keys_of::<T, K>(array, Stretches::One(pick), out))
}

/// Fills `out` with keys as [`read_keys`] does, from one run of elements after another. A run
/// starts at each of `firsts` and has `len` elements, unless the array ends sooner. Once `out` is
/// full, further `firsts` are only prefetched.
pub(crate) fn read_key_runs<K: Key>(
    array: &Array,
    firsts: &[usize],
    len: usize,
    out: &mut [K],
) -> Result<()> {
    with_scalar!(array.dtype(), T => read_keys_of::<T, K>(array, Stretches::Runs { firsts, len }, out))
}

/// This many bytes of a run are prefetched. By then the hardware has seen where the reading goes.
const PREFETCHED_BYTES: usize = 256;

/// The elements to read: those of [`read_keys`], or those of [`read_key_runs`].
#[derive(Clone, Copy)]
enum Stretches<'a> {
    One(Pick<'a>),
    Runs { firsts: &'a [usize], len: usize },
}

#[inline(never)]
fn read_keys_of<T: Ordered, K: Key>(
    array: &Array,
    stretches: Stretches,
    out: &mut [K],
) -> Result<()> {
    // Being constant, this also keeps the mismatched half of the instances out of the binary.
    if const { Domain::of(T::DTYPE).is_wide() != (size_of::<K>() == 8) } {
        unreachable!("the key type comes from the array's domain");
    }
    let finite = vectorized!(_ => {
        let mut faults = 0_i64;
        let mut narrow_faults = 0_i32;
        let mut convert = |value: T| {
            let (key, fault) = value.key();
            // Faults are gathered in the keys' own width, so that narrow keys fill whole vectors.
            if size_of::<K>() == 8 { faults |= fault } else { narrow_faults |= fault as i32 }
            K::truncate(key)
        };
        match stretches {
            Stretches::One(pick) => array.read(pick, out, &mut convert),
            Stretches::Runs { firsts, len } => {
                let bytes = (len * size_of::<T>()).min(PREFETCHED_BYTES);
                let fetch = |ahead: *const u8| {
                    (0..bytes).step_by(CACHE_LINE_BYTES).for_each(|at| prefetch(ahead.wrapping_add(at)));
                    prefetch(ahead.wrapping_add(bytes - 1));
                };
                array.read_runs((firsts, len), out, &mut convert, fetch)
            }
        }
        faults >= 0 && narrow_faults >= 0
    });
    if finite { Ok(()) } else { Err(Error::Recheck) }
}
