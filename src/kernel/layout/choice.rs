//! The one choice of how to lay out rows: in one piece, as a histogram, or in buckets.
//!
//! Count, place and tally all choose here. They do different amounts of work on a row, so each
//! brings its own [`Thresholds`].

use super::buckets::Buckets;
use super::histogram::{self, Counted, histogram};
use super::sample::RowSample;
use crate::base::error::Result;
use crate::kernel::key::Key;
use crate::kernel::payload::{Payload, Payloads};
use crate::kernel::rows::Rows;

/// The sizes at which a primitive moves from one layout to another.
pub(crate) struct Thresholds {
    /// Fewer rows than this are taken in one piece without being sampled.
    pub(crate) min_sampled_rows: usize,
    /// More rows than this are cut into buckets, unless they get a histogram.
    pub(crate) max_direct_rows: usize,
    /// The number of rows that a bucket should hold.
    pub(crate) rows_per_bucket: usize,
    /// A histogram needs this many rows for each distinct key, to win back the 100 ns or so that a
    /// key costs to enter and sort. `None` rules out a histogram.
    pub(crate) min_rows_per_key: Option<usize>,
}

impl Thresholds {
    /// Draws the sample that chooses a layout, or gives `None` if the rows are too few to repay it.
    pub(crate) fn sample<K: Key>(&self, rows: &dyn Rows<K>) -> Result<Option<RowSample<K>>> {
        let size = || Buckets::<K>::sample_size(rows.len(), self.rows_per_bucket);
        (rows.len() >= self.min_sampled_rows).then(|| RowSample::draw(rows, size())).transpose()
    }

    /// Estimates the distinct keys among `rows` rows, if they seem few enough for a histogram.
    pub(crate) fn few_keys<K: Key>(&self, rows: usize, sample: &RowSample<K>) -> Option<usize> {
        let most = histogram::MAX_KEYS.min(rows / self.min_rows_per_key?);
        Some(sample.distinct()).filter(|&keys| keys <= most)
    }
}

/// The form in which a primitive should take its rows.
pub(crate) enum Layout<K> {
    /// The rows fit the cache, and are taken in one piece.
    Direct,
    /// The rows have been counted by key. These are the distinct keys, ascending.
    Histogram(Vec<Counted<K>>),
    /// The rows should be scattered into a [`Partition`](super::partition::Partition).
    Buckets(BucketPlan<K>),
}

/// What buckets are fitted from. The fitting is left until the rows are scattered, since a count
/// needs no buckets if the sample shows the rows to be in order, or few of them to be misranked.
pub(crate) struct BucketPlan<K> {
    pub(crate) sample: RowSample<K>,
    pub(super) rows_per_bucket: usize,
}

impl<K: Key> Layout<K> {
    /// Samples the rows and chooses their layout.
    pub(crate) fn choose<P: Payload>(
        rows: &dyn Rows<K>,
        payloads: &dyn Payloads<P>,
        thresholds: &Thresholds,
        threads: usize,
    ) -> Result<Self> {
        match thresholds.sample(rows)? {
            Some(sample) => Self::from_sample(rows, payloads, sample, thresholds, threads),
            None => Ok(Self::Direct),
        }
    }

    /// Chooses the layout from a sample that [`Thresholds::sample`] has drawn. If a histogram meets
    /// far more keys than the sample showed, it is dropped, and the number of rows decides.
    pub(crate) fn from_sample<P: Payload>(
        rows: &dyn Rows<K>,
        payloads: &dyn Payloads<P>,
        sample: RowSample<K>,
        thresholds: &Thresholds,
        threads: usize,
    ) -> Result<Self> {
        if let Some(expected) = thresholds.few_keys(rows.len(), &sample)
            && let Some(counted) = histogram(rows, payloads, expected, threads)?
        {
            return Ok(Self::Histogram(counted));
        }
        if rows.len() <= thresholds.max_direct_rows {
            return Ok(Self::Direct);
        }
        Ok(Self::Buckets(BucketPlan { sample, rows_per_bucket: thresholds.rows_per_bucket }))
    }
}
