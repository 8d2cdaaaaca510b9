//! The AUC of more than two classes.

use super::average::{Average, Averaged};
use super::columns::ScoreMatrix;
use super::strategy::Strategy;
use crate::auc::binary::{self, auc_of_label};
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::error::{Error, Result};
use crate::base::parallel::Threads;
use crate::base::sums::mean;
use crate::base::{buffer, interrupt};
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::classes::Classes;
use crate::input::labels::{LabelPair, Target};
use crate::input::logits::log_odds;
use crate::input::mask::Mask;
use crate::input::matrix::FiniteScores;
use crate::input::scrutiny::{Scrutiny, checked};
use crate::input::shape;
use crate::kernel::{
    ClassTile, MAX_OWN_ROWS, OneVsOneCounts, OwnRows, Pairs, pairs_by_column,
    weighted_pairs_by_column,
};

/// More classes than this have over 2^31 pairs.
const MAX_PAIRED_CLASSES: usize = 1 << 16;

/// The options of [`multi_class`].
#[derive(Clone, Copy, Debug)]
pub struct MultiClassOptions<'a> {
    /// The number of score columns. Flat, row-major scores need it.
    pub class_count: Option<usize>,
    /// How the classes become binary problems. The default is one-vs-rest.
    pub strategy: Strategy,
    /// How the problems' values become one. The default is the macro average. One-vs-one has no micro
    /// average.
    pub average: Average,
    /// Each column's label, ascending. The default is the distinct labels of `y_true`.
    pub labels: Option<Array<'a>>,
    /// One weight per row, for one-vs-rest only.
    pub sample_weight: Option<Array<'a>>,
    /// One boolean per row. A row where it is false is never looked at.
    pub mask: Option<Array<'a>>,
    /// Whether each row must sum to 1, as it must by default.
    pub require_probabilities: bool,
    /// Whether the scores are logits or log-probabilities. Each class is then ranked as its softmax
    /// probability would rank, but without saturating, and rows need not sum to 1. Minus infinity
    /// is probability 0. This takes 8 bytes of memory for each score.
    pub from_logits: bool,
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
            mask: None,
            require_probabilities: true,
            from_logits: false,
            threads: Threads::default(),
        }
    }
}

/// The ROC AUC of several classes, from one column of scores per class.
///
/// One column over at most two labels is a binary problem, with the greater label as the positive
/// one. So are two columns of logits, which are ranked by the second less the first, unless
/// [`Average::None`] asks for a value per column.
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
/// It refuses what scikit-learn's `roc_auc_score` refuses, in the same order. Logits may be minus
/// infinity, unless a whole row is.
pub fn multi_class<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &MultiClassOptions<'a>,
) -> Result<Answer<Averaged>> {
    with_class_scores(y_true.into(), y_score.into(), options, |_, auc| Ok(auc))
}

/// Computes [`multi_class`], and passes the result to `finish` with the inputs that it was computed
/// from: masked, and with any logits replaced by their log-odds.
pub(crate) fn with_class_scores<T>(
    y_true: Array,
    y_score: Array,
    options: &MultiClassOptions,
    finish: impl FnOnce(&Inputs, Answer<Averaged>) -> Result<T>,
) -> Result<T> {
    let mut inputs = Inputs::new(y_true, y_score, options.sample_weight);
    if options.class_count == Some(0) {
        return Err(Error::bad_option("class_count", "at least 1", 0));
    }
    inputs.scores = shape::in_rows(inputs.scores, options.class_count).or_else(|error| {
        // Bad labels and bad scores are reported before a bad shape.
        match options.from_logits {
            true => inputs.target(Scrutiny::Thorough),
            false => Inputs { weights: None, ..inputs }.open(Scrutiny::Thorough),
        }
        .and(Err(error))
    })?;
    let mask = Mask::over(options.mask, &inputs, &[])?;
    let inputs = mask.apply(inputs);
    // A single logit is the log-odds already.
    if !options.from_logits || inputs.scores.columns() < 2 {
        return finish(&inputs, of_scores(&inputs, options)?);
    }
    let scores = log_odds(&inputs.scores, options.threads.for_work(inputs.scores.len()))
        .or_else(|error| inputs.target(Scrutiny::Thorough).and(Err(mask.renumber(error))))?;
    let scores = shape::in_rows(Array::from(&scores), Some(inputs.scores.columns()))?;
    let inputs = Inputs { scores, ..inputs };
    finish(&inputs, of_scores(&inputs, options)?)
}

