//! Errors and warnings as plain reports, from which Python makes the exceptions and the advice.

use numpy::{IntoPyArray, PyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyMemoryError};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::results::list;
use crate::internal::{Printer, buffer, lonely_stratum};
use crate::{Answer, Error, Number};

pyo3::create_exception!(rocauc._core, Refused, PyException, "Its argument is a `Refusal`.");

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Refusal {
    pub(super) error: Error,
    /// An accumulator's positive label, which the batch does not tell.
    pub(super) pos_label: Option<String>,
    /// The column that is at fault, if it is one of many. Python names it.
    #[pyo3(get)]
    pub(super) column: Option<usize>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::InColumn { column, cause } => Self { column: Some(column), ..(*cause).into() },
            error => Self { error, pos_label: None, column: None },
        }
    }
}

impl From<Refusal> for PyErr {
    fn from(refusal: Refusal) -> Self {
        match refusal.error {
            Error::OutOfMemory => PyMemoryError::new_err(refusal.error.to_string()),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
            _ => Refused::new_err(refusal),
        }
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Refusal::from(error).into()
    }
}

#[pymethods]
impl Refusal {
    /// A name for the errors that Python gives a class or advice of their own.
    #[getter]
    fn kind(&self) -> &'static str {
        match self.error {
            Error::ClassCount => "class_count",
            Error::Empty { .. } => "empty",
            Error::Infinite { .. } => "infinite",
            Error::LabelColumns { .. } => "label_columns",
            Error::LabelFormat(_) => "label_format",
            Error::LabelsIncomplete => "labels_incomplete",
            Error::LabelsUnordered => "labels_unordered",
            Error::Nan { .. } => "nan",
            Error::NotMatrix => "not_matrix",
            Error::NotMonotonic(_) => "not_monotonic",
            Error::NotProbabilities => "not_probabilities",
            Error::NotVector { .. } => "not_vector",
            Error::Parameter { .. } => "parameter",
            Error::PosLabelAbsent { .. }
            | Error::PosLabelNeeded { .. }
            | Error::ThirdLabel { has_pos_label: false, .. } => "pos_label",
            Error::ScoreShape(_) => "score_shape",
            Error::StrategyNeeded | Error::NotBinary { .. } => "not_binary",
            Error::ThirdLabel { .. } => "third_label",
            Error::UnaveragedOneVsOne => "unaveraged_one_vs_one",
            Error::WeightsSumToZero => "weights_sum_to_zero",
            Error::WeightsUnexplained => "weights_unexplained",
            _ => "other",
        }
    }

    /// The name of the argument that is not finite.
    #[getter]
    fn argument(&self) -> Option<String> {
        let (Error::Nan { input } | Error::Infinite { input, .. }) = self.error else {
            return None;
        };
        Some(input.to_string())
    }

    /// The shape that is not a vector's.
    #[getter]
    fn shape(&self) -> &[usize] {
        if let Error::NotVector { shape } = &self.error { shape } else { &[] }
    }

    /// The elements of `y_true` that the text quotes.
    #[getter]
    fn labels(&self) -> Vec<Number> {
        match &self.error {
            // An accumulator's are labels of any batch, and already the caller's own.
            Error::PosLabelNeeded { .. } if self.pos_label.is_some() => Vec::new(),
            Error::PosLabelAbsent { labels, .. } | Error::PosLabelNeeded { labels } => {
                labels.clone()
            }
            _ => Vec::new(),
        }
    }

    /// The x values that turn back.
    fn floats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let values = if let Error::NotMonotonic(values) = &self.error { &values[..] } else { &[] };
        Ok(buffer::collect(values.iter().copied())?.into_pyarray(py))
    }

    /// The refusal's text. Each argument that is given replaces what that method of [`Printer`] prints.
    #[pyo3(signature = (*, pos_label=None, label_array=None, label_items=None, floats=None, scores=None))]
    fn text(
        &self,
        pos_label: Option<&str>,
        label_array: Option<&str>,
        label_items: Option<&str>,
        floats: Option<&str>,
        scores: Option<&str>,
    ) -> String {
        let pos_label = pos_label.or(self.pos_label.as_deref());
        let quotes = Quotes { pos_label, label_array, label_items, floats, scores };
        match &self.error {
            Error::BadOption { name: "mask", expected, got } => {
                Error::BadOption { name: "where", expected: expected.clone(), got: got.clone() }
                    .describe(&quotes)
            }
            error => error.describe(&quotes),
        }
    }
}

struct Quotes<'a> {
    pos_label: Option<&'a str>,
    label_array: Option<&'a str>,
    label_items: Option<&'a str>,
    floats: Option<&'a str>,
    scores: Option<&'a str>,
}

struct PlainPrinter;
impl Printer for PlainPrinter {}

impl Printer for Quotes<'_> {
    fn pos_label(&self, label: Number) -> String {
        self.pos_label.map_or_else(|| PlainPrinter.pos_label(label), String::from)
    }

    fn label_array(&self, labels: &[Number]) -> String {
        self.label_array.map_or_else(|| PlainPrinter.label_array(labels), String::from)
    }

    fn label_items(&self, labels: &[Number]) -> String {
        self.label_items.map_or_else(|| PlainPrinter.label_items(labels), String::from)
    }

    fn floats(&self, values: &[f64]) -> String {
        self.floats.map_or_else(|| PlainPrinter.floats(values), String::from)
    }

    fn scores(&self) -> String {
        self.scores.map_or_else(|| PlainPrinter.scores(), String::from)
    }
}

/// A value that comes with warnings.
#[pyclass(frozen, get_all, module = "rocauc._core")]
pub(super) struct Warned {
    value: Py<PyAny>,
    warnings: Py<PyList>,
}

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Warning(crate::Warning);

#[pymethods]
impl Warning {
    #[getter]
    fn kind(&self) -> &'static str {
        use crate::Warning::{OneClass, OneClassColumn, OneClassRow, RecallWithoutPositives};
        match self.0 {
            OneClass | OneClassColumn { .. } | OneClassRow { .. } => "one_class",
            RecallWithoutPositives => "recall_without_positives",
            _ => "other",
        }
    }

    /// The warning's text, without the column or row, which Python names as the caller does.
    #[getter]
    fn text(&self) -> String {
        if self.kind() == "one_class" { crate::Warning::OneClass } else { self.0 }.to_string()
    }

    /// The id of a stratum that has one cluster.
    #[getter]
    fn stratum(&self) -> Option<Number> {
        if let crate::Warning::LonelyStratum { id } = self.0 { Some(id) } else { None }
    }

    /// The text, with that stratum shown as `name`.
    #[staticmethod]
    fn of_stratum(name: &str) -> String {
        lonely_stratum(name)
    }

    #[getter]
    fn column(&self) -> Option<usize> {
        if let crate::Warning::OneClassColumn { column } = self.0 { Some(column) } else { None }
    }

    #[getter]
    fn row(&self) -> Option<usize> {
        if let crate::Warning::OneClassRow { row } = self.0 { Some(row) } else { None }
    }
}

/// An answer becomes its value alone, or a [`Warned`] if it has warnings.
impl<'py, T: IntoPyObject<'py>> IntoPyObject<'py> for Answer<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let value = self.value.into_bound_py_any(py)?;
        if self.warnings.is_empty() {
            return Ok(value);
        }
        let warnings = list(py, self.warnings.into_iter().map(Warning))?.unbind();
        Warned { value: value.unbind(), warnings }.into_bound_py_any(py)
    }
}
