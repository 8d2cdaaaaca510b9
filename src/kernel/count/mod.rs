//! Count: how many (positive, negative) pairs the positives win and tie.
//!
//! The smaller class is indexed and the other looked up in it. Rows that do not fit the cache
//! are partitioned first: pairs from different buckets then follow from the bucket sizes.

pub(crate) mod index;
mod presorted;
pub(crate) mod probe;

use std::any::Any;
use std::cell::Cell;

use self::index::Index;
use self::presorted::count_presorted;
use self::probe::{Prober, compare_all};
use crate::base::array::Pick;
use crate::base::error::Result;
use crate::base::{buffer, parallel};
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::census::census;
use crate::kernel::layout::partition::Partition;
use crate::kernel::layout::split::{likely_rare_class, rare_keys, split_by_class};
use crate::kernel::layout::splitters::Plan;
use crate::kernel::payload::NoPayloads;
use crate::kernel::rows::{BLOCK, Rows, Split, for_blocks};

/// Up to here the whole input works within the second-level cache.
pub(in crate::kernel) const MAX_DIRECT_ROWS: usize = 100_000;
const ROWS_PER_BUCKET: usize = 16_384;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pairs {
    /// 2 for each pair whose positive is greater, 1 for each tie.
    pub(crate) half_wins: u128,
    pub(crate) negatives: u64,
    pub(crate) positives: u64,
}

impl Pairs {
    /// From the half wins of the class that was looked up in an index of class `indexed`.
    pub(crate) fn from_probes(sizes: [usize; 2], indexed: usize, half_wins: u128) -> Self {
        let mut pairs = Self { half_wins, negatives: sizes[0] as u64, positives: sizes[1] as u64 };
        if indexed == 1 {
            // Saturating, since an input that changes under us can give any count.
            pairs.half_wins = pairs.halves().saturating_sub(half_wins);
        }
        pairs
    }

    /// Negatives and positives that all have one key.
    fn tied(sizes: [usize; 2]) -> Self {
        Self::from_probes(sizes, 0, sizes[0] as u128 * sizes[1] as u128)
    }

    fn halves(self) -> u128 {
        2 * u128::from(self.positives) * u128::from(self.negatives)
    }

    /// NaN if a class is empty.
    pub(crate) fn auc(self) -> f64 {
        // The same value, without the slow 128-bit conversion.
        match (i64::try_from(self.half_wins), i64::try_from(self.halves())) {
            (Ok(wins), Ok(all)) => wins as f64 / all as f64,
            _ => self.half_wins as f64 / self.halves() as f64,
        }
    }

    /// These rows together with rows whose keys are all greater.
    pub(crate) fn below(self, above: Self) -> Self {
        let across = Self { positives: above.positives, ..self }.halves();
        Self {
            half_wins: self.half_wins + above.half_wins + across,
            negatives: self.negatives + above.negatives,
            positives: self.positives + above.positives,
        }
    }
}

/// Buffers that one count leaves for the next.
#[derive(Default)]
pub(crate) struct Counter<K> {
    index: Index<K>,
    prober: Prober<K>,
    by_class: [Vec<K>; 2],
}

/// Counts with the buffers of this thread's last small count, which are at most a few MB. Fresh
/// ones would cost up to a third of its time, in page faults.
pub(crate) fn count<K: Key>(rows: &dyn Rows<K>, threads: usize) -> Result<Pairs> {
    thread_local! {
        static SPARE: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
    }
    if rows.len() > MAX_DIRECT_ROWS {
        return Counter::default().count(rows, threads);
    }
    let spare = SPARE.try_with(Cell::take).ok().flatten().and_then(|spare| spare.downcast().ok());
    let mut counter: Box<Counter<K>> = spare.unwrap_or_default();
    let pairs = counter.count(rows, threads)?;
    _ = SPARE.try_with(|spare| spare.set(Some(counter)));
    Ok(pairs)
}

