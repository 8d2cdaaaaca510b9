//! When and how a store's equal keys are *pooled*: replaced by one key with the sum of their weights.
//!
//! As a store grows, a sample now and then shows whether enough keys repeat to be worth it. If the
//! distinct keys are few, a hash table then pools new rows as they come, which on 8- and 16-bit scores
//! is 1.9 to 2.6 times as fast as sorting. Otherwise a sort pools all rows, from time to time.

use super::distinct::estimate_distinct;
use super::side::{Budget, Side};
use super::store::Store;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::scale::WeightScale;
use crate::kernel::{Key, NoPayloads, Part, Ranking, Run, Tallier};

/// Below this many bytes, pooling is not worth looking into.
const MIN_BYTES_TO_POOL: usize = 1 << 19;
/// Columns of rounded scores divide [`MIN_BYTES_TO_POOL`] by their number, up to this one. Otherwise a
/// thousand columns would each grow that large before they were pooled.
const MAX_SHARING: usize = 32;
/// A store is pooled for `to_bytes` if that shrinks it to this share of its size.
const MAX_STORED_SHARE: f64 = 0.67;
/// A growing store is pooled if that shrinks it to this share. It is done again and again, so it must
/// save much more than pooling for `to_bytes`.
const MAX_POOLED_SHARE: f64 = 0.25;

impl<K: Key> Store<K> {
    const POOLED_BYTES: usize = size_of::<K>() + size_of::<f64>();

    /// The bytes that the entries take, without spare capacity.
    fn bytes(&self) -> usize {
        let bytes = |side: &Side<K>| {
            side.singles.len() * size_of::<K>() + side.pooled.len() * Self::POOLED_BYTES
        };
        self.sides.iter().map(bytes).sum()
    }

    /// Whether `pool_if_due` would read every row.
    pub(super) fn is_pooling_due(&self, budget: Budget) -> bool {
        let sharing = if budget.is_rounded { budget.columns.min(MAX_SHARING) } else { 1 };
        self.bytes() >= self.next_look_at.max(MIN_BYTES_TO_POOL / sharing)
    }

    /// Estimates the distinct keys if the store has grown enough since the last look, and pools the rows
    /// if that would pay. An error leaves the same rows in the store.
    pub(super) fn pool_if_due(&mut self, budget: Budget) -> Result<()> {
        if !self.is_pooling_due(budget) {
            return Ok(());
        }
        let (distinct, pooled_bytes) = self.estimate_pooled()?;
        let pays_at = (pooled_bytes as f64 / MAX_POOLED_SHARE) as usize;
        if self.bytes() > pays_at && !self.start_tables(distinct, budget) {
            self.sides = self.pool(budget.scale)?.sides;
        }
        // Distinct keys never get fewer, so an earlier look would be wasted. Growth by half between two
        // looks keeps their total cost linear.
        self.next_look_at = pays_at.max(self.bytes()) / 2 * 3;
        Ok(())
    }

    /// Tries to give each class a hash table for so many `distinct` keys, and tells whether both got one.
    fn start_tables(&mut self, distinct: [usize; 2], budget: Budget) -> bool {
        self.sides.iter_mut().zip(distinct).all(|(side, keys)| side.start_table(keys, budget))
    }

    /// Pools the latest rows of each class that has a hash table. It reads no other rows and cannot fail.
    pub(super) fn pool_latest(&mut self, budget: Budget) {
        self.sides.iter_mut().for_each(|side| side.pool_latest(budget));
    }

    /// Gives a pooled copy of the store to write as bytes, or `None` if that would save too little.
    pub(super) fn compacted(&self, scale: WeightScale) -> Result<Option<Self>> {
        let pays = (self.estimate_pooled()?.1 as f64) < self.bytes() as f64 * MAX_STORED_SHARE;
        pays.then(|| self.pool(scale)).transpose()
    }

    /// Estimates each class's distinct keys, and the bytes that the store would take if pooled.
    fn estimate_pooled(&self) -> Result<([usize; 2], usize)> {
        let of = |side: &Side<K>| estimate_distinct([&side.singles, &side.pooled]);
        let distinct = [of(&self.sides[0])?, of(&self.sides[1])?];
        Ok((distinct, (distinct[0] + distinct[1]) * Self::POOLED_BYTES))
    }

    /// Gives a copy of the store in which equal keys are pooled by sorting, and every list descends.
    pub(super) fn pool(&self, scale: WeightScale) -> Result<Self> {
        // First each repeated single becomes a pooled entry, beside those that there are already.
        let mut counted = Self::new(self.domain);
        for (copy, side) in counted.sides.iter_mut().zip(&self.sides) {
            buffer::extend(&mut copy.pooled, &side.pooled)?;
            buffer::extend(&mut copy.weights, &side.weights)?;
        }
        Tallier::default().tally(&self.singles(), &NoPayloads, 1, |steps| {
            counted.extend(steps, WeightScale::Unweighted, scale)
        })?;

        // Then the weights of each key are summed on their own. Differences of a tally's cumulative
        // weights would lose a small weight that follows large ones.
        let mut pooled = Self::new(self.domain);
        let mut push = |class: usize, key, weight: f64| match weight > 0.0 {
            true => pooled.sides[class].push_pooled(key, weight),
            false => Ok(()),
        };
        let (rows, weights) = (counted.pooled(), counted.weights());
        Ranking::new(&rows, &weights, 1)?.for_each(1, &mut Run::default(), |part| match part {
            Part::Run(run) => run.ties().try_for_each(|(key, ranks)| {
                (0..2)
                    .zip(ranks)
                    .try_for_each(|(class, ranks)| push(class, key, run.payloads(ranks).sum()))
            }),
            Part::Tie(tie) => (0..2).try_for_each(|class| {
                let mut total = 0.0;
                tie.for_payloads(class, |weights| {
                    weights.iter().for_each(|weight| total += weight)
                })?;
                push(class, tie.key(), total)
            }),
        })?;
        pooled
            .sides
            .iter_mut()
            .zip(counted.sides)
            .for_each(|(side, counted)| side.singles = counted.singles);
        Ok(pooled)
    }
}
