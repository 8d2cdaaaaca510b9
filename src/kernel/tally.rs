//! Tally: the distinct keys, descending, with the weight of each class at or above each.
//!
//! Weights are added one row at a time, in order of key and then of input. That makes the sums
//! the same at any thread count, and bit for bit those of scikit-learn.

use super::key::Key;
use super::ranking::{Ranking, Run};
use super::rows::Rows;
use crate::buffer;
use crate::error::Result;

/// A stretch of a tally. `tp` and `fp` are one longer than `keys`: they start with the totals
/// before the stretch.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a, K> {
    pub(crate) keys: &'a [K],
    pub(crate) tp: &'a [f64],
    pub(crate) fp: &'a [f64],
}

/// Buffers that one tally leaves for the next.
#[derive(Default)]
pub(crate) struct Tallier<K> {
    run: Run<K>,
    walk: Walk<K>,
}

impl<K: Key> Tallier<K> {
    /// Passes the whole tally to `visit`, a stretch at a time. If `is_weighted`, payloads are the
    /// bits of `f64` weights, and a key whose rows all weigh zero is left out.
    pub(crate) fn tally(
        &mut self,
        rows: &dyn Rows<K>,
        is_weighted: bool,
        threads: usize,
        mut visit: impl FnMut(Steps<K>) -> Result<()>,
    ) -> Result<()> {
        self.walk.totals = (0.0, 0.0);
        let ranking = Ranking::new(rows, is_weighted, threads)?;
        ranking.for_each(threads, &mut self.run, |run| visit(self.walk.along(run, is_weighted)?))
    }
}

#[derive(Default)]
pub(crate) struct Walk<K> {
    keys: Vec<K>,
    tp: Vec<f64>,
    fp: Vec<f64>,
    totals: (f64, f64),
}

impl<K: Key> Walk<K> {
    /// The steps of the next run.
    pub(crate) fn along(&mut self, run: &Run<K>, is_weighted: bool) -> Result<Steps<'_, K>> {
        let (sorted, origins) = run.sorted();
        let room = sorted.len() + 1;
        let keys = buffer::scratch(&mut self.keys, room)?;
        let tps = buffer::scratch(&mut self.tp, room + 1)?;
        let fps = buffer::scratch(&mut self.fp, room + 1)?;
        let (mut tp, mut fp) = self.totals;
        (tps[0], fps[0]) = (tp, fp);
        let (step_tps, step_fps) = (&mut tps[1..][..room], &mut fps[1..][..room]);

        // Each row writes the open step, and the last row of a key closes it.
        let mut steps = 0;
        let is_last = |i: usize| sorted.get(i + 1) != Some(&sorted[i]);
        if let Some((key, [negatives, positives])) = run.counted {
            (keys[0], step_tps[0], step_fps[0]) = (key, tp + positives as f64, fp + negatives as f64);
            steps = 1;
        } else if is_weighted {
            let mut has_weight = false;
            for (i, (&key, &origin)) in sorted.iter().zip(origins).enumerate() {
                let weight = run.payload(origin);
                let if_positive = weight & u64::from(run.is_positive(origin)).wrapping_neg();
                tp += f64::from_bits(if_positive);
                fp += f64::from_bits(weight ^ if_positive);
                (keys[steps], step_tps[steps], step_fps[steps]) = (!key, tp, fp);
                has_weight |= weight << 1 != 0;
                steps += usize::from(is_last(i) & has_weight);
                has_weight &= !is_last(i);
            }
        } else {
            let (mut positives, mut all) = (tp as i64, (tp + fp) as i64);
            for (i, (&key, &origin)) in sorted.iter().zip(origins).enumerate() {
                positives += i64::from(run.is_positive(origin));
                all += 1;
                (keys[steps], step_tps[steps], step_fps[steps]) =
                    (!key, positives as f64, (all - positives) as f64);
                steps += usize::from(is_last(i));
            }
        }
        self.totals = (tps[steps], fps[steps]);
        Ok(Steps { keys: &keys[..steps], tp: &tps[..=steps], fp: &fps[..=steps] })
    }
}
