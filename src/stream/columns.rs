//! [`ColumnAccumulator`]: an accumulator for each column. A batch goes into all of them or none.

use super::accumulator::Accumulator;
use super::addition::{Addition, add_all};
use super::batch::Batch;
use super::header::MAX_ROWS;
use super::names::ColumnNames;
use crate::auc::each_column::each_column;
use crate::auc::groups::{Group, Groups};
use crate::base::array::Array;
use crate::base::error::{Error, Result, ensure};
use crate::base::label::Label;
use crate::base::table::Table;
use crate::base::{buffer, interrupt};
use crate::curve::roc::Roc;
use crate::input::tasks::Tasks;
use crate::kernel::Domain;

/// Collects the rows of [`by_column`](crate::by_column) batch by batch, and merges with others. The
/// first batch settles the number of columns.
///
/// ```
/// use rocauc::{Array, Batch, ColumnAccumulator};
///
/// let mut models = ColumnAccumulator::default();
/// for (y_true, y_score) in [([0, 0], [1, 9, 4, 8]), ([1, 1], [3, 7, 8, 6])] {
///     models.update(&y_true, Array::from(&y_score).with_columns(2).unwrap(), &Batch::default())?;
/// }
/// assert_eq!(models.groups()?.auc, [0.75, 0.0]);
/// # Ok::<(), rocauc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ColumnAccumulator {
    /// An accumulator that holds the columns' settings, and never any rows.
    pub(super) blank: Accumulator,
    pub(super) columns: Vec<Accumulator>,
    pub(super) names: Option<ColumnNames>,
    pub(super) rows: u64,
}

impl ColumnAccumulator {
    /// Makes an empty accumulator whose columns will have the positive label and the `mantissa_bits`
    /// of `like`.
    pub fn new(like: &Accumulator) -> Self {
        Self { blank: like.empty_like(), ..Self::default() }
    }

    /// Makes an empty accumulator with the same settings.
    pub fn empty_like(&self) -> Self {
        Self::new(&self.blank)
    }

    /// Forgets all rows, and the columns.
    pub fn reset(&mut self) {
        *self = self.empty_like();
    }

    /// An empty accumulator with the settings that each column has.
    pub fn settings(&self) -> &Accumulator {
        &self.blank
    }

    /// The number of rows so far. A mask of one column takes rows out of this count, and a mask with a
    /// column for each score column does not.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// The bytes of memory that the state holds.
    pub fn memory(&self) -> usize {
        size_of_val(&self.columns[..]) + self.columns.iter().map(Accumulator::memory).sum::<usize>()
    }

    /// The accumulator of each column.
    pub fn columns(&self) -> &[Accumulator] {
        &self.columns
    }

    /// The names of the columns, if a batch has given them.
    pub fn names(&self) -> Option<&[Label]> {
        self.names.as_ref().map(|names| &names.in_order[..])
    }

    /// The position of the column that has this name.
    pub fn position(&self, name: &Label) -> Option<usize> {
        self.names.as_ref()?.position(name)
    }

