//! The AUC itself: of two classes, of several, of each column and of each group.

pub(crate) mod average;
pub(crate) mod binary;
pub(crate) mod by_column;
mod by_id;
pub(crate) mod columns;
pub(crate) mod each_column;
mod group;
pub(crate) mod groups;
pub(crate) mod multiclass;
pub(crate) mod multilabel;
pub(crate) mod strategy;
