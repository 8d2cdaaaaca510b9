//! Tests of pooling with keys that are chosen to defeat the hash table.

use std::collections::BTreeMap;

use super::side::{Budget, Side};
use super::store::Store;
use crate::base::scale::WeightScale;
use crate::kernel::{Domain, Key};

const BUDGET: Budget =
    Budget { scale: WeightScale::Unweighted, rows: 1_000_000, columns: 1, is_rounded: false };

/// Gives the total weight of each key, however its rows are held.
fn totals(side: &Side<i32>) -> BTreeMap<i32, f64> {
    let singles = side.singles.iter().map(|&key| (key, 1.0));
    let mut totals = BTreeMap::new();
    for (key, weight) in
        side.pooled.iter().copied().zip(side.weights.iter().copied()).chain(singles)
    {
        *totals.entry(key).or_default() += weight;
    }
    totals
}

/// Gives `count` keys that all fall on the first entry of any table.
fn colliding(count: usize) -> Vec<i32> {
    (0..).filter(|key: &i32| key.hash() < 1 << 14).take(count).collect()
}

#[test]
fn a_table_that_gives_up_loses_no_row() {
    let too_many = (0..100_000).collect();
    for awkward in [colliding(40), too_many] {
        for is_pooled in [false, true] {
            let mut side = Side::default();
            let ordinary = (0..20_000).map(|row| row % 700);
            side.singles.extend(ordinary.clone());
            assert!(side.start_table(700, BUDGET) && side.singles.is_empty());

            side.singles.extend(ordinary.clone());
            for key in ordinary.clone().chain(awkward.iter().copied()).chain(ordinary) {
                match is_pooled {
                    true => side.push_pooled(key, 3.0).unwrap(),
                    false => side.singles.push(key),
                }
            }
            let expected = totals(&side);
            assert!(!side.start_table(700, BUDGET));
            assert_eq!(totals(&side), expected);
        }
    }
}

#[test]
fn keys_that_defeat_the_hash_are_still_pooled() {
    let (mut store, keys) = (Store::<i32>::new(Domain::I32), colliding(40));
    for _ in 0..100 {
        store.sides[1].singles.extend(keys.iter().cycle().take(20_000));
        store.pool_if_due(BUDGET).unwrap();
        store.pool_latest(BUDGET);
        assert!(store.entries() < 500_000);
    }
    assert_eq!(totals(&store.sides[1]), keys.into_iter().map(|key| (key, 50_000.0)).collect());
}
