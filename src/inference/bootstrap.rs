//! Bootstrap intervals: of the AUC, and of any reading of the curve.

use rand::rngs::SysRng;
use rand::{Rng, SeedableRng, TryRng};

use super::bounds::Interval;
use super::quantiles;
use super::resample::{Generator, Stratum};
use super::reweight::reweighted;
use super::study::{Method, Study};
use crate::base::answer::{Answer, Warning};
use crate::base::buffer;
use crate::base::error::{Error, Result, ensure};
use crate::base::interrupt::{in_stretches, pace};
use crate::base::parallel;
use crate::base::scale::WeightScale;
use crate::base::sums::pairwise;
use crate::curve::points::Points;
use crate::curve::roc::{Roc, Source};
use crate::input::options::{count_within, tail_of_level};
use crate::kernel::Pairs;

/// The most resamples that a bootstrap takes.
pub const MAX_RESAMPLES: usize = 10_000_000;

/// A task of the AUC's bootstrap takes this many resamples. The number is fixed, so that each task's
/// random numbers do not depend on the thread count.
const RESAMPLES_PER_TASK: usize = 8;
/// A float holds every whole number up to this one, so counts that sum to no more are exact.
const MAX_ROWS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

impl Study<'_> {
    /// Returns the bootstrap interval of a reading. `estimate` is the reading of `roc`, and `values`
    /// are the readings of its resamples, which this sorts.
    pub(crate) fn summarize(
        &self,
        roc: &Roc,
        estimate: f64,
        values: &mut [f64],
    ) -> Result<Answer<Interval>> {
        let (level, method, tail) = (self.level, self.method, tail_of_level(self.level)?);
        let undefined = Interval {
            estimate,
            low: f64::NAN,
            high: f64::NAN,
            std_error: f64::NAN,
            level,
            method,
        };
        if roc.positives().min(roc.negatives()) <= 1.0 {
            return Ok(Answer::warned(undefined, Warning::OneRowClass));
        }
        if values.iter().any(|value| value.is_nan()) {
            return Ok(Answer::warned(undefined, Warning::UndefinedResamples));
        }
        values.sort_unstable_by(f64::total_cmp);
        // Quantiles are interpolated linearly, as NumPy and R do by default. A value may be infinite, if
        // the reading is a threshold.
        let quantile = |share: f64| {
            let position = share * (values.len() - 1) as f64;
            let (below, above) =
                (values[position.floor() as usize], values[position.ceil() as usize]);
            if below == above || below.is_infinite() {
                below
            } else {
                below + (above - below) * position.fract()
            }
        };
        let mean = pairwise(values) / values.len() as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        // No value is NaN, so only infinite ones can make the squares so.
        let std_error = if squares.is_nan() {
            f64::INFINITY
        } else {
            (squares / (values.len() - 1) as f64).sqrt()
        };
        let (low, high) = if method == Method::Robust && !estimate.is_nan() {
            // This is Efron's bias correction, which adds twice `bias` to each normal quantile. Here it is
            // applied only to the bound that it moves outward.
            let below = values.partition_point(|&value| value < estimate)
                + values.partition_point(|&value| value <= estimate);
            let bias = -quantiles::normal(below as f64 / (2 * values.len()) as f64);
            let z = quantiles::normal(tail);
            let [low, high] = [z - 2.0 * bias.min(0.0), -z - 2.0 * bias.max(0.0)]
                .map(|value| quantile(quantiles::normal_tail(value)));
            (low.min(estimate), high.max(estimate))
        } else {
            (quantile(tail), quantile(1.0 - tail))
        };
        let warnings = Vec::from_iter((low == high).then_some(Warning::ZeroVariance));
        Ok(Answer { value: Interval { low, high, std_error, ..undefined }, warnings })
    }
}

/// The resamples of one curve.
pub(crate) struct Resamples {
    /// The negatives and the positives to draw from. It is `None` for the robust method, which
    /// reweights the rows and draws none.
    classes: Option<[Stratum; 2]>,
    /// The seed from which each task's own seed is derived.
    first_seed: u64,
}

impl Resamples {
    /// Checks the study, and counts the rows of each class by level. Each distinct score is a level.
    /// If only the AUC will be read, as `is_for_auc` says, neighbouring scores that belong to the same
    /// single class need not be told apart, and share a level.
    pub(crate) fn new(roc: &Roc, study: &Study, is_for_auc: bool) -> Result<Self> {
        study.check_method(&[Method::Robust, Method::Bootstrap])?;
        study.check_no_hypothesis()?;
        count_within("resamples", study.resamples, 2..=MAX_RESAMPLES)?;
        study.check_for_curve(roc.is_weighted())?;
        let (points, mut sizes, mut last_classes) =
            (&roc.points, [Vec::new(), Vec::new()], [true; 2]);
        let mut are_whole = roc.positives() + roc.negatives() <= MAX_ROWS;
        for row in 1..points.len() {
            pace(row, 1)?;
            let step = [&points.fp, &points.tp].map(|counts| counts[row] - counts[row - 1]);
            let classes = step.map(|rows| rows > 0.0);
            for (sizes, rows) in sizes.iter_mut().zip(step) {
                are_whole &= rows as i64 as f64 == rows;
                match sizes.last_mut() {
                    Some(size) if is_for_auc && classes == last_classes && classes != [true; 2] => {
                        *size += rows as u64
                    }
                    _ => buffer::push(sizes, if are_whole { rows as u64 } else { 0 })?,
                }
            }
            ensure!(
                are_whole,
                "A bootstrap needs counts that are whole numbers, and sum to at most 2^53."
            );
            last_classes = classes;
        }
        let seed = study.seed.map_or_else(|| SysRng.try_next_u64(), Ok);
        let seed =
            seed.map_err(|error| Error::Invalid(format!("No random seed could be had: {error}")))?;
        let [negatives, positives] = sizes;
        let classes = match study.method {
            Method::Robust => None,
            _ => Some([Stratum::new(negatives)?, Stratum::new(positives)?]),
        };
        Ok(Self { classes, first_seed: Generator::seed_from_u64(seed).next_u64() })
    }

