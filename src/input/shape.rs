//! Checks on the shapes of arrays.

use crate::base::array::Array;
use crate::base::error::{Error, Result, ensure};
use crate::base::table::Table;

pub(crate) fn not_empty(array: &Array) -> Result<()> {
    if array.len() == 0 { Err(Error::Empty { shape: array.shape() }) } else { Ok(()) }
}

/// A matrix of one column passes as a vector.
pub(crate) fn vector(array: &Array) -> Result<()> {
    match array.columns() {
        0 => Err(Error::Empty { shape: array.shape() }),
        1 => Ok(()),
        _ => Err(Error::NotVector { shape: array.shape() }),
    }
}

/// A table has some columns, all of one length.
pub(crate) fn table(table: &Table) -> Result<()> {
    if let Table::Columns(columns) = table {
        columns.iter().try_for_each(vector)?;
        same_lengths(columns.iter().map(Array::rows))?;
    }
    let shape = || vec![table.arrays().first().map_or(0, Array::rows), 0];
    if table.width() == 0 { Err(Error::Empty { shape: shape() }) } else { Ok(()) }
}

pub(crate) fn same_rows<const N: usize>(arrays: [Option<Array>; N]) -> Result<()> {
    same_lengths(arrays.iter().flatten().map(Array::rows))
}

pub(crate) fn same_lengths(lengths: impl Iterator<Item = usize> + Clone) -> Result<()> {
    match lengths.clone().min() == lengths.clone().max() {
        true => Ok(()),
        false => Err(Error::Lengths(lengths.collect())),
    }
}

/// Scores as a matrix of `class_count` columns, if that is given. Flat ones are row-major.
pub(crate) fn in_rows(scores: Array, class_count: Option<usize>) -> Result<Array> {
    let Some(class_count) = class_count else { return Ok(scores) };
    if scores.is_matrix() {
        let columns = scores.columns();
        ensure!(
            columns == class_count,
            "class_count is {class_count}, but y_score has {columns} columns."
        );
        return Ok(scores);
    }
    scores.with_columns(class_count).ok_or(Error::PartialRow { values: scores.len(), class_count })
}
