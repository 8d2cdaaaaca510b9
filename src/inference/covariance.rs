//! The covariance of estimates that are sums over independent *units* in strata. A unit is a row or a
//! cluster.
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
use crate::kernel::{BLOCK, for_blocks, vectorized};

/// Up to a block of units, as a [`UnitReader`] reads them.
pub(super) struct Units {
    /// For each estimate, the `Z` of each unit.
    pub(super) sums: Vec<Vec<f64>>,
    /// How many identical units each entry stands for. The caller chooses the scale, on which a single
    /// unit is [`Strata::one`].
    pub(super) repeats: Vec<f64>,
    /// The stratum of each unit.
    pub(super) strata: Vec<i64>,
}

/// The `n` and the `mean` of each stratum.
pub(super) struct Strata {
    /// The sum of the `repeats` in each stratum, so that `n = size / one`.
    pub(super) sizes: Vec<f64>,
    /// The value of `repeats` that stands for a single unit.
    pub(super) one: f64,
    /// The mean of `Z`, by stratum and then by estimate. The list is empty if all are known to be
    /// zero.
    means: Vec<f64>,
    /// The part of each stratum's size that is due to units which are never read, because their `Z` is
    /// zero. The list is empty if there are none.
    unread: Vec<f64>,
}

/// A source of units, which are read a block at a time and never stored.
pub(super) struct UnitReader<F> {
    /// The number of units.
    pub(super) units: usize,
    /// The number of estimates, which is the length of `Z`.
    pub(super) estimates: usize,
    /// A function that writes a range of the units into [`Units`]. Repeats that it leaves alone are 1,
    /// and strata that it leaves alone are 0.
    pub(super) read: F,
}

impl Strata {
    /// Makes strata in which the influences sum to zero, as they do in each class of an AUC.
    pub(super) fn centred(sizes: Vec<f64>, one: f64) -> Self {
        Self { sizes, one, means: Vec::new(), unread: Vec::new() }
    }

    /// Adds units whose `Z` is zero, until each stratum has as many as `units` says. When the sample
    /// is one domain of a survey, they stand for the rest of the survey.
    pub(super) fn fill_up(&mut self, units: &[f64]) -> Result<()> {
        let estimates = self.means.len() / self.sizes.len();
        self.unread = buffer::filled(self.sizes.len(), 0.0)?;
        for (stratum, (size, units)) in self.sizes.iter_mut().zip(units).enumerate() {
            let whole = units * self.one;
            if whole > *size {
                let means = &mut self.means[stratum * estimates..][..estimates];
                means.iter_mut().for_each(|mean| *mean *= *size / whole);
                (self.unread[stratum], *size) = (whole - *size, whole);
            }
        }
        Ok(())
    }

    /// Returns the first stratum that has units, but too few to estimate a variance: `0 < n ≤ 1`.
    pub(super) fn lonely(&self) -> Option<usize> {
        self.sizes.iter().position(|&size| size > 0.0 && size <= self.one)
    }

    /// Returns the design's degrees of freedom: the number of units less the number of strata that
    /// have any.
    pub(super) fn freedom(&self) -> f64 {
        self.sizes.iter().filter(|&&size| size > 0.0).map(|size| size / self.one - 1.0).sum()
    }
}

impl<F: Fn(Range<usize>, &mut Units) -> Result<()>> UnitReader<F> {
    /// Reads each block of units, and calls `visit` with it and its length.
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

