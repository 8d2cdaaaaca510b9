//! The public Rust API. The Python tests hold the contract in full; these hold what only Rust
//! callers meet, the exactness of every score type at every CPU level, and the cases where a
//! natural call could give a wrong number in silence.

mod accumulators;
mod api;
mod columns;
mod designs;
mod exactness;
mod intervals;
mod logits;
mod naive;
#[cfg(feature = "ndarray")]
mod ndarray_views;
mod operating_points;
mod refusals;
mod rounding;
mod stored;
