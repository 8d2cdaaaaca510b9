//! `Roc`, and the intervals and comparisons that go with it.

use numpy::{Element, IntoPyArray};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use super::arrays::{Input, Role, bytes};
use super::call::{Call, Common, delivered, detached};
use super::options::{self, named, real};
use crate::base::buffer;
use crate::{
    Binning, CalibrationBin, CompareOptions, Comparison, Criterion, Goal, IntervalOptions, Method,
    Number, OperatingPoint, RateRange,
};

type Object<'py> = Bound<'py, PyAny>;

/// The counts of an operating point, and its rates, in the order of the table's columns.
fn counts(point: &OperatingPoint) -> [f64; 5] {
    [point.tp, point.fp, point.tn, point.fn_, point.alerts]
}

fn rates(point: &OperatingPoint) -> [f64; 3] {
    [point.tpr, point.fpr, point.precision]
}

/// A NumPy array of `len` items, made without the GIL.
fn column<T: Element + Send>(
    py: Python<'_>,
    len: usize,
    item: impl Fn(usize) -> T + Send,
) -> PyResult<Object<'_>> {
    let items = detached(py, len, || buffer::collect((0..len).map(item)))??;
    py.check_signals()?;
    Ok(items.into_pyarray(py).into_any())
}

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Roc(pub(super) crate::Roc);

impl Roc {
    /// Runs `work`, which reads the whole curve.
    fn scan<T: Send>(&self, py: Python, work: impl FnOnce(&crate::Roc) -> T + Send) -> PyResult<T> {
        detached(py, self.0.table().len(), || work(&self.0))
    }

    /// An integer, unless it is a sum of weights.
    fn count(&self, count: f64) -> Number {
        if self.0.is_weighted() { count.into() } else { (count as i64).into() }
    }

    fn count_column<'py>(
        &self,
        py: Python<'py>,
        len: usize,
        item: impl Fn(usize) -> f64 + Send,
    ) -> PyResult<Object<'py>> {
        if self.0.is_weighted() {
            column(py, len, item)
        } else {
            column(py, len, move |row| item(row) as i64)
        }
    }

    fn fields(&self, point: &OperatingPoint) -> Vec<Number> {
        let counts = counts(point).map(|count| self.count(count));
        [point.threshold].into_iter().chain(counts).chain(rates(point).map(Number::from)).collect()
    }
}

