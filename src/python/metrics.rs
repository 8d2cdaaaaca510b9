//! `score`, `multi_class` and the scikit-learn drop-in.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::arrays::{Input, Role};
use super::call::{Call, Common, detached};
use super::options::{self, bad_parameter, number};
use crate::metrics::{self, CurveOptions, RocAucOptions};
use crate::{Averaged, Error, MultiClassOptions, Options, Values};

type Object<'py> = Bound<'py, PyAny>;
type Floats<'py> = Bound<'py, PyArray1<f64>>;

impl<'py> IntoPyObject<'py> for Averaged {
    type Target = PyAny;
    type Output = Object<'py>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Object<'py>> {
        match self {
            Self::One(value) => value.into_bound_py_any(py),
            Self::PerClass(values) => Ok(values.into_pyarray(py).into_any()),
            Self::PerPair(values) => {
                let side = values.len().isqrt();
                Ok(values.into_pyarray(py).reshape([side, side])?.into_any())
            }
        }
    }
}

#[pyfunction]
pub(super) fn score<'py>(common: Common<'py>, pos_label: Object<'py>) -> PyResult<f64> {
    let call = Call::new("score", common, Role::Scores)?.with_pos_label(pos_label);
    call.answer(|y_true, y_score, options| crate::score(y_true, y_score, &options))
}

/// The `labels` argument, in the same codes as `y_true`.
fn column_labels<'py>(
    call: &mut Call<'py>,
    labels: Option<Object<'py>>,
    function: &'static str,
) -> PyResult<Option<Input<'py>>> {
    let mut labels = Input::optional(labels.as_ref(), Role::Labels, function, "labels")?;
    labels.iter_mut().try_for_each(|labels| call.labels.share_codes(labels))?;
    Ok(labels)
}

#[pyfunction]
pub(super) fn multi_class<'py>(
    common: Common<'py>,
    class_count: Option<Object<'py>>,
    strategy: Object<'py>,
    average: Object<'py>,
    labels: Option<Object<'py>>,
    require_probabilities: bool,
) -> PyResult<Averaged> {
    const NAME: &str = "multi_class";
    let average = options::average(&average, "roc_auc_score")?;
    let strategy = options::strategy(&strategy)
        .ok_or_else(|| bad_parameter(NAME, "strategy", "a str among {'ovo', 'ovr'}", &strategy))?;
    let mut call = Call::new(NAME, common, Role::Scores)?;
    let class_count = class_count.map(|count| options::count(&count, "class_count")).transpose()?;
    let labels = column_labels(&mut call, labels, NAME)?;
    let labels = labels.as_ref().map(Input::view);
    call.answer(|y_true, y_score, Options { sample_weight, threads, .. }| {
        let options = MultiClassOptions {
            class_count,
            strategy,
            average,
            labels,
            sample_weight,
            require_probabilities,
            threads,
        };
        crate::multi_class(y_true, y_score, &options)
    })
}

#[pyfunction]
pub(super) fn roc_auc_score<'py>(
    common: Common<'py>,
    average: Object<'py>,
    max_fpr: Option<Object<'py>>,
    multi_class: Object<'py>,
    labels: Option<Object<'py>>,
) -> PyResult<Averaged> {
    const NAME: &str = "roc_auc_score";
    let average = options::average(&average, NAME)?;
    // Checked here as well, to come before the next option and to quote the caller's own object.
    let rate = |given: Object| {
        let rate = number(&given).unwrap_or(f64::NAN.into());
        match RocAucOptions::check_max_fpr(rate) {
            Err(Error::Parameter { name, expected, .. }) => {
                Err(bad_parameter(NAME, name, expected, &given))
            }
            _ => Ok(rate),
        }
    };
    let max_fpr = max_fpr.map(rate).transpose()?;
    let multi_class = options::choice(&multi_class, &[("raise", None)])
        .or_else(|| options::strategy(&multi_class).map(Some))
        .ok_or_else(|| {
            bad_parameter(NAME, "multi_class", "a str among {'ovo', 'ovr', 'raise'}", &multi_class)
        })?;
    let mut call = Call::new(NAME, common, Role::Scores)?;
    let labels = column_labels(&mut call, labels, NAME)?;
    let labels = labels.as_ref().map(Input::view);
    call.answer(|y_true, y_score, Options { sample_weight, threads, .. }| {
        let options =
            RocAucOptions { average, sample_weight, max_fpr, multi_class, labels, threads };
        metrics::roc_auc_score(y_true, y_score, &options)
    })
}

