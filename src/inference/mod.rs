//! How sure an AUC is: intervals, and tests between two models.

mod bootstrap;
pub(crate) mod comparison;
mod delong;
pub(crate) mod interval;
mod quantiles;

use crate::base::error::{Result, ensure};
use crate::curve::roc::Roc;

const DEFAULT_LEVEL: f64 = 0.95;

fn refuse_weights(roc: &Roc) -> Result<()> {
    ensure!(
        !roc.is_weighted(),
        "Intervals and tests need unweighted data: weights that count rows and weights from \
         sampling call for different variances."
    );
    Ok(())
}

/// The last point, going from `inside` to `outside`, at which `holds` does.
fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    /// Enough to narrow a range of 2^57 down to 2^-63.
    const HALVINGS: usize = 120;
    for _ in 0..HALVINGS {
        let middle = inside.midpoint(outside);
        if holds(middle) { inside = middle } else { outside = middle }
    }
    inside
}
