//! Stores of either key width behind one type.

use std::collections::BTreeMap;

use super::rounding::Rounding;
use super::side::Budget;
use super::store::Store;
use crate::base::error::Result;
use crate::base::scale::WeightScale;
use crate::kernel::key::Domain;

/// Scores of different types stay apart until a result is asked for.
pub(super) type Stores = BTreeMap<Domain, AnyStore>;

/// A [`Store`] of either key width. It is boxed, since a map makes room for many at once.
#[derive(Clone, Debug)]
pub(super) enum AnyStore {
    Narrow(Box<Store<i32>>),
    Wide(Box<Store<i64>>),
}

/// Runs `$body` on the [`Store`] inside an [`AnyStore`].
macro_rules! with_store {
    ($any:expr, $store:ident => $body:expr) => {
        match $any {
            $crate::stream::any_store::AnyStore::Narrow($store) => $body,
            $crate::stream::any_store::AnyStore::Wide($store) => $body,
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
        Self::Narrow(store.into())
    }
}

impl From<Store<i64>> for AnyStore {
    fn from(store: Store<i64>) -> Self {
        Self::Wide(store.into())
    }
}

impl AnyStore {
    pub(super) fn new(domain: Domain) -> Self {
        crate::kernel::key::with_key!(domain, K => Store::<K>::new(domain).into())
    }

    /// After this, `append` of `other` allocates nothing.
    pub(super) fn make_room_for(&mut self, other: &Self, budget: Budget) -> Result<()> {
        with_both!((self, other), ours, theirs => ours.pool_if_due(budget).and_then(|()| ours.reserve(theirs)))
    }

    pub(super) fn is_pooling_due(&self, budget: Budget) -> bool {
        with_store!(self, store => store.is_pooling_due(budget))
    }

    /// Adds the rows of `other`, whose weights are in the scale `from`.
    pub(super) fn append(&mut self, other: &Self, from: WeightScale, to: WeightScale) {
        with_both!((self, other), ours, theirs => ours.append(theirs, from, to));
    }

    pub(super) fn cut_into_ranges(
        &self,
        edges: &[f64],
        scale: WeightScale,
        rounding: Option<Rounding>,
    ) -> Result<Vec<Self>> {
        with_store!(self, store => {
            let ranges = store.cut_into_ranges(edges, scale, rounding)?;
            Ok(ranges.into_iter().map(Self::from).collect())
        })
    }
}
