//! The curves, and everything that is read off them. All of it starts from the tally.

pub(crate) mod area;
pub(crate) mod calibration;
pub(crate) mod operating;
pub(crate) mod points;
pub(crate) mod precision;
pub(crate) mod rates;
pub(crate) mod roc;
