//! Confidence intervals for AUCs, and tests between models.
//!
//! Every variance is made in the same steps:
//!
//! 1. Each row's placement gives its [`influence`] on an AUC, on a difference or on an average.
//! 2. A [`study`] says how the rows were sampled, and [`sampling`] holds that design, checked.
//! 3. The [`estimator`] sums the influences over the independent units: [`rows`] or [`clusters`].
//! 4. The sums give a [`covariance`], and the units' weights give an effective sample [`size`].
//! 5. From those two, [`bounds`] makes an interval and [`difference`] makes a test.
//!
//! The [`bootstrap`] and the intervals of [`rates`] use no influences.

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
