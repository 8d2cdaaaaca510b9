//! Pair counts for every column of a matrix, in one [sweep](super::sweep). With the rows in class
//! order, that gives all of a class's one-vs-one pairs too.

use std::sync::Mutex;

use super::sweep::{ClassColumns, OwnRows, TASK_ROWS, for_bands, for_own_keys, pieces, read_rows};
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::parallel::lock;
use crate::base::{buffer, interrupt, parallel};
use crate::kernel::count::count;
use crate::kernel::count::index::Index;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::count::probe::search;
use crate::kernel::key::{Domain, Key, with_key};
use crate::kernel::rows::ByClass;

/// A lookup takes as long to start as a binary search takes for this many probes.
const MIN_PROBES: usize = 24;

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
    for_own_keys(scores, own, threads, |_, keys, lookups, index| {
        index.build(keys, lookups)?;
        Ok((index.take_built(), keep(keys)?))
    })
}
