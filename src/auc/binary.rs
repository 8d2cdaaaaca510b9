//! The AUC of two classes.

use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::error::Result;
use crate::base::parallel::Threads;
use crate::curve::points::{Keep, Points};
use crate::curve::rates::weighted_auc;
use crate::input::binary::Binary;
use crate::input::labels::{LabelPair, Positives};
use crate::input::{Inputs, Options, Scrutiny, checked};
use crate::kernel::count::count;
use crate::kernel::key::with_key;
use crate::kernel::tally::Tallier;

/// The area under the ROC curve: the chance that a positive scores above a negative, with a tie
/// as half. NaN, with a warning, if there is one class or a class has no weight.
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
/// What scikit-learn's `roc_auc_score` refuses, in its order, and two labels of which neither is
/// `pos_label`.
pub fn score<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &Options<'a>,
) -> Result<Answer<f64>> {
    let inputs = Inputs::new(y_true, y_score, options.sample_weight);
    checked(|scrutiny| {
        let (positives, pair) = inputs.open_binary(options.pos_label, scrutiny)?;
        checked_auc(&inputs, positives, pair.is_single(), None, options.threads, scrutiny)
    })
}

/// scikit-learn's binary path, where the greater label is the positive one.
pub(crate) fn auc_of_greater(
    inputs: &Inputs,
    pair: LabelPair,
    max_fpr: Option<f64>,
    threads: Threads,
    scrutiny: Scrutiny,
) -> Result<Answer<f64>> {
    let positives = Positives::of(inputs.labels, pair, pair.high);
    checked_auc(inputs, positives, pair.is_single(), max_fpr, threads, scrutiny)
}

fn checked_auc(
    inputs: &Inputs,
    positives: Positives,
    is_single: bool,
    max_fpr: Option<f64>,
    threads: Threads,
    scrutiny: Scrutiny,
) -> Result<Answer<f64>> {
    if is_single {
        // No kernel will read the scores.
        Scrutiny::Thorough.finite_scores(&inputs.scores)?;
        return Ok(one_class());
    }
    let problem = Binary::check(inputs, positives, scrutiny)?;
    auc(&problem, max_fpr, threads.for_work(inputs.scores.len()))
}

pub(crate) fn one_class() -> Answer<f64> {
    Answer::warned(f64::NAN, Warning::OneClass)
}

/// The AUC of a problem that has both labels. `max_fpr` is less than 1.
pub(crate) fn auc(problem: &Binary, max_fpr: Option<f64>, threads: usize) -> Result<Answer<f64>> {
    if let Some(max_fpr) = max_fpr {
        return Points::of(problem, Keep::RocCorners, threads)?.into_partial_auc(max_fpr);
    }
    with_key!(problem.domain(), K => match problem.weights {
        None => Ok(Answer::sure(count::<K>(problem, threads)?.auc())),
        Some(weights) => {
            Ok(weighted_auc(&mut Tallier::<K>::default(), problem, weights.has_negative, threads)?.0)
        }
    })
}
