//! The check that every row of scores sums to 1.

use half::f16;

use super::values::read_floats;
use crate::base::array::{Array, Pick};
use crate::base::dtype::{Dtype, Scalar};
use crate::base::error::{Error, Result};
use crate::base::sums::pairwise;
use crate::base::{buffer, parallel};
use crate::kernel::{CACHE_LINE_BYTES, prefetch, vectorized};

/// This many values are read at a time, unless one row has more. They fit the first cache.
const BLOCK_VALUES: usize = 2048;
/// This many blocks are enough work to pay for handing out a task.
const BLOCKS_PER_TASK: usize = 32;
/// The defaults of `numpy.allclose`, with which scikit-learn makes this check.
const ABSOLUTE_TOLERANCE: f64 = 1e-8;
const RELATIVE_TOLERANCE: f64 = 1e-5;

/// Refuses scores unless every row sums to 1. A row that is not finite fails too.
///
/// Rows are summed in their own precision, and in the order in which NumPy sums a row-major matrix. So
/// the verdict does not depend on the layout, and is scikit-learn's even at the edge of the tolerance.
pub(crate) fn rows_sum_to_one(scores: &Array, threads: usize) -> Result<()> {
    let columns = scores.columns();
    let block_rows = (BLOCK_VALUES / columns).max(1);
    let tasks = scores.rows().div_ceil(block_rows * BLOCKS_PER_TASK);
    parallel::map(threads, tasks, |(wide, narrow): &mut (Vec<f64>, Vec<f32>), task| {
        let rows = parallel::share(scores.rows(), tasks, task);
        for row in rows.clone().step_by(block_rows) {
            let (pick, len) = (Pick::From(row * columns), block_rows.min(rows.end - row) * columns);
            let ahead = scores.address((row + block_rows) * columns);
            let row_bytes = scores.address(columns).addr().wrapping_sub(scores.address(0).addr());
            let ahead = (ahead, row_bytes);
            let all_pass = match scores.dtype() {
                Dtype::F32 => {
                    let narrow = buffer::scratch(narrow, len)?;
                    vectorized!(_ => {
                        scores.read(pick, narrow, |value: f32| value);
                        all_rows(narrow, columns, ahead, #[inline(always)] |row| pairwise(row).into())
                    })
                }
                // NumPy adds halves as singles, and rounds the sum.
                Dtype::F16 => {
                    let narrow = buffer::scratch(narrow, len)?;
                    vectorized!(_ => {
                        scores.read(pick, narrow, #[inline(always)] |value: f16| Scalar::to_f64(value) as f32);
                        all_rows(narrow, columns, ahead, #[inline(always)] |row| f16::from_f32(pairwise(row)).into())
                    })
                }
                _ => {
                    let wide = buffer::scratch(wide, len)?;
                    read_floats(scores, pick, wide);
                    vectorized!(_ => all_rows(wide, columns, ahead, pairwise))
                }
            };
            if !all_pass {
                return Err(Error::NotProbabilities);
            }
        }
        Ok(())
    })
    .map(drop)
}

/// Tells whether the `sum` of every row of `values` is close to 1. With each row it also prefetches
/// the start of one row of the next block, whose rows lie `row_bytes` apart from `ahead` on.
#[inline(always)]
fn all_rows<T>(
    values: &[T],
    columns: usize,
    (mut ahead, row_bytes): (*const u8, usize),
    sum: impl Fn(&[T]) -> f64,
) -> bool {
    let mut all_pass = true;
    for row in values.chunks_exact(columns) {
        prefetch(ahead);
        prefetch(ahead.wrapping_add(CACHE_LINE_BYTES));
        ahead = ahead.wrapping_add(row_bytes);
        let sum = sum(row);
        all_pass &= ((sum - 1.0).abs() <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * sum.abs())
            & sum.is_finite();
    }
    all_pass
}
