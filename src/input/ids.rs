//! One or more columns of keys as a single column of whole-number ids.
//!
//! Each key is one digit of a row's id, so the ids ascend as the keys do: by the first key, then by the
//! second. The ids are not stored. They are put together a block at a time, and a key that is a small
//! integer already is read in place. When there are too many possible ids, those that occur are
//! factorized, and their ranks become the only digit.

use std::sync::Arc;

use super::digits::{Digits, Encoding};
use crate::base::array::Array;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{collect_paced, pace};
use crate::base::number::Values;
use crate::kernel::{BLOCK, Domain, for_blocks};

/// Among ids that will be sorted, a key is factorized if it spans more than this many values for each
/// row, as days in nanoseconds do. Its offsets would put the ids in tight clumps, which are slow to sort.
const MAX_SPAN_PER_ROW: u64 = 16;

/// The id of each row.
pub(crate) struct Ids<'a> {
    /// The digits of an id, with the most significant first.
    digits: Vec<Arc<Digits<'a>>>,
    codebook: Codebook,
    rows: usize,
    /// Every id is less than this. Some of those ids may have no rows.
    pub(crate) count: usize,
}

/// The steps by which keys became ids, in order. Undoing them turns an id back into its keys.
pub(crate) struct Codebook(Vec<Step>);

/// One step in the making of ids.
enum Step {
    /// A key of this domain was appended as the last digit.
    Appended(Arc<Encoding>, Domain),
    /// The ids so far were replaced by their ranks.
    Factorized(Arc<Encoding>),
}

impl Codebook {
    /// Returns the keys that `ids` stand for, one column for each key.
    pub(crate) fn keys(&self, mut ids: Vec<i64>) -> Result<Vec<Values>> {
        let mut columns = Vec::new();
        for step in self.0.iter().rev() {
            match step {
                Step::Factorized(ranks) => {
                    ids.iter_mut().for_each(|id| *id = ranks.key(*id as u64))
                }
                Step::Appended(encoding, domain) => {
                    let keys = ids.iter_mut().map(|id| {
                        let digit = *id as u64 % encoding.base();
                        *id = (*id as u64 / encoding.base()) as i64;
                        encoding.key(digit)
                    });
                    buffer::push(&mut columns, domain.values(buffer::collect(keys)?))?;
                }
            }
        }
        columns.reverse();
        Ok(columns)
    }
}

