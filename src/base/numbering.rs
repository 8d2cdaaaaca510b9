//! Numbers values of any kind by their rank among the distinct ones.

use std::collections::HashMap;
use std::hash::Hash;

use foldhash::fast::RandomState;

use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::in_stretches;

/// Gives values numbers in the order of their first coming, and in the end turns those into ranks.
pub(crate) struct Numbering<T> {
    numbers: HashMap<T, i32, RandomState>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { numbers: HashMap::default() }
    }
}

impl<T: Hash + Ord> Numbering<T> {
    #[inline(always)]
    pub(crate) fn number(&mut self, value: T) -> Result<i32> {
        match self.numbers.get(&value) {
            Some(&number) => Ok(number),
            None => self.add(value),
        }
    }

    #[cold]
    fn add(&mut self, value: T) -> Result<i32> {
        let number = self.numbers.len().try_into().map_err(|_| Error::OutOfMemory)?;
        self.numbers.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
        self.numbers.insert(value, number);
        Ok(number)
    }

    /// Replaces `numbers` with ranks, and gives the value of each rank. A negative number stays.
    pub(crate) fn rank(self, numbers: &mut [i32]) -> Result<Vec<T>> {
        let mut values = buffer::collect(self.numbers.into_iter())?;
        values.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut ranks = buffer::filled(values.len(), 0)?;
        (0..).zip(&values).for_each(|(rank, (_, number))| ranks[*number as usize] = rank);
        in_stretches(0..numbers.len(), |stretch| {
            for number in &mut numbers[stretch] {
                *number = *ranks.get(*number as usize).unwrap_or(number);
            }
            Ok(())
        })?;
        buffer::collect(values.into_iter().map(|(value, _)| value))
    }
}
