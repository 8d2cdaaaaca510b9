//! One counting-sort pass that leaves keys nearly sorted: in ordered slots of about one key each.

use super::key::{Bounds, Key};
use super::line::Line;
use super::rows::spread;
use crate::buffer;
use crate::error::{Error, Result};

/// A sample is cut into cells to see how the keys are spread. This many tell a cell's share well
/// enough.
const SAMPLES_PER_CELL: usize = 8;
const MAX_CELLS: usize = 256;
/// The steps of the line inside one cell, as a power of two.
const CELL_BITS: u32 = 14;

/// The most keys that `u32` positions can hold, doubled and with room to spare.
pub(crate) const MAX_KEYS: usize = 1 << 30;

/// A monotone map from keys to slots, which gives crowded stretches of keys more slots.
#[derive(Default)]
pub(crate) struct SlotMap<K> {
    line: Line<K>,
    /// Each cell's first slot and its number of slots. Empty if the line's steps are the slots.
    cells: Vec<(u32, u32)>,
    len: u32,
}

impl<K: Key> SlotMap<K> {
    #[inline(always)]
    fn fit(&mut self, sample: &[K], bounds: Bounds<K>, slots: u32, places: &mut [u32]) {
        let cells = (sample.len() / SAMPLES_PER_CELL).clamp(1, MAX_CELLS);
        let line = Line::fit(sample, bounds, ((cells as u32) << CELL_BITS) - 1);
        line.place_all(sample, places);
        let mut counts = [0_u32; MAX_CELLS];
        for &place in &*places {
            counts[(place >> CELL_BITS) as usize % MAX_CELLS] += 1;
        }
        let counts = &counts[..cells];

        // Pairs that share a cell, against the number that even keys would give.
        let collisions: u32 = counts.iter().map(|&count| count * count.saturating_sub(1)).sum();
        let is_even = collisions as usize * cells * 4 <= sample.len().pow(2) * 5;
        self.cells.clear();
        let exact_steps = line.exact_steps(bounds).filter(|&steps| steps < slots);
        if is_even || exact_steps.is_some() {
            self.line = line.with_steps(exact_steps.unwrap_or(slots));
            self.len = self.line.steps() + 1;
            return;
        }
        // A cell that the sample missed may still hold keys.
        let slots_per_sample = slots as f32 / sample.len() as f32;
        (self.line, self.len) = (line, 0);
        for &count in counts {
            let width = ((count as f32 + 0.75) * slots_per_sample) as u32 + 1;
            self.cells.push((self.len, width));
            self.len += width;
        }
    }

    /// Writes each key's slot, which is less than `len`.
    #[inline(always)]
    pub(crate) fn locate(&self, keys: &[K], out: &mut [u32]) {
        self.line.place_all(keys, out);
        if !self.cells.is_empty() {
            for place in out {
                let (first, width) = self.cells[(*place >> CELL_BITS) as usize];
                let inside = u64::from(*place % (1 << CELL_BITS));
                *place = first + ((inside * u64::from(width)) >> CELL_BITS) as u32;
            }
        }
    }
}

/// Where each slot's keys go. Its buffers are reused from one set of keys to the next.
#[derive(Default)]
pub(crate) struct Slots<K> {
    pub(crate) map: SlotMap<K>,
    /// Slot `s` holds positions `starts[s]..starts[s + 1]`.
    pub(crate) starts: Vec<u32>,
    /// The position ranges of the slots that hold more than the limit.
    pub(crate) crowded: Vec<(u32, u32)>,
    sample: Vec<K>,
    slot_of: Vec<u32>,
}

impl<K: Key> Slots<K> {
    /// Calls `put(position, i)` for each `keys[i]`, such that a key in an earlier slot has an
    /// earlier position and keys of one slot keep their order. `keys` is not empty.
    ///
    /// The slots are sized so that few hold more than `limit` keys.
    #[inline(always)]
    pub(crate) fn arrange(
        &mut self,
        keys: &[K],
        bounds: Bounds<K>,
        limit: usize,
        mut put: impl FnMut(usize, usize),
    ) -> Result<()> {
        if keys.len() > MAX_KEYS {
            return Err(Error::OutOfMemory);
        }
        let samples = (keys.len() / 8).clamp(128, SAMPLES_PER_CELL * MAX_CELLS).min(keys.len());
        self.sample.clear();
        self.sample.extend(spread(keys.len(), samples).map(|i| keys[i]));
        let slot_of = buffer::scratch(&mut self.slot_of, keys.len())?;
        let slots = (keys.len() * 5 / limit) as u32;
        self.map.fit(&self.sample, bounds, slots, &mut slot_of[..samples]);
        self.map.locate(keys, slot_of);

        self.starts.clear();
        let starts = buffer::scratch(&mut self.starts, self.map.len as usize + 1)?;
        for &slot in &*slot_of {
            starts[slot as usize] += 1;
        }
        self.crowded.clear();
        let mut end = 0;
        for count in &mut *starts {
            if *count as usize > limit {
                buffer::push(&mut self.crowded, (end, end + *count))?;
            }
            end += *count;
            *count = end;
        }
        // Filled from the back, which turns each slot's end into its start.
        for (i, &slot) in slot_of.iter().enumerate().rev() {
            let start = &mut starts[slot as usize];
            *start -= 1;
            put(*start as usize, i);
        }
        Ok(())
    }
}
