//! A program on pipes, and the bounded store for what it prints.

use super::supervisor::Streams;
use crate::transcript::{Ending, Limit, Transcript};
use rustix::event::{PollFd, PollFlags};
use rustix::io::{Errno, ioctl_fionbio};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

/// Most programs end sooner, with their output waiting in the pipe, and so wake us only once.
const HEAD_START: Duration = Duration::from_millis(3);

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

    pub fn into_transcript(mut self, ending: Ending) -> Transcript {
        if ending == Ending::Stopped(Limit::Output) {
            // The start of a flood explains it, and the runner need not hold the rest.
            self.stdout.truncate(1 << 20);
            self.stderr.truncate(1 << 16);
        }
        Transcript { stdout: self.stdout, stderr: self.stderr, files: Vec::new(), ending }
    }
}

fn drain(source: impl AsFd, bytes: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    let mut buffer = [std::mem::MaybeUninit::uninit(); CHUNK];
    while bytes.len() <= limit {
        if bytes.len() > CHUNK {
            // Untouched pages cost nothing, whereas growing by doubling holds two copies at once.
            bytes.reserve_exact(limit + CHUNK - bytes.len());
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

/// We keep the program's ends open too, so its closing them is no event: only its exit is.
pub struct Pipes<'a> {
    unsent: &'a [u8],
    is_untouched: bool,
    stdin: (PipeReader, Option<PipeWriter>),
    stdout: (PipeReader, PipeWriter),
    stderr: (PipeReader, PipeWriter),
}

impl<'a> Pipes<'a> {
    pub fn open(input: &'a [u8]) -> io::Result<Self> {
        let (stdin, stdout, stderr) = (io::pipe()?, io::pipe()?, io::pipe()?);
        for ours in [stdin.1.as_fd(), stdout.0.as_fd(), stderr.0.as_fd()] {
            ioctl_fionbio(ours, true)?;
        }
        let mut pipes = Self {
            unsent: input,
            is_untouched: true,
            stdin: (stdin.0, Some(stdin.1)),
            stdout,
            stderr,
        };
        pipes.feed()?;
        Ok(pipes)
    }

    fn feed(&mut self) -> io::Result<()> {
        let Some(writer) = &self.stdin.1 else { return Ok(()) };
        match rustix::io::write(writer, self.unsent) {
            Ok(sent) => self.unsent = &self.unsent[sent..],
            Err(Errno::AGAIN | Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        if self.unsent.is_empty() {
            self.stdin.1 = None;
        }
        Ok(())
    }
}

impl Streams for Pipes<'_> {
    fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        [self.stdin.0.as_fd(), self.stdout.1.as_fd(), self.stderr.1.as_fd()]
    }

    fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        if self.is_untouched && self.unsent.is_empty() {
            return (Vec::new(), HEAD_START);
        }
        let readers =
            [&self.stdout.0, &self.stderr.0].map(|reader| PollFd::new(reader, PollFlags::IN));
        let writer = self.stdin.1.iter().map(|writer| PollFd::new(writer, PollFlags::OUT));
        (writer.chain(readers).collect(), Duration::MAX)
    }

    fn pump(&mut self, capture: &mut Capture) -> io::Result<()> {
        self.is_untouched = false;
        self.feed()?;
        capture.read_stdout(&self.stdout.0)?;
        drain(
            &self.stderr.0,
            &mut capture.stderr,
            capture.limit.saturating_sub(capture.stdout.len()),
        )
    }
}
