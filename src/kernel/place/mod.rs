//! Place: how much of the other class lies below each row, and from that the pairs of weighted
//! rows.
//!
//! A row's *placement* is twice the amount of the other class below its key, plus the amount that
//! ties with it. An *amount* is a count of rows, or of the [whole units](units) that weights are
//! rounded to. All sums are exact, so no result depends on how the rows are cut up.
//!
//! In each range of keys the smaller class becomes a table of [`cumulative`] weights, and the other
//! class is looked up in it. Where those lookups land then gives the placements of the smaller
//! class too.

mod by_row;
pub(super) mod cumulative;
#[cfg(test)]
mod tests;
pub(crate) mod units;

use self::by_row::{Cursor, as_float, in_shares, read_back, zeroed};
use self::cumulative::{CumulativeWeights, RankFinder};
use crate::base::array::Pick;
use crate::base::error::Result;
use crate::base::interrupt::{in_stretches, pace};
use crate::base::{buffer, parallel};
use crate::kernel::count::pairs::Pairs;
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::by_class::SortedOut;
use crate::kernel::layout::choice::{Layout, Thresholds};
use crate::kernel::layout::histogram::Counted;
use crate::kernel::layout::partition::{Partition, Trail};
use crate::kernel::payload::{Payload, Payloads};
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// Up to this many rows are placed in one piece, which fits the second-level cache.
const MAX_DIRECT_ROWS: usize = 16_384;
/// A bucket gets about this many rows. Its cumulative weights take about 70 bytes for each key, and
/// should leave most of the second-level cache to the probes.
const ROWS_PER_BUCKET: usize = 12_288;
/// A histogram saves most of the time of scattering each row, so it pays from this many rows for
/// each distinct key.
const MIN_ROWS_PER_KEY: usize = 16;

const THRESHOLDS: Thresholds = Thresholds {
    min_sampled_rows: MAX_DIRECT_ROWS + 1,
    max_direct_rows: MAX_DIRECT_ROWS,
    rows_per_bucket: ROWS_PER_BUCKET,
    min_rows_per_key: Some(MIN_ROWS_PER_KEY),
};

/// Gives the pairs of `rows`, in amounts. If `by_row` is given, it is filled with each row's
/// placement.
pub(crate) fn place<K: Key, P: Payload>(
    rows: &dyn Rows<K>,
    payloads: &dyn Payloads<P>,
    by_row: Option<&mut Vec<f64>>,
    threads: usize,
) -> Result<Pairs> {
    match Layout::choose(rows, payloads, &THRESHOLDS, threads)? {
        Layout::Direct => place_directly(rows, payloads, by_row),
        Layout::Histogram(counted) => {
            if let Some(by_row) = by_row {
                place_by_histogram(rows, &counted, by_row, threads)?;
            }
            Ok(Pairs::of_ties(&counted))
        }
        Layout::Buckets(plan) => {
            let partition = match by_row {
                Some(_) => Partition::with_trails(rows, payloads, &plan, threads)?,
                None => Partition::new(rows, payloads, &plan, threads)?,
            };
            place_in_buckets(partition, by_row, threads)
        }
    }
}

/// Does the work of [`place`] for rows that fit the cache.
fn place_directly<K: Key, P: Payload>(
    rows: &dyn Rows<K>,
    payloads: &dyn Payloads<P>,
    by_row: Option<&mut Vec<f64>>,
) -> Result<Pairs> {
    type DirectBuffers<K, P> = (SortedOut<K, P>, CumulativeWeights<K, P>, Vec<u64>, Vec<u8>);
    buffer::with_spare(|(sorted_out, cumulative, placements, classes): &mut DirectBuffers<K, P>| {
        sorted_out.load(rows, payloads)?;
        let sizes = [0, 1].map(|class| sorted_out.of(class).0.len());
        let pieces = |class| {
            let (keys, payloads) = sorted_out.of(class);
            keys.chunks(BLOCK).zip(payloads.chunks(BLOCK))
        };
        let Some(by_row) = by_row else {
            return place_range(cumulative, pieces, sizes, rows.bounds(), &mut []);
        };
        let placements = buffer::scratch(placements, rows.len())?;
        let pairs = place_range(cumulative, pieces, sizes, rows.bounds(), placements)?;
        let mut cursors = [0, 1].map(|class| Cursor { next: class * sizes[0], below: 0 });
        let by_row = zeroed(by_row, rows.len())?;
        for_blocks(0..rows.len(), |start, len| {
            let classes = buffer::scratch(classes, len)?;
            rows.classes(Pick::From(start), classes)?;
            read_back(classes, &mut cursors, placements, &mut by_row[start..]);
            Ok(())
        })?;
        Ok(pairs)
    })
}

