//! From the rows' influences and the way that they were sampled to a covariance, and to how much it
//! can be trusted.

use super::clusters::Clusters;
use super::influence::Terms;
use super::study::{Study, WeightsAre};
use crate::base::answer::{Answer, Warning};
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::{Result, ensure};
use crate::input::ids::Ids;
use crate::input::weights::Weights;
use crate::kernel::cpu::vectorized;
use crate::kernel::rows::{BLOCK, for_blocks};

/// Under this effective size, a few heavy rows decide the result. No interval or test that was tried
/// then holds its level.
const MIN_EFFECTIVE_SIZE: f64 = 10.0;
/// How many rows of the sample's largest weight a class is supposed to have missed, when its effective
/// size is tested. It is Jeffreys' half, as in the robust bootstrap.
const MISSED_HEAVY_ROWS: f64 = 0.5;

/// The variance of one or more estimates.
pub(super) struct Variance {
    /// The covariance, row-major. It is all NaN if the design leaves none to estimate.
    pub(super) covariance: Vec<f64>,
    /// What the sample is worth to each estimate.
    pub(super) sizes: Vec<Size>,
    /// The negatives' and the positives' parts, if the classes are the strata and a test needs them.
    pub(super) by_class: Option<[ClassPart; 2]>,
}

/// What one class adds to a covariance.
pub(super) struct ClassPart {
    pub(super) covariance: Vec<f64>,
    /// The class's effective size.
    pub(super) size: f64,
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

    /// The degrees of freedom of the variance.
    pub(super) fn freedom(&self) -> f64 {
        (self.for_variance - 1.0).max(1.0)
    }
}

/// What is estimated, which decides what the classes of the rows are to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Estimand {
    /// The AUC of one or more models. Class 0 is the negatives, and class 1 the positives.
    Auc,
    /// The same, for a test, which needs each class's part of the covariance.
    AucsToCompare,
    /// An average over the classes of a multiclass problem.
    MeanOverClasses,
    /// A mean over groups. Class `2 g` is the negatives of group `g`, and the next its positives.
    MeanOverGroups,
}

/// The class of each row, and what the classes are to the estimate.
pub(super) struct Classes<'a, C> {
    pub(super) estimand: Estimand,
    pub(super) of_rows: &'a [C],
    /// Each class's share of a mean. It is empty for a single AUC.
    pub(super) shares: &'a [f64],
    /// Each class's weight, in units of the largest row's.
    pub(super) weights: &'a [f64],
}

impl<C: Copy + Into<u32>> Classes<'_, C> {
    pub(super) fn count(&self) -> usize {
        self.weights.len()
    }

    #[inline(always)]
    pub(super) fn of(&self, row: usize) -> usize {
        self.of_rows[row].into() as usize
    }

    /// The *side* of a class: 0 for negatives and 1 for positives. Each side has an effective size. In a
    /// multiclass average every class is both, and all count as side 0.
    pub(super) fn side(&self, class: usize) -> usize {
        if self.estimand == Estimand::MeanOverClasses { 0 } else { class & 1 }
    }

    /// The share of a mean that a class has, or 1 for a single AUC.
    pub(super) fn share(&self, class: usize) -> f64 {
        self.shares.get(class).copied().unwrap_or(1.0)
    }

    /// The share of its class that a row of weight 1 has.
    pub(super) fn gain(&self, class: usize) -> f64 {
        self.weights[class].max(f64::MIN_POSITIVE).recip()
    }

    /// Whether a class that cannot vary, having one row or one cluster, leaves no variance. A mean over
    /// groups has given such groups no share.
    pub(super) fn must_all_vary(&self) -> bool {
        self.estimand != Estimand::MeanOverGroups
    }
}

/// The sums of the squares and of the cubes of some units' shares of a side, which themselves sum to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct SharePowers {
    pub(super) squares: f64,
    pub(super) cubes: f64,
}

impl SharePowers {
    /// How many equal units these are worth. Kish's size, the inverse of the squares, is too large where
    /// the heavy rows are the badly ranked ones: it gave a coverage of 88%, and this 93%.
    pub(super) fn effective_size(&self) -> f64 {
        self.squares / self.cubes
    }

