//! Work on several threads, with the results taken in order, and what those threads share.

use crate::error::Result;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::ops::ControlFlow::{self, Continue};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Calls `work` for `0..count` and hands the results to `take` in that order, until it breaks or
/// an error is next. What `take` sees therefore never depends on `jobs`.
pub fn in_order<T: Send>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    let queue = Mutex::new(Queue {
        unclaimed: 0..count,
        finished: BTreeMap::new(),
        next: 0,
        take: &mut take,
        outcome: Ok(()),
    });
    let serve = || {
        let mut held = lock(&queue);
        while let Some(index) = held.unclaimed.next() {
            drop(held);
            let result = work(index);
            // Workers deliver for each other: a collecting thread would cost a wake-up per test.
            held = lock(&queue);
            held.deliver(index, result);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..jobs.min(count) {
            // With fewer threads than asked for, the work is only slower.
            let _ = std::thread::Builder::new().spawn_scoped(scope, serve);
        }
        serve();
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

/// `work` on every item, with the results in the items' order.
pub fn map<I: Sync, T: Send>(
    items: &[I],
    jobs: usize,
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::with_capacity(items.len());
    let keep = |result| {
        results.push(result);
        Ok(Continue(()))
    };
    in_order(items.len(), jobs, |index| work(&items[index]), keep)?;
    Ok(results)
}

struct Queue<'a, T> {
    unclaimed: std::ops::Range<usize>,
    finished: BTreeMap<usize, Result<T>>,
    /// The one that `take` is waiting for.
    next: usize,
    take: &'a mut (dyn FnMut(T) -> Result<ControlFlow<()>> + Send),
    outcome: Result<()>,
}

impl<T> Queue<'_, T> {
    fn deliver(&mut self, index: usize, result: Result<T>) {
        self.finished.insert(index, result);
        while let Some(done) = self.finished.remove(&self.next) {
            match done.and_then(&mut self.take) {
                Ok(Continue(())) => self.next += 1,
                // `next` stays behind, so nothing later is delivered.
                last => {
                    self.outcome = last.map(drop);
                    self.unclaimed = 0..0;
                }
            }
        }
    }
}

/// A poisoned lock means that a panic is already on its way out; a second would only hide it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Memo<K, V>(Mutex<HashMap<K, Arc<Mutex<Option<V>>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// Others who ask for the same key wait meanwhile. An error is not kept, since trouble with the
    /// machine may pass.
    pub fn get(&self, key: K, work: impl FnOnce() -> Result<V>) -> Result<V> {
        let slot = lock(&self.0).entry(key).or_default().clone();
        let mut slot = lock(&slot);
        match &*slot {
            Some(known) => Ok(known.clone()),
            None => Ok(slot.insert(work()?).clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use std::ops::ControlFlow::Break;
    use std::sync::Condvar;
    use std::time::Duration;

    #[test]
    fn each_result_comes_once_and_in_order_until_a_break_or_an_error() {
        let doubled = |at| if at == 150 { Err(Error::suite("150")) } else { Ok(2 * at) };
        for (count, last, wanted) in [(0, 999, 0), (150, 999, 150), (400, 999, 150), (400, 40, 21)]
        {
            for jobs in [1, 2, 9] {
                let mut taken = Vec::new();
                let result = in_order(count, jobs, doubled, |result| {
                    taken.push(result);
                    Ok(if result == last { Break(()) } else { Continue(()) })
                });
                assert_eq!(taken, Vec::from_iter((0..wanted).map(|at| 2 * at)));
                assert_eq!(result.is_err(), (count, last) == (400, 999));
            }
        }
    }

    #[test]
    fn a_slow_item_after_quick_ones_holds_back_no_other() {
        let (finished, last) = (Mutex::new(0), Condvar::new());
        // Item 5 ends only when all the others have.
        let work = |at: usize| {
            let mut others = lock(&finished);
            if at == 5 {
                let wait = Duration::from_secs(20);
                others = last.wait_timeout_while(others, wait, |count| *count < 39).unwrap().0;
                assert_eq!(*others, 39);
            }
            *others += 1;
            last.notify_all();
            Ok(())
        };
        in_order(40, 2, work, |()| Ok(Continue(()))).unwrap();
    }
}
