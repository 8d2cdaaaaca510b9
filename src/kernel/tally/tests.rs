//! Tests of every path of a tally against a plain sort.

use super::ranking::MAX_DIRECT_ROWS;
use super::*;
use crate::base::array::Pick;
use crate::kernel::layout::slots::BATCH;
use crate::kernel::layout::sort::{MIN_SLOTTED, Sorter};
use crate::kernel::payload::{NoPayloads, RowNumber, RowNumbers};
use crate::kernel::rows::BLOCK;
use crate::kernel::testing::{KeyPattern, PATTERNS, TestRows, around, rows};

fn naive_tally<K: Key>(rows: &TestRows<K>, is_weighted: bool) -> Vec<(K, f64, f64)> {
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
    rows: &TestRows<K>,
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
        for len in [0, 1, 2, 70, 70_000].into_iter().chain(around(&[BLOCK, MAX_DIRECT_ROWS])) {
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

#[test]
fn the_size_and_the_ties_choose_a_path() {
    let paths = |len, pattern: KeyPattern| {
        let rows = rows::<i64>(len, pattern, |_, draw| draw < 0.5);
        [
            Ranking::new(&rows, &NoPayloads, 1).unwrap().path(),
            Ranking::new(&rows, &RowNumbers, 1).unwrap().path(),
        ]
    };
    let (few, many): (KeyPattern, KeyPattern) = (|_, word, _| word & 15, |_, word, _| word);
    assert_eq!(paths(MAX_DIRECT_ROWS, few), ["direct", "direct"]);
    assert_eq!(paths(MAX_DIRECT_ROWS + 1, few), ["histogram", "buckets"]);
    assert_eq!(paths(MAX_DIRECT_ROWS + 1, many), ["buckets", "buckets"]);
}

#[test]
fn a_common_key_is_a_tie_that_keeps_its_rows_in_order() {
    let rows = rows::<i32>(
        70_000,
        |_, word, _| if word % 3 == 0 { word } else { 5 },
        |_, draw| draw < 0.4,
    );
    let of_class = |class| {
        (0..rows.len())
            .filter(|&row| (rows.keys[row], rows.classes[row]) == (5, class))
            .collect::<Vec<_>>()
    };
    let expected = [of_class(0), of_class(1)].concat();
    for threads in [1, 3] {
        let mut ties = Vec::new();
        let visit = |part: Part<_, _>| {
            let Part::Tie(tie) = part else { return Ok(()) };
            let (listed, mut all, mut picked) = (tie.listed()?, vec![0; expected.len()], [0; 2]);
            let numbers = |rows: &[RowNumber], out: &mut [usize]| {
                out.iter_mut().zip(rows).for_each(|(out, row)| *out = row.0);
                Ok(())
            };
            listed.read(Pick::From(0), &mut all, numbers)?;
            listed.read(Pick::At(&[expected.len() - 1, BLOCK]), &mut picked, numbers)?;
            ties.push((tie.key(), all, picked));
            Ok(())
        };
        Ranking::new(&rows, &RowNumbers, threads)
            .unwrap()
            .for_each(threads, &mut Run::default(), visit)
            .unwrap();
        assert!(ties == [(5, expected.clone(), [expected[expected.len() - 1], expected[BLOCK]])]);
    }
}
