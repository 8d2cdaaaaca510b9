//! Count: how many (positive, negative) pairs the positives win and tie.
//!
//! Some keys are put in an [`index`], and others [`probe`] it. Besides the layouts that all
//! primitives share, a count has two shortcuts, for [`presorted`] rows and for rows of which few
//! are [`misranked`]. The thresholds between them are in [`path`].

mod batch;
pub(crate) mod index;
mod misranked;
pub(crate) mod pairs;
mod path;
mod presorted;
pub(crate) mod probe;
#[cfg(test)]
mod tests;
mod trim;

use self::index::Index;
use self::misranked::count_by_misranked;
use self::pairs::Pairs;
use self::path::{MAX_DIRECT_ROWS, MAX_PRESORTED_THREADS, Path, THRESHOLDS};
use self::path::{cut_with_few_misranked, is_worth_an_index};
use self::presorted::count_presorted;
use self::probe::{Prober, compare_all};
use crate::base::error::Result;
use crate::base::{buffer, parallel};
use crate::kernel::key::Key;
use crate::kernel::layout::by_class::append_by_class;
use crate::kernel::layout::choice::{BucketPlan, Layout};
use crate::kernel::layout::partition::Partition;
use crate::kernel::layout::slots::Lookups;
use crate::kernel::payload::NoPayloads;
use crate::kernel::rows::Rows;

/// An index is shown examples of its probes only if there are this many. Fewer would not win back
/// the time that it takes to see where they crowd.
const MIN_PROBES_FOR_EXAMPLES: usize = 1024;

/// The buffers of a count, which it leaves for the next.
#[derive(Default)]
pub(crate) struct Counter<K: Key> {
    index: Index<K>,
    prober: Prober<K>,
    by_class: [Vec<K>; 2],
}

/// Counts the pairs of `rows`. A small input borrows the buffers of this thread's last call.
pub(crate) fn count<K: Key>(rows: &dyn Rows<K>, threads: usize) -> Result<Pairs> {
    let count = |counter: &mut Counter<K>| counter.count(rows, threads);
    if rows.len() <= MAX_DIRECT_ROWS {
        buffer::with_spare(count)
    } else {
        count(&mut Counter::default())
    }
}

impl<K: Key> Counter<K> {
    /// Counts the pairs of `rows`.
    pub(crate) fn count(&mut self, rows: &dyn Rows<K>, threads: usize) -> Result<Pairs> {
        self.count_and_tell(rows, threads).map(|(pairs, _)| pairs)
    }

    /// Gives the pairs, and the path that found them. A path that the sample has misled gives up,
    /// and the next one is tried.
    fn count_and_tell(&mut self, rows: &dyn Rows<K>, threads: usize) -> Result<(Pairs, Path)> {
        let Some(sample) = THRESHOLDS.sample(rows)? else {
            return Ok((self.count_directly(rows)?, Path::Direct));
        };
        if let Some(descends) = sample.descends.filter(|_| threads <= MAX_PRESORTED_THREADS)
            && let Some(pairs) = count_presorted(rows, descends)?
        {
            return Ok((pairs, Path::Presorted { descends }));
        }
        match Layout::from_sample(rows, &NoPayloads, sample, &THRESHOLDS, threads)? {
            Layout::Direct => Ok((self.count_directly(rows)?, Path::Direct)),
            Layout::Histogram(ties) => {
                Ok((Pairs::of_ties(&ties), Path::Histogram { distinct: ties.len() }))
            }
            Layout::Buckets(plan) => {
                if let Some(cut) = cut_with_few_misranked(rows.len(), &plan.sample)
                    && let Some(pairs) = count_by_misranked(rows, cut, &plan.sample, threads)?
                {
                    return Ok((pairs, Path::Misranked));
                }
                Ok((count_in_buckets(rows, &plan, threads)?, Path::Buckets))
            }
        }
    }

    /// Counts rows that fit the cache, by indexing the smaller class and looking up the other.
    fn count_directly(&mut self, rows: &dyn Rows<K>) -> Result<Pairs> {
        let keys = match rows.by_class() {
            Some(keys) => keys,
            None => {
                for keys in &mut self.by_class {
                    keys.clear();
                    buffer::reserve(keys, rows.len())?;
                }
                append_by_class(rows, 0..rows.len(), self.by_class.each_mut())?;
                self.by_class.each_ref().map(Vec::as_slice)
            }
        };
        let sizes = keys.map(<[K]>::len);
        let indexed = usize::from(sizes[1] < sizes[0]);
        let (few, many) = (keys[indexed], keys[1 - indexed]);
        let half_wins = if is_worth_an_index::<K>(few.len(), many.len()) {
            let examples = if many.len() < MIN_PROBES_FOR_EXAMPLES { &[] } else { many };
            self.index.build(few, Lookups { count: many.len(), examples })?;
            self.prober.half_wins(&self.index, many)?
        } else {
            compare_all(few, many)
        };
        Ok(Pairs::from_probes(sizes.map(|size| size as u64), indexed, half_wins))
    }

    /// Counts the pairs within one bucket.
    fn count_bucket(&mut self, partition: &Partition<K>, bucket: usize) -> Result<Pairs> {
        let (sizes, bounds) = (partition.sizes(bucket), partition.bounds(bucket));
        let indexed = usize::from(sizes[1] < sizes[0]);
        if bounds.0 == bounds.1 || sizes[indexed] == 0 {
            return Ok(Pairs::tied(sizes.map(|size| size as u64)));
        }
        let (keys, index) = (&mut self.by_class[0], &mut self.index);
        keys.clear();
        buffer::reserve(keys, sizes[indexed])?;
        partition.pieces(bucket, indexed).for_each(|(piece, _)| keys.extend_from_slice(piece));
        index.build_within(keys, bounds, Lookups { count: sizes[1 - indexed], examples: &[] })?;
        let probes = partition.pieces(bucket, 1 - indexed);
        let half_wins = probes.map(|(piece, _)| self.prober.half_wins(index, piece));
        Ok(Pairs::from_probes(
            sizes.map(|size| size as u64),
            indexed,
            half_wins.sum::<Result<_>>()?,
        ))
    }
}

/// Counts within each bucket. The pairs between buckets follow from their sizes.
fn count_in_buckets<K: Key>(
    rows: &dyn Rows<K>,
    plan: &BucketPlan<K>,
    threads: usize,
) -> Result<Pairs> {
    let partition = Partition::new(rows, &NoPayloads, plan, threads)?;
    let pairs = parallel::map(threads, partition.len(), |counter: &mut Counter<K>, bucket| {
        counter.count_bucket(&partition, bucket)
    })?;
    Ok(pairs.into_iter().fold(Pairs::default(), Pairs::below))
}
