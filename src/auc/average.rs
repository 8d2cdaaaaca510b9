//! Averages a binary metric over the columns, the rows or the cells of a matrix.

use super::columns::ScoreMatrix;
use super::each_column::each_column;
use crate::base::answer::{Answer, Warning};
use crate::base::error::{Error, Result};
use crate::base::scale::WeightScale;
use crate::base::sums::{mean, pairwise};
use crate::base::{buffer, parallel};
use crate::input::binary::Binary;
use crate::input::shape::same_lengths;

/// scikit-learn takes class totals that sum to no more than this as zero.
const NEGLIGIBLE_WEIGHT: f64 = 1e-8;

/// How the values of several classes or labels become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Average {
    /// The plain mean of the classes' values.
    #[default]
    Macro,
    /// The mean of the classes' values, each weighted by the total weight of the class's rows.
    Weighted,
    /// One binary problem made of every (row, class) cell.
    Micro,
    /// The mean over rows, each scored across its labels. It applies only to multilabel input.
    Samples,
    /// No average: every value is returned.
    None,
}

/// The result of a call that takes an [`Average`].
#[derive(Clone, Debug, PartialEq)]
pub enum Averaged {
    /// The average, or the value of a binary problem.
    One(f64),
    /// One value per score column.
    PerClass(Vec<f64>),
    /// A row-major square matrix, one row and column per score column. Entry `[a, b]` is the AUC
    /// of column `a`, class `a` against class `b`. The diagonal and absent classes are NaN.
    PerPair(Vec<f64>),
}

impl Averaged {
    /// Gives the single value, or `None` if [`Average::None`] gave several.
    pub fn one(&self) -> Option<f64> {
        if let Self::One(value) = self { Some(*value) } else { None }
    }
}

/// A function that gives a metric of one binary problem, on a number of threads. The problem's
/// weights are not yet checked.
pub(crate) type Metric<'m> = &'m (dyn Fn(&Binary, usize) -> Result<Answer<f64>> + Sync);

impl ScoreMatrix<'_> {
    /// Applies `metric` to the binary problems that `average` calls for, and averages the values.
    pub(crate) fn average(
        &self,
        average: Average,
        metric: Metric,
        threads: usize,
    ) -> Result<Answer<Averaged>> {
        self.same_columns(average)?;
        match average {
            Average::Micro => {
                Ok(self.with_cells(|cells| metric(cells, threads))?.map(Averaged::One))
            }
            Average::Samples => {
                let rows = each(self.scores().rows(), threads, |row, threads| {
                    Ok(metric(&self.row(row), threads)?.located(Warning::OneClassRow { row }))
                })?;
                let value = mean(rows.value, self.row_weights()?.as_deref())?;
                Ok(Answer { value: Averaged::One(value), warnings: rows.warnings })
            }
            _ => self.average_of(average, || self.each_column(&[], metric, threads)),
        }
    }

    /// Gives each column's value: the `known` one where there is one, and otherwise that of
    /// `metric`. `known` may be empty.
    pub(super) fn each_column(
        &self,
        known: &[Option<f64>],
        metric: Metric,
        threads: usize,
    ) -> Result<Answer<Vec<f64>>> {
        let (scores, known) = (self.scores(), |column| known.get(column).copied().flatten());
        if (0..scores.columns()).all(|column| known(column).is_some()) {
            return buffer::collect(
                (0..scores.columns()).map(|column| known(column).unwrap_or_default()),
            )
            .map(Answer::sure);
        }
        let tables = [Some(self.labels.into()), Some(scores.into())];
        let answers = each_column(tables, scores.columns(), threads, |column, arrays, threads| {
            let [labels, scores] = arrays.map(|array| array.expect("there are both tables"));
            let solve = || metric(&self.column_in(column, labels, scores), threads);
            let answer = known(column).map(Answer::sure).map_or_else(solve, Ok)?;
            Ok(answer.located(Warning::OneClassColumn { column }))
        })?;
        let mut all = Answer::sure(buffer::with_capacity(answers.len())?);
        answers.into_iter().try_for_each(|answer| all.push(answer)).map(|()| all)
    }

    /// Checks that multilabel input has one score column per label. The wording of the refusal
    /// depends on the average.
    fn same_columns(&self, average: Average) -> Result<()> {
        let (labels, scores) = (self.labels.columns(), self.scores().columns());
        let cells = [self.labels.len(), self.scores().len()].into_iter();
        match average {
            _ if labels == 1 || labels == scores => Ok(()),
            Average::Micro => same_lengths(cells.chain(self.weights.map(|_| self.labels.len()))),
            Average::Samples => same_lengths([labels, scores].into_iter()),
            _ => Err(Error::LabelColumns { labels, scores }),
        }
    }

    /// Gives the macro or the weighted average of the values that `per_column` gives, or the values
    /// themselves for [`Average::None`].
    pub(crate) fn average_of(
        &self,
        average: Average,
        per_column: impl FnOnce() -> Result<Answer<Vec<f64>>>,
    ) -> Result<Answer<Averaged>> {
        let totals = (average == Average::Weighted).then(|| self.positive_totals()).transpose()?;
        combine(average, totals, self.weight_scale(), per_column)
    }
}

/// Gives the mean of the values that `per_column` gives, weighted by `totals` if there are any, or
/// the values themselves for [`Average::None`]. If the totals, which are in `scale`, sum to almost
/// nothing, the result is 0 with a warning, as in scikit-learn.
pub(crate) fn combine(
    average: Average,
    totals: Option<Vec<f64>>,
    scale: WeightScale,
    per_column: impl FnOnce() -> Result<Answer<Vec<f64>>>,
) -> Result<Answer<Averaged>> {
    if totals
        .as_ref()
        .is_some_and(|totals| pairwise(totals).abs() <= scale.stored(NEGLIGIBLE_WEIGHT))
    {
        return Ok(Answer::warned(Averaged::One(0.0), Warning::ZeroTotalWeight));
    }
    let Answer { value: values, warnings } = per_column()?;
    let value = match average {
        Average::None => Averaged::PerClass(values),
        _ => Averaged::One(mean(values, totals.as_deref())?),
    };
    Ok(Answer { value, warnings })
}

/// Calls `solve(problem, threads)` for each of `count` problems, and gathers the values and the
/// warnings in order.
fn each(
    count: usize,
    threads: usize,
    solve: impl Fn(usize, usize) -> Result<Answer<f64>> + Sync,
) -> Result<Answer<Vec<f64>>> {
    /// This many tasks are more than any machine needs to balance its threads. Beyond it, tiny
    /// problems share a task.
    const MAX_TASKS: usize = 4096;
    let (outer, inner) = parallel::across_and_within(threads, count);
    let tasks = count.min(MAX_TASKS);
    let shares = parallel::map(outer, tasks, |(), task| {
        let mut share = Answer::sure(Vec::new());
        for problem in parallel::share(count, tasks, task) {
            share.push(solve(problem, inner)?)?;
        }
        Ok(share)
    })?;
    let mut all = Answer::sure(buffer::with_capacity(count)?);
    for share in shares {
        all.value.extend(share.value);
        buffer::extend(&mut all.warnings, &share.warnings)?;
    }
    Ok(all)
}
