//! One class's rows, and the hash table that pools them as they come while their distinct keys are few.

use super::MAX_UNPOOLED_SCORES;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::scale::WeightScale;
use crate::kernel::{BLOCK, Key, KeyTable, Lookahead};

/// Rows are pooled through the table once this many wait, so that it is in the cache for most of them.
const MIN_WAITING: usize = 1 << 13;
/// A class's table may take this many eighths of the memory that all rows would take as singles. The
/// tables and the lists of both classes together then take about as much as those singles.
const TABLE_EIGHTHS: usize = 3;
/// A list that pooling has emptied keeps room for new rows: one entry for this many rows so far.
const ROWS_PER_SPARE_ENTRY: usize = 8;

/// What a store needs to know of its accumulator in order to pool.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// The scale in which pooled weights are stored.
    pub(super) scale: WeightScale,
    /// The rows so far, which bound the memory that the state may take.
    pub(super) rows: usize,
    /// The number of columns that the accumulator is one of. Together their tables and spare room take
    /// only what a single accumulator's would.
    pub(super) columns: usize,
    /// Whether `mantissa_bits` is set, in which case keys are expected to repeat.
    pub(super) is_rounded: bool,
}

/// The rows of one class. The [`store`](super::store) module defines singles and pooled entries.
#[derive(Clone, Debug, Default)]
pub(super) struct Side<K> {
    pub(super) singles: Vec<K>,
    pub(super) pooled: Vec<K>,
    /// The weight of each key in `pooled`.
    pub(super) weights: Vec<f64>,
    /// A map from each of the first `table.len()` pooled keys to its position plus one. It is only a
    /// shortcut: the lists are complete without it.
    table: Option<KeyTable<K, u32>>,
}

impl<K: Key> Side<K> {
    pub(super) fn memory(&self) -> usize {
        (self.singles.capacity() + self.pooled.capacity()) * size_of::<K>()
            + self.weights.capacity() * size_of::<f64>()
            + self.table.as_ref().map_or(0, KeyTable::memory)
    }

    pub(super) fn push_pooled(&mut self, key: K, weight: f64) -> Result<()> {
        buffer::push(&mut self.pooled, key)?;
        buffer::push(&mut self.weights, weight)
    }

    /// Frees the capacity of each list beyond room for `spare` more entries.
    pub(super) fn shrink(&mut self, spare: usize) {
        self.singles.shrink_to(self.singles.len() + spare);
        self.pooled.shrink_to(self.pooled.len() + spare);
        self.weights.shrink_to(self.weights.len() + spare);
    }

    /// Drops the rows and the table, but keeps the capacity of the lists.
    pub(super) fn clear(&mut self) {
        self.singles.clear();
        self.pooled.clear();
        self.weights.clear();
        self.table = None;
    }

    /// Starts to pool the rows through a table for about so many `distinct` keys. Gives false if the
    /// budget has no room for the table, or the table gave up.
    pub(super) fn start_table(&mut self, distinct: usize, budget: Budget) -> bool {
        self.table =
            self.table.take().or_else(|| KeyTable::new(distinct, Self::table_bytes(budget)));
        self.pool_latest(budget);
        self.table.is_some()
    }

    /// The most memory that one class's table may take.
    fn table_bytes(budget: Budget) -> usize {
        (budget.rows / budget.columns / 8 * TABLE_EIGHTHS).saturating_mul(size_of::<K>())
    }

    /// Pools the rows that are not in the table yet, if enough of them wait. A table gives up if it
    /// outgrows its budget or its keys collide. It is then dropped, and the other rows stay as they are.
    pub(super) fn pool_latest(&mut self, budget: Budget) {
        let entries = self.singles.len() + self.pooled.len();
        let Some(mut table) = self.table.take_if(|table| entries >= table.len() + MIN_WAITING)
        else {
            return;
        };
        table.allow(Self::table_bytes(budget));
        let is_whole =
            self.pool_weighted(&mut table) && self.pool_singles(&mut table, budget.scale.one_row());
        self.table = is_whole.then_some(table);

        self.shrink((budget.rows / ROWS_PER_SPARE_ENTRY).min(MAX_UNPOOLED_SCORES) / budget.columns);
    }

    /// Adds each new pooled entry's weight to the first entry with its key, and closes the gaps. Gives
    /// false if the table gave up.
    fn pool_weighted(&mut self, table: &mut KeyTable<K, u32>) -> bool {
        let (mut kept, mut read, mut places) = (table.len(), table.len(), [0; BLOCK]);
        while read < self.pooled.len() {
            let keys = &self.pooled[read..self.pooled.len().min(read + BLOCK)];
            let Some(entries) = table.find(keys, &mut places, &mut Lookahead::default()) else {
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

    /// Adds `row_weight` to the pooled entry of each single's key, and removes the single. Gives false
    /// if the table gave up or memory ran out.
    fn pool_singles(&mut self, table: &mut KeyTable<K, u32>, row_weight: f64) -> bool {
        let (mut read, mut places) = (0, [0; BLOCK]);
        for keys in self.singles.chunks(BLOCK) {
            let room = buffer::reserve(&mut self.pooled, BLOCK)
                .and(buffer::reserve(&mut self.weights, BLOCK));
            let found =
                room.ok().and_then(|()| table.find(keys, &mut places, &mut Lookahead::default()));
            let Some(entries) = found else { break };
            // Only a new key leaves the inner loop, so that loop can keep its slices in registers.
            let mut rest = &places[..keys.len()];
            while let Some(new) = add_known(rest, entries, &mut self.weights, row_weight) {
                rest = &rest[new..];
                let (key, position) = &mut entries[rest[0] as usize];
                self.pooled.push(*key);
                self.weights.push(0.0);
                *position = self.pooled.len() as u32;
            }
            read += keys.len();
        }
        self.singles.drain(..read);
        self.singles.is_empty()
    }
}

/// Adds `row_weight` to the weight of the key at each of `places` among the table's `entries`. It stops
/// at the first key that has no weight yet, and gives the index of that place.
#[inline(never)]
fn add_known<K>(
    places: &[u32],
    entries: &[(K, u32)],
    weights: &mut [f64],
    row_weight: f64,
) -> Option<usize> {
    places.iter().position(|&at| {
        let position = entries[at as usize].1 as usize;
        weights.get_mut(position.wrapping_sub(1)).map(|weight| *weight += row_weight).is_none()
    })
}
