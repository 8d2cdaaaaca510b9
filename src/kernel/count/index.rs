//! A set of keys, arranged so that another key's rank among them takes one vector compare.
//!
//! The keys lie in ordered slots. A probe beats every key before its slot and none after it, so
//! one compare at the slot's start settles the rest: lanes that reach into later slots hold
//! greater keys and add nothing. What a crowded slot holds beyond that vector is its *overflow*.
//! A large overflow gets an index of its own, to a fixed depth. Any other is sorted and searched,
//! which keeps the worst case at n log n.

use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::slots::Slots;

/// An overflow of this many keys is worth an index of its own.
pub(in crate::kernel) const MIN_NESTED: usize = 128;
const MAX_DEPTH: usize = 3;

#[derive(Default)]
pub(crate) struct Index<K> {
    pub(in crate::kernel) slots: Slots<K>,
    /// If all keys are equal, this and `len` are all there is.
    pub(in crate::kernel) only_key: Option<K>,
    /// In slot order, then one vector of `K::MAX`.
    keys: Vec<K>,
    len: usize,
    /// Whether a probe can be `K::MAX`.
    pub(in crate::kernel) meets_max: bool,
    pub(in crate::kernel) nested: Vec<Self>,
    /// The nested index of an overflow, by its position divided by `MIN_NESTED`.
    nested_at: Vec<Option<u32>>,
}

/// The keys of a slot beyond its first vector.
pub(in crate::kernel) enum Overflow<'a, K> {
    Sorted(&'a [K]),
    /// A position in [`Index::nested`].
    Nested(usize),
}

impl<K: Key> Index<K> {
    /// Replaces the contents. The keys, and all later probes, lie within `bounds`.
    pub(crate) fn build(&mut self, keys: &[K], bounds: Bounds<K>) -> Result<()> {
        self.build_at(keys, bounds, 0)
    }

    fn build_at(&mut self, keys: &[K], bounds: Bounds<K>, depth: usize) -> Result<()> {
        self.len = 0;
        self.nested.clear();
        self.nested_at.clear();
        self.only_key = keys.first().copied().filter(|first| keys.iter().all(|key| key == first));
        if keys.is_empty() || self.only_key.is_some() {
            self.len = keys.len();
            return Ok(());
        }
        let ordered = buffer::scratch(&mut self.keys, keys.len() + K::LANES)?;
        ordered[keys.len()..].fill(K::MAX);
        let slots = &mut self.slots;
        vectorized!(simd => {
            let ordered = &mut *ordered;
            slots.arrange(simd, keys, bounds, K::LANES, move |to, key, _| ordered[to] = key)
        })?;
        for &(start, end) in &slots.crowded {
            let position = start as usize + K::LANES;
            let overflow = &mut ordered[position..end as usize];
            if overflow.len() < MIN_NESTED || depth == MAX_DEPTH {
                overflow.sort_unstable();
            } else {
                let mut nested = Self::default();
                nested.build_at(overflow, bounds, depth + 1)?;
                let nested_at = buffer::scratch(&mut self.nested_at, keys.len() / MIN_NESTED)?;
                nested_at[position / MIN_NESTED] = Some(self.nested.len() as u32);
                buffer::push(&mut self.nested, nested)?;
            }
        }
        (self.len, self.meets_max) = (keys.len(), bounds.1 == K::MAX);
        Ok(())
    }

    /// Frees what only building needs.
    pub(crate) fn take_built(&mut self) -> Self {
        let mut built = std::mem::take(self);
        built.slots.give_scratch_to(&mut self.slots);
        built
    }

    pub(in crate::kernel) fn len(&self) -> usize {
        self.len
    }

    /// The keys and their padding. No entry of `slots.starts` exceeds `len`.
    pub(in crate::kernel) fn padded_keys(&self) -> &[K] {
        &self.keys[..self.len + K::LANES]
    }

    /// For a slot of more than `K::LANES` keys.
    #[inline(always)]
    pub(in crate::kernel) fn overflow(&self, [start, end]: [u32; 2]) -> Overflow<'_, K> {
        let position = start as usize + K::LANES;
        let keys = &self.keys[position..end as usize];
        match self.nested_at.get(position / MIN_NESTED) {
            Some(&Some(nested)) if keys.len() >= MIN_NESTED => Overflow::Nested(nested as usize),
            _ => Overflow::Sorted(keys),
        }
    }
}
