//! Every path of both primitives against a plain sort. `scripts/test` repeats these at each CPU
//! level.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::count::index::{Index, MIN_NESTED};
use super::count::probe::Prober;
use super::count::{self, Counter, Pairs};
use super::key::{Bounds, Key};
use super::layout::slots::BATCH;
use super::layout::sort::{MIN_SLOTTED, Sorter};
use super::payload::{NoPayloads, Payload, Payloads};
use super::rows::{BLOCK, Rows};
use super::tally::Tallier;
use super::tally::ranking;
use crate::base::array::Pick;
use crate::base::error::Result;

struct Plain<K> {
    keys: Vec<K>,
    classes: Vec<u8>,
    weights: Vec<f64>,
}

impl<K: Key> Rows<K> for Plain<K> {
    fn len(&self) -> usize {
        self.keys.len()
    }

    fn bounds(&self) -> Bounds<K> {
        (K::MIN, K::MAX)
    }

    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()> {
        match pick {
            Pick::From(start) => out.copy_from_slice(&self.keys[start..][..out.len()]),
            Pick::At(rows) => {
                out.iter_mut().zip(rows).for_each(|(out, &row)| *out = self.keys[row])
            }
        }
        Ok(())
    }

    fn classes(&self, start: usize, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(&self.classes[start..][..out.len()]);
        Ok(())
    }
}

/// Makes the key of a row from its number, a random word, and the width of a key in bits.
type Pattern = fn(i64, i64, u32) -> i64;

const PATTERNS: [(&str, Pattern); 19] = [
    ("uniform", |_, word, _| word),
    ("constant", |_, _, _| 7),
    ("two values", |_, word, _| word & 1),
    ("hundreds of values", |_, word, bits| (word % 300) << (bits - 12)),
    ("a few of each", |_, word, bits| (word % 40_000) << (bits - 18)),
    ("neighbours", |_, word, _| word % 3000),
    ("the ends of the type", |_, word, bits| (i64::MAX >> (64 - bits)).wrapping_add(word % 4)),
    (
        "a spike and a tail",
        |_, word, bits| if word % 3 == 0 { (word >> (66 - bits)).abs() } else { 0 },
    ),
    ("every magnitude", |_, word, bits| {
        word >> (64 - bits) >> (word.unsigned_abs() % u64::from(bits))
    }),
    ("clusters", |_, word, bits| ((word % 4) << (bits - 4)) + (word >> 44)),
    ("nested clusters", |_, word, _| word & 0x0300_3003_0030_0303),
    ("outliers", |_, word, _| if word % 997 == 0 { word } else { 1_000_000 + (word >> 48) }),
    (
        "few values but for a stretch",
        |row, word, _| if (7000..7100).contains(&row) { word } else { word % 50 },
    ),
    ("many values that look few", |row, word, _| if row % 16 == 0 { word } else { word % 2 }),
    ("ascending", |row, _, _| row * 3),
    ("ascending with ties", |row, _, _| row / 7),
    ("descending with ties", |row, _, _| -row / 3),
    ("ascending but for one row", |row, _, _| if row == 77_777 { 0 } else { row }),
    ("periodic", |row, _, _| (row % 1024) << 20),
];

fn rows<K: Key>(
    len: usize,
    pattern: Pattern,
    is_positive: impl Fn(usize, f64) -> bool,
) -> Plain<K> {
    let mut random = Random::seed_from_u64(len as u64);
    let bits = 8 * size_of::<K>() as u32;
    Plain {
        keys: (0..len as i64).map(|row| K::truncate(pattern(row, random.random(), bits))).collect(),
        classes: (0..len).map(|row| is_positive(row, random.random()).into()).collect(),
        weights: (0..len).map(|_| (random.random::<f64>() - 0.2).max(0.0)).collect(),
    }
}

fn naive_half_wins<K: Key>(probes: &[K], keys: &[K]) -> u128 {
    let mut keys = keys.to_vec();
    keys.sort_unstable();
    let wins = |probe: &K| {
        keys.partition_point(|key| key < probe) + keys.partition_point(|key| key <= probe)
    };
    probes.iter().map(|probe| wins(probe) as u128).sum()
}

