//! Everything about threads: how many a call uses, the fork-safe pool that they come from, and which
//! error is returned when several tasks fail.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::buffer;
use crate::base::error::{Error, Result};
use crate::base::interrupt::{checkpoint, interruptible};

/// A call uses at most one thread per this many values. With less work, waking the thread would cost
/// about as much as it saves.
const VALUES_PER_THREAD: usize = 1 << 16;

/// How many threads a call may use, the caller's included. The result never depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// At most this many, and no more than the process has cores. 0 and 1 start no thread.
    Count(usize),
    /// As many as CPU affinity, the container's quota and `OMP_NUM_THREADS` allow.
    All,
}

impl Default for Threads {
    fn default() -> Self {
        Self::Count(1)
    }
}

impl Threads {
    /// The number of threads worth using on `values` values.
    pub(crate) fn for_work(self, values: usize) -> usize {
        let useful = values / VALUES_PER_THREAD;
        let asked = match self {
            _ if useful < 2 => return 1,
            Self::Count(0 | 1) => return 1,
            Self::Count(count) => count,
            Self::All => openmp_limit().unwrap_or(usize::MAX),
        };
        asked.min(useful).min(std::thread::available_parallelism().map_or(1, usize::from))
    }
}

/// The first entry of `OMP_NUM_THREADS`, which joblib, Dask and Ray set for their workers.
fn openmp_limit() -> Option<usize> {
    let setting = std::env::var("OMP_NUM_THREADS").ok()?;
    setting.split(',').next()?.trim().parse().ok().filter(|&limit| limit > 0)
}

/// Cuts `0..len` into `parts` ranges of nearly equal length, and returns range number `part`.
pub(crate) fn share(len: usize, parts: usize, part: usize) -> Range<usize> {
    let edge = |part: usize| part * (len / parts) + part.min(len % parts);
    edge(part)..edge(part + 1)
}

/// Divides `threads` among independent problems. Returns how many problems to run at once, and how many
/// threads each may use. If there are at least two problems per thread, each thread takes whole
/// problems. Otherwise the problems run one at a time, on all the threads.
pub(crate) fn across_and_within(threads: usize, problems: usize) -> (usize, usize) {
    if problems >= 2 * threads { (threads, 1) } else { (1, threads) }
}

