//! A borrowed vector or matrix of any numeric type, stride and alignment, read in place.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::base::dtype::{Dtype, Element, Scalar, with_scalar};
use crate::base::indirect::{Chunks, Kept};
use crate::base::number::Number;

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
    /// For every `row < rows` and `column < columns`, a `dtype` can be read at
    /// `data + row * row_stride + column * column_stride` during `'a`. With `kept`, a row is first
    /// looked up in that. With `chunks`, `data` lies in the first, and stands for the same place in each.
    data: *const u8,
    dtype: Dtype,
    rows: usize,
    columns: usize,
    is_matrix: bool,
    row_stride: isize,
    column_stride: isize,
    /// Set when the elements are ranks, which stand for values too fine for any `Dtype`.
    rank_values: Option<&'a [f64]>,
    kept: Option<&'a Kept>,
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

    /// A vector read as a row-major matrix. `None` unless it holds a whole number of rows.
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

    /// Rows and columns swapped. This is how a column-major matrix is described.
    pub fn transposed(self) -> Self {
        assert!(self.is_even());
        let (row_stride, column_stride) = (self.column_stride, self.row_stride);
        let (rows, columns) = (self.columns, self.rows);
        Self { rows, columns, is_matrix: true, row_stride, column_stride, ..self }
    }

    /// One column of a matrix, as a vector.
    ///
    /// # Panics
    ///
    /// If there is no such column.
    pub fn column(self, column: usize) -> Self {
        assert!(column < self.columns, "no column {column} among {}", self.columns);
        let data = self.data.wrapping_offset(self.column_stride.wrapping_mul(column as isize));
        Self { data, columns: 1, is_matrix: false, ..self }
    }

    /// One row of a matrix, as a vector.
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

    /// A matrix in the order that is quickest to read, and whether that is along its rows.
    pub(crate) fn as_it_lies(self) -> (Self, bool) {
        let by_row = self.columns == 1 || self.is_row_major() || !self.is_even();
        (if by_row { self } else { self.transposed() }, by_row)
    }

    /// Only these of its rows.
    pub(crate) fn only(self, kept: &'a Kept) -> Self {
        assert!(self.kept.is_none() && kept.all() == self.rows);
        Self { kept: Some(kept), rows: kept.len(), ..self }
    }

    /// Where the rows of some arrays lie, for [`in_chunks`](Self::in_chunks). `None` unless they are laid
    /// out alike.
    #[cfg(feature = "python")]
    pub(crate) fn chunks(parts: &[Self]) -> Option<Chunks> {
        let layout = |part: &Self| (part.dtype, part.columns, part.row_stride, part.column_stride);
        let (first, mut end, mut list) = (parts.first()?, 0, Vec::new());
        list.try_reserve_exact(parts.len()).ok()?;
        for part in parts {
            (part.is_even() && layout(part) == layout(first)).then_some(())?;
            list.push((end..end + part.rows, part.data));
            end += part.rows;
        }
        Some(Chunks { list })
    }

    /// The rows of all the parts, one after another.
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

    /// The same bytes as another type of the same size.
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

    /// Replaces elements of this array with the values that they stand for.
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

    /// Whether the rows lie at even steps.
    #[inline(always)]
    fn is_even(&self) -> bool {
        self.kept.is_none() && self.chunks.is_none()
    }

    /// The bytes from one element to the next in row-major order, if that is constant as far as the
    /// rows lie evenly.
    #[inline(always)]
    fn step(&self) -> Option<isize> {
        if self.columns == 1 {
            return Some(self.row_stride);
        }
        let row_bytes = self.column_stride.wrapping_mul(self.columns as isize);
        (self.row_stride == row_bytes).then_some(self.column_stride)
    }

    /// The chunk that holds a row of all: where row 0 would lie if it began there, and its end.
    #[inline(always)]
    fn chunk(&self, row: usize) -> (*const u8, usize) {
        let Some(chunks) = self.chunks else { return (self.data, usize::MAX) };
        let (rows, first) = chunks.of_row(row);
        let column = self.data.addr().wrapping_sub(chunks.list[0].1.addr());
        (
            first.wrapping_add(column).wrapping_offset(-(rows.start as isize) * self.row_stride),
            rows.end,
        )
    }

    #[inline(always)]
    fn row_address(&self, row: usize) -> *const u8 {
        let row = self.kept.map_or(row, |kept| kept.row(row));
        self.chunk(row).0.wrapping_offset(row as isize * self.row_stride)
    }

    /// Where element `index` lies, in row-major order. It exists.
    #[inline(always)]
    fn element(&self, index: usize) -> *const u8 {
        match self.step() {
            Some(step) if self.is_even() => self.data.wrapping_offset(index as isize * step),
            _ => self.element_by_row(index),
        }
    }

    #[inline(never)]
    fn element_by_row(&self, index: usize) -> *const u8 {
        let (row, column) = (index / self.columns, index % self.columns);
        self.row_address(row).wrapping_offset(column as isize * self.column_stride)
    }

    /// Where `len` elements from `start` on begin, if no gap in the rows and no end of a chunk is
    /// among them.
    #[inline(never)]
    fn unbroken(&self, start: usize, len: usize) -> Option<*const u8> {
        let (first, last) = (start / self.columns, (start + len.checked_sub(1)?) / self.columns);
        let [from, to] = [first, last].map(|row| self.kept.map_or(row, |kept| kept.row(row)));
        (to - from == last - first && to < self.chunk(from).1).then(|| self.element_by_row(start))
    }

    /// Element `index`, in row-major order.
    pub(crate) fn number(&self, index: usize) -> Number {
        with_scalar!(self.dtype, T => {
            self.check::<T>(index, 1);
            // SAFETY: `check` shows that the element exists, and that `T` is its type.
            unsafe { self.address(index).cast::<T>().read_unaligned() }.into()
        })
    }

    /// Where element `index` would be. It is only good for prefetching.
    #[inline(always)]
    pub(crate) fn address(&self, index: usize) -> *const u8 {
        self.len().checked_sub(1).map_or(self.data, |last| self.element(index.min(last)))
    }

    /// Fills `out` with `convert` of the picked elements.
    #[inline(always)]
    pub(crate) fn read<T: Scalar, O>(
        &self,
        pick: Pick,
        out: &mut [O],
        mut convert: impl FnMut(T) -> O,
    ) {
        /// Scattered elements are copied together first, so that `convert` still vectorizes.
        const STAGE: usize = 256;
        let mut stage = [MaybeUninit::<T>::uninit(); STAGE];
        let in_place = match pick {
            Pick::From(start) if self.step() == Some(size_of::<T>() as isize) => {
                self.check::<T>(start, out.len());
                match self.is_even() {
                    true => Some(self.data.cast::<T>().wrapping_add(start)),
                    false => self.unbroken(start, out.len()).map(<*const u8>::cast),
                }
            }
            _ => None,
        };
        for (piece, out) in
            out.chunks_mut(if in_place.is_some() { usize::MAX } else { STAGE }).enumerate()
        {
            let values = in_place.unwrap_or_else(|| {
                self.copy(pick, piece * STAGE, &mut stage[..out.len()]);
                stage.as_ptr().cast()
            });
            for (i, out) in out.iter_mut().enumerate() {
                // SAFETY: `values` points to `out.len()` adjacent elements: checked to be in the
                // array, or just copied to the stage.
                *out = convert(unsafe { values.add(i).read_unaligned() });
            }
        }
    }

    /// As `read`, for runs of `len` elements from each of `firsts` on, until `out` is full. A run stops
    /// short at the end of the array. `len` is a multiple of four.
    ///
    /// The hardware does not foresee the jump from one run to the next, so with each run, `fetch` is
    /// told where a later one lies. Many prefetches in one burst would be dropped.
    #[inline(always)]
    pub(crate) fn read_runs<T: Scalar, O>(
        &self,
        (firsts, len): (&[usize], usize),
        out: &mut [O],
        mut convert: impl FnMut(T) -> O,
        fetch: impl Fn(*const u8),
    ) {
        const AHEAD: usize = 24;
        self.check::<T>(0, len.min(self.len()));
        let (data, total) = (self.data.cast::<T>(), self.len());
        let is_adjacent = self.is_even() && self.step() == Some(size_of::<T>() as isize);
        for (i, (&first, out)) in firsts.iter().zip(out.chunks_exact_mut(len)).enumerate() {
            let later = *firsts.get(i + AHEAD).unwrap_or(&first);
            if !is_adjacent || first >= total || total - first < len {
                fetch(self.address(later));
                self.read(Pick::From(first), &mut out[..len.min(total - first)], &mut convert);
                continue;
            }
            fetch(data.wrapping_add(later).cast());
            for (four, out) in out.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                // SAFETY: the elements are adjacent and of type `T`, and the whole run is among them.
                let values =
                    unsafe { data.add(first + 4 * four).cast::<[T; 4]>().read_unaligned() };
                (0..4).for_each(|i| out[i] = convert(values[i]));
            }
        }
    }

    #[inline(always)]
    fn check<T: Scalar>(&self, start: usize, len: usize) {
        assert!(T::DTYPE == self.dtype && start <= self.len() && len <= self.len() - start);
    }

    /// Writes all of `out`, with the picked elements after the first `skip`.
    #[inline(never)]
    fn copy<T: Scalar>(&self, pick: Pick, skip: usize, out: &mut [MaybeUninit<T>]) {
        let load = |address: *const u8| {
            // SAFETY: every address below is that of an element that `check` or `inside` has put
            // in the array, and `check` shows that `T` is the stored type.
            MaybeUninit::new(unsafe { address.cast::<T>().read_unaligned() })
        };
        match pick {
            Pick::At(indices) => {
                let indices = &indices[skip..][..out.len()];
                self.check::<T>(0, 1);
                let len = self.len();
                let inside =
                    |index: usize| if index < len { index } else { panic!("no such element") };
                let Some(step) = self.step().filter(|_| self.is_even()) else {
                    let addresses = indices.iter().map(|&index| self.element_by_row(inside(index)));
                    return out.iter_mut().zip(addresses).for_each(|(out, at)| *out = load(at));
                };
                let load = |index| load(self.data.wrapping_offset(inside(index) as isize * step));
                let (blocks, rest) = out.as_chunks_mut::<4>();
                for (out, indices) in blocks.iter_mut().zip(indices.as_chunks::<4>().0) {
                    *out = indices.map(load);
                }
                for (out, &index) in rest.iter_mut().zip(&indices[4 * blocks.len()..]) {
                    *out = load(index);
                }
            }
            Pick::From(start) => {
                self.check::<T>(start + skip, out.len());
                let (mut index, mut rest) = (start + skip, out);
                while !rest.is_empty() {
                    let (first, step, steps) = self.stretch(index, rest.len());
                    let at = |steps: usize| load(first.wrapping_offset(steps as isize * step));
                    let len = match steps {
                        Steps::Even(len) => {
                            rest[..len].iter_mut().zip(0..).for_each(|(out, i)| *out = at(i));
                            len
                        }
                        Steps::Listed(places) => {
                            rest.iter_mut().zip(places).for_each(|(out, &i)| *out = at(i.into()));
                            places.len()
                        }
                    };
                    (index, rest) = (index + len, &mut rest[len..]);
                }
            }
        }
    }

    /// Up to `most` elements from `index` on, which exist, that lie whole steps from one address.
    #[inline(always)]
    fn stretch(&self, index: usize, most: usize) -> (*const u8, isize, Steps<'a>) {
        match (self.step(), self.kept) {
            (Some(step), _) if self.is_even() => (self.element(index), step, Steps::Even(most)),
            (_, Some(kept)) if self.columns == 1 => {
                let (first, places) = kept.rest_of_stretch(index);
                let (origin, end) = self.chunk(first + usize::from(places[0]));
                let places = &places[..most.min(places.len())];
                let places = &places[..places.partition_point(|&i| first + usize::from(i) < end)];
                let first = origin.wrapping_offset(first as isize * self.row_stride);
                (first, self.row_stride, Steps::Listed(places))
            }
            (Some(step), None) => {
                let in_chunk = self.chunk(index / self.columns).1 * self.columns - index;
                (self.element(index), step, Steps::Even(most.min(in_chunk)))
            }
            _ => {
                let in_row = self.columns - index % self.columns;
                (self.element(index), self.column_stride, Steps::Even(most.min(in_row)))
            }
        }
    }
}

/// How many steps from an address some elements lie: 0, 1 and so on, or as listed.
enum Steps<'a> {
    Even(usize),
    Listed(&'a [u16]),
}

/// Which elements of an array to read, counted in row-major order.
#[derive(Clone, Copy)]
pub(crate) enum Pick<'a> {
    From(usize),
    At(&'a [usize]),
}
