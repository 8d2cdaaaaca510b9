//! Weights as whole numbers, whose sums are exact in any order.
//!
//! Each class has a unit of its own: a power of two, about 2^-61 of the class's total. Rounding a
//! weight to that unit errs hundreds of times less than adding it to a running float would. Whole
//! weights are not rounded at all.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i64x8};

use crate::base::array::Pick;
use crate::base::error::Result;
use crate::base::sums::pairwise;
use crate::kernel::cpu::vectorized;
use crate::kernel::payload::{Amount, Payloads, Weight};
use crate::kernel::rows::{BLOCK, Lookahead, Rows, for_blocks};

/// A class's total amount has at most this many bits, so that twice the total still fits an `i64`.
const TOTAL_BITS: i32 = 62;
/// A total is multiplied by this before its exponent is taken. That leaves room for rounding, and
/// keeps round totals, such as 1, away from where the order of adding would change the unit.
const HEADROOM: f64 = 1.0313;
/// Up to this many rows are read into buffers of this size. Most groups are tiny, and zeroing a whole
/// block for each would take longer than scoring it.
const FEW_ROWS: usize = 32;
/// This many sums are kept side by side, so that an addition need not wait for the last.
const LANES: usize = 8;

/// The weight that an amount of 1 stands for in one class.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::kernel) struct Unit {
    /// The square root of the number of units in a weight of 1. That number itself may be too large
    /// for a float.
    root: f64,
}

impl Unit {
    /// Chooses the unit of a class whose weights sum to `total`. A greater total never gets a smaller
    /// unit.
    pub(in crate::kernel) fn for_total(total: Weight) -> Self {
        Self { root: power_of_two((TOTAL_BITS - exponent_above(total * HEADROOM)).div_euclid(2)) }
    }

    /// Rounds a weight to the nearest whole number of units. The result means nothing beyond 2^63.
    #[inline(always)]
    pub(in crate::kernel) fn amount(self, weight: Weight) -> u64 {
        nearest_whole(weight * self.root * self.root)
    }
}

/// The weights of some rows, none negative, read as amounts.
pub(crate) struct InUnits<'a, K> {
    rows: &'a dyn Rows<K>,
    weights: &'a dyn Payloads<Weight>,
    /// The unit of the negatives, and that of the positives.
    units: [Unit; 2],
}

impl<'a, K> InUnits<'a, K> {
    /// Sums the weights of each class, to choose its unit.
    pub(crate) fn new(rows: &'a dyn Rows<K>, weights: &'a dyn Payloads<Weight>) -> Result<Self> {
        let mut this = Self { rows, weights, units: [Unit { root: 1.0 }; 2] };
        let mut sums = [[0.0; LANES]; 2];
        for_blocks(0..rows.len(), |start, len| {
            let ahead = Lookahead::new(rows, start + BLOCK);
            this.with_weights(start, len, |weights, classes| {
                vectorized!(simd => add_by_class(simd, weights, classes, &mut sums, ahead))
            })
        })?;
        this.units = sums.map(|lanes| Unit::for_total(pairwise(&lanes)));
        Ok(this)
    }

    /// Converts an amount of one class back to a weight.
    pub(crate) fn weight(&self, class: usize, amount: u64) -> f64 {
        amount as f64 / self.units[class].root / self.units[class].root
    }

    /// Shows `visit` the weights and the classes of up to a block of rows, padded with zeros to
    /// whole lanes.
    fn with_weights(
        &self,
        start: usize,
        len: usize,
        visit: impl FnOnce(&[Weight], &[u8]),
    ) -> Result<()> {
        let (weights, classes): (&mut [Weight], &mut [u8]) = match len <= FEW_ROWS {
            true => (&mut [0.0; FEW_ROWS], &mut [0; FEW_ROWS]),
            false => (&mut [0.0; BLOCK], &mut [0; BLOCK]),
        };
        self.weights.read_payloads(start, &mut weights[..len])?;
        self.rows.classes(Pick::From(start), &mut classes[..len])?;
        let padded = len.next_multiple_of(LANES);
        visit(&weights[..padded], &classes[..padded]);
        Ok(())
    }
}

impl<K> Payloads<Amount> for InUnits<'_, K> {
    fn read_payloads(&self, start: usize, out: &mut [Amount]) -> Result<()> {
        self.with_weights(
            start,
            out.len(),
            |weights, classes| vectorized!(_ => convert(self.units, weights, classes, out)),
        )
    }
}

/// Adds each weight to the lanes of `sums` for its class.
#[inline(always)]
fn add_by_class<S: Simd>(
    simd: S,
    weights: &[Weight],
    classes: &[u8],
    sums: &mut [[f64; LANES]; 2],
    mut ahead: Lookahead,
) {
    let mut negatives = f64x8::load_array_ref(simd, &sums[0]);
    let mut positives = f64x8::load_array_ref(simd, &sums[1]);
    for (weights, classes) in weights.as_chunks().0.iter().zip(classes.as_chunks::<LANES>().0) {
        ahead.fetch_eight(1..3);
        let weights = f64x8::load_array_ref(simd, weights);
        let masks = -i64x8::from_fn(simd, |lane| classes[lane].into());
        let if_positive = (weights.bitcast::<i64x8<S>>() & masks).bitcast::<f64x8<S>>();
        (negatives, positives) = (negatives + (weights - if_positive), positives + if_positive);
    }
    negatives.store_array(&mut sums[0]);
    positives.store_array(&mut sums[1]);
}

/// Fills `out` with the weights as amounts, each in the unit of its class.
#[inline(always)]
fn convert(units: [Unit; 2], weights: &[Weight], classes: &[u8], out: &mut [Amount]) {
    // A row's unit is picked with a mask, so that the loop vectorizes.
    let roots = units.map(|unit| unit.root.to_bits());
    let (first, difference) = (roots[0], roots[0] ^ roots[1]);
    let (weights, classes) = (&weights[..out.len()], &classes[..out.len()]);
    for i in 0..out.len() {
        let root = f64::from_bits(first ^ difference & u64::from(classes[i]).wrapping_neg());
        out[i] = Amount(Unit { root }.amount(weights[i]));
    }
}

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: i32 = f64::MAX_EXP - 1;

/// Gives the least `e` with `value < 2^e`, for a normal float. Zero and the subnormal floats all
/// give the least exponent. That is fine enough, since 62 bits below it is less than the least
/// float.
fn exponent_above(value: f64) -> i32 {
    (value.abs().to_bits() >> FRACTION_BITS) as i32 - EXPONENT_BIAS + 1
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + EXPONENT_BIAS) as u64) << FRACTION_BITS)
}

/// Rounds a value from 0 to 2^63 to the nearest whole number.
///
/// A cast would not vectorize. Adding a large power of two rounds a float to that number's last
/// place, and leaves the result in the sum's low bits. That is done here for the high 32 bits, and
/// then for the remainder.
#[inline(always)]
fn nearest_whole(value: f64) -> u64 {
    const HIGH: f64 = (1_u128 << (FRACTION_BITS + 32)) as f64;
    /// This is one and a half times a power of two, since the remainder may be negative.
    const LOW: f64 = (3_u64 << (FRACTION_BITS - 1)) as f64;
    let high = value + HIGH;
    let low = (value - (high - HIGH)) + LOW;
    (high.to_bits() << 32).wrapping_add(low.to_bits().wrapping_sub(LOW.to_bits()))
}
