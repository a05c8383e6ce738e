//! The few words on a failed test's own line, which are all that a hidden test gives away.

use super::endings::{limit_name, signal_name};
use crate::digest::Digest;
use crate::model::{BuildFault, Ending, Fault, Limit, MisuseKind, Stream, Uncalled};
use crate::results::{Failure, FailureKind};
use borsh::BorshSerialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, BorshSerialize)]
pub enum Reason {
    Output,
    ErrorOutput,
    File,
    Status,
    StillWaiting,
    Crash(i32),
    Limit(Limit),
    MemoryError,
    UndefinedBehaviour,
    Leak,
    NotCompiled,
    NotRun,
    NewSnapshot,
    NoGolden,
    DamagedGolden,
    StaleGolden,
    TwoGoldens,
    Denied,
    Deadlock,
    NoFunction,
    NotImported,
}

impl Reason {
    pub fn of(fault: &Fault) -> Self {
        match fault {
            Fault::NotBuilt(fault) => Self::of_build(fault),
            Fault::Deadlock => Self::Deadlock,
            Fault::Uncalled(Uncalled::NotImported) => Self::NotImported,
            Fault::Uncalled(Uncalled::Unprintable(_)) | Fault::NeverShown(_) => Self::Output,
            Fault::Uncalled(_) => Self::NoFunction,
            Fault::Denied(_) => Self::Denied,
            Fault::Crashed { signal } => Self::Crash(*signal),
            Fault::Stopped(limit) => Self::Limit(*limit),
            Fault::Misuse(misuse) => match misuse.kind {
                MisuseKind::Abort => Self::Crash(libc::SIGABRT),
                MisuseKind::Leak => Self::Leak,
                MisuseKind::Overflow
                | MisuseKind::DivisionByZero
                | MisuseKind::BadShift
                | MisuseKind::MissingReturn
                | MisuseKind::Other => Self::UndefinedBehaviour,
                _ => Self::MemoryError,
            },
            Fault::Differs(difference) => Self::of_stream(&difference.stream),
            Fault::Command { only_status: true, .. } => Self::Status,
            Fault::Rejected { .. } | Fault::Command { .. } => Self::Output,
            Fault::FileMissing(_) | Fault::FileUnwanted(_) => Self::File,
            Fault::WrongEnding(Ending::Waiting) => Self::StillWaiting,
            Fault::WrongEnding(_) => Self::Status,
        }
    }

    pub fn of_stream(stream: &Stream) -> Self {
        match stream {
            Stream::Stdout => Self::Output,
            Stream::Stderr => Self::ErrorOutput,
            Stream::File(_) => Self::File,
        }
    }

    pub fn of_build(fault: &BuildFault) -> Self {
        match fault {
            BuildFault::NoDefine { .. }
            | BuildFault::NotMade { .. }
            | BuildFault::NotCompiled { .. }
            | BuildFault::CompilerOverran { .. } => Self::NotCompiled,
            BuildFault::Denied { .. } => Self::Denied,
            _ => Self::NotRun,
        }
    }

    pub fn kind(self) -> FailureKind {
        self.described().0
    }

    pub fn words(self) -> String {
        self.described().1
    }

    /// `likeness` is what failures for this reason must share in order to count as one mistake.
    pub fn failure(self, summary: String, likeness: &impl BorshSerialize) -> Failure {
        let (kind, reason) = self.described();
        let cause = Digest::default().add_fields(&self).add_fields(likeness).finish();
        Failure { kind, reason, summary, cause, ..Failure::default() }
    }

    fn described(self) -> (FailureKind, String) {
        let (kind, words) = match self {
            Self::Output => (FailureKind::Output, "incorrect output"),
            Self::ErrorOutput => (FailureKind::Output, "incorrect error output"),
            Self::File => (FailureKind::Output, "incorrect file"),
            Self::NoFunction => (FailureKind::Output, "missing function"),
            Self::NotImported => (FailureKind::Output, "stopped while being imported"),
            Self::Status => (FailureKind::Exit, "incorrect exit status"),
            Self::StillWaiting => (FailureKind::Exit, "still waiting for input"),
            Self::Crash(signal) => {
                return (FailureKind::Crash, format!("crashed: {}", signal_name(signal)));
            }
            Self::Limit(limit) => {
                let kind =
                    if limit == Limit::Time { FailureKind::Time } else { FailureKind::Limit };
                return (kind, format!("{} limit exceeded", limit_name(limit)));
            }
            Self::MemoryError => (FailureKind::Sanitizer, "memory error"),
            Self::UndefinedBehaviour => (FailureKind::Sanitizer, "undefined behaviour"),
            Self::Leak => (FailureKind::Sanitizer, "memory leak"),
            Self::NotCompiled => (FailureKind::Build, "did not compile"),
            Self::NotRun => (FailureKind::Build, "not run"),
            Self::Denied => (FailureKind::Sandbox, "refused by the sandbox"),
            Self::Deadlock => (FailureKind::Time, "both sides waited"),
            Self::NewSnapshot => (FailureKind::Golden, "new snapshot"),
            Self::NoGolden => (FailureKind::Golden, "no golden"),
            Self::DamagedGolden => (FailureKind::Golden, "damaged golden"),
            Self::StaleGolden => (FailureKind::Golden, "stale golden"),
            Self::TwoGoldens => (FailureKind::Golden, "two goldens"),
        };
        (kind, words.into())
    }
}
