//! A *histogram* counts the rows of each distinct key in a small hash table. Rows with few distinct
//! keys then need no ordering at all.

use std::ops::{AddAssign, Range};

use super::table::KeyTable;
use crate::base::array::Pick;
use crate::base::error::Result;
use crate::base::{buffer, parallel};
use crate::kernel::key::Key;
use crate::kernel::payload::{Payload, Payloads};
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// A table for more keys than this outgrows the cache.
pub(super) const MAX_KEYS: usize = 40_000;
/// A sample cannot see a long tail of rare keys. So a histogram gives up at this many times the
/// keys that it expected.
const MAX_SURPLUS: usize = 3;
/// A histogram goes on past `MAX_SURPLUS` while it has no more than one key for this many rows.
const ROWS_PER_SPARE_KEY: usize = 24;
/// A table may take this much memory for each row of the input.
const BYTES_PER_ROW: usize = 16;

/// A key, with the amounts of its negative and its positive rows.
pub(crate) type Counted<K> = (K, [u64; 2]);

/// Gives the distinct keys, ascending, with their amounts. It gives `None` if there are far more
/// keys than `expected`.
pub(super) fn histogram<K: Key, P: Payload>(
    rows: &dyn Rows<K>,
    payloads: &dyn Payloads<P>,
    expected: usize,
    threads: usize,
) -> Result<Option<Vec<Counted<K>>>> {
    // Narrow counts keep more of the table in the cache.
    match P::IS_WEIGHT {
        true => histogram_in(rows, payloads, expected, threads, P::amount),
        false => histogram_in(rows, payloads, expected, threads, |_| 1_u32),
    }
}

/// An integer type in which a table adds up the rows of a key.
trait Sum: Copy + Default + Send + AddAssign + Into<u64> {}
impl Sum for u32 {}
impl Sum for u64 {}

/// Does the work of [`histogram`] in sums of type `S`. `term` gives what a row adds to its sum.
fn histogram_in<K: Key, P: Payload, S: Sum>(
    rows: &dyn Rows<K>,
    payloads: &dyn Payloads<P>,
    expected: usize,
    threads: usize,
    term: impl Fn(P) -> S + Copy + Sync,
) -> Result<Option<Vec<Counted<K>>>> {
    let parts = threads.max(rows.len().div_ceil(u32::MAX as usize));
    let tables = parallel::map(threads, parts, |(), part| {
        count_keys(rows, payloads, parallel::share(rows.len(), parts, part), expected, term)
    })?;
    let Some(tables) = tables.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
    let mut counted: Vec<Counted<K>> = Vec::new();
    for (key, sizes) in tables.iter().flat_map(KeyTable::iter) {
        buffer::push(&mut counted, (key, sizes.map(S::into)))?;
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

/// Sums the rows of each key and class in `range`, which has up to `u32::MAX` rows. It gives `None`
/// if the keys outgrow the table or the estimate.
fn count_keys<K: Key, P: Payload, S: Sum>(
    rows: &dyn Rows<K>,
    source: &dyn Payloads<P>,
    range: Range<usize>,
    expected: usize,
    term: impl Fn(P) -> S + Copy,
) -> Result<Option<KeyTable<K, [S; 2]>>> {
    let mut table = KeyTable::new(expected, rows.len().saturating_mul(BYTES_PER_ROW));
    let limit = (MAX_SURPLUS * expected).max((rows.len() / ROWS_PER_SPARE_KEY).min(MAX_KEYS));
    let (mut keys, mut classes, mut places) = ([K::default(); BLOCK], [0; BLOCK], [0; BLOCK]);
    let mut payloads = [P::default(); BLOCK];
    for_blocks(range, |start, len| {
        let Some(open) = &mut table else { return Ok(()) };
        rows.keys(Pick::From(start), &mut keys[..len])?;
        rows.classes(Pick::From(start), &mut classes[..len])?;
        if P::IS_WEIGHT {
            source.read_payloads(start, &mut payloads[..len])?;
        }
        let mut ahead = Lookahead::new(rows, start + BLOCK);
        match open.find(&keys[..len], &mut places, &mut ahead) {
            Some(entries) => add_rows(
                &classes[..len],
                |i| term(payloads[i % BLOCK]),
                &mut places,
                entries,
                ahead,
            ),
            None => table = None,
        }
        table.take_if(|table| table.len() > limit);
        Ok(())
    })?;
    Ok(table)
}

/// Adds each row's term to the entry that `places` names. This is a separate loop from finding the
/// entries, so that neither waits for the other.
#[inline(never)]
fn add_rows<K, S: Sum>(
    classes: &[u8],
    term: impl Fn(usize) -> S,
    places: &mut [u32; BLOCK],
    entries: &mut [(K, [S; 2])],
    mut ahead: Lookahead,
) {
    let mut row = 0;
    ahead.alongside::<1, _, _>(classes, places, |class, at| {
        entries[*at as usize].1[usize::from(class & 1)] += term(row);
        row += 1;
    });
}
