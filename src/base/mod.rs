//! What every layer stands on: exact values, arrays, refusals, memory, threads and sums.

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
