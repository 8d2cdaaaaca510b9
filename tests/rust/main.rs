//! The public Rust API. The Python tests hold the contract in full; these hold what only Rust
//! callers meet, and the exactness of every score type at every CPU level.

mod api;
mod exactness;
