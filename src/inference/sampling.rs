//! From the rows' influences and the way that they were sampled to a covariance, and to how much it
//! can be trusted.

use super::study::{Study, WeightsAre};
use crate::base::answer::Warning;
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::input::ids::Ids;
use crate::input::weights::Weights;
use crate::kernel::cpu::vectorized;

/// The cluster of each row, with the same id in two strata as two.
pub(super) struct Clusters<'a> {
    pub(super) ids: Ids<'a>,
    /// That of each cluster, or empty. It may be negative for one that has no rows.
    pub(super) strata: Vec<i64>,
}

impl<'a> Clusters<'a> {
    /// The ids have been checked.
    fn new(cluster: Array<'a>, strata: Option<&Ids<'a>>) -> Result<Self> {
        let mut ids = Ids::dense(&[cluster])?;
        let strata = strata.map_or(Ok(Vec::new()), |strata| ids.nest_in(strata))?;
        Ok(Self { ids, strata })
    }
}

/// A checked design.
pub(super) struct Sampling<'a> {
    pub(super) rows: usize,
    weights: Option<Weights<'a>>,
    pub(super) are_counts: bool,
    pub(super) clusters: Option<Clusters<'a>>,
    pub(super) strata: Option<(Ids<'a>, Array<'a>)>,
    /// If the rows are one domain of a survey, the units that each of their strata has in all of it.
    pub(super) survey_units: Option<Vec<f64>>,
}

impl<'a> Sampling<'a> {
    /// `labels` has the rows that the ids must have.
    pub(super) fn new(
        study: &Study<'a>,
        labels: Array,
        weights: Option<Weights<'a>>,
    ) -> Result<Self> {
        study.check_ids(labels)?;
        let strata = study.strata.map(|ids| Ids::dense(&[ids])).transpose()?;
        Ok(Self {
            rows: labels.rows(),
            weights,
            are_counts: WeightsAre::are_counts(study.weights_are, weights.is_some())?,
            clusters: study.cluster.map(|ids| Clusters::new(ids, strata.as_ref())).transpose()?,
            strata: strata.zip(study.strata),
            survey_units: None,
        })
    }

    /// Reads the stratum of each row from `start` on, up to a block. Without strata it is 0.
    pub(super) fn read_strata(&self, start: usize, out: &mut [i64]) -> Result<()> {
        match &self.strata {
            Some((strata, _)) => strata.read(start, out),
            None => {
                out.fill(0);
                Ok(())
            }
        }
    }

    pub(super) fn stratum_count(&self) -> usize {
        self.strata.as_ref().map_or(1, |(strata, _)| strata.count)
    }

    /// Reads the weights from `start` on in units of the largest, as the influences take them.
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
