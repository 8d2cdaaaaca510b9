//! Counting by indexing only the misranked rows.
//!
//! Take any key as a *cut*. A row is *misranked* if it is a positive at or below the cut, or a
//! negative above it. Every pair that the positive does not win outright has a misranked row in it.
//! A good model misranks few rows, and a cut at one end misranks only the rows of a rare class. So
//! the misranked rows on each side of the cut are indexed, and all rows stream past the two indexes
//! with no copy.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::index::Index;
use super::pairs::Pairs;
use super::probe::Prober;
use crate::base::array::Pick;
use crate::base::error::Result;
use crate::base::{buffer, parallel};
use crate::kernel::cpu::vectorized;
use crate::kernel::key::Key;
use crate::kernel::layout::sample::RowSample;
use crate::kernel::layout::select::{are_negative, select};
use crate::kernel::layout::slots::Lookups;
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// An index of more rows than this takes longer to build and read than buckets take to fill.
pub(super) const MAX_MISRANKED: usize = 250_000;
/// The sample has misled badly once this many rows are misranked, and the path gives up.
pub(super) const TOO_MANY_MISRANKED: usize = 2 * MAX_MISRANKED;

/// Finds the cut that misranks the fewest rows of the sample, and gives it with their number.
pub(super) fn best_cut<K: Key>(sample: &RowSample<K>) -> (K, usize) {
    let mut misranked = sample.classes.iter().filter(|&&class| class == 0).count();
    let mut best = (K::MIN, misranked);
    for (i, (&key, &class)) in sample.keys.iter().zip(&sample.classes).enumerate() {
        misranked = misranked + 2 * usize::from(class) - 1;
        match sample.keys.get(i + 1) {
            None if misranked <= best.1 => best = (K::MAX, misranked),
            Some(&next) if next > key && misranked < best.1 => best = (key, misranked),
            _ => {}
        }
    }
    best
}

/// The keys of the misranked rows in a range of rows, and the number of positives in the whole
/// range.
#[derive(Default)]
struct Found<K> {
    misranked: Vec<K>,
    positives: usize,
}

/// Counts the pairs, or gives `None` if far more rows are misranked than the sample showed.
pub(super) fn count_by_misranked<K: Key>(
    rows: &dyn Rows<K>,
    cut: K,
    sample: &RowSample<K>,
    threads: usize,
) -> Result<Option<Pairs>> {
    let share = |part| parallel::share(rows.len(), threads, part);
    let limit = TOO_MANY_MISRANKED / threads;
    let parts = parallel::map(threads, threads, |(), part| find(rows, share(part), cut, limit))?;
    let Some(parts) = parts.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };

    let misranked = parts.iter().map(|part| part.misranked.len()).sum();
    let indexes = parallel::map(threads, 2, |keys: &mut Vec<K>, class| {
        // A misranked row's side of the cut tells its class.
        let (keys, mut len) = (buffer::scratch(keys, misranked)?, 0);
        for misranked in parts.iter().map(|part| &part.misranked[..]) {
            let out = (&mut *keys, &mut len);
            let rest = vectorized!(simd => select(simd, misranked, out, #[inline(always)] |_, keys| {
                if class == 0 { keys.simd_gt(cut) } else { keys.simd_le(cut) }
            }));
            for &key in &misranked[rest..] {
                keys[len] = key;
                len += usize::from((key > cut) == (class == 0));
            }
        }
        let (low, high) = sample.keys.split_at(sample.keys.partition_point(|&key| key <= cut));
        let examples = if class == 0 { high } else { low };
        let count = (examples.len() + 1) * (rows.len() / sample.keys.len());
        let mut index = Index::default();
        index.build(&keys[..len], Lookups { count, examples }).map(|()| index)
    })?;

    // Every row is looked up, the misranked ones too, so that this pass needs no labels.
    let (high, low) = (&indexes[0], &indexes[1]);
    let half_wins = parallel::map(threads, threads, |prober: &mut Prober<K>, part| {
        let (mut keys, mut half_wins) = ([K::default(); BLOCK], [0; 2]);
        for_blocks(share(part), |start, len| {
            rows.keys(Pick::From(start), &mut keys[..len])?;
            prober.ahead = Lookahead::new(rows, start + BLOCK);
            half_wins[0] += prober.half_wins(high, &keys[..len])?;
            half_wins[1] += prober.half_wins(low, &keys[..len])?;
            Ok(())
        })?;
        Ok(half_wins)
    })?;
    let [over_high, over_low] =
        [0, 1].map(|side| half_wins.iter().map(|part| part[side]).sum::<u128>());

    let positives: usize = parts.iter().map(|part| part.positives).sum();
    let (low_positives, high_negatives) = (low.len() as u128, high.len() as u128);
    let (negatives, high_positives) =
        ((rows.len() - positives) as u128, positives as u128 - low_positives);
    // The lookups counted all rows, so the half wins within one class are taken out again. The
    // subtractions saturate, since an input that changes between the passes can give any count.
    let won_over_high = over_high.saturating_sub(high_negatives.pow(2));
    let won_across = 2 * high_positives * (negatives - high_negatives);
    let lost_by_low = over_low.saturating_sub(low_positives * (low_positives + 2 * high_positives));
    let won_by_low = (2 * low_positives * negatives).saturating_sub(lost_by_low);
    let half_wins = won_over_high + won_across + won_by_low;
    Ok(Some(Pairs { half_wins, negatives: negatives as u64, positives: positives as u64 }))
}

/// Collects the misranked rows in `range`, or gives `None` if there are more than `limit`.
fn find<K: Key>(
    rows: &dyn Rows<K>,
    range: Range<usize>,
    cut: K,
    limit: usize,
) -> Result<Option<Found<K>>> {
    let (mut keys, mut classes) = ([K::default(); BLOCK], [0; BLOCK]);
    let (mut kept, mut found, mut total) = ([K::default(); BLOCK], Found::default(), 0);
    for_blocks(range, |start, len| {
        if total > limit {
            return Ok(());
        }
        rows.keys(Pick::From(start), &mut keys[..len])?;
        rows.classes(Pick::From(start), &mut classes[..len])?;
        let ahead = Lookahead::new(rows, start + BLOCK);
        let (misranked, positives) = vectorized!(simd => {
            let positives = classes[..len].iter().map(|&class| u16::from(class)).sum::<u16>();
            (keep_misranked(simd, &keys[..len], &classes[..len], cut, &mut kept, ahead), positives)
        });
        (found.positives, total) = (found.positives + usize::from(positives), total + misranked);
        buffer::extend(&mut found.misranked, &kept[..misranked])
    })?;
    Ok((total <= limit).then_some(found))
}

/// Copies the keys of the misranked rows to `kept`, and tells how many there are.
#[inline(always)]
fn keep_misranked<K: Key, S: Simd>(
    simd: S,
    keys: &[K],
    classes: &[u8],
    cut: K,
    kept: &mut [K; BLOCK],
    mut ahead: Lookahead,
) -> usize {
    let mut len = 0;
    let rest = select(
        simd,
        keys,
        (kept, &mut len),
        #[inline(always)]
        |at, keys| {
            ahead.keep_pace(at, 0..2);
            keys.simd_gt(cut).simd_eq(are_negative::<K, S>(simd, classes, at))
        },
    );
    for (&key, &class) in keys[rest..].iter().zip(&classes[rest..]) {
        kept[len] = key;
        len += usize::from((key > cut) == (class == 0));
    }
    len
}
