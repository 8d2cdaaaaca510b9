//! Counts how many keys of one set each key of another beats, without sorting either.
//!
//! The indexed keys lie in ordered slots. A probe beats every key before its slot and none
//! after it, so one vector compare at the slot's start settles the rest: lanes that reach into
//! later slots hold greater keys and add nothing. A slot too crowded for one vector is sorted
//! and searched, which keeps the worst case at n log n.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u64x4};

use super::cpu::{set_bits, vectorized};
use super::key::{Bounds, Key, lanes};
use super::slots::{BATCH, Slots};
use crate::buffer;
use crate::error::Result;

#[derive(Default)]
pub(crate) struct Index<K> {
    slots: Slots<K>,
    /// In slot order, then one vector of `K::MAX`.
    keys: Vec<K>,
    len: usize,
    /// Whether a probe can be `K::MAX`.
    meets_max: bool,
}

impl<K: Key> Index<K> {
    /// Replaces the contents. The keys, and all later probes, lie within `bounds`.
    pub(crate) fn build(&mut self, keys: &[K], bounds: Bounds<K>) -> Result<()> {
        self.len = 0;
        if keys.is_empty() {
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
            ordered[start as usize..end as usize].sort_unstable();
        }
        (self.len, self.meets_max) = (keys.len(), bounds.1 == K::MAX);
        Ok(())
    }

    /// Over all pairs of a probe and an indexed key: 2 if the probe is greater, 1 if equal.
    pub(crate) fn half_wins(&self, probes: &[K]) -> u128 {
        let mut total = 0;
        self.half_wins_by_part(probes, &[probes.len()], |_, half_wins| total = half_wins);
        total
    }

    /// Calls `report(i, half_wins)` for the probes between `ends[i - 1]` and `ends[i]`.
    pub(crate) fn half_wins_by_part(
        &self,
        probes: &[K],
        ends: &[usize],
        mut report: impl FnMut(usize, u128),
    ) {
        if self.len == 0 {
            return;
        }
        let (mut places, mut spans) = ([0; BATCH], [[0; 2]; BATCH]);
        let (mut part, mut total) = (0, 0);
        for (batch, probes) in probes.chunks(BATCH).enumerate() {
            let spans = &mut spans[..probes.len()];
            self.find_spans(probes, &mut places, spans);
            let mut start = 0;
            while start < probes.len() {
                let end = (ends[part] - batch * BATCH).min(probes.len());
                total += u128::from(self.compare(&probes[start..end], &spans[start..end]));
                if batch * BATCH + end == ends[part] {
                    report(part, std::mem::take(&mut total));
                    part += 1;
                }
                start = end;
            }
        }
    }

    // These are two loops, not one, so that many probes' loads are in flight at a time.

    /// The start and the end of each probe's slot.
    fn find_spans(&self, probes: &[K], places: &mut [u32; BATCH], spans: &mut [[u32; 2]]) {
        vectorized!(simd => {
            let starts = &self.slots.starts[..];
            self.slots.map.locate(simd, probes, places, spans, #[inline(always)] move |slot| {
                starts[slot..slot + 2].try_into().unwrap_or_default()
            })
        });
    }

    fn compare(&self, probes: &[K], spans: &[[u32; 2]]) -> u64 {
        vectorized!(simd => {
            let (keys, mut window) = (&self.keys[..], Window::<K, _>::new(simd));
            let mut look = |probe: K, start: u32| {
                // SAFETY: spans come from `starts`, where nothing exceeds the number of keys, and
                // one vector of padding follows those.
                window.add(probe, unsafe { keys.get_unchecked(start as usize..start as usize + K::LANES) });
            };
            let (mut before, mut crowded) = (u64x4::splat(simd, 0), [0_u8; BATCH / 4]);
            let (probe_blocks, span_blocks) = (probes.as_chunks::<4>().0, spans.as_chunks::<4>().0);
            for ((probes, spans), crowded) in probe_blocks.iter().zip(span_blocks).zip(&mut crowded) {
                for i in 0..4 {
                    look(probes[i], spans[i][0]);
                }
                let pairs = u32x8::from_slice(simd, spans.as_flattened()).bitcast::<u64x4<_>>();
                let starts = pairs & u64::from(u32::MAX);
                before += starts;
                *crowded = (starts + K::LANES as u64 - (pairs >> 32)).cast_signed().simd_lt(0).to_bitmask() as u8;
            }
            let mut total = 2 * before.reduce_sum();
            let beyond_window = |i: usize| match spans[i].map(|edge| edge as usize) {
                [start, end] if end > start + K::LANES => search(&keys[start + K::LANES..end], probes[i]) as u64,
                _ => 0,
            };
            for i in 4 * probe_blocks.len()..probes.len() {
                look(probes[i], spans[i][0]);
                total += 2 * u64::from(spans[i][0]) + beyond_window(i);
            }
            for (group, &bytes) in crowded[..probe_blocks.len().next_multiple_of(8)].as_chunks().0.iter().enumerate() {
                let lanes = set_bits(u64::from_le_bytes(bytes));
                total += lanes.map(|bit| beyond_window(32 * group + bit / 8 * 4 + bit % 8)).sum::<u64>();
            }
            total + window.half_wins() - self.ties_with_padding(probes, spans)
        })
    }

    /// An integer score can be `K::MAX`, and then ties with any padding in its window.
    #[inline(always)]
    fn ties_with_padding(&self, probes: &[K], spans: &[[u32; 2]]) -> u64 {
        if !self.meets_max {
            return 0;
        }
        let padding =
            |&[start, _]: &[u32; 2]| K::LANES.saturating_sub(self.len - start as usize) as u64;
        probes
            .iter()
            .zip(spans)
            .filter(|(probe, _)| **probe == K::MAX)
            .map(|(_, span)| padding(span))
            .sum()
    }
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

/// The wins and ties of single keys against one vector of keys, counted per lane.
pub(crate) struct Window<K: Key, S: Simd> {
    simd: S,
    wins: K::Vector<S>,
    ties: K::Vector<S>,
}

impl<K: Key, S: Simd> Window<K, S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        let zero = K::Vector::splat(simd, K::default());
        Self { simd, wins: zero, ties: zero }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, probe: K, keys: &[K]) {
        let keys = K::Vector::from_slice(self.simd, keys);
        self.wins -= lanes::<K, S>(self.simd, keys.simd_lt(probe));
        self.ties -= lanes::<K, S>(self.simd, keys.simd_eq(probe));
    }

    #[inline(always)]
    pub(crate) fn half_wins(&self) -> u64 {
        (self.wins + self.wins + self.ties).reduce_sum().into() as u64
    }
}
