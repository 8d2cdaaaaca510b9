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
mod covariance;
pub(crate) mod difference;
mod estimator;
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
mod row_classes;
mod rows;
mod sampling;
mod size;
pub(crate) mod study;
mod survey;
mod variance;
