//! The AUC of more data than one call holds.

mod batch;
mod format;
mod merged;
mod side;
mod store;
pub(crate) mod summary;
#[cfg(test)]
mod tests;
mod weave;

use std::collections::BTreeMap;
use std::fmt;

use self::side::Ledger;
use self::store::{AnyStore, with_store};
use self::summary::Summary;
use crate::base::answer::Answer;
use crate::base::error::{Error, Result, ensure};
use crate::base::number::Number;
use crate::curve::roc::Roc;
use crate::kernel::key::Domain;

pub use self::batch::Batch;

/// Counts are held as `f64`, which is exact up to here.
const MAX_ROWS: u64 = 1 << 53;
/// A batch that goes straight into the state stays unpooled until its last row has been checked.
pub(crate) const MAX_ROWS_IN_PLACE: usize = 1 << 20;
const F64_MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// A label as an [`Accumulator`] remembers it from batch to batch.
#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    /// A number or a boolean.
    Number(Number),
    /// A string. See [`Batch::label_names`].
    Text(String),
}

impl<T: Into<Number>> From<T> for Label {
    fn from(value: T) -> Self {
        Self::Number(value.into())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => write!(f, "'{text}'"),
        }
    }
}

/// Collects rows batch by batch, and merges with others. However the rows were batched or
/// merged, the AUC is that of [`score`](crate::score): bit for bit without weights, and with them up
/// to the rounding of their sums.
///
/// ```
/// use rocauc::{Accumulator, Batch};
///
/// let mut first = Accumulator::default();
/// first.update(&[0, 0], &[0.1, 0.4], &Batch::default())?;
/// let mut second = Accumulator::default();
/// second.update(&[true, true], &[0.35_f32, 0.8], &Batch::default())?;
///
/// first.merge(&Accumulator::from_bytes(&second.to_bytes()?)?)?;
/// assert_eq!(first.score()?.value, 0.75);
/// # Ok::<(), rocauc::Error>(())
/// ```
#[derive(Debug)]
pub struct Accumulator {
    pos_label: Label,
    mantissa_bits: Option<u32>,
    seen: Seen,
    rows: u64,
    /// What weights have been multiplied by. `None` until a batch brings weights.
    weight_scale: Option<f64>,
    /// Scores of different types stay apart until a result is asked for.
    stores: BTreeMap<Domain, AnyStore>,
}

/// The labels so far.
#[derive(Clone, Debug, Default)]
struct Seen {
    positive: bool,
    negative: Option<Label>,
}

impl Default for Accumulator {
    /// An exact one, with 1 as the positive label.
    fn default() -> Self {
        let (seen, stores) = (Seen::default(), BTreeMap::new());
        Self { pos_label: 1.into(), mantissa_bits: None, seen, rows: 0, weight_scale: None, stores }
    }
}

impl Accumulator {
    /// With `mantissa_bits`, each score is rounded down to that many bits of mantissa. Memory then
    /// stops growing with the rows, and [`bounds`](Self::bounds) tells what the rounding can cost.
    ///
    /// # Errors
    ///
    /// If `mantissa_bits` is above 52, or `pos_label` is NaN.
    pub fn new(pos_label: impl Into<Label>, mantissa_bits: Option<u32>) -> Result<Self> {
        let pos_label = pos_label.into();
        ensure!(
            mantissa_bits.is_none_or(|bits| bits <= F64_MANTISSA_BITS),
            "mantissa_bits must be from 0 to 52."
        );
        ensure!(pos_label.eq(&pos_label), "pos_label must be a number or a string.");
        Ok(Self { pos_label, mantissa_bits, ..Self::default() })
    }

    /// An empty one with the same settings.
    pub fn empty_like(&self) -> Self {
        Self {
            pos_label: self.pos_label.clone(),
            mantissa_bits: self.mantissa_bits,
            ..Self::default()
        }
    }

    /// The label that counts as positive.
    pub fn pos_label(&self) -> &Label {
        &self.pos_label
    }

    /// The bits of mantissa that are kept, or `None` for all.
    pub fn mantissa_bits(&self) -> Option<u32> {
        self.mantissa_bits
    }

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The bytes of memory that the state holds.
    pub fn memory(&self) -> usize {
        self.stores.values().map(|store| with_store!(store, store => store.memory())).sum()
    }

    /// Adds the rows of `other`.
    ///
    /// # Errors
    ///
    /// If the settings differ, or the two hold three labels between them. Nothing is then changed.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.check_merge(other)?;

