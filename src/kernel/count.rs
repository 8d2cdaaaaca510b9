//! Count: how many (positive, negative) pairs the positives win and tie.
//!
//! The smaller class is indexed and the other looked up in it. Rows that do not fit the cache
//! are partitioned first: pairs from different buckets then follow from the bucket sizes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::cpu::{set_bits, vectorized};
use super::index::{Index, Window};
use super::key::{Bounds, Key};
use super::partition::Partition;
use super::rows::{BLOCK, Rows, Split, for_blocks, spread};
use crate::error::Result;
use crate::view::Pick;
use crate::{buffer, parallel};

/// Up to here the whole input works within the second-level cache.
pub(super) const MAX_DIRECT_ROWS: usize = 100_000;
/// A class this small is indexed whole, and the other streams past it with no copy.
pub(super) const MAX_RARE_KEYS: usize = 30_000;
const ROWS_PER_BUCKET: usize = 16_384;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pairs {
    /// 2 for each pair whose positive is greater, 1 for each tie.
    pub(crate) half_wins: u128,
    pub(crate) negatives: u64,
    pub(crate) positives: u64,
}

impl Pairs {
    /// From the half wins of the class that was looked up in an index of class `indexed`.
    pub(crate) fn from_probes(sizes: [usize; 2], indexed: usize, half_wins: u128) -> Self {
        let mut pairs = Self { half_wins, negatives: sizes[0] as u64, positives: sizes[1] as u64 };
        if indexed == 1 {
            // Saturating, since an input that changes under us can give any count.
            pairs.half_wins = pairs.halves().saturating_sub(half_wins);
        }
        pairs
    }

    fn halves(self) -> u128 {
        2 * u128::from(self.positives) * u128::from(self.negatives)
    }

    /// NaN if a class is empty.
    pub(crate) fn auc(self) -> f64 {
        // The same value, without the slow 128-bit conversion.
        match (i64::try_from(self.half_wins), i64::try_from(self.halves())) {
            (Ok(wins), Ok(all)) => wins as f64 / all as f64,
            _ => self.half_wins as f64 / self.halves() as f64,
        }
    }

    /// These rows together with rows whose keys are all greater.
    pub(crate) fn below(self, above: Self) -> Self {
        let across = Self { positives: above.positives, ..self }.halves();
        Self {
            half_wins: self.half_wins + above.half_wins + across,
            negatives: self.negatives + above.negatives,
            positives: self.positives + above.positives,
        }
    }
}

/// Buffers that one count leaves for the next.
#[derive(Default)]
pub(crate) struct Counter<K> {
    index: Index<K>,
    by_class: [Vec<K>; 2],
}

impl<K: Key> Counter<K> {
    pub(crate) fn count(&mut self, rows: &dyn Rows<K>, threads: usize) -> Result<Pairs> {
        if rows.len() <= MAX_DIRECT_ROWS {
            for keys in &mut self.by_class {
                keys.clear();
                buffer::reserve(keys, rows.len())?;
            }
            split_by_class(rows, 0..rows.len(), self.by_class.each_mut())?;
            return count_cached(
                &mut self.index,
                [&self.by_class[0], &self.by_class[1]],
                rows.bounds(),
            );
        }
        if let Some(rare) = likely_rare_class(rows)?
            && let Some(pairs) = self.count_rare(rows, rare, threads)?
        {
            return Ok(pairs);
        }
        let partition = Partition::new::<false>(rows, ROWS_PER_BUCKET, threads)?;
        let buckets = parallel::map(threads, partition.len(), |counter: &mut Self, bucket| {
            counter.count_bucket(&partition, bucket)
        })?;
        Ok(buckets.into_iter().fold(Pairs::default(), Pairs::below))
    }

    pub(crate) fn count_split(&mut self, rows: &Split<K>, threads: usize) -> Result<Pairs> {
        match rows.len() <= MAX_DIRECT_ROWS {
            true => count_cached(&mut self.index, rows.keys, rows.bounds),
            false => self.count(rows, threads),
        }
    }

