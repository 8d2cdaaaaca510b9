//! The options that the calls on two classes share, and the checks on single options.

use std::ops::RangeInclusive;

use crate::base::array::Array;
use crate::base::error::{Error, Result};
use crate::base::label::PosLabel;
use crate::base::number::Number;
use crate::base::parallel::Threads;

/// The options of [`score`](crate::score) and the other calls on two classes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The label that counts as positive. If it is not stated, it is 1, which is also `true`.
    pub pos_label: PosLabel,
    /// One weight per row.
    pub sample_weight: Option<Array<'a>>,
    /// One boolean per row. A row where it is false is never looked at. In Python this is `where`.
    pub mask: Option<Array<'a>>,
    /// How many threads to use. The default is the calling thread alone.
    pub threads: Threads,
}

/// Refuses the option called `name` unless its value, `count`, is in `range`.
pub(crate) fn count_within(
    name: &'static str,
    count: usize,
    range: RangeInclusive<usize>,
) -> Result<()> {
    if range.contains(&count) {
        return Ok(());
    }
    Err(Error::bad_option(name, format_args!("from {} to {}", range.start(), range.end()), count))
}

/// Checks a confidence `level`, and returns `(1 - level) / 2`: the chance that each end of a two-sided
/// interval leaves out.
pub(crate) fn tail_of_level(level: f64) -> Result<f64> {
    match level > 0.0 && level < 1.0 {
        true => Ok((1.0 - level) / 2.0),
        false => Err(Error::bad_option("level", "between 0 and 1, such as 0.95", level)),
    }
}

/// Returns the `max_fpr` of `roc_auc_score` as a float, or scikit-learn's refusal if it is not in (0,
/// 1].
pub(crate) fn check_max_fpr(rate: Number) -> Result<f64> {
    let refusal = || Error::Parameter {
        function: "roc_auc_score",
        name: "max_fpr",
        expected: "a float in the range (0.0, 1.0] or None",
        got: rate.to_string(),
    };
    Some(rate.to_f64()).filter(|&rate| rate > 0.0 && rate <= 1.0).ok_or_else(refusal)
}
