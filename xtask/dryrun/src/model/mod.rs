//! The plain types that the other rooms pass to each other. Nothing here touches a file or words
//! a message.

mod build_fault;
mod case;
mod command;
pub mod decimal;
mod diagnosis;
mod expectation;
mod frames;
mod identity;
mod invocation;
mod keys;
mod moment;
mod recipe;
mod rules;
mod scheme;
mod script;
mod shard;
pub mod signal;
mod transcript;
mod verdict;
pub mod wildcard;

pub use build_fault::{ArchiveProblem, BuildFault, Remark};
pub use case::{Case, Steps};
pub use command::{Command, PROGRAM_PATH};
pub use diagnosis::{Diagnosis, Exception, InputUse, Trace, Unset, Visited};
pub use expectation::{Demand, Expectation, ExpectedEnding, Pattern, Stream};
pub use frames::{Frames, TerminalSize};
pub use identity::{Identity, Key};
pub use invocation::{
    CaseKind, Entry, Feed, IN_HOME, Invocation, Limits, Pairs, ProgramFiles, SOURCES, Uncalled,
    names_sources,
};
pub use keys::{Keys, Keystroke, NAMED_KEYS};
pub use moment::{DayOrder, Moment};
pub use recipe::{Language, Recipe, Sanitize, Variant};
pub use rules::{Checker, Comparison, Ignore, Masks, Protocol, Rules, Tolerance};
pub use scheme::{Lab, Scheme};
pub use script::{Damage, Dialect, ExpectedLine, ExpectedStatus, Reading, Script, ScriptCommand};
pub use shard::Shard;
pub use transcript::{
    Conversation, ConversationEnd, Denial, Ending, Finished, Limit, Misuse, MisuseKind, Reply,
    Seen, SourceLine, Speaker, Spoilt, Transcript, Unsettled,
};
pub use verdict::{Difference, Fault, GoldenProblem, Mismatch, Refusal, Verdict, WrongPart};
