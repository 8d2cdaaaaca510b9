//! Accumulators with `mantissa_bits`.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rocauc::{Accumulator, Batch, Element, Goal, Result, Summary};

use crate::naive;

fn rounded<T: Element>(bits: u32, labels: &[u8], scores: &[T]) -> Result<Accumulator> {
    let mut accumulator = Accumulator::with_mantissa_bits(Some(bits))?;
    accumulator.update(labels, scores, &Batch::default()).map(|()| accumulator)
}

#[test]
fn integers_round_down() -> Result<()> {
    let alerts = |accumulator: Accumulator, threshold: i128| {
        let threshold = rocauc::Number::Int(threshold);
        accumulator.roc()?.at(Goal::Threshold(threshold)).map(|point| point.alerts)
    };
    for bits in [0, 8, 52] {
        let edge = 1_i64 << 60;
        assert_eq!(alerts(rounded(bits, &[0, 1], &[0, edge - 1])?, 1 << 60)?, 0.0);
        assert_eq!(alerts(rounded(bits, &[0, 1], &[-edge - 1, -edge])?, -1 << 60)?, 1.0);
        assert_eq!(alerts(rounded(bits, &[0, 1], &[0, u64::MAX])?, 1 << 64)?, 0.0);
        assert_eq!(rounded(bits, &[0, 1], &[edge, edge + 1])?.bounds()?.value, (0.0, 1.0));
    }
    Ok(())
}

#[test]
fn scores_that_lost_no_bits_are_true_ties() -> Result<()> {
    let mut random = Random::seed_from_u64(0);
    let labels: Vec<u8> = (0..2000).map(|_| random.random_range(0..2)).collect();
    let bytes: Vec<u8> = labels.iter().map(|_| random.random_range(0..=255)).collect();
    let auc = naive::auc(&labels, &bytes);
    assert_eq!(rounded(8, &labels, &bytes)?.bounds()?.value, (auc, auc));

    let mostly_zero: Vec<f64> = labels
        .iter()
        .map(|_| if random.random_bool(0.7) { 0.0 } else { random.random() })
        .collect();
    let (low, high) = rounded(8, &labels, &mostly_zero)?.bounds()?.value;
    assert!((low..=high).contains(&naive::auc(&labels, &mostly_zero)) && high - low < 1e-3);
    Ok(())
}

#[test]
fn exact_and_rounded_scores_may_share_a_key() -> Result<()> {
    let mut random = Random::seed_from_u64(1);
    for trial in 0..300 {
        let labels = [0, 1].repeat(1 + trial % 20);
        let scores: Vec<i32> = labels.iter().map(|_| random.random_range(-12..=12)).collect();
        // With one bit of mantissa.
        let floor = |score: i32| {
            let grid = [12, 8, 6, 4, 3, 2, 1, 0, -1, -2, -3, -4, -6, -8, -12];
            grid.into_iter().find(|&point| point <= score).unwrap()
        };
        let floors: Vec<i32> = scores.iter().copied().map(floor).collect();
        // A score that lost bits could lie anywhere in its cell, on either side of an exact one.
        let extreme = |positives_by: i32| {
            let nudged = |row: usize| match (floors[row] == scores[row], labels[row]) {
                (true, _) => 4 * floors[row],
                (false, 1) => 4 * floors[row] + positives_by,
                (false, _) => 4 * floors[row] - positives_by,
            };
            naive::auc(&labels, &(0..labels.len()).map(nudged).collect::<Vec<_>>())
        };
        let accumulator = Accumulator::from_bytes(&rounded(1, &labels, &scores)?.to_bytes()?)?;
        let (auc, (low, high)) = (naive::auc(&labels, &floors), accumulator.bounds()?.value);
        assert_eq!((low, high), (extreme(-1), extreme(1)));
        assert!((low..=high).contains(&naive::auc(&labels, &scores)));
        assert_eq!((accumulator.score()?.value, accumulator.roc()?.auc()), (auc, auc));

        let mut weighted = accumulator.empty_like();
        let weights = vec![0.1; labels.len()];
        weighted.update(
            &labels,
            &scores,
            &Batch { sample_weight: Some((&weights).into()), ..Batch::default() },
        )?;
        let bounds = weighted.bounds()?.value;
        assert!((bounds.0 - low).abs() < 1e-12 && (bounds.1 - high).abs() < 1e-12);

        // An edge just above a rounded score must not part its marked rows from its exact ones.
        for whole in [accumulator, weighted] {
            let parts = whole.split(&[-3.5, 8_f64.next_up()])?;
            let sent = |part: &Accumulator| Summary::from_bytes(&part.summary()?.to_bytes()?);
            let summaries = parts.iter().map(sent).collect::<Result<Vec<_>>>()?;
            assert!((Summary::auc(&summaries)?.value - auc).abs() < 1e-12);
        }
    }
    Ok(())
}
