//! The one way in which a search runs a program more quickly than a test does.
//!
//! A *preview* is a single run with little [`Patience`]. For C, C++ and Python it is mostly a copy that a
//! fork server makes of the very program that tests run. Nothing is reported on a preview's word:
//! [`Shortcut::confirm`] runs the case as a test would.

use crate::engine::{Answer, Checked, Session};
use crate::error::Result;
use crate::exec::{Mode, ServerCode};
use crate::model::{Case, Ending, Expectation, Finished, Language, Limits, Variant};
use crate::parallel::{Memo, lock};
use crate::submission::Form;
use bstr::ByteSlice;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// By a fork server, where there can be one.
    Copied,
    Afresh,
}

impl Start {
    /// A program that reads outside its arrays may do otherwise as a copy, so some cases start afresh.
    pub fn of_case(number: usize) -> Self {
        if number.is_multiple_of(64) { Self::Afresh } else { Self::Copied }
    }
}

/// The library's path. It is compiled once for each command, and never cached.
#[derive(Default)]
pub struct ForkServer(Memo<(), Option<PathBuf>>);

pub struct Shortcut<'a> {
    pub session: &'a Session,
    server: Option<&'a ForkServer>,
    /// For the program's own ordinary runs, which may be far slower than the reference's.
    patience: Mutex<Patience>,
}

impl<'a> Shortcut<'a> {
    pub fn new(session: &'a Session, server: &'a ForkServer) -> Self {
        let server = can_be_served(session).then_some(server);
        Self { session, server, patience: Mutex::default() }
    }

    /// `patience` is for the reference's run of this case.
    pub fn preview(
        &self,
        case: Case,
        expected: Expectation,
        patience: Patience,
        start: Start,
    ) -> Result<Checked> {
        let mut case = self.session.plan(case);
        patience.and(*lock(&self.patience)).narrow(&mut case.invocation.limits);
        let server = self.server(&case, start)?;
        self.session.preview(case, Ok(expected), mode(&server))
    }

    /// For the reference, which gets its whole limits.
    pub fn preview_answer(&self, case: &Case) -> Result<Answer> {
        let server = self.server(case, Start::Copied)?;
        self.session.preview_answer(case, mode(&server))
    }

    /// As a test would run. Only this can be a finding.
    pub fn confirm(&self, case: Case, expected: Expectation) -> Result<Checked> {
        let checked = self.session.check(case, Ok(expected))?.beyond_doubt()?;
        checked.check_undenied()?;
        if let Some(run) = &checked.run
            && !matches!(run.transcript.ending, Ending::Stopped(_))
        {
            let mut patience = lock(&self.patience);
            *patience = patience.and(Patience::for_runs_like(run));
        }
        Ok(checked)
    }

    fn server(&self, case: &Case, start: Start) -> Result<Option<ServerCode>> {
        let is_plain = case.invocation.is_piped() && !case.invocation.has_loopback;
        let may_copy = start == Start::Copied && is_plain;
        let Some(server) = self.server.filter(|_| may_copy) else { return Ok(None) };
        let builder = self.session.builder();
        if !builder.program.is_c() {
            // The server stands in for `python FILE`, and for no other flag or way of starting it.
            let command = builder.get(Variant::Judged, &case.invocation.define)?;
            let is_bare = command.is_ok_and(|command| command.args.len() == 1);
            return Ok(is_bare.then_some(ServerCode::Script(include_str!("server.py"))));
        }
        let compile =
            || builder.toolchain.shared_library(include_str!("server.c"), &builder.executor);
        // Without a C compiler or glibc, the search is only slower.
        Ok(server.0.get((), || Ok(compile().unwrap_or(None)))?.map(ServerCode::Library))
    }
}

fn mode(server: &Option<ServerCode>) -> Mode<'_> {
    server.as_ref().map_or(Mode::Plain, Mode::Served)
}

fn can_be_served(session: &Session) -> bool {
    let (builder, recipe) = (session.builder(), session.builder().toolchain.recipe());
    let Form::Sources(language, sources) = &builder.program.form else { return false };
    if *language == Language::Python {
        return cfg!(target_os = "linux");
    }
    // A static program loads no library, and a sanitizer's has to be the first.
    let loads_none = |flag: &String| flag.starts_with("-static") || flag.starts_with("-fsanitize");
    let may_have_destructor = |text: &Vec<u8>| text.contains_str(b"destructor");
    cfg!(target_os = "linux")
        && language.is_c()
        && recipe.compiler.is_empty()
        && !recipe.flags.iter().any(loads_none)
        && !builder.is_sanitized(Variant::Judged)
        && !sources.files.values().any(may_have_destructor)
}

/// How long a search waits for a program, and how much it lets it print.
///
/// A search meets the same hang again and again, and cannot wait out the limits each time. So it
/// leaves only ample room for what has been seen of runs that ended. That costs no program anything:
/// what runs out of room is a suspicion, which an ordinary run then settles.
#[derive(Clone, Copy, Default)]
pub struct Patience {
    milliseconds: u64,
    bytes: u64,
    /// By the clock.
    pub took: Duration,
}

impl Patience {
    /// It leaves the limits as they are.
    pub const ENDLESS: Self = Self { milliseconds: 1 << 40, bytes: 1 << 40, took: Duration::ZERO };

    pub fn for_runs_like(run: &Finished) -> Self {
        let bytes = (run.transcript.stdout.len() + run.transcript.stderr.len()) as u64;
        Self { milliseconds: run.milliseconds, bytes, took: Duration::from_secs_f64(run.seconds) }
    }

    pub fn and(self, other: Self) -> Self {
        let milliseconds = self.milliseconds.max(other.milliseconds);
        Self { milliseconds, bytes: self.bytes.max(other.bytes), took: self.took.max(other.took) }
    }

    pub fn narrow(self, limits: &mut Limits) {
        limits.milliseconds = limits.milliseconds.min(30 + 10 * self.milliseconds);
        limits.output = limits.output.min((1 << 16) + 4 * self.bytes);
    }
}
