//! x

/// What is estimated, which decides what the classes of the rows are to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Estimand {
    /// The AUC of one or more models. Class 0 is the negatives, and class 1 the positives.
    Auc,
    /// The same, for a test, which needs each class's part of the covariance.
    AucsToCompare,
    /// An average over the classes of a multiclass problem.
    MeanOverClasses,
    /// A mean over groups. Class `2 g` is the negatives of group `g`, and the next its positives.
    MeanOverGroups,
}

/// The class of each row, and what the classes are to the estimate.
pub(super) struct RowClasses<'a, C> {
    pub(super) estimand: Estimand,
    pub(super) of_rows: &'a [C],
    /// Each class's share of a mean. It is empty for a single AUC.
    pub(super) shares: &'a [f64],
    /// Each class's weight, in units of the largest row's.
    pub(super) weights: &'a [f64],
}

impl<C: Copy + Into<u32>> RowClasses<'_, C> {
    pub(super) fn count(&self) -> usize {
        self.weights.len()
    }

    #[inline(always)]
    pub(super) fn of(&self, row: usize) -> usize {
        self.of_rows[row].into() as usize
    }

    /// The *side* of a class: 0 for negatives and 1 for positives. Each side has an effective size. In a
    /// multiclass average every class is both, and all count as side 0.
    pub(super) fn side(&self, class: usize) -> usize {
        if self.estimand == Estimand::MeanOverClasses { 0 } else { class & 1 }
    }

    /// The share of a mean that a class has, or 1 for a single AUC.
    pub(super) fn share(&self, class: usize) -> f64 {
        self.shares.get(class).copied().unwrap_or(1.0)
    }

    /// The share of its class that a row of weight 1 has.
    pub(super) fn gain(&self, class: usize) -> f64 {
        self.weights[class].max(f64::MIN_POSITIVE).recip()
    }

    /// Whether a class that cannot vary, having one row or one cluster, leaves no variance. A mean over
    /// groups has given such groups no share.
    pub(super) fn must_all_vary(&self) -> bool {
        self.estimand != Estimand::MeanOverGroups
    }
}
