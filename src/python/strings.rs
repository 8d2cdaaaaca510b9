//! NumPy's fixed-width strings as numbers, without making a Python object of each.

use std::collections::HashMap;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// Hashing this many strings takes some hundredths of a second.
const ROWS_PER_SIGNAL_CHECK: usize = 1 << 20;

type Numbered<'py> = (Bound<'py, PyArray1<usize>>, Bound<'py, PyArray1<usize>>);

/// Numbers fixed-width strings in order of first appearance. Gives each row's number, and each
/// number's first row.
#[pyfunction]
pub(super) fn distinct_strings<'py>(
    bytes: PyReadonlyArray1<'py, u8>,
    width: usize,
) -> PyResult<Numbered<'py>> {
    let (py, strings) = (bytes.py(), bytes.as_slice()?.chunks_exact(width.max(1)));
    let (mut seen, mut numbers, mut firsts) =
        (HashMap::with_hasher(foldhash::fast::RandomState::default()), Vec::new(), Vec::new());
    let out_of_memory = |_| PyMemoryError::new_err(());
    numbers.try_reserve_exact(strings.len()).map_err(out_of_memory)?;
    for (row, string) in strings.enumerate() {
        if row % ROWS_PER_SIGNAL_CHECK == 0 {
            py.check_signals()?;
        }
        seen.try_reserve(1).and_then(|()| firsts.try_reserve(1)).map_err(out_of_memory)?;
        numbers.push(*seen.entry(string).or_insert_with(|| {
            firsts.push(row);
            firsts.len() - 1
        }));
    }
    Ok((numbers.into_pyarray(py), firsts.into_pyarray(py)))
}
