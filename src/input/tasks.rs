//! The arrays of a call that has a binary problem, a *task*, in each column of its scores.

use super::arrays::Inputs;
use super::mask::{Mask, must_be_boolean};
use super::shape;
use super::weights::Weights;
use crate::base::array::Array;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::table::Table;

/// The scores have one column for each task. The labels, the weights and the mask each have either one
/// column that all tasks share, or one for each task.
#[derive(Clone, Copy)]
pub(crate) struct Tasks<'a> {
    pub(crate) labels: Array<'a>,
    pub(crate) scores: Table<'a>,
    pub(crate) weights: Option<Array<'a>>,
    pub(crate) mask: Option<Array<'a>>,
}

impl<'a> Tasks<'a> {
    /// Checks that the shapes of the arrays agree, and that the mask is boolean.
    pub(crate) fn new(
        labels: Array<'a>,
        scores: Table<'a>,
        weights: Option<Array<'a>>,
        mask: Option<Array<'a>>,
    ) -> Result<Self> {
        shape::table(&scores)?;
        mask.into_iter().try_for_each(must_be_boolean)?;
        let arrays = [&labels, &scores.arrays()[0]].into_iter().chain(&weights).chain(&mask);
        shape::same_lengths(arrays.map(Array::rows))?;
        let width = scores.width();
        for (name, array) in [("y_true", Some(labels)), ("sample_weight", weights), ("mask", mask)]
        {
            let columns = array.map_or(1, |array| array.columns());
            if columns != 1 && columns != width {
                let expected = format_args!("one column, or the {width} that y_score has");
                return Err(Error::bad_option(name, expected, format_args!("{columns} columns")));
            }
        }
        Ok(Self { labels, scores, weights, mask })
    }

    /// Returns the mask if all tasks share it, and otherwise a mask that keeps every row.
    pub(crate) fn row_mask(&self) -> Result<Mask> {
        self.mask.filter(|mask| mask.columns() == 1).map_or(Ok(Mask::default()), Mask::of_column)
    }

    /// Returns the tasks with only the rows that `mask` keeps, which is their
    /// [`row_mask`](Self::row_mask). If the scores are separate columns, `columns` receives the masked
    /// views of them.
    pub(crate) fn within(self, mask: &'a Mask, columns: &'a mut Vec<Array<'a>>) -> Result<Self> {
        let scores = match self.scores {
            Table::Matrix(matrix) => Table::Matrix(mask.rows_of(matrix)),
            Table::Columns(all) => {
                *columns = buffer::collect(all.iter().map(|&column| mask.rows_of(column)))?;
                Table::Columns(columns)
            }
        };
        let (labels, weights) =
            (mask.rows_of(self.labels), self.weights.map(|all| mask.rows_of(all)));
        Ok(Self { labels, scores, weights, mask: self.mask.filter(|mask| mask.columns() > 1) })
    }

    /// Refuses tasks that have no rows.
    pub(crate) fn not_empty(&self) -> Result<()> {
        shape::not_empty(&self.labels)
    }

    /// Checks the weights if all tasks share them: they must be finite, and not all zero.
    pub(crate) fn check_shared_weights(&self) -> Result<()> {
        let shared = self.weights.filter(|weights| weights.columns() == 1);
        shared.map_or(Ok(()), |weights| Weights::measure(weights)?.check())
    }

    /// Returns the labels, the scores, the weights and the mask, in that order.
    pub(crate) fn tables(self) -> [Option<Table<'a>>; 4] {
        [
            Some(self.labels.into()),
            Some(self.scores),
            self.weights.map(Table::Matrix),
            self.mask.map(Table::Matrix),
        ]
    }

    /// Calls `solve` on one task, given its column of each of the [`tables`](Self::tables), after
    /// applying the task's own mask. A refusal is wrapped so that it names the `column`.
    pub(crate) fn with_column<T>(
        column: usize,
        [labels, scores, weights, mask]: [Option<Array>; 4],
        solve: impl FnOnce(&Inputs) -> Result<T>,
    ) -> Result<T> {
        let (labels, scores) = labels.zip(scores).expect("tables has both");
        let mask = mask.map_or(Ok(Mask::default()), Mask::of_column)?;
        solve(&mask.apply(Inputs::new(labels, scores, weights))).map_err(|cause| {
            match cause.is_refusal() {
                true => Error::InColumn { column, cause: Box::new(cause) },
                false => cause,
            }
        })
    }
}
