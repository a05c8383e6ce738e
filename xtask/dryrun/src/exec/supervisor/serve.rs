//! The supervisor's side: start a program, watch it to its end, and leave nothing of it running.

use super::servers::{Server, Servers};
use super::watchdog::Watchdog;
use crate::exec::capacity::Ceilings;
use crate::exec::conversations::partner::{Handed, Partner};
use crate::exec::conversations::relay::Relay;
use crate::exec::pipes::Pipes;
use crate::exec::processes::Tracker;
use crate::exec::protocol::{Bytes, Job, Link, Protection, Ready, Response, SUPERVISE, Setup};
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
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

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
    let mut supervisor = match Supervisor::new(&setup) {
        Ok(supervisor) => supervisor,
        Err(error) => return link.send(&Err::<Ready, _>(error.to_string())),
    };
    link.send(&Ok::<_, String>(ready(&setup, &supervisor.sandbox)))?;
    while let Ok(job) = link.receive::<Job>() {
        let response = match supervisor.run(&job, &link) {
            Ok(response) => response,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => break,
            Err(error) => {
                Response::Failed { errno: error.raw_os_error(), message: error.to_string() }
            }
        };
        link.send(&response)?;
    }
    Ok(())
}

fn ready(setup: &Setup, sandbox: &Sandbox) -> Ready {
    let missing = if setup.features.sandbox && !setup.features.linux {
        vec![Protection::Files, Protection::Network, Protection::Signals, Protection::Tracking]
    } else {
        sandbox.missing.clone()
    };
    // This process is now who its programs will be, so what it cannot open they cannot.
    let is_open = |path: &Path| File::open(path).is_ok() || path.join(".").metadata().is_ok();
    let is_exposed = |secret: &Bytes| setup.features.obeys_modes && is_open(secret.path());
    Ready { missing, exposed: setup.secrets.iter().position(is_exposed) }
}

struct Supervisor<'a> {
    top: &'a Path,
    is_linux: bool,
    ceilings: Ceilings,
    sandbox: Sandbox,
    servers: Servers,
    /// Readable when a child has ended.
    signals: UnixStream,
}

impl<'a> Supervisor<'a> {
    fn new(setup: &'a Setup) -> io::Result<Self> {
        let is_linux = setup.features.linux;
        let ceilings = Ceilings::for_supervisor()?;
        let has_sandbox = setup.features.sandbox && is_linux;
        let sandbox = if has_sandbox { Sandbox::enter(setup)? } else { Sandbox::default() };
        #[cfg(target_os = "linux")]
        if is_linux {
            rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        }
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
        let (signals, handler_end) = UnixStream::pair()?;
        signals.set_nonblocking(true)?;
        // The last three only wake us: we stop when the runner does, so as to clean up first.
        for signal in [SIGCHLD, SIGINT, SIGTERM, SIGHUP] {
            signal_hook::low_level::pipe::register(signal, handler_end.try_clone()?)?;
        }
        // We outlive an interactor that we write to. Ignoring this signal would pass on to programs,
        // and a handler that wrote to `signals` would raise it again for ever once that is closed.
        signal_hook::flag::register(SIGPIPE, std::sync::Arc::default())?;
        let servers = Servers::new(is_linux);
        Ok(Self { top: setup.seen_top(), is_linux, ceilings, sandbox, servers, signals })
    }

    fn run(&mut self, job: &Job, runner: &Link) -> io::Result<Response> {
        self.sandbox.prepare_for_a_run();
        if let Some(key) = &job.server {
            let outputs = self.servers.find(key).map(|server| server.outputs.clone());
            let mut pipes = Pipes::open(&job.input, outputs)?;
            match self.fork(key, job, &pipes) {
                Ok(Some(pid)) => return self.see_through(pid, &mut pipes, job, runner),
                Ok(None) => {}
                Err(_) => self.stop_servers(),
            }
        }
        if job.is_absent {
            return Ok(Response::NeedsProgram);
        }
        let (mut streams, terminal) = open_streams(job, runner)?;
        self.stop_servers();
        let spawned = self.spawn(streams.child_ends(), terminal.as_deref(), job);
        let pid = spawned.inspect_err(|_| _ = sys::reap(true))?;
        self.see_through(pid, &mut *streams, job, runner)
    }

    fn see_through(
        &mut self,
        pid: i32,
        streams: &mut dyn Streams,
        job: &Job,
        runner: &Link,
    ) -> io::Result<Response> {
        let tracker = Tracker { pid, is_linux: self.is_linux };
        let mut capture = Capture::new(job.limits.output);
        let mut watchdog = Watchdog::new(job.limits, tracker, self.top, self.servers.pids());
        let ending = self.watch(tracker, streams, &mut capture, &mut watchdog, runner);
        watchdog.stop();
        // This comes before the killing, which itself cuts held calls short.
        let was_interrupted = self.sandbox.has_lost_a_call();
        let mut survivors = 0;
        if !self.servers.are_alone() {
            let killed = tracker.kill_all(|| streams.make_room(&mut capture));
            survivors = killed.saturating_sub(self.servers.forget());
        }
        if survivors > 0 || !matches!(ending, Ok(Ending::Exit(_))) {
            // What our own killing cut short must not be held against the next run.
            self.sandbox.has_lost_a_call();
        }
        let seen = self.sandbox.take_seen();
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
        Ok(Response::Finished(finished.into()))
    }

