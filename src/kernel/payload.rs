//! A *payload* is what travels with each row through a sort, such as its weight.

use crate::base::error::Result;

/// A type of payload. Rows that carry nothing have `()`.
pub(crate) trait Payload: Copy + Default + Send + Sync + 'static {
    /// Whether the payload holds anything. Rows that carry `()` can take shortcuts that lose track
    /// of single rows.
    const IS_CARRIED: bool = size_of::<Self>() > 0;
    /// Whether the payloads are weights, which are added up where other rows would be counted.
    const IS_WEIGHT: bool = false;

    /// Gives what the row adds to a tally.
    #[inline(always)]
    fn weight(self) -> Weight {
        1.0
    }

    /// Gives what the row adds to a placement.
    #[inline(always)]
    fn amount(self) -> u64 {
        1
    }
}

impl Payload for () {}

/// A row's weight. If the weights are large enough to overflow a sum, all have been scaled down.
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

/// A source of one payload for each of some [`Rows`](super::rows::Rows), read a block at a time.
pub(crate) trait Payloads<P>: Sync {
    /// Fills `out` with the payloads of the rows from `start` on.
    fn read_payloads(&self, start: usize, out: &mut [P]) -> Result<()>;
}

/// The payloads of rows that carry nothing.
pub(crate) struct NoPayloads;

impl Payloads<()> for NoPayloads {
    fn read_payloads(&self, _: usize, _: &mut [()]) -> Result<()> {
        Ok(())
    }
}

/// Payloads that give each row its own position.
pub(crate) struct RowNumbers;

impl Payloads<RowNumber> for RowNumbers {
    fn read_payloads(&self, start: usize, out: &mut [RowNumber]) -> Result<()> {
        out.iter_mut().zip(start..).for_each(|(out, row)| *out = RowNumber(row));
        Ok(())
    }
}
