//! Working without the GIL, while Ctrl-C still gets through.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::interruptible;

/// A call on at most this many values keeps the GIL, since it finishes sooner than a busy interpreter
/// would hand the GIL back.
const MAX_VALUES_UNDER_GIL: usize = 2048;
/// The time between checks for signals. It is short enough to feel prompt, and long enough that waiting
/// for the GIL costs next to nothing.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// Runs `work`, which reads about `values` values, and returns its result. Unless there are very few,
/// it releases the GIL, and takes it back now and then to run Python's signal handlers. If a handler
/// raises, `work` is interrupted and that exception is returned.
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
