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
use crate::{files, text};

pub fn run(project: &Project<'_>, args: &args::Run, output: &Output) -> Result<Status> {
    let outputs = args.reports.outputs();
    outputs.remove_stale()?;
    let request = Request {
        words: &args.selection.words(),
        programs: &args.program,
        baseline: args.baseline.as_deref(),
        update_baseline: args.update_baseline,
        shard: args.shard,
        fail_fast: args.fail_fast,
        sanitize: args.sanitize,
        verbose: args.verbose,
        reveal: args.reveal,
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
                (!args.quiet || outcome.fails_the_run()).then(|| output.console.test_line(outcome)),
            )
        }
        Progress::BaselineWritten { path, entries } => output.line(text::visible(format!(
            "{} now lists {}",
            files::shown(path),
            text::count(entries, "test")
        ))),
        Progress::Finished { result, in_full } => {
            output.end_progress();
            let console = Console { in_full, ..output.console };
            output.lines(if args.quiet { console.notes(result) } else { console.suite(result) })
        }
    })?;
    let console = Console { in_full: args.verbose, ..output.console };
    output.lines(run.contests().iter().flat_map(|contest| console.contest(contest)))?;
    report::finish(&run, &outputs, Some(&project.root.path), output)
}
