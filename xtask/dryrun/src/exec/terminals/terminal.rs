//! A program on a pseudo-terminal, which is typed at only while it waits.

use super::emulator::{ESCAPE, Emulator};
use super::pty::{CTRL_D, Pty};
use super::typist::{Typing, Typist};
use crate::exec::processes::Tracker;
use crate::exec::protocol::Job;
use crate::exec::streams::{Answer, Capture, Streams};
use crate::model::{Feed, Finished};
use bstr::ByteSlice;
use rustix::event::PollFd;
use std::io;
use std::os::fd::BorrowedFd;
use std::time::Duration;

/// What the key sends. The terminal turns it into a newline, and echoes it as one.
const ENTER: u8 = b'\r';
/// A program that still reads after this many is not going to stop.
const MOST_ENDS_OF_INPUT: usize = 20;
/// A paste's emulator has this many screens more than the paste, for what a line of `...` stands for.
const SPARE_SCREENS: usize = 10;

pub struct Terminal<'a> {
    pty: Pty,
    typist: Typist<'a>,
    ends_typed: usize,
    /// For a paste, it is so tall that nothing scrolls away. Otherwise it only answers questions.
    emulator: Emulator,
    is_a_paste: bool,
    /// Whether the program has printed any escape code, without which it can have asked nothing.
    has_codes: bool,
    /// Input that a paste ends with, which is never entered.
    shown: &'a [u8],
}

impl<'a> Terminal<'a> {
    pub fn new(pty: Pty, job: &'a Job) -> Self {
        let (input, size) = (&job.input, job.terminal_size);
        let is_a_paste = matches!(job.feed, Feed::Paste { .. });
        let emulator = if is_a_paste {
            let pasted =
                input.lines_with_terminator().count() + input.len() / usize::from(size.columns);
            Emulator::tall(size, pasted + SPARE_SCREENS * usize::from(size.rows))
        } else {
            Emulator::for_bare_newlines(size)
        };
        let typist = Typist::new(input, &job.feed);
        Self { pty, typist, ends_typed: 0, emulator, is_a_paste, has_codes: false, shown: b"" }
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
        let start = capture.stdout.len();
        capture.read_stdout(&self.pty.master)?;
        self.has_codes |= capture.stdout[start..].contains(&ESCAPE);
        if self.is_a_paste || self.has_codes {
            self.emulator.catch_up(&capture.stdout, &mut self.pty)?;
        }
        Ok(())
    }

    fn answer(&mut self, capture: &mut Capture, tracker: Tracker) -> io::Result<Answer> {
        if !self.pty.look(tracker).is_some_and(|waiting| waiting.for_input) {
            return Ok(Answer::NotAsked);
        }
        self.pump(capture)?;
        if self.emulator.has_just_replied() {
            return Ok(Answer::NotAsked);
        }
        let by_line = self.pty.is_by_line()?;
        let emulated = self.is_a_paste.then(|| self.emulator.text());
        let keys = match self.typist.next(emulated.as_ref().unwrap_or(&capture.stdout), by_line) {
            Typing::Keys(keys) => match keys.strip_suffix(b"\n") {
                Some(line) => [line, &[ENTER]].concat(),
                // In line mode, Ctrl-D hands over a line that has no newline.
                None if by_line => [&keys[..], &[CTRL_D]].concat(),
                None => keys,
            },
            Typing::EndInput if by_line && self.ends_typed < MOST_ENDS_OF_INPUT => {
                self.ends_typed += 1;
                vec![CTRL_D]
            }
            Typing::EndInput => return Ok(Answer::NothingToType),
            Typing::Stop { shown } => {
                self.shown = shown;
                return Ok(Answer::NothingToType);
            }
        };
        self.pty.type_in(&keys)?;
        Ok(Answer::Typed)
    }

    fn holds_it_up(&self, tracker: Tracker) -> bool {
        // Other systems do not say what it sleeps in, so any sleep may be a wait for input.
        !tracker.is_linux && !self.pty.has_unread_input()
    }

    fn make_room(&mut self, capture: &mut Capture) {
        self.pty.make_room(capture);
    }

    fn complete(&mut self, run: &mut Finished) {
        (run.typed, run.exhausted) = (self.typist.typed, self.ends_typed > 0);
        run.waits = self.typist.waits.clone();
        if self.is_a_paste {
            run.transcript.stdout = [&self.emulator.text(), self.shown].concat();
        }
    }
}
