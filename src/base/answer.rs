//! A result, with the reasons for any part of it being undefined.

use std::fmt;

use crate::base::buffer;
use crate::base::error::Result;

/// A value and the warnings that go with it. An undefined value is NaN, and a warning says why.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer<T> {
    /// The result.
    pub value: T,
    /// Empty when the result is well defined.
    pub warnings: Vec<Warning>,
}

impl<T> Answer<T> {
    pub(crate) fn sure(value: T) -> Self {
        Self { value, warnings: Vec::new() }
    }

    pub(crate) fn warned(value: T, warning: Warning) -> Self {
        Self { value, warnings: vec![warning] }
    }

    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { value: change(self.value), warnings: self.warnings }
    }
}

impl Answer<f64> {
    pub(crate) fn one_class() -> Self {
        Self::warned(f64::NAN, Warning::OneClass)
    }
}

/// Why a result is undefined or only a convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The labels hold one class.
    OneClass,
    /// The class or label of one score column is absent, or is all there is.
    OneClassColumn {
        /// The column's position, from 0.
        column: usize,
    },
    /// Under the samples average, a row has every label or none.
    OneClassRow {
        /// The row's position, from 0.
        row: usize,
    },
    /// The negatives' weights total zero or less.
    NoNegatives,
    /// The positives' weights total zero or less.
    NoPositives,
    /// Recall was asked for without any positives.
    RecallWithoutPositives,
    /// A weighted average whose weights total about zero was reported as 0.
    ZeroTotalWeight,
    /// A variance was asked for with one row in a class.
    OneRowClass,
    /// The estimated variance is zero, which understates the uncertainty.
    ZeroVariance,
    /// No group has both classes.
    NoScoredGroup,
    /// A standardized partial AUC was asked for where the curve lies below the diagonal.
    BelowChance,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ONE_CLASS: &str =
            "Only one class is present in y_true. ROC AUC score is not defined in that case.";
        f.write_str(match self {
            Self::OneClass => ONE_CLASS,
            Self::OneClassColumn { column } => {
                return write!(f, "{ONE_CLASS} This concerns column {column}.");
            }
            Self::OneClassRow { row } => return write!(f, "{ONE_CLASS} This concerns row {row}."),
            Self::BelowChance => {
                "The curve is below chance over this range, so the standardized partial AUC is not \
                 defined."
            }
            Self::NoNegatives => {
                "No negative samples in y_true, false positive value should be meaningless"
            }
            Self::NoPositives => {
                "No positive samples in y_true, true positive value should be meaningless"
            }
            Self::RecallWithoutPositives => {
                "No positive class found in y_true, recall is set to one for all thresholds."
            }
            Self::ZeroTotalWeight => {
                "The classes' weights total zero, to within 1e-8, so their weighted average is not \
                 defined. It is reported as 0.0."
            }
            Self::OneRowClass => "A class has only one row, so the AUC's variance is not defined.",
            Self::ZeroVariance => {
                "The estimated variance is zero, as with perfect separation or constant scores, so \
                 this method cannot tell how uncertain the result is."
            }
            Self::NoScoredGroup => "No group has both classes, so the mean AUC is not defined.",
        })
    }
}

impl Answer<f64> {
    /// With `place` saying where there was one class.
    pub(crate) fn located(mut self, place: Warning) -> Self {
        for warning in self.warnings.iter_mut().filter(|warning| **warning == Warning::OneClass) {
            *warning = place;
        }
        self
    }
}

impl Answer<Vec<f64>> {
    pub(crate) fn push(&mut self, next: Answer<f64>) -> Result<()> {
        buffer::push(&mut self.value, next.value)?;
        buffer::extend(&mut self.warnings, &next.warnings)
    }
}
