//! A whole tally in memory: the points that every curve is drawn through.

use crate::base::array::Pick;
use crate::base::buffer;
use crate::base::error::Result;
use crate::input::binary::Binary;
use crate::kernel::{
    BLOCK, Key, NoPayloads, Payload, Payloads, Rows, Tallier, TallySteps, for_blocks, with_key,
};

/// Which points of a curve to keep, as for scikit-learn's `drop_intermediate`. Those of the highest and
/// the lowest score always stay.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    All,
    /// Keep a point if the steps into it and out of it differ, in true or in false positives.
    RocCorners,
    /// Keep a point if the true positives change in the step into it or out of it.
    RecallChanges,
}

/// The cumulative true and false positives at each distinct score, descending, after a first row where
/// nothing is flagged. `keys` holds the scores as the kernel's keys, and its first entry is a
/// placeholder.
#[derive(Clone, Debug)]
pub(crate) struct Points {
    pub(crate) keys: Vec<i64>,
    pub(crate) tp: Vec<f64>,
    pub(crate) fp: Vec<f64>,
}

impl Points {
    /// Creates a curve that has only the first row, with room for `rows` more.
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

    /// Tallies a checked binary problem, and returns the points that `keep` selects.
    pub(crate) fn of(problem: &Binary, keep: Keep, threads: usize) -> Result<Self> {
        with_key!(problem.domain(), K => match &problem.weights {
            Some(weights) => Self::of_rows::<K, _>(problem, weights, keep, threads),
            None => Self::of_rows::<K, _>(problem, &NoPayloads, keep, threads),
        })
    }

    /// Tallies `rows` with their `weights`, and returns the points that `keep` selects.
    pub(crate) fn of_rows<K: Key, P: Payload>(
        rows: &dyn Rows<K>,
        weights: &dyn Payloads<P>,
        keep: Keep,
        threads: usize,
    ) -> Result<Self> {
        // Room for a point per row. Pages that stay untouched cost nothing, and `trimmed` frees them.
        let mut points = Self::with_capacity(rows.len())?;
        let mut thinner = Thinner::default();
        Tallier::default().tally(rows, weights, threads, |steps| {
            points.append(match keep {
                Keep::All => steps,
                Keep::RocCorners => thinner.thin(steps, |a, b| (a.0 != b.0) | (a.1 != b.1))?,
                Keep::RecallChanges => thinner.thin(steps, |a, b| (a.0 != 0.0) | (b.0 != 0.0))?,
            })
        })?;
        if let Some((key, (tp, fp), _)) = thinner.last {
            points.append(TallySteps { keys: &[key], tp: &[0.0, tp], fp: &[0.0, fp] })?;
        }
        if points.tp.get(1).is_some_and(|&tp| tp < 0.0) {
            points.sign_leading_zeros(rows, weights)?;
        }
        Ok(points.trimmed())
    }

    /// Turns the leading zeros of `fp` into -0.0 where scikit-learn has that, so that error messages
    /// match.
    ///
    /// scikit-learn adds `0 * weight` to the false positives for each positive row. So they are -0.0
    /// for as long as all rows are positives of negative weight, and its error about a rate that is not
    /// monotonic prints them that way.
    fn sign_leading_zeros<K: Key, P: Payload>(
        &mut self,
        rows: &dyn Rows<K>,
        source: &dyn Payloads<P>,
    ) -> Result<()> {
        let (mut keys, mut classes, mut weights) =
            ([K::default(); BLOCK], [0; BLOCK], [P::default(); BLOCK]);
        let mut greatest_other = None;
        for_blocks(0..rows.len(), |start, len| {
            rows.keys(Pick::From(start), &mut keys[..len])?;
            rows.classes(Pick::From(start), &mut classes[..len])?;
            source.read_payloads(start, &mut weights[..len])?;
            for ((&key, &class), weight) in
                keys[..len].iter().zip(&classes).zip(weights.map(P::weight))
            {
                if weight > 0.0 || (weight < 0.0 && class == 0) {
                    greatest_other = greatest_other.max(Some(key.into()));
                }
            }
            Ok(())
        })?;
        let leading = self.keys[1..].partition_point(|&key| Some(key) > greatest_other);
        self.fp[1..][..leading].fill(-0.0);
        Ok(())
    }

    /// Frees the unused capacity, if there is enough of it to matter.
    pub(crate) fn trimmed(mut self) -> Self {
        /// Freeing less than one part in this many is not worth the copy that it may take.
        const WORTH_FREEING: usize = 8;
        if self.len() < self.keys.capacity() / WORTH_FREEING * (WORTH_FREEING - 1) {
            self.keys.shrink_to_fit();
            self.tp.shrink_to_fit();
            self.fp.shrink_to_fit();
        }
        self
    }

    /// Appends the points of a stretch of the tally.
    pub(crate) fn append<K: Key>(&mut self, steps: TallySteps<K>) -> Result<()> {
        buffer::reserve(&mut self.keys, steps.keys.len())?;
        self.keys.extend(steps.keys.iter().map(|&key| key.into()));
        buffer::extend(&mut self.tp, &steps.tp[1..])?;
        buffer::extend(&mut self.fp, &steps.fp[1..])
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

/// A point, or the step between two, as (tp, fp).
type Counts = (f64, f64);

/// Drops points from a tally as it streams past. It runs one point behind, since a point is
/// judged by the steps into and out of it.
#[derive(Default)]
struct Thinner<K> {
    keys: Vec<K>,
    tp: Vec<f64>,
    fp: Vec<f64>,
    /// The point not yet judged, and the step into it.
    last: Option<(K, Counts, Counts)>,
}

impl<K: Key> Thinner<K> {
    /// Takes the next stretch of the tally, and returns the points that are now known to stay. `keeps`
    /// gets the steps into and out of a point. The result's leading totals, `tp[0]` and `fp[0]`, are
    /// not meaningful.
    #[inline(never)]
    fn thin(
        &mut self,
        steps: TallySteps<K>,
        keeps: impl Fn(Counts, Counts) -> bool,
    ) -> Result<TallySteps<'_, K>> {
        let len = steps.keys.len();
        let keys = buffer::scratch(&mut self.keys, len)?;
        let (all_tp, all_fp) =
            (buffer::scratch(&mut self.tp, len + 1)?, buffer::scratch(&mut self.fp, len + 1)?);
        let (tp, fp) = (&mut all_tp[1..][..len], &mut all_fp[1..][..len]);
        let skipped = usize::from(self.last.is_none()).min(len);
        // A step of NaN equals no other, which keeps the first point.
        let first = || {
            steps.keys.first().map(|&key| (key, (steps.tp[1], steps.fp[1]), (f64::NAN, f64::NAN)))
        };
        let mut kept = 0;
        if let Some((mut key, mut at, mut into)) = self.last.or_else(first) {
            let next = steps.keys[skipped..]
                .iter()
                .zip(&steps.tp[1 + skipped..])
                .zip(&steps.fp[1 + skipped..]);
            for ((&next_key, &next_tp), &next_fp) in next {
                let out = (next_tp - at.0, next_fp - at.1);
                (keys[kept], tp[kept], fp[kept]) = (key, at.0, at.1);
                kept += usize::from(keeps(into, out));
                (key, at, into) = (next_key, (next_tp, next_fp), out);
            }
            self.last = Some((key, at, into));
        }
        Ok(TallySteps { keys: &keys[..kept], tp: &all_tp[..=kept], fp: &all_fp[..=kept] })
    }
}
