//! Cuts the keys into ordered buckets of about equal size, from a sample.
//!
//! A table over the places of a [`Ramp`] names each key's bucket. Where one place holds many
//! buckets' worth of keys, a few steps of binary search follow. A key that is common in the
//! sample gets a bucket to itself, which then needs no further work.

use std::hint::select_unpredictable;

use super::ramp::Ramp;
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Bounds, Key};

/// The limit on buckets is a power of two, so that masking an index with it replaces a bounds
/// check.
pub(crate) const MAX_BUCKETS: usize = 2048;
/// The rows are cut into at most this many even shares, which leaves room for two more buckets
/// around every common key.
const MAX_EVEN_BUCKETS: usize = MAX_BUCKETS / 4;
/// With this many sampled keys for each, buckets differ in size by about a fifth.
const SAMPLES_PER_BUCKET: usize = 24;
/// However few the buckets, one row in this many is sampled, up to `AMPLE_SAMPLES`.
const ROWS_PER_SAMPLE: usize = 128;
/// A sample of this size tells a few thousand distinct keys from many.
const AMPLE_SAMPLES: usize = 1024;
/// A sample of this size tells a good model from a poor one.
const MIN_SAMPLES: usize = 48;
/// The ramp has this many places for each bucket, and at least `MIN_PLACES` in all. With fewer,
/// more buckets would need a search.
const PLACES_PER_BUCKET: usize = 32;
const MIN_PLACES: usize = 2048;
/// A cut inside a place needs a search, so it is made only in a place that holds more than this
/// many buckets' even shares of the rows.
const SHARES_WORTH_A_SEARCH: usize = 4;
/// A cut inside a place is made only once the bucket before it holds this many even shares.
const SHARES_PER_SEARCHED_BUCKET: usize = 3;

/// The map from a key to its bucket.
pub(crate) struct Buckets<K> {
    ramp: Ramp<K>,
    /// The bucket of the least key at each place.
    table: Vec<u16>,
    /// Each bucket's greatest key, then `K::MAX` as far as a search can look.
    tops: Vec<K>,
    /// The steps of binary search that follow the lookup in `table`. There are none if every bucket
    /// starts where a place does.
    search_steps: u32,
    /// The table that `locate` returns. Without a search it does the work of `table` too.
    streams: Vec<u16>,
    len: usize,
}

/// Gives the number of buckets that the rows would fill if no key were common.
fn even_buckets(rows: usize, rows_per_bucket: usize) -> usize {
    rows.div_ceil(rows_per_bucket).min(MAX_EVEN_BUCKETS)
}

impl<K: Key> Buckets<K> {
    /// Gives the size of the sample that [`fit`](Self::fit) needs, which is enough to choose a path
    /// by too.
    pub(crate) fn sample_size(rows: usize, rows_per_bucket: usize) -> usize {
        let by_rows = (rows / ROWS_PER_SAMPLE).clamp(MIN_SAMPLES, AMPLE_SAMPLES);
        by_rows.max(even_buckets(rows, rows_per_bucket) * SAMPLES_PER_BUCKET)
    }

    /// Fits buckets of about `rows_per_bucket` rows to `sample`, which ascends and is not empty. It
    /// tries each shape of ramp until one needs no search, or else takes the one with the shortest.
    pub(crate) fn fit(
        sample: &[K],
        bounds: Bounds<K>,
        rows: usize,
        rows_per_bucket: usize,
    ) -> Result<Self> {
        let buckets = even_buckets(rows, rows_per_bucket);
        let on_ramp = |ramp: Ramp<K>| {
            let ramp = ramp.with_steps((buckets * PLACES_PER_BUCKET).max(MIN_PLACES) as u32);
            Self::new(ramp, &first_keys(sample, &ramp, sample.len().div_ceil(buckets))?)
        };
        let [straight, bent @ ..] = Ramp::candidates(sample, bounds);
        let mut best = on_ramp(straight)?;
        for ramp in bent {
            if best.search_steps > 0 {
                best = std::cmp::min_by_key(best, on_ramp(ramp)?, |buckets| buckets.search_steps);
            }
        }
        Ok(best)
    }

