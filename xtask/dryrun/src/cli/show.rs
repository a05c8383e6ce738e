//! `dryrun show`.

use super::output::{Output, Status};
use crate::error::Result;
use crate::ops::show::{self, Request, Shown};
use crate::project::Project;
use crate::text;

pub fn show(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    let Shown { title, sections, script } = show::show(project, request)?;
    output.line(&title)?;
    for (heading, lines) in sections {
        let heading = output.console.paint(anstyle::Style::new().bold(), &heading);
        output.lines([String::new(), heading].into_iter().chain(lines))?;
    }
    match script {
        None => {}
        Some(Ok(script)) => {
            let script = text::visible(text::quote(&script.to_string_lossy()));
            let ways = [
                format!("To repeat it by hand: {script}"),
                format!("Under gdb, if it is compiled: {script} gdb"),
                "It runs a copy, so show the test again after an edit".into(),
            ];
            output.lines([String::new()].into_iter().chain(ways))?;
        }
        Some(Err(failure)) => {
            output.lines(
                [String::new()].into_iter().chain(output.console.failure(&title, &failure)),
            )?;
            return Ok(Status::Failure);
        }
    }
    Ok(Status::Success)
}
