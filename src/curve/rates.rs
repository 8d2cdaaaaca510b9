//! The ROC curve in rates, and the weighted and partial AUCs that come from it.

use super::area::{self, Sides};
use super::bisect;
use super::points::{Keep, Points};
use crate::base::answer::{Answer, Warning};
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::Key;
use crate::kernel::rows::Rows;
use crate::kernel::tally::Tallier;

impl Points {
    /// Turns `tp` and `fp` into rates. Those of a class that totals zero or less are NaN.
    pub(crate) fn into_rates(mut self) -> Answer<Self> {
        let mut warnings = Vec::new();
        let totals =
            [(self.negatives(), Warning::NoNegatives), (self.positives(), Warning::NoPositives)];
        for (counts, (total, warning)) in [&mut self.fp, &mut self.tp].into_iter().zip(totals) {
            if total > 0.0 {
                vectorized!(_ => counts.iter_mut().for_each(|count| *count /= total));
            } else {
                counts.fill(f64::NAN);
                warnings.push(warning);
            }
        }
        Answer { value: self, warnings }
    }

    /// The AUC for weights of any size and sign.
    pub(crate) fn into_auc(self) -> Result<Answer<f64>> {
        let rates = self.into_rates();
        area::direction(&rates.value.fp)?;
        let mut sides = Sides::default();
        sides.add(&rates.value.fp, &rates.value.tp);
        let is_defined = rates.warnings.is_empty();
        Ok(rates.map(|_| if is_defined { sides.area_of_rates() } else { f64::NAN }))
    }

    /// The standardized area up to `max_fpr`, which is less than 1.
    pub(crate) fn into_partial_auc(self, max_fpr: f64) -> Result<Answer<f64>> {
        let Answer { value: Self { mut fp, tp, .. }, warnings } = self.into_rates();
        if fp[0].is_nan() {
            return Ok(Answer { value: f64::NAN, warnings });
        }
        // Negative weights can leave the rates unsorted. Then NumPy's way of bisecting decides
        // how much of the curve must be monotonic.
        let stop = bisect(fp.len(), |i| fp[i] <= max_fpr).min(fp.len() - 1);
        let height = area::mean_height(0..stop + 1, |i| (fp[i], tp[i]), (0.0, max_fpr));
        fp[stop] = max_fpr;
        area::direction(&fp[..=stop])?;
        Ok(Answer { value: area::standardized(height, max_fpr / 2.0), warnings })
    }
}

/// A weighted AUC, and the total weight of the negatives and of the positives.
pub(crate) fn weighted_auc<K: Key>(
    tallier: &mut Tallier<K>,
    rows: &dyn Rows<K>,
    has_negative_weight: bool,
    threads: usize,
) -> Result<(Answer<f64>, [f64; 2])> {
    // Ordinary weights need no curve in memory.
    if !has_negative_weight {
        let (mut sides, mut totals) = (Sides::default(), [0.0; 2]);
        tallier.tally(rows, true, threads, |steps| {
            sides.add(steps.fp, steps.tp);
            totals = [steps.fp[steps.keys.len()], steps.tp[steps.keys.len()]];
            Ok(())
        })?;
        if let Some(auc) = sides.share_below() {
            return Ok((Answer::sure(auc), totals));
        }
    }
    let points = Points::of_rows(rows, true, Keep::RocCorners, threads)?;
    let totals = [points.negatives(), points.positives()];
    Ok((points.into_auc()?, totals))
}
