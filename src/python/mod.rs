//! The extension module `rocauc._core`: plain buffers and named options in, results out.
//!
//! It computes through the public API and [`crate::internal`] alone. It calls no Python code but
//! the main thread's signal handlers; `python/rocauc/_call.py` tells why.

mod arguments;
mod arrow;
mod buffers;
mod detach;
mod inference;
mod inputs;
mod metrics;
mod reports;
mod results;
mod roc;
mod shared;
mod stream;
mod stream_columns;
mod strings;

#[pyo3::pymodule(gil_used = false)]
mod _core {
    use numpy::{PyArray1, PyArrayMethods};
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::arguments::NotPlain;
    #[pymodule_export]
    use super::arrow::{ArrowColumn, ArrowKind, Decimals};
    #[pymodule_export]
    use super::buffers::{Column, ColumnList};
    #[pymodule_export]
    use super::inference::{
        Bootstrap, column_intervals, compare, compare_many, compare_unpaired, compare_with_value,
        group_intervals, interval, mean_interval_over_groups, mean_interval_over_rows,
        multi_class_interval, rate_interval,
    };
    #[pymodule_export]
    use super::metrics::{
        auc, average_precision_score, by_column, by_group, det_curve, expected_of_max_fpr,
        group_mean, multi_class, plain_score, precision_recall_curve, roc_auc_score, roc_curve,
        score,
    };
    #[pymodule_export]
    use super::reports::{Refusal, Refused, Warned, Warning};
    #[pymodule_export]
    use super::roc::Roc;
    #[pymodule_export]
    use super::stream::{Accumulator, auc_of_ranges};
    #[pymodule_export]
    use super::stream_columns::{ColumnAccumulator, MultiClassAccumulator};
    #[pymodule_export]
    use super::strings::{code_fixed_strings, code_objects};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// The numpy crate imports NumPy on first use, which must not be left to some call's thread.
    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        crate::internal::level_asked_for().map_err(pyo3::exceptions::PyValueError::new_err)?;
        crate::internal::headroom::check()?;
        PyArray1::<f64>::zeros(module.py(), 0, false).try_readonly()?;
        Ok(())
    }
}
