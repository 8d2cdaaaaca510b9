//! Separates the negative rows from the positive ones.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::select::are_negative;
use crate::base::array::Pick;
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::Key;
use crate::kernel::payload::{Payload, Payloads};
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// Appends the keys of the negatives in `range` to `lists[0]`, and those of the positives to
/// `lists[1]`.
pub(crate) fn append_by_class<K: Key>(
    rows: &dyn Rows<K>,
    range: Range<usize>,
    lists: [&mut Vec<K>; 2],
) -> Result<()> {
    /// For so few rows, zeroing whole blocks would take a tenth of the call.
    const FEW: usize = BLOCK / 4;
    match range.len() <= FEW {
        true => append_blocks::<K, FEW>(rows, range, lists),
        false => append_blocks::<K, BLOCK>(rows, range, lists),
    }
}

/// Does the work of [`append_by_class`] with buffers of `N` rows. No block of `range` may have
/// more.
fn append_blocks<K: Key, const N: usize>(
    rows: &dyn Rows<K>,
    range: Range<usize>,
    lists: [&mut Vec<K>; 2],
) -> Result<()> {
    let (mut keys, mut classes) = ([K::default(); N], [0; N]);
    let mut parts = [[K::default(); N]; 2];
    for_blocks(range, |start, len| {
        let (keys, classes) = (&mut keys[..len], &mut classes[..len]);
        rows.keys(Pick::From(start), keys)?;
        rows.classes(Pick::From(start), classes)?;
        let ahead = Lookahead::new(rows, start + BLOCK);
        let sizes = vectorized!(simd => sort_out(simd, keys, classes, &mut parts, ahead));
        buffer::extend(lists[0], &parts[0][..sizes[0]])?;
        buffer::extend(lists[1], &parts[1][..sizes[1]])
    })
}

/// Copies each key to the part for its class, and tells the sizes of the parts.
#[inline(always)]
fn sort_out<K: Key, S: Simd, const N: usize>(
    simd: S,
    keys: &[K],
    classes: &[u8],
    [negatives, positives]: &mut [[K; N]; 2],
    mut ahead: Lookahead,
) -> [usize; 2] {
    let (mut done, mut positive) = (0, 0);
    for (keys, classes) in keys.as_chunks::<8>().0.iter().zip(classes.as_chunks::<8>().0) {
        ahead.fetch_eight(0..2);
        for first in (0..8).step_by(K::LANES) {
            let keys = K::Vector::from_slice(simd, &keys[first..first + K::LANES]);
            let is_negative = are_negative::<K, S>(simd, classes, first);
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

/// Rows with their payloads: the negatives and then the positives, each in the order of the input.
#[derive(Default)]
pub(crate) struct SortedOut<K, P> {
    pub(crate) keys: Vec<K>,
    pub(crate) payloads: Vec<P>,
    /// The number of negatives, which is where the positives start.
    pub(crate) negatives: usize,
    /// Scratch for one block's keys, classes and payloads.
    block: (Vec<K>, Vec<u8>, Vec<P>),
}

impl<K: Key, P: Payload> SortedOut<K, P> {
    /// Replaces the contents with `rows` and their payloads.
    pub(crate) fn load(&mut self, rows: &dyn Rows<K>, source: &dyn Payloads<P>) -> Result<()> {
        let (len, (keys, classes, payloads)) = (rows.len(), &mut self.block);
        self.keys.truncate(len);
        self.payloads.truncate(len);
        let to_keys = buffer::scratch(&mut self.keys, len)?;
        let (to_payloads, mut free) = (buffer::scratch(&mut self.payloads, len)?, 0..len);
        for_blocks(0..len, |start, len| {
            let (keys, classes) = (buffer::scratch(keys, len)?, buffer::scratch(classes, len)?);
            let payloads = buffer::scratch(payloads, len)?;
            rows.keys(Pick::From(start), keys)?;
            rows.classes(Pick::From(start), classes)?;
            source.read_payloads(start, payloads)?;
            free = fill_both_ends((keys, payloads), classes, (to_keys, to_payloads), free.clone());
            Ok(())
        })?;
        self.negatives = free.start;
        to_keys[free.start..].reverse();
        to_payloads[free.start..].reverse();
        Ok(())
    }

    /// Gives the keys and the payloads of one class.
    pub(crate) fn of(&self, class: usize) -> (&[K], &[P]) {
        let range = if class == 0 { 0..self.negatives } else { self.negatives..self.keys.len() };
        (&self.keys[range.clone()], &self.payloads[range])
    }
}

/// Writes negatives to the front of the range `free` and positives to its back, and gives what is
/// left of the range.
#[inline(never)]
fn fill_both_ends<K: Copy, P: Copy>(
    (keys, payloads): (&[K], &[P]),
    classes: &[u8],
    (to_keys, to_payloads): (&mut [K], &mut [P]),
    mut free: Range<usize>,
) -> Range<usize> {
    for ((&key, &payload), &class) in keys.iter().zip(payloads).zip(classes) {
        let to = std::hint::select_unpredictable(class != 0, free.end - 1, free.start);
        (to_keys[to], to_payloads[to]) = (key, payload);
        free = free.start + usize::from(class == 0)..free.end - usize::from(class != 0);
    }
    free
}
