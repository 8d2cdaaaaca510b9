//! Looks keys up in an [`Index`], and sums how many of its keys they beat.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u64x4};

use super::index::{Index, Overflow};
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::{set_bits, vectorized};
use crate::kernel::key::{Key, lanes};
use crate::kernel::layout::slots::BATCH;

/// The buffers of a lookup. One serves any number of indexes.
#[derive(Default)]
pub(crate) struct Prober<K> {
    places: Vec<u32>,
    /// The start and the end of each probe's slot.
    spans: Vec<[u32; 2]>,
    /// The probes that each nested index has yet to see, and which of those lists are in use.
    waiting: Vec<Vec<K>>,
    in_use: Vec<usize>,
    deeper: Option<Box<Self>>,
}

impl<K: Key> Prober<K> {
    /// Over all pairs of a probe and an indexed key: 2 if the probe is greater, 1 if equal.
    pub(crate) fn half_wins(&mut self, index: &Index<K>, probes: &[K]) -> Result<u128> {
        let mut total = 0;
        self.half_wins_by_part(index, probes, &[probes.len()], |_, half_wins| total = half_wins)?;
        Ok(total)
    }

    /// Calls `report(i, half_wins)` for the probes between `ends[i - 1]` and `ends[i]`.
    pub(crate) fn half_wins_by_part(
        &mut self,
        index: &Index<K>,
        probes: &[K],
        ends: &[usize],
        mut report: impl FnMut(usize, u128),
    ) -> Result<()> {
        if index.len() == 0 {
            return Ok(());
        }
        if self.waiting.len() < index.nested.len() {
            buffer::reserve(&mut self.waiting, index.nested.len())?;
            self.waiting.resize_with(index.nested.len(), Vec::new);
        }
        if let Some(key) = index.only_key {
            for (part, (&start, &end)) in [0].iter().chain(ends).zip(ends).enumerate() {
                report(part, index.len() as u128 * compare_all(&[key], &probes[start..end]));
            }
            return Ok(());
        }
        let (mut part, mut total) = (0, 0);
        for (batch, probes) in probes.chunks(BATCH).enumerate() {
            // This is two loops, not one, so that many probes' loads are in flight at a time.
            self.find_spans(index, probes)?;
            let mut start = 0;
            while start < probes.len() {
                let end = (ends[part] - batch * BATCH).min(probes.len());
                total += u128::from(self.compare(index, &probes[start..end], start));
                total += self.ask_nested(index)?;
                if batch * BATCH + end == ends[part] {
                    report(part, std::mem::take(&mut total));
                    part += 1;
                }
                start = end;
            }
        }
        Ok(())
    }

    fn find_spans(&mut self, index: &Index<K>, probes: &[K]) -> Result<()> {
        let places = buffer::scratch(&mut self.places, probes.len())?;
        let spans = buffer::scratch(&mut self.spans, probes.len())?;
        vectorized!(simd => {
            let starts = &index.slots.starts[..];
            let (starts, ends) = (&starts[..starts.len() - 1], &starts[1..]);
            index.slots.map.locate(simd, probes, places, spans, #[inline(always)] move |slot| {
                [starts[slot], ends[slot]]
            })
        });
        Ok(())
    }

    /// The probes' spans start at `first`, and `find_spans` took them from this same index.
    fn compare(&mut self, index: &Index<K>, probes: &[K], first: usize) -> u64 {
        let spans = &self.spans[first..first + probes.len()];
        let mut is_crowded = [0; BATCH / 4];
        let mut total = vectorized!(simd => {
            // SAFETY: the spans are entries of `index.slots.starts`, none of which exceeds the
            // number of keys, and one vector of padding follows those.
            unsafe { compare_windows(simd, index.padded_keys(), probes, spans, &mut is_crowded) }
        });
        let groups = is_crowded[..probes.len().div_ceil(32) * 8].as_chunks().0;
        for (group, &bytes) in groups.iter().enumerate() {
            for i in
                set_bits(u64::from_le_bytes(bytes)).map(|bit| 32 * group + bit / 8 * 4 + bit % 8)
            {
                match index.overflow(spans[i]) {
                    Overflow::Sorted(keys) => total += search(keys, probes[i]) as u64,
                    Overflow::Nested(nested) => {
                        if self.waiting[nested].is_empty() {
                            self.in_use.push(nested);
                        }
                        self.waiting[nested].push(probes[i]);
                    }
                }
            }
        }
        if index.meets_max {
            // An integer score can be `K::MAX`, and has then tied with any padding in its window.
            for (_, &[start, _]) in probes.iter().zip(spans).filter(|(probe, _)| **probe == K::MAX)
            {
                total -= K::LANES.saturating_sub(index.len() - start as usize) as u64;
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

/// The half wins of the probes over everything but overflows. Marks the probes whose slot has
/// one, four to a byte.
///
/// # Safety
///
/// `keys` has a whole vector from each span's start on.
#[inline(always)]
unsafe fn compare_windows<K: Key, S: Simd>(
    simd: S,
    keys: &[K],
    probes: &[K],
    spans: &[[u32; 2]],
    is_crowded: &mut [u8; BATCH / 4],
) -> u64 {
    let mut window = Window::<K, S>::new(simd);
    let mut look = |probe: K, [start, _]: [u32; 2]| {
        // SAFETY: the caller vouches for this range.
        window.add(probe, unsafe { keys.get_unchecked(start as usize..start as usize + K::LANES) });
    };
    let mut before = u64x4::splat(simd, 0);
    let ((blocks, rest), (span_blocks, rest_spans)) =
        (probes.as_chunks::<4>(), spans.as_chunks::<4>());
    for ((probes, spans), is_crowded) in blocks.iter().zip(span_blocks).zip(&mut *is_crowded) {
        for i in 0..4 {
            look(probes[i], spans[i]);
        }
        let spans = u32x8::from_slice(simd, spans.as_flattened()).bitcast::<u64x4<S>>();
        let (starts, ends) = (spans & u64::from(u32::MAX), spans >> 32);
        before += starts;
        *is_crowded = (starts + K::LANES as u64 - ends).cast_signed().simd_lt(0).to_bitmask() as u8;
    }
    let mut before = before.reduce_sum();
    for (i, (&probe, &[start, end])) in rest.iter().zip(rest_spans).enumerate() {
        look(probe, [start, end]);
        before += u64::from(start);
        is_crowded[blocks.len()] |= u8::from(end - start > K::LANES as u32) << i;
    }
    2 * before + window.half_wins()
}

/// The half wins of `probe` over sorted `keys`.
#[inline(always)]
fn search<K: Key>(keys: &[K], probe: K) -> usize {
    let first = keys[0];
    if first == keys[keys.len() - 1] {
        return keys.len() * (usize::from(probe > first) + usize::from(probe >= first));
    }
    keys.partition_point(|&key| key < probe) + keys.partition_point(|&key| key <= probe)
}

/// The half wins of `many` over `few`, by looking at every pair.
pub(in crate::kernel) fn compare_all<K: Key>(few: &[K], many: &[K]) -> u128 {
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
