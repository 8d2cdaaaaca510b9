//! Pair counts between classes, in one pass over the matrix.
//!
//! Class `a`'s own scores in its column are indexed, and every other row's score in that column
//! is looked up. With the rows in class order, that gives all of `a`'s one-vs-one pairs, and
//! their sum is its one-vs-rest count. Both take time in proportion to the size of the matrix.

use std::ops::Range;
use std::sync::Mutex;

use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::parallel::lock;
use crate::base::{buffer, parallel};
use crate::input::classes::{Classes, Tile};
use crate::kernel::count::index::Index;
use crate::kernel::count::probe::Prober;
use crate::kernel::count::{Pairs, count};
use crate::kernel::cpu::prefetch;
use crate::kernel::key::{Domain, Key, read_keys, with_key};
use crate::kernel::rows::Split;

use super::strategy::Strategy;

/// Neighbouring columns of a row-major matrix share cache lines, so this many are read together.
const BAND_COLUMNS: usize = 16;
/// Rows whose part of a band stays in the first cache while each column is read from it.
const BAND_ROWS: usize = 192;

/// Whether a typical class's index would outgrow the cache, so that binary counts are faster.
pub(super) fn are_large(classes: &Classes) -> bool {
    classes.rows() / classes.len() > 1 << 16
}

pub(super) struct Wins<'a> {
    sizes: &'a [usize],
    /// For each class, its rivals' half wins over it: one entry per class, or one for the rest.
    conceded: Vec<Vec<u128>>,
}

impl<'a> Wins<'a> {
    pub(super) fn count(
        scores: &Array,
        classes: &'a Classes,
        column_of: &[usize],
        strategy: Strategy,
        threads: usize,
    ) -> Result<Self> {
        let columns = buffer::collect(column_of.iter().map(|&column| scores.column(column)))?;
        let band = if scores.is_row_major() { BAND_COLUMNS } else { 1 };
        let conceded = with_key!(Domain::of(scores.dtype()), K => {
            match strategy {
                Strategy::OneVsOne if are_large(classes) => conceded_by_pair::<K>(&columns, classes, threads),
                _ => conceded::<K>(&columns, classes, band, strategy, threads),
            }
        })?;
        Ok(Self { sizes: &classes.sizes, conceded })
    }

    pub(super) fn against_one(&self, class: usize, rival: usize) -> f64 {
        Pairs::from_probes([self.sizes[rival], self.sizes[class]], 1, self.conceded[class][rival])
            .auc()
    }

    pub(super) fn against_rest(&self, class: usize, rows: usize) -> f64 {
        let size = self.sizes[class];
        Pairs::from_probes([rows - size, size], 1, self.conceded[class][0]).auc()
    }
}

fn conceded<K: Key>(
    columns: &[Array],
    classes: &Classes,
    band: usize,
    strategy: Strategy,
    threads: usize,
) -> Result<Vec<Vec<u128>>> {
    let indexes =
        parallel::map(threads, classes.len(), |(keys, index): &mut (Vec<K>, Index<K>), class| {
            let column = &columns[class];
            index.build(
                class_keys(column, classes, class, keys)?,
                Domain::of(column.dtype()).bounds(),
            )?;
            Ok(index.take_built())
        })?;

    let rivals = if strategy == Strategy::OneVsOne { classes.len() } else { 1 };
    let mut totals = buffer::with_capacity(classes.len())?;
    for _ in 0..classes.len() {
        totals.push(Mutex::new(buffer::filled(rivals, 0)?));
    }
    // Narrower bands if that is what it takes to keep every thread busy.
    let tiles = classes.tiles.len();
    let bands =
        classes.len().div_ceil(band).max((4 * (threads - 1)).div_ceil(tiles)).min(classes.len());
    parallel::map(threads, bands * tiles, |(keys, prober): &mut (Vec<K>, Prober<K>), task| {
        let (band, tile) =
            (parallel::share(classes.len(), bands, task / tiles), &classes.tiles[task % tiles]);
        let keys = buffer::scratch(keys, band.len() * tile.rows.len())?;
        read_band(&columns[band.clone()], tile, strategy == Strategy::OneVsOne, keys)?;
        for (class, keys) in band.zip(keys.chunks_exact(tile.rows.len())) {
            let index = &indexes[class];
            match strategy {
                Strategy::OneVsRest => {
                    // A class's own rows are looked up too. They add a known amount, taken off below.
                    let half_wins = prober.half_wins(index, keys)?;
                    lock(&totals[class])[0] += half_wins;
                }
                Strategy::OneVsOne => {
                    // The rivals on either side of the class's own rows.
                    for parts in tile.parts.split(|(rival, _)| *rival == class) {
                        let Some((_, Range { start, .. })) = parts.first() else { continue };
                        let ends: Vec<usize> =
                            parts.iter().map(|(_, rows)| rows.end - start).collect();
                        let (probes, mut wins) =
                            (&keys[*start..][..ends[ends.len() - 1]], vec![0; ends.len()]);
                        prober.half_wins_by_part(index, probes, &ends, |part, half_wins| {
                            wins[part] = half_wins
                        })?;
                        let mut totals = lock(&totals[class]);
                        parts
                            .iter()
                            .zip(wins)
                            .for_each(|((rival, _), wins)| totals[*rival] += wins);
                    }
                }
            }
        }
        Ok(())
    })?;
    let mut totals = buffer::collect(totals.iter().map(|total| std::mem::take(&mut *lock(total))))?;
    if strategy == Strategy::OneVsRest {
        for (total, &size) in totals.iter_mut().zip(&classes.sizes) {
            total[0] = total[0].saturating_sub((size as u128).pow(2));
        }
    }
    Ok(totals)
}