/// Scores `inputs` as a binary or a multiclass problem, whichever they are. Any logits have been
/// replaced by their log-odds.
fn of_scores(inputs: &Inputs, options: &MultiClassOptions) -> Result<Answer<Averaged>> {
    let columns = inputs.scores.columns();
    let is_two_logits = options.from_logits && columns == 2;
    checked(|scrutiny| {
        let target = inputs.open(scrutiny)?;
        shape::vector(&inputs.labels)?;
        match target {
            Target::Binary(pair) if columns <= 2 && !is_two_logits => {
                of_greater_label(inputs, pair, options.threads, scrutiny)
            }
            Target::Binary(pair) if is_two_logits && options.average != Average::None => {
                check_average(options)?;
                if options.labels.is_some() {
                    Classes::of(&inputs.labels, 1)?.columns(options.labels, columns)?;
                }
                let second = Inputs { scores: inputs.scores.column(1), ..*inputs };
                of_greater_label(&second, pair, options.threads, scrutiny)
            }
            Target::Binary(_) | Target::Multiclass => {
                of_classes(inputs, check_scores(inputs.scores, options)?, options)
            }
            _ => Err(target.unsupported()),
        }
    })
}

/// Gives the binary AUC with the greater of the two labels as the positive one.
fn of_greater_label(
    inputs: &Inputs,
    pair: LabelPair,
    threads: Threads,
    scrutiny: Scrutiny,
) -> Result<Answer<Averaged>> {
    Ok(auc_of_label(inputs, pair, pair.high, None, threads, scrutiny)?.map(Averaged::One))
}

/// Makes the first checks of a multiclass problem: that the scores are finite and, if required, sum
/// to 1 in each row, and that the strategy has the average.
pub(crate) fn check_scores<'a>(
    scores: Array<'a>,
    options: &MultiClassOptions,
) -> Result<FiniteScores<'a>> {
    let must_sum_to_one = options.require_probabilities && !options.from_logits;
    let threads = options.threads.for_work(scores.len());
    let scores = FiniteScores::per_class(scores, must_sum_to_one, threads)?;
    check_average(options).map(|()| scores)
}

fn check_average(options: &MultiClassOptions) -> Result<()> {
    let one_vs_one = options.strategy == Strategy::OneVsOne;
    match options.average {
        Average::Samples => Err(Error::Average { one_vs_one }),
        Average::Micro if one_vs_one => Err(Error::Average { one_vs_one }),
        _ => Ok(()),
    }
}

/// Makes the remaining checks of a multiclass problem, and scores it. `scores` are those of
/// `inputs`, as [`check_scores`] returned them.
pub(crate) fn of_classes(
    inputs: &Inputs,
    scores: FiniteScores,
    options: &MultiClassOptions,
) -> Result<Answer<Averaged>> {
    let (average, threads) = (options.average, options.threads.for_work(inputs.scores.len()));
    let classes = Classes::of(&inputs.labels, threads)?;
    let column_of = classes.columns(options.labels, inputs.scores.columns())?;
    match options.strategy {
        Strategy::OneVsRest => one_vs_rest(inputs, scores, &classes, &column_of, average, threads),
        Strategy::OneVsOne => one_vs_one(inputs, &classes, &column_of, average, threads),
    }
}

/// Makes a warning for each of `columns` columns whose AUC is undefined.
fn one_class_columns(columns: usize, is_undefined: impl Fn(usize) -> bool) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    for column in (0..columns).filter(|&column| is_undefined(column)) {
        buffer::push(&mut warnings, Warning::OneClassColumn { column })?;
    }
    Ok(warnings)
}

/// Gives the AUC of one column. A column with one class is undefined, whatever faults its labels or
/// weights have. Any other must pass `check_labels`, and then the check of its weights.
pub(super) fn column_auc(
    column: &Binary,
    check_labels: impl Fn() -> Result<()>,
    max_fpr: Option<f64>,
    threads: usize,
) -> Result<Answer<f64>> {
    if !column.positives.are_mixed(column.scores().len())? {
        return Ok(Answer::one_class());
    }
    check_labels()?;
    column.check_weights()?;
    binary::auc(column, max_fpr, threads)
}

