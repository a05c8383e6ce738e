//! Puts a fault into words and rows, at the fault's own location. It decides no verdict.

mod builds;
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
mod reading_ahead;
mod reason;
mod script;
mod spans;
mod step;

pub use builds::{build_failure, build_summary, remark_words};
pub use diff::{change_key, unified, unified_with_commands};
pub use endings::{drop_guesses, ending_words};
pub use failure::{Evidence, for_staff, withhold};
pub use goldens::{golden_failure, golden_summary};
pub use input::{describe_expected, describe_input, describe_run};
pub use mending::mended;
pub use misuse::{blame_misuse, lead_with_misuse};
pub use note::note;
pub use reading_ahead::blame_reading_ahead;
pub use reason::Reason;
pub use step::{pacing, place};
