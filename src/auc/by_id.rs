//! The AUC of every group, from one sort of the rows by group id.
//!
//! The kernel ranks the rows by id, and carries each row's score along as its payload. That leaves
//! each group's negatives and positives side by side, ready to be counted. Small groups come many at a
//! time, in a *run* of the ranking. A large group is one of the ranking's *ties*, and is counted where
//! it lies.
//!
//! A [`GroupIndex`](crate::input::group_index::GroupIndex) would be simpler, but it moves only row
//! numbers. Each score would then be fetched from a random place, and sparse ids would have to be
//! hashed.

use super::group::Group;
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::interrupt::pace;
use crate::base::{buffer, parallel};
use crate::input::binary::Binary;
use crate::input::weights::Weights;
use crate::kernel::{
    BLOCK, Bounds, ByClass, Counter, Key, Pairs, Part, Payload, Payloads, Ranking, RowNumber,
    RowNumbers, Rows, Run, ScoreKey, Tie, TiePayloads, Weight, mark_by_class, read_keys, with_key,
};

/// A binary problem, shown to the kernel with each row's group id as its key.
pub(super) struct ById<'a> {
    pub(super) problem: Binary<'a>,
    pub(super) ids: Array<'a>,
}

impl<G: Key> Rows<G> for ById<'_> {
    fn len(&self) -> usize {
        self.ids.len()
    }

    fn bounds(&self) -> Bounds<G> {
        (G::MIN, G::MAX)
    }

    /// Reads the ids with their bits inverted, because a ranking descends and the groups must ascend.
    fn keys(&self, pick: Pick, out: &mut [G]) -> Result<()> {
        read_keys(&self.ids, pick, out)?;
        out.iter_mut().for_each(|key| *key = !*key);
        Ok(())
    }

    fn classes(&self, pick: Pick, out: &mut [u8]) -> Result<()> {
        self.problem.positives.mark(pick, out)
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

/// Reads up to a block of scores from `start` on, as keys that are widened to 64 bits.
fn read_score_keys<K: Key>(scores: &Array, start: usize, out: &mut [ScoreKey]) -> Result<()> {
    let keys = &mut [K::default(); BLOCK][..out.len()];
    read_keys(scores, Pick::From(start), keys)?;
    out.iter_mut().zip(keys).for_each(|(out, key)| *out = ScoreKey((*key).into()));
    Ok(())
}

/// Returns the result of an unweighted group. `key` is its inverted id, and `sizes` are its numbers of
/// negatives and positives. `count` is called only if the group has both classes.
#[inline(always)]
fn counted<G: Key>(
    key: G,
    sizes: [usize; 2],
    count: impl FnOnce() -> Result<Pairs>,
) -> Result<Group> {
    let pairs =
        if sizes.contains(&0) { Pairs::tied(sizes.map(|size| size as u64)) } else { count()? };
    Ok(Group::of_pairs((!key).into(), pairs))
}

/// Returns the result of a weighted group. `key` and `sizes` are as for [`counted`], and the weights
/// are as for [`Group::weighed`]. A group that has one class only has its weights summed.
fn weighed<G: Key, K: Key>(
    key: G,
    (rows, sizes): (&dyn Rows<K>, [usize; 2]),
    (weights, all): (&dyn Payloads<Weight>, &Weights),
) -> Result<Group> {
    let id = (!key).into();
    if !sizes.contains(&0) {
        return Group::weighed(id, rows, (weights, all), 1);
    }
    let total = all.scale().actual(sum(weights, rows.len())?);
    let [negatives, positives] = sizes.map(|size| if size == 0 { 0.0 } else { total });
    Ok(Group { id, auc: f64::NAN, negatives, positives })
}

/// Adds up `len` weights in order.
fn sum(weights: &dyn Payloads<Weight>, len: usize) -> Result<f64> {
    /// The weights are read this many at a time. That is less than a block, because most groups are
    /// tiny and the buffer is zeroed for each.
    const AT_ONCE: usize = 16;
    let (mut total, mut some) = (0.0, [0.0; AT_ONCE]);
    for start in (0..len).step_by(AT_ONCE) {
        let some = &mut some[..AT_ONCE.min(len - start)];
        pace(start, some.len())?;
        weights.read_payloads(start, some)?;
        total = some.iter().fold(total, |sum, weight| sum + weight);
    }
    Ok(total)
}

/// A payload from which its row's score can be had: the score's key itself, or the row's number.
trait Scored: Payload {
    /// Writes the score keys of up to a block of `rows`.
    fn keys<K: Key>(rows: &[Self], scores: &Array, out: &mut [K]) -> Result<()>;
}

impl Scored for ScoreKey {
    fn keys<K: Key>(rows: &[Self], _: &Array, out: &mut [K]) -> Result<()> {
        out.iter_mut().zip(rows).for_each(|(key, score)| *key = K::truncate(score.0));
        Ok(())
    }
}

impl Scored for RowNumber {
    fn keys<K: Key>(rows: &[Self], scores: &Array, out: &mut [K]) -> Result<()> {
        picking(rows, |pick| read_keys(scores, pick, out))
    }
}

/// Calls `read` with a [`Pick`] of up to a block of `rows`.
fn picking<T>(rows: &[RowNumber], read: impl FnOnce(Pick) -> T) -> T {
    let mut picked = [0; BLOCK];
    picked.iter_mut().zip(rows).for_each(|(picked, row)| *picked = row.0);
    read(Pick::At(&picked[..rows.len()]))
}

/// The rows of a group that is a tie of the ranking, with its negatives first and its scores as the
/// keys.
struct LargeGroup<'a, P> {
    problem: &'a Binary<'a>,
    payloads: TiePayloads<'a, P>,
    sizes: [usize; 2],
}

