//! A result together with its warnings, which say why any part of it is undefined.

use std::fmt;

use crate::base::buffer;
use crate::base::error::Result;
use crate::base::number::Number;

/// A value and the warnings that go with it. An undefined value is NaN, and a warning says why.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer<T> {
    /// The result.
    pub value: T,
    /// The warnings. There are none when the result is well defined.
    pub warnings: Vec<Warning>,
}

impl<T> Answer<T> {
    /// Wraps a value that has no warnings.
    pub(crate) fn sure(value: T) -> Self {
        Self { value, warnings: Vec::new() }
    }

    /// Wraps a value that has one warning.
    pub(crate) fn warned(value: T, warning: Warning) -> Self {
        Self { value, warnings: vec![warning] }
    }

    /// Applies `change` to the value, and keeps the warnings.
    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { value: change(self.value), warnings: self.warnings }
    }
}

impl<T> Answer<T> {
    /// Passes the value to `next`, and returns its answer with this one's warnings put first.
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
    /// Returns NaN, with the warning that the labels hold only one class.
    pub(crate) fn one_class() -> Self {
        Self::warned(f64::NAN, Warning::OneClass)
    }
}

/// Why a result is undefined or only a convention.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// The labels hold only one class.
    OneClass,
    /// The class or label of one score column occurs in no row, or in every row.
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
    /// A difference of AUCs has zero variance, so its test statistic is undefined. The robust bounds
    /// and p-value are still defined.
    NoStatistic,
    /// Unequal sampling weights leave a class with an effective sample size under 10, or would if it
    /// had drawn one of the heaviest rows.
    SmallEffectiveSize,
    /// The variance of a mean over groups cannot be estimated: one group has all the weight, or a
    /// stratum has only one cluster or row.
    MeanWithoutVariance,
    /// A variance was asked for with all rows of a class in one cluster.
    OneCluster,
    /// A stratum has only one cluster, or only one row if there are no clusters.
    LonelyStratum {
        /// The stratum's id.
        id: Number,
    },
    /// Some groups have an AUC but no interval, because a class or a stratum of theirs has only one row
    /// or cluster.
    GroupsWithoutVariance {
        /// The number of such groups.
        count: usize,
    },
    /// The covariance matrix of the models' AUCs is singular: some contrast between them is not zero,
    /// and yet has no variance.
    SingularCovariance,
    /// A rate's denominator is zero, as that of precision is where nothing is flagged.
    RateOfNoRows,
    /// A bootstrapped statistic was NaN on some resamples.
    UndefinedResamples,
    /// No group has both classes.
    NoScoredGroup,
    /// A standardized partial AUC was asked for where the curve lies below the diagonal.
    BelowChance,
}

impl Warning {
    /// Chooses the warning for a class that is too small to have a variance. Its size, `rows`, is at
    /// most 1, and may be a fraction if the weights are counts.
    pub(crate) fn too_few_rows(rows: f64) -> Self {
        if rows < 1.0 { Self::CountsBelowOne } else { Self::OneRowClass }
    }
}

/// Equality is reflexive, because the only field that can hold a float is a stratum's id, which is
/// never NaN.
impl Eq for Warning {}

/// Returns the text of [`Warning::LonelyStratum`], for an id in any printable form.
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
                "The weights leave a class with an effective sample size under 10, or would if it had drawn one of the heaviest rows. A few heavy rows then decide the result, and a sample often has none of them, so no interval or test holds its level. Sample more of the rows that weigh the most."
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
    /// Replaces each [`Warning::OneClass`] with `place`, a warning that names the column or row
    /// concerned.
    pub(crate) fn located(mut self, place: Warning) -> Self {
        for warning in self.warnings.iter_mut().filter(|warning| **warning == Warning::OneClass) {
            *warning = place;
        }
        self
    }
}

impl Answer<Vec<f64>> {
    /// Appends the value and the warnings of `next`.
    pub(crate) fn push(&mut self, next: Answer<f64>) -> Result<()> {
        buffer::push(&mut self.value, next.value)?;
        buffer::extend(&mut self.warnings, &next.warnings)
    }
}
