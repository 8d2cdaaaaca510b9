//! Sorting rows out by class.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::base::array::Pick;
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::{set_bits, vectorized};
use crate::kernel::key::Key;
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks, spread};

/// A rare class is indexed whole, and the other streams past it with no copy. An index this large
/// is slow to build and to read, so it pays only for a very rare one.
pub(in crate::kernel) const MAX_RARE_KEYS: usize = 180_000;

/// Appends the keys of each class to its own list.
pub(crate) fn split_by_class<K: Key>(
    rows: &dyn Rows<K>,
    range: Range<usize>,
    lists: [&mut Vec<K>; 2],
) -> Result<()> {
    let (mut keys, mut classes) = ([K::default(); BLOCK], [0; BLOCK]);
    let mut parts = [[K::default(); BLOCK]; 2];
    for_blocks(range, |start, len| {
        rows.keys(Pick::From(start), &mut keys[..len])?;
        rows.classes(start, &mut classes[..len])?;
        let ahead = Lookahead::new(rows, start + BLOCK);
        let sizes = vectorized!(simd => split_block(simd, &keys[..len], &classes[..len], &mut parts, ahead));
        buffer::extend(lists[0], &parts[0][..sizes[0]])?;
        buffer::extend(lists[1], &parts[1][..sizes[1]])
    })
}

#[inline(always)]
fn split_block<K: Key, S: Simd>(
    simd: S,
    keys: &[K],
    classes: &[u8],
    [negatives, positives]: &mut [[K; BLOCK]; 2],
    mut ahead: Lookahead,
) -> [usize; 2] {
    let (mut done, mut positive) = (0, 0);
    for (keys, classes) in keys.as_chunks::<8>().0.iter().zip(classes.as_chunks::<8>().0) {
        ahead.fetch_eight(0..2);
        for first in (0..8).step_by(K::LANES) {
            let keys = K::Vector::from_slice(simd, &keys[first..first + K::LANES]);
            let is_negative = K::Vector::from_fn(simd, |i| K::truncate(classes[first + i].into()))
                .simd_eq(K::default());
            keys.compress(!is_negative).store_slice(&mut positives[positive..][..K::LANES]);
            keys.compress(is_negative).store_slice(&mut negatives[done - positive..][..K::LANES]);
            positive += (!is_negative).to_bitmask().count_ones() as usize;
            done += K::LANES;
        }
    }
    for (&key, &class) in keys[done..].iter().zip(&classes[done..]) {
        (positives[positive], negatives[done - positive]) = (key, key);
        positive += usize::from(class != 0);
        done += 1;
    }
    [done - positive, positive]
}

/// The class that a sample suggests is rare.
pub(in crate::kernel) fn likely_rare_class<K: Key>(rows: &dyn Rows<K>) -> Result<Option<u8>> {
    const RUNS: usize = 64;
    const RUN: usize = 64;
    let mut classes = [0; RUN];
    let mut positives = 0;
    for start in spread(rows.len() - RUN, RUNS) {
        rows.classes(start, &mut classes)?;
        positives += classes.iter().map(|&class| usize::from(class)).sum::<usize>();
    }
    let rarer = positives.min(RUNS * RUN - positives);
    let (expected, one_in) = (rarer * (rows.len() / (RUNS * RUN)), RUNS * RUN / rarer.max(1));
    let is_rare = (one_in >= 6 && expected <= MAX_RARE_KEYS / 6)
        || (one_in >= 40 && expected <= MAX_RARE_KEYS);
    Ok(is_rare.then_some(u8::from(rarer == positives)))
}

/// The keys of class `rare` in `range`, or `None` if they are far more than expected.
pub(in crate::kernel) fn rare_keys<K: Key>(
    rows: &dyn Rows<K>,
    range: Range<usize>,
    rare: u8,
) -> Result<Option<Vec<K>>> {
    let mut found = Vec::new();
    let mut classes = [0; BLOCK];
    for_blocks(range, |start, len| {
        if found.len() > 2 * MAX_RARE_KEYS {
            return Ok(());
        }
        classes[len..].fill(1 - rare);
        rows.classes(start, &mut classes[..len])?;
        buffer::reserve(&mut found, len)?;
        vectorized!(simd => {
            for (first, classes) in (start..).step_by(64).zip(classes.chunks_exact(64)) {
                let is_rare = u8x64::from_slice(simd, classes).simd_eq(rare).to_bitmask();
                set_bits(is_rare).for_each(|row| found.push(first + row));
            }
        });
        Ok(())
    })?;
    if found.len() > 2 * MAX_RARE_KEYS {
        return Ok(None);
    }
    let mut keys = buffer::filled(found.len(), K::default())?;
    rows.keys(Pick::At(&found), &mut keys)?;
    Ok(Some(keys))
}
