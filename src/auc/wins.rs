//! Pair counts for every column of a matrix, in one pass over it.
//!
//! A column's *own* rows are those of its class, or those that carry its label. Their keys are
//! indexed, and the whole column is looked up in that index. With the rows in class order, that
//! gives all of a class's one-vs-one pairs too. The time is in proportion to the size of the matrix.

use std::ops::Range;
use std::sync::Mutex;

use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::parallel::lock;
use crate::base::{buffer, interrupt, parallel};
use crate::input::classes::Classes;
use crate::kernel::band::{self, Band};
use crate::kernel::count::count;
use crate::kernel::count::index::Index;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::count::probe::{Prober, search};
use crate::kernel::key::{Domain, Key, read_keys, with_key};
use crate::kernel::layout::slots::{BATCH, Lookups};
use crate::kernel::rows::{ByClass, spread};

/// With more own rows than this, a column's index outgrows the cache, and a binary count is faster.
pub(super) const MAX_OWN_ROWS: usize = 1 << 17;
/// Rows that one task takes through a band: enough to pay for bringing its indexes into the cache.
const TASK_ROWS: usize = 16_384;
/// Keys read at a time, unless one batch of each column is more. They fit the second-level cache.
const BAND_KEYS: usize = 32_768;
/// An index of at least this many keys is shown this many of its probes, to see where they crowd.
const EXAMPLES: usize = 256;
/// The indexes of a band share the cache, so each is sized as if for this many times fewer lookups.
const SHARED_CACHE_DISCOUNT: usize = 16;
/// A lookup takes as long to start as a binary search takes for this many probes.
const MIN_PROBES: usize = 24;

/// Lists the own rows of a column, in pieces.
pub(super) trait OwnRows: Sync {
    fn of(&self, column: usize) -> impl Iterator<Item = &[usize]>;

    fn count(&self, column: usize) -> usize {
        self.of(column).map(<[usize]>::len).sum()
    }
}

impl OwnRows for Vec<Vec<usize>> {
    fn of(&self, column: usize) -> impl Iterator<Item = &[usize]> {
        std::iter::once(&self[column][..])
    }
}

/// Class `c` is scored by column `column_of[c]`, which ascends.
#[derive(Clone, Copy)]
pub(super) struct ClassColumns<'a> {
    pub(super) classes: &'a Classes,
    pub(super) column_of: &'a [usize],
}

impl ClassColumns<'_> {
    pub(super) fn class_of(&self, column: usize) -> Option<usize> {
        self.column_of.binary_search(&column).ok()
    }

    /// Whether a typical class is too large to index.
    pub(super) fn are_large(&self) -> bool {
        self.classes.rows() / self.classes.len() > MAX_OWN_ROWS
    }
}

impl OwnRows for ClassColumns<'_> {
    fn of(&self, column: usize) -> impl Iterator<Item = &[usize]> {
        let tiles = |class| self.classes.tiles.iter().map(move |tile| tile.rows_of(class));
        self.class_of(column).into_iter().flat_map(tiles)
    }
}

/// Each column's AUC, of its own rows against the rest. NaN if either are none.
pub(super) fn against_rest(scores: &Array, own: &impl OwnRows, threads: usize) -> Result<Vec<f64>> {
    let conceded =
        with_key!(Domain::of(scores.dtype()), K => conceded_to_all::<K>(scores, own, threads))?;
    buffer::collect(conceded.into_iter().enumerate().map(|(column, conceded)| {
        // The own rows were looked up too, and won half their pairs with each other.
        let size = own.count(column);
        let by_rest = conceded.saturating_sub((size as u128).pow(2));
        Pairs::from_probes([scores.rows() - size, size], 1, by_rest).auc()
    }))
}