impl<K: Key, P: Scored> Rows<K> for LargeGroup<'_, P> {
    fn len(&self) -> usize {
        self.sizes[0] + self.sizes[1]
    }

    fn bounds(&self) -> Bounds<K> {
        self.problem.domain().bounds()
    }

    fn keys(&self, pick: Pick, out: &mut [K]) -> Result<()> {
        self.payloads.read(pick, out, |rows, out| P::keys(rows, self.problem.scores(), out))
    }

    fn classes(&self, pick: Pick, out: &mut [u8]) -> Result<()> {
        mark_by_class(self.sizes[0], pick, out);
        Ok(())
    }
}

impl Payloads<Weight> for (&LargeGroup<'_, RowNumber>, &Weights<'_>) {
    fn read_payloads(&self, start: usize, out: &mut [Weight]) -> Result<()> {
        self.0.payloads.read(Pick::From(start), out, |rows, out| {
            picking(rows, |pick| self.1.read(pick, out));
            Ok(())
        })
    }
}

/// The buffers that one thread reuses for each part of the ranking.
#[derive(Default)]
struct GroupScratch<K: Key> {
    rows: Vec<usize>,
    keys: Vec<K>,
    weights: Vec<Weight>,
    counter: Counter<K>,
    groups: Vec<Group>,
}

