//! The kernels' input: rows of a key and a class, read a block at a time.

use std::ops::Range;

use super::cpu::prefetch_once;
use super::key::{Bounds, GOLDEN_RATIO, Key};
use super::payload::{Payloads, Weight};
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::interrupt::pace;

/// The number of rows read at a time: enough to pay for a dynamic call, and few enough to stay in
/// the first-level cache.
pub(crate) const BLOCK: usize = 512;

/// A source of rows, each with a key and a class.
///
/// Each block is copied out before anything depends on it, so a source that changes between two
/// reads can give a wrong number but never a wrong address.
pub(crate) trait Rows<K>: Sync {
    fn len(&self) -> usize;

    /// Gives the least and the greatest key that a row could have.
    fn bounds(&self) -> Bounds<K>;

    /// Fills `out` with the keys of the picked rows.
    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()>;

    /// Fills `out` with the classes of the picked rows: 1 for a positive and 0 for a negative.
    fn classes(&self, pick: Pick, out: &mut [u8]) -> Result<()>;

    /// Gives the keys of the negatives and of the positives, if they are stored apart already.
    fn by_class(&self) -> Option<[&[K]; 2]> {
        None
    }

    /// Gives the arrays of scores, labels and weights behind the rows, where they are worth
    /// prefetching.
    fn sources(&self) -> [Option<Array<'_>>; 3] {
        [None; 3]
    }
}

/// Calls `visit(start, len)` on each block of `range`, with pauses for an interrupt.
#[inline(always)]
pub(crate) fn for_blocks(
    range: Range<usize>,
    mut visit: impl FnMut(usize, usize) -> Result<()>,
) -> Result<()> {
    for start in range.clone().step_by(BLOCK) {
        let len = BLOCK.min(range.end - start);
        pace(start, len)?;
        visit(start, len)?;
    }
    Ok(())
}

/// Picks one index from each of `count` even stretches of `0..len`, where `count <= len`. The
/// indices are jittered, so that periodic data cannot bias a sample.
pub(crate) fn spread(len: usize, count: usize) -> impl ExactSizeIterator<Item = usize> {
    // In fixed point, with as many fractional bits as `len` leaves room for.
    let bits = (len as u64).leading_zeros().min(32);
    let stretch = ((len as u64) << bits) / count.max(1) as u64;
    (0..count).map(move |i| {
        let jitter = u64::from((i as u32).wrapping_mul(GOLDEN_RATIO) >> 16);
        ((i as u64 * stretch + jitter * (stretch >> 16)) >> bits) as usize
    })
}

/// Rows whose keys are already apart by class: the negatives, then the positives.
pub(crate) struct ByClass<'a, K> {
    pub(crate) keys: [&'a [K]; 2],
    pub(crate) bounds: Bounds<K>,
}

/// Fills `out` from position `start` of the two slices laid end to end.
fn copy_across<T: Copy>([first, second]: [&[T]; 2], start: usize, out: &mut [T]) {
    let first_part = first.get(start..).unwrap_or_default();
    let (head, tail) = out.split_at_mut(first_part.len().min(out.len()));
    head.copy_from_slice(&first_part[..head.len()]);
    tail.copy_from_slice(&second[start.saturating_sub(first.len())..][..tail.len()]);
}

impl<K: Key> Rows<K> for ByClass<'_, K> {
    fn len(&self) -> usize {
        self.keys[0].len() + self.keys[1].len()
    }

    fn bounds(&self) -> Bounds<K> {
        self.bounds
    }

    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()> {
        let [first, second] = self.keys;
        match pick {
            Pick::From(start) => copy_across(self.keys, start, out),
            Pick::At(rows) => {
                for (out, &row) in out.iter_mut().zip(rows) {
                    *out = *first.get(row).unwrap_or_else(|| &second[row - first.len()]);
                }
            }
        }
        Ok(())
    }

    fn classes(&self, pick: Pick, out: &mut [u8]) -> Result<()> {
        mark_by_class(self.keys[0].len(), pick, out);
        Ok(())
    }

    fn by_class(&self) -> Option<[&[K]; 2]> {
        Some(self.keys)
    }
}

/// Fills `out` with the classes of the picked rows, where the first `negatives` rows are negative
/// and the others positive.
pub(crate) fn mark_by_class(negatives: usize, pick: Pick, out: &mut [u8]) {
    match pick {
        Pick::From(start) => {
            let (first, second) = out.split_at_mut(negatives.saturating_sub(start).min(out.len()));
            first.fill(0);
            second.fill(1);
        }
        Pick::At(rows) => {
            out.iter_mut().zip(rows).for_each(|(out, &row)| *out = (row >= negatives).into());
        }
    }
}

/// Two slices serve as the weights of a [`ByClass`], laid out as its keys are.
impl Payloads<Weight> for [&[Weight]; 2] {
    fn read_payloads(&self, start: usize, out: &mut [Weight]) -> Result<()> {
        copy_across(*self, start, out);
        Ok(())
    }
}

/// A prefetcher that brings in the next block's input, bit by bit, while a loop works on this
/// block. For each of the [`Rows::sources`] it holds the next address, and the bytes that eight
/// rows take.
#[derive(Clone, Copy)]
pub(crate) struct Lookahead([(*const u8, usize); 3]);

/// The default prefetcher fetches nothing new.
impl Default for Lookahead {
    fn default() -> Self {
        Self([Self::NOWHERE; 3])
    }
}

impl Lookahead {
    /// What stands in for an absent source. It is a real address, since a miss in the page tables
    /// is slow even for a prefetch.
    const NOWHERE: (*const u8, usize) = (&0, 0);

    /// Makes a prefetcher that starts at row `next`.
    pub(crate) fn new<K>(rows: &dyn Rows<K>, next: usize) -> Self {
        Self(rows.sources().map(|source| {
            source.map_or(Self::NOWHERE, |array| {
                let first = array.address(next);
                (first, array.address(next + 8).addr().wrapping_sub(first.addr()))
            })
        }))
    }

    /// Fetches eight more rows whenever `position` is a multiple of eight. A loop calls this for
    /// each row or each vector, with the row that it has reached.
    #[inline(always)]
    pub(crate) fn keep_pace(&mut self, position: usize, sources: Range<usize>) {
        if position.is_multiple_of(8) {
            self.fetch_eight(sources);
        }
    }

    /// Calls `visit` on each of `values` with the same element of `partners`, and meanwhile fetches
    /// as many rows of source number `SOURCE`.
    #[inline(always)]
    pub(crate) fn alongside<const SOURCE: usize, A: Copy, B>(
        &mut self,
        values: &[A],
        partners: &mut [B; BLOCK],
        mut visit: impl FnMut(A, &mut B),
    ) {
        let (blocks, rest) = values.as_chunks::<8>();
        for (values, partners) in blocks.iter().zip(partners.as_chunks_mut::<8>().0) {
            self.fetch_eight(SOURCE..SOURCE + 1);
            for i in 0..8 {
                visit(values[i], &mut partners[i]);
            }
        }
        rest.iter()
            .zip(&mut partners[8 * blocks.len()..])
            .for_each(|(&value, partner)| visit(value, partner));
    }

    /// Fetches eight more rows of some of the [`Rows::sources`].
    #[inline(always)]
    pub(crate) fn fetch_eight(&mut self, sources: Range<usize>) {
        for (address, step) in &mut self.0[sources] {
            prefetch_once(*address);
            *address = address.wrapping_add(*step);
        }
    }
}
