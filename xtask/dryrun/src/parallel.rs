//! Work on several threads, with the results taken in order.

use crate::error::Result;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::ScopedJoinHandle;

/// A poisoned lock means that a panic is already on its way out; a second would only hide it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Queue<T, F> {
    next: usize,
    finished: BTreeMap<usize, Result<T>>,
    take: F,
    result: Result<()>,
}

/// `work` on every item, with the results in the items' order.
pub fn map<I: Sync, T: Send>(
    items: &[I],
    jobs: usize,
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::with_capacity(items.len());
    in_order(
        items.len(),
        jobs,
        |index| work(&items[index]),
        |result| {
            results.push(result);
            Ok(ControlFlow::Continue(()))
        },
    )?;
    Ok(results)
}

/// Does `aside` on another thread meanwhile, or afterwards if none can be had.
pub fn both<A: Send, B>(aside: impl Fn() -> A + Sync, here: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, &aside);
        let done = here();
        let join = |thread: ScopedJoinHandle<'_, A>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        (thread.map_or_else(|_| aside(), join), done)
    })
}

/// Calls `work` for `0..count` and hands the results to `take` in that order, until it breaks or
/// an error is next. What `take` sees therefore never depends on `jobs`.
pub fn in_order<T: Send>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
    take: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    let (claimed, stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    let queue = Mutex::new(Queue { next: 0, finished: BTreeMap::new(), take, result: Ok(()) });
    // Workers deliver for each other: a collecting thread would cost a wake-up per test.
    let worker = || {
        while !stopped.load(Relaxed) {
            let index = claimed.fetch_add(1, Relaxed);
            if index >= count {
                return;
            }
            let done = work(index);
            let queue = &mut *lock(&queue);
            queue.finished.insert(index, done);
            while let Some(done) = queue.finished.remove(&queue.next) {
                match done.and_then(&mut queue.take) {
                    Ok(ControlFlow::Continue(())) => queue.next += 1,
                    // `next` stays behind, so nothing later is delivered.
                    last => {
                        queue.result = last.map(drop);
                        stopped.store(true, Relaxed);
                    }
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(count) {
            // With fewer threads than asked for, the work is only slower.
            let _ = std::thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).result
}
