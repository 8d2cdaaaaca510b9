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
use crate::stream::MAX_ROWS_IN_PLACE;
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
pub(super) struct Accumulator {
    state: Mutex<crate::Accumulator>,
    pos_label: Py<PyAny>,
}

thread_local! {
    static HOLDS_A_LOCK: Cell<bool> = const { Cell::new(false) };
}

impl Accumulator {
    fn of(py: Python, state: crate::Accumulator) -> PyResult<Self> {
        let pos_label = match state.pos_label() {
            Label::Number(number) => (*number).into_py_any(py),
            Label::Text(text) => text.into_py_any(py),
        };
        Ok(Self { pos_label: pos_label?, state: state.into() })
    }

    fn locked<T>(
        &self,
        py: Python,
        work: impl FnOnce(&mut crate::Accumulator) -> PyResult<T>,
    ) -> PyResult<T> {
        // Signal handlers run inside a long call, and would wait for its lock for ever.
        if HOLDS_A_LOCK.get() {
            return Err(PyRuntimeError::new_err(
                "A signal handler cannot use an accumulator during a call on one.",
            ));
        }
        let state = &mut *self.state.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        HOLDS_A_LOCK.set(true);
        let result = work(state);
        HOLDS_A_LOCK.set(false);
        result
    }

    /// Runs `work`, which takes time in proportion to the state's size and to `more` values.
    fn with_all<T: Send>(
        &self,
        py: Python,
        more: usize,
        work: impl FnOnce(&mut crate::Accumulator) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.locked(py, |state| Ok(detached(py, values_in(state) + more, || work(state))??))
    }

    fn read<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&crate::Accumulator) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.with_all(py, 0, |state| work(state))
    }

    fn absorb(&self, py: Python, rows: crate::Accumulator) -> PyResult<()> {
        self.with_all(py, values_in(&rows), |state| state.absorb(rows))
    }
}

fn values_in(state: &crate::Accumulator) -> usize {
    state.memory() / 8
}

#[pymethods]
impl Accumulator {
    #[new]
    fn new(pos_label: Object, mantissa_bits: Option<Object>) -> PyResult<Self> {
        let bits = |bits: Object| {
            options::count(&bits, "mantissa_bits").map(|bits| bits.min(u32::MAX as usize) as u32)
        };
        let state =
            crate::Accumulator::new(label(&pos_label)?, mantissa_bits.map(bits).transpose()?)?;
        Self::of(pos_label.py(), state)
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        Self::of(py, detached(py, data.len() / 8, || crate::Accumulator::from_bytes(data))??)
    }

    fn update(&self, py: Python, common: Common) -> PyResult<()> {
        let call = Call::new("update", common, Role::ExactScores)?
            .with_pos_label(self.pos_label.bind(py).clone());
        let names = call.labels.classes.as_ref().map(|classes| {
            let unused = (0..FIRST_CODE).map(|_| Ok(f64::NAN.into()));
            unused
                .chain(classes.try_iter()?.map(|class| label(&class?)))
                .collect::<PyResult<Vec<_>>>()
        });
        let names = names.transpose()?;
        let (y_true, y_score) = (call.labels.view(), call.scores.view());
        let batch = Batch { sample_weight: call.weights(), label_names: names.as_deref() };
        let update = |state: &mut crate::Accumulator, more: usize| {
            detached(py, call.values() + more, || state.update(y_true, y_score, &batch))
        };
        // Such a batch is gathered apart in any case, so other threads need not wait for that.
        if call.values() > MAX_ROWS_IN_PLACE {
            let mut apart = self.locked(py, |state| Ok(state.empty_like()))?;
            update(&mut apart, 0)?.map_err(|error| call.raise(error))?;
            return self.absorb(py, apart);
        }
        self.locked(py, |state| {
            update(state, if state.is_review_due(&y_score) { values_in(state) } else { 0 })
        })?
        .map_err(|error| call.raise(error))
    }

    /// Through a copy, so that no call holds two locks and `a.merge(a)` works.
    fn merge(&self, py: Python, other: &Self) -> PyResult<()> {
        let copy = other.read(py, |other| {
            let mut copy = other.empty_like();
            copy.merge(other).map(|()| copy)
        })?;
        self.absorb(py, copy)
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
        let pos_label = self.pos_label.bind(py).clone();
        self.locked(py, |state| {
            Ok((pos_label, state.mantissa_bits(), state.rows(), state.memory()))
        })
    }

    /// Empties this accumulator into one part per range of scores. Gives the first part, which
    /// carries the labels, and every other that has rows.
    fn split<'py>(
        &self,
        py: Python<'py>,
        edges: Vec<f64>,
    ) -> PyResult<Vec<(usize, Bound<'py, PyBytes>)>> {
        let parts = self.with_all(py, 0, |state| {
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
