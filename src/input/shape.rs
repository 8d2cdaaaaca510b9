//! Checks on the shapes of arrays.

use crate::base::array::Array;
use crate::base::error::{Error, Result, ensure};
use crate::base::table::Table;

/// Refuses an array that has no elements.
pub(crate) fn not_empty(array: &Array) -> Result<()> {
    if array.len() == 0 { Err(Error::Empty { shape: array.shape() }) } else { Ok(()) }
}

/// Refuses an array unless it is a vector, or a matrix of one column.
pub(crate) fn vector(array: &Array) -> Result<()> {
    match array.columns() {
        0 => Err(Error::Empty { shape: array.shape() }),
        1 => Ok(()),
        _ => Err(Error::NotVector { shape: array.shape() }),
    }
}

/// Refuses a table unless it has at least one column, and its columns are vectors of one length.
pub(crate) fn table(table: &Table) -> Result<()> {
    if let Table::Columns(columns) = table {
        columns.iter().try_for_each(vector)?;
        same_lengths(columns.iter().map(Array::rows))?;
    }
    let shape = || vec![table.arrays().first().map_or(0, Array::rows), 0];
    if table.width() == 0 { Err(Error::Empty { shape: shape() }) } else { Ok(()) }
}

/// Refuses the arrays that are given unless all have the same number of rows.
pub(crate) fn same_rows<const N: usize>(arrays: [Option<Array>; N]) -> Result<()> {
    same_lengths(arrays.iter().flatten().map(Array::rows))
}

/// Refuses `lengths` that are not all equal, and lists them in the refusal.
pub(crate) fn same_lengths(lengths: impl Iterator<Item = usize> + Clone) -> Result<()> {
    match lengths.clone().min() == lengths.clone().max() {
        true => Ok(()),
        false => Err(Error::Lengths(lengths.collect())),
    }
}

/// Returns the scores as a matrix of `class_count` columns, or as they are if that is not given. A
/// vector is read as row-major.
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
