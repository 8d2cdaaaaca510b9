//! [`MultiClassAccumulator`]: a column accumulator in which each column is one class against the rest.

use std::cmp::Ordering;
use std::sync::Arc;

use super::accumulator::Accumulator;
use super::batch::{Batch, name_of};
use super::columns::ColumnAccumulator;
use super::names::order;
use super::summary::Summary;
use crate::auc::average::{Average, Averaged, combine};
use crate::auc::each_column::each_column;
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::error::{Error, Result, ensure};
use crate::base::label::Label;
use crate::base::number::Number;
use crate::base::{buffer, interrupt};
use crate::curve::roc::Roc;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::classes::Classes;
use crate::input::labels::{Positives, Target};
use crate::input::logits::log_odds;
use crate::input::mask::Mask;
use crate::input::matrix::FiniteScores;
use crate::input::scrutiny::checked;
use crate::input::shape;
use crate::input::weights::Weights;

/// The most classes that a [`MultiClassAccumulator`] takes. Each costs about 600 bytes before it holds
/// a row, so a larger number is more likely a mistake than a model.
pub const MAX_CLASSES: usize = 1_000_000;

/// The settings of a [`MultiClassAccumulator`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MultiClassSettings {
    /// Whether the scores are logits, as in [`MultiClassOptions`](crate::MultiClassOptions). Each
    /// stored score then takes 8 bytes.
    pub from_logits: bool,
    /// Whether each row must sum to 1, as it must by default.
    pub require_probabilities: bool,
    /// The bits of mantissa that scores are rounded down to, as in [`Accumulator::new`].
    pub mantissa_bits: Option<u32>,
}

impl Default for MultiClassSettings {
    fn default() -> Self {
        Self { from_logits: false, require_probabilities: true, mantissa_bits: None }
    }
}

/// Collects the rows of a one-vs-rest [`multi_class`](crate::multi_class) batch by batch, and merges
/// with others.
///
/// ```
/// use rocauc::{Array, Average, Batch, MultiClassAccumulator};
///
/// let mut epoch = MultiClassAccumulator::new([0, 1, 2], Default::default())?;
/// for (y_true, row) in [(0, [0.6, 0.3, 0.1]), (1, [0.3, 0.5, 0.2]), (2, [0.2, 0.5, 0.3])] {
///     epoch.update(&[y_true], Array::from(&row).with_columns(3).unwrap(), &Batch::default())?;
/// }
/// assert_eq!(epoch.score(Average::None)?.value, rocauc::Averaged::PerClass(vec![1.0, 0.75, 1.0]));
/// # Ok::<(), rocauc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MultiClassAccumulator {
    /// The label of each column. The list is shared, so that an empty copy needs no memory.
    pub(super) labels: Arc<Vec<Label>>,
    pub(super) settings: MultiClassSettings,
    pub(super) classes: ColumnAccumulator,
}

impl MultiClassAccumulator {
    /// Makes an empty accumulator. `labels` has the label of each score column, in ascending order.
    ///
    /// # Errors
    ///
    /// For fewer than two labels or more than [`MAX_CLASSES`], labels that repeat or do not ascend,
    /// and `mantissa_bits` above 52.
    pub fn new(
        labels: impl IntoIterator<Item: Into<Label>>,
        settings: MultiClassSettings,
    ) -> Result<Self> {
        let within_limit = |count: usize| match count <= MAX_CLASSES {
            true => Ok(()),
            false => Err(Error::bad_option("labels", format_args!("at most {MAX_CLASSES}"), count)),
        };
        let labels = labels.into_iter();
        within_limit(labels.size_hint().0)?;
        let counted =
            labels.zip(1..).map(|(label, count)| within_limit(count).map(|()| label.into()));
        Self::of_labels(buffer::try_collect(counted)?, settings)
    }

    /// Makes an empty accumulator of any number of classes, as a stored one may have.
    pub(super) fn of_labels(labels: Vec<Label>, settings: MultiClassSettings) -> Result<Self> {
        if labels.len() < 2 {
            return Err(Error::bad_option("labels", "at least two", labels.len()));
        }
        for pair in labels.windows(2) {
            let ordering = match pair {
                [Label::Number(a), Label::Number(b)] => a.partial_cmp(b),
                [Label::Text(a), Label::Text(b)] => Some(a.cmp(b)),
                _ => None,
            };
            match ordering {
                Some(Ordering::Less) => {}
                Some(Ordering::Equal) => return Err(Error::LabelsRepeat),
                _ => return Err(Error::LabelsUnordered),
            }
        }
        let classes = ColumnAccumulator::new(&Accumulator::new(1, settings.mantissa_bits)?);
        Ok(Self { labels: Arc::new(labels), settings, classes })
    }

