//! `dryrun report`, and the reports that end any run.

use super::Verdict;
use super::args::{self, Reports};
use super::output::Output;
use crate::error::{Error, Result};
use crate::report::json::{self, Saved, WholeClass};
use crate::report::{ResultOf, github, gradebook, gradescope, html, junit, markdown, merge};
use crate::results::{Class, Row, Run};
use crate::suite::Root;
use crate::{files, text};
use std::path::Path;

pub fn report(args: &args::Report, output: &Output) -> Verdict {
    let reports = &args.reports;
    match merge::merge(&args.parts)? {
        Saved::Run(_) if args.csv.is_some() => {
            Err(Error::Usage("--csv is for the JSON that `mark` writes; these are of a run".into()))
        }
        Saved::Run(run) => {
            for result in &run.suites {
                let header = format!("Tested {} with suite {}", result.program, result.suite);
                let failed = result.failures().map(|(test, _)| output.look.test_line(test));
                output
                    .lines([header].into_iter().chain(failed).chain(output.look.suite(result)))?;
            }
            finish(&run, reports, Root::nearest().as_ref().map(|root| &*root.path), output)
        }
        Saved::Class(_)
            if reports.junit.is_some()
                || reports.markdown.is_some()
                || reports.gradescope.is_some() =>
        {
            Err(Error::Usage("a marked class can be written as --csv, --html or --json".into()))
        }
        Saved::Class(WholeClass { class, results }) => {
            let result_of = |row: &Row| {
                let found = class
                    .rows
                    .iter()
                    .zip(&results)
                    .find(|(other, _)| other.submission == row.submission);
                found.map(|(_, result)| result.clone()).ok_or_else(|| {
                    Error::Usage(format!("the JSON has no results for {}", row.submission))
                })
            };
            write_class(
                &class,
                &result_of,
                [&args.csv, &reports.html, &reports.json].map(Option::as_deref),
                output,
            )?;
            output
                .line(format!("{} merged", text::count(class.rows.len(), "submission")))
                .map(|()| true)
        }
    }
}

/// Writes the reports, then prints the total, which is always the last line.
pub fn finish(run: &Run, reports: &Reports, root: Option<&Path>, output: &Output) -> Verdict {
    type Render = fn(&Run) -> String;
    let formats: [(_, Render); 4] = [
        (&reports.junit, junit::render),
        (&reports.markdown, |run| markdown::render(run, markdown::MOST_BYTES)),
        (&reports.html, html::render_run),
        (&reports.gradescope, gradescope::render),
    ];
    reports.json.iter().try_for_each(|path| json::write_run(path, run))?;
    for (path, render) in formats {
        path.iter().try_for_each(|path| files::write(path, render(run)))?;
    }
    if github::is_active() {
        github::annotations(run, root)
            .iter()
            .try_for_each(|annotation| output.verbatim(annotation))?;
        github::append_summary(run)?;
    }
    if run.not_run > 0 {
        output.line(format!(
            "Stopped at the first failure; {} not run",
            text::count(run.not_run, "test")
        ))?;
    }
    output.line(run.total())?;
    Ok(run.failed == 0)
}

pub fn write_class(
    class: &Class,
    result_of: ResultOf<'_>,
    [csv, page, json]: [Option<&Path>; 3],
    output: &Output,
) -> Result<()> {
    csv.map(|path| gradebook::write_csv(path, class)).transpose()?;
    page.map(|path| html::write_class(path, class, result_of)).transpose()?;
    json.map(|path| json::write_class(path, class, result_of)).transpose()?;
    class.warnings.iter().for_each(|warning| output.complain("warning", warning));
    Ok(())
}
