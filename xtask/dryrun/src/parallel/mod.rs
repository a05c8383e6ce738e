//! Work on several threads, with the results taken in order.

mod queue;
mod shared;

pub use queue::in_order;
pub use shared::{Memo, lock};

use crate::error::Result;
use std::ops::ControlFlow;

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
