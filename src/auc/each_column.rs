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
use crate::kernel::band::Band;
use crate::kernel::key::Domain;

/// Wider bands read each row's cache lines no faster, and no longer stay in the last cache.
const BAND_COLUMNS: usize = 16;
/// A band takes no more than this many cells, unless it is only this share of the columns.
const MAX_BAND_CELLS: usize = 1 << 22;
const MIN_BANDS: usize = 8;
/// A smaller matrix stays in the second-level cache, where its order does not matter.
const MIN_TURNED_CELLS: usize = 1 << 15;

/// Calls `solve(column, its arrays, threads)` for each of `width` columns. A table that has one
/// column gives that to all. Arrays may come in a wider integer type than they had.
pub(super) fn each_column<const N: usize, T: Send>(
    tables: [Option<Table>; N],
    width: usize,
    threads: usize,
    solve: impl Fn(usize, [Option<Array>; N], usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (outer, inner) = parallel::across_and_within(threads, width);
    let to_turn = tables.map(|table| table.and_then(worth_turning));
    let band_columns = to_turn.iter().flatten().next().map_or(1, |matrix| {
        let affordable = (MAX_BAND_CELLS / matrix.rows()).max(width / MIN_BANDS);
        BAND_COLUMNS.min(affordable).min(width.div_ceil(outer)).max(1)
    });
    let bands =
        parallel::map(outer, width.div_ceil(band_columns), |turned: &mut Vec<Turned>, band| {
            let columns = band * band_columns..width.min((band + 1) * band_columns);
            turned.resize_with(N, Turned::default);
            for (turned, matrix) in turned.iter_mut().zip(&to_turn) {
                matrix.iter().try_for_each(|matrix| turned.read(matrix, columns.clone()))?;
            }
            let solve = |column: usize| {
                let arrays = std::array::from_fn(|i| match (&to_turn[i], &tables[i]) {
                    (Some(matrix), _) => Some(turned[i].column(matrix, column - columns.start)),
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

fn worth_turning(table: Table) -> Option<Array> {
    let Table::Matrix(matrix) = table else { return None };
    let is_wide = matrix.columns() > 1 && matrix.len() >= MIN_TURNED_CELLS;
    (is_wide && matrix.is_row_major() && matrix.dtype() != Dtype::F16).then_some(matrix)
}

/// A band of narrow or of wide cells.
#[derive(Default)]
struct Turned(Band<i32>, Band<i64>);

/// The type that a matrix is read as, and the one that its columns are then seen as. An integer is its
/// own key, so other types go through as their bits, and a NaN among them is not noticed here.
fn read_and_seen_as(dtype: Dtype) -> (Dtype, Dtype) {
    match dtype {
        Dtype::F64 | Dtype::U64 | Dtype::I64 => (Dtype::I64, dtype),
        Dtype::F32 | Dtype::U32 => (Dtype::I32, dtype),
        _ => (dtype, Dtype::I32),
    }
}

impl Turned {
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
