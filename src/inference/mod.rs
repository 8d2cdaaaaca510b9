//! How sure an AUC is: intervals, and tests between two models.

mod bootstrap;
pub(crate) mod comparison;
mod delong;
pub(crate) mod interval;

use statrs::distribution::{ContinuousCDF, Normal};

use crate::base::error::{Result, ensure};
use crate::curve::roc::Roc;

/// The chance that each end of a two-sided interval leaves out.
fn tail(level: f64) -> Result<f64> {
    ensure!(
        level > 0.0 && level < 1.0,
        "level must be between 0 and 1, such as 0.95. Got {level}."
    );
    Ok((1.0 - level) / 2.0)
}

fn normal_quantile(tail: f64) -> f64 {
    -Normal::standard().inverse_cdf(tail)
}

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
    for _ in 0..120 {
        let middle = inside.midpoint(outside);
        if holds(middle) { inside = middle } else { outside = middle }
    }
    inside
}
