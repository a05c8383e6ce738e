//! The supervisor's side: start a program, watch it to its end, and leave nothing of it running.

use super::servers::Servers;
use super::watchdog::Watchdog;
use crate::exec::capacity;
use crate::exec::conversations::partner::{Handed, Partner};
use crate::exec::conversations::relay::Relay;
use crate::exec::pipes::Pipes;
use crate::exec::processes::Tracker;
use crate::exec::protocol::{Job, Link, Protection, Ready, Reply, SUPERVISE, Setup};
use crate::exec::sandbox::Sandbox;
use crate::exec::signs::ending_by;
use crate::exec::streams::{Answer, Capture, Streams};
use crate::exec::sys::{self, Children, Launch};
use crate::exec::terminals::pty::Pty;
use crate::exec::terminals::screen::Screen;
use crate::exec::terminals::terminal::Terminal;
use crate::model::{Ending, Feed, Finished, Limit, Seen};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGTERM};
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Never returns if this process was started as a supervisor.
pub fn serve_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|first| first == SUPERVISE) {
        sys::forget_inheritance();
        // Out of reach of the user's terminal, and the terminal out of every program's reach.
        let _ = rustix::process::setsid();
        // The runner learns of a failure from the closed link, and is the one to report it.
        std::process::exit(i32::from(serve().is_err()));
    }
}

fn serve() -> io::Result<()> {
    let mut link = Link::new(io::stdin().as_fd().try_clone_to_owned()?.into());
    let setup: Setup = link.receive()?;
    let (mut supervisor, missing) = match Supervisor::new(&setup) {
        Ok(ready) => ready,
        Err(error) => return link.send(&Err::<Ready, _>(error.to_string())),
    };
    // This process is now who its programs will be, so what it cannot open they cannot.
    let is_open =
        |path: &Path| std::fs::File::open(path).is_ok() || path.join(".").metadata().is_ok();
    let exposed = setup
        .features
        .obeys_modes
        .then(|| setup.secrets.iter().position(|secret| is_open(secret.path())));
    link.send(&Ok::<_, String>(Ready { missing, exposed: exposed.flatten() }))?;
    while let Ok(job) = link.receive::<Job>() {
        match supervisor.run(&job, &link) {
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => break,
            Err(error) => {
                link.send(&Reply::Failed {
                    errno: error.raw_os_error(),
                    message: error.to_string(),
                })?;
            }
            Ok(reply) => link.send(&reply)?,
        }
    }
    Ok(())
}

struct Supervisor<'a> {
    top: &'a Path,
    workdir: PathBuf,
    sandbox: Option<Sandbox>,
    tracker: Tracker,
    servers: Servers,
    /// Readable when a child has ended.
    signals: UnixStream,
}

impl<'a> Supervisor<'a> {
    fn new(setup: &'a Setup) -> io::Result<(Self, Vec<Protection>)> {
        let features = setup.features;
        capacity::lift_own();
        let sandbox =
            if features.sandbox && features.linux { Sandbox::enter(setup)? } else { None };
        let missing = match &sandbox {
            Some(sandbox) => sandbox.missing(),
            None if features.sandbox => vec![
                Protection::Files,
                Protection::Network,
                Protection::Signals,
                Protection::Tracking,
            ],
            None => Vec::new(),
        };
        let tracker = Tracker::new(features.linux)?;
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
        capacity::set_for_all_programs()?;
        let (signals, handler_end) = UnixStream::pair()?;
        signals.set_nonblocking(true)?;
        // The last three only wake us: we stop when the runner does, so as to clean up first.
        for signal in [SIGCHLD, SIGINT, SIGTERM, SIGHUP] {
            signal_hook::low_level::pipe::register(signal, handler_end.try_clone()?)?;
        }
        // We outlive an interactor that we write to. Ignoring this signal would pass on to programs,
        // and a handler that wrote to `signals` would raise it again for ever once that is closed.
        signal_hook::flag::register(SIGPIPE, std::sync::Arc::default())?;
        let top = setup.seen_top();
        let servers = Servers::new(features.linux);
        Ok((Self { top, workdir: top.join("work"), sandbox, tracker, servers, signals }, missing))
    }

