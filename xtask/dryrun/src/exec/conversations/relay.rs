//! A program that talks with an interactor. All that they say passes through here, so that it can be
//! bounded and shown, and so that neither learns of the other's end before its order is settled.

use super::partner::word;
use crate::exec::processes::{Tracker, Waiting};
use crate::exec::protocol::Ends;
use crate::exec::streams::{Answer, Capture, Streams, drain, is_readable, output_pipe};
use crate::model::{ConversationEnd, Finished, Limits, Speaker};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::ops::Range;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

/// The places of the two channels, each named for its speaker.
const PROGRAM: usize = 0;
const INTERACTOR: usize = 1;
const MOST_TURNS: usize = 12;
const LONGEST_TURN: usize = 2000;
/// While they talk, nothing else is looked at for this long, unless they pause.
const STRETCH: Duration = Duration::from_millis(5);
const PAUSE: Duration = Duration::from_micros(100);
const BETWEEN_LOOKS: Duration = Duration::from_millis(4);
/// A runtime may have work in hand that no system call shows, so a deadlock must last this long.
const DEADLOCK: Duration = Duration::from_millis(200);

pub struct Relay {
    channels: [Channel; 2],
    stdin: File,
    /// Let go of once the program has it, so that its closing can be seen.
    stdout: Option<PipeWriter>,
    stderr: (PipeReader, PipeWriter),
    line: UnixStream,
    limits: Limits,
    /// The latest turns: a channel each, and the part of what was said on it.
    turns: VecDeque<(usize, Range<usize>)>,
    last_turns: Vec<(Speaker, Vec<u8>)>,
    last_said: Instant,
    last_look: (Instant, Waiting),
    asked: Option<Instant>,
    /// What the other supervisor has said of the interactor since the last thing was said.
    interactor: Option<u8>,
    has_accepted: Option<bool>,
    end: Option<ConversationEnd>,
}

impl Relay {
    pub fn open([heard, told, line]: Ends, limits: Limits) -> io::Result<Self> {
        let (stdin, stdout, line) = (io::pipe()?, io::pipe()?, UnixStream::from(line));
        line.set_nonblocking(true)?;
        Ok(Self {
            channels: [
                Channel::open(stdout.0.into(), told)?,
                Channel::open(heard, stdin.1.into())?,
            ],
            stdin: OwnedFd::from(stdin.0).into(),
            stdout: Some(stdout.1),
            stderr: output_pipe()?,
            line,
            limits,
            turns: VecDeque::new(),
            last_turns: Vec::new(),
            last_said: Instant::now(),
            last_look: (Instant::now(), Waiting::default()),
            asked: None,
            interactor: None,
            has_accepted: None,
            end: None,
        })
    }

    /// `is_brief` saves the read that would find the pipe empty.
    fn relay(&mut self, at: usize, is_brief: bool) -> io::Result<()> {
        let (channel, limit) = (&mut self.channels[at], self.limits.output as usize);
        let start = channel.said.len();
        if !is_brief {
            channel.is_closed = has_no_writer(&channel.source);
            drain(&channel.source, &mut channel.said, limit)?;
        } else if let Ok((read, _)) =
            rustix::io::read(&channel.source, &mut [std::mem::MaybeUninit::uninit(); 4096])
        {
            channel.said.extend_from_slice(read);
        }
        let (has_passed, end) = (channel.pass_on()?, channel.said.len());
        match self.turns.back_mut() {
            _ if start == end => {}
            Some((speaker, turn)) if *speaker == at => turn.end = end,
            _ => self.turns.push_back((at, start..end)),
        }
        self.turns.drain(..self.turns.len().saturating_sub(MOST_TURNS));
        if has_passed || start < end {
            (self.last_said, self.interactor) = (Instant::now(), None);
        }
        Ok(())
    }

    fn relay_while_they_talk(&mut self) -> io::Result<()> {
        let start = self.last_said;
        while self.has_accepted.is_none() && self.last_said - start < STRETCH {
            let mut fds =
                self.channels.each_ref().map(|one| PollFd::new(&one.source, PollFlags::IN));
            // Going to sleep and being woken would cost as much as the exchange itself.
            let _ = poll(&mut fds, Some(&Timespec::default()));
            let ready = fds.map(|fd| fd.revents().contains(PollFlags::IN));
            let is_full =
                self.channels.iter().any(|one| one.said.len() as u64 > self.limits.output);
            if is_full || self.last_said.elapsed() > PAUSE {
                break;
            }
            if !ready.contains(&true) {
                std::thread::yield_now();
            }
            (0..2).filter(|&at| ready[at]).try_for_each(|at| self.relay(at, true))?;
        }
        Ok(())
    }

