//! The covariance and the effective size of rows that were sampled in clusters.

use std::ops::Range;

use super::cluster_sums::ClusterSums;
use super::covariance::{Strata, UnitReader, Units};
use super::influence::Terms;
use super::row_classes::RowClasses;
use super::sampling::{Clusters, Sampling};
use super::size::{Size, smaller_size};
use super::variance::{Summed, Variance};
use crate::base::answer::Warning;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::pace;
use crate::input::ids::Ids;
use crate::kernel::BLOCK;

/// Returns the covariance of the estimates in `terms`, with each cluster as an independent unit.
pub(super) fn sum<C: Copy + Into<u32>>(
    sampling: &Sampling,
    clusters: &Clusters,
    terms: &[Terms],
    classes: &RowClasses<C>,
) -> Result<Summed> {
    let mut sums = buffer::with_capacity(terms.len())?;
    for terms in terms {
        sums.push(ClusterSums::new(sampling, clusters, terms, classes)?);
    }
    let first = &sums[0];
    let read = |range: Range<usize>, units: &mut Units| {
        for (out, sums) in units.sums.iter_mut().zip(&sums) {
            // The range is missing only if another thread changed the ids between two estimates.
            let own = sums.influences.get(range.clone()).unwrap_or_default();
            out[..own.len()].copy_from_slice(own);
        }
        let own = first.strata.get(range).unwrap_or_default();
        units.strata[..own.len()].copy_from_slice(own);
        Ok(())
    };
    let reader = UnitReader { units: first.influences.len(), estimates: terms.len(), read };
    let mut strata = match &sampling.strata {
        Some((strata, _)) => reader.strata(strata.count, 1.0)?,
        None => Strata::centred(vec![reader.units as f64], 1.0),
    };
    sampling.survey_units.iter().try_for_each(|units| strata.fill_up(units))?;
    let variance = if let Some(stratum) = strata.lonely() {
        Err(sampling.lonely(stratum)?)
    } else if classes.must_all_vary() && has_class_in_one_cluster(sampling, &clusters.ids, classes)?
    {
        Err(Warning::OneCluster)
    } else {
        let covariance = reader.covariance(&strata)?;
        let variances = covariance.iter().step_by(terms.len() + 1);
        let sizes = sums.iter().zip(variances).map(|(own, &v)| size(own, v, strata.freedom()));
        let sizes = buffer::collect(sizes)?;
        Ok(Variance { covariance, sizes, by_class: None })
    };
    Ok(Summed { variance, rows: first.of_rows.of_sides(), units: first.of_clusters.of_sides() })
}

/// Tells whether all the weight of some class lies in one cluster. That class's influences then sum to
/// zero in the cluster, and would add no variance however uncertain the class is.
fn has_class_in_one_cluster<C: Copy + Into<u32>>(
    sampling: &Sampling,
    clusters: &Ids,
    classes: &RowClasses<C>,
) -> Result<bool> {
    // For each class, the least and the greatest id of a cluster in which it has weight.
    let mut ranges = buffer::filled(classes.count(), (i64::MAX, i64::MIN))?;
    let (mut ids, mut weights) = ([0; BLOCK], [0.0; BLOCK]);
    for start in (0..sampling.rows).step_by(BLOCK) {
        let len = BLOCK.min(sampling.rows - start);
        pace(start, len)?;
        clusters.read(start, &mut ids[..len])?;
        sampling.read_weights(start, &mut weights[..len]);
        for i in (0..len).filter(|&i| weights[i] > 0.0) {
            let range = &mut ranges[classes.of(start + i)];
            *range = (range.0.min(ids[i]), range.1.max(ids[i]));
        }
        if ranges.iter().all(|range| range.0 < range.1) {
            break;
        }
    }
    Ok(ranges.iter().any(|range| range.0 == range.1))
}

/// Returns the effective size of a clustered sample for one estimate, whose `variance` is given.
/// `freedom` is the number of clusters less the number of strata.
///
/// Let `c` and `r` be the smaller side's effective numbers of clusters and of rows, and `d` the design
/// effect: the variance over what independent rows would give, but at least 1. The size for the
/// variance is `min(c, 1 + freedom)`, and the size for rare cases is `sqrt(c * max(c, r / d))`.
fn size(sums: &ClusterSums, variance: f64, freedom: f64) -> Size {
    let [rows, whole] =
        [sums.of_rows, sums.of_clusters].map(|powers| smaller_size(powers.of_sides()));
    // Rows of a cluster that are unalike are each a chance to see a rare case, and `r / d` estimates how
    // many such rows there are. Trusting that estimate fully gave a coverage of 86%, so it counts for
    // half, in a geometric mean with the number of clusters.
    let if_independent = sums.of_rows.squared_influences();
    let unalike =
        if if_independent > 0.0 { rows * (if_independent / variance).min(1.0) } else { 0.0 };
    Size {
        for_variance: whole.min(1.0 + freedom),
        for_rare_cases: (whole * unalike.max(whole)).sqrt(),
    }
}
