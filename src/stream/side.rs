//! One class's rows, and the table that pools them as they come while their keys are few.

use crate::buffer;
use crate::error::Result;
use crate::kernel::key::Key;
use crate::kernel::rows::{BLOCK, Lookahead};
use crate::kernel::table::Table;

/// Rows wait until there are this many, so that the table is in the cache for most of them.
const MIN_SETTLED: usize = 1 << 13;

#[derive(Debug, Default)]
pub(super) struct Side<K> {
    pub(super) singles: Vec<K>,
    pub(super) pooled: Vec<K>,
    /// One for each of `pooled`.
    pub(super) weights: Vec<f64>,
    /// Holds the first `table.len()` pooled keys, each with its position plus one. It is only a
    /// shortcut: the lists are complete without it.
    table: Option<Table<K, u32>>,
}

impl<K: Key> Side<K> {
    /// A table for more keys than this is no faster than a sort.
    pub(super) const MAX_TABLED: usize = 100_000;

    pub(super) fn memory(&self) -> usize {
        (self.singles.capacity() + self.pooled.capacity()) * size_of::<K>()
            + self.weights.capacity() * size_of::<f64>()
            + self.table.as_ref().map_or(0, Table::memory)
    }

    pub(super) fn push_pooled(&mut self, key: K, weight: f64) -> Result<()> {
        buffer::push(&mut self.pooled, key)?;
        buffer::push(&mut self.weights, weight)
    }

    pub(super) fn lengths(&self) -> [usize; 2] {
        [self.singles.len(), self.pooled.len()]
    }

    /// Takes back what was appended since [`lengths`](Self::lengths).
    pub(super) fn truncate(&mut self, [singles, pooled]: [usize; 2]) {
        self.singles.truncate(singles);
        self.pooled.truncate(pooled);
        self.weights.truncate(pooled);
    }

    /// Pools the rows through a table from now on, and tells whether it held them all.
    pub(super) fn start_table(&mut self, distinct: usize, unit: f64) -> bool {
        self.table = self.table.take().or_else(|| Table::new(distinct, Self::MAX_TABLED / 4 * 5));
        self.settle(unit);
        self.singles.shrink_to_fit();
        self.pooled.shrink_to_fit();
        self.weights.shrink_to_fit();
        self.table.is_some()
    }

    /// Pools the rows that are not in the table yet. If it gives up, the rest stay as they are.
    pub(super) fn settle(&mut self, unit: f64) {
        let entries = self.singles.len() + self.pooled.len();
        if let Some(mut table) = self.table.take_if(|table| entries >= table.len() + MIN_SETTLED) {
            let is_whole = self.settle_pooled(&mut table) && self.settle_singles(&mut table, unit);
            self.table = is_whole.then_some(table);
        }
    }

    /// Moves each entry's weight to the first with its key, and closes the gaps.
    fn settle_pooled(&mut self, table: &mut Table<K, u32>) -> bool {
        let (mut kept, mut read, mut places) = (table.len(), table.len(), [0; BLOCK]);
        while read < self.pooled.len() {
            let keys = &self.pooled[read..self.pooled.len().min(read + BLOCK)];
            let Some(entries) = table.find(keys, &mut places, &mut Lookahead::idle()) else {
                break;
            };
            for &at in &places[..keys.len()] {
                let ((key, position), weight) = (&mut entries[at as usize], self.weights[read]);
                if *position == 0 {
                    (self.pooled[kept], self.weights[kept]) = (*key, 0.0);
                    kept += 1;
                    *position = kept as u32;
                }
                self.weights[*position as usize - 1] += weight;
                read += 1;
            }
        }
        self.pooled.drain(kept..read);
        self.weights.drain(kept..read);
        self.pooled.len() == kept
    }

    fn settle_singles(&mut self, table: &mut Table<K, u32>, unit: f64) -> bool {
        let (mut read, mut places) = (0, [0; BLOCK]);
        for keys in self.singles.chunks(BLOCK) {
            let room = buffer::reserve(&mut self.pooled, BLOCK)
                .and(buffer::reserve(&mut self.weights, BLOCK));
            let found =
                room.ok().and_then(|()| table.find(keys, &mut places, &mut Lookahead::idle()));
            let Some(entries) = found else { break };
            for &at in &places[..keys.len()] {
                let (key, position) = &mut entries[at as usize];
                if *position == 0 {
                    self.pooled.push(*key);
                    self.weights.push(0.0);
                    *position = self.pooled.len() as u32;
                }
                self.weights[*position as usize - 1] += unit;
            }
            read += keys.len();
        }
        self.singles.drain(..read);
        self.singles.is_empty()
    }
}