    fn listen(&mut self) {
        let mut heard = [0];
        match ((&self.line).read(&mut heard), heard[0]) {
            _ if self.has_accepted.is_some() => {}
            (Err(error), _) if error.kind() == io::ErrorKind::WouldBlock => {}
            (Ok(1), state @ (word::STUCK | word::WAITING | word::BUSY)) => {
                let is_current = self.asked.take().is_some_and(|asked| asked > self.last_said);
                self.interactor = is_current.then_some(state);
            }
            (_, last) => {
                self.has_accepted = Some(last == word::ACCEPTED);
                self.end.get_or_insert(ConversationEnd::InteractorFirst);
            }
        }
    }

    fn ask(&mut self) {
        if self.asked.is_none() {
            self.asked = Some(Instant::now());
            let _ = (&self.line).write(&[word::IS_IT_WAITING]);
        }
    }

    fn is_interactor_waiting(&self) -> bool {
        matches!(self.interactor, Some(word::STUCK | word::WAITING))
    }

    /// For two sides that both still read. Says whether one had closed its output, which the other now learns.
    fn pass_on_an_end(&mut self) -> bool {
        let is_due =
            |one: &&mut Channel| one.is_closed && one.sink.is_some() && !one.has_more_to_pass();
        let Some(channel) = self.channels.iter_mut().find(is_due) else { return false };
        channel.sink = None;
        (self.last_said, self.interactor) = (Instant::now(), None);
        true
    }

    /// The text of the latest turns.
    fn quote_turns(&self) -> Vec<(Speaker, Vec<u8>)> {
        let quote = |(at, turn): &(usize, Range<usize>)| {
            let speaker = if *at == PROGRAM { Speaker::Program } else { Speaker::Interactor };
            let start = turn.start.max(turn.end.saturating_sub(LONGEST_TURN));
            (speaker, self.channels[*at].said[start..turn.end].into())
        };
        self.turns.iter().map(quote).collect()
    }

    fn has_flooded(&self) -> bool {
        self.channels[INTERACTOR].said.len() as u64 > self.limits.output
    }
}

