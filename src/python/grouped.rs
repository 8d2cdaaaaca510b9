//! `by_group`, and the mean over its groups.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::{Input, Role};
use super::call::{Call, Common, delivered};
use super::options::named;
use crate::Weighting;

type Object<'py> = Bound<'py, PyAny>;

/// The ids, and the AUCs, positives and negatives.
#[pyfunction]
pub(super) fn by_group<'py>(
    common: Common<'py>,
    groups: Object<'py>,
    pos_label: Object<'py>,
) -> PyResult<(Object<'py>, [Bound<'py, PyArray1<f64>>; 3])> {
    let call = Call::new("by_group", common, Role::Scores)?.with_pos_label(pos_label);
    let ids = Input::new(&groups, Role::Labels, "by_group", "groups")?;
    let view = ids.view();
    let groups =
        call.run(|y_true, y_score, options| crate::by_group(y_true, y_score, view, &options))?;
    let columns = [groups.auc, groups.positives, groups.negatives]
        .map(|column| column.into_pyarray(call.py()));
    Ok((ids.decode(groups.groups)?, columns))
}

#[pyfunction]
pub(super) fn group_mean(weighting: Object, columns: [PyReadonlyArray1<f64>; 3]) -> PyResult<f64> {
    use Weighting::{Pairs, Positives, Rows, Uniform};
    let py = weighting.py();
    let weighting = named(
        &weighting,
        "weighting",
        &[("rows", Rows), ("uniform", Uniform), ("positives", Positives), ("pairs", Pairs)],
    )?;
    let (auc, positives, negatives) =
        (columns[0].as_slice()?, columns[1].as_slice()?, columns[2].as_slice()?);
    // These are the user's own arrays, so the GIL stays while they are borrowed as slices.
    delivered(py, weighting.mean(auc, positives, negatives)?)
}
