//! Place: how much of the other class lies below each row, and so the pairs of weighted rows.
//!
//! A row's *placement* is twice the amount of the other class below its key, plus the amount that
//! ties with it. An *amount* is a count of rows, or of the [whole units](units) that weights are
//! rounded to. All sums are exact, so no result depends on how the rows are cut up.
//!
//! In each range of keys the smaller class becomes a [`ladder`], and the other is looked up in it.
//! Where those lookups land then gives the placements of the smaller class too.

mod ladder;
#[cfg(test)]
mod tests;
pub(crate) mod totals;
pub(crate) mod units;

use self::ladder::Ladder;
use self::totals::Totals;
use crate::base::array::Pick;
use crate::base::error::Result;
use crate::base::interrupt::pace;
use crate::base::{buffer, parallel};
use crate::kernel::count::pairs::Pairs;
use crate::kernel::key::{Bounds, Key};
use crate::kernel::layout::buckets::Buckets;
use crate::kernel::layout::by_class::SortedOut;
use crate::kernel::layout::census::{self, Counted, census};
use crate::kernel::layout::partition::Partition;
use crate::kernel::layout::sample::Sample;
use crate::kernel::payload::{Payload, Payloads};
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// Up to here the rows are placed in one piece, which fits the second-level cache.
const MAX_DIRECT_ROWS: usize = 16_384;
/// A ladder takes about 70 bytes for each key, and should leave most of that cache to the probes.
const ROWS_PER_BUCKET: usize = 12_288;
/// A census saves most of the time of scattering each row.
const MIN_ROWS_PER_KEY: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Path {
    Direct,
    Census,
    Buckets,
}

/// The pairs, in amounts. If the payloads number the rows, each row's placement is added to `totals`.
pub(crate) fn place<K: Key, P: Payload>(
    rows: &dyn Rows<K>,
    payloads: &dyn Payloads<P>,
    totals: Totals,
    threads: usize,
) -> Result<Pairs> {
    place_and_tell(rows, payloads, totals, threads).map(|(pairs, _)| pairs)
}

fn place_and_tell<K: Key, P: Payload>(
    rows: &dyn Rows<K>,
    payloads: &dyn Payloads<P>,
    totals: Totals,
    threads: usize,
) -> Result<(Pairs, Path)> {
    if rows.len() <= MAX_DIRECT_ROWS {
        return Ok((place_directly(rows, payloads, totals)?, Path::Direct));
    }
    let sample = Sample::draw(rows, Buckets::<K>::sample_size(rows.len(), ROWS_PER_BUCKET))?;
    if let Some(distinct) = census::worthwhile(rows.len(), &sample, MIN_ROWS_PER_KEY)
        && let Some(counted) = census(rows, payloads, distinct, threads)?
    {
        if P::HAS_ROW {
            place_by_census(rows, &counted, totals, threads)?;
        }
        return Ok((Pairs::of_ties(&counted), Path::Census));
    }
    let buckets = Buckets::fit(&sample.keys, rows.bounds(), rows.len(), ROWS_PER_BUCKET)?;
    let partition = Partition::new(rows, payloads, buckets, threads)?;
    Ok((place_in_buckets(&partition, totals, threads)?, Path::Buckets))
}

fn place_directly<K: Key, P: Payload>(
    rows: &dyn Rows<K>,
    payloads: &dyn Payloads<P>,
    totals: Totals,
) -> Result<Pairs> {
    buffer::with_spare(|(sorted_out, ladder): &mut (SortedOut<K, P>, Ladder<K, P>)| {
        sorted_out.load(rows, payloads)?;
        let sizes = [0, 1].map(|class| sorted_out.of(class).0.len());
        let pieces = |class| {
            let (keys, payloads) = sorted_out.of(class);
            keys.chunks(BLOCK).zip(payloads.chunks(BLOCK))
        };
        place_range(ladder, pieces, sizes, rows.bounds(), totals)
    })
}

