//! Cuts the keys into ordered buckets of about equal size, from a sample.
//!
//! A table over the cells of a [`Line`] names each key's bucket. Where one cell holds many
//! buckets' worth of keys, a few steps of binary search follow. A key that is common in the
//! sample gets a bucket to itself, which then needs no further work.

use super::key::{Bounds, Key, Pick, unbounded};
use super::line::Line;
use super::rows::{Rows, spread};
use crate::error::Result;

/// A power of two, so that masking an index with it replaces a bounds check.
pub(crate) const MAX_BUCKETS: usize = 2048;
/// Leaves room for two more buckets around every common key.
const MAX_EVEN_BUCKETS: usize = MAX_BUCKETS / 4;
const SAMPLES_PER_BUCKET: usize = 32;
const MIN_SAMPLES: usize = 1024;

pub(crate) struct Splitters<K> {
    line: Line<K>,
    /// The bucket of the least key in each cell.
    table: Vec<u16>,
    /// Each bucket's greatest key, then `K::MAX` as far as a search can look.
    tops: Vec<K>,
    search_steps: u32,
    len: usize,
}

impl<K: Key> Splitters<K> {
    /// `rows` is not empty.
    pub(crate) fn fit(rows: &dyn Rows<K>, rows_per_bucket: usize) -> Result<Self> {
        let buckets = rows.len().div_ceil(rows_per_bucket).min(MAX_EVEN_BUCKETS);
        let samples = (buckets * SAMPLES_PER_BUCKET).max(MIN_SAMPLES).min(rows.len());
        let mut sample = vec![K::default(); samples];
        rows.keys(Pick::At(&spread(rows.len(), samples).collect::<Vec<_>>()), &mut sample)?;
        sample.sort_unstable();
        let line = Line::fit(&sample, unbounded(), (buckets as u32 * 32).max(2048));
        Ok(Self::new(line, &first_keys(&sample, &line, samples.div_ceil(buckets))))
    }

    fn new(line: Line<K>, first_keys: &[K]) -> Self {
        let mut tops: Vec<K> = first_keys.iter().map(|&key| K::truncate(key.into() - 1)).collect();
        let mut table = vec![0_u16; line.steps() as usize + 2];
        let mut inside = vec![0_u16; table.len()];
        for (&top, &first) in tops.iter().zip(first_keys) {
            let cell = line.place(first) as usize;
            let splits_cell = line.place(top) as usize == cell;
            inside[cell] += u16::from(splits_cell);
            table[cell + usize::from(splits_cell)] += 1;
        }
        for cell in 1..table.len() {
            table[cell] += table[cell - 1];
        }
        let search_steps = u16::BITS - inside.iter().fold(0, |all, &n| all | n).leading_zeros();
        let len = tops.len() + 1;
        tops.resize(len + (1 << search_steps), K::MAX);
        Self { line, table, tops, search_steps, len }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn bounds(&self, bucket: usize) -> Bounds<K> {
        let first = bucket.checked_sub(1).map(|before| K::truncate(self.tops[before].into() + 1));
        (first.unwrap_or(K::MIN), self.tops[bucket])
    }

    /// Writes each key's bucket.
    #[inline(always)]
    pub(crate) fn locate(&self, keys: &[K], out: &mut [u32]) {
        self.line.place_all(keys, out);
        let (table, tops) = (&self.table[..], &self.tops[..]);
        for cell in &mut *out {
            *cell = table[*cell as usize].into();
        }
        for step in (0..self.search_steps).rev().map(|power| 1_u32 << power) {
            let tops = &tops[step as usize - 1..];
            for (bucket, &key) in out.iter_mut().zip(keys) {
                *bucket += std::hint::select_unpredictable(key > tops[*bucket as usize], step, 0);
            }
        }
    }
}

/// The least key of every bucket but the first, ascending. A bucket gets about `share` keys of
/// the sorted `sample`.
fn first_keys<K: Key>(sample: &[K], line: &Line<K>, share: usize) -> Vec<K> {
    let distinct = sample.chunk_by(K::eq).count();
    let are_few = distinct * 3 <= sample.len() && distinct < MAX_BUCKETS / 2;
    let mut firsts = Vec::new();
    let mut filled = 0;
    for cell in sample.chunk_by(|&a, &b| line.place(a) == line.place(b)) {
        for (i, ties) in cell.chunk_by(K::eq).enumerate() {
            let key = ties[0];
            if are_few || ties.len() >= share {
                firsts.push(key);
                firsts.extend(key.into().checked_add(1).filter(|_| key < K::MAX).map(K::truncate));
                filled = 0;
                continue;
            }
            // A cut at the start of a cell needs no search, so put up with uneven buckets.
            if filled >= share && (i == 0 || cell.len() > 3 * share) {
                firsts.push(if i == 0 { line.first_alike(key) } else { key });
                filled = 0;
            }
            filled += ties.len();
        }
    }
    firsts.dedup();
    firsts.retain(|&key| key > K::MIN);
    firsts
}
