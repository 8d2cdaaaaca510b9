//! What kind of labels an array holds, and which of them are positive.

use super::scrutiny::Scrutiny;
use super::values;
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::dtype::{Scalar, with_scalar};
use crate::base::error::{Argument, Error, Result};
use crate::base::interrupt::pace;
use crate::base::label::PosLabel;
use crate::base::number::Number;
use crate::kernel::{BLOCK, for_blocks, vectorized};

/// A search for a label starts with this few rows, since it usually ends there.
const FIRST_LOOK: usize = 32;

/// The two distinct labels of an array, in order. If it has only one, `low` and `high` are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LabelPair {
    pub(crate) low: Number,
    pub(crate) high: Number,
}

impl LabelPair {
    pub(crate) fn new(a: Number, b: Number) -> Self {
        if b < a { Self { low: b, high: a } } else { Self { low: a, high: b } }
    }

    pub(crate) fn is_single(self) -> bool {
        self.low == self.high
    }

    pub(crate) fn to_vec(self) -> Vec<Number> {
        if self.is_single() { vec![self.low] } else { vec![self.low, self.high] }
    }

    /// Refuses two labels of which neither is `pos_label`. A single label always passes.
    pub(crate) fn require(self, pos_label: Number) -> Result<()> {
        match self.is_single() || self.low == pos_label || self.high == pos_label {
            true => Ok(()),
            false => Err(Error::PosLabelAbsent { pos_label, labels: self.to_vec() }),
        }
    }

    /// Returns the label that counts as positive. An unstated `pos_label` means 1, and is refused if 1
    /// is the lesser of two labels, as in {1, 2}.
    pub(crate) fn positive(self, pos_label: PosLabel) -> Result<Number> {
        let positive = pos_label.number();
        if pos_label == PosLabel::Unstated && self.low == positive && !self.is_single() {
            return Err(Error::PosLabelNeeded { labels: self.to_vec() });
        }
        self.require(positive).map(|()| positive)
    }

    /// Returns 1 as the positive label if the labels are from {0, 1} or {-1, 1}, and refuses any
    /// others. That is scikit-learn's rule for a curve.
    pub(crate) fn implied_positive(self) -> Result<Number> {
        let (one, is_plain) = (Number::Int(1), (-1.0..=1.0).contains(&self.low.to_f64()));
        match is_plain && (self.is_single() || self.high == one) {
            true => Ok(one),
            false => Err(Error::PosLabelNeeded { labels: self.to_vec() }),
        }
    }
}

/// The kinds of labels that scikit-learn's `type_of_target` tells apart.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Binary(LabelPair),
    Multiclass,
    Multilabel(LabelPair),
    /// A kind that has no AUC, with scikit-learn's name for it.
    Unsupported(&'static str),
}

impl Target {
    /// Finds the kind of `labels`. A hopeful call stops at the first two distinct labels, if those are
    /// whole numbers.
    pub(crate) fn of(labels: &Array, scrutiny: Scrutiny) -> Result<Self> {
        let is_wide = labels.columns() > 1;
        if labels.len() == 0 {
            return Err(Error::Empty { shape: labels.shape() });
        }
        let pair = first_two(labels)?;
        let is_float = labels.dtype().is_float();
        let are_whole = !is_float || is_whole(pair.low.to_f64()) && is_whole(pair.high.to_f64());
        if are_whole
            && (scrutiny == Scrutiny::Hopeful || pair.is_single() || holds_only(labels, pair)?)
        {
            return Ok(if is_wide { Self::Multilabel(pair) } else { Self::Binary(pair) });
        }
        if is_float && values::any(labels, |value| !is_whole(value))? {
            values::finite(labels, Argument::YTrue)?;
            return Ok(Self::Unsupported(if is_wide {
                "continuous-multioutput"
            } else {
                "continuous"
            }));
        }
        Ok(if is_wide { Self::Unsupported("multiclass-multioutput") } else { Self::Multiclass })
    }

    /// Returns scikit-learn's name for this kind.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Binary(_) => "binary",
            Self::Multiclass => "multiclass",
            Self::Multilabel(_) => "multilabel-indicator",
            Self::Unsupported(name) => name,
        }
    }

    /// Returns the labels of a binary target, and refuses any other kind.
    pub(crate) fn two_labels(self) -> Result<LabelPair> {
        match self {
            Self::Binary(pair) => Ok(pair),
            Self::Multiclass => Err(Error::NotBinary { input: Argument::YTrue }),
            _ => Err(self.unsupported()),
        }
    }

    /// Returns the refusal for a call that does not take this kind.
    pub(crate) fn unsupported(self) -> Error {
        Error::LabelFormat(self.name())
    }
}

/// Whether a float survives a round trip through `i64`.
#[inline(always)]
fn is_whole(value: f64) -> bool {
    (value.trunc() == value) & (i64::MIN as f64..i64::MAX as f64).contains(&value)
}

/// Returns the first label and one that differs from it, or the first label twice if none differs.
fn first_two(labels: &Array) -> Result<LabelPair> {
    let (first, last) = (labels.number(0), labels.number(labels.len() - 1));
    // Trying the last row first saves a long search if the rows are sorted by label.
    if first != last {
        return Ok(LabelPair::new(first, last));
    }
    let same = Positives::Equal { labels: *labels, positive: first, only_other: None };
    let other = same.first_marked(labels.len(), 0)?.map_or(first, |row| labels.number(row));
    Ok(LabelPair::new(first, other))
}

