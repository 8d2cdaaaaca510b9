//! Operating points: rows of a [`Roc`]'s table, and finding the one that meets a goal.

use super::roc::Roc;
use crate::base::error::{Error, Result, ensure};
use crate::base::number::Number;

/// What happens at one threshold. With weights, the counts are sums of weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OperatingPoint {
    /// The lowest score that is flagged, or infinity if none is.
    pub threshold: Number,
    /// Positives flagged.
    pub tp: f64,
    /// Negatives flagged.
    pub fp: f64,
    /// Negatives not flagged.
    pub tn: f64,
    /// Positives not flagged.
    pub fn_: f64,
    /// Rows flagged: `tp + fp`.
    pub alerts: f64,
    /// The share of positives flagged.
    pub tpr: f64,
    /// The share of negatives flagged.
    pub fpr: f64,
    /// `tp / alerts`, which is NaN if nothing is flagged.
    pub precision: f64,
}

/// What [`Roc::at`] looks for. Among equally good points it takes the one with the fewest alerts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Flag the rows whose score is at least this.
    Threshold(Number),
    /// The most positives caught with at most this many alerts.
    Alerts(f64),
    /// The most positives caught with at most this false-positive rate.
    Fpr(f64),
    /// The fewest alerts that catch this many positives.
    Tp(f64),
    /// The fewest alerts that reach this true-positive rate.
    Tpr(f64),
    /// The most positives caught at this precision or better.
    Precision(f64),
}

/// What [`Roc::best`] optimizes. Among equally good points it takes the one with the fewest alerts.
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// A power of two that brings `value` near 1. Products of scaled values neither overflow nor
/// round differently, so exact ties stay exact.
fn normalizer(value: f64) -> f64 {
    2_f64.powi(-(value.log2().clamp(-1000.0, 1000.0) as i32))
}

impl Roc {
    /// One row per distinct score, descending, after a first row where nothing is flagged.
    pub fn table(&self) -> impl ExactSizeIterator<Item = OperatingPoint> + Clone {
        (0..self.len()).map(|row| self.point(row))
    }

    /// Row `row` of the [`table`](Self::table).
    ///
    /// # Panics
    ///
    /// If there is no such row.
    #[inline]
    pub fn point(&self, row: usize) -> OperatingPoint {
        let (tp, fp) = (self.points.tp[row], self.points.fp[row]);
        OperatingPoint {
            threshold: self.threshold(row),
            tp: self.unscaled(tp),
            fp: self.unscaled(fp),
            tn: self.unscaled(self.points.negatives() - fp),
            fn_: self.unscaled(self.points.positives() - tp),
            alerts: self.unscaled(tp + fp),
            tpr: self.tpr(row),
            fpr: self.fpr(row),
            precision: tp / (tp + fp),
        }
    }

    /// The point that meets `goal`. It is one that a threshold really reaches. Every goal but
    /// precision takes logarithmic time.
    ///
    /// # Errors
    ///
    /// If no threshold meets the goal. The text names the nearest goal that is met.
    pub fn at(&self, goal: Goal) -> Result<OperatingPoint> {
        let rate = |name: &str, rate: f64| {
            ensure!((0.0..=1.0).contains(&rate), "{name} must be between 0 and 1. Got {rate}.");
            Ok(rate)
        };
        let last_within = |limit: f64, field: fn(OperatingPoint) -> f64| {
            self.fewest_alerts(self.rows_while(|row| field(self.point(row)) <= limit) - 1)
        };
        let first_reaching = |target: f64, field: fn(OperatingPoint) -> f64| {
            self.rows_while(|row| field(self.point(row)) < target)
        };
        Ok(self.point(match goal {
            Goal::Threshold(threshold) => {
                ensure!(!threshold.to_f64().is_nan(), "threshold must be a number. Got NaN.");
                self.rows_while(|row| self.threshold(row) >= threshold) - 1
            }
            Goal::Alerts(alerts) => {
                ensure!(
                    alerts >= 0.0,
                    "No threshold raises at most {alerts} alerts. The fewest is alerts=0."
                );
                last_within(alerts, |point| point.alerts)
            }
            Goal::Fpr(fpr) => last_within(rate("fpr", fpr)?, |point| point.fpr),
            Goal::Tp(tp) => {
                let most = self.positives();
                ensure!(
                    (0.0..=most).contains(&tp),
                    "No threshold catches {tp} positives. The range is tp=0 to tp={most}."
                );
                first_reaching(tp, |point| point.tp)
            }
            Goal::Tpr(tpr) => first_reaching(rate("tpr", tpr)?, |point| point.tpr),
            Goal::Precision(precision) => self.most_caught_at(rate("precision", precision)?)?,
        }))
    }

    /// The first row that catches as many positives as `row`.
    fn fewest_alerts(&self, row: usize) -> usize {
        self.points.tp.partition_point(|&tp| tp < self.points.tp[row])
    }

    fn most_caught_at(&self, precision: f64) -> Result<usize> {
        let precisions = (1..self.len()).map(|row| self.point(row).precision);
        let Some(last) = precisions.clone().rposition(|reached| reached >= precision) else {
            let highest = precisions.fold(0.0, f64::max);
            let text = format!(
                "No threshold reaches precision {precision}. The highest is precision={highest}."
            );
            return Err(Error::Invalid(text));
        };
        Ok(self.fewest_alerts(last + 1))
    }

    /// The best point by `criterion`.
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
                self.first_best(|tp, fp| tp * per_tp * negatives - fp * per_fp * positives)
            }
            Criterion::F1 => self.first_best(|tp, fp| tp / (tp + fp + positives)),
            Criterion::Cost { fp: cost_fp, fn_: cost_fn } => {
                let are_valid =
                    [cost_fp, cost_fn].iter().all(|cost| (0.0..f64::INFINITY).contains(cost));
                ensure!(
                    are_valid && cost_fp.max(cost_fn) > 0.0,
                    "Costs must be finite, not negative, and not both zero. Got cost_fp={cost_fp} and cost_fn={cost_fn}."
                );
                let [cost_fp, cost_fn] =
                    [cost_fp, cost_fn].map(|cost| cost * normalizer(cost_fp.max(cost_fn)));
                self.first_best(|tp, fp| -(fp * unit * cost_fp + (positives - tp) * unit * cost_fn))
            }
        };
        Ok(self.point(row))
    }

    fn first_best(&self, merit: impl Fn(f64, f64) -> f64) -> usize {
        let merits = self.points.tp.iter().zip(&self.points.fp).map(|(&tp, &fp)| merit(tp, fp));
        let first = (0, f64::NEG_INFINITY);
        merits.enumerate().fold(first, |best, next| if next.1 > best.1 { next } else { best }).0
    }
}
