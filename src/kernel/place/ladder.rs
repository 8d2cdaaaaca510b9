//! A *ladder*: the distinct keys of one class, its *rungs*, with the amount below each.
//!
//! A probe's *step* is its half wins over the rungs: even between two rungs, and odd on one. So a
//! step can number a table.

use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::count::index::Index;
use crate::kernel::count::probe::{Prober, search};
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::slots::Lookups;
use crate::kernel::layout::sort::Sorter;
use crate::kernel::payload::Payload;
use crate::kernel::rows::Lookahead;

/// Fewer probes find their steps by binary search, sooner than an index could be built.
pub(super) const MIN_INDEXED_PROBES: usize = 48;

/// Finds the steps of probes among ascending keys.
#[derive(Default)]
pub(super) struct Rungs<K: Key> {
    index: Index<K>,
    is_indexed: bool,
    prober: Prober<K>,
    steps: Vec<u32>,
}

impl<K: Key> Rungs<K> {
    pub(super) fn build(&mut self, keys: &[K], bounds: Bounds<K>, probes: usize) -> Result<()> {
        self.is_indexed = probes >= MIN_INDEXED_PROBES;
        match self.is_indexed {
            true => self.index.build_sorted(keys, bounds, Lookups { count: probes, examples: &[] }),
            false => Ok(()),
        }
    }

    /// Of up to a block of probes. `keys` are those of `build`.
    pub(super) fn steps(&mut self, keys: &[K], probes: &[K], ahead: Lookahead) -> Result<&[u32]> {
        let steps = buffer::scratch(&mut self.steps, probes.len())?;
        if self.is_indexed {
            self.prober.ahead = ahead;
            self.prober.half_wins_of_each(&self.index, probes, steps)?;
        } else {
            steps.iter_mut().zip(probes).for_each(|(step, &key)| *step = search(keys, key) as u32);
        }
        Ok(steps)
    }
}

#[derive(Default)]
pub(super) struct Ladder<K: Key, P> {
    /// The class's rows, as they came.
    keys: Vec<K>,
    payloads: Vec<P>,
    sorter: Sorter<K>,
    distinct: Vec<K>,
    rungs: Rungs<K>,
    /// For each step: the placement of a probe there, and the amount of the probes that came.
    placements: Vec<u64>,
    arrivals: Vec<u64>,
}

impl<K: Key, P: Payload> Ladder<K, P> {
    /// From `len` rows, of which there are some, for about this many `probes`. Only a ladder that `is_placed`
    /// itself keeps track of where they arrive.
    pub(super) fn build<'a>(
        &mut self,
        pieces: impl Iterator<Item = (&'a [K], &'a [P])>,
        len: usize,
        bounds: Bounds<K>,
        probes: usize,
        is_placed: bool,
    ) -> Result<()> {
        self.keys.clear();
        self.payloads.clear();
        for (keys, payloads) in pieces {
            buffer::extend(&mut self.keys, keys)?;
            buffer::extend(&mut self.payloads, payloads)?;
        }
        let (keys, origins) = self.sorter.sort(&self.keys, bounds)?;
        let distinct = buffer::scratch(&mut self.distinct, len)?;
        let placements = buffer::scratch(&mut self.placements, 2 * len + 1)?;
        // A rung is written for each row, and kept if that is its key's last.
        let (mut rungs, mut below, mut through) = (0, 0_u64, 0_u64);
        for (i, (&key, &origin)) in keys.iter().zip(origins).enumerate() {
            through += self.payloads[origin as usize].amount();
            distinct[rungs] = key;
            placements[2 * rungs + 1] = below + through;
            placements[2 * rungs + 2] = 2 * through;
            let is_last = keys.get(i + 1) != Some(&key);
            below = std::hint::select_unpredictable(is_last, through, below);
            rungs += usize::from(is_last);
        }
        self.distinct.truncate(rungs);
        self.arrivals.clear();
        buffer::scratch(&mut self.arrivals, if is_placed { 2 * rungs + 1 } else { 0 })?;
        self.rungs.build(&self.distinct, bounds, probes)
    }

    pub(super) fn amount(&self) -> u64 {
        self.placements[2 * self.distinct.len()] / 2
    }

    /// The half wins of up to a block of probes, and their amount. `out` gets their placements, and is
    /// given if the ladder `is_placed`.
    #[inline(never)]
    pub(super) fn climb(
        &mut self,
        probes: &[K],
        payloads: &[P],
        out: Option<&mut [u64]>,
    ) -> Result<(u128, u64)> {
        let steps = self.rungs.steps(&self.distinct, probes, Lookahead::default())?;
        let (table, arrivals) = (&self.placements[..], &mut self.arrivals[..]);
        let (mut half_wins, mut total) = (0_u128, 0_u64);
        let mut place = |step: u32, amount: u64| {
            let over = table[step as usize];
            half_wins += u128::from(over) * u128::from(amount);
            total += amount;
            over
        };
        let rows = steps.iter().zip(payloads).map(|(&step, payload)| (step, payload.amount()));
        match out {
            None => rows.for_each(|(step, amount)| _ = place(step, amount)),
            Some(out) => rows.zip(out).for_each(|((step, amount), out)| {
                *out = place(step, amount);
                arrivals[step as usize] += amount;
            }),
        }
        Ok((half_wins, total))
    }

    /// The placements of the ladder's own rows among all the probes that have climbed it.
    pub(super) fn own_placements(&mut self, out: &mut [u64]) {
        let (keys, origins) = self.sorter.sorted(self.keys.len());
        let mut below = 0_u64;
        for [between, tied] in self.arrivals.as_chunks_mut().0 {
            let under = below + *between;
            below = under + *tied;
            *tied = under + below;
        }
        let mut step = 1;
        for (i, (&key, &origin)) in keys.iter().zip(origins).enumerate() {
            out[origin as usize] = self.arrivals[step];
            step += 2 * usize::from(keys.get(i + 1) != Some(&key));
        }
    }
}
