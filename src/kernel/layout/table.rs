//! A hash table from keys to small values, searched a block of keys at a time.

use crate::base::buffer;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::Key;
use crate::kernel::rows::{BLOCK, Lookahead};

/// A larger table outgrows the last cache.
const MAX_BYTES: usize = 8 << 20;
/// A search this long shows that the keys defeat the hash.
const MAX_SEARCH: usize = 32;

/// A hash table with linear probing. A free entry holds a key that could never be stored there: see
/// [`vacant`].
#[derive(Clone, Debug)]
pub(crate) struct KeyTable<K, V> {
    /// The entries, whose number is a power of two.
    entries: Vec<(K, V)>,
    len: usize,
    /// The most entries that the table may grow to, which is also a power of two.
    max_size: usize,
}

impl<K: Key, V: Copy + Default> KeyTable<K, V> {
    /// Makes a table with room for `expected` keys, or gives `None` if `bytes` of memory are too
    /// few.
    pub(crate) fn new(expected: usize, bytes: usize) -> Option<Self> {
        Self::sized(expected, Self::size_within(bytes))
    }

    fn sized(keys: usize, max_size: usize) -> Option<Self> {
        let size = sparse_size(keys).max(least_size(keys)).next_power_of_two().min(max_size);
        if size < least_size(keys) {
            return None;
        }
        let entries = buffer::collect((0..size).map(|at| (vacant(at, size), V::default()))).ok()?;
        Some(Self { entries, len: 0, max_size })
    }

    /// Gives the most entries that fit `bytes` of memory.
    fn size_within(bytes: usize) -> usize {
        1 << (bytes.min(MAX_BYTES) / size_of::<(K, V)>()).max(1).ilog2()
    }

    /// Lets the table grow to `bytes` of memory.
    pub(crate) fn allow(&mut self, bytes: usize) {
        let was_cramped = self.max_size < sparse_size(self.len);
        self.max_size = self.max_size.max(Self::size_within(bytes));
        if was_cramped
            && self.entries.len() < self.max_size
            && let Some(grown) = self.grown()
        {
            *self = grown;
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Gives the bytes that the table takes.
    pub(crate) fn memory(&self) -> usize {
        self.entries.capacity() * size_of::<(K, V)>()
    }

    /// Lists the keys and their values, in no order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (K, V)> {
        let size = self.entries.len();
        let held = move |(at, &entry): (_, &(K, V))| (entry.0 != vacant(at, size)).then_some(entry);
        self.entries.iter().enumerate().filter_map(held)
    }

    /// Writes the place of each of up to [`BLOCK`] keys to `places`, and gives the entries that
    /// those places index. A new key gets the default value.
    ///
    /// It gives `None` if the keys are too many, defeat the hash, or find no memory. The caller
    /// then drops the table and sorts instead.
    #[inline(never)]
    pub(crate) fn find(
        &mut self,
        keys: &[K],
        places: &mut [u32; BLOCK],
        ahead: &mut Lookahead,
    ) -> Option<&mut [(K, V)]> {
        // The table grows only at half the size that `new` would choose, so that a good guess of the
        // number of keys is not outgrown.
        let wanted = (sparse_size(self.len) / 2).min(self.max_size).max(least_size(self.len));
        if self.entries.len() < wanted {
            *self = self.grown()?;
        }
        let (entries, len, mut is_full) = (&mut self.entries[..], &mut self.len, false);
        let shift = shift(entries.len());
        vectorized!(_ => hash_all(keys, shift, places));
        let mut settle = |key: K, at: &mut u32| {
            if entries[*at as usize].0 != key {
                let claimed = claim(entries, len, key, *at as usize);
                (*at, is_full) = (claimed.unwrap_or(0) as u32, is_full || claimed.is_none());
            }
        };
        let (groups, rest) = keys.as_chunks::<8>();
        for (keys, places) in groups.iter().zip(places.as_chunks_mut::<8>().0) {
            ahead.fetch_eight(0..1);
            (0..8).for_each(|i| settle(keys[i], &mut places[i]));
        }
        rest.iter().zip(&mut places[8 * groups.len()..]).for_each(|(&key, at)| settle(key, at));
        (!is_full).then_some(entries)
    }

    /// Copies the table into one that is sized for the keys that it holds.
    fn grown(&self) -> Option<Self> {
        let mut grown = Self::sized(self.len, self.max_size)?;
        let shift = shift(grown.entries.len());
        for (key, value) in self.iter() {
            let at =
                claim(&mut grown.entries, &mut grown.len, key, (key.hash() >> shift) as usize)?;
            grown.entries[at].1 = value;
        }
        Some(grown)
    }
}

/// Gives the best number of entries for this many keys. A sparse table keeps collisions, and with
/// them mispredicted branches, rare. A large one fills further, to stay near the cache.
fn sparse_size(keys: usize) -> usize {
    /// These are the entries for each key and the most entries in all: first for a table that fits
    /// the second-level cache, and then for one that fits the third.
    const SPARSENESS: [(usize, usize); 2] = [(64, 1 << 15), (8, 1 << 18)];
    SPARSENESS.iter().fold(0, |size, &(per_key, most)| size.max((per_key * keys).min(most)))
}

/// Gives the fewest entries that can hold this many keys.
fn least_size(keys: usize) -> usize {
    /// In a fuller table, searches would reach [`MAX_SEARCH`] by chance.
    const MIN_ENTRIES_PER_KEY: usize = 4;
    // The table grows only between blocks, so it must take a block of new keys.
    (MIN_ENTRIES_PER_KEY * keys).max(2 * BLOCK)
}

/// Tells how far to shift a hash to get a place among `size` entries.
fn shift(size: usize) -> u32 {
    u32::BITS - size.trailing_zeros()
}

#[inline(always)]
fn hash_all<K: Key>(keys: &[K], shift: u32, out: &mut [u32]) {
    out.iter_mut().zip(keys).for_each(|(out, key)| *out = key.hash() >> shift);
}

/// Gives the key that marks entry `at` as free. That key hashes so far from there that no search
/// for it comes by.
fn vacant<K: Key>(at: usize, size: usize) -> K {
    // 0 hashes to the first entry, and 1 to one past the middle.
    K::truncate(i64::from(at < size / 4 || at > size / 8 * 7))
}

/// Searches from entry `first` for the place of `key`, which takes a free entry if it is new. It
/// gives `None` if the search grows too long.
#[cold]
fn claim<K: Key, V>(
    entries: &mut [(K, V)],
    len: &mut usize,
    key: K,
    first: usize,
) -> Option<usize> {
    let size = entries.len();
    for at in (first..first + MAX_SEARCH).map(|at| at & (size - 1)) {
        if entries[at].0 == key {
            return Some(at);
        }
        if entries[at].0 == vacant(at, size) {
            (entries[at].0, *len) = (key, *len + 1);
            return Some(at);
        }
    }
    None
}
