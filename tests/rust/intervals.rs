use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rocauc::{Interval, Method, Result, Roc};

fn interval(negatives: &[f64], positives: &[f64]) -> Result<Interval> {
    let labels = [vec![0; negatives.len()], vec![1; positives.len()]].concat();
    let roc = Roc::new(&labels, &[negatives, positives].concat(), &Default::default())?;
    let answer = roc.interval(&Default::default())?;
    assert_eq!((answer.value.method, answer.warnings.len()), (Method::Robust, 0));
    Ok(answer.value)
}

#[test]
fn the_robust_bounds_solve_their_equation() -> Result<()> {
    // The 97.5% points of Student's t with 4 degrees of freedom, and of the normal.
    let (t, z) = (2.776_445_105_197_793_4_f64, 1.959_963_984_540_054_f64);
    let got = interval(&[1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 9.0], &[3.0, 5.0, 7.0, 10.0, 11.0])?;
    let (c, b) = ((t * got.std_error).powi(2), z * z / 10.0);
    for (a, x) in [(got.estimate, got.low), (1.0 - got.estimate, 1.0 - got.high)] {
        assert!(x < a && ((a - x).powi(2) - c * x / a - b * x * (a - x)).abs() < 1e-12);
    }
    Ok(())
}

#[test]
fn a_misranked_pair_lowers_the_bound() -> Result<()> {
    let negatives: Vec<f64> = (0..400).map(f64::from).collect();
    let mut positives: Vec<f64> = (400..420).map(f64::from).collect();
    let perfect = interval(&negatives, &positives)?;
    assert!(perfect.low < 0.95 && perfect.high == 1.0);
    assert_eq!(interval(&positives, &negatives)?.low, 0.0);
    positives[0] = 398.5;
    assert!(interval(&negatives, &positives)?.low < perfect.low);
    Ok(())
}

#[test]
fn the_default_covers_a_few_widely_spread_positives() -> Result<()> {
    // Normal classes with deviations 1 and 2, this far apart, have an AUC of 0.98.
    let distance = 2.053_748_910_631_823 * 5_f64.sqrt();
    let mut random = Random::seed_from_u64(0);
    let mut draw = |rows: usize, mean: f64, deviation: f64| -> Vec<f64> {
        (0..rows).map(|_| mean + deviation * random.sample::<f64, _>(StandardNormal)).collect()
    };
    let mut covered = 0;
    for _ in 0..1000 {
        let got = interval(&draw(400, 0.0, 1.0), &draw(20, distance, 2.0))?;
        covered += usize::from((got.low..=got.high).contains(&0.98));
    }
    assert!(covered >= 930, "{covered} of 1000");
    Ok(())
}

#[test]
fn the_bounds_of_a_difference_are_possible_differences() -> Result<()> {
    let (labels, good, bad) = ([0, 0, 1, 1], [1, 3, 2, 4], [4, 2, 3, 1]);
    assert_eq!(
        rocauc::compare(&labels, &good, &bad, &Default::default(), &Default::default())?.value.high,
        1.0
    );
    let roc = |scores| Roc::new(&labels, scores, &Default::default());
    assert_eq!(
        rocauc::compare_unpaired(&roc(&bad)?, &roc(&good)?, &Default::default())?.value.low,
        -1.0
    );
    Ok(())
}
