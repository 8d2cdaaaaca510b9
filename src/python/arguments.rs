//! Options as Rust values. Only exact built-in types are read, since reading any other could run
//! Python code. The rest raise [`NotPlain`], for Python to convert.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};

use crate::internal::buffer;
use crate::{
    Alternative, Average, Binning, Criterion, Label, Method, Number, Rate, Strategy, Threads,
    Weighting, WeightsAre,
};

pyo3::create_exception!(rocauc._core, NotPlain, PyTypeError, "An argument needs converting.");

pub(super) fn not_plain() -> PyErr {
    NotPlain::new_err(())
}

/// All the arguments of a call by their Python names, from which a binding reads its [`keywords`].
pub(super) type Arguments<'a, 'py> = &'a Bound<'py, PyDict>;

/// Declares a struct that is read from a call's [`Arguments`], each field from the argument of its name.
/// A field that has a default may be absent, since not every call that uses the struct has it.
macro_rules! keywords {
    ($(
        $(#[$about:meta])*
        $visible:vis struct $name:ident $(<$py:lifetime>)? {
            $($(#[$doc:meta])* $field:ident $(as $key:literal)?: $kind:ty $(= $default:expr)?,)*
        }
    )*) => {$(
        $(#[$about])*
        $visible struct $name $(<$py>)? {
            $($(#[$doc])* $visible $field: $kind,)*
        }

        impl<'py> FromPyObject<'_, 'py> for $name $(<$py>)? {
            type Error = PyErr;

            fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
                let arguments = value.cast::<pyo3::types::PyDict>()?;
                Ok(Self {$($field: {
                    let key = pyo3::intern!(value.py(), [$($key,)? stringify!($field)][0]);
                    match arguments.get_item(key)? {
                        Some(given) => given.extract()?,
                        None => $crate::python::arguments::keywords!(@absent key $($default)?),
                    }
                },)*})
            }
        }
    )*};
    (@absent $key:ident $default:expr) => { $default };
    (@absent $key:ident) => { return Err(pyo3::exceptions::PyKeyError::new_err($key.to_string())) };
}
pub(super) use keywords;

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

/// The items of a `list` of any length. PyO3's own extraction of a `Vec` aborts if memory runs out.
pub(super) struct List<T>(pub(super) Vec<T>);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for List<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let items = value.cast::<PyList>()?.iter();
        buffer::try_collect(items.map(|item| item.extract().map_err(Into::into))).map(Self)
    }
}

impl<T> std::ops::Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// A `bool` or a count that is of exactly that Python type, and no subclass or look-alike.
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

/// The choice that a string names. Any other value is left for Python to refuse.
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
    Alternative { "two-sided": TwoSided, "greater": Greater, "less": Less }
    Rate { "tpr": Tpr, "fpr": Fpr, "specificity": Specificity, "precision": Precision, "npv": Npv }
    WeightsAre { "counts": Counts, "sampling": Sampling }
    Average { "macro": Macro, "micro": Micro, "samples": Samples, "weighted": Weighted }
    Binning { "quantile": Quantile, "uniform": Uniform }
    Criterion { "youden": Youden, "f1": F1 }
    Method { "robust": Robust, "logit": Logit, "delong": DeLong, "bootstrap": Bootstrap, "percentile": Bootstrap, "wilson": Wilson }
    Strategy { "ovr": OneVsRest, "ovo": OneVsOne }
    Weighting { "rows": Rows, "uniform": Uniform, "positives": Positives, "pairs": Pairs }
}