/// Fills `keys` with one column of the tile after another.
fn read_band<K: Key>(
    columns: &[Array],
    tile: &Tile,
    in_class_order: bool,
    keys: &mut [K],
) -> Result<()> {
    let (origin, len) = (columns[0].address(0), tile.rows.len());
    let [row_bytes, band_bytes] = [columns[0].address(1), columns[columns.len() - 1].address(0)]
        .map(|at| at.addr().wrapping_sub(origin.addr()));
    let block_rows = if columns.len() == 1 { len } else { BAND_ROWS };
    // The hardware prefetches whole rows in their own order by itself.
    let is_sequential = !in_class_order && row_bytes <= 128;
    let row = |i: usize| if in_class_order { tile.rows[i] } else { tile.start + i };
    for start in (0..len).step_by(block_rows) {
        let end = len.min(start + block_rows);
        let pick =
            if in_class_order { Pick::At(&tile.rows[start..end]) } else { Pick::From(row(start)) };
        let mut next = (end..len.min(end + block_rows)).map(row).take(if is_sequential {
            0
        } else {
            block_rows
        });
        for (column, keys) in columns.iter().zip(keys.chunks_exact_mut(len)) {
            // Each column's turn also fetches its share of the next rows.
            for row in next.by_ref().take(block_rows.div_ceil(columns.len())) {
                let start = origin.wrapping_add(row.wrapping_mul(row_bytes));
                prefetch(start);
                prefetch(start.wrapping_add(band_bytes));
                if band_bytes > 72 {
                    prefetch(start.wrapping_add(64));
                }
            }
            read_keys(column, pick, &mut keys[start..end])?;
        }
    }
    Ok(())
}

/// The keys of one class's rows in one column.
fn class_keys<'k, K: Key>(
    column: &Array,
    classes: &Classes,
    class: usize,
    keys: &'k mut Vec<K>,
) -> Result<&'k [K]> {
    let keys = buffer::scratch(keys, classes.sizes[class])?;
    let mut rest = &mut keys[..];
    for rows in classes.tiles.iter().map(|tile| tile.rows_of(class)) {
        read_keys(column, Pick::At(rows), rest.split_off_mut(..rows.len()).unwrap_or_default())?;
    }
    Ok(keys)
}

/// One-vs-one as one binary count per pair, for classes whose index would outgrow the cache.
fn conceded_by_pair<K: Key>(
    columns: &[Array],
    classes: &Classes,
    threads: usize,
) -> Result<Vec<Vec<u128>>> {
    let (mut own, mut rival) = (Vec::<K>::new(), Vec::new());
    let of_class = |(class, column): (usize, &Array)| {
        let own = class_keys(column, classes, class, &mut own)?;
        let bounds = Domain::of(column.dtype()).bounds();
        let of_rival = |other| {
            let keys = [own, class_keys(column, classes, other, &mut rival)?];
            Ok(count(&Split { keys, bounds }, threads)?.half_wins)
        };
        let mut wins: Vec<_> = (0..classes.len())
            .filter(|&other| other != class)
            .map(of_rival)
            .collect::<Result<_>>()?;
        wins.insert(class, 0);
        Ok(wins)
    };
    columns.iter().enumerate().map(of_class).collect()
}
