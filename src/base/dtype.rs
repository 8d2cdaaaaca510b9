//! The element types that arrays may have.

use half::f16;

use crate::base::number::Number;

/// The element type of an [`Array`](crate::Array).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Dtype {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Dtype {
    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }
}

/// The float type to which NumPy rounds a threshold before it compares scores with it. If batches of
/// scores differ in type, the widest applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FloatWidth {
    #[default]
    Half,
    Single,
    /// `f64`, which also applies to integer and boolean scores.
    Double,
}

impl FloatWidth {
    pub(crate) fn of(dtype: Dtype) -> Self {
        match dtype {
            Dtype::F16 => Self::Half,
            Dtype::F32 => Self::Single,
            _ => Self::Double,
        }
    }

    /// Rounds `value` to the nearest float of this width, with ties to even.
    pub(crate) fn round(self, value: f64) -> f64 {
        match self {
            Self::Double => value,
            Self::Single => f64::from(value as f32),
            // `f16::from_f64` rounds twice, and so is wrong just beside a tie.
            Self::Half if value.is_finite() => {
                let power_of_two = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
                let spacing = power_of_two.max(f16::MIN_POSITIVE.into()) * f64::from(f16::EPSILON);
                f16::from_f64((value / spacing).round_ties_even() * spacing).into()
            }
            Self::Half => value,
        }
    }
}

/// Runs `$body` with `$T` set to the [`Scalar`] that `$dtype` names.
macro_rules! with_scalar {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::base::dtype::with_scalar!(@each $dtype, $T, $body, Bool $crate::base::dtype::Flag, I8 i8, I16 i16,
            I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64, F16 half::f16, F32 f32, F64 f64)
    };
    (@each $dtype:expr, $T:ident, $body:expr, $($name:ident $scalar:ty),*) => {
        match $dtype {
            $($crate::base::dtype::Dtype::$name => {
                type $T = $scalar;
                $body
            })*
        }
    };
}
pub(crate) use with_scalar;

/// A type that arrays are read as. Every bit pattern is a value of it.
pub(crate) trait Scalar: Copy + PartialEq + Into<Number> {
    const DTYPE: Dtype;

    /// Converts `number` to this type: exactly if the type can hold it, and otherwise to some other
    /// value.
    fn near(number: Number) -> Self;

    fn to_f64(self) -> f64;
}

/// A boolean as NumPy stores it: any byte but zero is true.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Flag(u8);

impl Flag {
    #[inline(always)]
    pub(crate) fn is_set(self) -> bool {
        self.0 != 0
    }
}

impl PartialEq for Flag {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.is_set() == other.is_set()
    }
}

impl From<Flag> for Number {
    fn from(flag: Flag) -> Self {
        flag.is_set().into()
    }
}

macro_rules! scalars {
    ($($scalar:ty: $dtype:ident, $near:expr, $to_f64:expr;)*) => {$(
        impl Scalar for $scalar {
            const DTYPE: Dtype = Dtype::$dtype;

            fn near(number: Number) -> Self {
                $near(number)
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                $to_f64(self)
            }
        }
    )*};
    (integers $($scalar:ty: $dtype:ident),*) => {
        scalars!($($scalar: $dtype, |n: Number| n.to_int().unwrap_or(0) as _, |v| v as f64;)*);
    };
}
scalars!(integers i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64);
scalars! {
    Flag: Bool, |n: Number| Flag(u8::from(n.to_f64() != 0.0)), |v: Flag| f64::from(v.is_set());
    f16: F16, |n: Number| f16::from_f64(n.to_f64()), f16::to_f64_const;
    f32: F32, |n: Number| n.to_f64() as f32, f64::from;
    f64: F64, Number::to_f64, f64::from;
}

/// The element types of an [`Array`](crate::Array): `bool`, the integers up to 64 bits,
/// `usize`, `isize`, `half::f16`, `f32` and `f64`.
#[allow(private_bounds)]
pub trait Element: Stored {}

/// Names the [`Scalar`] that has the same layout as an [`Element`], and as which it is read.
pub(crate) trait Stored: Sync {
    type As: Scalar;
}

macro_rules! elements {
    ($($element:ty: $scalar:ty),*) => {$(
        impl Element for $element {}
        impl Stored for $element {
            type As = $scalar;
        }
    )*};
}
elements!(bool: Flag, i8: i8, i16: i16, i32: i32, i64: i64, u8: u8, u16: u16, u32: u32, u64: u64);
elements!(f16: f16, f32: f32, f64: f64);
#[cfg(target_pointer_width = "64")]
elements!(isize: i64, usize: u64);
#[cfg(target_pointer_width = "32")]
elements!(isize: i32, usize: u32);
