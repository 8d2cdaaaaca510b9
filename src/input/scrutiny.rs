//! Reading good input only once: a call first runs without the checks that scan a whole array.

use crate::base::error::{Error, Result};

/// Whether to run the checks that read a whole array.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scrutiny {
    /// Assume two labels and finite scores. The pass that reads them gives [`Error::Recheck`] if
    /// that is wrong.
    Hopeful,
    Thorough,
}

/// Runs `call` hopefully, and if anything is amiss again thoroughly, to find which refusal
/// comes first.
pub(crate) fn checked<T>(mut call: impl FnMut(Scrutiny) -> Result<T>) -> Result<T> {
    call(Scrutiny::Hopeful).or_else(|error| match error {
        _ if !error.is_refusal() => Err(error),
        _ => call(Scrutiny::Thorough).map_err(|error| match error {
            // The checks have just ruled out the value that the pass then met.
            Error::Recheck => Error::InputChanged,
            error => error,
        }),
    })
}
