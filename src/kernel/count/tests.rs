//! Tests of every path of a count against a plain sort, and of which path runs on each side of each
//! threshold.

use super::index::MIN_NESTED;
use super::misranked::{MAX_MISRANKED, TOO_MANY_MISRANKED};
use super::path::{MIN_ROWS_PER_KEY, MIN_ROWS_PER_MISRANKED, MIN_SAMPLED_ROWS, ROWS_PER_BUCKET};
use super::*;
use crate::kernel::layout::buckets::Buckets;
use crate::kernel::layout::sample::RowSample;
use crate::kernel::layout::slots::BATCH;
use crate::kernel::rows::ByClass;
use crate::kernel::rows::{BLOCK, spread};
use crate::kernel::testing::{KeyPattern, PATTERNS, TestRows, around, rows};

const UNIFORM: KeyPattern = |_, word, _| word;

fn naive_half_wins<K: Key>(probes: &[K], keys: &[K]) -> u128 {
    let mut keys = keys.to_vec();
    keys.sort_unstable();
    let wins = |probe: &K| {
        keys.partition_point(|key| key < probe) + keys.partition_point(|key| key <= probe)
    };
    probes.iter().map(|probe| wins(probe) as u128).sum()
}

fn naive_pairs<K: Key>(rows: &TestRows<K>) -> Pairs {
    let of = |class| {
        rows.keys
            .iter()
            .zip(&rows.classes)
            .filter(|row| *row.1 == class)
            .map(|row| *row.0)
            .collect::<Vec<_>>()
    };
    let (negatives, positives) = (of(0), of(1));
    let half_wins = naive_half_wins(&positives, &negatives);
    Pairs { half_wins, negatives: negatives.len() as u64, positives: positives.len() as u64 }
}

fn check_count<K: Key>(lens: &[usize], is_positive: impl Fn(usize, f64) -> bool) {
    // One counter serves throughout, to show that nothing leaks from one count into the next.
    let mut counter = Counter::default();
    for (name, pattern) in PATTERNS {
        for &len in lens {
            let rows = rows::<K>(len, pattern, &is_positive);
            let expected = naive_pairs(&rows);
            for threads in if len > MAX_DIRECT_ROWS { &[1, 2, 5][..] } else { &[1] } {
                assert_eq!(counter.count(&rows, *threads), Ok(expected), "{name}, {len} rows");
            }
        }
    }
}

fn check_count_at_both_widths(lens: &[usize], is_positive: impl Fn(usize, f64) -> bool) {
    check_count::<i32>(lens, &is_positive);
    check_count::<i64>(lens, &is_positive);
}

#[test]
fn count_small() {
    let lens: Vec<_> =
        (0..40).chain((40..600).step_by(13)).chain(around(&[BLOCK, 1024, 2048, 4096])).collect();
    for share in [0.03, 0.5, 0.9] {
        check_count_at_both_widths(&lens, |_, draw| draw < share);
    }
}

#[test]
fn count_large() {
    // The last size has more than 2^32 pairs.
    check_count_at_both_widths(
        &[33_000, MAX_DIRECT_ROWS, MAX_DIRECT_ROWS + 1, 150_000],
        |_, draw| draw < 0.5,
    );
}

/// Counts the rows, checks the pairs, and gives the path that found them.
fn path_taken<K: Key>(rows: &TestRows<K>, threads: usize) -> Path {
    let (pairs, path) = Counter::default().count_and_tell(rows, threads).unwrap();
    assert_eq!(pairs, naive_pairs(rows), "{path:?}");
    path
}

fn balanced(len: usize, pattern: KeyPattern) -> TestRows<i64> {
    rows(len, pattern, |_, draw| draw < 0.5)
}

/// Makes rows whose labels follow their keys, but for a share that is `misranked`.
fn well_ranked<K: Key>(len: usize, pattern: KeyPattern, misranked: f64) -> TestRows<K> {
    let mut rows = rows::<K>(len, pattern, |_, draw| draw < misranked);
    let mut sorted = rows.keys.clone();
    let middle = *sorted.select_nth_unstable(len / 2).1;
    rows.classes
        .iter_mut()
        .zip(&rows.keys)
        .for_each(|(class, &key)| *class ^= u8::from(key > middle));
    rows
}

