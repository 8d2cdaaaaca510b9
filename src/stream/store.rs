//! The rows of one score type, in two forms.
//!
//! A *single* is a bare key that stands for one unweighted row. A *pooled* entry is a key with a
//! weight. Neither list needs any order, so adding rows is an append. Now and then a sample shows
//! whether enough keys repeat to be worth pooling: through a table if they are few, or by a sort.

use std::collections::HashSet;

use super::side::{Ledger, Side};
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Domain, Key};
use crate::kernel::rows::Split;
use crate::kernel::tally::ranking::{Ranking, Run};
use crate::kernel::tally::{Steps, Tallier};

/// Below this many bytes, pooling is not worth looking into.
const MIN_REVIEWED: usize = 1 << 19;
/// Pooling before the state is stored must shrink it to this share.
const MAX_STORED_SHARE: f64 = 0.67;
/// Pooling as rows come is done again and again, so it must save much more.
const MAX_POOLED_SHARE: f64 = 0.25;

#[derive(Debug)]
pub(super) struct Store<K> {
    pub(super) domain: Domain,
    /// Negatives, then positives.
    pub(super) sides: [Side<K>; 2],
    /// The size in bytes at which to consider pooling again.
    review_at: usize,
}

impl<K: Key> Store<K> {
    const POOLED_BYTES: usize = size_of::<K>() + size_of::<f64>();

    pub(super) fn new(domain: Domain) -> Self {
        Self { domain, sides: Default::default(), review_at: MIN_REVIEWED }
    }

    pub(super) fn entries(&self) -> usize {
        self.sides.iter().map(|side| side.singles.len() + side.pooled.len()).sum()
    }

    pub(super) fn memory(&self) -> usize {
        self.sides.iter().map(Side::memory).sum()
    }

    /// `unit` is a single's weight, here and below.
    pub(super) fn total_weight(&self, unit: f64) -> f64 {
        self.sides
            .iter()
            .map(|side| side.singles.len() as f64 * unit + side.weights.iter().sum::<f64>())
            .sum()
    }

