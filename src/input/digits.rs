//! A column of keys as *digits*: whole numbers from 0 up to a base, which ascend as the keys do.

use std::hash::Hash;
use std::sync::Arc;

use super::factorize::{AT_ONCE, Factorizer};
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::Result;
use crate::base::interrupt::pace;
use crate::kernel::{BLOCK, Domain, Key, extremes, for_blocks, read_keys, vectorized, with_key};

/// The way in which a key becomes a digit.
pub(super) enum Encoding {
    /// The digit is the key less the `least` key, and is less than `base`.
    Offset { least: i64, base: u64 },
    /// The digit is the key's position among these distinct keys, which ascend.
    Rank(Vec<i64>),
}

impl Encoding {
    /// Returns the number of possible digits.
    pub(super) fn base(&self) -> u64 {
        match self {
            Self::Offset { base, .. } => *base,
            Self::Rank(keys) => keys.len() as u64,
        }
    }

    /// Returns the key that a digit stands for.
    pub(super) fn key(&self, digit: u64) -> i64 {
        match self {
            Self::Offset { least, .. } => least.wrapping_add_unsigned(digit),
            Self::Rank(keys) => keys[digit as usize],
        }
    }
}

/// The digit of each row of one column.
pub(super) struct Digits<'a> {
    pub(super) encoding: Arc<Encoding>,
    source: DigitSource<'a>,
}

/// Where the digits are read from.
enum DigitSource<'a> {
    /// Offsets are computed from the caller's column as it is read.
    InPlace { key: Array<'a>, least: i64 },
    /// Ranks are stored, one for each row.
    Ranks(Vec<i32>),
}

impl<'a> Digits<'a> {
    /// Encodes a column of finite keys: as offsets if they span at most `max_base` values, and
    /// otherwise as ranks.
    pub(super) fn new(key: Array<'a>, max_base: u64) -> Result<Self> {
        with_key!(Domain::of(key.dtype()), K => Self::of_keys::<K>(key, max_base))
    }

    fn of_keys<K: Key + Hash>(key: Array<'a>, max_base: u64) -> Result<Self> {
        let read = |start: usize, out: &mut [K]| read_keys(&key, Pick::From(start), out);
        let (mut least, mut most, mut keys) = (K::MAX, K::MIN, [K::default(); BLOCK]);
        let span = |least: K, most: K| most.into().abs_diff(least.into());
        for start in (0..key.len()).step_by(BLOCK) {
            let keys = &mut keys[..BLOCK.min(key.len() - start)];
            pace(start, keys.len())?;
            read(start, keys)?;
            let (low, high) = vectorized!(_ => extremes(keys));
            (least, most) = (least.min(low), most.max(high));
            if span(least, most) >= max_base {
                return Self::ranked(key.len(), read);
            }
        }
        let (least, base) = (least.into(), span(least, most).saturating_add(1));
        Ok(Self {
            encoding: Encoding::Offset { least, base }.into(),
            source: DigitSource::InPlace { key, least },
        })
    }

    /// Factorizes `len` keys into their ranks. `read(start, out)` writes up to a block of the keys.
    pub(super) fn ranked<K: Key + Hash>(
        len: usize,
        read: impl Fn(usize, &mut [K]) -> Result<()>,
    ) -> Result<Self> {
        let (mut factorizer, mut ranks) = (Factorizer::default(), buffer::filled(len, 0)?);
        let mut keys = [K::default(); BLOCK];
        for_blocks(0..len, |start, len| {
            read(start, &mut keys[..len])?;
            let mut pieces = keys[..len].chunks(AT_ONCE).zip(ranks[start..].chunks_mut(AT_ONCE));
            pieces.try_for_each(|(keys, codes)| factorizer.encode(keys, codes))
        })?;
        let distinct = buffer::collect(factorizer.rank(&mut ranks)?.into_iter().map(K::into))?;
        Ok(Self { encoding: Encoding::Rank(distinct).into(), source: DigitSource::Ranks(ranks) })
    }

    /// Writes the digits of up to a block of rows from `start` on.
    pub(super) fn read(&self, start: usize, out: &mut [i64]) -> Result<()> {
        let (key, least) = match &self.source {
            DigitSource::InPlace { key, least } => (key, *least),
            DigitSource::Ranks(ranks) => {
                let rows = out.iter_mut().zip(&ranks[start..]);
                vectorized!(_ => rows.for_each(|(out, &rank)| *out = rank.into()));
                return Ok(());
            }
        };
        // Clamping keeps a digit below the base even if the input has changed since it was measured.
        let most = self.encoding.base().cast_signed() - 1;
        let digit = |key: i64| key.wrapping_sub(least).max(0).min(most);
        if Domain::of(key.dtype()).is_wide() {
            read_keys(key, Pick::From(start), out)?;
            vectorized!(_ => out.iter_mut().for_each(|key| *key = digit(*key)));
        } else {
            let keys = &mut [0_i32; BLOCK][..out.len()];
            read_keys(key, Pick::From(start), keys)?;
            let rows = out.iter_mut().zip(keys);
            vectorized!(_ => rows.for_each(|(out, key)| *out = digit((*key).into())));
        }
        Ok(())
    }

    /// Appends each row's digit to its id, as `id * base + digit`, for up to a block of rows from
    /// `start` on. The caller has made sure that this cannot overflow.
    pub(super) fn append(&self, start: usize, ids: &mut [i64]) -> Result<()> {
        let (digits, base) = (&mut [0; BLOCK][..ids.len()], self.encoding.base().cast_signed());
        self.read(start, digits)?;
        vectorized!(_ => ids.iter_mut().zip(digits).for_each(|(id, digit)| *id = *id * base + *digit));
        Ok(())
    }
}
