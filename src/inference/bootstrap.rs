//! A stratified bootstrap of the AUC. The rows were ranked once, so a resample only draws counts.

use rand::rngs::SysRng;
use rand::{Rng, SeedableRng, TryRng};
use rand_distr::{Binomial, Distribution};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::pace;
use crate::base::parallel::{self, Threads};
use crate::base::sums::pairwise;
use crate::curve::points::Points;
use crate::kernel::count::pairs::Pairs;

/// One binomial draw costs about as much as drawing this many rows singly.
const ROWS_PER_BINOMIAL: u64 = 48;
/// Fixed, so that each task's random numbers do not depend on the thread count.
const RESAMPLES_PER_TASK: usize = 8;

/// The AUCs of the resamples, ascending.
pub(super) struct Replicates(Vec<f64>);

impl Replicates {
    pub(super) fn draw(
        points: &Points,
        resamples: usize,
        seed: Option<u64>,
        threads: Threads,
    ) -> Result<Self> {
        let seed = seed.map_or_else(|| SysRng.try_next_u64(), Ok);
        let seed =
            seed.map_err(|error| Error::Invalid(format!("No random seed could be had: {error}")))?;
        let [negatives, positives] = strata(points)?;
        let threads = threads.for_work(resamples.saturating_mul(negatives.sizes.len()));
        let tasks = resamples.div_ceil(RESAMPLES_PER_TASK);
        let first_seed = Generator::seed_from_u64(seed).next_u64();
        let shares = parallel::map(threads, tasks, |counts: &mut [Vec<u64>; 2], task| {
            let mut random = Generator::seed_from_u64(first_seed ^ task as u64);
            let mut aucs = [f64::NAN; RESAMPLES_PER_TASK];
            for auc in aucs.iter_mut().take(resamples - task * RESAMPLES_PER_TASK) {
                negatives.resample(&mut random, &mut counts[0])?;
                positives.resample(&mut random, &mut counts[1])?;
                *auc = pairs(&counts[0], &counts[1]).auc();
            }
            Ok(aucs)
        })?;
        let mut aucs = shares.into_flattened();
        aucs.truncate(resamples);
        aucs.sort_unstable_by(f64::total_cmp);
        Ok(Self(aucs))
    }

    /// Interpolated between neighbours, as NumPy and R do by default.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        let position = share * (self.0.len() - 1) as f64;
        let (below, above) = (self.0[position.floor() as usize], self.0[position.ceil() as usize]);
        below + (above - below) * position.fract()
    }

    pub(super) fn std_deviation(&self) -> f64 {
        let mean = pairwise(&self.0) / self.0.len() as f64;
        (self.0.iter().map(|auc| (auc - mean).powi(2)).sum::<f64>() / (self.0.len() - 1) as f64)
            .sqrt()
    }
}

/// The pairs, given how many rows of each class lie at each level. A *level* is a run of scores
/// that the AUC cannot tell apart. Levels descend, and within one the classes tie.
fn pairs(negatives: &[u64], positives: &[u64]) -> Pairs {
    let mut pairs = Pairs::default();
    for (&negatives, &positives) in negatives.iter().zip(positives) {
        pairs.half_wins += u128::from(negatives) * u128::from(2 * pairs.positives + positives);
        pairs.negatives += negatives;
        pairs.positives += positives;
    }
    pairs
}

/// The rows of one class, by level.
struct Stratum {
    sizes: Vec<u64>,
    rows: u64,
    /// Each row's level. Empty if the levels are so few that whole counts are drawn.
    level_of: Vec<u32>,
}

/// Neighbouring scores that belong to one class alone are the same to the AUC, and share a level.
fn strata(points: &Points) -> Result<[Stratum; 2]> {
    let mut sizes = [Vec::new(), Vec::new()];
    let mut last_classes = [true; 2];
    for row in 1..points.len() {
        pace(row, 1)?;
        let step = [&points.fp, &points.tp].map(|counts| (counts[row] - counts[row - 1]) as u64);
        let classes = step.map(|rows| rows > 0);
        for (sizes, rows) in sizes.iter_mut().zip(step) {
            match sizes.last_mut() {
                Some(size) if classes == last_classes && classes != [true; 2] => *size += rows,
                _ => buffer::push(sizes, rows)?,
            }
        }
        last_classes = classes;
    }
    let [negatives, positives] = sizes.map(Stratum::new);
    Ok([negatives?, positives?])
}

impl Stratum {
    fn new(sizes: Vec<u64>) -> Result<Self> {
        let rows: u64 = sizes.iter().sum();
        let filled = sizes.iter().filter(|&&size| size > 0).count() as u64;
        let mut level_of = Vec::new();
        if rows < ROWS_PER_BINOMIAL * filled && rows.max(sizes.len() as u64) <= u32::MAX.into() {
            level_of = buffer::with_capacity(rows as usize)?;
            for (&size, level) in sizes.iter().zip(0_u32..) {
                pace(level as usize, 1)?;
                level_of.extend(std::iter::repeat_n(level, size as usize));
            }
        }
        Ok(Self { sizes, rows, level_of })
    }

    /// Draws `rows` rows with replacement, and counts them by level.
    fn resample(&self, random: &mut Generator, counts: &mut Vec<u64>) -> Result<()> {
        counts.clear();
        let counts = buffer::scratch(counts, self.sizes.len())?;
        if !self.level_of.is_empty() {
            return self.draw_rows(random, counts);
        }
        let (mut to_draw, mut to_draw_from) = (self.rows, self.rows);
        for (level, (count, &size)) in
            counts.iter_mut().zip(&self.sizes).enumerate().filter(|(_, (_, size))| **size > 0)
        {
            pace(level, 1)?;
            let binomial = Binomial::new(to_draw, size as f64 / to_draw_from as f64);
            *count = binomial.map_or(to_draw, |binomial| binomial.sample(random));
            to_draw -= *count;
            to_draw_from -= size;
        }
        Ok(())
    }

    /// Two rows from each random word, by Lemire's multiplication. The few words that would
    /// favour some rows are thrown away.
    fn draw_rows(&self, random: &mut Generator, counts: &mut [u64]) -> Result<()> {
        /// Words drawn between two chances to be interrupted.
        const STRETCH: usize = 1 << 14;
        let (level_of, mut generator) = (&self.level_of[..], random.clone());
        let biased_below = ((1 << 32) % self.rows) as u32;
        let mut count = |word: u32, generator: &mut Generator| {
            let mut product = u64::from(word) * self.rows;
            while (product as u32) < biased_below {
                product = u64::from(generator.next_u32()) * self.rows;
            }
            counts[level_of[(product >> 32) as usize] as usize] += 1;
        };
        for start in (0..level_of.len() / 2).step_by(STRETCH) {
            pace(start, STRETCH)?;
            for _ in 0..STRETCH.min(level_of.len() / 2 - start) {
                let word = generator.next_u64();
                count(word as u32, &mut generator);
                count((word >> 32) as u32, &mut generator);
            }
        }
        if level_of.len() % 2 == 1 {
            count(generator.next_u32(), &mut generator);
        }
        *random = generator;
        Ok(())
    }
}
