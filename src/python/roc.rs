//! The binding of `Roc`.

use numpy::{Element, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::{Arguments, named};
use super::detach::detached;
use super::inputs::{Design, Inputs, RowOptions};
use super::results::{Object, array, bytes, fields};
use crate::internal::{buffer, collect_paced};
use crate::{
    Answer, Binning, Criterion, Goal, Interval, Method, Number, OperatingPoint, RateRange,
};

/// From here on, `f64` does not hold every integer.
const EXACT_FLOAT_LIMIT: i128 = 1 << f64::MANTISSA_DIGITS;

/// A NumPy array of `len` items, made without the GIL.
fn column<T: Element + Send>(
    py: Python<'_>,
    len: usize,
    item: impl Fn(usize) -> T + Copy + Send,
) -> PyResult<Object<'_>> {
    let items = detached(py, len, move || collect_paced(len, item))??;
    py.check_signals()?;
    Ok(array(py, items))
}

/// Converts a count below 2^52 to an integer. A cast must allow for other floats too, and takes several times as long.
#[inline(always)]
fn whole_number(count: f64) -> i64 {
    const SHIFT: f64 = (EXACT_FLOAT_LIMIT / 2) as f64;
    ((count + SHIFT).to_bits() - SHIFT.to_bits()).cast_signed()
}

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Roc(pub(super) crate::Roc);

impl Roc {
    /// Runs `work`, which reads the whole curve.
    fn scan<T: Send>(&self, py: Python, work: impl FnOnce(&crate::Roc) -> T + Send) -> PyResult<T> {
        detached(py, self.0.table().len(), || work(&self.0))
    }

    /// A count as Python gets it: an integer, unless it is a sum of weights.
    fn count(&self, count: f64) -> Number {
        if self.0.is_weighted() { count.into() } else { (count as i64).into() }
    }

    fn counts<'py>(
        &self,
        py: Python<'py>,
        len: usize,
        item: impl Fn(usize) -> f64 + Copy + Send,
    ) -> PyResult<Object<'py>> {
        match self.0.is_weighted() {
            true => column(py, len, item),
            false => column(py, len, move |row| whole_number(item(row))),
        }
    }

    fn point<'py>(&self, py: Python<'py>, point: OperatingPoint) -> PyResult<Object<'py>> {
        fields!(py,
            threshold: point.threshold,
            tp: self.count(point.tp),
            fp: self.count(point.fp),
            tn: self.count(point.tn),
            fn: self.count(point.fn_),
            alerts: self.count(point.alerts),
            tpr: point.tpr,
            fpr: point.fpr,
            precision: point.precision,
        )
    }

    /// The table's thresholds as floats, or as integers if a float would round one. The first integer,
    /// which stands for infinity, then means nothing.
    fn thresholds<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (point, len) = (self.0.table_reader(), self.0.table().len());
        let whole =
            move |row| if let Number::Int(value) = point(row).threshold { value } else { 0 };
        // The scores are sorted, so those of greatest magnitude are at the ends.
        match (whole(len - 1), whole(1)) {
            (least, most) if most.max(-least) <= EXACT_FLOAT_LIMIT => {
                // Through `i64`, since converting an `i128` is a call.
                column(py, len, move |row| match point(row).threshold {
                    Number::Int(value) => value as i64 as f64,
                    Number::Float(value) => value,
                })
            }
            (..0, _) => column(py, len, move |row| whole(row) as i64),
            _ => column(py, len, move |row| whole(row) as u64),
        }
    }
}

#[pymethods]
impl Roc {
    #[new]
    fn new(py: Python, arguments: Arguments) -> PyResult<Self> {
        let (inputs, options): (Inputs, RowOptions) = (arguments.extract()?, arguments.extract()?);
        let ((y_true, y_score, values), options) = (inputs.views(), options.view());
        Ok(Self(detached(py, values, || crate::Roc::new(y_true, y_score, &options))??))
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        Ok(Self(detached(py, data.len() / size_of::<f64>(), || crate::Roc::from_bytes(data))??))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        bytes(py, &self.scan(py, crate::Roc::to_bytes)??)
    }

    #[getter]
    fn positives(&self) -> Number {
        self.count(self.0.positives())
    }

    #[getter]
    fn negatives(&self) -> Number {
        self.count(self.0.negatives())
    }

    fn auc(&self, py: Python) -> PyResult<f64> {
        self.scan(py, crate::Roc::auc)
    }

    fn gini(&self, py: Python) -> PyResult<f64> {
        self.scan(py, crate::Roc::gini)
    }

    fn ks(&self, py: Python) -> PyResult<f64> {
        self.scan(py, crate::Roc::ks)
    }

    fn average_precision(&self, py: Python) -> PyResult<f64> {
        self.scan(py, crate::Roc::average_precision)
    }

