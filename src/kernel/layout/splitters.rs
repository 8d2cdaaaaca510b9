//! Cuts the keys into ordered buckets of about equal size, from a sample.
//!
//! A table over the cells of a [`Line`] names each key's bucket. Where one cell holds many
//! buckets' worth of keys, a few steps of binary search follow. A key that is common in the
//! sample gets a bucket to itself, which then needs no further work.

use std::hint::select_unpredictable;

use super::line::Line;
use crate::base::array::Pick;
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Bounds, Key};
use crate::kernel::rows::{Rows, spread};

/// A power of two, so that masking an index with it replaces a bounds check.
pub(crate) const MAX_BUCKETS: usize = 2048;
/// Leaves room for two more buckets around every common key.
const MAX_EVEN_BUCKETS: usize = MAX_BUCKETS / 4;
const SAMPLES_PER_BUCKET: usize = 24;
const MIN_SAMPLES: usize = 1024;

/// How many buckets some rows need, and a sorted sample of their keys.
pub(crate) struct Plan<K> {
    pub(crate) sample: Vec<K>,
    buckets: usize,
    /// If the sample was drawn in order: whether it descended.
    pub(crate) descends: Option<bool>,
}

impl<K: Key> Plan<K> {
    /// `rows` is not empty.
    pub(crate) fn new(rows: &dyn Rows<K>, rows_per_bucket: usize) -> Result<Self> {
        let buckets = rows.len().div_ceil(rows_per_bucket).min(MAX_EVEN_BUCKETS);
        let samples = (buckets * SAMPLES_PER_BUCKET).max(MIN_SAMPLES).min(rows.len());
        let mut sample = buffer::filled(samples, K::default())?;
        rows.keys(Pick::At(&buffer::collect(spread(rows.len(), samples))?), &mut sample)?;
        let descends = if sample.is_sorted() {
            Some(false)
        } else {
            sample.iter().rev().is_sorted().then_some(true)
        };
        sample.sort_unstable();
        Ok(Self { sample, buckets, descends })
    }
}

pub(crate) struct Splitters<K> {
    line: Line<K>,
    /// The bucket of the least key in each cell.
    table: Vec<u16>,
    /// Each bucket's greatest key, then `K::MAX` as far as a search can look.
    tops: Vec<K>,
    search_steps: u32,
    /// The table that `locate` returns. Without a search it does the work of `table` too.
    streams: Vec<u16>,
    len: usize,
}

impl<K: Key> Splitters<K> {
    pub(crate) fn fit(Plan { sample, buckets, .. }: &Plan<K>, bounds: Bounds<K>) -> Result<Self> {
        let line = Line::fit(sample, bounds, (*buckets as u32 * 32).max(2048));
        Self::new(line, &first_keys(sample, &line, sample.len().div_ceil(*buckets))?)
    }

