//! All that an accumulator knows apart from its rows, and the rules for putting two together.

use super::rounding::Rounding;
use super::side::Budget;
use crate::base::array::Array;
use crate::base::dtype::FloatWidth;
use crate::base::error::{Error, Result, ensure};
use crate::base::label::{Label, PosLabel};
use crate::base::scale::WeightScale;
use crate::input::binary::Binary;
use crate::input::labels::LabelPair;
use crate::kernel::Domain;

/// Counts are held as `f64`, which is exact up to here.
pub(super) const MAX_ROWS: u64 = 1 << 53;

/// The settings of an accumulator or of one batch, and what its rows have shown so far.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) pos_label: Label,
    /// Whether the caller gave `pos_label`. An unstated one is 1, and must not turn out to be the lesser
    /// of the two labels.
    pub(super) is_pos_label_stated: bool,
    pub(super) rounding: Option<Rounding>,
    /// Whether any row has had the positive label.
    pub(super) has_positive: bool,
    /// The label that is not the positive one, once a row has had it.
    pub(super) negative: Option<Label>,
    pub(super) rows: u64,
    pub(super) weight_scale: WeightScale,
    /// The widest type that the scores came in. Rounded scores are all stored as `f64`, so their store
    /// does not show it.
    pub(super) float_width: FloatWidth,
    /// The `score_order` of every [`Batch`](super::batch::Batch) so far. It means nothing while there
    /// are no rows.
    pub(super) score_order: Option<u64>,
}

impl Header {
    /// Makes a header with no rows. A `pos_label` of `None` leaves the positive label unstated.
    pub(super) fn new(pos_label: Option<Label>, rounding: Option<Rounding>) -> Self {
        Self {
            is_pos_label_stated: pos_label.is_some(),
            pos_label: pos_label.unwrap_or_else(|| PosLabel::Unstated.number().into()),
            rounding,
            has_positive: false,
            negative: None,
            rows: 0,
            weight_scale: WeightScale::default(),
            float_width: FloatWidth::default(),
            score_order: None,
        }
    }

    /// Makes a header with the same settings and no rows.
    pub(super) fn emptied(&self) -> Self {
        Self::new(self.is_pos_label_stated.then(|| self.pos_label.clone()), self.rounding)
    }

    /// Makes the header of a batch's `rows` alone, with the same settings as this one.
    pub(super) fn of_batch(
        &self,
        rows: &Binary,
        has_positive: bool,
        negative: Option<Label>,
        score_order: Option<u64>,
    ) -> Self {
        Self {
            has_positive,
            negative,
            rows: rows.scores().len() as u64,
            weight_scale: rows.weight_scale(),
            float_width: FloatWidth::of(rows.scores().dtype()),
            score_order,
            ..self.emptied()
        }
    }

    /// The domain of the store that takes scores of this array's type.
    pub(super) fn domain_of(&self, scores: &Array) -> Domain {
        self.rounding.map_or(Domain::of(scores.dtype()), |_| Rounding::DOMAIN)
    }

    /// The limits on pooling for an accumulator with this header, if it is one of so many `columns`.
    pub(super) fn budget(&self, columns: usize) -> Budget {
        Budget {
            scale: self.weight_scale,
            rows: self.rows.try_into().unwrap_or(usize::MAX),
            columns,
            is_rounded: self.rounding.is_some(),
        }
    }

    /// Gives the header of both sets of rows together, or the reason why they cannot be merged.
    pub(super) fn merged(&self, other: &Self) -> Result<Self> {
        let pos_label = self.pos_label.clone();
        ensure!(
            pos_label == other.pos_label,
            "Cannot merge pos_label={pos_label} with pos_label={}.",
            other.pos_label
        );
        ensure!(
            self.rounding == other.rounding,
            "Cannot merge accumulators that differ in mantissa_bits."
        );
        ensure!(
            self.score_order == other.score_order || self.rows == 0 || other.rows == 0,
            "Scores that are ranked by an order of categories need the same categories in the same \
             order in every batch."
        );
        let has_positive = self.has_positive || other.has_positive;
        if let (Some(ours), Some(theirs)) = (&self.negative, &other.negative)
            && ours != theirs
        {
            let others = vec![ours.clone(), theirs.clone()];
            return Err(Error::ThirdLabel { pos_label, others, has_pos_label: has_positive });
        }
        let negative = self.negative.as_ref().or(other.negative.as_ref()).cloned();
        let is_pos_label_stated = self.is_pos_label_stated || other.is_pos_label_stated;
        if let Some(Label::Number(negative)) = negative
            && has_positive
            && !is_pos_label_stated
        {
            LabelPair::new(PosLabel::Unstated.number(), negative).positive(PosLabel::Unstated)?;
        }
        ensure!(self.rows + other.rows <= MAX_ROWS, "An accumulator holds at most 2^53 rows.");
        Ok(Self {
            pos_label,
            is_pos_label_stated,
            rounding: self.rounding,
            has_positive,
            negative,
            rows: self.rows + other.rows,
            weight_scale: self.weight_scale.max(other.weight_scale),
            float_width: self.float_width.max(other.float_width),
            score_order: if self.rows > 0 { self.score_order } else { other.score_order },
        })
    }
}
