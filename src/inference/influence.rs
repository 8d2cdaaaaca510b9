//! A row's *influence* on an AUC: how far the AUC moves for each unit of the row's weight.
//!
//! It is `(V - A) / W`. `V` is the weighted share of the other class that the row is ranked rightly
//! against, with a tie as half. `A` is the AUC, which is the mean of `V` over either class, and `W` is
//! the weight of the row's own class. A difference or an average of AUCs has the same combination of
//! their influences. Weights are in units of the largest, so that no square overflows.

use crate::base::error::{Error, Result};
use crate::input::binary::Binary;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Key, with_key};
use crate::kernel::payload::{Amount, NoPayloads, Payloads, Weight};
use crate::kernel::place::place;
use crate::kernel::place::totals::Totals;
use crate::kernel::place::units::InUnits;
use crate::kernel::rows::Rows;

/// The influences on a sum of models that scored the same rows, each added or subtracted.
///
/// The placements stay whole numbers until they are read. So models that rank alike cancel exactly, and
/// a variance that should be zero is.
#[derive(Default)]
pub(super) struct Influences {
    totals: Vec<f64>,
    /// For each class: the sum of its rows' totals, each times its amount, and the amount of the class.
    sums: [i128; 2],
    amounts: [u64; 2],
    /// Of each class.
    pub(super) weights: [f64; 2],
}

impl Influences {
    /// Adds a model if `sign` is 1, or subtracts it if -1, and gives its AUC.
    pub(super) fn add(&mut self, model: &Binary, sign: i8, threads: usize) -> Result<f64> {
        let weights = model.weights.as_ref();
        let weights =
            weights.map(|weights| (weights as &dyn Payloads<Weight>, weights.largest_stored()));
        with_key!(model.domain(), K => self.add_rows::<K>(model, weights, sign, threads))
    }

    /// `weights` come with the largest of them.
    pub(super) fn add_rows<K: Key>(
        &mut self,
        rows: &dyn Rows<K>,
        weights: Option<(&dyn Payloads<Weight>, f64)>,
        sign: i8,
        threads: usize,
    ) -> Result<f64> {
        // A negative is ranked rightly against the positives that it does not beat.
        let totals =
            Some(Totals { rows: &mut self.totals, gains: [-f64::from(sign), sign.into()] });
        let amounts = |pairs: Pairs| [pairs.negatives, pairs.positives];
        let pairs;
        if let Some((weights, largest)) = weights {
            let units = InUnits::new(rows, weights)?;
            pairs = place::<K, Amount>(rows, &units, totals, threads)?;
            self.weights = [0, 1].map(|class| units.weight(class, amounts(pairs)[class]) / largest);
        } else {
            pairs = place(rows, &NoPayloads, totals, threads)?;
            self.weights = amounts(pairs).map(|rows| rows as f64);
        }
        self.amounts = amounts(pairs);
        if self.amounts.contains(&0) {
            return Err(Error::WeightlessClass);
        }
        let won = pairs.half_wins as i128;
        let lost = 2 * i128::from(pairs.negatives) * i128::from(pairs.positives) - won;
        self.sums = [self.sums[0] - i128::from(sign) * lost, self.sums[1] + i128::from(sign) * won];
        Ok(pairs.auc())
    }

    /// The sum of the models' AUCs, each with its sign.
    pub(super) fn auc(&self) -> f64 {
        self.sums[1] as f64 / (2.0 * self.amounts[0] as f64 * self.amounts[1] as f64)
    }

    pub(super) fn terms(&self) -> Terms<'_> {
        let mean = |class: usize| {
            let (sum, amount) = (self.sums[class], i128::from(self.amounts[class]));
            (sum / amount) as f64 + (sum % amount) as f64 / amount as f64
        };
        let scale = |class: usize| 0.5 / self.amounts[1 - class] as f64 / self.weights[class];
        Terms { totals: &self.totals, means: [0, 1].map(mean), scales: [0, 1].map(scale) }
    }
}

/// Influences, ready to be read.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub(super) totals: &'a [f64],
    means: [f64; 2],
    scales: [f64; 2],
}

impl<'a> Terms<'a> {
    /// Totals that are influences already.
    pub(super) fn plain(totals: &'a [f64]) -> Self {
        Self { totals, means: [0.0; 2], scales: [1.0; 2] }
    }

    /// A row's influence is its total less the first, times the second.
    pub(super) fn mean_and_scale(&self, class: usize) -> (f64, f64) {
        (self.means[class & 1], self.scales[class & 1])
    }

    #[inline(always)]
    fn of_total(&self, total: f64, class: usize) -> f64 {
        let pick = |[even, odd]: [f64; 2]| if class & 1 == 1 { odd } else { even };
        (total - pick(self.means)) * pick(self.scales)
    }

    #[inline(always)]
    pub(super) fn of(&self, row: usize, class: usize) -> f64 {
        let (mean, scale) = self.mean_and_scale(class);
        (self.totals[row] - mean) * scale
    }

    /// Those of the rows from `start` on, whose classes are given.
    pub(super) fn read<C: Copy + Into<u32>>(self, start: usize, classes: &[C], out: &mut [f64]) {
        let rows = out.iter_mut().zip(&self.totals[start..]).zip(classes);
        vectorized!(_ => for ((out, &total), &class) in rows {
            *out = self.of_total(total, class.into() as usize);
        });
    }
}
