//! Operating points: rows of a [`Roc`]'s table, and finding the one that meets a goal.

use super::TOLERANCE;
use super::roc::{Roc, Source};
use crate::base::error::{Error, Result};
use crate::base::number::Number;

/// The confusion matrix and the rates at one threshold. With weights, the counts are sums of weights.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// The lowest score that is flagged, or infinity if none is.
    pub threshold: Number,
    /// The true positives: positives that are flagged.
    pub tp: f64,
    /// The false positives: negatives that are flagged.
    pub fp: f64,
    /// The true negatives: negatives that are not flagged.
    pub tn: f64,
    /// The false negatives: positives that are not flagged.
    pub fn_: f64,
    /// The rows that are flagged: `tp + fp`.
    pub alerts: f64,
    /// The true-positive rate: the share of positives that are flagged.
    pub tpr: f64,
    /// The false-positive rate: the share of negatives that are flagged.
    pub fpr: f64,
    /// `tp / alerts`, which is NaN if nothing is flagged.
    pub precision: f64,
    pub(crate) origin: Origin,
}

/// How a point's threshold was found, which decides whether its rates have a binomial interval. It is
/// no part of the point's value, so all origins compare equal.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    /// The caller gave the threshold.
    FixedThreshold { is_weighted: bool },
    /// The threshold was chosen from the data, as by a goal or a criterion.
    Chosen,
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl OperatingPoint {
    /// The share of negatives not flagged: `1 - fpr`.
    pub fn specificity(&self) -> f64 {
        self.tn / (self.tn + self.fp)
    }

    /// The negative predictive value: the share of unflagged rows that are negative. It is NaN if all
    /// rows are flagged.
    pub fn npv(&self) -> f64 {
        self.tn / (self.tn + self.fn_)
    }

    /// The harmonic mean of precision and recall, which is 0 if no positive is flagged.
    pub fn f1(&self) -> f64 {
        self.tp / self.alerts.midpoint(self.tp + self.fn_)
    }
}

/// What [`Roc::at`] looks for. Among equally good points it takes the one with the fewest alerts.
///
/// A goal for a rate or a weight counts as met if it is missed by at most 1e-9 of its size, so that
/// rounding never changes the point. Without weights, `Alerts` and `Tp` count rows and must be whole
/// numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// Flag the rows whose score is at least this, compared in the scores' own float type. So 0.7 flags
    /// an `f32` score of 0.7, although that is a little less. Batches of several types count as the widest.
    Threshold(Number),
    /// Flag the rows whose score is at least this, by exact value.
    ExactThreshold(Number),
    /// The most positives caught with at most this many alerts.
    Alerts(f64),
    /// The most positives caught with at most this false-positive rate.
    Fpr(f64),
    /// The most positives caught at this specificity, `1 - fpr`, or better.
    Specificity(f64),
    /// The fewest alerts that catch this many positives.
    Tp(f64),
    /// The fewest alerts that reach this true-positive rate.
    Tpr(f64),
    /// The most positives caught at this precision or better.
    Precision(f64),
}

/// What [`Roc::best`] optimizes. Among points that are equally good, to within 1e-9, it takes the
/// one with the fewest alerts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Criterion {
    /// The greatest `tpr - fpr`.
    Youden,
    /// The greatest harmonic mean of precision and recall.
    F1,
    /// The least total cost.
    Cost {
        /// The cost of flagging one negative.
        fp: f64,
        /// The cost of missing one positive.
        fn_: f64,
    },
}

/// Returns a power of two that brings `value` near 1 when multiplied by it. Products of values that are
/// scaled this way cannot overflow.
fn normalizer(value: f64) -> f64 {
    /// Keeps the power itself a normal float.
    const MAX_EXPONENT: f64 = 1000.0;
    2_f64.powi(-(value.log2().clamp(-MAX_EXPONENT, MAX_EXPONENT) as i32))
}

/// Raises an upper limit by [`TOLERANCE`], so that a value that exceeds it only by rounding still
/// passes. `limit` must not be negative.
pub(super) fn loose_limit(limit: f64) -> f64 {
    limit * (1.0 + TOLERANCE)
}

/// Lowers a target by [`TOLERANCE`], so that a value that misses it only by rounding still reaches it.
/// `target` must not be negative.
pub(super) fn loose_target(target: f64) -> f64 {
    target * (1.0 - TOLERANCE)
}

