//! The rows of one score type, in two forms.
//!
//! A *single* is a bare key that stands for one unweighted row. A *pooled* entry is a key with a
//! weight. Neither list needs any order, so adding rows is an append.

use super::side::Side;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::pace;
use crate::base::scale::WeightScale;
use crate::kernel::{ByClass, Domain, Key, TallySteps};

/// The rows whose scores have one domain, as keys of type `K`.
#[derive(Clone, Debug)]
pub(super) struct Store<K> {
    pub(super) domain: Domain,
    /// The negative rows, and then the positive ones.
    pub(super) sides: [Side<K>; 2],
    /// The size in bytes at which to consider pooling again.
    pub(super) next_look_at: usize,
}

impl<K: Key> Store<K> {
    pub(super) fn new(domain: Domain) -> Self {
        Self { domain, sides: Default::default(), next_look_at: 0 }
    }

    /// The number of singles and pooled entries.
    pub(super) fn entries(&self) -> usize {
        self.sides.iter().map(|side| side.singles.len() + side.pooled.len()).sum()
    }

    pub(super) fn memory(&self) -> usize {
        self.sides.iter().map(Side::memory).sum()
    }

    /// The weight of all rows, in the `scale` that the pooled weights are stored in.
    pub(super) fn total_weight(&self, scale: WeightScale) -> f64 {
        self.sides
            .iter()
            .map(|side| scale.stored(side.singles.len() as f64) + side.weights.iter().sum::<f64>())
            .sum()
    }

    /// The singles of both classes, as rows for the kernel.
    pub(super) fn singles(&self) -> ByClass<'_, K> {
        ByClass {
            keys: self.sides.each_ref().map(|side| &side.singles[..]),
            bounds: self.domain.bounds(),
        }
    }

    /// The pooled keys of both classes, as rows for the kernel.
    pub(super) fn pooled(&self) -> ByClass<'_, K> {
        ByClass {
            keys: self.sides.each_ref().map(|side| &side.pooled[..]),
            bounds: self.domain.bounds(),
        }
    }

    /// The weights of [`pooled`](Self::pooled).
    pub(super) fn weights(&self) -> [&[f64]; 2] {
        self.sides.each_ref().map(|side| &side.weights[..])
    }

    /// Converts the pooled weights from one scale to another.
    pub(super) fn rescale(&mut self, from: WeightScale, to: WeightScale) {
        if from.one_row() != to.one_row() {
            self.sides
                .iter_mut()
                .flat_map(|side| &mut side.weights)
                .for_each(|weight| *weight = from.convert(*weight, to));
        }
    }

    /// Adds an entry for each class at each of a tally's `steps`: a single if it weighs as much as one
    /// row, and otherwise a pooled entry. The weights are converted from the scale `from` to `to`.
    pub(super) fn extend<S: Key>(
        &mut self,
        steps: TallySteps<S>,
        from: WeightScale,
        to: WeightScale,
    ) -> Result<()> {
        for (side, totals) in self.sides.iter_mut().zip([steps.fp, steps.tp]) {
            for (step, (&key, total)) in steps.keys.iter().zip(totals.windows(2)).enumerate() {
                pace(step, 1)?;
                let key = K::truncate(key.into());
                match from.convert(total[1] - total[0], to) {
                    0.0 => {}
                    weight if weight == to.one_row() => buffer::push(&mut side.singles, key)?,
                    weight => side.push_pooled(key, weight)?,
                }
            }
        }
        Ok(())
    }

    /// Makes room for the rows of `other`, so that [`append`](Self::append) allocates nothing.
    pub(super) fn reserve(&mut self, other: &Self) -> Result<()> {
        for (ours, theirs) in self.sides.iter_mut().zip(&other.sides) {
            buffer::reserve(&mut ours.singles, theirs.singles.len())?;
            buffer::reserve(&mut ours.pooled, theirs.pooled.len())?;
            buffer::reserve(&mut ours.weights, theirs.weights.len())?;
        }
        Ok(())
    }

    /// Copies in the rows of `other`, and converts their weights from the scale `from` to `to`.
    pub(super) fn append(&mut self, other: &Self, from: WeightScale, to: WeightScale) {
        for (ours, theirs) in self.sides.iter_mut().zip(&other.sides) {
            ours.singles.extend_from_slice(&theirs.singles);
            if !theirs.pooled.is_empty() {
                ours.pooled.extend_from_slice(&theirs.pooled);
                ours.weights.extend(theirs.weights.iter().map(|&weight| from.convert(weight, to)));
            }
        }
    }

    /// Frees the unused capacity of every list.
    pub(super) fn shrink(&mut self) {
        self.sides.iter_mut().for_each(|side| side.shrink(0));
    }

    /// Makes the store as it was when new, but keeps the capacity of its lists.
    pub(super) fn clear(&mut self) {
        self.sides.iter_mut().for_each(Side::clear);
        self.next_look_at = 0;
    }
}
