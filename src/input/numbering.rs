//! Numbers values of any kind by their rank among the distinct ones.
//!
//! The table is searched a block at a time, each step in a loop of its own, so that many loads are
//! in flight at once. With 100,000 distinct values that is twice as fast as a general hash map.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;

use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{in_stretches, pace};
use crate::kernel::cpu::prefetch;

/// Values that are numbered at a time. What they prefetch stays in the first cache.
pub(crate) const AT_ONCE: usize = 128;
/// At least this many slots for each value, so that few are not in the first that is tried.
const SLOTS_PER_VALUE: usize = 4;
const MIN_SLOTS: usize = 2 * SLOTS_PER_VALUE * AT_ONCE;
/// So few stay in the cache, and are found faster in one loop.
const MAX_CACHED_VALUES: usize = 256;
const FREE: i32 = -1;

/// Gives values numbers in the order of their first coming, and in the end turns those into ranks.
pub(crate) struct Numbering<T> {
    values: Vec<T>,
    /// Numbers, by linear probing. The length is a power of two.
    slots: Vec<i32>,
    /// Seeded at random, so that no input is known to crowd the slots.
    hasher: RandomState,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { values: Vec::new(), slots: Vec::new(), hasher: RandomState::default() }
    }
}

impl<T: Copy + Hash + Ord> Numbering<T> {
    /// Writes the number of each of up to [`AT_ONCE`] values.
    #[inline(never)]
    pub(crate) fn number(&mut self, values: &[T], numbers: &mut [i32]) -> Result<()> {
        if SLOTS_PER_VALUE * (self.values.len() + values.len()) > self.slots.len() {
            self.grow()?;
        }
        if self.values.len() <= MAX_CACHED_VALUES {
            for (number, value) in numbers.iter_mut().zip(values) {
                let first = self.first_slot(value);
                *number = self.confirmed(self.slots[first], value, first);
            }
            return Ok(());
        }
        let (mut firsts, numbers) = ([0; AT_ONCE], &mut numbers[..values.len()]);
        let firsts = &mut firsts[..values.len()];
        for (first, value) in firsts.iter_mut().zip(values) {
            *first = self.first_slot(value);
            prefetch(self.slots.as_ptr().wrapping_add(*first));
        }
        for (number, &first) in numbers.iter_mut().zip(&*firsts) {
            *number = self.slots[first];
            prefetch(self.values.as_ptr().wrapping_add(*number as usize));
        }
        for ((number, value), &first) in numbers.iter_mut().zip(values).zip(&*firsts) {
            *number = self.confirmed(*number, value, first);
        }
        Ok(())
    }

    /// The number of a value, given the one that was in its first slot.
    #[inline(always)]
    fn confirmed(&mut self, number: i32, value: &T, first: usize) -> i32 {
        if self.values.get(number as usize) == Some(value) {
            number
        } else {
            self.search(value, first)
        }
    }

    #[inline(always)]
    fn first_slot(&self, value: &T) -> usize {
        // The hash's low bits are the weaker ones.
        let hash = self.hasher.hash_one(value);
        (hash ^ hash >> 32) as usize & (self.slots.len() - 1)
    }

    /// The number of a value, which takes the next one if it is new. There is room for that.
    #[inline(never)]
    fn search(&mut self, value: &T, mut slot: usize) -> i32 {
        while self.slots[slot] != FREE && self.values[self.slots[slot] as usize] != *value {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        if self.slots[slot] == FREE {
            self.slots[slot] = self.values.len() as i32;
            self.values.push(*value);
        }
        self.slots[slot]
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let size = (2 * self.slots.len()).max(MIN_SLOTS);
        let (len, most) = (self.values.len(), size / SLOTS_PER_VALUE);
        i32::try_from(most).map_err(|_| Error::OutOfMemory)?;
        buffer::reserve(&mut self.values, most - len)?;
        self.slots = buffer::filled(size, FREE)?;
        for (number, value) in self.values.iter().enumerate() {
            pace(number, 1)?;
            let mut slot = self.first_slot(value);
            while self.slots[slot] != FREE {
                slot = (slot + 1) & (size - 1);
            }
            self.slots[slot] = number as i32;
        }
        Ok(())
    }

    /// Replaces `numbers` with ranks, and gives the value of each rank. A number of -1 stays.
    pub(crate) fn rank(self, numbers: &mut [i32]) -> Result<Vec<T>> {
        let mut values =
            buffer::collect(self.values.iter().copied().zip(0..self.values.len() as i32))?;
        values.sort_unstable_by_key(|&(value, _)| value);
        let mut ranks = buffer::filled(1 + values.len(), -1)?;
        (0..).zip(&values).for_each(|(rank, (_, number))| ranks[1 + *number as usize] = rank);
        in_stretches(0..numbers.len(), |stretch| {
            let ranks = &ranks[..];
            numbers[stretch].iter_mut().for_each(|number| *number = ranks[(1 + *number) as usize]);
            Ok(())
        })?;
        buffer::collect(values.into_iter().map(|(value, _)| value))
    }
}
