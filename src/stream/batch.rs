//! Checking one batch and adding it to an accumulator.

use std::ops::Range;

use super::MAX_ROWS_IN_PLACE;
use super::accumulator::Accumulator;
use super::any_store::{AnyStore, with_store};
use super::header::Header;
use super::rounding::Rounding;
use super::side::{Budget, Side};
use super::store::Store;
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::label::Label;
use crate::base::number::Number;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::Positives;
use crate::input::mask::Mask;
use crate::input::scrutiny::{Scrutiny, checked};
use crate::input::weights::Weights;
use crate::kernel::key::{Bounds, Domain, Key};
use crate::kernel::layout::by_class::append_by_class;
use crate::kernel::rows::{BLOCK, Rows, for_blocks};

/// Rows added between two chances to pool, so that one huge batch takes no more memory than many.
const ROWS_PER_STRETCH: usize = 1 << 15;

/// What may come with a batch's labels and scores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch<'a> {
    /// One weight per row, none negative. Rows of a batch without weights weigh 1.
    pub sample_weight: Option<Array<'a>>,
    /// One boolean per row. A row where it is false is never looked at.
    pub mask: Option<Array<'a>>,
    /// If the labels are codes, what they stand for: code `i` is `label_names[i]`.
    pub label_names: Option<&'a [Label]>,
    /// If the scores are positions in an order of categories, a number that tells that order from
    /// others. Batches that differ in it are refused, since their positions do not compare.
    pub score_order: Option<u64>,
    /// For a [`ColumnAccumulator`](crate::ColumnAccumulator), the `score_order` of each column.
    pub score_orders: Option<&'a [Option<u64>]>,
    /// The names of the score columns. A `ColumnAccumulator` matches batches by them, and a
    /// `MultiClassAccumulator` refuses them in a new order.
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
        if inputs.labels.rows() == 0 {
            return Ok(());
        }
        checked(|scrutiny| {
            let (header, rows) = self.open(&inputs, batch.label_names, scrutiny)?;
            self.add(Header { score_order: batch.score_order, ..header }, &rows)
        })
    }

    /// Whether adding these scores, however few, may read all the earlier ones.
    #[cfg(feature = "python")]
    pub(crate) fn is_pooling_due(&self, y_score: &Array) -> bool {
        self.stores
            .get(&self.domain_of(y_score))
            .is_some_and(|store| store.is_pooling_due(self.budget()))
    }

    pub(super) fn domain_of(&self, y_score: &Array) -> Domain {
        self.header.rounding.map_or(Domain::of(y_score.dtype()), |_| Rounding::DOMAIN)
    }

    /// `header` is that of the batch alone.
    fn add(&mut self, header: Header, rows: &Rounded) -> Result<()> {
        let domain = self.domain_of(rows.scores());
        let is_due = |store: &AnyStore| store.is_pooling_due(self.budget());
        if rows.scores().len() <= MAX_ROWS_IN_PLACE
            && self.stores.get(&domain).is_some_and(|store| !is_due(store))
        {
            return self.begin_adding(&header, rows).map(|pending| self.keep(pending));
        }
        self.header.merged(&header)?;
        // Pooling cannot be undone, so the rows wait apart until all have passed.
        let mut store = AnyStore::new(domain);
        with_store!(&mut store, store => fill(store, rows))?;
        self.absorb(Self::with_store(header, domain, store))
    }

    /// Checks a batch, and gives its header and its rows.
    pub(super) fn open<'a>(
        &self,
        inputs: &Inputs<'a>,
        names: Option<&[Label]>,
        scrutiny: Scrutiny,
    ) -> Result<(Header, Rounded<'a>)> {
        let positive = match (names, self.pos_label()) {
            (Some(names), label) => {
                names.iter().position(|name| name == label).map(|code| Number::Int(code as i128))
            }
            (None, Label::Number(number)) => Some(*number),
            (None, Label::Text(_)) => None,
        };
        // No label equals NaN, which suits a batch that cannot hold the positive one.
        let positive = positive.unwrap_or(Number::Float(f64::NAN));
        let pair = inputs.open_binary(scrutiny)?;
        pair.require(positive)?;
        let problem =
            Binary::for_part(inputs, Positives::of(inputs.labels, pair, positive), scrutiny)?;
        problem.weights.iter().try_for_each(Weights::not_negative)?;

        let negative = [pair.low, pair.high].into_iter().find(|&label| label != positive);
        let negative = negative.map(|code| name_of(code, names)).transpose()?;
        let header =
            self.header.of_batch(&problem, pair.low == positive || pair.high == positive, negative);
        Ok((header, Rounded::new(problem, &self.header)))
    }
}

