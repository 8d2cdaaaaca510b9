//! When and how a store's equal keys are pooled.
//!
//! Now and then a sample shows whether enough keys repeat to be worth it. If they are few, a hash
//! table then pools new rows as they come. Otherwise a sort pools them all, from time to time.

use super::distinct::estimate_distinct;
use super::side::{Budget, Side};
use super::store::Store;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::scale::WeightScale;
use crate::kernel::key::Key;
use crate::kernel::payload::NoPayloads;
use crate::kernel::tally::Tallier;
use crate::kernel::tally::ranking::{Part, Ranking, Run};

/// Below this many bytes, pooling is not worth looking into.
const MIN_BYTES_TO_POOL: usize = 1 << 19;
/// Up to this many columns of rounded scores share that, so that a thousand do not each wait for so much.
const MAX_SHARING: usize = 32;
/// Pooling before the state is stored must shrink it to this share.
const MAX_STORED_SHARE: f64 = 0.67;
/// Pooling as rows come is done again and again, so it must save much more.
const MAX_POOLED_SHARE: f64 = 0.25;

impl<K: Key> Store<K> {
    const POOLED_BYTES: usize = size_of::<K>() + size_of::<f64>();

    /// What the entries take, without spare room.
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

    /// Pools if it is time to look, and pooling would pay.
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

    /// False unless both classes now have a table.
    fn start_tables(&mut self, distinct: [usize; 2], budget: Budget) -> bool {
        self.sides.iter_mut().zip(distinct).all(|(side, keys)| side.start_table(keys, budget))
    }

    /// Pools the latest rows, if there is a table for it. It reads no others and cannot fail.
    pub(super) fn pool_latest(&mut self, budget: Budget) {
        self.sides.iter_mut().for_each(|side| side.pool_latest(budget));
    }

    /// The same rows with equal keys pooled, if that pays.
    pub(super) fn compacted(&self, scale: WeightScale) -> Result<Option<Self>> {
        let pays = (self.estimate_pooled()?.1 as f64) < self.bytes() as f64 * MAX_STORED_SHARE;
        pays.then(|| self.pool(scale)).transpose()
    }

    /// About how many distinct keys each class has, and the bytes that all would take if pooled.
    fn estimate_pooled(&self) -> Result<([usize; 2], usize)> {
        let of = |side: &Side<K>| estimate_distinct([&side.singles, &side.pooled]);
        let distinct = [of(&self.sides[0])?, of(&self.sides[1])?];
        Ok((distinct, (distinct[0] + distinct[1]) * Self::POOLED_BYTES))
    }

    /// The same rows with equal keys pooled, and every list descending.
    pub(super) fn pool(&self, scale: WeightScale) -> Result<Self> {
        let mut counted = Self::new(self.domain);
        for (copy, side) in counted.sides.iter_mut().zip(&self.sides) {
            buffer::extend(&mut copy.pooled, &side.pooled)?;
            buffer::extend(&mut copy.weights, &side.weights)?;
        }
        Tallier::default().tally(&self.singles(), &NoPayloads, 1, |steps| {
            counted.extend(steps, WeightScale::Unweighted, scale)
        })?;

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