/// Returns `rate` if it is between 0 and 1, allowing for rounding at 1, and otherwise an error about
/// the option `name`.
pub(super) fn rate(name: &'static str, rate: f64) -> Result<f64> {
    match rate >= 0.0 && loose_target(rate) <= 1.0 {
        true => Ok(rate),
        false => Err(Error::bad_option(name, "between 0 and 1", rate)),
    }
}

impl Roc {
    /// Lists every operating point: first the one where nothing is flagged, then one per distinct
    /// score, descending.
    pub fn table(&self) -> impl ExactSizeIterator<Item = OperatingPoint> + Clone {
        (0..self.len()).map(|row| self.point(row))
    }

    /// Returns one row of the [`table`](Self::table).
    ///
    /// # Panics
    ///
    /// If there is no such row.
    #[inline(always)]
    pub fn point(&self, row: usize) -> OperatingPoint {
        self.table_reader()(row)
    }

    /// Returns a closure that does what [`point`](Self::point) does, but faster in a loop. It holds
    /// copies of the values that all rows share, which the compiler would otherwise load again after
    /// each write.
    #[inline(always)]
    pub(crate) fn table_reader(&self) -> impl Fn(usize) -> OperatingPoint + Copy + Send {
        let (negatives, positives) = (self.points.negatives(), self.points.positives());
        let (keys, domain, unit) = (&self.points.keys[..], self.domain, self.unscaled(1.0));
        let (all_tp, all_fp) = (&self.points.tp[..keys.len()], &self.points.fp[..keys.len()]);
        #[inline(always)]
        move |row| {
            let (tp, fp) = (all_tp[row], all_fp[row]);
            OperatingPoint {
                threshold: if row == 0 { f64::INFINITY.into() } else { domain.number(keys[row]) },
                tp: tp * unit,
                fp: fp * unit,
                tn: (negatives - fp) * unit,
                fn_: (positives - tp) * unit,
                alerts: (tp + fp) * unit,
                tpr: tp / positives,
                fpr: fp / negatives,
                precision: tp / (tp + fp),
                origin: Origin::Chosen,
            }
        }
    }

    /// Finds the operating point that meets `goal`. It is always a row of the table, never an
    /// interpolation. Every goal but precision takes logarithmic time.
    ///
    /// # Errors
    ///
    /// [`Error::Unreachable`] if no threshold meets the goal, and [`Error::BadOption`] for a rate
    /// outside [0, 1] or a fraction of a row.
    pub fn at(&self, goal: Goal) -> Result<OperatingPoint> {
        let last_within = |limit: f64, field: fn(OperatingPoint) -> f64| {
            self.fewest_alerts(self.rows_while(|row| field(self.point(row)) <= limit) - 1)
        };
        let first_reaching = |target: f64, field: fn(OperatingPoint) -> f64| {
            self.rows_while(|row| field(self.point(row)) < target)
        };
        Ok(self.point(match goal {
            Goal::Threshold(threshold) => {
                return self.at(Goal::ExactThreshold(match self.threshold(1) {
                    Number::Float(_) => self.rounded_like_scores(threshold.to_f64()).into(),
                    Number::Int(_) => threshold,
                }));
            }
            Goal::ExactThreshold(threshold) => {
                if threshold.to_f64().is_nan() {
                    return Err(Error::bad_option("threshold", "a number", threshold));
                }
                let mut row = self.rows_while(|row| self.threshold(row) >= threshold) - 1;
                if self.source == Source::Reweighted && threshold.to_f64().is_finite() {
                    row = row.clamp(1, self.len() - 2);
                }
                let origin = Origin::FixedThreshold { is_weighted: self.is_weighted() };
                return Ok(OperatingPoint { origin, ..self.point(row) });
            }
            Goal::Alerts(asked) if asked >= 0.0 => {
                last_within(self.count("alerts", asked, loose_limit)?, |point| point.alerts)
            }
            Goal::Alerts(asked) => {
                return Err(Error::Unreachable { goal: "alerts", asked, limit: 0.0 });
            }
            Goal::Fpr(fpr) => last_within(loose_limit(rate("fpr", fpr)?), |point| point.fpr),
            Goal::Specificity(specificity) => {
                // The tolerance is applied both to the specificity and to the false-positive rate, and
                // the looser limit is used, so that this goal agrees with `Goal::Fpr`.
                let fpr = 1.0 - rate("specificity", specificity)?;
                let limit = loose_limit(fpr).max(1.0 - loose_target(specificity));
                last_within(limit, |point| point.fpr)
            }
            Goal::Tp(asked) => {
                let limit = self.positives();
                let target = (asked >= 0.0).then(|| self.count("tp", asked, loose_target));
                match target.transpose()? {
                    Some(target) if target <= limit => first_reaching(target, |point| point.tp),
                    _ => return Err(Error::Unreachable { goal: "tp", asked, limit }),
                }
            }
            Goal::Tpr(tpr) => first_reaching(loose_target(rate("tpr", tpr)?), |point| point.tpr),
            Goal::Precision(precision) => self.most_caught_at(rate("precision", precision)?)?,
        }))
    }

