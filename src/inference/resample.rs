//! Drawing a class's rows with replacement. The rows were ranked once, so a resample is only a count
//! for each *level*: a score, or a run of scores that need not be told apart.

use rand::Rng;
use rand_distr::{Binomial, Distribution};
pub(super) use rand_xoshiro::Xoshiro256PlusPlus as Generator;

use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::pace;

/// One binomial draw costs about as much as drawing this many rows singly.
const ROWS_PER_BINOMIAL: u64 = 48;

/// The rows of one class, by level.
pub(super) struct Stratum {
    /// The number of rows at each level.
    sizes: Vec<u64>,
    rows: u64,
    /// Each row's level, for drawing rows singly. The list is empty if the levels are so few that one
    /// binomial draw for each is faster.
    level_of: Vec<u32>,
}

impl Stratum {
    /// Prepares to draw from a class that has `sizes` rows at each level.
    pub(super) fn new(sizes: Vec<u64>) -> Result<Self> {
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

    /// Draws as many rows as the class has, with replacement, and writes how many fell at each level.
    pub(super) fn resample(&self, random: &mut Generator, counts: &mut Vec<u64>) -> Result<()> {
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

    /// Draws the rows singly, two from each 64 random bits, by Lemire's multiplication. The few random
    /// values that would favour some rows are rejected.
    fn draw_rows(&self, random: &mut Generator, counts: &mut [u64]) -> Result<()> {
        /// This many random words are drawn between two checks for an interrupt.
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
