//! The result of a count, and how the results of two ranges of keys combine.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pairs {
    /// 2 for each pair whose positive is greater, 1 for each tie.
    pub(crate) half_wins: u128,
    pub(crate) negatives: u64,
    pub(crate) positives: u64,
}

impl Pairs {
    /// From the half wins of the class that was looked up in an index of class `indexed`.
    pub(crate) fn from_probes(sizes: [usize; 2], indexed: usize, half_wins: u128) -> Self {
        let mut pairs = Self { half_wins, negatives: sizes[0] as u64, positives: sizes[1] as u64 };
        if indexed == 1 {
            // Saturating, since an input that changes under us can give any count.
            pairs.half_wins = pairs.halves().saturating_sub(half_wins);
        }
        pairs
    }

    /// Negatives and positives that all have one key.
    pub(crate) fn tied(sizes: [usize; 2]) -> Self {
        Self::from_probes(sizes, 0, sizes[0] as u128 * sizes[1] as u128)
    }

    fn halves(self) -> u128 {
        2 * u128::from(self.positives) * u128::from(self.negatives)
    }

    /// NaN if a class is empty.
    pub(crate) fn auc(self) -> f64 {
        // The same value, without the slow 128-bit conversion.
        match (i64::try_from(self.half_wins), i64::try_from(self.halves())) {
            // The sign of 0 / 0 depends on the processor.
            (_, Ok(0)) => f64::NAN,
            (Ok(wins), Ok(all)) => wins as f64 / all as f64,
            _ => self.half_wins as f64 / self.halves() as f64,
        }
    }

    /// These rows together with rows whose keys are all greater.
    pub(crate) fn below(self, above: Self) -> Self {
        let across = Self { positives: above.positives, ..self }.halves();
        Self {
            half_wins: self.half_wins + above.half_wins + across,
            negatives: self.negatives + above.negatives,
            positives: self.positives + above.positives,
        }
    }
}
