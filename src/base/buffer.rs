//! Allocation that reports failure. Every buffer whose size follows the input comes from here,
//! because a failed `Vec` allocation would abort the process.

use std::any::Any;
use std::cell::Cell;
use std::mem::needs_drop;

use crate::base::error::{Error, Result};
use crate::base::headroom;

/// A buffer of at least this many bytes asks for huge pages. From this size on, page faults cost more
/// than the work done on the memory.
#[cfg(target_os = "linux")]
const HUGE_PAGE_WORTHY: usize = 4 << 20;

/// The usual page size. Where pages are larger, the advice may be refused, which does no harm.
#[cfg(target_os = "linux")]
const PAGE_BYTES: usize = 4096;
/// A full buffer grows by this many fifths, not twofold, to keep the slack small.
const GROWTH_FIFTHS: usize = 2;
/// A full buffer grows by at least this many items, so that a small one is not reallocated for each.
const MIN_GROWTH: usize = 16;

/// Allocates an empty vector with room for `capacity` items.
pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    reserve_exact(&mut buffer, capacity)?;
    Ok(buffer)
}

/// Allocates a vector of `len` copies of `value`.
pub(crate) fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    if needs_drop::<T>() {
        return collect(std::iter::repeat_n(value, len));
    }
    let mut buffer = with_capacity(len)?;
    buffer.resize(len, value);
    Ok(buffer)
}

/// Collects an iterator of known length into a new vector.
pub(crate) fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    if needs_drop::<T>() {
        return try_collect(items.map(Ok));
    }
    let mut buffer = with_capacity(items.len())?;
    buffer.extend(items);
    Ok(buffer)
}

/// Collects results into a new vector, and stops at the first error. The [`headroom`] is checked once
/// per item, so each item may make a small allocation of its own.
pub(crate) fn try_collect<T, E: From<Error>>(
    items: impl Iterator<Item = std::result::Result<T, E>>,
) -> std::result::Result<Vec<T>, E> {
    let mut buffer = with_capacity(items.size_hint().0)?;
    for item in items {
        headroom::check()?;
        push(&mut buffer, item?)?;
    }
    Ok(buffer)
}

/// Makes room for `more` items.
#[inline]
pub(crate) fn reserve<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    if buffer.capacity() - buffer.len() >= more {
        return Ok(());
    }
    reserve_exact(buffer, more.max(buffer.len() / 5 * GROWTH_FIFTHS).max(MIN_GROWTH))
}

#[inline]
pub(crate) fn push<T>(buffer: &mut Vec<T>, item: T) -> Result<()> {
    reserve(buffer, 1)?;
    buffer.push(item);
    Ok(())
}

#[inline]
pub(crate) fn extend<T: Copy>(buffer: &mut Vec<T>, items: &[T]) -> Result<()> {
    reserve(buffer, items.len())?;
    buffer.extend_from_slice(items);
    Ok(())
}

/// Returns the first `len` items of `buffer` as scratch space, growing it if need be. They hold
/// whatever their last use left there.
#[inline]
pub(crate) fn scratch<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> Result<&mut [T]> {
    if buffer.len() < len {
        reserve(buffer, len - buffer.len())?;
        buffer.resize(len, T::default());
    }
    Ok(&mut buffer[..len])
}

fn reserve_exact<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    buffer.try_reserve_exact(more).map_err(|_| Error::OutOfMemory)?;
    headroom::check()?;
    #[cfg(target_os = "linux")]
    advise_huge_pages(buffer.as_mut_ptr().cast(), buffer.capacity() * size_of::<T>());
    Ok(())
}

/// Asks Linux to back a large allocation with transparent huge pages.
#[cfg(target_os = "linux")]
fn advise_huge_pages(start: *mut u8, bytes: usize) {
    if bytes >= HUGE_PAGE_WORTHY {
        // The range is widened to whole pages at both ends. Advice on only part of a mapping would
        // split it, and `realloc` would then have to copy it.
        let before = start.addr() % PAGE_BYTES;
        // SAFETY: MADV_HUGEPAGE changes how pages are backed, never their contents or their
        // validity. On a range that it does not like it fails, and nothing changes.
        unsafe {
            libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE)
        };
    }
}

/// Runs `work` with a `T` of scratch buffers, and keeps them for this thread's next call. They are
/// reused if the last call also asked for a `T`, since fresh ones would cost a small call up to a third
/// of its time in page faults. Because the thread holds on to them, they should be at most a few MB.
pub(crate) fn with_spare<T: Any + Default, R>(work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
    thread_local! {
        static SPARE: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
    }
    let spare = SPARE.try_with(Cell::take).ok().flatten().and_then(|spare| spare.downcast().ok());
    let mut buffers: Box<T> = spare.unwrap_or_default();
    let result = work(&mut buffers)?;
    _ = SPARE.try_with(|spare| spare.set(Some(buffers)));
    Ok(result)
}
