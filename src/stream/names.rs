//! The names of an accumulator's columns, each of which is found in logarithmic time.

use std::cmp::Ordering;

use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::label::Label;

/// The name of each column, and an index to look them up by.
#[derive(Clone, Debug)]
pub(super) struct ColumnNames {
    pub(super) in_order: Vec<Label>,
    /// The columns' positions, sorted by name. Positions that share a name ascend.
    by_name: Vec<usize>,
}

/// Compares labels in a total order: numbers, then NaN, then texts.
pub(super) fn order(a: &Label, b: &Label) -> Ordering {
    match (a, b) {
        (Label::Number(a), Label::Number(b)) => {
            a.partial_cmp(b).unwrap_or_else(|| a.to_f64().is_nan().cmp(&b.to_f64().is_nan()))
        }
        (Label::Number(_), Label::Text(_)) => Ordering::Less,
        (Label::Text(_), Label::Number(_)) => Ordering::Greater,
        (Label::Text(a), Label::Text(b)) => a.cmp(b),
    }
}

impl ColumnNames {
    pub(super) fn new(in_order: Vec<Label>) -> Result<Self> {
        let mut by_name = buffer::collect(0..in_order.len())?;
        by_name.sort_unstable_by(|&a, &b| order(&in_order[a], &in_order[b]).then(a.cmp(&b)));
        Ok(Self { in_order, by_name })
    }

    /// The position of the first column that has this name.
    pub(super) fn position(&self, name: &Label) -> Option<usize> {
        let first = self.by_name.partition_point(|&at| order(&self.in_order[at], name).is_lt());
        self.by_name.get(first).copied().filter(|&at| self.in_order[at] == *name)
    }

    /// Gives our position of each of `names`, which are as many as ours. They are refused unless they
    /// are our names in some order.
    pub(super) fn positions(&self, names: &[Label]) -> Result<Vec<usize>> {
        let mut is_taken = buffer::filled(names.len(), false)?;
        buffer::try_collect(names.iter().map(|name| {
            let free = self.position(name).filter(|&at| !std::mem::replace(&mut is_taken[at], true));
            free.ok_or_else(|| Error::Invalid(format!(
                "The columns must have the same names as before. Got {name}, which is new or repeated."
            )))
        }))
    }
}
