//! The units in which sums of weights are held, so that they cannot overflow.

/// The factor, 2^-70, by which weights are multiplied if their sum could overflow. Being a power of
/// two, it rounds only weights below 1e-287, which are then 570 orders of magnitude below the largest.
const SHRINK: f64 = 1.0 / (1_u128 << 70) as f64;

/// The unit of a stored total of weights. To add totals of two scales, convert both to the one that is
/// listed later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WeightScale {
    /// There are no weights: totals count rows, exactly.
    #[default]
    Unweighted,
    /// Totals are sums of the weights as given.
    Plain,
    /// Each weight was first multiplied by 2^-70.
    Shrunk,
}

impl WeightScale {
    /// Every scale, in order. The byte formats store a scale as its position in this list.
    pub(crate) const ALL: [Self; 3] = [Self::Unweighted, Self::Plain, Self::Shrunk];
    /// The greatest weight that is ever stored. Even 2^64 of them sum to a finite number.
    pub(crate) const MAX_STORED: f64 = f64::MAX * SHRINK;

    /// The scale for weights whose greatest magnitude is `largest`.
    pub(crate) fn for_weights_up_to(largest: f64) -> Self {
        if largest > Self::MAX_STORED { Self::Shrunk } else { Self::Plain }
    }

    pub(crate) fn is_weighted(self) -> bool {
        self != Self::Unweighted
    }

    /// Converts a weight from the caller's units to the stored ones.
    #[inline]
    pub(crate) fn stored(self, weight: f64) -> f64 {
        weight * self.one_row()
    }

    /// Converts a stored total back to the caller's units, in which it may overflow.
    #[inline]
    pub(crate) fn actual(self, stored: f64) -> f64 {
        stored * if self == Self::Shrunk { SHRINK.recip() } else { 1.0 }
    }

    /// The stored weight of a row that weighs 1.
    #[inline]
    pub(crate) fn one_row(self) -> f64 {
        if self == Self::Shrunk { SHRINK } else { 1.0 }
    }

    /// Converts a stored total from this scale to the scale `to`.
    #[inline]
    pub(crate) fn convert(self, stored: f64, to: Self) -> f64 {
        stored * (to.one_row() / self.one_row())
    }
}
