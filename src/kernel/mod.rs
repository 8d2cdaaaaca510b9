//! The two primitives behind every metric: [`count`] and [`tally`].
//!
//! The kernels see only keys and classes. They know no labels, options or messages.

mod census;
pub(crate) mod count;
pub(crate) mod cpu;
pub(crate) mod index;
pub(crate) mod key;
mod line;
mod partition;
mod presorted;
pub(crate) mod probe;
pub(crate) mod ranking;
pub(crate) mod rows;
mod slots;
pub(crate) mod sort;
pub(crate) mod split;
mod splitters;
pub(crate) mod table;
pub(crate) mod tally;
#[cfg(test)]
mod tests;
