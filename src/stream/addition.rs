//! Adding checked rows to one or more columns: to all of them, or to none.

use std::borrow::Cow;
use std::mem;

use super::accumulator::Accumulator;
use super::any_store::{AnyStore, with_both, with_store};
use super::header::Header;
use super::staging;
use crate::base::error::Result;
use crate::base::interrupt::checkpoint;
use crate::base::scale::WeightScale;

/// Rows that have passed every check for one column, and only wait to be added to it.
pub(super) struct Addition<'a> {
    /// The column's header with these rows counted in.
    header: Header,
    /// The scale of the weights in `stores`.
    scale: WeightScale,
    /// The rows. An empty column takes over stores that are owned, and so avoids a copy.
    stores: Cow<'a, [AnyStore]>,
}

impl<'a> Addition<'a> {
    /// Checks that `column` may take the rows in `stores`, which `header` describes.
    pub(super) fn new(
        column: &Accumulator,
        header: &Header,
        stores: impl Into<Cow<'a, [AnyStore]>>,
    ) -> Result<Self> {
        let (scale, header) = (header.weight_scale, column.header.merged(header)?);
        Ok(Self { header, scale, stores: stores.into() })
    }

    /// Whether `column` will take over the stores as they are, and so needs no room for a copy.
    fn replaces_stores_of(&self, column: &Accumulator) -> bool {
        column.rows() == 0 && matches!(self.stores, Cow::Owned(_))
    }
}

/// Adds `additions[i]` to `columns[places[i]]`, which must be the column that it was checked for. This
/// is the only function that gives an accumulator rows.
///
/// It fails only for lack of memory or an interrupt, and only before any row has been added. The
/// columns then hold the same rows as before, though perhaps pooled or with more spare room.
pub(super) fn add_all(
    columns: &mut [Accumulator],
    places: &[usize],
    additions: &mut [Addition],
) -> Result<()> {
    let width = columns.len();
    for (&place, addition) in places.iter().zip(&*additions) {
        if width > 1 {
            checkpoint()?;
        }
        columns[place].make_room(addition, width)?;
    }
    // Going backwards finds the latest rows still in the cache, and stacks up the staging stores so
    // that each column gets its own again.
    for (&place, addition) in places.iter().zip(additions).rev() {
        columns[place].append(addition, width);
    }
    Ok(())
}

impl Accumulator {
    /// Adds rows to an accumulator that is the only column.
    pub(super) fn add(&mut self, addition: Addition) -> Result<()> {
        add_all(std::slice::from_mut(self), &[0], &mut [addition])
    }

    /// Pools the earlier rows if that is due, and reserves the memory that `append` will fill.
    fn make_room(&mut self, addition: &Addition, width: usize) -> Result<()> {
        if addition.replaces_stores_of(self) {
            return Ok(());
        }
        let budget = self.header.budget(width);
        for theirs in addition.stores.iter() {
            let at = self.find_store(theirs.domain()).unwrap_or_else(|at| {
                self.stores.insert(at, AnyStore::new(theirs.domain()));
                at
            });
            with_both!((&mut self.stores[at], theirs), ours, theirs => {
                ours.pool_if_due(budget)?;
                ours.reserve(theirs)?;
            });
        }
        Ok(())
    }

    /// Moves the rows of `addition` into the room that was made for them.
    fn append(&mut self, addition: &mut Addition, width: usize) {
        let mut earlier_scale = self.header.weight_scale;
        if addition.replaces_stores_of(self) {
            (self.stores, earlier_scale) =
                (mem::take(&mut addition.stores).into_owned(), addition.scale);
            // A staging store may still have the capacity of some larger batch.
            self.stores.iter_mut().for_each(|store| with_store!(store, store => store.shrink()));
        }
        mem::swap(&mut self.header, &mut addition.header);
        let budget = self.header.budget(width);
        for ours in &mut self.stores {
            with_store!(ours, ours => ours.rescale(earlier_scale, budget.scale));
            if let Some(theirs) = addition.stores.iter().find(|it| it.domain() == ours.domain()) {
                with_both!((&mut *ours, theirs), ours, theirs => {
                    ours.append(theirs, addition.scale, budget.scale);
                });
            }
            with_store!(ours, ours => ours.pool_latest(budget));
        }
        if let Cow::Owned(stores) = &mut addition.stores {
            staging::keep_for_reuse(mem::take(stores));
        }
    }
}
