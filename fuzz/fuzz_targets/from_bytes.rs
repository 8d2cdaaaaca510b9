//! No bytes make an accumulator panic, even with a right header and checksum.
#![no_main]

use rocauc::{Accumulator, Binning, IntervalOptions};

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    _ = Accumulator::from_bytes(body);
    let mut bytes = [b"ROCAUC\x01\x00", body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    let Ok(mut read) = Accumulator::from_bytes(&bytes) else { return };

    let copy = Accumulator::from_bytes(&read.to_bytes().unwrap()).unwrap();
    _ = read.merge(&copy);
    _ = read.bounds();
    if let Ok(roc) = read.roc() {
        _ = (
            roc.auc(),
            roc.calibration(3, Binning::Quantile),
            roc.interval(&IntervalOptions::default()),
        );
    }
    _ = read.split(&[0.0, 1.0]);
});
