//! Reading one column of a batch into a store of its own.
//!
//! The pass that reads the rows also finds a NaN or a third label, and it may be interrupted. So it
//! writes to a *staging* store, which an error simply drops. It is the last pass to read the caller's
//! arrays, so another thread that writes to them cannot upset what follows.

use std::cell::RefCell;
use std::ops::Range;

use super::MAX_UNPOOLED_SCORES;
use super::accumulator::Accumulator;
use super::addition::Addition;
use super::any_store::{AnyStore, with_store};
use super::header::Header;
use super::rounding::Rounding;
use super::side::{Budget, Side};
use super::store::Store;
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::Result;
use crate::input::binary::Binary;
use crate::kernel::{BLOCK, Bounds, Domain, Key, Rows, append_by_class, for_blocks};

/// Rows read between two chances to pool, so that one huge batch takes no more memory than many.
const ROWS_PER_STRETCH: usize = 1 << 15;
/// The most memory that a thread keeps in emptied staging stores. It is enough for a million float64
/// scores, with the slack of growing lists.
const MAX_SPARE_BYTES: usize = 16 << 20;

thread_local! {
    /// Emptied staging stores, and the bytes that they hold. Reusing them saves each column of each
    /// batch its allocations and page faults. Each store is alone in a `Vec`, because an [`Addition`]
    /// holds a `Vec` of stores, and that is reused too.
    static SPARES: RefCell<(Vec<Vec<AnyStore>>, usize)> = const { RefCell::new((Vec::new(), 0)) };
}

/// The memory that a spare store holds, with its own fields.
fn spare_bytes(store: &AnyStore) -> usize {
    size_of::<Store<i64>>() + with_store!(store, store => store.memory())
}

/// Gives a list of one empty store: the latest spare if it has this domain, or else a new one.
fn empty_store(domain: Domain) -> Vec<AnyStore> {
    let spare = SPARES.try_with(|spares| {
        let (spares, bytes) = &mut *spares.borrow_mut();
        spares.pop().inspect(|spare| *bytes -= spare_bytes(&spare[0]))
    });
    let spare = spare.ok().flatten().filter(|spare| spare[0].domain() == domain);
    spare.unwrap_or_else(|| vec![AnyStore::new(domain)])
}

/// Empties a staging store whose rows have been copied, and keeps it if there is room among the spares.
pub(super) fn keep_for_reuse(mut stores: Vec<AnyStore>) {
    let [store] = &mut stores[..] else { return };
    with_store!(store, store => store.clear());
    let more = spare_bytes(store);
    _ = SPARES.try_with(|spares| {
        let (spares, bytes) = &mut *spares.borrow_mut();
        if *bytes + more <= MAX_SPARE_BYTES && buffer::push(spares, stores).is_ok() {
            *bytes += more;
        }
    });
}

impl Accumulator {
    /// Reads the rows of `problem`, which `header` describes, as an addition to this accumulator.
    /// `width` is the number of columns that the batch has.
    pub(super) fn stage(
        &self,
        problem: &Binary,
        header: &Header,
        width: usize,
    ) -> Result<Addition<'static>> {
        let (rows, len) =
            (StoredKeys { problem, rounding: header.rounding }, problem.scores().len());
        let mut stores = empty_store(header.domain_of(problem.scores()));
        // The store of a first batch becomes the state, so it is pooled as the state would be.
        let pools = self.rows() == 0 || len.saturating_mul(width) > MAX_UNPOOLED_SCORES;
        with_store!(&mut stores[0], store => match pools {
            true => read_and_pool(store, &rows, header.budget(width)),
            false => read(&mut store.sides, &rows, 0..len),
        })?;
        Addition::new(self, header, stores)
    }
}

/// Appends all the rows to `store`, with a chance to pool after each stretch of them.
fn read_and_pool<K: Key>(store: &mut Store<K>, rows: &StoredKeys, budget: Budget) -> Result<()> {
    let len = rows.problem.scores().len();
    for start in (0..len).step_by(ROWS_PER_STRETCH) {
        store.pool_if_due(Budget { rows: start, ..budget })?;
        let end = len.min(start + ROWS_PER_STRETCH);
        read(&mut store.sides, rows, start..end)?;
        store.pool_latest(Budget { rows: end, ..budget });
    }
    Ok(())
}

/// Appends each row in `range` to the side of its class: as a bare key, or with its weight if it has one.
fn read<K: Key>(sides: &mut [Side<K>; 2], rows: &StoredKeys, range: Range<usize>) -> Result<()> {
    let Some(all_weights) = rows.problem.weights else {
        return append_by_class(rows, range, sides.each_mut().map(|side| &mut side.singles));
    };
    let (mut keys, mut classes, mut weights) = ([K::default(); BLOCK], [0; BLOCK], [0.0; BLOCK]);
    let mut parts = [([K::default(); BLOCK], [0.0; BLOCK]); 2];
    for_blocks(range, |start, len| {
        rows.keys(Pick::From(start), &mut keys[..len])?;
        rows.problem.positives.mark(Pick::From(start), &mut classes[..len])?;
        all_weights.read(Pick::From(start), &mut weights[..len]);
        // To avoid a branch, each row is written to both classes. Only its own then moves on to
        // the next place, and not even that if the row weighs nothing.
        let mut sizes = [0; 2];
        for ((&key, &class), &weight) in keys[..len].iter().zip(&classes).zip(&weights) {
            for (own, ((keys, weights), size)) in (0..).zip(parts.iter_mut().zip(&mut sizes)) {
                (keys[*size % BLOCK], weights[*size % BLOCK]) = (key, weight);
                *size += usize::from((class == own) & (weight > 0.0));
            }
        }
        for ((side, (keys, weights)), size) in sides.iter_mut().zip(&parts).zip(sizes) {
            buffer::extend(&mut side.pooled, &keys[..size])?;
            buffer::extend(&mut side.weights, &weights[..size])?;
        }
        Ok(())
    })
}

/// A batch's rows with their keys as the accumulator stores them, which under `mantissa_bits` is rounded.
struct StoredKeys<'a> {
    problem: &'a Binary<'a>,
    rounding: Option<Rounding>,
}

impl<K: Key> Rows<K> for StoredKeys<'_> {
    fn len(&self) -> usize {
        self.problem.scores().len()
    }

    fn bounds(&self) -> Bounds<K> {
        (K::MIN, K::MAX)
    }

    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()> {
        match self.rounding {
            Some(rounding) => rounding.read(self.problem.scores(), pick, out),
            None => self.problem.keys(pick, out),
        }
    }

    fn classes(&self, pick: Pick, out: &mut [u8]) -> Result<()> {
        self.problem.positives.mark(pick, out)
    }

    fn sources(&self) -> [Option<Array<'_>>; 3] {
        Rows::<K>::sources(self.problem)
    }
}
