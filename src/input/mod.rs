//! From the caller's arrays to the kernels' rows. Each check of the contract is written here once.

pub(crate) mod binary;
pub(crate) mod classes;
pub(crate) mod labels;
pub(crate) mod probabilities;
pub(crate) mod shape;
pub(crate) mod values;
pub(crate) mod weights;

use self::labels::Target;
use crate::base::array::Array;
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::parallel::Threads;

/// Whether to run the checks that read a whole array.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scrutiny {
    /// Assume two labels and finite scores. The pass that reads them will object if it must.
    Hopeful,
    Thorough,
}

/// Runs `call` hopefully, and if anything is amiss again thoroughly, to find which refusal
/// comes first. Good input is thus read once.
pub(crate) fn checked<T>(mut call: impl FnMut(Scrutiny) -> Result<T>) -> Result<T> {
    call(Scrutiny::Hopeful).or_else(|error| match error {
        Error::OutOfMemory | Error::Interrupted => Err(error),
        _ => call(Scrutiny::Thorough),
    })
}

impl Scrutiny {
    pub(crate) fn finite_scores(self, scores: &Array) -> Result<()> {
        match self {
            Self::Hopeful => Ok(()),
            Self::Thorough => values::finite(scores, ""),
        }
    }
}

/// The options of [`score`](crate::score) and the other calls on two classes.
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The label that counts as positive. The default is 1, which is also `true`.
    pub pos_label: Number,
    /// One weight per row.
    pub sample_weight: Option<Array<'a>>,
    /// How many threads to use. The default is the caller's alone.
    pub threads: Threads,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { pos_label: Number::Int(1), sample_weight: None, threads: Threads::default() }
    }
}

/// The three arrays of a call.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) labels: Array<'a>,
    pub(crate) scores: Array<'a>,
    pub(crate) weights: Option<Array<'a>>,
}

impl<'a> Inputs<'a> {
    pub(crate) fn new(
        labels: impl Into<Array<'a>>,
        scores: impl Into<Array<'a>>,
        weights: Option<Array<'a>>,
    ) -> Self {
        Self { labels: labels.into(), scores: scores.into(), weights }
    }

    pub(crate) fn target(&self, scrutiny: Scrutiny) -> Result<Target> {
        // Only a binary pass over the labels would notice a third one.
        let is_binary_pass = self.scores.columns() == 1 && self.labels.columns() == 1;
        Target::of(&self.labels, if is_binary_pass { scrutiny } else { Scrutiny::Thorough })
    }

    /// The checks that `roc_auc_score` opens with.
    pub(crate) fn open(&self, scrutiny: Scrutiny) -> Result<Target> {
        let target = self.target(scrutiny)?;
        shape::not_empty(&self.labels)?;
        shape::not_empty(&self.scores)?;
        scrutiny.finite_scores(&self.scores)?;
        self.weights.iter().try_for_each(shape::vector)?;
        Ok(target)
    }

    pub(crate) fn same_rows(&self) -> Result<()> {
        shape::same_rows([Some(self.labels), Some(self.scores), self.weights])
    }
}
