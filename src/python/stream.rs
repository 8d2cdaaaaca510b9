//! `Accumulator`, shared between threads behind a lock.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyString};

use super::arrays::{FIRST_CODE, Role, bytes};
use super::call::{Call, Common, delivered, detached};
use super::options::{self, number, repr};
use super::roc::Roc;
use crate::{Batch, Label, Result, Summary};

type Object<'py> = Bound<'py, PyAny>;
type SummaryFields = ([bool; 2], [f64; 2], Option<f64>, u128, f64);

fn label(value: &Object) -> PyResult<Label> {
    if let Ok(text) = value.cast::<PyString>() {
        return Ok(Label::Text(text.to_str()?.into()));
    }
    let refusal = || {
        PyValueError::new_err(format!(
            "An accumulator's labels are numbers or strings, not {}.",
            repr(value)
        ))
    };
    number(value).map(Label::from).ok_or_else(refusal)
}

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Accumulator(Mutex<crate::Accumulator>);

thread_local! {
    static HOLDS_A_LOCK: Cell<bool> = const { Cell::new(false) };
}

impl Accumulator {
    /// Runs `work` on the state. It takes time in proportion to `values`, and to the state's size
    /// if `reads_all`.
    fn locked<T: Send>(
        &self,
        py: Python,
        (values, reads_all): (usize, bool),
        work: impl FnOnce(&mut crate::Accumulator) -> Result<T> + Send,
    ) -> PyResult<T> {
        // Signal handlers run inside a long call, and would wait for its lock for ever.
        if HOLDS_A_LOCK.get() {
            return Err(PyRuntimeError::new_err(
                "A signal handler cannot use an accumulator during a call on one.",
            ));
        }
        let state = &mut *self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let values = values + if reads_all { state.memory() / 8 } else { 0 };
        HOLDS_A_LOCK.set(true);
        let result = detached(py, values, || work(state));
        HOLDS_A_LOCK.set(false);
        Ok(result??)
    }

    fn read<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&crate::Accumulator) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.locked(py, (0, true), |state| work(state))
    }

    fn peek<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&crate::Accumulator) -> T + Send,
    ) -> PyResult<T> {
        self.locked(py, (0, false), |state| Ok(work(state)))
    }

    fn add(&self, py: Python, rows: crate::Accumulator) -> PyResult<()> {
        // Even a few rows can be the ones that set off pooling, which reads the whole state.
        self.locked(py, (rows.memory() / 8, true), |state| state.absorb(rows))
    }
}

#[pymethods]
impl Accumulator {
    #[new]
    fn new(pos_label: Object, mantissa_bits: Option<Object>) -> PyResult<Self> {
        let bits = |bits: Object| {
            options::count(&bits, "mantissa_bits").map(|bits| bits.min(u32::MAX as usize) as u32)
        };
        Ok(Self(
            crate::Accumulator::new(label(&pos_label)?, mantissa_bits.map(bits).transpose()?)?
                .into(),
        ))
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        Ok(Self(detached(py, data.len() / 8, || crate::Accumulator::from_bytes(data))??.into()))
    }

    /// The batch is read before the lock is taken, so threads do that side by side.
    fn update(&self, py: Python, common: Common) -> PyResult<()> {
        let mut staged = self.peek(py, crate::Accumulator::empty_like)?;
        let pos_label = label_object(py, staged.pos_label())?;
        let call = Call::new("update", common, Role::ExactScores)?.with_pos_label(pos_label);
        let names = call.labels.classes.as_ref().map(|classes| {
            let unused = (0..FIRST_CODE).map(|_| Ok(f64::NAN.into()));
            unused
                .chain(classes.try_iter()?.map(|class| label(&class?)))
                .collect::<PyResult<Vec<_>>>()
        });
        let names = names.transpose()?;
        call.run(|y_true, y_score, options| {
            staged.update(
                y_true,
                y_score,
                &Batch { sample_weight: options.sample_weight, label_names: names.as_deref() },
            )
        })?;
        self.add(py, staged)
    }

    /// Through a copy, so that no call holds two locks and `a.merge(a)` works.
    fn merge(&self, py: Python, other: &Self) -> PyResult<()> {
        let copy = other.read(py, |other| {
            let mut copy = other.empty_like();
            copy.merge(other).map(|()| copy)
        })?;
        self.add(py, copy)
    }

    fn score(&self, py: Python) -> PyResult<f64> {
        delivered(py, self.read(py, crate::Accumulator::score)?)
    }

    fn bounds(&self, py: Python) -> PyResult<(f64, f64)> {
        delivered(py, self.read(py, crate::Accumulator::bounds)?)
    }

    fn roc(&self, py: Python) -> PyResult<Roc> {
        self.read(py, crate::Accumulator::roc).map(Roc)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        bytes(py, &self.read(py, crate::Accumulator::to_bytes)?)
    }

    /// `pos_label`, `mantissa_bits`, the number of rows, and the bytes of memory.
    fn describe<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Option<u32>, u64, usize)> {
        let (settings, rows, memory) =
            self.peek(py, |state| (state.empty_like(), state.rows(), state.memory()))?;
        Ok((label_object(py, settings.pos_label())?, settings.mantissa_bits(), rows, memory))
    }

    /// Empties this accumulator into one part per range of scores. Gives the first part, which
    /// carries the labels, and every other that has rows.
    fn split<'py>(
        &self,
        py: Python<'py>,
        edges: Vec<f64>,
    ) -> PyResult<Vec<(usize, Bound<'py, PyBytes>)>> {
        let parts = self.locked(py, (0, true), |state| {
            let parts =
                std::mem::replace(state, state.empty_like()).split(&edges)?.into_iter().enumerate();
            let wanted = parts.filter(|(range, part)| *range == 0 || part.rows() > 0);
            wanted.map(|(range, part)| Ok((range, part.to_bytes()?))).collect::<Result<Vec<_>>>()
        })?;
        parts.into_iter().map(|(range, part)| Ok((range, bytes(py, &part)?))).collect()
    }

    fn summary(&self, py: Python) -> PyResult<SummaryFields> {
        let Summary { labels_seen, totals, weight_scale, half_wins, auc } =
            self.read(py, crate::Accumulator::summary)?;
        Ok((labels_seen, totals, weight_scale, half_wins, auc))
    }
}

#[pyfunction]
pub(super) fn auc_of_ranges(py: Python, ranges: Vec<SummaryFields>) -> PyResult<f64> {
    let summary = |(labels_seen, totals, weight_scale, half_wins, auc)| Summary {
        labels_seen,
        totals,
        weight_scale,
        half_wins,
        auc,
    };
    delivered(py, Summary::auc(&ranges.into_iter().map(summary).collect::<Vec<_>>())?)
}

fn label_object<'py>(py: Python<'py>, label: &Label) -> PyResult<Object<'py>> {
    match label {
        Label::Number(number) => (*number).into_bound_py_any(py),
        Label::Text(text) => text.into_bound_py_any(py),
    }
}