    pub(super) fn singles(&self) -> Split<'_, K> {
        Split {
            keys: self.sides.each_ref().map(|side| &side.singles[..]),
            payloads: [&[]; 2],
            bounds: self.domain.bounds(),
        }
    }

    pub(super) fn pooled(&self) -> Split<'_, K> {
        Split {
            keys: self.sides.each_ref().map(|side| &side.pooled[..]),
            payloads: self.sides.each_ref().map(|side| bytemuck::cast_slice(&side.weights)),
            bounds: self.domain.bounds(),
        }
    }

    pub(super) fn rescale(&mut self, factor: f64) {
        if factor != 1.0 {
            self.sides
                .iter_mut()
                .flat_map(|side| &mut side.weights)
                .for_each(|weight| *weight *= factor);
        }
    }

    /// What the entries take, without spare room.
    fn bytes(&self) -> usize {
        let bytes = |side: &Side<K>| {
            side.singles.len() * size_of::<K>() + side.pooled.len() * Self::POOLED_BYTES
        };
        self.sides.iter().map(bytes).sum()
    }

    pub(super) fn is_review_due(&self) -> bool {
        self.bytes() >= self.review_at
    }

    /// Pools if it is time to look, and pooling would pay.
    pub(super) fn review(&mut self, ledger: Ledger) -> Result<()> {
        if !self.is_review_due() {
            return Ok(());
        }
        let (distinct, pooled_bytes) = self.survey()?;
        let pays_at = (pooled_bytes as f64 / MAX_POOLED_SHARE) as usize;
        if self.bytes() > pays_at && !self.start_tables(distinct, ledger) {
            self.sides = self.pool(ledger.unit)?.sides;
        }
        // Distinct keys never get fewer, so an earlier look would be wasted. Growth between two
        // looks keeps their total cost linear.
        self.review_at = (pays_at.max(self.bytes()) / 2 * 3).max(MIN_REVIEWED);
        Ok(())
    }

    /// False unless both classes now have a table.
    fn start_tables(&mut self, distinct: [usize; 2], ledger: Ledger) -> bool {
        self.sides.iter_mut().zip(distinct).all(|(side, keys)| side.start_table(keys, ledger))
    }

    /// Pools the latest rows, if there is a table for it. It reads no others and cannot fail.
    pub(super) fn settle(&mut self, ledger: Ledger) {
        self.sides.iter_mut().for_each(|side| side.settle(ledger));
    }

    /// The same rows with equal keys pooled, if that pays.
    pub(super) fn compacted(&self, unit: f64) -> Result<Option<Self>> {
        let pays = (self.survey()?.1 as f64) < self.bytes() as f64 * MAX_STORED_SHARE;
        pays.then(|| self.pool(unit)).transpose()
    }

    /// About how many distinct keys each class has, and the bytes that all would take if pooled.
    fn survey(&self) -> Result<([usize; 2], usize)> {
        let of = |side: &Side<K>| estimate_distinct([&side.singles, &side.pooled]);
        let distinct = [of(&self.sides[0])?, of(&self.sides[1])?];
        Ok((distinct, (distinct[0] + distinct[1]) * Self::POOLED_BYTES))
    }

    /// The same rows with equal keys pooled, and every list descending.
    fn pool(&self, unit: f64) -> Result<Self> {
        let mut counted = Self::new(self.domain);
        counted.reserve(self, false)?;
        counted.append_pooled(self, 1.0);
        Tallier::default()
            .tally(&self.singles(), false, 1, |steps| counted.extend(steps, unit, unit))?;

        let mut pooled = Self::new(self.domain);
        Ranking::new(&counted.pooled(), true, 1)?.for_each(1, &mut Run::default(), |run| {
            for (key, ranks) in run.ties() {
                for (side, ranks) in pooled.sides.iter_mut().zip(ranks) {
                    let weight: f64 = run.payloads(ranks).map(f64::from_bits).sum();
                    if weight > 0.0 {
                        side.push_pooled(key, weight)?;
                    }
                }
            }
            Ok(())
        })?;
        pooled
            .sides
            .iter_mut()
            .zip(counted.sides)
            .for_each(|(side, counted)| side.singles = counted.singles);
        Ok(pooled)
    }

    /// Adds the steps of a tally, with its counts multiplied by `factor`.
    pub(super) fn extend<S: Key>(&mut self, steps: Steps<S>, factor: f64, unit: f64) -> Result<()> {
        for (side, totals) in self.sides.iter_mut().zip([steps.fp, steps.tp]) {
            for (&key, total) in steps.keys.iter().zip(totals.windows(2)) {
                let key = K::truncate(key.into());
                match (total[1] - total[0]) * factor {
                    0.0 => {}
                    weight if weight == unit => buffer::push(&mut side.singles, key)?,
                    weight => side.push_pooled(key, weight)?,
                }
            }
        }
        Ok(())
    }

    fn reserve(&mut self, other: &Self, with_singles: bool) -> Result<()> {
        for (ours, theirs) in self.sides.iter_mut().zip(&other.sides) {
            buffer::reserve(
                &mut ours.singles,
                if with_singles { theirs.singles.len() } else { 0 },
            )?;
            buffer::reserve(&mut ours.pooled, theirs.pooled.len())?;
            buffer::reserve(&mut ours.weights, theirs.weights.len())?;
        }
        Ok(())
    }

    fn append_pooled(&mut self, other: &Self, factor: f64) {
        for (ours, theirs) in self.sides.iter_mut().zip(&other.sides) {
            ours.pooled.extend_from_slice(&theirs.pooled);
            ours.weights.extend(theirs.weights.iter().map(|weight| weight * factor));
        }
    }

    fn append(&mut self, other: &Self, factor: f64) {
        self.append_pooled(other, factor);
        self.sides
            .iter_mut()
            .zip(&other.sides)
            .for_each(|(ours, theirs)| ours.singles.extend_from_slice(&theirs.singles));
    }

    /// One store for each range of scores between `edges`, ascending.
    fn split(&self, edges: &[f64], unit: f64) -> Result<Vec<Self>> {
        let sorted = self.pool(unit)?;
        let part = |part: usize| {
            let at_least = |keys: &[K], edge: f64| {
                keys.partition_point(|&key| self.domain.number(key.into()) >= Number::Float(edge))
            };
            let within = |keys: &[K]| {
                let start = edges.get(part).map_or(0, |&edge| at_least(keys, edge));
                start..part.checked_sub(1).map_or(keys.len(), |lower| at_least(keys, edges[lower]))
            };
            let mut piece = Self::new(self.domain);
            for (to, from) in piece.sides.iter_mut().zip(&sorted.sides) {
                buffer::extend(&mut to.singles, &from.singles[within(&from.singles)])?;
                buffer::extend(&mut to.pooled, &from.pooled[within(&from.pooled)])?;
                buffer::extend(&mut to.weights, &from.weights[within(&from.pooled)])?;
            }
            Ok(piece)
        };
        (0..=edges.len()).map(part).collect()
    }
}

