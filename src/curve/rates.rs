//! The ROC curve in rates, and scikit-learn's partial AUC.

use super::area;
use super::bisect;
use super::points::Points;
use crate::base::answer::{Answer, Warning};
use crate::base::error::Result;
use crate::kernel::vectorized;

impl Points {
    /// Divides `tp` and `fp` by their totals, which makes them rates. If a class totals zero or less,
    /// its rates are NaN, with a warning.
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

    /// Returns McClish's standardized partial AUC up to `max_fpr`, which must be less than 1.
    pub(crate) fn into_partial_auc(self, max_fpr: f64) -> Result<Answer<f64>> {
        let Answer { value: Self { mut fp, tp, .. }, warnings } = self.into_rates();
        if fp[0].is_nan() {
            return Ok(Answer { value: f64::NAN, warnings });
        }
        // Negative weights can leave the rates unsorted. Then NumPy's way of bisecting decides
        // how much of the curve must be monotonic.
        let stop = bisect(fp.len(), |i| fp[i] <= max_fpr).min(fp.len() - 1);
        let height = area::mean_height(0..stop + 1, |i| (fp[i], tp[i]), (0.0, max_fpr))?;
        fp[stop] = max_fpr;
        area::direction(&fp[..=stop])?;
        Ok(Answer { value: area::standardized(height, max_fpr / 2.0), warnings })
    }
}
