//! Everything that reaches the terminal or the log, and the exit status.

use crate::error::{AtPath, Error, Result};
use crate::parallel::lock;
use crate::project::{Notice, Notify};
use crate::report::console::Console;
use crate::report::github;
use crate::results::Run;
use crate::{files, text};
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tracing::level_filters::LevelFilter;

/// Shorter work needs no progress bar.
const BAR_DELAY: Duration = Duration::from_millis(700);

const LOG_INTERVAL: Duration = Duration::from_secs(5);

pub struct Output {
    pub console: Console,
    in_actions: bool,
    started: Instant,
    last_log: Mutex<Instant>,
    shows_bar: bool,
    bar: Mutex<Option<ProgressBar>>,
    /// Each warning is given once.
    warned: Mutex<HashSet<String>>,
}

impl Output {
    /// It lives as long as the process, since any thread may have something to tell.
    pub fn for_the_process() -> &'static Self {
        let variable = |name: &str| std::env::var(name).unwrap_or_default();
        let is_capable = variable("TERM") != "dumb";
        let measured = rustix::termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col);
        let columns =
            if measured > 0 { measured } else { variable("COLUMNS").parse().unwrap_or(80) };
        let width = usize::from(columns).max(30);
        let is_forced = !["", "0"].contains(&&*variable("CLICOLOR_FORCE"));
        let colour = (is_forced || (io::stdout().is_terminal() && is_capable))
            && variable("NO_COLOR").is_empty();
        Box::leak(Box::new(Self {
            console: Console { width, colour, in_full: false },
            in_actions: github::is_active(),
            started: Instant::now(),
            last_log: Instant::now().into(),
            shows_bar: io::stderr().is_terminal() && is_capable,
            bar: Mutex::new(None),
            warned: Mutex::default(),
        }))
    }

    pub fn line(&self, line: impl AsRef<str>) -> Result<()> {
        let line = line.as_ref();
        if self.in_actions { self.verbatim(&github::defuse(line)) } else { self.verbatim(line) }
    }

    pub fn lines(&self, lines: impl IntoIterator<Item = String>) -> Result<()> {
        lines.into_iter().try_for_each(|line| self.line(line))
    }

    /// For a line that quotes names or paths as they are.
    pub fn escaped_line(&self, line: String) -> Result<()> {
        self.line(text::visible(line))
    }

    /// For text that is ours alone, and that Actions is meant to obey.
    pub fn verbatim(&self, line: &str) -> Result<()> {
        match self.without_bar(|| io::stdout().write_all(format!("{line}\n").as_bytes())) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::ClosedPipe),
            written => written.at("standard output".as_ref()),
        }
    }

    /// To stderr. Messages quote files and arguments, so they are made visible here.
    pub fn complain(&self, label: &str, message: &str) {
        for line in format!("{label}: {}", message.trim_end()).split('\n') {
            let line = github::defuse(&text::shorten(&text::visible(line), 2000)).to_string();
            let _ = self.without_bar(|| writeln!(io::stderr(), "{line}"));
        }
    }

    pub fn notify(&'static self) -> Notify {
        Arc::new(|notice| match notice {
            Notice::Warning(warning) => {
                if lock(&self.warned).insert(warning.clone()) {
                    self.complain("warning", &warning);
                }
            }
            Notice::WaitingFor(folder) => self
                .complain("waiting", &format!("another dryrun is using {}", files::shown(folder))),
        })
    }

    /// Where there is no bar, progress is a line on stderr now and then.
    pub fn progress_or_log(&self, label: &str, done: usize, total: usize, words: String) {
        self.progress(done, total, || words.clone());
        let mut last_log = lock(&self.last_log);
        if !self.shows_bar && last_log.elapsed() > LOG_INTERVAL {
            *last_log = Instant::now();
            self.complain(label, &words);
        }
    }

    pub fn progress(&self, done: usize, total: usize, describe: impl FnOnce() -> String) {
        if !self.shows_bar || self.started.elapsed() < BAR_DELAY {
            return;
        }
        let mut bar = lock(&self.bar);
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("[{bar:30}] {msg}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(0).with_style(style.progress_chars("=> "))
        });
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        bar.set_message(describe());
    }

    pub fn end_progress(&self) {
        if let Some(bar) = lock(&self.bar).take() {
            bar.finish_and_clear();
        }
    }

    fn without_bar<T>(&self, write: impl FnOnce() -> T) -> T {
        match &*lock(&self.bar) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

/// `DRYRUN_LOG=debug` shows on stderr each command that dryrun runs.
pub fn start_log() -> Result<()> {
    let wanted = std::env::var("DRYRUN_LOG").unwrap_or_default();
    if wanted.is_empty() {
        return Ok(());
    }
    let level: LevelFilter = wanted.parse().map_err(|_| {
        Error::Usage(format!("DRYRUN_LOG is `{wanted}`; set it to `debug`, or leave it unset"))
    })?;
    let log = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr);
    // A binary that embeds the runner may have a subscriber of its own, which then gets the events.
    let _ = log.with_timer(tracing_subscriber::fmt::time::uptime()).with_target(false).try_init();
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Status {
    Success = 0,
    /// A test failed, or something differed or was refused.
    Failure = 1,
    CouldNotRun = 2,
    /// What a shell reports for a program that SIGPIPE ended.
    ClosedPipe = 141,
}

impl Status {
    pub fn of(all_is_well: bool) -> Self {
        if all_is_well { Self::Success } else { Self::Failure }
    }

    pub fn of_run(run: &Run) -> Self {
        if run.tested_nothing() { Self::CouldNotRun } else { Self::of(run.is_success()) }
    }
}
