//! The AUC of a matrix of labels, in which a row may carry any number of labels.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::average::{Average, Averaged};
use super::columns::ScoreMatrix;
use super::multiclass::{against_rest, column_auc};
use crate::base::answer::Answer;
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::number::Number;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::{LabelPair, Positives};
use crate::kernel::{BLOCK, MAX_OWN_ROWS, for_blocks, set_bits, vectorized};

/// Labels are *sparse* if at most one cell in this many is set. Listing the rows of each label then
/// takes no more than two bytes for each cell.
const MIN_CELLS_PER_LABEL: usize = 4;

/// Gives the AUC of each column of scores against its column of labels, averaged as asked. `pair`
/// holds the two values that occur among the labels.
pub(crate) fn multilabel(
    inputs: &Inputs,
    pair: LabelPair,
    average: Average,
    max_fpr: Option<f64>,
    threads: usize,
) -> Result<Answer<Averaged>> {
    // Labels that imply no positive are refused, but only by a column that has both.
    let implied = pair.implied_positive();
    let positive = *implied.as_ref().unwrap_or(&pair.high);
    let columns = ScoreMatrix::of_indicators(inputs, positive)?;
    let is_plain = implied.is_ok() && max_fpr.is_none();
    if is_plain
        && !matches!(average, Average::Micro | Average::Samples)
        && inputs.labels.columns() == inputs.scores.columns()
        && let Some(own) = sparse_rows(&inputs.labels, positive)?
    {
        return columns.average_of(average, || against_rest(&columns, &own, threads));
    }
    let check_labels = || pair.implied_positive().map(drop);
    let metric = |column: &Binary, threads| column_auc(column, check_labels, max_fpr, threads);
    columns.average(average, &metric, threads)
}

/// Lists the rows that carry each label. It gives `None` if the labels are not sparse, or if a
/// typical label has too many rows for a sweep.
fn sparse_rows(labels: &Array, positive: Number) -> Result<Option<Vec<Vec<usize>>>> {
    let mut room = (labels.len() / MIN_CELLS_PER_LABEL).min(labels.columns() * MAX_OWN_ROWS);
    let mut rows = buffer::filled(labels.columns(), Vec::new())?;
    let (labels, by_row) = labels.as_it_lies();
    let cells = Positives::Equal { labels, positive, only_other: None };
    let (mut marks, mut is_sparse) = ([0; BLOCK], true);
    for_blocks(0..labels.len(), |start, len| {
        if !is_sparse {
            return Ok(());
        }
        marks[len..].fill(0);
        cells.mark(Pick::From(start), &mut marks[..len])?;
        let mut masks = [0; BLOCK / 64];
        vectorized!(simd => for (mask, marks) in masks.iter_mut().zip(marks.as_chunks().0) {
            *mask = u8x64::load_array_ref(simd, marks).simd_eq(1).to_bitmask();
        });
        for (first, mask) in (start..).step_by(64).zip(masks) {
            for cell in set_bits(mask).map(|bit| first + bit) {
                let (outer, inner) = (cell / labels.columns(), cell % labels.columns());
                let (row, label) = if by_row { (outer, inner) } else { (inner, outer) };
                buffer::push(&mut rows[label], row)?;
                (is_sparse, room) = (room > 0, room.saturating_sub(1));
            }
        }
        Ok(())
    })?;
    Ok(is_sparse.then_some(rows))
}
