//! Several columns of keys as one column of ids, which ascend as the keys do: by the first, then by
//! the second. Each key is a digit of the id.

use std::hash::Hash;

use super::numbering::{AT_ONCE, Numbering};
use crate::base::array::{Array, Pick};
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::pace;
use crate::base::number::Values;
use crate::kernel::cpu::vectorized;
use crate::kernel::key::{Domain, Key, extremes, read_keys, with_key};
use crate::kernel::rows::{BLOCK, for_blocks};

/// A key that spans more than this many values for each row is sparse, like days in nanoseconds. Its
/// ranks then serve as the digit, since ids in tight clusters are slow to sort.
const MAX_SPAN_PER_ROW: u64 = 16;

enum Digit {
    /// The key less the least one.
    Offset { least: i64, base: u64 },
    /// Its rank among these.
    Rank(Vec<i64>),
}

impl Digit {
    fn base(&self) -> u64 {
        match self {
            Self::Offset { base, .. } => *base,
            Self::Rank(keys) => keys.len() as u64,
        }
    }

    fn key(&self, digit: u64) -> i64 {
        match self {
            Self::Offset { least, .. } => least.wrapping_add_unsigned(digit),
            Self::Rank(keys) => keys[digit as usize],
        }
    }
}

/// How one key went into the ids.
struct Step {
    /// If set, the ids so far were first replaced by their ranks among these, to make room.
    earlier_ids: Option<Vec<i64>>,
    digit: Digit,
    domain: Domain,
}

pub(crate) struct Compound {
    pub(crate) ids: Vec<i64>,
    /// No id is as great as this.
    pub(crate) count: usize,
    steps: Vec<Step>,
}

impl Compound {
    /// The keys are finite, and have one length.
    pub(crate) fn new(keys: &[Array]) -> Result<Self> {
        let (mut ids, mut steps, mut count) =
            (buffer::filled(keys[0].len(), 0)?, Vec::new(), 1_u64);
        for key in keys {
            let domain = Domain::of(key.dtype());
            let (digit, ranks) = with_key!(domain, K => choose_digit::<K>(key))?;
            let mut earlier_ids = None;
            if count.saturating_mul(digit.base()) > i64::MAX as u64 {
                let distinct = renumber(&mut ids)?;
                count = distinct.len() as u64;
                earlier_ids = Some(distinct);
            }
            count = count.checked_mul(digit.base()).ok_or(Error::OutOfMemory)?;
            match digit {
                Digit::Offset { least, base } => append(&mut ids, key, least, base),
                Digit::Rank(_) => append(&mut ids, &Array::from(&ranks), 0, digit.base()),
            }?;
            buffer::push(&mut steps, Step { earlier_ids, digit, domain })?;
        }
        Ok(Self { ids, count: usize::try_from(count).unwrap_or(usize::MAX), steps })
    }

    /// With no more ids than rows, so that they can number a table. They no longer tell their keys.
    pub(crate) fn dense(keys: &[Array]) -> Result<Self> {
        let Self { mut ids, mut count, .. } = Self::new(keys)?;
        if count > ids.len() {
            count = renumber(&mut ids)?.len();
        }
        Ok(Self { ids, count, steps: Vec::new() })
    }

    /// The rows by ascending dense id, and where each id that occurs ends among them.
    pub(crate) fn rows_in_order(&self) -> Result<(Vec<usize>, Vec<usize>)> {
        let (mut ends, mut order) =
            (buffer::filled(self.count, 0)?, buffer::filled(self.ids.len(), 0)?);
        self.ids.iter().for_each(|&id| ends[id as usize] += 1);
        ends.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        for (row, &id) in self.ids.iter().enumerate() {
            pace(row, 1)?;
            order[ends[id as usize]] = row;
            ends[id as usize] += 1;
        }
        ends.dedup();
        ends.retain(|&end| end > 0);
        Ok((order, ends))
    }

    /// The keys of some ids, column by column.
    pub(crate) fn keys(&self, mut ids: Vec<i64>) -> Result<Vec<Values>> {
        let mut columns = buffer::with_capacity(self.steps.len())?;
        for Step { earlier_ids, digit, domain } in self.steps.iter().rev() {
            let keys = ids.iter_mut().map(|id| {
                let (earlier, own) = (*id as u64 / digit.base(), *id as u64 % digit.base());
                *id = earlier_ids.as_ref().map_or(earlier as i64, |ids| ids[earlier as usize]);
                digit.key(own)
            });
            columns.push(domain.values(buffer::collect(keys)?));
        }
        columns.reverse();
        Ok(columns)
    }
}

/// The ids of [`Compound::dense`], a block at a time. One key of few values is read in place.
pub(crate) struct DenseIds<'a> {
    source: Source<'a>,
    /// No id is as great as this.
    pub(crate) count: usize,
}

