//! Checking one batch and adding it to an accumulator.

use std::ops::Range;

use super::side::{Ledger, Side};
use super::store::{Store, with_store};
use super::{Accumulator, AnyStore, F64_MANTISSA_BITS, Label, MAX_ROWS_IN_PLACE, Seen};
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::input::binary::Binary;
use crate::input::values::read_floats;
use crate::input::weights::Weights;
use crate::input::{Inputs, Scrutiny, checked, shape};
use crate::kernel::key::{Bounds, Domain, Key, read_keys};
use crate::kernel::layout::split::split_by_class;
use crate::kernel::rows::{BLOCK, Rows, for_blocks};

/// Rows added between two chances to pool, so that one huge batch takes no more memory than many.
const ROWS_PER_STRETCH: usize = 1 << 15;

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
        checked(|scrutiny| {
            let (header, rows) = self.open(&inputs, batch.label_names, scrutiny)?;
            self.add(header, &rows)
        })
    }

    /// Whether adding these scores, however few, may read all the earlier ones.
    #[cfg(feature = "python")]
    pub(crate) fn is_review_due(&self, y_score: &Array) -> bool {
        self.stores.get(&self.domain_of(y_score)).is_some_and(AnyStore::is_review_due)
    }

    fn domain_of(&self, y_score: &Array) -> Domain {
        self.mantissa_bits.map_or(Domain::of(y_score.dtype()), |_| Domain::F64)
    }

    fn add(&mut self, mut header: Self, rows: &Rounded) -> Result<()> {
        self.check_merge(&header)?;
        let (domain, len) = (self.domain_of(&rows.problem.scores), rows.problem.scores.len());
        let fits = len <= MAX_ROWS_IN_PLACE && self.scale() == header.scale();
        if let Some(store) =
            self.stores.get_mut(&domain).filter(|store| fits && !store.is_review_due())
        {
            with_store!(store, store => append_or_undo(&mut store.sides, rows))?;
            self.note_rows_of(&header);
            return Ok(());
        }
        // Pooling cannot be undone, so the rows wait apart until all have passed.
        let store = header.stores.entry(domain).or_insert(AnyStore::new(domain));
        with_store!(store, store => fill(store, rows))?;
        self.absorb(header)
    }

    /// An accumulator that knows all about a batch but holds no rows yet, and those rows.
    fn open<'a>(
        &self,
        inputs: &Inputs<'a>,
        names: Option<&[Label]>,
        scrutiny: Scrutiny,
    ) -> Result<(Self, Rounded<'a>)> {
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
        let header = Self {
            seen: Seen { positive: pair.low == positive || pair.high == positive, negative },
            rows: inputs.scores.len() as u64,
            weight_scale: weights.map(|weights| weights.scale()),
            ..self.empty_like()
        };
        let dropped_bits = self.mantissa_bits.map(|bits| F64_MANTISSA_BITS - bits);
        Ok((header, Rounded { problem, dropped_bits }))
    }
}

fn fill<K: Key>(store: &mut Store<K>, rows: &Rounded) -> Result<()> {
    let (len, unit) = (rows.problem.scores.len(), rows.problem.weight_scale());
    for start in (0..len).step_by(ROWS_PER_STRETCH) {
        store.review(Ledger { unit, rows: start })?;
        let end = len.min(start + ROWS_PER_STRETCH);
        append(&mut store.sides, rows, start..end)?;
        store.settle(Ledger { unit, rows: end });
    }
    Ok(())
}

fn append_or_undo<K: Key>(sides: &mut [Side<K>; 2], rows: &Rounded) -> Result<()> {
    let before = sides.each_ref().map(Side::mark);
    append(sides, rows, 0..rows.problem.scores.len()).inspect_err(|_| {
        sides.iter_mut().zip(before).for_each(|(side, mark)| side.rewind(mark));
    })
}

fn append<K: Key>(sides: &mut [Side<K>; 2], rows: &Rounded, range: Range<usize>) -> Result<()> {
    let Some(all_weights) = rows.problem.weights else {
        return split_by_class(rows, range, sides.each_mut().map(|side| &mut side.singles));
    };
    let (mut keys, mut classes, mut weights) = ([K::default(); BLOCK], [0; BLOCK], [0.0; BLOCK]);
    let mut parts = [([K::default(); BLOCK], [0.0; BLOCK]); 2];
    for_blocks(range, |start, len| {
        rows.keys(Pick::From(start), &mut keys[..len])?;
        rows.problem.positives.mark(start, &mut classes[..len])?;
        all_weights.read(Pick::From(start), &mut weights[..len]);
        // Each row is written to both classes, and stays in its own unless it weighs nothing.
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

    fn sources(&self) -> [Option<Array<'_>>; 3] {
        Rows::<K>::sources(&self.problem)
    }
}
