//! Definitions to test against.

/// Every pair, by the type's own comparison.
pub(crate) fn by_pairs<T: PartialOrd>(positives: &[T], negatives: &[T]) -> f64 {
    let wins = |high| {
        negatives
            .iter()
            .map(|low| usize::from(high > low) + usize::from(high >= low))
            .sum::<usize>()
    };
    positives.iter().map(wins).sum::<usize>() as f64
        / (2 * positives.len() * negatives.len()) as f64
}

pub(crate) fn of_class<T: Copy>(
    labels: &[u8],
    scores: impl Iterator<Item = T>,
    class: usize,
) -> Vec<T> {
    labels
        .iter()
        .zip(scores)
        .filter(|(label, _)| usize::from(**label) == class)
        .map(|(_, score)| score)
        .collect()
}

pub(crate) fn auc<T: Copy + PartialOrd>(labels: &[u8], scores: &[T]) -> f64 {
    let [negatives, positives] =
        [0, 1].map(|class| of_class(labels, scores.iter().copied(), class));
    by_pairs(&positives, &negatives)
}