enum Source<'a> {
    Stored(Vec<i64>),
    Key { array: Array<'a>, least: i64 },
}

impl<'a> DenseIds<'a> {
    pub(crate) fn new(keys: &[Array<'a>]) -> Result<Self> {
        if let [array] = *keys {
            let (least, span) = with_key!(Domain::of(array.dtype()), K => range_of::<K>(&array))?;
            if span < array.len() as u64 {
                return Ok(Self { source: Source::Key { array, least }, count: span as usize + 1 });
            }
        }
        let Compound { ids, count, .. } = Compound::dense(keys)?;
        Ok(Self { source: Source::Stored(ids), count })
    }

    pub(crate) fn read(&self, start: usize, out: &mut [i64]) -> Result<()> {
        match &self.source {
            Source::Stored(ids) => out.copy_from_slice(&ids[start..][..out.len()]),
            Source::Key { array, least } => {
                read_digits(array, start, (*least, self.count as u64), out)?;
            }
        }
        Ok(())
    }
}

/// Replaces ids with their ranks, and gives the id of each rank.
fn renumber(ids: &mut [i64]) -> Result<Vec<i64>> {
    let (distinct, ranks) = ranked::<i64>(&Array::from(&*ids))?;
    ids.iter_mut().zip(ranks).for_each(|(id, rank)| *id = rank.into());
    Ok(distinct)
}

fn for_keys<K: Key>(array: &Array, mut visit: impl FnMut(usize, &[K]) -> Result<()>) -> Result<()> {
    let mut keys = [K::default(); BLOCK];
    for_blocks(0..array.len(), |start, len| {
        read_keys(array, Pick::From(start), &mut keys[..len])?;
        visit(start, &keys[..len])
    })
}

/// The least key, and how far the greatest is from it.
fn range_of<K: Key>(key: &Array) -> Result<(i64, u64)> {
    let (mut least, mut most) = (K::MAX, K::MIN);
    for_keys::<K>(key, |_, keys| {
        let (low, high) = vectorized!(_ => extremes(keys));
        (least, most) = (least.min(low), most.max(high));
        Ok(())
    })?;
    Ok((least.into(), most.into().abs_diff(least.into())))
}

/// With each row's rank, if that is the digit.
fn choose_digit<K: Key + Hash>(key: &Array) -> Result<(Digit, Vec<i32>)> {
    let (least, span) = range_of::<K>(key)?;
    if span / MAX_SPAN_PER_ROW < key.len() as u64 {
        return Ok((Digit::Offset { least, base: span + 1 }, Vec::new()));
    }
    ranked::<K>(key).map(|(distinct, ranks)| (Digit::Rank(distinct), ranks))
}

/// The distinct keys, and each row's rank among them.
fn ranked<K: Key + Hash>(array: &Array) -> Result<(Vec<i64>, Vec<i32>)> {
    let (mut numbering, mut ranks) = (Numbering::default(), buffer::filled(array.len(), 0)?);
    for_keys::<K>(array, |start, keys| {
        let mut blocks = keys.chunks(AT_ONCE).zip(ranks[start..].chunks_mut(AT_ONCE));
        blocks.try_for_each(|(keys, numbers)| numbering.number(keys, numbers))
    })?;
    Ok((buffer::collect(numbering.rank(&mut ranks)?.into_iter().map(K::into))?, ranks))
}

fn append(ids: &mut [i64], key: &Array, least: i64, base: u64) -> Result<()> {
    let mut digits = [0; BLOCK];
    for_blocks(0..ids.len(), |start, len| {
        read_digits(key, start, (least, base), &mut digits[..len])?;
        let rows = ids[start..].iter_mut().zip(&digits[..len]);
        vectorized!(_ => rows.for_each(|(id, digit)| *id = *id * base.cast_signed() + digit));
        Ok(())
    })
}

/// Up to a block of keys, less the least one.
fn read_digits(
    key: &Array,
    start: usize,
    (least, base): (i64, u64),
    out: &mut [i64],
) -> Result<()> {
    // Within the base even if the input has changed since it was measured.
    let digit = |key: i64| key.wrapping_sub(least).clamp(0, base.cast_signed() - 1);
    if Domain::of(key.dtype()).is_wide() {
        read_keys(key, Pick::From(start), out)?;
        vectorized!(_ => out.iter_mut().for_each(|key| *key = digit(*key)));
    } else {
        let keys = &mut [0_i32; BLOCK][..out.len()];
        read_keys(key, Pick::From(start), keys)?;
        vectorized!(_ => out.iter_mut().zip(keys).for_each(|(out, key)| *out = digit((*key).into())));
    }
    Ok(())
}
