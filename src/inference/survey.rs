//! Groups as the *domains* of one survey, which has clusters or strata.
//!
//! A domain's variance is that of the whole design, with the other rows at weight 0. A cluster may have
//! rows in several domains, as a case has for several readers, so the variance of a mean over the
//! domains is summed by cluster too.

use super::estimator;
use super::group_means::{Mean, MeanSpread};
use super::influence::{Influences, Terms};
use super::row_classes::{Estimand, RowClasses};
use super::sampling::Sampling;
use crate::base::buffer;
use crate::base::error::{Error, Result, ensure};
use crate::base::interrupt::{collect_paced, pace};
use crate::kernel::{BLOCK, for_blocks};

/// The design of all the rows, from which each group's design takes the sizes of its strata.
pub(super) struct Survey<'a> {
    sampling: Sampling<'a>,
    /// For each row, how many independent units its stratum has: clusters, or else rows.
    stratum_units: Vec<f64>,
}

/// Where the rows of one group stand in its AUC.
#[derive(Default)]
pub(super) struct GroupStandings {
    /// Each row's *deviation*: the share of the other class that it is ranked rightly against, less
    /// the group's AUC without the row's unit. The list is empty if the group has no AUC.
    deviations: Vec<f64>,
    /// If a class lies in a single unit, this is that class: 0 for negatives or 1 for positives.
    lone_side: Option<usize>,
}

impl GroupStandings {
    /// Takes the standings from the `influences` on the AUC of a group, whose design is `domain`.
    ///
    /// A unit draws its group's AUC toward itself, and a jackknife undoes that. Without it, the 95%
    /// interval of a mean over repeated folds, with two positives in each, covered 85% of the time.
    pub(super) fn new(domain: &Sampling, influences: &Influences, marks: &[bool]) -> Result<Self> {
        /// From this leverage on, a unit has its whole class, up to rounding.
        const WHOLE: f64 = 1.0 - 1e-12;
        let (terms, mut lone_side) = (influences.terms(), None);
        let mut deviations = leverages(domain, |row| marks[row].into())?;
        for (row, (each, &mark)) in deviations.iter_mut().zip(marks).enumerate() {
            pace(row, 1)?;
            let (leverage, side) = (*each, usize::from(mark));
            *each = if leverage < WHOLE {
                terms.of(row, side) * influences.weights[side] / (1.0 - leverage)
            } else {
                lone_side = lone_side.max(Some(side));
                0.0
            };
        }
        Ok(Self { deviations, lone_side })
    }
}

/// The [`GroupStandings`] of all groups, in the order of the survey's rows.
pub(super) struct Standings {
    /// Twice each row's group, plus 1 if the row is positive.
    classes: Vec<u32>,
    deviations: Vec<f64>,
    lone_sides: Vec<Option<usize>>,
}

impl Standings {
    /// Makes room for `rows` rows, which lie in `groups` groups.
    pub(super) fn new(rows: usize, groups: usize) -> Result<Self> {
        ensure!(groups <= i32::MAX as usize, "A survey takes at most 2^31 groups.");
        let (classes, deviations) = (buffer::filled(rows, 0)?, buffer::filled(rows, 0.0)?);
        Ok(Self { classes, deviations, lone_sides: buffer::with_capacity(groups)? })
    }

