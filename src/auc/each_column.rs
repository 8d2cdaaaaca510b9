//! Solves one problem for each column of some tables, on as many threads as serve.
//!
//! Stepping down a column of a row-major matrix would load every cache line once for each value in
//! it. So such a matrix is first turned round, a [band](crate::kernel::band) at a time.

use std::ops::Range;

use crate::base::array::{Array, Pick};
use crate::base::dtype::Dtype;
use crate::base::error::Result;
use crate::base::table::Table;
use crate::base::{buffer, parallel};
use crate::kernel::{Band, CACHE_LINE_BYTES, Domain};

/// Wider bands read each row's cache lines no faster, and no longer stay in the last cache.
const BAND_COLUMNS: usize = 16;
/// A band of more cells than this is cut down, to as few columns as fill a cache line of a row.
const MAX_BAND_CELLS: usize = 1 << 22;
const MIN_BAND_COLUMNS: usize = 8;
/// A smaller matrix stays in the second-level cache, where its order does not matter.
const MIN_TRANSPOSED_CELLS: usize = 1 << 15;

/// Calls `solve(column, its arrays, threads)` for each of `width` columns. A table that has one
/// column gives that to all. Arrays may come in a wider integer type than they had.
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

/// Zero unless that is the same for every row.
fn cells_before_first_in_its_line(matrix: &Array) -> usize {
    let [first, second, below] = [0, 1, matrix.columns()].map(|cell| matrix.address(cell).addr());
    let is_alike = below.wrapping_sub(first).is_multiple_of(CACHE_LINE_BYTES);
    (first % CACHE_LINE_BYTES)
        .checked_div(second.wrapping_sub(first))
        .filter(|_| is_alike)
        .unwrap_or(0)
}

fn worth_transposing(table: Table) -> Option<Array> {
    let Table::Matrix(matrix) = table else { return None };
    let is_wide = matrix.columns() > 1 && matrix.len() >= MIN_TRANSPOSED_CELLS;
    (is_wide && matrix.is_row_major() && matrix.dtype() != Dtype::F16).then_some(matrix)
}

/// A band of narrow or of wide cells.
#[derive(Default)]
struct Transposed(Band<i32>, Band<i64>);

/// The type that a matrix is read as, and the one that its columns are then seen as. An integer is its
/// own key, so other types go through as their bits, and a NaN among them is not noticed here.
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