    /// `None` if the class turns out not to be rare.
    fn count_rare(
        &mut self,
        rows: &dyn Rows<K>,
        rare: u8,
        threads: usize,
    ) -> Result<Option<Pairs>> {
        let share = |part| parallel::share(rows.len(), threads, part);
        let found = parallel::map(threads, threads, |(), part| rare_keys(rows, share(part), rare))?;
        let Some(keys) = found.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let keys = keys.concat();
        self.index.build(&keys, rows.bounds())?;

        // Every row is looked up, so that this pass needs no labels.
        let half_wins = parallel::map(threads, threads, |(), part| {
            let (mut block, mut half_wins) = ([K::default(); BLOCK], 0);
            for_blocks(share(part), |start, len| {
                rows.keys(Pick::From(start), &mut block[..len])?;
                half_wins += self.index.half_wins(&block[..len]);
                Ok(())
            })?;
            Ok(half_wins)
        })?;
        let among_themselves = (keys.len() as u128).pow(2);
        let half_wins = half_wins.iter().sum::<u128>().saturating_sub(among_themselves);
        let mut sizes = [rows.len() - keys.len(); 2];
        sizes[usize::from(rare)] = keys.len();
        Ok(Some(Pairs::from_probes(sizes, rare.into(), half_wins)))
    }

    fn count_bucket(&mut self, partition: &Partition<K>, bucket: usize) -> Result<Pairs> {
        let (sizes, bounds): (_, Bounds<K>) = (partition.sizes(bucket), partition.bounds(bucket));
        let indexed = usize::from(sizes[1] < sizes[0]);
        if bounds.0 == bounds.1 || sizes[indexed] == 0 {
            return Ok(Pairs::from_probes(sizes, indexed, sizes[0] as u128 * sizes[1] as u128));
        }
        let keys = &mut self.by_class[0];
        keys.clear();
        buffer::reserve(keys, sizes[indexed])?;
        partition.pieces(bucket, indexed).for_each(|(piece, _)| keys.extend_from_slice(piece));
        self.index.build(keys, bounds)?;
        let probes = partition.pieces(bucket, 1 - indexed);
        let half_wins = probes.map(|(piece, _)| self.index.half_wins(piece)).sum();
        Ok(Pairs::from_probes(sizes, indexed, half_wins))
    }
}

fn count_cached<K: Key>(index: &mut Index<K>, keys: [&[K]; 2], bounds: Bounds<K>) -> Result<Pairs> {
    let sizes = keys.map(<[K]>::len);
    let indexed = usize::from(sizes[1] < sizes[0]);
    let (few, many) = (keys[indexed], keys[1 - indexed]);
    // In vector compares, an index costs about 1000 to set up and 5 for each key.
    let half_wins = if few.len() * (many.len() / K::LANES) <= 1000 + 5 * (few.len() + many.len()) {
        compare_all(few, many)
    } else {
        index.build(few, bounds)?;
        index.half_wins(many)
    };
    Ok(Pairs::from_probes(sizes, indexed, half_wins))
}

