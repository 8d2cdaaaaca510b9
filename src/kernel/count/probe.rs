//! Looks keys up in an [`Index`], and sums how many of its keys they beat.

use fearless_simd::prelude::*;

use super::batch::ProbeBatch;
use super::index::{Ends, Index};
use super::trim::{Trimmed, trim};
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Key, lanes};
use crate::kernel::layout::slots::{BATCH, START};
use crate::kernel::rows::Lookahead;

/// The buffers for looking up probes. One prober serves any number of indexes.
#[derive(Default)]
pub(crate) struct Prober<K> {
    /// The prefetcher of the next keys, which runs while these are looked up.
    pub(in crate::kernel) ahead: Lookahead,
    /// The probes of a batch that are left after trimming.
    between_ends: Vec<K>,
    /// This holds one batch, once that is needed. A `Box` could not report a failed allocation.
    batch: Vec<ProbeBatch>,
    /// For each nested index, the probes that it has yet to see.
    waiting: Vec<Vec<K>>,
    /// The nested indexes that have probes waiting.
    in_use: Vec<usize>,
    /// The prober for the nested indexes.
    deeper: Option<Box<Self>>,
}

impl<K: Key> Prober<K> {
    /// Gives the half wins of the probes over the indexed keys: 2 for each pair in which the probe
    /// is greater, and 1 for each tie.
    pub(crate) fn half_wins(&mut self, index: &Index<K>, probes: &[K]) -> Result<u128> {
        if index.len() == 0 {
            return Ok(0);
        }
        if self.waiting.len() < index.nested.len() {
            buffer::reserve(&mut self.waiting, index.nested.len())?;
            self.waiting.resize_with(index.nested.len(), Vec::new);
        }
        let (mut total, mut between) = (0, std::mem::take(&mut self.between_ends));
        for mut probes in probes.chunks(BATCH) {
            if let Some(ends) = index.ends {
                let room = buffer::scratch(&mut between, probes.len())?;
                let trimmed = vectorized!(simd => trim(simd, probes, ends.keys, room));
                total += u128::from(without_lookup(ends, index.slotted(), trimmed, probes.len()));
                probes = &room[..trimmed.between];
            }
            if index.slotted() > 0 && !probes.is_empty() {
                total += u128::from(self.look_up(index, probes)?) + self.ask_nested(index)?;
            }
        }
        self.between_ends = between;
        Ok(total)
    }

    /// Writes to `out` the half wins of each of up to [`BATCH`] probes. The index must come from
    /// [`build_sorted`](Index::build_sorted), and must not be empty.
    pub(crate) fn half_wins_of_each(
        &mut self,
        index: &Index<K>,
        probes: &[K],
        out: &mut [u32],
    ) -> Result<()> {
        assert!(index.ends.is_none() && index.nested.is_empty() && index.slotted() > 0);
        let (batch, out) = (&mut buffer::scratch(&mut self.batch, 1)?[0], &mut out[..probes.len()]);
        let (_, [among_keys, crowded]) = batch.locate(index, probes, &mut self.ahead);
        vectorized!(simd => {
            out.iter_mut().zip(&batch.entries).for_each(|(out, entry)| *out = 2 * (entry & START));
            // SAFETY: `locate` has just placed these probes in this index, and gave `among_keys`.
            unsafe { batch.for_windows(index, among_keys, #[inline(always)] |i, keys| {
                let keys = K::Vector::from_slice(simd, keys);
                let wins = keys.simd_lt(probes[i]).to_bitmask();
                let ties = keys.simd_eq(probes[i]).to_bitmask();
                out[i] += 2 * wins.count_ones() + ties.count_ones();
            }) };
        });
        for i in batch.in_crowds[..crowded].iter().map(|&i| i as usize) {
            out[i] +=
                search(&index.padded_keys()[index.overflow(batch.slots[i])], probes[i]) as u32;
        }
        // A probe of `K::MAX` has tied with the padding too.
        let most = search(&index.padded_keys()[..index.slotted()], K::MAX) as u32;
        vectorized!(_ => out.iter_mut().for_each(|out| *out = most.min(*out)));
        Ok(())
    }

    /// Gives the half wins of a batch of probes over the slotted keys. A probe that falls within a
    /// nested index is left waiting for [`ask_nested`](Self::ask_nested) to add its half wins
    /// there.
    fn look_up(&mut self, index: &Index<K>, probes: &[K]) -> Result<u64> {
        let batch = &mut buffer::scratch(&mut self.batch, 1)?[0];
        let (before, [among_keys, mut crowded]) = batch.locate(index, probes, &mut self.ahead);
        let mut total = 2 * before
            + vectorized!(simd => {
                let mut window = Window::<K, _>::new(simd);
                // SAFETY: `locate` has just placed these probes in this index, and gave `among_keys`.
                unsafe { batch.for_windows(index, among_keys, #[inline(always)] |i, keys| {
                    window.add(probes[i], keys)
                }) };
                window.half_wins()
            });
        total += batch.pass_overflows(index, probes, &mut crowded);
        for i in batch.in_crowds[..crowded].iter().map(|&i| i as usize) {
            let overflow = index.overflow(batch.slots[i]);
            match index.nested_for(&overflow) {
                None => total += search(&index.padded_keys()[overflow], probes[i]) as u64,
                Some(nested) => {
                    if self.waiting[nested].is_empty() {
                        self.in_use.push(nested);
                    }
                    self.waiting[nested].push(probes[i]);
                }
            }
        }
        Ok(total)
    }

    /// Looks up the waiting probes in their nested indexes, and gives their half wins.
    #[inline]
    fn ask_nested(&mut self, index: &Index<K>) -> Result<u128> {
        let mut total = 0;
        while let Some(nested) = self.in_use.pop() {
            let deeper = self.deeper.get_or_insert_default();
            total += deeper.half_wins(&index.nested[nested], &self.waiting[nested])?;
            self.waiting[nested].clear();
        }
        Ok(total)
    }
}

