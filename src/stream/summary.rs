//! A range of scores reduced to a few numbers, and the AUC of several such ranges.

use super::envelope::{Format, code_of, seal};
use crate::base::answer::Answer;
use crate::base::error::{Error, Result, ensure};
use crate::base::scale::WeightScale;
use crate::curve::weighted::WeightedPairs;
use crate::kernel::Pairs;

const FORMAT: Format = Format { magic: b"ROCSUM", version: 1, noun: "summary" };
/// With fewer rows than this in each class, no count of two ranges' pairs can overflow.
const MAX_CLASS_ROWS: u64 = 1 << 60;

/// All that a distributed AUC needs from one range of scores. See
/// [`Accumulator::split`](crate::Accumulator::split).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// Whether the negative and the positive label have been seen.
    pub(super) labels_seen: [bool; 2],
    pub(super) totals: RangePairs,
}

/// The pairs within one range of scores: exact counts, or with weights an AUC and each class's total.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RangePairs {
    Counted(Pairs),
    Weighted(WeightedPairs, WeightScale),
}

impl RangePairs {
    fn scale(self) -> WeightScale {
        match self {
            Self::Counted(_) => WeightScale::Unweighted,
            Self::Weighted(_, scale) => scale,
        }
    }

    /// Gives the AUC, and each class's total as a weight in `scale`.
    fn as_weights(self, scale: WeightScale) -> WeightedPairs {
        let (auc, totals) = match self {
            Self::Counted(pairs) => (pairs.auc(), [pairs.negatives as f64, pairs.positives as f64]),
            Self::Weighted(pairs, _) => (pairs.auc, [pairs.negatives, pairs.positives]),
        };
        let [negatives, positives] = totals.map(|total| self.scale().convert(total, scale));
        WeightedPairs { auc, negatives, positives }
    }

    /// Joins this range with the range `above`, whose scores are all greater.
    fn below(self, above: Self) -> Result<Self> {
        let both = if let (Self::Counted(pairs), Self::Counted(above)) = (self, above) {
            Self::Counted(pairs.below(above))
        } else {
            let scale = self.scale().max(above.scale());
            Self::Weighted(self.as_weights(scale).below(above.as_weights(scale)), scale)
        };
        ensure!(both.is_possible(), "A summary holds impossible counts.");
        Ok(both)
    }

    /// Whether real rows could have given these numbers. Numbers read from bytes may be anything.
    fn is_possible(self) -> bool {
        match self {
            Self::Counted(Pairs { half_wins, negatives, positives }) => {
                negatives.max(positives) < MAX_CLASS_ROWS
                    && half_wins <= 2 * u128::from(negatives) * u128::from(positives)
            }
            Self::Weighted(WeightedPairs { auc, negatives, positives }, _) => {
                [negatives, positives].iter().all(|total| (0.0..f64::INFINITY).contains(total))
                    && (auc.is_nan() || (0.0..=1.0).contains(&auc))
            }
        }
    }
}

impl Summary {
    /// Gives the AUC, which is NaN with no warning if it is undefined, and the stored weights of the
    /// negatives and of the positives.
    pub(super) fn auc_and_totals(self) -> (f64, [f64; 2]) {
        let WeightedPairs { auc, negatives, positives } =
            self.totals.as_weights(self.totals.scale());
        (auc, [negatives, positives])
    }

    /// Computes the AUC of ranges that do not overlap, given in ascending order of score.
    ///
    /// # Errors
    ///
    /// If both labels were seen and every weight is zero, or there are more than 2^60 rows.
    pub fn auc(ranges: &[Self]) -> Result<Answer<f64>> {
        if (0..2).any(|class| !ranges.iter().any(|range| range.labels_seen[class])) {
            return Ok(Answer::one_class());
        }
        match ranges[1..].iter().try_fold(ranges[0].totals, |all, next| all.below(next.totals))? {
            RangePairs::Counted(pairs) if pairs.auc().is_nan() => Ok(Answer::one_class()),
            RangePairs::Counted(pairs) => Ok(Answer::sure(pairs.auc())),
            RangePairs::Weighted(pairs, _) if pairs.negatives + pairs.positives == 0.0 => {
                Err(Error::AllWeightsZero)
            }
            RangePairs::Weighted(pairs, _) => Ok(pairs.answer()),
        }
    }

    /// Whether no row was seen. The parts of a split accumulator remember its labels, so this is
    /// false for a range that merely got none of its rows.
    pub fn is_empty(&self) -> bool {
        self.labels_seen == [false; 2]
    }

    /// Writes the summary as a few bytes, to send to another process.
    ///
    /// # Errors
    ///
    /// Only for lack of memory.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = FORMAT.begin();
        out.extend(self.labels_seen.map(u8::from));
        out.push(code_of(&WeightScale::ALL, &self.totals.scale()));
        match self.totals {
            RangePairs::Counted(Pairs { half_wins, negatives, positives }) => {
                out.extend(half_wins.to_le_bytes());
                out.extend([negatives, positives].map(u64::to_le_bytes).as_flattened());
            }
            RangePairs::Weighted(WeightedPairs { auc, negatives, positives }, _) => {
                out.extend([auc, negatives, positives].map(f64::to_le_bytes).as_flattened());
            }
        }
        seal(out)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    ///
    /// [`Error::Format`] if the bytes are something else, cut short, damaged, or of a newer version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = FORMAT.open(bytes)?;
        let labels_seen = [reader.flag()?, reader.flag()?];
        let totals = match reader.coded(&WeightScale::ALL)? {
            WeightScale::Unweighted => RangePairs::Counted(Pairs {
                half_wins: u128::from_le_bytes(reader.array()?),
                negatives: u64::from_le_bytes(reader.array()?),
                positives: u64::from_le_bytes(reader.array()?),
            }),
            scale => {
                let mut float = || reader.array().map(f64::from_le_bytes);
                let (auc, negatives, positives) = (float()?, float()?, float()?);
                RangePairs::Weighted(WeightedPairs { auc, negatives, positives }, scale)
            }
        };
        reader.finish(totals.is_possible()).map(|()| Self { labels_seen, totals })
    }
}
