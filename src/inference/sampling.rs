//! From the rows' influences and the way that they were sampled to a covariance, and to how much it
//! can be trusted.

use super::clusters::Clusters;
use super::influence::{Influences, Terms};
use super::study::{Study, WeightsAre};
use crate::base::answer::{Answer, Warning};
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::{Result, ensure};
use crate::input::dense_ids::DenseIds;
use crate::input::weights::Weights;
use crate::kernel::cpu::vectorized;

/// The variance of one or more estimates.
pub(super) struct Variance {
    /// Row-major. All NaN if the design leaves none to estimate.
    pub(super) covariance: Vec<f64>,
    pub(super) size: Size,
    /// The degrees of freedom of a test, or infinity without clusters. The clusters less the strata would
    /// be too many if a class lies in few of them.
    pub(super) cluster_freedom: f64,
}

/// How many independent, equally weighted rows of the smaller class a sample is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Size {
    /// For showing how much the AUC varies. It is one more than the degrees of freedom.
    pub(crate) for_variance: f64,
    /// For showing rare, badly ranked cases.
    pub(crate) for_rare_cases: f64,
}

impl Size {
    pub(super) fn of_rows(rows: f64) -> Self {
        Self { for_variance: rows, for_rare_cases: rows }
    }
}

/// The class of each row, and what the classes are to the estimate.
pub(super) struct Classes<'a, C> {
    pub(super) of_rows: &'a [C],
    /// Each class's share of an average over classes. Empty for the two sides of one AUC.
    pub(super) shares: &'a [f64],
    /// Each class's weight, in units of the largest row's.
    pub(super) weights: &'a [f64],
}

impl<'a> Classes<'a, u8> {
    pub(super) fn of_sides(marks: &'a [u8], influences: &'a Influences) -> Self {
        Self { of_rows: marks, shares: &[], weights: &influences.weights }
    }
}

impl<C: Copy + Into<u32>> Classes<'_, C> {
    pub(super) fn count(&self) -> usize {
        self.weights.len()
    }

    #[inline(always)]
    pub(super) fn of(&self, row: usize) -> usize {
        self.of_rows[row].into() as usize
    }

    /// Which side of an AUC a class is. An average has one side.
    pub(super) fn side(&self, class: usize) -> usize {
        if self.shares.is_empty() { class } else { 0 }
    }

    /// Of its side.
    pub(super) fn share(&self, class: usize) -> f64 {
        self.shares.get(class).copied().unwrap_or(1.0)
    }

    /// The share of its class that a row of weight 1 has.
    pub(super) fn gain(&self, class: usize) -> f64 {
        self.weights[class].max(f64::MIN_POSITIVE).recip()
    }
}

/// That of the smaller side, from each one's sums of the squares and the cubes of shares that sum to 1.
/// Kish's size, the inverse of the squares, is too large where the heavy rows are the badly ranked ones:
/// it gave a coverage of 88%, and this 93%.
pub(super) fn effective_size(sides: [[f64; 2]; 2]) -> f64 {
    // An average has only the first side, and `min` passes over the other's NaN.
    let [first, second] = sides.map(|[squares, cubes]| squares / cubes);
    first.min(second)
}

/// A checked design.
pub(super) struct Sampling<'a> {
    pub(super) rows: usize,
    weights: Option<Weights<'a>>,
    pub(super) are_counts: bool,
    clusters: Option<Clusters<'a>>,
    pub(super) strata: Option<(DenseIds<'a>, Array<'a>)>,
}

/// A covariance, or why the design leaves none to estimate.
pub(super) type Estimated = std::result::Result<Vec<f64>, Warning>;

impl<'a> Sampling<'a> {
    /// `labels` has the rows that the ids must have.
    pub(super) fn new(
        study: &Study<'a>,
        labels: Array,
        weights: Option<Weights<'a>>,
    ) -> Result<Self> {
        study.check_ids(labels)?;
        let strata = study.strata.map(|ids| DenseIds::new(&[ids])).transpose()?;
        Ok(Self {
            rows: labels.rows(),
            weights,
            are_counts: WeightsAre::are_counts(study.weights_are, weights.is_some())?,
            clusters: study.cluster.map(|ids| Clusters::new(ids, strata.as_ref())).transpose()?,
            strata: strata.zip(study.strata),
        })
    }

    /// In units of the largest, as the influences take them.
    pub(super) fn read_weights(&self, start: usize, out: &mut [f64]) {
        let Some(weights) = &self.weights else { return out.fill(1.0) };
        weights.read(Pick::From(start), out);
        let largest = weights.largest_stored();
        vectorized!(_ => out.iter_mut().for_each(|weight| *weight /= largest));
    }

    /// What one observed row weighs, if weights are counts.
    pub(super) fn one_row(&self) -> f64 {
        self.weights.filter(|_| self.are_counts).map_or(1.0, |weights| weights.largest.recip())
    }

    /// Whether the rows that were observed all have one weight.
    pub(super) fn weigh_alike(&self) -> bool {
        self.weights.is_none() || self.are_counts
    }

    /// The rows that were observed of each class, given their weights, if those say it all.
    pub(super) fn observed(&self, weights: [f64; 2]) -> Option<[f64; 2]> {
        let are_alike = self.clusters.is_none() && self.weigh_alike();
        are_alike.then(|| weights.map(|weight| weight / self.one_row()))
    }

    pub(super) fn variance<C: Copy + Into<u32>>(
        &self,
        terms: &[Terms],
        classes: &Classes<C>,
    ) -> Result<Answer<Variance>> {
        let (covariance, size) = match &self.clusters {
            Some(clusters) => self.of_clusters(clusters, terms, classes)?,
            None => self.of_rows(terms, classes)?,
        };
        let cluster_freedom = match self.clusters {
            Some(_) => (size.for_variance - 1.0).max(1.0),
            None => f64::INFINITY,
        };
        let (covariance, warnings) = match covariance {
            Ok(covariance) => {
                ensure!(
                    covariance.iter().all(|cell| cell.is_finite()),
                    "The weights differ by more than float64 holds, so the variance overflows."
                );
                (covariance, Vec::new())
            }
            Err(warning) => (buffer::filled(terms.len().pow(2), f64::NAN)?, vec![warning]),
        };
        Ok(Answer { value: Variance { covariance, size, cluster_freedom }, warnings })
    }

    /// Names a stratum that has one unit.
    pub(super) fn lonely(&self, stratum: usize) -> Result<Warning> {
        let Some((strata, ids)) = &self.strata else { return Ok(Warning::OneCluster) };
        let mut row = 0;
        strata.for_blocks(|start, block| {
            row =
                block.iter().position(|&own| own as usize == stratum).map_or(row, |at| start + at);
            Ok(())
        })?;
        Ok(Warning::LonelyStratum { id: ids.number(row) })
    }
}
