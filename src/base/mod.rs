//! The bottom layer, which all others use: exact numbers, borrowed arrays, errors and warnings,
//! fallible allocation, interrupts, threads, and sums in a fixed order.

pub(crate) mod answer;
pub(crate) mod array;
pub(crate) mod buffer;
pub(crate) mod dtype;
pub(crate) mod elementary;
pub(crate) mod error;
#[cfg(feature = "ndarray")]
mod from_ndarray;
pub(crate) mod headroom;
pub(crate) mod indirect;
pub(crate) mod interrupt;
pub(crate) mod label;
pub(crate) mod number;
pub(crate) mod parallel;
pub(crate) mod scale;
pub(crate) mod sums;
pub(crate) mod table;
