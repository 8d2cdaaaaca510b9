//! One call into the crate: its arrays, the GIL, Ctrl-C, and its errors and warnings.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use super::arrays::{Input, Role};
use super::errors::{Quoted, warn};
use crate::{Answer, Array, Error, Number, Options, Result, Threads, interruptible};

/// Smaller calls keep the GIL: they finish sooner than a busy interpreter would hand it back.
const MAX_VALUES_UNDER_GIL: usize = 2048;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// Runs `work` on about `values` values. Unless that is tiny, other threads run meanwhile and
/// signal handlers get their turn. The outer error is what a handler raised.
pub(super) fn detached<T: Send>(
    py: Python,
    values: usize,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    if values <= MAX_VALUES_UNDER_GIL {
        return Ok(work());
    }
    py.detach(|| {
        let raised = Rc::new(Cell::new(None));
        let (report, last_look) = (Rc::clone(&raised), Cell::new(None::<Instant>));
        let should_stop = move || {
            let since = last_look.get().unwrap_or_else(Instant::now);
            let is_due = since.elapsed() >= SIGNAL_INTERVAL;
            let error = is_due
                .then(|| Python::try_attach(|py| py.check_signals().err()))
                .flatten()
                .flatten();
            last_look.set(Some(if is_due { Instant::now() } else { since }));
            error.map(|error| report.set(Some(error))).is_some()
        };
        let result = interruptible(should_stop, work);
        raised.take().map_or(Ok(result), Err)
    })
}

/// The answer's value, once its warnings are issued.
pub(super) fn delivered<T>(py: Python, answer: Answer<T>) -> PyResult<T> {
    warn(py, &answer.warnings).map(|()| answer.value)
}

/// The arguments that nearly every function takes.
pub(super) struct Call<'py> {
    pub(super) labels: Input<'py>,
    pub(super) scores: Input<'py>,
    weights: Option<Input<'py>>,
    pos_label: Option<Bound<'py, PyAny>>,
    threads: Threads,
}

/// `y_true`, `y_score`, `sample_weight` and `threads`, as the Python layer passes them.
pub(super) type Common<'py> =
    (Bound<'py, PyAny>, Bound<'py, PyAny>, Option<Bound<'py, PyAny>>, Bound<'py, PyAny>);

impl<'py> Call<'py> {
    pub(super) fn new(
        function: &'static str,
        common: Common<'py>,
        scores_role: Role,
    ) -> PyResult<Self> {
        let (y_true, y_score, sample_weight, threads) = common;
        Ok(Self {
            threads: super::options::threads(&threads)?,
            labels: Input::new(&y_true, Role::Labels, function, "y_true")?,
            scores: Input::new(&y_score, scores_role, function, "y_score")?,
            weights: Input::optional(
                sample_weight.as_ref(),
                Role::Amounts,
                function,
                "sample_weight",
            )?,
            pos_label: None,
        })
    }

    pub(super) fn with_pos_label(self, pos_label: Bound<'py, PyAny>) -> Self {
        Self { pos_label: Some(pos_label), ..self }
    }

    /// Calls `work` with the labels, the scores and the other options.
    pub(super) fn run<'a, T: Send>(
        &'a self,
        work: impl FnOnce(Array<'a>, Array<'a>, Options<'a>) -> Result<T> + Send,
    ) -> PyResult<T> {
        let pos_label = self
            .pos_label
            .as_ref()
            .map_or(Ok(Number::Int(1)), |label| self.labels.code_of(label))?;
        let options = Options { pos_label, sample_weight: self.weights(), threads: self.threads };
        let (labels, scores) = (self.labels.view(), self.scores.view());
        detached(self.py(), self.values(), || work(labels, scores, options))?
            .map_err(|error| self.raise(error))
    }

    pub(super) fn weights(&self) -> Option<Array<'_>> {
        self.weights.as_ref().map(Input::view)
    }

    /// The size of the call.
    pub(super) fn values(&self) -> usize {
        self.scores.len().max(self.labels.len())
    }

    /// The exception for `error`, which quotes the caller's own values.
    pub(super) fn raise(&self, error: Error) -> PyErr {
        let (labels, scores) = (Some(&self.labels), Some(&self.scores));
        Quoted { labels, scores, pos_label: self.pos_label.as_ref(), curve_x: None }.raise(error)
    }

    /// As `run`, and issues the answer's warnings.
    pub(super) fn answer<'a, T: Send>(
        &'a self,
        work: impl FnOnce(Array<'a>, Array<'a>, Options<'a>) -> Result<Answer<T>> + Send,
    ) -> PyResult<T> {
        delivered(self.py(), self.run(work)?)
    }

    pub(super) fn py(&self) -> Python<'py> {
        self.labels.array.py()
    }
}
