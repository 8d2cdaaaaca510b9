//! Looks keys up in an [`Index`], and sums how many of its keys they beat.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::index::{Ends, Index};
use super::trim::{Trimmed, trim};
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::{unrolled, vectorized};
use crate::kernel::key::{Key, lanes};
use crate::kernel::layout::slots::{BATCH, HAS_KEYS, IS_CROWDED, START};
use crate::kernel::rows::Lookahead;

/// The buffers of a lookup. One serves any number of indexes.
#[derive(Default)]
pub(crate) struct Prober<K> {
    /// The next keys, to be fetched while these are looked up.
    pub(super) ahead: Lookahead,
    between_ends: Vec<K>,
    batch: Box<Batch>,
    /// The probes that each nested index has yet to see, and which of those lists are in use.
    waiting: Vec<Vec<K>>,
    in_use: Vec<usize>,
    deeper: Option<Box<Self>>,
}

/// What is known of each of a batch of probes.
struct Batch {
    slots: [u32; BATCH],
    entries: [u32; BATCH],
    /// The probes whose slot has keys, and those whose slot is crowded.
    among_keys: [u32; BATCH + 8],
    in_crowds: [u32; BATCH + 8],
}

impl Default for Batch {
    fn default() -> Self {
        Self { slots: [0; _], entries: [0; _], among_keys: [0; _], in_crowds: [0; _] }
    }
}

impl<K: Key> Prober<K> {
    /// Over all pairs of a probe and an indexed key: 2 if the probe is greater, 1 if equal.
    pub(crate) fn half_wins(&mut self, index: &Index<K>, probes: &[K]) -> Result<u128> {
        if index.len() == 0 {
            return Ok(0);
        }
        if self.waiting.len() < index.nested.len() {
            buffer::reserve(&mut self.waiting, index.nested.len())?;
            self.waiting.resize_with(index.nested.len(), Vec::new);
        }
        let (mut total, mut between) = (0, std::mem::take(&mut self.between_ends));
        for mut probes in probes.chunks(BATCH) {
            if let Some(ends) = index.ends {
                let room = buffer::scratch(&mut between, probes.len())?;
                let trimmed = vectorized!(simd => trim(simd, probes, ends.keys, room));
                total += u128::from(without_lookup(ends, index.slotted(), trimmed, probes.len()));
                probes = &room[..trimmed.between];
            }
            if index.slotted() > 0 && !probes.is_empty() {
                total += u128::from(self.look_up(index, probes)) + self.ask_nested(index)?;
            }
        }
        self.between_ends = between;
        Ok(total)
    }

    /// The half wins of a batch over the slotted keys, but for the nested ones.
    ///
    /// Each step is a loop of its own, so that many probes' loads are in flight at a time.
    fn look_up(&mut self, index: &Index<K>, probes: &[K]) -> u64 {
        let (batch, ahead) = (&mut *self.batch, &mut self.ahead);
        index.slots.ramp.place_all(probes, &mut batch.slots);
        gather(&index.slots.entries, &batch.slots[..probes.len()], &mut batch.entries);
        let (mut total, mut crowded) = vectorized!(simd => {
            let (before, [among_keys, crowded]) = batch.sift(simd, probes.len(), ahead);
            // SAFETY: the entries are this index's, and a whole vector of its padded keys follows
            // the start of every slot.
            let within = unsafe { batch.compare_windows(simd, index.padded_keys(), probes, among_keys) };
            (2 * before + within, crowded)
        });
        total += batch.pass_overflows(index, probes, &mut crowded);
        for i in batch.in_crowds[..crowded].iter().map(|&i| i as usize) {
            let overflow = index.overflow(batch.slots[i]);
            match index.nested_for(&overflow) {
                None => total += search(&index.padded_keys()[overflow], probes[i]) as u64,
                Some(nested) => {
                    if self.waiting[nested].is_empty() {
                        self.in_use.push(nested);
                    }
                    self.waiting[nested].push(probes[i]);
                }
            }
        }
        total
    }

    #[inline]
    fn ask_nested(&mut self, index: &Index<K>) -> Result<u128> {
        let mut total = 0;
        while let Some(nested) = self.in_use.pop() {
            let deeper = self.deeper.get_or_insert_default();
            total += deeper.half_wins(&index.nested[nested], &self.waiting[nested])?;
            self.waiting[nested].clear();
        }
        Ok(total)
    }
}

