//! Sums over the rows of each cluster, for one estimate.
//!
//! A cluster has four sums, which lie in the four lanes of one vector, so that a row costs one
//! addition.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::influence::Terms;
use super::row_classes::RowClasses;
use super::sampling::{Clusters, Sampling};
use super::size::SharePowers;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{collect_paced, in_stretches};
use crate::kernel::{BLOCK, LOADS_AHEAD, for_blocks, prefetch, vectorized};

/// The lanes of a [`Cell`] that hold the cluster's share of each side's weight. An average over
/// classes uses only the first.
const SIDES: [usize; 2] = [0, 1];
/// The lane of a [`Cell`] that is above zero if the cluster was observed.
const SEEN: usize = 2;
/// The lane of a [`Cell`] that holds the sum of the rows' influences, each times its weight.
const INFLUENCE: usize = 3;

/// The four sums of one cluster. The alignment keeps them within one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Cell([f64; 4]);

/// The sum of the squares and the sum of the cubes of each lane, over all rows or over all clusters.
#[derive(Clone, Copy, Default)]
pub(super) struct Powers([[f64; 4]; 2]);

impl Powers {
    /// Returns the sums of the powers of each side's shares.
    pub(super) fn of_sides(&self) -> [SharePowers; 2] {
        SIDES.map(|side| SharePowers { squares: self.0[0][side], cubes: self.0[1][side] })
    }

    /// Returns the sum of the squared weighted influences. Over rows, that is about the variance that
    /// the estimate would have if they were independent.
    pub(super) fn squared_influences(&self) -> f64 {
        self.0[0][INFLUENCE]
    }
}

/// What the variance and the effective size of one estimate need to know of the clusters.
pub(super) struct ClusterSums {
    /// The weighted influence of each cluster that was observed, by ascending id.
    pub(super) influences: Vec<f64>,
    /// The stratum of each of those clusters. Without strata the list is empty.
    pub(super) strata: Vec<i64>,
    pub(super) of_rows: Powers,
    pub(super) of_clusters: Powers,
}

/// What the rows of one class add to a [`Cell`]. A row of weight 1 adds `(total + shift) * scale` to
/// each lane, where `total` is the row's entry of [`Terms::totals`] in the [`INFLUENCE`] lane, and 0
/// in the others.
#[derive(Clone, Copy)]
struct Pattern {
    shift: [f64; 4],
    scale: [f64; 4],
}

/// Up to a block of rows.
struct Block<'a, C> {
    /// The cluster of each row, and [`LOADS_AHEAD`] more entries that are only used to prefetch.
    ids: &'a [i64],
    classes: &'a [C],
    totals: &'a [f64],
    weights: &'a [f64],
    /// The weight of each observed row that a row stands for: its own, unless the weights are counts.
    observed: &'a [f64],
}

impl ClusterSums {
    /// Sums the influences in `terms`, and the weights, over the rows of each cluster.
    pub(super) fn new<C: Copy + Into<u32>>(
        sampling: &Sampling,
        Clusters { ids: clusters, strata }: &Clusters,
        terms: &Terms,
        classes: &RowClasses<C>,
    ) -> Result<Self> {
        let pattern = |class: usize| {
            let (mean, scale) = terms.mean_and_scale(class);
            let mut pattern = Pattern { shift: [1.0; 4], scale: [0.0; 4] };
            pattern.scale[classes.side(class)] = classes.share(class) * classes.gain(class);
            pattern.scale[SEEN] = 1.0;
            (pattern.shift[INFLUENCE], pattern.scale[INFLUENCE]) = (-mean, scale);
            pattern
        };
        let patterns = buffer::collect((0..classes.count()).map(pattern))?;
        // A row that weighs nothing was still sampled, but a count of zero is no row.
        let mut presence = [0.0; 4];
        presence[SEEN] = f64::from(!sampling.are_counts);

        let mut cells = collect_paced(clusters.count, |_| Cell::default())?;
        let (most, mut of_rows) = (sampling.rows.min(BLOCK), Powers::default());
        let (mut ids, mut weights) =
            (buffer::filled(most + LOADS_AHEAD, 0)?, buffer::filled(most, 0.0)?);
        let ones = buffer::filled(most, sampling.one_row())?;
        for_blocks(0..sampling.rows, |start, len| {
            clusters.read(start, &mut ids[..len])?;
            // The loop over the rows prefetches ahead of itself, and so misses the first cells.
            ids[..LOADS_AHEAD]
                .iter()
                .for_each(|&id| prefetch(cells.as_ptr().wrapping_add(id as usize)));
            sampling.read_weights(start, &mut weights[..len]);
            let block = Block {
                ids: &ids,
                classes: &classes.of_rows[start..][..len],
                totals: &terms.totals[start..],
                weights: &weights,
                observed: if sampling.are_counts { &ones } else { &weights },
            };
            vectorized!(simd => block.add(simd, &patterns, presence, &mut cells, &mut of_rows));
            Ok(())
        })?;

        let mut sums = Self {
            influences: buffer::with_capacity(cells.len())?,
            strata: buffer::with_capacity(strata.len())?,
            of_rows,
            of_clusters: Powers::default(),
        };
        in_stretches(0..cells.len(), |range| {
            let (cells, strata) = (&cells[range.clone()], strata.get(range).unwrap_or_default());
            vectorized!(simd => sums.keep_observed(simd, cells));
            for (_, &stratum) in cells.iter().zip(strata).filter(|(cell, _)| cell.0[SEEN] > 0.0) {
                sums.strata.push((stratum >= 0).then_some(stratum).ok_or(Error::InputChanged)?);
            }
            Ok(())
        })?;
        Ok(sums)
    }

