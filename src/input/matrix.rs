//! A matrix of scores in which every cell has been checked.

use super::probabilities::rows_sum_to_one;
use super::values;
use crate::base::array::Array;
use crate::base::error::{Argument, Error, Result};

/// Scores that are known to be finite. A metric over several columns may never read some of them, so
/// it cannot leave that check to the kernels, and takes its scores only in this form.
#[derive(Clone, Copy)]
pub(crate) struct FiniteScores<'a>(Array<'a>);

impl<'a> FiniteScores<'a> {
    /// Refuses scores that are not all finite.
    pub(crate) fn check(scores: Array<'a>) -> Result<Self> {
        values::finite(&scores, Argument::YScore).map(|()| Self(scores))
    }

    /// Checks a matrix that has one column for each class. If `must_sum_to_one` is set, each row must
    /// sum to 1, which also shows that it is finite.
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

    /// Marks `copy` as finite without a check. It must be one of this matrix's columns, or a copy of
    /// one.
    pub(crate) fn column(self, copy: Array<'a>) -> Self {
        debug_assert_eq!(copy.rows(), self.0.rows());
        Self(copy)
    }

    /// Returns one row of the matrix, as a vector.
    pub(crate) fn row(self, row: usize) -> Self {
        Self(self.0.row(row))
    }
}
