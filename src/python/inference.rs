//! Intervals and tests.
#![expect(clippy::too_many_arguments, reason = "each is one of Python's keywords")]

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::arguments::{Plain, named, not_plain};
use super::buffers::{Buffer, Buffers, Mask, options, views};
use super::detach::detached;
use super::results::{Object, fields, of_each};
use super::roc::Roc;
use crate::internal::{Mean, MeanSpread, Resamples, buffer};
use crate::{
    Alternative, Answer, Average, Comparison, GroupIntervals, Interval, ManyComparison, Method,
    MultiClassOptions, Number, Options, Rate, Strategy, Study, Threads, Warning, Weighting,
    WeightsAre,
};

fn study<'a>(
    level: Number,
    weights_are: Option<WeightsAre>,
    cluster: &'a Option<Buffer>,
    strata: &'a Option<Buffer>,
) -> Study<'a> {
    let (cluster, strata) = (cluster.as_ref().map(Buffer::view), strata.as_ref().map(Buffer::view));
    Study { level: level.to_f64(), weights_are, cluster, strata, ..Study::default() }
}

fn test_method(method: &Bound<PyAny>) -> PyResult<Method> {
    named(method, &[("robust", Method::Robust), ("delong", Method::DeLong)])
}

#[pyfunction]
pub(super) fn interval(
    py: Python,
    y_true: Buffer,
    y_score: Buffer,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    cluster: Option<Buffer>,
    strata: Option<Buffer>,
    pos_label: Option<Number>,
    threads: Threads,
    level: Number,
    weights_are: Option<WeightsAre>,
    method: Bound<PyAny>,
) -> PyResult<Answer<Interval>> {
    let (y_true, y_score, values) = views(&y_true, &y_score);
    let methods =
        [("robust", Method::Robust), ("logit", Method::Logit), ("delong", Method::DeLong)];
    let options = options(sample_weight.as_ref(), r#where.as_ref(), pos_label, threads);
    let study =
        Study { method: named(&method, &methods)?, ..study(level, weights_are, &cluster, &strata) };
    Ok(detached(py, values, || crate::interval(y_true, y_score, &options, &study))??)
}

#[pyfunction]
pub(super) fn multi_class_interval(
    py: Python,
    y_true: Buffer,
    y_score: Buffer,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    cluster: Option<Buffer>,
    strata: Option<Buffer>,
    labels: Option<Buffer>,
    average: Option<Average>,
    strategy: Strategy,
    threads: Threads,
    level: Number,
    weights_are: Option<WeightsAre>,
    from_logits: Plain<bool>,
    require_probabilities: Plain<bool>,
) -> PyResult<Answer<Interval>> {
    let (y_true, y_score, values) = views(&y_true, &y_score);
    let Options { sample_weight, mask, .. } =
        options(sample_weight.as_ref(), r#where.as_ref(), None, threads);
    let options = MultiClassOptions {
        class_count: None,
        strategy,
        average: average.unwrap_or(Average::None),
        labels: labels.as_ref().map(Buffer::view),
        sample_weight,
        mask,
        from_logits: from_logits.0,
        require_probabilities: require_probabilities.0,
        threads,
    };
    let study = study(level, weights_are, &cluster, &strata);
    Ok(detached(py, values, || crate::multi_class_interval(y_true, y_score, &options, &study))??)
}

/// Tests `score_a` against `score_b`, or if that is `None` against the AUC `value`.
#[pyfunction]
pub(super) fn compare(
    py: Python,
    y_true: Buffer,
    score_a: Buffer,
    score_b: Option<Buffer>,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    cluster: Option<Buffer>,
    strata: Option<Buffer>,
    pos_label: Option<Number>,
    threads: Threads,
    level: Number,
    weights_are: Option<WeightsAre>,
    alternative: Alternative,
    margin: Number,
    method: Bound<PyAny>,
    value: Option<Number>,
) -> PyResult<Answer<Comparison>> {
    let (y_true, score_a, values) = views(&y_true, &score_a);
    let options = options(sample_weight.as_ref(), r#where.as_ref(), pos_label, threads);
    let (method, margin) = (test_method(&method)?, margin.to_f64());
    let study =
        Study { method, alternative, margin, ..study(level, weights_are, &cluster, &strata) };
    Ok(match (score_b.as_ref().map(Buffer::view), value.map(Number::to_f64)) {
        (Some(score_b), _) => {
            detached(py, values, || crate::compare(y_true, score_a, score_b, &options, &study))
        }
        (None, Some(value)) => detached(py, values, || {
            crate::compare_with_value(y_true, score_a, value, &options, &study)
        }),
        (None, None) => Err(not_plain()),
    }??)
}

#[pyfunction]
pub(super) fn compare_many(
    py: Python,
    y_true: Buffer,
    y_score: Buffers,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    cluster: Option<Buffer>,
    strata: Option<Buffer>,
    pos_label: Option<Number>,
    threads: Threads,
    level: Number,
    weights_are: Option<WeightsAre>,
    method: Bound<PyAny>,
) -> PyResult<Answer<ManyComparison>> {
    let (y_true, values) = (y_true.view(), y_score.len());
    let options = options(sample_weight.as_ref(), r#where.as_ref(), pos_label, threads);
    let study =
        Study { method: test_method(&method)?, ..study(level, weights_are, &cluster, &strata) };
    Ok(y_score.with_table(|scores| {
        detached(py, values, || crate::compare_many(y_true, scores, &options, &study))
    })??)
}

#[pyfunction]
pub(super) fn group_intervals(
    py: Python,
    y_true: Buffer,
    y_score: Buffer,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    cluster: Option<Buffer>,
    strata: Option<Buffer>,
    groups: Buffers,
    pos_label: Option<Number>,
    threads: Threads,
    level: Number,
    weights_are: Option<WeightsAre>,
) -> PyResult<Answer<GroupIntervals>> {
    let (y_true, y_score, values) = views(&y_true, &y_score);
    let options = options(sample_weight.as_ref(), r#where.as_ref(), pos_label, threads);
    let study = study(level, weights_are, &cluster, &strata);
    Ok(groups.with_table(|keys| {
        detached(py, values, || crate::group_intervals(y_true, y_score, keys, &options, &study))
    })??)
}

#[pyfunction]
pub(super) fn column_intervals(
    py: Python,
    y_true: Buffer,
    y_score: Buffers,
    sample_weight: Option<Buffer>,
    r#where: Option<Mask>,
    cluster: Option<Buffer>,
    strata: Option<Buffer>,
    pos_label: Option<Number>,
    threads: Threads,
    level: Number,
    weights_are: Option<WeightsAre>,
) -> PyResult<Answer<GroupIntervals>> {
    let (y_true, values) = (y_true.view(), y_score.len());
    let options = options(sample_weight.as_ref(), r#where.as_ref(), pos_label, threads);
    let study = study(level, weights_are, &cluster, &strata);
    Ok(y_score.with_table(|scores| {
        detached(py, values, || crate::column_intervals(y_true, scores, &options, &study))
    })??)
}

/// `joint` is one of the `joint_spreads` that `group_intervals` gave, if it gave any.
#[pyfunction]
pub(super) fn mean_interval_over_rows(
    weighting: Weighting,
    auc: PyReadonlyArray1<f64>,
    positives: PyReadonlyArray1<f64>,
    negatives: PyReadonlyArray1<f64>,
    std_error: PyReadonlyArray1<f64>,
    sizes: PyReadonlyArray1<f64>,
    joint: Option<[f64; 3]>,
    level: f64,
) -> PyResult<Answer<Interval>> {
    let mean =
        Mean::new(weighting, [auc.as_slice()?, positives.as_slice()?, negatives.as_slice()?])?;
    let joint = joint.map(|[variance, per_freedom, per_rare_case]| MeanSpread {
        variance,
        per_freedom,
        per_rare_case,
    });
    Ok(mean.interval_over_rows(
        std_error.as_slice()?,
        sizes.as_slice()?.as_chunks().0,
        joint,
        level,
    )?)
}

#[pyfunction]
pub(super) fn mean_interval_over_groups(
    weighting: Weighting,
    auc: PyReadonlyArray1<f64>,
    positives: PyReadonlyArray1<f64>,
    negatives: PyReadonlyArray1<f64>,
    is_weighted: bool,
    level: f64,
) -> PyResult<Answer<Interval>> {
    let mean =
        Mean::new(weighting, [auc.as_slice()?, positives.as_slice()?, negatives.as_slice()?])?;
    Ok(mean.interval_over_groups(is_weighted, level)?)
}

#[pyfunction]
pub(super) fn compare_unpaired(
    py: Python,
    roc_a: &Roc,
    roc_b: &Roc,
    level: f64,
    method: Method,
) -> PyResult<Answer<Comparison>> {
    let rows = roc_a.0.table().len() + roc_b.0.table().len();
    Ok(detached(py, rows, || {
        crate::compare_unpaired(&roc_a.0, &roc_b.0, &Study { level, method, ..Study::default() })
    })??)
}

/// From tp, fp, tn and fn.
#[pyfunction]
pub(super) fn rate_interval(
    rate: Rate,
    counts: [f64; 4],
    level: f64,
) -> PyResult<Answer<Interval>> {
    Ok(rate.interval(counts, level)?)
}

/// The resamples of a curve. Python takes the readings, since the core runs none of its code.
#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Bootstrap {
    roc: Py<Roc>,
    options: Study<'static>,
    resamples: Resamples,
}

#[pymethods]
impl Bootstrap {
    #[new]
    fn new(
        py: Python,
        roc: Py<Roc>,
        level: f64,
        method: Method,
        weights_are: Option<WeightsAre>,
        resamples: usize,
        seed: Option<u64>,
    ) -> PyResult<Self> {
        let (options, curve) = (
            Study { level, method, weights_are, resamples, seed, ..Default::default() },
            &roc.get().0,
        );
        let resamples =
            detached(py, curve.table().len(), || Resamples::new(curve, &options, false))??;
        Ok(Self { roc, options, resamples })
    }

    fn draw(&self, py: Python, index: usize) -> PyResult<Roc> {
        let roc = &self.roc.get().0;
        Ok(Roc(detached(py, roc.table().len(), || {
            self.resamples.curve(roc, index, &mut Default::default())
        })??))
    }

    /// `estimates` are the reading's elements on the curve itself.
    /// `values` has all resamples' readings of the first element, then of the second, and so on.
    fn summarize<'py>(
        &self,
        py: Python<'py>,
        estimates: PyReadonlyArray1<f64>,
        values: PyReadonlyArray1<f64>,
    ) -> PyResult<Answer<Object<'py>>> {
        let (mut intervals, mut warnings) = (Vec::new(), Vec::new());
        let values = values.as_slice()?.chunks(self.options.resamples);
        for (values, &estimate) in values.zip(estimates.as_slice()?) {
            let mut values = buffer::collect(values.iter().copied())?;
            let answer = self.options.summarize(&self.roc.get().0, estimate, &mut values)?;
            buffer::push(&mut intervals, answer.value)?;
            let is_idle = |warnings: &[Warning]| matches!(warnings, [] | [Warning::ZeroVariance]);
            // Part of an array may be constant by its nature, as the end of a curve is.
            if intervals.len() == 1
                || is_idle(&warnings) && answer.warnings != [Warning::ZeroVariance]
            {
                warnings = answer.warnings;
            }
            py.check_signals()?;
        }
        let value: PyResult<Object> = fields!(py,
            low: of_each(py, &intervals, |each| each.low)?,
            high: of_each(py, &intervals, |each| each.high)?,
            std_error: of_each(py, &intervals, |each| each.std_error)?,
        );
        Ok(Answer { value: value?, warnings })
    }
}
