//! Tally: the distinct keys, descending, with the weight of each class at or above each.
//!
//! Weights are added one row at a time, in order of key and then of input. That makes the sums
//! the same at any thread count, and bit for bit those of scikit-learn.

pub(crate) mod ranking;
#[cfg(test)]
mod tests;
pub(crate) mod tie;

use self::ranking::{Part, Ranking, Run};
use self::tie::Tie;
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::Key;
use crate::kernel::payload::{Payload, Payloads};
use crate::kernel::rows::Rows;

/// A stretch of a tally: descending keys, with the weight of the positives (`tp`) and of the
/// negatives (`fp`) at or above each. `tp` and `fp` are one longer than `keys`, since they start
/// with the totals before the stretch.
#[derive(Clone, Copy)]
pub(crate) struct TallySteps<'a, K> {
    pub(crate) keys: &'a [K],
    pub(crate) tp: &'a [f64],
    pub(crate) fp: &'a [f64],
}

/// The buffers of a tally, which it leaves for the next.
#[derive(Default)]
pub(crate) struct Tallier<K: Key, P> {
    run: Run<K, P>,
    totals: RunningTotals<K>,
}

impl<K: Key, P: Payload> Tallier<K, P> {
    /// Passes the whole tally to `visit`, a stretch at a time. If the payloads are weights,
    /// a key whose rows all weigh zero is left out.
    pub(crate) fn tally(
        &mut self,
        rows: &dyn Rows<K>,
        weights: &dyn Payloads<P>,
        threads: usize,
        mut visit: impl FnMut(TallySteps<K>) -> Result<()>,
    ) -> Result<()> {
        self.totals.so_far = (0.0, 0.0);
        let ranking = Ranking::new(rows, weights, threads)?;
        ranking.for_each(threads, &mut self.run, |part| visit(self.totals.after(&part)?))
    }
}

/// The buffers that turn the parts of a ranking, one after another, into steps.
#[derive(Default)]
struct RunningTotals<K> {
    keys: Vec<K>,
    tp: Vec<f64>,
    fp: Vec<f64>,
    /// The number of positives in a run, up to each of its rows.
    counts: Vec<i32>,
    /// The weights of the positives and of the negatives in all earlier parts.
    so_far: (f64, f64),
}

impl<K: Key> RunningTotals<K> {
    /// Adds the next part to the totals, and gives its steps.
    fn after<P: Payload>(&mut self, part: &Part<K, P>) -> Result<TallySteps<'_, K>> {
        match part {
            Part::Run(run) => self.after_run(run),
            Part::Tie(tie) => self.after_tie(*tie),
        }
    }

    fn after_tie<P: Payload>(&mut self, tie: Tie<K, P>) -> Result<TallySteps<'_, K>> {
        let (before, mut has_weight) = (self.so_far, false);
        for (class, total) in [&mut self.so_far.1, &mut self.so_far.0].into_iter().enumerate() {
            if P::IS_WEIGHT {
                tie.for_payloads(class, |weights| {
                    *total = weights.iter().fold(*total, |sum, weight| sum + weight.weight());
                    has_weight = has_weight || weights.iter().any(|weight| weight.weight() != 0.0);
                })?;
            } else {
                *total += tie.sizes()[class] as f64;
                has_weight |= tie.sizes()[class] > 0;
            }
        }
        let steps = usize::from(has_weight);
        buffer::scratch(&mut self.keys, 1)?[0] = tie.key();
        buffer::scratch(&mut self.tp, 2)?.copy_from_slice(&[before.0, self.so_far.0]);
        buffer::scratch(&mut self.fp, 2)?.copy_from_slice(&[before.1, self.so_far.1]);
        Ok(TallySteps { keys: &self.keys[..steps], tp: &self.tp[..=steps], fp: &self.fp[..=steps] })
    }

    fn after_run<P: Payload>(&mut self, run: &Run<K, P>) -> Result<TallySteps<'_, K>> {
        let (sorted, origins) = run.sorted();
        let rows = sorted.len() + run.counted.len();
        let keys = buffer::scratch(&mut self.keys, rows)?;
        let tp = buffer::scratch(&mut self.tp, rows + 1)?;
        let fp = buffer::scratch(&mut self.fp, rows + 1)?;
        (tp[0], fp[0]) = self.so_far;

        // First, each row gets a step of its own.
        let mut has_weightless = false;
        if sorted.is_empty() {
            for (i, &(key, [negatives, positives])) in run.counted.iter().enumerate() {
                (keys[i], tp[i + 1], fp[i + 1]) =
                    (key, tp[i] + positives as f64, fp[i] + negatives as f64);
            }
        } else if P::IS_WEIGHT {
            has_weightless = add_weights(run, self.so_far, &mut tp[1..], &mut fp[1..]);
        } else {
            let (counts, totals) = (buffer::scratch(&mut self.counts, rows)?, self.so_far);
            match run.packed_below {
                Some(_) => running_counts(counts, sorted, |packed| packed.into() & 1 == 1),
                None => running_counts(counts, origins, |origin| run.is_positive(origin)),
            }
            vectorized!(_ => add_counts(counts, totals, &mut tp[1..], &mut fp[1..]));
        }
        let has_ties = vectorized!(_ => restore_keys(sorted, run.packed_below, keys));

        // Then the last row of each key stands for all of them.
        let mut steps = rows;
        if has_ties || has_weightless {
            let mut has_weight = false;
            steps = 0;
            for (row, &origin) in origins.iter().enumerate() {
                let is_last = keys.get(row + 1) != Some(&keys[row]);
                (keys[steps], tp[steps + 1], fp[steps + 1]) = (keys[row], tp[row + 1], fp[row + 1]);
                has_weight |= !has_weightless || run.payload(origin).weight() != 0.0;
                steps += usize::from(is_last & has_weight);
                has_weight &= !is_last;
            }
        }
        self.so_far = (tp[steps], fp[steps]);
        Ok(TallySteps { keys: &keys[..steps], tp: &tp[..=steps], fp: &fp[..=steps] })
    }
}