/// The label that an element of `y_true` stands for.
pub(super) fn name_of(code: Number, names: Option<&[Label]>) -> Result<Label> {
    let Some(names) = names else { return Ok(code.into()) };
    let name = code.to_int().and_then(|code| names.get(usize::try_from(code).ok()?));
    name.cloned().ok_or_else(|| Error::Invalid(format!("The label code {code} has no name.")))
}

fn fill<K: Key>(store: &mut Store<K>, rows: &Rounded) -> Result<()> {
    let (len, scale) = (rows.problem.scores().len(), rows.problem.weight_scale());
    let budget = Budget { scale, rows: 0, columns: 1, is_rounded: rows.rounding.is_some() };
    for start in (0..len).step_by(ROWS_PER_STRETCH) {
        store.pool_if_due(Budget { rows: start, ..budget })?;
        let end = len.min(start + ROWS_PER_STRETCH);
        append(&mut store.sides, rows, start..end)?;
        store.pool_latest(Budget { rows: end, ..budget });
    }
    Ok(())
}

pub(super) fn append<K: Key>(
    sides: &mut [Side<K>; 2],
    rows: &Rounded,
    range: Range<usize>,
) -> Result<()> {
    let Some(all_weights) = rows.problem.weights else {
        return append_by_class(rows, range, sides.each_mut().map(|side| &mut side.singles));
    };
    let (mut keys, mut classes, mut weights) = ([K::default(); BLOCK], [0; BLOCK], [0.0; BLOCK]);
    let mut parts = [([K::default(); BLOCK], [0.0; BLOCK]); 2];
    for_blocks(range, |start, len| {
        rows.keys(Pick::From(start), &mut keys[..len])?;
        rows.problem.positives.mark(Pick::From(start), &mut classes[..len])?;
        all_weights.read(Pick::From(start), &mut weights[..len]);
        // To avoid a branch, each row is written to both classes. Only its own then moves on to
        // the next place, and not even that if the row weighs nothing.
        let mut sizes = [0; 2];
        for ((&key, &class), &weight) in keys[..len].iter().zip(&classes).zip(&weights) {
            for (own, ((keys, weights), size)) in (0..).zip(parts.iter_mut().zip(&mut sizes)) {
                (keys[*size % BLOCK], weights[*size % BLOCK]) = (key, weight);
                *size += usize::from((class == own) & (weight > 0.0));
            }
        }
        for ((side, (keys, weights)), size) in sides.iter_mut().zip(&parts).zip(sizes) {
            buffer::extend(&mut side.pooled, &keys[..size])?;
            buffer::extend(&mut side.weights, &weights[..size])?;
        }
        Ok(())
    })
}

/// A batch's rows, with the keys that the accumulator stores.
pub(super) struct Rounded<'a> {
    problem: Binary<'a>,
    rounding: Option<Rounding>,
}

impl<'a> Rounded<'a> {
    pub(super) fn new(problem: Binary<'a>, header: &Header) -> Self {
        Self { problem, rounding: header.rounding }
    }

    pub(super) fn scores(&self) -> &Array<'a> {
        self.problem.scores()
    }
}

impl<K: Key> Rows<K> for Rounded<'_> {
    fn len(&self) -> usize {
        self.problem.scores().len()
    }

    fn bounds(&self) -> Bounds<K> {
        (K::MIN, K::MAX)
    }

    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()> {
        match self.rounding {
            Some(rounding) => rounding.read(self.problem.scores(), pick, out),
            None => self.problem.keys(pick, out),
        }
    }

    fn classes(&self, pick: Pick, out: &mut [u8]) -> Result<()> {
        self.problem.positives.mark(pick, out)
    }

    fn sources(&self) -> [Option<Array<'_>>; 3] {
        Rows::<K>::sources(&self.problem)
    }
}
