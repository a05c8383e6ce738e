//! Work on several threads, with the results taken in order.

mod locks;
mod memo;
mod queue;

pub use locks::lock;
pub use memo::Memo;
pub use queue::in_order;

use crate::error::Result;
use std::ops::ControlFlow;
use std::thread::ScopedJoinHandle;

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
