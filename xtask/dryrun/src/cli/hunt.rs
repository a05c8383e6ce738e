//! `dryrun hunt`.

use super::args;
use super::output::Output;
use super::status::Status;
use crate::error::Result;
use crate::ops::hunt::{self, Finding, Found, Progress, Request, Saved};
use crate::ops::project::Project;
use crate::{files, text};
use std::time::{Duration, Instant};

/// Where there is no bar, progress is a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

pub fn hunt(project: &Project<'_>, args: &args::Hunt, output: &Output) -> Result<Status> {
    if args.save {
        project.root.check_writable()?;
    }
    let request = Request {
        suite: &args.suite,
        program: args.program.as_deref(),
        reference: args.reference.as_deref(),
        seed: args.seed,
        time: args.time.map(Duration::from_millis),
        cases: args.cases.map(usize::from),
        from: args.from.as_deref(),
    };
    let mut last_log = Instant::now();
    let found = hunt::hunt(project, &request, |progress| match progress {
        Progress::Starting { program, reference, seed: Some(seed) } => {
            output.line(format!("Hunting in {program} against {reference}, with seed {seed}"))
        }
        Progress::Starting { program, reference, seed: None } => {
            let test = text::visible(request.from.unwrap_or_default());
            output.line(format!("Shrinking test {test} of {program} against {reference}"))
        }
        Progress::Searching { tried, done, total } => {
            output.progress(done, total, || format!("{tried} cases"));
            if !output.shows_bar() && last_log.elapsed() > LOG_INTERVAL {
                last_log = Instant::now();
                output.complain("hunting", &format!("{tried} cases"));
            }
            Ok(())
        }
        Progress::Shrinking { tried } => {
            output.end_progress();
            output.line(format!(
                "Found a difference after {}; shrinking it",
                text::count(tried, "case")
            ))
        }
    })?;
    output.end_progress();
    match found {
        Found::Nothing { tried } => {
            output.line(format!("No difference in {}", text::count(tried, "case")))?;
            return Ok(Status::Success);
        }
        Found::NotBuilt(failure) => output.lines(output.console.failure("Not built", &failure))?,
        Found::Difference(finding) => {
            output.lines(output.console.failure("The smallest input found", &finding.failure))?;
            output.lines(finding.notes.iter().map(|note| format!("Note: {note}")))?;
            if args.save {
                save(project, &request, &finding, output)?;
            }
        }
    }
    Ok(Status::Failure)
}

fn save(
    project: &Project<'_>,
    request: &Request<'_>,
    finding: &Finding,
    output: &Output,
) -> Result<()> {
    output.line(match hunt::save(project, request, finding)? {
        Saved::As { id, file } => {
            format!("Saved as test {id} in {}", text::visible(files::shown(&file)))
        }
        Saved::AlreadyThere { id } => {
            format!("Not saved: the suite has this input already, as test {id}")
        }
        Saved::Refused(refusal) => format!("Not saved, because {}", refusal.why),
    })
}