        // Whatever can fail comes first, and changes only how the rows are held.
        let (our_scale, their_scale, ledger) = (self.scale(), other.scale(), self.ledger());
        for (&domain, theirs) in &other.stores {
            self.stores
                .entry(domain)
                .or_insert_with(|| AnyStore::new(domain))
                .make_room_for(theirs, ledger)?;
        }
        let scale = our_scale.min(their_scale);
        for (domain, ours) in &mut self.stores {
            with_store!(ours, ours => ours.rescale(scale / our_scale));
            other.stores.get(domain).inspect(|theirs| ours.append(theirs, scale / their_scale));
        }
        self.note_rows_of(other);
        Ok(())
    }

    /// Finishes adding the rows of `other`, once they are in the stores.
    fn note_rows_of(&mut self, other: &Self) {
        let scale = self.scale().min(other.scale());
        self.weight_scale = self.weight_scale.or(other.weight_scale).map(|_| scale);
        self.seen.positive |= other.seen.positive;
        self.seen.negative = self.seen.negative.take().or_else(|| other.seen.negative.clone());
        self.rows += other.rows;
        let ledger = self.ledger();
        self.stores
            .values_mut()
            .for_each(|store| with_store!(store, store => store.settle(ledger)));
    }

    /// As [`merge`](Self::merge), without a copy if this one is still empty.
    ///
    /// # Errors
    ///
    /// As `merge`.
    pub fn absorb(&mut self, mut other: Self) -> Result<()> {
        if self.rows > 0 {
            return self.merge(&other);
        }
        self.check_merge(&other)?;
        other.merge(self).map(|()| *self = other)
    }

    fn check_merge(&self, other: &Self) -> Result<()> {
        let pos_label = &self.pos_label;
        ensure!(
            *pos_label == other.pos_label,
            "Cannot merge pos_label={pos_label} with pos_label={}.",
            other.pos_label
        );
        ensure!(
            self.mantissa_bits == other.mantissa_bits,
            "Cannot merge accumulators that differ in mantissa_bits."
        );
        if let (Some(ours), Some(theirs)) = (&self.seen.negative, &other.seen.negative)
            && ours != theirs
        {
            ensure!(
                self.seen.positive || other.seen.positive,
                "pos_label={pos_label} is not a valid label. It should be one of [{ours} {theirs}]"
            );
            return Err(Error::Invalid(format!(
                "There are more than two labels: {ours} and {theirs}, besides pos_label={pos_label}."
            )));
        }
        ensure!(self.rows + other.rows <= MAX_ROWS, "An accumulator holds at most 2^53 rows.");
        Ok(())
    }

    /// The AUC so far: NaN, with a warning, until both classes have come. Under `mantissa_bits`
    /// it is that of the rounded scores.
    ///
    /// # Errors
    ///
    /// If both labels have come and every weight is zero.
    pub fn score(&self) -> Result<Answer<f64>> {
        Summary::auc(&[self.summary()?])
    }

    /// A low and a high value that hold the AUC of the unrounded scores. Without `mantissa_bits`
    /// both are the [`score`](Self::score).
    ///
    /// # Errors
    ///
    /// As `score`.
    pub fn bounds(&self) -> Result<Answer<(f64, f64)>> {
        let score = self.score()?;
        if self.mantissa_bits.is_none() || score.value.is_nan() {
            return Ok(score.map(|auc| (auc, auc)));
        }
        Ok(Answer::sure(self.tie_bounds(&self.points()?.0, score.value)))
    }

    /// The curve of the rows so far. Under `mantissa_bits` its thresholds are rounded scores, and
    /// the counts at each are exact.
    ///
    /// # Errors
    ///
    /// Unless both classes have come, and one 64-bit type holds all the scores exactly.
    pub fn roc(&self) -> Result<Roc> {
        let (points, domain) = self.points()?;
        ensure!(
            domain.is_some(),
            "The scores mix types so that no 64-bit type holds them all as thresholds."
        );
        Roc::of_points(points, domain.unwrap_or(Domain::F64), self.weight_scale)
    }

    /// Cuts the rows into `edges.len() + 1` accumulators by score, with equal scores pooled. Part
    /// `i` has the scores from `edges[i - 1]` up to but not including `edges[i]`.
    ///
    /// This is the first half of a distributed AUC: merge every worker's part `i`, and pass each
    /// result's [`summary`](Self::summary) to [`Summary::auc`].
    ///
    /// # Errors
    ///
    /// Unless the edges ascend.
    pub fn split(mut self, edges: &[f64]) -> Result<Vec<Self>> {
        ensure!(edges.is_sorted(), "The edges must ascend.");
        let blank = || Self {
            seen: self.seen.clone(),
            weight_scale: self.weight_scale,
            ..self.empty_like()
        };
        let mut parts: Vec<Self> = std::iter::repeat_with(blank).take(edges.len() + 1).collect();
        let scale = self.scale();
        for (&domain, store) in &mut self.stores {
            for (part, piece) in parts.iter_mut().zip(store.split(edges, scale)?) {
                part.stores.insert(domain, piece);
            }
        }
        for part in &mut parts {
            // Pooled weights no longer tell how many rows they came from, so each part claims all.
            part.rows = match part.is_empty() {
                true => 0,
                false if part.weight_scale.is_some() => self.rows,
                false => part.total_weight() as u64,
            };
        }
        Ok(parts)
    }

    fn is_empty(&self) -> bool {
        self.stores.values().all(|store| with_store!(store, store => store.entries() == 0))
    }

    fn total_weight(&self) -> f64 {
        self.stores
            .values()
            .map(|store| with_store!(store, store => store.total_weight(self.scale())))
            .sum()
    }

    fn ledger(&self) -> Ledger {
        Ledger { unit: self.scale(), rows: self.rows.try_into().unwrap_or(usize::MAX) }
    }

    /// The weight of a row that came without one.
    fn scale(&self) -> f64 {
        self.weight_scale.unwrap_or(1.0)
    }
}
