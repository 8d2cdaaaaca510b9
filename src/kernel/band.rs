//! Reads a *band*, some neighbouring columns of a matrix, as one list of keys for each column.
//!
//! A row-major matrix is read along its rows, in memory order, and transposed in registers.
//! Stepping down each column would load every cache line once for each value in it.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::cpu::{CACHE_LINE_BYTES, vectorized};
use super::key::{Key, read_key_runs, read_keys};
use crate::base::array::{Array, Pick};
use crate::base::error::Result;
use crate::base::{buffer, interrupt};

/// A band of a row-major matrix takes a page of each row. Shorter runs are read at half the speed.
const ROW_BYTES: usize = 4096;
/// Rows are transposed this many at a time, or in the greatest multiple of it that has no more than
/// `STAGED_KEYS` keys. They then stay in the first-level cache.
const STAGED_ROWS: usize = 8;
const STAGED_KEYS: usize = 1024;

/// Gives the number of columns of `matrix` that are best read together.
pub(crate) fn width<K>(matrix: &Array) -> usize {
    if matrix.is_row_major() { ROW_BYTES / size_of::<K>() } else { 1 }
}

/// The keys of some rows of a band. Its buffers are reused from one read to the next.
#[derive(Default)]
pub(crate) struct Band<K> {
    /// The columns, one after another and `stride` apart.
    keys: Vec<K>,
    stride: usize,
    rows: usize,
    /// A few rows, as they were read and before they are transposed.
    staged: Vec<K>,
    /// The position in the matrix of each row's first cell in the band.
    first_cells: Vec<usize>,
}

impl<K: Key> Band<K> {
    /// Gives the keys in one of the band's columns, which are numbered from the band's first.
    pub(crate) fn column(&self, column: usize) -> &[K] {
        &self.keys[column * self.stride..][..self.rows]
    }

    /// Replaces the contents with these `columns` of the first `rows` picked rows.
    pub(crate) fn read(
        &mut self,
        matrix: &Array,
        columns: Range<usize>,
        pick: Pick,
        rows: usize,
    ) -> Result<()> {
        // The stride is an odd number of cache lines, or all columns would compete for a few sets of
        // the cache.
        let line = CACHE_LINE_BYTES / size_of::<K>();
        (self.rows, self.stride) = (rows, (rows.div_ceil(line) | 1) * line);
        let padded = columns.len().next_multiple_of(K::LANES);
        if columns.len() == 1 {
            let keys = buffer::scratch(&mut self.keys, rows)?;
            return read_keys(&matrix.column(columns.start), pick, keys);
        }
        let keys = buffer::scratch(&mut self.keys, padded * self.stride)?;
        let step = (STAGED_KEYS / padded / STAGED_ROWS).max(1) * STAGED_ROWS;
        let staged = buffer::scratch(&mut self.staged, step * padded)?;
        let first_cell = |i: usize| {
            let row = match pick {
                Pick::From(first) => first + i,
                Pick::At(rows) => rows[i],
            };
            row * matrix.columns() + columns.start
        };
        let first_cells = buffer::scratch(&mut self.first_cells, rows)?;
        let is_unbroken = matches!(pick, Pick::From(_)) && columns.len() == matrix.columns();
        if !is_unbroken {
            first_cells.iter_mut().enumerate().for_each(|(i, cell)| *cell = first_cell(i));
        }
        let pitch = if is_unbroken { columns.len() } else { padded };
        for start in (0..rows).step_by(step) {
            let end = rows.min(start + step);
            if is_unbroken {
                read_keys(
                    matrix,
                    Pick::From(first_cell(start)),
                    &mut staged[..(end - start) * pitch],
                )?;
            } else {
                interrupt::pace(start * pitch, step * pitch)?;
                read_key_runs(
                    matrix,
                    &first_cells[start..],
                    pitch,
                    &mut staged[..(end - start) * pitch],
                )?;
            }
            let (out, stride) = (&mut keys[start..], self.stride);
            vectorized!(simd => transpose(simd, (staged, pitch), (out, stride), [end - start, padded]));
        }
        Ok(())
    }
}

/// Transposes rows that lie `pitch` apart into columns that lie `stride` apart. It works in whole
/// squares of vectors, so both slices must have room for those.
#[inline(always)]
fn transpose<K: Key, S: Simd>(
    simd: S,
    (from, pitch): (&[K], usize),
    (to, stride): (&mut [K], usize),
    [rows, columns]: [usize; 2],
) {
    const MAX_LANES: usize = 8;
    for column in (0..columns).step_by(K::LANES) {
        for row in (0..rows).step_by(K::LANES) {
            let from = &from[row * pitch + column..];
            let mut square = [K::Vector::splat(simd, K::default()); MAX_LANES];
            for i in 0..K::LANES {
                square[i] = K::Vector::from_slice(simd, &from[i * pitch..][..K::LANES]);
            }
            for _ in 0..K::LANES.ilog2() {
                let before = square;
                for i in 0..K::LANES / 2 {
                    (square[2 * i], square[2 * i + 1]) =
                        before[i].interleave(before[i + K::LANES / 2]);
                }
            }
            let to = &mut to[column * stride + row..];
            for i in 0..K::LANES {
                square[i].store_slice(&mut to[i * stride..][..K::LANES]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<K: Key + crate::Element>() {
        let mut band = Band::<K>::default();
        for (rows, columns) in [(1, 2), (7, 3), (130, 8), (700, 10), (41, 67), (9, 1100)] {
            let cells: Vec<K> = (0..rows * columns).map(|cell| K::truncate(cell as i64)).collect();
            let by_row = Array::from(&cells).with_columns(columns).unwrap();
            let by_column = Array::from(&cells).with_columns(rows).unwrap().transposed();
            let backwards: Vec<_> = (0..rows).rev().collect();
            let picks = [
                (Pick::At(&backwards), backwards.clone()),
                (Pick::From(rows / 3), (rows / 3..rows).collect()),
            ];
            for matrix in [by_row, by_column] {
                for range in [0..columns, 1..columns, 0..columns / 2, columns - 1..columns] {
                    for (pick, picked) in &picks {
                        band.read(&matrix, range.clone(), *pick, picked.len()).unwrap();
                        for (i, column) in range.clone().enumerate() {
                            let cell = |row: &usize| matrix.number(row * columns + column);
                            let got = band.column(i).iter().map(|&key| key.into().into());
                            assert!(
                                picked
                                    .iter()
                                    .map(cell)
                                    .eq::<_>(got.collect::<Vec<crate::Number>>()),
                                "{rows} x {columns}"
                            );
                        }
                    }
                }
            }
        }
    }

    #[test]
    fn a_band_holds_its_columns() {
        check::<i32>();
        check::<i64>();
    }
}
