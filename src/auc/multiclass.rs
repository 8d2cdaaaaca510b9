//! The AUC of more than two classes.

use super::average::{Average, Averaged};
use super::columns::Columns;
use super::wins::{self, Wins};
use crate::auc::binary::{self, auc_of_greater};
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::buffer;
use crate::base::error::{Error, Result, ensure};
use crate::base::parallel::Threads;
use crate::base::sums::mean;
use crate::input::binary::Binary;
use crate::input::classes::Classes;
use crate::input::labels::Target;
use crate::input::probabilities::rows_sum_to_one;
use crate::input::{Inputs, Scrutiny, checked, shape};

/// More classes than this have over 2^31 pairs.
const MAX_PAIRED_CLASSES: usize = 1 << 16;

/// How many classes become binary problems.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Each class against all the others.
    #[default]
    OneVsRest,
    /// Each pair of classes, in both directions (Hand and Till).
    OneVsOne,
}

/// The options of [`multi_class`].
#[derive(Clone, Copy, Debug)]
pub struct MultiClassOptions<'a> {
    /// The number of score columns. Flat, row-major scores need it.
    pub class_count: Option<usize>,
    /// The default is one-vs-rest.
    pub strategy: Strategy,
    /// The default is the macro average. One-vs-one has no micro average.
    pub average: Average,
    /// Each column's label, ascending. The default is the distinct labels of `y_true`.
    pub labels: Option<Array<'a>>,
    /// One weight per row, for one-vs-rest only.
    pub sample_weight: Option<Array<'a>>,
    /// Whether each row must sum to 1, as it must by default.
    pub require_probabilities: bool,
    /// How many threads to use. The default is the caller's alone.
    pub threads: Threads,
}

impl Default for MultiClassOptions<'_> {
    fn default() -> Self {
        Self {
            class_count: None,
            strategy: Strategy::default(),
            average: Average::default(),
            labels: None,
            sample_weight: None,
            require_probabilities: true,
            threads: Threads::default(),
        }
    }
}

/// The ROC AUC of several classes, from one column of scores per class.
///
/// One or two columns over at most two labels take the binary path, with the greater label as
/// the positive one.
///
/// ```
/// use rocauc::MultiClassOptions;
///
/// let y_true = [0, 1, 2, 2, 2, 1];
/// let y_score = [
///     [0.6, 0.3, 0.1], [0.3, 0.5, 0.2], [0.2, 0.5, 0.3],
///     [0.1, 0.2, 0.7], [0.4, 0.4, 0.2], [0.2, 0.3, 0.5],
/// ];
/// let options = MultiClassOptions { class_count: Some(3), ..Default::default() };
/// let auc = rocauc::multi_class(&y_true, y_score.as_flattened(), &options)?;
/// assert!((auc.value.one().unwrap() - 0.7824).abs() < 1e-4);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// What scikit-learn's `roc_auc_score` refuses, in its order.
pub fn multi_class<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &MultiClassOptions<'a>,
) -> Result<Answer<Averaged>> {
    let mut inputs = Inputs::new(y_true, y_score, options.sample_weight);
    ensure!(options.class_count != Some(0), "class_count must be at least 1.");
    match in_rows(inputs.scores, options.class_count) {
        Ok(scores) => inputs.scores = scores,
        Err(error) => {
            return Inputs { weights: None, ..inputs }.open(Scrutiny::Thorough).and(Err(error));
        }
    }
    checked(|scrutiny| {
        let target = inputs.open(scrutiny)?;
        shape::vector(&inputs.labels)?;
        match target {
            Target::Binary(pair) if inputs.scores.columns() <= 2 => {
                Ok(auc_of_greater(&inputs, pair, None, options.threads, scrutiny)?
                    .map(Averaged::One))
            }
            Target::Binary(_) | Target::Multiclass => {
                check_scores(&inputs.scores, options)?;
                of_classes(&inputs, options)
            }
            _ => Err(target.unsupported()),
        }
    })
}

fn in_rows(scores: Array, class_count: Option<usize>) -> Result<Array> {
    let Some(class_count) = class_count else { return Ok(scores) };
    if scores.is_matrix() {
        let columns = scores.columns();
        ensure!(
            columns == class_count,
            "class_count is {class_count}, but y_score has {columns} columns."
        );
        return Ok(scores);
    }
    scores.with_columns(class_count).ok_or(Error::PartialRow { values: scores.len(), class_count })
}

