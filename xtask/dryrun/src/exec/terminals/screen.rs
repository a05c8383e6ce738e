//! A full-screen program: a key is typed each time that it waits, and what it shows then is kept.
//!
//! A loop that polls never waits, and from outside looks like one that pauses or computes. So once the
//! screen has been still for a moment, the key is *offered*: it counts if the program reads it before
//! it draws anything more, and is otherwise taken back.

use super::emulator::Emulator;
use super::pty::Pty;
use crate::exec::processes::{Tracker, Waiting};
use crate::exec::protocol::Job;
use crate::exec::streams::{Answer, Capture, Streams};
use crate::model::{Ending, Feed, Finished, Frames, Keys, Keystroke, Limit, Unsettled};
use rustix::event::PollFd;
use std::io;
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

const STILL_BEFORE_AN_OFFER: Duration = Duration::from_millis(30);
/// A loop that draws the same screen this often is a frame loop, and would never take an offer.
const REDRAWS: usize = 3;
/// The most that one key's wait adds to the time limit of a program that polls.
const MOST_IDLED: Duration = Duration::from_millis(250);
/// How long after the last key a program that has timers gets in which to end.
const TIME_TO_END: Duration = Duration::from_secs(1);
/// Offered after the last key, to tell a program that polls from one that hangs.
const PROBE: &str = "\0";

pub struct Screen {
    pty: Pty,
    emulator: Emulator,
    keys: Keys,
    typed: usize,
    /// Frames are kept in any case, but only the last screen may be wanted.
    last_only: bool,
    has_styles: bool,
    frames: Frames,
    /// The screen that was last kept.
    last_kept: Option<Shown>,
    /// The first key that changed nothing but styles.
    only_styles: Option<String>,
    timers: Timers,
    /// When it last printed or took a key.
    last_active: Instant,
    /// When it was last asleep: how much it had printed, and how the screen looked.
    at_rest: (usize, String),
    redraws: usize,
    /// The screen when the next key was offered, and how much had been printed by then.
    offer: Option<(Shown, usize)>,
    /// Whether it was waiting for a key when it was last found asleep.
    is_kept_waiting: bool,
    /// When it was first found waiting after the last key, and its screen then.
    settled: Option<(Instant, Shown)>,
    /// Whether it took the probe.
    is_left_waiting: bool,
    idled: Duration,
}

/// A screen, without its styles and with them.
struct Shown {
    plain: String,
    styled: String,
}

impl Screen {
    pub fn new(pty: Pty, job: &Job) -> Self {
        let mut screen = Self {
            pty,
            emulator: Emulator::screen(job.terminal_size),
            keys: Keys::read(&job.input),
            typed: 0,
            last_only: matches!(job.feed, Feed::Screen { last_only: true, .. }),
            has_styles: matches!(job.feed, Feed::Screen { has_styles: true, .. }),
            frames: Frames::default(),
            last_kept: None,
            only_styles: None,
            timers: Timers::default(),
            last_active: Instant::now(),
            at_rest: Default::default(),
            redraws: 0,
            offer: None,
            settled: None,
            is_kept_waiting: false,
            is_left_waiting: false,
            idled: Duration::ZERO,
        };
        screen.await_what_comes_next();
        screen
    }

    fn await_what_comes_next(&mut self) {
        let due = self.keys.waits.iter().filter(|(keys, _)| *keys == self.typed);
        self.emulator.awaited.extend(due.map(|(_, text)| text.clone()));
        self.emulator.look_for_awaited();
    }

    fn shown(&self) -> Shown {
        Shown { plain: self.emulator.rows(false), styled: self.emulator.rows(true) }
    }

    fn last_key(&self) -> Option<&Keystroke> {
        self.keys.strokes[..self.typed].last()
    }

    fn keep_frame(&mut self, screen: Shown) {
        let key = self.last_key().map(|key| key.name.clone());
        let differs_in_styles =
            |last: &Shown| last.plain == screen.plain && last.styled != screen.styled;
        if self.only_styles.is_none() && self.last_kept.as_ref().is_some_and(differs_in_styles) {
            self.only_styles = key.clone();
        }
        let text = if self.has_styles { &screen.styled } else { &screen.plain };
        self.frames.push(self.typed, key.as_deref(), text.clone());
        self.last_kept = Some(screen);
    }

