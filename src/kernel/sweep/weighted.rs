//! The weighted pairs of every column of a matrix, in one [sweep](super).
//!
//! This counts as `place` does: weights become whole units, the own rows
//! become a table of cumulative weights, and each other row finds its placement there. The sums are
//! exact and the units are the same, so a column gives the very pairs that `place` gives for it.

use super::{OwnRows, TASK_ROWS, for_bands, for_own_keys, pieces};
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::sums::pairwise;
use crate::base::{buffer, parallel};
use crate::kernel::count::index::Index;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::cpu::{unrolled, vectorized};
use crate::kernel::key::{Bounds, Domain, Key, with_key};
use crate::kernel::layout::slots::{BATCH, Lookups};
use crate::kernel::layout::sort::Sorter;
use crate::kernel::payload::Weight;
use crate::kernel::place::cumulative::{accumulate, own_ranks};
use crate::kernel::place::units::Unit;
use crate::kernel::rows::{BLOCK, for_blocks};

/// A function that fills a slice with the weights of the picked rows. All weights are finite, and
/// none is negative.
type ReadWeights<'a> = &'a (dyn Fn(Pick, &mut [Weight]) + Sync);

/// Gives each column's pairs in whole units of weight, with its own rows as the positives.
///
/// A column has `None` if its own rows or the rest have no weight, or if the units that `place`
/// would choose for it are in doubt. The caller then scores that column on its own.
pub(crate) fn weighted_pairs_by_column(
    scores: &Array,
    own: &impl OwnRows,
    weights: ReadWeights,
    threads: usize,
) -> Result<Vec<Option<Pairs>>> {
    with_key!(Domain::of(scores.dtype()), K => sweep::<K>(scores, own, weights, threads))
}

/// What some rows add up to in one column, with their weights in the unit of the column's rest.
///
/// The sweep adds up all rows, and the own rows are taken out again at the end. Those may be too
/// heavy for that unit, so the sums wrap around, which leaves the difference exact.
#[derive(Clone, Copy, Default)]
struct WrappingSums {
    /// The half wins of the rows over the column's own rows.
    half_wins: u128,
    amount: u64,
}

impl WrappingSums {
    #[inline(always)]
    fn add(&mut self, half_wins: u128, amount: u64) {
        self.half_wins = self.half_wins.wrapping_add(half_wins);
        self.amount = self.amount.wrapping_add(amount);
    }
}

/// A column's own rows, made ready for all rows to be looked up among them.
struct IndexedColumn<K: Key> {
    /// The distinct keys of the own rows.
    index: Index<K>,
    /// A row's placement among the own rows, by its doubled rank in `index`.
    placements: Vec<u64>,
    rest_unit: Unit,
    /// What the own rows themselves will add to the column's sums.
    own_sums: WrappingSums,
}

impl<K: Key> IndexedColumn<K> {
    /// Indexes the own rows' `keys`, using `spare` as scratch. `units` are those of the rest and of
    /// the own rows.
    fn new(
        (keys, bounds): (&[K], Bounds<K>),
        weights: &[Weight],
        [rest_unit, own_unit]: [Unit; 2],
        lookups: Lookups<K>,
        spare: &mut Index<K>,
    ) -> Result<Self> {
        let (mut sorter, mut distinct, mut placements) = (Sorter::default(), vec![], vec![]);
        let sorted = sorter.sort(keys, bounds)?;
        accumulate(sorted, |row| own_unit.amount(weights[row]), &mut distinct, &mut placements)?;
        let mut own_sums = WrappingSums::default();
        for (row, rank) in own_ranks(sorted) {
            let amount = rest_unit.amount(weights[row]);
            own_sums.add(u128::from(placements[rank]) * u128::from(amount), amount);
        }
        placements.truncate(2 * distinct.len() + 1);
        spare.build_sorted(&distinct, bounds, lookups)?;
        Ok(Self { index: spare.take_built(), placements, rest_unit, own_sums })
    }

    /// Turns the sums over all rows into the pairs of the own rows with the rest.
    fn pairs(&self, all: WrappingSums) -> Pairs {
        let own = self.placements[self.placements.len() - 1] / 2;
        let rest = all.amount.wrapping_sub(self.own_sums.amount);
        Pairs::from_probes([rest, own], 1, all.half_wins.wrapping_sub(self.own_sums.half_wins))
    }
}

