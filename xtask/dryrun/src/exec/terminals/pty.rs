//! A pseudo-terminal, and how often to look whether its program waits.

use crate::exec::processes::{Source, Tracker, Waiting};
use crate::exec::streams::is_readable;
use crate::model::{Feed, TerminalSize};
use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd, ioctl_fionbio};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{
    self, Action, LocalModes, OptionalActions, OutputModes, QueueSelector, SpecialCodeIndex,
    Winsize,
};
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

pub const CTRL_D: u8 = 4;
/// Starting to wait raises no event, so we look: soon after typing, then less and less often.
const FIRST_LOOK: Duration = Duration::from_micros(50);
const SLOWEST_LOOK: Duration = Duration::from_millis(4);

pub struct Pty {
    pub master: File,
    slave: File,
    device: u64,
    next_look: Duration,
}

impl Pty {
    /// Also returns the path of the program's end.
    pub fn open(feed: &Feed, size: TerminalSize) -> io::Result<(Self, PathBuf)> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let path = PathBuf::from(OsString::from_vec(pty::ptsname(&master, [])?.into_bytes()));
        let slave = File::from(rustix::fs::open(
            &path,
            OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC,
            Mode::empty(),
        )?);
        ioctl_fionbio(&master, true)?;

        let mut modes = termios::tcgetattr(&slave)?;
        // With no emulator, newlines stay as printed, so that a program's own CRLF is a difference.
        modes.output_modes.set(
            OutputModes::OPOST,
            matches!(feed, Feed::Screen { .. } | Feed::Paste { .. } | Feed::ByHand { .. }),
        );
        modes.local_modes.remove(match feed {
            Feed::Terminal { keys: true } | Feed::Paste { keys: true, .. } => LocalModes::ICANON,
            Feed::Paced { .. } => LocalModes::ECHO | LocalModes::ISIG | LocalModes::IEXTEN,
            _ => LocalModes::empty(),
        });
        modes.special_codes[SpecialCodeIndex::VEOF] = CTRL_D;
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        termios::tcsetwinsize(
            &slave,
            Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 },
        )?;

        let device = slave.metadata()?.rdev();
        Ok((Self { master: master.into(), slave, device, next_look: FIRST_LOOK }, path))
    }

    pub fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        [self.slave.as_fd(); 3]
    }

    pub fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        (vec![PollFd::new(&self.master, PollFlags::IN)], self.next_look)
    }

    /// `None` while something that was typed is unread. The kernel delivers that from a work queue, and
    /// polling finishes that work first. So a program then found waiting has taken all that we typed.
    pub fn look(&mut self, tracker: Tracker, pid: i32) -> Option<Waiting> {
        self.look_less_often();
        (!is_readable(&self.slave)).then(|| tracker.waiting(pid, Source::Terminal(self.device)))
    }

    pub fn look_less_often(&mut self) {
        self.next_look = (self.next_look * 2).min(SLOWEST_LOOK);
    }

    pub fn is_by_line(&self) -> io::Result<bool> {
        Ok(termios::tcgetattr(&self.slave)?.local_modes.contains(LocalModes::ICANON))
    }

    /// The time after which the terminal itself ends a read that got nothing.
    pub fn read_timeout(&self) -> io::Result<Option<Duration>> {
        let codes = termios::tcgetattr(&self.slave)?.special_codes;
        let tenths = u64::from(codes[SpecialCodeIndex::VTIME]);
        let is_timed = !self.is_by_line()? && codes[SpecialCodeIndex::VMIN] == 0;
        Ok(is_timed.then(|| Duration::from_millis(100 * tenths)))
    }

    /// Types a key that can be taken back. Output is held up meanwhile, so a program that has more to draw
    /// cannot get as far as reading it. One that does not block would lose that output, and is left free.
    pub fn offer(&mut self, key: &[u8]) -> io::Result<()> {
        if !rustix::fs::fcntl_getfl(&self.slave)?.contains(OFlags::NONBLOCK) {
            termios::tcflow(&self.slave, Action::OOff)?;
        }
        self.type_in(key)
    }

    pub fn has_unread_input(&self) -> bool {
        is_readable(&self.slave)
    }

    pub fn is_writer_held_up(&self, tracker: Tracker, pid: i32) -> bool {
        tracker.waiting(pid, Source::Terminal(self.device)).to_write
    }

    pub fn end_offer(&mut self, takes_back: bool) -> io::Result<()> {
        if takes_back {
            termios::tcflush(&self.slave, QueueSelector::IFlush)?;
        }
        Ok(termios::tcflow(&self.slave, Action::OOn)?)
    }

    /// On macOS, a program that has been killed does not end while its terminal holds output.
    pub fn discard_output(&self) {
        let _ = termios::tcflush(&self.slave, QueueSelector::OFlush);
    }

    pub fn type_in(&mut self, keys: &[u8]) -> io::Result<()> {
        self.next_look = FIRST_LOOK;
        io::Write::write_all(&mut self.master, keys)
    }
}
