//! Rows for the kernel's tests, which `scripts/test` repeats at each CPU level.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::key::{Bounds, Key};
use super::rows::Rows;
use crate::base::array::Pick;
use crate::base::error::Result;

/// Fills `out` with the picked items of `all`.
pub(super) fn read<T: Copy>(all: &[T], pick: Pick, out: &mut [T]) {
    match pick {
        Pick::From(start) => out.copy_from_slice(&all[start..][..out.len()]),
        Pick::At(rows) => out.iter_mut().zip(rows).for_each(|(out, &row)| *out = all[row]),
    }
}

/// Turns a random word into a number below `2^bits`, with each number of digits about equally
/// likely.
fn magnitude(word: i64, bits: u32) -> i64 {
    (word.cast_unsigned() >> (64 - bits) >> (word.unsigned_abs() % u64::from(bits))).cast_signed()
}

pub(super) struct TestRows<K> {
    pub(super) keys: Vec<K>,
    pub(super) classes: Vec<u8>,
    pub(super) weights: Vec<f64>,
}

impl<K: Key> Rows<K> for TestRows<K> {
    fn len(&self) -> usize {
        self.keys.len()
    }

    fn bounds(&self) -> Bounds<K> {
        (K::MIN, K::MAX)
    }

    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()> {
        read(&self.keys, pick, out);
        Ok(())
    }

    fn classes(&self, pick: Pick, out: &mut [u8]) -> Result<()> {
        read(&self.classes, pick, out);
        Ok(())
    }
}

/// Makes the key of a row from its number, a random word, and the width of a key in bits.
pub(super) type KeyPattern = fn(i64, i64, u32) -> i64;

pub(super) const PATTERNS: [(&str, KeyPattern); 23] = [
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
    ("crowding toward a limit", |_, word, bits| (1 << (bits - 3)) - magnitude(word, bits - 4)),
    ("crowding from a limit", |_, word, bits| (1 << (bits - 3)) + magnitude(word, bits - 4)),
    ("crowding toward the end of the type", |_, word, bits| {
        (i64::MAX >> (64 - bits)) - magnitude(word, bits - 1)
    }),
    ("saturated at both ends", |_, word, bits| {
        (word >> (64 - bits)).clamp(-1 << (bits - 3), 1 << (bits - 3))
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

/// Makes `len` seeded rows. `is_positive` gets a row's number and a uniform draw from 0 to 1.
pub(super) fn rows<K: Key>(
    len: usize,
    pattern: KeyPattern,
    is_positive: impl Fn(usize, f64) -> bool,
) -> TestRows<K> {
    let mut random = Random::seed_from_u64(len as u64);
    let bits = 8 * size_of::<K>() as u32;
    TestRows {
        keys: (0..len as i64).map(|row| K::truncate(pattern(row, random.random(), bits))).collect(),
        classes: (0..len).map(|row| is_positive(row, random.random()).into()).collect(),
        weights: (0..len).map(|_| (random.random::<f64>() - 0.2).max(0.0)).collect(),
    }
}

/// Lists each threshold with the numbers just below and above it.
pub(super) fn around(thresholds: &[usize]) -> impl Iterator<Item = usize> {
    thresholds.iter().flat_map(|&at| [at - 1, at, at + 1])
}
