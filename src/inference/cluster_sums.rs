//! Sums over the rows of each cluster.

use crate::base::buffer;
use crate::base::error::Result;
use crate::kernel::cpu::{LOADS_AHEAD, prefetch, vectorized};

const LANES: usize = 4;

/// Sums that one instruction adds to. They never straddle two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Lanes([f64; LANES]);

/// A table with some columns for each cluster.
pub(super) struct ClusterSums {
    cells: Vec<Lanes>,
    stride: usize,
}

/// A block of rows, to be added to that table.
pub(super) struct Block {
    pub(super) ids: Vec<i64>,
    pub(super) columns: Vec<Vec<f64>>,
}

impl ClusterSums {
    /// With a block of up to `rows` rows, which may have a few more columns.
    pub(super) fn new(clusters: usize, columns: usize, rows: usize) -> Result<(Self, Block)> {
        let stride = columns.div_ceil(LANES);
        let cells = buffer::filled(clusters.saturating_mul(stride), Lanes::default())?;
        let columns =
            (0..stride * LANES).map(|_| buffer::filled(rows, 0.0)).collect::<Result<_>>()?;
        Ok((Self { cells, stride }, Block { ids: buffer::filled(rows, 0)?, columns }))
    }

    pub(super) fn add(&mut self, block: &Block, len: usize) {
        let (ids, stride) = (&block.ids[..len], self.stride);
        for (at, columns) in block.columns.as_chunks::<LANES>().0.iter().enumerate() {
            let (cells, [a, b, c, d]) =
                (&mut self.cells[at..], columns.each_ref().map(|column| &column[..len]));
            vectorized!(_ => for i in 0..len {
                prefetch(cells.as_ptr().wrapping_add(ids[(i + LOADS_AHEAD).min(len - 1)] as usize * stride));
                let (sums, row) = (&mut cells[ids[i] as usize * stride].0, [a[i], b[i], c[i], d[i]]);
                *sums = std::array::from_fn(|lane| sums[lane] + row[lane]);
            });
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, cluster: usize, column: usize) -> f64 {
        self.cells[cluster * self.stride + column / LANES].0[column % LANES]
    }
}
