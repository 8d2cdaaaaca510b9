//! A matrix of scores that has been checked whole.

use super::probabilities::rows_sum_to_one;
use super::values;
use crate::base::array::Array;
use crate::base::error::{Argument, Error, Result};

/// Scores that are all finite. The metrics over several columns may skip some of them, so they
/// cannot leave that check to the kernels, and take their scores only in this form.
#[derive(Clone, Copy)]
pub(crate) struct FiniteScores<'a>(Array<'a>);

impl<'a> FiniteScores<'a> {
    pub(crate) fn check(scores: Array<'a>) -> Result<Self> {
        values::finite(&scores, Argument::YScore).map(|()| Self(scores))
    }

    /// One column per class, whose rows sum to 1 if they must.
    pub(crate) fn per_class(
        scores: Array<'a>,
        must_sum_to_one: bool,
        threads: usize,
    ) -> Result<Self> {
        match scores.is_matrix() {
            false => Err(Error::ScoreShape(scores.shape())),
            true if must_sum_to_one => rows_sum_to_one(&scores, threads).map(|()| Self(scores)),
            true => Self::check(scores),
        }
    }

    pub(crate) fn array(self) -> Array<'a> {
        self.0
    }

    /// One of its columns, or a copy of one.
    pub(crate) fn column(self, copy: Array<'a>) -> Self {
        debug_assert_eq!(copy.rows(), self.0.rows());
        Self(copy)
    }

    pub(crate) fn row(self, row: usize) -> Self {
        Self(self.0.row(row))
    }
}
