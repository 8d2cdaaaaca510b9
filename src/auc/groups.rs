//! One AUC per group.
//!
//! The rows are ranked by group id with their scores as payloads. That leaves each group's
//! negatives and positives side by side, ready to be counted.

use crate::base::answer::{Answer, Warning};
use crate::base::array::{Array, Pick};
use crate::base::error::{Result, ensure};
use crate::base::number::Values;
use crate::base::sums::mean;
use crate::base::{buffer, parallel};
use crate::curve::weighted::WeightedPairs;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::labels::Positives;
use crate::input::options::Options;
use crate::input::scrutiny::checked;
use crate::input::weights::Weights;
use crate::input::{shape, values};
use crate::kernel::count::Counter;
use crate::kernel::key::{Bounds, Domain, Key, read_keys, with_key};
use crate::kernel::payload::{Payload, Payloads, RowNumber, RowNumbers, ScoreKey, Weight};
use crate::kernel::rows::{BLOCK, Rows, Split};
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
        values::group_ids(&ids)?;
        let (rows, threads) = (ById { problem, ids }, options.threads.for_work(ids.len()));
        with_key!(Domain::of(ids.dtype()), G => with_key!(problem.domain(), K => rows.groups::<G, K>(threads)))
    })
}

/// Rows whose key is their group's id.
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

    fn sources(&self) -> [Option<Array<'_>>; 3] {
        let [scores, labels, _] = Rows::<G>::sources(&self.problem);
        [scores, labels, Some(self.ids)]
    }
}

impl Payloads<ScoreKey> for ById<'_> {
    fn read_payloads(&self, start: usize, out: &mut [ScoreKey]) -> Result<()> {
        with_key!(self.problem.domain(), K => read_score_keys::<K>(self.problem.scores(), start, out))
    }
}

fn read_score_keys<K: Key>(scores: &Array, start: usize, out: &mut [ScoreKey]) -> Result<()> {
    let keys = &mut [K::default(); BLOCK][..out.len()];
    read_keys(scores, Pick::From(start), keys)?;
    out.iter_mut().zip(keys).for_each(|(out, key)| *out = ScoreKey((*key).into()));
    Ok(())
}

/// One row of a [`Groups`].
#[derive(Clone, Copy)]
struct Group {
    id: i64,
    auc: f64,
    negatives: f64,
    positives: f64,
}

#[derive(Default)]
struct Scratch<K> {
    rows: Vec<usize>,
    keys: Vec<K>,
    weights: Vec<Weight>,
    counter: Counter<K>,
    tallier: Tallier<K, Weight>,
    groups: Vec<Group>,
}

impl ById<'_> {
    fn groups<G: Key, K: Key>(&self, threads: usize) -> Result<Groups> {
        match &self.problem.weights {
            None => self.by_runs(self, threads, Self::count_groups::<G, K>),
            // A row cannot carry both its score and its weight, so it fetches them afterwards.
            Some(weights) => self.by_runs(&RowNumbers, threads, |rows, run, scratch| {
                rows.weigh_groups::<G, K>(weights, run, scratch)
            }),
        }
    }

    /// Ranks the rows by id. `score_run` appends the groups of one run to its scratch.
    fn by_runs<G: Key, K: Key, P: Payload>(
        &self,
        payloads: &dyn Payloads<P>,
        threads: usize,
        score_run: impl Fn(&Self, &Run<G, P>, &mut Scratch<K>) -> Result<()> + Sync,
    ) -> Result<Groups> {
        let ranking = Ranking::<G, P>::new(self, payloads, threads)?;
        let of_run = |(run, scratch): &mut (Run<G, P>, Scratch<K>), position| {
            ranking.load(position, run)?;
            scratch.groups.clear();
            score_run(self, run, scratch)?;
            buffer::collect(scratch.groups.iter().copied())
        };
        let runs = parallel::map(threads, ranking.len(), of_run)?;
        let count = runs.iter().map(Vec::len).sum();
        let (mut ids, mut auc) = (buffer::with_capacity(count)?, buffer::with_capacity(count)?);
        let (mut negatives, mut positives) =
            (buffer::with_capacity(count)?, buffer::with_capacity(count)?);
        for run in runs {
            ids.extend(run.iter().map(|group| group.id));
            auc.extend(run.iter().map(|group| group.auc));
            negatives.extend(run.iter().map(|group| group.negatives));
            positives.extend(run.iter().map(|group| group.positives));
        }
        Ok(Groups { groups: Domain::of(self.ids.dtype()).values(ids), auc, negatives, positives })
    }

    fn count_groups<G: Key, K: Key>(
        &self,
        run: &Run<G, ScoreKey>,
        Scratch { keys, counter, groups, .. }: &mut Scratch<K>,
    ) -> Result<()> {
        let (keys, bounds) = (buffer::scratch(keys, run.len())?, self.problem.domain().bounds());
        for (key, score) in keys.iter_mut().zip(run.payloads(0..run.len())) {
            *key = K::truncate(score.0);
        }
        for (id, [negatives, positives]) in run.ties() {
            let rows = Split { keys: [&keys[negatives], &keys[positives]], bounds };
            // Through `i64`, which converts faster.
            let [negatives, positives] = rows.keys.map(|keys| keys.len() as i64 as f64);
            let has_both = rows.keys.iter().all(|keys| !keys.is_empty());
            let auc = if has_both { counter.count_split(&rows, 1)?.auc() } else { f64::NAN };
            buffer::push(groups, Group { id: (!id).into(), auc, negatives, positives })?;
        }
        Ok(())
    }

    fn weigh_groups<G: Key, K: Key>(
        &self,
        all_weights: &Weights,
        run: &Run<G, RowNumber>,
        Scratch { rows, keys, weights, tallier, groups, .. }: &mut Scratch<K>,
    ) -> Result<()> {
        let rows = buffer::scratch(rows, run.len())?;
        rows.iter_mut().zip(run.payloads(0..run.len())).for_each(|(row, number)| *row = number.0);
        let (keys, weights) =
            (buffer::scratch(keys, run.len())?, buffer::scratch(weights, run.len())?);
        read_keys(self.problem.scores(), Pick::At(rows), keys)?;
        all_weights.read(Pick::At(rows), weights);
        let (bounds, scale) = (self.problem.domain().bounds(), all_weights.scale());
        for (id, [negatives, positives]) in run.ties() {
            let rows = Split { keys: [&keys[negatives.clone()], &keys[positives.clone()]], bounds };
            let weights = [&weights[negatives], &weights[positives]];
            let pairs = if weights.iter().any(|weights| weights.is_empty()) {
                let [negatives, positives] =
                    weights.map(|weights| weights.iter().fold(0.0, |sum, weight| sum + weight));
                WeightedPairs { auc: f64::NAN, negatives, positives }
            } else {
                WeightedPairs::of_rows(tallier, &rows, &weights, all_weights.has_negative, 1)?
            };
            let [negatives, positives] =
                [pairs.negatives, pairs.positives].map(|total| scale.actual(total));
            buffer::push(groups, Group { id: (!id).into(), auc: pairs.auc, negatives, positives })?;
        }
        Ok(())
    }
}
