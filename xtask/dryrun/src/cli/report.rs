//! `dryrun report`, and the reports that end any run.

use super::args;
use super::output::{Output, Status};
use crate::error::{Error, Result};
use crate::ops::merge;
use crate::report::json::Saved;
use crate::report::{LOG_ROOM, Outputs, github, gradebook};
use crate::results::{Blank, Class, ClassRow, Concern, Run, SuiteResult};
use crate::suite::Root;
use crate::{class, guard, text};
use std::path::Path;

const MOST_WARNINGS: usize = 100;

pub fn report(args: &args::Report, output: &Output) -> Result<Status> {
    let outputs = Outputs { csv: args.csv.clone(), ..args.reports.clone() };
    let merged = merge::merge(&args.parts)?;
    let written =
        if matches!(merged, Saved::Run(_)) { outputs.of_run() } else { outputs.of_class() };
    let parts = Vec::from_iter(args.parts.iter().map(|path| ("one of the shards", path.as_path())));
    guard::check_outputs(&written, &parts, |_| false)?;
    match merged {
        Saved::Run(run) => of_run(&run, &outputs, output),
        Saved::Class(class, results) => of_class(&class, &results, &outputs, output),
    }
}

fn of_run(run: &Run, outputs: &Outputs, output: &Output) -> Result<Status> {
    if outputs.csv.is_some() {
        let problem = "--csv is for the JSON that `mark` writes; these are of a run";
        return Err(Error::Usage(problem.into()));
    }
    let (console, mut room) = (output.console, LOG_ROOM);
    for result in &run.suites {
        output.line(format!("Tested {} with suite {}", result.program, result.suite))?;
        output.lines(result.failures().map(|(test, _)| console.test_line(test)))?;
        if github::is_in_any_ci() {
            output.lines(console.every_diff(result, &mut room))?;
        }
        output.lines(console.suite(result))?;
    }
    output.lines(run.lab.iter().flat_map(|_| console.parts(&run.suites, true)))?;
    output.lines(run.contests().iter().flat_map(|contest| console.contest(contest)))?;
    let stop =
        format!("Stopped at the first failure; {} not run", text::count(run.not_run, "test"));
    finish(run, &stop, outputs, Root::nearest().as_ref().map(|root| &*root.path), output)?;
    Ok(Status::of_run(run))
}

/// `results` has an entry for each row.
fn of_class(
    class: &Class,
    results: &[Vec<SuiteResult>],
    outputs: &Outputs,
    output: &Output,
) -> Result<Status> {
    if outputs.junit.is_some() || outputs.markdown.is_some() || outputs.gradescope.is_some() {
        return Err(Error::Usage(
            "a marked class can be written as --csv, --html or --json".into(),
        ));
    }
    let results_of = |row: &ClassRow| {
        let found =
            class.rows.iter().zip(results).find(|(own, _)| own.submission == row.submission);
        let missing = || Error::Usage(format!("the JSON has no results for {}", row.submission));
        found.map(|(_, results)| results.clone()).ok_or_else(missing)
    };
    let write = || outputs.write_class(class, &results_of);
    match &outputs.csv {
        Some(csv) => class::ledger_for(csv).replace(csv, write)?,
        None => write()?,
    }
    output.lines(concerns(class))?;
    output.line(format!("{} merged", text::count(class.rows.len(), "submission")))?;
    Ok(finish_class(class, output))
}

/// Writes the reports, then prints the total. `stop` says why tests were not run, should there be any.
pub fn finish(
    run: &Run,
    stop: &str,
    outputs: &Outputs,
    root: Option<&Path>,
    output: &Output,
) -> Result<()> {
    outputs.write_run(run)?;
    if github::is_active() {
        github::annotations(run, root).iter().try_for_each(|line| output.verbatim(line))?;
        github::append_summary(run)?;
    }
    output.lines((run.not_run > 0).then(|| stop.into()))?;
    output.lines(run.beside_total())?;
    output.line(run.total())
}

/// A blank that waits for a person's choice gets a line of its own, which says what to choose among.
pub fn concerns(class: &Class) -> Vec<String> {
    let concerns = class.concerns();
    let mut lines = Vec::from_iter(gradebook::said_once(class).map(String::from));
    lines.extend((!concerns.is_empty()).then(|| "To check:".to_owned()));
    for group in concerns.chunk_by(|a, b| a.0 == b.0) {
        let (concern, rows) = (group[0].0, group.iter().map(|&(_, at)| &class.rows[at]));
        if matches!(concern, Concern::Blank(blank) if blank != Blank::Trouble) {
            lines.extend(rows.map(|row| format!("  {} has no mark: {}", row.submission, row.note)));
        } else {
            let names = Vec::from_iter(rows.map(|row| row.submission.as_str())).join(", ");
            let names = text::shorten(&names, 300);
            lines.push(format!("  {} ({}): {names}", concern.words(), group.len()));
        }
    }
    lines
}

pub fn finish_class(class: &Class, output: &Output) -> Status {
    let (shown, rest) = class.warnings.split_at(class.warnings.len().min(MOST_WARNINGS));
    shown.iter().for_each(|warning| output.complain("warning", warning));
    if !rest.is_empty() {
        let more = format!("and {} more, which --html and --json hold", rest.len());
        output.complain("warning", &more);
    }
    let troubled = class.blanks().filter(|&blank| blank == Blank::Trouble).count();
    if troubled == 0 {
        return Status::Success;
    }
    let blank = text::count(troubled, "mark");
    let why = "since the cause may not be the student's; mend it and mark again";
    output.complain("dryrun", &format!("{blank} left blank, {why}"));
    Status::CouldNotRun
}
