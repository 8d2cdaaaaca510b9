//! Stopping a long call early.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use crate::base::error::{Error, Result};
use crate::base::{buffer, headroom};

/// Loops check for an interrupt once per this many items. That is about a millisecond of work, so a
/// call stops promptly and the checks cost next to nothing.
const STRETCH: usize = 1 << 17;

/// The `should_stop` of the innermost [`interruptible`] on a thread, if there is one.
type Hook = Option<Rc<dyn Fn() -> bool>>;

thread_local! {
    static HOOK: RefCell<Hook> = const { RefCell::new(None) };
}

/// Runs `work`, asking `should_stop` on this thread between pieces of every rocauc call in it.
/// Once the answer is `true` the call returns [`Error::Interrupted`], and its worker threads stop.
///
/// ```
/// use rocauc::{Error, Options};
/// let (labels, scores) = ([0, 1].repeat(500_000), vec![0.5; 1_000_000]);
/// let call = || rocauc::score(&labels, &scores, &Options::default());
/// assert_eq!(rocauc::interruptible(|| true, call), Err(Error::Interrupted));
/// ```
pub fn interruptible<T>(should_stop: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> T {
    /// Puts the previous hook back when it is dropped, even if `work` panics.
    struct Restore(Hook);
    impl Drop for Restore {
        fn drop(&mut self) {
            HOOK.set(self.0.take());
        }
    }
    let _restore = Restore(HOOK.replace(Some(Rc::new(should_stop))));
    work()
}

/// Returns an error if the call has been asked to stop, or is running out of memory.
pub(crate) fn checkpoint() -> Result<()> {
    headroom::check()?;
    // Cloned out of the cell, since the hook may run a signal handler that calls this crate.
    match HOOK.with_borrow(Clone::clone) {
        Some(should_stop) if should_stop() => Err(Error::Interrupted),
        _ => Ok(()),
    }
}

/// Runs a [`checkpoint`] if the loop items `start..start + len` reach a multiple of [`STRETCH`]. It is
/// cheap enough to call on every turn of most loops.
#[inline]
pub(crate) fn pace(start: usize, len: usize) -> Result<()> {
    if start / STRETCH == (start + len) / STRETCH { Ok(()) } else { checkpoint() }
}

/// Calls `visit` on `range` a stretch at a time, with checkpoints between. For loops that are too
/// tight to [`pace`] each item.
pub(crate) fn in_stretches(
    range: Range<usize>,
    mut visit: impl FnMut(Range<usize>) -> Result<()>,
) -> Result<()> {
    for start in range.clone().step_by(STRETCH) {
        if start > range.start {
            checkpoint()?;
        }
        visit(start..range.end.min(start + STRETCH))?;
    }
    Ok(())
}

/// Collects `item(0)` to `item(len - 1)` into a new vector, with checkpoints along the way.
pub(crate) fn collect_paced<T>(len: usize, item: impl Fn(usize) -> T + Copy) -> Result<Vec<T>> {
    let mut items = buffer::with_capacity(len)?;
    in_stretches(0..len, |stretch| {
        items.extend(stretch.map(item));
        Ok(())
    })?;
    Ok(items)
}
