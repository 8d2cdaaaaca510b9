//! Errors as exceptions, with advice in notes, and warnings as warnings.

use numpy::PyUntypedArrayMethods;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError};
use pyo3::prelude::*;

use super::arrays::{Input, copied};
use super::options::repr;
use crate::{Error, Number, Printer, Warning};

/// The arguments of a call, as far as a message may quote them.
#[derive(Clone, Copy, Default)]
pub(super) struct Quoted<'a, 'py> {
    pub(super) labels: Option<&'a Input<'py>>,
    pub(super) scores: Option<&'a Input<'py>>,
    pub(super) pos_label: Option<&'a Bound<'py, PyAny>>,
    pub(super) curve_x: Option<&'a Input<'py>>,
}

impl<'py> Quoted<'_, 'py> {
    fn decoded(&self, labels: &[Number]) -> Option<Bound<'py, PyAny>> {
        self.labels?.decode(labels.to_vec()).ok()
    }

    pub(super) fn raise(&self, error: Error) -> PyErr {
        let class = match error {
            Error::OutOfMemory => return PyMemoryError::new_err(error.to_string()),
            Error::Interrupted => return PyKeyboardInterrupt::new_err(()),
            Error::Parameter { .. } => "InvalidTypeError",
            Error::WeightsSumToZero => "ZeroWeightError",
            Error::UnaveragedOneVsOne => "UnavailableError",
            Error::LabelColumns { .. } => "ColumnError",
            _ => "ValueError",
        };
        Python::attach(|py| {
            let arguments = (error.describe(self), self.advice(&error), class);
            let built = py
                .import("rocauc._errors")
                .and_then(|module| module.call_method1("refusal", arguments));
            built.map_or_else(|failure| failure, PyErr::from_value)
        })
    }

    fn advice(&self, error: &Error) -> Option<&'static str> {
        let has_shape = |input: Option<&Input>, shape: &[usize]| {
            input.is_some_and(|input| input.array.shape() == shape)
        };
        Some(match error {
            Error::NotVector { shape } if shape[0] == 1 && shape[1] > 2 => {
                "This is one row. Flatten it with ravel()."
            }
            Error::NotVector { shape }
                if shape[1] == 2
                    && has_shape(self.scores, shape)
                    && !has_shape(self.labels, shape) =>
            {
                "For two classes, pass the positive class's column only: y_score[:, 1]."
            }
            Error::NotVector { shape } if has_shape(self.labels, shape) => {
                "For one-hot labels pass y_true.argmax(axis=1). For multilabel data use \
                 rocauc.metrics.roc_auc_score."
            }
            Error::StrategyNeeded => {
                "There are more than two labels or score columns. Use rocauc.multi_class, or give \
                 rocauc.metrics.roc_auc_score multi_class=\"ovr\" or \"ovo\"."
            }
            Error::NotProbabilities => {
                "For logits or half-precision probabilities, call rocauc.multi_class with \
                 require_probabilities=False."
            }
            Error::ClassCount => {
                "If a class is absent from this fold, pass the label of every column: \
                 labels=model.classes_."
            }
            Error::PosLabelAbsent { .. } | Error::PosLabelNeeded { .. } => {
                "Pass pos_label= with the label that a high score stands for, in the labels' own type."
            }
            Error::ScoreShape(shape) if shape.len() == 1 => {
                "Pass one column per class. rocauc.multi_class takes flat scores with class_count=."
            }
            Error::LabelFormat("continuous") => {
                "y_true holds fractions. Are y_true and y_score swapped?"
            }
            Error::Nan { .. } => "A missing value counts as NaN. Drop or fill those rows first.",
            Error::UnaveragedOneVsOne => "rocauc.multi_class gives the matrix of pairs.",
            _ => return None,
        })
    }
}

impl Printer for Quoted<'_, '_> {
    fn pos_label(&self, label: Number) -> String {
        self.pos_label.map_or_else(|| label.to_string(), ToString::to_string)
    }

    fn label_array(&self, labels: &[Number]) -> String {
        self.decoded(labels).map_or_else(|| format!("{labels:?}"), |array| array.to_string())
    }

    fn label_items(&self, labels: &[Number]) -> String {
        let list = self.decoded(labels).and_then(|array| array.call_method0("tolist").ok());
        let list = list.map_or_else(|| format!("{labels:?}"), |list| repr(&list));
        list.strip_prefix('[').and_then(|items| items.strip_suffix(']')).unwrap_or(&list).into()
    }

    fn floats(&self, values: &[f64]) -> String {
        match self.curve_x.and_then(|x| x.array.call_method0("ravel").ok()) {
            Some(as_given) => as_given.to_string(),
            None => Python::attach(|py| {
                copied(py, values).map_or_else(|_| "[...]".into(), |array| array.to_string())
            }),
        }
    }

    fn scores(&self) -> String {
        self.scores.map(|scores| scores.array.to_string()).unwrap_or_default()
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        Quoted::default().raise(error)
    }
}

pub(super) fn warn(py: Python, warnings: &[Warning]) -> PyResult<()> {
    for warning in warnings {
        let is_undefined = *warning != Warning::RecallWithoutPositives;
        py.import("rocauc._errors")?.call_method1("warn", (warning.to_string(), is_undefined))?;
    }
    Ok(())
}
