//! Python objects as [`Array`]s. A plain NumPy array is read in place; anything else goes through
//! `rocauc._inputs` first.

use numpy::{
    IntoPyArray, PyArray1, PyArrayDescrMethods, PyReadonlyArray1, PyUntypedArray,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use pyo3::{IntoPyObjectExt, intern};

use super::options::{bad_parameter, number};
use crate::base::buffer;
use crate::{Array, Dtype, Number, Values};

/// Label codes start here, so that none can pass for -1, 0 or 1, which mean something as labels.
pub(super) const FIRST_CODE: usize = 2;

/// What an argument holds. Each names the function of `rocauc._inputs` that converts it.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// Anything that sorts. Strings become codes.
    Labels,
    /// Numbers whose order matters. Those finer than `f64` become ranks.
    Scores,
    /// Scores whose values matter too.
    Thresholds,
    /// Scores that will meet others, so that no rounding at all is safe.
    ExactScores,
    /// Numbers that may be rounded to `f64`.
    Amounts,
}

pub(super) struct Input<'py> {
    pub(super) array: Bound<'py, PyUntypedArray>,
    view: Array<'py>,
    /// The labels that codes stand for.
    pub(super) classes: Option<Bound<'py, PyAny>>,
    pub(super) rank_values: Option<PyReadonlyArray1<'py, f64>>,
}

pub(super) fn inputs_module(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import(intern!(py, "rocauc._inputs"))
}

impl<'py> Input<'py> {
    /// `function` and `name` say whose argument this is, should it be refused.
    pub(super) fn new(
        value: &Bound<'py, PyAny>,
        role: Role,
        function: &'static str,
        name: &'static str,
    ) -> PyResult<Self> {
        // Subclasses are not plain: a masked array's mask matters.
        if let Some(input) = value.cast_exact().ok().and_then(Self::plain) {
            return Ok(input);
        }
        let module = inputs_module(value.py())?;
        if !module.call_method1("is_array_like", (value,))?.is_truthy()? {
            let is_optional = matches!(name, "sample_weight" | "labels");
            let expected = if is_optional { "an array-like or None" } else { "an array-like" };
            return Err(bad_parameter(function, name, expected, value));
        }
        let converter = match role {
            Role::Labels => "labels",
            Role::Scores => "scores",
            Role::Thresholds => "thresholds",
            Role::ExactScores => "exact_scores",
            Role::Amounts => "amounts",
        };
        Self::converted(&module.call_method1(converter, (value, name))?, role)
    }

    pub(super) fn optional(
        value: Option<&Bound<'py, PyAny>>,
        role: Role,
        function: &'static str,
        name: &'static str,
    ) -> PyResult<Option<Self>> {
        value.map(|value| Self::new(value, role, function, name)).transpose()
    }

    /// From a converter's result: an array, and what its elements stand for if not themselves.
    fn converted(result: &Bound<'py, PyAny>, role: Role) -> PyResult<Self> {
        let (array, meanings): (Bound<PyUntypedArray>, Option<Bound<PyAny>>) = result.extract()?;
        let mut input =
            Self::plain(&array).ok_or_else(|| PyValueError::new_err("unreadable array"))?;
        match (role, meanings) {
            (Role::Scores, Some(values)) => input.rank_values = Some(values.extract()?),
            (_, classes) => input.classes = classes,
        }
        Ok(input)
    }

    fn plain(array: &Bound<'py, PyUntypedArray>) -> Option<Self> {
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
        // SAFETY: this is NumPy's own description of the array, taken in one go, and the `Input`
        // holds the array for as long as `view` lends this out. That keeps the memory alive short
        // of `resize(refcheck=False)` or `__setstate__`, which are as unsafe for NumPy's own
        // views. For writes by other threads, see `from_raw_parts`.
        let view = unsafe {
            let data = (*numpy::npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data;
            Array::from_raw_parts(data.cast_const().cast(), dtype, axis(0)?, axis(1))
        };
        Some(Self { array: array.clone(), view, classes: None, rank_values: None })
    }

    pub(super) fn view(&self) -> Array<'_> {
        let values = self.rank_values.as_ref().and_then(|values| values.as_slice().ok());
        values.map_or(self.view, |values| self.view.ranks_of(values))
    }

    pub(super) fn len(&self) -> usize {
        self.array.len()
    }

    /// What stands for `label` in this array. NaN, which equals nothing, if it cannot occur.
    pub(super) fn code_of(&self, label: &Bound<'py, PyAny>) -> PyResult<Number> {
        let code = match &self.classes {
            Some(classes) => {
                number(&inputs_module(label.py())?.call_method1("code_of", (classes, label))?)
            }
            None => number(label),
        };
        Ok(code.unwrap_or(Number::Float(f64::NAN)))
    }

    /// The caller's own values for some elements of this array, as a NumPy array.
    pub(super) fn decode(&self, elements: impl IntoPyObject<'py>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.array.py();
        inputs_module(py)?.call_method1(
            "decode",
            (elements.into_bound_py_any(py)?, self.array.dtype(), &self.classes),
        )
    }

    /// Gives two arrays of labels the same codes, unless both are plain numbers.
    pub(super) fn share_codes(&mut self, other: &mut Self) -> PyResult<()> {
        if self.classes.is_some() || other.classes.is_some() {
            let both = ((&self.array, &self.classes), (&other.array, &other.classes));
            let shared = inputs_module(self.array.py())?.call_method1("share_codes", both)?;
            *self = Self::converted(&shared.get_item(0)?, Role::Labels)?;
            *other = Self::converted(&shared.get_item(1)?, Role::Labels)?;
        }
        Ok(())
    }
}

impl<'py> IntoPyObject<'py> for Number {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Self::Int(value) => value.into_bound_py_any(py),
            Self::Float(value) => value.into_bound_py_any(py),
        }
    }
}

impl<'py> IntoPyObject<'py> for Values {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(match self {
            Self::Float(values) => values.into_pyarray(py).into_any(),
            Self::Int(values) => values.into_pyarray(py).into_any(),
            Self::UInt(values) => values.into_pyarray(py).into_any(),
        })
    }
}

/// Unlike `PyArray1::from_slice`, this reports a failed allocation.
pub(super) fn copied<'py>(py: Python<'py>, values: &[f64]) -> PyResult<Bound<'py, PyArray1<f64>>> {
    Ok(buffer::collect(values.iter().copied())?.into_pyarray(py))
}

/// Unlike `PyBytes::new`, this reports a failed allocation.
pub(super) fn bytes<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, data.len(), |out| {
        out.copy_from_slice(data);
        Ok(())
    })
}
