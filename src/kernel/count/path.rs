//! The thresholds that decide which way a count goes.

use super::misranked::{MAX_MISRANKED, best_cut};
use crate::kernel::key::Key;
use crate::kernel::layout::choice::Thresholds;
use crate::kernel::layout::sample::RowSample;

/// Fewer rows are not sampled: that would take a tenth as long as counting them.
pub(super) const MIN_SAMPLED_ROWS: usize = 2048;
/// Up to this many rows, all keys and an index of half of them fit the second-level cache.
pub(super) const MAX_DIRECT_ROWS: usize = 100_000;
/// A bucket of this many rows has an index that stays within the second-level cache, with room for
/// the probes to pass.
pub(super) const ROWS_PER_BUCKET: usize = 16_384;
/// A histogram saves a count only a few nanoseconds on each row, so each key needs this many rows.
pub(super) const MIN_ROWS_PER_KEY: usize = 28;

/// The sizes at which a count changes its layout.
pub(super) const THRESHOLDS: Thresholds = Thresholds {
    min_sampled_rows: MIN_SAMPLED_ROWS,
    max_direct_rows: MAX_DIRECT_ROWS,
    rows_per_bucket: ROWS_PER_BUCKET,
    min_rows_per_key: Some(MIN_ROWS_PER_KEY),
};

/// One pass over sorted rows, which cannot be shared, is as fast as buckets on this many threads.
pub(super) const MAX_PRESORTED_THREADS: usize = 3;
/// Indexing the misranked rows still looks up every row, and so beats buckets only if at most one
/// row in this many is misranked.
pub(super) const MIN_ROWS_PER_MISRANKED: usize = 32;
/// An index costs about this many vector compares to set up.
const INDEX_SETUP_COST: usize = 1000;
/// An index costs about this many vector compares for each of its keys and each probe.
const INDEX_COST_PER_KEY: usize = 5;

/// The way that a count went. Only the tests look at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Path {
    /// The smaller class was indexed, and the other looked up.
    Direct,
    /// The rows arrived in order of key, and took one pass.
    Presorted { descends: bool },
    /// Each of this many distinct keys was counted in a hash table.
    Histogram { distinct: usize },
    /// The misranked rows were indexed, and every row looked up.
    Misranked,
    /// The rows were scattered into buckets, each of which took the direct path.
    Buckets,
}

/// Whether indexing `keys` keys for `probes` lookups is cheaper than comparing all their pairs.
pub(super) fn is_worth_an_index<K: Key>(keys: usize, probes: usize) -> bool {
    keys * (probes / K::LANES) > INDEX_SETUP_COST + INDEX_COST_PER_KEY * (keys + probes)
}

/// Finds a cut that seems to misrank so few of `rows` rows that indexing those beats buckets.
pub(super) fn cut_with_few_misranked<K: Key>(rows: usize, sample: &RowSample<K>) -> Option<K> {
    let (drawn, (cut, misranked)) = (sample.keys.len(), best_cut(sample));
    let are_rare = misranked * MIN_ROWS_PER_MISRANKED <= drawn;
    (are_rare && misranked * (rows / drawn) <= MAX_MISRANKED).then_some(cut)
}