/// Writes the running totals after each row of `run`, starting from `totals`, and tells whether any
/// row weighs zero.
#[inline(never)]
fn add_weights<K: Key, P: Payload>(
    run: &Run<K, P>,
    mut totals: (f64, f64),
    tp: &mut [f64],
    fp: &mut [f64],
) -> bool {
    let mut least = u64::MAX;
    for ((&origin, tp), fp) in run.sorted().1.iter().zip(tp).zip(fp) {
        let weight = run.payload(origin).weight().to_bits();
        let if_positive = weight & u64::from(run.is_positive(origin)).wrapping_neg();
        totals.0 += f64::from_bits(if_positive);
        totals.1 += f64::from_bits(weight ^ if_positive);
        (*tp, *fp) = totals;
        least = least.min(weight << 1);
    }
    least == 0
}

/// Writes the running totals after each unweighted row, from the number of `positives` up to it.
#[inline(always)]
fn add_counts(positives: &[i32], totals: (f64, f64), tp: &mut [f64], fp: &mut [f64]) {
    for (row, ((&positives, tp), fp)) in positives.iter().zip(tp).zip(fp).enumerate() {
        (*tp, *fp) =
            (totals.0 + f64::from(positives), totals.1 + f64::from(row as i32 + 1 - positives));
    }
}

/// Fills `counts` with the number of positives up to and including each row.
fn running_counts<T: Copy>(counts: &mut [i32], rows: &[T], is_positive: impl Fn(T) -> bool) {
    let mut positives = 0;
    for (count, &row) in counts.iter_mut().zip(rows) {
        positives += i32::from(is_positive(row));
        *count = positives;
    }
}

/// Fills `keys` with the true keys of a run, which was sorted in complemented or packed form, and
/// tells whether any of them tie.
#[inline(always)]
fn restore_keys<K: Key>(sorted: &[K], packed_below: Option<K>, keys: &mut [K]) -> bool {
    let pairs = keys.iter_mut().zip(sorted);
    match packed_below {
        Some(top) => pairs.for_each(|(key, &packed)| {
            *key = K::truncate(top.into() - (packed.into() as u64 / 2) as i64)
        }),
        None => pairs.for_each(|(key, &sorted)| *key = !sorted),
    }
    keys.iter().zip(keys.get(1..).unwrap_or_default()).filter(|(a, b)| a == b).count() > 0
}
