//! One counting-sort pass that leaves keys nearly sorted: in ordered slots of about one key each.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::line::Line;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::kernel::cpu::{set_bits, unrolled};
use crate::kernel::key::{Bounds, Key};
use crate::kernel::rows::spread;

/// A sample is cut into cells to see how the keys are spread. This many tell a cell's share well
/// enough.
const SAMPLES_PER_CELL: usize = 8;
const MAX_CELLS: usize = 256;
/// The steps of the line inside one cell, as a power of two.
const CELL_BITS: u32 = 16;
/// Keys located at a time.
pub(crate) const BATCH: usize = 512;

/// The most keys that `u32` positions can hold, doubled and with room to spare.
pub(crate) const MAX_KEYS: usize = 1 << 30;

/// A monotone map from keys to slots, which gives crowded stretches of keys more slots.
#[derive(Default)]
pub(crate) struct SlotMap<K> {
    line: Line<K>,
    /// Each cell's slope, then each cell's intercept, from a place on the line to a slot in fixed
    /// point. Empty if the line's steps are the slots.
    cells: Vec<u64>,
    len: u32,
}

impl<K: Key> SlotMap<K> {
    #[inline(always)]
    fn fit<S: Simd>(
        &mut self,
        simd: S,
        sample: &[K],
        bounds: Bounds<K>,
        slots: u32,
        places: &mut [u32],
    ) {
        let cells = (sample.len() / SAMPLES_PER_CELL).clamp(1, MAX_CELLS);
        let line = Line::fit(sample, bounds, ((cells as u32) << CELL_BITS) - 2);
        line.place_all(simd, sample, places);
        let mut counts = [0_u32; MAX_CELLS];
        for &place in &*places {
            counts[(place >> CELL_BITS) as usize % MAX_CELLS] += 1;
        }
        let counts = &counts[..cells];

        // Pairs that share a cell, against the number that even keys would give.
        let collisions: u32 = counts.iter().map(|&count| count * count.saturating_sub(1)).sum();
        self.cells.clear();
        if collisions as usize * cells * 4 <= sample.len().pow(2) * 5 {
            self.line = line.with_steps(slots);
            self.len = self.line.steps() + 1;
            return;
        }
        let slots_per_sample = slots as f32 / sample.len() as f32;
        let mut first = 0_u64;
        self.cells.resize(2 * MAX_CELLS, 0);
        for (cell, &count) in counts.iter().enumerate() {
            // A cell that the sample missed may still hold keys.
            let width = u64::from(((count as f32 + 0.75) * slots_per_sample) as u32 + 1);
            self.cells[cell] = width;
            self.cells[MAX_CELLS + cell] = first.wrapping_sub(cell as u64 * width) << CELL_BITS;
            first += width;
        }
        (self.line, self.len) = (line, first as u32);
    }

