//! Puts placements back in the order of the rows, as floats.
//!
//! Placements are found by *stream*, which is one class of one range of keys, and each stream has
//! its rows in the order of the input. So a row's placement is the next one of its stream. Reading
//! them back that way is faster than carrying row numbers along and writing to those.

use crate::base::error::Result;
use crate::base::interrupt::in_stretches;
use crate::base::{buffer, parallel};
use crate::kernel::cpu::{CACHE_LINE_BYTES, prefetch};

/// Makes `by_row` hold `len` placements, cuts it into `threads` even shares, and calls
/// `write(scratch, share's number, share)` on each. Callers do this as late as they can, when the
/// rows' keys have been freed.
pub(super) fn in_shares<Scratch: Default>(
    by_row: &mut Vec<f64>,
    len: usize,
    threads: usize,
    write: impl Fn(&mut Scratch, usize, &mut [f64]) -> Result<()> + Sync,
) -> Result<()> {
    let lens = (0..threads).map(|part| parallel::share(len, threads, part).len());
    parallel::map_parts(threads, zeroed(by_row, len)?, lens, write).map(drop)
}

/// Gives the first `len` items of `buffer`. Any that it lacks are added as zeros, with pauses for
/// an interrupt.
pub(super) fn zeroed<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> Result<&mut [T]> {
    buffer::reserve(buffer, len.saturating_sub(buffer.len()))?;
    in_stretches(buffer.len()..len, |stretch| buffer::scratch(buffer, stretch.end).map(drop))?;
    Ok(&mut buffer[..len])
}

#[inline(always)]
pub(super) fn as_float(placement: u64) -> f64 {
    // A placement fits `i64`, which converts faster than `u64`.
    placement as i64 as f64
}

/// How far a stream has been read back.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// The position of the stream's next placement.
    pub(super) next: usize,
    /// What the lower ranges of keys add to each of the stream's placements.
    pub(super) below: u64,
}

/// Gives each row of `by_row` the next placement of its stream, which `streams` names.
#[inline(never)]
pub(super) fn read_back<S: Copy + Into<usize>>(
    streams: &[S],
    cursors: &mut [Cursor],
    placements: &[u64],
    by_row: &mut [f64],
) {
    for (own, &stream) in by_row.iter_mut().zip(streams) {
        let Cursor { next, below } = &mut cursors[stream.into()];
        // The hardware's prefetcher cannot follow this many streams.
        prefetch(placements.as_ptr().wrapping_add(*next + CACHE_LINE_BYTES / size_of::<u64>()));
        // A placement is missing only for a row that has changed its class since it was placed.
        *own = as_float(placements.get(*next).unwrap_or(&0) + *below);
        *next += 1;
    }
}