    /// Records the next group, which has these `rows`. `marks` are the classes of all the survey's rows.
    pub(super) fn push(&mut self, rows: &[usize], marks: &[u8], own: GroupStandings) -> Result<()> {
        for (at, &row) in rows.iter().enumerate() {
            pace(row, 1)?;
            self.classes[row] = 2 * self.lone_sides.len() as u32 + u32::from(marks[row]);
            self.deviations[row] = own.deviations.get(at).copied().unwrap_or(0.0);
        }
        self.lone_sides.push(own.lone_side);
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

    /// Returns the spread of each of the `means`, with the covariances among its groups.
    pub(super) fn spreads<'m>(
        &self,
        standings: Standings,
        means: impl Iterator<Item = Result<Mean<'m>>>,
    ) -> Result<Vec<MeanSpread>> {
        let Standings { classes: of_rows, mut deviations, lone_sides } = standings;
        let (mut weights, mut block) = (buffer::filled(2 * lone_sides.len(), 0.0)?, [0.0; BLOCK]);
        let leverages = leverages(&self.sampling, |row| of_rows[row] as usize & 1)?;
        for_blocks(0..of_rows.len(), |start, len| {
            self.sampling.read_weights(start, &mut block[..len]);
            for (row, weight) in (start..).zip(&block[..len]) {
                weights[of_rows[row] as usize] += weight;
                // The deviation was enlarged for its unit's leverage within the group. The estimator's
                // n / (n - 1) allows for the leverage among all rows again, so that part is taken out.
                deviations[row] *= 1.0 - leverages[row].min(1.0);
            }
            Ok(())
        })?;
        buffer::try_collect::<_, Error>(means.map(|mean| {
            let mean = mean?;
            if mean.shares.is_empty() {
                return Ok(MeanSpread::default());
            }
            let mut shares = buffer::filled(weights.len(), 0.0)?;
            let mut offsets = buffer::filled(weights.len(), 0.0)?;
            for &(group, share) in &mean.shares {
                // A row also moves the mean by changing its group's share, in proportion to how far the
                // group's AUC is from the mean. A class that lies in one unit has no deviations to show
                // its error, so it takes that whole distance instead.
                let by_side = lone_sides[group].map_or(mean.elasticities(group), |lone| {
                    [0, 1].map(|side| f64::from(side == lone))
                });
                shares[2 * group..][..2].fill(share);
                offsets[2 * group..][..2]
                    .copy_from_slice(&by_side.map(|part| part * mean.distance(group)));
            }
            let (estimand, of_rows) = (Estimand::MeanOverGroups, &of_rows[..]);
            let classes = RowClasses { estimand, of_rows, shares: &shares, weights: &weights };
            let influences = collect_paced(of_rows.len(), |row| {
                let class = classes.of(row);
                classes.share(class) * classes.gain(class) * (deviations[row] + offsets[class])
            })?;
            let variance =
                estimator::variance(&self.sampling, &[Terms::plain(&influences)], &classes)?.value;
            Ok(MeanSpread::of_part(1.0, variance.covariance[0], variance.sizes[0]))
        }))
    }
}

/// Returns each row's *leverage*: the share of its class's weight that its independent unit has. `side`
/// gives 0 for a negative row and 1 for a positive one.
fn leverages(sampling: &Sampling, side: impl Fn(usize) -> usize) -> Result<Vec<f64>> {
    let clusters = sampling.clusters.as_ref().map(|clusters| &clusters.ids);
    let mut weights = buffer::filled(sampling.rows, 0.0)?;
    let mut ids = buffer::filled(clusters.map_or(0, |_| sampling.rows), 0)?;
    let mut by_cluster = buffer::filled(clusters.map_or(0, |ids| ids.count), [0.0; 2])?;
    let mut totals = [f64::MIN_POSITIVE; 2];
    for_blocks(0..sampling.rows, |start, len| {
        sampling.read_weights(start, &mut weights[start..][..len]);
        clusters.iter().try_for_each(|clusters| clusters.read(start, &mut ids[start..][..len]))?;
        for row in start..start + len {
            totals[side(row)] += weights[row];
            if let Some(&id) = ids.get(row) {
                by_cluster[id as usize][side(row)] += weights[row];
            }
        }
        Ok(())
    })?;
    collect_paced(sampling.rows, |row| {
        let of_unit = match ids.get(row) {
            Some(&id) => by_cluster[id as usize][side(row)],
            None if sampling.are_counts => sampling.one_row(),
            None => weights[row],
        };
        of_unit / totals[side(row)]
    })
}
