//! What a program must do to pass.

use super::rules::{Masks, Rules};
use super::signal;
use super::transcript::{Ending, MisuseKind, Transcript};
use borsh::BorshSerialize;
use regex::bytes::{Regex, RegexBuilder};

/// A part that is `None` is not judged.
#[derive(Debug, Clone, Default, BorshSerialize)]
pub struct Expectation {
    pub stdout: Option<Vec<u8>>,
    pub stderr: Option<Vec<u8>>,
    /// Every one of the test's `outputs` that must be written; no other may be.
    pub files: Option<Vec<(String, Vec<u8>)>>,
    pub ending: Option<ExpectedEnding>,
    /// For streams and files that are not given whole.
    pub patterns: Vec<Pattern>,
}

#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize)]
pub enum ExpectedEnding {
    Status(i32),
    /// Any status will do, although this one was recorded.
    AnyStatus(i32),
    Nonzero,
    Waiting,
    Signal(i32),
    /// A shell line's status, which above 128 may stand for a signal.
    SignalOrItsStatus(i32),
}

impl ExpectedEnding {
    pub fn allows(self, ending: &Ending) -> bool {
        match self {
            Self::Status(status) => *ending == Ending::Exit(status),
            Self::AnyStatus(_) => matches!(ending, Ending::Exit(_)),
            Self::Nonzero => matches!(ending, Ending::Exit(1..)),
            Self::Waiting => *ending == Ending::Waiting,
            Self::Signal(number) => match ending {
                Ending::Misuse(found) => number == libc::SIGABRT && found.kind == MisuseKind::Abort,
                _ => *ending == Ending::Signal(number),
            },
            Self::SignalOrItsStatus(number) => {
                Self::Signal(number).allows(ending)
                    || *ending == Ending::Exit(signal::IN_A_SHELL + number)
            }
        }
    }
}

impl Expectation {
    pub fn recorded(golden: Transcript, rules: &Rules) -> Self {
        let ending = match golden.ending {
            Ending::Exit(status) if rules.any_exit => ExpectedEnding::AnyStatus(status),
            Ending::Exit(status) => ExpectedEnding::Status(status),
            _ => ExpectedEnding::Waiting,
        };
        Self {
            stdout: Some(golden.stdout),
            stderr: Some(golden.stderr).filter(|_| !rules.ignores_stderr),
            files: Some(golden.files),
            ending: Some(ending),
            patterns: Vec::new(),
        }
    }

    /// A paste shows nothing of how the program ended.
    pub fn screen(paste: Vec<u8>) -> Self {
        Self { stdout: Some(paste), ..Self::default() }
    }

    pub fn mask(&mut self, masks: &Masks) {
        let files = self.files.iter_mut().flatten().map(|(_, contents)| contents);
        let parts = self.patterns.iter_mut().filter_map(|pattern| match &mut pattern.demand {
            Demand::Contains(text) => Some(text),
            _ => None,
        });
        let streams = self.stdout.iter_mut().chain(&mut self.stderr);
        streams.chain(files).chain(parts).for_each(|output| masks.apply(output));
    }

    pub fn stdout(&self) -> &[u8] {
        self.stdout.as_deref().unwrap_or_default()
    }

    /// A transcript that would pass, with `actual` standing in for all that is not judged.
    pub fn beside(&self, actual: &Transcript) -> Transcript {
        use ExpectedEnding::{AnyStatus, Nonzero, Signal, SignalOrItsStatus, Status, Waiting};
        Transcript {
            replies: Vec::new(),
            stdout: self.stdout.as_ref().unwrap_or(&actual.stdout).clone(),
            stderr: self.stderr.as_ref().unwrap_or(&actual.stderr).clone(),
            files: self.files.as_ref().unwrap_or(&actual.files).clone(),
            ending: match self.ending {
                Some(Status(status) | AnyStatus(status)) => Ending::Exit(status),
                Some(Waiting) => Ending::Waiting,
                Some(Signal(number) | SignalOrItsStatus(number)) => Ending::Signal(number),
                Some(Nonzero) if actual.ending == Ending::Exit(0) => Ending::Exit(1),
                Some(Nonzero) | None => actual.ending.clone(),
            },
        }
    }
}

#[derive(Debug, Clone, PartialEq, BorshSerialize)]
pub enum Stream {
    Stdout,
    Stderr,
    File(String),
}

/// What an output must hold, or must not, whatever else is in it.
#[derive(Debug, Clone, BorshSerialize)]
pub struct Pattern {
    pub stream: Stream,
    pub demand: Demand,
}

#[derive(Debug, Clone)]
pub enum Demand {
    Contains(Vec<u8>),
    Lacks(Vec<u8>),
    Matches(Regex),
}

impl Demand {
    /// `^` and `$` work on lines, as in grep.
    pub fn regex(text: &str, ignores_case: bool) -> Result<Regex, regex::Error> {
        RegexBuilder::new(text).multi_line(true).crlf(true).case_insensitive(ignores_case).build()
    }

    /// Its key, and the text that a suite gives for it.
    pub fn written(&self) -> (&'static str, &[u8]) {
        match self {
            Self::Contains(text) => ("contains", text),
            Self::Lacks(text) => ("lacks", text),
            Self::Matches(regex) => ("matches", regex.as_str().as_bytes()),
        }
    }
}

impl PartialEq for Demand {
    fn eq(&self, other: &Self) -> bool {
        self.written() == other.written()
    }
}

impl BorshSerialize for Demand {
    fn serialize<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
        self.written().serialize(writer)
    }
}
