//! Lets valid input be read only once: a call first runs without the checks that scan a whole array.

use crate::base::error::{Error, Result};

/// Whether to run the checks that read a whole array.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scrutiny {
    /// The call assumes that there are two labels and that the scores are finite. If that is wrong,
    /// the pass that reads them returns [`Error::Recheck`].
    Hopeful,
    /// The call makes every check, in scikit-learn's order.
    Thorough,
}

/// Runs `call` as [`Scrutiny::Hopeful`]. If that refuses the input, it runs `call` again as
/// [`Scrutiny::Thorough`], to find which refusal comes first.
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
