//! A mask over the rows. The rows that it leaves out are never read, not even by the checks.

use super::arrays::Inputs;
use super::labels::Positives;
use super::shape;
use crate::base::array::{Array, Pick};
use crate::base::dtype::Dtype;
use crate::base::error::{Error, Result};
use crate::base::indirect::Kept;
use crate::kernel::{BLOCK, for_blocks};

/// The rows that a call keeps. The default mask keeps every row.
#[derive(Default)]
pub(crate) struct Mask(Option<Kept>);

/// Refuses a mask whose dtype is not boolean.
pub(crate) fn must_be_boolean(mask: Array) -> Result<()> {
    match mask.dtype() {
        Dtype::Bool => Ok(()),
        other => Err(Error::bad_option("mask", "boolean", format_args!("{other:?}"))),
    }
}

impl Mask {
    /// Checks that `mask` is one boolean for each row of `inputs` and of the `others`, and lists the
    /// rows that it keeps. Without a `mask`, every row is kept.
    #[inline]
    pub(crate) fn over(mask: Option<Array>, inputs: &Inputs, others: &[Array]) -> Result<Self> {
        let Some(mask) = mask else { return Ok(Self::default()) };
        must_be_boolean(mask)?;
        let arrays = [&inputs.labels, &inputs.scores].into_iter().chain(others);
        shape::same_lengths(arrays.chain(&inputs.weights).chain([&mask]).map(Array::rows))?;
        if mask.columns() != 1 {
            let got = format!("{} columns", mask.columns());
            return Err(Error::bad_option("mask", "one column, with an entry for each row", got));
        }
        Self::of_column(mask)
    }

    /// Lists the rows at which one column is 1 or true. It makes no checks.
    pub(crate) fn of_column(mask: Array) -> Result<Self> {
        let is_kept = Positives::Equal { labels: mask, positive: 1.into(), only_other: None };
        let (mut kept, mut marks) = (Kept::with_capacity(mask.rows())?, [0; BLOCK]);
        for_blocks(0..mask.rows(), |start, len| {
            is_kept.mark(Pick::From(start), &mut marks[..len])?;
            kept.extend(&marks[..len])
        })?;
        Ok(Self((kept.len() < kept.all()).then_some(kept)))
    }

    /// Returns a view of the kept rows of an array that has as many rows as the mask.
    #[inline]
    pub(crate) fn rows_of<'a>(&'a self, array: Array<'a>) -> Array<'a> {
        self.0.as_ref().map_or(array, |kept| array.only(kept))
    }

    /// Returns views of the kept rows of the labels, the scores and the weights.
    #[inline]
    pub(crate) fn apply<'a>(&'a self, inputs: Inputs<'a>) -> Inputs<'a> {
        if self.0.is_none() {
            return inputs;
        }
        let (labels, scores) = (self.rows_of(inputs.labels), self.rows_of(inputs.scores));
        Inputs { labels, scores, weights: inputs.weights.map(|all| self.rows_of(all)), ..inputs }
    }

    /// If `error` names a row by its position among the kept rows, this changes that to its position
    /// among all rows.
    pub(crate) fn renumber(&self, error: Error) -> Error {
        match (error, &self.0) {
            (Error::NoFiniteLogit { row }, Some(kept)) => {
                Error::NoFiniteLogit { row: kept.row(row) }
            }
            (error, _) => error,
        }
    }
}
