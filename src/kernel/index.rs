//! Counts how many keys of one set each key of another beats, without sorting either.
//!
//! The indexed keys lie in ordered slots. A probe beats every key before its slot and none
//! after it, so one vector compare at the slot's start settles the rest: lanes that reach into
//! later slots hold greater keys and add nothing. A slot too crowded for one vector is sorted
//! and searched, which keeps the worst case at n log n.

use fearless_simd::prelude::*;

use super::cpu::vectorized;
use super::key::{Bounds, Key};
use super::slots::Slots;
use crate::buffer;
use crate::error::Result;

/// Probes located at a time.
const BATCH: usize = 256;

#[derive(Default)]
pub(crate) struct Index<K> {
    slots: Slots<K>,
    /// In slot order, then one vector of `K::MAX`.
    keys: Vec<K>,
    len: usize,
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
        vectorized!(_ => slots.arrange(keys, bounds, K::LANES, |to, from| ordered[to] = keys[from]))?;
        for &(start, end) in &slots.crowded {
            ordered[start as usize..end as usize].sort_unstable();
        }
        self.len = keys.len();
        Ok(())
    }

    /// Over all pairs of a probe and an indexed key: 2 if the probe is greater, 1 if equal.
    pub(crate) fn half_wins(&self, probes: &[K]) -> u128 {
        if self.len == 0 {
            return 0;
        }
        vectorized!(simd => {
            let mut slots = [0; BATCH];
            let mut total = 0;
            for probes in probes.chunks(BATCH) {
                total += u128::from(self.probe(simd, probes, &mut slots[..probes.len()]));
            }
            total
        })
    }

    #[inline(always)]
    fn probe<S: Simd>(&self, simd: S, probes: &[K], slots: &mut [u32]) -> u64 {
        self.slots.map.locate(probes, slots);
        let (starts, keys) = (&self.slots.starts[..], &self.keys[..]);
        let (mut in_window, mut before, mut searched) = (Window::<K, S>::new(simd), 0, 0);
        let mut windows = probes.len() as u64;
        for (&probe, &slot) in probes.iter().zip(&*slots) {
            let (start, end) = (starts[slot as usize] as usize, starts[slot as usize + 1] as usize);
            if end - start <= K::LANES {
                before += start as u64;
                in_window.add(probe, &keys[start..][..K::LANES]);
            } else {
                windows -= 1;
                searched += (2 * start + search(&keys[start..end], probe)) as u64;
            }
        }
        2 * before + searched + in_window.half_wins(windows) - self.ties_with_padding(probes)
    }

    /// An integer score can be `K::MAX`, and then ties with any padding in its window.
    #[inline(always)]
    fn ties_with_padding(&self, probes: &[K]) -> u64 {
        if !probes.iter().fold(false, |any, &probe| any | (probe == K::MAX)) {
            return 0;
        }
        let mut slot = [0];
        self.slots.map.locate(&[K::MAX], &mut slot);
        let padding = K::LANES.saturating_sub(self.len - self.slots.starts[slot[0] as usize] as usize);
        (padding * probes.iter().filter(|&&probe| probe == K::MAX).count()) as u64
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

/// Wins minus losses of single keys against one vector of keys, kept per lane.
pub(crate) struct Window<K: Key, S: Simd> {
    simd: S,
    lead: K::Vector<S>,
}

impl<K: Key, S: Simd> Window<K, S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self { simd, lead: K::Vector::splat(simd, K::default()) }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, probe: K, keys: &[K]) {
        let splat = |key| K::Vector::splat(self.simd, key);
        let (probe, keys) = (splat(probe), K::Vector::from_slice(self.simd, keys));
        // A true comparison is already -1 in its lane, so these selects cost nothing.
        let (minus_one, zero) = (splat(K::truncate(-1)), splat(K::default()));
        self.lead += keys.simd_gt(probe).select(minus_one, zero)
            - probe.simd_gt(keys).select(minus_one, zero);
    }

    /// Given how often `add` was called: 2 for each win and 1 for each tie.
    #[inline(always)]
    pub(crate) fn half_wins(&self, windows: u64) -> u64 {
        (windows * K::LANES as u64).wrapping_add_signed(self.lead.reduce_sum().into())
    }
}
