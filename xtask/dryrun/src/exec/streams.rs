//! A program's standard streams as the supervisor sees them, and the bounded store for its output.

use super::processes::Tracker;
use crate::model::{Ending, Finished, Limit, Transcript};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

pub trait Streams {
    fn child_ends(&self) -> [BorrowedFd<'_>; 3];
    /// What to wait for, and for how long at most.
    fn interest(&self) -> (Vec<PollFd<'_>>, Duration);
    /// Moves what can be moved without blocking.
    fn pump(&mut self, capture: &mut Capture) -> io::Result<()>;
    /// Gives a waiting program its next input.
    fn answer(&mut self, _: &mut Capture, _: Tracker) -> io::Result<Answer> {
        Ok(Answer::NotAsked)
    }
    /// Whether the program, if it is asleep now, is so through no choice of its own.
    fn holds_it_up(&self, _: Tracker) -> bool {
        false
    }
    /// Time that the program spent in asking for input that was being kept from it.
    fn idled(&self) -> Duration {
        Duration::ZERO
    }
    /// Called while a program that was killed has yet to end, which unread output may keep it from.
    fn make_room(&mut self, _: &mut Capture) {}
    /// Called once the program is gone, and all its output has been read.
    fn wind_up(&mut self, _: &mut Capture) -> io::Result<()> {
        Ok(())
    }
    /// Adds what only these streams know of the run.
    fn complete(&mut self, _: &mut Finished) {}
}

/// A pipe for a program to print to. Reading it never blocks.
pub fn output_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    ioctl_fionbio(&reader, true)?;
    Ok((reader, writer))
}

pub fn is_readable(source: impl AsFd) -> bool {
    let mut fds = [PollFd::new(&source, PollFlags::IN)];
    poll(&mut fds, Some(&Timespec::default())).is_err() || fds[0].revents().contains(PollFlags::IN)
}

pub enum Answer {
    NotAsked,
    Typed,
    NothingToType,
}

const CHUNK: usize = 1 << 16;

pub struct Capture {
    pub stdout: Vec<u8>,
    stderr: Vec<u8>,
    limit: usize,
}

impl Capture {
    pub fn new(limit: u64) -> Self {
        Self { stdout: Vec::new(), stderr: Vec::new(), limit: limit as usize }
    }

    pub fn is_full(&self) -> bool {
        self.stdout.len() + self.stderr.len() > self.limit
    }

    pub fn read_stdout(&mut self, source: impl AsFd) -> io::Result<()> {
        drain(source, &mut self.stdout, self.limit.saturating_sub(self.stderr.len()))
    }

    pub fn read_stderr(&mut self, source: impl AsFd) -> io::Result<()> {
        drain(source, &mut self.stderr, self.limit.saturating_sub(self.stdout.len()))
    }

    pub fn into_transcript(mut self, ending: Ending) -> Transcript {
        if ending == Ending::Stopped(Limit::Output) {
            // The start of a flood explains it, and the runner need not hold the rest.
            self.stdout.truncate(1 << 20);
            self.stderr.truncate(1 << 16);
        }
        Transcript { stdout: self.stdout, stderr: self.stderr, ..Transcript::empty(ending) }
    }
}

pub fn drain(source: impl AsFd, bytes: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    let mut buffer = [std::mem::MaybeUninit::uninit(); CHUNK];
    while bytes.len() <= limit {
        if bytes.len() > CHUNK {
            // Untouched pages cost nothing, whereas growing by doubling holds two copies at once.
            bytes.try_reserve_exact(limit + CHUNK - bytes.len())?;
        }
        match rustix::io::read(&source, &mut buffer) {
            // A terminal whose session has ended reads as EIO on some systems.
            Ok(([], _)) | Err(Errno::AGAIN | Errno::IO) => break,
            Ok((read, _)) => bytes.extend_from_slice(read),
            Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