/// Does the work of [`place`] bucket by bucket. If `by_row` is given, the partition must have
/// trails.
fn place_in_buckets<K: Key, P: Payload>(
    partition: Partition<K, P>,
    by_row: Option<&mut Vec<f64>>,
    threads: usize,
) -> Result<Pairs> {
    let kept = |bucket| if by_row.is_some() { partition.sizes(bucket).iter().sum() } else { 0 };
    let (lens, mut placements) = ((0..partition.len()).map(kept), Vec::new());
    let placements = zeroed(&mut placements, lens.clone().sum())?;
    let pairs =
        parallel::map_parts(threads, placements, lens, |cumulative, bucket, placements| {
            let (sizes, bounds) = (partition.sizes(bucket), partition.bounds(bucket));
            place_range(
                cumulative,
                |class| partition.pieces(bucket, class),
                sizes,
                bounds,
                placements,
            )
        })?;
    if let Some(by_row) = by_row {
        follow_trails(&partition.into_trails()?, &pairs, placements, by_row)?;
    }
    Ok(pairs.into_iter().fold(Pairs::default(), Pairs::below))
}

/// Fills `by_row` with each row's placement among all rows. `pairs` and `placements` are those
/// within each bucket, and the placements lie stream after stream.
fn follow_trails(
    trails: &[Trail],
    pairs: &[Pairs],
    placements: &[u64],
    by_row: &mut Vec<f64>,
) -> Result<()> {
    let mut cursors = buffer::with_capacity(2 * pairs.len())?;
    let (mut next, mut below) = (0, [0; 2]);
    for (bucket, pairs) in pairs.iter().enumerate() {
        for class in 0..2 {
            cursors.push(Cursor { next, below: 2 * below[1 - class] });
            next += trails.iter().map(|trail| trail.sizes[2 * bucket + class]).sum::<usize>();
        }
        below = [below[0] + pairs.negatives, below[1] + pairs.positives];
    }
    in_shares(by_row, placements.len(), trails.len(), |(), part, by_row| {
        let mut cursors = buffer::collect(cursors.iter().copied())?;
        for earlier in &trails[..part] {
            cursors.iter_mut().zip(&earlier.sizes).for_each(|(cursor, size)| cursor.next += size);
        }
        in_stretches(0..by_row.len(), |rows| {
            read_back(
                &trails[part].streams[rows.clone()],
                &mut cursors,
                placements,
                &mut by_row[rows],
            );
            Ok(())
        })
    })
}

