//! The covariance of rows that were sampled one by one, and what such a sample is worth.

use std::ops::Range;

use super::influence::Terms;
use super::sampling::{Classes, Estimated, Sampling, Size, effective_size};
use super::spread::{Sample, Strata, Units};
use crate::base::answer::Warning;
use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::vectorized;
use crate::kernel::rows::{BLOCK, for_blocks};

/// Sums over the observed rows of a class. A *share* is a row's, of its class.
#[derive(Clone, Copy)]
struct Moments {
    /// In the measure of [`Units::repeats`].
    rows: f64,
    shares: f64,
    squares: f64,
    cubes: f64,
}

impl Sampling<'_> {
    pub(super) fn of_rows<C: Copy + Into<u32>>(
        &self,
        terms: &[Terms],
        classes: &Classes<C>,
    ) -> Result<(Estimated, Size)> {
        let (moments, mut sides) = (self.moments(classes)?, [[0.0; 2]; 2]);
        for (class, own) in moments.iter().enumerate() {
            let ([squares, cubes], share) = (&mut sides[classes.side(class)], classes.share(class));
            *squares += share.powi(2) * own.squares;
            *cubes += share.powi(3) * own.cubes;
        }
        let size = Size::of_rows(effective_size(sides));
        // With one row that has weight, a class's influences are zero however unsure it is.
        let is_single = |&&Moments { shares, squares, .. }: &&Moments| {
            shares > 0.0 && shares * shares <= squares * (1.0 + f64::EPSILON)
        };
        if let Some(single) = moments.iter().find(is_single) {
            return Ok((Err(Warning::too_few_rows(single.rows / self.one_row())), size));
        }
        let read = |rows: Range<usize>, units: &mut Units| self.read(terms, classes, rows, units);
        let sample = Sample { units: self.rows, estimates: terms.len(), read };
        let strata = match (&self.strata, classes.shares) {
            (Some((strata, _)), _) => sample.strata(strata.count, self.one_row())?,
            (None, []) => Strata::centred(
                buffer::collect(moments.iter().map(|own| own.rows))?,
                self.one_row(),
            ),
            (None, _) => {
                let mut strata = sample.strata(classes.count(), self.one_row())?;
                // A class that weighs nothing has no influence, so it may have a single row.
                let own = strata.sizes.iter_mut().zip(&moments);
                own.filter(|(_, own)| own.shares == 0.0).for_each(|(size, _)| *size = 0.0);
                strata
            }
        };
        let covariance = match strata.lonely() {
            Some(stratum) => Err(self.lonely(stratum)?),
            None => Ok(sample.covariance(&strata)?),
        };
        Ok((covariance, size))
    }

    fn moments<C: Copy + Into<u32>>(&self, classes: &Classes<C>) -> Result<Vec<Moments>> {
        /// Sets of sums that rows take turns with, so that an addition need not wait for the last.
        const TURNS: usize = 4;
        let gains = buffer::collect((0..classes.count()).map(|class| classes.gain(class)))?;
        if self.weigh_alike() {
            return buffer::collect(classes.weights.iter().zip(gains).map(|(&rows, gain)| {
                let (shares, each) = (rows * gain, self.one_row() * gain);
                Moments { rows, shares, squares: shares * each, cubes: shares * each * each }
            }));
        }
        let mut sums = buffer::filled(classes.count(), [[0.0; 4]; TURNS])?;
        let mut weights = buffer::filled(self.rows.min(BLOCK), 0.0)?;
        for_blocks(0..self.rows, |start, len| {
            self.read_weights(start, &mut weights[..len]);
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

    /// A count repeats a unit, and a sampling weight scales its influence.
    fn read<C: Copy + Into<u32>>(
        &self,
        terms: &[Terms],
        classes: &Classes<C>,
        rows: Range<usize>,
        units: &mut Units,
    ) -> Result<()> {
        let (own, weights) = (&classes.of_rows[rows.clone()], &mut units.repeats[..rows.len()]);
        self.read_weights(rows.start, weights);
        units
            .sums
            .iter_mut()
            .zip(terms)
            .for_each(|(sums, terms)| terms.read(rows.start, own, sums));
        if !self.weigh_alike() {
            for sums in &mut units.sums {
                let rows = sums.iter_mut().zip(&*weights);
                vectorized!(_ => rows.for_each(|(sum, weight)| *sum *= weight));
            }
            weights.fill(1.0);
        }
        let out = &mut units.strata[..rows.len()];
        match &self.strata {
            Some((strata, _)) => strata.read(rows.start, out)?,
            None => {
                let rows = out.iter_mut().zip(own);
                vectorized!(_ => rows.for_each(|(out, &class)| *out = class.into().into()));
            }
        }
        Ok(())
    }
}
