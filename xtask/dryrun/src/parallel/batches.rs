//! Quick items, several at a time. The work on a batch must do its first item, and may stop after any.

use crate::error::Result;
use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

const LONGEST: usize = 16;
/// An item that takes longer gains nothing from a batch, and would hold the others up.
const QUICK: Duration = Duration::from_millis(10);

/// Does a batch, and says how long the next one should be.
pub(super) fn paced<T>(work: impl FnOnce() -> Result<Vec<T>>) -> (Result<Vec<T>>, usize) {
    let started = Instant::now();
    let results = work();
    let done = results.as_ref().map_or(0, Vec::len);
    let is_quick = started.elapsed() < QUICK * done as u32;
    (results, if is_quick { LONGEST.min(4 * done) } else { 1 })
}

/// The results before the first error. Only the very first item's is reported, as any other item
/// will be the first of a later batch.
pub fn leading<T>(mut results: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let first = results.next().transpose()?;
    Ok(first.into_iter().chain(results.map_while(Result::ok)).collect())
}

/// For a caller that takes items one at a time, and mostly in order.
pub struct Ahead<T> {
    /// The position of the first that is ready.
    next: usize,
    ready: VecDeque<T>,
    length: usize,
}

impl<T> Default for Ahead<T> {
    fn default() -> Self {
        Self { next: 0, ready: VecDeque::new(), length: 1 }
    }
}

impl<T> Ahead<T> {
    /// The first item of `rest`.
    pub fn take(
        &mut self,
        rest: Range<usize>,
        work: impl Fn(Range<usize>) -> Result<Vec<T>>,
    ) -> Result<T> {
        if std::mem::replace(&mut self.next, rest.start + 1) != rest.start {
            (self.ready, self.length) = (VecDeque::new(), 1);
        }
        loop {
            if let Some(result) = self.ready.pop_front() {
                return Ok(result);
            }
            let batch = rest.start..rest.end.min(rest.start + self.length);
            let (results, length) = paced(|| work(batch));
            (self.ready, self.length) = (results?.into(), length);
        }
    }
}
