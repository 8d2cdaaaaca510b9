//! The pairs of every column of a matrix of unweighted rows, in one [sweep](super). With the rows
//! read in class order, the same pass gives a class's pairs with each other class.

use std::ops::Range;
use std::sync::Mutex;

use super::{MAX_OWN_ROWS, OwnRows, TASK_ROWS, for_bands, for_own_keys, pieces, read_own_keys};
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::parallel::lock;
use crate::base::{buffer, interrupt, parallel};
use crate::kernel::count::count;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::key::{Domain, Key, with_key};
use crate::kernel::layout::slots::BATCH;
use crate::kernel::rows::ByClass;

/// If a class has fewer rows than this in a typical tile, a lookup for each class would spend most
/// of its time starting. All rows are then looked up at once, and their wins added up by class.
const MIN_ROWS_PER_LOOKUP: usize = 64;

/// Gives each column's pairs, with its own rows as the positives and the rest as the negatives.
pub(crate) fn pairs_by_column(
    scores: &Array,
    own: &impl OwnRows,
    threads: usize,
) -> Result<Vec<Pairs>> {
    let conceded =
        with_key!(Domain::of(scores.dtype()), K => conceded_to_all::<K>(scores, own, threads))?;
    buffer::collect(conceded.into_iter().enumerate().map(|(column, conceded)| {
        // The own rows were looked up too, and won half their pairs with each other.
        let size = own.count(column);
        let by_rest = conceded.saturating_sub((size as u128).pow(2));
        Pairs::from_probes([scores.rows() - size, size].map(|size| size as u64), 1, by_rest)
    }))
}

/// Gives, for each column, the half wins of all its rows over its own rows.
fn conceded_to_all<K: Key>(
    scores: &Array,
    own: &impl OwnRows,
    threads: usize,
) -> Result<Vec<u128>> {
    let indexes = for_own_keys::<K, _>(scores, own, threads, |_, keys, lookups, index| {
        index.build(keys, lookups).map(|()| index.take_built())
    })?;
    let parts = scores.rows().div_ceil(TASK_ROWS);
    let tasks = for_bands(scores, parts, threads, |(band, prober), columns, part| {
        let mut conceded = buffer::filled(columns.len(), 0)?;
        for rows in pieces(parallel::share(scores.rows(), parts, part), columns.len()) {
            band.read(scores, columns.clone(), Pick::From(rows.start), rows.len())?;
            for (i, index) in indexes[columns.clone()].iter().enumerate() {
                conceded[i] += prober.half_wins(index, band.column(i))?;
            }
        }
        Ok((columns, conceded))
    })?;
    let mut totals = buffer::filled(scores.columns(), 0)?;
    for (columns, conceded) in tasks {
        totals[columns].iter_mut().zip(conceded).for_each(|(total, more)| *total += more);
    }
    Ok(totals)
}

/// A stretch of the rows, few enough to be read within the cache, listed class by class.
pub(crate) struct ClassTile<'a> {
    /// The row numbers, by class and then ascending.
    pub(crate) rows: &'a [usize],
    /// Each class that occurs in the tile, ascending, with its part of `rows`.
    pub(crate) parts: &'a [(usize, Range<usize>)],
}

/// The pairs of every class with every other, each class being scored by its own column.
pub(crate) struct OneVsOneCounts {
    /// The number of rows in each class.
    sizes: Vec<usize>,
    /// `conceded[class][rival]` is the half wins of `rival` over `class`, in the column of `class`.
    conceded: Vec<Vec<u128>>,
}

impl OneVsOneCounts {
    /// Counts in one sweep. Class `c` owns column `column_of[c]`, and those columns ascend. The
    /// `tiles` together list every row once.
    pub(crate) fn count(
        scores: &Array,
        own: &impl OwnRows,
        column_of: &[usize],
        tiles: &[ClassTile],
        threads: usize,
    ) -> Result<Self> {
        let conceded = with_key!(Domain::of(scores.dtype()), K => {
            match scores.rows() / column_of.len() > MAX_OWN_ROWS {
                true => conceded_by_pair::<K>(scores, own, column_of, threads),
                false => conceded_to_each::<K>(scores, own, column_of, tiles, threads),
            }
        })?;
        let sizes = buffer::collect(column_of.iter().map(|&column| own.count(column)))?;
        Ok(Self { sizes, conceded })
    }

