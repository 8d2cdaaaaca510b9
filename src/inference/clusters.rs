//! The covariance of rows that were sampled in clusters, and what such a sample is worth.

use std::ops::Range;

use super::cluster_sums::ClusterSums;
use super::influence::Terms;
use super::sampling::{Classes, Estimated, Moments, Sampling, Size, effective_size};
use super::spread::{Sample, Units};
use crate::base::answer::Warning;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::sums::pairwise;
use crate::input::compound::DenseIds;
use crate::kernel::cpu::vectorized;
use crate::kernel::rows::{BLOCK, for_blocks};

impl Sampling<'_> {
    /// With the size, and the degrees of freedom. `rows` is the size if the rows were independent.
    pub(super) fn of_clusters<C: Copy + Into<u32>>(
        &self,
        clusters: &DenseIds,
        terms: &[Terms],
        classes: &Classes<C>,
        moments: &Moments,
        rows: f64,
    ) -> Result<(Estimated, Size, f64)> {
        // A cluster's sums: its share of each side, the rows that it was seen in, and then its `Z`.
        const SEEN: usize = 2;
        const TERMS: usize = 3;
        let block_len = self.rows.min(BLOCK);
        let (mut sums, mut block) =
            ClusterSums::new(clusters.count, TERMS + terms.len(), block_len)?;
        let gain = |class: usize| {
            classes.shares.get(class).unwrap_or(&1.0) / moments[class][1].max(f64::MIN_POSITIVE)
        };
        let gains = buffer::collect((0..classes.count()).map(gain))?;
        let (second_side, one_row) = (u32::from(classes.shares.is_empty()), self.one_row());
        let mut strata = buffer::filled(self.strata.as_ref().map_or(0, |_| clusters.count), 0)?;
        // The least and the greatest cluster of each class, and the variance if rows were independent.
        let (mut ranges, mut of_rows) =
            (buffer::filled(classes.count(), (i64::MAX, i64::MIN))?, 0.0);
        let mut floats = buffer::filled(2 * block_len, 0.0)?;
        for_blocks(0..self.rows, |start, len| {
            let (weights, squares) = floats[..2 * len].split_at_mut(len);
            let (own, ids) = (&classes.of_rows[start..][..len], &mut block.ids[..len]);
            self.read_weights(start, weights);
            clusters.read(start, ids)?;
            if ranges.iter().any(|range| range.0 >= range.1) {
                for i in (0..len).filter(|&i| weights[i] > 0.0) {
                    let range = &mut ranges[classes.of(start + i)];
                    *range = (range.0.min(ids[i]), range.1.max(ids[i]));
                }
            }
            if self.strata.is_some() {
                (start..).zip(&*ids).for_each(|(row, &id)| strata[id as usize] = self.stratum(row));
            }
            let [first, second, seen, of_terms @ ..] = &mut block.columns[..] else {
                unreachable!()
            };
            let (first, second, seen) = (&mut first[..len], &mut second[..len], &mut seen[..len]);
            first
                .iter_mut()
                .zip(own)
                .for_each(|(gain, &class)| *gain = gains[class.into() as usize]);
            let are_counts = self.are_counts;
            vectorized!(_ => for i in 0..len {
                let share = first[i] * weights[i];
                second[i] = share * f64::from((own[i].into() & second_side) as i32);
                first[i] = share - second[i];
                seen[i] = if are_counts { weights[i] } else { 1.0 };
            });
            for (column, terms) in of_terms.iter_mut().zip(terms) {
                let column = &mut column[..len];
                terms.read(start, own, column);
                vectorized!(_ => for i in 0..len {
                    let repeats = if are_counts { one_row } else { weights[i] };
                    squares[i] = weights[i] * column[i] * column[i] * repeats;
                    column[i] *= weights[i];
                });
            }
            of_rows += vectorized!(_ => pairwise(squares));
            sums.add(&block, len);
            Ok(())
        })?;

        let read = |range: Range<usize>, units: &mut Units| {
            for (i, cluster) in range.enumerate() {
                units.repeats[i] = f64::from(sums.get(cluster, SEEN) > 0.0);
                units.strata[i] = strata.get(cluster).copied().unwrap_or(0);
                for (column, of_terms) in (TERMS..).zip(&mut units.sums) {
                    of_terms[i] = sums.get(cluster, column);
                }
            }
        };
        let sample = Sample { units: clusters.count, estimates: terms.len(), read };
        let strata =
            sample.strata(self.strata.as_ref().map_or(1, |(strata, _)| strata.count), 1.0)?;
        let covariance = match strata.lonely() {
            Some(stratum) => Err(self.lonely(stratum)),
            None if ranges.iter().any(|range| range.0 == range.1) => Err(Warning::OneCluster),
            None => Ok(sample.covariance(&strata)?),
        };
        let size_of = |side: usize| {
            let shares = (0..clusters.count).map(|cluster| sums.get(cluster, side));
            effective_size(
                shares.fold([0.0; 2], |[two, three], x| [two + x * x, three + x * x * x]),
            )
        };
        // An average has only the first side, and `min` passes over the other's NaN.
        let whole = size_of(0).min(size_of(1));
        // Rows of a cluster that are unalike are each a chance to see a rare case. The more that
        // clustering has raised the variance, the more alike they are. That is itself an estimate, and
        // trusting it fully gave a coverage of 86%, so it counts for half, in a geometric mean.
        let variance =
            covariance.as_ref().map_or(f64::NAN, |covariance| covariance[covariance.len() - 1]);
        let unalike = if of_rows > 0.0 { rows * (of_rows / variance).min(1.0) } else { 0.0 };
        let size = Size {
            for_variance: whole.min(1.0 + strata.freedom()),
            for_rare_cases: (whole * unalike.max(whole)).sqrt(),
        };
        Ok((covariance, size, (size.for_variance - 1.0).max(1.0)))
    }
}