/// Marks the rows that a count of `len` rows samples.
fn sampled(len: usize) -> Vec<bool> {
    let mut is_sampled = vec![false; len];
    spread(len, Buckets::<i64>::sample_size(len, ROWS_PER_BUCKET))
        .for_each(|row| is_sampled[row] = true);
    is_sampled
}

#[test]
fn the_example_in_the_module_docs() {
    let rows = ByClass { keys: [&[55, 10, 31, 90], &[35, 90, 17, 62]], bounds: (0, 100) };
    assert_eq!(count::<i32>(&rows, 1).unwrap().half_wins, 19);
}

fn check_few_misranked<K: Key>() {
    let mut by_misranked = 0;
    for (_, pattern) in PATTERNS {
        let len = MAX_DIRECT_ROWS + 77;
        let rare = [0.0, 0.001, 0.99].map(|share| rows::<K>(len, pattern, |_, draw| draw < share));
        for (rows, threads) in
            rare.iter().chain([&well_ranked(len, pattern, 0.01)]).zip([1, 3, 1, 2])
        {
            by_misranked += usize::from(path_taken(rows, threads) == Path::Misranked);
        }
        path_taken(&well_ranked::<K>(9000, pattern, 0.05), 1);
    }
    assert!(
        by_misranked > 2 * PATTERNS.len(),
        "only {by_misranked} counts indexed the misranked rows"
    );
}

#[test]
fn count_few_misranked() {
    check_few_misranked::<i32>();
    check_few_misranked::<i64>();
}

#[test]
fn the_size_chooses_a_path() {
    let ascending: KeyPattern = |row, _, _| row;
    assert_eq!(path_taken(&balanced(MIN_SAMPLED_ROWS - 1, ascending), 1), Path::Direct);
    assert_eq!(
        path_taken(&balanced(MIN_SAMPLED_ROWS, ascending), 1),
        Path::Presorted { descends: false }
    );
    assert_eq!(path_taken(&balanced(MAX_DIRECT_ROWS, UNIFORM), 1), Path::Direct);
    assert_eq!(path_taken(&balanced(MAX_DIRECT_ROWS + 1, UNIFORM), 1), Path::Buckets);
}

#[test]
fn sorted_rows_take_one_pass_unless_there_are_many_threads() {
    let rows = balanced(MAX_DIRECT_ROWS + 1, |row, _, _| -row);
    assert_eq!(path_taken(&rows, MAX_PRESORTED_THREADS), Path::Presorted { descends: true });
    assert_eq!(path_taken(&rows, MAX_PRESORTED_THREADS + 1), Path::Buckets);
}

#[test]
fn few_keys_take_a_histogram() {
    let sample = RowSample {
        keys: (0..800).map(|i| i / 8).collect(),
        classes: [0, 1].repeat(400),
        descends: None,
    };
    assert_eq!(THRESHOLDS.few_keys(100 * MIN_ROWS_PER_KEY, &sample), Some(100));
    // No key was drawn twice, but their range has room for no more.
    let narrow =
        RowSample { keys: (0..800).collect(), classes: [0, 1].repeat(400), descends: None };
    assert_eq!(THRESHOLDS.few_keys(800 * MIN_ROWS_PER_KEY, &narrow), Some(800));
    assert_eq!(THRESHOLDS.few_keys(100 * MIN_ROWS_PER_KEY - 1, &sample), None);
    assert_eq!(
        path_taken(&balanced(50_000, |_, word, _| word & 15), 1),
        Path::Histogram { distinct: 16 }
    );
}