    /// Finds the size and the means of each of `count` strata. `one` is as in [`Strata::one`].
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
        Ok(Strata { sizes, one, means, unread: Vec::new() })
    }

    /// Returns the covariance matrix, row-major. No stratum may be [lonely](Strata::lonely).
    pub(super) fn covariance(&self, strata: &Strata) -> Result<Vec<f64>> {
        let [covariance] = self.parts(strata, |_, _| true)?;
        Ok(covariance)
    }

    /// Returns `N` parts of the covariance in one pass. Each part is the sum over those strata for
    /// which `includes(part, stratum)` is true.
    pub(super) fn parts<const N: usize>(
        &self,
        strata: &Strata,
        includes: impl Fn(usize, usize) -> bool,
    ) -> Result<[Vec<f64>; N]> {
        let side = self.estimates;
        let factors = buffer::collect(strata.sizes.iter().enumerate().map(|(stratum, &size)| {
            std::array::from_fn::<_, N, _>(|part| match size > 0.0 && includes(part, stratum) {
                true => strata.one * size / (size - strata.one),
                false => 0.0,
            })
        }))?;
        let mut parts = std::array::from_fn(|_| Vec::new());
        for part in &mut parts {
            *part = buffer::filled(side.saturating_mul(side), 0.0)?;
        }
        let block = self.units.clamp(1, BLOCK);
        let mut scratch = buffer::filled(N * block, 0.0)?;
        self.for_blocks(|units, len| {
            let own = &units.strata[..len];
            for (estimate, sums) in
                units.sums.iter_mut().enumerate().filter(|_| !strata.means.is_empty())
            {
                sums.iter_mut().zip(own).for_each(|(sum, &stratum)| {
                    *sum -= strata.means[stratum as usize * side + estimate]
                });
            }
            for (part, weights) in scratch.chunks_mut(block).enumerate() {
                let rows = weights.iter_mut().zip(own).zip(&units.repeats);
                if let [first, second] = factors[..] {
                    // Two strata, such as the classes, are told apart in vectors, with no lookup.
                    let (first, second) = (first[part], second[part]);
                    vectorized!(_ => for ((weight, &stratum), repeats) in rows {
                        *weight = if stratum == 0 { first } else { second } * repeats;
                    });
                } else {
                    for ((weight, &stratum), repeats) in rows {
                        *weight = factors[stratum as usize][part] * repeats;
                    }
                }
            }
            let weights = std::array::from_fn(|part| &scratch[part * block..][..len]);
            for (a, first) in units.sums.iter().enumerate() {
                for (b, second) in units.sums[..=a].iter().enumerate() {
                    let sums: [f64; N] = vectorized!(simd => dots(simd, weights, first, second));
                    parts.iter_mut().zip(sums).for_each(|(part, sum)| part[a * side + b] += sum);
                }
            }
        })?;
        for (part, covariance) in parts.iter_mut().enumerate() {
            for (a, b) in (0..side).flat_map(|a| (0..=a).map(move |b| (a, b))) {
                let unread = strata.means.chunks(side).zip(&strata.unread).zip(&factors);
                covariance[a * side + b] += unread
                    .map(|((means, unread), factor)| factor[part] * unread * means[a] * means[b])
                    .sum::<f64>();
                covariance[b * side + a] = covariance[a * side + b];
            }
        }
        Ok(parts)
    }
}

/// Returns `Σ weight * first * second` for each list of `weights`. The terms are added in the same
/// order on every CPU. `first` and `second` may be longer than the weights.
#[inline(always)]
fn dots<S: Simd, const N: usize>(
    simd: S,
    weights: [&[f64]; N],
    first: &[f64],
    second: &[f64],
) -> [f64; N] {
    let len = weights[0].len();
    let (firsts, seconds) = (first[..len].as_chunks().0, second[..len].as_chunks().0);
    let chunks = weights.map(|weights| &weights.as_chunks().0[..firsts.len()]);
    let mut sums = [f64x8::splat(simd, 0.0); N];
    for (at, (first, second)) in firsts.iter().zip(seconds).enumerate() {
        let (first, second) =
            (f64x8::load_array_ref(simd, first), f64x8::load_array_ref(simd, second));
        for (sum, chunks) in sums.iter_mut().zip(chunks) {
            *sum += f64x8::load_array_ref(simd, &chunks[at]) * first * second;
        }
    }
    let (mut totals, mut lanes) = ([0.0; N], [0.0; 8]);
    for ((total, sum), weights) in totals.iter_mut().zip(sums).zip(weights) {
        sum.store_array(&mut lanes);
        let rest = lanes.len() * firsts.len()..len;
        *total = rest.fold(pairwise(&lanes), |sum, at| sum + weights[at] * first[at] * second[at]);
    }
    totals
}
