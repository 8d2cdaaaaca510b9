//! Python keyword arguments as Rust options.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};

use crate::{Average, Error, Number, Strategy, Threads};

pub(super) fn repr(value: &Bound<PyAny>) -> String {
    value.repr().map_or_else(|_| "?".into(), |text| text.to_string())
}

pub(super) fn bad_parameter(
    function: &'static str,
    name: &'static str,
    expected: &'static str,
    got: &Bound<PyAny>,
) -> PyErr {
    Error::Parameter { function, name, expected, got: repr(got) }.into()
}

/// A real number of any Python or NumPy type, exactly if it can be held so.
pub(super) fn number(value: &Bound<PyAny>) -> Option<Number> {
    if let Ok(float) = value.cast::<PyFloat>() {
        return Some(float.value().into());
    }
    let small = value.extract::<i64>().map(Number::from);
    let whole = small.or_else(|_| value.extract().map(Number::Int));
    let is_text = || value.is_instance_of::<PyString>();
    whole.ok().or_else(|| value.extract::<f64>().ok().filter(|_| !is_text()).map(Number::from))
}

fn text<'a>(value: &'a Bound<PyAny>) -> Option<&'a str> {
    value.cast::<PyString>().ok()?.to_str().ok()
}

/// The entry of `choices` that a string names.
pub(super) fn choice<T: Copy>(value: &Bound<PyAny>, choices: &[(&str, T)]) -> Option<T> {
    let text = text(value)?;
    choices.iter().find(|(name, _)| *name == text).map(|(_, choice)| *choice)
}

pub(super) fn average(value: &Bound<PyAny>, function: &'static str) -> PyResult<Average> {
    use Average::{Macro, Micro, Samples, Weighted};
    let named = choice(
        value,
        &[("macro", Macro), ("micro", Micro), ("samples", Samples), ("weighted", Weighted)],
    );
    let expected = "a str among {'macro', 'micro', 'samples', 'weighted'} or None";
    named
        .or(value.is_none().then_some(Average::None))
        .ok_or_else(|| bad_parameter(function, "average", expected, value))
}

pub(super) fn strategy(value: &Bound<PyAny>) -> Option<Strategy> {
    choice(value, &[("ovr", Strategy::OneVsRest), ("ovo", Strategy::OneVsOne)])
}

/// As `choice`, for the options that scikit-learn does not have.
pub(super) fn named<T: Copy>(
    value: &Bound<PyAny>,
    name: &str,
    choices: &[(&str, T)],
) -> PyResult<T> {
    choice(value, choices).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("'{name}'")).collect();
        refusal(name, &format!("one of {}", names.join(", ")), value)
    })
}

fn refusal(name: &str, expected: &str, got: &Bound<PyAny>) -> PyErr {
    PyValueError::new_err(format!("{name} must be {expected}. Got {}.", repr(got)))
}

pub(super) fn real(value: &Bound<PyAny>, name: &str) -> PyResult<Number> {
    number(value).ok_or_else(|| refusal(name, "a number", value))
}

/// One too large for `usize` saturates, to be refused by whichever limit it breaks.
pub(super) fn count(value: &Bound<PyAny>, name: &str) -> PyResult<usize> {
    let is_huge = || value.is_instance_of::<PyInt>() && value.gt(0).unwrap_or(false);
    let count = value.extract().ok().or_else(|| is_huge().then_some(usize::MAX));
    count
        .filter(|_| !value.is_instance_of::<PyBool>())
        .ok_or_else(|| refusal(name, "an integer that is not negative", value))
}

pub(super) fn threads(value: &Bound<PyAny>) -> PyResult<Threads> {
    choice(value, &[("all", Threads::All)])
        .or_else(|| count(value, "threads").ok().map(Threads::Count))
        .ok_or_else(|| refusal("threads", "an integer that is not negative, or 'all'", value))
}
