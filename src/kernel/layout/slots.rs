//! One counting-sort pass that leaves keys nearly sorted: in ordered slots of about one key each.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::ramp::Ramp;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::kernel::cpu::{set_bits, unrolled};
use crate::kernel::key::{Bounds, Key};
use crate::kernel::rows::spread;

/// This many keys are located at a time, so that their places stay in the first-level cache.
pub(crate) const BATCH: usize = 512;
/// This flag in a slot's [entry](Slots::entries) says that the slot is not empty.
pub(crate) const HAS_KEYS: u32 = 1 << 31;
/// This flag in a slot's entry says that the slot has more keys than the limit.
pub(crate) const IS_CROWDED: u32 = 1 << 30;
/// These bits of a slot's entry hold the position of the slot's first key.
pub(crate) const START: u32 = IS_CROWDED - 1;
pub(crate) const MAX_KEYS: usize = START as usize;

/// A sample of this many keys is enough to tell each cell's share of them.
const SAMPLES: usize = 128;
/// One key in this many is sampled, if that makes more, up to `MAX_SAMPLES`.
const KEYS_PER_SAMPLE: usize = 64;
const MAX_SAMPLES: usize = 1024;
/// There are this many slots for every `limit` keys, so a slot gets `limit / HEADROOM` keys on
/// average, and about one slot in a thousand is crowded by chance.
const HEADROOM: usize = 5;
/// Keys that share a cell up to this much more often than even keys would need no evening out.
const MAX_EVEN_CROWDING: f32 = 1.25;
/// A lookup that lands in an empty slot is done, and saves about this many times what the slot cost
/// to make. So the best number of slots is the square root of the product of this, the keys and the
/// lookups.
const SLOTS_PER_LOOKUP_SAVED: f32 = 4.0;
/// With this many slots for each key, nearly every lookup lands in an empty slot already.
const MAX_SLOTS_PER_KEY: usize = 24;
/// Spare slots stop paying where their entries outgrow the second-level cache.
const CACHED_SLOTS: usize = 1 << 16;

/// What is known in advance of the lookups that some slots will serve.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookups<'a, K> {
    /// About how many lookups there will be.
    pub(crate) count: usize,
    /// Some or all of the keys to be looked up, or none. Where those crowd, there will be more
    /// slots.
    pub(crate) examples: &'a [K],
}

/// The slots of one set of keys. The buffers are reused from one set to the next.
#[derive(Default)]
pub(crate) struct Slots<K: Key> {
    /// The map from a key to its slot.
    pub(crate) ramp: Ramp<K>,
    /// Each slot's start and flags, and at least one entry more. A slot ends where the next one
    /// starts.
    pub(crate) entries: Vec<u32>,
    /// The position ranges of the slots that hold more than the limit.
    pub(crate) crowded: Vec<(u32, u32)>,
    sample: Vec<K>,
    slot_of: Vec<u32>,
    /// How many keys of the same slot come before each key.
    turns: Vec<u32>,
    /// One bit for each slot, which is set if the slot is crowded.
    is_crowded: Vec<u8>,
}

impl<K: Key> Slots<K> {
    /// Moves the buffers that only `arrange` uses to `other`.
    pub(crate) fn give_scratch_to(&mut self, other: &mut Self) {
        (other.sample, other.slot_of) =
            (std::mem::take(&mut self.sample), std::mem::take(&mut self.slot_of));
        other.turns = std::mem::take(&mut self.turns);
    }

