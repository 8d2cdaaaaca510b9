//! An interval for each group or column, and for the mean over groups.

use super::bounds::{Estimate, Interval, Method};
use super::clusters::Clusters;
use super::interval::estimate;
use super::sampling::Size;
use super::study::Study;
use crate::auc::by_column::by_column;
use crate::auc::each_column::each_column;
use crate::auc::groups::{Groups, Weighting, by_group};
use crate::base::answer::{Answer, Warning};
use crate::base::array::{Array, Pick};
use crate::base::error::{Error, Result, ensure};
use crate::base::table::Table;
use crate::base::{buffer, interrupt, parallel};
use crate::input::arrays::Inputs;
use crate::input::dense_ids::DenseIds;
use crate::input::labels::Positives;
use crate::input::mask::Mask;
use crate::input::options::Options;
use crate::input::shape;
use crate::input::tasks::Tasks;
use crate::input::values::read_floats;
use crate::input::weights::Weights;
use crate::kernel::key::{Domain, Key, read_keys, with_key};

/// More than any machine needs to balance its threads. Beyond it, small groups share a task.
const MAX_TASKS: usize = 4096;

/// [`Groups`] with an interval for each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupIntervals {
    /// The AUCs and the counts.
    pub groups: Groups,
    /// NaN, with no warning, where a group has one class.
    pub intervals: Vec<Interval>,
    /// How many independent rows of its smaller class each group is worth: for showing how much its AUC
    /// varies, and for showing rare cases.
    pub sizes: Vec<[f64; 2]>,
    /// False for columns, and if a cluster has rows in two groups.
    pub are_independent: bool,
}

impl GroupIntervals {
    fn new(
        groups: Groups,
        estimates: Vec<Estimate>,
        study: &Study,
        are_independent: bool,
    ) -> Result<Answer<Self>> {
        let (mut intervals, mut warnings) = (buffer::with_capacity(estimates.len())?, Vec::new());
        for (&estimate, &auc) in estimates.iter().zip(&groups.auc) {
            interrupt::pace(intervals.len(), 1)?;
            let interval =
                Estimate { auc, ..estimate }.interval(study.level, study.method, None)?;
            intervals.push(interval.value);
            warnings = if warnings.is_empty() { interval.warnings } else { warnings };
        }
        let lacks_variance = |each: &&Interval| !each.estimate.is_nan() && each.std_error.is_nan();
        let count = intervals.iter().filter(lacks_variance).count();
        warnings.extend((count > 0).then_some(Warning::GroupsWithoutVariance { count }));
        let sizes = buffer::collect(
            estimates.iter().map(|each| [each.size.for_variance, each.size.for_rare_cases]),
        )?;
        Ok(Answer { value: Self { groups, intervals, sizes, are_independent }, warnings })
    }

    /// The interval of [`Groups::mean`], for groups such as folds. The groups count as fixed, and only
    /// their rows as sampled.
    ///
    /// # Errors
    ///
    /// Unless the groups are independent, and as [`Groups::mean`].
    pub fn mean_interval(&self, weighting: Weighting, level: f64) -> Result<Answer<Interval>> {
        ensure!(
            self.are_independent,
            "The groups share rows or clusters, so their AUCs are not independent."
        );
        let errors = buffer::collect(self.intervals.iter().map(|interval| interval.std_error))?;
        let Groups { auc, positives, negatives, .. } = &self.groups;
        mean_interval(weighting, [auc, positives, negatives, &errors], &self.sizes, level)
    }
}

/// From the columns of a [`GroupIntervals`]: the AUCs, the positives, the negatives and the errors.
pub(crate) fn mean_interval(
    weighting: Weighting,
    [auc, positives, negatives, errors]: [&[f64]; 4],
    sizes: &[[f64; 2]],
    level: f64,
) -> Result<Answer<Interval>> {
    shape::same_lengths([auc.len(), errors.len(), sizes.len()].into_iter())?;
    let mut mean = weighting.mean(auc, positives, negatives)?;
    let weights = weighting.weights(auc, positives, negatives)?;
    let (total, mut variance, mut inverses) = (weights.iter().sum::<f64>(), 0.0, [0.0; 2]);
    for (group, weight) in (0..auc.len()).filter(|&group| !auc[group].is_nan()).zip(weights) {
        let square = (weight / total).powi(2);
        variance += square * errors[group].powi(2);
        inverses = [
            inverses[0] + square / (sizes[group][0] - 1.0),
            inverses[1] + square / sizes[group][1],
        ];
    }
    let count =
        (0..auc.len()).filter(|&group| !auc[group].is_nan() && errors[group].is_nan()).count();
    mean.warnings.extend((count > 0).then_some(Warning::GroupsWithoutVariance { count }));
    let size =
        Size { for_variance: 1.0 + inverses[0].recip(), for_rare_cases: inverses[1].recip() };
    mean.then(|auc| {
        let variance = if auc.is_nan() { f64::NAN } else { variance };
        Estimate { auc, variance, size }.interval(level, Method::Robust, None)
    })
}

