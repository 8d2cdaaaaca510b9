//! DeLong's variance of an AUC, from placements.
//!
//! A positive's placement is the share of negatives that it beats, and a negative's the share of
//! positives that beat it, with ties as half. Either class's placements average to the AUC, and
//! their spread gives its variance.

use crate::base::answer::{Answer, Warning};
use crate::base::array::Pick;
use crate::base::error::Result;
use crate::base::interrupt::{collect_paced, pace};
use crate::curve::roc::Roc;
use crate::input::binary::Binary;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::key::with_key;
use crate::kernel::payload::RowNumbers;
use crate::kernel::place::place;
use crate::kernel::place::totals::{Total, Totals};
use crate::kernel::rows::{BLOCK, for_blocks};

/// The placements of a negative and of a positive with the score at `step`, in half pairs, which
/// keeps them whole. `tp` and `fp` hold the totals before each step, and after the last.
#[inline(always)]
fn placements(tp: &[f64], fp: &[f64], step: usize, negatives: f64) -> [f64; 2] {
    [tp[step] + tp[step + 1], 2.0 * negatives - fp[step] - fp[step + 1]]
}

/// Squared deviations of placements from their mean, by class.
pub(super) struct Spread {
    sizes: [f64; 2],
    means: [f64; 2],
    squares: [f64; 2],
}

impl Spread {
    fn new(sizes: [f64; 2], means: [f64; 2]) -> Self {
        Self { sizes, means, squares: [0.0; 2] }
    }

    #[inline(always)]
    fn add(&mut self, class: usize, placement: f64, rows: f64) {
        self.squares[class] += rows * (placement - self.means[class]).powi(2);
    }

    fn variance(&self) -> Answer<f64> {
        if self.sizes.contains(&1.0) {
            return Answer::warned(f64::NAN, Warning::OneRowClass);
        }
        let of_mean = |class: usize| {
            let (size, halves) = (self.sizes[class], 2.0 * self.sizes[1 - class]);
            self.squares[class] / (halves * halves) / (size - 1.0) / size
        };
        Answer::sure(of_mean(0) + of_mean(1))
    }
}

/// The variance of the AUC of an unweighted curve.
pub(super) fn variance(roc: &Roc) -> Result<Answer<f64>> {
    let points = &roc.points;
    let (tp, fp) = (&points.tp[..], &points.fp[..]);
    let sizes = [points.negatives(), points.positives()];
    let mut spread =
        Spread::new(sizes, [sizes[1], sizes[0]].map(|rivals| 2.0 * rivals * roc.auc()));
    for step in 0..points.len() - 1 {
        pace(step, 1)?;
        let [negative, positive] = placements(tp, fp, step, points.negatives());
        spread.add(0, negative, fp[step + 1] - fp[step]);
        spread.add(1, positive, tp[step + 1] - tp[step]);
    }
    Ok(spread.variance())
}

/// Two models' pair counts on the same rows, and the variance of the difference of their AUCs.
pub(super) fn paired(models: [&Binary; 2], threads: usize) -> Result<([Pairs; 2], Answer<f64>)> {
    let differences = collect_paced(models[0].scores().len(), |_| Total::default())?;
    let mut pairs = [Pairs::default(); 2];
    for ((model, sign), pairs) in models.into_iter().zip([1.0, -1.0]).zip(&mut pairs) {
        let totals = Totals::new(&differences, [-sign, sign]);
        *pairs =
            with_key!(model.domain(), K => place::<K, _>(model, &RowNumbers, totals, threads))?;
    }
    let lead = (pairs[0].half_wins as i128 - pairs[1].half_wins as i128) as f64;
    let sizes = [pairs[0].negatives as f64, pairs[0].positives as f64];
    let mut spread = Spread::new(sizes, sizes.map(|size| lead / size));
    let mut classes = [0; BLOCK];
    for_blocks(0..differences.len(), |start, len| {
        models[0].positives.mark(Pick::From(start), &mut classes[..len])?;
        for (&class, difference) in classes.iter().zip(&differences[start..][..len]) {
            spread.add(0, difference.get(), f64::from(1 - class));
            spread.add(1, difference.get(), f64::from(class));
        }
        Ok(())
    })?;
    Ok((pairs, spread.variance()))
}
