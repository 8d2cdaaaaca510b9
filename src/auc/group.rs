//! The AUC and the class totals of one group or column.

use crate::base::error::Result;
use crate::curve::weighted::WeightedPairs;
use crate::input::weights::Weights;
use crate::kernel::{Key, Pairs, Payloads, Rows, Weight};

/// One row of a [`Groups`](crate::Groups).
#[derive(Clone, Copy)]
pub(crate) struct Group {
    /// The group's id as one of the kernel's keys, or the column's position.
    pub(crate) id: i64,
    pub(crate) auc: f64,
    pub(crate) negatives: f64,
    pub(crate) positives: f64,
}

impl Group {
    /// Makes the result of an unweighted group from its counted pairs.
    #[inline(always)]
    pub(super) fn of_pairs(id: i64, pairs: Pairs) -> Self {
        // An `i64` converts to a float faster than a `u64` does.
        let [negatives, positives] =
            [pairs.negatives, pairs.positives].map(|size| size as i64 as f64);
        Self { id, auc: pairs.auc(), negatives, positives }
    }

    /// Scores a weighted group. `weights` are those of its `rows`, and `all` are the checked weights
    /// that they were taken from, which give their scale and whether any is negative.
    pub(crate) fn weighed<K: Key>(
        id: i64,
        rows: &dyn Rows<K>,
        (weights, all): (&dyn Payloads<Weight>, &Weights),
        threads: usize,
    ) -> Result<Self> {
        let pairs = WeightedPairs::of_rows(rows, weights, all.has_negative, threads)?;
        let [negatives, positives] =
            [pairs.negatives, pairs.positives].map(|total| all.scale().actual(total));
        Ok(Self { id, auc: pairs.auc, negatives, positives })
    }
}
