//! The calibration table, which compares the mean score with the observed rate of positives, bin by bin.

use super::TOLERANCE;
use super::roc::Roc;
use crate::base::buffer;
use crate::base::error::{Result, ensure};
use crate::base::interrupt::pace;
use crate::input::options::count_within;

/// The most bins that [`Roc::calibration`] takes.
pub const MAX_BINS: usize = 1_000_000;
/// The normal quantile of a two-sided 95% interval.
const Z_95: f64 = 1.959_963_984_540_054;

/// How [`Roc::calibration`] cuts the scores into bins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binning {
    /// Bins of about equal count, for scores on any scale.
    #[default]
    Quantile,
    /// Bins of equal width from 0 to 1. Each holds its upper edge, and the first holds 0 too.
    Uniform,
}

/// One bin of a calibration table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// A quantile bin's lowest score, or a uniform bin's lower edge.
    pub low: f64,
    /// A quantile bin's highest score, or a uniform bin's upper edge.
    pub high: f64,
    /// The number of rows, or their weight.
    pub count: f64,
    /// The mean score.
    pub mean_score: f64,
    /// The share of rows that are positive.
    pub positive_rate: f64,
    /// The low end of Wilson's 95% interval for that share. NaN for weighted data.
    pub rate_low: f64,
    /// The high end of that interval. NaN for weighted data.
    pub rate_high: f64,
}

impl Roc {
    /// Cuts the scores into bins and returns the calibration table, by ascending score. A tie is never
    /// split and an empty bin is left out, so there may be fewer than `bins`.
    ///
    /// # Errors
    ///
    /// If `bins` is 0 or above [`MAX_BINS`], or uniform bins meet a score outside [0, 1].
    pub fn calibration(&self, bins: usize, binning: Binning) -> Result<Vec<CalibrationBin>> {
        count_within("bins", bins, 1..=MAX_BINS)?;
        let last = self.len() - 1;
        let (lowest, highest) = (self.threshold(last), self.threshold(1));
        ensure!(
            binning == Binning::Quantile || (lowest.to_f64() >= 0.0 && highest.to_f64() <= 1.0),
            "Uniform bins need scores from 0 to 1, and these run from {lowest} to {highest}. Quantile bins take any scores."
        );
        let mut table = Vec::new();
        // Each bin holds the table's rows after `above`, up to and including `lowest_row`. The table
        // is by descending score, so the bins are taken from its end.
        let mut lowest_row = last;
        for bin in 0..bins {
            let (low, high) = (bin as f64 / bins as f64, (bin + 1) as f64 / bins as f64);
            let above = match binning {
                _ if bin + 1 == bins => 0,
                Binning::Quantile => {
                    self.row_nearest(self.flagged(last) / bins as f64 * (bins - bin - 1) as f64)
                }
                Binning::Uniform => self.rows_while(|row| self.threshold(row).to_f64() > high) - 1,
            };
            if above < lowest_row && self.flagged(above) < self.flagged(lowest_row) {
                let filled = self.bin(above, lowest_row)?;
                buffer::push(
                    &mut table,
                    if binning == Binning::Uniform {
                        CalibrationBin { low, high, ..filled }
                    } else {
                        filled
                    },
                )?;
                lowest_row = above;
            }
        }
        Ok(table)
    }

    /// The stored weight of all samples that are flagged at `row` of the table.
    fn flagged(&self, row: usize) -> f64 {
        self.points.tp[row] + self.points.fp[row]
    }

    /// Finds the row of the table whose flagged weight is nearest to `weight`. If two are equally near,
    /// it returns the earlier.
    fn row_nearest(&self, weight: f64) -> usize {
        let under = self.rows_while(|row| self.flagged(row) <= weight) - 1;
        let over = (under + 1).min(self.len() - 1);
        let (excess, shortfall) = (self.flagged(over) - weight, weight - self.flagged(under));
        if excess < shortfall - TOLERANCE * weight { over } else { under }
    }

    /// Summarizes the table's rows `above + 1..=lowest_row` as one bin, whose edges are its lowest and
    /// highest scores.
    fn bin(&self, above: usize, lowest_row: usize) -> Result<CalibrationBin> {
        let between = |counts: &[f64]| counts[lowest_row] - counts[above];
        let positives = between(&self.points.tp);
        let count = positives + between(&self.points.fp);
        let score = |row| self.threshold(row).to_f64();
        let share = |row| (self.flagged(row) - self.flagged(row - 1)) / count;
        let terms =
            (above + 1..=lowest_row).map(|row| pace(row, 1).map(|()| share(row) * score(row)));
        let mean_score = terms.sum::<Result<f64>>()?;
        let (low, high, positive_rate) = (score(lowest_row), score(above + 1), positives / count);
        let (rate_low, rate_high) = if self.is_weighted() {
            (f64::NAN, f64::NAN)
        } else {
            wilson(positive_rate, count, Z_95)
        };
        let (count, mean_score) = (self.unscaled(count), mean_score.max(low).min(high));
        Ok(CalibrationBin { low, high, count, mean_score, positive_rate, rate_low, rate_high })
    }
}

/// Returns the ends of Wilson's score interval for a proportion `rate` out of `count` trials, at the
/// normal quantile `z`.
pub(crate) fn wilson(rate: f64, count: f64, z: f64) -> (f64, f64) {
    let pull = z * z / count;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let reach = (pull * rate * (1.0 - rate) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    (if rate == 0.0 { 0.0 } else { centre - reach }, if rate == 1.0 { 1.0 } else { centre + reach })
}
