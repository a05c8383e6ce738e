//! What `dryrun run` is asked to do.

use crate::model::Shard;
use std::path::{Path, PathBuf};

pub struct Request<'a> {
    /// A suite's name, and then words that pick its tests.
    pub words: &'a [String],
    /// With none, each suite's own is looked for.
    pub programs: &'a [PathBuf],
    pub shard: Option<Shard>,
    /// Of the tests that failed last time: whether to run only those, or those first.
    pub only_failed: bool,
    pub failed_first: bool,
    pub baseline: Option<&'a Path>,
    pub update_baseline: bool,
    pub fail_fast: bool,
    pub keep_going: bool,
    pub sanitize: bool,
    pub verbose: bool,
    pub reveal: bool,
    pub for_reports: bool,
    pub is_in_ci: bool,
    /// The result becomes a mark.
    pub is_marking: bool,
}
