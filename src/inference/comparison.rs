//! Whether two AUCs differ.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::influence::Influences;
use super::sampling::{Classes, Sampling};
use super::study::{Study, WeightsAre};
use super::{DEFAULT_LEVEL, quantiles};
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::error::{Argument, Error, Result, ensure};
use crate::base::label::PosLabel;
use crate::base::parallel::Threads;
use crate::curve::roc::Roc;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::options::tail_of_level;
use crate::input::scrutiny::checked;

/// What a test is to show of the difference of two AUCs, against a margin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alternative {
    /// That it is another.
    #[default]
    TwoSided,
    /// That it is greater. With a negative margin, this is a test of non-inferiority.
    Greater,
    /// That it is less.
    Less,
}

/// The options of [`compare`].
#[derive(Clone, Copy, Debug)]
pub struct CompareOptions<'a> {
    /// The label that counts as positive. Unstated, it is 1.
    pub pos_label: PosLabel,
    /// The confidence level, between 0 and 1. The default is 0.95.
    pub level: f64,
    /// The default is two-sided.
    pub alternative: Alternative,
    /// The difference to test against, from -1 to 1. The default is 0.
    pub margin: f64,
    /// One weight per row, none negative.
    pub sample_weight: Option<Array<'a>>,
    /// As in [`Study`].
    pub weights_are: Option<WeightsAre>,
    /// As in [`Study`]. The test is then Student's, on the clusters less the strata.
    pub cluster: Option<Array<'a>>,
    /// As in [`Study`].
    pub strata: Option<Array<'a>>,
    /// One boolean per row. A row where it is false is never looked at.
    pub mask: Option<Array<'a>>,
    /// How many threads to use.
    pub threads: Threads,
}

impl Default for CompareOptions<'_> {
    fn default() -> Self {
        Self {
            pos_label: PosLabel::Unstated,
            level: DEFAULT_LEVEL,
            alternative: Alternative::default(),
            margin: 0.0,
            sample_weight: None,
            weights_are: None,
            cluster: None,
            strata: None,
            mask: None,
            threads: Threads::default(),
        }
    }
}

/// A test of the difference of two AUCs.
///
/// If the variance is undefined, or zero while the difference is not the margin, the last five fields
/// are NaN, with a warning.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The first model's AUC.
    pub auc_a: f64,
    /// The second model's AUC.
    pub auc_b: f64,
    /// `auc_a - auc_b`.
    pub difference: f64,
    /// The lower confidence bound of the difference, at least -1. For [`Alternative::Less`] it is -1.
    pub low: f64,
    /// Its upper confidence bound, at most 1. For [`Alternative::Greater`] it is 1.
    pub high: f64,
    /// The standard error of the difference.
    pub std_error: f64,
    /// How many standard errors the difference is above the margin.
    pub statistic: f64,
    /// The chance of a statistic this extreme if the true difference were the margin.
    pub p_value: f64,
}

/// DeLong's paired test of two models that scored the same rows.
///
/// ```
/// let (y_true, a, b) = ([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 5, 4, 3, 2, 6]);
/// let test = rocauc::compare(&y_true, &a, &b, &Default::default())?.value;
/// assert!(test.difference > 0.0 && test.p_value > 0.05);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// What [`interval`](crate::interval) refuses for either model, and a `margin` out of range.
pub fn compare<'a>(
    y_true: impl Into<Array<'a>>,
    score_a: impl Into<Array<'a>>,
    score_b: impl Into<Array<'a>>,
    options: &CompareOptions<'a>,
) -> Result<Answer<Comparison>> {
    let CompareOptions { level, alternative, margin, weights_are, cluster, strata, .. } = *options;
    if !(-1.0..=1.0).contains(&margin) {
        return Err(Error::bad_option("margin", "from -1 to 1", margin));
    }
    let (study, y_true) =
        (Study { level, weights_are, cluster, strata, ..Study::default() }, y_true.into());
    let models = [(score_a.into(), Argument::ScoreA), (score_b.into(), Argument::ScoreB)].map(
        |(scores, scores_name)| Inputs {
            scores_name,
            ..Inputs::new(y_true, scores, options.sample_weight)
        },
    );
    let mask = study.open(&models[0], &[models[1].scores], options.mask)?;
    let (models, study) = (models.map(|inputs| mask.apply(inputs)), study.within(&mask));
    let threads = options.threads.for_work(y_true.len());
    checked(|scrutiny| {
        let [a, b] =
            models.each_ref().map(|inputs| Binary::for_curve(inputs, options.pos_label, scrutiny));
        let (a, b) = (a?, b?);
        let marks = a.marks()?;
        let (a, b) = (a.with_marks(&marks), b.with_marks(&marks));
        let sampling = Sampling::new(&study, models[0].labels, a.weights)?;
        let mut influences = Influences::default();
        let aucs = [influences.add(&a, 1, threads)?, influences.add(&b, -1, threads)?];
        sampling.variance(&[influences.terms()], &Classes::of_sides(&marks, &influences))?.then(
            |variance| {
                Ok(Test::new(level, variance.cluster_freedom, alternative, margin)?
                    .of(aucs, variance.covariance[0]))
            },
        )
    })
}