/// Tells whether every label is one of `pair`.
fn holds_only(labels: &Array, pair: LabelPair) -> Result<bool> {
    // Marks are 0 or 1, so a search for 2 reads on until a third label stops it.
    match Positives::of(*labels, pair, pair.high).first_marked(labels.len(), 2) {
        Err(Error::Recheck) => Ok(false),
        other => other.map(|_| true),
    }
}

/// Which rows are positive.
#[derive(Clone, Copy)]
pub(crate) enum Positives<'a> {
    /// The rows whose label equals `positive`. If `only_other` is set, reading a label that is neither
    /// of the two returns [`Error::Recheck`].
    Equal { labels: Array<'a>, positive: Number, only_other: Option<Number> },
    /// The cells of a one-hot matrix in row-major order, where `hot` holds the column of each row's 1.
    OneHot { hot: &'a [usize], columns: usize },
}

impl<'a> Positives<'a> {
    /// Selects the rows labelled `positive`, among labels that are believed to hold only `pair`.
    /// Reading them verifies that, unless `pair` is two labels and `positive` is neither.
    pub(crate) fn of(labels: Array<'a>, pair: LabelPair, positive: Number) -> Self {
        let only_other = match positive {
            _ if positive == pair.low => Some(pair.high),
            _ if positive == pair.high || pair.is_single() => Some(pair.low),
            _ => None,
        };
        Self::Equal { labels, positive, only_other }
    }

    /// Writes 1 for a positive row and 0 for a negative one.
    pub(crate) fn mark(&self, pick: Pick, out: &mut [u8]) -> Result<()> {
        match *self {
            Self::Equal { labels, positive, only_other } => {
                let has_third = with_scalar!(labels.dtype(), T => {
                    mark_equal::<T>(&labels, positive, only_other.unwrap_or(positive), pick, out)
                });
                if has_third && only_other.is_some() { Err(Error::Recheck) } else { Ok(()) }
            }
            Self::OneHot { hot, columns } => {
                mark_hot(hot, columns, pick, out);
                Ok(())
            }
        }
    }

    /// Returns the mark of each of the first `len` rows: 1 for a positive, and 0 for a negative.
    pub(crate) fn marks(&self, len: usize) -> Result<Vec<u8>> {
        let mut marks = buffer::filled(len, 0)?;
        for_blocks(0..len, |start, len| self.mark(Pick::From(start), &mut marks[start..][..len]))?;
        Ok(marks)
    }

    /// Tells whether the first `len` rows hold both classes.
    pub(crate) fn are_mixed(&self, len: usize) -> Result<bool> {
        Ok(self.first_marked(len, 1)?.is_some() && self.first_marked(len, 0)?.is_some())
    }

    /// Returns the first of `len` rows that has this `mark`, if any has.
    fn first_marked(&self, len: usize, mark: u8) -> Result<Option<usize>> {
        let mut block = [0; BLOCK];
        let (mut start, mut stride) = (0, FIRST_LOOK);
        while start < len {
            let block = &mut block[..stride.min(len - start)];
            pace(start, block.len())?;
            self.mark(Pick::From(start), block)?;
            if block.contains(&mark) {
                return Ok(block.iter().position(|&found| found == mark).map(|row| start + row));
            }
            (start, stride) = (start + stride, BLOCK);
        }
        Ok(None)
    }
}

/// Marks the picked cells of a one-hot matrix. See [`Positives::OneHot`].
fn mark_hot(hot: &[usize], columns: usize, pick: Pick, out: &mut [u8]) {
    match pick {
        Pick::At(cells) => {
            let is_hot = |cell: usize| hot[cell / columns] == cell % columns;
            out.iter_mut().zip(cells).for_each(|(mark, &cell)| *mark = is_hot(cell).into());
        }
        Pick::From(start) => {
            out.fill(0);
            let rows = start / columns..(start + out.len()).div_ceil(columns);
            for cell in rows.map(|row| row * columns + hot[row]) {
                if let Some(mark) = out.get_mut(cell.wrapping_sub(start)) {
                    *mark = 1;
                }
            }
        }
    }
}

/// Marks the rows equal to `positive`, and tells whether any is neither that nor `other`.
#[inline(never)]
fn mark_equal<T: Scalar>(
    labels: &Array,
    positive: Number,
    other: Number,
    pick: Pick,
    out: &mut [u8],
) -> bool {
    let (near, other) = (T::near(positive), T::near(other));
    let is_exact = near.into() == positive;
    let positive = if is_exact { near } else { other };
    let has_third = vectorized!(_ => {
        let (positive, other, mut wide, mut narrow) = (positive, other, 0_u64, 0_u8);
        labels.read(pick, out, #[inline(always)] |label: T| {
            // The flags are summed in the labels' own width, or a vector would be narrowed twice.
            let is_third = (label != positive) & (label != other);
            if size_of::<T>() == 8 { wide += u64::from(is_third) } else { narrow |= u8::from(is_third) }
            u8::from(label == positive)
        });
        wide > 0 || narrow > 0
    });
    if !is_exact {
        out.fill(0);
    }
    has_third
}
