//! The AUC of two classes.

use crate::base::answer::Answer;
use crate::base::array::Array;
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::parallel::Threads;
use crate::curve::points::{Keep, Points};
use crate::curve::weighted::WeightedPairs;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::LabelPair;
use crate::input::mask::Mask;
use crate::input::options::Options;
use crate::input::scrutiny::{Scrutiny, checked};
use crate::kernel::{count, with_key};

/// The area under the ROC curve: the chance that a positive scores above a negative, with a tie
/// as half. It is NaN, with a warning, if there is one class or a class has no weight.
///
/// ```
/// use rocauc::Options;
///
/// let (y_true, y_score) = ([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]);
/// assert_eq!(rocauc::score(&y_true, &y_score, &Options::default())?.value, 0.75);
///
/// let weighted = Options { sample_weight: Some((&[3, 1, 1, 1]).into()), ..Options::default() };
/// assert_eq!(rocauc::score(&y_true, &y_score, &weighted)?.value, 0.875);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// It refuses what scikit-learn's `roc_auc_score` refuses, in the same order. It also refuses two
/// labels of which neither is `pos_label`, and labels such as {1, 2} while `pos_label` is unstated.
pub fn score<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &Options<'a>,
) -> Result<Answer<f64>> {
    let inputs = Inputs::new(y_true, y_score, options.sample_weight);
    let mask = Mask::over(options.mask, &inputs, &[])?;
    let inputs = mask.apply(inputs);
    checked(|scrutiny| {
        let pair = inputs.open_binary(scrutiny).map_err(|error| match error {
            Error::NotBinary { .. } => Error::StrategyNeeded,
            other => other,
        })?;
        let positive = pair.positive(options.pos_label)?;
        auc_of_label(&inputs, pair, positive, None, options.threads, scrutiny)
    })
}

/// Gives the AUC of `positive` against the other label of `pair`, or NaN with a warning if only one
/// of them occurs.
pub(crate) fn auc_of_label(
    inputs: &Inputs,
    pair: LabelPair,
    positive: Number,
    max_fpr: Option<f64>,
    threads: Threads,
    scrutiny: Scrutiny,
) -> Result<Answer<f64>> {
    match Binary::unless_one_class(inputs, pair, positive, scrutiny)? {
        Some(problem) => auc(&problem, max_fpr, threads.for_work(inputs.scores.len())),
        None => Ok(Answer::one_class()),
    }
}

/// Gives the AUC of a problem that has both labels. With a `max_fpr`, which is less than 1, it
/// gives the standardized partial AUC.
pub(crate) fn auc(problem: &Binary, max_fpr: Option<f64>, threads: usize) -> Result<Answer<f64>> {
    if let Some(max_fpr) = max_fpr {
        return Points::of(problem, Keep::RocCorners, threads)?.into_partial_auc(max_fpr);
    }
    with_key!(problem.domain(), K => match problem.weights {
        None => Ok(Answer::sure(count::<K>(problem, threads)?.auc())),
        Some(weights) => {
            Ok(WeightedPairs::of_rows::<K>(problem, &weights, weights.has_negative, threads)?.answer())
        }
    })
}
