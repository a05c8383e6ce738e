//! Streams that the runner hands to a supervisor: an interactor's, or a terminal that the user types at.
//! An interactor's input and output lead straight to the program's supervisor, which asks over a third
//! line whether it is waiting.

use crate::exec::processes::Tracker;
use crate::exec::protocol::Ends;
use crate::exec::streams::{Answer, Capture, Streams, is_readable, output_pipe};
use crate::model::{Ending, Finished, Limits};
use rustix::event::{PollFd, PollFlags};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

/// What goes over that line, a byte each.
pub mod word {
    pub const IS_IT_WAITING: u8 = b'?';
    pub const PROGRAM_IS_GONE: u8 = b'!';
    pub const STUCK: u8 = b's';
    /// It waits for input, but will go on without.
    pub const WAITING: u8 = b'w';
    pub const BUSY: u8 = b'b';
    pub const ACCEPTED: u8 = b'a';
    pub const NOT_ACCEPTED: u8 = b'n';
}

/// The program's supervisor asks more often than this, for as long as the program waits.
const BETWEEN_QUESTIONS: Duration = Duration::from_millis(50);

pub struct Partner {
    input: File,
    /// Let go of once the interactor has it, so that its closing can be seen.
    output: Option<OwnedFd>,
    line: UnixStream,
    stderr: (PipeReader, PipeWriter),
    accepts: i32,
    limit: Duration,
    /// When it was last found keeping the program waiting.
    last_busy: Option<Instant>,
    is_alone: bool,
}

impl Partner {
    pub fn open([input, output, line]: Ends, accepts: i32, limits: Limits) -> io::Result<Self> {
        let line = UnixStream::from(line);
        line.set_nonblocking(true)?;
        Ok(Self {
            input: input.into(),
            output: Some(output),
            line,
            stderr: output_pipe()?,
            accepts,
            limit: Duration::from_millis(limits.milliseconds),
            last_busy: None,
            is_alone: false,
        })
    }

    /// If the other side has gone, nobody is left to tell.
    fn say(&self, word: u8) {
        let _ = (&self.line).write(&[word]);
    }
}

impl Streams for Partner {
    fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        let stderr = self.stderr.1.as_fd();
        [self.input.as_fd(), self.output.as_ref().map_or(stderr, AsFd::as_fd), stderr]
    }

    fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        let line = (!self.is_alone).then(|| PollFd::new(&self.line, PollFlags::IN));
        let stderr = PollFd::new(&self.stderr.0, PollFlags::IN);
        (line.into_iter().chain([stderr]).collect(), Duration::MAX)
    }

    fn pump(&mut self, capture: &mut Capture) -> io::Result<()> {
        self.output = None;
        capture.read_stderr(&self.stderr.0)
    }

    fn answer(&mut self, _: &mut Capture, tracker: Tracker) -> io::Result<Answer> {
        let mut heard = [0];
        match (&self.line).read(&mut heard) {
            Ok(1) if heard[0] == word::IS_IT_WAITING => {
                let input = self.input.metadata()?;
                let waiting = (!is_readable(&self.input)).then(|| tracker.waiting(&input));
                match waiting.filter(|waiting| waiting.for_input) {
                    Some(waiting) if waiting.is_stuck(self.limit) => self.say(word::STUCK),
                    Some(_) => self.say(word::WAITING),
                    None => {
                        self.last_busy = Some(Instant::now());
                        self.say(word::BUSY)
                    }
                }
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => self.is_alone = true,
        }
        Ok(Answer::NotAsked)
    }

    fn holds_it_up(&self, _: Tracker) -> bool {
        !self.is_alone && self.last_busy.is_none_or(|last| last.elapsed() > BETWEEN_QUESTIONS)
    }

    fn complete(&mut self, run: &mut Finished) {
        let has_accepted = run.transcript.ending == Ending::Exit(self.accepts);
        self.say(if has_accepted { word::ACCEPTED } else { word::NOT_ACCEPTED });
    }
}

/// A terminal that the user types at, as the supervisor sees it: its end twice, and a pipe that
/// becomes readable when the user is done.
pub struct Handed(pub Ends);

impl Streams for Handed {
    fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        [self.0[0].as_fd(), self.0[1].as_fd(), self.0[1].as_fd()]
    }

    fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        (vec![PollFd::new(&self.0[2], PollFlags::IN)], Duration::MAX)
    }

    fn pump(&mut self, _: &mut Capture) -> io::Result<()> {
        Ok(())
    }

    fn answer(&mut self, _: &mut Capture, _: Tracker) -> io::Result<Answer> {
        Ok(if is_readable(&self.0[2]) { Answer::NothingToType } else { Answer::NotAsked })
    }
}
