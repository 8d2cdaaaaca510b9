//! Factorizes values of any kind: each is replaced by its rank among the distinct values.
//!
//! The hash table is searched for many values at a time, with each step in a loop of its own, so that
//! many loads are in flight at once. With 100,000 distinct values that is twice as fast as a general
//! hash map.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;

use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{in_stretches, pace};
use crate::kernel::prefetch;

/// This many values are factorized at a time, so that what they prefetch stays in the first cache.
pub(crate) const AT_ONCE: usize = 128;
/// The table has at least this many slots for each value, so that most values are in the first slot
/// tried.
const SLOTS_PER_VALUE: usize = 4;
/// The first table has room for two full batches of new values.
const MIN_SLOTS: usize = 2 * SLOTS_PER_VALUE * AT_ONCE;
/// Up to this many distinct values stay in the cache, where one plain loop finds them faster than
/// prefetching does.
const MAX_CACHED_VALUES: usize = 256;
/// One pair of neighbours in this many is compared, to see whether values come in runs. The number is
/// a prime, so that it does not fall in step with short runs.
const ROWS_PER_RUN_CHECK: usize = 13;
/// Skipping the repeats gains nothing in runs of up to about this length.
const MAX_SHORT_RUN: usize = 4;
/// The content of a slot that holds no code.
const FREE: i32 = -1;

/// A factorizer. It gives each distinct value a *code*, in order of first appearance, and at the end
/// turns the codes into ranks. Of equal values it keeps the first.
pub(crate) struct Factorizer<T> {
    /// The distinct values so far. A value's code is its position here.
    values: Vec<T>,
    /// A hash table of codes, with linear probing. Its length is a power of two.
    slots: Vec<i32>,
    /// The hasher is seeded at random, so that no fixed input can crowd the slots.
    hasher: RandomState,
}

impl<T> Default for Factorizer<T> {
    fn default() -> Self {
        Self { values: Vec::new(), slots: Vec::new(), hasher: RandomState::default() }
    }
}

impl<T: Copy + Hash + Ord> Factorizer<T> {
    /// Writes the code of each of up to [`AT_ONCE`] values.
    #[inline(never)]
    pub(crate) fn encode(&mut self, values: &[T], codes: &mut [i32]) -> Result<()> {
        if SLOTS_PER_VALUE * (self.values.len() + values.len()) > self.slots.len() {
            self.grow()?;
        }
        if self.values.len() <= MAX_CACHED_VALUES {
            for (code, value) in codes.iter_mut().zip(values) {
                let first = self.first_slot(value);
                *code = self.confirmed(self.slots[first], value, first);
            }
        } else if come_in_runs(values) {
            self.factorize_runs(values, codes);
        } else {
            self.factorize_each(values, codes);
        }
        Ok(())
    }

    /// Writes the codes of values that come in runs, by looking up only the first of each run. There
    /// must be at least one value.
    fn factorize_runs(&mut self, values: &[T], codes: &mut [i32]) {
        let (mut starts, mut runs, codes) = ([0; AT_ONCE], 1, &mut codes[..values.len()]);
        codes[0] = 0;
        for row in 1..values.len() {
            starts[runs] = row;
            runs += usize::from(values[row - 1] != values[row]);
            codes[row] = runs as i32 - 1;
        }
        let (mut heads, mut of_runs) = ([values[0]; AT_ONCE], [0; AT_ONCE]);
        heads.iter_mut().zip(&starts[..runs]).for_each(|(head, &row)| *head = values[row]);
        self.factorize_each(&heads[..runs], &mut of_runs);
        codes.iter_mut().for_each(|run| *run = of_runs[*run as usize]);
    }

    /// Writes the codes in three passes: the first prefetches each value's slot, the second prefetches
    /// the value whose code is in that slot, and the third compares the two values.
    #[inline(never)]
    fn factorize_each(&mut self, values: &[T], codes: &mut [i32]) {
        let (mut firsts, codes) = ([0; AT_ONCE], &mut codes[..values.len()]);
        let firsts = &mut firsts[..values.len()];
        for (first, value) in firsts.iter_mut().zip(values) {
            *first = self.first_slot(value);
            prefetch(self.slots.as_ptr().wrapping_add(*first));
        }
        for (code, &first) in codes.iter_mut().zip(&*firsts) {
            *code = self.slots[first];
            prefetch(self.values.as_ptr().wrapping_add(*code as usize));
        }
        for ((code, value), &first) in codes.iter_mut().zip(values).zip(&*firsts) {
            *code = self.confirmed(*code, value, first);
        }
    }