    /// Appends the influences of those `cells` that were observed, and adds the powers of all of them.
    #[inline(always)]
    fn keep_observed<S: Simd>(&mut self, simd: S, cells: &[Cell]) {
        let (mut powers, mut kept) = (Running::new(simd), self.influences.len());
        self.influences.resize(kept + cells.len(), 0.0);
        for Cell(sums) in cells {
            let lanes = f64x4::load_array_ref(simd, sums);
            powers.add(lanes, lanes);
            self.influences[kept] = sums[INFLUENCE];
            kept += usize::from(sums[SEEN] > 0.0);
        }
        self.influences.truncate(kept);
        powers.empty_into(&mut self.of_clusters);
    }
}

impl<C: Copy + Into<u32>> Block<'_, C> {
    /// Adds each row to its cluster's cell, and its powers to `of_rows`. `presence` is added to a cell
    /// once for each row, whatever the row weighs.
    ///
    /// All the arithmetic is in this one loop, where it overlaps the wait for each cell to load.
    #[inline(always)]
    fn add<S: Simd>(
        &self,
        simd: S,
        patterns: &[Pattern],
        presence: [f64; 4],
        cells: &mut [Cell],
        of_rows: &mut Powers,
    ) {
        let len = self.classes.len();
        let (ids, later_ids) = (&self.ids[..len], &self.ids[LOADS_AHEAD..][..len]);
        let (totals, weights, observed) =
            (&self.totals[..len], &self.weights[..len], &self.observed[..len]);
        let load = |lanes: &[f64; 4]| f64x4::load_array_ref(simd, lanes);
        let own_lane = load(&std::array::from_fn(|lane| f64::from(lane == INFLUENCE)));
        let (presence, mut powers) = (load(&presence), Running::new(simd));
        for (i, &class) in self.classes.iter().enumerate() {
            prefetch(cells.as_ptr().wrapping_add(later_ids[i] as usize));
            let Pattern { shift, scale } = &patterns[class.into() as usize];
            let unit = (own_lane * totals[i] + load(shift)) * load(scale);
            let (row, Cell(sums)) = (unit * weights[i], &mut cells[ids[i] as usize]);
            (load(sums) + (row + presence)).store_array(sums);
            powers.add(row, unit * observed[i]);
        }
        powers.empty_into(of_rows);
    }
}

/// Partial [`Powers`], held in vector registers during a loop.
struct Running<S: Simd>([f64x4<S>; 2]);

impl<S: Simd> Running<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self([f64x4::splat(simd, 0.0); 2])
    }

    /// Adds the squares and the cubes of `whole / each` values that each equal `each`.
    #[inline(always)]
    fn add(&mut self, whole: f64x4<S>, each: f64x4<S>) {
        let squares = whole * each;
        self.0 = [self.0[0] + squares, self.0[1] + squares * each];
    }

    /// Adds these partial sums to `powers`.
    #[inline(always)]
    fn empty_into(self, powers: &mut Powers) {
        for (sums, lanes) in powers.0.iter_mut().zip(self.0) {
            (f64x4::load_array_ref(lanes.simd, sums) + lanes).store_array(sums);
        }
    }
}