impl<'a> Ids<'a> {
    /// Makes ids that can index a table, because their `count` is at most the number of rows.
    ///
    /// There must be at least one key and one row. The keys are finite, and have the same rows.
    pub(crate) fn dense(keys: &[Array<'a>]) -> Result<Self> {
        let mut ids = Self::new(keys, keys[0].len() as u64)?;
        ids.make_dense()?;
        Ok(ids)
    }

    /// Returns the id of every row, for sorting, and the codebook. These ids may be far apart, which saves
    /// factorizing the combinations of the keys. The keys are as for [`dense`](Self::dense).
    pub(crate) fn sparse(keys: &[Array<'a>]) -> Result<(Vec<i64>, Codebook)> {
        Self::new(keys, MAX_SPAN_PER_ROW.saturating_mul(keys[0].len() as u64))?.into_column()
    }

    /// Makes a digit of each key. A key that spans more than `max_base` values is factorized first.
    fn new(keys: &[Array<'a>], max_base: u64) -> Result<Self> {
        let codebook = Codebook(Vec::new());
        let mut ids = Self { digits: Vec::new(), codebook, rows: keys[0].len(), count: 1 };
        for &key in keys {
            ids.append(Digits::new(key, max_base)?.into(), Domain::of(key.dtype()))?;
        }
        Ok(ids)
    }

    /// Adds a last digit. If the ids would overflow, they are factorized first to make room.
    fn append(&mut self, digits: Arc<Digits<'a>>, domain: Domain) -> Result<()> {
        let grown =
            |count: usize| isize::try_from(count as u128 * u128::from(digits.encoding.base()));
        if grown(self.count).is_err() && !self.digits.is_empty() {
            self.factorize()?;
        }
        self.count = grown(self.count).map_err(|_| Error::OutOfMemory)?.cast_unsigned();
        buffer::push(&mut self.codebook.0, Step::Appended(Arc::clone(&digits.encoding), domain))?;
        buffer::push(&mut self.digits, digits)
    }

    /// Factorizes the ids if there are more possible ids than rows.
    fn make_dense(&mut self) -> Result<()> {
        if self.count > self.rows { self.factorize() } else { Ok(()) }
    }

    /// Replaces each id with its rank among the ids that occur.
    fn factorize(&mut self) -> Result<()> {
        let ranks = Digits::ranked(self.rows, |start, out| self.read(start, out))?;
        buffer::push(&mut self.codebook.0, Step::Factorized(Arc::clone(&ranks.encoding)))?;
        self.count = ranks.encoding.base() as usize;
        self.digits = vec![ranks.into()];
        Ok(())
    }

    /// Returns the id of every row, and the codebook. The digits' memory is freed.
    pub(super) fn into_column(self) -> Result<(Vec<i64>, Codebook)> {
        let mut ids = buffer::with_capacity(self.rows)?;
        self.for_blocks(|_, block| buffer::extend(&mut ids, block))?;
        Ok((ids, self.codebook))
    }

    /// Writes the ids of up to a block of rows from `start` on.
    pub(crate) fn read(&self, start: usize, out: &mut [i64]) -> Result<()> {
        self.digits[0].read(start, out)?;
        self.digits[1..].iter().try_for_each(|digits| digits.append(start, out))
    }

    /// Calls `visit` with the first row and the ids of each block.
    pub(crate) fn for_blocks(
        &self,
        mut visit: impl FnMut(usize, &[i64]) -> Result<()>,
    ) -> Result<()> {
        let mut ids = buffer::filled(self.rows.min(BLOCK), 0)?;
        for_blocks(0..self.rows, |start, len| {
            self.read(start, &mut ids[..len])?;
            visit(start, &ids[..len])
        })
    }

    /// Returns the `outer` id that the rows of each id have, or -1 for an id that has no rows. It
    /// returns `None` if the rows of some id have two different outer ids.
    fn within(&self, outer: &Self) -> Result<Option<Vec<i64>>> {
        let (mut table, most) = (buffer::filled(self.count, -1)?, self.rows.min(BLOCK));
        let (mut ids, mut outers) = (buffer::filled(most, 0)?, buffer::filled(most, 0)?);
        for start in (0..self.rows).step_by(BLOCK) {
            let (len, mut are_nested) = (BLOCK.min(self.rows - start), true);
            pace(start, len)?;
            self.read(start, &mut ids[..len])?;
            outer.read(start, &mut outers[..len])?;
            for (&id, &outer) in ids[..len].iter().zip(&outers) {
                let before = std::mem::replace(&mut table[id as usize], outer);
                are_nested &= (before < 0) | (before == outer);
            }
            if !are_nested {
                return Ok(None);
            }
        }
        Ok(Some(table))
    }

    /// Nests these ids in the `outer` ones, as clusters are nested in strata: an id that has rows in
    /// several outer ids is split into one for each. Both are dense, and `outer` is made of one key.
    ///
    /// Returns the outer id of each id, which may be -1 if the id has no rows.
    pub(crate) fn nest_in(&mut self, outer: &Self) -> Result<Vec<i64>> {
        if let Some(table) = self.within(outer)? {
            return Ok(table);
        }
        let ([last], [Step::Appended(_, domain)]) = (&outer.digits[..], &outer.codebook.0[..])
        else {
            unreachable!("one key makes one digit")
        };
        self.append(Arc::clone(last), *domain)?;
        self.make_dense()?;
        // The outer id is the last digit of an id, or of what the id was before it was factorized.
        let pair = |id: usize| match &self.digits[..] {
            [ranks] => ranks.encoding.key(id as u64),
            _ => id as i64,
        };
        collect_paced(self.count, |id| pair(id) % outer.count as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the rows in order of their ids, and where each id that occurs ends among them.
    fn rows_in_order(ids: &Ids) -> (Vec<usize>, Vec<usize>) {
        let mut all = Vec::new();
        ids.for_blocks(|_, block| buffer::extend(&mut all, block)).unwrap();
        let mut order: Vec<usize> = (0..all.len()).collect();
        order.sort_by_key(|&row| all[row]);
        all.sort_unstable();
        (order, (1..=all.len()).filter(|&end| all.get(end) != Some(&all[end - 1])).collect())
    }

    /// The keys are read in place or ranked, alone and in pairs that must be factorized or need not.
    #[test]
    fn ids_ascend_as_their_keys_do() {
        const ROWS: usize = 3 * BLOCK + 7;
        let column = |values: usize, step: i64| -> Vec<i64> {
            (0..ROWS).map(|row| ((row * row + row / 3) % values) as i64 * step - 40).collect()
        };
        let mut sparse_at_last = column(9, 1);
        sparse_at_last[ROWS - 1] = i64::MAX;
        let columns =
            [column(1, 1), column(7, 3), column(700, 2), column(90, -1 << 50), sparse_at_last];
        for (first, second) in columns.iter().flat_map(|a| columns.iter().map(move |b| (a, b))) {
            let ids = Ids::dense(&[first.into(), second.into()]).unwrap();
            let mut expected: Vec<usize> = (0..ROWS).collect();
            let key = |row: &usize| (first[*row], second[*row]);
            expected.sort_by_key(key);
            let sizes = expected.chunk_by(|a, b| key(a) == key(b)).map(<[usize]>::len);
            let ends = sizes.scan(0, |end, size| Some(std::mem::replace(end, *end + size) + size));
            assert!(ids.count <= ROWS);
            assert_eq!(rows_in_order(&ids), (expected.clone(), ends.collect()));

            // Eight keys make most of these ids overflow, so that they are factorized on the way.
            let keys = [first, second].repeat(4);
            let arrays: Vec<Array> = keys.iter().map(|&key| key.into()).collect();
            let values: Vec<_> = keys.iter().map(|&key| Values::Int(key.clone())).collect();
            for column in [Ids::sparse(&arrays), Ids::dense(&arrays).and_then(Ids::into_column)] {
                let (ids, codebook) = column.unwrap();
                assert!(expected.is_sorted_by_key(|&row| ids[row]));
                assert_eq!(codebook.keys(ids).unwrap(), values);
            }

            let [outer, mut inner] = [first, second].map(|key| Ids::dense(&[key.into()]).unwrap());
            assert!(ids.within(&outer).unwrap().is_some());
            expected.sort_by_key(|&row| second[row]);
            let mut clusters = expected.chunk_by(|&a, &b| second[a] == second[b]);
            let are_nested =
                clusters.all(|rows| rows.iter().all(|&row| first[row] == first[rows[0]]));
            assert_eq!(inner.within(&outer).unwrap().is_some(), are_nested);

            let outers = inner.nest_in(&outer).unwrap();
            let (order, ends) = rows_in_order(&inner);
            expected.sort_by_key(|&row| (second[row], first[row]));
            assert_eq!((order, ends.len()), (expected, rows_in_order(&ids).1.len()));
            for row in 0..ROWS {
                let [mut own, mut its_outer] = [[0]; 2];
                inner.read(row, &mut own).and(outer.read(row, &mut its_outer)).unwrap();
                assert_eq!(outers[own[0] as usize], its_outer[0]);
            }
        }
    }
}
