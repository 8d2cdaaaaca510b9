//! Where placements go: a total for each row, to which one model after another can add.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::kernel::cpu::{LOADS_AHEAD, prefetch};
use crate::kernel::payload::Payload;

/// A float that threads can reach through a shared slice. No two of them have the same row.
#[derive(Default)]
pub(crate) struct Total(AtomicU64);

impl Total {
    #[inline(always)]
    pub(crate) fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Ordering::Relaxed))
    }

    #[inline(always)]
    pub(crate) fn add(&self, term: f64) {
        self.0.store((self.get() + term).to_bits(), Ordering::Relaxed);
    }
}

/// The default takes nothing, for payloads without row numbers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals<'a> {
    rows: &'a [Total],
    gains: [f64; 2],
    /// The amount of each class below the keys at hand.
    below: [u64; 2],
}

impl<'a> Totals<'a> {
    /// A placement is multiplied by the gain of its row's class.
    pub(crate) fn new(rows: &'a [Total], gains: [f64; 2]) -> Self {
        Self { rows, gains, below: [0; 2] }
    }

    pub(super) fn above(self, below: [u64; 2]) -> Self {
        Self { below, ..self }
    }

    #[inline(always)]
    pub(super) fn term(self, class: usize, placement: u64) -> f64 {
        // Through `i64`, which converts faster.
        self.gains[class] * (placement + 2 * self.below[1 - class]) as i64 as f64
    }

    /// Adds `placement(i)` for each of some rows of one class.
    #[inline(never)]
    pub(super) fn add<P: Payload>(
        self,
        class: usize,
        rows: &[P],
        placement: impl Fn(usize) -> u64,
    ) {
        if !P::HAS_ROW {
            return;
        }
        for (i, row) in rows.iter().enumerate() {
            prefetch(
                self.rows.as_ptr().wrapping_add(rows.get(i + LOADS_AHEAD).unwrap_or(row).row()),
            );
            self.rows[row.row()].add(self.term(class, placement(i)));
        }
    }

    #[inline(always)]
    pub(super) fn add_in_order(self, start: usize, terms: impl Iterator<Item = f64>) {
        self.rows[start..].iter().zip(terms).for_each(|(total, term)| total.add(term));
    }
}
