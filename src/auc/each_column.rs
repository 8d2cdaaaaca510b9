//! Solves one problem for each column of some tables, on as many threads as are useful.
//!
//! Stepping down a column of a row-major matrix would load every cache line once for each value in
//! it. So such a matrix is first transposed, a [`Band`] of columns at a time.

use std::ops::Range;

use crate::base::array::{Array, Pick};
use crate::base::dtype::Dtype;
use crate::base::error::Result;
use crate::base::table::Table;
use crate::base::{buffer, parallel};
use crate::kernel::{Band, CACHE_LINE_BYTES, Domain};

/// A band has at most this many columns. Wider bands read each row's cache lines no faster, and do
/// not stay in the last-level cache.
const BAND_COLUMNS: usize = 16;
/// A band of more cells than this is narrowed, down to `MIN_BAND_COLUMNS`.
const MAX_BAND_CELLS: usize = 1 << 22;
/// This many columns fill a cache line of a row.
const MIN_BAND_COLUMNS: usize = 8;
/// A matrix of fewer cells than this stays in the second-level cache, where its order does not
/// matter.
const MIN_TRANSPOSED_CELLS: usize = 1 << 15;

/// Calls `solve(column, arrays, threads)` for each of `width` columns, and lists the results.
/// `arrays` holds that column of each table, and a table that has one column gives it every time.
/// An array may come in a wider integer type than its table has.
pub(crate) fn each_column<const N: usize, T: Send>(
    tables: [Option<Table>; N],
    width: usize,
    threads: usize,
    solve: impl Fn(usize, [Option<Array>; N], usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let to_transpose = tables.map(|table| table.and_then(worth_transposing));
    // Unless some matrix is transposed, a band is one column.
    let matrix = to_transpose.iter().flatten().next();
    let (outer, inner) = parallel::across_and_within(threads, width);
    let most = matrix
        .map_or(1, |matrix| (MAX_BAND_CELLS / matrix.rows()).clamp(MIN_BAND_COLUMNS, BAND_COLUMNS));
    let most = most.min(width.div_ceil(outer));
    // The first band is short, so that the others begin with a cache line if all rows can.
    let short = matrix.map_or(0, cells_before_first_in_its_line) % most;
    let bands = (width + short).div_ceil(most);
    let bands = parallel::map(outer, bands, |transposed: &mut Vec<Transposed>, band| {
        let columns = (band * most).saturating_sub(short)..width.min((band + 1) * most - short);
        transposed.resize_with(N, Transposed::default);
        for (transposed, matrix) in transposed.iter_mut().zip(&to_transpose) {
            matrix.iter().try_for_each(|matrix| transposed.read(matrix, columns.clone()))?;
        }
        let solve = |column: usize| {
            let arrays = std::array::from_fn(|i| match (&to_transpose[i], &tables[i]) {
                (Some(matrix), _) => Some(transposed[i].column(matrix, column - columns.start)),
                (_, table) => table.map(|table| table.column(column.min(table.width() - 1))),
            });
            solve(column, arrays, inner)
        };
        columns.clone().map(solve).collect::<Result<Vec<T>>>()
    })?;
    let mut all = buffer::with_capacity(width)?;
    bands.into_iter().for_each(|band| all.extend(band));
    Ok(all)
}

/// Tells how many cells into a cache line the matrix's rows start, or 0 if that differs between
/// rows.
fn cells_before_first_in_its_line(matrix: &Array) -> usize {
    let [first, second, below] = [0, 1, matrix.columns()].map(|cell| matrix.address(cell).addr());
    let is_alike = below.wrapping_sub(first).is_multiple_of(CACHE_LINE_BYTES);
    (first % CACHE_LINE_BYTES)
        .checked_div(second.wrapping_sub(first))
        .filter(|_| is_alike)
        .unwrap_or(0)
}

/// Gives the table as a matrix, if it is a row-major one that is large enough to repay transposing.
fn worth_transposing(table: Table) -> Option<Array> {
    let Table::Matrix(matrix) = table else { return None };
    let is_wide = matrix.columns() > 1 && matrix.len() >= MIN_TRANSPOSED_CELLS;
    (is_wide && matrix.is_row_major() && matrix.dtype() != Dtype::F16).then_some(matrix)
}

/// A transposed band, which is held in the first field for cells of up to 32 bits, and in the
/// second for wider ones.
#[derive(Default)]
struct Transposed(Band<i32>, Band<i64>);

/// Gives the type that a matrix is read as, and the type that its columns are then seen as. A band
/// holds keys, and a signed integer is its own key. So other types go through as their bits, and a
/// NaN among them is not noticed here.
fn read_and_seen_as(dtype: Dtype) -> (Dtype, Dtype) {
    match dtype {
        Dtype::F64 | Dtype::U64 | Dtype::I64 => (Dtype::I64, dtype),
        Dtype::F32 | Dtype::U32 => (Dtype::I32, dtype),
        _ => (dtype, Dtype::I32),
    }
}

impl Transposed {
    fn read(&mut self, matrix: &Array, columns: Range<usize>) -> Result<()> {
        let bits = matrix.bits_as(read_and_seen_as(matrix.dtype()).0);
        match Domain::of(bits.dtype()).is_wide() {
            true => self.1.read(&bits, columns, Pick::From(0), bits.rows()),
            false => self.0.read(&bits, columns, Pick::From(0), bits.rows()),
        }
    }

    fn column(&self, matrix: &Array, column: usize) -> Array<'_> {
        match read_and_seen_as(matrix.dtype()) {
            (Dtype::I64, seen) => Array::from(self.1.column(column)).bits_as(seen),
            (_, seen) => Array::from(self.0.column(column)).bits_as(seen),
        }
    }
}
