//! One AUC per group.
//!
//! The rows are ranked by group id with their scores as payloads. That leaves each group's
//! negatives and positives side by side, ready to be counted.

use crate::base::answer::{Answer, Warning};
use crate::base::array::{Array, Pick};
use crate::base::error::{Argument, Result, ensure};
use crate::base::number::Values;
use crate::base::sums::mean;
use crate::base::{buffer, parallel};
use crate::curve::weighted::WeightedPairs;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::Positives;
use crate::input::options::Options;
use crate::input::scrutiny::checked;
use crate::input::{shape, values};
use crate::kernel::count::Counter;
use crate::kernel::key::{Bounds, Domain, Key, read_keys, with_key};
use crate::kernel::rows::{BLOCK, Rows, Split, row_numbers};
use crate::kernel::tally::Tallier;
use crate::kernel::tally::ranking::{Ranking, Run};

/// The AUC of each group, by ascending id.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Groups {
    /// The distinct ids.
    pub groups: Values,
    /// NaN, with no warning, where a group has one class.
    pub auc: Vec<f64>,
    /// The number of positive rows, or their weight.
    pub positives: Vec<f64>,
    /// The number of negative rows, or their weight.
    pub negatives: Vec<f64>,
}

/// How much each group counts in a mean. With sample weights, a row counts as its weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weighting {
    /// By its rows. This is the usual GAUC.
    #[default]
    Rows,
    /// All alike.
    Uniform,
    /// By its positives.
    Positives,
    /// By its (positive, negative) pairs.
    Pairs,
}

impl Weighting {
    /// The mean of the AUCs that are not NaN, given as the columns of a [`Groups`].
    ///
    /// # Errors
    ///
    /// If the columns differ in length, or a count has overflowed.
    pub fn mean(self, auc: &[f64], positives: &[f64], negatives: &[f64]) -> Result<Answer<f64>> {
        shape::same_lengths([auc, positives, negatives].into_iter().map(<[f64]>::len))?;
        let scored = (0..auc.len()).filter(|&group| !auc[group].is_nan());
        let most = |counts: &[f64]| scored.clone().map(|group| counts[group]).fold(0.0, f64::max);
        let (most_positives, most_negatives) = (most(positives), most(negatives));
        let most = most_positives.max(most_negatives);
        ensure!(
            most.is_finite() || self == Self::Uniform,
            "A group's weights sum to more than float64 holds. Scale the weights down."
        );
        let (mut aucs, mut weights) =
            (buffer::with_capacity(auc.len())?, buffer::with_capacity(auc.len())?);
        for group in scored {
            aucs.push(auc[group]);
            // Relative to the largest, so that neither a product nor the total overflows.
            weights.push(match self {
                Self::Rows => positives[group] / most + negatives[group] / most,
                Self::Uniform => 1.0,
                Self::Positives => positives[group] / most_positives,
                Self::Pairs => {
                    positives[group] / most_positives * (negatives[group] / most_negatives)
                }
            });
        }
        if aucs.is_empty() {
            return Ok(Answer::warned(f64::NAN, Warning::NoScoredGroup));
        }
        mean(aucs, Some(&weights)).map(Answer::sure)
    }
}

impl Groups {
    /// How many groups have no AUC.
    pub fn skipped(&self) -> usize {
        self.auc.iter().filter(|auc| auc.is_nan()).count()
    }

    /// The mean AUC of the other groups: NaN, with a warning, if there are none.
    ///
    /// # Errors
    ///
    /// As [`Weighting::mean`].
    pub fn mean(&self, weighting: Weighting) -> Result<Answer<f64>> {
        weighting.mean(&self.auc, &self.positives, &self.negatives)
    }
}

/// What [`score`](crate::score) gives on the rows of each group. The rows may be in any order.
///
/// ```
/// let (y_true, y_score, users) = ([0, 1, 1, 0, 1], [1, 2, 3, 4, 5], [7, 7, 9, 9, 8]);
/// let groups = rocauc::by_group(&y_true, &y_score, &users, &Default::default())?;
/// assert_eq!((groups.auc[0], groups.auc[2], groups.skipped()), (1.0, 0.0, 1));
/// assert_eq!(groups.mean(rocauc::Weighting::Rows)?.value, 0.5);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// What `score` refuses, and ids that are not finite or not one per row.
pub fn by_group<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    groups: impl Into<Array<'a>>,
    options: &Options<'a>,
) -> Result<Groups> {
    let (inputs, ids) = (Inputs::new(y_true, y_score, options.sample_weight), groups.into());
    checked(|scrutiny| {
        let pair = inputs.open_binary(scrutiny)?;
        let positives = Positives::of(inputs.labels, pair, pair.positive(options.pos_label)?);
        inputs.same_rows_as(ids)?;
        let problem = Binary::check(&inputs, positives, scrutiny)?;
        ensure!(
            ids.columns() == 1,
            "groups must be one column of ids. Combine several into one first."
        );
        values::finite(&ids, Argument::Groups)?;
        let (rows, threads) = (ById { problem, ids }, options.threads.for_work(ids.len()));
        with_key!(Domain::of(ids.dtype()), G => with_key!(problem.domain(), K => rows.groups::<G, K>(threads)))
    })
}

