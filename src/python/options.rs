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

/// A count that may be absurd: one too large for `usize` is still refused by the limit it breaks.
pub(super) fn count(value: &Bound<PyAny>, name: &str) -> PyResult<usize> {
    match number(value) {
        _ if value.is_instance_of::<PyBool>() => None,
        Some(Number::Int(count)) => Some(count.clamp(0, usize::MAX as i128) as usize),
        _ if value.is_instance_of::<PyInt>() => Some(if value.lt(0)? { 0 } else { usize::MAX }),
        _ => None,
    }
    .ok_or_else(|| {
        PyValueError::new_err(format!("{name} must be an integer, not {}.", repr(value)))
    })
}

pub(super) fn threads(value: &Bound<PyAny>) -> PyResult<Threads> {
    if let Some(all) = choice(value, &[("all", Threads::All)]) {
        return Ok(all);
    }
    match count(value, "threads") {
        Ok(count) if count > 0 || value.eq(0)? => Ok(Threads::Count(count)),
        _ => Err(PyValueError::new_err(format!(
            "threads must be a count that is not negative, or \"all\", not {}.",
            repr(value)
        ))),
    }
}
