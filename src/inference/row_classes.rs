//! The class of each row, and the part that each class plays in an estimate.

/// The quantity that is estimated. It decides how the classes are numbered, and whether they are
/// strata.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Estimand {
    /// The AUC of one or more models. Class 0 is the negatives, and class 1 the positives.
    Auc,
    /// The AUCs of models that are to be tested. Classes are as for `Auc`, but a test also needs each
    /// class's part of the covariance.
    AucsToCompare,
    /// An average over the classes of a multiclass problem.
    MeanOverClasses,
    /// A mean over groups. Class `2g` is the negatives of group `g`, and class `2g + 1` is its
    /// positives.
    MeanOverGroups,
}

/// The class of each row, and the weight of each class. `C` is the integer type of a class's number.
pub(super) struct RowClasses<'a, C> {
    pub(super) estimand: Estimand,
    /// The class of each row.
    pub(super) of_rows: &'a [C],
    /// The weight of each class in a mean of AUCs. The list is empty for a binary AUC.
    pub(super) shares: &'a [f64],
    /// The total row weight of each class, in units of the largest row's weight.
    pub(super) weights: &'a [f64],
}

impl<C: Copy + Into<u32>> RowClasses<'_, C> {
    /// Returns the number of classes.
    pub(super) fn count(&self) -> usize {
        self.weights.len()
    }

    /// Returns the class of a row.
    #[inline(always)]
    pub(super) fn of(&self, row: usize) -> usize {
        self.of_rows[row].into() as usize
    }

    /// Returns the *side* of a class: 0 if its rows are negatives, and 1 if they are positives. Each
    /// side has an effective size. In a multiclass average every class plays both parts, and all count
    /// as side 0.
    pub(super) fn side(&self, class: usize) -> usize {
        if self.estimand == Estimand::MeanOverClasses { 0 } else { class & 1 }
    }

    /// Returns the weight of a class in the mean, or 1 for a binary AUC.
    pub(super) fn share(&self, class: usize) -> f64 {
        self.shares.get(class).copied().unwrap_or(1.0)
    }

    /// Returns `1 / W`, where `W` is the weight of the class. That is the share of the class that a
    /// row of weight 1 has. It is finite even if the class has no weight.
    pub(super) fn gain(&self, class: usize) -> f64 {
        self.weights[class].max(f64::MIN_POSITIVE).recip()
    }

    /// Tells whether the variance is undefined as soon as one class has a single row or a single
    /// cluster. That holds except in a mean over groups, where such a group counts with its distance
    /// from the mean.
    pub(super) fn must_all_vary(&self) -> bool {
        self.estimand != Estimand::MeanOverGroups
    }
}
