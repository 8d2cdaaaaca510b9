//! One tally of all of an accumulator's rows: the distinct scores in descending order, with the
//! cumulative weight of each class.

use std::cmp::Ordering;

use super::any_store::{AnyStore, with_store};
use super::interleave::Interleaver;
use super::store::Store;
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::pace;
use crate::base::number::Number;
use crate::base::scale::WeightScale;
use crate::curve::area::counted_pairs;
use crate::curve::points::{Keep, Points};
use crate::kernel::{Domain, Key, NoPayloads, Pairs, Rows, Tallier, TallySteps, count};

/// Gives the tally of all `stores`, and the domain of its keys. If no domain holds all the scores, the
/// domain is `None` and the keys mean nothing, but the cumulative weights are still right.
pub(super) fn tally(stores: &[AnyStore], scale: WeightScale) -> Result<(Points, Option<Domain>)> {
    let mut tallies = Vec::new();
    for store in stores {
        let points = with_store!(store, store => store.points(scale))?;
        tallies.extend((points.len() > 1).then_some((points, store.domain())));
    }
    if tallies.len() > 1 {
        return merge(&tallies);
    }
    let (points, domain) =
        tallies.pop().map_or_else(|| Ok((Points::with_capacity(0)?, Domain::F64)), Ok)?;
    Ok((points, Some(domain)))
}

impl<K: Key> Store<K> {
    /// Gives the whole tally of this store.
    fn points(&self, scale: WeightScale) -> Result<Points> {
        let mut points = Points::with_capacity(self.entries())?;
        self.tally(scale, |steps| points.append(steps))?;
        Ok(points.trimmed())
    }

    /// Counts the pairs that the positives win and tie, in a store whose rows had no weights.
    pub(super) fn pairs(&self) -> Result<Pairs> {
        if self.pooled().len() == 0 {
            return count(&self.singles(), 1);
        }
        let mut pairs = Pairs::default();
        self.tally(WeightScale::Unweighted, |steps| {
            pairs = counted_pairs(steps.fp, steps.tp).below(pairs);
            Ok(())
        })?;
        Ok(pairs)
    }

    /// Passes the tally of the singles and the pooled entries together to `visit`, a stretch at a time.
    fn tally(
        &self,
        scale: WeightScale,
        mut visit: impl FnMut(TallySteps<K>) -> Result<()>,
    ) -> Result<()> {
        let (singles, pooled) = (self.singles(), self.pooled());
        if singles.len() == 0 {
            return Tallier::default().tally(&pooled, &self.weights(), 1, visit);
        }
        if pooled.len() == 0 && scale.one_row() == 1.0 {
            return Tallier::default().tally(&singles, &NoPayloads, 1, visit);
        }
        let mut both =
            Interleaver::new(Points::of_rows(&pooled, &self.weights(), Keep::All, 1)?, scale)?;
        Tallier::default().tally(&singles, &NoPayloads, 1, |steps| both.add(steps, &mut visit))?;
        both.finish(visit)
    }
}

/// Merges the tallies of stores of different types, and gives the result as [`tally`] does. Their keys
/// do not compare, as those of an [`Interleaver`] must, so this compares the exact numbers behind them.
fn merge(tallies: &[(Points, Domain)]) -> Result<(Points, Option<Domain>)> {
    let holds_all = |target: &Domain| {
        let holds = |(points, domain): &(Points, Domain)| {
            domain == target
                || points.keys[1..].iter().all(|&key| target.key(domain.number(key)).is_some())
        };
        tallies.iter().all(holds)
    };
    let target = [tallies[0].1, Domain::F64, Domain::I64, Domain::U64].into_iter().find(holds_all);

    let mut merged = Points::with_capacity(tallies.iter().map(|(points, _)| points.len()).sum())?;
    // The last row taken from each tally.
    let mut taken = buffer::filled(tallies.len(), 0)?;
    let next = |(points, domain): &(Points, Domain), row: usize| {
        Some(domain.number(*points.keys.get(row + 1)?))
    };
    while let Some(score) = tallies
        .iter()
        .zip(&taken)
        .filter_map(|(tally, &row)| next(tally, row))
        .max_by(Number::order)
    {
        pace(merged.len(), 1)?;
        let (mut tp, mut fp) = (0.0, 0.0);
        for (tally, row) in tallies.iter().zip(&mut taken) {
            *row += usize::from(
                next(tally, *row).is_some_and(|next| next.order(&score) == Ordering::Equal),
            );
            (tp, fp) = (tp + tally.0.tp[*row], fp + tally.0.fp[*row]);
        }
        merged.keys.push(target.and_then(|target| target.key(score)).unwrap_or_default());
        merged.tp.push(tp);
        merged.fp.push(fp);
    }
    Ok((merged, target))
}