impl<K: Key> Counter<K> {
    pub(crate) fn count(&mut self, rows: &dyn Rows<K>, threads: usize) -> Result<Pairs> {
        if rows.len() <= MAX_DIRECT_ROWS {
            for keys in &mut self.by_class {
                keys.clear();
                buffer::reserve(keys, rows.len())?;
            }
            split_by_class(rows, 0..rows.len(), self.by_class.each_mut())?;
            return count_cached(
                &mut self.index,
                &mut self.prober,
                self.by_class.each_ref().map(Vec::as_slice),
                rows.bounds(),
            );
        }
        let plan = Plan::new(rows, ROWS_PER_BUCKET)?;
        // One pass on one thread is as fast as a partition on three.
        if let Some(descends) = plan.descends.filter(|_| threads <= 3)
            && let Some(pairs) = count_presorted(rows, descends)?
        {
            return Ok(pairs);
        }
        if let Some(counted) = census(rows, &plan.sample, threads)? {
            return Ok(counted
                .into_iter()
                .map(|(_, sizes)| Pairs::tied(sizes))
                .fold(Pairs::default(), Pairs::below));
        }
        if let Some(rare) = likely_rare_class(rows)?
            && let Some(pairs) = self.count_rare(rows, rare, threads)?
        {
            return Ok(pairs);
        }
        let partition = Partition::new(rows, &NoPayloads, &plan, threads)?;
        let buckets = parallel::map(threads, partition.len(), |counter: &mut Self, bucket| {
            counter.count_bucket(&partition, bucket)
        })?;
        Ok(buckets.into_iter().fold(Pairs::default(), Pairs::below))
    }

    pub(crate) fn count_split(&mut self, rows: &Split<K>, threads: usize) -> Result<Pairs> {
        match rows.len() <= MAX_DIRECT_ROWS {
            true => count_cached(&mut self.index, &mut self.prober, rows.keys, rows.bounds),
            false => self.count(rows, threads),
        }
    }

    /// `None` if the class turns out not to be rare.
    fn count_rare(
        &mut self,
        rows: &dyn Rows<K>,
        rare: u8,
        threads: usize,
    ) -> Result<Option<Pairs>> {
        let share = |part| parallel::share(rows.len(), threads, part);
        let found = parallel::map(threads, threads, |(), part| rare_keys(rows, share(part), rare))?;
        let Some(parts) = found.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let mut keys = Vec::new();
        parts.iter().try_for_each(|part| buffer::extend(&mut keys, part))?;
        self.index.build(&keys, rows.bounds())?;

        // Every row is looked up, so that this pass needs no labels.
        let half_wins = parallel::map(threads, threads, |prober: &mut Prober<K>, part| {
            let (mut block, mut half_wins) = ([K::default(); BLOCK], 0);
            for_blocks(share(part), |start, len| {
                rows.keys(Pick::From(start), &mut block[..len])?;
                half_wins += prober.half_wins(&self.index, &block[..len])?;
                Ok(())
            })?;
            Ok(half_wins)
        })?;
        let among_themselves = (keys.len() as u128).pow(2);
        let half_wins = half_wins.iter().sum::<u128>().saturating_sub(among_themselves);
        let mut sizes = [rows.len() - keys.len(); 2];
        sizes[usize::from(rare)] = keys.len();
        Ok(Some(Pairs::from_probes(sizes, rare.into(), half_wins)))
    }

    fn count_bucket(&mut self, partition: &Partition<K>, bucket: usize) -> Result<Pairs> {
        let (sizes, bounds): (_, Bounds<K>) = (partition.sizes(bucket), partition.bounds(bucket));
        let indexed = usize::from(sizes[1] < sizes[0]);
        if bounds.0 == bounds.1 || sizes[indexed] == 0 {
            return Ok(Pairs::tied(sizes));
        }
        let keys = &mut self.by_class[0];
        keys.clear();
        buffer::reserve(keys, sizes[indexed])?;
        partition.pieces(bucket, indexed).for_each(|(piece, _)| keys.extend_from_slice(piece));
        self.index.build(keys, bounds)?;
        let probes = partition.pieces(bucket, 1 - indexed);
        let half_wins = probes
            .map(|(piece, _)| self.prober.half_wins(&self.index, piece))
            .sum::<Result<_>>()?;
        Ok(Pairs::from_probes(sizes, indexed, half_wins))
    }
}

fn count_cached<K: Key>(
    index: &mut Index<K>,
    prober: &mut Prober<K>,
    keys: [&[K]; 2],
    bounds: Bounds<K>,
) -> Result<Pairs> {
    let sizes = keys.map(<[K]>::len);
    let indexed = usize::from(sizes[1] < sizes[0]);
    let (few, many) = (keys[indexed], keys[1 - indexed]);
    // In vector compares, an index costs about 1000 to set up and 5 for each key.
    let half_wins = if few.len() * (many.len() / K::LANES) <= 1000 + 5 * (few.len() + many.len()) {
        compare_all(few, many)
    } else {
        index.build(few, bounds)?;
        prober.half_wins(index, many)?
    };
    Ok(Pairs::from_probes(sizes, indexed, half_wins))
}
