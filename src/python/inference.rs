//! Intervals and tests.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::arguments::{Arguments, keywords};
use super::buffers::Buffer;
use super::detach::detached;
use super::inputs::{ClassOptions, Design, Inputs, RowOptions, TableInputs};
use super::metrics::Keys;
use super::results::{Object, fields, of_each};
use super::roc::Roc;
use crate::internal::{Mean, MeanSpread, Resamples, buffer, same_lengths};
use crate::{
    Answer, Comparison, GroupIntervals, Interval, ManyComparison, Number, Rate, Study, Warning,
    Weighting,
};

keywords! {
    /// The inputs of `compare`.
    struct TwoModels<'py> {
        y_true: Buffer<'py>,
        score_a: Buffer<'py>,
        score_b: Buffer<'py>,
    }

    /// The inputs of `compare`, when it is against a fixed AUC.
    struct ModelAndValue<'py> {
        y_true: Buffer<'py>,
        score_a: Buffer<'py>,
        score_b: Number,
    }
}

/// Reads a call's inputs, of whichever kind it has, with its options and its design.
fn with_design<'py, I: FromPyObjectOwned<'py, Error = PyErr>>(
    arguments: Arguments<'_, 'py>,
) -> PyResult<(I, RowOptions<'py>, Design<'py>)> {
    Ok((arguments.extract()?, arguments.extract()?, arguments.extract()?))
}

#[pyfunction]
pub(super) fn interval(arguments: Arguments) -> PyResult<Answer<Interval>> {
    let (inputs, options, design) = with_design::<Inputs>(arguments)?;
    let ((y_true, y_score, values), options, study) =
        (inputs.views(), options.view(), design.view());
    Ok(detached(arguments.py(), values, || crate::interval(y_true, y_score, &options, &study))??)
}

#[pyfunction]
pub(super) fn multi_class_interval(arguments: Arguments) -> PyResult<Answer<Interval>> {
    let ((inputs, rows, design), classes) =
        (with_design::<Inputs>(arguments)?, arguments.extract::<ClassOptions>()?);
    let ((y_true, y_score, values), options, study) =
        (inputs.views(), classes.view(&rows), design.view());
    Ok(detached(arguments.py(), values, || {
        crate::multi_class_interval(y_true, y_score, &options, &study)
    })??)
}

#[pyfunction]
pub(super) fn compare(arguments: Arguments) -> PyResult<Answer<Comparison>> {
    let (TwoModels { y_true, score_a, score_b }, options, design) = with_design(arguments)?;
    let ([y_true, a, b], values) = ([&y_true, &score_a, &score_b].map(Buffer::view), score_a.len());
    let (options, study) = (options.view(), design.view());
    Ok(detached(arguments.py(), values, || crate::compare(y_true, a, b, &options, &study))??)
}

#[pyfunction]
pub(super) fn compare_with_value(arguments: Arguments) -> PyResult<Answer<Comparison>> {
    let (ModelAndValue { y_true, score_a, score_b }, options, design) = with_design(arguments)?;
    let (y_true, a, options, study) =
        (y_true.view(), score_a.view(), options.view(), design.view());
    Ok(detached(arguments.py(), score_a.len(), || {
        crate::compare_with_value(y_true, a, score_b.to_f64(), &options, &study)
    })??)
}

#[pyfunction]
pub(super) fn compare_many(arguments: Arguments) -> PyResult<Answer<ManyComparison>> {
    let (TableInputs { y_true, y_score }, options, design) = with_design(arguments)?;
    let (y_true, options, study) = (y_true.view(), options.view(), design.view());
    Ok(y_score.with_table(|scores| {
        detached(arguments.py(), y_score.len(), || {
            crate::compare_many(y_true, scores, &options, &study)
        })
    })??)
}

#[pyfunction]
pub(super) fn group_intervals(arguments: Arguments) -> PyResult<Answer<GroupIntervals>> {
    let ((inputs, options, design), Keys { groups }) =
        (with_design::<Inputs>(arguments)?, arguments.extract()?);
    let ((y_true, y_score, values), options, study) =
        (inputs.views(), options.view(), design.view());
    Ok(groups.with_table(|keys| {
        detached(arguments.py(), values, || {
            crate::group_intervals(y_true, y_score, keys, &options, &study)
        })
    })??)
}