    fn new(line: Line<K>, first_keys: &[K]) -> Result<Self> {
        let mut tops = buffer::collect(first_keys.iter().map(|&key| K::truncate(key.into() - 1)))?;
        let mut table = buffer::filled(line.steps() as usize + 2, 0_u16)?;
        let mut inside = buffer::filled(table.len(), 0_u16)?;
        for (before, cell) in line.places(&tops)?.into_iter().zip(line.places(first_keys)?) {
            inside[cell as usize] += u16::from(before == cell);
            table[cell as usize + usize::from(before == cell)] += 1;
        }
        for cell in 1..table.len() {
            table[cell] += table[cell - 1];
        }
        let search_steps = u16::BITS - inside.iter().fold(0, |all, &n| all | n).leading_zeros();
        let len = tops.len() + 1;
        let padded = if search_steps == 0 { len } else { MAX_BUCKETS + (1 << search_steps) };
        buffer::reserve(&mut tops, padded - (len - 1))?;
        tops.resize(padded, K::MAX);
        let streams = match search_steps {
            0 => buffer::collect((0..2 * table.len()).map(|at| 2 * table[at / 2] + at as u16 % 2)),
            _ => buffer::collect(0..2 * len as u16),
        }?;
        Ok(Self { line, table, tops, search_steps, streams, len })
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn bounds(&self, bucket: usize) -> Bounds<K> {
        let first = bucket.checked_sub(1).map(|before| K::truncate(self.tops[before].into() + 1));
        (first.unwrap_or(K::MIN), self.tops[bucket])
    }

    /// Fills `cells`, and returns a table that maps each to `2 * bucket + class` of its row.
    pub(crate) fn locate(&self, keys: &[K], classes: &[u8], cells: &mut [u32]) -> &[u16] {
        vectorized!(simd => {
            let (keys, cells) = (keys, &mut *cells);
            self.line.place_all(simd, keys, cells);
            if self.search_steps > 0 {
                search(&self.table, &self.tops, self.search_steps, keys, cells);
            }
            cells.iter_mut().zip(classes).for_each(|(cell, &class)| *cell = 2 * *cell + u32::from(class & 1));
        });
        &self.streams
    }
}

/// Turns each key's cell into its bucket.
#[inline(never)]
fn search<K: Key>(table: &[u16], tops: &[K], steps: u32, keys: &[K], cells: &mut [u32]) {
    // Eight searches at a time, so that they stay in registers and overlap.
    #[inline(always)]
    fn find<K: Key>(table: &[u16], tops: &[K], steps: u32, keys: &[K], cells: &mut [u32]) {
        let mut buckets = [0; 8];
        buckets
            .iter_mut()
            .zip(&*cells)
            .for_each(|(bucket, &cell)| *bucket = usize::from(table[cell as usize]));
        for step in (0..steps).rev().map(|power| 1 << power) {
            let tops: &[K; MAX_BUCKETS] = tops[step - 1..].first_chunk().expect("tops is padded");
            for (bucket, &key) in buckets.iter_mut().zip(keys) {
                *bucket = select_unpredictable(
                    key > tops[*bucket % MAX_BUCKETS],
                    *bucket + step,
                    *bucket,
                );
            }
        }
        cells.iter_mut().zip(buckets).for_each(|(cell, bucket)| *cell = bucket as u32);
    }
    let ((blocks, rest), (cell_blocks, rest_cells)) =
        (keys.as_chunks::<8>(), cells.as_chunks_mut::<8>());
    blocks.iter().zip(cell_blocks).for_each(|(keys, cells)| find(table, tops, steps, keys, cells));
    find(table, tops, steps, rest, rest_cells);
}

/// The least key of every bucket but the first, ascending. A bucket gets about `share` keys of
/// the sorted `sample`.
fn first_keys<K: Key>(sample: &[K], line: &Line<K>, share: usize) -> Result<Vec<K>> {
    let (mut firsts, mut cell_starts) =
        (buffer::with_capacity(MAX_BUCKETS)?, buffer::with_capacity(MAX_EVEN_BUCKETS)?);
    let (mut filled, mut rest) = (0, sample);
    for cell_size in line.places(sample)?.chunk_by(u32::eq).map(<[u32]>::len) {
        let cell;
        (cell, rest) = rest.split_at(cell_size);
        for (i, ties) in cell.chunk_by(K::eq).enumerate() {
            let key = ties[0];
            if ties.len() >= share {
                firsts.push(key);
                firsts.extend((key < K::MAX).then(|| K::truncate(key.into() + 1)));
                filled = 0;
                continue;
            }
            // A cut at the start of a cell needs no search, so put up with uneven buckets.
            if filled >= share && (i == 0 || (filled >= 3 * share && cell_size > 4 * share)) {
                if i == 0 { &mut cell_starts } else { &mut firsts }.push(key);
                filled = 0;
            }
            filled += ties.len();
        }
    }
    firsts.extend(line.first_alike(&cell_starts)?);
    firsts.sort_unstable();
    firsts.dedup();
    firsts.retain(|&key| key > K::MIN);
    Ok(firsts)
}