fn sweep<K: Key>(
    scores: &Array,
    own: &impl OwnRows,
    weights: ReadWeights,
    threads: usize,
) -> Result<Vec<Option<Pairs>>> {
    let (bounds, total) = (Domain::of(scores.dtype()).bounds(), total(weights, scores.rows())?);
    let columns = for_own_keys::<K, _>(scores, own, threads, |column, keys, lookups, spare| {
        let mut own_weights = buffer::filled(keys.len(), 0.0)?;
        let mut unread = &mut own_weights[..];
        for rows in own.of(column) {
            weights(Pick::At(rows), unread.split_off_mut(..rows.len()).unwrap_or_default());
        }
        units_of_column(own_weights.iter().sum(), total, scores.rows())
            .map(|units| IndexedColumn::new((keys, bounds), &own_weights, units, lookups, spare))
            .transpose()
    })?;

    let parts = scores.rows().div_ceil(TASK_ROWS);
    let tasks = for_bands(scores, parts, threads, |(band, prober), range, part| {
        let mut sums = buffer::filled(range.len(), WrappingSums::default())?;
        let (mut row_weights, mut amounts, mut ranks) = ([0.0; BATCH], [0; BATCH], [0; BATCH]);
        for rows in pieces(parallel::share(scores.rows(), parts, part), range.len()) {
            band.read(scores, range.clone(), Pick::From(rows.start), rows.len())?;
            for start in rows.clone().step_by(BATCH) {
                let len = BATCH.min(rows.end - start);
                weights(Pick::From(start), &mut row_weights[..len]);
                // Nearly all columns have the same unit, so a batch is seldom converted twice.
                let (mut unit, mut amount) = (None, 0);
                for (i, column) in columns[range.clone()].iter().enumerate() {
                    let Some(column) = column else { continue };
                    if unit.replace(column.rest_unit) != Some(column.rest_unit) {
                        let weights = &row_weights[..len];
                        amount = vectorized!(_ => convert(column.rest_unit, weights, &mut amounts));
                    }
                    let probes = &band.column(i)[start - rows.start..][..len];
                    prober.half_wins_of_each(&column.index, probes, &mut ranks)?;
                    sums[i].add(half_wins(&column.placements, &ranks[..len], &mut amounts), amount);
                }
            }
        }
        Ok((range, sums))
    })?;
    let mut totals = buffer::filled(scores.columns(), WrappingSums::default())?;
    for (range, sums) in tasks {
        for (total, more) in totals[range].iter_mut().zip(sums) {
            total.add(more.half_wins, more.amount);
        }
    }
    buffer::collect(
        columns.iter().zip(totals).map(|(column, all)| {
            Some(column.as_ref()?.pairs(all)).filter(|pairs| pairs.negatives > 0)
        }),
    )
}

/// Sums the weights of all `rows` rows.
fn total(weights: ReadWeights, rows: usize) -> Result<Weight> {
    let (mut block, mut total) = ([0.0; BLOCK], 0.0);
    for_blocks(0..rows, |start, len| {
        weights(Pick::From(start), &mut block[..len]);
        total += pairwise(&block[..len]);
        Ok(())
    })?;
    Ok(total)
}

/// Finds the units that `place` would choose for a column's rest and for its own rows, from the
/// weight of the own rows and of all `rows` rows. It gives `None` if the own rows have no weight.
///
/// `place` takes a unit from a float sum over the class, and repeating that sum for each column
/// would cost another pass over the matrix. But a unit changes only where a total has grown
/// fourfold, so an estimate settles it, unless rounding could put the total on either side of such a
/// point. That gives `None` too.
fn units_of_column(own: Weight, all: Weight, rows: usize) -> Option<[Unit; 2]> {
    // A sum of weights errs by at most `rows * EPSILON / 2` of itself, in any order. The rest's
    // estimate rests on two sums and a subtraction, and is compared with a third sum.
    let error = 2.0 * rows as f64 * f64::EPSILON;
    let certain = |total: Weight, error: Weight| {
        let unit = Unit::for_total(total + error);
        (unit == Unit::for_total((total - error).max(0.0))).then_some(unit)
    };
    (own > 0.0).then_some([certain(all - own, error * all)?, certain(own, error * own)?])
}

/// Writes `weights` to `amounts` in whole units, and gives their wrapping sum.
#[inline(always)]
fn convert(unit: Unit, weights: &[Weight], amounts: &mut [u64; BATCH]) -> u64 {
    let mut sum = 0_u64;
    for (amount, &weight) in amounts.iter_mut().zip(weights) {
        *amount = unit.amount(weight);
        sum = sum.wrapping_add(*amount);
    }
    sum
}

/// Gives the wrapping sum of each row's amount times the placement at its rank.
#[inline(never)]
fn half_wins(placements: &[u64], ranks: &[u32], amounts: &mut [u64; BATCH]) -> u128 {
    let mut sum = 0_u128;
    unrolled(ranks, amounts, |_, rank, &mut amount| {
        sum = sum.wrapping_add(u128::from(placements[rank as usize]) * u128::from(amount));
    });
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::place::{place, units::InUnits};
    use crate::kernel::testing::{PATTERNS, read, rows};

    #[test]
    fn a_column_has_the_pairs_that_placing_gives() {
        for (name, pattern) in PATTERNS {
            // In the second case, the own rows overflow the unit of the rest.
            for own_scale in [1.0, 1e5] {
                let mut rows = rows::<i64>(TASK_ROWS + 77, pattern, |_, draw| draw < 0.2);
                let own: Vec<_> =
                    (0..rows.keys.len()).filter(|&row| rows.classes[row] == 1).collect();
                own.iter().for_each(|&row| rows.weights[row] *= own_scale);
                let weights: [&[Weight]; 2] = [&rows.weights, &[]];
                let placed =
                    place(&rows, &InUnits::new(&rows, &weights).unwrap(), None, 1).unwrap();
                let read = |pick: Pick, out: &mut [Weight]| read(&rows.weights, pick, out);
                let swept =
                    weighted_pairs_by_column(&Array::from(&rows.keys), &vec![own], &read, 2);
                assert_eq!(swept, Ok(vec![Some(placed)]), "{name}");
            }
        }
    }

    #[test]
    fn units_that_rounding_could_change_are_not_guessed() {
        assert!(units_of_column(1.0, 3.0, 1000).is_some());
        assert!(units_of_column(1.0, 1.0 + 1e-15, 1000).is_none());
        assert!(units_of_column(0.0, 3.0, 1000).is_none());
    }
}