fn one_vs_rest(
    inputs: &Inputs,
    scores: FiniteScores,
    classes: &Classes,
    column_of: &[usize],
    average: Average,
    threads: usize,
) -> Result<Answer<Averaged>> {
    let columns = ScoreMatrix::of_classes(inputs, scores, classes, column_of)?;
    let are_too_large_to_sweep = classes.rows() / classes.len() > MAX_OWN_ROWS;
    if average == Average::Micro || are_too_large_to_sweep {
        return columns.average(average, &plain_auc, threads);
    }
    columns.average_of(average, || {
        against_rest(&columns, &ClassColumns { classes, column_of }, threads)
    })
}

/// Tells a sweep which rows each column owns: class `c` owns column `column_of[c]`.
struct ClassColumns<'a> {
    classes: &'a Classes,
    column_of: &'a [usize],
}

impl OwnRows for ClassColumns<'_> {
    fn of(&self, column: usize) -> impl Iterator<Item = &[usize]> {
        let rows_of = |class| self.classes.tiles.iter().map(move |tile| tile.rows_of(class));
        self.column_of.binary_search(&column).into_iter().flat_map(rows_of)
    }
}

/// Gives the whole AUC of a column whose labels need no further check.
fn plain_auc(column: &Binary, threads: usize) -> Result<Answer<f64>> {
    column_auc(column, || Ok(()), None, threads)
}

/// Gives each column's AUC of its own rows against the rest, and a warning for each column that has
/// none. One sweep does the work, apart from any weighted columns that it cannot take.
pub(super) fn against_rest(
    columns: &ScoreMatrix,
    own: &impl OwnRows,
    threads: usize,
) -> Result<Answer<Vec<f64>>> {
    let scores = columns.scores();
    if let Some(weights) = &columns.weights {
        // The sweep takes only valid weights of one sign. Each column deals with any others itself.
        if weights.has_negative || weights.check().is_err() {
            return columns.each_column(&[], &plain_auc, threads);
        }
        let pairs =
            weighted_pairs_by_column(&scores, own, &|pick, out| weights.read(pick, out), threads)?;
        let known = buffer::collect(pairs.into_iter().map(|pairs| pairs.map(Pairs::auc)))?;
        return columns.each_column(&known, &plain_auc, threads);
    }
    let values =
        buffer::collect(pairs_by_column(&scores, own, threads)?.into_iter().map(Pairs::auc))?;
    let warnings = one_class_columns(values.len(), |column| values[column].is_nan())?;
    Ok(Answer { value: values, warnings })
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
    let tiles = classes.tiles.iter().map(|tile| ClassTile { rows: &tile.rows, parts: &tile.parts });
    let (own, tiles) = (ClassColumns { classes, column_of }, buffer::collect(tiles)?);
    let wins = OneVsOneCounts::count(&inputs.scores, &own, column_of, &tiles, threads)?;

    if average == Average::None {
        let mut matrix = buffer::with_capacity(columns.saturating_mul(columns))?;
        for column in 0..columns {
            interrupt::pace(matrix.len(), columns)?;
            matrix.resize(matrix.len() + columns, f64::NAN);
            let Ok(a) = column_of.binary_search(&column) else { continue };
            for b in (0..present).filter(|&b| b != a) {
                matrix[column * columns + column_of[b]] = wins.auc(a, b);
            }
        }
        let warnings =
            one_class_columns(columns, |column| column_of.binary_search(&column).is_err())?;
        return Ok(Answer { value: Averaged::PerPair(matrix), warnings });
    }
    let pair_count = present * (present - 1) / 2;
    let mut values = buffer::with_capacity(pair_count)?;
    let mut shares =
        (average == Average::Weighted).then(|| buffer::with_capacity(pair_count)).transpose()?;
    let (sizes, rows) = (&classes.sizes, inputs.scores.rows() as f64);
    for a in 0..present {
        interrupt::pace(values.len(), present - a - 1)?;
        values.extend((a + 1..present).map(|b| (wins.auc(a, b) + wins.auc(b, a)) / 2.0));
        if let Some(shares) = &mut shares {
            shares.extend((a + 1..present).map(|b| (sizes[a] + sizes[b]) as f64 / rows));
        }
    }
    let value = Averaged::One(mean(values, shares.as_deref())?);
    Ok(if pair_count == 0 { Answer::warned(value, Warning::OneClass) } else { Answer::sure(value) })
}
