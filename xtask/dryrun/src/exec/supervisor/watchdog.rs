//! Holds a running program to its limits by measuring it.
//!
//! Measuring, unlike an rlimit, can name the limit that was passed, and lets a sanitizer reserve
//! terabytes that it never touches. The price is an overshoot of one interval.

use super::clock::SleepClock;
use crate::exec::folders;
use crate::exec::layout::WRITABLE;
use crate::exec::processes::Tracker;
use crate::exec::sys::Reaped;
use crate::files::MIB;
use crate::model::{Limit, Limits};
use std::path::Path;
use std::time::{Duration, Instant};

pub struct Watchdog<'a> {
    limits: Limits,
    tracker: Tracker,
    interval: Duration,
    top: &'a Path,
    /// Fork servers, which are no part of the program.
    servers: Vec<i32>,
    pub started: Instant,
    last_check: Instant,
    sleep: SleepClock,
    reaped_cpu: Duration,
    reaped_peak: u64,
    measured_peak: u64,
    /// Added to the time limit.
    pub allowance: Duration,
}

impl<'a> Watchdog<'a> {
    pub fn new(limits: Limits, tracker: Tracker, top: &'a Path, servers: Vec<i32>) -> Self {
        let (now, zero) = (Instant::now(), Duration::ZERO);
        // Under limits as wide as a compiler's, a longer interval is no greater a share of them.
        let room = (limits.memory / (512 * MIB)).min(limits.milliseconds / 5000).clamp(1, 4);
        Self {
            limits,
            tracker,
            interval: tracker.interval() * room as u32,
            top,
            servers,
            started: now,
            last_check: now,
            sleep: SleepClock::default(),
            reaped_cpu: zero,
            reaped_peak: 0,
            measured_peak: 0,
            allowance: zero,
        }
    }

    pub fn until_next_check(&self) -> Duration {
        self.interval.saturating_sub(self.last_check.elapsed())
    }

    pub fn account_for(&mut self, reaped: &Reaped) {
        if self.servers.contains(&reaped.pid) {
            return;
        }
        self.reaped_cpu += reaped.cpu;
        self.reaped_peak = self.reaped_peak.max(reaped.peak_memory);
    }

    /// For a program that is about to be stopped, through no fault of its own.
    pub fn account_for_the_living(&mut self) {
        self.reaped_cpu += self.tracker.usage(u64::MAX, &self.servers).cpu;
    }

    /// Time is what the program spent computing or asleep. Queueing for a busy processor or for
    /// the sandbox is free, up to a ceiling that only makes sure that every test ends.
    pub fn check(&mut self, is_held_up: impl Fn() -> bool) -> Option<Limit> {
        if !self.until_next_check().is_zero() {
            return None;
        }
        let gap = self.last_check.elapsed();
        self.last_check += gap;
        let was_held_up = is_held_up();
        let usage = self.tracker.usage(self.limits.memory, &self.servers);
        self.sleep.look(!usage.is_runnable && !was_held_up && !is_held_up(), gap, self.interval);
        self.measured_peak = self.measured_peak.max(usage.memory);
        let folders = WRITABLE.map(|name| self.top.join(name));
        let room = self.limits.file_size.checked_sub(usage.unlinked);
        let ceiling = 30 * self.time_limit() + Duration::from_secs(30);
        if usage.tasks > self.limits.processes {
            Some(Limit::Processes)
        } else if usage.memory > self.limits.memory {
            Some(Limit::Memory)
        } else if room.is_none_or(|room| folders::hold_more_than(&folders, room)) {
            Some(Limit::FileSize)
        } else if usage.cpu + self.spent() > self.time_limit() || self.started.elapsed() > ceiling {
            Some(Limit::Time)
        } else {
            None
        }
    }

    /// The program was waiting for input, for as long as it took us to notice.
    pub fn excuse_wait(&mut self) {
        self.sleep.wake();
        self.last_check += self.last_check.elapsed().saturating_sub(self.interval);
    }

    pub fn stop(&mut self) {
        self.sleep.stop(self.last_check.elapsed(), self.interval, self.time_limit());
    }

    /// Leaves out the computing of processes that are still running.
    pub fn spent(&self) -> Duration {
        self.reaped_cpu + self.sleep.asleep
    }

    /// The kernel's figure is never below the supervisor's own peak.
    pub fn peak_memory(&self) -> u64 {
        self.reaped_peak.max(self.measured_peak)
    }

    pub fn may_have_overrun(&self) -> bool {
        self.spent() + self.sleep.unseen > self.time_limit()
    }

    /// Catches what happened between two checks, so that the verdict does not depend on timing.
    pub fn final_check(&self, survivors: u64) -> Option<Limit> {
        if survivors >= self.limits.processes {
            Some(Limit::Processes)
        // The kernel credits a child with its parent's peak, so only a higher one is its own.
        } else if self.reaped_peak > self.limits.memory
            && self.reaped_peak > self.tracker.own_peak_memory()
        {
            Some(Limit::Memory)
        } else {
            (self.spent() > self.time_limit()).then_some(Limit::Time)
        }
    }

    fn time_limit(&self) -> Duration {
        Duration::from_millis(self.limits.milliseconds) + self.allowance
    }
}
