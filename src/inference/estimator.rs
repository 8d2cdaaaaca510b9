//! The variance of estimates under a design, and the warning that its effective size is too small.

use super::influence::Terms;
use super::row_classes::{Estimand, RowClasses};
use super::sampling::Sampling;
use super::size::{SharePowers, Size, smaller_size};
use super::variance::{Summed, Variance};
use super::{clusters, rows};
use crate::base::answer::{Answer, Warning};
use crate::base::buffer;
use crate::base::error::{Result, ensure};
use crate::kernel::{BLOCK, for_blocks};

/// Under this effective size, a few heavy rows decide the result, and none of the intervals and tests
/// that were simulated holds its level.
const MIN_EFFECTIVE_SIZE: f64 = 10.0;
/// A class's effective size is also tested with this many rows of the sample's largest weight added.
/// Half a row is Jeffreys' prior, as in the robust bootstrap.
const MISSED_HEAVY_ROWS: f64 = 0.5;

/// Returns the covariance of some estimates, given the rows' influences on each in `terms`. If the
/// design leaves no variance to estimate, the covariance is NaN and a warning says why.
pub(super) fn variance<C: Copy + Into<u32>>(
    sampling: &Sampling,
    terms: &[Terms],
    classes: &RowClasses<C>,
) -> Result<Answer<Variance>> {
    let Summed { variance, rows, units } = match &sampling.clusters {
        Some(clusters) => clusters::sum(sampling, clusters, terms, classes)?,
        None => rows::sum(sampling, terms, classes)?,
    };
    let variance = match variance {
        Ok(variance) => variance,
        Err(warning) => {
            let covariance = buffer::filled(terms.len().pow(2), f64::NAN)?;
            let sizes = buffer::filled(terms.len(), Size::of_rows(smaller_size(units)))?;
            return Ok(Answer::warned(Variance { covariance, sizes, by_class: None }, warning));
        }
    };
    ensure!(
        variance.covariance.iter().all(|cell| cell.is_finite()),
        "The weights differ by more than float64 holds, so the variance overflows."
    );
    Ok(match is_effective_size_small(sampling, classes, rows, units)? {
        true => Answer::warned(variance, Warning::SmallEffectiveSize),
        false => Answer::sure(variance),
    })
}

/// Tells whether sampling weights leave a class too small an effective size to trust any interval.
/// `rows` and `units` are as in [`Summed`].
///
/// The sample's own weights may show that. But where heavy rows are rare, the samples that go wrong
/// are those in which a class drew none, and there its weights look even. So a class is also tested
/// as if it had part of one more row of the largest weight, unless the weights follow the class.
fn is_effective_size_small<C: Copy + Into<u32>>(
    sampling: &Sampling,
    classes: &RowClasses<C>,
    rows: [SharePowers; 2],
    units: [SharePowers; 2],
) -> Result<bool> {
    if sampling.weigh_alike() {
        return Ok(false);
    }
    let is_small =
        |side: usize| rows[side].are_uneven() && units[side].effective_size() < MIN_EFFECTIVE_SIZE;
    if is_small(0) || is_small(1) {
        return Ok(true);
    }
    let may_be_small = |class: usize| {
        units[class].effective_size_with(MISSED_HEAVY_ROWS, classes.weights[class])
            < MIN_EFFECTIVE_SIZE
    };
    Ok(matches!(classes.estimand, Estimand::Auc | Estimand::AucsToCompare)
        && (may_be_small(0) || may_be_small(1))
        && !weights_follow_class(sampling, classes)?)
}

/// Tells whether the weights above zero are all equal, or those of one class are all less than those
/// of the other, as in a case-control sample. The other class's heavy rows are then no sign that a
/// class has missed some of its own.
fn weights_follow_class<C: Copy + Into<u32>>(
    sampling: &Sampling,
    classes: &RowClasses<C>,
) -> Result<bool> {
    let (mut least, mut most) = ([f64::INFINITY; 2], [0.0_f64; 2]);
    let mut weights = buffer::filled(sampling.rows.min(BLOCK), 0.0)?;
    for_blocks(0..sampling.rows, |start, len| {
        sampling.read_weights(start, &mut weights[..len]);
        for (row, &weight) in (start..).zip(&weights[..len]).filter(|(_, weight)| **weight > 0.0) {
            let class = classes.of(row);
            (least[class], most[class]) = (least[class].min(weight), most[class].max(weight));
        }
        Ok(())
    })?;
    let are_equal = least[0].min(least[1]) == most[0].max(most[1]);
    Ok(are_equal || most[0] < least[1] || most[1] < least[0])
}
