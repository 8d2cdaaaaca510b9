//! Several columns of keys as one column of ids, which ascend as the keys do: by the first, then by
//! the second. Each key is a digit of the id.

use super::digits::{Code, Digits};
use crate::base::array::Array;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::number::Values;
use crate::kernel::key::Domain;
use crate::kernel::rows::for_blocks;

/// A key that spans more than this many values for each row is sparse, like days in nanoseconds. Its
/// ranks then serve as the digit, since ids in tight clusters are slow to sort.
const MAX_SPAN_PER_ROW: u64 = 16;

/// How one key went into the ids.
struct Step {
    /// If set, the ids so far were first replaced by their ranks, to make room.
    earlier_ids: Option<Code>,
    code: Code,
    domain: Domain,
}

pub(crate) struct Compound {
    pub(crate) ids: Vec<i64>,
    steps: Vec<Step>,
}

impl Compound {
    /// The keys are finite, and have the same rows, of which there are some.
    pub(crate) fn new(keys: &[Array]) -> Result<Self> {
        let rows = keys[0].len();
        let (mut ids, mut steps, mut count) = (buffer::filled(rows, 0)?, Vec::new(), 1_u64);
        for &key in keys {
            let digits = Digits::new(key, MAX_SPAN_PER_ROW.saturating_mul(rows as u64))?;
            let mut earlier_ids = None;
            if count.saturating_mul(digits.code.base()) > i64::MAX as u64 {
                let ranks = Digits::ranked(rows, |start, out: &mut [i64]| {
                    out.copy_from_slice(&ids[start..][..out.len()]);
                    Ok(())
                })?;
                for_blocks(0..rows, |start, len| ranks.read(start, &mut ids[start..][..len]))?;
                count = ranks.code.base();
                earlier_ids = Some(ranks.code);
            }
            count = count.saturating_mul(digits.code.base());
            i64::try_from(count).map_err(|_| Error::OutOfMemory)?;
            for_blocks(0..rows, |start, len| digits.append(start, &mut ids[start..][..len]))?;
            let domain = Domain::of(key.dtype());
            buffer::push(&mut steps, Step { earlier_ids, code: digits.code, domain })?;
        }
        Ok(Self { ids, steps })
    }

    /// The keys of some ids, column by column.
    pub(crate) fn keys(&self, mut ids: Vec<i64>) -> Result<Vec<Values>> {
        let mut columns = buffer::with_capacity(self.steps.len())?;
        for Step { earlier_ids, code, domain } in self.steps.iter().rev() {
            let keys = ids.iter_mut().map(|id| {
                let (earlier, own) = (*id as u64 / code.base(), *id as u64 % code.base());
                *id = earlier_ids.as_ref().map_or(earlier as i64, |ids| ids.key(earlier));
                code.key(own)
            });
            columns.push(domain.values(buffer::collect(keys)?));
        }
        columns.reverse();
        Ok(columns)
    }
}
