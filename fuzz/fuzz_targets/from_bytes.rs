//! No bytes make an accumulator or a summary panic, even with a right header and checksum.
#![no_main]

use rocauc::{
    Accumulator, Average, Binning, ColumnAccumulator, MultiClassAccumulator, Study, Summary,
};

/// Joins `start`, `body` and their checksum, so that the reader gets as far as parsing `body`.
fn sealed(start: &[u8], body: &[u8]) -> Vec<u8> {
    let mut bytes = [start, body].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    _ = (Accumulator::from_bytes(body), Summary::from_bytes(body));
    if let Ok(summary) = Summary::from_bytes(&sealed(b"ROCSUM\x01\x00", body)) {
        _ = Summary::auc(&[summary; 3]);
    }
    if let Ok(mut read) = ColumnAccumulator::from_bytes(&sealed(b"ROCCOL\x01\x00", body)) {
        let copy = ColumnAccumulator::from_bytes(&read.to_bytes().unwrap()).unwrap();
        _ = (read.merge(&copy), read.groups(), read.roc(0), read.pooled().map(look_around));
        _ = read.update(&[0, 1], &[1.0, 2.0], &Default::default());
    }
    if let Ok(mut read) = MultiClassAccumulator::from_bytes(&sealed(b"ROCMUL\x01\x00", body)) {
        let copy = MultiClassAccumulator::from_bytes(&read.to_bytes().unwrap()).unwrap();
        _ = (read.merge(&copy), read.roc(0));
        _ = [Average::Macro, Average::Weighted, Average::Micro].map(|average| read.score(average));
    }
    for start in [b"ROCAUC\x01\x00", b"ROCAUC\x02\x00"] {
        _ = Accumulator::from_bytes(&sealed(start, body)).map(look_around);
    }
});

/// Uses an accumulator that was read from the fuzzer's bytes. No call may panic.
fn look_around(mut read: Accumulator) {
    let copy = Accumulator::from_bytes(&read.to_bytes().unwrap()).unwrap();
    _ = read.merge(&copy);
    _ = read.bounds();
    if let Ok(roc) = read.roc() {
        _ = (roc.auc(), roc.calibration(3, Binning::Quantile), roc.interval(&Study::default()));
    }
    _ = read.split(&[0.0, 1.0]);
}
