//! Arrays as Rust views. Only plain NumPy arrays are read, alone or in the wrappers here. Anything
//! else raises `NotPlain`, for Python to convert.

use numpy::{
    PyArray1, PyArrayDescrMethods, PyReadonlyArray1, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use super::arguments::{List, not_plain};
use crate::internal::{Chunks, buffer};
use crate::{Array, Dtype, Table};

/// A converted argument that is more than one plain array.
#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Column {
    /// Arrays of one layout, whose rows follow each other.
    chunks: Vec<Py<PyUntypedArray>>,
    /// If the one chunk holds ranks of values that are too fine for any dtype, the nearest float of each.
    rank_values: Option<Py<PyArray1<f64>>>,
}

#[pymethods]
impl Column {
    #[new]
    fn new(chunks: List<Py<PyUntypedArray>>, rank_values: Option<Py<PyArray1<f64>>>) -> Self {
        Self { chunks: chunks.0, rank_values }
    }
}

/// The converted columns of a table, each of which can be read as a [`Buffer`].
#[pyclass(frozen, name = "Table", module = "rocauc._core")]
pub(super) struct ColumnList(Vec<Py<PyAny>>);

#[pymethods]
impl ColumnList {
    #[new]
    fn new(columns: List<Py<PyAny>>) -> Self {
        Self(columns.0)
    }
}

/// A plain NumPy array or a [`Column`], read in place.
pub(super) struct Buffer<'py> {
    array: Bound<'py, PyUntypedArray>,
    view: Array<'py>,
    rank_values: Option<PyReadonlyArray1<'py, f64>>,
    /// Where all chunks lie, and what holds them. `view` is then the first.
    chunks: Option<(Chunks, Bound<'py, Column>)>,
    len: usize,
}

impl<'py> FromPyObject<'_, 'py> for Buffer<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Some(buffer) = Self::plain(&value) {
            return Ok(buffer);
        }
        let (py, column) = (value.py(), value.cast_exact::<Column>().map_err(|_| not_plain())?);
        let Column { chunks, rank_values: Some(values) } = column.get() else {
            return Self::chunked(&column);
        };
        let ranks = chunks.first().and_then(|ranks| Self::plain(ranks.bind(py)));
        Ok(Self { rank_values: Some(values.bind(py).extract()?), ..ranks.ok_or_else(not_plain)? })
    }
}

impl<'py> Buffer<'py> {
    /// Views an `ndarray` of one or two axes, in a native numeric dtype. Gives `None` for anything else.
    pub(super) fn plain(value: &Bound<'py, PyAny>) -> Option<Self> {
        // Subclasses are not plain: a masked array's mask matters.
        let array = value.cast_exact::<PyUntypedArray>().ok()?;
        let descr = array.dtype();
        if !matches!(array.ndim(), 1 | 2) || descr.is_native_byteorder() == Some(false) {
            return None;
        }
        // By NumPy's own type codes, since other packages' types borrow its kinds.
        let dtype = match (descr.char(), descr.itemsize()) {
            (b'?', 1) => Dtype::Bool,
            (b'b', 1) => Dtype::I8,
            (b'h', 2) => Dtype::I16,
            (b'i' | b'l', 4) => Dtype::I32,
            (b'l' | b'q', 8) => Dtype::I64,
            (b'B', 1) => Dtype::U8,
            (b'H', 2) => Dtype::U16,
            (b'I' | b'L', 4) => Dtype::U32,
            (b'L' | b'Q', 8) => Dtype::U64,
            (b'e', 2) => Dtype::F16,
            (b'f', 4) => Dtype::F32,
            (b'd', 8) => Dtype::F64,
            _ => return None,
        };
        let axis = |axis: usize| Some((*array.shape().get(axis)?, array.strides()[axis]));
        // SAFETY: this is NumPy's own description of the array, taken in one go, and the `Buffer`
        // holds the array for as long as `view` lends this out. That keeps the memory alive short
        // of `resize(refcheck=False)` or `__setstate__`, which are as unsafe for NumPy's own
        // views. For writes by other threads, see `from_raw_parts`.
        let view = unsafe {
            let data = (*numpy::npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data;
            Array::from_raw_parts(data.cast_const().cast(), dtype, axis(0)?, axis(1))
        };
        Some(Self { array: array.clone(), view, rank_values: None, chunks: None, len: array.len() })
    }

    fn chunked(chunked: &Bound<'py, Column>) -> PyResult<Self> {
        let parts = chunked.get().chunks.iter().map(|part| Self::plain(part.bind(chunked.py())));
        let mut parts = buffer::try_collect(parts.map(|part| part.ok_or_else(not_plain)))?;
        let views = buffer::collect(parts.iter().map(|part| part.view))?;
        let chunks = Array::chunks(&views)?.ok_or_else(not_plain)?;
        let len = parts.iter().map(Self::len).sum();
        Ok(Self { chunks: Some((chunks, chunked.clone())), len, ..parts.swap_remove(0) })
    }

    pub(super) fn view(&self) -> Array<'_> {
        if let Some((chunks, _)) = &self.chunks {
            // SAFETY: `chunked` made these of its parts, of which `view` is the first, and what
            // holds the parts is held here.
            return unsafe { self.view.in_chunks(chunks) };
        }
        let values = self.rank_values.as_ref().and_then(|values| values.as_slice().ok());
        values.map_or(self.view, |values| self.view.ranks_of(values))
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_vector(&self) -> bool {
        self.array.ndim() == 1
    }
}

/// The `where` of a call, which is a plain array of booleans.
pub(super) struct Mask<'py>(pub(super) Buffer<'py>);

impl<'py> FromPyObject<'_, 'py> for Mask<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let mask = Buffer::plain(&value).filter(|mask| mask.array.dtype().char() == b'?');
        mask.map(Self).ok_or_else(not_plain)
    }
}

/// A [`Buffer`], or a [`ColumnList`] of them.
pub(super) struct Buffers<'py> {
    arrays: Vec<Buffer<'py>>,
    are_columns: bool,
}

impl<'py> FromPyObject<'_, 'py> for Buffers<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let Ok(columns) = value.cast_exact::<ColumnList>() else {
            return Ok(Self { arrays: vec![value.extract()?], are_columns: false });
        };
        let columns = columns.get().0.iter().map(|column| column.extract(value.py()));
        Ok(Self { arrays: buffer::try_collect(columns)?, are_columns: true })
    }
}

impl Buffers<'_> {
    pub(super) fn len(&self) -> usize {
        self.arrays.iter().map(Buffer::len).sum()
    }

    /// Lends `work` these arrays as the crate's table.
    pub(super) fn with_table<T>(&self, work: impl FnOnce(Table) -> PyResult<T>) -> PyResult<T> {
        let views = buffer::collect(self.arrays.iter().map(Buffer::view))?;
        work(if self.are_columns { Table::Columns(&views) } else { Table::Matrix(views[0]) })
    }
}