/// Runs `work` for each task in `0..tasks`, on up to `threads` threads. Returns the results in task
/// order, or the error of the lowest-numbered task that failed. Each thread keeps one `Scratch` for all
/// the tasks it takes.
pub(crate) fn map<Scratch: Default, T: Send>(
    threads: usize,
    tasks: usize,
    work: impl Fn(&mut Scratch, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results = buffer::with_capacity(tasks)?;
    if threads.min(tasks) <= 1 {
        let mut scratch = Scratch::default();
        for task in 0..tasks {
            checkpoint()?;
            results.push(work(&mut scratch, task)?);
        }
        return Ok(results);
    }

    // Tasks are taken in order, so when one fails every earlier one is already under way.
    let next = AtomicUsize::new(0);
    let outcomes = Mutex::new(buffer::collect((0..tasks).map(|_| None))?);
    let interrupted = Arc::new(AtomicBool::new(false));
    on_threads(threads.min(tasks), &interrupted, &|| {
        let mut scratch = Scratch::default();
        while let task = next.fetch_add(1, Ordering::Relaxed)
            && task < tasks
        {
            let outcome = checkpoint().and_then(|()| work(&mut scratch, task));
            if let Err(error) = &outcome {
                next.store(tasks, Ordering::Relaxed);
                interrupted.fetch_or(*error == Error::Interrupted, Ordering::Relaxed);
            }
            lock(&outcomes)[task] = Some(outcome);
        }
    })?;
    for outcome in lock(&outcomes).drain(..).flatten() {
        results.push(outcome?);
    }
    Ok(results)
}

/// Like [`map`], but cuts `items` into consecutive parts with the lengths in `lens`, and runs one task
/// on each part.
pub(crate) fn map_parts<Scratch: Default, Item: Send, T: Send>(
    threads: usize,
    mut items: &mut [Item],
    lens: impl ExactSizeIterator<Item = usize>,
    work: impl Fn(&mut Scratch, usize, &mut [Item]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let take = |len| Mutex::new(items.split_off_mut(..len).expect("the parts are among the items"));
    let parts = buffer::collect(lens.map(take))?;
    map(threads, parts.len(), |scratch, task| work(scratch, task, &mut lock(&parts[task])))
}

/// Locks `mutex`, even if its last holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `job` once on each of up to `threads` threads. The caller is one of them, so that its
/// interrupt hook keeps being asked; the others watch `interrupted`.
///
/// Only idle threads are asked to help, since the caller would otherwise have to wait for a busy one
/// to finish some other call.
fn on_threads(
    threads: usize,
    interrupted: &Arc<AtomicBool>,
    job: &(dyn Fn() + Sync),
) -> Result<()> {
    let Pool { workers, idle } = &*pool(threads - 1)?;
    let enlist =
        || idle.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |idle| idle.checked_sub(1));
    workers.in_place_scope(|scope| {
        for _ in (1..threads).take_while(|_| enlist().is_ok()) {
            let interrupted = Arc::clone(interrupted);
            scope.spawn(|_| {
                interruptible(move || interrupted.load(Ordering::Relaxed), job);
                idle.fetch_add(1, Ordering::Relaxed);
            });
        }
        job();
    });
    Ok(())
}

struct Pool {
    workers: ThreadPool,
    /// The number of workers that no call is using.
    idle: AtomicUsize,
}

/// Returns this process's pool, after replacing it with a larger one if it has fewer than `size`
/// threads.
///
/// A forked child inherits a pool without its threads, and perhaps a held lock. So both are
/// tagged with the process id, and a child leaks them and starts afresh.
fn pool(size: usize) -> Result<Arc<Pool>> {
    struct Owned {
        process: u32,
        pool: Mutex<Option<Arc<Pool>>>,
    }
    static CURRENT: AtomicPtr<Owned> = AtomicPtr::new(std::ptr::null_mut());

    let process = std::process::id();
    let owned = loop {
        let current = CURRENT.load(Ordering::Acquire);
        // SAFETY: CURRENT holds null or a pointer from `Box::into_raw` that is never freed.
        match unsafe { current.as_ref() } {
            Some(owned) if owned.process == process => break owned,
            _ => {
                let fresh = Box::into_raw(Box::new(Owned { process, pool: Mutex::new(None) }));
                // If another thread was first, the next round finds its entry.
                _ = CURRENT.compare_exchange(current, fresh, Ordering::AcqRel, Ordering::Acquire);
            }
        }
    };
    let mut slot = lock(&owned.pool);
    if let Some(pool) = slot.as_ref().filter(|pool| pool.workers.current_num_threads() >= size) {
        return Ok(Arc::clone(pool));
    }
    let builder = ThreadPoolBuilder::new().num_threads(size).thread_name(|i| format!("rocauc-{i}"));
    let workers = builder.build().map_err(|_| Error::OutOfMemory)?;
    Ok(Arc::clone(slot.insert(Arc::new(Pool { workers, idle: size.into() }))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_task_order() {
        for threads in [1, 2, 5] {
            let squares = map(threads, 100, |(), task| Ok(task * task)).unwrap();
            assert_eq!(squares, (0..100).map(|task| task * task).collect::<Vec<_>>());
        }
    }

    #[test]
    fn the_lowest_failure_wins_even_when_it_finishes_last() {
        let later_one_failed = AtomicBool::new(false);
        let outcome = map(2, 10, |(), task| match task {
            3 => {
                // Not for ever, since other tests may be keeping the pool's threads busy.
                let waits = (0..1000).take_while(|_| !later_one_failed.load(Ordering::Relaxed));
                waits.for_each(|_| std::thread::sleep(std::time::Duration::from_millis(1)));
                Err(Error::AllWeightsZero)
            }
            7 => {
                later_one_failed.store(true, Ordering::Relaxed);
                Err(Error::OutOfMemory)
            }
            _ => Ok(()),
        });
        assert_eq!(outcome, Err(Error::AllWeightsZero));
    }

    #[test]
    fn shares_cover_the_range_once() {
        let covered: Vec<_> = (0..7).flat_map(|part| share(23, 7, part)).collect();
        assert_eq!(covered, (0..23).collect::<Vec<_>>());
    }
}
