//! A program on pipes.

use super::streams::{Capture, Streams, output_pipe};
use rustix::event::{PollFd, PollFlags};
use rustix::io::{Errno, ioctl_fionbio};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::rc::Rc;
use std::time::Duration;

/// Most programs end sooner, with their output waiting in the pipe, and so wake us only once.
const HEAD_START: Duration = Duration::from_millis(3);

/// We keep the program's ends open too, so its closing them is no event: only its exit is.
pub struct Pipes<'a> {
    unsent: &'a [u8],
    has_head_start: bool,
    stdin: (PipeReader, Option<PipeWriter>),
    pub outputs: Outputs,
}

/// For stdout and stderr. A fork server keeps its own, which saves making them for each copy.
pub type Outputs = Rc<[(PipeReader, PipeWriter); 2]>;

impl<'a> Pipes<'a> {
    pub fn open(input: &'a [u8], kept: Option<Outputs>) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        if input.len() > rustix::pipe::PIPE_BUF {
            ioctl_fionbio(&writer, true)?;
        }
        let outputs = match kept {
            Some(kept) => kept,
            None => Rc::new([output_pipe()?, output_pipe()?]),
        };
        let stdin = (reader, (!input.is_empty()).then_some(writer));
        let mut pipes = Self { unsent: input, has_head_start: true, stdin, outputs };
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
        [self.stdin.0.as_fd(), self.outputs[0].1.as_fd(), self.outputs[1].1.as_fd()]
    }

    fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        if self.has_head_start && self.unsent.is_empty() {
            return (Vec::new(), HEAD_START);
        }
        let readers = self.outputs.iter().map(|(reader, _)| PollFd::new(reader, PollFlags::IN));
        let writer = self.stdin.1.iter().map(|writer| PollFd::new(writer, PollFlags::OUT));
        (writer.chain(readers).collect(), Duration::MAX)
    }

    fn pump(&mut self, capture: &mut Capture) -> io::Result<()> {
        self.has_head_start = false;
        self.feed()?;
        capture.read_stdout(&self.outputs[0].0)?;
        capture.read_stderr(&self.outputs[1].0)
    }
}
