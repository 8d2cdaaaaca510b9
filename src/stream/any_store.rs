//! One type for stores of 32-bit and of 64-bit keys.

use super::store::Store;
use crate::kernel::Domain;

/// A [`Store`] of either key width. It is boxed, since a `Vec` of them makes room for several at once.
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
pub(super) use with_both;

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
    /// Makes an empty store whose keys are as wide as `domain` needs.
    pub(super) fn new(domain: Domain) -> Self {
        crate::kernel::with_key!(domain, K => Store::<K>::new(domain).into())
    }

    pub(super) fn domain(&self) -> Domain {
        with_store!(self, store => store.domain)
    }
}