    /// Sets `out[i]` to `visit` of the slot of `keys[i]`, in order. Every slot is less than `len`.
    /// `places` is scratch, at least as long as `keys`.
    #[inline(always)]
    pub(crate) fn locate<S: Simd, T>(
        &self,
        simd: S,
        keys: &[K],
        places: &mut [u32],
        out: &mut [T],
        mut visit: impl FnMut(usize) -> T,
    ) {
        let places = &mut places[..keys.len()];
        self.line.place_all(simd, keys, places);
        match self.cells.first_chunk::<{ 2 * MAX_CELLS }>() {
            None => unrolled(
                places,
                out,
                #[inline(always)]
                |_, place, out| *out = visit(place as usize),
            ),
            Some(cells) => unrolled(
                places,
                out,
                #[inline(always)]
                |_, place, out| {
                    let cell = (place >> CELL_BITS) as usize % MAX_CELLS;
                    let (slope, intercept) = (cells[cell], cells[MAX_CELLS + cell]);
                    *out = visit(
                        ((u64::from(place) * slope).wrapping_add(intercept) >> CELL_BITS) as usize,
                    );
                },
            ),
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
    /// One bit per slot.
    is_crowded: Vec<u8>,
}

impl<K: Key> Slots<K> {
    /// Hands over the buffers that only `arrange` uses.
    pub(crate) fn give_scratch_to(&mut self, other: &mut Self) {
        (other.sample, other.slot_of) =
            (std::mem::take(&mut self.sample), std::mem::take(&mut self.slot_of));
    }

    /// Calls `put(position, keys[i], i)` for each `keys[i]`, such that a key in an earlier slot has an
    /// earlier position and keys of one slot keep their order. `keys` is not empty.
    ///
    /// The slots are sized so that few hold more than `limit` keys.
    #[inline(always)]
    pub(crate) fn arrange<S: Simd>(
        &mut self,
        simd: S,
        keys: &[K],
        bounds: Bounds<K>,
        limit: usize,
        mut put: impl FnMut(usize, K, usize),
    ) -> Result<()> {
        if keys.len() > MAX_KEYS {
            return Err(Error::OutOfMemory);
        }
        let samples = (keys.len() / 16).clamp(128, SAMPLES_PER_CELL * MAX_CELLS).min(keys.len());
        self.sample.clear();
        buffer::reserve(&mut self.sample, samples)?;
        self.sample.extend(spread(keys.len(), samples).map(|i| keys[i]));
        let slots = (keys.len() * 5 / limit) as u32;
        let slot_of = buffer::scratch(&mut self.slot_of, keys.len())?;
        self.map.fit(simd, &self.sample, bounds, slots, &mut slot_of[..samples]);

        self.starts.clear();
        let starts =
            buffer::scratch(&mut self.starts, (self.map.len as usize).next_multiple_of(64) + 1)?;
        // Each slot's entry is in turn its size, its start, and its end, which is the next one's start.
        let cursors = &mut starts[1..];
        let mut places = [0; BATCH];
        for (keys, slot_of) in keys.chunks(BATCH).zip(slot_of.chunks_mut(BATCH)) {
            self.map.locate(
                simd,
                keys,
                &mut places,
                slot_of,
                #[inline(always)]
                |slot| {
                    cursors[slot] += 1;
                    slot as u32
                },
            );
        }
        let is_crowded = buffer::scratch(&mut self.is_crowded, cursors.len() / 8)?;
        let mut before = u32x8::splat(simd, 0);
        for (block, is_crowded) in cursors.as_chunks_mut().0.iter_mut().zip(&mut *is_crowded) {
            let sizes = u32x8::load_array_ref(simd, block);
            let ends = running_sums(simd, sizes);
            (ends - sizes + before).store_array(block);
            before += u32x8::splat(simd, ends[7]);
            *is_crowded = sizes.cast_signed().simd_gt(limit as i32).to_bitmask() as u8;
        }
        // The writes are a loop of their own, or each cursor's load would wait for the last
        // write's address.
        unrolled(
            keys,
            slot_of,
            #[inline(always)]
            |_, _, slot| {
                let cursor = &mut cursors[*slot as usize];
                (*slot, *cursor) = (*cursor, *cursor + 1);
            },
        );
        unrolled(
            keys,
            slot_of,
            #[inline(always)]
            |i, key, position| put(*position as usize, key, i),
        );

        self.crowded.clear();
        for (group, &bytes) in is_crowded.as_chunks().0.iter().enumerate() {
            for slot in set_bits(u64::from_le_bytes(bytes)).map(|bit| 64 * group + bit) {
                buffer::push(&mut self.crowded, (starts[slot], starts[slot + 1]))?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn running_sums<S: Simd>(simd: S, counts: u32x8<S>) -> u32x8<S> {
    let zero = u32x8::splat(simd, 0);
    let pairs = counts + zero.slide_within_blocks::<3>(counts);
    let halves = pairs + zero.slide_within_blocks::<2>(pairs);
    halves + u32x8::from_fn(simd, |lane| if lane < 4 { 0 } else { halves[3] })
}
