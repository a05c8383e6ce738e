//! A program on pipes.

use super::streams::{Capture, Streams};
use rustix::event::{PollFd, PollFlags};
use rustix::io::{Errno, ioctl_fionbio};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

/// Most programs end sooner, with their output waiting in the pipe, and so wake us only once.
const HEAD_START: Duration = Duration::from_millis(3);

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
        capture.read_stderr(&self.stderr.0)
    }
}
