//! Rows that arrive in order of key, as from a query with `ORDER BY`, are counted in one pass.

use std::hint::select_unpredictable;

use crate::base::array::Pick;
use crate::base::error::Result;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::key::Key;
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// `None` as soon as a row is out of order.
pub(super) fn count_presorted<K: Key>(rows: &dyn Rows<K>, descends: bool) -> Result<Option<Pairs>> {
    let (mut keys, mut classes) = ([K::default(); BLOCK], [0; BLOCK]);
    let mut scan = Scan { last: K::MIN, seen: [0; 2], before_ties: [0; 2], is_sorted: true };
    let mut half_wins = 0;
    for_blocks(0..rows.len(), |start, len| {
        if scan.is_sorted {
            rows.keys(Pick::From(start), &mut keys[..len])?;
            rows.classes(Pick::From(start), &mut classes[..len])?;
            if descends {
                keys.iter_mut().for_each(|key| *key = !*key);
            }
            half_wins +=
                u128::from(scan.along(&keys[..len], &classes, Lookahead::new(rows, start + BLOCK)));
        }
        Ok(())
    })?;
    // Turning the order round turns the positives' wins into the negatives'.
    let sizes = scan.seen.map(|size| size as usize);
    Ok(scan
        .is_sorted
        .then(|| Pairs::from_probes(sizes.map(|size| size as u64), descends.into(), half_wins)))
}

/// Rows by class: all so far, and those with a key below the last one.
#[derive(Clone, Copy)]
struct Scan<K> {
    last: K,
    seen: [u64; 2],
    before_ties: [u64; 2],
    is_sorted: bool,
}

impl<K: Key> Scan<K> {
    /// The positives' half wins in the pairs whose later row is among these.
    #[inline(never)]
    fn along(&mut self, keys: &[K], classes: &[u8; BLOCK], mut ahead: Lookahead) -> u64 {
        let (Self { mut last, mut seen, mut before_ties, mut is_sorted }, mut half_wins) =
            (*self, 0);
        for (keys, classes) in keys.chunks(8).zip(classes.as_chunks::<8>().0) {
            ahead.fetch_eight(0..2);
            for (&key, &class) in keys.iter().zip(classes) {
                is_sorted &= key >= last;
                before_ties = [0, 1].map(|class| {
                    select_unpredictable(key == last, before_ties[class], seen[class])
                });
                half_wins += select_unpredictable(
                    class != 0,
                    seen[0] + before_ties[0],
                    seen[1] - before_ties[1],
                );
                (seen, last) =
                    ([seen[0] + u64::from(class == 0), seen[1] + u64::from(class != 0)], key);
            }
        }
        *self = Self { last, seen, before_ties, is_sorted };
        half_wins
    }
}
