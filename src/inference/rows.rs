//! The covariance and the effective size of rows that were sampled one by one.

use std::ops::Range;

use super::covariance::{Strata, UnitReader, Units};
use super::influence::Terms;
use super::row_classes::{Estimand, RowClasses};
use super::sampling::Sampling;
use super::size::{SharePowers, Size, smaller_size};
use super::variance::{ClassPart, Summed, Variance};
use crate::base::answer::Warning;
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::{BLOCK, for_blocks, vectorized};

/// From this size of the smaller class on, Welch's degrees of freedom would narrow a 95% interval by
/// about one part in 10,000. That does not repay summing each class apart.
const MAX_SIZE_FOR_WELCH: f64 = 10_000.0;

/// Sums over the observed rows of one class, where `u` is a row's share of the class's weight.
#[derive(Clone, Copy)]
struct Moments {
    /// The number of rows, on the scale of [`Units::repeats`].
    rows: f64,
    /// `Σu`, which is 1, or 0 if the class has no weight.
    shares: f64,
    /// `Σu²`.
    squares: f64,
    /// `Σu³`.
    cubes: f64,
}

/// Returns the covariance of the estimates in `terms`, with each row as an independent unit.
pub(super) fn sum<C: Copy + Into<u32>>(
    sampling: &Sampling,
    terms: &[Terms],
    classes: &RowClasses<C>,
) -> Result<Summed> {
    let (moments, mut sides) = (moments(sampling, classes)?, [SharePowers::default(); 2]);
    for (class, own) in moments.iter().enumerate() {
        let (side, share) = (&mut sides[classes.side(class)], classes.share(class));
        side.squares += share.powi(2) * own.squares;
        side.cubes += share.powi(3) * own.cubes;
    }
    let summed = |variance| Ok(Summed { variance, rows: sides, units: sides });
    // If one row has all of a class's weight, its influence is zero however uncertain the class is.
    let is_single = |&&Moments { shares, squares, .. }: &&Moments| {
        shares > 0.0 && shares * shares <= squares * (1.0 + f64::EPSILON)
    };
    if let Some(single) = moments.iter().find(is_single).filter(|_| classes.must_all_vary()) {
        return summed(Err(Warning::too_few_rows(single.rows / sampling.one_row())));
    }
    let read =
        |rows: Range<usize>, units: &mut Units| read_units(sampling, terms, classes, rows, units);
    let reader = UnitReader { units: sampling.rows, estimates: terms.len(), read };
    let class_rows = moments.iter().map(|own| own.rows);
    let mut strata = match &sampling.strata {
        Some((strata, _)) => reader.strata(strata.count, sampling.one_row())?,
        None if are_classes_strata(sampling, classes) => {
            Strata::centred(class_rows.collect(), sampling.one_row())
        }
        None => Strata::centred(vec![class_rows.sum()], sampling.one_row()),
    };
    sampling.survey_units.iter().try_for_each(|units| strata.fill_up(units))?;
    if let Some(stratum) = strata.lonely() {
        return summed(Err(sampling.lonely(stratum)?));
    }
    let sizes = buffer::filled(terms.len(), Size::of_rows(smaller_size(sides)))?;
    let needs_parts = classes.estimand == Estimand::AucsToCompare
        && are_classes_strata(sampling, classes)
        && smaller_size(sides) < MAX_SIZE_FOR_WELCH;
    if !needs_parts {
        let covariance = reader.covariance(&strata)?;
        return summed(Ok(Variance { covariance, sizes, by_class: None }));
    }
    let [negatives, positives] = reader.parts(&strata, |part, class| part == class)?;
    let covariance = buffer::collect(negatives.iter().zip(&positives).map(|(a, b)| a + b))?;
    let by_class = [(negatives, sides[0]), (positives, sides[1])]
        .map(|(covariance, side)| ClassPart { covariance, size: side.effective_size() });
    summed(Ok(Variance { covariance, sizes, by_class: Some(by_class) }))
}

/// Tells whether each class counts as sampled on its own, as in DeLong's variance. An AUC does not
/// depend on the sizes of its two classes, so nothing is lost by taking those as fixed. A mean over
/// classes does depend on them.
fn are_classes_strata<C>(sampling: &Sampling, classes: &RowClasses<C>) -> bool {
    sampling.strata.is_none() && matches!(classes.estimand, Estimand::Auc | Estimand::AucsToCompare)
}

/// Returns the [`Moments`] of each class.
fn moments<C: Copy + Into<u32>>(
    sampling: &Sampling,
    classes: &RowClasses<C>,
) -> Result<Vec<Moments>> {
    /// Rows take turns among this many sets of sums, so that an addition need not wait for the last.
    const TURNS: usize = 4;
    let gains = buffer::collect((0..classes.count()).map(|class| classes.gain(class)))?;
    if sampling.weigh_alike() {
        return buffer::collect(classes.weights.iter().zip(gains).map(|(&rows, gain)| {
            let (shares, each) = (rows * gain, sampling.one_row() * gain);
            Moments { rows, shares, squares: shares * each, cubes: shares * each * each }
        }));
    }
    let mut sums = buffer::filled(classes.count(), [[0.0; 4]; TURNS])?;
    let mut weights = buffer::filled(sampling.rows.min(BLOCK), 0.0)?;
    for_blocks(0..sampling.rows, |start, len| {
        sampling.read_weights(start, &mut weights[..len]);
        let rows = classes.of_rows[start..].iter().zip(&weights[..len]).enumerate();
        vectorized!(_ => for (i, (&class, &weight)) in rows {
            let class = class.into() as usize;
            let (sum, share) = (&mut sums[class][i % TURNS], weight * gains[class]);
            let powers = [1.0, share, share * share, share * share * share];
            *sum = std::array::from_fn(|power| sum[power] + powers[power]);
        });
        Ok(())
    })?;
    buffer::collect(sums.iter().map(|turns| {
        let [rows, shares, squares, cubes] =
            std::array::from_fn(|power| turns.iter().map(|sum| sum[power]).sum());
        Moments { rows, shares, squares, cubes }
    }))
}

/// Writes up to a block of `rows` as `units`. A count repeats its row's unit, whereas a sampling
/// weight multiplies its row's influence.
fn read_units<C: Copy + Into<u32>>(
    sampling: &Sampling,
    terms: &[Terms],
    classes: &RowClasses<C>,
    rows: Range<usize>,
    units: &mut Units,
) -> Result<()> {
    let (own, weights) = (&classes.of_rows[rows.clone()], &mut units.repeats[..rows.len()]);
    sampling.read_weights(rows.start, weights);
    units.sums.iter_mut().zip(terms).for_each(|(sums, terms)| terms.read(rows.start, own, sums));
    if !sampling.weigh_alike() {
        for sums in &mut units.sums {
            let rows = sums.iter_mut().zip(&*weights);
            vectorized!(_ => rows.for_each(|(sum, weight)| *sum *= weight));
        }
        weights.fill(1.0);
    }
    let out = &mut units.strata[..rows.len()];
    if !are_classes_strata(sampling, classes) {
        return sampling.read_strata(rows.start, out);
    }
    let rows = out.iter_mut().zip(own);
    vectorized!(_ => rows.for_each(|(out, &class)| *out = class.into().into()));
    Ok(())
}
