//! A *ladder*: the distinct keys of one class, its *finder*, with the amount below each.
//!
//! A probe's *rank* is its half wins over the finder: even between two finder, and odd on one. So a
//! rank can number a table.

use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::count::index::Index;
use crate::kernel::count::probe::{Prober, search};
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::slots::Lookups;
use crate::kernel::layout::sort::Sorter;
use crate::kernel::payload::Payload;
use crate::kernel::rows::Lookahead;

/// Fewer probes find their ranks by binary search, sooner than an index could be built.
pub(super) const MIN_INDEXED_PROBES: usize = 48;

/// Finds the ranks of probes among ascending keys.
#[derive(Default)]
pub(super) struct RankFinder<K: Key> {
    index: Index<K>,
    is_indexed: bool,
    prober: Prober<K>,
    ranks: Vec<u32>,
}

impl<K: Key> RankFinder<K> {
    pub(super) fn build(&mut self, keys: &[K], bounds: Bounds<K>, probes: usize) -> Result<()> {
        self.is_indexed = probes >= MIN_INDEXED_PROBES;
        match self.is_indexed {
            true => self.index.build_sorted(keys, bounds, Lookups { count: probes, examples: &[] }),
            false => Ok(()),
        }
    }

    /// Of up to a block of probes. `keys` are those of `build`.
    pub(super) fn ranks(&mut self, keys: &[K], probes: &[K], ahead: Lookahead) -> Result<&[u32]> {
        let ranks = buffer::scratch(&mut self.ranks, probes.len())?;
        if self.is_indexed {
            self.prober.ahead = ahead;
            self.prober.half_wins_of_each(&self.index, probes, ranks)?;
        } else {
            ranks.iter_mut().zip(probes).for_each(|(rank, &key)| *rank = search(keys, key) as u32);
        }
        Ok(ranks)
    }
}

#[derive(Default)]
pub(super) struct CumulativeWeights<K: Key, P> {
    /// The class's rows, as they came.
    keys: Vec<K>,
    payloads: Vec<P>,
    sorter: Sorter<K>,
    distinct: Vec<K>,
    finder: RankFinder<K>,
    /// For each rank: the placement of a probe there, and the amount of the probes that came.
    placements: Vec<u64>,
    arrivals: Vec<u64>,
}

impl<K: Key, P: Payload> CumulativeWeights<K, P> {
    /// From `len` rows, of which there are some, for about this many `probes`. Only a ladder that `is_placed`
    /// itself keeps track of where they arrive.
    pub(super) fn build<'a>(
        &mut self,
        pieces: impl Iterator<Item = (&'a [K], &'a [P])>,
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
        let (sorted, amount) =
            (self.sorter.sort(&self.keys, bounds)?, |row: usize| self.payloads[row].amount());
        accumulate(sorted, amount, &mut self.distinct, &mut self.placements)?;
        self.arrivals.clear();
        buffer::scratch(
            &mut self.arrivals,
            if is_placed { 2 * self.distinct.len() + 1 } else { 0 },
        )?;
        self.finder.build(&self.distinct, bounds, probes)
    }

    pub(super) fn amount(&self) -> u64 {
        self.placements[2 * self.distinct.len()] / 2
    }

    /// The half wins of up to a block of probes, and their amount. `out` gets their placements, and is
    /// given if the ladder `is_placed`.
    #[inline(never)]
    pub(super) fn look_up(
        &mut self,
        probes: &[K],
        payloads: &[P],
        out: Option<&mut [u64]>,
    ) -> Result<(u128, u64)> {
        let ranks = self.finder.ranks(&self.distinct, probes, Lookahead::default())?;
        let (table, arrivals) = (&self.placements[..], &mut self.arrivals[..]);
        let (mut half_wins, mut total) = (0_u128, 0_u64);
        let mut place = |rank: u32, amount: u64| {
            let over = table[rank as usize];
            half_wins += u128::from(over) * u128::from(amount);
            total += amount;
            over
        };
        let rows = ranks.iter().zip(payloads).map(|(&rank, payload)| (rank, payload.amount()));
        match out {
            None => rows.for_each(|(rank, amount)| _ = place(rank, amount)),
            Some(out) => rows.zip(out).for_each(|((rank, amount), out)| {
                *out = place(rank, amount);
                arrivals[rank as usize] += amount;
            }),
        }
        Ok((half_wins, total))
    }

    /// The placements of the ladder's own rows among all the probes that have climbed it.
    pub(super) fn own_placements(&mut self, out: &mut [u64]) {
        let mut below = 0_u64;
        for [between, tied] in self.arrivals.as_chunks_mut().0 {
            let under = below + *between;
            below = under + *tied;
            *tied = under + below;
        }
        for (row, rank) in own_ranks(self.sorter.sorted(self.keys.len())) {
            out[row] = self.arrivals[rank];
        }
    }
}

/// Turns the result of a sort into its `distinct` keys and the table of `placements`, which gives a
/// probe's placement by its doubled rank among those keys. `amount` gives a row's amount from its
/// position before the sort. The table may have entries to spare at its end.
#[inline(always)]
pub(in crate::kernel) fn accumulate<K: Key>(
    (keys, origins): (&[K], &[u32]),
    amount: impl Fn(usize) -> u64,
    distinct: &mut Vec<K>,
    placements: &mut Vec<u64>,
) -> Result<()> {
    let room = buffer::scratch(distinct, keys.len())?;
    let placements = buffer::scratch(placements, 2 * keys.len() + 1)?;
    // To avoid a branch, every row writes its key's entries, and the key's last row has the last word.
    let (mut len, mut below, mut through) = (0, 0_u64, 0_u64);
    for (i, (&key, &origin)) in keys.iter().zip(origins).enumerate() {
        through += amount(origin as usize);
        room[len] = key;
        placements[2 * len + 1] = below + through;
        placements[2 * len + 2] = 2 * through;
        let is_last = keys.get(i + 1) != Some(&key);
        below = std::hint::select_unpredictable(is_last, through, below);
        len += usize::from(is_last);
    }
    distinct.truncate(len);
    Ok(())
}

/// Lists each row of a sort as its position before the sort, and its doubled rank among the sort's
/// own distinct keys.
#[inline(always)]
pub(in crate::kernel) fn own_ranks<K: Key>(
    (keys, origins): (&[K], &[u32]),
) -> impl Iterator<Item = (usize, usize)> {
    let mut next = 1;
    keys.iter().zip(origins).enumerate().map(move |(i, (key, &origin))| {
        let rank = next;
        next += 2 * usize::from(keys.get(i + 1) != Some(key));
        (origin as usize, rank)
    })
}