fn place_in_buckets<K: Key, P: Payload>(
    partition: &Partition<K, P>,
    totals: Totals,
    threads: usize,
) -> Result<Pairs> {
    let mut below = buffer::filled(partition.len() + 1, [0; 2])?;
    if P::HAS_ROW {
        let amounts = parallel::map(threads, partition.len(), |(), bucket| {
            amounts_of(|class| partition.pieces(bucket, class), partition.sizes(bucket))
        })?;
        for (bucket, amounts) in amounts.into_iter().enumerate() {
            below[bucket + 1] = [0, 1].map(|class| below[bucket][class] + amounts[class]);
        }
    }
    let pairs = parallel::map(threads, partition.len(), |ladder, bucket| {
        let (sizes, bounds) = (partition.sizes(bucket), partition.bounds(bucket));
        let pieces = |class| partition.pieces(bucket, class);
        place_range(ladder, pieces, sizes, bounds, totals.above(below[bucket]))
    })?;
    Ok(pairs.into_iter().fold(Pairs::default(), Pairs::below))
}

/// Places the rows of a range of keys among each other. `pieces` gives those of a class.
fn place_range<'a, K: Key, P: Payload, Pieces: Iterator<Item = (&'a [K], &'a [P])>>(
    ladder: &mut Ladder<K, P>,
    pieces: impl Fn(usize) -> Pieces,
    sizes: [usize; 2],
    bounds: Bounds<K>,
    totals: Totals,
) -> Result<Pairs> {
    let few = usize::from(sizes[1] < sizes[0]);
    if bounds.0 == bounds.1 || sizes[few] == 0 {
        let amounts = amounts_of(&pieces, sizes)?;
        for class in (0..2).filter(|_| P::HAS_ROW) {
            for_paced(pieces(class), |_, rows| {
                totals.add(class, rows, |_| amounts[1 - class]);
                Ok(())
            })?;
        }
        return Ok(Pairs::tied(amounts));
    }
    ladder.build(pieces(few), sizes[few], bounds, sizes[1 - few])?;
    let (mut half_wins, mut amounts) = (0, [0; 2]);
    for_paced(pieces(1 - few), |keys, payloads| {
        let (wins, amount, placements) = ladder.climb(keys, payloads)?;
        (half_wins, amounts[1 - few]) = (half_wins + wins, amounts[1 - few] + amount);
        totals.add(1 - few, payloads, |i| placements[i]);
        Ok(())
    })?;
    amounts[few] = ladder.amount();
    if P::HAS_ROW {
        let (rows, placements) = ladder.own_placements()?;
        totals.add(few, rows, |i| placements[i]);
    }
    Ok(Pairs::from_probes(amounts, few, half_wins))
}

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

fn for_paced<'a, K: 'a, P: 'a>(
    pieces: impl Iterator<Item = (&'a [K], &'a [P])>,
    mut visit: impl FnMut(&[K], &[P]) -> Result<()>,
) -> Result<()> {
    pieces.enumerate().try_for_each(|(i, (keys, payloads))| {
        pace(i * BLOCK, BLOCK)?;
        visit(keys, payloads)
    })
}

/// Looks each row up among the distinct keys, whose placements follow from their amounts.
fn place_by_census<K: Key>(
    rows: &dyn Rows<K>,
    counted: &[Counted<K>],
    totals: Totals,
    threads: usize,
) -> Result<()> {
    let keys = buffer::collect(counted.iter().map(|&(key, _)| key))?;
    // One more, for a row that has changed since the census.
    let (mut placements, mut below) = (buffer::filled(keys.len() + 1, [0.0; 2])?, [0; 2]);
    for (placements, (_, tied)) in placements.iter_mut().zip(counted) {
        *placements =
            [0, 1].map(|class| totals.term(class, 2 * below[1 - class] + tied[1 - class]));
        below = [0, 1].map(|class| below[class] + tied[class]);
    }
    parallel::map(threads, threads, |rungs: &mut ladder::Rungs<K>, part| {
        let range = parallel::share(rows.len(), threads, part);
        rungs.build(&keys, rows.bounds(), range.len())?;
        let (mut block, mut classes) = ([K::default(); BLOCK], [0; BLOCK]);
        for_blocks(range, |start, len| {
            rows.keys(Pick::From(start), &mut block[..len])?;
            rows.classes(Pick::From(start), &mut classes[..len])?;
            let steps = rungs.steps(&keys, &block[..len], Lookahead::new(rows, start + BLOCK))?;
            let terms = steps.iter().zip(&classes);
            totals.add_in_order(
                start,
                terms.map(|(&step, &class)| placements[step as usize / 2][usize::from(class & 1)]),
            );
            Ok(())
        })
    })
    .map(drop)
}
