//! The cumulative weights of one class: its distinct keys, with the amount below each.
//!
//! A probe's *doubled rank* is its half wins over the distinct keys: even if it falls between two
//! of them, and odd if it equals one. That says exactly where the probe stands, so it can index a
//! table of placements.

use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::count::index::Index;
use crate::kernel::count::probe::{Prober, search};
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::slots::Lookups;
use crate::kernel::layout::sort::Sorter;
use crate::kernel::payload::Payload;
use crate::kernel::rows::Lookahead;

/// Fewer probes than this find their ranks by binary search, sooner than an index could be built.
pub(super) const MIN_INDEXED_PROBES: usize = 48;

/// The buffers for finding the doubled ranks of probes among distinct, ascending keys.
#[derive(Default)]
pub(super) struct RankFinder<K: Key> {
    index: Index<K>,
    is_indexed: bool,
    prober: Prober<K>,
    ranks: Vec<u32>,
}

impl<K: Key> RankFinder<K> {
    /// Prepares for about `probes` lookups among `keys`.
    pub(super) fn build(&mut self, keys: &[K], bounds: Bounds<K>, probes: usize) -> Result<()> {
        self.is_indexed = probes >= MIN_INDEXED_PROBES;
        match self.is_indexed {
            true => self.index.build_sorted(keys, bounds, Lookups { count: probes, examples: &[] }),
            false => Ok(()),
        }
    }

    /// Gives the doubled ranks of up to a block of probes. `keys` must be those that `build` was
    /// given.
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

/// One class's rows in a range of keys, arranged so that the other class can be placed among them.
#[derive(Default)]
pub(super) struct CumulativeWeights<K: Key, P> {
    /// The keys of the class's rows, in the order of the input.
    keys: Vec<K>,
    payloads: Vec<P>,
    sorter: Sorter<K>,
    distinct: Vec<K>,
    finder: RankFinder<K>,
    /// For each doubled rank, the placement of a probe that has it.
    placements: Vec<u64>,
    /// For each doubled rank, the total amount of the probes that had it.
    arrivals: Vec<u64>,
}

impl<K: Key, P: Payload> CumulativeWeights<K, P> {
    /// Replaces the contents with the rows in `pieces`, of which there must be some, for about
    /// `probes` lookups. If those rows will need their own placements, `is_placed` must be set, so
    /// that the table keeps track of where the probes arrive.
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

    /// Gives the total amount of the class's rows.
    pub(super) fn amount(&self) -> u64 {
        self.placements[2 * self.distinct.len()] / 2
    }

    /// Looks up a block of probes or fewer, and gives their half wins and their total amount. `out`
    /// receives their placements, and must be given just if the table was built with `is_placed`.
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

    /// Fills `out` with the placements of the table's own rows among all the probes that were
    /// looked up.
    pub(super) fn own_placements(&mut self, out: &mut [u64]) {
        // Each key's entry in `arrivals` becomes the placement of the rows that have that key.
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
    // To avoid a branch, every row writes its key's entries, and later rows of that key overwrite them.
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
