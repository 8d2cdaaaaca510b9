//! Intervals for the rates at one threshold.

use super::bounds::{Interval, Method};
use super::quantiles;
use crate::base::answer::{Answer, Warning};
use crate::base::error::{Result, ensure};
use crate::curve::calibration::wilson;
use crate::curve::operating::{OperatingPoint, Origin};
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
    /// Wilson's interval for a rate at a threshold that was fixed before the rows were seen. It takes any
    /// weights as counts.
    ///
    /// # Errors
    ///
    /// For a `level` out of range, and unless the point is from [`Goal::Threshold`](crate::Goal::Threshold).
    /// The threshold of any other goal varies from sample to sample, which
    /// [`Roc::bootstrap`](crate::Roc::bootstrap) allows for.
    pub fn interval(&self, rate: Rate, level: f64) -> Result<Answer<Interval>> {
        ensure!(
            matches!(self.origin, Origin::FixedThreshold),
            "This point's threshold was chosen on the same rows. For a rate at a goal use Roc::bootstrap. \
             To take the threshold as fixed, find the point with Goal::Threshold."
        );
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
