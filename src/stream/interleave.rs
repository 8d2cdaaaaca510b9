//! Sums the tally of a store's pooled entries and the tally of its singles.
//!
//! The first is short, and is *held* in memory. The second may have a step for every row, so it is only
//! seen *passing*, a stretch at a time. The sum is handed on in stretches too, and takes no memory.

use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::checkpoint;
use crate::base::scale::WeightScale;
use crate::curve::points::Points;
use crate::kernel::{Key, TallySteps};

/// The sum is handed on this many steps at a time, which is few enough to stay in the cache.
const STRETCH: usize = 4096;

/// Merges a held and a passing tally, both in descending order of key.
pub(super) struct Interleaver<K> {
    held: Points,
    /// The last row of `held` that has gone into the sum.
    row: usize,
    /// The scale of the weights in `held` and in the sum. The passing tally is unweighted, so its counts
    /// are converted to this scale.
    scale: WeightScale,
    /// The passing tally's true and false positives so far.
    passed: [f64; 2],
    // Room for one stretch of the sum.
    keys: Vec<K>,
    tp: Vec<f64>,
    fp: Vec<f64>,
}

impl<K: Key> Interleaver<K> {
    pub(super) fn new(held: Points, scale: WeightScale) -> Result<Self> {
        let (keys, totals) =
            (buffer::filled(STRETCH, K::default())?, || buffer::filled(STRETCH + 1, 0.0));
        Ok(Self { held, row: 0, scale, passed: [0.0; 2], keys, tp: totals()?, fp: totals()? })
    }

    /// Takes the next `steps` of the passing tally, and gives `visit` the sum down to their last key.
    pub(super) fn add(
        &mut self,
        steps: TallySteps<K>,
        visit: impl FnMut(TallySteps<K>) -> Result<()>,
    ) -> Result<()> {
        let Some(&last) = steps.keys.last() else { return Ok(()) };
        self.passed = [steps.tp, steps.fp].map(|totals| totals[steps.keys.len()]);
        self.sum(steps, self.held.keys[1..].partition_point(|&key| key >= last.into()), visit)
    }

    /// Gives `visit` the rest of the sum: the held keys that lie below every passing one.
    pub(super) fn finish(mut self, visit: impl FnMut(TallySteps<K>) -> Result<()>) -> Result<()> {
        let [tp, fp] = self.passed;
        self.sum(TallySteps { keys: &[], tp: &[tp], fp: &[fp] }, self.held.len() - 1, visit)
    }

    /// Merges `steps` with the held tally up to row `last_row`, and gives `visit` the result.
    fn sum(
        &mut self,
        steps: TallySteps<K>,
        last_row: usize,
        mut visit: impl FnMut(TallySteps<K>) -> Result<()>,
    ) -> Result<()> {
        let (held, row_weight) = (&self.held, self.scale.one_row());
        let (keys, tp, fp) = (&mut self.keys[..], &mut self.tp[..], &mut self.fp[..]);
        let (held_keys, mut step, mut row) = (&held.keys[1..=last_row], 0, self.row);
        while step < steps.keys.len() || row < last_row {
            checkpoint()?;
            let mut len = 0;
            loop {
                tp[len] = steps.tp[step] * row_weight + held.tp[row];
                fp[len] = steps.fp[step] * row_weight + held.fp[row];
                // `None` is less than any key, so a list that has ended never leads.
                let passing = steps.keys.get(step).copied();
                let waiting = held_keys.get(row).map(|&key| K::truncate(key));
                let Some(key) = passing.max(waiting).filter(|_| len < STRETCH) else { break };
                step += usize::from(passing == Some(key));
                row += usize::from(waiting == Some(key));
                keys[len] = key;
                len += 1;
            }
            visit(TallySteps { keys: &keys[..len], tp: &tp[..=len], fp: &fp[..=len] })?;
        }
        self.row = row;
        Ok(())
    }
}
