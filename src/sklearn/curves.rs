//! The curves as arrays, and the area under any of them.

use crate::base::answer::{Answer, Warning};
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::{Error, Result, ensure};
use crate::base::number::{Number, Values};
use crate::base::parallel::Threads;
use crate::base::sums::SegmentSums;
use crate::curve::area::direction;
use crate::curve::bisect;
use crate::curve::points::{Keep, Points};
use crate::curve::precision::precision;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::{Positives, Target};
use crate::input::scrutiny::{Scrutiny, checked};
use crate::input::shape;
use crate::input::values::read_floats;
use crate::kernel::Domain;

/// The options of [`roc_curve`] and [`precision_recall_curve`].
#[derive(Clone, Copy, Debug, Default)]
pub struct CurveOptions<'a> {
    /// The positive label. It is needed unless the labels are from {0, 1} or {-1, 1}. Every other label
    /// is negative.
    pub pos_label: Option<Number>,
    /// One weight per row.
    pub sample_weight: Option<Array<'a>>,
    /// Whether to leave out points that do not change the curve's shape. By default the ROC
    /// curve does, and the precision-recall curve does not.
    pub drop_intermediate: Option<bool>,
    /// How many threads to use.
    pub threads: Threads,
}

/// The result of [`roc_curve`]: the rates by descending threshold, starting at an infinite one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RocCurve {
    /// The false-positive rates.
    pub fpr: Vec<f64>,
    /// The true-positive rates.
    pub tpr: Vec<f64>,
    /// A row is flagged when its score is at least the threshold.
    pub thresholds: Vec<f64>,
}

/// The result of [`precision_recall_curve`]: precision and recall by ascending threshold, then a last
/// point of precision 1 and recall 0 that has no threshold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PrecisionRecallCurve {
    /// The share of flagged rows that are positive.
    pub precision: Vec<f64>,
    /// The share of positive rows that are flagged.
    pub recall: Vec<f64>,
    /// A row is flagged when its score is at least the threshold.
    pub thresholds: Values,
}

/// The result of [`det_curve`]: the error rates by ascending threshold, from the last threshold with no
/// false negative to the first with no false positive.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DetCurve {
    /// The false-positive rates.
    pub fpr: Vec<f64>,
    /// The false-negative rates.
    pub fnr: Vec<f64>,
    /// A row is flagged when its score is at least the threshold.
    pub thresholds: Vec<f64>,
}

/// Checks the inputs as scikit-learn's curve functions do, and returns the points of their tally that
/// `keep` selects.
fn points(inputs: &Inputs, options: &CurveOptions, keep: Keep) -> Result<Points> {
    checked(|scrutiny| {
        let positives = match (inputs.target(scrutiny)?, options.pos_label) {
            (Target::Binary(pair), given) => {
                let positive = given.map_or_else(|| pair.implied_positive(), Ok)?;
                // The hopeful run assumes two labels, and leaves the kernel's pass to notice a third.
                // It cannot do so if neither label is the positive one. The caller never sees this
                // error: it only makes `checked` start the thorough run, which accepts such labels.
                if scrutiny == Scrutiny::Hopeful {
                    pair.require(positive)?;
                }
                Positives::of(inputs.labels, pair, positive)
            }
            (Target::Multiclass, Some(positive)) => {
                Positives::Equal { labels: inputs.labels, positive, only_other: None }
            }
            (target, _) => return Err(target.unsupported()),
        };
        let problem = Binary::check(inputs, positives, scrutiny)?;
        Points::of(&problem, keep, options.threads.for_work(inputs.scores.len()))
    })
}

/// The ROC curve. The rates of a class with no weight are NaN, with a warning.
///
/// # Errors
///
/// If scikit-learn would refuse the input. Of several faults, the one that it finds first is reported.
pub fn roc_curve<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &CurveOptions<'a>,
) -> Result<Answer<RocCurve>> {
    let inputs = Inputs::new(y_true, y_score, options.sample_weight);
    let keep = if options.drop_intermediate.unwrap_or(true) { Keep::RocCorners } else { Keep::All };
    Ok(points(&inputs, options, keep)?.into_rates().map(|rates| {
        let mut thresholds = Domain::of(inputs.scores.dtype()).floats(rates.keys);
        inputs.scores.resolve_ranks(&mut thresholds);
        thresholds[0] = f64::INFINITY;
        RocCurve { fpr: rates.fp, tpr: rates.tp, thresholds }
    }))
}

