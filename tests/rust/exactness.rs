use half::f16;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rocauc::{
    Accumulator, Array, Average, Averaged, Batch, Element, MultiClassOptions, Options, Roc,
    Strategy, Threads,
};

use crate::naive::{by_pairs, of_class};

fn check<T: Element + Copy + PartialOrd>(values: &[T]) {
    let mut random = Random::seed_from_u64(0);
    for rows in [3, 50, 700] {
        let labels: Vec<u8> = (0..rows)
            .map(|row| if row < 2 { row as u8 } else { random.random_range(0..2) })
            .collect();
        let scores: Vec<T> = (0..rows).map(|_| *values.choose(&mut random).unwrap()).collect();
        let [negatives, positives] =
            [0, 1].map(|class| of_class(&labels, scores.iter().copied(), class));
        let expected = by_pairs(&positives, &negatives);

        // Repeating the rows keeps the AUC, and reaches the paths for large inputs.
        for (copies, threads) in [(1, 1), (140_000 / rows, 1), (140_000 / rows, 2)] {
            let (labels, scores) = (labels.repeat(copies), scores.repeat(copies));
            let options = Options { threads: Threads::Count(threads), ..Options::default() };
            assert_eq!(rocauc::score(&labels, &scores, &options).unwrap().value, expected);
            assert_eq!(Roc::new(&labels, &scores, &options).unwrap().auc(), expected);
            let mut accumulator = Accumulator::default();
            accumulator.update(&labels, &scores, &Batch::default()).unwrap();
            assert_eq!(
                Accumulator::from_bytes(&accumulator.to_bytes().unwrap())
                    .unwrap()
                    .score()
                    .unwrap()
                    .value,
                expected
            );
        }
    }
}

#[test]
fn floats_with_signed_zeros_subnormals_neighbours_and_outliers() {
    macro_rules! check_float {
        ($($float:ty),*) => {$(
            let one = <$float>::from(1_u8).to_bits();
            let magnitudes = [0, 1, 2, one - 1, one, one + 1, <$float>::MAX.to_bits()].map(<$float>::from_bits);
            check(&[magnitudes, magnitudes.map(|value| -value)].concat());
        )*};
    }
    check_float!(f16, f32, f64);
}

#[test]
fn integers_at_the_ends_of_their_types() {
    macro_rules! check_integer {
        ($($integer:ty),*) => {$(
            let (least, most) = (<$integer>::MIN, <$integer>::MAX);
            check(&[least, least + 1, 0, 1, most / 2, most / 2 + 1, most - 1, most]);
        )*};
    }
    check_integer!(i8, i16, i32, i64, u8, u16, u32, u64, isize, usize);
    check(&[false, true]);
}

#[test]
fn each_pair_of_classes_in_either_memory_order() {
    let mut random = Random::seed_from_u64(1);
    for (rows, classes) in [(30, 3), (900, 19), (17_000, 40)] {
        let labels: Vec<u8> = (0..rows).map(|row| (row * 7 % classes) as u8).collect();
        let by_row: Vec<f32> =
            (0..rows * classes).map(|_| random.random_range(-200..200) as f32 / 8.0).collect();
        let column = |class: usize| by_row.iter().copied().skip(class).step_by(classes);
        let by_column: Vec<f32> = (0..classes).flat_map(column).collect();
        let expected =
            |b| by_pairs(&of_class(&labels, column(1), 1), &of_class(&labels, column(1), b));

        let layouts = [
            Array::from(&by_row).with_columns(classes),
            Array::from(&by_column).with_columns(rows).map(Array::transposed),
        ];
        for (scores, threads) in
            layouts.into_iter().flatten().zip([Threads::All, Threads::Count(1)])
        {
            let (strategy, average) = (Strategy::OneVsOne, Average::None);
            let options = MultiClassOptions {
                strategy,
                average,
                threads,
                require_probabilities: false,
                ..Default::default()
            };
            let Averaged::PerPair(got) =
                rocauc::multi_class(&labels, scores, &options).unwrap().value
            else {
                panic!("no matrix")
            };
            assert!((0..classes).filter(|&b| b != 1).all(|b| got[classes + b] == expected(b)));
        }
    }
}