impl ById<'_> {
    /// Returns the groups by ascending id, with one list for each part of the ranking. `G` is the key
    /// type of the ids, and `K` is that of the scores.
    pub(super) fn groups<G: Key, K: Key>(&self, threads: usize) -> Result<Vec<Vec<Group>>> {
        match &self.problem.weights {
            None => self.by_parts::<G, K, _>(self, threads, |part, scratch| match part {
                Part::Run(run) => self.count_run(run, scratch),
                Part::Tie(tie) => {
                    let count = || scratch.counter.count(&self.large_group(tie)?, 1);
                    buffer::push(&mut scratch.groups, counted(tie.key(), tie.sizes(), count)?)
                }
            }),
            // A row cannot carry both its score and its weight, so it fetches them afterwards.
            Some(all) => {
                self.by_parts::<G, K, _>(&RowNumbers, threads, |part, scratch| match part {
                    Part::Run(run) => self.weigh_run(all, run, scratch),
                    Part::Tie(tie) => {
                        let rows = &self.large_group(tie)?;
                        let group =
                            weighed::<G, K>(tie.key(), (rows, rows.sizes), (&(rows, all), all))?;
                        buffer::push(&mut scratch.groups, group)
                    }
                })
            }
        }
    }

    /// Ranks the rows by id, and calls `score` on each part of the ranking. `score` appends that
    /// part's groups to the scratch's `groups`.
    fn by_parts<G: Key, K: Key, P: Payload>(
        &self,
        payloads: &dyn Payloads<P>,
        threads: usize,
        score: impl Fn(Part<G, P>, &mut GroupScratch<K>) -> Result<()> + Sync,
    ) -> Result<Vec<Vec<Group>>> {
        let ranking = Ranking::<G, P>::new(self, payloads, threads)?;
        parallel::map(
            threads,
            ranking.len(),
            |(run, scratch): &mut (Run<G, P>, GroupScratch<K>), position| {
                scratch.groups.clear();
                match ranking.part(position, run)? {
                    // A tie is empty if its id was in the kernel's sample, and the input has changed since.
                    Part::Tie(tie) if tie.sizes() == [0, 0] => {}
                    part => score(part, scratch)?,
                }
                buffer::collect(scratch.groups.iter().copied())
            },
        )
    }

    fn large_group<'a, G: Key, P: Payload>(
        &'a self,
        tie: Tie<'a, G, P>,
    ) -> Result<LargeGroup<'a, P>> {
        Ok(LargeGroup { problem: &self.problem, payloads: tie.listed()?, sizes: tie.sizes() })
    }

    /// Scores each group of a run of unweighted rows, whose payloads are their scores.
    fn count_run<G: Key, K: Key>(
        &self,
        run: &Run<G, ScoreKey>,
        GroupScratch { keys, counter, groups, .. }: &mut GroupScratch<K>,
    ) -> Result<()> {
        let (keys, bounds) = (buffer::scratch(keys, run.len())?, self.problem.domain().bounds());
        for (key, score) in keys.iter_mut().zip(run.payloads(0..run.len())) {
            *key = K::truncate(score.0);
        }
        for (id, [negatives, positives]) in run.ties() {
            let rows = ByClass { keys: [&keys[negatives], &keys[positives]], bounds };
            let count = || counter.count(&rows, 1);
            buffer::push(groups, counted(id, rows.keys.map(<[K]>::len), count)?)?;
        }
        Ok(())
    }

    /// Scores each group of a run of weighted rows, after fetching their scores and weights by row
    /// number.
    fn weigh_run<G: Key, K: Key>(
        &self,
        all: &Weights,
        run: &Run<G, RowNumber>,
        GroupScratch { rows, keys, weights, groups, .. }: &mut GroupScratch<K>,
    ) -> Result<()> {
        let rows = buffer::scratch(rows, run.len())?;
        rows.iter_mut().zip(run.payloads(0..run.len())).for_each(|(row, number)| *row = number.0);
        let (keys, weights) =
            (buffer::scratch(keys, run.len())?, buffer::scratch(weights, run.len())?);
        read_keys(self.problem.scores(), Pick::At(rows), keys)?;
        all.read(Pick::At(rows), weights);
        let bounds = self.problem.domain().bounds();
        for (id, ranks) in run.ties() {
            let rows = ByClass { keys: ranks.clone().map(|ranks| &keys[ranks]), bounds };
            let (sizes, weights) = (rows.keys.map(<[K]>::len), ranks.map(|ranks| &weights[ranks]));
            buffer::push(groups, weighed(id, (&rows, sizes), (&weights, all))?)?;
        }
        Ok(())
    }
}
