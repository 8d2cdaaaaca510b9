//! One two-class problem, checked and ready for the kernels.

use super::labels::{LabelPair, Positives, Target};
use super::weights::Weights;
use super::{Inputs, Scrutiny, shape};
use crate::base::array::{Array, Pick};
use crate::base::error::{Error, Result, ensure};
use crate::base::number::Number;
use crate::kernel::key::{Bounds, Domain, Key, read_keys};
use crate::kernel::rows::{Rows, row_numbers};

/// Row `i` is element `i` of `scores`, in row-major order. Its payload is its weight's bits, or
/// without weights its index.
#[derive(Clone, Copy)]
pub(crate) struct Binary<'a> {
    pub(crate) positives: Positives<'a>,
    pub(crate) scores: Array<'a>,
    pub(crate) weights: Option<Weights<'a>>,
}

impl<'a> Binary<'a> {
    /// The checks that scikit-learn makes on the way to a curve.
    pub(crate) fn check(
        inputs: &Inputs<'a>,
        positives: Positives<'a>,
        scrutiny: Scrutiny,
    ) -> Result<Self> {
        inputs.same_rows()?;
        shape::vector(&inputs.scores)?;
        scrutiny.finite_scores(&inputs.scores)?;
        inputs.weights.iter().try_for_each(shape::vector)?;
        let weights = inputs.weights.map(Weights::survey).transpose()?;
        let problem = Self { positives, scores: inputs.scores, weights };
        problem.check_weights().map(|()| problem)
    }

    pub(crate) fn check_weights(&self) -> Result<()> {
        self.weights.iter().try_for_each(Weights::check)
    }

    pub(crate) fn domain(&self) -> Domain {
        Domain::of(self.scores.dtype())
    }

    pub(crate) fn weight_scale(&self) -> f64 {
        self.weights.map_or(1.0, |weights| weights.scale())
    }

    pub(crate) fn refuse_negative_weights(&self) -> Result<()> {
        ensure!(!self.has_negative_weight(), "Negative values in data passed to `sample_weight`.");
        Ok(())
    }

    pub(crate) fn has_negative_weight(&self) -> bool {
        self.weights.is_some_and(|weights| weights.has_negative)
    }
}

impl<'a> Inputs<'a> {
    /// The checks that `score` opens with. Gives the positive rows, and the labels.
    pub(crate) fn open_binary(
        &self,
        pos_label: Number,
        scrutiny: Scrutiny,
    ) -> Result<(Positives<'a>, LabelPair)> {
        let target = self.open(scrutiny)?;
        shape::vector(&self.labels)?;
        match target {
            Target::Binary(pair) if self.scores.columns() <= 2 => {
                pair.require(pos_label)?;
                Ok((Positives::of(self.labels, pair, pos_label), pair))
            }
            Target::Binary(_) | Target::Multiclass => Err(Error::StrategyNeeded),
            _ => Err(target.unsupported()),
        }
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

    fn classes(&self, start: usize, out: &mut [u8]) -> Result<()> {
        self.positives.mark(start, out)
    }

    fn sources(&self) -> [Option<Array<'_>>; 3] {
        let labels = match self.positives {
            Positives::Equal { labels, .. } => Some(labels),
            Positives::OneHot { .. } => None,
        };
        [Some(self.scores), labels, self.weights.map(|weights| weights.array)]
    }

    fn payloads(&self, start: usize, out: &mut [u64]) -> Result<()> {
        let Some(weights) = &self.weights else { return row_numbers(start, out) };
        weights.read(Pick::From(start), bytemuck::cast_slice_mut(out));
        Ok(())
    }
}
