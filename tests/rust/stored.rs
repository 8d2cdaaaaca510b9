//! Bytes that earlier releases wrote must go on opening with the same values.

use rocauc::{Accumulator, Batch, Error, Options, Result, Roc, Summary};

const LABELS: [u8; 6] = [0, 1, 0, 1, 0, 1];
const SCORES: [f32; 6] = [0.0, 0.0, 1.0, 1.1, 1.2, 3.0];
const WEIGHTS: [f64; 6] = [1.0, 2.0, 0.5, 1.0, 1.5, 4.0];

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{name}.bin", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn version_1_opens_with_its_values_and_bounds_that_hold() -> Result<()> {
    let stated = Accumulator::from_bytes(&sample("v1-labels-1-2"))?;
    assert_eq!((stated.score()?.value, stated.is_pos_label_stated()), (0.0, true));

    // It does not tell which scores were exact, so the tie at zero stays in doubt.
    let mut rounded = Accumulator::from_bytes(&sample("v1-rounded"))?;
    assert_eq!(
        (rounded.score()?.value, rounded.bounds()?.value),
        (5.5 / 9.0, (4.0 / 9.0, 7.0 / 9.0))
    );
    rounded.update(&LABELS, &SCORES, &Batch::default())?;
    let rewritten = Accumulator::from_bytes(&rounded.to_bytes()?)?;
    assert_eq!(rewritten.bounds()?.value, (16.5 / 36.0, 27.5 / 36.0));

    for (name, expected) in [("v1-exact", 0.769), ("v1-rounded-weighted", 7.0 / 15.0)] {
        assert!((Accumulator::from_bytes(&sample(name))?.score()?.value - expected).abs() < 1e-15);
    }
    Ok(())
}

#[test]
fn version_2_is_written_and_read_as_in_the_samples() -> Result<()> {
    let weights = Some((&WEIGHTS).into());
    for (name, mut written, sample_weight, auc, bounds) in [
        ("v2-exact", Accumulator::default(), None, 5.5 / 9.0, [5.5 / 9.0; 2]),
        ("v2-rounded", Accumulator::new(1, Some(2))?, None, 5.5 / 9.0, [4.5 / 9.0, 6.5 / 9.0]),
        (
            "v2-rounded-weighted",
            Accumulator::with_mantissa_bits(Some(2))?,
            weights,
            15.0 / 21.0,
            [14.0 / 21.0, 16.0 / 21.0],
        ),
    ] {
        written.update(&LABELS, &SCORES, &Batch { sample_weight, ..Batch::default() })?;
        assert_eq!(written.to_bytes()?, sample(name));
        let read = Accumulator::from_bytes(&sample(name))?;
        let (low, high) = read.bounds()?.value;
        assert!((low - bounds[0]).abs() < 1e-12 && (high - bounds[1]).abs() < 1e-12);
        assert_eq!(read.score()?.value, auc);
        assert_eq!(read.is_pos_label_stated(), written.is_pos_label_stated());
        assert_eq!(read.roc()?.rounded_like_scores(0.7), f64::from(0.7_f32));
    }
    Ok(())
}

#[test]
fn a_curve_comes_back_from_its_bytes() -> Result<()> {
    for sample_weight in [None, Some((&WEIGHTS).into())] {
        let roc = Roc::new(&LABELS, &SCORES, &Options { sample_weight, ..Options::default() })?;
        let read = Roc::from_bytes(&roc.to_bytes()?)?;
        assert!(read.table().skip(1).eq(roc.table().skip(1)));
        assert_eq!((read.auc(), read.is_weighted()), (roc.auc(), roc.is_weighted()));
    }
    Ok(())
}

#[test]
fn a_summary_tells_whether_any_row_was_seen_and_notices_damage() -> Result<()> {
    let mut accumulator = Accumulator::default();
    assert!(Summary::from_bytes(&accumulator.summary()?.to_bytes()?)?.is_empty());
    accumulator.update(&LABELS, &SCORES, &Batch::default())?;
    let bytes = accumulator.summary()?.to_bytes()?;
    assert!(!Summary::from_bytes(&bytes)?.is_empty());
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 4;
        for damaged in [&bytes[..at], &changed] {
            assert!(matches!(Summary::from_bytes(damaged), Err(Error::Format(_))));
        }
    }
    Ok(())
}
