//! A matrix of scores seen as binary problems: by column, by row, or as one list of cells.

use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::scale::WeightScale;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::classes::Classes;
use crate::input::labels::Positives;
use crate::input::matrix::FiniteScores;
use crate::input::shape;
use crate::input::weights::Weights;
use crate::kernel::{BLOCK, for_blocks};

/// How the labels say which cells of the matrix are positive.
#[derive(Clone, Copy)]
enum Truth<'a> {
    /// The labels are a matrix, and this is the value that marks a positive cell.
    Indicators(Number),
    /// There is one label per row. Class `c` is scored by column `column_of[c]`, and those columns
    /// ascend.
    Classes { classes: &'a Classes, column_of: &'a [usize] },
}

/// A checked matrix of scores, with its labels and weights.
pub(crate) struct ScoreMatrix<'a> {
    truth: Truth<'a>,
    pub(super) labels: Array<'a>,
    scores: FiniteScores<'a>,
    pub(crate) weights: Option<Weights<'a>>,
}

impl<'a> ScoreMatrix<'a> {
    /// Makes the problems of a multiclass input. Class `c` is scored by column `column_of[c]`.
    pub(crate) fn of_classes(
        inputs: &Inputs<'a>,
        scores: FiniteScores<'a>,
        classes: &'a Classes,
        column_of: &'a [usize],
    ) -> Result<Self> {
        Self::new(inputs, scores, Truth::Classes { classes, column_of })
    }

    /// Checks a multilabel input and makes its problems. A cell is positive if its label is
    /// `positive`.
    pub(crate) fn of_indicators(inputs: &Inputs<'a>, positive: Number) -> Result<Self> {
        inputs.same_rows()?;
        if !inputs.scores.is_matrix() {
            return Err(Error::NotMatrix);
        }
        let scores = FiniteScores::check(inputs.scores)?;
        shape::not_empty(&inputs.scores)?;
        Self::new(inputs, scores, Truth::Indicators(positive))
    }

    fn new(inputs: &Inputs<'a>, scores: FiniteScores<'a>, truth: Truth<'a>) -> Result<Self> {
        inputs.same_rows()?;
        let weights = inputs.weights.map(Weights::measure).transpose()?;
        Ok(Self { truth, labels: inputs.labels, scores, weights })
    }

    pub(super) fn scores(&self) -> Array<'a> {
        self.scores.array()
    }

    pub(super) fn weight_scale(&self) -> WeightScale {
        self.weights.as_ref().map_or(WeightScale::Unweighted, Weights::scale)
    }

    /// Gives the binary problem of one column.
    pub(crate) fn column(&self, column: usize) -> Binary<'a> {
        let labels = self.labels.column(column.min(self.labels.columns() - 1));
        self.column_in(column, labels, self.scores().column(column))
    }

    /// Gives the binary problem of one column, from its `labels` and `scores`, which may be copies.
    pub(super) fn column_in(
        &self,
        column: usize,
        labels: Array<'a>,
        scores: Array<'a>,
    ) -> Binary<'a> {
        let positive = match self.truth {
            Truth::Indicators(positive) => positive,
            Truth::Classes { classes, column_of } => {
                // No label equals NaN, which suits a class that is absent.
                let class = column_of.binary_search(&column);
                class.map_or(Number::Float(f64::NAN), |class| classes.labels[class])
            }
        };
        let positives = Positives::Equal { labels, positive, only_other: None };
        Binary::of_matrix(self.scores.column(scores), positives, self.weights)
    }

    /// Gives the unweighted binary problem whose rows are the cells of one row of the matrix.
    pub(super) fn row(&self, row: usize) -> Binary<'a> {
        let positives = match self.truth {
            Truth::Indicators(positive) => {
                Positives::Equal { labels: self.labels.row(row), positive, only_other: None }
            }
            Truth::Classes { classes, column_of } => {
                let label = self.labels.number(row);
                let class =
                    classes.labels.partition_point(|other| *other < label).min(classes.len() - 1);
                Positives::OneHot {
                    hot: &column_of[class..=class],
                    columns: self.scores().columns(),
                }
            }
        };
        Binary::of_matrix(self.scores.row(row), positives, None)
    }

    /// Calls `solve` on the problem that has one row for each cell of the matrix.
    pub(crate) fn with_cells<T>(&self, solve: impl FnOnce(&Binary) -> Result<T>) -> Result<T> {
        let columns = self.scores().columns();
        let mut hot;
        let positives = match self.truth {
            Truth::Indicators(positive) => {
                Positives::Equal { labels: self.labels, positive, only_other: None }
            }
            Truth::Classes { classes, column_of } => {
                hot = buffer::filled(self.labels.len(), 0)?;
                for tile in &classes.tiles {
                    for (class, part) in &tile.parts {
                        tile.rows[part.clone()]
                            .iter()
                            .for_each(|&row| hot[row] = column_of[*class]);
                    }
                }
                Positives::OneHot { hot: &hot, columns }
            }
        };
        let weights = self.weights.map(|weights| weights.repeated(columns));
        solve(&Binary::of_matrix(self.scores, positives, weights))
    }

    /// Copies out the weight of each row, if there are weights.
    pub(super) fn row_weights(&self) -> Result<Option<Vec<f64>>> {
        let Some(weights) = self.weights else { return Ok(None) };
        let mut all = buffer::filled(self.scores().rows(), 0.0)?;
        weights.read(Pick::From(0), &mut all);
        Ok(Some(all))
    }

    /// Gives the weight of each column's positives, added in row order as NumPy adds them.
    pub(crate) fn positive_totals(&self) -> Result<Vec<f64>> {
        let mut totals = buffer::filled(self.scores().columns(), 0.0)?;
        if let (Truth::Classes { classes, column_of }, None) = (self.truth, self.weights) {
            column_of
                .iter()
                .zip(&classes.sizes)
                .for_each(|(&column, &size)| totals[column] = size as f64);
            return Ok(totals);
        }
        let (mut marks, mut weights) = ([0; BLOCK], [1.0; BLOCK]);
        for_blocks(0..self.scores().rows(), |start, len| {
            self.weights.inspect(|all| all.read(Pick::From(start), &mut weights[..len]));
            for (column, total) in totals.iter_mut().enumerate() {
                self.column(column).positives.mark(Pick::From(start), &mut marks[..len])?;
                let terms = marks[..len]
                    .iter()
                    .zip(&weights)
                    .map(|(&mark, weight)| f64::from(mark) * weight);
                *total = terms.fold(*total, |sum, term| sum + term);
            }
            Ok(())
        })?;
        Ok(totals)
    }
}
