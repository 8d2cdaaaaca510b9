//! Several columns, which may differ in type.

use crate::base::array::Array;

/// The scores of [`by_column`](crate::by_column), or the keys of [`by_group`](crate::by_group).
/// Anything that converts to an [`Array`] converts to one, as its columns.
///
/// ```
/// use rocauc::Table;
///
/// let features = [(&[3, 1, 2]).into(), (&[0.1, 0.7, 0.4]).into()];
/// let ranked = rocauc::by_column(&[0, 1, 0], Table::Columns(&features), &Default::default())?;
/// assert_eq!(ranked.auc, [0.0, 1.0]);
/// # Ok::<(), rocauc::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Table<'a> {
    /// A matrix, or a vector as one column.
    Matrix(Array<'a>),
    /// One vector for each column.
    Columns(&'a [Array<'a>]),
}

impl<'a, T: Into<Array<'a>>> From<T> for Table<'a> {
    fn from(matrix: T) -> Self {
        Self::Matrix(matrix.into())
    }
}

impl<'a> Table<'a> {
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Matrix(matrix) => matrix.columns(),
            Self::Columns(columns) => columns.len(),
        }
    }

    pub(crate) fn column(&self, column: usize) -> Array<'a> {
        match self {
            Self::Matrix(matrix) => matrix.column(column),
            Self::Columns(columns) => columns[column],
        }
    }

    /// The underlying arrays: the one matrix, or the vector of each column.
    pub(crate) fn arrays(&self) -> &[Array<'a>] {
        match self {
            Self::Matrix(matrix) => std::slice::from_ref(matrix),
            Self::Columns(columns) => columns,
        }
    }
}
