//! Allocation that reports failure. Every buffer whose size follows the input comes from here,
//! because a failed `Vec` allocation would abort the process.

use std::any::Any;
use std::cell::Cell;
use std::mem::needs_drop;

use crate::base::error::{Error, Result};
use crate::base::headroom;

/// From this size on, page faults cost more than the work done on the memory.
#[cfg(target_os = "linux")]
const HUGE_PAGE_WORTHY: usize = 4 << 20;

/// The usual page size. Where pages are larger, the advice may be refused, which does no harm.
#[cfg(target_os = "linux")]
const PAGE_BYTES: usize = 4096;
/// A full buffer grows by this many fifths, not twofold, to keep the slack small.
const GROWTH_FIFTHS: usize = 2;
/// Keeps a small buffer from being reallocated for every item.
const MIN_GROWTH: usize = 16;

pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    reserve_exact(&mut buffer, capacity)?;
    Ok(buffer)
}

pub(crate) fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    if needs_drop::<T>() {
        return collect(std::iter::repeat_n(value, len));
    }
    let mut buffer = with_capacity(len)?;
    buffer.resize(len, value);
    Ok(buffer)
}

pub(crate) fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    if needs_drop::<T>() {
        return try_collect(items.map(Ok));
    }
    let mut buffer = with_capacity(items.len())?;
    buffer.extend(items);
    Ok(buffer)
}

/// Collects items that may fail, or that may each allocate a little memory of their own.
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

/// `len` items of reusable space, holding whatever its last use left there.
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

#[cfg(target_os = "linux")]
fn advise_huge_pages(start: *mut u8, bytes: usize) {
    if bytes >= HUGE_PAGE_WORTHY {
        // Whole pages on both sides: advice on part of a mapping splits it, and `realloc` must
        // then copy it.
        let before = start.addr() % PAGE_BYTES;
        // SAFETY: MADV_HUGEPAGE changes how pages are backed, never their contents or their
        // validity. On a range that it does not like it fails, and nothing changes.
        unsafe {
            libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE)
        };
    }
}

/// Lends `work` the buffers of this thread's last small call, if those were a `T`. Fresh ones would
/// cost up to a third of such a call's time, in page faults. They should be at most a few MB.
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
