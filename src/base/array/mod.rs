//! A borrowed vector or matrix of any numeric type, stride and alignment, read in place.

mod read;

use std::marker::PhantomData;

use crate::base::dtype::{Dtype, Element, Scalar, with_scalar};
use crate::base::indirect::{Chunks, Kept};

/// Labels, scores, weights or group ids. Calls take anything that converts to one: a slice, a
/// `&Vec` or a `&[T; N]` of [`Element`]s. With the `ndarray` feature, so does a view of, or a
/// reference to, an array of one or two dimensions.
///
/// ```
/// let probabilities = [0.9, 0.1, 0.3, 0.7, 0.6, 0.4];
/// let matrix = rocauc::Array::from(&probabilities).with_columns(2).unwrap();
/// let auc = rocauc::score(&[0, 1, 0], matrix.column(1), &Default::default()).unwrap();
/// assert_eq!(auc.value, 1.0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Array<'a> {
    /// For every `row < rows` and `column < columns`, a `dtype` can be read during `'a` at the address
    /// `data + row * row_stride + column * column_stride`. If `kept` is set, `row` is first mapped
    /// through it to a row of the unmasked array. If `chunks` is set, `data` points into the first
    /// chunk, and the same offset from the chunk's start applies in every other.
    data: *const u8,
    dtype: Dtype,
    rows: usize,
    columns: usize,
    is_matrix: bool,
    row_stride: isize,
    column_stride: isize,
    /// If the elements are ranks of values that no `Dtype` holds exactly, this is the nearest float for
    /// each rank.
    rank_values: Option<&'a [f64]>,
    /// The rows that a mask keeps, if there is a mask. `rows` then counts only those.
    kept: Option<&'a Kept>,
    /// The chunks that hold the rows, if they are not in one allocation.
    chunks: Option<&'a Chunks>,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: an `Array` is a shared borrow of plain numbers, which it only reads.
unsafe impl Send for Array<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Array<'_> {}

impl<'a, T: Element> From<&'a [T]> for Array<'a> {
    fn from(values: &'a [T]) -> Self {
        let (data, stride) = (values.as_ptr().cast(), size_of::<T>() as isize);
        // SAFETY: the slice holds `len` elements, `stride` apart, laid out as `T::As`.
        unsafe { Self::from_raw_parts(data, T::As::DTYPE, (values.len(), stride), None) }
    }
}

impl<'a, T: Element> From<&'a Vec<T>> for Array<'a> {
    fn from(values: &'a Vec<T>) -> Self {
        values.as_slice().into()
    }
}

impl<'a, T: Element, const N: usize> From<&'a [T; N]> for Array<'a> {
    fn from(values: &'a [T; N]) -> Self {
        values.as_slice().into()
    }
}

impl<'a> Array<'a> {
    /// Views memory that another library owns. Each axis is a length and a stride in bytes;
    /// without `columns` the array is a vector. The elements need no alignment.
    ///
    /// # Safety
    ///
    /// Every element that the axes describe must be initialized, inside one allocation, and
    /// readable during `'a`. Nothing should write to them meanwhile. That is formally a data race,
    /// though the crate is written and tested so that it spoils only the result: every bit pattern
    /// is a value, and each is copied out before any address depends on it.
    pub unsafe fn from_raw_parts(
        data: *const u8,
        dtype: Dtype,
        (rows, row_stride): (usize, isize),
        columns: Option<(usize, isize)>,
    ) -> Self {
        let is_matrix = columns.is_some();
        let (columns, column_stride) = columns.unwrap_or((1, 0));
        let (rank_values, borrow) = (None, PhantomData);
        Self {
            data,
            dtype,
            rows,
            columns,
            is_matrix,
            row_stride,
            column_stride,
            rank_values,
            kept: None,
            chunks: None,
            borrow,
        }
    }

    /// Views a vector as a row-major matrix of `columns` columns. Returns `None` if this is already a
    /// matrix, or if its length is not a whole number of rows.
    pub fn with_columns(self, columns: usize) -> Option<Self> {
        assert!(self.is_even());
        if self.is_matrix || self.rows.checked_rem(columns)? != 0 {
            return None;
        }
        Some(Self {
            rows: self.rows / columns,
            columns,
            is_matrix: true,
            // This wraps only when there is no second row to step to.
            row_stride: self.row_stride.wrapping_mul(columns as isize),
            column_stride: self.row_stride,
            ..self
        })
    }

    /// Swaps the rows and the columns, with no copy. To view a column-major buffer, call
    /// [`with_columns`](Self::with_columns) with its number of rows, and transpose the result.
    pub fn transposed(self) -> Self {
        assert!(self.is_even());
        let (row_stride, column_stride) = (self.column_stride, self.row_stride);
        let (rows, columns) = (self.columns, self.rows);
        Self { rows, columns, is_matrix: true, row_stride, column_stride, ..self }
    }

