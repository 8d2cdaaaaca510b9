//! A row's *influence* on an AUC: how far the AUC moves for each unit of the row's weight.
//!
//! It is `(V - A) / W`. `V` is the weighted share of the other class that the row is ranked rightly
//! against, with a tie as half. `A` is the AUC, which is the mean of `V` over either class, and `W` is
//! the weight of the row's own class. A difference or an average of AUCs has the same combination of
//! their influences. Weights are in units of the largest, so that no square overflows.

use crate::base::error::{Error, Result};
use crate::base::interrupt::collect_paced;
use crate::input::binary::Binary;
use crate::kernel::{
    Amount, InUnits, Key, NoPayloads, Pairs, Payloads, Rows, Weight, place, vectorized, with_key,
};

/// The influences on one model's AUC, or on the difference of two that scored the same rows.
///
/// The placements stay whole numbers until they are read. So models that rank alike cancel exactly, and
/// a variance that should be zero is.
pub(super) struct Influences {
    /// The AUC, or the difference.
    pub(super) auc: f64,
    /// Each row's placement, or the difference of its two. A placement is twice the amount of the
    /// other class that scores below the row, plus the amount that ties with it.
    placements: Vec<f64>,
    /// For each class, the sum of its rows' placements, each times the row's amount.
    sums: [i128; 2],
    /// Each class's *amount*: its number of rows, or its weight in the kernel's whole units.
    amounts: [u64; 2],
    /// Each class's weight, in units of the largest row's.
    pub(super) weights: [f64; 2],
    /// Each class's number of rows, or its weight in the caller's units.
    pub(super) totals: [f64; 2],
}

impl Influences {
    /// Places the rows of a checked problem. A class that has no weight is refused.
    pub(super) fn of_model(model: &Binary, threads: usize) -> Result<Self> {
        let weights = model.weights.as_ref();
        let weights =
            weights.map(|weights| (weights as &dyn Payloads<Weight>, weights.largest_stored()));
        let found = with_key!(model.domain(), K => Self::of_rows::<K>(model, weights, threads))?;
        Ok(Self { totals: found.totals.map(|total| model.weight_scale().actual(total)), ..found })
    }

    /// Places any `rows`. If they have `weights`, those come with the largest of them.
    pub(super) fn of_rows<K: Key>(
        rows: &dyn Rows<K>,
        weights: Option<(&dyn Payloads<Weight>, f64)>,
        threads: usize,
    ) -> Result<Self> {
        let amounts_of = |pairs: Pairs| [pairs.negatives, pairs.positives];
        let mut placements = Vec::new();
        let largest = weights.map_or(1.0, |(_, largest)| largest);
        let (pairs, totals) = match weights {
            Some((weights, _)) => {
                let units = InUnits::new(rows, weights)?;
                let pairs = place::<K, Amount>(rows, &units, Some(&mut placements), threads)?;
                (pairs, [0, 1].map(|class| units.weight(class, amounts_of(pairs)[class])))
            }
            None => {
                let pairs = place(rows, &NoPayloads, Some(&mut placements), threads)?;
                (pairs, amounts_of(pairs).map(|rows| rows as f64))
            }
        };
        let amounts = amounts_of(pairs);
        if amounts.contains(&0) {
            return Err(Error::WeightlessClass);
        }
        let won = pairs.half_wins as i128;
        let lost = 2 * i128::from(pairs.negatives) * i128::from(pairs.positives) - won;
        let weights = totals.map(|total| total / largest);
        Ok(Self { auc: pairs.auc(), placements, sums: [lost, won], amounts, weights, totals })
    }

    /// Returns the influences on this model's AUC less the AUC of `other`, which scored the same rows.
    pub(super) fn less(&self, other: &Self) -> Result<Self> {
        let difference = |row: usize| self.placements[row] - other.placements[row];
        Ok(Self {
            auc: self.auc - other.auc,
            placements: collect_paced(self.placements.len(), difference)?,
            sums: [0, 1].map(|class| self.sums[class] - other.sums[class]),
            ..*self
        })
    }

    /// Returns the influences in the form in which a variance reads them.
    pub(super) fn terms(&self) -> Terms<'_> {
        let mean = |class: usize| {
            let (sum, amount) = (self.sums[class], i128::from(self.amounts[class]));
            (sum / amount) as f64 + (sum % amount) as f64 / amount as f64
        };
        let scale = |class: usize| 0.5 / self.amounts[1 - class] as f64 / self.weights[class];
        // A negative is ranked rightly against the positives that it does not beat.
        Terms { totals: &self.placements, means: [0, 1].map(mean), scales: [-scale(0), scale(1)] }
    }
}

/// The influences on one estimate, computed as they are read. A row's influence is
/// `(total - mean) * scale`, with the row's own total and with the mean and the scale of its class.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    /// A value for each row: its placement, or in [`plain`](Self::plain) terms its influence.
    pub(super) totals: &'a [f64],
    means: [f64; 2],
    scales: [f64; 2],
}

impl<'a> Terms<'a> {
    /// Wraps `totals` that are influences already, with a mean of 0 and a scale of 1.
    pub(super) fn plain(totals: &'a [f64]) -> Self {
        Self { totals, means: [0.0; 2], scales: [1.0; 2] }
    }

    /// Returns the mean and the scale of a class. An even class is negatives, and an odd one is
    /// positives.
    pub(super) fn mean_and_scale(&self, class: usize) -> (f64, f64) {
        (self.means[class & 1], self.scales[class & 1])
    }

    /// Returns the influence of a row that has this total and class. It selects and does not index, so
    /// that a loop over it vectorizes.
    #[inline(always)]
    fn of_total(&self, total: f64, class: usize) -> f64 {
        let pick = |[even, odd]: [f64; 2]| if class & 1 == 1 { odd } else { even };
        (total - pick(self.means)) * pick(self.scales)
    }

    /// Returns the influence of a row, whose class is given.
    #[inline(always)]
    pub(super) fn of(&self, row: usize, class: usize) -> f64 {
        let (mean, scale) = self.mean_and_scale(class);
        (self.totals[row] - mean) * scale
    }

    /// Writes the influences of the rows from `start` on, whose classes are given.
    pub(super) fn read<C: Copy + Into<u32>>(self, start: usize, classes: &[C], out: &mut [f64]) {
        let rows = out.iter_mut().zip(&self.totals[start..]).zip(classes);
        vectorized!(_ => for ((out, &total), &class) in rows {
            *out = self.of_total(total, class.into() as usize);
        });
    }
}
