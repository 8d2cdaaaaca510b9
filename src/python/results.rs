//! Results as Python objects. A struct becomes a dict of its fields.

use numpy::{Element, IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};
use pyo3::{IntoPyObjectExt, ffi};

use crate::metrics::{DetCurve, PrecisionRecallCurve, RocCurve};
use crate::{
    Averaged, Comparison, GroupIntervals, Groups, Interval, Label, ManyComparison, Number, Pair,
    Values,
};

pub(super) type Object<'py> = Bound<'py, PyAny>;

/// Makes a dict with these names as its keys.
macro_rules! fields {
    ($py:expr, $($name:ident: $value:expr),* $(,)?) => {{
        let dict = pyo3::types::PyDict::new($py);
        $(dict.set_item(pyo3::intern!($py, stringify!($name)), $value)?;)*
        Ok(dict.into_any())
    }};
}
pub(super) use fields;

macro_rules! into_python {
    ($($kind:ty: |$value:ident, $py:ident| $body:expr;)*) => {$(
        impl<'py> IntoPyObject<'py> for $kind {
            type Target = PyAny;
            type Output = Object<'py>;
            type Error = PyErr;

            fn into_pyobject(self, $py: Python<'py>) -> PyResult<Object<'py>> {
                let $value = self;
                $body
            }
        }
    )*};
}

into_python! {
    Number: |number, py| match number {
        Number::Int(value) => value.into_bound_py_any(py),
        Number::Float(value) => value.into_bound_py_any(py),
    };
    Label: |label, py| match label {
        Label::Number(number) => number.into_pyobject(py),
        Label::Text(text) => PyString::from_bytes(py, text.as_bytes()).map(Bound::into_any),
    };
    Values: |values, py| Ok(match values {
        Values::Float(values) => array(py, values),
        Values::Int(values) => array(py, values),
        Values::UInt(values) => array(py, values),
    });
    Averaged: |averaged, py| match averaged {
        Averaged::One(value) => value.into_bound_py_any(py),
        Averaged::PerClass(values) => Ok(array(py, values)),
        Averaged::PerPair(values) => {
            let side = values.len().isqrt();
            Ok(values.into_pyarray(py).reshape([side, side])?.into_any())
        }
    };
    RocCurve: |curve, py| fields!(py,
        fpr: array(py, curve.fpr),
        tpr: array(py, curve.tpr),
        thresholds: array(py, curve.thresholds),
    );
    PrecisionRecallCurve: |curve, py| fields!(py,
        precision: array(py, curve.precision),
        recall: array(py, curve.recall),
        thresholds: curve.thresholds,
    );
    Groups: |groups, py| fields!(py,
        keys: [groups.groups].into_iter().chain(groups.subgroups).collect::<Vec<_>>(),
        auc: array(py, groups.auc),
        positives: array(py, groups.positives),
        negatives: array(py, groups.negatives),
    );
    Interval: |interval, py| fields!(py,
        estimate: interval.estimate,
        low: interval.low,
        high: interval.high,
        std_error: interval.std_error,
        level: interval.level,
    );
    Comparison: |test, py| fields!(py,
        auc_a: test.auc_a,
        auc_b: test.auc_b,
        difference: test.difference,
        low: test.low,
        high: test.high,
        std_error: test.std_error,
        statistic: test.statistic,
        p_value: test.p_value,
    );
    DetCurve: |curve, py| fields!(py,
        fpr: array(py, curve.fpr),
        fnr: array(py, curve.fnr),
        thresholds: array(py, curve.thresholds),
    );
    GroupIntervals: |found, py| fields!(py,
        std_error: of_each(py, &found.intervals, |each| each.std_error)?,
        low: of_each(py, &found.intervals, |each| each.low)?,
        high: of_each(py, &found.intervals, |each| each.high)?,
        sizes: array(py, found.sizes.into_flattened()),
        mean_spreads: found.mean_spreads.iter()
            .map(|each| (each.variance, each.per_freedom, each.per_rare_case))
            .collect::<Vec<_>>(),
        groups: found.groups,
    );
    ManyComparison: |test, py| fields!(py,
        auc: array(py, test.auc),
        covariance: array(py, test.covariance),
        statistic: test.statistic,
        p_value: test.p_value,
        pairs: pairs(py, &test.pairs)?,
    );
}

fn pairs<'py>(py: Python<'py>, pairs: &[Pair]) -> PyResult<Object<'py>> {
    fields!(py,
        a: of_each(py, pairs, |pair| pair.models[0])?,
        b: of_each(py, pairs, |pair| pair.models[1])?,
        difference: of_each(py, pairs, |pair| pair.comparison.difference)?,
        low: of_each(py, pairs, |pair| pair.comparison.low)?,
        high: of_each(py, pairs, |pair| pair.comparison.high)?,
        p_value: of_each(py, pairs, |pair| pair.comparison.p_value)?,
        p_holm: of_each(py, pairs, |pair| pair.p_holm)?,
    )
}

pub(super) fn array<T: Element>(py: Python<'_>, values: Vec<T>) -> Object<'_> {
    values.into_pyarray(py).into_any()
}

/// Makes a list of any length. PyO3's own conversion of a `Vec` panics if memory runs out.
pub(super) fn list<'py>(
    py: Python<'py>,
    items: impl IntoIterator<Item: IntoPyObject<'py>>,
) -> PyResult<Bound<'py, PyList>> {
    let list = PyList::empty(py);
    items.into_iter().try_for_each(|item| list.append(item)).map(|()| list)
}

/// Makes a NumPy array of one field of each item.
pub(super) fn of_each<'py, T, U: Element>(
    py: Python<'py>,
    items: &[T],
    field: impl Fn(&T) -> U,
) -> PyResult<Object<'py>> {
    Ok(array(py, crate::internal::buffer::collect(items.iter().map(field))?))
}

/// Makes a `bytes`, and lets Ctrl-C in while it copies. PyO3's own constructors all copy or clear the whole in one go.
pub(super) fn bytes<'py>(py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    /// Copying this much to fresh memory takes some hundredths of a second.
    const STRETCH: usize = 1 << 24;
    // SAFETY: given no source, CPython makes a `bytes` of this length for its caller to fill, or
    // raises. The stretches cover that length exactly. No Python code has a reference to the object
    // before it is full, and if a handler raises it is dropped unread.
    unsafe {
        let made = ffi::PyBytes_FromStringAndSize(std::ptr::null(), data.len().cast_signed());
        let bytes = Bound::from_owned_ptr_or_err(py, made)?.cast_into_unchecked();
        let out = ffi::PyBytes_AsString(made).cast::<u8>();
        for (start, part) in (0..).step_by(STRETCH).zip(data.chunks(STRETCH)) {
            debug_assert!(start + part.len() <= data.len());
            out.add(start).copy_from_nonoverlapping(part.as_ptr(), part.len());
            py.check_signals()?;
        }
        Ok(bytes)
    }
}
