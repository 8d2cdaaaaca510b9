//! A sorted sample of the rows, from which a primitive chooses its path.
//!
//! A sample decides only how fast a path is. Every path gives the exact result, or gives up.

use crate::base::array::Pick;
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::key::Key;
use crate::kernel::rows::{Rows, spread};

/// Some rows, drawn evenly from the whole input and sorted by key.
pub(crate) struct RowSample<K> {
    /// The keys, ascending.
    pub(crate) keys: Vec<K>,
    /// The class of each key.
    pub(crate) classes: Vec<u8>,
    /// This is `Some(false)` if the keys ascended as they were drawn, `Some(true)` if they
    /// descended, and `None` if they did neither.
    pub(crate) descends: Option<bool>,
}

impl<K: Key> RowSample<K> {
    /// Draws `size` rows, or all if there are fewer.
    pub(crate) fn draw(rows: &dyn Rows<K>, size: usize) -> Result<Self> {
        let picks = buffer::collect(spread(rows.len(), size.min(rows.len())))?;
        let mut keys = buffer::filled(picks.len(), K::default())?;
        let mut classes = buffer::filled(picks.len(), 0)?;
        rows.keys(Pick::At(&picks), &mut keys)?;
        rows.classes(Pick::At(&picks), &mut classes)?;
        let descends = match keys.is_sorted() {
            true => Some(false),
            false => keys.iter().rev().is_sorted().then_some(true),
        };
        let mut drawn = buffer::collect(keys.iter().copied().zip(classes.iter().copied()))?;
        drawn.sort_unstable_by_key(|&(key, _)| key);
        for ((key, class), row) in keys.iter_mut().zip(&mut classes).zip(drawn) {
            (*key, *class) = row;
        }
        Ok(Self { keys, classes, descends })
    }

    /// Estimates the number of distinct keys in all the rows. That is Chao's estimate, from how
    /// many keys were drawn once and how many twice. If too few were drawn twice to tell, it is the
    /// number that the sample's range has room for, which is few for half precision and for small
    /// integers.
    pub(crate) fn distinct(&self) -> usize {
        /// If more keys than this were drawn once for each that was drawn twice, a few chance
        /// repeats would set the estimate.
        const MAX_ONCE_PER_TWICE: usize = 3;
        /// Keys that are about equally common may exceed `MAX_ONCE_PER_TWICE`. A key that was drawn
        /// more often than this shows that they are not, and that rare keys may be hiding.
        const MAX_EVEN_TIE: usize = 16;
        let (mut drawn, mut is_even) = ([0; 3], true);
        for ties in self.keys.chunk_by(K::eq) {
            drawn[ties.len().min(3) - 1] += 1;
            is_even &= ties.len() <= MAX_EVEN_TIE;
        }
        let [once, twice, more] = drawn;
        let is_known = once <= MAX_ONCE_PER_TWICE * (twice + 1) || is_even && once <= twice * twice;
        if is_known {
            return once + twice + more + once * once / (2 * twice + 1);
        }
        let span = self.keys[self.keys.len() - 1].into().abs_diff(self.keys[0].into());
        usize::try_from(span).unwrap_or(usize::MAX).saturating_add(1)
    }
}
