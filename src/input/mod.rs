//! The checks on the caller's arrays, and the checked arrays as the kernels' rows. Each check is
//! written here once, for all calls.

pub(crate) mod arrays;
pub(crate) mod binary;
pub(crate) mod classes;
mod digits;
pub(crate) mod factorize;
pub(crate) mod group_index;
pub(crate) mod ids;
pub(crate) mod labels;
pub(crate) mod logits;
pub(crate) mod mask;
pub(crate) mod matrix;
pub(crate) mod options;
mod probabilities;
pub(crate) mod scrutiny;
pub(crate) mod shape;
pub(crate) mod tasks;
pub(crate) mod values;
pub(crate) mod weights;