    /// Makes an empty accumulator with the same labels and settings.
    pub fn empty_like(&self) -> Self {
        Self { labels: self.labels.clone(), classes: self.classes.empty_like(), ..*self }
    }

    /// Forgets all rows.
    pub fn reset(&mut self) {
        self.classes.reset();
    }

    /// The label of each column.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// The settings that the accumulator was made with.
    pub fn settings(&self) -> MultiClassSettings {
        self.settings
    }

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.classes.rows()
    }

    /// The bytes of memory that the state holds.
    pub fn memory(&self) -> usize {
        size_of_val(self.labels()) + self.classes.memory()
    }

    /// The accumulator that has a column for each class, in which that class is labelled 1 and the rest
    /// 0. It has no columns before the first row.
    pub fn classes(&self) -> &ColumnAccumulator {
        &self.classes
    }

    /// Adds a batch: a label and a row of scores for each row. It may be empty or lack any class.
    ///
    /// Score columns stand for the labels by position. But if their `column_names` are those of the
    /// first named batch in another order, they are taken in the order of that batch.
    ///
    /// # Errors
    ///
    /// Arrays that [`multi_class`](crate::multi_class) refuses, and a negative weight. No class is
    /// then changed.
    pub fn update<'a>(
        &mut self,
        y_true: impl Into<Array<'a>>,
        y_score: impl Into<Array<'a>>,
        batch: &Batch<'a>,
    ) -> Result<()> {
        let inputs = Inputs::new(y_true, y_score, batch.sample_weight);
        let mask = Mask::over(batch.mask, &inputs, &[])?;
        let (inputs, width) = (mask.apply(inputs), self.labels.len());
        inputs.same_rows()?;
        if inputs.labels.rows() == 0 {
            return Ok(());
        }
        if inputs.scores.is_matrix() && inputs.scores.columns() != width {
            return Err(Error::LabelCount { labels: width, columns: inputs.scores.columns() });
        }
        let odds = self.settings.from_logits && inputs.scores.is_matrix();
        let odds = odds.then(|| log_odds(&inputs.scores, 1)).transpose();
        let odds = odds.map_err(|error| mask.renumber(error))?;
        let scores = match &odds {
            Some(odds) => shape::in_rows(odds.into(), Some(width))?,
            None => inputs.scores,
        };
        let scores = self.check(&Inputs { scores, ..inputs })?;
        let codes = self.codes(&inputs.labels, batch.label_names)?;
        let weights = inputs.weights.map(Weights::measure).transpose()?;
        weights.iter().try_for_each(|weights| weights.finite().and(weights.not_negative()))?;

        let (labels, rows) = (inputs.labels, inputs.labels.rows());
        let (places, names) = self.match_columns(batch.column_names)?;
        let additions =
            each_column([Some(scores.array().into())], width, 1, |column, [array], _| {
                let class = places[column];
                let (ours, (positive, size)) = (self.classes.column_or_blank(class), codes[class]);
                let positives = Positives::Equal { labels, positive, only_other: None };
                let scores = scores.column(array.expect("the table was given"));
                let problem = Binary::of_matrix(scores, positives, weights);
                let negative = (size < rows).then(|| 0.into());
                let header = ours.header.of_batch(&problem, size > 0, negative, batch.score_order);
                // The arrays have passed every check, so only another thread can have spoiled them.
                checked(|_| ours.stage(&problem, &header, width))
            })?;
        self.classes.add(&places, additions, rows as u64, names)
    }

    /// Checks that the labels are a vector of classes, and that the scores suit the settings.
    fn check<'a>(&self, inputs: &Inputs<'a>) -> Result<FiniteScores<'a>> {
        let must_sum_to_one = self.settings.require_probabilities && !self.settings.from_logits;
        checked(|scrutiny| {
            let target = inputs.open(scrutiny)?;
            shape::vector(&inputs.labels)?;
            match target {
                Target::Binary(_) | Target::Multiclass => {
                    FiniteScores::per_class(inputs.scores, must_sum_to_one, 1)
                }
                _ => Err(target.unsupported()),
            }
        })
    }

    /// Gives for each class the value that stands for it in `labels`, and how many rows have that value.
    fn codes(&self, labels: &Array, names: Option<&[Label]>) -> Result<Vec<(Number, usize)>> {
        // No label equals NaN, which suits a class that is absent.
        let mut codes = buffer::filled(self.labels.len(), (Number::Float(f64::NAN), 0))?;
        let present = Classes::of(labels, 1)?;
        for (&code, &size) in present.labels.iter().zip(&present.sizes) {
            codes[self.class_of(&name_of(code, names)?).ok_or(Error::LabelsIncomplete)?] =
                (code, size);
        }
        Ok(codes)
    }

    /// Gives the class that each incoming score column stands for, and the columns' names unless they
    /// are to be ignored. Columns whose names are not the stored ones in some order stand for the classes
    /// by position, but are refused if a stored name has moved.
    fn match_columns<'a>(
        &self,
        names: Option<&'a [Label]>,
    ) -> Result<(Vec<usize>, Option<&'a [Label]>)> {
        let width = self.labels.len();
        match self.classes.places_of(width, names) {
            Err(error) if error.is_refusal() && self.classes.names().is_some() => {
                let has_moved =
                    |(at, name)| self.classes.position(name).is_some_and(|own| own != at);
                ensure!(
                    !names.into_iter().flatten().enumerate().any(has_moved),
                    "The score columns have only some of the names that they had before, and one of \
                     those has moved. Give them the same names, or the same order, each time."
                );
                Ok((buffer::collect(0..width)?, None))
            }
            places => Ok((places?, names)),
        }
    }

    /// Gives the position of `label` among the labels.
    fn class_of(&self, label: &Label) -> Option<usize> {
        self.labels.binary_search_by(|own| order(own, label)).ok()
    }

    /// Adds the rows of `other`.
    ///
    /// # Errors
    ///
    /// If the labels or the settings differ, or the order of named columns. No class is then changed.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        ensure!(
            self.labels == other.labels,
            "Cannot merge accumulators that differ in their labels."
        );
        ensure!(
            self.settings == other.settings,
            "Cannot merge accumulators that differ in from_logits, require_probabilities or mantissa_bits."
        );
        let (places, names) = self.match_columns(other.classes.names())?;
        ensure!(
            places.is_sorted(),
            "The score columns have the same names in another order, so they stood for other classes. \
             Give every accumulator its columns in the order of the labels."
        );
        self.classes.merge_named(&other.classes, names)
    }

    /// Computes what one-vs-rest [`multi_class`](crate::multi_class) gives on all the rows, with these
    /// labels: bit for bit without weights, and with them up to the rounding of their sums.
    ///
    /// # Errors
    ///
    /// For [`Average::Samples`], and if every weight is zero.
    pub fn score(&self, average: Average) -> Result<Answer<Averaged>> {
        match average {
            Average::Samples => return Err(Error::Average { one_vs_one: false }),
            Average::Micro => return Ok(self.classes.pooled()?.score()?.map(Averaged::One)),
            _ => {}
        }
        let (mut aucs, mut totals) = (Answer::sure(Vec::new()), Vec::new());
        for column in 0..self.labels.len() {
            interrupt::checkpoint()?;
            let summary = self.classes.column_or_blank(column).summary()?;
            let auc = Summary::auc(&[summary])?.located(Warning::OneClassColumn { column });
            buffer::push(&mut totals, summary.auc_and_totals().1[1])?;
            aucs.push(auc)?;
        }
        let scale = self.classes.column_or_blank(0).header.weight_scale;
        let totals = (average == Average::Weighted && self.rows() > 0).then_some(totals);
        combine(average, totals, scale, || Ok(aucs))
    }

    /// The curve of one class against the rest. For logits its thresholds are half the log-odds.
    ///
    /// # Errors
    ///
    /// If there is no such label, or [`Accumulator::roc`] refuses the class's rows.
    pub fn roc(&self, label: impl Into<Label>) -> Result<Roc> {
        self.class(&label.into())?.roc()
    }

    /// Gives the accumulator of the class that has this label, against the rest.
    pub(crate) fn class(&self, label: &Label) -> Result<&Accumulator> {
        let unknown = || Error::bad_option("label", "one of the labels", label);
        let class = self.class_of(label).ok_or_else(unknown)?;
        Ok(self.classes.column_or_blank(class))
    }
}
