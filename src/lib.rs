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

mod auc;
mod base;
mod curve;
mod inference;
mod input;
#[cfg(feature = "python")]
pub(crate) mod internal;
mod kernel;
#[path = "sklearn/mod.rs"]
pub mod metrics;
#[cfg(feature = "python")]
mod python;
mod stream;

pub use auc::average::{Average, Averaged};
pub use auc::binary::score;
pub use auc::by_column::by_column;
pub use auc::groups::{Groups, Weighting, by_group};
pub use auc::multiclass::{MultiClassOptions, multi_class};
pub use auc::strategy::Strategy;
pub use base::answer::{Answer, Warning};
pub use base::array::Array;
pub use base::dtype::{Dtype, Element};
pub use base::error::{Argument, Error, Result};
pub use base::interrupt::interruptible;
pub use base::label::{Label, PosLabel};
pub use base::number::{Number, Values};
pub use base::parallel::Threads;
pub use base::table::Table;
pub use curve::calibration::{Binning, CalibrationBin, MAX_BINS};
pub use curve::operating::{Criterion, Goal, OperatingPoint};
pub use curve::roc::{RateRange, Roc};
pub use inference::bootstrap::MAX_RESAMPLES;
pub use inference::bounds::Interval;
pub use inference::classes::multi_class_interval;
pub use inference::comparison::{compare, compare_unpaired, compare_with_value};
pub use inference::difference::Comparison;
pub use inference::groups::{GroupIntervals, column_intervals, group_intervals};
pub use inference::interval::interval;
pub use inference::many::{ManyComparison, Pair, compare_many};
pub use inference::rates::Rate;
pub use inference::study::{Alternative, Method, Study, WeightsAre};
pub use input::options::Options;
pub use stream::accumulator::Accumulator;
pub use stream::batch::Batch;
pub use stream::classes::{MAX_CLASSES, MultiClassAccumulator, MultiClassSettings};
pub use stream::columns::ColumnAccumulator;
pub use stream::summary::Summary;
