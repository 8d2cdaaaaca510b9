//! An accumulator of any kind, shared between threads behind a lock.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use super::detach::detached;
use super::reports::Refusal;
use crate::{Error, Label, Result};

pub(super) trait State: Send {
    /// About how many values the state holds, which is what reading it costs.
    fn values(&self) -> usize;
}

pub(super) struct Shared<S>(Mutex<S>);

thread_local! {
    static HOLDS_A_LOCK: Cell<bool> = const { Cell::new(false) };
}

/// Keeps `HOLDS_A_LOCK` set until it is dropped, which a panic does too.
struct Holding;

impl Holding {
    fn begin() -> Self {
        HOLDS_A_LOCK.set(true);
        Self
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        HOLDS_A_LOCK.set(false);
    }
}

impl<S: State> Shared<S> {
    pub(super) fn new(state: S) -> Self {
        Self(Mutex::new(state))
    }

    /// Runs `work` under the lock, and keeps the GIL unless it has to wait for another thread.
    pub(super) fn locked<T>(
        &self,
        py: Python,
        work: impl FnOnce(&mut S) -> PyResult<T>,
    ) -> PyResult<T> {
        // Signal handlers run inside a long call, and would wait for its lock for ever.
        if HOLDS_A_LOCK.get() {
            return Err(PyRuntimeError::new_err(
                "A signal handler cannot use an accumulator during a call on one.",
            ));
        }
        let state = &mut *self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let _holding = Holding::begin();
        work(state)
    }

    /// Runs `work`, which takes time in proportion to the state's size and to `more` values.
    pub(super) fn with_all<T: Send>(
        &self,
        py: Python,
        more: usize,
        work: impl FnOnce(&mut S) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.locked(py, |state| Ok(detached(py, state.values() + more, || work(state))??))
    }

    pub(super) fn read<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&S) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.with_all(py, 0, |state| work(state))
    }
}

/// The refusal of a batch, which cannot tell the accumulator's positive label itself.
pub(super) fn refusal(error: Error, pos_label: &Label) -> PyErr {
    let pos_label = match pos_label {
        Label::Number(number) => number.to_string(),
        Label::Text(text) => text.clone(),
    };
    Refusal { pos_label: Some(pos_label), ..error.into() }.into()
}

/// The Python methods of a class: its own, and those that every accumulator has. The class has a
/// field `state`, and `of` makes one from what that holds.
macro_rules! with_shared_methods {
    ($class:ident holds $state:ty, { $($own:tt)* }) => {
        impl $crate::python::shared::State for $state {
            fn values(&self) -> usize {
                self.memory() / size_of::<f64>()
            }
        }

        #[pymethods]
        impl $class {
            $($own)*

            #[staticmethod]
            fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
                let values = data.len() / size_of::<f64>();
                Ok(Self::of($crate::python::detach::detached(py, values, || <$state>::from_bytes(data))??))
            }

            fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyBytes>> {
                $crate::python::results::bytes(py, &self.state.read(py, <$state>::to_bytes)?)
            }

            /// Merges through a copy, so that no call holds two locks and `a.merge(a)` works.
            fn merge(&self, py: Python, other: &Self) -> PyResult<()> {
                let copy = other.state.read(py, |other| {
                    let mut copy = other.empty_like();
                    copy.merge(other).map(|()| copy)
                })?;
                let values = $crate::python::shared::State::values(&copy);
                self.state.with_all(py, values, |state| state.merge(&copy))
            }

            fn reset(&self, py: Python) -> PyResult<()> {
                self.state.locked(py, |state| Ok(state.reset()))
            }

            #[getter]
            fn rows(&self, py: Python) -> PyResult<u64> {
                self.state.locked(py, |state| Ok(state.rows()))
            }

            /// The bytes of memory that the state holds.
            #[getter]
            fn memory(&self, py: Python) -> PyResult<usize> {
                self.state.locked(py, |state| Ok(state.memory()))
            }
        }
    };
}
pub(super) use with_shared_methods;
