//! `dryrun add`.

use super::output::{Output, Status};
use crate::error::{AtPath, Result};
use crate::files::{self, MIB};
use crate::ops::add::{self, Added, Input, Request};
use crate::project::Project;
use crate::text;
use std::io::{self, IsTerminal, Read};

/// One byte more than a test's input may have, which the suite then refuses.
const MOST_PIPED: u64 = 256 * MIB + 1;

pub fn add(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    let input = || {
        let mut piped = Vec::new();
        if !io::stdin().is_terminal() {
            io::stdin().take(MOST_PIPED).read_to_end(&mut piped).at("standard input".as_ref())?;
        } else if request.terminal {
            output.line("Use the program now. The test ends when it does, or at Ctrl-C")?;
            return Ok(Input::ByHand);
        }
        Ok(Input::Piped(piped))
    };
    let Added { shown, saved, notes } = add::add(project, request, input)?;
    output.lines(shown)?;
    output.lines(output.console.notes(&notes))?;
    output.line(text::visible(match &saved {
        Ok(paths) => format!(
            "Saved {}",
            Vec::from_iter(paths.iter().map(|path| files::shown(path))).join(", ")
        ),
        Err(why) => format!("Not saved, because {why}"),
    }))?;
    Ok(Status::of(saved.is_ok()))
}
