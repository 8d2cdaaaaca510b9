//! The result of a count, and how the results of two ranges of keys combine.

/// How the (positive, negative) pairs of some rows are ordered. For weighted rows, the classes'
/// sizes are amounts, and a pair counts as the product of its two amounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pairs {
    /// The sum of 2 for each pair whose positive is greater, and 1 for each tie.
    pub(crate) half_wins: u128,
    pub(crate) negatives: u64,
    pub(crate) positives: u64,
}

impl Pairs {
    /// Makes the pairs from a lookup in an index of class `indexed`. `half_wins` are those of the
    /// other class over it, and `sizes` are those of the negatives and the positives.
    pub(crate) fn from_probes(sizes: [u64; 2], indexed: usize, half_wins: u128) -> Self {
        let mut pairs = Self { half_wins, negatives: sizes[0], positives: sizes[1] };
        if indexed == 1 {
            // This saturates, since an input that changes during the call can give any count.
            pairs.half_wins = pairs.halves().saturating_sub(half_wins);
        }
        pairs
    }

    /// Gives the pairs of this many negatives and positives that all have one key.
    pub(crate) fn tied(sizes: [u64; 2]) -> Self {
        Self::from_probes(sizes, 0, u128::from(sizes[0]) * u128::from(sizes[1]))
    }

    /// Gives the pairs of a histogram: ascending keys, each with its negatives and positives.
    pub(crate) fn of_ties<K>(ties: &[(K, [u64; 2])]) -> Self {
        ties.iter().map(|&(_, sizes)| Self::tied(sizes)).fold(Self::default(), Self::below)
    }

    /// Gives the half wins of a perfect ranking, which are twice the number of pairs.
    fn halves(self) -> u128 {
        2 * u128::from(self.positives) * u128::from(self.negatives)
    }

    /// Gives the share of the pairs that the positives win, or NaN if a class is empty.
    pub(crate) fn auc(self) -> f64 {
        // Counts that fit 64 bits give the same value without the slow 128-bit conversion.
        match (i64::try_from(self.half_wins), i64::try_from(self.halves())) {
            // The sign of 0 / 0 depends on the processor.
            (_, Ok(0)) => f64::NAN,
            (Ok(wins), Ok(all)) => wins as f64 / all as f64,
            _ => self.half_wins as f64 / self.halves() as f64,
        }
    }

    /// Joins these rows with the rows `above`, whose keys are all greater.
    pub(crate) fn below(self, above: Self) -> Self {
        let across = Self { positives: above.positives, ..self }.halves();
        Self {
            half_wins: self.half_wins + above.half_wins + across,
            negatives: self.negatives + above.negatives,
            positives: self.positives + above.positives,
        }
    }
}
