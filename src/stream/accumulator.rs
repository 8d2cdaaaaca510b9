//! [`Accumulator`]: its settings, merging and splitting, and the results on the rows so far.

use super::addition::Addition;
use super::any_store::{AnyStore, with_store};
use super::header::Header;
use super::merged;
use super::rounding::Rounding;
use super::summary::{RangePairs, Summary};
use crate::base::answer::Answer;
use crate::base::error::{Error, Result, ensure};
use crate::base::label::Label;
use crate::curve::area::counted_pairs;
use crate::curve::points::Points;
use crate::curve::roc::Roc;
use crate::curve::weighted::WeightedPairs;
use crate::kernel::{Domain, Pairs};

/// Collects rows batch by batch, and merges with others. However the rows were batched or
/// merged, the AUC is that of [`score`](crate::score): bit for bit without weights, and with them up
/// to the rounding of their sums.
///
/// ```
/// use rocauc::{Accumulator, Batch};
///
/// let mut first = Accumulator::default();
/// first.update(&[0, 0], &[0.1, 0.4], &Batch::default())?;
/// let mut second = Accumulator::default();
/// second.update(&[true, true], &[0.35_f32, 0.8], &Batch::default())?;
///
/// first.merge(&Accumulator::from_bytes(&second.to_bytes()?)?)?;
/// assert_eq!(first.score()?.value, 0.75);
/// # Ok::<(), rocauc::Error>(())
/// ```
///
/// Like that of a `Vec`, `clone` aborts if memory runs out. To get an error instead, merge into
/// [`empty_like`](Self::empty_like).
#[derive(Clone, Debug)]
pub struct Accumulator {
    pub(super) header: Header,
    /// One store for each type of score, in ascending order of domain. Scores of different types stay
    /// apart until a result is asked for.
    pub(super) stores: Vec<AnyStore>,
}

impl Default for Accumulator {
    /// Makes an exact accumulator, whose positive label is [unstated](crate::PosLabel::Unstated).
    fn default() -> Self {
        Self::without_rows(Header::new(None, None))
    }
}

impl Accumulator {
    /// Makes an empty accumulator in which `pos_label` counts as positive.
    ///
    /// With `mantissa_bits`, each score is rounded down to that many bits of mantissa. Memory then
    /// stops growing with the rows, and [`bounds`](Self::bounds) tells what the rounding can cost.
    ///
    /// # Errors
    ///
    /// If `mantissa_bits` is above 52, or `pos_label` is NaN.
    pub fn new(pos_label: impl Into<Label>, mantissa_bits: Option<u32>) -> Result<Self> {
        let (pos_label, rounding) =
            (pos_label.into(), mantissa_bits.map(Rounding::keeping).transpose()?);
        if matches!(pos_label, Label::Number(number) if number.to_f64().is_nan()) {
            return Err(Error::bad_option("pos_label", "a number or a string", pos_label));
        }
        Ok(Self::without_rows(Header::new(Some(pos_label), rounding)))
    }

    /// Makes an empty accumulator like [`new`](Self::new), but leaves the positive label
    /// [unstated](crate::PosLabel::Unstated). It is then 1, and a batch or merge that shows 1 to be the
    /// lesser of two labels is refused.
    ///
    /// # Errors
    ///
    /// If `mantissa_bits` is above 52.
    pub fn with_mantissa_bits(mantissa_bits: Option<u32>) -> Result<Self> {
        Ok(Self::without_rows(Header::new(None, mantissa_bits.map(Rounding::keeping).transpose()?)))
    }

    pub(super) fn without_rows(header: Header) -> Self {
        Self { header, stores: Vec::new() }
    }

    /// Gives the position of the store of this domain, or as an error the position where it belongs.
    pub(super) fn find_store(&self, domain: Domain) -> std::result::Result<usize, usize> {
        self.stores.binary_search_by_key(&domain, AnyStore::domain)
    }

    /// Forgets all rows.
    pub fn reset(&mut self) {
        *self = self.empty_like();
    }

    /// Makes an empty accumulator with the same settings.
    pub fn empty_like(&self) -> Self {
        Self::without_rows(self.header.emptied())
    }

    /// The label that counts as positive, which is 1 if it is unstated.
    pub fn pos_label(&self) -> &Label {
        &self.header.pos_label
    }

    /// Whether the positive label was stated, here or in an accumulator that was merged in.
    pub fn is_pos_label_stated(&self) -> bool {
        self.header.is_pos_label_stated
    }

    /// The bits of mantissa that are kept, or `None` for all.
    pub fn mantissa_bits(&self) -> Option<u32> {
        self.header.rounding.map(Rounding::mantissa_bits)
    }

