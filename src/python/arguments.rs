//! Arguments as Rust values. Only exact built-in types and plain NumPy arrays are read, since
//! reading any other could run Python code. The rest raise [`NotPlain`], for Python to convert.

use numpy::{
    PyArray1, PyArrayDescrMethods, PyReadonlyArray1, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};

use crate::{
    Array, Average, Binning, Criterion, Dtype, Label, Method, Number, Options, PosLabel, Strategy,
    Threads, Weighting,
};

pyo3::create_exception!(rocauc._core, NotPlain, PyTypeError, "An argument needs converting.");

pub(super) fn not_plain() -> PyErr {
    NotPlain::new_err(())
}

/// Integers that stand for values too fine for any dtype: rank `r` is about `values[r]`.
#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Ranks {
    ranks: Py<PyUntypedArray>,
    values: Py<PyArray1<f64>>,
}

#[pymethods]
impl Ranks {
    #[new]
    fn new(ranks: Py<PyUntypedArray>, values: Py<PyArray1<f64>>) -> Self {
        Self { ranks, values }
    }
}

/// A plain NumPy array, or [`Ranks`], read in place.
pub(super) struct Buffer<'py> {
    array: Bound<'py, PyUntypedArray>,
    view: Array<'py>,
    rank_values: Option<PyReadonlyArray1<'py, f64>>,
}

impl<'py> FromPyObject<'_, 'py> for Buffer<'py> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Some(buffer) = Self::plain(&value) {
            return Ok(buffer);
        }
        let ranked = value.cast_exact::<Ranks>().map_err(|_| not_plain())?;
        let (py, Ranks { ranks, values }) = (value.py(), ranked.get());
        let buffer = Self::plain(ranks.bind(py)).ok_or_else(not_plain)?;
        Ok(Self { rank_values: Some(values.bind(py).extract()?), ..buffer })
    }
}

impl<'py> Buffer<'py> {
    fn plain(value: &Bound<'py, PyAny>) -> Option<Self> {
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
        Some(Self { array: array.clone(), view, rank_values: None })
    }

    pub(super) fn view(&self) -> Array<'_> {
        let values = self.rank_values.as_ref().and_then(|values| values.as_slice().ok());
        values.map_or(self.view, |values| self.view.ranks_of(values))
    }

    pub(super) fn len(&self) -> usize {
        self.array.len()
    }

    pub(super) fn is_vector(&self) -> bool {
        self.array.ndim() == 1
    }
}

/// The labels and scores of a call, and how many values that is.
pub(super) fn views<'a>(y_true: &'a Buffer, y_score: &'a Buffer) -> (Array<'a>, Array<'a>, usize) {
    (y_true.view(), y_score.view(), y_true.len().max(y_score.len()))
}

pub(super) fn options<'a>(
    sample_weight: Option<&'a Buffer>,
    pos_label: Option<Number>,
    threads: Threads,
) -> Options<'a> {
    let pos_label = pos_label.map_or(PosLabel::Unstated, PosLabel::Stated);
    Options { pos_label, sample_weight: sample_weight.map(Buffer::view), threads }
}

impl FromPyObject<'_, '_> for Number {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(float) = value.cast_exact::<PyFloat>() {
            return Ok(float.value().into());
        }
        if !(value.is_exact_instance_of::<PyInt>() || value.is_exact_instance_of::<PyBool>()) {
            return Err(not_plain());
        }
        let small = value.extract::<i64>().map(Self::from);
        small.or_else(|_| value.extract().map(Self::Int)).map_err(|_| not_plain())
    }
}

impl FromPyObject<'_, '_> for Label {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match value.cast::<PyString>() {
            Ok(text) => Ok(Self::Text(text.to_str()?.into())),
            Err(_) => value.extract().map(Self::Number),
        }
    }
}

/// A `bool` or a count, of that very type.
pub(super) struct Plain<T>(pub(super) T);

impl FromPyObject<'_, '_> for Plain<bool> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        value.cast_exact::<PyBool>().map(|flag| Self(flag.is_true())).map_err(|_| not_plain())
    }
}

impl FromPyObject<'_, '_> for Plain<usize> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let count = value.cast_exact::<PyInt>().ok().and_then(|count| count.extract().ok());
        count.map(Self).ok_or_else(not_plain)
    }
}

impl FromPyObject<'_, '_> for Threads {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let count = value.extract().map(|Plain(count)| Self::Count(count));
        count.or_else(|_| named(&value, &[("all", Self::All)]))
    }
}

pub(super) fn named<T: Copy>(value: &Bound<PyAny>, choices: &[(&str, T)]) -> PyResult<T> {
    let text = value.cast::<PyString>().ok().and_then(|text| text.to_str().ok());
    let found = choices.iter().find(|(name, _)| Some(*name) == text);
    found.map(|(_, choice)| *choice).ok_or_else(not_plain)
}

macro_rules! by_name {
    ($($kind:ty { $($name:literal: $variant:ident),* })*) => {$(
        impl FromPyObject<'_, '_> for $kind {
            type Error = PyErr;

            fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
                named(&value, &[$(($name, Self::$variant)),*])
            }
        }
    )*};
}
by_name! {
    Average { "macro": Macro, "micro": Micro, "samples": Samples, "weighted": Weighted }
    Binning { "quantile": Quantile, "uniform": Uniform }
    Criterion { "youden": Youden, "f1": F1 }
    Method { "robust": Robust, "logit": Logit, "delong": DeLong, "bootstrap": Bootstrap }
    Strategy { "ovr": OneVsRest, "ovo": OneVsOne }
    Weighting { "rows": Rows, "uniform": Uniform, "positives": Positives, "pairs": Pairs }
}