/// The first checks of the multiclass path. Once they pass, every score is known to be finite.
pub(crate) fn check_scores(scores: &Array, options: &MultiClassOptions) -> Result<()> {
    if !scores.is_matrix() {
        return Err(Error::ScoreShape(scores.shape()));
    }
    match options.require_probabilities {
        true => rows_sum_to_one(scores, options.threads.for_work(scores.len()))?,
        false => Scrutiny::Thorough.finite_scores(scores)?,
    }
    let one_vs_one = options.strategy == Strategy::OneVsOne;
    match options.average {
        Average::Samples => Err(Error::Average { one_vs_one }),
        Average::Micro if one_vs_one => Err(Error::Average { one_vs_one }),
        _ => Ok(()),
    }
}

/// The rest of the multiclass path.
pub(crate) fn of_classes(inputs: &Inputs, options: &MultiClassOptions) -> Result<Answer<Averaged>> {
    let threads = options.threads.for_work(inputs.scores.len());
    let classes = Classes::of(&inputs.labels, threads)?;
    let column_of = classes.columns(options.labels, inputs.scores.columns())?;
    match options.strategy {
        Strategy::OneVsRest => one_vs_rest(inputs, &classes, &column_of, options.average, threads),
        Strategy::OneVsOne => one_vs_one(inputs, &classes, &column_of, options.average, threads),
    }
}

/// The AUC of one column, which is undefined before its weights are even looked at if it has one
/// class. `check_labels` runs in between.
pub(crate) fn column_auc(
    column: &Binary,
    check_labels: impl Fn() -> Result<()>,
    max_fpr: Option<f64>,
    threads: usize,
) -> Result<Answer<f64>> {
    if !column.positives.are_mixed(column.scores.len())? {
        return Ok(binary::one_class());
    }
    check_labels()?;
    column.check_weights()?;
    binary::auc(column, max_fpr, threads)
}

fn one_vs_rest(
    inputs: &Inputs,
    classes: &Classes,
    column_of: &[usize],
    average: Average,
    threads: usize,
) -> Result<Answer<Averaged>> {
    let columns = Columns::of_classes(inputs, classes, column_of)?;
    if inputs.weights.is_some() || average == Average::Micro || wins::are_large(classes) {
        return columns.average(
            average,
            &|column, threads| column_auc(column, || Ok(()), None, threads),
            threads,
        );
    }
    columns.average_of(average, || {
        let wins = Wins::count(&inputs.scores, classes, column_of, Strategy::OneVsRest, threads)?;
        let mut values = buffer::filled(inputs.scores.columns(), f64::NAN)?;
        for (class, &column) in column_of.iter().enumerate() {
            values[column] = wins.against_rest(class, inputs.scores.rows());
        }
        let undefined = values.iter().filter(|value| value.is_nan()).count();
        Ok(Answer { value: values, warnings: buffer::filled(undefined, Warning::OneClass)? })
    })
}

fn one_vs_one(
    inputs: &Inputs,
    classes: &Classes,
    column_of: &[usize],
    average: Average,
    threads: usize,
) -> Result<Answer<Averaged>> {
    if inputs.weights.is_some() {
        return Err(Error::WeightedOneVsOne);
    }
    inputs.same_rows()?;
    let (columns, present) = (inputs.scores.columns(), classes.len());
    if columns > MAX_PAIRED_CLASSES {
        return Err(Error::TooManyPairs(columns));
    }
    let wins = Wins::count(&inputs.scores, classes, column_of, Strategy::OneVsOne, threads)?;
    let pairs = (0..present).flat_map(|a| (a + 1..present).map(move |b| (a, b)));

    if average == Average::None {
        let mut matrix = buffer::filled(columns.saturating_mul(columns), f64::NAN)?;
        for (a, b) in pairs.flat_map(|(a, b)| [(a, b), (b, a)]) {
            matrix[column_of[a] * columns + column_of[b]] = wins.against_one(a, b);
        }
        let warnings = if present < columns { vec![Warning::OneClass] } else { Vec::new() };
        return Ok(Answer { value: Averaged::PerPair(matrix), warnings });
    }
    let pair_count = present * (present - 1) / 2;
    let mut values = buffer::with_capacity(pair_count)?;
    values.extend(
        pairs.clone().map(|(a, b)| (wins.against_one(a, b) + wins.against_one(b, a)) / 2.0),
    );
    let mut shares = None;
    if average == Average::Weighted {
        let (sizes, rows) = (&classes.sizes, inputs.scores.rows() as f64);
        let shares = shares.insert(buffer::with_capacity(pair_count)?);
        shares.extend(pairs.map(|(a, b)| (sizes[a] + sizes[b]) as f64 / rows));
    }
    let value = Averaged::One(mean(values, shares.as_deref())?);
    Ok(if pair_count == 0 { Answer::warned(value, Warning::OneClass) } else { Answer::sure(value) })
}