    /// Calls `put(position, keys[i], i)` for each `keys[i]`, such that a key in an earlier slot has an
    /// earlier position and keys of one slot keep their order. `keys` is not empty.
    ///
    /// The slots are sized so that few hold more than `limit` keys, and for the `lookups`.
    #[inline(always)]
    pub(crate) fn arrange<S: Simd>(
        &mut self,
        simd: S,
        keys: &[K],
        bounds: Bounds<K>,
        limit: usize,
        lookups: Lookups<K>,
        mut put: impl FnMut(usize, K, usize),
    ) -> Result<()> {
        if keys.len() > MAX_KEYS {
            return Err(Error::OutOfMemory);
        }
        let samples = (keys.len() / KEYS_PER_SAMPLE).clamp(SAMPLES, MAX_SAMPLES).min(keys.len());
        self.sample.clear();
        buffer::reserve(&mut self.sample, 2 * samples)?;
        self.sample.extend(spread(keys.len(), samples).map(|i| keys[i]));
        let examples = spread(lookups.examples.len(), samples.min(lookups.examples.len()));
        let examples = examples.map(|i| lookups.examples[i]);
        self.sample.extend(examples.filter(|&key| bounds.0 < key && key < bounds.1));
        let slot_of = buffer::scratch(&mut self.slot_of, keys.len().max(self.sample.len()))?;
        let (ramp, cell_counts) = Ramp::fit(&self.sample, bounds, slot_of);
        let slot_of = &mut slot_of[..keys.len()];
        let least = keys.len() * HEADROOM / limit;
        let best =
            (SLOTS_PER_LOOKUP_SAVED * keys.len() as f32 * lookups.count as f32).sqrt() as usize;
        let slots = best.min(CACHED_SLOTS).min(MAX_SLOTS_PER_KEY * keys.len()).max(least) as u32;
        self.ramp = match cell_counts.crowding() <= MAX_EVEN_CROWDING {
            true => ramp.with_steps(slots),
            false => ramp.evened(cell_counts, slots.max((least + least / 4) as u32)),
        };
        self.ramp.place_all(keys, slot_of);

        self.entries.clear();
        let len = (self.ramp.steps() as usize + 2).next_multiple_of(64);
        // Each entry is at first its slot's size.
        let entries = buffer::scratch(&mut self.entries, len)?;
        let turns = buffer::scratch(&mut self.turns, keys.len())?;
        unrolled(
            slot_of,
            turns,
            #[inline(always)]
            |_, slot, turn| {
                let size = &mut entries[slot as usize];
                (*turn, *size) = (*size, *size + 1);
            },
        );
        let is_crowded = buffer::scratch(&mut self.is_crowded, len / 8)?;
        let mut before = u32x8::splat(simd, 0);
        for (block, is_crowded) in entries.as_chunks_mut().0.iter_mut().zip(&mut *is_crowded) {
            let sizes = u32x8::load_array_ref(simd, block);
            let ends = running_sums(simd, sizes);
            let crowded = sizes.cast_signed().simd_gt(limit as i32);
            let flags = (-sizes.cast_signed()).cast_unsigned() & HAS_KEYS
                | crowded.to_vector().cast_unsigned() & IS_CROWDED;
            ((ends - sizes + before) | flags).store_array(block);
            before += u32x8::splat(simd, ends[7]);
            *is_crowded = crowded.to_bitmask() as u8;
        }
        // The writes are a loop of their own, or each load would wait for the last write's address.
        unrolled(
            slot_of,
            turns,
            #[inline(always)]
            |_, slot, turn| *turn += entries[slot as usize] & START,
        );
        unrolled(
            keys,
            turns,
            #[inline(always)]
            |i, key, position| put(*position as usize, key, i),
        );

        self.crowded.clear();
        for (group, &bytes) in is_crowded.as_chunks().0.iter().enumerate() {
            for slot in set_bits(u64::from_le_bytes(bytes)).map(|bit| 64 * group + bit) {
                buffer::push(
                    &mut self.crowded,
                    (entries[slot] & START, entries[slot + 1] & START),
                )?;
            }
        }
        Ok(())
    }
}

/// Gives the sum of `counts` up to and including each lane.
#[inline(always)]
fn running_sums<S: Simd>(simd: S, counts: u32x8<S>) -> u32x8<S> {
    let zero = u32x8::splat(simd, 0);
    let pairs = counts + zero.slide_within_blocks::<3>(counts);
    let halves = pairs + zero.slide_within_blocks::<2>(pairs);
    halves + u32x8::from_fn(simd, |lane| if lane < 4 { 0 } else { halves[3] })
}
