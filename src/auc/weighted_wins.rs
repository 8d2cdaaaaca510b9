//! The weighted AUC of every column of a matrix, in one [sweep](super::sweep).
//!
//! A row's half wins over a column's distinct own keys say exactly where it stands among them. So
//! they can number a table of the own weight above and below it.

use super::sweep::{OwnRows, TASK_ROWS, for_bands, for_own_keys, pieces};
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::sums::pairwise;
use crate::base::{buffer, parallel};
use crate::curve::area::share_below;
use crate::input::weights::Weights;
use crate::kernel::count::index::Index;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Domain, Key, with_key};
use crate::kernel::layout::slots::BATCH;
use crate::kernel::layout::sort::Sorter;

/// Sums that are kept side by side, so that an addition need not wait for the last.
const LANES: usize = 4;

/// The weight of the pairs that the own rows win, and of those that they lose. A tie is half of each.
type Outcome = [f64; 2];

struct Column<K: Key> {
    index: Index<K>,
    /// Against a row of weight 1, by its half wins. The last entry is zero, for the own rows.
    outcomes: Vec<Outcome>,
    /// Ascending.
    own_rows: Vec<usize>,
}

/// Each column's AUC, of its own rows against the rest. Weights that this way cannot
/// take, and columns that it finds undefined, have `None`.
pub(super) fn against_rest(
    scores: &Array,
    own: &impl OwnRows,
    weights: &Weights,
    threads: usize,
) -> Result<Vec<Option<f64>>> {
    if weights.has_negative || weights.check().is_err() {
        return buffer::filled(scores.columns(), None);
    }
    let outcomes =
        with_key!(Domain::of(scores.dtype()), K => sweep::<K>(scores, own, weights, threads))?;
    buffer::collect(outcomes.into_iter().map(share_below))
}

fn sweep<K: Key>(
    scores: &Array,
    own: &impl OwnRows,
    weights: &Weights,
    threads: usize,
) -> Result<Vec<Outcome>> {
    let bounds = Domain::of(scores.dtype()).bounds();
    let columns = for_own_keys::<K, _>(scores, own, threads, |column, keys, lookups, index| {
        let mut own_rows = buffer::with_capacity(keys.len())?;
        own.of(column).for_each(|rows| own_rows.extend_from_slice(rows));
        let mut own_weights = buffer::filled(keys.len(), 0.0)?;
        weights.read(Pick::At(&own_rows), &mut own_weights);
        let mut sorter = Sorter::default();
        let (distinct, outcomes) = tabulate(sorter.sort(keys, bounds)?, &own_weights)?;
        index.build_sorted(&distinct, bounds, lookups)?;
        Ok(Column { index: index.take_built(), outcomes, own_rows })
    })?;

    // The parts and the order of adding depend on the rows alone, not on the threads or the layout.
    let parts = scores.rows().div_ceil(TASK_ROWS);
    let tasks = for_bands(scores, parts, threads, |(band, prober), range, part| {
        let mut sums = buffer::filled(range.len(), [[0.0; 2]; LANES])?;
        let (mut row_weights, mut half_wins) = ([0.0; BATCH], [0; BATCH]);
        for rows in pieces(parallel::share(scores.rows(), parts, part), range.len()) {
            band.read(scores, range.clone(), Pick::From(rows.start), rows.len())?;
            for start in rows.clone().step_by(BATCH) {
                let len = BATCH.min(rows.end - start);
                row_weights[len..].fill(0.0);
                weights.read(Pick::From(start), &mut row_weights[..len]);
                let with_rows = columns[range.clone()]
                    .iter()
                    .enumerate()
                    .filter(|(_, column)| !column.own_rows.is_empty());
                for (i, Column { index, outcomes, own_rows }) in with_rows {
                    half_wins[len..].fill(0);
                    prober.half_wins_of_each(
                        index,
                        &band.column(i)[start - rows.start..][..len],
                        &mut half_wins,
                    )?;
                    let own_rows = &own_rows[own_rows.partition_point(|&row| row < start)..];
                    for row in own_rows.iter().take_while(|&&row| row < start + len) {
                        half_wins[row - start] = outcomes.len() as u32 - 1;
                    }
                    let padded = len.next_multiple_of(LANES);
                    vectorized!(_ => add_outcomes(&mut sums[i], outcomes, &half_wins[..padded], &row_weights));
                }
            }
        }
        Ok((range, sums))
    })?;
    let mut totals = buffer::filled(scores.columns(), [0.0; 2])?;
    for (range, sums) in tasks {
        for (total, lanes) in totals[range].iter_mut().zip(sums) {
            *total = [0, 1].map(|side| total[side] + pairwise(&lanes.map(|lane| lane[side])));
        }
    }
    Ok(totals)
}

/// The distinct keys of a sort, and the table of [`Column::outcomes`].
fn tabulate<K: Key>(
    (keys, origins): (&[K], &[u32]),
    weights: &[f64],
) -> Result<(Vec<K>, Vec<Outcome>)> {
    let (mut distinct, mut tied) =
        (buffer::with_capacity(keys.len())?, buffer::with_capacity(keys.len())?);
    for (&key, &origin) in keys.iter().zip(origins) {
        if distinct.last() != Some(&key) {
            distinct.push(key);
            tied.push(0.0);
        }
        tied[distinct.len() - 1] += weights[origin as usize];
    }
    // Each side is summed from its own end, so that a perfect ranking loses exactly nothing.
    let mut outcomes = buffer::filled(2 * tied.len() + 2, [0.0; 2])?;
    for (at, weight) in tied.iter().enumerate() {
        let below = outcomes[2 * at][1];
        (outcomes[2 * at + 1][1], outcomes[2 * at + 2][1]) = (below + weight / 2.0, below + weight);
    }
    for (at, weight) in tied.iter().enumerate().rev() {
        let above = outcomes[2 * at + 2][0];
        (outcomes[2 * at + 1][0], outcomes[2 * at][0]) = (above + weight / 2.0, above + weight);
    }
    Ok((distinct, outcomes))
}

#[inline(always)]
fn add_outcomes(
    sums: &mut [Outcome; LANES],
    outcomes: &[Outcome],
    half_wins: &[u32],
    weights: &[f64; BATCH],
) {
    let mut lanes = *sums;
    for (half_wins, weights) in
        half_wins.as_chunks::<LANES>().0.iter().zip(weights.as_chunks::<LANES>().0)
    {
        for lane in 0..LANES {
            let [won, lost] = outcomes[half_wins[lane] as usize];
            lanes[lane] =
                [lanes[lane][0] + weights[lane] * won, lanes[lane][1] + weights[lane] * lost];
        }
    }
    *sums = lanes;
}
