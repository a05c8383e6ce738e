//! How a test came out, and where the fault is. Words are made from this last, in `explain`.

use super::build_fault::BuildFault;
use super::expectation::{Demand, Stream};
use super::invocation::{Limits, Uncalled};
use super::script::Damage;
use super::transcript::{Denial, Ending, Limit, Misuse, Transcript, Unsettled};
use std::ops::Range;
use std::sync::Arc;

#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Passed,
    Failed(Fault),
    /// A shell transcript that said that it cannot be run here.
    Skipped {
        file: String,
    },
    /// There was nothing sound to compare with. That is the suite's trouble, and costs no mark.
    Unjudged(GoldenProblem),
}

/// Why a test failed: the first thing that the program got wrong.
#[derive(Debug, Clone, PartialEq)]
pub enum Fault {
    NotBuilt(Arc<BuildFault>),
    Crashed {
        signal: i32,
    },
    Stopped(Limit),
    Misuse(Box<Misuse>),
    /// It failed after the sandbox refused it something, so it may be right all the same.
    Denied(Denial),
    Differs(Difference),
    /// The program and its interactor waited for each other.
    Deadlock,
    /// By a checker or an interactor, which may have a message for the student and another for staff.
    Rejected {
        message: Vec<u8>,
        for_staff: Vec<u8>,
    },
    /// In a shell transcript: the first command that is wrong, counted among those that are run.
    Command {
        index: usize,
        only_status: bool,
    },
    Uncalled(Uncalled),
    /// The screen never showed the text of a `wait`.
    NeverShown(String),
    FileMissing(String),
    FileUnwanted(String),
    /// It printed what it should, and then ended in this way.
    WrongEnding(Ending),
}

/// The spans are bytes of each side as it was printed, with whatever the rules forgive still in
/// it. A side that lacks what the other has gets an empty span.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub stream: Stream,
    pub expected: Range<usize>,
    pub actual: Range<usize>,
    pub mismatch: Mismatch,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Mismatch {
    /// Each span runs from the first byte that is wrong to the end of its line.
    Bytes,
    /// The spans are a line of the pattern, and the line at which matching it failed.
    Pattern,
    /// `number` counts from 1. `off_by` is there if both are numbers and there is a tolerance.
    Token {
        number: usize,
        off_by: Option<f64>,
    },
    /// The spans are a line that came too seldom and one that came too often, where there is one.
    /// Each pair is how many times it should come, and how many it did.
    Lines {
        missing: Option<[usize; 2]>,
        extra: Option<[usize; 2]>,
    },
    /// In JSON, or in what a call returned. `path` is such as `$.rows[2]`.
    Value {
        path: String,
        part: WrongPart,
        is_json: bool,
    },
    NotJson {
        problem: String,
    },
    /// The actual span is what should not be there, or else where the nearest miss goes wrong.
    Unmet(Demand),
}

/// What is wrong at some place in a value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WrongPart {
    /// `off_by` is as for a token.
    Value { off_by: Option<f64> },
    /// Only one side has anything there.
    Item,
    /// Only one side has this in the set that is there.
    Member,
}

#[derive(Debug, Clone, PartialEq)]
pub enum GoldenProblem {
    Missing {
        file: String,
    },
    /// A test of a suite that has no reference, on its first run.
    NoSnapshotYet,
    Damaged {
        file: String,
        damage: Damage,
    },
    OtherInput {
        file: String,
    },
    SnapshotBesideTranscript {
        file: String,
    },
}

/// Why what a reference did cannot be taken as the right answer.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    /// It crashed, or reached one of these limits.
    Failed(Box<Transcript>, Limits),
    Denied(Denial),
    Unrepeatable,
    Uncalled(Uncalled),
    /// The screen never showed the text of a `wait`.
    NeverShown(String),
    Unsettled(Unsettled),
    /// By the interactor.
    Rejected,
    /// It does something else when the variables that it never set hold other values.
    UnsetVariable,
}

impl Difference {
    /// Whether it is of a `contains` or a `matches` that nothing in the output comes near.
    pub fn is_of_a_missing_part(&self) -> bool {
        matches!(self.mismatch, Mismatch::Unmet(_)) && self.actual.is_empty()
    }
}

impl Verdict {
    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Self::Failed(fault) => Some(fault),
            _ => None,
        }
    }
}

impl Fault {
    /// A crash or a limit, which fails whatever was printed.
    pub fn of_abnormal(ending: &Ending) -> Option<Self> {
        match *ending {
            Ending::Misuse(ref misuse) => Some(Self::Misuse(misuse.clone())),
            Ending::Signal(signal) => Some(Self::Crashed { signal }),
            Ending::Stopped(limit) => Some(Self::Stopped(limit)),
            Ending::Exit(_) | Ending::Waiting => None,
        }
    }

    pub fn denial(&self) -> Option<&Denial> {
        match self {
            Self::Denied(denial) => Some(denial),
            Self::NotBuilt(fault) => match &**fault {
                BuildFault::Denied { denial, .. } => Some(denial),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_abnormal(&self) -> bool {
        matches!(self, Self::Crashed { .. } | Self::Stopped(_) | Self::Misuse(_))
    }
}

impl From<BuildFault> for Fault {
    fn from(fault: BuildFault) -> Self {
        Self::NotBuilt(fault.into())
    }
}
