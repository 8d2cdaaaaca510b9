//! An interval for each group or column.

use super::bounds::{Estimate, Interval};
use super::group_means::MeanSpread;
use super::models::Models;
use super::sampling::Sampling;
use super::study::Study;
use super::survey::{Standings, Survey};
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
    /// If the groups share clusters or strata, their joint part of the mean under each of
    /// [`Weighting::ALL`]. Otherwise it is empty.
    pub(crate) joint_spreads: Vec<MeanSpread>,
}

impl GroupIntervals {
    fn new(groups: Groups, estimates: &[Answer<Estimate>], study: &Study) -> Result<Answer<Self>> {
        let (mut intervals, mut warnings) = (buffer::with_capacity(estimates.len())?, Vec::new());
        for (estimate, &auc) in estimates.iter().zip(&groups.auc) {
            interrupt::pace(intervals.len(), 1)?;
            let interval =
                Estimate { auc, ..estimate.value }.interval(study.level, study.method, None)?;
            intervals.push(interval.value);
            warnings = if warnings.is_empty() { interval.warnings } else { warnings };
        }
        let is_thin = |each: &Answer<_>| each.warnings.contains(&Warning::SmallEffectiveSize);
        warnings.extend(estimates.iter().any(is_thin).then_some(Warning::SmallEffectiveSize));
        let lacks_variance = |each: &&Interval| !each.estimate.is_nan() && each.std_error.is_nan();
        let count = intervals.iter().filter(lacks_variance).count();
        warnings.extend((count > 0).then_some(Warning::GroupsWithoutVariance { count }));
        let sizes = estimates.iter().map(|each| each.value.size);
        let sizes = buffer::collect(sizes.map(|size| [size.for_variance, size.for_rare_cases]))?;
        let value = Self { groups, intervals, sizes, joint_spreads: Vec::new() };
        Ok(Answer { value, warnings })
    }

    /// The robust interval of [`Groups::mean`], if these groups are all there are, and only their rows
    /// were sampled. A cluster may span groups. A group that has an AUC but no variance counts with its
    /// squared distance from the mean.
    ///
    /// If the groups are a sample of many, see [`Groups::mean_interval`].
    ///
    /// # Errors
    ///
    /// For columns, a `level` out of range, and as [`Groups::mean`].
    pub fn mean_interval(&self, weighting: Weighting, level: f64) -> Result<Answer<Interval>> {
        let errors = buffer::collect(self.intervals.iter().map(|interval| interval.std_error))?;
        let joint = self.joint_spreads.get(weighting as usize).copied();
        self.groups.as_mean(weighting)?.interval_over_rows(&errors, &self.sizes, joint, level)
    }
}

/// What [`by_group`] gives, with an interval for each group.
///
/// For independent rows, that is what [`interval`](crate::interval) gives on the group's rows. With
/// clusters or strata a group is a survey domain: its variance is that of all rows, with those of the
/// other groups at weight 0.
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
    let survey = (study.cluster.is_some() || study.strata.is_some()).then(|| {
        let weights = inputs.weights.map(Weights::measure).transpose()?;
        Survey::new(Sampling::new(&study, inputs.labels, weights)?)
    });
    let survey = survey.transpose()?;
    let start_of = |group: usize| group.checked_sub(1).map_or(0, |before| ends[before]);
    // A survey also needs each row's deviation, and gets them group after group.
    let of_group = |group: usize, deviations: &mut Vec<f64>| {
        let rows = &order[start_of(group)..ends[group]];
        if groups.auc[group].is_nan() {
            let zeros = if survey.is_some() { rows.len() } else { 0 };
            buffer::scratch(deviations, deviations.len() + zeros)?;
            return Ok(Answer::sure(Estimate::UNDEFINED));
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
        let inputs = Inputs::new(&marks, &scores, weights.as_ref().map(Array::from));
        let mut model = Models::new(&[inputs], true.into(), &own, inner)?;
        if let Some(survey) = &survey {
            survey.enclose(&mut model.sampling, rows)?;
            let (terms, weights) = (model.influences[0].terms(), model.influences[0].weights);
            let classes = marks.iter().map(|&mark| usize::from(mark)).enumerate();
            buffer::reserve(deviations, rows.len())?;
            deviations.extend(classes.map(|(row, class)| terms.of(row, class) * weights[class]));
        }
        model.estimate()
    };
    let shares = parallel::map(outer, tasks, |(), task| {
        let (own, mut deviations) = (parallel::share(ends.len(), tasks, task), Vec::new());
        let estimates = buffer::try_collect(own.map(|group| of_group(group, &mut deviations)))?;
        Ok((estimates, deviations))
    })?;
    let (mut estimates, mut in_order) = (buffer::with_capacity(ends.len())?, Vec::new());
    for (own, deviations) in shares {
        estimates.extend(own);
        buffer::extend(&mut in_order, &deviations)?;
    }
    let mut found = GroupIntervals::new(groups, &estimates, &study)?;
    if let Some(survey) = survey {
        ensure!(ends.len() <= i32::MAX as usize, "A survey takes at most 2^31 groups.");
        let (classes, deviations) =
            (buffer::filled(order.len(), 0)?, buffer::filled(order.len(), 0.0)?);
        let mut standings = Standings { classes, deviations };
        for (group, at) in
            (0..ends.len()).flat_map(|g| (start_of(g)..ends[g]).map(move |at| (g, at)))
        {
            interrupt::pace(at, 1)?;
            standings.classes[order[at]] = 2 * group as u32 + u32::from(marks[order[at]]);
            standings.deviations[order[at]] = in_order[at];
        }
        let has_variance =
            buffer::collect(estimates.iter().map(|each| !each.value.variance.is_nan()))?;
        let means = Weighting::ALL.into_iter().map(|each| found.value.groups.as_mean(each));
        found.value.joint_spreads = survey.joint_spreads(&standings, &has_variance, means)?;
    }
    Ok(found)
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
                    true => Ok(Answer::sure(Estimate::UNDEFINED)),
                    false => Models::new(&[inputs], options.pos_label, &study, threads)?.estimate(),
                }
            })
        },
    )?;
    GroupIntervals::new(groups, &estimates, study)
}
