//! The rows of each group, for calls that run a whole computation on every group.
//!
//! [`GroupIndex::map`] hands each group's row numbers to a function, which copies what it needs with
//! [`gather_keys`] and [`gather_floats`]. Only [`by_group`](crate::by_group) does without the index, since
//! fetching scores by row number would cost it a cache miss for each row.

use super::ids::Ids;
use super::values::read_floats;
use crate::base::array::{Array, Pick};
use crate::base::error::{Error, Result};
use crate::base::interrupt::pace;
use crate::base::number::Values;
use crate::base::{buffer, parallel};
use crate::kernel::{Domain, Key, read_keys, with_key};

/// This many tasks are more than any machine needs to balance its threads. If there are more groups,
/// neighbours share a task.
const MAX_TASKS: usize = 4096;

/// The rows of each group. Groups ascend by their keys, and each has at least one row.
pub(crate) struct GroupIndex {
    /// The keys of the groups, one column for each key.
    keys: Vec<Values>,
    /// The row numbers, by group and then ascending.
    rows: Vec<usize>,
    /// The position in `rows` at which each group ends.
    ends: Vec<usize>,
}

impl GroupIndex {
    /// Groups the rows that agree in all `keys`, by a counting sort. The keys are as for [`Ids::dense`].
    pub(crate) fn new(keys: &[Array]) -> Result<Self> {
        let ids = Ids::dense(keys)?;
        let mut sizes = buffer::filled(ids.count, 0)?;
        // The ids are copied, so that both passes see the same ones even if the input changes.
        let (ids, codebook) = ids.into_column()?;
        for (row, &id) in ids.iter().enumerate() {
            pace(row, 1)?;
            sizes[id as usize] += 1;
        }
        // Each id's size becomes the position of its next row.
        let (mut next, mut occurring, mut ends, mut end) = (sizes, Vec::new(), Vec::new(), 0);
        for (id, next) in next.iter_mut().enumerate().filter(|(_, size)| **size > 0) {
            pace(ends.len(), 1)?;
            end += std::mem::replace(next, end);
            buffer::push(&mut occurring, id as i64)?;
            buffer::push(&mut ends, end)?;
        }
        let mut rows = buffer::filled(ids.len(), 0)?;
        for (row, &id) in ids.iter().enumerate() {
            pace(row, 1)?;
            rows[next[id as usize]] = row;
            next[id as usize] += 1;
        }
        Ok(Self { keys: codebook.keys(occurring)?, rows, ends })
    }

    /// Returns the number of groups.
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Returns the keys of the groups, one column for each key, and frees the rest.
    pub(crate) fn into_keys(self) -> Vec<Values> {
        self.keys
    }

    /// Returns the row numbers of one group, ascending.
    pub(crate) fn rows_of(&self, group: usize) -> &[usize] {
        &self.rows[group.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[group]]
    }

    /// Calls `work` on each group, and returns the results in the groups' order or the first group's error.
    /// `work` gets the group's row numbers, and how many of the `threads` it may use itself.
    pub(crate) fn map<T: Send, Work: Fn(&[usize], usize) -> Result<T> + Sync>(
        &self,
        threads: usize,
        work: Work,
    ) -> Result<impl Iterator<Item = T> + use<T, Work>> {
        let (across, within) = parallel::across_and_within(threads, self.len());
        let tasks = self.len().min(MAX_TASKS);
        let shares = parallel::map(across, tasks, |(), task| {
            let groups = parallel::share(self.len(), tasks, task);
            buffer::try_collect(groups.map(|group| work(self.rows_of(group), within)))
        })?;
        Ok(shares.into_iter().flatten())
    }
}

/// Copies some rows of a column as floats.
pub(crate) fn gather_floats(column: Array, rows: &[usize]) -> Result<Vec<f64>> {
    let mut floats = buffer::filled(rows.len(), 0.0)?;
    read_floats(&column, Pick::At(rows), &mut floats);
    Ok(floats)
}

/// Copies some rows of a column as the kernel's keys, which keep the order and the ties of any dtype.
/// [`Domain::values`] turns them back into values. The column has been checked to be finite.
pub(crate) fn gather_keys(column: Array, rows: &[usize]) -> Result<Vec<i64>> {
    fn widened<K: Key>(column: &Array, rows: &[usize]) -> Result<Vec<i64>> {
        let mut keys = buffer::filled(rows.len(), K::default())?;
        read_keys(column, Pick::At(rows), &mut keys).map_err(|_| Error::InputChanged)?;
        buffer::collect(keys.into_iter().map(K::into))
    }
    with_key!(Domain::of(column.dtype()), K => widened::<K>(&column, rows))
}
