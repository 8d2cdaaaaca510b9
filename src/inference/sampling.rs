//! A checked design: the weight, the cluster and the stratum of each row.

use super::study::{Study, WeightsAre};
use crate::base::answer::Warning;
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::input::ids::Ids;
use crate::input::weights::Weights;
use crate::kernel::vectorized;

/// The cluster of each row. A cluster id that occurs in two strata counts as two clusters.
pub(super) struct Clusters<'a> {
    pub(super) ids: Ids<'a>,
    /// The stratum of each cluster, which may be negative if the cluster has no rows. Without strata
    /// the list is empty.
    pub(super) strata: Vec<i64>,
}

impl<'a> Clusters<'a> {
    /// Makes dense ids of the checked `cluster` ids, and nests them in the `strata`.
    fn new(cluster: Array<'a>, strata: Option<&Ids<'a>>) -> Result<Self> {
        let mut ids = Ids::dense(&[cluster])?;
        let strata = strata.map_or(Ok(Vec::new()), |strata| ids.nest_in(strata))?;
        Ok(Self { ids, strata })
    }
}

/// How the rows were sampled: a [`Study`]'s design after its checks, with the weights.
pub(super) struct Sampling<'a> {
    pub(super) rows: usize,
    weights: Option<Weights<'a>>,
    /// Whether there are weights, and they count repeats of their rows.
    pub(super) are_counts: bool,
    pub(super) clusters: Option<Clusters<'a>>,
    /// The stratum of each row, both as a dense id and as the caller gave it. A warning names the
    /// latter.
    pub(super) strata: Option<(Ids<'a>, Array<'a>)>,
    /// If the rows are one domain of a survey, this holds the number of units that each of their
    /// strata has in the whole survey.
    pub(super) survey_units: Option<Vec<f64>>,
}

impl<'a> Sampling<'a> {
    /// Checks the ids of a `study`, which must have as many rows as `labels`, and makes them dense.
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

    /// Reads the strata of up to a block of rows from `start` on. Without strata, every row is in
    /// stratum 0.
    pub(super) fn read_strata(&self, start: usize, out: &mut [i64]) -> Result<()> {
        match &self.strata {
            Some((strata, _)) => strata.read(start, out),
            None => {
                out.fill(0);
                Ok(())
            }
        }
    }

    /// Returns a number that every stratum's id is less than.
    pub(super) fn stratum_count(&self) -> usize {
        self.strata.as_ref().map_or(1, |(strata, _)| strata.count)
    }

    /// Reads the weights of the rows from `start` on, in units of the largest weight, as influences
    /// have them. Without weights, every row weighs 1.
    pub(super) fn read_weights(&self, start: usize, out: &mut [f64]) {
        let Some(weights) = &self.weights else { return out.fill(1.0) };
        weights.read(Pick::From(start), out);
        let largest = weights.largest_stored();
        vectorized!(_ => out.iter_mut().for_each(|weight| *weight /= largest));
    }

    /// Returns the weight of one observed row, in the units of [`read_weights`](Self::read_weights),
    /// if the weights are counts. Otherwise it returns 1.
    pub(super) fn one_row(&self) -> f64 {
        self.weights.filter(|_| self.are_counts).map_or(1.0, |weights| weights.largest.recip())
    }

    /// Tells whether all observed rows have the same weight, because there are no weights or they are
    /// counts.
    pub(super) fn weigh_alike(&self) -> bool {
        self.weights.is_none() || self.are_counts
    }

    /// Returns how many rows of each class were observed, given the classes' `weights`. With clusters
    /// or sampling weights those numbers do not describe the sample, and the result is `None`.
    pub(super) fn observed(&self, weights: [f64; 2]) -> Option<[f64; 2]> {
        let are_alike = self.clusters.is_none() && self.weigh_alike();
        are_alike.then(|| weights.map(|weight| weight / self.one_row()))
    }

    /// Returns the warning for a stratum that has only one unit, with the caller's id for it. Without
    /// strata, the whole sample is one cluster.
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