/// What [`by_group`] gives, and what [`interval`](crate::interval) gives on each group's rows.
///
/// # Errors
///
/// What those two refuse, but for a group that has one class.
pub fn group_intervals<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    groups: impl Into<Table<'a>>,
    options: &Options<'a>,
    study: &Study<'a>,
) -> Result<Answer<GroupIntervals>> {
    let (inputs, keys) = (Inputs::new(y_true, y_score, options.sample_weight), groups.into());
    let mask = study.open(&inputs, &[], options.mask)?;
    let groups = by_group(inputs.labels, inputs.scores, keys, options)?;
    let (inputs, study) = (mask.apply(inputs), study.within(&mask));
    check_design(&inputs, &study)?;
    let keys = buffer::collect((0..keys.width()).map(|key| mask.rows_of(keys.column(key))))?;
    let group_of = DenseIds::new(&keys)?;
    let (order, ends) = group_of.rows_in_order()?;
    if ends.len() != groups.auc.len() {
        return Err(Error::InputChanged);
    }
    let (threads, tasks) = (options.threads.for_work(order.len()), ends.len().min(MAX_TASKS));
    let (outer, inner) = parallel::across_and_within(threads, ends.len());
    let positive = options.pos_label.number();
    let marks = Positives::Equal { labels: inputs.labels, positive, only_other: None }
        .marks(order.len())?;
    let of_group = |group: usize| {
        let rows = &order[group.checked_sub(1).map_or(0, |before| ends[before])..ends[group]];
        if groups.auc[group].is_nan() {
            return Ok(Estimate::UNDEFINED);
        }
        let floats = |array: Array| {
            buffer::filled(rows.len(), 0.0).map(|mut out| {
                read_floats(&array, Pick::At(rows), &mut out);
                out
            })
        };
        let wide =
            |array: Array| with_key!(Domain::of(array.dtype()), K => wide_keys::<K>(&array, rows));
        let marks = buffer::collect(rows.iter().map(|&row| marks[row] == 1))?;
        let (scores, weights) = (wide(inputs.scores)?, inputs.weights.map(floats).transpose()?);
        let (cluster, strata) =
            (study.cluster.map(wide).transpose()?, study.strata.map(wide).transpose()?);
        let own = Study {
            cluster: cluster.as_ref().map(Array::from),
            strata: strata.as_ref().map(Array::from),
            ..study
        };
        Ok(estimate(
            &Inputs::new(&marks, &scores, weights.as_ref().map(Array::from)),
            true.into(),
            &own,
            inner,
        )?
        .0
        .value)
    };
    let shares = parallel::map(outer, tasks, |(), task| {
        buffer::try_collect(parallel::share(ends.len(), tasks, task).map(of_group))
    })?;
    let mut estimates = buffer::with_capacity(ends.len())?;
    shares.into_iter().for_each(|share| estimates.extend(share));

    let are_independent = match study.cluster {
        Some(cluster) => {
            let strata = study.strata.map(|ids| DenseIds::new(&[ids])).transpose()?;
            Clusters::new(cluster, strata.as_ref())?.ids.within(&group_of)?.is_some()
        }
        None => true,
    };
    GroupIntervals::new(groups, estimates, &study, are_independent)
}

fn wide_keys<K: Key>(array: &Array, rows: &[usize]) -> Result<Vec<i64>> {
    let mut keys = buffer::filled(rows.len(), K::default())?;
    read_keys(array, Pick::At(rows), &mut keys).map_err(|_| Error::InputChanged)?;
    buffer::collect(keys.into_iter().map(K::into))
}

/// The checks that no group may escape by having one class.
fn check_design(inputs: &Inputs, study: &Study) -> Result<()> {
    inputs.weights.map(Weights::measure).transpose()?.iter().try_for_each(Weights::not_negative)?;
    study.check_ids(inputs.labels)
}

/// What [`by_column`] gives, and what [`interval`](crate::interval) gives on each column.
///
/// # Errors
///
/// What those two refuse, but for a column that has one class.
pub fn column_intervals<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Table<'a>>,
    options: &Options<'a>,
    study: &Study<'a>,
) -> Result<Answer<GroupIntervals>> {
    let tasks = Tasks::new(y_true.into(), y_score.into(), options.sample_weight, options.mask)?;
    study.open(&Inputs::new(tasks.labels, tasks.labels, tasks.weights), &[], None)?;
    shape::same_rows([Some(tasks.labels), study.cluster, study.strata])?;
    let (groups, width) = (by_column(tasks.labels, tasks.scores, options)?, tasks.scores.width());
    let threads = options.threads.for_work(tasks.labels.rows() * width);
    let estimates = each_column(
        tasks.tables(),
        width,
        threads,
        |column, [labels, scores, weights, mask], threads| {
            let mask = mask.map_or(Ok(Mask::default()), Mask::of_column)?;
            Tasks::with_column(column, [labels, scores, weights, None], |inputs| {
                let (inputs, study) = (mask.apply(*inputs), study.within(&mask));
                check_design(&inputs, &study)?;
                match groups.auc[column].is_nan() {
                    true => Ok(Estimate::UNDEFINED),
                    false => Ok(estimate(&inputs, options.pos_label, &study, threads)?.0.value),
                }
            })
        },
    )?;
    GroupIntervals::new(groups, estimates, study, false)
}
