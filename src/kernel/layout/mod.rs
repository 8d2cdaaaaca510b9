//! Ways to put keys in order, or nearly so, that count, place and tally share.

pub(crate) mod buckets;
pub(crate) mod by_class;
pub(crate) mod choice;
pub(crate) mod histogram;
pub(crate) mod partition;
pub(crate) mod ramp;
pub(crate) mod sample;
pub(crate) mod select;
mod slab;
pub(crate) mod slots;
pub(crate) mod sort;
pub(crate) mod table;
