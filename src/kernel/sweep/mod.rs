//! A *sweep* is one pass over a matrix that finds the pairs of all its columns.
//!
//! A column's *own* rows are those of its class, or those that carry its label, and the others are
//! its *rest*. The keys of the own rows are indexed, and the whole column is looked up in that
//! index. The time is in proportion to the size of the matrix.

pub(crate) mod counted;
pub(crate) mod weighted;

use std::ops::Range;

use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::{buffer, interrupt, parallel};
use crate::kernel::band::{self, Band};
use crate::kernel::count::index::Index;
use crate::kernel::count::probe::Prober;
use crate::kernel::key::{Key, read_keys};
use crate::kernel::layout::slots::{BATCH, Lookups};
use crate::kernel::rows::spread;

/// With more own rows than this, a column's index outgrows the cache, and a binary count of the
/// column against its rest is faster.
pub(crate) const MAX_OWN_ROWS: usize = 1 << 17;
/// One task takes this many rows through a band, which pays for bringing its indexes into the
/// cache.
const TASK_ROWS: usize = 16_384;
/// This many keys are read at a time, unless one batch of each column is more. They fit the
/// second-level cache.
const BAND_KEYS: usize = 32_768;
/// An index of at least this many keys is shown this many of its probes, to see where they crowd.
const EXAMPLES: usize = 256;
/// The indexes of a band share the cache, so each is sized as if for this many times fewer lookups.
const SHARED_CACHE_DISCOUNT: usize = 16;

/// A listing of the own rows of each column.
pub(crate) trait OwnRows: Sync {
    /// Lists the numbers of a column's own rows, in pieces.
    fn of(&self, column: usize) -> impl Iterator<Item = &[usize]>;

    /// Gives the number of a column's own rows.
    fn count(&self, column: usize) -> usize {
        self.of(column).map(<[usize]>::len).sum()
    }
}

impl OwnRows for Vec<Vec<usize>> {
    fn of(&self, column: usize) -> impl Iterator<Item = &[usize]> {
        std::iter::once(&self[column][..])
    }
}

/// Reads the keys of one column of `scores` at the own rows of column `owner`.
fn read_own_keys<'k, K: Key>(
    scores: &Array,
    own: &impl OwnRows,
    owner: usize,
    keys: &'k mut Vec<K>,
) -> Result<&'k mut [K]> {
    let keys = buffer::scratch(keys, own.count(owner))?;
    let mut unread = &mut keys[..];
    for rows in own.of(owner) {
        interrupt::checkpoint()?;
        read_keys(scores, Pick::At(rows), unread.split_off_mut(..rows.len()).unwrap_or_default())?;
    }
    Ok(keys)
}

/// Calls `prepare(column, keys, lookups, spare)` for each column, and lists the results. `keys` are
/// those of the column's own rows, `lookups` describes the whole column as probes, and `spare` is
/// an index whose buffers may be used for building.
fn for_own_keys<K: Key, T: Send>(
    scores: &Array,
    own: &impl OwnRows,
    threads: usize,
    prepare: impl Fn(usize, &mut [K], Lookups<K>, &mut Index<K>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let sampled = buffer::collect(spread(scores.rows(), EXAMPLES.min(scores.rows())))?;
    parallel::map(threads, scores.columns(), |(keys, index): &mut (Vec<K>, Index<K>), column| {
        let (scores, mut examples) = (scores.column(column), [K::default(); EXAMPLES]);
        let keys = read_own_keys(&scores, own, column, keys)?;
        let examples = if keys.len() < EXAMPLES { &mut [][..] } else { &mut examples };
        read_keys(&scores, Pick::At(&sampled), examples)?;
        prepare(
            column,
            keys,
            Lookups { count: scores.rows() / SHARED_CACHE_DISCOUNT, examples },
            index,
        )
    })
}

/// Calls `visit(scratch, columns, part)` for each band of columns and each `part` in `0..parts`,
/// and lists the results band by band. The caller decides which rows a part stands for.
fn for_bands<K: Key, T: Send>(
    scores: &Array,
    parts: usize,
    threads: usize,
    visit: impl Fn(&mut (Band<K>, Prober<K>), Range<usize>, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    /// Narrower bands, if that is what it takes to have this many tasks for each extra thread.
    const TASKS_PER_THREAD: usize = 4;
    let columns = scores.columns();
    let wanted = (TASKS_PER_THREAD * (threads - 1)).div_ceil(parts);
    let bands = columns.div_ceil(band::width::<K>(scores)).max(wanted).min(columns);
    let task = |scratch: &mut _, task| {
        visit(scratch, parallel::share(columns, bands, task / parts), task % parts)
    };
    parallel::map(threads, bands * parts, task)
}

/// Cuts `rows` into the pieces that a band of `width` columns reads at a time.
fn pieces(rows: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    let step = (BAND_KEYS / width / BATCH).max(1) * BATCH;
    rows.clone().step_by(step).map(move |start| start..rows.end.min(start + step))
}