    /// Views one column of a matrix as a vector.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn column(self, column: usize) -> Self {
        assert!(column < self.columns, "no column {column} among {}", self.columns);
        let data = self.data.wrapping_offset(self.column_stride.wrapping_mul(column as isize));
        Self { data, columns: 1, is_matrix: false, ..self }
    }

    /// Views one row of a matrix as a vector.
    pub(crate) fn row(self, row: usize) -> Self {
        assert!(row < self.rows);
        let (data, rows, row_stride) = (self.row_address(row), self.columns, self.column_stride);
        Self {
            data,
            rows,
            row_stride,
            columns: 1,
            is_matrix: false,
            kept: None,
            chunks: None,
            ..self
        }
    }

    /// Returns the matrix or its transpose, whichever is quicker to read in row-major order. The flag
    /// is `true` if it was not transposed.
    pub(crate) fn as_it_lies(self) -> (Self, bool) {
        let by_row = self.columns == 1 || self.is_row_major() || !self.is_even();
        (if by_row { self } else { self.transposed() }, by_row)
    }

    /// Views only the rows that `kept` lists.
    pub(crate) fn only(self, kept: &'a Kept) -> Self {
        assert!(self.kept.is_none() && kept.all() == self.rows);
        Self { kept: Some(kept), rows: kept.len(), ..self }
    }

    /// Records where the rows of each of `parts` lie, for [`in_chunks`](Self::in_chunks). Returns
    /// `None` if there are no parts, if one is itself masked or chunked, or if they differ in dtype,
    /// width or strides.
    #[cfg(feature = "python")]
    pub(crate) fn chunks(parts: &[Self]) -> crate::Result<Option<Chunks>> {
        let layout = |part: &Self| (part.dtype, part.columns, part.row_stride, part.column_stride);
        let is_alike = |part: &Self| part.is_even() && layout(part) == layout(&parts[0]);
        if parts.is_empty() || !parts.iter().all(is_alike) {
            return Ok(None);
        }
        let mut end = 0;
        let list = super::buffer::collect(parts.iter().map(|part| {
            end += part.rows;
            (end - part.rows..end, part.data)
        }))?;
        Ok(Some(Chunks { list }))
    }

    /// Views the rows of all the chunks as one array, in order.
    ///
    /// # Safety
    ///
    /// `self` is the first of the parts that `chunks` was made of, and all are readable during `'a`.
    #[cfg(feature = "python")]
    pub(crate) unsafe fn in_chunks(self, chunks: &'a Chunks) -> Self {
        debug_assert!(self.is_even() && self.data == chunks.list[0].1);
        let rows = chunks.list.last().map_or(0, |(rows, _)| rows.end);
        Self { chunks: Some(chunks), rows, ..self }
    }

    /// Reinterprets the elements as another type of the same size.
    pub(crate) fn bits_as(self, dtype: Dtype) -> Self {
        assert_eq!(
            with_scalar!(dtype, T => size_of::<T>()),
            with_scalar!(self.dtype, T => size_of::<T>())
        );
        Self { dtype, ..self }
    }

    /// Marks integer scores as ranks, where rank `r` stands for about `values[r]`. Scores of a
    /// type finer than `f64` keep their exact order this way; row sums and the thresholds of
    /// `roc_curve` use `values`.
    #[cfg(feature = "python")]
    pub(crate) fn ranks_of(self, values: &'a [f64]) -> Self {
        Self { rank_values: Some(values), ..self }
    }

    /// If this array holds ranks, replaces each of `elements`, which were read from it, with the value
    /// that the rank stands for. See `ranks_of`.
    pub(crate) fn resolve_ranks(&self, elements: &mut [f64]) {
        let Some(values) = self.rank_values else { return };
        for element in elements {
            *element = values.get(*element as usize).copied().unwrap_or(f64::NAN);
        }
    }

    pub(crate) fn dtype(&self) -> Dtype {
        self.dtype
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn is_matrix(&self) -> bool {
        self.is_matrix
    }

    /// The number of elements, in all rows and columns.
    pub(crate) fn len(&self) -> usize {
        self.rows * self.columns
    }

    pub(crate) fn shape(&self) -> Vec<usize> {
        if self.is_matrix { vec![self.rows, self.columns] } else { vec![self.rows] }
    }

    /// Whether a row's elements lie closer together than a column's.
    pub(crate) fn is_row_major(&self) -> bool {
        self.column_stride.unsigned_abs() < self.row_stride.unsigned_abs()
    }

    /// Whether all rows are one stride apart, as they are unless the array is masked or chunked.
    #[inline(always)]
    fn is_even(&self) -> bool {
        self.kept.is_none() && self.chunks.is_none()
    }
}

/// Which elements of an array to read, counted in row-major order.
#[derive(Clone, Copy)]
pub(crate) enum Pick<'a> {
    /// Consecutive elements, starting at this index.
    From(usize),
    /// The elements at these indices.
    At(&'a [usize]),
}
