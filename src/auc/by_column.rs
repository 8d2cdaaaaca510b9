//! One AUC per column: of many models against one label, or of many tasks.

use super::each_column::each_column;
use super::groups::{Group, Groups};
use crate::base::array::Array;
use crate::base::error::Result;
use crate::base::label::PosLabel;
use crate::base::table::Table;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::{Positives, Target};
use crate::input::options::Options;
use crate::input::scrutiny::checked;
use crate::input::tasks::Tasks;
use crate::kernel::{Domain, count, with_key};

/// Computes [`score`](crate::score) for each column of `y_score`. The labels, the weights and the mask
/// may each be one column that all share, or have a column for each column of scores. The result's
/// groups are the columns' positions.
///
/// ```
/// use rocauc::{Array, Options, Weighting};
///
/// fn in_pairs<T: rocauc::Element>(cells: &[T]) -> Array<'_> {
///     Array::from(cells).with_columns(2).unwrap()
/// }
/// let y_true = [0, 1, 1, -1, -1, 0, 1, 0, 0, 1];
/// let y_score = [1, 8, 5, 1, 9, 2, 2, 6, 3, 4];
/// let is_labelled = y_true.map(|label| label != -1);
/// let options = Options { mask: Some(in_pairs(&is_labelled)), ..Options::default() };
/// let tasks = rocauc::by_column(in_pairs(&y_true), in_pairs(&y_score), &options)?;
/// assert_eq!(tasks.mean(Weighting::Uniform)?.value, 0.75);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// It refuses shapes that do not go together, and whatever `score` refuses. A fault that lies in one
/// column comes as [`InColumn`](crate::Error::InColumn), for the first such column.
pub fn by_column<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Table<'a>>,
    options: &Options<'a>,
) -> Result<Groups> {
    let tasks = Tasks::new(y_true.into(), y_score.into(), options.sample_weight, options.mask)?;
    let (row_mask, width) = (tasks.row_mask()?, tasks.scores.width());
    let mut columns = Vec::new();
    let tasks = tasks.within(&row_mask, &mut columns)?;
    tasks.not_empty()?;
    let threads = options.threads.for_work(tasks.labels.rows() * width);
    let marks = shared_marks(&tasks, options.pos_label)?;
    let (labels, pos_label) = match &marks {
        Some(marks) => (Array::from(marks), PosLabel::from(1)),
        None => (tasks.labels, options.pos_label),
    };
    let tables = Tasks { labels, ..tasks }.tables();
    let groups = each_column(tables, width, threads, |column, arrays, threads| {
        Tasks::with_column(column, arrays, |inputs| {
            score_column(column, inputs, pos_label, threads)
        })
    })?;
    Groups::of_parts(vec![groups], Domain::I64)
}

/// Gives the class of each row, 1 or 0, if all columns share their labels and no mask is left to
/// apply. Shared labels and weights are checked here, so that their refusal names no column.
fn shared_marks(tasks: &Tasks, pos_label: PosLabel) -> Result<Option<Vec<u8>>> {
    if tasks.mask.is_some() {
        return Ok(None);
    }
    tasks.check_shared_weights()?;
    let labels = tasks.labels;
    if labels.columns() > 1 {
        return Ok(None);
    }
    checked(|scrutiny| {
        let pair = Target::of(&labels, scrutiny)?.two_labels()?;
        Positives::of(labels, pair, pair.positive(pos_label)?).marks(labels.rows()).map(Some)
    })
}

/// Scores one column. Its AUC is NaN if its mask has left it no rows.
fn score_column(
    column: usize,
    inputs: &Inputs,
    pos_label: PosLabel,
    threads: usize,
) -> Result<Group> {
    let id = column as i64;
    if inputs.labels.rows() == 0 {
        return Ok(Group { id, auc: f64::NAN, negatives: 0.0, positives: 0.0 });
    }
    checked(|scrutiny| {
        let pair = inputs.open_binary(scrutiny)?;
        let positives = Positives::of(inputs.labels, pair, pair.positive(pos_label)?);
        let problem = Binary::for_part(inputs, positives, scrutiny)?;
        with_key!(problem.domain(), K => match &problem.weights {
            Some(weights) => Group::weighed::<K>(id, &problem, (weights, weights), threads),
            None => count::<K>(&problem, threads).map(|pairs| Group::of_pairs(id, pairs)),
        })
    })
}