    /// The effective size, `Σw Σw² / Σw³`, after adding [`MISSED_HEAVY_ROWS`] units of weight 1 to a
    /// class whose weights sum to `total`.
    fn effective_size_with_missed_rows(&self, total: f64) -> f64 {
        let [sum, squares, cubes] =
            [total, self.squares * total.powi(2), self.cubes * total.powi(3)]
                .map(|sum| sum + MISSED_HEAVY_ROWS);
        sum * squares / cubes
    }

    /// Whether the shares differ by more than their rounding.
    fn are_uneven(&self) -> bool {
        self.cubes > self.squares.powi(2) * (1.0 + 1e-9)
    }
}

/// The effective size of the smaller side. A side that has no classes is NaN, and is passed over.
pub(super) fn smaller_size(sides: [SharePowers; 2]) -> f64 {
    sides[0].effective_size().min(sides[1].effective_size())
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

/// What summing over rows or over clusters has found.
pub(super) struct Summed {
    /// The variance, or why the design leaves none to estimate.
    pub(super) variance: std::result::Result<Variance, Warning>,
    /// For each side, the shares of its rows.
    pub(super) rows: [SharePowers; 2],
    /// For each side, the shares of its independent units, which are rows or clusters.
    pub(super) units: [SharePowers; 2],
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

    pub(super) fn variance<C: Copy + Into<u32>>(
        &self,
        terms: &[Terms],
        classes: &Classes<C>,
    ) -> Result<Answer<Variance>> {
        let Summed { variance, rows, units } = match &self.clusters {
            Some(clusters) => self.of_clusters(clusters, terms, classes)?,
            None => self.of_rows(terms, classes)?,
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
        Ok(match self.is_effective_size_small(classes, rows, units)? {
            true => Answer::warned(variance, Warning::SmallEffectiveSize),
            false => Answer::sure(variance),
        })
    }

    /// Whether sampling weights leave a class with too small an effective size to trust any interval.
    ///
    /// The sample's own weights may show that. But where heavy rows are rare, the samples that go wrong
    /// are those in which a class drew none, and there its weights look even. So a class is also tested
    /// as if it had part of one more row of the largest weight, unless the weights follow the class.
    fn is_effective_size_small<C: Copy + Into<u32>>(
        &self,
        classes: &Classes<C>,
        rows: [SharePowers; 2],
        units: [SharePowers; 2],
    ) -> Result<bool> {
        if self.weigh_alike() {
            return Ok(false);
        }
        let is_small = |side: usize| {
            rows[side].are_uneven() && units[side].effective_size() < MIN_EFFECTIVE_SIZE
        };
        if is_small(0) || is_small(1) {
            return Ok(true);
        }
        let may_be_small = |class: usize| {
            units[class].effective_size_with_missed_rows(classes.weights[class])
                < MIN_EFFECTIVE_SIZE
        };
        Ok(matches!(classes.estimand, Estimand::Auc | Estimand::AucsToCompare)
            && (may_be_small(0) || may_be_small(1))
            && !self.weights_follow_class(classes)?)
    }

    /// Whether the weights above zero are all equal, or those of one class are all less than those of
    /// the other, as in a case-control sample. A class then cannot have missed the other's heavy rows.
    fn weights_follow_class<C: Copy + Into<u32>>(&self, classes: &Classes<C>) -> Result<bool> {
        let (mut least, mut most) = ([f64::INFINITY; 2], [0.0_f64; 2]);
        let mut weights = buffer::filled(self.rows.min(BLOCK), 0.0)?;
        for_blocks(0..self.rows, |start, len| {
            self.read_weights(start, &mut weights[..len]);
            for (row, &weight) in
                (start..).zip(&weights[..len]).filter(|(_, weight)| **weight > 0.0)
            {
                let class = classes.of(row);
                (least[class], most[class]) = (least[class].min(weight), most[class].max(weight));
            }
            Ok(())
        })?;
        let are_equal = least[0].min(least[1]) == most[0].max(most[1]);
        Ok(are_equal || most[0] < least[1] || most[1] < least[0])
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
