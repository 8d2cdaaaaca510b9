//! Intervals for the rates at one threshold.

use super::bounds::{Interval, Method};
use super::quantiles;
use super::study::Study;
use crate::base::answer::{Answer, Warning};
use crate::base::error::{Error, Result};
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
    /// Wilson's interval for a rate at a threshold that was fixed before the rows were seen.
    ///
    /// # Errors
    ///
    /// For weights that are not said to be counts, clusters or strata, a `level` out of range, and a point
    /// that is not from a threshold [`Goal`](crate::Goal). The threshold of any other goal varies from
    /// sample to sample, which [`Roc::bootstrap`](crate::Roc::bootstrap) allows for.
    pub fn interval(&self, rate: Rate, study: &Study) -> Result<Answer<Interval>> {
        let Origin::FixedThreshold { is_weighted } = self.origin else {
            return Err(Error::ThresholdChosen);
        };
        study.check_method(&[Method::default(), Method::Wilson])?;
        study.check_no_hypothesis()?;
        study.check_for_curve(is_weighted)?;
        rate.interval([self.tp, self.fp, self.tn, self.fn_], study.level)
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
