//! From the rows' influences and the way that they were sampled to a covariance, and to how much it
//! can be trusted.

use std::ops::Range;

use super::influence::{Influences, Terms};
use super::spread::{Sample, Strata, Units};
use super::study::{Study, WeightsAre};
use crate::base::answer::{Answer, Warning};
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::Result;
use crate::input::compound::{Compound, DenseIds};
use crate::input::weights::Weights;
use crate::kernel::cpu::vectorized;
use crate::kernel::rows::{BLOCK, for_blocks};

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

    /// The share of its side that a row of weight 1 has.
    pub(super) fn share_of_unit_weight(&self, class: usize) -> f64 {
        self.shares.get(class).unwrap_or(&1.0) / self.weights[class].max(f64::MIN_POSITIVE)
    }

    /// The effective size of the smaller of two sides, or of the whole average, from each class's sums
    /// of the squares and the cubes of its rows' shares.
    fn size(&self, powers: &[[f64; 2]]) -> f64 {
        if self.shares.is_empty() {
            return effective_size(powers[0]).min(effective_size(powers[1]));
        }
        let of_all = |at: usize| {
            let parts = self.shares.iter().zip(powers);
            parts.map(|(share, powers)| share.powi(2 + at as i32) * powers[at]).sum()
        };
        effective_size([of_all(0), of_all(1)])
    }
}

/// From the squares and the cubes of shares that sum to 1. Kish's size, the inverse of the squares, is
/// too large where the heavy rows are the badly ranked ones: it gave a coverage of 88%, and this 93%.
pub(super) fn effective_size([squares, cubes]: [f64; 2]) -> f64 {
    squares / cubes
}

/// A checked design.
pub(super) struct Sampling<'a> {
    pub(super) rows: usize,
    weights: Option<Weights<'a>>,
    pub(super) are_counts: bool,
    clusters: Option<DenseIds<'a>>,
    pub(super) strata: Option<(Compound, Array<'a>)>,
}

/// A covariance, or why the design leaves none to estimate.
pub(super) type Estimated = std::result::Result<Vec<f64>, Warning>;

/// For each class: its rows, its weight, and the sums of its weights' squares and cubes.
type Moments = Vec<[f64; 4]>;