/// The half wins of trimmed probes over the ends, and of those from the high end on over the
/// `slotted` keys between the ends.
fn without_lookup<K>(ends: Ends<K>, slotted: usize, trimmed: Trimmed, probes: usize) -> u64 {
    let Trimmed { below_low, between, from_high, above_high } = trimmed;
    let over_each =
        [(probes - below_low) + (between + from_high), from_high + above_high, 2 * from_high];
    let keys = [ends.ties[0], ends.ties[1], slotted];
    over_each.into_iter().zip(keys).map(|(half_wins, keys)| half_wins as u64 * keys as u64).sum()
}

#[inline(never)]
fn gather(table: &[u32], at: &[u32], out: &mut [u32]) {
    unrolled(at, out, |_, at, out| *out = table[at as usize]);
}

impl Batch {
    /// Sums the starts of the slots of `len` probes, and fills the two lists. Gives their lengths.
    #[inline(always)]
    fn sift<S: Simd>(&mut self, simd: S, len: usize, ahead: &mut Lookahead) -> (u64, [usize; 2]) {
        let entries = &mut self.entries[..len.next_multiple_of(8)];
        entries[len..].fill(0);
        let (mut among_keys, mut crowded, mut probes) = (0, 0, u32x8::from_fn(simd, |i| i as u32));
        // In two halves, since whole starts would overflow a lane.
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

    /// The half wins of the first `len` probes in crowds over the overflows that they need not
    /// search: those that are one tie, or wholly on one side. The other probes stay in the list.
    #[inline(never)]
    fn pass_overflows<K: Key>(&mut self, index: &Index<K>, probes: &[K], len: &mut usize) -> u64 {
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

    /// The half wins of the first `len` probes among keys, over their windows.
    ///
    /// # Safety
    ///
    /// `keys` has a whole vector from the start in each entry that `sift` has just seen.
    #[inline(always)]
    unsafe fn compare_windows<K: Key, S: Simd>(
        &self,
        simd: S,
        keys: &[K],
        probes: &[K],
        len: usize,
    ) -> u64 {
        let mut window = Window::<K, S>::new(simd);
        let among_keys = &self.among_keys[..len];
        unrolled(
            among_keys,
            &mut [(); BATCH],
            #[inline(always)]
            |_, i, ()| {
                let (i, start) = (i as usize, (self.entries[i as usize % BATCH] & START) as usize);
                debug_assert!(start + K::LANES <= keys.len());
                // SAFETY: the caller vouches for this range.
                window.add(probes[i], unsafe { keys.get_unchecked(start..start + K::LANES) });
            },
        );
        window.half_wins()
    }
}

/// The half wins of `probe` over sorted `keys`.
#[inline(always)]
pub(crate) fn search<K: Key>(keys: &[K], probe: K) -> usize {
    keys.partition_point(|&key| key < probe) + keys.partition_point(|&key| key <= probe)
}

/// The half wins of `many` over `few`, by looking at every pair.
pub(super) fn compare_all<K: Key>(few: &[K], many: &[K]) -> u128 {
    let vectors = many.chunks_exact(K::LANES);
    let mut losses = 0;
    for &rest in vectors.remainder() {
        losses +=
            few.iter().map(|&key| u64::from(key > rest) + u64::from(key >= rest)).sum::<u64>();
    }
    if vectors.len() > 0 {
        losses += vectorized!(simd => {
            let mut window = Window::new(simd);
            for keys in vectors.clone() {
                few.iter().for_each(#[inline(always)] |&probe| window.add(probe, keys));
            }
            window.half_wins()
        });
    }
    (2 * (few.len() * many.len()) as u64 - losses).into()
}

/// The wins and ties of single keys against one vector of keys, counted per lane.
struct Window<K: Key, S: Simd> {
    simd: S,
    wins: K::Vector<S>,
    ties: K::Vector<S>,
}

impl<K: Key, S: Simd> Window<K, S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = K::Vector::splat(simd, K::default());
        Self { simd, wins: zero, ties: zero }
    }

    #[inline(always)]
    fn add(&mut self, probe: K, keys: &[K]) {
        let keys = K::Vector::from_slice(self.simd, keys);
        self.wins -= lanes::<K, S>(self.simd, keys.simd_lt(probe));
        self.ties -= lanes::<K, S>(self.simd, keys.simd_eq(probe));
    }

    #[inline(always)]
    fn half_wins(&self) -> u64 {
        (self.wins + self.wins + self.ties).reduce_sum().into() as u64
    }
}
