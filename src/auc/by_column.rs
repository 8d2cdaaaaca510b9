//! One AUC per column: of many models against one label, or of many tasks.

use std::ops::Range;

use super::each_column::{by_bands, each_column, worth_turning};
use super::groups::{Group, Groups};
use super::multilabel::sparse_rows;
use super::sweep::OwnRows;
use super::wins;
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::label::PosLabel;
use crate::base::table::Table;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::{Positives, Target};
use crate::input::matrix::FiniteScores;
use crate::input::options::Options;
use crate::input::scrutiny::{Scrutiny, checked};
use crate::input::tasks::Tasks;
use crate::kernel::band::Band;
use crate::kernel::count::{Counter, MAX_DIRECT_ROWS, count};
use crate::kernel::key::{Domain, Key, with_key};
use crate::kernel::rows::ByClass;

/// What [`score`](crate::score) gives on each column of `y_score`. The labels, the weights and the
/// mask each have one column for all, or one for each. The groups are the columns' positions.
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
/// For shapes that do not go together, and what `score` refuses: as [`InColumn`](crate::Error::InColumn) for the first
/// column that has a fault of its own.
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
    let at_once = match &marks {
        _ if tasks.weights.is_some() || tasks.mask.is_some() => Ok(None),
        Some(marks) => worth_turning(tasks.scores).filter(|_| marks.len() <= MAX_DIRECT_ROWS).map(|scores| {
            with_key!(Domain::of(scores.dtype()), K => in_order_of_class::<K>(&scores, marks, threads))
        }).transpose(),
        None => of_sparse_labels(&tasks, options.pos_label, threads),
    };
    // Column by column, a refusal comes again, and can say where.
    if let Some(groups) =
        at_once.or_else(|error| if error.is_refusal() { Ok(None) } else { Err(error) })?
    {
        return Groups::of_parts(vec![groups], Domain::I64);
    }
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

/// The classes of the rows, if all columns have the same. What else they share is checked too.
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

/// With the negative rows read first, each column of a band is sorted out by class already. The
/// direct path then counts it where it lies.
fn in_order_of_class<K: Key>(scores: &Array, marks: &[u8], threads: usize) -> Result<Vec<Group>> {
    let mut order = buffer::with_capacity(marks.len())?;
    order.extend((0..marks.len()).filter(|&row| marks[row] == 0));
    let (negatives, bounds) = (order.len(), Domain::of(scores.dtype()).bounds());
    order.extend((0..marks.len()).filter(|&row| marks[row] != 0));
    let solve = |(band, counter): &mut (Band<K>, Counter<K>), columns: Range<usize>, threads| {
        band.read(scores, columns.clone(), Pick::At(&order), order.len())?;
        let group = |(i, column): (usize, usize)| {
            let rows = ByClass { keys: band.column(i).split_at(negatives).into(), bounds };
            counter.count(&rows, threads).map(|pairs| Group::of_pairs(column as i64, pairs))
        };
        columns.enumerate().map(group).collect()
    };
    by_bands(Some(scores), scores.columns(), threads, solve)
}

/// All columns in one sweep, if each has its own labels and those are sparse.
fn of_sparse_labels(
    tasks: &Tasks,
    pos_label: PosLabel,
    threads: usize,
) -> Result<Option<Vec<Group>>> {
    let (labels, Table::Matrix(scores)) = (tasks.labels, tasks.scores) else { return Ok(None) };
    let Target::Multilabel(pair) = Target::of(&labels, Scrutiny::Thorough)? else {
        return Ok(None);
    };
    let Some(own) = sparse_rows(&labels, pair.positive(pos_label)?)? else { return Ok(None) };
    let aucs = wins::against_rest(&FiniteScores::check(scores)?.array(), &own, threads)?;
    let group = |(column, auc)| {
        let positives = own.count(column) as f64;
        Group { id: column as i64, auc, negatives: labels.rows() as f64 - positives, positives }
    };
    buffer::collect(aucs.into_iter().enumerate().map(group)).map(Some)
}
