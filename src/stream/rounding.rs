//! `mantissa_bits`: scores rounded down, so that there are only so many distinct ones.
//!
//! Every score is stored as the key of an `f64`, so that all types round alike. Rounding clears the
//! key's low bits, and then sets the lowest as a *mark* if the score lost anything. Results treat a
//! marked and an unmarked key as one score. The mark only tells the bounds which ties are real.

use crate::base::array::{Array, Pick};
use crate::base::dtype::Dtype;
use crate::base::error::Result;
use crate::base::number::Number;
use crate::curve::points::Points;
use crate::input::options::count_within;
use crate::input::values::read_floats;
use crate::kernel::{BLOCK, Domain, Key, read_keys};

const F64_MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// The key of 2^53. From that magnitude on, an `f64` may stand for a neighbouring integer.
const FIRST_INEXACT_INTEGER: u64 = ((1_u64 << f64::MANTISSA_DIGITS) as f64).to_bits();

/// How far scores are rounded: the low bits of an `f64`'s mantissa that are dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rounding {
    dropped_bits: u32,
}

impl Rounding {
    /// The domain of every rounded score.
    pub(super) const DOMAIN: Domain = Domain::F64;

    /// Makes the rounding that keeps so many bits, or refuses more than an `f64` has.
    pub(super) fn keeping(mantissa_bits: u32) -> Result<Self> {
        count_within("mantissa_bits", mantissa_bits as usize, 0..=F64_MANTISSA_BITS as usize)?;
        Ok(Self { dropped_bits: F64_MANTISSA_BITS - mantissa_bits })
    }

    pub(super) fn mantissa_bits(self) -> u32 {
        F64_MANTISSA_BITS - self.dropped_bits
    }

    /// Rounds a key down, and leaves no mark. The lowest scores round up instead, since there is no
    /// finite value below them.
    #[inline(always)]
    pub(super) fn floor(self, key: i64) -> i64 {
        let kept = -1 << self.dropped_bits;
        (key & kept).max(-(f64::MAX.to_bits().cast_signed() & kept))
    }

    /// Rounds a key down, and marks it if that loses bits or it `has_lost_bits` already. If all 52 bits
    /// are kept, there is no room for a mark.
    #[inline(always)]
    pub(super) fn stored(self, key: i64, has_lost_bits: bool) -> i64 {
        let floor = self.floor(key);
        floor | i64::from((has_lost_bits | (floor != key)) & (self.dropped_bits > 0))
    }

    /// Whether a stored key is certain to equal the unrounded score of its rows.
    fn is_exact(self, key: i64) -> bool {
        match self.dropped_bits {
            0 => key.unsigned_abs() < FIRST_INEXACT_INTEGER,
            _ => self.floor(key) == key,
        }
    }

    /// Fills `out` with the rounded and marked keys of the picked scores. `K` must be the 64-bit key, and
    /// `out` at most a block long.
    pub(super) fn read<K: Key>(self, scores: &Array, pick: Pick, out: &mut [K]) -> Result<()> {
        let floats = &mut [0.0; BLOCK][..out.len()];
        read_floats(scores, pick, floats);
        read_keys(&Array::from(&*floats), Pick::From(0), out)?;
        let is_huge = |key: &K| (*key).into().unsigned_abs() >= FIRST_INEXACT_INTEGER;
        if !(matches!(scores.dtype(), Dtype::I64 | Dtype::U64) && out.iter().any(is_huge)) {
            out.iter_mut().for_each(|key| *key = K::truncate(self.stored((*key).into(), false)));
            return Ok(());
        }
        // The conversion took the nearest float, which may lie above the integer.
        let integers = &mut [0_i64; BLOCK][..out.len()];
        read_keys(scores, pick, integers)?;
        for ((key, &float), &integer) in out.iter_mut().zip(&*floats).zip(&*integers) {
            let (float, integer) =
                (Number::Float(float), Domain::of(scores.dtype()).number(integer));
            let below = (*key).into() - i64::from(float > integer);
            *key = K::truncate(self.stored(below, float != integer));
        }
        Ok(())
    }

    /// Turns a tally of stored keys into one of rounded scores, by joining each marked key with its
    /// unmarked twin.
    pub(super) fn without_marks(self, mut points: Points) -> Points {
        let mut last = 0;
        for row in 1..points.len() {
            let score = self.floor(points.keys[row]);
            last += usize::from(last == 0 || points.keys[last] != score);
            (points.keys[last], points.tp[last], points.fp[last]) =
                (score, points.tp[row], points.fp[row]);
        }
        points.keys.truncate(last + 1);
        points.tp.truncate(last + 1);
        points.fp.truncate(last + 1);
        points
    }

    /// Finds, in a tally of stored keys, the ties that rounding may have made: both scores round alike,
    /// and at least one lost bits. Each item is the weight of some negatives and of some positives, all
    /// of whose pairs are such ties.
    pub(super) fn doubtful_ties(self, points: &Points) -> impl Iterator<Item = (f64, f64)> {
        let mut first = 1;
        let scores = points.keys[1..].chunk_by(move |&a, &b| self.floor(a) == self.floor(b));
        scores.flat_map(move |keys| {
            // The tally descends, so the unmarked key comes last.
            let marked = keys.len() - usize::from(self.is_exact(keys[keys.len() - 1]));
            let [above, between, end] = [0, marked, keys.len()].map(|rows| first - 1 + rows);
            first += keys.len();
            let (fp, tp) = (&points.fp, &points.tp);
            [
                (fp[between] - fp[above], tp[end] - tp[above]),
                (fp[end] - fp[between], tp[between] - tp[above]),
            ]
        })
    }
}
