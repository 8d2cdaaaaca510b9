//! The curve as it is drawn, with straight lines between its points.

use super::operating::{loose_limit, loose_target, rate};
use super::roc::Roc;
use crate::base::buffer;
use crate::base::error::Result;

impl Roc {
    /// The true-positive rate of the drawn curve at a false-positive rate, interpolated as in pROC.
    /// Where the curve is vertical, the top is taken. The point may lie between two thresholds, so that
    /// none reaches it.
    ///
    /// # Errors
    ///
    /// If `fpr` is not between 0 and 1.
    pub fn tpr_at(&self, fpr: f64) -> Result<f64> {
        let limit = loose_limit(rate("fpr", fpr)?);
        let row = self.rows_while(|row| self.fpr(row) <= limit) - 1;
        if row + 1 == self.len() || self.fpr(row) >= loose_target(fpr) {
            return Ok(self.tpr(row));
        }
        let along = (fpr - self.fpr(row)) / (self.fpr(row + 1) - self.fpr(row));
        Ok(self.tpr(row) + along * (self.tpr(row + 1) - self.tpr(row)))
    }

    /// The equal error rate: the false-positive rate where the drawn curve has `fpr == 1 - tpr`.
    pub fn eer(&self) -> f64 {
        let sum = |row| self.fpr(row) + self.tpr(row);
        let row = self.rows_while(|row| sum(row) < 1.0) - 1;
        let along = (1.0 - sum(row)) / (sum(row + 1) - sum(row));
        self.fpr(row) + along * (self.fpr(row + 1) - self.fpr(row))
    }

    /// Thins the [`table`](Self::table) for plotting, and returns the positions of the rows to keep,
    /// ascending. Wherever rows are left out, neither a rate nor the precision moves by more than
    /// `tolerance` between the kept rows on either side, so both the ROC and the precision-recall curve
    /// keep their shape.
    ///
    /// # Errors
    ///
    /// Only if memory runs out.
    pub fn outline(&self, tolerance: f64) -> Result<Vec<usize>> {
        self.outline_within(|_| tolerance)
    }

    /// Like [`outline`](Self::outline), but for a log or a probit axis. Wherever rows are left out, a
    /// rate moves by no more than `share` of its distance from 0 or 1, whichever is nearer. The
    /// precision may move freely.
    ///
    /// # Errors
    ///
    /// Only if memory runs out.
    pub fn outline_of_tails(&self, share: f64) -> Result<Vec<usize>> {
        self.outline_within(|rate| rate.map_or(1.0, |rate| share * rate.min(1.0 - rate)))
    }

    /// Returns the rows of an outline. `tolerance` says how far a value may move from the last kept
    /// row: it is called with each rate at that row, and with `None` for the precision.
    fn outline_within(&self, tolerance: impl Fn(Option<f64>) -> f64) -> Result<Vec<usize>> {
        let mut kept = vec![0, 1];
        let mut row = 1;
        while row + 1 < self.len() {
            // Up to row `far`, precision is highest if only positives are added and lowest if only
            // negatives are. The gap between those grows with `far`, so it can be bisected.
            let (tp, fp) = (&self.points.tp, &self.points.fp);
            let drift = |far: usize| tp[far] / (tp[far] + fp[row]) - tp[row] / (tp[row] + fp[far]);
            let moves =
                |far| [self.tpr(far) - self.tpr(row), self.fpr(far) - self.fpr(row), drift(far)];
            let limits = [Some(self.tpr(row)), Some(self.fpr(row)), None].map(&tolerance);
            let reach = self.rows_while(|far| {
                far <= row || moves(far).iter().zip(limits).all(|(&by, most)| by <= most)
            });
            row = (reach - 1).max(row + 1);
            buffer::push(&mut kept, row)?;
        }
        Ok(kept)
    }

    /// Returns a thinned curve that has only these rows of the table. They must ascend, and include the
    /// first and the last.
    #[cfg(feature = "python")]
    pub(crate) fn through(&self, rows: &[usize]) -> Result<Self> {
        let super::points::Points { keys, tp, fp } = &self.points;
        let pick = |column: &[f64]| buffer::collect(rows.iter().map(|&row| column[row]));
        let points = super::points::Points {
            keys: buffer::collect(rows.iter().map(|&row| keys[row]))?,
            tp: pick(tp)?,
            fp: pick(fp)?,
        };
        Self::of_points(points, self.domain, self.float_width, self.weight_scale)
    }
}
