//! An *index*: keys arranged so that another key's rank among them takes one vector compare.
//!
//! The keys lie in slots. A probe beats every key before its slot and none after it, so one compare
//! with the *window*, the vector of keys at the slot's start, settles the rest: lanes that reach
//! into later slots hold greater keys and add nothing. What a crowded slot holds beyond its window
//! is its *overflow*. A large overflow gets an index of its own, to a fixed depth. Any other is
//! sorted and searched, which keeps the worst case at n log n.

use std::ops::Range;

use super::trim::trim;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Bounds, Key, extremes};
use crate::kernel::layout::slots::{Lookups, MAX_KEYS, START, Slots};

/// An overflow of this many keys is worth an index of its own.
pub(super) const MIN_NESTED: usize = 128;
/// Each level costs a pass, so keys that defeat this many ramps are better sorted.
const MAX_DEPTH: usize = 3;

/// The least and the greatest key, which are counted and kept out of the slots.
#[derive(Clone, Copy)]
pub(super) struct Ends<K> {
    pub(super) keys: Bounds<K>,
    /// The number of keys at each end. If the two ends are one key, it counts as the greatest.
    pub(super) ties: [usize; 2],
}

/// Keys arranged for lookups by a [`Prober`](super::probe::Prober). The buffers are reused from one
/// build to the next.
#[derive(Default)]
pub(crate) struct Index<K: Key> {
    /// The ends, if they were set aside. Probes must then be trimmed to lie between them.
    pub(super) ends: Option<Ends<K>>,
    pub(super) slots: Slots<K>,
    /// The keys in slot order, then one vector of `K::MAX` as padding, which no probe beats. Only a
    /// probe in an index from `build_sorted` can tie with the padding.
    keys: Vec<K>,
    slotted: usize,
    /// Scratch for the keys that are left after trimming.
    between_ends: Vec<K>,
    /// The indexes of the large overflows.
    pub(super) nested: Vec<Self>,
    /// The position in `nested` of an overflow's index, listed by the overflow's start divided by
    /// `MIN_NESTED`.
    nested_at: Vec<Option<u32>>,
}

impl<K: Key> Index<K> {
    /// Replaces the contents with `keys`, and sets their ends aside. Any key may then be looked up.
    pub(crate) fn build(&mut self, keys: &[K], lookups: Lookups<K>) -> Result<()> {
        self.build_trimmed(keys, lookups, 0)
    }

    /// Replaces the contents with `keys`, for probes that are mixed in among the keys and so not
    /// worth trimming. The keys and the probes must lie within `bounds`.
    pub(crate) fn build_within(
        &mut self,
        keys: &[K],
        bounds: Bounds<K>,
        lookups: Lookups<K>,
    ) -> Result<()> {
        if bounds.0 == K::MIN || bounds.1 == K::MAX {
            return self.build(keys, lookups);
        }
        self.ends = None;
        self.fill_slots(keys, bounds, lookups, 0)
    }

    /// Replaces the contents with `keys`, which ascend, so that nothing is nested. Such an index
    /// can give each probe's half wins separately. The keys and the probes must lie within
    /// `bounds`.
    pub(crate) fn build_sorted(
        &mut self,
        keys: &[K],
        bounds: Bounds<K>,
        lookups: Lookups<K>,
    ) -> Result<()> {
        self.ends = None;
        self.fill_slots(keys, bounds, lookups, 0)
    }

    fn build_trimmed(&mut self, keys: &[K], lookups: Lookups<K>, depth: usize) -> Result<()> {
        if keys.len() > MAX_KEYS {
            return Err(Error::OutOfMemory);
        }
        let mut between = std::mem::take(&mut self.between_ends);
        let room = buffer::scratch(&mut between, keys.len())?;
        let (ends, trimmed) = vectorized!(simd => {
            let ends = extremes(keys);
            (ends, trim(simd, keys, ends, room))
        });
        let ties = [keys.len() - trimmed.between - trimmed.from_high, trimmed.from_high];
        self.ends = Some(Ends { keys: ends, ties });
        let filled = self.fill_slots(&between[..trimmed.between], ends, lookups, depth);
        self.between_ends = between;
        filled
    }

    /// Puts `keys` in slots, and sorts or nests each overflow. `depth` is how deeply this index is
    /// itself nested.
    fn fill_slots(
        &mut self,
        keys: &[K],
        bounds: Bounds<K>,
        lookups: Lookups<K>,
        depth: usize,
    ) -> Result<()> {
        self.slotted = 0;
        self.nested.clear();
        self.nested_at.clear();
        if keys.is_empty() {
            return Ok(());
        }
        let ordered = buffer::scratch(&mut self.keys, keys.len() + K::LANES)?;
        ordered[keys.len()..].fill(K::MAX);
        let slots = &mut self.slots;
        vectorized!(simd => {
            let ordered = &mut *ordered;
            slots.arrange(simd, keys, bounds, K::LANES, lookups, move |to, key, _| ordered[to] = key)
        })?;
        for &(start, end) in &slots.crowded {
            let position = start as usize + K::LANES;
            let overflow = &mut ordered[position..end as usize];
            if overflow.len() < MIN_NESTED || depth == MAX_DEPTH || overflow.is_sorted() {
                overflow.sort_unstable();
            } else {
                let mut nested = Self::default();
                nested.build_trimmed(overflow, Lookups::default(), depth + 1)?;
                (overflow[0], overflow[overflow.len() - 1]) =
                    nested.ends.expect("it is trimmed").keys;
                let nested_at = buffer::scratch(&mut self.nested_at, keys.len() / MIN_NESTED)?;
                nested_at[position / MIN_NESTED] = Some(self.nested.len() as u32);
                buffer::push(&mut self.nested, nested)?;
            }
        }
        self.slotted = keys.len();
        Ok(())
    }

    /// Moves the finished index out, and leaves the buffers that only building needs for the next
    /// build.
    pub(crate) fn take_built(&mut self) -> Self {
        let mut built = std::mem::take(self);
        built.slots.give_scratch_to(&mut self.slots);
        self.between_ends = std::mem::take(&mut built.between_ends);
        built
    }

    pub(super) fn len(&self) -> usize {
        self.slotted + self.ends.map_or(0, |ends| ends.ties[0] + ends.ties[1])
    }

    /// Gives the number of keys in the slots, which excludes those at the ends.
    pub(super) fn slotted(&self) -> usize {
        self.slotted
    }

    /// Gives the slotted keys and their padding. No slot's start exceeds `slotted`.
    pub(super) fn padded_keys(&self) -> &[K] {
        &self.keys[..self.slotted + K::LANES]
    }

    /// Tells where a crowded slot's overflow lies among the padded keys. The overflow's least key
    /// is first, and its greatest last.
    #[inline(always)]
    pub(super) fn overflow(&self, slot: u32) -> Range<usize> {
        let entries = &self.slots.entries[slot as usize..][..2];
        (entries[0] & START) as usize + K::LANES..(entries[1] & START) as usize
    }

    /// Finds the position in `nested` of an overflow's index. An overflow that has none is sorted.
    #[inline(always)]
    pub(super) fn nested_for(&self, overflow: &Range<usize>) -> Option<usize> {
        let nested = self.nested_at.get(overflow.start / MIN_NESTED).copied().flatten();
        nested.filter(|_| overflow.len() >= MIN_NESTED).map(|nested| nested as usize)
    }
}