#[test]
fn the_misranked_rows_choose_a_path() {
    const DRAWN: usize = 3200;
    // Every other one of the lowest keys is a positive, and so is the upper half.
    let cut = |rows, misranked: usize| {
        let classes =
            (0..DRAWN).map(|i| u8::from(i >= DRAWN / 2 || (i < 2 * misranked && i % 2 == 0)));
        cut_with_few_misranked(
            rows,
            &RowSample {
                keys: (0..DRAWN as i32).map(|i| i << 10).collect(),
                classes: classes.collect(),
                descends: None,
            },
        )
    };
    let middle = Some((DRAWN as i32 / 2 - 1) << 10);
    let most = DRAWN / MIN_ROWS_PER_MISRANKED;
    assert_eq!(cut(MAX_DIRECT_ROWS + 1, most), middle);
    assert_eq!(cut(MAX_DIRECT_ROWS + 1, most + 1), None);
    assert_eq!(cut(MAX_MISRANKED * DRAWN, 1), middle);
    assert_eq!(cut((MAX_MISRANKED + 1) * DRAWN, 1), None);
    assert_eq!(path_taken(&well_ranked::<i32>(MAX_DIRECT_ROWS, UNIFORM, 0.001), 1), Path::Direct);
}

#[test]
fn a_path_that_the_sample_misled_gives_way() {
    let len = 3 * TOO_MANY_MISRANKED;
    let is_sampled = sampled(len);
    assert_eq!(
        path_taken(&rows::<i32>(len, UNIFORM, |row, draw| !is_sampled[row] && draw < 0.5), 1),
        Path::Buckets
    );

    let len = 2 * MAX_DIRECT_ROWS;
    let is_sampled = sampled(len);
    for period in [2, len] {
        // The sampled rows get only two keys, or keys that ascend.
        let mut rows = balanced(len, UNIFORM);
        let looked_at = (0..len).filter(|&row| is_sampled[row]);
        looked_at.for_each(|row| rows.keys[row] = (row % period) as i64);
        assert_eq!(path_taken(&rows, 1), Path::Buckets);
    }
}

fn check_index<K: Key>() {
    let (mut index, mut prober) = (Index::default(), Prober::default());
    let (mut bent, mut nested) = (0, 0);
    for (name, pattern) in PATTERNS {
        for len in (0..20).chain([100, 3000]).chain(MIN_NESTED..MIN_NESTED + 10) {
            let keys = rows::<K>(len, pattern, |_, _| false).keys;
            let mut probes = rows::<K>(3 * BATCH, pattern, |_, _| false).keys;
            probes.extend([K::MIN, K::MAX].iter().chain(&keys));
            let (mut sorted, bounds) =
                (keys.clone(), (K::truncate(K::MIN.into() + 1), K::truncate(K::MAX.into() - 1)));
            sorted.retain(|key| (bounds.0..=bounds.1).contains(key));
            sorted.sort_unstable();
            if !sorted.is_empty() {
                let inside: Vec<_> = probes
                    .iter()
                    .rev()
                    .take(BATCH)
                    .map(|&key| key.clamp(bounds.0, bounds.1))
                    .collect();
                let mut each = [0; BATCH];
                index.build_within(&sorted, bounds, Lookups::default()).unwrap();
                prober.half_wins_of_each(&index, &inside, &mut each).unwrap();
                assert!(
                    inside
                        .iter()
                        .zip(each)
                        .all(|(&probe, wins)| probe::search(&sorted, probe) == wins as usize),
                    "{name}"
                );
            }
            for lookups in [Lookups::default(), Lookups { count: 1 << 20, examples: &probes }] {
                index.build(&keys, lookups).unwrap();
                bent += usize::from(index.slotted() > 0 && index.slots.ramp.is_bent());
                nested += index.nested.len();
                for probes in [1, 6, BATCH, BATCH + 1, probes.len()].map(|len| &probes[..len]) {
                    assert_eq!(
                        prober.half_wins(&index, probes),
                        Ok(naive_half_wins(probes, &keys)),
                        "{name}, {len} keys"
                    );
                }
            }
        }
    }
    assert!(bent > 0 && nested > 0);
}

#[test]
fn an_index_ranks_any_probe() {
    check_index::<i32>();
    check_index::<i64>();
}
