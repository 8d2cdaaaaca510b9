//! The AUC of weighted rows: from the rows themselves, from a tally, or from two ranges of scores.

use super::area::{self, Sides};
use super::points::{Keep, Points};
use crate::base::answer::{Answer, Warning};
use crate::base::error::Result;
use crate::kernel::{Amount, InUnits, Key, Payloads, Rows, Weight, place};

/// This many steps of a curve are turned into rates at a time, in a buffer on the stack.
const RATES_AT_ONCE: usize = 256;

/// The AUC and the class totals of the weighted rows in one range of scores, which is enough to combine
/// it with other ranges. It is the weighted counterpart of the kernel's `Pairs`, but holds the share of
/// pairs won, since their total weight could overflow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WeightedPairs {
    /// The AUC within the range. It is NaN unless both classes weigh more than zero.
    pub(crate) auc: f64,
    pub(crate) negatives: f64,
    pub(crate) positives: f64,
}

impl WeightedPairs {
    /// Summarizes `rows`, whose weights may have any size and sign. With negative weights, it returns
    /// an error if the false-positive rate is not monotonic, as scikit-learn does.
    pub(crate) fn of_rows<K: Key>(
        rows: &dyn Rows<K>,
        weights: &dyn Payloads<Weight>,
        has_negative_weight: bool,
        threads: usize,
    ) -> Result<Self> {
        if has_negative_weight {
            let points = Points::of_rows(rows, weights, Keep::RocCorners, threads)?;
            let pairs = Self::from_rates(&points);
            return area::direction(&points.into_rates().value.fp).map(|_| pairs);
        }
        let units = InUnits::new(rows, weights)?;
        let pairs = place::<K, Amount>(rows, &units, None, threads)?;
        let (negatives, positives) =
            (units.weight(0, pairs.negatives), units.weight(1, pairs.positives));
        Ok(Self { auc: pairs.auc(), negatives, positives })
    }

    /// Summarizes a tally that has no negative weights.
    pub(crate) fn of_points(points: &Points) -> Self {
        let mut sides = Sides::default();
        sides.add(&points.fp, &points.tp);
        match sides.share_below() {
            Some(auc) => Self { auc, negatives: points.negatives(), positives: points.positives() },
            None => Self::from_rates(points),
        }
    }

    /// Summarizes a tally by dividing its counts into rates first. That is slower than multiplying the
    /// counts, but is right for weights of any size and sign.
    fn from_rates(points: &Points) -> Self {
        let (negatives, positives) = (points.negatives(), points.positives());
        let mut sides = Sides::default();
        let (mut fpr, mut tpr) = ([0.0; RATES_AT_ONCE + 1], [0.0; RATES_AT_ONCE + 1]);
        for start in (0..points.len()).step_by(RATES_AT_ONCE) {
            let len = fpr.len().min(points.len() - start);
            fpr.iter_mut().zip(&points.fp[start..]).for_each(|(rate, fp)| *rate = fp / negatives);
            tpr.iter_mut().zip(&points.tp[start..]).for_each(|(rate, tp)| *rate = tp / positives);
            sides.add(&fpr[..len], &tpr[..len]);
        }
        let is_defined = negatives > 0.0 && positives > 0.0;
        Self {
            auc: if is_defined { sides.area_of_rates() } else { f64::NAN },
            negatives,
            positives,
        }
    }

    /// Combines this range with `above`, whose scores are all greater. No weight may be negative.
    pub(crate) fn below(self, above: Self) -> Self {
        let (negatives, positives) =
            (self.negatives + above.negatives, self.positives + above.positives);
        // The share of all pairs that the positives of one range make with the negatives of another.
        let share = |of: Self, with: Self| of.positives / positives * (with.negatives / negatives);
        let (mut won, mut lost) = (share(above, self), share(self, above));
        for range in [self, above].into_iter().filter(|range| !range.auc.is_nan()) {
            won += share(range, range) * range.auc;
            lost += share(range, range) * (1.0 - range.auc);
        }
        Self { auc: won / (won + lost), negatives, positives }
    }

    /// The AUC, with a warning for each class that has no weight.
    pub(crate) fn answer(self) -> Answer<f64> {
        let classes =
            [(self.negatives, Warning::NoNegatives), (self.positives, Warning::NoPositives)];
        let weightless = classes.into_iter().filter(|&(total, _)| total <= 0.0);
        Answer { value: self.auc, warnings: weightless.map(|(_, warning)| warning).collect() }
    }
}
