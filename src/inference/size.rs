//! Effective sample sizes and degrees of freedom.

/// The effective size of a sample: how many independent, equally weighted rows its smaller class is
/// worth. The two sizes differ only for clusters and for means over groups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Size {
    /// The size that says how well the variance is estimated. It is the degrees of freedom plus 1.
    pub(crate) for_variance: f64,
    /// The size that says how likely the sample is to have missed rare, badly ranked cases.
    pub(crate) for_rare_cases: f64,
}

impl Size {
    /// Returns the size of a sample whose smaller class is worth `rows` independent rows.
    pub(super) fn of_rows(rows: f64) -> Self {
        Self { for_variance: rows, for_rare_cases: rows }
    }

    /// Returns the degrees of freedom of the variance, which are at least 1.
    pub(super) fn freedom(&self) -> f64 {
        (self.for_variance - 1.0).max(1.0)
    }
}

/// `Σu²` and `Σu³` over the rows or the clusters of one [side](super::row_classes::RowClasses::side),
/// where `u` is a unit's share of the side's weight, so that `Σu = 1`.
#[derive(Clone, Copy, Default)]
pub(super) struct SharePowers {
    pub(super) squares: f64,
    pub(super) cubes: f64,
}

impl SharePowers {
    /// Returns the effective size `Σu² / Σu³`, which is `n` for `n` equal shares.
    ///
    /// Kish's size, `1 / Σu²`, is too large where the heavy rows are the badly ranked ones: it gave a
    /// coverage of 88%, and this gave 93%.
    pub(super) fn effective_size(&self) -> f64 {
        self.squares / self.cubes
    }

    /// Returns the effective size if `added` more units of weight 1 joined these, whose weights `w`
    /// sum to `total`. In terms of weights the size is `Σw Σw² / Σw³`, and each of the three sums
    /// gains `added`.
    pub(super) fn effective_size_with(&self, added: f64, total: f64) -> f64 {
        let [sum, squares, cubes] =
            [total, self.squares * total.powi(2), self.cubes * total.powi(3)]
                .map(|sum| sum + added);
        sum * squares / cubes
    }

    /// Tells whether the shares differ by more than their rounding. `Σu³ ≥ (Σu²)²`, with equality only
    /// if all shares above zero are equal.
    pub(super) fn are_uneven(&self) -> bool {
        self.cubes > self.squares.powi(2) * (1.0 + 1e-9)
    }
}

/// Returns the lesser of the two sides' effective sizes. A side that has no classes has a size of NaN,
/// and is ignored.
pub(super) fn smaller_size(sides: [SharePowers; 2]) -> f64 {
    sides[0].effective_size().min(sides[1].effective_size())
}

/// One of the independent terms of a variance, and that term's degrees of freedom.
pub(super) type VariancePart = (f64, f64);

/// Returns the Welch-Satterthwaite degrees of freedom of a sum of variances `v`, each on `f` degrees
/// of freedom: `(Σv)² / Σ(v² / f)`. The result is NaN if every variance is zero.
pub(super) fn welch_freedom<const N: usize>(parts: [VariancePart; N]) -> f64 {
    let total: f64 = parts.iter().map(|(variance, _)| variance).sum();
    parts
        .iter()
        .map(|(variance, freedom)| (variance / total).powi(2) / freedom)
        .sum::<f64>()
        .recip()
}