    fn run(&mut self, job: &Job, runner: &Link) -> io::Result<Reply> {
        if let Some(key) = &job.server {
            let mut pipes = Pipes::open(&job.input, self.servers.outputs(key))?;
            if let Some(pid) = self.fork(key, job, &pipes) {
                return self.see_through(pid, &mut pipes, job, runner);
            }
        }
        if job.is_absent {
            return Ok(Reply::NeedsProgram);
        }
        let limit = Duration::from_millis(job.limits.milliseconds);
        match job.feed {
            Feed::Pipe => self.run_afresh(Pipes::open(&job.input, None)?, None, job, runner),
            Feed::Interactor => {
                self.run_afresh(Relay::open(runner.ask_for_ends()?, job.limits)?, None, job, runner)
            }
            Feed::Partner { accepts } => self.run_afresh(
                Partner::open(runner.ask_for_ends()?, accepts, limit)?,
                None,
                job,
                runner,
            ),
            Feed::ByHand { ref device } => {
                self.run_afresh(Handed(runner.ask_for_ends()?), Some(device.as_ref()), job, runner)
            }
            Feed::Screen { .. } => {
                let (pty, device) = Pty::open(&job.feed, job.terminal_size)?;
                self.run_afresh(Screen::new(pty, job), Some(&device), job, runner)
            }
            _ => {
                let (pty, device) = Pty::open(&job.feed, job.terminal_size)?;
                self.run_afresh(Terminal::new(pty, job), Some(&device), job, runner)
            }
        }
    }

    fn run_afresh(
        &mut self,
        mut streams: impl Streams,
        terminal: Option<&Path>,
        job: &Job,
        runner: &Link,
    ) -> io::Result<Reply> {
        self.stop_servers();
        let pid =
            self.spawn(streams.child_ends(), terminal, job).inspect_err(|_| _ = sys::reap(true))?;
        self.see_through(pid, &mut streams, job, runner)
    }

    fn see_through(
        &mut self,
        pid: i32,
        streams: &mut impl Streams,
        job: &Job,
        runner: &Link,
    ) -> io::Result<Reply> {
        let mut capture = Capture::new(job.limits.output);
        let mut watchdog = Watchdog::new(job.limits, self.tracker, self.top, self.servers.pids());
        let ending = self.watch(pid, streams, &mut capture, &mut watchdog, runner);
        watchdog.stop();
        // This comes before the killing, which itself cuts held calls short.
        let was_interrupted = self.sandbox.as_ref().is_some_and(Sandbox::has_lost_a_call);
        let survivors = if self.servers.are_alone() {
            0
        } else {
            self.tracker
                .kill_all(pid, || streams.drain(&mut capture))
                .saturating_sub(self.servers.forget())
        };
        if survivors > 0 || !matches!(ending, Ok(Ending::Exit(_))) {
            // What our own killing cut short must not be held against the next run.
            self.sandbox.as_ref().map(Sandbox::has_lost_a_call);
        }
        let seen = self.sandbox.as_ref().map(Sandbox::take_seen).unwrap_or_default();
        let ending = ending?;
        streams.pump(&mut capture)?;
        streams.wind_up(&mut capture)?;
        if capture.is_full() {
            // The rest is still in a server's pipes.
            self.stop_servers();
        }
        let overrun = match ending {
            Ending::Stopped(_) => None,
            _ if capture.is_full() => Some(Limit::Output),
            _ => watchdog.final_check(survivors),
        };
        let ending = overrun.map_or(ending, Ending::Stopped);
        let mut finished = Finished {
            may_have_overrun: !ending.is_abnormal() && watchdog.may_have_overrun(),
            transcript: capture.into_transcript(ending),
            milliseconds: watchdog.spent().as_millis() as u64,
            seconds: watchdog.started.elapsed().as_secs_f64(),
            peak_memory: watchdog.peak_memory(),
            seen: Seen { was_interrupted, ..seen },
            ..Finished::default()
        };
        streams.complete(&mut finished);
        Ok(Reply::Finished(finished.into()))
    }

