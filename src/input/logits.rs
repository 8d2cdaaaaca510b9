//! Turns logits into scores that rank the rows for each class as its softmax probability would.
//!
//! A probability rounds to 1 once its logit leads by 37, and such rows would tie. Its log-odds
//! keep the same order and never saturate: for class `a` they are `x[a]` less the logarithm of the
//! sum of `exp(x[j])` over the other classes.
//!
//! With `top` and `second` the two greatest logits of a row, let `e[j] = exp(x[j] - second)`, and
//! `rest` the sum of `e` without the top class. Then the log-odds are
//!
//! ```text
//! of the top class:  (top - second) - ln(rest)
//! of any other:      (x[a] - top)   - ln(1 + exp(second - top) * (rest - e[a]))
//! ```
//!
//! No exponent is positive and no logarithm is of less than 1, so nothing overflows or is lost.

use super::values::{self, read_floats};
use crate::base::array::{Array, Pick};
use crate::base::elementary::{exp, ln};
use crate::base::error::{Argument, Error, Result};
use crate::base::{buffer, parallel};
use crate::kernel::vectorized;

/// This many cells go through all the steps together, unless one row has more. They fit the first
/// cache.
const BLOCK_CELLS: usize = 1024;
/// This many blocks are enough work to pay for handing out a task.
const BLOCKS_PER_TASK: usize = 32;

/// Returns half of each cell's log-odds, row-major. Halving keeps the difference of any two finite
/// logits finite. Probabilities of exactly 0 and 1 get the least and the greatest float.
pub(crate) fn log_odds(logits: &Array, threads: usize) -> Result<Vec<f64>> {
    let columns = logits.columns();
    let block_cells = (BLOCK_CELLS / columns).max(1) * columns;
    let task_cells = block_cells.saturating_mul(BLOCKS_PER_TASK);
    let mut scores = buffer::filled(logits.len(), 0.0)?;
    let lens =
        (0..logits.len()).step_by(task_cells).map(|start| task_cells.min(logits.len() - start));
    let outcome = parallel::map_parts(
        threads,
        &mut scores,
        lens,
        |scratch: &mut LogitScratch, task, share| {
            let starts = (task * task_cells..).step_by(block_cells);
            for (block, start) in share.chunks_mut(block_cells).zip(starts) {
                read_floats(logits, Pick::From(start), block);
                scratch.convert(block, columns, start / columns)?;
            }
            Ok(())
        },
    );
    match outcome {
        Ok(_) => Ok(scores),
        // As in every call, a NaN anywhere is reported before an infinity.
        Err(Error::Recheck) => {
            values::finite(logits, Argument::YScore).and(Err(Error::InputChanged))
        }
        Err(error) => Err(error),
    }
}

/// The two greatest logits of a row, which may be equal.
#[derive(Clone, Copy, Default)]
struct Leaders {
    top_column: usize,
    top: f64,
    second: f64,
}

impl Leaders {
    fn of(row: &[f64]) -> Self {
        let (mut top_column, mut top, mut second) = (0, f64::NEG_INFINITY, f64::NEG_INFINITY);
        for (column, &logit) in row.iter().enumerate() {
            let lesser = if logit < top { logit } else { top };
            second = if lesser > second { lesser } else { second };
            top_column = std::hint::select_unpredictable(logit > top, column, top_column);
            top = if logit > top { logit } else { top };
        }
        Self { top_column, top, second }
    }
}

/// The buffers that one thread reuses for each block.
#[derive(Default)]
struct LogitScratch {
    /// One value for each cell. It is first an exponent, then its exponential, and at last the
    /// argument of the logarithm.
    terms: Vec<f64>,
    leaders: Vec<Leaders>,
}

impl LogitScratch {
    /// Replaces whole rows of logits with their scores. `exp` and `ln` each get a loop over the
    /// whole block, so that they vectorize however short the rows are.
    fn convert(&mut self, cells: &mut [f64], columns: usize, first_row: usize) -> Result<()> {
        if !cells.iter().fold(true, |all, &logit| all & (logit < f64::INFINITY)) {
            return Err(Error::Recheck);
        }
        let terms = buffer::scratch(&mut self.terms, cells.len())?;
        let leaders = buffer::scratch(&mut self.leaders, cells.len() / columns)?;
        let rows = cells.chunks_exact(columns).zip(terms.chunks_exact_mut(columns));
        for (row, ((logits, exponents), leaders)) in rows.zip(&mut *leaders).enumerate() {
            *leaders = Leaders::of(logits);
            if leaders.top == f64::NEG_INFINITY {
                return Err(Error::NoFiniteLogit { row: first_row + row });
            }
            // If all other classes are masked, this avoids infinity less infinity.
            let second = leaders.second.max(f64::MIN);
            exponents.iter_mut().zip(logits).for_each(|(to, logit)| *to = logit - second);
            exponents[leaders.top_column] = leaders.second - leaders.top;
        }
        vectorized!(_ => for term in terms.iter_mut() {
            *term = exp(*term);
        });
        let rows = cells.chunks_exact_mut(columns).zip(terms.chunks_exact_mut(columns));
        for ((logits, terms), &Leaders { top_column, top, second }) in rows.zip(&*leaders) {
            let second_over_top = std::mem::take(&mut terms[top_column]);
            let rest = sum_in_any_order(terms).max(1.0);
            for (logit, term) in logits.iter_mut().zip(&mut *terms) {
                *logit = *logit / 2.0 - top / 2.0;
                *term = 1.0 + second_over_top * (rest - *term);
            }
            (logits[top_column], terms[top_column]) = (top / 2.0 - second / 2.0, rest);
        }
        vectorized!(_ => for (cell, &term) in cells.iter_mut().zip(&*terms) {
            *cell = (*cell - ln(term) / 2.0).clamp(f64::MIN, f64::MAX);
        });
        Ok(())
    }
}

/// Returns the sum of values from 0 to 1. Each is rounded to a whole multiple of 2^-52, and those are
/// added exactly, so that rows which are permutations of each other tie.
fn sum_in_any_order(values: &[f64]) -> f64 {
    /// This many multiples, each at most 2^52, fit an `i64`.
    const CHUNK: usize = 1024;
    let multiple = |value: &f64| ((value + 1.0).to_bits() - 1_f64.to_bits()).cast_signed();
    let sums = values.chunks(CHUNK).map(|chunk| chunk.iter().map(multiple).sum::<i64>());
    let total: i128 = sums.map(i128::from).sum();
    // Going through `i64` gives the same value, and avoids the slow 128-bit conversion.
    i64::try_from(total).map_or_else(|_| total as f64, |total| total as f64) * f64::EPSILON
}
