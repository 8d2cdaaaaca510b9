//! A stable sort for keys that fit the cache.
//!
//! After one pass into slots, a key can be out of order only with its slot mates. So its rank is
//! its position, less the greater keys just before it, plus the smaller keys just after it: a
//! few vector compares and no branch.

use fearless_simd::prelude::*;

use super::slots::{Lookups, MAX_KEYS, Slots};
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::kernel::cpu::{unrolled, vectorized};
use crate::kernel::key::{Bounds, Key, lanes};

/// A key is compared with this many neighbours on each side. A slot of more than `REACH + 1` keys
/// is sorted on its own.
const REACH: usize = 3;
/// For fewer keys than this, slots cost more to set up than a comparison sort takes.
pub(in crate::kernel) const MIN_SLOTTED: usize = 48;
/// A crowded slot is cut into slots again at most this often, before a comparison sort takes over.
const MAX_DEPTH: usize = 3;

/// The buffers of a sort, which hold its result until the next one.
#[derive(Default)]
pub(crate) struct Sorter<K: Key> {
    slots: Slots<K>,
    /// The nearly sorted keys: in slot order, with `REACH` keys of padding on each side.
    near_keys: Vec<K>,
    near_origins: Vec<u32>,
    ranks: Vec<K>,
    keys: Vec<K>,
    origins: Vec<u32>,
    pairs: Vec<(K, u32)>,
    depth: usize,
    /// The sorter for crowded slots.
    deeper: Option<Box<Self>>,
}

impl<K: Key> Sorter<K> {
    /// Gives the keys in ascending order, and their *origins*: where each stood in `keys`. The keys
    /// must lie within `bounds`.
    pub(crate) fn sort(&mut self, keys: &[K], bounds: Bounds<K>) -> Result<(&[K], &[u32])> {
        self.run::<true>(keys, bounds)
    }

    /// Sorts faster than [`sort`](Self::sort), but the origins that it gives mean nothing.
    pub(crate) fn sort_keys_only(
        &mut self,
        keys: &[K],
        bounds: Bounds<K>,
    ) -> Result<(&[K], &[u32])> {
        self.run::<false>(keys, bounds)
    }

    fn run<const ORIGINS: bool>(
        &mut self,
        keys: &[K],
        bounds: Bounds<K>,
    ) -> Result<(&[K], &[u32])> {
        let len = keys.len();
        if len > MAX_KEYS {
            return Err(Error::OutOfMemory);
        }
        buffer::scratch(&mut self.keys, len)?;
        buffer::scratch(&mut self.origins, len)?;
        if bounds.0 == bounds.1 {
            self.keys[..len].copy_from_slice(keys);
            self.origins.iter_mut().zip(0..len as u32).for_each(|(origin, row)| *origin = row);
        } else if len < MIN_SLOTTED || self.depth == MAX_DEPTH {
            self.sort_by_comparing(keys)?;
        } else {
            self.sort_by_slots::<ORIGINS>(keys, bounds)?;
        }
        Ok(self.sorted(len))
    }

    /// Gives the result of the last sort again. `len` is the number of keys that it had.
    pub(crate) fn sorted(&self, len: usize) -> (&[K], &[u32]) {
        (&self.keys[..len], &self.origins[..len])
    }

    fn sort_by_comparing(&mut self, keys: &[K]) -> Result<()> {
        self.pairs.clear();
        buffer::reserve(&mut self.pairs, keys.len())?;
        self.pairs.extend(keys.iter().copied().zip(0..));
        self.pairs.sort_unstable();
        for ((key, origin), &pair) in self.keys.iter_mut().zip(&mut self.origins).zip(&self.pairs) {
            (*key, *origin) = pair;
        }
        Ok(())
    }

    fn sort_by_slots<const ORIGINS: bool>(&mut self, keys: &[K], bounds: Bounds<K>) -> Result<()> {
        let len = keys.len();
        let padded =
            buffer::scratch(&mut self.near_keys, len.next_multiple_of(K::LANES) + 2 * REACH)?;
        padded[..REACH].fill(K::MIN);
        padded[REACH + len..].fill(K::MAX);
        let near_keys = &mut padded[REACH..][..len];
        let near_origins = buffer::scratch(&mut self.near_origins, len)?;
        let slots = &mut self.slots;
        vectorized!(simd => {
            let (near_keys, near_origins) = (&mut near_keys[..len], &mut near_origins[..len]);
            slots.arrange(simd, keys, bounds, REACH + 1, Lookups::default(), move |to, key, from| {
                near_keys[to] = key;
                if ORIGINS {
                    near_origins[to] = from as u32;
                }
            })
        })?;

        for crowd in slots.crowded.iter().map(|&(start, end)| start as usize..end as usize) {
            let (keys, origins) = (&mut near_keys[crowd.clone()], &mut near_origins[crowd]);
            if !keys.is_sorted() {
                let depth = self.depth + 1;
                let deeper =
                    self.deeper.get_or_insert_with(|| Box::new(Self { depth, ..Self::default() }));
                let (sorted, order) = deeper.sort(keys, bounds)?;
                keys.copy_from_slice(sorted);
                let moved = &mut self.origins[..order.len()];
                moved.iter_mut().zip(order).for_each(|(to, &from)| *to = origins[from as usize]);
                origins.copy_from_slice(moved);
            }
        }
        if near_keys.is_sorted() {
            self.keys[..len].copy_from_slice(near_keys);
            std::mem::swap(&mut self.origins, &mut self.near_origins);
            return Ok(());
        }

        let ranks = buffer::scratch(&mut self.ranks, len.next_multiple_of(K::LANES))?;
        vectorized!(simd => rank(simd, padded, ranks));
        let (sorted, origins) = (&mut self.keys[..len], &mut self.origins[..len]);
        let near_origins = &near_origins[..len];
        unrolled(&padded[REACH..][..len], ranks, |i, key, &mut rank| {
            sorted[rank.into() as usize] = key;
            if ORIGINS {
                origins[rank.into() as usize] = near_origins[i];
            }
        });
        Ok(())
    }
}

/// Fills `ranks` with each key's sorted position. `padded` holds the keys in slot order, with their
/// padding.
#[inline(always)]
fn rank<K: Key, S: Simd>(simd: S, padded: &[K], ranks: &mut [K]) {
    let mut positions = K::Vector::from_fn(simd, |lane| K::truncate(lane as i64));
    let neighbourhoods = padded.windows(K::LANES + 2 * REACH).step_by(K::LANES);
    for (ranks, around) in ranks.chunks_exact_mut(K::LANES).zip(neighbourhoods) {
        let at = |first: usize| K::Vector::from_slice(simd, &around[first..first + K::LANES]);
        let mut rank = positions;
        for step in 1..=REACH {
            rank += lanes::<K, S>(simd, at(REACH - step).simd_gt(at(REACH)));
            rank -= lanes::<K, S>(simd, at(REACH + step).simd_lt(at(REACH)));
        }
        rank.store_slice(ranks);
        positions += K::truncate(K::LANES as i64);
    }
}
