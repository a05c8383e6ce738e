//! A pseudo-terminal, and how often to look whether its program waits.

use crate::exec::processes::{Tracker, Waiting};
use crate::exec::streams::{Capture, is_readable};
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
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::time::Duration;

pub const CTRL_D: u8 = 4;
/// Starting to wait raises no event, so we look: soon after typing, then less and less often.
const FIRST_LOOK: Duration = Duration::from_micros(50);
const SLOWEST_LOOK: Duration = Duration::from_millis(4);

pub struct Pty {
    pub master: File,
    /// The program's end, then where that lies, and what it is known by among the program's files.
    slave: File,
    pub path: PathBuf,
    device: Metadata,
    next_look: Duration,
}

impl Pty {
    pub fn open(feed: &Feed, size: TerminalSize) -> io::Result<Self> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let path = PathBuf::from(OsString::from_vec(pty::ptsname(&master, [])?.into_bytes()));
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = File::from(rustix::fs::open(&path, flags, Mode::empty())?);
        ioctl_fionbio(&master, true)?;

        let mut modes = termios::tcgetattr(&slave)?;
        // With no emulator, newlines stay as printed, so that a program's own CRLF is a difference.
        let is_shown =
            matches!(feed, Feed::Screen { .. } | Feed::Paste { .. } | Feed::ByHand { .. });
        modes.output_modes.set(OutputModes::OPOST, is_shown);
        modes.local_modes.remove(match feed {
            Feed::Terminal { keys: true } | Feed::Paste { keys: true, .. } => LocalModes::ICANON,
            Feed::Paced { .. } => LocalModes::ECHO | LocalModes::ISIG | LocalModes::IEXTEN,
            _ => LocalModes::empty(),
        });
        modes.special_codes[SpecialCodeIndex::VEOF] = CTRL_D;
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        let size = Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 };
        termios::tcsetwinsize(&slave, size)?;

        let device = slave.metadata()?;
        Ok(Self { master: master.into(), slave, path, device, next_look: FIRST_LOOK })
    }

    pub fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        [self.slave.as_fd(); 3]
    }

    pub fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        (vec![PollFd::new(&self.master, PollFlags::IN)], self.next_look)
    }

    /// `None` while something that was typed is unread. The kernel delivers that from a work queue, and
    /// polling finishes that work first. So a program then found waiting has taken all that we typed.
    pub fn look(&mut self, tracker: Tracker) -> Option<Waiting> {
        self.look_less_often();
        (!self.has_unread_input()).then(|| tracker.waiting(&self.device))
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

    pub fn is_writer_held_up(&self, tracker: Tracker) -> bool {
        tracker.waiting(&self.device).to_write
    }

    pub fn end_offer(&mut self, takes_back: bool) -> io::Result<()> {
        if takes_back {
            termios::tcflush(&self.slave, QueueSelector::IFlush)?;
        }
        Ok(termios::tcflow(&self.slave, Action::OOn)?)
    }

    /// On macOS, a program that has been killed does not end while its terminal holds output.
    pub fn make_room(&self, capture: &mut Capture) {
        let _ = capture.read_stdout(&self.master);
        let _ = termios::tcflush(&self.slave, QueueSelector::OFlush);
    }

    pub fn type_in(&mut self, keys: &[u8]) -> io::Result<()> {
        self.next_look = FIRST_LOOK;
        io::Write::write_all(&mut self.master, keys)
    }
}
