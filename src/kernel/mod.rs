//! The two primitives behind every metric: [`count`] and [`tally`].
//!
//! The kernels see only keys and classes. They know no labels, options or messages.

pub(crate) mod count;
pub(crate) mod cpu;
pub(crate) mod key;
pub(crate) mod layout;
pub(crate) mod payload;
pub(crate) mod rows;
pub(crate) mod tally;
#[cfg(test)]
mod tests;