/// For each column, the half wins of all its rows over its own.
fn conceded_to_all<K: Key>(
    scores: &Array,
    own: &impl OwnRows,
    threads: usize,
) -> Result<Vec<u128>> {
    let indexes = index_columns::<K, _>(scores, own, threads, |_| Ok(()))?;
    let totals = Mutex::new(buffer::filled(scores.columns(), 0)?);
    let parts = scores.rows().div_ceil(TASK_ROWS);
    for_bands(scores, parts, threads, |(band, prober), columns, part| {
        let mut conceded = buffer::filled(columns.len(), 0)?;
        for rows in pieces(parallel::share(scores.rows(), parts, part), columns.len()) {
            band.read(scores, columns.clone(), Pick::From(rows.start), rows.len())?;
            for (i, (index, ())) in indexes[columns.clone()].iter().enumerate() {
                conceded[i] += prober.half_wins(index, band.column(i))?;
            }
        }
        lock(&totals)[columns].iter_mut().zip(conceded).for_each(|(total, more)| *total += more);
        Ok(())
    })?;
    Ok(std::mem::take(&mut *lock(&totals)))
}

/// The counts of one-vs-one.
pub(super) struct Rivalries<'a> {
    sizes: &'a [usize],
    /// For each class, the half wins of each rival over it, in its column.
    conceded: Vec<Vec<u128>>,
}

impl<'a> Rivalries<'a> {
    pub(super) fn count(scores: &Array, own: ClassColumns<'a>, threads: usize) -> Result<Self> {
        let conceded = with_key!(Domain::of(scores.dtype()), K => match own.are_large() {
            true => conceded_by_pair::<K>(scores, own, threads),
            false => conceded_to_each::<K>(scores, own, threads),
        })?;
        Ok(Self { sizes: &own.classes.sizes, conceded })
    }

    pub(super) fn auc(&self, class: usize, rival: usize) -> f64 {
        let sizes = [self.sizes[rival], self.sizes[class]];
        Pairs::from_probes(sizes, 1, self.conceded[class][rival]).auc()
    }
}

fn conceded_to_each<K: Key>(
    scores: &Array,
    own: ClassColumns,
    threads: usize,
) -> Result<Vec<Vec<u128>>> {
    let classes = own.classes;
    let has_short_parts =
        classes.tiles.iter().flat_map(|tile| &tile.parts).any(|(_, rows)| rows.len() < MIN_PROBES);
    let indexes = index_columns(scores, &own, threads, |keys: &mut [K]| match has_short_parts {
        true => {
            keys.sort_unstable();
            buffer::collect(keys.iter().copied())
        }
        false => Ok(Vec::new()),
    })?;
    let totals = parallel::map(threads, classes.len(), |(), _| {
        buffer::filled(classes.len(), 0).map(Mutex::new)
    })?;
    for_bands(scores, classes.tiles.len(), threads, |(band, prober), columns, tile| {
        let tile = &classes.tiles[tile];
        for rows in pieces(0..tile.rows.len(), columns.len()) {
            interrupt::checkpoint()?;
            band.read(scores, columns.clone(), Pick::At(&tile.rows[rows.clone()]), rows.len())?;
            let parts =
                &tile.parts[tile.parts.partition_point(|(_, part)| part.end <= rows.start)..];
            let parts = &parts[..parts.partition_point(|(_, part)| part.start < rows.end)];
            for (i, column) in columns.clone().enumerate() {
                let Some(class) = own.class_of(column) else { continue };
                let ((index, sorted), mut totals) = (&indexes[column], lock(&totals[class]));
                for (rival, part) in parts.iter().filter(|(rival, _)| *rival != class) {
                    let within =
                        part.start.saturating_sub(rows.start)..part.end.min(rows.end) - rows.start;
                    let probes = &band.column(i)[within];
                    totals[*rival] += match part.len() < MIN_PROBES {
                        true => half_wins_by_search(sorted, probes),
                        false => prober.half_wins(index, probes)?,
                    };
                }
            }
        }
        Ok(())
    })?;
    buffer::collect(totals.iter().map(|total| std::mem::take(&mut *lock(total))))
}

