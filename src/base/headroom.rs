//! Memory held back for the small allocations that Rust cannot make fallibly.
//!
//! A failed `Box`, `String` or map node aborts the process, which a Python extension must never do.
//! So the extension's allocator holds some address space back. When a small allocation fails, it
//! frees that *headroom* and tries again. The next [`check`] tries to take the headroom back, and if
//! it cannot, ends the call with [`Error::OutOfMemory`]. Large buffers come from
//! [`buffer`](super::buffer) and never draw on it.
//!
//! A Rust program has an allocator of its own, so there [`check`] does nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::error::{Error, Result};

/// The size of the headroom. It is never touched, so it costs no real memory. glibc grows a full heap
/// by up to 1 MB at a time, and this size lets a few threads do so.
const HEADROOM: Layout = Layout::new::<[u8; 4 << 20]>();
/// Between two checks, a call makes only a few infallible allocations, none larger than this.
const MAX_SMALL_BYTES: usize = 1 << 18;

/// The headroom, which is an allocation of [`HEADROOM`] from [`System`], or null while none is held.
static HELD: AtomicPtr<u8> = AtomicPtr::new(std::ptr::null_mut());

#[cfg_attr(feature = "python", global_allocator)]
#[cfg_attr(not(feature = "python"), expect(dead_code))]
static ALLOCATOR: WithHeadroom = WithHeadroom;

/// The system allocator, except that a small allocation that fails frees the headroom and tries again.
struct WithHeadroom;

// SAFETY: every request goes to `System` unchanged. One that has failed has had no effect, so it may be
// made again.
unsafe impl GlobalAlloc for WithHeadroom {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract of `GlobalAlloc`, which is all that `System` asks.
        with_second_try(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the contract of `GlobalAlloc`, which is all that `System` asks.
        with_second_try(size, || unsafe { System.realloc(old, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the contract of `GlobalAlloc`, which is all that `System` asks.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Calls `allocate`. If that fails and `bytes` is small, frees the headroom and calls it once more.
#[inline(always)]
fn with_second_try(bytes: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let block = allocate();
    if !block.is_null() || bytes > MAX_SMALL_BYTES {
        return block;
    }
    replace_held(std::ptr::null_mut());
    allocate()
}

/// Makes `block`, which may be null, the headroom, and frees the previous one. The lock makes a second
/// thread that has run out of memory wait until the first has freed the headroom.
#[cold]
fn replace_held(block: *mut u8) {
    static FREEING: Mutex<()> = Mutex::new(());
    let _freeing = FREEING.lock();
    let held = HELD.swap(block, Ordering::AcqRel);
    if !held.is_null() {
        // SAFETY: it came from `System` with this layout, and the swap has made it ours alone.
        unsafe { System.dealloc(held, HEADROOM) };
    }
}

/// Allocates the headroom if it is not held, and returns [`Error::OutOfMemory`] if that fails.
#[inline]
pub(crate) fn check() -> Result<()> {
    if !cfg!(feature = "python") || !HELD.load(Ordering::Relaxed).is_null() {
        return Ok(());
    }
    // SAFETY: the layout's size is not zero.
    let block = unsafe { System.alloc(HEADROOM) };
    if block.is_null() {
        return Err(Error::OutOfMemory);
    }
    replace_held(block);
    Ok(())
}