    /// Gives the AUC of the column of `class`, with `class` as positive and `rival` as negative.
    pub(crate) fn auc(&self, class: usize, rival: usize) -> f64 {
        let sizes = [self.sizes[rival], self.sizes[class]];
        Pairs::from_probes(sizes.map(|size| size as u64), 1, self.conceded[class][rival]).auc()
    }
}

/// Gives the table of [`OneVsOneCounts::conceded`].
fn conceded_to_each<K: Key>(
    scores: &Array,
    own: &impl OwnRows,
    column_of: &[usize],
    tiles: &[ClassTile],
    threads: usize,
) -> Result<Vec<Vec<u128>>> {
    let classes = column_of.len();
    let parts: usize = tiles.iter().map(|tile| tile.parts.len()).sum();
    let all_at_once = scores.rows() < MIN_ROWS_PER_LOOKUP * parts;
    let indexes = for_own_keys::<K, _>(scores, own, threads, |_, keys, lookups, index| {
        if all_at_once {
            keys.sort_unstable();
            index.build_sorted(keys, Domain::of(scores.dtype()).bounds(), lookups)?;
        } else {
            index.build(keys, lookups)?;
        }
        Ok(index.take_built())
    })?;
    let totals =
        parallel::map(threads, classes, |(), _| buffer::filled(classes, 0).map(Mutex::new))?;
    for_bands(scores, tiles.len(), threads, |(band, prober), columns, tile| {
        let (tile, mut each) = (&tiles[tile], Vec::new());
        for rows in pieces(0..tile.rows.len(), columns.len()) {
            interrupt::checkpoint()?;
            band.read(scores, columns.clone(), Pick::At(&tile.rows[rows.clone()]), rows.len())?;
            let parts =
                &tile.parts[tile.parts.partition_point(|(_, part)| part.end <= rows.start)..];
            let parts = &parts[..parts.partition_point(|(_, part)| part.start < rows.end)];
            for (i, column) in columns.clone().enumerate() {
                let Ok(class) = column_of.binary_search(&column) else { continue };
                let (index, probes) = (&indexes[column], band.column(i));
                if all_at_once {
                    let each = buffer::scratch(&mut each, probes.len())?;
                    for (probes, each) in probes.chunks(BATCH).zip(each.chunks_mut(BATCH)) {
                        prober.half_wins_of_each(index, probes, each)?;
                    }
                }
                let mut totals = lock(&totals[class]);
                for (rival, part) in parts.iter().filter(|(rival, _)| *rival != class) {
                    let within =
                        part.start.saturating_sub(rows.start)..part.end.min(rows.end) - rows.start;
                    totals[*rival] += match all_at_once {
                        true => {
                            each[within].iter().map(|&wins| u64::from(wins)).sum::<u64>().into()
                        }
                        false => prober.half_wins(index, &probes[within])?,
                    };
                }
            }
        }
        Ok(())
    })?;
    buffer::collect(totals.iter().map(|total| std::mem::take(&mut *lock(total))))
}

/// Gives the same table by one binary count for each pair of classes. For large classes that is no
/// faster than a sweep. But it takes half the memory, can be interrupted at any time, and is not
/// limited by the size of an index.
fn conceded_by_pair<K: Key>(
    scores: &Array,
    own: &impl OwnRows,
    column_of: &[usize],
    threads: usize,
) -> Result<Vec<Vec<u128>>> {
    let (mut keys, mut rivals) = (Vec::<K>::new(), Vec::new());
    let bounds = Domain::of(scores.dtype()).bounds();
    buffer::try_collect(column_of.iter().map(|&column| {
        let scores = scores.column(column);
        let keys = &*read_own_keys(&scores, own, column, &mut keys)?;
        buffer::try_collect(column_of.iter().map(|&rival| {
            if rival == column {
                return Ok(0);
            }
            let keys = [keys, read_own_keys(&scores, own, rival, &mut rivals)?];
            Ok(count(&ByClass { keys, bounds }, threads)?.half_wins)
        }))
    }))
}
