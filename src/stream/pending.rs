//! A batch that is in an accumulator's lists, but can still be taken back. So many accumulators can
//! take a batch together, or not at all.

use super::accumulator::Accumulator;
use super::any_store::{AnyStore, with_store};
use super::batch::{Rounded, append};
use super::header::Header;
use super::side::{Extents, Side};
use crate::base::error::Result;
use crate::base::scale::WeightScale;
use crate::kernel::key::Domain;

#[must_use]
pub(super) struct Pending {
    /// With the batch counted in.
    header: Header,
    batch_scale: WeightScale,
    domain: Domain,
    /// `None` if the batch has made its store.
    before: Option<[Extents; 2]>,
}

impl Accumulator {
    /// `header` is that of the batch alone. Nothing else may be done until the result is settled.
    pub(super) fn begin_adding(&mut self, header: &Header, rows: &Rounded) -> Result<Pending> {
        let (merged, domain) = (self.header.merged(header)?, self.domain_of(rows.scores()));
        let store = self.stores.get(&domain);
        let before = store
            .map(|store| with_store!(store, store => store.sides.each_ref().map(Side::extents)));
        let pending = Pending { header: merged, batch_scale: header.weight_scale, domain, before };
        let store = self.stores.entry(domain).or_insert_with(|| AnyStore::new(domain));
        match with_store!(store, store => append(&mut store.sides, rows, 0..rows.scores().len())) {
            Ok(()) => Ok(pending),
            Err(error) => {
                self.take_back(pending);
                Err(error)
            }
        }
    }

    pub(super) fn take_back(&mut self, pending: Pending) {
        match (pending.before, self.stores.get_mut(&pending.domain)) {
            (Some(before), Some(store)) => with_store!(store, store => {
                store.sides.iter_mut().zip(before).for_each(|(side, extents)| side.rewind(extents));
            }),
            _ => _ = self.stores.remove(&pending.domain),
        }
    }

    pub(super) fn keep(&mut self, pending: Pending) {
        let (old, new, scale) =
            (self.header.weight_scale, pending.batch_scale, pending.header.weight_scale);
        if old.one_row() != new.one_row() {
            for (&domain, store) in &mut self.stores {
                with_store!(store, store => for (class, side) in store.sides.iter_mut().enumerate() {
                    let earlier = match &pending.before {
                        _ if domain != pending.domain => side.weights.len(),
                        before => before.as_ref().map_or(0, |before| before[class].weights()),
                    };
                    for (i, weight) in side.weights.iter_mut().enumerate() {
                        *weight = if i < earlier { old } else { new }.convert(*weight, scale);
                    }
                });
            }
        }
        self.finish_adding(pending.header);
    }
}