    /// Makes the buckets from the least key of each but the first.
    fn new(ramp: Ramp<K>, first_keys: &[K]) -> Result<Self> {
        let mut tops = buffer::collect(first_keys.iter().map(|&key| K::truncate(key.into() - 1)))?;
        let mut table = buffer::filled(ramp.steps() as usize + 2, 0_u16)?;
        let mut inside = buffer::filled(table.len(), 0_u16)?;
        for (before, place) in ramp.places(&tops)?.into_iter().zip(ramp.places(first_keys)?) {
            inside[place as usize] += u16::from(before == place);
            table[place as usize + usize::from(before == place)] += 1;
        }
        for place in 1..table.len() {
            table[place] += table[place - 1];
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
        Ok(Self { ramp, table, tops, search_steps, streams, len })
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn bounds(&self, bucket: usize) -> Bounds<K> {
        let first = bucket.checked_sub(1).map(|before| K::truncate(self.tops[before].into() + 1));
        (first.unwrap_or(K::MIN), self.tops[bucket])
    }

    /// Fills `places`, and returns a table that maps each to `2 * bucket + class` of its row.
    pub(crate) fn locate(&self, keys: &[K], classes: &[u8], places: &mut [u32]) -> &[u16] {
        self.ramp.place_all(keys, places);
        if self.search_steps > 0 {
            search(&self.table, &self.tops, self.search_steps, keys, places);
        }
        let rows = places.iter_mut().zip(classes);
        vectorized!(_ => rows.for_each(|(place, &class)| *place = 2 * *place + u32::from(class & 1)));
        &self.streams
    }
}

/// Turns each key's place into its bucket.
#[inline(never)]
fn search<K: Key>(table: &[u16], tops: &[K], steps: u32, keys: &[K], places: &mut [u32]) {
    // Eight searches run at a time, so that they stay in registers and overlap.
    #[inline(always)]
    fn find<K: Key>(table: &[u16], tops: &[K], steps: u32, keys: &[K], places: &mut [u32]) {
        let mut buckets = [0; 8];
        buckets
            .iter_mut()
            .zip(&*places)
            .for_each(|(bucket, &place)| *bucket = usize::from(table[place as usize]));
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
        places.iter_mut().zip(buckets).for_each(|(place, bucket)| *place = bucket as u32);
    }
    let ((blocks, rest), (place_blocks, rest_places)) =
        (keys.as_chunks::<8>(), places.as_chunks_mut::<8>());
    blocks
        .iter()
        .zip(place_blocks)
        .for_each(|(keys, places)| find(table, tops, steps, keys, places));
    find(table, tops, steps, rest, rest_places);
}

/// Chooses the least key of every bucket but the first, ascending. A bucket gets about `share` keys
/// of the sorted `sample`.
fn first_keys<K: Key>(sample: &[K], ramp: &Ramp<K>, share: usize) -> Result<Vec<K>> {
    let (mut firsts, mut place_starts) =
        (buffer::with_capacity(MAX_BUCKETS)?, buffer::with_capacity(MAX_EVEN_BUCKETS)?);
    let (mut filled, mut rest) = (0, sample);
    for place_size in ramp.places(sample)?.chunk_by(u32::eq).map(<[u32]>::len) {
        let place;
        (place, rest) = rest.split_at(place_size);
        for (i, ties) in place.chunk_by(K::eq).enumerate() {
            let key = ties[0];
            if ties.len() >= share {
                firsts.push(key);
                firsts.extend((key < K::MAX).then(|| K::truncate(key.into() + 1)));
                filled = 0;
                continue;
            }
            // A cut at the start of a place needs no search, so put up with uneven buckets.
            if filled >= share
                && (i == 0
                    || (filled >= SHARES_PER_SEARCHED_BUCKET * share
                        && place_size > SHARES_WORTH_A_SEARCH * share))
            {
                if i == 0 { &mut place_starts } else { &mut firsts }.push(key);
                filled = 0;
            }
            filled += ties.len();
        }
    }
    firsts.extend(ramp.first_alike(&place_starts)?);
    firsts.sort_unstable();
    firsts.dedup();
    firsts.retain(|&key| key > K::MIN);
    Ok(firsts)
}
