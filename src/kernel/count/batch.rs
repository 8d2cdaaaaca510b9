//! The steps of looking up a batch of probes. Most land in an empty slot and are done after the
//! first, so each later step has a list of the probes that need it.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::index::Index;
use crate::kernel::cpu::{unrolled, vectorized};
use crate::kernel::key::Key;
use crate::kernel::layout::slots::{BATCH, HAS_KEYS, IS_CROWDED, START};
use crate::kernel::rows::Lookahead;

/// What is known so far of each probe in a batch.
#[derive(Clone, Copy)]
pub(super) struct ProbeBatch {
    /// Each probe's slot.
    pub(super) slots: [u32; BATCH],
    /// The entry of each probe's slot, which holds the slot's start and its flags.
    pub(super) entries: [u32; BATCH],
    /// The positions in the batch of the probes whose slot has keys.
    among_keys: [u32; BATCH + 8],
    /// The positions in the batch of the probes whose slot is crowded.
    pub(super) in_crowds: [u32; BATCH + 8],
}

impl Default for ProbeBatch {
    fn default() -> Self {
        Self { slots: [0; _], entries: [0; _], among_keys: [0; _], in_crowds: [0; _] }
    }
}

#[inline(never)]
fn gather(table: &[u32], at: &[u32], out: &mut [u32]) {
    unrolled(at, out, |_, at, out| *out = table[at as usize]);
}

impl ProbeBatch {
    /// Finds the probes' slots, and gives what [`sift`](Self::sift) gives. Each step is a loop of
    /// its own, so that many probes' loads are in flight at a time.
    pub(super) fn locate<K: Key>(
        &mut self,
        index: &Index<K>,
        probes: &[K],
        ahead: &mut Lookahead,
    ) -> (u64, [usize; 2]) {
        index.slots.ramp.place_all(probes, &mut self.slots);
        gather(&index.slots.entries, &self.slots[..probes.len()], &mut self.entries);
        vectorized!(simd => self.sift(simd, probes.len(), ahead))
    }

    /// Fills `among_keys` and `in_crowds` for the first `len` probes. It gives the sum of the
    /// starts of their slots, and the lengths of the two lists.
    #[inline(always)]
    fn sift<S: Simd>(&mut self, simd: S, len: usize, ahead: &mut Lookahead) -> (u64, [usize; 2]) {
        let entries = &mut self.entries[..len.next_multiple_of(8)];
        entries[len..].fill(0);
        let (mut among_keys, mut crowded, mut probes) = (0, 0, u32x8::from_fn(simd, |i| i as u32));
        // The starts are summed in two 16-bit halves, since whole ones would overflow a lane.
        let (mut low, mut high) = (u32x8::splat(simd, 0), u32x8::splat(simd, 0));
        let mut any = low;
        for entries in entries.as_chunks().0 {
            ahead.fetch_eight(0..1);
            let entries = u32x8::load_array_ref(simd, entries);
            (low, high, any) =
                (low + (entries & 0xFFFF), high + ((entries & START) >> 16), any | entries);
            let has_keys = (entries & HAS_KEYS).cast_signed().simd_lt(0);
            probes.compress(has_keys).store_slice(&mut self.among_keys[among_keys % BATCH..][..8]);
            among_keys += has_keys.to_bitmask().count_ones() as usize;
            probes += 8;
        }
        if (any & IS_CROWDED).simd_eq(IS_CROWDED).any_true() {
            probes = u32x8::from_fn(simd, |i| i as u32);
            for entries in entries.as_chunks().0 {
                let is_crowded =
                    (u32x8::load_array_ref(simd, entries) & IS_CROWDED).simd_eq(IS_CROWDED);
                probes
                    .compress(is_crowded)
                    .store_slice(&mut self.in_crowds[crowded % BATCH..][..8]);
                crowded += is_crowded.to_bitmask().count_ones() as usize;
                probes += 8;
            }
        }
        (u64::from(low.reduce_sum()) + (u64::from(high.reduce_sum()) << 16), [among_keys, crowded])
    }

    /// Settles those of the first `len` probes of `in_crowds` that need not search their slot's
    /// overflow, because it is all one key or lies wholly on one side of them. It gives their half
    /// wins over the overflows. The other probes stay in the list, and `len` becomes their number.
    #[inline(never)]
    pub(super) fn pass_overflows<K: Key>(
        &mut self,
        index: &Index<K>,
        probes: &[K],
        len: &mut usize,
    ) -> u64 {
        let (keys, mut total, mut left) = (index.padded_keys(), 0, 0);
        for at in 0..*len {
            let i = self.in_crowds[at % BATCH] as usize % BATCH;
            let (probe, overflow) = (probes[i], index.overflow(self.slots[i]));
            let (least, most) = (keys[overflow.start], keys[overflow.end - 1]);
            let is_inside = (least <= probe) & (probe <= most) & (least < most);
            let over_each =
                (u64::from(probe > most) + u64::from(probe >= most)) * u64::from(!is_inside);
            total += over_each * (overflow.end - overflow.start) as u64;
            self.in_crowds[left % BATCH] = i as u32;
            left += usize::from(is_inside);
        }
        *len = left;
        total
    }

    /// Calls `visit(i, window)` for each probe `i` whose slot has keys. There are `len` of them.
    ///
    /// # Safety
    ///
    /// The last call of `locate` was on this `index`, and gave this `len`.
    #[inline(always)]
    pub(super) unsafe fn for_windows<K: Key>(
        &self,
        index: &Index<K>,
        len: usize,
        mut visit: impl FnMut(usize, &[K]),
    ) {
        let keys = index.padded_keys();
        unrolled(
            &self.among_keys[..len],
            &mut [(); BATCH],
            #[inline(always)]
            |_, i, ()| {
                let (i, start) = (i as usize, (self.entries[i as usize % BATCH] & START) as usize);
                debug_assert!(start + K::LANES <= keys.len());
                // SAFETY: the entry is this index's. No slot starts past its last key, and a whole
                // vector of padding follows that.
                visit(i, unsafe { keys.get_unchecked(start..start + K::LANES) });
            },
        );
    }
}