    /// The copy's process id, or `None` if the program has to be started afresh.
    fn fork(&mut self, key: &str, job: &Job, pipes: &Pipes<'_>) -> Option<i32> {
        let [stdin, stdout, stderr] = pipes.child_ends();
        let mut started = Ok(());
        if !self.servers.has(key) {
            if job.is_absent || !self.servers.may_start(key) {
                return None;
            }
            let mut servers = std::mem::take(&mut self.servers);
            started = servers.start(key, job, pipes.outputs.clone(), |job, socket| {
                self.spawn([socket, stdout, stderr], None, job)
            });
            self.servers = servers;
        }
        let forked = started.and_then(|()| self.servers.fork(key, job, stdin));
        if forked.is_err() {
            self.stop_servers();
        }
        forked.ok()
    }

    fn stop_servers(&mut self) {
        if let Some(&pid) = self.servers.pids().first() {
            self.tracker.kill_all(pid, || {});
            self.servers.forget();
        }
    }

    fn spawn(
        &mut self,
        stdio: [BorrowedFd<'_>; 3],
        terminal: Option<&Path>,
        job: &Job,
    ) -> io::Result<i32> {
        let mut limits = job.limits;
        if let Feed::Screen { .. } = job.feed {
            // A loop that polls for keys burns time that is not held against it.
            limits.milliseconds += 500 * job.input.len() as u64;
        }
        let rlimits =
            capacity::for_program(limits, self.sandbox.as_ref().map(Sandbox::spare_processes));
        let rules = |sandbox| Sandbox::file_rules(sandbox, &job.readable, terminal);
        let landlock = self.sandbox.as_mut().map(rules).transpose()?.flatten();
        self.tracker.spawn(&Launch {
            job,
            workdir: &self.workdir,
            stdio,
            is_terminal: terminal.is_some(),
            rlimits,
            landlock,
        })
    }

    fn watch(
        &self,
        pid: i32,
        streams: &mut impl Streams,
        capture: &mut Capture,
        watchdog: &mut Watchdog<'_>,
        runner: &Link,
    ) -> io::Result<Ending> {
        loop {
            let (mut fds, longest_wait) = streams.interest();
            fds.extend([
                PollFd::new(runner.socket(), PollFlags::IN),
                PollFd::new(&self.signals, PollFlags::IN),
            ]);
            let timeout = Timespec::try_from(longest_wait.min(watchdog.until_next_check()))
                .unwrap_or_default();
            match poll(&mut fds, Some(&timeout)) {
                Ok(_) | Err(rustix::io::Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            if !fds[fds.len() - 2].revents().is_empty() {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            let _ = (&self.signals).read(&mut [0; 256]);
            // The program's exit is the end, even if a child of its own still holds the pipes.
            // The count is bounded so that a stream of dying orphans cannot starve the checks.
            for _ in 0..256 {
                let Children::Ended(reaped) = sys::reap(false) else { break };
                watchdog.account_for(&reaped);
                if reaped.pid == pid {
                    return Ok(ending_of(reaped.status));
                }
            }
            streams.pump(capture)?;
            if capture.is_full() {
                return Ok(Ending::Stopped(Limit::Output));
            }
            let answer = streams.answer(capture, self.tracker, pid)?;
            watchdog.allowance = streams.idled();
            match answer {
                Answer::NotAsked => {}
                Answer::Typed => watchdog.excuse_wait(),
                Answer::NothingToType => {
                    watchdog.excuse_wait();
                    watchdog.account_for_the_living(pid);
                    return Ok(Ending::Waiting);
                }
            }
            let is_held_up = || {
                matches!(answer, Answer::Typed)
                    || streams.holds_it_up()
                    || self.sandbox.as_ref().is_some_and(Sandbox::is_busy)
            };
            if let Some(limit) = watchdog.check(pid, is_held_up) {
                return Ok(Ending::Stopped(limit));
            }
        }
    }
}

fn ending_of(status: std::process::ExitStatus) -> Ending {
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    signal.map_or(Ending::Exit(status.code().unwrap_or_default()), ending_by)
}