    /// Whether any batch has had weights.
    pub fn is_weighted(&self) -> bool {
        self.header.weight_scale.is_weighted()
    }

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.header.rows
    }

    /// The bytes of memory that the state holds.
    pub fn memory(&self) -> usize {
        self.stores.iter().map(|store| with_store!(store, store => store.memory())).sum()
    }

    /// Adds the rows of `other`. If either states that the positive label is 1, the result does.
    ///
    /// # Errors
    ///
    /// If the settings differ, or the labels of the two would be refused in one batch. Nothing is
    /// then changed.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.add(Addition::new(self, &other.header, &other.stores)?)
    }

    /// Adds the rows of `other` like [`merge`](Self::merge), but without a copy if this accumulator is
    /// still empty.
    ///
    /// # Errors
    ///
    /// The errors are those of `merge`.
    pub fn absorb(&mut self, other: Self) -> Result<()> {
        self.add(Addition::new(self, &other.header, other.stores)?)
    }

    /// The AUC so far: NaN, with a warning, until both classes have come. Under `mantissa_bits`
    /// it is that of the rounded scores.
    ///
    /// # Errors
    ///
    /// If both labels have come and every weight is zero.
    pub fn score(&self) -> Result<Answer<f64>> {
        Summary::auc(&[self.summary()?])
    }

    /// Gives a low and a high value between which lie both the AUC of the unrounded scores and the
    /// [`score`](Self::score). Pairs that round alike count as all lost for the one and as all won for
    /// the other, unless neither score lost a bit. So without `mantissa_bits` both values are the score.
    ///
    /// # Errors
    ///
    /// The errors are those of `score`.
    pub fn bounds(&self) -> Result<Answer<(f64, f64)>> {
        let score = self.score()?;
        let Some(rounding) = self.header.rounding.filter(|_| !score.value.is_nan()) else {
            return Ok(score.map(|auc| (auc, auc)));
        };
        let (points, _) = merged::tally(&self.stores, self.header.weight_scale)?;
        let ties = rounding.doubtful_ties(&points);
        if !self.header.weight_scale.is_weighted() {
            let ties: u128 = ties.map(|(fp, tp)| fp as u128 * tp as u128).sum();
            let points = rounding.without_marks(points);
            let pairs = counted_pairs(&points.fp, &points.tp);
            let with = |half_wins| Pairs { half_wins, ..pairs }.auc();
            return Ok(Answer::sure((with(pairs.half_wins - ties), with(pairs.half_wins + ties))));
        }
        let tied: f64 =
            ties.map(|(fp, tp)| fp / points.negatives() * (tp / points.positives())).sum();
        // This bounds the rounding error of summing so many weights, in whatever order.
        let sum_error = 4.0 * (self.rows() as f64 + 4.0) * f64::EPSILON;
        let reach = tied / 2.0 + sum_error;
        Ok(score.map(|auc| ((auc - reach).max(0.0), (auc + reach).min(1.0))))
    }

    /// The curve of the rows so far. Under `mantissa_bits` its thresholds are rounded scores, and
    /// the counts at each are exact.
    ///
    /// # Errors
    ///
    /// Unless both classes have come, and one 64-bit type holds all the scores exactly.
    pub fn roc(&self) -> Result<Roc> {
        let Header { float_width, weight_scale, has_positive, .. } = self.header;
        if has_positive != self.header.negative.is_some() {
            return Err(Error::OneClass);
        }
        let (points, domain) = self.points()?;
        let text = "The scores mix types so that no 64-bit type holds them all as thresholds.";
        let domain = domain.ok_or_else(|| Error::Invalid(text.into()))?;
        Roc::of_points(points, domain, float_width, weight_scale)
    }

    /// Cuts the rows into `edges.len() + 1` accumulators by score, with equal scores pooled. Part
    /// `i` has the scores from `edges[i - 1]` up to but not including `edges[i]`.
    ///
    /// This is the first half of a distributed AUC: merge every worker's part `i`, and pass each
    /// result's [`summary`](Self::summary) to [`Summary::auc`].
    ///
    /// # Errors
    ///
    /// Unless the edges ascend.
    pub fn split(self, edges: &[f64]) -> Result<Vec<Self>> {
        ensure!(edges.is_sorted(), "The edges must ascend.");
        let Header { weight_scale, rounding, .. } = self.header;
        let mut parts = vec![Self::without_rows(self.header); edges.len() + 1];
        for store in self.stores {
            with_store!(store, store => {
                let ranges = store.cut_into_ranges(edges, weight_scale, rounding)?;
                parts.iter_mut().zip(ranges).for_each(|(part, range)| part.stores.push(range.into()));
            });
        }
        for part in &mut parts {
            // Pooled weights no longer tell how many rows they came from, so a weighted part that
            // has any goes on claiming them all.
            if !weight_scale.is_weighted() || part.total_weight() == 0.0 {
                part.header.rows = part.total_weight() as u64;
            }
        }
        Ok(parts)
    }

    /// Reduces the rows to a [`Summary`], which is all that a distributed AUC needs of them.
    ///
    /// # Errors
    ///
    /// Only for lack of memory, or an interrupt.
    pub fn summary(&self) -> Result<Summary> {
        let Header { weight_scale, rounding, has_positive, .. } = self.header;
        let totals = if weight_scale.is_weighted() {
            RangePairs::Weighted(WeightedPairs::of_points(&self.points()?.0), weight_scale)
        } else if let ([store], None) = (&self.stores[..], rounding) {
            RangePairs::Counted(with_store!(store, store => store.pairs())?)
        } else {
            let (points, _) = self.points()?;
            RangePairs::Counted(counted_pairs(&points.fp, &points.tp))
        };
        Ok(Summary { labels_seen: [self.header.negative.is_some(), has_positive], totals })
    }

    /// Gives the tally of all rows, without rounding marks, and the domain of its keys. The domain is
    /// `None` if the scores mix types so that none holds them all.
    fn points(&self) -> Result<(Points, Option<Domain>)> {
        let (points, domain) = merged::tally(&self.stores, self.header.weight_scale)?;
        Ok(match self.header.rounding {
            Some(rounding) => (rounding.without_marks(points), domain),
            None => (points, domain),
        })
    }

    /// The stored weight of all rows, which without weights is their number.
    pub(super) fn total_weight(&self) -> f64 {
        let scale = self.header.weight_scale;
        self.stores.iter().map(|store| with_store!(store, store => store.total_weight(scale))).sum()
    }
}
