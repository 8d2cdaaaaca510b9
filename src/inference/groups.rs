//! A confidence interval for the AUC of each group or column.

use super::bounds::{Estimate, Interval};
use super::group_means::{Mean, MeanSpread};
use super::models::Models;
use super::sampling::Sampling;
use super::study::{Study, WeightsAre};
use super::survey::{GroupStandings, Standings, Survey};
use crate::auc::by_column::by_column;
use crate::auc::each_column::each_column;
use crate::auc::groups::{Group, Groups, Weighting, check_grouped};
use crate::base::answer::{Answer, Warning};
use crate::base::array::Array;
use crate::base::error::{Error, Result};
use crate::base::table::Table;
use crate::base::{buffer, interrupt};
use crate::input::arrays::Inputs;
use crate::input::binary::Binary;
use crate::input::group_index::{GroupIndex, gather_floats, gather_keys};
use crate::input::labels::Positives;
use crate::input::mask::Mask;
use crate::input::options::Options;
use crate::input::scrutiny::{Scrutiny, checked};
use crate::input::tasks::Tasks;
use crate::input::weights::Weights;
use crate::input::{shape, values};
use crate::kernel::Domain;

/// [`Groups`] with an interval for each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupIntervals {
    /// The AUCs and the counts.
    pub groups: Groups,
    /// The interval of each group. It is NaN, with no warning, where a group has one class.
    pub intervals: Vec<Interval>,
    /// Two effective sizes for each group, each a number of independent rows of the smaller class. The
    /// first says how well the variance is estimated, and the second how likely rare cases are to have
    /// been missed.
    pub sizes: Vec<[f64; 2]>,
    /// The spread of the mean under each of [`Weighting::ALL`]. For columns it is empty.
    pub(crate) mean_spreads: Vec<MeanSpread>,
}

impl GroupIntervals {
    /// Makes each group's interval from its AUC in `groups` and its variance in `estimates`. Each kind
    /// of warning is given once for all groups.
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
        let value = Self { groups, intervals, sizes, mean_spreads: Vec::new() };
        Ok(Answer { value, warnings })
    }

    /// Returns the robust interval of [`Groups::mean`], for groups that are fixed and whose rows were
    /// sampled. It allows for the groups' sizes being random, and for clusters that span groups.
    ///
    /// If the groups are a sample of many, see [`Groups::mean_interval`].
    ///
    /// # Errors
    ///
    /// For columns, a `level` out of range, and as [`Groups::mean`].
    pub fn mean_interval(&self, weighting: Weighting, level: f64) -> Result<Answer<Interval>> {
        let mean = self.groups.as_mean(weighting)?;
        mean.interval_over_rows(&self.errors()?, self.mean_spreads[weighting as usize], level)
    }

    fn errors(&self) -> Result<Vec<f64>> {
        buffer::collect(self.intervals.iter().map(|interval| interval.std_error))
    }
}

