//! A program on a pseudo-terminal, which is typed at only while it waits.

use super::processes::Tracker;
use super::streams::{Answer, Capture, Streams};
use super::typist::{Action, Typist};
use crate::model::Feed;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd, ioctl_fionbio};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Winsize};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

/// What the key sends. The terminal turns it into a newline, and echoes it as one.
const ENTER: u8 = b'\r';
const CTRL_D: u8 = 4;
/// A program that still reads after this many is not going to stop.
const MOST_ENDS_OF_INPUT: usize = 20;
/// Starting to wait raises no event, so we look: soon after typing, then less and less often.
const FIRST_LOOK: Duration = Duration::from_micros(50);
const SLOWEST_LOOK: Duration = Duration::from_millis(4);

pub struct Terminal<'a> {
    master: File,
    slave: File,
    device: u64,
    typist: Typist<'a>,
    ends_typed: usize,
    next_look: Duration,
}

impl<'a> Terminal<'a> {
    /// Also returns the path of the program's end.
    pub fn open(input: &'a [u8], feed: &'a Feed) -> io::Result<(Self, PathBuf)> {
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
        // Newlines stay as printed, so that a program's own CRLF still shows as a difference.
        modes.output_modes.remove(OutputModes::OPOST);
        modes.local_modes.remove(match feed {
            Feed::Terminal { keys: true } | Feed::Paste { keys: true, .. } => LocalModes::ICANON,
            Feed::Paced { .. } => LocalModes::ECHO | LocalModes::ISIG | LocalModes::IEXTEN,
            _ => LocalModes::empty(),
        });
        modes.special_codes[SpecialCodeIndex::VEOF] = CTRL_D;
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        termios::tcsetwinsize(
            &slave,
            Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 },
        )?;

        let (device, typist) = (slave.metadata()?.rdev(), Typist::new(input, feed));
        Ok((
            Self {
                master: master.into(),
                slave,
                device,
                typist,
                ends_typed: 0,
                next_look: FIRST_LOOK,
            },
            path,
        ))
    }

    pub fn waits(&self) -> Vec<usize> {
        self.typist.waits().into()
    }

    /// How many bytes were typed, and whether the program read past the last.
    pub fn progress(&self) -> (usize, bool) {
        (self.typist.typed(), self.ends_typed > 0)
    }

    /// The kernel delivers typed bytes from a work queue, and polling finishes that work first.
    /// So if nothing is unread, a program then found waiting has taken all that we typed.
    fn has_unread_input(&self) -> bool {
        let mut fds = [PollFd::new(&self.slave, PollFlags::IN)];
        poll(&mut fds, Some(&Timespec::default())).is_err()
            || fds[0].revents().contains(PollFlags::IN)
    }
}

impl Streams for Terminal<'_> {
    fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        [self.slave.as_fd(); 3]
    }

    fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        (vec![PollFd::new(&self.master, PollFlags::IN)], self.next_look)
    }

    fn pump(&mut self, capture: &mut Capture) -> io::Result<()> {
        capture.read_stdout(&self.master)
    }

    fn answer(&mut self, capture: &mut Capture, tracker: Tracker, pid: i32) -> io::Result<Answer> {
        if self.has_unread_input() || !tracker.waits_for_terminal(pid, self.device) {
            self.next_look = (self.next_look * 2).min(SLOWEST_LOOK);
            return Ok(Answer::NotAsked);
        }
        self.next_look = FIRST_LOOK;
        self.pump(capture)?;
        let by_line = termios::tcgetattr(&self.slave)?.local_modes.contains(LocalModes::ICANON);
        let keys = match self.typist.next(&capture.stdout, by_line) {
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
                capture.stdout.extend_from_slice(shown);
                return Ok(Answer::NothingToType);
            }
        };
        self.master.write_all(&keys)?;
        Ok(Answer::Typed)
    }
}
