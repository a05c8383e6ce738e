//! What a program is using, or waiting for, at one moment.

use std::time::Duration;

#[derive(Default)]
pub struct Usage {
    /// Processes and threads.
    pub tasks: u64,
    pub memory: u64,
    pub cpu: Duration,
    /// Bytes in files that are deleted but still open.
    pub unlinked: u64,
    /// Some task is running, or would be if a processor or the disk were free.
    pub is_runnable: bool,
}

#[derive(Default, Clone)]
pub struct Waiting {
    pub is_asleep: bool,
    /// It is held up in printing to its terminal.
    pub to_write: bool,
    pub for_input: bool,
    /// After this it goes on without.
    pub timeout: Option<Duration>,
    /// If some of its threads are in a plain sleep: how often those have slept.
    pub naps: Option<u64>,
    /// The time-outs of its threads that wait for something other than input.
    pub other_timers: Vec<Duration>,
}

impl Waiting {
    /// For a program that is asleep, where the system does not say in what.
    pub fn perhaps() -> Self {
        Self { is_asleep: true, for_input: true, timeout: Some(Duration::ZERO), ..Self::default() }
    }

    /// Whether nothing but input can make it go on, within `limit`.
    pub fn is_stuck(&self, limit: Duration) -> bool {
        let mut timers = self.timeout.iter().chain(&self.other_timers);
        self.for_input && self.naps.is_none() && timers.all(|timer| *timer > limit)
    }
}
