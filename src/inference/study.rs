//! What a caller says of how the rows were sampled, and of the interval that is wanted.

use super::DEFAULT_LEVEL;
use super::bounds::Method;
use crate::base::array::Array;
use crate::base::error::{Argument, Error, Result, ensure};
use crate::input::arrays::Inputs;
use crate::input::mask::Mask;
use crate::input::options::tail_of_level;
use crate::input::{shape, values};

/// Other packages read several columns in each of these ways, and a wrong guess makes an interval too narrow.
const ON_CLUSTER_COLUMNS: &str = "If the columns together name a cluster, as a site and a patient's \
    number there do, join them into one id, such as a string. If they are stages of sampling, such as \
    schools and then classes, pass the first stage alone. Clusters that cross, such as cases and \
    readers, are not supported.";
const ON_STRATA_COLUMNS: &str = "Join several into one id, such as a string.";

/// What weights mean. The two give the same AUC, and different variances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeightsAre {
    /// A row stands for that many rows that were observed, as if it were repeated.
    Counts,
    /// A row was observed once, and stands for that many of the population. Only their ratios matter.
    Sampling,
}

impl WeightsAre {
    /// Whether the weights, if there are any, are counts.
    pub(super) fn are_counts(given: Option<Self>, is_weighted: bool) -> Result<bool> {
        match given {
            None if is_weighted => Err(Error::WeightsUnexplained),
            _ => Ok(is_weighted && given == Some(Self::Counts)),
        }
    }
}

/// How the rows were sampled, and the interval that is wanted.
///
/// With neither `cluster` nor `strata`, the rows are independent. Each of the two classes of an AUC is
/// then a stratum, which for equal weights gives DeLong's variance.
#[derive(Clone, Copy, Debug)]
pub struct Study<'a> {
    /// The confidence level, between 0 and 1. The default is 0.95.
    pub level: f64,
    /// The robust method, which is the default, DeLong's, or for an interval the logit one.
    pub method: Method,
    /// It must be given if there are weights.
    pub weights_are: Option<WeightsAre>,
    /// An id for each row. Rows of one cluster, such as a patient's, were sampled together. The same id
    /// in two strata is two clusters.
    pub cluster: Option<Array<'a>>,
    /// An id for each row. Each stratum was sampled on its own.
    pub strata: Option<Array<'a>>,
}

impl Default for Study<'_> {
    fn default() -> Self {
        Self {
            level: DEFAULT_LEVEL,
            method: Method::default(),
            weights_are: None,
            cluster: None,
            strata: None,
        }
    }
}

impl<'a> Study<'a> {
    /// Checks the options, and gives the mask for the rows of `inputs`, of `others` and of the ids.
    pub(super) fn open(
        &self,
        inputs: &Inputs,
        others: &[Array],
        mask: Option<Array>,
    ) -> Result<Mask> {
        tail_of_level(self.level)?;
        if matches!(self.method, Method::Bootstrap | Method::Wilson) {
            return Err(Error::bad_option(
                "method",
                "robust, logit or DeLong",
                format_args!("{:?}", self.method),
            ));
        }
        WeightsAre::are_counts(self.weights_are, inputs.weights.is_some())?;
        let others: Vec<_> =
            others.iter().copied().chain(self.cluster).chain(self.strata).collect();
        Mask::over(mask, inputs, &others)
    }

    /// `labels` has the rows that the ids must have.
    pub(super) fn check_ids(&self, labels: Array) -> Result<()> {
        shape::same_rows([Some(labels), self.cluster, self.strata])?;
        for (ids, name) in [(self.cluster, Argument::Cluster), (self.strata, Argument::Strata)] {
            let Some(ids) = ids else { continue };
            ensure!(
                ids.columns() == 1,
                "{name} must be one column of ids. {}",
                if name == Argument::Cluster { ON_CLUSTER_COLUMNS } else { ON_STRATA_COLUMNS }
            );
            values::finite(&ids, name)?;
        }
        Ok(())
    }

    pub(super) fn within(&self, mask: &'a Mask) -> Self {
        let [cluster, strata] =
            [self.cluster, self.strata].map(|ids| ids.map(|ids| mask.rows_of(ids)));
        Self { cluster, strata, ..*self }
    }
}