impl Streams for Relay {
    fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        let stderr = &self.stderr.1;
        [self.stdin.as_fd(), self.stdout.as_ref().unwrap_or(stderr).as_fd(), stderr.as_fd()]
    }

    fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        let has_interactor = self.has_accepted.is_none();
        let mut fds = vec![PollFd::new(&self.stderr.0, PollFlags::IN)];
        fds.extend(has_interactor.then(|| PollFd::new(&self.line, PollFlags::IN)));
        for (at, channel) in self.channels.iter().enumerate() {
            let is_open = !channel.is_closed && channel.said.len() as u64 <= self.limits.output;
            if is_open && (at == PROGRAM || has_interactor) {
                fds.push(PollFd::new(&channel.source, PollFlags::IN));
            }
            let sink = channel.sink.as_ref().filter(|_| channel.has_more_to_pass());
            fds.extend(sink.map(|sink| PollFd::new(sink, PollFlags::OUT)));
        }
        (fds, BETWEEN_LOOKS)
    }

    fn pump(&mut self, capture: &mut Capture) -> io::Result<()> {
        self.stdout = None;
        self.listen();
        let before = self.last_said;
        (0..2).try_for_each(|at| self.relay(at, false))?;
        if self.last_said > before {
            self.relay_while_they_talk()?;
        }
        if self.has_accepted == Some(true) && !self.channels[INTERACTOR].has_more_to_pass() {
            self.channels[INTERACTOR].sink = None;
        }
        capture.stdout.extend(&self.channels[PROGRAM].said[capture.stdout.len()..]);
        capture.read_stderr(&self.stderr.0)
    }

    fn answer(&mut self, _: &mut Capture, tracker: Tracker) -> io::Result<Answer> {
        if self.has_flooded() {
            self.end = Some(ConversationEnd::Flood);
        }
        if self.has_flooded() || self.has_accepted == Some(false) {
            return Ok(Answer::NothingToType);
        }
        if self.last_said.max(self.last_look.0).elapsed() < BETWEEN_LOOKS {
            return Ok(Answer::NotAsked);
        }
        let has_input = is_readable(&self.stdin) || self.has_accepted.is_some();
        let waiting =
            if has_input { Waiting::default() } else { tracker.waiting(&self.stdin.metadata()?) };
        self.last_look = (Instant::now(), waiting.clone());
        if waiting.for_input && self.is_interactor_waiting() && self.pass_on_an_end() {
            return Ok(Answer::NotAsked);
        }
        if waiting.is_stuck(Duration::from_millis(self.limits.milliseconds))
            && self.interactor == Some(word::STUCK)
            && self.last_said.elapsed() > DEADLOCK
            && !self.channels.iter().any(|one| is_readable(&one.source) || one.has_more_to_pass())
        {
            self.end = Some(ConversationEnd::Deadlock);
            return Ok(Answer::NothingToType);
        }
        if waiting.for_input {
            self.ask();
        }
        Ok(Answer::NotAsked)
    }

    fn holds_it_up(&self, _: Tracker) -> bool {
        // Since the last thing was said, it has not been looked at yet.
        self.last_look.0 < self.last_said
            || (self.last_look.1.for_input && !self.is_interactor_waiting())
    }

    /// The interactor first hears all that the program said, and only then that it has gone.
    fn wind_up(&mut self, capture: &mut Capture) -> io::Result<()> {
        self.channels[INTERACTOR].sink = None;
        while self.has_accepted.is_none() && !self.has_flooded() {
            let is_told = self.channels[PROGRAM].sink.is_none();
            let has_heard_all = !self.channels[PROGRAM].has_more_to_pass();
            if !is_told && has_heard_all && self.is_interactor_waiting() {
                self.channels[PROGRAM].sink = None;
                self.last_turns = self.quote_turns();
                self.end.get_or_insert(ConversationEnd::ProgramFirst);
                let _ = (&self.line).write(&[word::PROGRAM_IS_GONE]);
            } else if !is_told && (self.interactor.is_none() || self.last_look.0.elapsed() > PAUSE)
            {
                self.last_look.0 = Instant::now();
                self.ask();
            }
            let timeout = Timespec::try_from(if is_told { BETWEEN_LOOKS } else { PAUSE }).ok();
            let _ = poll(&mut self.interest().0, timeout.as_ref());
            self.pump(capture)?;
        }
        if self.has_flooded() {
            self.end = Some(ConversationEnd::Flood);
        }
        if self.last_turns.is_empty() {
            self.last_turns = self.quote_turns();
        }
        Ok(())
    }

    fn complete(&mut self, run: &mut Finished) {
        let conversation = run.conversation.get_or_insert_default();
        conversation.last_turns = std::mem::take(&mut self.last_turns);
        conversation.end = self.end.unwrap_or_default();
    }
}

fn has_no_writer(pipe: &OwnedFd) -> bool {
    let mut fds = [PollFd::new(pipe, PollFlags::IN)];
    poll(&mut fds, Some(&Timespec::default())).is_ok() && fds[0].revents().contains(PollFlags::HUP)
}

/// One direction of a conversation.
struct Channel {
    source: OwnedFd,
    /// `None` once the listener has been told of the end, or has gone.
    sink: Option<OwnedFd>,
    said: Vec<u8>,
    /// The speaker has closed its output, or ended.
    is_closed: bool,
    passed: usize,
}

impl Channel {
    fn open(source: OwnedFd, sink: OwnedFd) -> io::Result<Self> {
        ioctl_fionbio(&source, true).and_then(|()| ioctl_fionbio(&sink, true))?;
        Ok(Self { source, sink: Some(sink), said: Vec::new(), is_closed: false, passed: 0 })
    }

    fn has_more_to_pass(&self) -> bool {
        self.sink.is_some() && self.passed < self.said.len()
    }

    /// Says whether anything was passed on.
    fn pass_on(&mut self) -> io::Result<bool> {
        let (Some(sink), true) = (&self.sink, self.has_more_to_pass()) else { return Ok(false) };
        match rustix::io::write(sink, &self.said[self.passed..]) {
            Ok(count) => self.passed += count,
            Err(Errno::AGAIN | Errno::INTR) => return Ok(false),
            Err(Errno::PIPE) => self.sink = None,
            Err(error) => return Err(error.into()),
        }
        Ok(true)
    }
}
