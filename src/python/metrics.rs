//! `score`, `multi_class`, `by_group`, `by_column` and the scikit-learn drop-in.
#![expect(clippy::too_many_arguments, reason = "each is one of Python's keywords")]

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::arguments::{Plain, named};
use super::buffers::{Buffer, Buffers, Mask, options, views};
use super::detach::detached;
use crate::internal::check_max_fpr;
use crate::metrics::{self, CurveOptions, DetCurve, PrecisionRecallCurve, RocAucOptions, RocCurve};
use crate::{
    Answer, Average, Averaged, Error, Groups, MultiClassOptions, Number, Strategy, Threads,
    Weighting,
};

#[pyfunction]
pub(super) fn score(
    py: Python,
    y_true: Buffer,
    y_score: Buffer,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    pos_label: Option<Number>,
    threads: Threads,
) -> PyResult<Answer<f64>> {
    let (y_true, y_score, values) = views(&y_true, &y_score);
    let options = options(sample_weight.as_ref(), r#where.as_ref(), pos_label, threads);
    Ok(detached(py, values, || crate::score(y_true, y_score, &options))??)
}

#[pyfunction]
pub(super) fn multi_class(
    py: Python,
    y_true: Buffer,
    y_score: Buffer,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    labels: Option<Buffer>,
    average: Option<Average>,
    strategy: Strategy,
    threads: Threads,
    class_count: Option<Plain<usize>>,
    from_logits: Plain<bool>,
    require_probabilities: Plain<bool>,
) -> PyResult<Answer<Averaged>> {
    let (y_true, y_score, values) = views(&y_true, &y_score);
    let options = MultiClassOptions {
        class_count: class_count.map(|count| count.0),
        strategy,
        average: average.unwrap_or(Average::None),
        labels: labels.as_ref().map(Buffer::view),
        sample_weight: sample_weight.as_ref().map(Buffer::view),
        mask: r#where.as_ref().map(Mask::view),
        from_logits: from_logits.0,
        require_probabilities: require_probabilities.0,
        threads,
    };
    Ok(detached(py, values, || crate::multi_class(y_true, y_score, &options))??)
}

#[pyfunction]
pub(super) fn by_group(
    py: Python,
    y_true: Buffer,
    y_score: Buffer,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    groups: Buffers,
    pos_label: Option<Number>,
    threads: Threads,
) -> PyResult<Groups> {
    let (y_true, y_score, values) = views(&y_true, &y_score);
    let options = options(sample_weight.as_ref(), r#where.as_ref(), pos_label, threads);
    Ok(groups.with_table(|keys| {
        detached(py, values, || crate::by_group(y_true, y_score, keys, &options))
    })??)
}

#[pyfunction]
pub(super) fn by_column(
    py: Python,
    y_true: Buffer,
    y_score: Buffers,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    pos_label: Option<Number>,
    threads: Threads,
) -> PyResult<Groups> {
    let (y_true, values) = (y_true.view(), y_score.len());
    let options = options(sample_weight.as_ref(), r#where.as_ref(), pos_label, threads);
    Ok(y_score.with_table(|scores| {
        detached(py, values, || crate::by_column(y_true, scores, &options))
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
pub(super) fn roc_auc_score(
    py: Python,
    y_true: Buffer,
    y_score: Buffer,
    sample_weight: Option<Buffer>,
    labels: Option<Buffer>,
    average: Option<Average>,
    max_fpr: Option<Number>,
    multi_class: Bound<PyAny>,
    threads: Threads,
) -> PyResult<Answer<Averaged>> {
    let (y_true, y_score, values) = views(&y_true, &y_score);
    let options = RocAucOptions {
        average: average.unwrap_or(Average::None),
        sample_weight: sample_weight.as_ref().map(Buffer::view),
        max_fpr,
        multi_class: named(&multi_class, &[("raise", None)])
            .or_else(|_| multi_class.extract().map(Some))?,
        labels: labels.as_ref().map(Buffer::view),
        threads,
    };
    Ok(detached(py, values, || metrics::roc_auc_score(y_true, y_score, &options))??)
}

/// What `max_fpr` must be, if `rate` is not that.
#[pyfunction]
pub(super) fn expected_of_max_fpr(rate: Number) -> Option<&'static str> {
    let Err(Error::Parameter { expected, .. }) = check_max_fpr(rate) else { return None };
    Some(expected)
}

#[pyfunction]
pub(super) fn average_precision_score(
    py: Python,
    y_true: Buffer,
    y_score: Buffer,
    sample_weight: Option<Buffer>,
    average: Option<Average>,
    pos_label: Number,
    threads: Threads,
) -> PyResult<Answer<Averaged>> {
    let ((y_true, y_score, values), average) =
        (views(&y_true, &y_score), average.unwrap_or(Average::None));
    let options = options(sample_weight.as_ref(), None, Some(pos_label), threads);
    Ok(detached(py, values, || {
        metrics::average_precision_score(y_true, y_score, average, &options)
    })??)
}

/// Binds a curve of the drop-in. They take the same arguments.
macro_rules! curves {
    ($($name:ident -> $curve:ty),*) => {$(
        #[pyfunction]
        pub(super) fn $name(
            py: Python,
            y_true: Buffer,
            y_score: Buffer,
            sample_weight: Option<Buffer>,
            pos_label: Option<Number>,
            drop_intermediate: Plain<bool>,
            threads: Threads,
        ) -> PyResult<Answer<$curve>> {
            let (y_true, y_score, values) = views(&y_true, &y_score);
            let sample_weight = sample_weight.as_ref().map(Buffer::view);
            let drop_intermediate = Some(drop_intermediate.0);
            let options = CurveOptions { pos_label, sample_weight, drop_intermediate, threads };
            Ok(detached(py, values, || metrics::$name(y_true, y_score, &options))??)
        }
    )*};
}
curves!(roc_curve -> RocCurve, det_curve -> DetCurve, precision_recall_curve -> PrecisionRecallCurve);

#[pyfunction]
pub(super) fn auc(py: Python, x: Buffer, y: Buffer) -> PyResult<f64> {
    let (x, y, values) = views(&x, &y);
    Ok(detached(py, values, || metrics::auc(x, y))??)
}
