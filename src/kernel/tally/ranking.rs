//! Rows in descending order of key, as a sequence of *parts*: sorted runs that each fit the cache,
//! and ties of any size.

use std::ops::Range;
use std::sync::Mutex;

use super::tie::Tie;
use crate::base::error::Result;
use crate::base::parallel::lock;
use crate::base::{buffer, interrupt, parallel};
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::by_class::SortedOut;
use crate::kernel::layout::choice::{Layout, Thresholds};
use crate::kernel::layout::histogram::Counted;
use crate::kernel::layout::partition::Partition;
use crate::kernel::layout::sort::Sorter;
use crate::kernel::payload::{Payload, Payloads};
use crate::kernel::rows::Rows;

/// Up to this many rows are sorted in one piece, which still fits the second-level cache.
pub(in crate::kernel) const MAX_DIRECT_ROWS: usize = 16_384;
/// A histogram saves most of the time of sorting each row, so it pays from this many rows for each
/// distinct key.
const MIN_ROWS_PER_KEY: usize = 16;
/// A bucket gets about this many rows. Sorting touches about 60 bytes for each row, and a bucket of
/// twice this size should fit the second-level cache.
const ROWS_PER_BUCKET: usize = 4096;

/// Each thread sorts this many runs ahead, so that a slow run or two does not leave the others
/// idle.
const RUNS_AHEAD_PER_THREAD: usize = 8;

/// The rows of a ranking that lie in one range of keys. Equal keys are never in two parts.
pub(crate) enum Part<'a, K: Key, P> {
    Run(&'a Run<K, P>),
    Tie(Tie<'a, K, P>),
}

/// The rows of a range of keys, sorted downwards. A row's *rank* is its position after the sort,
/// and its *origin* is its position before it.
#[derive(Default)]
pub(crate) struct Run<K: Key, P> {
    sorter: Sorter<K>,
    /// The rows before the sort. The keys are complemented, so that an ascending sort ranks them
    /// downwards.
    unsorted: SortedOut<K, P>,
    /// If this is `Some(top)`, each key of `unsorted` is instead `2 * (top - key) + class`. That
    /// carries the class along, so the sort need not keep track of origins.
    pub(in crate::kernel) packed_below: Option<K>,
    /// The histogram, descending, if the rows were only counted. The run then holds no rows.
    pub(in crate::kernel) counted: Vec<Counted<K>>,
}

impl<K: Key, P: Payload> Run<K, P> {
    /// Gives the complemented keys in order, and the origin of each.
    pub(in crate::kernel) fn sorted(&self) -> (&[K], &[u32]) {
        self.sorter.sorted(self.unsorted.keys.len())
    }

    #[inline(always)]
    pub(crate) fn is_positive(&self, origin: u32) -> bool {
        origin as usize >= self.unsorted.negatives
    }

    #[inline(always)]
    pub(crate) fn payload(&self, origin: u32) -> P {
        self.unsorted.payloads[origin as usize]
    }

    /// Gives the number of rows.
    pub(crate) fn len(&self) -> usize {
        self.unsorted.keys.len()
    }

    /// Lists the payloads of the rows that have these ranks.
    pub(crate) fn payloads(&self, ranks: Range<usize>) -> impl Iterator<Item = P> {
        self.sorted().1[ranks].iter().map(|&origin| self.payload(origin))
    }

    /// Lists each distinct key, descending, with the ranks of its negative and of its positive
    /// rows.
    pub(crate) fn ties(&self) -> impl Iterator<Item = (K, [Range<usize>; 2])> {
        let (keys, origins) = self.sorted();
        let mut end = 0;
        std::iter::from_fn(move || {
            let (start, key, mut positives) = (end, *keys.get(end)?, 0);
            while keys.get(end) == Some(&key) {
                positives += usize::from(self.is_positive(origins[end]));
                end += 1;
            }
            Some((!key, [start..end - positives, end - positives..end]))
        })
    }

    /// Empties the run, and makes room for `rows` rows.
    fn clear(&mut self, rows: usize) -> Result<()> {
        self.counted.clear();
        self.packed_below = None;
        self.unsorted.keys.clear();
        self.unsorted.payloads.clear();
        buffer::reserve(&mut self.unsorted.keys, rows)?;
        buffer::reserve(&mut self.unsorted.payloads, if P::IS_CARRIED { rows } else { 0 })
    }

    fn sort(&mut self, (low, high): Bounds<K>) -> Result<()> {
        self.sorter.sort(&self.unsorted.keys, (!high, !low)).map(drop)
    }

    /// Makes all of `rows` into one run.
    fn load_rows(&mut self, rows: &dyn Rows<K>, source: &dyn Payloads<P>) -> Result<()> {
        self.clear(0)?;
        self.unsorted.load(rows, source)?;
        self.unsorted.keys.iter_mut().for_each(|key| *key = !*key);
        self.sort(rows.bounds())
    }

    /// Makes a bucket into a run. A bucket of one key leaves the run empty, since it is read as a
    /// [`Tie`].
    fn load_bucket(&mut self, partition: &Partition<K, P>, bucket: usize) -> Result<()> {
        let (sizes, bounds) = (partition.sizes(bucket), partition.bounds(bucket));
        if bounds.0 == bounds.1 {
            return self.clear(0);
        }
        self.clear(sizes[0] + sizes[1])?;
        let (top, span) = (bounds.1.into(), bounds.1.into().abs_diff(bounds.0.into()));
        if !P::IS_CARRIED && span < K::MAX.into() as u64 / 2 {
            for class in 0..2 {
                let pack = move |&key: &K| K::truncate(2 * (top - key.into()) + class as i64);
                partition.pieces(bucket, class).for_each(
                    |(keys, _)| vectorized!(_ => self.unsorted.keys.extend(keys.iter().map(pack))),
                );
            }
            self.packed_below = Some(bounds.1);
            let bounds = (K::default(), K::truncate(2 * span as i64 + 1));
            return self.sorter.sort_keys_only(&self.unsorted.keys, bounds).map(drop);
        }
        for (keys, payloads) in partition.pieces(bucket, 0).chain(partition.pieces(bucket, 1)) {
            self.unsorted.keys.extend(keys.iter().map(|&key| !key));
            self.unsorted.payloads.extend_from_slice(payloads);
        }
        self.unsorted.negatives = sizes[0];
        self.sort(bounds)
    }
}

/// Rows that are laid out for ranking. Each part is sorted only when it is asked for.
pub(crate) struct Ranking<'a, K, P> {
    source: Unranked<'a, K, P>,
}

