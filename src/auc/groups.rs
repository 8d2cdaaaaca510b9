//! One AUC per group.

use super::by_id::ById;
pub(crate) use super::group::Group;
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::buffer;
use crate::base::error::{Argument, Result, ensure};
use crate::base::interrupt::pace;
use crate::base::label::PosLabel;
use crate::base::number::Values;
use crate::base::sums::mean;
use crate::base::table::Table;
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::ids::Ids;
use crate::input::labels::Positives;
use crate::input::mask::Mask;
use crate::input::options::Options;
use crate::input::scrutiny::{Scrutiny, checked};
use crate::input::{shape, values};
use crate::kernel::{Domain, with_key};

/// The AUC of each group, by ascending id.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Groups {
    /// Each group's id. With several keys, this is its first key.
    pub groups: Values,
    /// The groups' other keys, one column for each key.
    pub subgroups: Vec<Values>,
    /// Each group's AUC. It is NaN, with no warning, where a group has one class.
    pub auc: Vec<f64>,
    /// Each group's number of positive rows, or their weight.
    pub positives: Vec<f64>,
    /// Each group's number of negative rows, or their weight.
    pub negatives: Vec<f64>,
    /// Whether the totals are sums of weights that are not known to count rows.
    pub(crate) is_weighted: bool,
    /// Whether these are columns, which share their rows.
    pub(crate) are_columns: bool,
}

/// How much each group counts in a mean. With sample weights, a row counts as its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Weighting {
    /// A group counts by its number of rows. This is the usual GAUC.
    Rows,
    /// All groups count alike.
    Uniform,
    /// A group counts by its number of positives.
    Positives,
    /// A group counts by its number of (positive, negative) pairs.
    Pairs,
}

impl Weighting {
    /// Every weighting, in the order of their declaration.
    pub(crate) const ALL: [Self; 4] = [Self::Rows, Self::Uniform, Self::Positives, Self::Pairs];

    /// Returns the weighted mean of the AUCs that are not NaN. The arguments are the columns of a
    /// [`Groups`].
    ///
    /// # Errors
    ///
    /// If the columns differ in length, or a count has overflowed.
    pub fn mean(self, auc: &[f64], positives: &[f64], negatives: &[f64]) -> Result<Answer<f64>> {
        let weights = self.weights(auc, positives, negatives)?;
        if weights.is_empty() {
            return Ok(Answer::warned(f64::NAN, Warning::NoScoredGroup));
        }
        let mut scored = buffer::collect(auc.iter().copied())?;
        scored.retain(|auc| !auc.is_nan());
        mean(scored, Some(&weights)).map(Answer::sure)
    }

    /// Returns the weight in the mean of each group that has an AUC. The weights do not sum to 1.
    pub(crate) fn weights(
        self,
        auc: &[f64],
        positives: &[f64],
        negatives: &[f64],
    ) -> Result<Vec<f64>> {
        shape::same_lengths([auc, positives, negatives].into_iter().map(<[f64]>::len))?;
        let scored = (0..auc.len()).filter(|&group| !auc[group].is_nan());
        let most = |counts: &[f64]| scored.clone().map(|group| counts[group]).fold(0.0, f64::max);
        let (most_positives, most_negatives) = (most(positives), most(negatives));
        let most = most_positives.max(most_negatives);
        ensure!(
            most.is_finite() || self == Self::Uniform,
            "A group's weights sum to more than float64 holds. Scale the weights down."
        );
        let mut weights = buffer::with_capacity(auc.len())?;
        for group in scored {
            // Counts are divided by the largest, so that neither a product nor the total overflows.
            weights.push(match self {
                Self::Rows => positives[group] / most + negatives[group] / most,
                Self::Uniform => 1.0,
                Self::Positives => positives[group] / most_positives,
                Self::Pairs => {
                    positives[group] / most_positives * (negatives[group] / most_negatives)
                }
            });
        }
        Ok(weights)
    }
}

