//! How sure an AUC is: intervals, and tests between models.
//!
//! One variance serves all. Each row's placement gives its [`influence`] on an AUC, on a difference or
//! on an average. A [`study`] says how the rows were sampled, and so which sums of influences vary
//! independently: those of [`rows`] or of [`clusters`]. [`spread`] turns those into a covariance, and
//! [`bounds`] turns that into an interval, or [`difference`] into a test. Only the [`bootstrap`] goes another way.

pub(crate) mod bootstrap;
pub(crate) mod bounds;
pub(crate) mod classes;
mod cluster_sums;
mod clusters;
pub(crate) mod comparison;
pub(crate) mod difference;
pub(crate) mod group_means;
pub(crate) mod groups;
mod influence;
pub(crate) mod interval;
pub(crate) mod many;
mod models;
mod quantiles;
pub(crate) mod rates;
mod resample;
mod reweight;
mod rows;
mod sampling;
mod spread;
pub(crate) mod study;
mod survey;

/// One of the independent parts of a variance, and its degrees of freedom.
type VariancePart = (f64, f64);

/// Welch's degrees of freedom for the sum of some parts. It is NaN if all are zero.
fn welch_freedom<const N: usize>(parts: [VariancePart; N]) -> f64 {
    let total: f64 = parts.iter().map(|(variance, _)| variance).sum();
    parts
        .iter()
        .map(|(variance, freedom)| (variance / total).powi(2) / freedom)
        .sum::<f64>()
        .recip()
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
