//! The resamples of the robust bootstrap, which gives rows random weights instead of drawing them.
//!
//! Drawing rows never brings in the badly ranked case that the sample happened to miss. So a resample
//! here is Rubin's Bayesian bootstrap, with four more rows of half the weight: one of each class above all
//! scores, and one of each below. They are Jeffreys' prior for every rate on the curve.

use rand_distr::{Distribution, Exp1, Gamma};

use super::resample::Generator;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::in_stretches;
use crate::base::scale::WeightScale;
use crate::curve::points::Points;
use crate::curve::roc::{Roc, Source};

/// How many rows each of the four added ones counts as.
const PRIOR_ROWS: f64 = 0.5;

/// Draws the sum of the Exp(1) weights of `rows` rows, which is Gamma(`rows`, 1), or 0 for no rows.
fn weight_of(rows: f64, random: &mut Generator) -> f64 {
    Gamma::new(rows, 1.0).map_or(0.0, |gamma| gamma.sample(random))
}

/// Returns one resample of a curve whose totals count rows.
///
/// The added rows have the highest and the lowest score as their values, so that probabilities stay
/// within [0, 1]. The curve therefore has each of those two thresholds twice.
pub(super) fn reweighted(roc: &Roc, random: &mut Generator) -> Result<Roc> {
    let (old, len) = (&roc.points, roc.len());
    let mut keys = buffer::with_capacity(len + 2)?;
    keys.extend([&old.keys[..2], &old.keys[1..], &old.keys[len - 1..]].into_iter().flatten());
    let (mut fp, mut tp) = (buffer::filled(len + 2, 0.0)?, buffer::filled(len + 2, 0.0)?);
    let mut totals = [(); 2].map(|()| weight_of(PRIOR_ROWS, random));
    [fp[1], tp[1]] = totals;
    in_stretches(1..len, |rows| {
        let (mut sums, mut generator) = (totals, random.clone());
        for row in rows {
            let step = [old.fp[row] - old.fp[row - 1], old.tp[row] - old.tp[row - 1]];
            // Most steps are one row. Its class cannot be predicted, so the code does not branch on it.
            let weights = if step[0] + step[1] == 1.0 {
                let weight: f64 = Exp1.sample(&mut generator);
                step.map(|rows| rows * weight)
            } else {
                step.map(|rows| weight_of(rows, &mut generator))
            };
            sums = [sums[0] + weights[0], sums[1] + weights[1]];
            [fp[row + 1], tp[row + 1]] = sums;
        }
        (totals, *random) = (sums, generator);
        Ok(())
    })?;
    [fp[len + 1], tp[len + 1]] = totals.map(|total| total + weight_of(PRIOR_ROWS, random));
    // The classes are scaled together, so the base rate varies as it does in a cohort.
    let scale = (roc.positives() + roc.negatives()) / (fp[len + 1] + tp[len + 1]);
    for totals in [&mut fp, &mut tp] {
        totals.iter_mut().for_each(|total| *total *= scale);
    }
    Roc::of_points(Points { keys, tp, fp }, roc.domain, roc.float_width, WeightScale::Plain)
        .map(|roc| roc.into_resample(Source::Reweighted))
}