/// The precision-recall curve. Without positives, recall is 1 throughout, with a warning.
///
/// # Errors
///
/// If scikit-learn would refuse the input. Of several faults, the one that it finds first is reported.
pub fn precision_recall_curve<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &CurveOptions<'a>,
) -> Result<Answer<PrecisionRecallCurve>> {
    let inputs = Inputs::new(y_true, y_score, options.sample_weight);
    let keep =
        if options.drop_intermediate.unwrap_or(false) { Keep::RecallChanges } else { Keep::All };
    let points = points(&inputs, options, keep)?;
    let positives = points.positives();
    let Points { mut keys, tp: mut recalls, fp: mut precisions } = points;
    for (tp, fp) in recalls.iter_mut().zip(&mut precisions) {
        (*tp, *fp) = (if positives == 0.0 { 1.0 } else { *tp / positives }, precision(*tp, *fp));
    }
    (precisions[0], recalls[0]) = (1.0, 0.0);
    precisions.reverse();
    recalls.reverse();
    keys.reverse();
    keys.pop();
    let thresholds = Domain::of(inputs.scores.dtype()).values(keys);
    let curve = PrecisionRecallCurve { precision: precisions, recall: recalls, thresholds };
    Ok(if positives == 0.0 {
        Answer::warned(curve, Warning::RecallWithoutPositives)
    } else {
        Answer::sure(curve)
    })
}

/// The detection error tradeoff curve. The rates of a class with no weight are NaN, with a warning.
///
/// # Errors
///
/// If scikit-learn would refuse the input. Of several faults, the one that it finds first is reported.
pub fn det_curve<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    options: &CurveOptions<'a>,
) -> Result<Answer<DetCurve>> {
    let inputs = Inputs::new(y_true, y_score, options.sample_weight);
    let Points { mut keys, mut tp, mut fp } = points(&inputs, options, Keep::All)?;
    let has_two =
        matches!(inputs.target(Scrutiny::Thorough)?, Target::Binary(pair) if !pair.is_single());
    ensure!(
        has_two,
        "Only one class is present in y_true. Detection error tradeoff curve is not defined in that case."
    );
    let mut len = keys.len();
    if options.drop_intermediate == Some(true) {
        let (mut kept, mut before) = (1, tp[0]);
        for row in 1..len {
            let is_corner = before != tp[row] || tp.get(row + 1) != Some(&tp[row]);
            (before, keys[kept], tp[kept], fp[kept]) = (tp[row], keys[row], tp[row], fp[row]);
            kept += usize::from(is_corner);
        }
        len = kept;
    }
    let (negatives, positives) = (fp[len - 1], tp[len - 1]);
    let first = bisect(len, |row| fp[row] <= fp[0]).saturating_sub(1);
    let rows = || (first..len.min(bisect(len, |row| tp[row] < positives) + 1)).rev();
    let mut thresholds = Domain::of(inputs.scores.dtype()).floats(keys);
    inputs.scores.resolve_ranks(&mut thresholds);
    thresholds[0] = f64::INFINITY;
    let curve = DetCurve {
        fpr: buffer::collect(rows().map(|row| fp[row] / negatives))?,
        fnr: buffer::collect(rows().map(|row| (positives - tp[row]) / positives))?,
        thresholds: buffer::collect(rows().map(|row| thresholds[row]))?,
    };
    let classes = [(negatives, Warning::NoNegatives), (positives, Warning::NoPositives)];
    let warnings =
        classes.into_iter().filter(|&(total, _)| total == 0.0).map(|(_, warning)| warning);
    Ok(Answer { value: curve, warnings: warnings.collect() })
}

/// The area under a curve, by the trapezoid rule.
///
/// # Errors
///
/// If the arrays differ in length, hold fewer than two points, or `x` both rises and falls.
pub fn auc<'a>(x: impl Into<Array<'a>>, y: impl Into<Array<'a>>) -> Result<f64> {
    let (x, y) = (x.into(), y.into());
    shape::same_rows([Some(x), Some(y)])?;
    let floats = |array: Array| {
        shape::vector(&array)?;
        let mut values = buffer::filled(array.len(), 0.0)?;
        read_floats(&array, Pick::From(0), &mut values);
        Ok(values)
    };
    let (x, y) = (floats(x)?, floats(y)?);
    if x.len() < 2 {
        return Err(Error::TooFewPoints(x.len()));
    }
    let area = SegmentSums::of(&x, &y, |x, y| (x[1] - x[0]) * (y[0] + y[1]) / 2.0);
    Ok(direction(&x)? * area)
}
