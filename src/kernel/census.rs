//! Rows with few distinct keys need no ordering at all: a small hash table counts each key.

use super::cpu::vectorized;
use super::key::Key;
use super::rows::{BLOCK, Lookahead, Rows, for_blocks};
use crate::error::Result;
use crate::view::Pick;
use crate::{buffer, parallel};

/// A table for more keys than this outgrows the cache.
const MAX_KEYS: usize = 40_000;
/// With fewer rows per key, sorting the keys afterwards costs more than the table saves.
const MIN_ROWS_PER_KEY: usize = 16;
/// A sparse table keeps collisions, and with them mispredicted branches, rare.
const ENTRIES_PER_KEY: usize = 8;
/// A search this long shows that the sample misled, or that the keys defeat the hash.
const MAX_SEARCH: usize = 32;

/// A key, with its negative and its positive rows.
pub(crate) type Counted<K> = (K, [usize; 2]);

/// The distinct keys, ascending. `None` unless they are few, as the sorted `sample` must suggest.
pub(crate) fn census<K: Key>(
    rows: &dyn Rows<K>,
    sample: &[K],
    threads: usize,
) -> Result<Option<Vec<Counted<K>>>> {
    let expected = estimate_distinct(sample);
    if expected > MAX_KEYS.min(rows.len() / MIN_ROWS_PER_KEY) {
        return Ok(None);
    }
    let entries = (expected * ENTRIES_PER_KEY)
        .max((rows.len() / 32).min(1 << 15))
        .next_power_of_two()
        .max(1 << 12);
    let parts = threads.max(rows.len().div_ceil(u32::MAX as usize));
    let tables = parallel::map(threads, parts, |(), part| {
        let mut table = Table {
            entries: buffer::collect((0..entries).map(|at| (vacant(at, entries - 1), [0; 2])))?,
            is_full: false,
        };
        let (mut keys, mut classes, mut found) = ([K::default(); BLOCK], [0; BLOCK], [0; BLOCK]);
        for_blocks(parallel::share(rows.len(), parts, part), |start, len| {
            if !table.is_full {
                rows.keys(Pick::From(start), &mut keys[..len])?;
                rows.classes(start, &mut classes[..len])?;
                table.count(
                    &keys[..len],
                    &classes,
                    &mut found,
                    Lookahead::new(rows, start + BLOCK),
                );
            }
            Ok(())
        })?;
        Ok(table)
    })?;
    if tables.iter().any(|table| table.is_full) {
        return Ok(None);
    }
    let mut counted: Vec<Counted<K>> = Vec::new();
    for &(key, sizes) in
        tables.iter().flat_map(|table| &table.entries).filter(|entry| entry.1 != [0, 0])
    {
        buffer::push(&mut counted, (key, sizes.map(|size| size as usize)))?;
    }
    counted.sort_unstable_by_key(|&(key, _)| key);
    counted.dedup_by(|later, first| {
        if later.0 == first.0 {
            first.1 = [first.1[0] + later.1[0], first.1[1] + later.1[1]];
        }
        later.0 == first.0
    });
    Ok(Some(counted))
}

/// Chao's estimate, from how many keys were drawn once and how many twice.
fn estimate_distinct<K: Key>(sample: &[K]) -> usize {
    let mut drawn = [0; 3];
    sample.chunk_by(K::eq).for_each(|ties| drawn[ties.len().min(3) - 1] += 1);
    let [once, twice, more] = drawn;
    once + twice + more + once * once / (2 * twice + 1)
}

/// A free entry holds a key that could never be stored there: see `vacant`.
struct Table<K> {
    entries: Vec<(K, [u32; 2])>,
    is_full: bool,
}

impl<K: Key> Table<K> {
    /// Finding the entries and counting are separate loops, so that neither waits for the other.
    #[inline(never)]
    fn count(
        &mut self,
        keys: &[K],
        classes: &[u8; BLOCK],
        found: &mut [u32; BLOCK],
        mut ahead: Lookahead,
    ) {
        let entries = &mut self.entries[..];
        let shift = u32::BITS - entries.len().trailing_zeros();
        vectorized!(_ => hash_all(keys, shift, found));
        let mut is_full = false;
        ahead.alongside::<0, _, _>(keys, found, |key, at| {
            if entries[*at as usize].0 != key {
                let claimed = search(entries, key, *at as usize);
                (*at, is_full) = (claimed.unwrap_or(0) as u32, is_full || claimed.is_none());
            }
        });
        ahead.alongside::<1, _, _>(&classes[..keys.len()], found, |class, at| {
            entries[*at as usize].1[usize::from(class & 1)] += 1
        });
        self.is_full = is_full;
    }
}

#[inline(always)]
fn hash_all<K: Key>(keys: &[K], shift: u32, out: &mut [u32]) {
    out.iter_mut().zip(keys).for_each(|(out, key)| *out = key.hash() >> shift);
}

/// The key of free entry `at`. It hashes so far from there that no search for it comes by.
fn vacant<K: Key>(at: usize, mask: usize) -> K {
    // 0 hashes to the first entry, and 1 to one past the middle.
    K::truncate(i64::from(at < mask / 4 || at > mask / 8 * 7))
}

/// The entry of `key`, which is claimed if need be.
#[cold]
fn search<K: Key>(entries: &mut [(K, [u32; 2])], key: K, first: usize) -> Option<usize> {
    let mask = entries.len() - 1;
    let at = (first..first + MAX_SEARCH)
        .map(|at| at & mask)
        .find(|&at| entries[at].0 == key || entries[at].0 == vacant(at, mask))?;
    entries[at].0 = key;
    Some(at)
}