#[pymethods]
impl Roc {
    #[new]
    fn new<'py>(common: Common<'py>, pos_label: Object<'py>) -> PyResult<Self> {
        let call = Call::new("Roc", common, Role::Thresholds)?.with_pos_label(pos_label);
        call.run(|y_true, y_score, options| crate::Roc::new(y_true, y_score, &options)).map(Self)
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

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        bytes(py, &self.scan(py, crate::Roc::to_bytes)??)
    }

    fn totals(&self) -> (Number, Number) {
        (self.count(self.0.positives()), self.count(self.0.negatives()))
    }

    /// The table's nine columns.
    fn table<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let (roc, len) = (&self.0, self.0.table().len());
        let threshold = |row| roc.point(row).threshold;
        // The scores are sorted, so if any integer is too large for a float, one at an end is.
        let is_huge = |row| matches!(threshold(row), Number::Int(value) if value.abs() > 1 << 53);
        let whole = |row| if let Number::Int(value) = threshold(row) { value } else { 0 };
        let mut columns = vec![if is_huge(1) || is_huge(len - 1) {
            let exact = match whole(len - 1) < 0 {
                true => column(py, len, |row| whole(row) as i64)?,
                false => column(py, len, |row| whole(row) as u64)?,
            };
            let exact = exact.call_method1("astype", ("O",))?;
            exact.set_item(0, f64::INFINITY).map(|()| exact)?
        } else {
            column(py, len, |row| threshold(row).to_f64())?
        }];
        // Spelled out, so that each column's loop computes its own field alone.
        macro_rules! columns {
            ($make:expr, $fields:ident: $($index:literal)*) => {
                $(columns.push($make(py, len, |row| $fields(&roc.point(row))[$index])?);)*
            };
        }
        columns!(|py, len, item| self.count_column(py, len, item), counts: 0 1 2 3 4);
        columns!(column, rates: 0 1 2);
        Ok(columns)
    }

    /// The true-positive rate, false-positive rate and precision of the rows worth drawing.
    fn outline(&self, py: Python, tolerance: f64) -> PyResult<Vec<[f64; 3]>> {
        let rows = self.scan(py, |roc| roc.outline(tolerance))??;
        Ok(rows.into_iter().map(|row| rates(&self.0.point(row))).collect())
    }

    fn at(&self, py: Python, name: &str, value: Object) -> PyResult<Vec<Number>> {
        let value = real(&value, name)?;
        let point = match name {
            "threshold" => self.0.at(Goal::Threshold(value)),
            "alerts" => self.0.at(Goal::Alerts(value.to_f64())),
            "fpr" => self.0.at(Goal::Fpr(value.to_f64())),
            "tp" => self.0.at(Goal::Tp(value.to_f64())),
            "tpr" => self.0.at(Goal::Tpr(value.to_f64())),
            _ => self.scan(py, |roc| roc.at(Goal::Precision(value.to_f64())))?,
        };
        Ok(self.fields(&point?))
    }

    fn best(
        &self,
        py: Python,
        criterion: Option<Object>,
        cost_fp: Option<Object>,
        cost_fn: Option<Object>,
    ) -> PyResult<Vec<Number>> {
        let criterion = match (criterion, cost_fp, cost_fn) {
            (Some(name), None, None) => {
                named(&name, "criterion", &[("youden", Criterion::Youden), ("f1", Criterion::F1)])?
            }
            (None, Some(fp), Some(fn_)) => Criterion::Cost {
                fp: real(&fp, "cost_fp")?.to_f64(),
                fn_: real(&fn_, "cost_fn")?.to_f64(),
            },
            _ => {
                return Err(PyValueError::new_err(
                    "best() takes 'youden', 'f1', or both cost_fp and cost_fn.",
                ));
            }
        };
        Ok(self.fields(&self.scan(py, |roc| roc.best(criterion))??))
    }

    fn partial_auc(
        &self,
        py: Python,
        name: &str,
        low: Object,
        high: Object,
        standardized: bool,
    ) -> PyResult<f64> {
        let range = if name == "fpr" { RateRange::Fpr } else { RateRange::Tpr };
        let range = range(real(&low, name)?.to_f64(), real(&high, name)?.to_f64());
        Ok(self.scan(py, |roc| roc.partial_auc(range, standardized))??)
    }

    fn calibration<'py>(
        &self,
        py: Python<'py>,
        bins: Object,
        strategy: Object,
    ) -> PyResult<Bound<'py, PyDict>> {
        let binning = named(
            &strategy,
            "strategy",
            &[("quantile", Binning::Quantile), ("uniform", Binning::Uniform)],
        )?;
        let bins = options::count(&bins, "bins")?;
        let bins = self.scan(py, |roc| roc.calibration(bins, binning))??;
        let floats =
            |field: fn(&CalibrationBin) -> f64| column(py, bins.len(), |bin| field(&bins[bin]));
        let table = PyDict::new(py);
        table.set_item("low", floats(|bin| bin.low)?)?;
        table.set_item("high", floats(|bin| bin.high)?)?;
        table.set_item("count", self.count_column(py, bins.len(), |bin| bins[bin].count)?)?;
        table.set_item("mean_score", floats(|bin| bin.mean_score)?)?;
        table.set_item("positive_rate", floats(|bin| bin.positive_rate)?)?;
        table.set_item("rate_low", floats(|bin| bin.rate_low)?)?;
        table.set_item("rate_high", floats(|bin| bin.rate_high)?)?;
        Ok(table)
    }

    fn interval(
        &self,
        level: Object,
        method: Object,
        resamples: Object,
        seed: Option<Object>,
        threads: Object,
    ) -> PyResult<[f64; 5]> {
        let py = level.py();
        let methods = [
            ("logit", Method::Logit),
            ("delong", Method::DeLong),
            ("bootstrap", Method::Bootstrap),
        ];
        let bad_seed =
            |_| PyValueError::new_err("seed must be None or an integer from 0 to 2**64 - 1.");
        let options = IntervalOptions {
            level: real(&level, "level")?.to_f64(),
            method: named(&method, "method", &methods)?,
            resamples: options::count(&resamples, "resamples")?,
            seed: seed.map(|seed| seed.extract().map_err(bad_seed)).transpose()?,
            threads: options::threads(&threads)?,
        };
        let passes = if options.method == Method::Bootstrap { options.resamples } else { 1 };
        let answer = detached(py, self.0.table().len().saturating_mul(passes), || {
            self.0.interval(&options)
        })??;
        let interval = delivered(py, answer)?;
        Ok([interval.estimate, interval.low, interval.high, interval.std_error, interval.level])
    }
}

impl<'py> IntoPyObject<'py> for Comparison {
    type Target = PyAny;
    type Output = Object<'py>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Object<'py>> {
        let Self { auc_a, auc_b, difference, low, high, statistic, p_value } = self;
        [auc_a, auc_b, difference, low, high, statistic, p_value].into_bound_py_any(py)
    }
}

#[pyfunction]
pub(super) fn compare<'py>(
    common: Common<'py>,
    score_b: Object<'py>,
    pos_label: Object<'py>,
    level: Object,
) -> PyResult<Comparison> {
    let call = Call::new("compare", common, Role::Scores)?.with_pos_label(pos_label);
    let score_b = Input::new(&score_b, Role::Scores, "compare", "score_b")?;
    let (score_b, level) = (score_b.view(), real(&level, "level")?.to_f64());
    call.answer(|y_true, score_a, options| {
        crate::compare(
            y_true,
            score_a,
            score_b,
            &CompareOptions { pos_label: options.pos_label, level, threads: options.threads },
        )
    })
}

#[pyfunction]
pub(super) fn compare_unpaired(roc_a: &Roc, roc_b: &Roc, level: Object) -> PyResult<Comparison> {
    let (py, level) = (level.py(), real(&level, "level")?.to_f64());
    let rows = roc_a.0.table().len() + roc_b.0.table().len();
    delivered(py, detached(py, rows, || crate::compare_unpaired(&roc_a.0, &roc_b.0, level))??)
}
