//! Tests of every path of placing against a plain sort.

use super::cumulative::MIN_INDEXED_PROBES;
use super::units::InUnits;
use super::*;
use crate::kernel::payload::{Amount, NoPayloads, Weight};
use crate::kernel::testing::{PATTERNS, TestRows, around, rows};

fn naive<K: Key>(rows: &TestRows<K>, amounts: &[u64]) -> (Pairs, Vec<f64>) {
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_key(|&row| rows.keys[row]);
    let (mut placements, mut below, mut half_wins) = (vec![0.0; rows.len()], [0; 2], 0);
    for ties in order.chunk_by(|&a, &b| rows.keys[a] == rows.keys[b]) {
        let mut through = below;
        ties.iter().for_each(|&row| through[usize::from(rows.classes[row])] += amounts[row]);
        for &row in ties {
            let other = usize::from(1 - rows.classes[row]);
            let placement: u64 = below[other] + through[other];
            placements[row] = placement as f64;
            half_wins += u128::from(placement) * u128::from(amounts[row]) * (1 - other as u128);
        }
        below = through;
    }
    (Pairs { half_wins, negatives: below[0], positives: below[1] }, placements)
}

fn placed<K: Key, P: Payload>(
    rows: &TestRows<K>,
    payloads: &dyn Payloads<P>,
    threads: usize,
) -> (Pairs, Vec<f64>) {
    let mut by_row = Vec::new();
    let pairs = place(rows, payloads, Some(&mut by_row), threads).unwrap();
    (pairs, by_row)
}

fn amounts<K>(units: &InUnits<K>, len: usize) -> Vec<u64> {
    let mut amounts = vec![Amount::default(); len];
    for (block, amounts) in amounts.chunks_mut(BLOCK).enumerate() {
        units.read_payloads(block * BLOCK, amounts).unwrap();
    }
    amounts.into_iter().map(|amount| amount.0).collect()
}

fn check<K: Key>() {
    for (i, (name, pattern)) in PATTERNS.into_iter().enumerate() {
        let small = around(&[2, 2 * MIN_INDEXED_PROBES, MAX_DIRECT_ROWS]);
        for len in small.chain([700, 80_000]) {
            let (share, threads) = ([0.5, 0.03, 0.9][(i + len) % 3], 1 + i % 3);
            let rows = rows::<K>(len, pattern, |_, chance| chance < share);
            let expected = naive(&rows, &vec![1; len]);
            assert!(placed(&rows, &NoPayloads, threads) == expected, "{name}, {len} rows");

            let weights: [&[Weight]; 2] = [&rows.weights, &[]];
            let units = InUnits::new(&rows, &weights).unwrap();
            let expected = naive(&rows, &amounts(&units, len));
            let with_rows = placed::<K, Amount>(&rows, &units, threads);
            assert!(with_rows == expected, "{name}, {len} weighted rows");
            assert_eq!(place(&rows, &units, None, threads), Ok(expected.0), "{name}");
        }
    }
}

#[test]
fn placements_are_those_of_a_sort() {
    check::<i32>();
    check::<i64>();
}

#[test]
fn each_path_runs_where_it_should() {
    let layout = |len, pattern| {
        let rows = rows::<i64>(len, pattern, |_, chance| chance < 0.5);
        Layout::choose(&rows, &NoPayloads, &THRESHOLDS, 1).unwrap()
    };
    assert!(matches!(layout(MAX_DIRECT_ROWS, |_, word, _| word), Layout::Direct));
    assert!(matches!(layout(MAX_DIRECT_ROWS + 1, |_, word, _| word), Layout::Buckets(_)));
    assert!(matches!(layout(MAX_DIRECT_ROWS + 1, |_, word, _| word % 20), Layout::Histogram(_)));
}

#[test]
fn a_weight_becomes_the_nearest_number_of_its_own_class_s_units() {
    let mut rows = rows::<i32>(1000, |_, word, _| word, |_, chance| chance < 0.5);
    let shares = rows.weights.clone();
    for scales in [[1.0, 1.0], [1e-300, 1e280], [3e5, 1e-320]] {
        for row in 0..rows.len() {
            rows.weights[row] = shares[row].powi(20) * scales[usize::from(rows.classes[row])];
        }
        let weights: [&[Weight]; 2] = [&rows.weights, &[]];
        let (units, mut totals) = (InUnits::new(&rows, &weights).unwrap(), [0; 2]);
        for (row, amount) in amounts(&units, rows.len()).into_iter().enumerate() {
            let class = usize::from(rows.classes[row]);
            let error = (units.weight(class, amount) - rows.weights[row]).abs();
            assert!(error <= units.weight(class, 1) / 2.0, "{scales:?}");
            totals[class] += amount;
        }
        assert!((1 << 59..1 << 62).contains(&totals[0]) && totals[1] < 1 << 62, "{scales:?}");
    }
}
