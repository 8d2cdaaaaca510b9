//! `Accumulator`, and the steps of a distributed AUC.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::{Arguments, List, keywords, not_plain};
use super::buffers::{Buffer, Mask};
use super::detach::detached;
use super::inputs::Inputs;
use super::results::bytes;
use super::roc::Roc;
use super::shared::{Shared, State, refusal, with_shared_methods};
use crate::internal::MAX_UNPOOLED_SCORES;
use crate::{Answer, Batch, Label, Result, Summary};

keywords! {
    /// The arguments behind a [`Batch`]. Python gives the last four only for arrays that it has converted.
    pub(super) struct BatchOptions<'py> {
        sample_weight: Option<Buffer<'py>>,
        mask as "where": Option<Mask<'py>>,
        label_names: Option<List<Label>> = None,
        score_order: Option<u64> = None,
        score_orders: Option<List<Option<u64>>> = None,
        column_names: Option<List<Label>> = None,
    }
}

impl BatchOptions<'_> {
    pub(super) fn view(&self) -> Batch<'_> {
        Batch {
            sample_weight: self.sample_weight.as_ref().map(Buffer::view),
            mask: self.mask.as_ref().map(|mask| mask.0.view()),
            label_names: self.label_names.as_deref(),
            score_order: self.score_order,
            score_orders: self.score_orders.as_deref(),
            column_names: self.column_names.as_deref(),
        }
    }
}

#[pyclass(frozen, module = "rocauc._core")]
pub(super) struct Accumulator {
    state: Shared<crate::Accumulator>,
    // The settings never change, so they are read without the lock.
    #[pyo3(get)]
    pos_label: Label,
    #[pyo3(get)]
    mantissa_bits: Option<u32>,
}

impl Accumulator {
    pub(super) fn of(state: crate::Accumulator) -> Self {
        let (pos_label, mantissa_bits) = (state.pos_label().clone(), state.mantissa_bits());
        Self { state: Shared::new(state), pos_label, mantissa_bits }
    }

    fn absorb(&self, py: Python, rows: crate::Accumulator) -> PyResult<()> {
        self.state.with_all(py, rows.values(), |state| state.absorb(rows))
    }
}

/// Caps a huge `mantissa_bits`, which the crate then refuses.
pub(super) fn saturated(mantissa_bits: Option<usize>) -> Option<u32> {
    mantissa_bits.map(|bits| bits.try_into().unwrap_or(u32::MAX))
}

/// An accumulator with these settings and no rows.
pub(super) fn blank(
    pos_label: Option<Label>,
    mantissa_bits: Option<usize>,
) -> Result<crate::Accumulator> {
    match pos_label {
        Some(label) => crate::Accumulator::new(label, saturated(mantissa_bits)),
        None => crate::Accumulator::with_mantissa_bits(saturated(mantissa_bits)),
    }
}

with_shared_methods! { Accumulator holds crate::Accumulator, {
    #[new]
    fn new(pos_label: Option<Label>, mantissa_bits: Option<usize>) -> PyResult<Self> {
        Ok(Self::of(blank(pos_label, mantissa_bits)?))
    }

    fn update(&self, py: Python, arguments: Arguments) -> PyResult<()> {
        let (inputs, options): (Inputs, BatchOptions) = (arguments.extract()?, arguments.extract()?);
        let others = options.sample_weight.iter().chain(options.mask.as_ref().map(|mask| &mask.0));
        // Python checks the shapes of any other batch, and flattens it.
        if ![&inputs.y_true, &inputs.y_score].into_iter().chain(others).all(Buffer::is_vector) {
            return Err(not_plain());
        }
        let ((y_true, y_score, values), batch) = (inputs.views(), options.view());
        let update = |state: &mut crate::Accumulator, more: usize| {
            let updated = detached(py, values + more, || state.update(y_true, y_score, &batch))?;
            updated.map_err(|error| refusal(error, &self.pos_label))
        };
        // Such a batch is gathered apart in any case, so other threads need not wait for that.
        if values > MAX_UNPOOLED_SCORES {
            let mut apart = self.state.locked(py, |state| Ok(state.empty_like()))?;
            update(&mut apart, 0)?;
            return self.absorb(py, apart);
        }
        self.state.locked(py, |state| {
            update(state, if state.is_pooling_due(&y_score) { state.values() } else { 0 })
        })
    }

    fn score(&self, py: Python) -> PyResult<Answer<f64>> {
        self.state.read(py, crate::Accumulator::score)
    }

    fn bounds(&self, py: Python) -> PyResult<Answer<(f64, f64)>> {
        self.state.read(py, crate::Accumulator::bounds)
    }

    fn roc(&self, py: Python) -> PyResult<Roc> {
        self.state.read(py, crate::Accumulator::roc).map(Roc)
    }

    /// Empties this accumulator into one part per range of scores. Gives the first part, which
    /// carries the labels, and every other that has rows.
    fn split<'py>(
        &self,
        py: Python<'py>,
        edges: Vec<f64>,
    ) -> PyResult<Vec<(usize, Bound<'py, PyBytes>)>> {
        let parts = self.state.with_all(py, 0, |state| {
            let parts =
                std::mem::replace(state, state.empty_like()).split(&edges)?.into_iter().enumerate();
            let wanted = parts.filter(|(range, part)| *range == 0 || part.rows() > 0);
            wanted.map(|(range, part)| Ok((range, part.to_bytes()?))).collect::<Result<Vec<_>>>()
        })?;
        parts.into_iter().map(|(range, part)| Ok((range, bytes(py, &part)?))).collect()
    }

    /// All that `auc_of_ranges` needs of these rows, as bytes. `None` if no row was seen.
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyBytes>>> {
        let summary = self.state.read(py, crate::Accumulator::summary)?;
        (!summary.is_empty()).then(|| bytes(py, &summary.to_bytes()?)).transpose()
    }
}}

/// The AUC of all rows, from the summaries of their ranges of scores in ascending order.
#[pyfunction]
pub(super) fn auc_of_ranges(summaries: Vec<Bound<PyBytes>>) -> PyResult<Answer<f64>> {
    let summaries = summaries.iter().map(|summary| Summary::from_bytes(summary.as_bytes()));
    Ok(Summary::auc(&summaries.collect::<Result<Vec<_>>>()?)?)
}