/// Places the rows of a range of keys among each other, and gives their pairs. `pieces` lists the
/// rows of a class, and `sizes` are the numbers of negatives and positives. Unless `placements` is
/// empty, it is filled with the negatives' placements and then the positives'.
fn place_range<'a, K: Key, P: Payload, Pieces: Iterator<Item = (&'a [K], &'a [P])>>(
    cumulative: &mut CumulativeWeights<K, P>,
    pieces: impl Fn(usize) -> Pieces,
    sizes: [usize; 2],
    bounds: Bounds<K>,
    placements: &mut [u64],
) -> Result<Pairs> {
    let (few, are_kept) = (usize::from(sizes[1] < sizes[0]), !placements.is_empty());
    let placements: [_; 2] = placements.split_at_mut(if are_kept { sizes[0] } else { 0 }).into();
    if bounds.0 == bounds.1 || sizes[few] == 0 {
        let amounts = amounts_of(&pieces, sizes)?;
        for (class, placements) in placements.into_iter().enumerate() {
            in_stretches(0..placements.len(), |rows| {
                placements[rows].fill(amounts[1 - class]);
                Ok(())
            })?;
        }
        return Ok(Pairs::tied(amounts));
    }
    cumulative.build(pieces(few), bounds, sizes[1 - few], are_kept)?;
    let (mut half_wins, mut amounts, mut done) = (0, [0; 2], 0);
    for_paced(pieces(1 - few), |keys, payloads| {
        let out = are_kept.then(|| &mut placements[1 - few][done..][..keys.len()]);
        let (wins, amount) = cumulative.look_up(keys, payloads, out)?;
        (half_wins, amounts[1 - few]) = (half_wins + wins, amounts[1 - few] + amount);
        done += keys.len();
        Ok(())
    })?;
    amounts[few] = cumulative.amount();
    if are_kept {
        cumulative.own_placements(placements[few]);
    }
    Ok(Pairs::from_probes(amounts, few, half_wins))
}

/// Gives the total amounts of the negatives and of the positives.
fn amounts_of<'a, K: 'a, P: Payload, Pieces: Iterator<Item = (&'a [K], &'a [P])>>(
    pieces: impl Fn(usize) -> Pieces,
    sizes: [usize; 2],
) -> Result<[u64; 2]> {
    if !P::IS_WEIGHT {
        return Ok(sizes.map(|size| size as u64));
    }
    let mut amounts = [0; 2];
    for (class, amount) in amounts.iter_mut().enumerate() {
        for_paced(pieces(class), |_, payloads| {
            *amount += payloads.iter().map(|payload| payload.amount()).sum::<u64>();
            Ok(())
        })?;
    }
    Ok(amounts)
}

/// Calls `visit` on each piece, with pauses for an interrupt.
fn for_paced<'a, K: 'a, P: 'a>(
    pieces: impl Iterator<Item = (&'a [K], &'a [P])>,
    mut visit: impl FnMut(&[K], &[P]) -> Result<()>,
) -> Result<()> {
    pieces.enumerate().try_for_each(|(i, (keys, payloads))| {
        pace(i * BLOCK, BLOCK)?;
        visit(keys, payloads)
    })
}

/// Fills `by_row` by looking each row up among the histogram's keys, whose placements follow from
/// their amounts.
fn place_by_histogram<K: Key>(
    rows: &dyn Rows<K>,
    counted: &[Counted<K>],
    by_row: &mut Vec<f64>,
    threads: usize,
) -> Result<()> {
    let keys = buffer::collect(counted.iter().map(|&(key, _)| key))?;
    // There is one entry to spare, for a row whose key has changed since it was counted.
    let (mut placements, mut below) = (buffer::filled(keys.len() + 1, [0.0; 2])?, [0; 2]);
    for (placements, (_, tied)) in placements.iter_mut().zip(counted) {
        *placements = [0, 1].map(|class| as_float(2 * below[1 - class] + tied[1 - class]));
        below = [0, 1].map(|class| below[class] + tied[class]);
    }
    in_shares(by_row, rows.len(), threads, |finder: &mut RankFinder<K>, part, by_row| {
        let range = parallel::share(rows.len(), threads, part);
        finder.build(&keys, rows.bounds(), range.len())?;
        let (mut block, mut classes) = ([K::default(); BLOCK], [0; BLOCK]);
        for_blocks(range.clone(), |start, len| {
            rows.keys(Pick::From(start), &mut block[..len])?;
            rows.classes(Pick::From(start), &mut classes[..len])?;
            let ranks = finder.ranks(&keys, &block[..len], Lookahead::new(rows, start + BLOCK))?;
            let by_row = &mut by_row[start - range.start..];
            for ((own, &rank), &class) in by_row.iter_mut().zip(ranks).zip(&classes) {
                *own = placements[rank as usize / 2][usize::from(class & 1)];
            }
            Ok(())
        })
    })
}
