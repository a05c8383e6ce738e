//! `dryrun pack`.

use super::output::{Output, Status};
use crate::class::pack::{self, Packed, Recipient, Request};
use crate::error::Result;
use crate::project::Project;
use crate::{files, text};

pub fn pack(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    let Packed { tests, withheld, files, notes } = match request.recipient {
        Recipient::Students => pack::for_students(project, request),
        Recipient::Gradescope => pack::for_gradescope(project, request),
    }?;
    if request.list {
        output.lines(
            files.iter().map(|(name, size)| format!("{size:>9}  {}", text::visible(name))),
        )?;
    }
    output.line(text::visible(format!(
        "{} holds {} of suite {}, and not the reference{}",
        files::shown(&request.out),
        text::count(tests, "test"),
        request.suite,
        if withheld == 0 {
            String::new()
        } else {
            format!(" or {}", text::count(withheld, "hidden test"))
        },
    )))?;
    output.lines(output.console.notes(&notes))?;
    Ok(Status::Success)
}