/// The test of two models on different rows: Student's t with Welch's degrees of freedom, as in
/// pROC.
///
/// # Errors
///
/// For weighted data, or a `level` out of range.
pub fn compare_unpaired(roc_a: &Roc, roc_b: &Roc, level: f64) -> Result<Answer<Comparison>> {
    tail_of_level(level)?;
    ensure!(!roc_a.is_weighted() && !roc_b.is_weighted(), "Unpaired tests need unweighted data.");
    let (a, b) = (roc_a.estimate()?, roc_b.estimate()?);
    let share =
        |variance: f64, roc: &Roc| variance.powi(2) / (roc.positives() + roc.negatives() - 1.0);
    let sum = a.value.variance + b.value.variance;
    let freedom = sum.powi(2) / (share(a.value.variance, roc_a) + share(b.value.variance, roc_b));
    let either = if a.warnings.is_empty() { b } else { a };
    either.then(|_| Ok(Test::two_sided(level, freedom)?.of([roc_a.auc(), roc_b.auc()], sum)))
}

pub(super) struct Test {
    /// `None` for the normal distribution.
    student: Option<StudentsT>,
    /// How many standard errors the bounds reach.
    quantile: f64,
    alternative: Alternative,
    margin: f64,
}

impl Test {
    pub(super) fn two_sided(level: f64, freedom: f64) -> Result<Self> {
        Self::new(level, freedom, Alternative::TwoSided, 0.0)
    }

    fn new(level: f64, freedom: f64, alternative: Alternative, margin: f64) -> Result<Self> {
        /// From here on Student's t and the normal differ by less than its own routines err.
        const MAX_FREEDOM: f64 = 1e7;
        let tail =
            tail_of_level(level)? * if alternative == Alternative::TwoSided { 1.0 } else { 2.0 };
        let student = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| freedom < MAX_FREEDOM);
        let lesser_tail = tail.min(1.0 - tail);
        let quantile = student.map_or_else(
            || quantiles::normal(lesser_tail),
            |_| quantiles::student(lesser_tail, freedom),
        );
        Ok(Self { student, quantile: quantile.copysign(0.5 - tail), alternative, margin })
    }

    pub(super) fn of(&self, [auc_a, auc_b]: [f64; 2], variance: f64) -> Answer<Comparison> {
        let (difference, mut warnings) = (auc_a - auc_b, Vec::new());
        let mut std_error = variance.sqrt();
        if std_error == 0.0 && difference != self.margin {
            warnings.push(Warning::ZeroVariance);
            std_error = f64::NAN;
        } else if std_error == 0.0 && (auc_a == 0.0 || auc_a == 1.0) {
            // Any two models that separate the classes look alike.
            warnings.push(Warning::ZeroVariance);
        }
        let statistic = if std_error == 0.0 { 0.0 } else { (difference - self.margin) / std_error };
        let above = |value: f64| {
            self.student.map_or_else(|| Normal::standard().sf(value), |student| student.sf(value))
        };
        let reach = self.quantile * std_error;
        let [low, high] =
            [difference - reach, difference + reach].map(|bound| bound.clamp(-1.0, 1.0));
        let (low, high, p_value) = match self.alternative {
            _ if statistic.is_nan() => (low, high, f64::NAN),
            Alternative::TwoSided => (low, high, 2.0 * above(statistic.abs())),
            Alternative::Greater => (low, 1.0, above(statistic)),
            Alternative::Less => (-1.0, high, above(-statistic)),
        };
        let p_value = if std_error == 0.0 { 1.0 } else { p_value };
        Answer {
            value: Comparison {
                auc_a,
                auc_b,
                difference,
                low,
                high,
                std_error,
                statistic,
                p_value,
            },
            warnings,
        }
    }
}
