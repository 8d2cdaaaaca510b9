//! x

/// How many independent, equally weighted rows of the smaller class a sample is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Size {
    /// For showing how much the AUC varies. It is one more than the degrees of freedom.
    pub(crate) for_variance: f64,
    /// For showing rare, badly ranked cases.
    pub(crate) for_rare_cases: f64,
}

impl Size {
    pub(super) fn of_rows(rows: f64) -> Self {
        Self { for_variance: rows, for_rare_cases: rows }
    }

    /// The degrees of freedom of the variance.
    pub(super) fn freedom(&self) -> f64 {
        (self.for_variance - 1.0).max(1.0)
    }
}

/// The sums of the squares and of the cubes of some units' shares of a side, which themselves sum to 1.
#[derive(Clone, Copy, Default)]
pub(super) struct SharePowers {
    pub(super) squares: f64,
    pub(super) cubes: f64,
}

impl SharePowers {
    /// How many equal units these are worth. Kish's size, the inverse of the squares, is too large where
    /// the heavy rows are the badly ranked ones: it gave a coverage of 88%, and this 93%.
    pub(super) fn effective_size(&self) -> f64 {
        self.squares / self.cubes
    }

    /// The effective size, `Σw Σw² / Σw³`, after adding [`MISSED_HEAVY_ROWS`] units of weight 1 to a
    /// class whose weights sum to `total`.
    pub(super) fn effective_size_with(&self, added: f64, total: f64) -> f64 {
        let [sum, squares, cubes] =
            [total, self.squares * total.powi(2), self.cubes * total.powi(3)]
                .map(|sum| sum + added);
        sum * squares / cubes
    }

    /// Whether the shares differ by more than their rounding.
    pub(super) fn are_uneven(&self) -> bool {
        self.cubes > self.squares.powi(2) * (1.0 + 1e-9)
    }
}

/// The effective size of the smaller side. A side that has no classes is NaN, and is passed over.
pub(super) fn smaller_size(sides: [SharePowers; 2]) -> f64 {
    sides[0].effective_size().min(sides[1].effective_size())
}

/// One of the independent parts of a variance, and its degrees of freedom.
pub(super) type VariancePart = (f64, f64);

/// Welch's degrees of freedom for the sum of some parts. It is NaN if all are zero.
pub(super) fn welch_freedom<const N: usize>(parts: [VariancePart; N]) -> f64 {
    let total: f64 = parts.iter().map(|(variance, _)| variance).sum();
    parts
        .iter()
        .map(|(variance, freedom)| (variance / total).powi(2) / freedom)
        .sum::<f64>()
        .recip()
}
