//! How far a supervisor goes through a batch of jobs before it answers.

use super::layout::WRITABLE;
use super::lent::Lent;
use super::protocol::Job;
use crate::model::{Ending, Finished};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

/// Past either, waking the runner costs little beside the work, and results should not pile up.
const LONGEST: Duration = Duration::from_millis(40);
const MOST_OUTPUT: usize = 256 << 10;

pub struct Batches {
    folders: [Lent; WRITABLE.len()],
}

impl Batches {
    pub fn new(top: &Path) -> Self {
        Self { folders: WRITABLE.map(|name| Lent::new(top.join(name))) }
    }

    /// Stops before a job that could see anything of the one before. `run` gives `None` for a job
    /// that it cannot start.
    pub fn run(
        &mut self,
        jobs: &[Job],
        mut run: impl FnMut(&Job) -> io::Result<Option<Finished>>,
    ) -> io::Result<Vec<Finished>> {
        if jobs.len() > 1 {
            self.folders.iter_mut().for_each(Lent::take_for_clean);
        }
        let (started, mut output, mut done) = (Instant::now(), 0, Vec::new());
        for job in jobs {
            let Some(finished) = run(job)? else { break };
            output += finished.transcript.stdout.len() + finished.transcript.stderr.len();
            let was_stopped = matches!(finished.transcript.ending, Ending::Stopped(_));
            done.push(finished);
            let is_enough = was_stopped || output > MOST_OUTPUT || started.elapsed() > LONGEST;
            if is_enough
                || done.len() == jobs.len()
                || !self.folders.iter_mut().all(Lent::is_untouched)
            {
                break;
            }
        }
        Ok(done)
    }
}