/// Rows whose key is their group's id. The payload is the score's key, or with weights the row's
/// index.
struct ById<'a> {
    problem: Binary<'a>,
    ids: Array<'a>,
}

impl<G: Key> Rows<G> for ById<'_> {
    fn len(&self) -> usize {
        self.ids.len()
    }

    fn bounds(&self) -> Bounds<G> {
        (G::MIN, G::MAX)
    }

    /// Complemented, since a ranking descends.
    fn keys(&self, pick: Pick, out: &mut [G]) -> Result<()> {
        read_keys(&self.ids, pick, out)?;
        out.iter_mut().for_each(|key| *key = !*key);
        Ok(())
    }

    fn classes(&self, start: usize, out: &mut [u8]) -> Result<()> {
        self.problem.positives.mark(start, out)
    }

    fn payloads(&self, start: usize, out: &mut [u64]) -> Result<()> {
        if self.problem.weights.is_some() {
            return row_numbers(start, out);
        }
        with_key!(self.problem.domain(), K => {
            let keys = &mut [K::default(); BLOCK][..out.len()];
            read_keys(self.problem.scores(), Pick::From(start), keys)?;
            out.iter_mut().zip(keys).for_each(|(out, key)| *out = *key as u64);
        });
        Ok(())
    }

    fn sources(&self) -> [Option<Array<'_>>; 3] {
        let [scores, labels, _] = Rows::<G>::sources(&self.problem);
        [scores, labels, Some(self.ids)]
    }
}

#[derive(Default)]
struct Scratch<G, K> {
    run: Run<G>,
    rows: Vec<usize>,
    keys: Vec<K>,
    weights: Vec<f64>,
    counter: Counter<K>,
    tallier: Tallier<K>,
    groups: Vec<(i64, [f64; 3])>,
}

impl ById<'_> {
    fn groups<G: Key, K: Key>(&self, threads: usize) -> Result<Groups> {
        let ranking = Ranking::<G>::new(self, true, threads)?;
        let runs =
            parallel::map(threads, ranking.len(), |scratch: &mut Scratch<G, K>, position| {
                ranking.load(position, &mut scratch.run)?;
                self.groups_in_run(scratch)
            })?;
        let count = runs.iter().map(Vec::len).sum();
        let (mut ids, mut auc) = (buffer::with_capacity(count)?, buffer::with_capacity(count)?);
        let (mut negatives, mut positives) =
            (buffer::with_capacity(count)?, buffer::with_capacity(count)?);
        for run in runs {
            ids.extend(run.iter().map(|&(id, _)| id));
            for (field, column) in
                [&mut auc, &mut negatives, &mut positives].into_iter().enumerate()
            {
                column.extend(run.iter().map(|(_, fields)| fields[field]));
            }
        }
        Ok(Groups { groups: Domain::of(self.ids.dtype()).values(ids), auc, negatives, positives })
    }

    /// Each group's id, with its AUC, negatives and positives.
    fn groups_in_run<G: Key, K: Key>(
        &self,
        scratch: &mut Scratch<G, K>,
    ) -> Result<Vec<(i64, [f64; 3])>> {
        let Scratch { run, rows, keys, weights, counter, tallier, groups } = scratch;
        let keys = buffer::scratch(keys, run.len())?;
        let weights = match self.problem.weights {
            None => {
                keys.iter_mut()
                    .zip(run.payloads(0..run.len()))
                    .for_each(|(key, payload)| *key = K::truncate(payload as i64));
                &[][..]
            }
            Some(all) => {
                let (rows, weights) =
                    (buffer::scratch(rows, keys.len())?, buffer::scratch(weights, keys.len())?);
                rows.iter_mut()
                    .zip(run.payloads(0..run.len()))
                    .for_each(|(row, payload)| *row = payload as usize);
                read_keys(self.problem.scores(), Pick::At(rows), keys)?;
                all.read(Pick::At(rows), weights);
                bytemuck::cast_slice(weights)
            }
        };
        let (bounds, scale) = (self.problem.domain().bounds(), self.problem.weight_scale());
        groups.clear();
        for (id, [negatives, positives]) in run.ties() {
            let mut rows = Split {
                keys: [&keys[negatives.clone()], &keys[positives.clone()]],
                payloads: [&[]; 2],
                bounds,
            };
            let fields = if weights.is_empty() {
                let has_both = negatives.len() * positives.len() > 0;
                let auc = if has_both { counter.count_split(&rows, 1)?.auc() } else { f64::NAN };
                [auc, negatives.len() as i64 as f64, positives.len() as i64 as f64]
            } else {
                rows.payloads = [&weights[negatives], &weights[positives]];
                if rows.keys.iter().any(|keys| keys.is_empty()) {
                    let total = |weights: &[u64]| {
                        scale.actual(
                            weights.iter().fold(0.0, |sum, &bits| sum + f64::from_bits(bits)),
                        )
                    };
                    [f64::NAN, total(rows.payloads[0]), total(rows.payloads[1])]
                } else {
                    let WeightedPairs { auc, negatives, positives } = WeightedPairs::of_rows(
                        tallier,
                        &rows,
                        self.problem.has_negative_weight(),
                        1,
                    )?;
                    [auc, scale.actual(negatives), scale.actual(positives)]
                }
            };
            buffer::push(groups, ((!id).into(), fields))?;
        }
        buffer::collect(groups.iter().copied())
    }
}