/// Returns the result of [`by_group`](crate::by_group), with a confidence interval for each group.
///
/// For independent rows, it is the [`interval`](crate::interval) of the group's own rows. With
/// clusters or strata a group is a survey domain: its variance is that of all rows, with those of the
/// other groups at weight 0.
///
/// # Errors
///
/// Whatever `by_group` or `interval` refuses, except that a group may have one class.
pub fn group_intervals<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Array<'a>>,
    groups: impl Into<Table<'a>>,
    options: &Options<'a>,
    study: &Study<'a>,
) -> Result<Answer<GroupIntervals>> {
    let (inputs, keys) = (Inputs::new(y_true, y_score, options.sample_weight), groups.into());
    shape::table(&keys)?;
    let mask = study.open(&inputs, &keys.arrays()[..1], options.mask)?;
    let (inputs, study) = (mask.apply(inputs), study.within(&mask));
    let keys = buffer::collect((0..keys.width()).map(|key| mask.rows_of(keys.column(key))))?;
    let (marks, weights) = checked(|scrutiny| {
        let problem = check_grouped(&inputs, &keys, options.pos_label, scrutiny)?;
        // No kernel will read the scores of a group that has one class.
        values::finite(&inputs.scores, inputs.scores_name)?;
        Ok((problem.marks()?, problem.weights))
    })?;
    weights.iter().try_for_each(Weights::not_negative)?;
    let survey = (study.cluster.is_some() || study.strata.is_some())
        .then(|| Survey::new(Sampling::new(&study, inputs.labels, weights)?))
        .transpose()?;
    let all = AllRows { inputs, marks, study, survey };

    let index = GroupIndex::new(&keys)?;
    let threads = options.threads.for_work(all.marks.len());
    let found = index.map(threads, |rows, threads| all.estimate_group(rows, threads))?;

    let (mut groups, mut estimates) =
        (buffer::with_capacity(index.len())?, buffer::with_capacity(index.len())?);
    let mut relative_variances = buffer::with_capacity(index.len())?;
    let mut standings =
        all.survey.as_ref().map(|_| Standings::new(all.marks.len(), index.len())).transpose()?;
    for (at, own) in found.enumerate() {
        interrupt::pace(at, 1)?;
        groups.push(own.group);
        estimates.push(own.estimate);
        relative_variances.push(own.relative_variances);
        if let Some(standings) = &mut standings {
            standings.push(index.rows_of(at), &all.marks, own.standings)?;
        }
    }
    let mut keys = index.into_keys();
    let groups = Groups {
        groups: keys.remove(0),
        subgroups: keys,
        is_weighted: weights.is_some() && study.weights_are != Some(WeightsAre::Counts),
        are_columns: false,
        ..Groups::of_parts(vec![groups], Domain::I64)?
    };
    let mut found = GroupIntervals::new(groups, &estimates, &study)?;
    let GroupIntervals { groups, sizes, .. } = &found.value;
    // Weights that overflow leave a weighting with no mean, which is refused when it is asked for.
    let mean = |weighting| match groups.as_mean(weighting) {
        Err(Error::Invalid(_)) => groups.as_mean(Weighting::Uniform),
        mean => mean,
    };
    let means = Weighting::ALL.into_iter().map(mean);
    found.value.mean_spreads = match all.survey.zip(standings) {
        Some((survey, standings)) => survey.spreads(standings, means)?,
        None => {
            let (errors, of_group) = (found.value.errors()?, |at: usize| relative_variances[at]);
            let spread = |mean: Mean| mean.spread_of_independent(&errors, sizes, of_group);
            buffer::try_collect(means.map(|mean| mean.map(spread)))?
        }
    };
    Ok(found)
}

/// The checked rows of all groups, and their design.
struct AllRows<'a> {
    inputs: Inputs<'a>,
    /// Each row's class: 1 for a positive, and 0 for a negative.
    marks: Vec<u8>,
    study: Study<'a>,
    /// The design that the groups share, if the study has clusters or strata.
    survey: Option<Survey<'a>>,
}

/// What the rows of one group give.
struct GroupEstimate {
    /// The AUC and the class totals. The id is not used, since the index has the keys.
    group: Group,
    estimate: Answer<Estimate>,
    /// The squared coefficients of variation of the negatives' and the positives' totals, for
    /// independent rows.
    relative_variances: [f64; 2],
    /// These are empty without a survey or an AUC.
    standings: GroupStandings,
}