fn half_wins_by_search<K: Key>(sorted: &[K], probes: &[K]) -> u128 {
    // In a good model's column, most rivals lose to every own row.
    let contenders = probes.iter().filter(|&&probe| probe >= sorted[0]);
    contenders.map(|&probe| search(sorted, probe) as u64).sum::<u64>().into()
}

/// One-vs-one as one binary count per pair.
fn conceded_by_pair<K: Key>(
    scores: &Array,
    own: ClassColumns,
    threads: usize,
) -> Result<Vec<Vec<u128>>> {
    let (mut keys, mut rivals) = (Vec::<K>::new(), Vec::new());
    let bounds = Domain::of(scores.dtype()).bounds();
    let of_column = |&column: &usize| {
        let scores = scores.column(column);
        let keys = &*read_rows(&scores, &own, column, &mut keys)?;
        let of_rival = |&rival: &usize| match rival == column {
            true => Ok(0),
            false => {
                let keys = [keys, read_rows(&scores, &own, rival, &mut rivals)?];
                Ok(count(&ByClass { keys, bounds }, threads)?.half_wins)
            }
        };
        own.column_of.iter().map(of_rival).collect()
    };
    own.column_of.iter().map(of_column).collect()
}

/// The index of each column's own keys, and what `keep` makes of those keys.
fn index_columns<K: Key, T: Send>(
    scores: &Array,
    own: &impl OwnRows,
    threads: usize,
    keep: impl Fn(&mut [K]) -> Result<T> + Sync,
) -> Result<Vec<(Index<K>, T)>> {
    let sampled = buffer::collect(spread(scores.rows(), EXAMPLES.min(scores.rows())))?;
    parallel::map(threads, scores.columns(), |(keys, index): &mut (Vec<K>, Index<K>), column| {
        let (scores, mut examples) = (scores.column(column), [K::default(); EXAMPLES]);
        let keys = read_rows(&scores, own, column, keys)?;
        let examples = if keys.len() < EXAMPLES { &mut [][..] } else { &mut examples };
        read_keys(&scores, Pick::At(&sampled), examples)?;
        index.build(keys, Lookups { count: scores.rows() / SHARED_CACHE_DISCOUNT, examples })?;
        Ok((index.take_built(), keep(keys)?))
    })
}

/// The keys of one column of `scores`, in the rows that `owner` owns.
fn read_rows<'k, K: Key>(
    scores: &Array,
    own: &impl OwnRows,
    owner: usize,
    keys: &'k mut Vec<K>,
) -> Result<&'k mut [K]> {
    let keys = buffer::scratch(keys, own.count(owner))?;
    let mut rest = &mut keys[..];
    for rows in own.of(owner) {
        read_keys(scores, Pick::At(rows), rest.split_off_mut(..rows.len()).unwrap_or_default())?;
    }
    Ok(keys)
}

/// Calls `visit` on each band of columns with each of `parts` parts of the rows.
fn for_bands<K: Key>(
    scores: &Array,
    parts: usize,
    threads: usize,
    visit: impl Fn(&mut (Band<K>, Prober<K>), Range<usize>, usize) -> Result<()> + Sync,
) -> Result<()> {
    /// Narrower bands, if that is what it takes to have this many tasks for each extra thread.
    const TASKS_PER_THREAD: usize = 4;
    let columns = scores.columns();
    let wanted = (TASKS_PER_THREAD * (threads - 1)).div_ceil(parts);
    let bands = columns.div_ceil(band::width::<K>(scores)).max(wanted).min(columns);
    let task = |scratch: &mut _, task| {
        visit(scratch, parallel::share(columns, bands, task / parts), task % parts)
    };
    parallel::map(threads, bands * parts, task).map(drop)
}

/// `rows` cut into the pieces that a band of `width` columns reads at a time.
fn pieces(rows: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    let step = (BAND_KEYS / width / BATCH).max(1) * BATCH;
    rows.clone().step_by(step).map(move |start| start..rows.end.min(start + step))
}
