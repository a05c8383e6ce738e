//! Puts a fault into words and rows, at the fault's own location. It decides no verdict.

mod builds;
mod diagnosis;
mod diff;
mod difference;
mod endings;
mod excerpt;
mod failure;
mod goldens;
mod input;
mod mending;
mod miss;
mod misuse;
mod near_miss;
mod note;
mod path;
mod patterns;
mod reason;
mod screens;
mod script;
mod source;
mod spans;
mod step;
mod unseen_causes;

pub use builds::{build_failure, build_summary, remark_words, undeclared_data_words};
pub use diff::{change_key, unified, unified_with_commands};
pub use endings::ending_words;
pub use failure::{Evidence, for_staff, withhold};
pub use goldens::{
    golden_failure, golden_summary, refusal_words, snapshot_failure, unsettled_words,
};
pub use input::{describe_expected, describe_input, describe_output, describe_run};
pub use mending::mended;
pub use misuse::misuse_deed;
pub use note::{ALL_PASSED, note};
pub use reason::Reason;
pub use unseen_causes::signs_of_an_editor;