impl<'a> Sampling<'a> {
    /// `labels` has the rows that the ids must have.
    pub(super) fn new(
        study: &Study<'a>,
        labels: Array,
        weights: Option<Weights<'a>>,
    ) -> Result<Self> {
        study.check_ids(labels)?;
        let nested =
            |cluster| DenseIds::new(&study.strata.into_iter().chain([cluster]).collect::<Vec<_>>());
        Ok(Self {
            rows: labels.rows(),
            weights,
            are_counts: WeightsAre::are_counts(study.weights_are, weights.is_some())?,
            clusters: study.cluster.map(nested).transpose()?,
            strata: study
                .strata
                .map(|ids| Compound::dense(&[ids]).map(|dense| (dense, ids)))
                .transpose()?,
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

    /// The rows that were observed of each class, given their weights, if those say it all.
    pub(super) fn observed(&self, weights: [f64; 2]) -> Option<[f64; 2]> {
        let are_alike = self.clusters.is_none() && (self.weights.is_none() || self.are_counts);
        are_alike.then(|| weights.map(|weight| weight / self.one_row()))
    }

    pub(super) fn stratum(&self, row: usize) -> usize {
        self.strata.as_ref().map_or(0, |(strata, _)| strata.ids[row] as usize)
    }

    pub(super) fn variance<C: Copy + Into<u32>>(
        &self,
        terms: &[Terms],
        classes: &Classes<C>,
    ) -> Result<Answer<Variance>> {
        let (covariance, size) = match &self.clusters {
            Some(clusters) => self.of_clusters(clusters, terms, classes)?,
            None => {
                let moments = self.moments(classes)?;
                (self.of_rows(terms, classes, &moments)?, self.size_of_rows(classes, &moments)?)
            }
        };
        let cluster_freedom = match self.clusters {
            Some(_) => (size.for_variance - 1.0).max(1.0),
            None => f64::INFINITY,
        };
        let (covariance, warnings) = match covariance {
            Ok(covariance) => (covariance, Vec::new()),
            Err(warning) => (buffer::filled(terms.len().pow(2), f64::NAN)?, vec![warning]),
        };
        Ok(Answer { value: Variance { covariance, size, cluster_freedom }, warnings })
    }

    fn size_of_rows<C: Copy + Into<u32>>(
        &self,
        classes: &Classes<C>,
        moments: &Moments,
    ) -> Result<Size> {
        let powers = |&[_, weight, squares, cubes]: &[f64; 4]| match weight {
            0.0 => [0.0; 2],
            _ if self.are_counts => [1, 2].map(|power| (self.one_row() / weight).powi(power)),
            _ => [squares / weight / weight, cubes / weight / weight / weight],
        };
        Ok(Size::of_rows(classes.size(&buffer::collect(moments.iter().map(powers))?)))
    }

    fn moments<C: Copy + Into<u32>>(&self, classes: &Classes<C>) -> Result<Moments> {
        /// Sets of sums that rows take turns with, so that an addition need not wait for the last.
        const TURNS: usize = 4;
        let mut sums = buffer::filled(classes.count(), [[0.0; 4]; TURNS])?;
        let mut weights = buffer::filled(self.rows.min(BLOCK), 0.0)?;
        for_blocks(0..self.rows, |start, len| {
            self.read_weights(start, &mut weights[..len]);
            let rows = classes.of_rows[start..].iter().zip(&weights[..len]).enumerate();
            vectorized!(_ => for (i, (&class, &weight)) in rows {
                let (sum, square) = (&mut sums[class.into() as usize][i % TURNS], weight * weight);
                let powers = [1.0, weight, square, square * weight];
                *sum = std::array::from_fn(|power| sum[power] + powers[power]);
            });
            Ok(())
        })?;
        buffer::collect(
            sums.iter().map(|turns| [0, 1, 2, 3].map(|i| turns.iter().map(|sum| sum[i]).sum())),
        )
    }

    fn of_rows<C: Copy + Into<u32>>(
        &self,
        terms: &[Terms],
        classes: &Classes<C>,
        moments: &Moments,
    ) -> Result<Estimated> {
        // With one row that has weight, a class's influences are zero however unsure it is.
        let is_single = |&[_, weight, squares, _]: &[f64; 4]| match self.are_counts {
            true => weight > 0.0 && weight <= self.one_row() * (1.0 + f64::EPSILON),
            false => weight > 0.0 && weight * weight <= squares,
        };
        if moments.iter().any(is_single) {
            return Ok(Err(Warning::OneRowClass));
        }
        let read = |rows: Range<usize>, units: &mut Units| {
            let weights = &mut units.repeats[..rows.len()];
            self.read_weights(rows.start, weights);
            for (sums, terms) in units.sums.iter_mut().zip(terms) {
                terms.read(rows.start, &classes.of_rows[rows.clone()], sums);
                if self.weights.is_some() && !self.are_counts {
                    sums.iter_mut().zip(&*weights).for_each(|(sum, weight)| *sum *= weight);
                }
            }
            if !self.are_counts {
                weights.fill(1.0);
            }
            for (stratum, row) in units.strata.iter_mut().zip(rows) {
                *stratum = if self.strata.is_some() { self.stratum(row) } else { classes.of(row) };
            }
        };
        let sample = Sample { units: self.rows, estimates: terms.len(), read };
        let strata = match (&self.strata, classes.shares) {
            (Some((strata, _)), _) => sample.strata(strata.count, self.one_row())?,
            (None, []) => {
                let sizes = moments.iter().map(|moments| moments[usize::from(self.are_counts)]);
                Strata::centred(buffer::collect(sizes)?, self.one_row())
            }
            (None, _) => sample.strata(classes.count(), self.one_row())?,
        };
        Ok(match strata.lonely() {
            Some(stratum) => Err(self.lonely(stratum)),
            None => Ok(sample.covariance(&strata)?),
        })
    }

    /// Names a stratum that has one unit.
    pub(super) fn lonely(&self, stratum: usize) -> Warning {
        let Some((_, ids)) = &self.strata else { return Warning::OneCluster };
        let row = (0..self.rows).find(|&row| self.stratum(row) == stratum).unwrap_or_default();
        Warning::LonelyStratum { id: ids.number(row) }
    }
}
