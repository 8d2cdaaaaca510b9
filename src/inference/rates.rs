//! Intervals for the rates at one threshold.

use statrs::distribution::{Beta, ContinuousCDF};

use super::bounds::{Interval, boundary};
use super::quantiles;
use super::study::{Method, Study};
use crate::base::answer::{Answer, Warning};
use crate::base::error::{Error, Result};
use crate::curve::calibration::wilson;
use crate::curve::operating::{OperatingPoint, Origin};
use crate::input::options::tail_of_level;

/// Wilson's lower bound is too high if there are only a few events. At the 95% level it covers as little
/// as 84% of the time for one event, and from six on about 94%.
const MAX_FEW_EVENTS: f64 = 5.0;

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
    /// An interval for a rate at a threshold that was fixed before the rows were seen. The method is
    /// [`Method::Wilson`], or the robust one, which widens Wilson's where it rests on a few events.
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
        study.check_no_hypothesis()?;
        study.check_for_curve(is_weighted)?;
        rate.interval([self.tp, self.fp, self.tn, self.fn_], study)
    }
}

impl Rate {
    /// The interval of this rate, from the counts at a threshold.
    pub(crate) fn interval(
        self,
        [tp, fp, tn, missed]: [f64; 4],
        study: &Study,
    ) -> Result<Answer<Interval>> {
        study.check_method(&[Method::Robust, Method::Wilson])?;
        let (level, method, tail) = (study.level, study.method, tail_of_level(study.level)?);
        let (hits, others) = match self {
            Self::Tpr => (tp, missed),
            Self::Fpr => (fp, tn),
            Self::Specificity => (tn, fp),
            Self::Precision => (tp, fp),
            Self::Npv => (tn, missed),
        };
        let (rows, z) = (hits + others, quantiles::normal(tail));
        let estimate = hits / rows;
        let ((mut low, mut high), std_error) =
            (wilson(estimate, rows, z), (estimate * (1.0 - estimate) / rows).sqrt());
        if method == Method::Robust {
            low = exact_low(hits, others, tail).map_or(low, |exact| exact.min(low));
            high = exact_low(others, hits, tail).map_or(high, |exact| (1.0 - exact).max(high));
        }
        let interval = Interval { estimate, low, high, std_error, level, method };
        Ok(if rows > 0.0 {
            Answer::sure(interval)
        } else {
            Answer::warned(interval, Warning::RateOfNoRows)
        })
    }
}

/// Clopper and Pearson's exact lower bound of a rate, if there are some events but few.
fn exact_low(events: f64, others: f64, tail: f64) -> Option<f64> {
    let rates = Beta::new(events, others + 1.0).ok().filter(|_| events <= MAX_FEW_EVENTS)?;
    Some(boundary(0.0, 1.0, |rate| rates.cdf(rate) <= tail))
}
