//! The metrics that take binary, multiclass or multilabel input.

use crate::auc::average::{Average, Averaged};
use crate::auc::binary::auc_of_label;
use crate::auc::columns::ScoreMatrix;
use crate::auc::multiclass::{self, MultiClassOptions};
use crate::auc::multilabel::multilabel;
use crate::auc::strategy::Strategy;
use crate::base::answer::Answer;
use crate::base::array::Array;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::parallel::Threads;
use crate::curve::precision::average_precision;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::classes::Classes;
use crate::input::labels::{Positives, Target};
use crate::input::mask::Mask;
use crate::input::matrix::FiniteScores;
use crate::input::options::{Options, check_max_fpr};
use crate::input::scrutiny::checked;
use crate::input::shape;

/// The options of [`roc_auc_score`], named as in scikit-learn.
#[derive(Clone, Copy, Debug, Default)]
pub struct RocAucOptions<'a> {
    /// How to average over classes or labels. It is ignored for binary labels.
    pub average: Average,
    /// One weight per row.
    pub sample_weight: Option<Array<'a>>,
    /// If set, the result is the standardized partial AUC up to this false-positive rate, which must be
    /// in (0, 1].
    pub max_fpr: Option<Number>,
    /// One-vs-rest or one-vs-one. Multiclass labels are refused if this is not set.
    pub multi_class: Option<Strategy>,
    /// Each column's label, for multiclass input.
    pub labels: Option<Array<'a>>,
    /// How many threads to use.
    pub threads: Threads,
}

/// The ROC AUC of binary, multiclass or multilabel input. Of two labels the greater is positive.
///
/// # Errors
///
/// If scikit-learn would refuse the input, or multilabel input has too few score columns. Of several
/// faults, the one that scikit-learn finds first is reported.
pub fn roc_auc_score<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &RocAucOptions<'a>,
) -> Result<Answer<Averaged>> {
    let RocAucOptions { average, labels, threads, .. } = *options;
    let max_fpr = options.max_fpr.map(check_max_fpr).transpose()?.filter(|&rate| rate < 1.0);
    let inputs = Inputs::new(y_true, y_score, options.sample_weight);
    checked(|scrutiny| match inputs.open(scrutiny)? {
        Target::Binary(pair) if inputs.scores.columns() <= 2 => {
            Ok(auc_of_label(&inputs, pair, pair.high, max_fpr, threads, scrutiny)?
                .map(Averaged::One))
        }
        Target::Binary(_) | Target::Multiclass => {
            max_fpr.map_or(Ok(()), |rate| Err(Error::PartialMultiClass(rate)))?;
            let strategy = options.multi_class.ok_or(Error::StrategyNeeded)?;
            let options =
                MultiClassOptions { strategy, average, labels, threads, ..Default::default() };
            let scores = multiclass::check_scores(inputs.scores, &options)?;
            if (strategy, average) == (Strategy::OneVsOne, Average::None) {
                return Err(Error::UnaveragedOneVsOne);
            }
            multiclass::of_classes(&inputs, scores, &options)
        }
        Target::Multilabel(pair) => {
            multilabel(&inputs, pair, average, max_fpr, threads.for_work(inputs.scores.len()))
        }
        target @ Target::Unsupported(_) => Err(target.unsupported()),
    })
}

/// The mean of the precisions at each threshold, weighted by the recall gained there. As in
/// scikit-learn, an unstated `pos_label` is 1 whatever the labels.
///
/// # Errors
///
/// If scikit-learn would refuse the input, or multilabel input has too few score columns. Of several
/// faults, the one that scikit-learn finds first is reported.
pub fn average_precision_score<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    average: Average,
    options: &Options<'a>,
) -> Result<Answer<Averaged>> {
    let inputs = Inputs::new(y_true, y_score, options.sample_weight);
    let mask = Mask::over(options.mask, &inputs, &[])?;
    let inputs = mask.apply(inputs);
    let (pos_label, threads) =
        (options.pos_label.number(), options.threads.for_work(inputs.scores.len()));
    let metric = |column: &Binary, threads| {
        column.check_weights().and_then(|()| average_precision(column, threads))
    };
    inputs.weights.iter().try_for_each(shape::vector)?;
    checked(|scrutiny| match inputs.target(scrutiny)? {
        Target::Binary(pair) => {
            pair.require(pos_label)?;
            let positives = Positives::of(inputs.labels, pair, pos_label);
            Ok(average_precision(&Binary::check(&inputs, positives, scrutiny)?, threads)?
                .map(Averaged::One))
        }
        target @ Target::Unsupported(_) => Err(target.unsupported()),
        target if pos_label != Number::Int(1) => Err(Error::PosLabelFixed(target.name())),
        Target::Multilabel(_) => {
            ScoreMatrix::of_indicators(&inputs, pos_label)?.average(average, &metric, threads)
        }
        Target::Multiclass => {
            let classes = Classes::of(&inputs.labels, threads)?;
            if inputs.scores.shape() != [inputs.labels.rows(), classes.len()] {
                return Err(Error::ScoreShape(inputs.scores.shape()));
            }
            let column_of = buffer::collect(0..classes.len())?;
            inputs.same_rows()?;
            let scores = FiniteScores::check(inputs.scores)?;
            let columns = ScoreMatrix::of_classes(&inputs, scores, &classes, &column_of)?;
            columns.average(average, &metric, threads)
        }
    })
}