/// Counts the distinct keys whose hash falls in a small share of its range, and scales that up.
/// Unlike a sample of rows, this sees every copy of the keys that it samples.
fn estimate_distinct<K: Key>(lists: [&[K]; 2]) -> Result<usize> {
    const SAMPLED: usize = 1024;
    let one_in = (lists[0].len() + lists[1].len()) / SAMPLED + 1;
    let limit = u32::MAX / one_in.min(u32::MAX as usize) as u32;
    let (mut sampled, mut last) = (HashSet::<i64>::new(), K::MIN);
    vectorized!(_ => {
        for keys in lists.into_iter().flat_map(|keys| keys.chunks(64)) {
            // Passing over the last key found keeps a very common one from slowing every chunk.
            let is_new = |key: K, last: K| (key.hash() <= limit) & (key != last);
            let known = last;
            if keys.iter().fold(0, |hits, &key| hits | -i32::from(is_new(key, known))) != 0 {
                sampled.try_reserve(keys.len()).map_err(|_| Error::OutOfMemory)?;
                for &key in keys {
                    if is_new(key, last) {
                        sampled.insert(key.into());
                        last = key;
                    }
                }
            }
        }
        Ok(sampled.len() * one_in)
    })
}

/// A [`Store`] of either key width.
#[derive(Debug)]
pub(super) enum AnyStore {
    Narrow(Store<i32>),
    Wide(Store<i64>),
}

/// Runs `$body` on the [`Store`] inside an [`AnyStore`].
macro_rules! with_store {
    ($any:expr, $store:ident => $body:expr) => {
        match $any {
            $crate::stream::store::AnyStore::Narrow($store) => $body,
            $crate::stream::store::AnyStore::Wide($store) => $body,
        }
    };
}
pub(super) use with_store;

/// Runs `$body` on the [`Store`]s inside two [`AnyStore`]s of one domain.
macro_rules! with_both {
    ($both:expr, $ours:ident, $theirs:ident => $body:expr) => {
        match $both {
            (AnyStore::Narrow($ours), AnyStore::Narrow($theirs)) => $body,
            (AnyStore::Wide($ours), AnyStore::Wide($theirs)) => $body,
            _ => unreachable!("a domain has one key width"),
        }
    };
}

impl From<Store<i32>> for AnyStore {
    fn from(store: Store<i32>) -> Self {
        Self::Narrow(store)
    }
}

impl From<Store<i64>> for AnyStore {
    fn from(store: Store<i64>) -> Self {
        Self::Wide(store)
    }
}

impl AnyStore {
    pub(super) fn new(domain: Domain) -> Self {
        crate::kernel::key::with_key!(domain, K => Store::<K>::new(domain).into())
    }

    /// After this, `append` of `other` allocates nothing.
    pub(super) fn make_room_for(&mut self, other: &Self, ledger: Ledger) -> Result<()> {
        with_both!((self, other), ours, theirs => ours.review(ledger).and_then(|()| ours.reserve(theirs, true)))
    }

    pub(super) fn is_review_due(&self) -> bool {
        with_store!(self, store => store.is_review_due())
    }

    /// Adds the rows of `other`, with its pooled weights multiplied by `factor`.
    pub(super) fn append(&mut self, other: &Self, factor: f64) {
        with_both!((self, other), ours, theirs => ours.append(theirs, factor));
    }

    pub(super) fn split(&self, edges: &[f64], unit: f64) -> Result<Vec<Self>> {
        with_store!(self, store => Ok(store.split(edges, unit)?.into_iter().map(Self::from).collect()))
    }
}
