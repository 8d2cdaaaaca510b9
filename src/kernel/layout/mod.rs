//! Ways to put keys in order, or nearly so, that both primitives share.

pub(crate) mod census;
pub(crate) mod line;
pub(crate) mod partition;
pub(crate) mod slots;
pub(crate) mod sort;
pub(crate) mod split;
pub(crate) mod splitters;
pub(crate) mod table;
