//! Adds a tally that is in memory to one that streams past, so that the sum need not be in memory.

use crate::buffer;
use crate::curve::points::Points;
use crate::error::Result;
use crate::kernel::key::Key;
use crate::kernel::tally::Steps;

pub(super) struct Weave<K> {
    held: Points,
    /// The last row of `held` that has been passed on.
    row: usize,
    /// What the passing counts are multiplied by.
    unit: f64,
    /// The passing tally's true and false positives so far.
    passed: [f64; 2],
    keys: Vec<K>,
    tp: Vec<f64>,
    fp: Vec<f64>,
}

impl<K: Key> Weave<K> {
    pub(super) fn new(held: Points, unit: f64) -> Self {
        Self { held, row: 0, unit, passed: [0.0; 2], keys: vec![], tp: vec![], fp: vec![] }
    }

    /// The sum of both tallies, down to the last key of `steps`.
    pub(super) fn with(&mut self, steps: Steps<K>) -> Result<Steps<'_, K>> {
        let ahead = &self.held.keys[self.row + 1..];
        let due =
            steps.keys.last().map_or(0, |&last| ahead.partition_point(|&key| key >= last.into()));
        self.passed = [steps.tp, steps.fp].map(|totals| totals[steps.keys.len()]);
        self.sum(steps, due)
    }

    /// The rows of the held tally that lie below all that passed.
    pub(super) fn rest(&mut self) -> Result<Steps<'_, K>> {
        let [tp, fp] = self.passed;
        self.sum(Steps { keys: &[], tp: &[tp], fp: &[fp] }, self.held.len() - 1 - self.row)
    }

    /// Merges `steps` with the next `due` rows of the held tally.
    fn sum(&mut self, steps: Steps<K>, due: usize) -> Result<Steps<'_, K>> {
        let (rows, unit) = (self.row..self.row + due + 1, self.unit);
        let held_keys = &self.held.keys[rows.clone()][1..];
        let (held_tp, held_fp) = (&self.held.tp[rows.clone()], &self.held.fp[rows]);
        let most = steps.keys.len() + due;
        let keys = buffer::scratch(&mut self.keys, most)?;
        let (tp, fp) =
            (buffer::scratch(&mut self.tp, most + 1)?, buffer::scratch(&mut self.fp, most + 1)?);
        let (mut step, mut row, mut len) = (0, 0, 0);
        loop {
            tp[len] = steps.tp[step] * unit + held_tp[row];
            fp[len] = steps.fp[step] * unit + held_fp[row];
            // `None` is less than any key, so a list that has ended never leads.
            let passing = steps.keys.get(step).copied();
            let held = held_keys.get(row).map(|&key| K::truncate(key));
            let Some(key) = passing.max(held) else { break };
            step += usize::from(passing == Some(key));
            row += usize::from(held == Some(key));
            keys[len] = key;
            len += 1;
        }
        self.row += due;
        Ok(Steps { keys: &keys[..len], tp: &tp[..=len], fp: &fp[..=len] })
    }
}
