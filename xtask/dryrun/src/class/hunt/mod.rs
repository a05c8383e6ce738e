//! `dryrun hunt --class`: who passes every test, and is wrong all the same.

mod outcome;
mod search;
mod students;
mod votes;

pub use outcome::{Alike, ClassHunt, Standing};
pub use search::{ClassProgress, hunt_class};