fn is_label(value: &Object) -> bool {
    value.is_instance_of::<PyString>() || number(value).is_some()
}

#[pyfunction]
pub(super) fn average_precision_score<'py>(
    common: Common<'py>,
    average: Object<'py>,
    pos_label: Object<'py>,
) -> PyResult<Averaged> {
    const NAME: &str = "average_precision_score";
    let average = options::average(&average, NAME)?;
    if !is_label(&pos_label) {
        let expected = "an instance of 'float', an instance of 'str' or an instance of 'bool' or an instance of 'numpy.bool'";
        return Err(bad_parameter(NAME, "pos_label", expected, &pos_label));
    }
    let call = Call::new(NAME, common, Role::Scores)?.with_pos_label(pos_label);
    call.answer(|y_true, y_score, options| {
        metrics::average_precision_score(y_true, y_score, average, &options)
    })
}

/// A curve's call, and what turns its common options into the curve's own.
fn curve_call<'py>(
    function: &'static str,
    common: Common<'py>,
    pos_label: Object<'py>,
    drop_intermediate: Object<'py>,
) -> PyResult<(Call<'py>, impl Fn(Options) -> CurveOptions + Send + use<>)> {
    let is_given = !pos_label.is_none();
    if is_given && !is_label(&pos_label) {
        let expected = "an instance of 'float', an instance of 'str', an instance of 'bool' or an instance of 'numpy.bool' or None";
        return Err(bad_parameter(function, "pos_label", expected, &pos_label));
    }
    let drop_intermediate = Some(drop_intermediate.extract().map_err(|_| {
        bad_parameter(
            function,
            "drop_intermediate",
            "an instance of 'bool' or an instance of 'numpy.bool'",
            &drop_intermediate,
        )
    })?);
    let call = Call::new(function, common, Role::Scores)?.with_pos_label(pos_label);
    fn typed<F: Fn(Options) -> CurveOptions>(convert: F) -> F {
        convert
    }
    Ok((
        call,
        typed(move |Options { pos_label, sample_weight, threads }| CurveOptions {
            pos_label: is_given.then_some(pos_label),
            sample_weight,
            drop_intermediate,
            threads,
        }),
    ))
}

#[pyfunction]
pub(super) fn roc_curve<'py>(
    common: Common<'py>,
    pos_label: Object<'py>,
    drop_intermediate: Object<'py>,
) -> PyResult<(Floats<'py>, Floats<'py>, Floats<'py>)> {
    let (call, for_curve) = curve_call("roc_curve", common, pos_label, drop_intermediate)?;
    let curve = call.answer(move |y_true, y_score, options| {
        metrics::roc_curve(y_true, y_score, &for_curve(options))
    })?;
    Ok([curve.fpr, curve.tpr, curve.thresholds].map(|values| values.into_pyarray(call.py())).into())
}

#[pyfunction]
pub(super) fn precision_recall_curve<'py>(
    common: Common<'py>,
    pos_label: Object<'py>,
    drop_intermediate: Object<'py>,
) -> PyResult<(Floats<'py>, Floats<'py>, Object<'py>)> {
    let (call, for_curve) =
        curve_call("precision_recall_curve", common, pos_label, drop_intermediate)?;
    let curve = call.answer(move |y_true, y_score, options| {
        metrics::precision_recall_curve(y_true, y_score, &for_curve(options))
    })?;
    let py = call.py();
    let thresholds = match (&call.scores.rank_values, curve.thresholds) {
        (Some(values), ranks @ Values::Int(_)) => values.as_any().get_item(ranks)?,
        (_, thresholds) => call.scores.decode(thresholds)?,
    };
    Ok((curve.precision.into_pyarray(py), curve.recall.into_pyarray(py), thresholds))
}

#[pyfunction]
pub(super) fn auc(x: Object, y: Object) -> PyResult<f64> {
    let (x, y) =
        (Input::new(&x, Role::Amounts, "auc", "x")?, Input::new(&y, Role::Amounts, "auc", "y")?);
    let (x_view, y_view) = (x.view(), y.view());
    detached(x.array.py(), x.len(), || metrics::auc(x_view, y_view))?.map_err(|error| {
        super::errors::Quoted { curve_x: Some(&x), ..Default::default() }.raise(error)
    })
}
