//! The AUC of more data than one call holds.
//!
//! An accumulator is a [`header`], which says what its rows are, and one [`store`] of rows for each
//! type of score. A store has a [`side`] for each class, and [`pooling`] keeps it small. Results
//! come from the [`merged`] tally of all the stores. Engines that work in parallel cut the stores
//! into [`ranges`] of scores, and reduce each range to a [`summary`].
//!
//! An accumulator of [`columns`] has one of these for each. That of [`classes`] is built on it.

pub(crate) mod accumulator;
mod any_store;
pub(crate) mod batch;
pub(crate) mod classes;
pub(crate) mod columns;
mod columns_format;
mod distinct;
mod envelope;
mod format;
mod header;
mod interleave;
mod merged;
mod names;
mod pending;
mod pooling;
mod ranges;
mod rounding;
mod side;
mod store;
pub(crate) mod summary;
#[cfg(test)]
mod tests;

/// A batch that goes straight into the state stays unpooled until its last row has been checked.
/// This bounds the memory that it takes meanwhile.
pub(crate) const MAX_ROWS_IN_PLACE: usize = 1 << 20;