    fn next_key(&self) -> Option<String> {
        self.keys.strokes.get(self.typed).map(|key| self.emulator.as_sent(&key.sent))
    }

    /// The program has the next key, and showed this `screen` before it.
    fn advance(&mut self, screen: Shown) -> Answer {
        self.keep_frame(screen);
        if self.typed == self.keys.strokes.len() {
            self.is_left_waiting = true;
            return Answer::NothingToType;
        }
        self.typed += 1;
        (self.redraws, self.timers) = (0, Timers::default());
        (self.last_active, self.is_kept_waiting) = (Instant::now(), false);
        self.await_what_comes_next();
        Answer::Typed
    }

    fn type_next(&mut self) -> io::Result<Answer> {
        self.next_key().map_or(Ok(()), |key| self.pty.type_in(key.as_bytes()))?;
        Ok(self.advance(self.shown()))
    }

    /// After the last key. A program may still read keys while its timers wind it down, as Textual does.
    fn leave_waiting(&mut self, waiting: &Waiting) -> Answer {
        let (since, screen) = self.settled.take().unwrap_or_else(|| (Instant::now(), self.shown()));
        if waiting.is_stuck(TIME_TO_END) || since.elapsed() > TIME_TO_END {
            return self.advance(screen);
        }
        self.settled = Some((since, screen));
        Answer::NotAsked
    }

    fn follow_offer(&mut self, printed: usize, tracker: Tracker) -> io::Result<Answer> {
        let goes_on = self.emulator.taken() > printed || self.pty.is_writer_held_up(tracker);
        let is_taken = !self.pty.has_unread_input();
        if let Some((screen, _)) = self.offer.take_if(|_| is_taken || goes_on) {
            self.pty.end_offer(!is_taken)?;
            if is_taken {
                self.idled += self.last_active.elapsed().min(MOST_IDLED);
                return Ok(self.advance(screen));
            }
            self.last_active = Instant::now();
        }
        Ok(Answer::NotAsked)
    }

    /// For a program that is asleep, and so not in the middle of drawing.
    fn count_redraws(&mut self) {
        if self.at_rest.0 != self.emulator.taken() {
            let looks = self.emulator.looks();
            self.redraws = if looks == self.at_rest.1 { self.redraws + 1 } else { 0 };
            self.at_rest = (self.emulator.taken(), looks);
        }
    }
}

impl Streams for Screen {
    fn child_ends(&self) -> [BorrowedFd<'_>; 3] {
        self.pty.child_ends()
    }

    fn interest(&self) -> (Vec<PollFd<'_>>, Duration) {
        self.pty.interest()
    }

    fn pump(&mut self, capture: &mut Capture) -> io::Result<()> {
        capture.read_stdout(&self.pty.master)?;
        if capture.stdout.len() > self.emulator.taken() && self.offer.is_none() {
            self.last_active = Instant::now();
        }
        self.emulator.catch_up(&capture.stdout, &mut self.pty)?;
        self.emulator.look_for_awaited();
        Ok(())
    }

    fn answer(&mut self, capture: &mut Capture, tracker: Tracker) -> io::Result<Answer> {
        if let Some((_, printed)) = self.offer {
            return self.follow_offer(printed, tracker);
        }
        if !self.emulator.awaited.is_empty() {
            self.pty.look_less_often();
            return Ok(Answer::NotAsked);
        }
        let (looked, printed) = (Instant::now(), self.emulator.taken());
        let look = self.pty.look(tracker);
        self.pump(capture)?;
        // What it printed since the look began may be half of a screen.
        let is_current = !self.emulator.has_just_replied() && self.emulator.taken() == printed;
        let Some(mut waiting) = look.filter(|_| is_current) else { return Ok(Answer::NotAsked) };
        if waiting.is_asleep {
            self.is_kept_waiting = waiting.for_input;
        }
        if waiting.for_input {
            waiting.timeout = waiting.timeout.or(self.pty.read_timeout()?);
            let follows_escape = self.last_key().is_some_and(|key| key.sent == "\x1b");
            let is_over = self.timers.is_over(&waiting, looked, follows_escape);
            self.last_active = Instant::now();
            return match is_over {
                true if self.typed == self.keys.strokes.len() => Ok(self.leave_waiting(&waiting)),
                true => self.type_next(),
                false => Ok(Answer::NotAsked),
            };
        }
        if self.pty.is_by_line()? {
            self.last_active = Instant::now();
            return Ok(Answer::NotAsked);
        }
        if waiting.is_asleep && !waiting.to_write {
            self.count_redraws();
            if self.redraws >= REDRAWS {
                self.idled += MOST_IDLED;
                return self.type_next();
            }
        }
        // Among busy threads, one could read the key while another has yet to draw.
        let is_single = || tracker.usage(u64::MAX, &[]).tasks == 1;
        // A program that joins its threads and then discards its input, in order to quit, would seem to take the probe.
        let is_last = self.typed == self.keys.strokes.len();
        if is_last && waiting.is_asleep && !is_single() && self.last_active.elapsed() < TIME_TO_END
        {
            self.is_kept_waiting = true;
            return Ok(Answer::NotAsked);
        }
        if self.last_active.elapsed() > STILL_BEFORE_AN_OFFER && (waiting.is_asleep || is_single())
        {
            self.offer = Some((self.shown(), printed));
            self.pty.offer(self.next_key().as_deref().unwrap_or(PROBE).as_bytes())?;
        }
        Ok(Answer::NotAsked)
    }

