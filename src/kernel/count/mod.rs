//! Count: how many (positive, negative) pairs the positives win and tie.
//!
//! Some keys are put in an [`index`], and others [`probe`] it. [`path`] chooses which, and whether
//! the rows allow a shortcut.

mod batch;
mod errors;
pub(crate) mod index;
pub(crate) mod pairs;
mod path;
mod presorted;
pub(crate) mod probe;
#[cfg(test)]
mod tests;
mod trim;

use self::errors::count_by_errors;
use self::index::Index;
use self::pairs::Pairs;
pub(crate) use self::path::MAX_DIRECT_ROWS;
use self::path::{Path, is_worth_a_sample, is_worth_an_index};
use self::presorted::count_presorted;
use self::probe::{Prober, compare_all};
use crate::base::error::Result;
use crate::base::{buffer, parallel};
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::buckets::Buckets;
use crate::kernel::layout::by_class::append_by_class;
use crate::kernel::layout::census::census;
use crate::kernel::layout::partition::Partition;
use crate::kernel::layout::sample::Sample;
use crate::kernel::layout::slots::Lookups;
use crate::kernel::payload::NoPayloads;
use crate::kernel::rows::Rows;

/// A bucket's index then stays within the second-level cache, with room for the probes to pass.
const ROWS_PER_BUCKET: usize = 16_384;
/// Fewer probes would not win back the time that it takes to see where they crowd.
const MIN_PROBES_FOR_EXAMPLES: usize = 1024;

/// Buffers that one count leaves for the next.
#[derive(Default)]
pub(crate) struct Counter<K: Key> {
    index: Index<K>,
    prober: Prober<K>,
    by_class: [Vec<K>; 2],
}

pub(crate) fn count<K: Key>(rows: &dyn Rows<K>, threads: usize) -> Result<Pairs> {
    let count = |counter: &mut Counter<K>| counter.count(rows, threads);
    if rows.len() <= MAX_DIRECT_ROWS {
        buffer::with_spare(count)
    } else {
        count(&mut Counter::default())
    }
}

impl<K: Key> Counter<K> {
    pub(crate) fn count(&mut self, rows: &dyn Rows<K>, threads: usize) -> Result<Pairs> {
        self.count_and_tell(rows, threads).map(|(pairs, _)| pairs)
    }

    /// The pairs, and the path that gave them.
    fn count_and_tell(&mut self, rows: &dyn Rows<K>, threads: usize) -> Result<(Pairs, Path<K>)> {
        if !is_worth_a_sample(rows.len()) {
            return Ok((self.count_directly(rows, true)?, Path::general(rows.len())));
        }
        let sample = Sample::draw(rows, Buckets::<K>::sample_size(rows.len(), ROWS_PER_BUCKET))?;
        let mut path = Path::choose(rows.len(), &sample, threads);
        loop {
            let pairs = match path {
                Path::Direct { trims } => Some(self.count_directly(rows, trims)?),
                Path::Presorted { descends } => count_presorted(rows, descends)?,
                Path::Census { distinct } => {
                    census(rows, &NoPayloads, distinct, threads)?.map(|ties| Pairs::of_ties(&ties))
                }
                Path::Errors { cut } => count_by_errors(rows, cut, &sample, threads)?,
                Path::Buckets => Some(count_in_buckets(rows, &sample, threads)?),
            };
            match pairs {
                Some(pairs) => return Ok((pairs, path)),
                None => path = Path::general(rows.len()),
            }
        }
    }

    fn count_directly(&mut self, rows: &dyn Rows<K>, trims: bool) -> Result<Pairs> {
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
        count_direct(&mut self.index, &mut self.prober, keys, (!trims).then(|| rows.bounds()))
    }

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

fn count_in_buckets<K: Key>(
    rows: &dyn Rows<K>,
    sample: &Sample<K>,
    threads: usize,
) -> Result<Pairs> {
    let buckets = Buckets::fit(&sample.keys, rows.bounds(), rows.len(), ROWS_PER_BUCKET)?;
    let partition = Partition::new(rows, &NoPayloads, buckets, threads)?;
    let pairs = parallel::map(threads, partition.len(), |counter: &mut Counter<K>, bucket| {
        counter.count_bucket(&partition, bucket)
    })?;
    Ok(pairs.into_iter().fold(Pairs::default(), Pairs::below))
}

/// Counts the keys of the negatives and of the positives. Given their bounds, it does not trim them.
fn count_direct<K: Key>(
    index: &mut Index<K>,
    prober: &mut Prober<K>,
    keys: [&[K]; 2],
    untrimmed: Option<Bounds<K>>,
) -> Result<Pairs> {
    let sizes = keys.map(<[K]>::len);
    let indexed = usize::from(sizes[1] < sizes[0]);
    let (few, many) = (keys[indexed], keys[1 - indexed]);
    let half_wins = if !is_worth_an_index::<K>(few.len(), many.len()) {
        compare_all(few, many)
    } else {
        let examples = if many.len() < MIN_PROBES_FOR_EXAMPLES { &[] } else { many };
        match untrimmed {
            Some(bounds) => {
                index.build_within(few, bounds, Lookups { count: many.len(), examples: &[] })?
            }
            None => index.build(few, Lookups { count: many.len(), examples })?,
        }
        prober.half_wins(index, many)?
    };
    Ok(Pairs::from_probes(sizes.map(|size| size as u64), indexed, half_wins))
}
