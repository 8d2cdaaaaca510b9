//! Intervals for the rates at one threshold.

use super::bounds::{Interval, Method};
use super::quantiles;
use crate::base::answer::{Answer, Warning};
use crate::base::error::Result;
use crate::curve::calibration::wilson;
use crate::curve::operating::OperatingPoint;
use crate::input::options::tail_of_level;

/// One of the rates of an [`OperatingPoint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Rate {
    Tpr,
    Fpr,
    Specificity,
    Precision,
    Npv,
}

impl OperatingPoint {
    /// Wilson's interval for a rate, which takes any weights as counts. It holds for a threshold that
    /// was fixed beforehand. For one that was chosen on these rows, use [`Roc::bootstrap`](crate::Roc::bootstrap).
    ///
    /// # Errors
    ///
    /// For a `level` out of range.
    pub fn interval(&self, rate: Rate, level: f64) -> Result<Answer<Interval>> {
        rate.interval([self.tp, self.fp, self.tn, self.fn_], level)
    }
}

impl Rate {
    pub(crate) fn interval(
        self,
        [tp, fp, tn, missed]: [f64; 4],
        level: f64,
    ) -> Result<Answer<Interval>> {
        let (hits, others) = match self {
            Self::Tpr => (tp, missed),
            Self::Fpr => (fp, tn),
            Self::Specificity => (tn, fp),
            Self::Precision => (tp, fp),
            Self::Npv => (tn, missed),
        };
        let (rows, z) = (hits + others, quantiles::normal(tail_of_level(level)?));
        let estimate = hits / rows;
        let ((low, high), std_error) =
            (wilson(estimate, rows, z), (estimate * (1.0 - estimate) / rows).sqrt());
        let interval = Interval { estimate, low, high, std_error, level, method: Method::Wilson };
        Ok(if rows > 0.0 {
            Answer::sure(interval)
        } else {
            Answer::warned(interval, Warning::RateOfNoRows)
        })
    }
}
