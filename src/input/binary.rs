//! One two-class problem, checked and ready for the kernels.

use super::arrays::Inputs;
use super::labels::{LabelPair, Positives};
use super::matrix::FiniteScores;
use super::scrutiny::Scrutiny;
use super::shape;
use super::weights::Weights;
use crate::base::array::{Array, Pick};
use crate::base::error::{Error, Result};
use crate::base::label::PosLabel;
use crate::base::number::Number;
use crate::base::scale::WeightScale;
use crate::kernel::{Bounds, Domain, Key, Rows, read_keys};

/// The classes, the scores and the weights of a binary problem. Row `i` is element `i` of `scores`, in
/// row-major order.
///
/// Only this module can make a `Binary`, so a score that is not finite cannot go unnoticed: either the
/// scores have been checked, or the problem goes to a kernel, which reads every row. A call that
/// returns early on one class must use [`Binary::unless_one_class`], which checks the scores in that
/// case.
#[derive(Clone, Copy)]
pub(crate) struct Binary<'a> {
    pub(crate) positives: Positives<'a>,
    pub(crate) weights: Option<Weights<'a>>,
    scores: Array<'a>,
}

impl<'a> Binary<'a> {
    /// Makes the checks on shapes and scores that every problem needs. The weights are measured, but
    /// not checked.
    fn new(inputs: &Inputs<'a>, positives: Positives<'a>, scrutiny: Scrutiny) -> Result<Self> {
        inputs.same_rows()?;
        shape::vector(&inputs.scores)?;
        inputs.finite_scores(scrutiny)?;
        inputs.weights.iter().try_for_each(shape::vector)?;
        let weights = inputs.weights.map(Weights::measure).transpose()?;
        Ok(Self { positives, scores: inputs.scores, weights })
    }

    /// Makes a problem, with the checks that scikit-learn makes for a curve.
    pub(crate) fn check(
        inputs: &Inputs<'a>,
        positives: Positives<'a>,
        scrutiny: Scrutiny,
    ) -> Result<Self> {
        let problem = Self::new(inputs, positives, scrutiny)?;
        problem.check_weights().map(|()| problem)
    }

    /// Makes a problem as [`check`](Self::check) does, or returns `None` if there is only one label.
    /// As in scikit-learn, that case checks the scores, but not the lengths or the weights.
    pub(crate) fn unless_one_class(
        inputs: &Inputs<'a>,
        pair: LabelPair,
        positive: Number,
        scrutiny: Scrutiny,
    ) -> Result<Option<Self>> {
        if pair.is_single() {
            return inputs.finite_scores(Scrutiny::Thorough).map(|()| None);
        }
        Self::check(inputs, Positives::of(inputs.labels, pair, positive), scrutiny).map(Some)
    }

    /// Makes a problem for a call that needs a real curve. Beyond the checks of `score`, it refuses
    /// one class and negative weights.
    pub(crate) fn for_curve(
        inputs: &Inputs<'a>,
        pos_label: PosLabel,
        scrutiny: Scrutiny,
    ) -> Result<Self> {
        let pair = inputs.open_binary(scrutiny)?;
        let problem = Self::unless_one_class(inputs, pair, pair.positive(pos_label)?, scrutiny)?;
        let problem = problem.ok_or(Error::OneClass)?;
        problem.weights.iter().try_for_each(Weights::not_negative).map(|()| problem)
    }

    /// Makes the problem of one batch, column or group among many. It may have one class, or no weight
    /// at all.
    pub(crate) fn for_part(
        inputs: &Inputs<'a>,
        positives: Positives<'a>,
        scrutiny: Scrutiny,
    ) -> Result<Self> {
        let problem = Self::new(inputs, positives, scrutiny)?;
        problem.weights.iter().try_for_each(Weights::finite).map(|()| problem)
    }

    /// Makes a problem of a column, a row or all the cells of a checked matrix. The caller must still
    /// check the weights.
    pub(crate) fn of_matrix(
        scores: FiniteScores<'a>,
        positives: Positives<'a>,
        weights: Option<Weights<'a>>,
    ) -> Self {
        Self { positives, scores: scores.array(), weights }
    }

    /// Returns each row's class: 1 for a positive, and 0 for a negative.
    pub(crate) fn marks(&self) -> Result<Vec<u8>> {
        self.positives.marks(self.scores.len())
    }

    /// Returns this problem with its own [`marks`](Self::marks) as its labels. They are quicker to
    /// read, which pays when several models share them.
    pub(crate) fn with_marks(self, marks: &'a [u8]) -> Self {
        let positives =
            Positives::Equal { labels: marks.into(), positive: 1.into(), only_other: None };
        Self { positives, ..self }
    }

    /// Refuses weights that are not finite, or are all zero.
    pub(crate) fn check_weights(&self) -> Result<()> {
        self.weights.iter().try_for_each(Weights::check)
    }

    pub(crate) fn scores(&self) -> &Array<'a> {
        &self.scores
    }

    /// Returns the domain of the scores' keys.
    pub(crate) fn domain(&self) -> Domain {
        Domain::of(self.scores.dtype())
    }

    /// Returns the scale in which sums of this problem's weights are held.
    pub(crate) fn weight_scale(&self) -> WeightScale {
        self.weights.as_ref().map_or(WeightScale::Unweighted, Weights::scale)
    }
}

impl<K: Key> Rows<K> for Binary<'_> {
    fn len(&self) -> usize {
        self.scores.len()
    }

    fn bounds(&self) -> Bounds<K> {
        self.domain().bounds()
    }

    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()> {
        read_keys(&self.scores, pick, out)
    }

    fn classes(&self, pick: Pick, out: &mut [u8]) -> Result<()> {
        self.positives.mark(pick, out)
    }

    fn sources(&self) -> [Option<Array<'_>>; 3] {
        let labels = match self.positives {
            Positives::Equal { labels, .. } => Some(labels),
            Positives::OneHot { .. } => None,
        };
        [Some(self.scores), labels, self.weights.map(|weights| weights.array)]
    }
}
