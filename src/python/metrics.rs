//! `score`, `multi_class`, `by_group`, `by_column` and the scikit-learn drop-in.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::arguments::{Arguments, Plain, keywords, named};
use super::buffers::{Buffer, Buffers};
use super::detach::detached;
use super::inputs::{ClassOptions, Inputs, RowOptions, TableInputs};
use crate::internal::check_max_fpr;
use crate::metrics::{self, CurveOptions, DetCurve, PrecisionRecallCurve, RocAucOptions, RocCurve};
use crate::{Answer, Average, Averaged, Error, Groups, Number, Options, PosLabel, Weighting};

keywords! {
    /// The keys of `by_group`.
    pub(super) struct Keys<'py> {
        groups: Buffers<'py>,
    }

    /// The options of `roc_auc_score` that other calls lack.
    struct RocAucKeywords<'py> {
        labels: Option<Buffer<'py>>,
        average: Option<Average>,
        max_fpr: Option<Number>,
        multi_class: Bound<'py, PyAny>,
    }

    /// The options of `average_precision_score`, whose `pos_label` may not be `None`.
    struct PrecisionKeywords {
        average: Option<Average>,
        pos_label: Number,
    }

    /// The option of the drop-in's curves that other calls lack.
    struct CurveKeywords {
        drop_intermediate: Plain<bool>,
    }

    /// The points of a curve, for `auc`.
    struct Coordinates<'py> {
        x: Buffer<'py>,
        y: Buffer<'py>,
    }
}

#[pyfunction]
pub(super) fn score(arguments: Arguments) -> PyResult<Answer<f64>> {
    let (inputs, options): (Inputs, RowOptions) = (arguments.extract()?, arguments.extract()?);
    let ((y_true, y_score, values), options) = (inputs.views(), options.view());
    Ok(detached(arguments.py(), values, || crate::score(y_true, y_score, &options))??)
}

/// The short way in for a small `score`. It gives `None` unless the arguments are plain and there is
/// nothing to report, and Python then calls [`score`].
#[pyfunction]
pub(super) fn plain_score(
    y_true: &Bound<PyAny>,
    y_score: &Bound<PyAny>,
    pos_label: &Bound<PyAny>,
    threads: &Bound<PyAny>,
) -> PyResult<Option<f64>> {
    let (py, Some(y_true), Some(y_score)) =
        (y_true.py(), Buffer::plain(y_true), Buffer::plain(y_score))
    else {
        return Ok(None);
    };
    let (Ok(pos_label), Ok(threads)) = (pos_label.extract::<Option<Number>>(), threads.extract())
    else {
        return Ok(None);
    };
    let pos_label = pos_label.map_or(PosLabel::Unstated, PosLabel::Stated);
    let (inputs, options) =
        (Inputs { y_true, y_score }, Options { pos_label, threads, ..Options::default() });
    let (y_true, y_score, values) = inputs.views();
    let auc = detached(py, values, || crate::score(y_true, y_score, &options))?;
    Ok(auc.ok().filter(|auc| auc.warnings.is_empty()).map(|auc| auc.value))
}

#[pyfunction]
pub(super) fn multi_class(arguments: Arguments) -> PyResult<Answer<Averaged>> {
    let (inputs, rows, classes): (Inputs, RowOptions, ClassOptions) =
        (arguments.extract()?, arguments.extract()?, arguments.extract()?);
    let ((y_true, y_score, values), options) = (inputs.views(), classes.view(&rows));
    Ok(detached(arguments.py(), values, || crate::multi_class(y_true, y_score, &options))??)
}

#[pyfunction]
pub(super) fn by_group(arguments: Arguments) -> PyResult<Groups> {
    let (inputs, options, Keys { groups }): (Inputs, RowOptions, _) =
        (arguments.extract()?, arguments.extract()?, arguments.extract()?);
    let ((y_true, y_score, values), options) = (inputs.views(), options.view());
    Ok(groups.with_table(|keys| {
        detached(arguments.py(), values, || crate::by_group(y_true, y_score, keys, &options))
    })??)
}

