//! The extension module `rocauc._core`: arrays in, the public Rust API, Python objects out.

mod arrays;
mod call;
mod errors;
mod grouped;
mod metrics;
mod options;
mod roc;
mod stream;
mod strings;

#[pyo3::pymodule(gil_used = false)]
mod _core {
    #[pymodule_export]
    use super::strings::distinct_strings;
    #[pymodule_export]
    const FIRST_CODE: usize = super::arrays::FIRST_CODE;
    #[pymodule_export]
    use super::grouped::{by_group, group_mean};
    #[pymodule_export]
    use super::metrics::{
        auc, average_precision_score, multi_class, precision_recall_curve, roc_auc_score,
        roc_curve, score,
    };
    #[pymodule_export]
    use super::roc::{Roc, compare, compare_unpaired};
    #[pymodule_export]
    use super::stream::{Accumulator, auc_of_ranges};

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
