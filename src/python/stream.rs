//! `Accumulator`, shared between threads behind a lock.
#![expect(clippy::too_many_arguments, reason = "each is one of Python's keywords")]

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyBytes;

use super::arguments::not_plain;
use super::buffers::{Buffer, Mask, views};
use super::detach::detached;
use super::reports::Refusal;
use super::results::bytes;
use super::roc::Roc;
use crate::internal::MAX_ROWS_IN_PLACE;
use crate::{Answer, Batch, Label, Result, Summary};

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Accumulator {
    state: Mutex<crate::Accumulator>,
    // The settings never change, so they are read without the lock.
    #[pyo3(get)]
    pos_label: Label,
    #[pyo3(get)]
    mantissa_bits: Option<u32>,
}

thread_local! {
    static HOLDS_A_LOCK: Cell<bool> = const { Cell::new(false) };
}

impl Accumulator {
    fn of(state: crate::Accumulator) -> Self {
        let (pos_label, mantissa_bits) = (state.pos_label().clone(), state.mantissa_bits());
        Self { state: state.into(), pos_label, mantissa_bits }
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
    state.memory() / size_of::<f64>()
}

#[pymethods]
impl Accumulator {
    #[new]
    fn new(pos_label: Option<Label>, mantissa_bits: Option<usize>) -> PyResult<Self> {
        let bits = mantissa_bits.map(|bits| bits.try_into().unwrap_or(u32::MAX));
        Ok(Self::of(match pos_label {
            Some(label) => crate::Accumulator::new(label, bits)?,
            None => crate::Accumulator::with_mantissa_bits(bits)?,
        }))
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        let values = data.len() / size_of::<f64>();
        Ok(Self::of(detached(py, values, || crate::Accumulator::from_bytes(data))??))
    }

    #[pyo3(signature = (y_true, y_score, sample_weight, r#where, label_names=None, score_order=None))]
    fn update(
        &self,
        py: Python,
        y_true: Buffer,
        y_score: Buffer,
        sample_weight: Option<Buffer>,
        r#where: Option<Mask>,
        label_names: Option<Vec<Label>>,
        score_order: Option<u64>,
    ) -> PyResult<()> {
        if ![&y_true, &y_score]
            .into_iter()
            .chain(&sample_weight)
            .chain(r#where.as_ref().map(|mask| &mask.0))
            .all(Buffer::is_vector)
        {
            return Err(not_plain());
        }
        let (y_true, y_score, values) = views(&y_true, &y_score);
        let sample_weight = sample_weight.as_ref().map(Buffer::view);
        let batch = Batch {
            sample_weight,
            mask: r#where.as_ref().map(Mask::view),
            label_names: label_names.as_deref(),
            score_order,
        };
        let update = |state: &mut crate::Accumulator, more: usize| {
            let updated = detached(py, values + more, || state.update(y_true, y_score, &batch))?;
            updated.map_err(|error| {
                let pos_label = match &self.pos_label {
                    Label::Number(number) => number.to_string(),
                    Label::Text(text) => text.clone(),
                };
                Refusal { pos_label: Some(pos_label), ..error.into() }.into()
            })
        };
        // Such a batch is gathered apart in any case, so other threads need not wait for that.
        if values > MAX_ROWS_IN_PLACE {
            let mut apart = self.locked(py, |state| Ok(state.empty_like()))?;
            update(&mut apart, 0)?;
            return self.absorb(py, apart);
        }
        self.locked(py, |state| {
            update(state, if state.is_pooling_due(&y_score) { values_in(state) } else { 0 })
        })
    }

    /// Through a copy, so that no call holds two locks and `a.merge(a)` works.
    fn merge(&self, py: Python, other: &Self) -> PyResult<()> {
        let copy = other.read(py, |other| {
            let mut copy = other.empty_like();
            copy.merge(other).map(|()| copy)
        })?;
        self.absorb(py, copy)
    }

    fn score(&self, py: Python) -> PyResult<Answer<f64>> {
        self.read(py, crate::Accumulator::score)
    }

    fn bounds(&self, py: Python) -> PyResult<Answer<(f64, f64)>> {
        self.read(py, crate::Accumulator::bounds)
    }

    fn roc(&self, py: Python) -> PyResult<Roc> {
        self.read(py, crate::Accumulator::roc).map(Roc)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        bytes(py, &self.read(py, crate::Accumulator::to_bytes)?)
    }

    #[getter]
    fn rows(&self, py: Python) -> PyResult<u64> {
        self.locked(py, |state| Ok(state.rows()))
    }

    /// In bytes.
    #[getter]
    fn memory(&self, py: Python) -> PyResult<usize> {
        self.locked(py, |state| Ok(state.memory()))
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

    /// All that `auc_of_ranges` needs of these rows, as bytes. `None` if no row was seen.
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let summary = self.read(py, crate::Accumulator::summary)?;
        (!summary.is_empty()).then(|| bytes(py, &summary.to_bytes()?)).transpose()
    }
}

/// From the summaries of ranges of scores, ascending.
#[pyfunction]
pub(super) fn auc_of_ranges(summaries: Vec<Bound<PyBytes>>) -> PyResult<Answer<f64>> {
    let summaries = summaries.iter().map(|summary| Summary::from_bytes(summary.as_bytes()));
    Ok(Summary::auc(&summaries.collect::<Result<Vec<_>>>()?)?)
}