    /// Adds a batch, whose arrays are as in [`by_column`](crate::by_column).
    ///
    /// # Errors
    ///
    /// If the columns differ from earlier batches', or [`Accumulator::update`] would refuse one of
    /// them. That refusal comes inside [`Error::InColumn`]. No column is then changed.
    pub fn update<'a>(
        &mut self,
        y_true: impl Into<Array<'a>>,
        y_score: impl Into<Table<'a>>,
        batch: &Batch<'a>,
    ) -> Result<()> {
        let tasks = Tasks::new(y_true.into(), y_score.into(), batch.sample_weight, batch.mask)?;
        let (row_mask, mut columns) = (tasks.row_mask()?, Vec::new());
        let tasks = tasks.within(&row_mask, &mut columns)?;
        let (rows, width) = (tasks.labels.rows(), tasks.scores.width());
        let places = self.places_of(width, batch.column_names)?;
        if rows == 0 {
            return Ok(());
        }
        let additions = each_column(tasks.tables(), width, 1, |column, arrays, _| {
            let score_order = batch.score_orders.and_then(|orders| *orders.get(column)?);
            let ours = self.column_or_blank(places[column]);
            Tasks::with_column(column, arrays, |inputs| {
                ours.check_and_stage(inputs, batch.label_names, score_order, width)
            })
        })?;
        self.add(&places, additions, rows as u64, batch.column_names)
    }

    /// Gives the column at `place`, or an empty accumulator while there are no columns.
    pub(super) fn column_or_blank(&self, place: usize) -> &Accumulator {
        self.columns.get(place).unwrap_or(&self.blank)
    }

    /// Adds `additions[i]` to the column at `places[i]`, and counts so many more `rows`. The first
    /// call makes the columns, and the first that has `names` names them. An error changes nothing.
    pub(super) fn add(
        &mut self,
        places: &[usize],
        mut additions: Vec<Addition>,
        rows: u64,
        names: Option<&[Label]>,
    ) -> Result<()> {
        ensure!(self.rows + rows <= MAX_ROWS, "An accumulator holds at most 2^53 rows.");
        let names = names.filter(|_| self.names.is_none());
        let names = names
            .map(|names| ColumnNames::new(buffer::collect(names.iter().cloned())?))
            .transpose()?;
        if self.columns.is_empty() {
            let mut columns = buffer::filled(places.len(), self.blank.empty_like())?;
            add_all(&mut columns, places, &mut additions)?;
            self.columns = columns;
        } else {
            add_all(&mut self.columns, places, &mut additions)?;
        }
        (self.names, self.rows) = (self.names.take().or(names), self.rows + rows);
        Ok(())
    }

    /// Gives the position among our columns of each of `width` incoming ones. They are matched by name
    /// if both have names, and otherwise by position.
    pub(super) fn places_of(&self, width: usize, names: Option<&[Label]>) -> Result<Vec<usize>> {
        let ours = self.columns.len();
        ensure!(ours == 0 || ours == width, "The accumulator has {ours} columns. Got {width}.");
        ensure!(
            names.is_none_or(|names| names.len() == width),
            "There must be one name for each column."
        );
        match (&self.names, names) {
            (Some(ours), Some(theirs)) if ours.in_order != theirs => ours.positions(theirs),
            _ => buffer::collect(0..width),
        }
    }

    /// Adds the rows of `other`.
    ///
    /// # Errors
    ///
    /// If the columns differ, or [`Accumulator::merge`] would refuse one. No column is then changed.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.merge_named(other, other.names())
    }

    /// Adds the rows of `other`, and takes its columns to have these `names` in place of their own.
    pub(super) fn merge_named(&mut self, other: &Self, names: Option<&[Label]>) -> Result<()> {
        let (header, width) = (self.blank.header.merged(&other.blank.header)?, other.columns.len());
        if width > 0 {
            let places = self.places_of(width, names)?;
            let mut additions = buffer::with_capacity(width)?;
            for (column, (&place, theirs)) in places.iter().zip(&other.columns).enumerate() {
                interrupt::checkpoint()?;
                let addition =
                    Addition::new(self.column_or_blank(place), &theirs.header, &theirs.stores);
                additions.push(
                    addition.map_err(|cause| Error::InColumn { column, cause: cause.into() })?,
                );
            }
            self.add(&places, additions, other.rows, names)?;
        }
        self.blank.header = header;
        Ok(())
    }

    /// Computes what [`by_column`](crate::by_column) gives on all the rows: bit for bit without
    /// weights, and with them up to the rounding of their sums.
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn groups(&self) -> Result<Groups> {
        let mut groups = buffer::with_capacity(self.columns.len())?;
        for (id, column) in (0..).zip(&self.columns) {
            interrupt::checkpoint()?;
            let (auc, totals) = column.summary()?.auc_and_totals();
            let [negatives, positives] =
                totals.map(|total| column.header.weight_scale.actual(total));
            groups.push(Group { id, auc, negatives, positives });
        }
        Groups::of_parts(vec![groups], Domain::I64)
    }

    /// The curve of one column.
    ///
    /// # Errors
    ///
    /// If there is no such column, or [`Accumulator::roc`] refuses its rows.
    pub fn roc(&self, column: usize) -> Result<Roc> {
        self.column(column)?.roc()
    }

    /// Gives the accumulator of one column, or a refusal if there is no such column.
    pub(crate) fn column(&self, column: usize) -> Result<&Accumulator> {
        let missing =
            || Error::bad_option("column", format_args!("below {}", self.columns.len()), column);
        self.columns.get(column).ok_or_else(missing)
    }

    /// Merges all columns into one accumulator, whose AUC is the micro average.
    ///
    /// # Errors
    ///
    /// If the columns differ in their labels.
    pub fn pooled(&self) -> Result<Accumulator> {
        let mut pooled = self.blank.empty_like();
        self.columns.iter().try_for_each(|column| pooled.merge(column)).map(|()| pooled)
    }
}
