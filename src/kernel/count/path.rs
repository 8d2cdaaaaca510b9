//! Which way to count. This is the only place that chooses.

use super::errors::{MAX_ERRORS, best_cut};
use crate::kernel::key::Key;
use crate::kernel::layout::census;
use crate::kernel::layout::sample::Sample;

/// Fewer rows are not sampled: that would take a tenth as long as counting them.
pub(super) const MIN_SAMPLED_ROWS: usize = 2048;
/// Up to here all keys, and an index of half of them, work within the second-level cache.
pub(crate) const MAX_DIRECT_ROWS: usize = 100_000;
/// One pass over sorted rows, which cannot be shared, is as fast as buckets on this many threads.
pub(super) const MAX_PRESORTED_THREADS: usize = 3;
/// A census saves a few nanoseconds on each row.
pub(super) const MIN_ROWS_PER_KEY: usize = 28;
/// Indexing the errors looks up every row, and so beats buckets only if at most one row in this many
/// is an error.
pub(super) const MIN_ROWS_PER_ERROR: usize = 32;
/// With more errors than one in this many rows, and no ties, trimming would remove too few keys.
pub(super) const MIN_ROWS_PER_TRIMMED_ERROR: usize = 5;
/// What an index costs to set up, and for each key and probe, in vector compares.
const INDEX_SETUP_COST: usize = 1000;
const INDEX_COST_PER_KEY: usize = 5;

/// If not, the path is the [general](Path::general) one.
pub(super) fn is_worth_a_sample(rows: usize) -> bool {
    rows >= MIN_SAMPLED_ROWS
}

/// If not, the direct path compares all pairs.
pub(super) fn is_worth_an_index<K: Key>(keys: usize, probes: usize) -> bool {
    keys * (probes / K::LANES) > INDEX_SETUP_COST + INDEX_COST_PER_KEY * (keys + probes)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Path<K> {
    /// Index the smaller class, and look up the other. If it `trims`, the keys at or beyond the
    /// ends of the index are only counted.
    Direct { trims: bool },
    /// One pass over rows that arrive in order of key.
    Presorted { descends: bool },
    /// Count each of about this many distinct keys in a hash table.
    Census { distinct: usize },
    /// Index the positives up to the key `cut` and the negatives above it, and look up every row.
    Errors { cut: K },
    /// Scatter the rows into buckets, and take the direct path in each.
    Buckets,
}

impl<K: Key> Path<K> {
    /// The path that suits any rows, and so takes over if another gives up.
    pub(super) fn general(rows: usize) -> Self {
        if rows <= MAX_DIRECT_ROWS { Self::Direct { trims: true } } else { Self::Buckets }
    }

    pub(super) fn choose(rows: usize, sample: &Sample<K>, threads: usize) -> Self {
        if let Some(descends) = sample.descends.filter(|_| threads <= MAX_PRESORTED_THREADS) {
            return Self::Presorted { descends };
        }
        if let Some(distinct) = census::worthwhile(rows, sample, MIN_ROWS_PER_KEY) {
            return Self::Census { distinct };
        }
        let (drawn, (cut, errors)) = (sample.keys.len(), best_cut(sample));
        if rows <= MAX_DIRECT_ROWS {
            let has_ties = sample.keys.windows(2).any(|pair| pair[0] == pair[1]);
            Self::Direct { trims: has_ties || errors * MIN_ROWS_PER_TRIMMED_ERROR <= drawn }
        } else if errors * MIN_ROWS_PER_ERROR <= drawn && errors * (rows / drawn) <= MAX_ERRORS {
            Self::Errors { cut }
        } else {
            Self::Buckets
        }
    }
}