    /// The copy's process id, or `None` if the program has to be started afresh.
    fn fork(&mut self, key: &str, job: &Job, pipes: &Pipes<'_>) -> io::Result<Option<i32>> {
        let [stdin, stdout, stderr] = pipes.child_ends();
        if self.servers.find(key).is_none() && !job.is_absent && self.servers.may_start(key) {
            let server = Server::start(key, job, pipes.outputs.clone(), |job, socket| {
                self.spawn([socket, stdout, stderr], None, job)
            })?;
            self.servers.add(server)?;
        }
        self.servers.find(key).map(|server| server.fork(job, stdin)).transpose()
    }

    fn stop_servers(&mut self) {
        if let Some(&pid) = self.servers.pids().first() {
            Tracker { pid, is_linux: self.is_linux }.kill_all(|| {});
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
        let launch = Launch {
            job,
            workdir: &self.top.join("work"),
            stdio,
            is_terminal: terminal.is_some(),
            rlimits: self.ceilings.for_program(limits, self.sandbox.spare_processes),
            landlock: self.sandbox.file_rules(&job.readable, terminal)?,
        };
        #[cfg(target_os = "linux")]
        if self.is_linux {
            return sys::spawn(&launch);
        }
        sys::spawn_portably(&launch)
    }

    fn watch(
        &self,
        tracker: Tracker,
        streams: &mut dyn Streams,
        capture: &mut Capture,
        watchdog: &mut Watchdog<'_>,
        runner: &Link,
    ) -> io::Result<Ending> {
        loop {
            let (mut fds, longest_wait) = streams.interest();
            fds.push(PollFd::new(&self.signals, PollFlags::IN));
            fds.push(PollFd::new(runner.socket(), PollFlags::IN));
            let wait = longest_wait.min(watchdog.until_next_check());
            let timeout = Timespec::try_from(wait).unwrap_or_default();
            match poll(&mut fds, Some(&timeout)) {
                Ok(_) | Err(rustix::io::Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            // While a program runs, the runner has nothing to say but that it is going.
            if fds.last().is_some_and(|runner| !runner.revents().is_empty()) {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            let _ = (&self.signals).read(&mut [0; 256]);
            // The program's exit is the end, even if a child of its own still holds the pipes.
            // The count is bounded so that a stream of dying orphans cannot starve the checks.
            for _ in 0..256 {
                let Children::Ended(reaped) = sys::reap(false) else { break };
                watchdog.account_for(&reaped);
                if reaped.pid == tracker.pid {
                    let exit = Ending::Exit(reaped.status.code().unwrap_or_default());
                    return Ok(reaped.status.signal().map_or(exit, ending_by));
                }
            }
            streams.pump(capture)?;
            if capture.is_full() {
                return Ok(Ending::Stopped(Limit::Output));
            }
            let answer = streams.answer(capture, tracker)?;
            watchdog.allowance = streams.idled();
            match answer {
                Answer::NotAsked => {}
                Answer::Typed => watchdog.excuse_wait(),
                Answer::NothingToType => {
                    watchdog.excuse_wait();
                    watchdog.account_for_the_living();
                    return Ok(Ending::Waiting);
                }
            }
            let has_typed = matches!(answer, Answer::Typed);
            let is_held_up = || has_typed || streams.holds_it_up(tracker) || self.sandbox.is_busy();
            if let Some(limit) = watchdog.check(is_held_up) {
                return Ok(Ending::Stopped(limit));
            }
        }
    }
}

/// Also gives the path of the program's terminal, if it has one.
fn open_streams<'a>(
    job: &'a Job,
    runner: &Link,
) -> io::Result<(Box<dyn Streams + 'a>, Option<PathBuf>)> {
    let ends = || runner.ask_for_ends();
    Ok(match &job.feed {
        Feed::Pipe => (Box::new(Pipes::open(&job.input, None)?), None),
        Feed::Interactor => (Box::new(Relay::open(ends()?, job.limits)?), None),
        Feed::Partner { accepts } => {
            (Box::new(Partner::open(ends()?, *accepts, job.limits)?), None)
        }
        Feed::ByHand { device } => (Box::new(Handed(ends()?)), Some(device.into())),
        feed => {
            let pty = Pty::open(feed, job.terminal_size)?;
            let path = Some(pty.path.clone());
            match feed {
                Feed::Screen { .. } => (Box::new(Screen::new(pty, job)), path),
                _ => (Box::new(Terminal::new(pty, job)), path),
            }
        }
    })
}
