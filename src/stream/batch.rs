//! [`Batch`], and the checks on one column of a batch.

use super::accumulator::Accumulator;
use super::addition::Addition;
use crate::base::array::Array;
use crate::base::error::{Error, Result};
use crate::base::label::Label;
use crate::base::number::Number;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::Positives;
use crate::input::mask::Mask;
use crate::input::scrutiny::checked;
use crate::input::weights::Weights;

/// The optional arrays and descriptions that come with a batch's labels and scores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch<'a> {
    /// One weight per row, none negative. Rows of a batch without weights weigh 1.
    pub sample_weight: Option<Array<'a>>,
    /// One boolean per row. A row where it is false is never looked at.
    pub mask: Option<Array<'a>>,
    /// The labels that `y_true` stands for, if it holds codes: code `i` is `label_names[i]`.
    pub label_names: Option<&'a [Label]>,
    /// A hash of the order of the categories, if the scores are positions in such an order. Batches
    /// that differ in it are refused, since their positions do not compare.
    pub score_order: Option<u64>,
    /// The `score_order` of each column, for a [`ColumnAccumulator`](crate::ColumnAccumulator).
    pub score_orders: Option<&'a [Option<u64>]>,
    /// The names of the score columns. Accumulators of several columns match them to the names of
    /// the first batch that had any, so later batches may have their columns in another order.
    pub column_names: Option<&'a [Label]>,
}

impl Accumulator {
    /// Adds a batch. It may be empty or hold one class, and its types may differ from earlier
    /// batches'.
    ///
    /// # Errors
    ///
    /// For scores or weights that are not finite, a negative weight, a third label, labels such as
    /// {1, 2} while the positive one is unstated, or lengths that differ. Nothing is then changed.
    pub fn update<'a>(
        &mut self,
        y_true: impl Into<Array<'a>>,
        y_score: impl Into<Array<'a>>,
        batch: &Batch<'a>,
    ) -> Result<()> {
        let inputs = Inputs::new(y_true, y_score, batch.sample_weight);
        let mask = Mask::over(batch.mask, &inputs, &[])?;
        let inputs = mask.apply(inputs);
        inputs.same_rows()?;
        self.add(self.check_and_stage(&inputs, batch.label_names, batch.score_order, 1)?)
    }

    /// Whether adding these scores, however few, may read all the earlier ones.
    #[cfg(feature = "python")]
    pub(crate) fn is_pooling_due(&self, y_score: &Array) -> bool {
        self.find_store(self.header.domain_of(y_score)).is_ok_and(|at| {
            let budget = self.header.budget(1);
            super::any_store::with_store!(&self.stores[at], store => store.is_pooling_due(budget))
        })
    }

    /// Checks one of a batch's `width` columns, and reads it as an addition to this accumulator.
    /// `names` and `score_order` are the `label_names` and `score_order` of [`Batch`].
    pub(super) fn check_and_stage(
        &self,
        inputs: &Inputs,
        names: Option<&[Label]>,
        score_order: Option<u64>,
        width: usize,
    ) -> Result<Addition<'static>> {
        if inputs.labels.rows() == 0 {
            return Addition::new(self, &self.header.emptied(), &[]);
        }
        let positive = match (names, self.pos_label()) {
            (Some(names), label) => {
                names.iter().position(|name| name == label).map(|code| Number::Int(code as i128))
            }
            (None, Label::Number(number)) => Some(*number),
            (None, Label::Text(_)) => None,
        };
        // No label equals NaN, which suits a batch that cannot hold the positive one.
        let positive = positive.unwrap_or(Number::Float(f64::NAN));
        checked(|scrutiny| {
            let pair = inputs.open_binary(scrutiny)?;
            pair.require(positive)?;
            let problem =
                Binary::for_part(inputs, Positives::of(inputs.labels, pair, positive), scrutiny)?;
            problem.weights.iter().try_for_each(Weights::not_negative)?;

            let has_positive = pair.low == positive || pair.high == positive;
            let negative = [pair.low, pair.high].into_iter().find(|&label| label != positive);
            let negative = negative.map(|code| name_of(code, names)).transpose()?;
            let header = self.header.of_batch(&problem, has_positive, negative, score_order);
            self.stage(&problem, &header, width)
        })
    }
}

/// Gives the label that an element of `y_true` stands for: its entry in `names`, or else itself.
pub(super) fn name_of(code: Number, names: Option<&[Label]>) -> Result<Label> {
    let Some(names) = names else { return Ok(code.into()) };
    let name = code.to_int().and_then(|code| names.get(usize::try_from(code).ok()?));
    name.cloned().ok_or_else(|| Error::Invalid(format!("The label code {code} has no name.")))
}
