//! Groups as the *domains* of one survey, which has clusters or strata.
//!
//! A domain's variance is that of the whole design, with the other rows at weight 0. A cluster may have
//! rows in several domains, as a case has for several readers, so the variance of a mean over the
//! domains is summed by cluster too.

use super::estimator;
use super::group_means::{Mean, MeanSpread};
use super::influence::Terms;
use super::row_classes::{Estimand, RowClasses};
use super::sampling::Sampling;
use crate::base::buffer;
use crate::base::error::{Error, Result, ensure};
use crate::base::interrupt::{collect_paced, pace};
use crate::kernel::rows::{BLOCK, for_blocks};

/// The design of all the rows, from which each group's design takes the sizes of its strata.
pub(super) struct Survey<'a> {
    sampling: Sampling<'a>,
    /// For each row, how many independent units its stratum has: clusters, or else rows.
    stratum_units: Vec<f64>,
}

/// Each row's class and its term in the AUC of its own group. The variance of a mean over groups is
/// summed from these.
pub(super) struct Standings {
    /// For each row, twice its group's position, plus 1 if the row is positive.
    classes: Vec<u32>,
    /// For each row, `V - A`: the share of its group's other class that it is ranked rightly against,
    /// less the group's AUC.
    deviations: Vec<f64>,
}

impl Standings {
    /// Makes room for `rows` rows, which lie in `groups` groups.
    pub(super) fn new(rows: usize, groups: usize) -> Result<Self> {
        ensure!(groups <= i32::MAX as usize, "A survey takes at most 2^31 groups.");
        Ok(Self { classes: buffer::filled(rows, 0)?, deviations: buffer::filled(rows, 0.0)? })
    }

    /// Records the `rows` of one group. `marks` are the classes of all rows of the survey. `deviations`
    /// has one for each of `rows`, or is empty if the group has no AUC.
    pub(super) fn record(
        &mut self,
        group: usize,
        rows: &[usize],
        marks: &[u8],
        deviations: &[f64],
    ) -> Result<()> {
        for (at, &row) in rows.iter().enumerate() {
            pace(row, 1)?;
            self.classes[row] = 2 * group as u32 + u32::from(marks[row]);
            self.deviations[row] = deviations.get(at).copied().unwrap_or(0.0);
        }
        Ok(())
    }
}

impl<'a> Survey<'a> {
    /// Counts the units that were observed in each stratum.
    pub(super) fn new(sampling: Sampling<'a>) -> Result<Self> {
        let clusters = sampling.clusters.as_ref().map(|clusters| &clusters.ids);
        let mut units = buffer::filled(sampling.stratum_count(), 0.0)?;
        let mut is_counted = buffer::filled(clusters.map_or(0, |ids| ids.count), false)?;
        let mut strata = buffer::filled(sampling.rows, 0)?;
        let (mut ids, mut weights) = ([0; BLOCK], [0.0; BLOCK]);
        for_blocks(0..sampling.rows, |start, len| {
            sampling.read_strata(start, &mut strata[start..][..len])?;
            sampling.read_weights(start, &mut weights[..len]);
            clusters.iter().try_for_each(|clusters| clusters.read(start, &mut ids[..len]))?;
            for ((&stratum, &id), weight) in strata[start..][..len].iter().zip(&ids).zip(weights) {
                let observed = if sampling.are_counts { weight / sampling.one_row() } else { 1.0 };
                units[stratum as usize] += match is_counted.get_mut(id as usize) {
                    Some(is_counted) => {
                        f64::from(observed > 0.0 && !std::mem::replace(is_counted, true))
                    }
                    None => observed,
                };
            }
            Ok(())
        })?;
        let stratum_units = collect_paced(strata.len(), |row| units[strata[row] as usize])?;
        Ok(Self { sampling, stratum_units })
    }

    /// Sets [`Sampling::survey_units`] in the design of one group, whose `rows` in the survey are
    /// given.
    pub(super) fn enclose(&self, domain: &mut Sampling, rows: &[usize]) -> Result<()> {
        let (mut units, mut strata) = (buffer::filled(domain.stratum_count(), 0.0)?, [0; BLOCK]);
        for_blocks(0..rows.len(), |start, len| {
            domain.read_strata(start, &mut strata[..len])?;
            for (&stratum, &row) in strata[..len].iter().zip(&rows[start..]) {
                units[stratum as usize] = self.stratum_units[row];
            }
            Ok(())
        })?;
        domain.survey_units = Some(units);
        Ok(())
    }

    /// Returns, for each of the `means`, the joint part of its variance: the part that is due to the
    /// groups for which `has_variance` is true, with the covariances among them.
    pub(super) fn joint_spreads<'m>(
        &self,
        standings: &Standings,
        has_variance: &[bool],
        means: impl Iterator<Item = Result<Mean<'m>>>,
    ) -> Result<Vec<MeanSpread>> {
        let Standings { classes: of_rows, deviations } = standings;
        let (mut weights, mut block) = (buffer::filled(2 * has_variance.len(), 0.0)?, [0.0; BLOCK]);
        for_blocks(0..of_rows.len(), |start, len| {
            self.sampling.read_weights(start, &mut block[..len]);
            let rows = of_rows[start..].iter().zip(&block[..len]);
            rows.for_each(|(&class, weight)| weights[class as usize] += weight);
            Ok(())
        })?;
        buffer::try_collect::<_, Error>(means.map(|mean| {
            let mut parts = mean?.shares;
            parts.retain(|&(group, _)| has_variance[group]);
            let total: f64 = parts.iter().map(|&(_, share)| share).sum();
            if total == 0.0 {
                return Ok(MeanSpread::default());
            }
            let mut shares = buffer::filled(weights.len(), 0.0)?;
            parts.iter().for_each(|&(group, share)| shares[2 * group..][..2].fill(share / total));
            let estimand = Estimand::MeanOverGroups;
            let classes = RowClasses { estimand, of_rows, shares: &shares, weights: &weights };
            let influences = collect_paced(of_rows.len(), |row| {
                classes.share(classes.of(row)) * classes.gain(classes.of(row)) * deviations[row]
            })?;
            let variance =
                estimator::variance(&self.sampling, &[Terms::plain(&influences)], &classes)?.value;
            Ok(MeanSpread::of_part(total, variance.covariance[0], variance.sizes[0]))
        }))
    }
}