/// Gives the half wins that trimming settles: those of all `probes` probes over the keys at the
/// ends, and those of the probes at or above the high end over the `slotted` keys between the ends.
fn without_lookup<K>(ends: Ends<K>, slotted: usize, trimmed: Trimmed, probes: usize) -> u64 {
    let Trimmed { below_low, between, from_high, above_high } = trimmed;
    let over_each =
        [(probes - below_low) + (between + from_high), from_high + above_high, 2 * from_high];
    let keys = [ends.ties[0], ends.ties[1], slotted];
    over_each.into_iter().zip(keys).map(|(half_wins, keys)| half_wins as u64 * keys as u64).sum()
}

/// Finds the half wins of `probe` over sorted `keys` by binary search.
#[inline(always)]
pub(in crate::kernel) fn search<K: Key>(keys: &[K], probe: K) -> usize {
    keys.partition_point(|&key| key < probe) + keys.partition_point(|&key| key <= probe)
}

/// Finds the half wins of `many` over `few` by comparing every pair.
pub(super) fn compare_all<K: Key>(few: &[K], many: &[K]) -> u128 {
    let vectors = many.chunks_exact(K::LANES);
    let mut losses = 0;
    for &rest in vectors.remainder() {
        losses +=
            few.iter().map(|&key| u64::from(key > rest) + u64::from(key >= rest)).sum::<u64>();
    }
    if vectors.len() > 0 {
        losses += vectorized!(simd => {
            let mut window = Window::new(simd);
            for keys in vectors.clone() {
                few.iter().for_each(#[inline(always)] |&probe| window.add(probe, keys));
            }
            window.half_wins()
        });
    }
    (2 * (few.len() * many.len()) as u64 - losses).into()
}

/// Running counts, lane by lane, of the wins and ties of probes against vectors of keys.
struct Window<K: Key, S: Simd> {
    simd: S,
    wins: K::Vector<S>,
    ties: K::Vector<S>,
}

impl<K: Key, S: Simd> Window<K, S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = K::Vector::splat(simd, K::default());
        Self { simd, wins: zero, ties: zero }
    }

    #[inline(always)]
    fn add(&mut self, probe: K, keys: &[K]) {
        let keys = K::Vector::from_slice(self.simd, keys);
        self.wins -= lanes::<K, S>(self.simd, keys.simd_lt(probe));
        self.ties -= lanes::<K, S>(self.simd, keys.simd_eq(probe));
    }

    #[inline(always)]
    fn half_wins(&self) -> u64 {
        (self.wins + self.wins + self.ties).reduce_sum().into() as u64
    }
}
