//! What may travel with each row through a sort.

use crate::base::error::Result;

pub(crate) trait Payload: Copy + Default + Send + Sync + 'static {
    /// False for `()`, whose rows can take shortcuts that lose track of single rows.
    const IS_CARRIED: bool = size_of::<Self>() > 0;
    /// Whether these are added up, where rows would be counted.
    const IS_WEIGHT: bool = false;

    /// What the row adds to a tally.
    #[inline(always)]
    fn weight(self) -> Weight {
        1.0
    }

    /// What the row adds to a placement.
    #[inline(always)]
    fn amount(self) -> u64 {
        1
    }
}

impl Payload for () {}

/// A row's weight, in the scale of its problem.
pub(crate) type Weight = f64;

impl Payload for Weight {
    const IS_WEIGHT: bool = true;

    #[inline(always)]
    fn weight(self) -> Weight {
        self
    }
}

/// A row's position in the input.
#[derive(Clone, Copy, Default)]
pub(crate) struct RowNumber(pub(crate) usize);

impl Payload for RowNumber {}

/// A row's weight, in whole units of its class.
#[derive(Clone, Copy, Default)]
pub(crate) struct Amount(pub(crate) u64);

impl Payload for Amount {
    const IS_WEIGHT: bool = true;

    #[inline(always)]
    fn amount(self) -> u64 {
        self.0
    }
}

/// The key of a row's score, for rows that are sorted by something else.
#[derive(Clone, Copy, Default)]
pub(crate) struct ScoreKey(pub(crate) i64);

impl Payload for ScoreKey {}

/// One payload for each of some [`Rows`](super::rows::Rows), read a block at a time.
pub(crate) trait Payloads<P>: Sync {
    fn read_payloads(&self, start: usize, out: &mut [P]) -> Result<()>;
}

pub(crate) struct NoPayloads;

impl Payloads<()> for NoPayloads {
    fn read_payloads(&self, _: usize, _: &mut [()]) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct RowNumbers;

impl Payloads<RowNumber> for RowNumbers {
    fn read_payloads(&self, start: usize, out: &mut [RowNumber]) -> Result<()> {
        out.iter_mut().zip(start..).for_each(|(out, row)| *out = RowNumber(row));
        Ok(())
    }
}
