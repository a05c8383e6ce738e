//! How far a supervisor goes through a batch of jobs, and when it answers.

use super::lent::Lent;
use super::protocol::{Job, Link, Reply};
use crate::model::{Ending, Finished};
use std::io;
use std::time::{Duration, Instant};

/// Past either, waking the runner costs little beside the work, and results should not pile up.
const LONGEST: Duration = Duration::from_millis(40);
const MOST_OUTPUT: usize = 256 << 10;

pub struct Batch<'a> {
    pub runner: &'a Link,
    started: Instant,
    /// What the runner has yet to be told.
    done: Vec<Finished>,
}

impl<'a> Batch<'a> {
    /// Stops before a job that could find anything in the `folders`. `run` gives `None` for a job
    /// that it cannot start.
    pub fn run(
        jobs: &[Job],
        folders: &mut [Lent],
        runner: &'a Link,
        mut run: impl FnMut(&Job, &mut Self) -> io::Result<Option<Finished>>,
    ) -> io::Result<Reply> {
        if jobs.len() > 1 {
            folders.iter_mut().for_each(Lent::take_for_clean);
        }
        let (mut batch, mut output) =
            (Self { runner, started: Instant::now(), done: Vec::new() }, 0);
        for (count, job) in (1..).zip(jobs) {
            let Some(finished) = run(job, &mut batch)? else { break };
            output += finished.transcript.stdout.len() + finished.transcript.stderr.len();
            let was_stopped = matches!(finished.transcript.ending, Ending::Stopped(_));
            batch.done.push(finished);
            let is_last =
                count == jobs.len() || was_stopped || output > MOST_OUTPUT || batch.is_overdue();
            if is_last || !folders.iter_mut().all(Lent::is_untouched) {
                break;
            }
        }
        Ok(if batch.done.is_empty() { Reply::NeedsProgram } else { Reply::Finished(batch.done) })
    }

    /// To be called while a job runs, so that a slow one does not hold back the results before it.
    pub fn answer_if_overdue(&mut self) -> io::Result<()> {
        if self.done.is_empty() || !self.is_overdue() {
            return Ok(());
        }
        self.runner.send(&Reply::SoFar(std::mem::take(&mut self.done)))
    }

    fn is_overdue(&self) -> bool {
        self.started.elapsed() > LONGEST
    }
}
