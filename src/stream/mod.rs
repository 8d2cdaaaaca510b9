//! The AUC of more data than one call holds.
//!
//! An [`accumulator`] holds one column of scores. It has a [`header`], which says what its rows are,
//! and one [`store`] of rows for each type of score. A store has a [`side`] for each class, and
//! [`pooling`] keeps it small by replacing equal scores with one weighted entry. An accumulator of
//! [`columns`] is a list of these, and that of [`classes`] only turns class labels into one binary
//! problem for each column.
//!
//! Rows get in by one route, however many columns there are. A [`batch`] is checked, and read into
//! [`staging`] stores without touching the state. Those stores, or the stores of an accumulator that
//! is being merged in, are then an [`addition`]: every column makes room, and then appends its share,
//! which cannot fail.
//!
//! Results come from the [`merged`] tally of all the stores. Engines that work in parallel cut the
//! stores into [`ranges`] of scores, and reduce each range to a [`summary`].

pub(crate) mod accumulator;
mod addition;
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
mod pooling;
mod ranges;
mod rounding;
mod side;
mod staging;
mod store;
pub(crate) mod summary;
#[cfg(test)]
mod tests;

/// A batch of more scores than this is pooled while it is read, which bounds the memory that its
/// repeated scores take. A smaller one is left to the accumulator, whose hash table is already built.
pub(crate) const MAX_UNPOOLED_SCORES: usize = 1 << 20;
