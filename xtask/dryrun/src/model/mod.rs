//! The plain types that the other rooms pass to each other. Nothing here touches a file or words
//! a message.

mod case;
mod command;
mod diagnosis;
mod expectation;
mod identity;
mod invocation;
mod misuse;
mod moment;
mod recipe;
mod rules;
mod scheme;
mod script;
mod shard;
mod transcript;
mod verdict;

pub use case::{Case, Steps};
pub use command::{Command, PROGRAM_PATH};
pub use diagnosis::Diagnosis;
pub use expectation::{Expectation, ExpectedEnding};
pub use identity::{Identity, Key};
pub use invocation::{CaseKind, Feed, Invocation, Limits, Pairs};
pub use misuse::{Misuse, MisuseKind, SourceLine};
pub use moment::Moment;
pub use recipe::{Language, Recipe, Sanitize, Variant};
pub use rules::{Checker, Comparison, Ignore, Masks, Protocol, Rules, Tolerance};
pub use scheme::Scheme;
pub use script::{Damage, Dialect, ExpectedLine, ExpectedStatus, Script, ScriptCommand};
pub use shard::Shard;
pub use transcript::{Ending, Finished, Limit, Reply, Transcript};
pub use verdict::{
    ArchiveProblem, BuildFault, Difference, Fault, GoldenProblem, Mismatch, Refusal, Remark,
    Stream, Verdict,
};