    fn holds_it_up(&self, _: Tracker) -> bool {
        self.is_kept_waiting
    }

    fn idled(&self) -> Duration {
        self.idled
    }

    fn make_room(&mut self, capture: &mut Capture) {
        self.pty.make_room(capture);
    }

    fn complete(&mut self, run: &mut Finished) {
        if let Some((screen, _)) = self.offer.take().filter(|_| !self.pty.has_unread_input()) {
            self.advance(screen);
        }
        // Whatever it did with the probe is no part of the test.
        if self.is_left_waiting && !matches!(run.transcript.ending, Ending::Stopped(_)) {
            run.transcript.ending = Ending::Waiting;
        } else {
            self.keep_frame(self.shown());
        }
        run.transcript.stdout =
            if self.last_only { self.frames.after(usize::MAX).into() } else { self.frames.text() };
        run.typed = self.typed;
        run.unsettled = self.only_styles.take().map(Unsettled::OnlyStyles);
        // A crash or a flood is the fault, and the wait only what came of it.
        let has_ended = !run.transcript.ending.is_abnormal();
        if has_ended || run.transcript.ending == Ending::Stopped(Limit::Time) {
            let later = self.keys.waits.iter().find(|(keys, _)| has_ended && *keys > self.typed);
            run.never_shown =
                self.emulator.awaited.pop_front().or(later.map(|(_, text)| text.clone()));
        }
    }
}

const LONGEST_FRAME: Duration = Duration::from_millis(250);
const LONGEST_ESCAPE_WAIT: Duration = Duration::from_millis(1500);
/// A short timer may hide a longer one. Node's for an Escape is 500 ms, and a frame must follow it.
const USUAL_ESCAPE_WAIT: Duration = Duration::from_millis(750);
/// A timer may fire this late.
const SLACK: Duration = Duration::from_millis(10);

/// A program that waits for a key may still have a timer to run out: one that redraws its screen, or one
/// that tells a lone Escape from the start of an arrow's code. This follows them for one key.
#[derive(Default)]
struct Timers {
    timer_ends: Option<Instant>,
    /// When another of its threads was first found asleep, and how often that had slept.
    naps: Option<(Instant, u64)>,
}

impl Timers {
    /// Whether the timers that it had at its first wait have run out. It was `looked` at no earlier.
    fn is_over(&mut self, waiting: &Waiting, looked: Instant, follows_escape: bool) -> bool {
        let longest = if follows_escape { LONGEST_ESCAPE_WAIT } else { LONGEST_FRAME };
        let timer = waiting.timeout.filter(|timeout| *timeout <= longest);
        let timer =
            timer.map(|timer| if follows_escape { timer.max(USUAL_ESCAPE_WAIT) } else { timer });
        let of_others =
            waiting.other_timers.iter().copied().filter(|timer| *timer <= LONGEST_FRAME);
        let timer = of_others.chain(timer).max();
        let end = timer.map(|timer| *self.timer_ends.get_or_insert(Instant::now() + timer + SLACK));
        // Two more sleeps have a whole turn of its loop between them.
        let has_turned = waiting.naps.is_none_or(|naps| {
            let (since, first) = *self.naps.get_or_insert((looked, naps));
            naps >= first + 2 || looked > since + LONGEST_FRAME
        });
        has_turned && end.is_none_or(|end| end <= looked)
    }
}
