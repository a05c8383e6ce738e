//! The plain types that the other rooms pass to each other. Nothing here touches a file or words
//! a message.

mod case;
mod command;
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
pub use expectation::{Expectation, ExpectedEnding};
pub use identity::{Identity, Key};
pub use invocation::{Delivery, Invocation, Limits, Pairs};
pub use misuse::{Misuse, MisuseKind, SourceLine};
pub use moment::Moment;
pub use recipe::{Aid, Language, Recipe, Sanitize};
pub use rules::{Checker, Comparison, Ignore, Masks, Protocol, Rules, Tolerance};
pub use scheme::Scheme;
pub use script::{Dialect, ExpectedLine, ExpectedStatus, Script, ScriptCommand};
pub use shard::Shard;
pub use transcript::{Ending, Finished, Limit, Reply, Transcript};
pub use verdict::{
    ArchiveProblem, BuildFault, Damage, Difference, Fault, GoldenProblem, Mismatch, Remark, Stream,
    Verdict,
};