    /// Returns the random number generator of one task.
    fn generator(&self, task: usize) -> Generator {
        Generator::seed_from_u64(self.first_seed ^ task as u64)
    }

    /// Draws one resample, and writes how many negatives and positives it has at each level.
    fn draw(&self, random: &mut Generator, counts: &mut [Vec<u64>; 2]) -> Result<()> {
        self.classes
            .iter()
            .flatten()
            .zip(counts)
            .try_for_each(|(class, counts)| class.resample(random, counts))
    }

    /// Returns resample number `index` of `roc`, which must be the curve that was given to
    /// [`new`](Self::new). `counts` is scratch space.
    pub(crate) fn curve(&self, roc: &Roc, index: usize, counts: &mut [Vec<u64>; 2]) -> Result<Roc> {
        if self.classes.is_none() {
            return reweighted(roc, &mut self.generator(index));
        }
        self.draw(&mut self.generator(index), counts)?;
        let len = roc.len();
        let (mut keys, mut tp, mut fp) =
            (buffer::filled(len, 0)?, buffer::filled(len, 0.0)?, buffer::filled(len, 0.0)?);
        let (mut next, mut totals) = (1, [0_u64; 2]);
        in_stretches(0..len - 1, |levels| {
            // A point is written for each level, and kept if any row was drawn there.
            let (keys, tp, fp, (mut row, mut sums)) =
                (&mut keys[..len], &mut tp[..len], &mut fp[..len], (next, totals));
            let drawn = counts[0][levels.clone()].iter().zip(&counts[1][levels.clone()]);
            for ((negatives, positives), &key) in drawn.zip(&roc.points.keys[1 + levels.start..]) {
                sums = [sums[0] + negatives, sums[1] + positives];
                (keys[row], fp[row], tp[row]) = (key, sums[0] as i64 as f64, sums[1] as i64 as f64);
                row += usize::from(negatives | positives != 0);
            }
            (next, totals) = (row, sums);
            Ok(())
        })?;
        keys.truncate(next);
        tp.truncate(next);
        fp.truncate(next);
        Roc::of_points(
            Points { keys, tp, fp },
            roc.domain,
            roc.float_width,
            WeightScale::Unweighted,
        )
        .map(|roc| roc.into_resample(Source::Drawn))
    }
}

impl Roc {
    /// Returns an interval for any `reading` of the curve, which is called on each resample. The
    /// robust method's resamples are weighted curves, and the percentile method draws rows within each
    /// class. The bounds are NaN, with a warning, if the reading is NaN on any resample or a class has
    /// one row.
    ///
    /// ```
    /// let roc = rocauc::Roc::new(&[0, 0, 0, 1, 1, 1], &[1, 2, 5, 3, 4, 6], &Default::default())?;
    /// let sensitivity = roc.bootstrap(|roc| roc.tpr_at(0.1), &Default::default())?.value;
    /// assert!(sensitivity.low < 1.0 / 3.0 && sensitivity.high > 0.8);
    /// # Ok::<(), rocauc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any error of the `reading`, and those of [`interval`](Self::interval).
    pub fn bootstrap(
        &self,
        reading: impl Fn(&Self) -> Result<f64> + Sync,
        study: &Study,
    ) -> Result<Answer<Interval>> {
        let resamples = Resamples::new(self, study, false)?;
        let threads = study.bootstrap_threads.for_work(study.resamples.saturating_mul(self.len()));
        let read = |counts: &mut _, index| reading(&resamples.curve(self, index, counts)?);
        study.summarize(self, reading(self)?, &mut parallel::map(threads, study.resamples, read)?)
    }

    /// Returns the percentile interval of the AUC. It counts each resample's pairs without building a
    /// curve.
    pub(super) fn bootstrap_auc(&self, study: &Study) -> Result<Answer<Interval>> {
        let (resamples, count) = (Resamples::new(self, study, true)?, study.resamples);
        let threads = study.bootstrap_threads.for_work(count.saturating_mul(self.len()));
        let shares = parallel::map(
            threads,
            count.div_ceil(RESAMPLES_PER_TASK),
            |counts: &mut [Vec<u64>; 2], task| {
                let (mut random, mut aucs) =
                    (resamples.generator(task), [f64::NAN; RESAMPLES_PER_TASK]);
                for auc in aucs.iter_mut().take(count - task * RESAMPLES_PER_TASK) {
                    resamples.draw(&mut random, counts)?;
                    *auc = pairs(&counts[0], &counts[1]).auc();
                }
                Ok(aucs)
            },
        )?;
        study.summarize(self, self.auc(), &mut shares.into_flattened()[..count])
    }
}

/// Counts the pairs that the positives win, given how many rows of each class lie at each level. The
/// levels descend by score, and within a level the classes tie.
fn pairs(negatives: &[u64], positives: &[u64]) -> Pairs {
    let mut pairs = Pairs::default();
    for (&negatives, &positives) in negatives.iter().zip(positives) {
        pairs.half_wins += u128::from(negatives) * u128::from(2 * pairs.positives + positives);
        pairs.negatives += negatives;
        pairs.positives += positives;
    }
    pairs
}