/// The rows of a ranking, in the layout that was chosen for them.
enum Unranked<'a, K, P> {
    Rows(&'a dyn Rows<K>, &'a dyn Payloads<P>),
    Histogram(Vec<Counted<K>>),
    Partition(Partition<K, P>),
}

impl<'a, K: Key, P: Payload> Ranking<'a, K, P> {
    pub(crate) fn new(
        rows: &'a dyn Rows<K>,
        payloads: &'a dyn Payloads<P>,
        threads: usize,
    ) -> Result<Self> {
        let thresholds = Thresholds {
            min_sampled_rows: MAX_DIRECT_ROWS + 1,
            max_direct_rows: MAX_DIRECT_ROWS,
            rows_per_bucket: ROWS_PER_BUCKET,
            // A histogram loses the single rows, and with them the order in which weights are added.
            min_rows_per_key: (!P::IS_CARRIED).then_some(MIN_ROWS_PER_KEY),
        };
        let source = match Layout::choose(rows, payloads, &thresholds, threads)? {
            Layout::Direct => Unranked::Rows(rows, payloads),
            Layout::Histogram(counted) => Unranked::Histogram(counted),
            Layout::Buckets(plan) => {
                Unranked::Partition(Partition::new(rows, payloads, &plan, threads)?)
            }
        };
        Ok(Self { source })
    }

    /// Gives the number of parts.
    pub(crate) fn len(&self) -> usize {
        if let Unranked::Partition(partition) = &self.source { partition.len() } else { 1 }
    }

    /// Gives the part at `position`, which is sorted into `run` unless it is a tie. The first part
    /// has the greatest keys.
    pub(crate) fn part<'r>(
        &'r self,
        position: usize,
        run: &'r mut Run<K, P>,
    ) -> Result<Part<'r, K, P>> {
        self.load(position, run).map(|()| self.loaded(position, run))
    }

    /// Gives the part at `position`, once [`load`](Self::load) has sorted it into `run`.
    fn loaded<'r>(&'r self, position: usize, run: &'r Run<K, P>) -> Part<'r, K, P> {
        let Unranked::Partition(partition) = &self.source else { return Part::Run(run) };
        let bucket = self.len() - 1 - position;
        let (low, high) = partition.bounds(bucket);
        if low == high { Part::Tie(Tie { partition, bucket }) } else { Part::Run(run) }
    }

    #[cfg(test)]
    pub(in crate::kernel) fn path(&self) -> &'static str {
        match self.source {
            Unranked::Rows(..) => "direct",
            Unranked::Histogram(_) => "histogram",
            Unranked::Partition(_) => "buckets",
        }
    }

    /// Sorts the part at `position` into `run`.
    fn load(&self, position: usize, run: &mut Run<K, P>) -> Result<()> {
        match &self.source {
            Unranked::Rows(rows, payloads) => run.load_rows(*rows, *payloads),
            Unranked::Histogram(counted) => {
                run.clear(0)?;
                buffer::extend(&mut run.counted, counted).map(|()| run.counted.reverse())
            }
            Unranked::Partition(partition) => run.load_bucket(partition, self.len() - 1 - position),
        }
    }

    /// Visits the parts in order, on this thread. If there are several threads, they sort a wave of
    /// runs before each wave is visited.
    pub(crate) fn for_each(
        &self,
        threads: usize,
        run: &mut Run<K, P>,
        mut visit: impl FnMut(Part<K, P>) -> Result<()>,
    ) -> Result<()> {
        if threads == 1 {
            return (0..self.len()).try_for_each(|position| {
                interrupt::checkpoint()?;
                visit(self.part(position, run)?)
            });
        }
        let wave: Vec<Mutex<Run<K, P>>> =
            (0..RUNS_AHEAD_PER_THREAD * threads).map(|_| Mutex::default()).collect();
        for first in (0..self.len()).step_by(wave.len()) {
            let wave = &wave[..wave.len().min(self.len() - first)];
            parallel::map(threads, wave.len(), |(), i| self.load(first + i, &mut lock(&wave[i])))?;
            (first..)
                .zip(wave)
                .try_for_each(|(position, run)| visit(self.loaded(position, &lock(run))))?;
        }
        Ok(())
    }
}