#[pyfunction]
pub(super) fn column_intervals(arguments: Arguments) -> PyResult<Answer<GroupIntervals>> {
    let (TableInputs { y_true, y_score }, options, design) = with_design(arguments)?;
    let (y_true, options, study) = (y_true.view(), options.view(), design.view());
    Ok(y_score.with_table(|scores| {
        detached(arguments.py(), y_score.len(), || {
            crate::column_intervals(y_true, scores, &options, &study)
        })
    })??)
}

/// Gives the interval of a mean over fixed groups. `spread` is one of the `mean_spreads` that
/// `group_intervals` gave. A stored result may lack them, and then has only independent groups.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "Python holds the groups as separate arrays")]
pub(super) fn mean_interval_over_rows(
    weighting: Weighting,
    auc: PyReadonlyArray1<f64>,
    positives: PyReadonlyArray1<f64>,
    negatives: PyReadonlyArray1<f64>,
    std_error: PyReadonlyArray1<f64>,
    sizes: PyReadonlyArray1<f64>,
    spread: Option<[f64; 3]>,
    level: f64,
) -> PyResult<Answer<Interval>> {
    let mean =
        Mean::new(weighting, [auc.as_slice()?, positives.as_slice()?, negatives.as_slice()?])?;
    let (errors, sizes) = (std_error.as_slice()?, sizes.as_slice()?.as_chunks().0);
    same_lengths([auc.as_slice()?.len(), errors.len(), sizes.len()].into_iter())?;
    let spread = match spread {
        Some([variance, per_freedom, per_rare_case]) => {
            MeanSpread { variance, per_freedom, per_rare_case }
        }
        None => mean.spread_of_independent(errors, sizes, |_| [0.0; 2]),
    };
    Ok(mean.interval_over_rows(errors, spread, level)?)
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
    design: Design,
) -> PyResult<Answer<Comparison>> {
    let (rows, study) = (roc_a.0.table().len() + roc_b.0.table().len(), design.view());
    Ok(detached(py, rows, || crate::compare_unpaired(&roc_a.0, &roc_b.0, &study))??)
}

/// The interval of a rate, from the `counts` tp, fp, tn and fn.
#[pyfunction]
pub(super) fn rate_interval(
    rate: Rate,
    counts: [f64; 4],
    design: Design,
) -> PyResult<Answer<Interval>> {
    Ok(rate.interval(counts, &design.view())?)
}

/// The resamples of a curve. Python takes the readings, since the core runs none of its code.
#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Bootstrap {
    roc: Py<Roc>,
    study: Study<'static>,
    resamples: Resamples,
}

#[pymethods]
impl Bootstrap {
    #[new]
    fn new(py: Python, roc: Py<Roc>, design: Design) -> PyResult<Self> {
        let (study, curve) = (design.without_ids(), &roc.get().0);
        let resamples =
            detached(py, curve.table().len(), || Resamples::new(curve, &study, false))??;
        Ok(Self { roc, study, resamples })
    }

    fn draw(&self, py: Python, index: usize) -> PyResult<Roc> {
        let roc = &self.roc.get().0;
        Ok(Roc(detached(py, roc.table().len(), || {
            self.resamples.curve(roc, index, &mut Default::default())
        })??))
    }

    /// Gives the bounds of each element of a reading. `estimates` are the elements on the curve itself.
    /// `values` has the first element on all resamples, then the second, and so on.
    fn summarize<'py>(
        &self,
        py: Python<'py>,
        estimates: PyReadonlyArray1<f64>,
        values: PyReadonlyArray1<f64>,
    ) -> PyResult<Answer<Object<'py>>> {
        let (mut intervals, mut warnings) = (Vec::new(), Vec::new());
        let values = values.as_slice()?.chunks(self.study.resamples);
        for (values, &estimate) in values.zip(estimates.as_slice()?) {
            let mut values = buffer::collect(values.iter().copied())?;
            let answer = self.study.summarize(&self.roc.get().0, estimate, &mut values)?;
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
