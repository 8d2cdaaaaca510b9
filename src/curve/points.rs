//! A whole tally in memory: the points that every curve is drawn through.

use crate::buffer;
use crate::error::Result;
use crate::input::binary::Binary;
use crate::kernel::key::{Key, with_key};
use crate::kernel::rows::Rows;
use crate::kernel::tally::{Steps, Tallier};

/// Which points to keep. The first and the last always stay.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    All,
    /// Those where the ROC curve's step changes.
    RocCorners,
    /// Those next to a change in recall.
    RecallChanges,
}

/// One row per distinct score, descending, after a first row where nothing is flagged. The first
/// key means nothing.
#[derive(Clone, Debug)]
pub(crate) struct Points {
    pub(crate) keys: Vec<i64>,
    pub(crate) tp: Vec<f64>,
    pub(crate) fp: Vec<f64>,
}

impl Points {
    /// The first row alone, with room for `rows` more.
    pub(crate) fn with_capacity(rows: usize) -> Result<Self> {
        let start = |value| {
            buffer::with_capacity(rows + 1).map(|mut column: Vec<f64>| {
                column.push(value);
                column
            })
        };
        let mut keys = buffer::with_capacity(rows + 1)?;
        keys.push(0);
        Ok(Self { keys, tp: start(0.0)?, fp: start(0.0)? })
    }

    pub(crate) fn of(problem: &Binary, keep: Keep, threads: usize) -> Result<Self> {
        let is_weighted = problem.weights.is_some();
        with_key!(problem.domain(), K => Self::of_rows::<K>(problem, is_weighted, keep, threads))
    }

    pub(crate) fn of_rows<K: Key>(
        rows: &dyn Rows<K>,
        is_weighted: bool,
        keep: Keep,
        threads: usize,
    ) -> Result<Self> {
        // Pages that stay untouched cost nothing, and go back below.
        let mut points = Self::with_capacity(rows.len())?;
        let mut last_step = (f64::NAN, f64::NAN);
        Tallier::default().tally(rows, is_weighted, threads, |steps| {
            let from = points.len();
            points.append(steps)?;
            match keep {
                Keep::All => {}
                Keep::RocCorners => {
                    points.thin(from, &mut last_step, |a, b| (a.0 != b.0) | (a.1 != b.1))
                }
                Keep::RecallChanges => {
                    points.thin(from, &mut last_step, |a, b| (a.0 != 0.0) | (b.0 != 0.0))
                }
            }
            Ok(())
        })?;
        if points.len() < rows.len() / 8 * 7 {
            points.keys.shrink_to_fit();
            points.tp.shrink_to_fit();
            points.fp.shrink_to_fit();
        }
        Ok(points)
    }

    pub(crate) fn append<K: Key>(&mut self, steps: Steps<K>) -> Result<()> {
        buffer::reserve(&mut self.keys, steps.keys.len())?;
        self.keys.extend(steps.keys.iter().map(|&key| key.into()));
        buffer::extend(&mut self.tp, &steps.tp[1..])?;
        buffer::extend(&mut self.fp, &steps.fp[1..])
    }

    /// Judges each point that has just got a successor, from `from` on, by the (tp, fp) steps
    /// into and out of it. `step` is the one into the last point: NaN, which keeps it, for the first.
    #[inline(always)]
    fn thin(
        &mut self,
        from: usize,
        step: &mut (f64, f64),
        keeps: impl Fn((f64, f64), (f64, f64)) -> bool,
    ) {
        let len = self.len();
        let (keys, tp, fp) = (&mut self.keys[..len], &mut self.tp[..len], &mut self.fp[..len]);
        let from = from.max(2).min(len);
        let (mut last, mut into, mut at) = (from - 1, *step, (tp[from - 1], fp[from - 1]));
        for i in from..len {
            let next = (tp[i], fp[i]);
            let out = (next.0 - at.0, next.1 - at.1);
            last += usize::from(keeps(into, out));
            (keys[last], tp[last], fp[last]) = (keys[i], next.0, next.1);
            (into, at) = (out, next);
        }
        *step = into;
        self.keys.truncate(last + 1);
        self.tp.truncate(last + 1);
        self.fp.truncate(last + 1);
    }

    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn positives(&self) -> f64 {
        self.tp[self.len() - 1]
    }

    pub(crate) fn negatives(&self) -> f64 {
        self.fp[self.len() - 1]
    }
}
