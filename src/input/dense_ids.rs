//! Columns of keys as ids that can number a table: they ascend as the keys do, and stay below the
//! number of rows. Keys that are such ids already are read in place.

use std::sync::Arc;

use super::digits::Digits;
use crate::base::array::Array;
use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{collect_paced, pace};
use crate::kernel::rows::{BLOCK, for_blocks};

pub(crate) struct DenseIds<'a> {
    digits: Vec<Arc<Digits<'a>>>,
    rows: usize,
    /// No id is as great as this.
    pub(crate) count: usize,
}

impl<'a> DenseIds<'a> {
    /// There are keys. They are finite, and have the same rows, of which there are some.
    pub(crate) fn new(keys: &[Array<'a>]) -> Result<Self> {
        let rows = keys[0].len();
        let mut ids = Self { digits: buffer::with_capacity(keys.len())?, rows, count: 1 };
        for &key in keys {
            ids.append(Digits::new(key, rows as u64)?.into())?;
        }
        Ok(ids)
    }

    /// Adds a last digit. If there would be too many ids, their ranks become the only digit.
    fn append(&mut self, digits: Arc<Digits<'a>>) -> Result<()> {
        let count = i64::try_from(self.count as u128 * u128::from(digits.code.base()))
            .map_err(|_| Error::OutOfMemory)?;
        buffer::push(&mut self.digits, digits)?;
        if count > self.rows as i64 {
            self.digits =
                vec![Digits::ranked(self.rows, |start, out| self.read(start, out))?.into()];
        }
        self.count = self.digits.iter().map(|digits| digits.code.base() as usize).product();
        Ok(())
    }

    /// Up to a block.
    pub(crate) fn read(&self, start: usize, out: &mut [i64]) -> Result<()> {
        self.digits[0].read(start, out)?;
        self.digits[1..].iter().try_for_each(|digits| digits.append(start, out))
    }

    /// Shows `visit` each block of ids, and the row that it starts at.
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

    /// The outer id of each id, or -1 if it has no rows. `None` if an id has two.
    pub(crate) fn within(&self, outer: &Self) -> Result<Option<Vec<i64>>> {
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

    /// Splits any id that has rows in two outer ones, which are of one key. Gives the outer id of each,
    /// which may be -1 if it has no rows.
    pub(crate) fn nest_in(&mut self, outer: &Self) -> Result<Vec<i64>> {
        if let Some(table) = self.within(outer)? {
            return Ok(table);
        }
        let [last] = &outer.digits[..] else { unreachable!("one key makes one digit") };
        self.append(Arc::clone(last))?;
        let pair = |id: usize| match &self.digits[..] {
            [ranks] => ranks.code.key(id as u64),
            _ => id as i64,
        };
        collect_paced(self.count, |id| pair(id) % outer.count as i64)
    }

    /// The rows by ascending id, and where each id that occurs ends among them.
    pub(crate) fn rows_in_order(&self) -> Result<(Vec<usize>, Vec<usize>)> {
        // Read once, so that both passes see the same ids.
        let (mut ids, mut ends) =
            (buffer::with_capacity(self.rows)?, buffer::filled(self.count, 0)?);
        self.for_blocks(|_, block| {
            block.iter().for_each(|&id| ends[id as usize] += 1);
            buffer::extend(&mut ids, block)
        })?;
        ends.iter_mut().fold(0, |start, size| start + std::mem::replace(size, start));
        let mut order = buffer::filled(self.rows, 0)?;
        for (row, &id) in ids.iter().enumerate() {
            pace(row, 1)?;
            order[ends[id as usize]] = row;
            ends[id as usize] += 1;
        }
        ends.dedup();
        ends.retain(|&end| end > 0);
        Ok((order, ends))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keys that are read in place or ranked, alone and in pairs that must be renumbered or need not.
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
            let ids = DenseIds::new(&[first.into(), second.into()]).unwrap();
            let mut expected: Vec<usize> = (0..ROWS).collect();
            let key = |row: &usize| (first[*row], second[*row]);
            expected.sort_by_key(key);
            let sizes = expected.chunk_by(|a, b| key(a) == key(b)).map(<[usize]>::len);
            let ends = sizes.scan(0, |end, size| Some(std::mem::replace(end, *end + size) + size));
            assert!(ids.count <= ROWS);
            assert_eq!(ids.rows_in_order().unwrap(), (expected.clone(), ends.collect()));

            let [outer, mut inner] =
                [first, second].map(|key| DenseIds::new(&[key.into()]).unwrap());
            assert!(ids.within(&outer).unwrap().is_some());
            expected.sort_by_key(|&row| second[row]);
            let mut clusters = expected.chunk_by(|&a, &b| second[a] == second[b]);
            let are_nested =
                clusters.all(|rows| rows.iter().all(|&row| first[row] == first[rows[0]]));
            assert_eq!(inner.within(&outer).unwrap().is_some(), are_nested);

            let outers = inner.nest_in(&outer).unwrap();
            let (order, ends) = inner.rows_in_order().unwrap();
            expected.sort_by_key(|&row| (second[row], first[row]));
            assert_eq!((order, ends.len()), (expected, ids.rows_in_order().unwrap().1.len()));
            for row in 0..ROWS {
                let [mut own, mut its_outer] = [[0]; 2];
                inner.read(row, &mut own).and(outer.read(row, &mut its_outer)).unwrap();
                assert_eq!(outers[own[0] as usize], its_outer[0]);
            }
        }
    }
}