impl Groups {
    /// Joins lists of results, whose ids are keys of `domain`. The result is marked as columns, which
    /// a caller that has groups overrides.
    pub(crate) fn of_parts(parts: Vec<Vec<Group>>, domain: Domain) -> Result<Self> {
        let count = parts.iter().map(Vec::len).sum();
        let (mut ids, mut auc) = (buffer::with_capacity(count)?, buffer::with_capacity(count)?);
        let (mut negatives, mut positives) =
            (buffer::with_capacity(count)?, buffer::with_capacity(count)?);
        for part in parts {
            pace(ids.len(), part.len())?;
            ids.extend(part.iter().map(|group| group.id));
            auc.extend(part.iter().map(|group| group.auc));
            negatives.extend(part.iter().map(|group| group.negatives));
            positives.extend(part.iter().map(|group| group.positives));
        }
        Ok(Self {
            groups: domain.values(ids),
            subgroups: Vec::new(),
            auc,
            negatives,
            positives,
            is_weighted: false,
            are_columns: true,
        })
    }

    /// How many groups have no AUC.
    pub fn skipped(&self) -> usize {
        self.auc.iter().filter(|auc| auc.is_nan()).count()
    }

    /// Returns the mean AUC of the groups that have one. If none has, it is NaN, with a warning. With
    /// a weighting of `None`, groups count by their rows and columns count alike.
    ///
    /// # Errors
    ///
    /// As [`Weighting::mean`].
    pub fn mean(&self, weighting: impl Into<Option<Weighting>>) -> Result<Answer<f64>> {
        let usual = if self.are_columns { Weighting::Uniform } else { Weighting::Rows };
        weighting.into().unwrap_or(usual).mean(&self.auc, &self.positives, &self.negatives)
    }
}

/// Returns the [`score`](crate::score) of each group's rows. The rows may be in any order.
///
/// With several columns of keys, a group is the rows that agree in all. The groups then ascend by the
/// first key, and then by the second.
///
/// ```
/// let (y_true, y_score, users) = ([0, 1, 1, 0, 1], [1, 2, 3, 4, 5], [7, 7, 9, 9, 8]);
/// let groups = rocauc::by_group(&y_true, &y_score, &users, &Default::default())?;
/// assert_eq!((groups.auc[0], groups.auc[2], groups.skipped()), (1.0, 0.0, 1));
/// assert_eq!(groups.mean(rocauc::Weighting::Rows)?.value, 0.5);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// # Errors
///
/// What `score` refuses, and ids that are not finite or not one per row.
pub fn by_group<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    groups: impl Into<Table<'a>>,
    options: &Options<'a>,
) -> Result<Groups> {
    let (inputs, keys) = (Inputs::new(y_true, y_score, options.sample_weight), groups.into());
    shape::table(&keys)?;
    let mask = Mask::over(options.mask, &inputs, &keys.arrays()[..1])?;
    let inputs = mask.apply(inputs);
    let keys = buffer::collect((0..keys.width()).map(|key| mask.rows_of(keys.column(key))))?;
    checked(|scrutiny| {
        let problem = check_grouped(&inputs, &keys, options.pos_label, scrutiny)?;
        let threads = options.threads.for_work(keys[0].len());
        if let [ids] = keys[..] {
            return by_id(problem, ids, threads);
        }
        let (ids, codebook) = Ids::sparse(&keys)?;
        let groups = by_id(problem, Array::from(&ids), threads)?;
        let Values::Int(ids) = groups.groups else { unreachable!("the ids are integers") };
        let mut subgroups = codebook.keys(ids)?;
        Ok(Groups { groups: subgroups.remove(0), subgroups, ..groups })
    })
}

/// Makes the checks of [`by_group`], and returns the problem of all the rows together.
pub(crate) fn check_grouped<'a>(
    inputs: &Inputs<'a>,
    keys: &[Array],
    pos_label: PosLabel,
    scrutiny: Scrutiny,
) -> Result<Binary<'a>> {
    let pair = inputs.open_binary(scrutiny)?;
    let positives = Positives::of(inputs.labels, pair, pair.positive(pos_label)?);
    inputs.same_rows_as(keys[0])?;
    let problem = Binary::check(inputs, positives, scrutiny)?;
    keys.iter().try_for_each(|key| values::finite(key, Argument::Groups))?;
    Ok(problem)
}

/// Scores the groups of one column of `ids`.
fn by_id(problem: Binary, ids: Array, threads: usize) -> Result<Groups> {
    let (rows, domain) = (ById { problem, ids }, Domain::of(ids.dtype()));
    let parts =
        with_key!(domain, G => with_key!(problem.domain(), K => rows.groups::<G, K>(threads)))?;
    Ok(Groups {
        is_weighted: problem.weights.is_some(),
        are_columns: false,
        ..Groups::of_parts(parts, domain)?
    })
}