impl AllRows<'_> {
    /// Copies the `rows` of one group, and estimates their AUC and its variance.
    fn estimate_group(&self, rows: &[usize], threads: usize) -> Result<GroupEstimate> {
        let without_auc = |[negatives, positives]: [f64; 2]| GroupEstimate {
            group: Group { id: 0, auc: f64::NAN, negatives, positives },
            estimate: Answer::sure(Estimate::UNDEFINED),
            relative_variances: [0.0; 2],
            standings: GroupStandings::default(),
        };
        let marks = buffer::collect(rows.iter().map(|&row| self.marks[row] == 1))?;
        let weights = self.inputs.weights.map(|all| gather_floats(all, rows)).transpose()?;
        if !marks.contains(&!marks[0]) {
            let mut totals = [0.0; 2];
            totals[usize::from(marks[0])] = weights
                .map_or(rows.len() as f64, |own| own.iter().fold(0.0, |sum, weight| sum + weight));
            return Ok(without_auc(totals));
        }
        let gather = |column: Array| gather_keys(column, rows);
        let scores = gather(self.inputs.scores)?;
        let inputs = Inputs::new(&marks, &scores, weights.as_ref().map(Array::from));
        let has_weight = |weights: &[f64], class: bool| {
            marks.iter().zip(weights).any(|(&mark, &weight)| mark == class && weight > 0.0)
        };
        if weights.as_ref().is_some_and(|own| !has_weight(own, false) || !has_weight(own, true)) {
            // The totals are summed as `by_group` sums them, so that they have the same bits.
            let positives =
                Positives::Equal { labels: inputs.labels, positive: 1.into(), only_other: None };
            let problem = Binary::for_part(&inputs, positives, Scrutiny::Hopeful)?;
            let own = problem.weights.as_ref().expect("the inputs have weights");
            let group = Group::weighed::<i64>(0, &problem, (own, own), threads)?;
            return Ok(without_auc([group.negatives, group.positives]));
        }

        let cluster = self.study.cluster.map(gather).transpose()?;
        let strata = self.study.strata.map(gather).transpose()?;
        let study = Study {
            cluster: cluster.as_ref().map(Array::from),
            strata: strata.as_ref().map(Array::from),
            ..self.study
        };
        let mut model = Models::new(&[inputs], true.into(), &study, threads)?;
        let (influences, mut standings) = (&model.influences[0], GroupStandings::default());
        if let Some(survey) = &self.survey {
            survey.enclose(&mut model.sampling, rows)?;
            standings = GroupStandings::new(&model.sampling, influences, &marks)?;
        }
        let mut relative_variances = influences.totals.map(f64::recip);
        if let Some(weights) = weights.as_ref().filter(|_| !model.sampling.are_counts) {
            relative_variances = [0.0; 2];
            for (weight, side) in weights.iter().zip(marks.iter().map(|&mark| usize::from(mark))) {
                relative_variances[side] += (weight / influences.totals[side]).powi(2);
            }
        }
        let [negatives, positives] = influences.totals;
        let group = Group { id: 0, auc: influences.auc, negatives, positives };
        Ok(GroupEstimate { group, estimate: model.estimate()?, relative_variances, standings })
    }
}

/// Makes the checks that a column must pass even if it has one class.
fn check_design(inputs: &Inputs, study: &Study) -> Result<()> {
    inputs.weights.map(Weights::measure).transpose()?.iter().try_for_each(Weights::not_negative)?;
    study.check_ids(inputs.labels)
}

/// Returns the result of [`by_column`], with the [`interval`](crate::interval) of each column.
///
/// # Errors
///
/// Whatever `by_column` or `interval` refuses, except that a column may have one class.
pub fn column_intervals<'a>(
    y_true: impl Into<Array<'a>>,
    y_score: impl Into<Table<'a>>,
    options: &Options<'a>,
    study: &Study<'a>,
) -> Result<Answer<GroupIntervals>> {
    let tasks = Tasks::new(y_true.into(), y_score.into(), options.sample_weight, options.mask)?;
    study.open(&Inputs::new(tasks.labels, tasks.labels, tasks.weights), &[], None)?;
    shape::same_rows([Some(tasks.labels), study.cluster, study.strata])?;
    // `by_column` decides which refusal comes first, and which columns have no AUC.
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