    fn table<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        // One closure for each column, so that its loop computes that field alone.
        let (point, len) = (self.0.table_reader(), self.0.table().len());
        fields!(py,
            threshold: self.thresholds(py)?,
            tp: self.counts(py, len, move |row| point(row).tp)?,
            fp: self.counts(py, len, move |row| point(row).fp)?,
            tn: self.counts(py, len, move |row| point(row).tn)?,
            fn: self.counts(py, len, move |row| point(row).fn_)?,
            alerts: self.counts(py, len, move |row| point(row).alerts)?,
            tpr: column(py, len, move |row| point(row).tpr)?,
            fpr: column(py, len, move |row| point(row).fpr)?,
            precision: column(py, len, move |row| point(row).precision)?,
        )
    }

    /// The rates of just those rows of the table that are needed to draw the curve.
    fn outline<'py>(
        &self,
        py: Python<'py>,
        tolerance: f64,
        in_tails: bool,
    ) -> PyResult<Object<'py>> {
        let rows = self.scan(py, |roc| outline(roc, tolerance, in_tails))??;
        let points = buffer::collect(rows.into_iter().map(|row| self.0.point(row)))?;
        fields!(py,
            tpr: column(py, points.len(), |row| points[row].tpr)?,
            fpr: column(py, points.len(), |row| points[row].fpr)?,
            precision: column(py, points.len(), |row| points[row].precision)?,
        )
    }

    fn at<'py>(&self, goal: Object<'py>, value: Number) -> PyResult<Object<'py>> {
        let (py, amount) = (goal.py(), value.to_f64());
        let goals = [
            ("threshold", Goal::Threshold(value)),
            ("exact threshold", Goal::ExactThreshold(value)),
            ("alerts", Goal::Alerts(amount)),
            ("fpr", Goal::Fpr(amount)),
            ("specificity", Goal::Specificity(amount)),
            ("tp", Goal::Tp(amount)),
            ("tpr", Goal::Tpr(amount)),
            ("precision", Goal::Precision(amount)),
        ];
        let point = match named(&goal, &goals)? {
            goal @ Goal::Precision(_) => self.scan(py, |roc| roc.at(goal))?,
            goal => self.0.at(goal),
        };
        self.point(py, point?)
    }

    fn best<'py>(&self, py: Python<'py>, criterion: Criterion) -> PyResult<Object<'py>> {
        self.point(py, self.scan(py, |roc| roc.best(criterion))??)
    }

    fn cheapest<'py>(&self, py: Python<'py>, cost_fp: f64, cost_fn: f64) -> PyResult<Object<'py>> {
        self.best(py, Criterion::Cost { fp: cost_fp, fn_: cost_fn })
    }

    fn partial_auc(
        &self,
        rate: Object,
        low: f64,
        high: f64,
        standardized: bool,
    ) -> PyResult<Answer<f64>> {
        let ranges = [("fpr", RateRange::Fpr(low, high)), ("tpr", RateRange::Tpr(low, high))];
        let range = named(&rate, &ranges)?;
        Ok(self.scan(rate.py(), |roc| roc.partial_auc(range, standardized))??)
    }

    fn calibration<'py>(
        &self,
        py: Python<'py>,
        bins: usize,
        binning: Binning,
    ) -> PyResult<Object<'py>> {
        let bins = self.scan(py, |roc| roc.calibration(bins, binning))??;
        fields!(py,
            low: column(py, bins.len(), |bin| bins[bin].low)?,
            high: column(py, bins.len(), |bin| bins[bin].high)?,
            count: self.counts(py, bins.len(), |bin| bins[bin].count)?,
            mean_score: column(py, bins.len(), |bin| bins[bin].mean_score)?,
            positive_rate: column(py, bins.len(), |bin| bins[bin].positive_rate)?,
            rate_low: column(py, bins.len(), |bin| bins[bin].rate_low)?,
            rate_high: column(py, bins.len(), |bin| bins[bin].rate_high)?,
        )
    }

    fn eer(&self) -> f64 {
        self.0.eer()
    }

    fn tpr_at<'py>(&self, py: Python<'py>, fpr: PyReadonlyArray1<f64>) -> PyResult<Object<'py>> {
        let mut heights = buffer::collect(fpr.as_slice()?.iter().copied())?;
        let read = |height: &mut f64| self.0.tpr_at(*height).map(|tpr| *height = tpr);
        detached(py, heights.len(), || heights.iter_mut().try_for_each(read))??;
        Ok(array(py, heights))
    }

    /// A coarser curve, which has only the rows of this one's outline.
    fn thinned(&self, py: Python, tolerance: f64, in_tails: bool) -> PyResult<Self> {
        Ok(Self(self.scan(py, |roc| roc.through(&outline(roc, tolerance, in_tails)?))??))
    }

    fn interval(&self, py: Python, design: Design) -> PyResult<Answer<Interval>> {
        let study = design.view();
        let passes = if study.method == Method::Bootstrap { study.resamples } else { 1 };
        let values = self.0.table().len().saturating_mul(passes);
        Ok(detached(py, values, || self.0.interval(&study))??)
    }
}

fn outline(roc: &crate::Roc, tolerance: f64, in_tails: bool) -> crate::Result<Vec<usize>> {
    if in_tails { roc.outline_of_tails(tolerance) } else { roc.outline(tolerance) }
}
