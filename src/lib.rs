//! Fast, exact ROC AUC.
//!
//! ```
//! let auc = rocauc::score(&[0, 0, 1, 1], &[0.1, 0.4, 0.35, 0.8], &Default::default())?;
//! assert_eq!(auc.value, 0.75);
//! # Ok::<(), rocauc::Error>(())
//! ```
//!
//! Scores are compared as they are, a tie is half a pair, and a result has the same bits at any
//! thread count and on any CPU. Answers and refusals are those of scikit-learn 1.9.1. An
//! undefined value is NaN, and its [`Answer`] carries a [`Warning`] that says why.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

mod answer;
mod binary;
mod buffer;
mod curve;
mod dtype;
mod error;
mod grouped;
mod inference;
mod input;
mod interrupt;
mod kernel;
pub mod metrics;
mod multiclass;
mod number;
mod parallel;
#[cfg(feature = "python")]
mod python;
mod stream;
mod sums;
mod view;

pub use answer::{Answer, Warning};
pub use binary::score;
pub use curve::calibration::{Binning, CalibrationBin, MAX_BINS};
pub use curve::operating::{Criterion, Goal, OperatingPoint};
pub use curve::roc::{RateRange, Roc};
pub use dtype::{Dtype, Element};
pub use error::{Error, Printer, Result};
pub use grouped::{Groups, Weighting, by_group};
pub use inference::comparison::{CompareOptions, Comparison, compare, compare_unpaired};
pub use inference::interval::{Interval, IntervalOptions, MAX_RESAMPLES, Method};
pub use input::Options;
pub use interrupt::interruptible;
pub use multiclass::average::{Average, Averaged};
pub use multiclass::{MultiClassOptions, Strategy, multi_class};
pub use number::{Number, Values};
pub use parallel::Threads;
pub use stream::summary::Summary;
pub use stream::{Accumulator, Batch, Label};
pub use view::Array;