fn naive_pairs<K: Key>(rows: &Plain<K>) -> Pairs {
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

fn naive_tally<K: Key>(rows: &Plain<K>, is_weighted: bool) -> Vec<(K, f64, f64)> {
    let weight = |row: usize| if is_weighted { rows.weights[row] } else { 1.0 };
    let mut order: Vec<usize> = (0..rows.len()).filter(|&row| weight(row) != 0.0).collect();
    order.sort_by_key(|&row| std::cmp::Reverse(rows.keys[row]));
    let mut totals = [0.0; 2];
    let step = |ties: &[usize]| {
        ties.iter().for_each(|&row| totals[usize::from(rows.classes[row])] += weight(row));
        (rows.keys[ties[0]], totals[1], totals[0])
    };
    order.chunk_by(|&a, &b| rows.keys[a] == rows.keys[b]).map(step).collect()
}

fn around(thresholds: &[usize]) -> impl Iterator<Item = usize> {
    thresholds.iter().flat_map(|&at| [at - 1, at, at + 1])
}

fn check_count<K: Key>(lens: &[usize], is_positive: impl Fn(usize, f64) -> bool) {
    // One counter throughout, since its buffers must not leak from one count into the next.
    let mut counter = Counter::default();
    for (name, pattern) in PATTERNS {
        for &len in lens {
            let rows = rows::<K>(len, pattern, &is_positive);
            let expected = naive_pairs(&rows);
            for threads in if len > count::MAX_DIRECT_ROWS { &[1, 2, 5][..] } else { &[1] } {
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
    // The last has more than 2^32 pairs.
    check_count_at_both_widths(
        &[33_000, count::MAX_DIRECT_ROWS, count::MAX_DIRECT_ROWS + 1, 150_000],
        |_, draw| draw < 0.5,
    );
}

#[test]
fn count_a_rare_class() {
    let len = count::MAX_DIRECT_ROWS + 77;
    for share in [0.0, 0.001, 0.9] {
        check_count_at_both_widths(&[len], |_, draw| draw < share);
    }
}

#[test]
fn count_a_class_that_only_looks_rare() {
    let len = 5 * super::layout::split::MAX_RARE_KEYS;
    let mut sampled = vec![false; len];
    super::rows::spread(len - 64, 64).for_each(|start| sampled[start..start + 64].fill(true));
    let rows = rows::<i64>(len, PATTERNS[0].1, |row, draw| !sampled[row] && draw < 0.5);
    assert_eq!(Counter::default().count(&rows, 1), Ok(naive_pairs(&rows)));
}

fn check_index<K: Key>() {
    let (mut index, mut prober) = (Index::default(), Prober::default());
    for (name, pattern) in PATTERNS {
        for len in (1..20).chain([100, 3000]).chain(MIN_NESTED..MIN_NESTED + 10) {
            let keys = rows::<K>(len, pattern, |_, _| false).keys;
            let mut probes = rows::<K>(3 * BATCH, pattern, |_, _| false).keys;
            probes.extend([K::MIN, K::MAX]);
            index.build(&keys, (K::MIN, K::MAX)).unwrap();
            let ends = [1, 6, BATCH, BATCH + 1, probes.len()];
            let mut got = Vec::new();
            prober
                .half_wins_by_part(&index, &probes, &ends, |_, half_wins| got.push(half_wins))
                .unwrap();
            let parts = [0].iter().chain(&ends).zip(ends).map(|(&start, end)| &probes[start..end]);
            assert_eq!(
                got,
                parts.map(|part| naive_half_wins(part, &keys)).collect::<Vec<_>>(),
                "{name}, {len} keys"
            );
        }
    }
}

#[test]
fn index_by_parts() {
    check_index::<i32>();
    check_index::<i64>();
}

fn check_sort<K: Key>() {
    let mut sorter = Sorter::default();
    for (name, pattern) in PATTERNS {
        for len in [0, 1, 500, 20_000].into_iter().chain(around(&[MIN_SLOTTED, BATCH])) {
            let keys = rows::<K>(len, pattern, |_, _| false).keys;
            let mut expected: Vec<_> = keys.iter().copied().zip(0..).collect();
            expected.sort_unstable();
            let (sorted, origins) = sorter.sort(&keys, (K::MIN, K::MAX)).unwrap();
            assert!(
                sorted.iter().copied().zip(origins.iter().copied()).eq(expected),
                "{name}, {len} keys"
            );
        }
    }
}

#[test]
fn sort_is_stable() {
    check_sort::<i32>();
    check_sort::<i64>();
}

fn tally<K: Key, P: Payload>(
    tallier: &mut Tallier<K, P>,
    rows: &Plain<K>,
    weights: &dyn Payloads<P>,
    threads: usize,
) -> Result<Vec<(K, f64, f64)>> {
    let mut got = Vec::new();
    tallier.tally(rows, weights, threads, |steps| {
        got.extend(
            (0..steps.keys.len()).map(|i| (steps.keys[i], steps.tp[i + 1], steps.fp[i + 1])),
        );
        Ok(())
    })?;
    Ok(got)
}

fn check_tally<K: Key>() {
    let (mut counting, mut weighing) = (Tallier::default(), Tallier::default());
    for (name, pattern) in PATTERNS {
        for len in
            [0, 1, 2, 70, 70_000].into_iter().chain(around(&[BLOCK, ranking::MAX_DIRECT_ROWS]))
        {
            let rows = rows::<K>(len, pattern, |_, draw| draw < 0.3);
            for (is_weighted, threads) in [(false, 1), (true, 1), (false, 3), (true, 3)] {
                let got = match is_weighted {
                    true => tally(&mut weighing, &rows, &[&rows.weights[..], &[]], threads),
                    false => tally(&mut counting, &rows, &NoPayloads, threads),
                };
                assert!(got == Ok(naive_tally(&rows, is_weighted)), "{name}, {len} rows");
            }
        }
    }
}

#[test]
fn tally_narrow_keys() {
    check_tally::<i32>();
}

#[test]
fn tally_wide_keys() {
    check_tally::<i64>();
}
