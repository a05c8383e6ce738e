//! Hands numbered work out to threads, and its results on in order.

use super::{batches, lock};
use crate::error::Result;
use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};
use std::thread::Scope;

/// Calls `work` for `0..count` and hands the results to `take` in that order, until it breaks or
/// an error is next. What `take` sees therefore never depends on `jobs`.
pub fn in_order<T: Send>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
    take: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    distribute(count, jobs, &|batch| (work(batch.start).map(|result| vec![result]), 1), take)
}

/// As [`in_order`], but `work` gives the results for the start of a batch.
pub fn in_batches<T: Send>(
    count: usize,
    jobs: usize,
    work: impl Fn(Range<usize>) -> Result<Vec<T>> + Sync,
    take: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    distribute(count, jobs, &|batch| batches::paced(|| work(batch)), take)
}

fn distribute<T: Send>(
    count: usize,
    jobs: usize,
    work: &Work<'_, T>,
    mut take: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    let queue = Mutex::new(Queue {
        unclaimed: BTreeMap::from_iter((count > 0).then_some((0, count))),
        finished: BTreeMap::new(),
        next: 0,
        vacancies: jobs.saturating_sub(1),
        take: &mut take,
        result: None,
    });
    std::thread::scope(|scope| serve(scope, &queue, work));
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).result.unwrap_or(Ok(()))
}

struct Queue<'a, T> {
    /// The start and end of each stretch.
    unclaimed: BTreeMap<usize, usize>,
    finished: BTreeMap<usize, Result<T>>,
    /// The one that `take` is waiting for.
    next: usize,
    /// How many more threads may work.
    vacancies: usize,
    take: &'a mut (dyn FnMut(T) -> Result<ControlFlow<()>> + Send),
    /// Once it has stopped early.
    result: Option<Result<()>>,
}

/// Also says how many to claim next.
type Work<'a, T> = dyn Fn(Range<usize>) -> (Result<Vec<T>>, usize) + Sync + 'a;

fn serve<'scope, T: Send>(
    scope: &'scope Scope<'scope, '_>,
    shared: &'scope Mutex<Queue<'_, T>>,
    work: &'scope Work<'_, T>,
) {
    let (mut queue, mut length) = (lock(shared), 1);
    while let Some(batch) = queue.claim(length) {
        let needs_help = queue.vacancies > 0 && !queue.unclaimed.is_empty();
        queue.vacancies -= usize::from(needs_help);
        drop(queue);
        if needs_help {
            // With fewer threads than asked for, the work is only slower.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || serve(scope, shared, work));
        }
        let results;
        (results, length) = work(batch.clone());
        // Workers deliver for each other: a collecting thread would cost a wake-up per test.
        queue = lock(shared);
        queue.deliver(batch, results);
    }
    queue.vacancies += 1;
}

impl<T> Queue<'_, T> {
    fn claim(&mut self, length: usize) -> Option<Range<usize>> {
        let (start, end) = self.unclaimed.pop_first().filter(|_| self.result.is_none())?;
        let cut = end.min(start + length);
        self.unclaimed.extend((cut < end).then_some((cut, end)));
        Some(start..cut)
    }

    fn deliver(&mut self, batch: Range<usize>, results: Result<Vec<T>>) {
        let results: Vec<Result<T>> = match results {
            Ok(results) => results.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        };
        let reached = batch.start + results.len();
        self.unclaimed.extend((reached < batch.end).then_some((reached, batch.end)));
        self.finished.extend(batch.zip(results));
        while let Some(done) = self.finished.remove(&self.next) {
            match done.and_then(&mut self.take) {
                Ok(ControlFlow::Continue(())) => self.next += 1,
                // `next` stays behind, so nothing later is delivered.
                last => self.result = Some(last.map(drop)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use crate::parallel::{Ahead, leading};
    use std::sync::Condvar;
    use std::time::Duration;

    /// Gives up after each multiple of 7, and fails at 150.
    fn doubled(batch: Range<usize>) -> Result<Vec<usize>> {
        let first = batch.start;
        let done = batch.take_while(|&at| at == first || at % 7 != 1);
        leading(done.map(|at| if at == 150 { Err(Error::suite("150")) } else { Ok(2 * at) }))
    }

    #[test]
    fn batches_deliver_each_result_once_and_in_order() {
        for (count, last, wanted) in [(0, 999, 0), (150, 999, 150), (400, 999, 150), (400, 40, 21)]
        {
            for jobs in [1, 2, 9] {
                let mut taken = Vec::new();
                let result = in_batches(count, jobs, doubled, |result| {
                    taken.push(result);
                    Ok(if result == last {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    })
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
        in_order(40, 2, work, |()| Ok(ControlFlow::Continue(()))).unwrap();
    }

    #[test]
    fn what_was_done_ahead_is_given_only_for_its_own_position() {
        let mut ahead = Ahead::default();
        for at in (0..20).chain([3, 4, 4, 90, 148, 149]) {
            assert_eq!(ahead.take(at..200, doubled).ok(), Some(2 * at));
        }
        assert!(ahead.take(150..200, doubled).is_err());
    }
}
