//! The covariance of sums of independent *units*, which are rows or clusters, in strata:
//!
//! ```text
//! sum over strata of  n / (n - 1) * sum over its n units of (Z - mean) (Z - mean)'
//! ```
//!
//! `Z` holds a unit's weighted influence on each estimate, and `mean` is its mean in the stratum.

use std::ops::Range;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use crate::base::buffer;
use crate::base::error::Result;
use crate::base::sums::pairwise;
use crate::kernel::cpu::vectorized;
use crate::kernel::rows::{BLOCK, for_blocks};

/// Up to a block of units.
pub(super) struct Units {
    /// `Z`, for each estimate.
    pub(super) sums: Vec<Vec<f64>>,
    /// How many units each stands for, in a measure of the caller's.
    pub(super) repeats: Vec<f64>,
    pub(super) strata: Vec<i64>,
}

pub(super) struct Strata {
    /// The `repeats` of each stratum's units.
    pub(super) sizes: Vec<f64>,
    /// What one unit is in that measure.
    pub(super) one: f64,
    /// By stratum and then by estimate. Empty if they are known to be zero.
    means: Vec<f64>,
}

pub(super) struct Sample<F> {
    pub(super) units: usize,
    pub(super) estimates: usize,
    /// Writes a range of the units.
    pub(super) read: F,
}

impl Strata {
    /// Those in which the influences sum to zero, as they do in each class of an AUC.
    pub(super) fn centred(sizes: Vec<f64>, one: f64) -> Self {
        Self { sizes, one, means: Vec::new() }
    }

    /// The first that has units, but too few to vary.
    pub(super) fn lonely(&self) -> Option<usize> {
        self.sizes.iter().position(|&size| size > 0.0 && size <= self.one)
    }

    /// The units less the strata.
    pub(super) fn freedom(&self) -> f64 {
        self.sizes.iter().filter(|&&size| size > 0.0).map(|size| size / self.one - 1.0).sum()
    }
}

impl<F: Fn(Range<usize>, &mut Units) -> Result<()>> Sample<F> {
    fn for_blocks(&self, mut visit: impl FnMut(&mut Units, usize)) -> Result<()> {
        let len = self.units.min(BLOCK);
        let sums = buffer::try_collect((0..self.estimates).map(|_| buffer::filled(len, 0.0)))?;
        let mut units =
            Units { sums, repeats: buffer::filled(len, 1.0)?, strata: buffer::filled(len, 0)? };
        for_blocks(0..self.units, |start, len| {
            (self.read)(start..start + len, &mut units)?;
            visit(&mut units, len);
            Ok(())
        })
    }

    pub(super) fn strata(&self, count: usize, one: f64) -> Result<Strata> {
        let mut sizes = buffer::filled(count, 0.0)?;
        let mut means = buffer::filled(count.saturating_mul(self.estimates), 0.0)?;
        self.for_blocks(|units, len| {
            for (i, (&stratum, repeats)) in
                units.strata[..len].iter().zip(&units.repeats).enumerate()
            {
                let stratum = stratum as usize;
                sizes[stratum] += repeats;
                let totals = &mut means[stratum * self.estimates..];
                totals
                    .iter_mut()
                    .zip(&units.sums)
                    .for_each(|(total, sums)| *total += repeats * sums[i]);
            }
        })?;
        for (totals, size) in
            means.chunks_mut(self.estimates).zip(&sizes).filter(|(_, size)| **size > 0.0)
        {
            totals.iter_mut().for_each(|total| *total /= size);
        }
        Ok(Strata { sizes, one, means })
    }

    /// Row-major. No stratum is [lonely](Strata::lonely).
    pub(super) fn covariance(&self, strata: &Strata) -> Result<Vec<f64>> {
        let side = self.estimates;
        let factor =
            |&size: &f64| if size > 0.0 { strata.one * size / (size - strata.one) } else { 0.0 };
        let factors = buffer::collect(strata.sizes.iter().map(factor))?;
        let mut covariance = buffer::filled(side.saturating_mul(side), 0.0)?;
        let mut scratch = buffer::filled(2 * self.units.min(BLOCK), 0.0)?;
        self.for_blocks(|units, len| {
            let (own, (weights, weighted)) =
                (&units.strata[..len], scratch[..2 * len].split_at_mut(len));
            for ((weight, &stratum), repeats) in weights.iter_mut().zip(own).zip(&units.repeats) {
                *weight = factors[stratum as usize] * repeats;
            }
            for (estimate, sums) in
                units.sums.iter_mut().enumerate().filter(|_| !strata.means.is_empty())
            {
                sums.iter_mut().zip(own).for_each(|(sum, &stratum)| {
                    *sum -= strata.means[stratum as usize * side + estimate]
                });
            }
            for (a, first) in units.sums.iter().enumerate() {
                let rows = weighted.iter_mut().zip(first).zip(&*weights);
                vectorized!(_ => rows.for_each(|((out, sum), weight)| *out = sum * weight));
                for (b, second) in units.sums[..=a].iter().enumerate() {
                    covariance[a * side + b] += vectorized!(simd => dot(simd, weighted, second));
                }
            }
        })?;
        for (a, b) in (0..side).flat_map(|a| (0..a).map(move |b| (a, b))) {
            covariance[b * side + a] = covariance[a * side + b];
        }
        Ok(covariance)
    }
}

/// In the same order on every CPU. `second` may be the longer.
#[inline(always)]
fn dot<S: Simd>(simd: S, first: &[f64], second: &[f64]) -> f64 {
    let ((firsts, first_rest), (seconds, second_rest)) =
        (first.as_chunks(), second[..first.len()].as_chunks());
    let (mut sums, mut lanes) = (f64x8::splat(simd, 0.0), [0.0; 8]);
    for (first, second) in firsts.iter().zip(seconds) {
        sums += f64x8::load_array_ref(simd, first) * f64x8::load_array_ref(simd, second);
    }
    sums.store_array(&mut lanes);
    first_rest.iter().zip(second_rest).fold(pairwise(&lanes), |sum, (a, b)| sum + a * b)
}
