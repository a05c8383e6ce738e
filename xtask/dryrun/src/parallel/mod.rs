//! Work on several threads, with the results taken in order.

mod batches;
mod queue;

pub use batches::{Ahead, leading};
pub use queue::{in_batches, in_order};

use crate::error::Result;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::ScopedJoinHandle;

/// A poisoned lock means that a panic is already on its way out; a second would only hide it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
