//! A result, with the reasons for any part of it being undefined.

use std::fmt;

use crate::base::buffer;
use crate::base::error::Result;
use crate::base::number::Number;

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

impl<T> Answer<T> {
    /// The next step's answer, with the warnings of both.
    pub(crate) fn then<U>(
        mut self,
        next: impl FnOnce(T) -> Result<Answer<U>>,
    ) -> Result<Answer<U>> {
        let Answer { value, warnings } = next(self.value)?;
        buffer::extend(&mut self.warnings, &warnings)?;
        Ok(Answer { value, warnings: self.warnings })
    }
}

impl Answer<f64> {
    pub(crate) fn one_class() -> Self {
        Self::warned(f64::NAN, Warning::OneClass)
    }
}

/// Why a result is undefined or only a convention.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// A variance was asked for with counts that total less than one row in a class.
    CountsBelowOne,
    /// The estimated variance is zero, which understates the uncertainty.
    ZeroVariance,
    /// A difference has zero variance, so it has no statistic. The robust bounds and p-value are defined.
    NoStatistic,
    /// Unequal sampling weights leave a class with an effective size under 10.
    SmallEffectiveSize,
    /// The design leaves a mean over groups no variance to estimate.
    MeanWithoutVariance,
    /// A variance was asked for with all rows of a class in one cluster.
    OneCluster,
    /// A stratum has one cluster, or without clusters one row.
    LonelyStratum {
        /// The stratum's id.
        id: Number,
    },
    /// Some groups have an AUC, but their design leaves no variance to estimate.
    GroupsWithoutVariance {
        /// How many.
        count: usize,
    },
    /// Some combination of the models' AUCs differs from zero, and yet has no variance.
    SingularCovariance,
    /// A rate was asked for among no rows, as precision is where nothing is flagged.
    RateOfNoRows,
    /// A reading was NaN on some resamples.
    UndefinedResamples,
    /// No group has both classes.
    NoScoredGroup,
    /// A standardized partial AUC was asked for where the curve lies below the diagonal.
    BelowChance,
}

impl Warning {
    /// For a class of at most one row, which counts may make a fraction.
    pub(crate) fn too_few_rows(rows: f64) -> Self {
        if rows < 1.0 { Self::CountsBelowOne } else { Self::OneRowClass }
    }
}

/// An id is never NaN.
impl Eq for Warning {}

pub(crate) fn lonely_stratum(id: impl fmt::Display) -> String {
    format!(
        "Stratum {id} has only one cluster or row, so the variance is not defined. Merge it with a stratum that is like it."
    )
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
            Self::CountsBelowOne => {
                "A class's counts total less than one row, so the AUC's variance is not defined. Do not \
                 rescale counts, and declare other weights as sampling weights."
            }
            Self::NoStatistic => {
                "The estimated variance is zero, so DeLong's statistic is not defined. The robust bounds and p-value do not need it."
            }
            Self::SmallEffectiveSize => {
                "The weights leave a class with an effective sample size under 10. A few heavy rows then decide the result, and a sample often has none of them, so no interval or test holds its level. Sample more of the rows that weigh the most."
            }
            Self::MeanWithoutVariance => {
                "The variance of the mean is not defined: one group has all the weight, or a stratum has only one cluster or row."
            }
            Self::OneCluster => "A class lies in only one cluster, so the AUC's variance is not defined.",
            Self::LonelyStratum { id } => return f.write_str(&lonely_stratum(id)),
            Self::GroupsWithoutVariance { count } => {
                return write!(f, "{count} of the groups have an AUC but no interval: a class or a stratum of theirs has only one row or cluster.");
            }
            Self::SingularCovariance => {
                "The covariance of the AUCs is singular, so DeLong's test of all models is not defined. There are too few rows or clusters for so many models, or some separate the classes perfectly."
            }
            Self::RateOfNoRows => "The rate is a share of no rows, so it is not defined.",
            Self::UndefinedResamples => "The reading is NaN on some resamples, so its interval is not defined.",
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
