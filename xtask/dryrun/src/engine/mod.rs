//! The only way from a case to a verdict. Running, marking, recording and searching all come through
//! a [`Session`], so none of them can see a program behave differently.

mod answer_key;
mod blame;
mod checked;
mod diagnose;
mod judges;
mod machine;
mod reference;
mod rule;
mod sandboxed;
mod session;
mod shared;
mod surroundings;
#[cfg(test)]
mod tests;
mod tracing;

pub use answer_key::AnswerKey;
pub use checked::Checked;
pub use diagnose::Luck;
pub use reference::Answer;
pub use rule::unsettled;
pub use shared::{Engine, Session, open_checker};
