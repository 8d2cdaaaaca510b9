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
    pub(crate) fn from_probes(sizes: [u64; 2], indexed: usize, half_wins: u128) -> Self {
        let mut pairs = Self { half_wins, negatives: sizes[0], positives: sizes[1] };
        if indexed == 1 {
            // Saturating, since an input that changes under us can give any count.
            pairs.half_wins = pairs.halves().saturating_sub(half_wins);
        }
        pairs
    }

    /// Negatives and positives that all have one key.
    pub(crate) fn tied(sizes: [u64; 2]) -> Self {
        Self::from_probes(sizes, 0, u128::from(sizes[0]) * u128::from(sizes[1]))
    }

    /// Of ascending keys, each with its negatives and positives.
    pub(crate) fn of_ties<K>(ties: &[(K, [u64; 2])]) -> Self {
        ties.iter().map(|&(_, sizes)| Self::tied(sizes)).fold(Self::default(), Self::below)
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
