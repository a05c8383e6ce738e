//! `dryrun mark`.

use super::output::Output;
use super::status::Status;
use super::{args, report};
use crate::error::Result;
use crate::model::Shard;
use crate::ops::mark::{self, Marking, Progress, Request};
use crate::ops::project::Project;
use crate::{files, text};
use std::collections::BTreeSet;

pub fn mark(project: &Project<'_>, args: &args::Mark, output: &Output) -> Result<Status> {
    let request = Request {
        suite: &args.suite,
        folder: &args.folder,
        csv: &args.csv,
        roster: args.roster.as_deref(),
        feedback: args.feedback.as_deref(),
        html: args.html.as_deref(),
        json: args.json.as_deref(),
        sanitize: args.sanitize,
        shard: args.shard.unwrap_or(Shard::WHOLE),
    };
    let Marking { class, reused, feedback, troubles } =
        mark::mark(project, &request, |progress| match progress {
            Progress::Starting { total } => output.line(format!(
                "Marking {} with suite {}",
                text::count(total, "submission"),
                text::visible(&args.suite)
            )),
            Progress::Marked { row, was_reused, done, total } => {
                let mark = row.automarks().map_or(String::new(), |mark| text::mark(mark) + ", ");
                let unchanged = if was_reused { " (unchanged)" } else { "" };
                output.line(format!(
                    "[{done}/{total}] {}: {mark}{}{unchanged}",
                    row.submission, row.note
                ))?;
                output.progress(done, total, || format!("{done} of {total} submissions"));
                Ok(())
            }
        })?;
    output.end_progress();
    output.line(text::visible(format!(
        "{} marked, {reused} unchanged since last time. Marks: {}. Feedback: {}",
        class.rows.len() - reused - class.blank_rows(),
        files::shown(&args.csv),
        files::shown(&feedback)
    )))?;
    let causes: BTreeSet<String> = troubles.iter().map(ToString::to_string).collect();
    causes.iter().take(10).for_each(|cause| output.complain("dryrun", cause));
    Ok(report::finish_class(&class, output))
}
