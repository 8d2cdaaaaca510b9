//! Checking one batch and adding it to an accumulator.

use super::store::{Store, with_store};
use super::{Accumulator, AnyStore, F64_MANTISSA_BITS, Label, Seen};
use crate::error::{Error, Result};
use crate::input::binary::Binary;
use crate::input::values::read_floats;
use crate::input::weights::Weights;
use crate::input::{Inputs, Scrutiny, checked, shape};
use crate::kernel::key::{Bounds, Domain, Key, read_keys};
use crate::kernel::rows::{BLOCK, Rows, for_blocks};
use crate::kernel::split::split_by_class;
use crate::number::Number;
use crate::view::{Array, Pick};

/// Rows added between two chances to pool, so that one huge batch takes no more memory than many.
const ROWS_PER_STRETCH: usize = 1 << 16;

/// What may come with a batch's labels and scores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch<'a> {
    /// One weight per row, none negative. Rows of a batch without weights weigh 1.
    pub sample_weight: Option<Array<'a>>,
    /// If the labels are codes, what they stand for: code `i` is `label_names[i]`.
    pub label_names: Option<&'a [Label]>,
}

impl Accumulator {
    /// Adds a batch. It may be empty or hold one class, and its types may differ from earlier
    /// batches'.
    ///
    /// # Errors
    ///
    /// For scores or weights that are not finite, a negative weight, a third label, or lengths
    /// that differ. Nothing is then changed.
    pub fn update<'a>(
        &mut self,
        y_true: impl Into<Array<'a>>,
        y_score: impl Into<Array<'a>>,
        batch: &Batch<'a>,
    ) -> Result<()> {
        let inputs = Inputs::new(y_true, y_score, batch.sample_weight);
        inputs.same_rows()?;
        if inputs.labels.rows() == 0 {
            return Ok(());
        }
        let staged = checked(|scrutiny| self.stage(&inputs, batch.label_names, scrutiny))?;
        self.absorb(staged)
    }

    /// An accumulator of this batch alone.
    fn stage(&self, inputs: &Inputs, names: Option<&[Label]>, scrutiny: Scrutiny) -> Result<Self> {
        let positive = match (names, &self.pos_label) {
            (Some(names), label) => {
                names.iter().position(|name| name == label).map(|code| Number::Int(code as i128))
            }
            (None, Label::Number(number)) => Some(*number),
            (None, Label::Text(_)) => None,
        };
        let positive = positive.unwrap_or(Number::Float(f64::NAN));
        let (positives, pair) = inputs.open_binary(positive, scrutiny)?;
        shape::vector(&inputs.scores)?;
        let weights = inputs.weights.map(Weights::survey).transpose()?;
        weights.iter().try_for_each(Weights::finite)?;
        let problem = Binary { positives, scores: inputs.scores, weights };
        problem.refuse_negative_weights()?;

        let name = |code: Number| match names {
            None => Ok(code.into()),
            Some(names) => {
                (code.to_int().and_then(|code| names.get(usize::try_from(code).ok()?)).cloned())
                    .ok_or_else(|| Error::Invalid(format!("The label code {code} has no name.")))
            }
        };
        let negative = [pair.low, pair.high]
            .into_iter()
            .find(|&label| label != positive)
            .map(name)
            .transpose()?;
        let mut staged = Self {
            seen: Seen { positive: pair.low == positive || pair.high == positive, negative },
            rows: inputs.scores.len() as u64,
            weight_scale: weights.map(|weights| weights.scale()),
            ..self.empty_like()
        };
        let domain = self.mantissa_bits.map_or(problem.domain(), |_| Domain::F64);
        let rows = Rounded {
            problem,
            dropped_bits: self.mantissa_bits.map(|bits| F64_MANTISSA_BITS - bits),
        };
        let store = staged.stores.entry(domain).or_insert(AnyStore::new(domain));
        with_store!(store, store => fill(store, &rows))?;
        Ok(staged)
    }
}

fn fill<K: Key>(store: &mut Store<K>, rows: &Rounded) -> Result<()> {
    let len = rows.problem.scores.len();
    for start in (0..len).step_by(ROWS_PER_STRETCH) {
        let stretch = start..len.min(start + ROWS_PER_STRETCH);
        store.review(rows.problem.weight_scale())?;
        let Some(all_weights) = rows.problem.weights else {
            split_by_class(rows, stretch, store.sides.each_mut().map(|side| &mut side.singles))?;
            continue;
        };
        let (mut keys, mut classes, mut weights) =
            ([K::default(); BLOCK], [0; BLOCK], [0.0; BLOCK]);
        for_blocks(stretch, |start, len| {
            rows.keys(Pick::From(start), &mut keys[..len])?;
            rows.problem.positives.mark(start, &mut classes[..len])?;
            all_weights.read(Pick::From(start), &mut weights[..len]);
            let weighty = (0..len).filter(|&row| weights[row] > 0.0);
            weighty.into_iter().try_for_each(|row| {
                store.sides[usize::from(classes[row])].push_pooled(keys[row], weights[row])
            })
        })?;
    }
    Ok(())
}

/// Rows whose scores are, if `dropped_bits` is set, read as `f64` and rounded down. Rounding by
/// value treats every score type alike.
struct Rounded<'a> {
    problem: Binary<'a>,
    dropped_bits: Option<u32>,
}

impl<K: Key> Rows<K> for Rounded<'_> {
    fn len(&self) -> usize {
        self.problem.scores.len()
    }

    fn bounds(&self) -> Bounds<K> {
        (K::MIN, K::MAX)
    }

    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()> {
        let Some(dropped_bits) = self.dropped_bits else { return self.problem.keys(pick, out) };
        let floats = &mut [0.0; BLOCK][..out.len()];
        read_floats(&self.problem.scores, pick, floats);
        read_keys(&Array::from(&*floats), Pick::From(0), out)?;
        let kept = K::truncate(-1 << dropped_bits);
        // The lowest scores round up instead, since there is no finite value below them.
        let lowest = K::truncate(-(f64::MAX.to_bits().cast_signed() & kept.into()));
        out.iter_mut().for_each(|key| *key = K::truncate((*key).into() & kept.into()).max(lowest));
        Ok(())
    }

    fn classes(&self, start: usize, out: &mut [u8]) -> Result<()> {
        self.problem.positives.mark(start, out)
    }
}
