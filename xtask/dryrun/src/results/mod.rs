//! What a command found, as plain data: the only link between the runner and the reports. All text
//! in here is already free of control characters.
//!
//! These types are also JSON format 1, which other people's scripts read. A field may be added if it
//! has a default, but none may be renamed or removed. tests/cli/stored.rs holds each release's JSON.

mod class;
mod failure;
mod groups;
mod marks;
mod run;
mod strength;
mod topics;

pub use class::{Blank, Class, ClassRow, Concern, ResultOf, Score};
pub use failure::{Detail, Failure, FailureKind, Location, Row, Span, Step};
pub use groups::{Group, Groups};
pub use run::{
    Cause, MOST_EXPLAINED, Outcome, Rank, Run, Runs, SuiteResult, TopicOrder, mention, title, total,
};
pub use strength::{Strength, Survivor};
pub use topics::{Contest, Topic};
