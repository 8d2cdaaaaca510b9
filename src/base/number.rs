//! One value of any supported type, compared without rounding.

use std::cmp::Ordering;
use std::fmt;

/// A label, a threshold or a group id. Integers and floats compare by exact value.
///
/// ```
/// use rocauc::Number;
/// assert_eq!(Number::from(1), Number::from(1.0));
/// assert!(Number::from((1_i64 << 53) + 1) > Number::from(9007199254740992.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// Any integer type, or a boolean as 0 or 1.
    Int(i128),
    /// Any float type.
    Float(f64),
}

impl Number {
    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// The value as an integer, if it is one.
    pub(crate) fn to_int(self) -> Option<i128> {
        match self {
            Self::Int(value) => Some(value),
            Self::Float(value) => Some(value as i128).filter(|&whole| whole as f64 == value),
        }
    }

    /// `partial_cmp` for values already known not to be NaN.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        self.partial_cmp(other).unwrap_or(Ordering::Equal)
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (*self, *other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            // Rounding `a` can only turn an order into a tie. In a tie `b` is whole, so the two can
            // be compared again as integers.
            (Self::Int(a), Self::Float(b)) => {
                Some((a as f64).partial_cmp(&b)?.then_with(|| a.cmp(&(b as i128))))
            }
            (Self::Float(_), Self::Int(_)) => other.partial_cmp(self).map(Ordering::reverse),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

macro_rules! number_from {
    ($variant:ident: $($source:ty),*) => {$(
        impl From<$source> for Number {
            #[inline]
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
number_from!(Int: bool, i8, i16, i32, i64, u8, u16, u32, u64);
number_from!(Float: half::f16, f32, f64);

impl From<isize> for Number {
    fn from(value: isize) -> Self {
        Self::Int(value as i128)
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Self {
        Self::Int(value as i128)
    }
}

/// Thresholds or group ids, in a type that holds the caller's values exactly.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Values that were given in any float type.
    Float(Vec<f64>),
    /// Values that were given as booleans, or in any integer type but `u64`.
    Int(Vec<i64>),
    /// Values that were given as `u64`.
    UInt(Vec<u64>),
}
