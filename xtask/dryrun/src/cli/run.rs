//! `dryrun [run]`.

use super::output::Output;
use super::status::Status;
use super::{args, report};
use crate::error::Result;
use crate::model::Shard;
use crate::ops::project::Project;
use crate::ops::run::{Plan, Progress, Request};
use crate::report::console::Console;
use crate::report::github;
use crate::text;

pub fn run(project: &Project<'_>, args: &args::Run, output: &Output) -> Result<Status> {
    let outputs = args.reports.outputs();
    outputs.remove_stale()?;
    let request = Request {
        words: &args.selection.words(),
        program: args.program.as_deref(),
        shard: args.shard,
        fail_fast: args.fail_fast,
        sanitize: args.sanitize,
        verbose: args.verbose,
        reveal_hidden: args.reveal,
        for_reports: outputs.any() || github::is_active(),
        counts: outputs.gradescope.is_some(),
    };
    let shard = args.shard.filter(|&shard| shard != Shard::WHOLE);
    let shard =
        shard.map_or(String::new(), |shard| format!(", shard {}/{}", shard.index, shard.count));
    let run = Plan::new(project, &request)?.run(|progress| match progress {
        Progress::Starting { suite, program } => {
            output.line(format!("Testing {program} with suite {}{shard}", text::visible(suite)))
        }
        Progress::Tested { outcome, done, total } => {
            output.progress(done, total, || format!("{done} of {total} tests"));
            output.lines(
                (!args.quiet || outcome.failure.is_some())
                    .then(|| output.console.test_line(outcome)),
            )
        }
        Progress::Finished { result, in_full } => {
            output.end_progress();
            let console = Console { in_full, ..output.console };
            output.lines(if args.quiet { console.notes(result) } else { console.suite(result) })
        }
    })?;
    report::finish(&run, &outputs, Some(&project.root.path), output)
}
