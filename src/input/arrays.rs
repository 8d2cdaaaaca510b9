//! The arrays of one call, and the checks that every call begins with.

use super::labels::{LabelPair, Target};
use super::scrutiny::Scrutiny;
use super::{shape, values};
use crate::base::array::Array;
use crate::base::error::{Argument, Error, Result};

/// The labels, the scores and the weights of a call, not yet checked.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) labels: Array<'a>,
    pub(crate) scores: Array<'a>,
    pub(crate) weights: Option<Array<'a>>,
    /// The name by which a refusal calls the scores.
    pub(crate) scores_name: Argument,
}

impl<'a> Inputs<'a> {
    pub(crate) fn new(
        labels: impl Into<Array<'a>>,
        scores: impl Into<Array<'a>>,
        weights: Option<Array<'a>>,
    ) -> Self {
        Self {
            labels: labels.into(),
            scores: scores.into(),
            weights,
            scores_name: Argument::YScore,
        }
    }

    /// Finds what kind of labels these are. They are all scanned unless the call is hopeful and may be
    /// binary.
    pub(crate) fn target(&self, scrutiny: Scrutiny) -> Result<Target> {
        // Only a binary pass over the labels would notice a third one.
        let is_binary_pass = self.scores.columns() == 1 && self.labels.columns() == 1;
        Target::of(&self.labels, if is_binary_pass { scrutiny } else { Scrutiny::Thorough })
    }

    /// Makes the checks that `roc_auc_score` begins with, and returns the kind of the labels.
    pub(crate) fn open(&self, scrutiny: Scrutiny) -> Result<Target> {
        let target = self.target(scrutiny)?;
        shape::not_empty(&self.labels)?;
        shape::not_empty(&self.scores)?;
        self.finite_scores(scrutiny)?;
        self.weights.iter().try_for_each(shape::vector)?;
        Ok(target)
    }

    /// Makes the checks that `score` begins with, and returns the two labels, which are equal if there
    /// is only one.
    pub(crate) fn open_binary(&self, scrutiny: Scrutiny) -> Result<LabelPair> {
        let target = self.open(scrutiny)?;
        shape::vector(&self.labels)?;
        let pair = target.two_labels()?;
        match self.scores.columns() {
            0..=2 => Ok(pair),
            _ => Err(Error::NotBinary { input: self.scores_name }),
        }
    }

    /// Refuses scores that are not finite. A hopeful call leaves that to the kernel.
    pub(super) fn finite_scores(&self, scrutiny: Scrutiny) -> Result<()> {
        match scrutiny {
            Scrutiny::Hopeful => Ok(()),
            Scrutiny::Thorough => values::finite(&self.scores, self.scores_name),
        }
    }

    /// Refuses arrays that differ in their number of rows.
    pub(crate) fn same_rows(&self) -> Result<()> {
        shape::same_rows([Some(self.labels), Some(self.scores), self.weights])
    }

    /// Refuses arrays that differ in their number of rows, from each other or from the group `ids`.
    pub(crate) fn same_rows_as(&self, ids: Array) -> Result<()> {
        shape::same_rows([Some(self.labels), Some(self.scores), Some(ids), self.weights])
    }
}
