//! Why a call was refused. Where scikit-learn refuses the same input, the words are its own.

use std::fmt;

use crate::base::label::Label;
use crate::base::number::Number;

/// The result of every fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// One of a call's arrays. It displays as the argument's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// The labels.
    YTrue,
    /// The scores.
    YScore,
    /// The first model's scores in [`compare`](crate::compare).
    ScoreA,
    /// The second model's scores.
    ScoreB,
    /// The weights.
    SampleWeight,
    /// The ids of [`by_group`](crate::by_group).
    Groups,
    /// The cluster ids of a [`Study`](crate::Study).
    Cluster,
    /// Its ids of strata.
    Strata,
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::YTrue => "y_true",
            Self::YScore => "y_score",
            Self::ScoreA => "score_a",
            Self::ScoreB => "score_b",
            Self::SampleWeight => "sample_weight",
            Self::Groups => "groups",
            Self::Cluster => "cluster",
            Self::Strata => "strata",
        })
    }
}

/// A refusal.
///
/// ```
/// use rocauc::{Argument, Error};
///
/// let refused = rocauc::score(&[0, 1], &[0.5, f64::NAN], &Default::default());
/// assert_eq!(refused, Err(Error::Nan { input: Argument::YScore }));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the blanks in each variant's text")]
pub enum Error {
    /// An option has a value that the call does not take.
    BadOption { name: &'static str, expected: String, got: String },
    /// The same, in the words of scikit-learn's `function`.
    Parameter { function: &'static str, name: &'static str, expected: &'static str, got: String },
    /// An array has no rows, or no columns.
    Empty { shape: Vec<usize> },
    /// `input` holds a NaN.
    Nan { input: Argument },
    /// `input` holds an infinity, and no NaN.
    Infinite { input: Argument, dtype: &'static str },
    /// Every logit of this row is minus infinity, so it has no probabilities.
    NoFiniteLogit { row: usize },
    /// A curve or a comparison needs both classes, and the labels hold one.
    OneClass,
    /// A curve needs both classes, and one has no weight.
    WeightlessClass,
    /// A weight is negative, in a call that takes none.
    NegativeWeight,
    /// An accumulator would hold two `others` besides `pos_label`, which may not have come yet.
    ThirdLabel { pos_label: Label, others: Vec<Label>, has_pos_label: bool },
    /// No threshold meets the `goal`, which is "alerts", "tp" or "precision". `limit` is the
    /// furthest that one goes: the fewest alerts, the most positives or the highest precision.
    Unreachable { goal: &'static str, asked: f64, limit: f64 },
    /// A matrix was given where one column is needed.
    NotVector { shape: Vec<usize> },
    /// Multilabel input came with a vector of scores.
    NotMatrix,
    /// The arrays differ in their number of rows.
    Lengths(Vec<usize>),
    /// The labels are of a kind, such as "continuous", that the call does not take.
    LabelFormat(&'static str),
    /// [`score`](crate::score) or the drop-in met more than two labels or score columns.
    StrategyNeeded,
    /// Another binary call met more than two labels in `y_true`, or more than two columns of scores.
    NotBinary { input: Argument },
    /// Neither of the two labels is the positive one.
    PosLabelAbsent { pos_label: Number, labels: Vec<Number> },
    /// The labels do not make clear which is positive.
    PosLabelNeeded { labels: Vec<Number> },
    /// `pos_label` was changed for labels of this kind.
    PosLabelFixed(&'static str),
    /// Every weight is zero.
    AllWeightsZero,
    /// The weights of an average sum to zero.
    WeightsSumToZero,
    /// The x values of a curve turn back, as negative weights can make them.
    NotMonotonic(Vec<f64>),
    /// A curve has fewer than two points.
    TooFewPoints(usize),
    /// Flat scores do not make whole rows.
    PartialRow { values: usize, class_count: usize },
    /// Multiclass labels came with scores of another shape than `(rows, classes)`.
    ScoreShape(Vec<usize>),
    /// Multilabel input has another number of score columns than of labels.
    LabelColumns { labels: usize, scores: usize },
    /// A row of scores does not sum to 1.
    NotProbabilities,
    /// The average does not exist for this strategy.
    Average { one_vs_one: bool },
    /// `max_fpr` was given for multiclass input.
    PartialMultiClass(f64),
    /// The drop-in was asked for one-vs-one without an average, which scikit-learn lacks.
    UnaveragedOneVsOne,
    /// `labels` repeats a label.
    LabelsRepeat,
    /// `labels` is not ascending.
    LabelsUnordered,
    /// `labels` does not have one entry per score column.
    LabelCount { labels: usize, columns: usize },
    /// A true label is not in `labels`.
    LabelsIncomplete,
    /// The distinct true labels are not one per score column.
    ClassCount,
    /// One-vs-one was given weights.
    WeightedOneVsOne,
    /// One-vs-one over this many classes has too many pairs.
    TooManyPairs(usize),
    /// Any other request that cannot be met. The text says what is possible.
    Invalid(String),
    /// Bytes that are not an accumulator that this release can read.
    Format(String),
    /// A variance was asked for, with weights that are not said to be counts or from sampling.
    WeightsUnexplained,
    /// Wilson's interval was asked for at a threshold that was chosen on the same rows.
    ThresholdChosen,
    /// One column of many was refused.
    InColumn {
        /// Its position.
        column: usize,
        /// Why.
        cause: Box<Error>,
    },
    /// Another thread wrote to an array during the call.
    InputChanged,
    /// Never returned. A pass met a score that is not finite, or a third label, and sends the call
    /// back to `input::checked` to find the right refusal. Other crates cannot name it.
    #[doc(hidden)]
    #[non_exhaustive]
    Recheck,
    /// Memory, or a thread, could not be had.
    OutOfMemory,
    /// The hook of [`interruptible`](crate::interruptible) asked to stop.
    Interrupted,
}

/// How the caller's own values look in a message. Bindings print them as their language does.
pub(crate) trait Printer {
    /// The label that the caller named as positive.
    fn pos_label(&self, label: Number) -> String {
        label.to_string()
    }

    /// Labels as an array: `[2 3]`.
    fn label_array(&self, labels: &[Number]) -> String {
        format!("[{}]", join(labels, " "))
    }

    /// Labels as the items of a set: `2, 3`.
    fn label_items(&self, labels: &[Number]) -> String {
        join(labels, ", ")
    }

    /// Floats as an array: `[0 0.5 1]`.
    fn floats(&self, values: &[f64]) -> String {
        /// scikit-learn's texts abridge longer arrays too.
        const MAX_PRINTED: usize = 1000;
        match values {
            [a, b, c, .., x, y, z] if values.len() > MAX_PRINTED => {
                format!("[{a} {b} {c} ... {x} {y} {z}]")
            }
            _ => format!("[{}]", join(values, " ")),
        }
    }

    /// The call's scores.
    fn scores(&self) -> String {
        "y_score".into()
    }
}

fn join<T: ToString>(items: &[T], separator: &str) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(separator)
}

fn tuple(shape: &[usize]) -> String {
    format!("({}{})", join(shape, ", "), if shape.len() == 1 { "," } else { "" })
}

/// scikit-learn leaves the scores unnamed.
fn named(input: Argument) -> String {
    if input == Argument::YScore { "Input".into() } else { format!("Input {input}") }
}

fn not_a_label(pos_label: &str, labels: &str) -> String {
    format!("pos_label={pos_label} is not a valid label. It should be one of {labels}")
}

impl Error {
    pub(crate) fn bad_option(
        name: &'static str,
        expected: impl ToString,
        got: impl ToString,
    ) -> Self {
        Self::BadOption { name, expected: expected.to_string(), got: got.to_string() }
    }

    /// Whether the input is at fault, and not the lack of memory or an interrupt.
    pub(crate) fn is_refusal(&self) -> bool {
        !matches!(self, Self::OutOfMemory | Self::Interrupted)
    }

    /// The text of the refusal, with values as `print` shows them.
    pub(crate) fn describe(&self, print: &dyn Printer) -> String {
        match self {
            Self::BadOption { name, expected, got } => match *name {
                "range" => format!("A range of rates needs {expected}. Got {got}."),
                "costs" => format!("Costs must be {expected}. Got {got}."),
                _ => format!("{name} must be {expected}. Got {got}."),
            },
            Self::InColumn { column, cause } => {
                format!("In column {column}: {}", cause.describe(print))
            }
            Self::WeightsUnexplained => "Intervals and tests need unweighted data, or weights_are: weights that count rows and weights from sampling call for different variances.".into(),
            Self::ThresholdChosen => "This point's threshold was chosen on the same rows, so Wilson's interval would be too narrow. Use Roc::bootstrap, or take the threshold as fixed with Goal::ExactThreshold.".into(),
            Self::Parameter { function, name, expected, got } => {
                format!(
                    "The '{name}' parameter of {function} must be {expected}. Got {got} instead."
                )
            }
            Self::Empty { shape } => format!(
                "Found array with 0 {}(s) (shape={}) while a minimum of 1 is required.",
                if shape.first() == Some(&0) { "sample" } else { "feature" },
                tuple(shape)
            ),
            Self::Nan { input } => format!("{} contains NaN.", named(*input)),
            Self::Infinite { input, dtype } => {
                format!(
                    "{} contains infinity or a value too large for dtype('{dtype}').",
                    named(*input)
                )
            }
            Self::NoFiniteLogit { row } => {
                format!("Every logit in row {row} is minus infinity, so it has no probabilities.")
            }
            Self::OneClass => "Only one class is present in y_true. A ROC curve needs both.".into(),
            Self::WeightlessClass => {
                "A class is absent or has no weight. A ROC curve needs both.".into()
            }
            Self::NegativeWeight => "Negative values in data passed to `sample_weight`.".into(),
            Self::ThirdLabel { pos_label, others, has_pos_label: true } => format!(
                "There are more than two labels: {}, besides pos_label={pos_label}.",
                join(others, " and ")
            ),
            Self::ThirdLabel { pos_label, others, has_pos_label: false } => {
                not_a_label(&pos_label.to_string(), &format!("[{}]", join(others, " ")))
            }
            Self::Unreachable { goal, asked, limit } => match *goal {
                "alerts" => format!(
                    "No threshold raises at most {asked} alerts. The fewest is alerts={limit}."
                ),
                "tp" => format!(
                    "No threshold catches {asked} positives. The range is tp=0 to tp={limit}."
                ),
                _ => format!("No threshold reaches {goal} {asked}. The highest is {goal}={limit}."),
            },
            Self::NotVector { shape } => {
                format!("y should be a 1d array, got an array of shape {} instead.", tuple(shape))
            }
            Self::NotMatrix => format!(
                "Expected 2D array, got 1D array instead:\narray={}.\nReshape your data either \
                 using array.reshape(-1, 1) if your data has a single feature or \
                 array.reshape(1, -1) if it contains a single sample.",
                print.scores()
            ),
            Self::Lengths(lengths) => {
                format!("Found input variables with inconsistent numbers of samples: {lengths:?}")
            }
            Self::LabelFormat(kind) => format!("{kind} format is not supported"),
            Self::StrategyNeeded => "multi_class must be in ('ovo', 'ovr')".into(),
            Self::NotBinary { input: Argument::YTrue } => {
                "y_true has more than two labels, and this call is for two classes.".into()
            }
            Self::NotBinary { input } => {
                format!("{input} has several columns, and this call takes one score for each row.")
            }
            Self::PosLabelAbsent { pos_label, labels } => {
                not_a_label(&print.pos_label(*pos_label), &print.label_array(labels))
            }
            Self::PosLabelNeeded { labels } => format!(
                "y_true takes value in {{{}}} and pos_label is not specified: either make y_true \
                 take value in {{0, 1}} or {{-1, 1}} or pass pos_label explicitly.",
                print.label_items(labels)
            ),
            Self::PosLabelFixed(kind) => format!(
                "Parameter pos_label is fixed to 1 for {kind} y_true. Do not set pos_label or set \
                 pos_label to 1."
            ),
            Self::AllWeightsZero => {
                "Sample weights must contain at least one non-zero number.".into()
            }
            Self::WeightsSumToZero => "Weights sum to zero, can't be normalized".into(),
            Self::NotMonotonic(x) => {
                format!("x is neither increasing nor decreasing : {}.", print.floats(x))
            }
            Self::TooFewPoints(points) => format!(
                "At least 2 points are needed to compute area under curve, but x.shape = {points}"
            ),
            Self::PartialRow { values, class_count } => format!(
                "y_score holds {values} values, which is not a whole number of rows of \
                 class_count={class_count}."
            ),
            Self::ScoreShape(shape) => format!(
                "`y_score` needs to be of shape `(n_samples, n_classes)`, since `y_true` contains \
                 multiple classes. Got `y_score.shape={}`.",
                tuple(shape)
            ),
            Self::LabelColumns { labels, scores } if scores > labels => {
                format!("index {labels} is out of bounds for axis 1 with size {labels}")
            }
            Self::LabelColumns { labels, scores } => {
                format!("y_true has {labels} label columns, but y_score has only {scores}.")
            }
            Self::NotProbabilities => "Target scores need to be probabilities for multiclass \
                roc_auc, i.e. they should sum up to 1.0 over classes"
                .into(),
            Self::Average { one_vs_one } => format!(
                "average must be one of ({}'macro', 'weighted', None) for multiclass problems",
                if *one_vs_one { "" } else { "'micro', " }
            ),
            Self::PartialMultiClass(max_fpr) => format!(
                "Partial AUC computation not available in multiclass setting, 'max_fpr' must be \
                 set to `None`, received `max_fpr={max_fpr}` instead"
            ),
            Self::UnaveragedOneVsOne => {
                "average=None is not implemented for multi_class='ovo'.".into()
            }
            Self::LabelsRepeat => "Parameter 'labels' must be unique".into(),
            Self::LabelsUnordered => "Parameter 'labels' must be ordered".into(),
            Self::LabelCount { labels, columns } => format!(
                "Number of given labels, {labels}, not equal to the number of columns in \
                 'y_score', {columns}"
            ),
            Self::LabelsIncomplete => "'y_true' contains labels not in parameter 'labels'".into(),
            Self::ClassCount => {
                "Number of classes in y_true not equal to the number of columns in 'y_score'".into()
            }
            Self::WeightedOneVsOne => "sample_weight is not supported for multiclass one-vs-one \
                ROC AUC, 'sample_weight' must be None in this case."
                .into(),
            Self::TooManyPairs(class_count) => {
                format!(
                    "class_count={class_count} makes more one-vs-one pairs than one array holds."
                )
            }
            Self::Invalid(text) | Self::Format(text) => text.clone(),
            Self::InputChanged | Self::Recheck => {
                "An input was written to while it was being read.".into()
            }
            Self::OutOfMemory => "Not enough memory for this call.".into(),
            Self::Interrupted => "The call was interrupted.".into(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Plain;
        impl Printer for Plain {}
        f.write_str(&self.describe(&Plain))
    }
}

impl std::error::Error for Error {}

/// Returns [`Error::Invalid`] with the formatted text unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($text:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::error::Error::Invalid(format!($($text)+)));
        }
    };
}
pub(crate) use ensure;