/// The half wins of `many` over `few`, by looking at every pair.
fn compare_all<K: Key>(few: &[K], many: &[K]) -> u128 {
    let vectors = many.chunks_exact(K::LANES);
    let mut losses = 0;
    for &rest in vectors.remainder() {
        losses +=
            few.iter().map(|&key| u64::from(key > rest) + u64::from(key >= rest)).sum::<u64>();
    }
    if vectors.len() > 0 {
        losses += vectorized!(simd => {
            let mut window = Window::new(simd);
            for keys in vectors.clone() {
                few.iter().for_each(#[inline(always)] |&probe| window.add(probe, keys));
            }
            window.half_wins()
        });
    }
    (2 * (few.len() * many.len()) as u64 - losses).into()
}

/// Appends the keys of each class to its own list.
pub(crate) fn split_by_class<K: Key>(
    rows: &dyn Rows<K>,
    range: Range<usize>,
    lists: [&mut Vec<K>; 2],
) -> Result<()> {
    let (mut keys, mut classes) = ([K::default(); BLOCK], [0; BLOCK]);
    let mut parts = [[K::default(); BLOCK]; 2];
    for_blocks(range, |start, len| {
        rows.keys(Pick::From(start), &mut keys[..len])?;
        rows.classes(start, &mut classes[..len])?;
        let sizes =
            vectorized!(simd => split_block(simd, &keys[..len], &classes[..len], &mut parts));
        buffer::extend(lists[0], &parts[0][..sizes[0]])?;
        buffer::extend(lists[1], &parts[1][..sizes[1]])
    })
}

#[inline(always)]
fn split_block<K: Key, S: Simd>(
    simd: S,
    keys: &[K],
    classes: &[u8],
    [negatives, positives]: &mut [[K; BLOCK]; 2],
) -> [usize; 2] {
    let (mut done, mut positive) = (0, 0);
    for (keys, classes) in keys.chunks_exact(K::LANES).zip(classes.chunks_exact(K::LANES)) {
        let keys = K::Vector::from_slice(simd, keys);
        let is_negative =
            K::Vector::from_fn(simd, |i| K::truncate(classes[i].into())).simd_eq(K::default());
        keys.compress(!is_negative).store_slice(&mut positives[positive..][..K::LANES]);
        keys.compress(is_negative).store_slice(&mut negatives[done - positive..][..K::LANES]);
        positive += (!is_negative).to_bitmask().count_ones() as usize;
        done += K::LANES;
    }
    for (&key, &class) in keys[done..].iter().zip(&classes[done..]) {
        (positives[positive], negatives[done - positive]) = (key, key);
        positive += usize::from(class != 0);
        done += 1;
    }
    [done - positive, positive]
}

/// The class that a sample suggests has at most `MAX_RARE_KEYS` rows, and a small share of all.
fn likely_rare_class<K: Key>(rows: &dyn Rows<K>) -> Result<Option<u8>> {
    const RUNS: usize = 64;
    const RUN: usize = 64;
    let mut classes = [0; RUN];
    let mut positives = 0;
    for start in spread(rows.len() - RUN, RUNS) {
        rows.classes(start, &mut classes)?;
        positives += classes.iter().map(|&class| usize::from(class)).sum::<usize>();
    }
    let rarer = positives.min(RUNS * RUN - positives);
    let is_rare = rarer * 6 <= RUNS * RUN && rarer * (rows.len() / (RUNS * RUN)) <= MAX_RARE_KEYS;
    Ok(is_rare.then_some(u8::from(rarer == positives)))
}

/// The keys of class `rare` in `range`, or `None` if they are far more than expected.
fn rare_keys<K: Key>(rows: &dyn Rows<K>, range: Range<usize>, rare: u8) -> Result<Option<Vec<K>>> {
    let mut found = Vec::new();
    let mut classes = [0; BLOCK];
    for_blocks(range, |start, len| {
        if found.len() > 2 * MAX_RARE_KEYS {
            return Ok(());
        }
        classes[len..].fill(1 - rare);
        rows.classes(start, &mut classes[..len])?;
        buffer::reserve(&mut found, len)?;
        vectorized!(simd => {
            for (first, classes) in (start..).step_by(64).zip(classes.chunks_exact(64)) {
                let is_rare = u8x64::from_slice(simd, classes).simd_eq(rare).to_bitmask();
                set_bits(is_rare).for_each(|row| found.push(first + row));
            }
        });
        Ok(())
    })?;
    if found.len() > 2 * MAX_RARE_KEYS {
        return Ok(None);
    }
    let mut keys = buffer::filled(found.len(), K::default())?;
    rows.keys(Pick::At(&found), &mut keys)?;
    Ok(Some(keys))
}