#[pyfunction]
pub(super) fn by_column(arguments: Arguments) -> PyResult<Groups> {
    let (TableInputs { y_true, y_score }, options): (_, RowOptions) =
        (arguments.extract()?, arguments.extract()?);
    let (y_true, options) = (y_true.view(), options.view());
    Ok(y_score.with_table(|scores| {
        detached(arguments.py(), y_score.len(), || crate::by_column(y_true, scores, &options))
    })??)
}

#[pyfunction]
pub(super) fn group_mean(
    weighting: Weighting,
    auc: PyReadonlyArray1<f64>,
    positives: PyReadonlyArray1<f64>,
    negatives: PyReadonlyArray1<f64>,
) -> PyResult<Answer<f64>> {
    // These are the user's own arrays, so the GIL stays while they are borrowed as slices.
    Ok(weighting.mean(auc.as_slice()?, positives.as_slice()?, negatives.as_slice()?)?)
}

#[pyfunction]
pub(super) fn roc_auc_score(arguments: Arguments) -> PyResult<Answer<Averaged>> {
    let (inputs, rows, own): (Inputs, RowOptions, RocAucKeywords) =
        (arguments.extract()?, arguments.extract()?, arguments.extract()?);
    let ((y_true, y_score, values), Options { sample_weight, threads, .. }) =
        (inputs.views(), rows.view());
    let options = RocAucOptions {
        average: own.average.unwrap_or(Average::None),
        sample_weight,
        max_fpr: own.max_fpr,
        multi_class: named(&own.multi_class, &[("raise", None)])
            .or_else(|_| own.multi_class.extract().map(Some))?,
        labels: own.labels.as_ref().map(Buffer::view),
        threads,
    };
    Ok(detached(arguments.py(), values, || metrics::roc_auc_score(y_true, y_score, &options))??)
}

/// What `max_fpr` must be, if `rate` is not that.
#[pyfunction]
pub(super) fn expected_of_max_fpr(rate: Number) -> Option<&'static str> {
    let Err(Error::Parameter { expected, .. }) = check_max_fpr(rate) else { return None };
    Some(expected)
}

#[pyfunction]
pub(super) fn average_precision_score(arguments: Arguments) -> PyResult<Answer<Averaged>> {
    let (inputs, rows, own): (Inputs, RowOptions, PrecisionKeywords) =
        (arguments.extract()?, arguments.extract()?, arguments.extract()?);
    let ((y_true, y_score, values), average) =
        (inputs.views(), own.average.unwrap_or(Average::None));
    let options = Options { pos_label: own.pos_label.into(), ..rows.view() };
    Ok(detached(arguments.py(), values, || {
        metrics::average_precision_score(y_true, y_score, average, &options)
    })??)
}

/// Binds the curves of the drop-in, which all take the same arguments.
macro_rules! curves {
    ($($name:ident -> $curve:ty),*) => {$(
        #[pyfunction]
        pub(super) fn $name(arguments: Arguments) -> PyResult<Answer<$curve>> {
            let (inputs, rows, own): (Inputs, RowOptions, CurveKeywords) =
                (arguments.extract()?, arguments.extract()?, arguments.extract()?);
            let (y_true, y_score, values) = inputs.views();
            let options = CurveOptions {
                pos_label: rows.pos_label,
                sample_weight: rows.view().sample_weight,
                drop_intermediate: Some(own.drop_intermediate.0),
                threads: rows.threads,
            };
            Ok(detached(arguments.py(), values, || metrics::$name(y_true, y_score, &options))??)
        }
    )*};
}
curves!(roc_curve -> RocCurve, det_curve -> DetCurve, precision_recall_curve -> PrecisionRecallCurve);

#[pyfunction]
pub(super) fn auc(arguments: Arguments) -> PyResult<f64> {
    let Coordinates { x, y } = arguments.extract()?;
    let (x, y, values) = (x.view(), y.view(), x.len().max(y.len()));
    Ok(detached(arguments.py(), values, || metrics::auc(x, y))??)
}
