//! How each kind of report is told from any other file, since only its like may be written over.

use crate::files::{self, MIB};
use crate::guard::Holds;
use bstr::ByteSlice;
use std::path::Path;

pub const RUN_JSON: Holds<'_> =
    Holds::Earlier("a run's results", &|path| starts(path, r#"{"format":1,"kind":"run","#));
pub const CLASS_JSON: Holds<'_> =
    Holds::Earlier("a class's results", &|path| starts(path, r#"{"format":1,"kind":"class","#));
pub const STRENGTH_JSON: Holds<'_> = Holds::Earlier("a report of a suite's strength", &|path| {
    starts(path, "{") && has(path, r#""kind": "strength""#)
});
pub const JUNIT: Holds<'_> = Holds::Earlier("a JUnit report of dryrun's", &|path| {
    starts(path, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"dryrun\"")
});
pub const MARKDOWN: Holds<'_> =
    Holds::Earlier("a Markdown report of dryrun's", &|path| starts(path, "## dryrun: "));
pub const RUN_HTML: Holds<'_> =
    Holds::Earlier("a run's page", &|path| is_page(path, "<title>dryrun: "));
pub const CLASS_HTML: Holds<'_> =
    Holds::Earlier("a class's page", &|path| is_page(path, "<title>Marks for "));
pub const GRADESCOPE: Holds<'_> = Holds::Earlier("results for Gradescope", &|path| {
    starts(path, "{") && has(path, r#""stdout_visibility": "hidden""#)
});
pub const MARKS: Holds<'_> = Holds::Earlier("a sheet of marks that dryrun wrote", &|path| {
    starts(path, "submission,passed,failed,automarks,note")
});
pub const FEEDBACK: Holds<'_> =
    Holds::Earlier("feedback that dryrun wrote", &|path| starts(path, "Feedback for "));

fn starts(path: &Path, start: &str) -> bool {
    files::start(path, start.len() as u64) == start.as_bytes()
}

fn has(path: &Path, part: &str) -> bool {
    files::start(path, 16 * MIB).contains_str(part)
}

fn is_page(path: &Path, title: &str) -> bool {
    let head = files::start(path, 1024);
    ["content=\"default-src 'none';", title].iter().all(|part| head.contains_str(part))
}
