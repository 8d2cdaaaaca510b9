//! The accumulators of several columns.

use pyo3::prelude::*;
use pyo3::types::PyList;

use super::arguments::{Arguments, List, Plain};
use super::detach::detached;
use super::inputs::{Inputs, TableInputs};
use super::results::list;
use super::roc::Roc;
use super::shared::{Shared, State, refusal, with_shared_methods};
use super::stream::{Accumulator, BatchOptions, blank, saturated};
use crate::{Answer, Average, Averaged, Groups, Label, MultiClassSettings};

/// Any batch may set off the pooling of all columns, so none keeps the GIL.
const ANY_SIZE: usize = usize::MAX;

type Names<'py> = Option<Bound<'py, PyList>>;

fn names_of<'py>(py: Python<'py>, state: &crate::ColumnAccumulator) -> PyResult<Names<'py>> {
    state.names().map(|names| list(py, names.iter().cloned())).transpose()
}

/// The curve of one column. The other columns are not even measured, so that a loop over all of them
/// takes linear time.
fn curve_of(py: Python, column: &crate::Accumulator) -> PyResult<Roc> {
    Ok(Roc(detached(py, column.values(), || column.roc())??))
}

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct ColumnAccumulator {
    state: Shared<crate::ColumnAccumulator>,
    // The settings never change, so they are read without the lock.
    #[pyo3(get)]
    pos_label: Label,
    #[pyo3(get)]
    mantissa_bits: Option<u32>,
}

impl ColumnAccumulator {
    fn of(state: crate::ColumnAccumulator) -> Self {
        let (pos_label, mantissa_bits) =
            (state.settings().pos_label().clone(), state.settings().mantissa_bits());
        Self { state: Shared::new(state), pos_label, mantissa_bits }
    }
}

with_shared_methods! { ColumnAccumulator holds crate::ColumnAccumulator, {
    #[new]
    fn new(pos_label: Option<Label>, mantissa_bits: Option<usize>) -> PyResult<Self> {
        Ok(Self::of(crate::ColumnAccumulator::new(&blank(pos_label, mantissa_bits)?)))
    }

    fn update(&self, py: Python, arguments: Arguments) -> PyResult<()> {
        let (TableInputs { y_true, y_score }, options): (_, BatchOptions) =
            (arguments.extract()?, arguments.extract()?);
        let (y_true, batch) = (y_true.view(), options.view());
        self.state.locked(py, |state| {
            y_score
                .with_table(|scores| detached(py, ANY_SIZE, || state.update(y_true, scores, &batch)))?
                .map_err(|error| refusal(error, &self.pos_label))
        })
    }

    /// Each column's AUC and totals, the columns' names if they have any, and whether the totals are weights.
    fn groups<'py>(&self, py: Python<'py>) -> PyResult<(Groups, Names<'py>, bool)> {
        self.state.locked(py, |state| {
            let is_weighted = state.columns().iter().any(crate::Accumulator::is_weighted);
            let groups = detached(py, state.values(), || state.groups())??;
            Ok((groups, names_of(py, state)?, is_weighted))
        })
    }

    #[getter]
    fn names<'py>(&self, py: Python<'py>) -> PyResult<Names<'py>> {
        self.state.locked(py, |state| names_of(py, state))
    }

    /// The position of the column of this name, if there is one.
    fn position(&self, py: Python, name: Label) -> PyResult<Option<usize>> {
        self.state.locked(py, |state| Ok(state.position(&name)))
    }

    fn roc(&self, py: Python, column: usize) -> PyResult<Roc> {
        self.state.locked(py, |state| curve_of(py, state.column(column)?))
    }

    fn pooled(&self, py: Python) -> PyResult<Accumulator> {
        self.state.read(py, crate::ColumnAccumulator::pooled).map(Accumulator::of)
    }
}}

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct MultiClassAccumulator {
    state: Shared<crate::MultiClassAccumulator>,
    #[pyo3(get)]
    from_logits: bool,
    #[pyo3(get)]
    require_probabilities: bool,
    #[pyo3(get)]
    mantissa_bits: Option<u32>,
}

impl MultiClassAccumulator {
    fn of(state: crate::MultiClassAccumulator) -> Self {
        let MultiClassSettings { from_logits, require_probabilities, mantissa_bits } =
            state.settings();
        Self { state: Shared::new(state), from_logits, require_probabilities, mantissa_bits }
    }
}

with_shared_methods! { MultiClassAccumulator holds crate::MultiClassAccumulator, {
    /// Makes one for a list of `labels`, or for that number of classes.
    #[new]
    fn new(
        labels: Bound<PyAny>,
        from_logits: bool,
        require_probabilities: bool,
        mantissa_bits: Option<usize>,
    ) -> PyResult<Self> {
        let mantissa_bits = saturated(mantissa_bits);
        let settings = MultiClassSettings { from_logits, require_probabilities, mantissa_bits };
        let state = match labels.extract::<Plain<usize>>() {
            Ok(Plain(count)) => crate::MultiClassAccumulator::new(0..count, settings),
            Err(_) => crate::MultiClassAccumulator::new(labels.extract::<List<Label>>()?.0, settings),
        };
        Ok(Self::of(state?))
    }

    #[getter]
    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.state.locked(py, |state| list(py, state.labels().iter().cloned()))
    }

    fn update(&self, py: Python, arguments: Arguments) -> PyResult<()> {
        let (inputs, options): (Inputs, BatchOptions) = (arguments.extract()?, arguments.extract()?);
        let ((y_true, y_score, _), batch) = (inputs.views(), options.view());
        self.state.locked(py, |state| {
            Ok(detached(py, ANY_SIZE, || state.update(y_true, y_score, &batch))??)
        })
    }

    fn score(&self, py: Python, average: Option<Average>) -> PyResult<Answer<Averaged>> {
        self.state.read(py, |state| state.score(average.unwrap_or(Average::None)))
    }

    /// The AUC and the totals of each class against the rest.
    fn groups(&self, py: Python) -> PyResult<Groups> {
        self.state.read(py, |state| state.classes().groups())
    }

    fn roc(&self, py: Python, label: Label) -> PyResult<Roc> {
        self.state.locked(py, |state| curve_of(py, state.class(&label)?))
    }
}}
