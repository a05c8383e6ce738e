//! A program in the sandbox that the user types at. The runner passes bytes between the user's terminal
//! and one that is like a test's, and keeps what was typed.

use super::pool::executor::{Executor, Mode};
use super::streams::{drain, is_readable};
use super::terminals::pty::Pty;
use crate::error::{AtPath, Error, Result};
use crate::model::{CaseKind, Command, Feed, Invocation};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
use std::io::{self, Write};
use std::os::fd::AsFd;

const CTRL_C: u8 = 3;
/// A person takes as long as they like. The test that is made of it gets the suite's limit.
const MILLISECONDS: u64 = 86_400_000;
const BETWEEN_LOOKS: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

#[derive(Default)]
pub struct Typed {
    /// As they were read, so that the bytes of one key are together.
    pub pieces: Vec<Vec<u8>>,
    /// Whether the program ever asked for single keys, as opposed to lines.
    pub takes_keys: bool,
    /// Whether the user stopped it with Ctrl-C.
    pub was_stopped: bool,
}

/// Ends when the program does, or at Ctrl-C.
pub fn by_hand(executor: &Executor, command: &Command, invocation: &Invocation) -> Result<Typed> {
    let place = "the terminal".as_ref();
    let mut pty =
        Pty::open(&Feed::ByHand { device: String::new() }, invocation.terminal_size).at(place)?;
    let mut invocation = invocation.clone();
    invocation.kind = CaseKind::Program(Feed::ByHand { device: pty.path.display().to_string() });
    invocation.limits.milliseconds = MILLISECONDS;
    let (stopped, stop) = io::pipe().at(place)?;
    let [input, output, _] = pty.child_ends().map(|end| end.try_clone_to_owned());
    let ends = [input.at(place)?, output.at(place)?, stopped.into()];

    let usual = tcgetattr(io::stdin()).at(place)?;
    let mut raw = usual.clone();
    raw.make_raw();
    tcsetattr(io::stdin(), OptionalActions::Now, &raw).at(place)?;
    let (typed, ran) = std::thread::scope(|scope| {
        let run = || {
            executor.run_with_ends((command, &invocation), Mode::Plain, Some(ends), |_, _| Ok(()))
        };
        let running = scope.spawn(run);
        let typed = pass_on(&mut pty, || running.is_finished());
        let _ = (&stop).write(b"!");
        (typed, running.join())
    });
    tcsetattr(io::stdin(), OptionalActions::Now, &usual).at(place)?;
    let typed = typed.at(place)?;
    if typed.takes_keys {
        // A program that was stopped has not left its own screen, or shown the cursor again.
        io::stdout().write_all(b"\x1b[?47l\x1b[?1l\x1b[0m\x1b[?25h\n").at(place)?;
    }
    // A file that is no program is reported when the test is run.
    ran.map_err(|_| Error::machine("the program's run was lost"))?.map(|_| typed)
}

fn pass_on(pty: &mut Pty, has_ended: impl Fn() -> bool) -> io::Result<Typed> {
    let (mut typed, keyboard) = (Typed::default(), io::stdin());
    loop {
        let (is_over, mut printed) = (has_ended(), Vec::new());
        drain(&pty.master, &mut printed, 1 << 20)?;
        io::stdout().write_all(&printed).and_then(|()| io::stdout().flush())?;
        if is_over {
            return Ok(typed);
        }
        typed.takes_keys |= !pty.is_by_line()?;
        if is_readable(&keyboard) {
            let mut piece = [0; 1024];
            let length = rustix::io::read(&keyboard, &mut piece)?;
            let end = piece[..length].iter().position(|&byte| byte == CTRL_C);
            let piece = &piece[..end.unwrap_or(length)];
            typed.pieces.push(piece.into());
            typed.was_stopped = end.is_some();
            if end.is_some() || length == 0 {
                return Ok(typed);
            }
            pty.type_in(piece)?;
        }
        let mut sources = [keyboard.as_fd(), pty.master.as_fd()]
            .map(|one| PollFd::from_borrowed_fd(one, PollFlags::IN));
        let _ = poll(&mut sources, Some(&BETWEEN_LOOKS));
    }
}
