//! All that the Python bindings use beyond the public API. None of it is promised to other crates.
//!
//! Some methods belong here too, though a module cannot re-export them:
//!
//! - `Error::describe` gives a refusal's text with values as a [`Printer`] shows them.
//! - `Array::ranks_of` marks integer scores as the ranks of values too fine for any dtype.
//! - `Array::chunks` and `Array::in_chunks` join the chunks of a column without a copy.
//! - `Roc::through` thins a curve, `Study::summarize` finishes a bootstrap whose readings Python
//!   takes, and `Rate::interval` needs only a point's counts.
//! - `Roc::table_reader` is `Roc::point` for a tight loop.
//! - `ColumnAccumulator::column` and `MultiClassAccumulator::class` give one column's rows.
//! - `Accumulator::is_pooling_due` tells whether the next batch may take long, however small.

pub(crate) use crate::base::answer::lonely_stratum;
pub(crate) use crate::base::error::Printer;
pub(crate) use crate::base::indirect::Chunks;
pub(crate) use crate::base::interrupt::{collect_paced, in_stretches, pace};
pub(crate) use crate::base::{buffer, headroom};
pub(crate) use crate::inference::bootstrap::Resamples;
pub(crate) use crate::inference::group_means::{Mean, MeanSpread};
pub(crate) use crate::input::factorize::{AT_ONCE, Factorizer};
pub(crate) use crate::input::options::check_max_fpr;
pub(crate) use crate::input::shape::same_lengths;
pub(crate) use crate::kernel::{level_asked_for, prefetch};
pub(crate) use crate::stream::MAX_UNPOOLED_SCORES;
