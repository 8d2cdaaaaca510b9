//! What a caller says of how the rows were sampled, and of the interval or the test that is wanted.

use crate::base::array::Array;
use crate::base::error::{Argument, Error, Result, ensure};
use crate::base::parallel::Threads;
use crate::input::arrays::Inputs;
use crate::input::mask::Mask;
use crate::input::options::tail_of_level;
use crate::input::{shape, values};

const DEFAULT_LEVEL: f64 = 0.95;
/// This many resamples leave 50 beyond each end of a 95% interval.
const DEFAULT_RESAMPLES: usize = 2000;

/// The advice for a `cluster` of several columns. Other packages read those in each of the ways that
/// it lists, and a wrong guess would make an interval too narrow.
const ON_CLUSTER_COLUMNS: &str = "If the columns together name a cluster, as a site and a patient's \
    number there do, join them into one id, or in Python pass a dict of them. If they are stages of sampling, such as \
    schools and then classes, pass the first stage alone. Clusters that cross, such as cases and \
    readers, are not supported.";
/// The advice for `strata` of several columns.
const ON_STRATA_COLUMNS: &str = "Join several into one id, or in Python pass a dict of them.";

/// The way in which an [`Interval`](crate::Interval) or a test is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// This method allows for the few badly ranked cases that a small class may have missed. Whenever
    /// a sample lacks those, DeLong's variance and resampled rows both understate the error, and cover
    /// far less often than they claim. It is this crate's own construction: to cite a method, use
    /// another.
    #[default]
    Robust,
    /// DeLong's variance on the logit scale, which keeps the interval inside (0, 1). Where that
    /// variance is zero, as under perfect separation, Newcombe's score interval is used instead.
    Logit,
    /// DeLong's symmetric interval, clipped to the possible values, and his tests, as pROC gives them.
    DeLong,
    /// Percentiles of a bootstrap that resamples within each class.
    Bootstrap,
    /// Wilson's score interval, which is only for the rates of an
    /// [`OperatingPoint`](crate::OperatingPoint).
    Wilson,
}

/// What the weights mean. Both meanings give the same AUC, but different variances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeightsAre {
    /// A row stands for that many rows that were observed, as if it were repeated.
    Counts,
    /// A row was observed once, and stands for that many members of the population. Only the ratios of
    /// the weights matter.
    Sampling,
}

impl WeightsAre {
    /// Tells whether there are weights and they are counts. Weights whose meaning is not `given` are
    /// refused.
    pub(super) fn are_counts(given: Option<Self>, is_weighted: bool) -> Result<bool> {
        match given {
            None if is_weighted => Err(Error::WeightsUnexplained),
            _ => Ok(is_weighted && given == Some(Self::Counts)),
        }
    }
}

/// The alternative hypothesis of a test, which compares the difference of two AUCs with a margin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alternative {
    /// The difference is not the margin.
    #[default]
    TwoSided,
    /// The difference is greater than the margin. With a negative margin, this is a test of
    /// non-inferiority.
    Greater,
    /// The difference is less than the margin.
    Less,
}

/// How the rows were sampled, and the interval or the test that is wanted. A call refuses a design, a
/// method or a hypothesis that it cannot honour.
///
/// With neither `cluster` nor `strata`, the rows are independent. Each of the two classes of an AUC is
/// then a stratum, which for equal weights gives DeLong's variance.
#[derive(Clone, Copy, Debug)]
pub struct Study<'a> {
    /// The confidence level, between 0 and 1. The default is 0.95.
    pub level: f64,
    /// How the bounds are made. The default is [`Method::Robust`].
    pub method: Method,
    /// What the weights mean. It must be given if there are any.
    pub weights_are: Option<WeightsAre>,
    /// The cluster of each row. Rows of one cluster, such as a patient's, were sampled together. An id
    /// that occurs in two strata counts as two clusters.
    pub cluster: Option<Array<'a>>,
    /// The stratum of each row. Each stratum was sampled on its own.
    pub strata: Option<Array<'a>>,
    /// The alternative hypothesis of a test of two AUCs. The default is two-sided.
    pub alternative: Alternative,
    /// The difference of the two AUCs under the null hypothesis, from -1 to 1. The default is 0.
    pub margin: f64,
    /// How many resamples a bootstrap takes, from 2 to [`MAX_RESAMPLES`](crate::MAX_RESAMPLES). The
    /// default is 2000.
    pub resamples: usize,
    /// The seed of a bootstrap. With a seed, the interval is the same on every run and at any thread
    /// count.
    pub seed: Option<u64>,
    /// How many threads a bootstrap uses. Calls on rows take theirs from [`Options`](crate::Options).
    pub bootstrap_threads: Threads,
}

impl Default for Study<'_> {
    fn default() -> Self {
        Self {
            level: DEFAULT_LEVEL,
            method: Method::default(),
            weights_are: None,
            cluster: None,
            strata: None,
            alternative: Alternative::default(),
            margin: 0.0,
            resamples: DEFAULT_RESAMPLES,
            seed: None,
            bootstrap_threads: Threads::default(),
        }
    }
}

impl<'a> Study<'a> {
    /// Checks the level, and that the method is one of the `methods` that the call offers.
    pub(super) fn check_method(&self, methods: &[Method]) -> Result<()> {
        tail_of_level(self.level)?;
        match methods.contains(&self.method) {
            true => Ok(()),
            false => Err(Error::bad_option(
                "method",
                format_args!("one of {methods:?}"),
                format_args!("{:?}", self.method),
            )),
        }
    }

    /// Refuses an `alternative` or a `margin`, for a call that does not test one pair of AUCs.
    pub(super) fn check_no_hypothesis(&self) -> Result<()> {
        ensure!(
            self.alternative == Alternative::TwoSided && self.margin == 0.0,
            "alternative and margin are only for a test of two AUCs."
        );
        Ok(())
    }

    /// Checks the design for a call on a curve. A curve keeps only totals by score, so it cannot
    /// honour clusters, strata or sampling weights.
    pub(super) fn check_for_curve(&self, is_weighted: bool) -> Result<()> {
        ensure!(
            self.cluster.is_none() && self.strata.is_none(),
            "A curve no longer has its rows, which clusters and strata need. Pass the rows to interval or compare."
        );
        ensure!(
            WeightsAre::are_counts(self.weights_are, is_weighted)? == is_weighted,
            "A curve no longer has its rows' own weights, which sampling weights need. For them only the AUC has an interval: pass the rows to rocauc.interval."
        );
        Ok(())
    }

    /// Checks the options of a call on rows, and returns its mask. The `mask` must have as many rows
    /// as `inputs`, the `others`, the clusters and the strata.
    pub(super) fn open(
        &self,
        inputs: &Inputs,
        others: &[Array],
        mask: Option<Array>,
    ) -> Result<Mask> {
        self.check_method(&[Method::Robust, Method::Logit, Method::DeLong])?;
        self.check_no_hypothesis()?;
        WeightsAre::are_counts(self.weights_are, inputs.weights.is_some())?;
        let others: Vec<_> =
            others.iter().copied().chain(self.cluster).chain(self.strata).collect();
        Mask::over(mask, inputs, &others)
    }

    /// Checks that the clusters and the strata are each one finite column, with as many rows as
    /// `labels`.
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

    /// Returns this study with only the cluster and stratum ids of the rows that `mask` keeps.
    pub(super) fn within(&self, mask: &'a Mask) -> Self {
        let [cluster, strata] =
            [self.cluster, self.strata].map(|ids| ids.map(|ids| mask.rows_of(ids)));
        Self { cluster, strata, ..*self }
    }
}
