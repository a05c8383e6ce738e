//! A program on a pseudo-terminal, which is typed at only while it waits.

use super::emulator::Emulator;
use super::processes::Tracker;
use super::pty::{CTRL_D, Pty};
use super::streams::{Answer, Capture, Streams};
use super::typist::{Action, Typist};
use crate::model::{COLUMNS, Feed, Finished, ROWS};
use bstr::ByteSlice;
use rustix::event::PollFd;
use std::io;
use std::os::fd::BorrowedFd;
use std::time::Duration;

/// What the key sends. The terminal turns it into a newline, and echoes it as one.
const ENTER: u8 = b'\r';
/// A program that still reads after this many is not going to stop.
const MOST_ENDS_OF_INPUT: usize = 20;
/// A paste's emulator is this much taller than the paste, for what a line of `...` stands for.
const SPARE_ROWS: usize = 10 * ROWS as usize;

pub struct Terminal<'a> {
    pty: Pty,
    typist: Typist<'a>,
    ends_typed: usize,
    /// For a paste. It is so tall that nothing scrolls away.
    emulator: Option<Emulator>,
    /// Input that a paste ends with, which is never entered.
    shown: &'a [u8],
}

impl<'a> Terminal<'a> {
    pub fn new(pty: Pty, input: &'a [u8], feed: &'a Feed) -> Self {
        let rows = || {
            SPARE_ROWS + input.lines_with_terminator().count() + input.len() / usize::from(COLUMNS)
        };
        let emulator = matches!(feed, Feed::Paste { .. }).then(|| Emulator::scroll(rows()));
        Self { pty, typist: Typist::new(input, feed), ends_typed: 0, emulator, shown: b"" }
    }
}

impl Streams for Terminal<'_> {
    fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        self.pty.child_ends()
    }

    fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        self.pty.interest()
    }

    fn pump(&mut self, capture: &mut Capture) -> io::Result<()> {
        capture.read_stdout(&self.pty.master)?;
        self.emulator.as_mut().map_or(Ok(()), |one| one.catch_up(&capture.stdout, &mut self.pty))
    }

    fn answer(&mut self, capture: &mut Capture, tracker: Tracker, pid: i32) -> io::Result<Answer> {
        if !self.pty.look(tracker, pid).is_some_and(|waiting| waiting.for_input) {
            return Ok(Answer::NotAsked);
        }
        self.pump(capture)?;
        if self.emulator.as_mut().is_some_and(Emulator::has_just_replied) {
            return Ok(Answer::NotAsked);
        }
        let (by_line, emulated) =
            (self.pty.is_by_line()?, self.emulator.as_ref().map(Emulator::text));
        let keys = match self.typist.next(emulated.as_ref().unwrap_or(&capture.stdout), by_line) {
            Action::Type(keys) => match keys.strip_suffix(b"\n") {
                Some(line) => [line, &[ENTER]].concat(),
                // In line mode, Ctrl-D hands over a line that has no newline.
                None if by_line => [&keys[..], &[CTRL_D]].concat(),
                None => keys,
            },
            Action::EndInput if by_line && self.ends_typed < MOST_ENDS_OF_INPUT => {
                self.ends_typed += 1;
                vec![CTRL_D]
            }
            Action::EndInput => return Ok(Answer::NothingToType),
            Action::Stop { shown } => {
                self.shown = shown;
                return Ok(Answer::NothingToType);
            }
        };
        self.pty.type_in(&keys)?;
        Ok(Answer::Typed)
    }

    fn complete(&mut self, run: &mut Finished) {
        (run.typed, run.exhausted) = (self.typist.typed(), self.ends_typed > 0);
        run.waits = self.typist.waits().into();
        if let Some(emulator) = &self.emulator {
            run.transcript.stdout = [&emulator.text(), self.shown].concat();
        }
    }
}
