//! Labels as the caller names them.

use std::fmt;

use crate::base::number::Number;

/// The label that counts as positive. Any number or boolean converts to one: `2.into()`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PosLabel {
    /// The caller names no label, so 1 or `true` is positive. Where 1 is the lesser of two labels, as
    /// in {1, 2}, either could be meant, and the call gives
    /// [`Error::PosLabelNeeded`](crate::Error::PosLabelNeeded).
    #[default]
    Unstated,
    /// This label is the positive one.
    Stated(Number),
}

impl PosLabel {
    /// The positive label, which is 1 if none was stated.
    pub(crate) fn number(self) -> Number {
        match self {
            Self::Unstated => Number::Int(1),
            Self::Stated(label) => label,
        }
    }
}

impl<T: Into<Number>> From<T> for PosLabel {
    fn from(label: T) -> Self {
        Self::Stated(label.into())
    }
}

/// A label as an [`Accumulator`](crate::Accumulator) remembers it from batch to batch.
#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    /// A number or a boolean.
    Number(Number),
    /// A string. See [`Batch::label_names`](crate::Batch::label_names).
    Text(String),
}

impl<T: Into<Number>> From<T> for Label {
    fn from(value: T) -> Self {
        Self::Number(value.into())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => write!(f, "'{text}'"),
        }
    }
}
