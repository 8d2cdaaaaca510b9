//! Rows that arrive in order of key, as from a query with `ORDER BY`, are counted in one pass.

use std::hint::select_unpredictable;

use crate::base::array::Pick;
use crate::base::error::Result;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::key::Key;
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// Counts rows whose keys ascend, or descend if `descends` is set. It gives `None` as soon as a row
/// is out of order.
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
    // Descending keys were complemented, which made the positives' wins the negatives'.
    let sizes = scan.seen.map(|size| size as usize);
    Ok(scan
        .is_sorted
        .then(|| Pairs::from_probes(sizes.map(|size| size as u64), descends.into(), half_wins)))
}

/// The state of the pass after some rows.
#[derive(Clone, Copy)]
struct Scan<K> {
    /// The key of the latest row.
    last: K,
    /// The numbers of negatives and of positives so far.
    seen: [u64; 2],
    /// The numbers of negatives and of positives whose key is below `last`.
    before_ties: [u64; 2],
    is_sorted: bool,
}

impl<K: Key> Scan<K> {
    /// Takes in a block of rows, and gives the positives' half wins in the pairs whose later row is
    /// in that block.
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
