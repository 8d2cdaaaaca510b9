//! Rows with few distinct keys need no ordering at all: a small hash table counts each key.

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
    let entries = (expected * ENTRIES_PER_KEY).next_power_of_two().max(1 << 13);
    let parts = threads.max(rows.len().div_ceil(u32::MAX as usize));
    let tables = parallel::map(threads, parts, |(), part| {
        let mut table =
            Table { entries: buffer::filled(entries, Default::default())?, is_full: false };
        let (mut keys, mut classes) = ([K::default(); BLOCK], [0; BLOCK]);
        for_blocks(parallel::share(rows.len(), parts, part), |start, len| {
            if !table.is_full {
                rows.keys(Pick::From(start), &mut keys[..len])?;
                rows.classes(start, &mut classes[..len])?;
                table.count(&keys[..len], &classes, Lookahead::new(rows, start + BLOCK));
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

/// An entry with no rows is free, whatever its key.
struct Table<K> {
    entries: Vec<(K, [u32; 2])>,
    is_full: bool,
}

impl<K: Key> Table<K> {
    #[inline(never)]
    fn count(&mut self, keys: &[K], classes: &[u8; BLOCK], mut ahead: Lookahead) {
        let entries = &mut self.entries[..];
        let shift = u64::BITS - entries.len().trailing_zeros();
        for (keys, classes) in keys.chunks(8).zip(classes.as_chunks::<8>().0) {
            ahead.fetch_eight(0..2);
            for (&key, &class) in keys.iter().zip(classes) {
                let mut at = (key.hash() >> shift) as usize;
                if entries[at].0 != key {
                    let Some(found) = search(entries, key, at) else { return self.is_full = true };
                    at = found;
                }
                entries[at].1[usize::from(class & 1)] += 1;
            }
        }
    }
}

/// The entry of `key`, which is claimed if need be.
#[cold]
fn search<K: Key>(entries: &mut [(K, [u32; 2])], key: K, first: usize) -> Option<usize> {
    let mask = entries.len() - 1;
    let at = (first..first + MAX_SEARCH)
        .map(|at| at & mask)
        .find(|&at| entries[at].0 == key || entries[at].1 == [0, 0])?;
    entries[at].0 = key;
    Some(at)
}