    /// Returns the number to compare with, for a goal that is a count. With weights, that is
    /// `loosen(asked)`. Without, it is `asked` as a whole number, and a fraction is refused.
    fn count(&self, name: &'static str, asked: f64, loosen: fn(f64) -> f64) -> Result<f64> {
        if self.is_weighted() {
            return Ok(loosen(asked));
        }
        if (asked.round() - asked).abs() > TOLERANCE * asked {
            return Err(Error::bad_option(name, "a whole number of rows", asked));
        }
        Ok(asked.round())
    }

    /// The first row that catches as many positives as `row`.
    fn fewest_alerts(&self, row: usize) -> usize {
        self.points.tp.partition_point(|&tp| tp < self.points.tp[row])
    }

    /// Finds the row that catches the most positives, with the fewest alerts, at a precision of at
    /// least `asked`.
    fn most_caught_at(&self, asked: f64) -> Result<usize> {
        let precisions = (1..self.len()).map(|row| self.point(row).precision);
        match precisions.clone().rposition(|reached| reached >= loose_target(asked)) {
            Some(last) => Ok(self.fewest_alerts(last + 1)),
            None if self.source != Source::Sample => Ok(0),
            None => {
                let limit = precisions.fold(0.0, f64::max);
                Err(Error::Unreachable { goal: "precision", asked, limit })
            }
        }
    }

    /// Finds the operating point that is best by `criterion`.
    ///
    /// # Errors
    ///
    /// If a cost is negative or not finite, or both are zero.
    pub fn best(&self, criterion: Criterion) -> Result<OperatingPoint> {
        let (positives, negatives) = (self.points.positives(), self.points.negatives());
        let unit = normalizer(positives + negatives);
        let row = match criterion {
            Criterion::Youden => {
                let (per_tp, per_fp) = (normalizer(positives), normalizer(negatives));
                let (positives, negatives) = (positives * per_tp, negatives * per_fp);
                // The rates are multiplied by both totals, which spares a division for each row.
                let merit = |tp, fp| tp * per_tp * negatives - fp * per_fp * positives;
                self.first_best(merit, |_| positives * negatives)
            }
            Criterion::F1 => self.first_best(|tp, fp| tp / (tp + fp + positives), f64::abs),
            Criterion::Cost { fp: cost_fp, fn_: cost_fn } => {
                let are_valid =
                    [cost_fp, cost_fn].iter().all(|cost| (0.0..f64::INFINITY).contains(cost));
                if !are_valid || cost_fp.max(cost_fn) == 0.0 {
                    return Err(Error::bad_option(
                        "costs",
                        "finite, not negative, and not both zero",
                        format!("cost_fp={cost_fp} and cost_fn={cost_fn}"),
                    ));
                }
                let [cost_fp, cost_fn] =
                    [cost_fp, cost_fn].map(|cost| cost * normalizer(cost_fp.max(cost_fn)));
                let cost =
                    |tp: f64, fp: f64| fp * unit * cost_fp + (positives - tp) * unit * cost_fn;
                self.first_best(|tp: f64, fp: f64| -cost(tp, fp), f64::abs)
            }
        };
        Ok(self.point(row))
    }

    /// Finds the first row whose `merit(tp, fp)` is the greatest. A row that falls short by at most
    /// `TOLERANCE * size(greatest)` counts as equally good.
    fn first_best(&self, merit: impl Fn(f64, f64) -> f64, size: impl Fn(f64) -> f64) -> usize {
        let mut merits = self.points.tp.iter().zip(&self.points.fp).map(|(&tp, &fp)| merit(tp, fp));
        let greatest = merits.clone().fold(f64::NEG_INFINITY, f64::max);
        let enough = greatest - TOLERANCE * size(greatest);
        merits.position(|merit| merit >= enough).unwrap_or(0)
    }
}
