//! Puts a fault into words and rows, at the fault's own location. It decides no verdict.

mod builds;
mod diagnoses;
mod endings;
mod evidence;
mod failure;
mod goldens;
mod input;
mod note;
mod output;
mod reason;
mod screens;
mod transcripts;

pub use builds::{build_failure, build_summary, remark_words, undeclared_data_words};
pub use diagnoses::misuse::misuse_deed;
pub use diagnoses::source::at_line;
pub use endings::ending_words;
pub use evidence::Evidence;
pub use failure::{for_staff, withhold};
pub use goldens::{
    golden_failure, golden_summary, refusal_words, snapshot_failure, unsettled_words,
};
pub use input::{describe_expected, describe_input, describe_output, describe_run};
pub use note::{ALL_PASSED, note};
pub use output::diff::{change_key, unified, unified_with_commands};
pub use output::unseen_causes::signs_of_an_editor;
pub use reason::Reason;
pub use transcripts::mending::mended;
