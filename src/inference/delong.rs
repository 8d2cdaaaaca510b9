//! DeLong's variance of an AUC, from placements.
//!
//! A positive's placement is the share of negatives that it beats, and a negative's the share of
//! positives that beat it, with ties as half. Either class's placements average to the AUC, and
//! their spread gives its variance.

use crate::base::answer::{Answer, Warning};
use crate::base::array::Pick;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::{collect_paced, pace};
use crate::curve::area::counted_pairs;
use crate::curve::roc::Roc;
use crate::input::binary::Binary;
use crate::kernel::count::pairs::Pairs;
use crate::kernel::cpu::prefetch;
use crate::kernel::key::{Key, with_key};
use crate::kernel::payload::{RowNumber, RowNumbers};
use crate::kernel::rows::{BLOCK, for_blocks};
use crate::kernel::tally::RunningTotals;
use crate::kernel::tally::ranking::{Part, Ranking, Run};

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
    let mut differences = collect_paced(models[0].scores().len(), |_| 0.0)?;
    let mut pairs = [Pairs::default(); 2];
    for ((model, sign), pairs) in models.into_iter().zip([1.0, -1.0]).zip(&mut pairs) {
        *pairs = with_key!(model.domain(), K => add_placements::<K>(model, sign, &mut differences, threads))?;
    }
    let lead = (pairs[0].half_wins as i128 - pairs[1].half_wins as i128) as f64;
    let sizes = [pairs[0].negatives as f64, pairs[0].positives as f64];
    let mut spread = Spread::new(sizes, sizes.map(|size| lead / size));
    let mut classes = [0; BLOCK];
    for_blocks(0..differences.len(), |start, len| {
        models[0].positives.mark(Pick::From(start), &mut classes[..len])?;
        for (&class, &difference) in classes.iter().zip(&differences[start..][..len]) {
            spread.add(0, difference, f64::from(1 - class));
            spread.add(1, difference, f64::from(class));
        }
        Ok(())
    })?;
    Ok((pairs, spread.variance()))
}

/// Adds `sign` times each row's placement to `totals`. A positive's lacks twice the number of
/// negatives, which is not known until the end and cancels between two models.
fn add_placements<K: Key>(
    model: &Binary,
    sign: f64,
    totals: &mut [f64],
    threads: usize,
) -> Result<Pairs> {
    let (mut running, mut pairs) = (RunningTotals::<K>::default(), Pairs::default());
    let mut by_origin = Vec::new();
    Ranking::new(model, &RowNumbers, threads)?.for_each(threads, &mut Run::default(), |part| {
        let steps = running.after(&part)?;
        pairs = counted_pairs(steps.fp, steps.tp).below(pairs);
        let of = |step, class: usize| sign * placements(steps.tp, steps.fp, step, 0.0)[class];
        match part {
            Part::Run(run) => {
                let by_origin = buffer::scratch(&mut by_origin, run.len())?;
                for (step, origin) in run.steps() {
                    by_origin[origin as usize] = of(step, run.is_positive(origin).into());
                }
                add_to_rows(totals, run.unsorted_payloads(), |i| by_origin[i]);
                Ok(())
            }
            Part::Tie(tie) => (0..2).try_for_each(|class| {
                tie.for_payloads(class, |rows| add_to_rows(totals, rows, |_| of(0, class)))
            }),
        }
    })?;
    Ok(pairs)
}

/// Adds `amount(i)` to the total of `rows[i]`.
#[inline(never)]
fn add_to_rows(totals: &mut [f64], rows: &[RowNumber], amount: impl Fn(usize) -> f64) {
    /// About as many loads as can wait for memory at once.
    const AHEAD: usize = 24;
    for (i, row) in rows.iter().enumerate() {
        prefetch(totals.as_ptr().wrapping_add(rows.get(i + AHEAD).unwrap_or(row).0));
        totals[row.0] += amount(i);
    }
}