    /// Returns the code of `value`. `code` was found in its `first` slot, and is usually the right
    /// one.
    #[inline(always)]
    fn confirmed(&mut self, code: i32, value: &T, first: usize) -> i32 {
        if self.values.get(code as usize) == Some(value) { code } else { self.search(value, first) }
    }

    /// Returns the slot at which the search for `value` starts.
    #[inline(always)]
    fn first_slot(&self, value: &T) -> usize {
        // The hash's low bits are the weaker ones.
        let hash = self.hasher.hash_one(value);
        (hash ^ hash >> 32) as usize & (self.slots.len() - 1)
    }

    /// Returns the code of `value`, searching from `slot` on. A new value gets the next code, for
    /// which the caller has made room.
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

    /// Doubles the table, and reserves room for as many values as it may hold.
    #[cold]
    fn grow(&mut self) -> Result<()> {
        let size = (2 * self.slots.len()).max(MIN_SLOTS);
        let (len, most) = (self.values.len(), size / SLOTS_PER_VALUE);
        i32::try_from(most).map_err(|_| Error::OutOfMemory)?;
        buffer::reserve(&mut self.values, most - len)?;
        self.slots = buffer::filled(size, FREE)?;
        for (code, value) in self.values.iter().enumerate() {
            pace(code, 1)?;
            let mut slot = self.first_slot(value);
            while self.slots[slot] != FREE {
                slot = (slot + 1) & (size - 1);
            }
            self.slots[slot] = code as i32;
        }
        Ok(())
    }

    /// Replaces `codes` with ranks, and returns the distinct values in ascending order. A code of -1,
    /// which callers use for a missing value, stays -1.
    pub(crate) fn rank(self, codes: &mut [i32]) -> Result<Vec<T>> {
        let mut values =
            buffer::collect(self.values.iter().copied().zip(0..self.values.len() as i32))?;
        values.sort_unstable_by_key(|&(value, _)| value);
        let mut ranks = buffer::filled(1 + values.len(), -1)?;
        (0..).zip(&values).for_each(|(rank, (_, code))| ranks[1 + *code as usize] = rank);
        in_stretches(0..codes.len(), |stretch| {
            let ranks = &ranks[..];
            codes[stretch].iter_mut().for_each(|code| *code = ranks[(1 + *code) as usize]);
            Ok(())
        })?;
        buffer::collect(values.into_iter().map(|(value, _)| value))
    }
}

/// Tells whether most values repeat the one before, as the ids of a table that is sorted by them do.
#[inline(always)]
fn come_in_runs<T: Eq>(values: &[T]) -> bool {
    let pairs = values.windows(2).step_by(ROWS_PER_RUN_CHECK);
    MAX_SHORT_RUN * pairs.clone().filter(|pair| pair[0] != pair[1]).count() < pairs.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values recur, singly and in runs that may be longer than a batch, and come in batches of
    /// several sizes.
    #[test]
    fn ranks_are_places_among_the_sorted_values() {
        for (run, piece) in [(1, AT_ONCE), (2, 2), (3, 1), (5, 77), (20, AT_ONCE), (150, AT_ONCE)] {
            let cells: Vec<_> =
                (0..1500 * run).map(|row| usize::pow(row / run, 2) % 1009).collect();
            let values: Vec<_> = cells.iter().collect();
            let (mut factorizer, mut ranks) = (Factorizer::default(), vec![0; values.len()]);
            for (values, codes) in values.chunks(piece).zip(ranks.chunks_mut(piece)) {
                factorizer.encode(values, codes).unwrap();
                factorizer.encode(&[], &mut []).unwrap();
            }
            let distinct = factorizer.rank(&mut ranks).unwrap();
            let mut expected = values.clone();
            expected.sort();
            expected.dedup();
            assert!(expected.len() > MAX_CACHED_VALUES);
            assert_eq!(come_in_runs(&values[..AT_ONCE]), run > MAX_SHORT_RUN);
            assert!(std::iter::zip(&distinct, &expected).all(|(a, b)| std::ptr::eq(*a, *b)));
            assert!(ranks.iter().map(|&rank| distinct[rank as usize]).eq(values));
        }
    }
}
