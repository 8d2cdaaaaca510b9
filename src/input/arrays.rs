//! The arrays of one call, and the checks that every call opens with.

use super::labels::{LabelPair, Target};
use super::scrutiny::Scrutiny;
use super::{shape, values};
use crate::base::array::Array;
use crate::base::error::{Argument, Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) labels: Array<'a>,
    pub(crate) scores: Array<'a>,
    pub(crate) weights: Option<Array<'a>>,
    /// What refusals call the scores.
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
        self.finite_scores(scrutiny)?;
        self.weights.iter().try_for_each(shape::vector)?;
        Ok(target)
    }

    /// The checks that `score` opens with.
    pub(crate) fn open_binary(&self, scrutiny: Scrutiny) -> Result<LabelPair> {
        let target = self.open(scrutiny)?;
        shape::vector(&self.labels)?;
        let pair = target.two_labels()?;
        match self.scores.columns() {
            0..=2 => Ok(pair),
            _ => Err(Error::NotBinary { input: self.scores_name }),
        }
    }

    pub(super) fn finite_scores(&self, scrutiny: Scrutiny) -> Result<()> {
        match scrutiny {
            Scrutiny::Hopeful => Ok(()),
            Scrutiny::Thorough => values::finite(&self.scores, self.scores_name),
        }
    }

    pub(crate) fn same_rows(&self) -> Result<()> {
        shape::same_rows([Some(self.labels), Some(self.scores), self.weights])
    }

    pub(crate) fn same_rows_as(&self, ids: Array) -> Result<()> {
        shape::same_rows([Some(self.labels), Some(self.scores), Some(ids), self.weights])
    }
}
