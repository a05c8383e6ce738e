//! `dryrun [run]`.

use super::narrator::Narrator;
use super::output::Output;
use super::report;
use crate::error::Result;
use crate::ops::run::{Plan, Request};
use crate::project::Project;
use crate::report::{github, gradescope};
use crate::results::Run;
use crate::{exec, text};

pub fn once(project: &Project<'_>, request: &Request, output: &Output) -> Result<Run> {
    let outputs = &request.reports;
    let plan = Plan::new(project, request);
    let suites = plan.as_ref().map_or(&[][..], |plan| &plan.suites);
    request.check_outputs(suites)?;
    outputs.remove_stale()?;
    let plan = plan?;
    exec::with_last_words(|| {
        let mut narrator = Narrator::new(request, output, plan.lab.is_some());
        let (run, notes) = plan.run(|progress| narrator.tell(progress))?;
        narrator.end(&run, &notes)?;
        let not_run = text::count(run.not_run, "test");
        // Half a run would be a misleading report.
        if exec::interrupted().is_some() {
            outputs
                .gradescope
                .as_ref()
                .map(|path| gradescope::write_interrupted(path, &run))
                .transpose()?;
            output.lines([format!("Interrupted; {not_run} not run"), run.total()])?;
            return Ok(run);
        }
        let stop = if request.fail_fast {
            format!("Stopped at the first failure; {not_run} not run")
        } else {
            format!("Stopped after time-outs in a row; {not_run} not run, which --keep-going runs")
        };
        report::finish(&run, &stop, outputs, Some(&project.root.path), output)?;
        let is_pending = run
            .suites
            .iter()
            .flat_map(|suite| suite.new_failures())
            .any(|(_, failure)| failure.is_pending);
        if is_pending && github::is_in_any_ci() {
            output.line(format!(
                "To accept these changes, in your checkout: {}",
                plan.command_to_accept()
            ))?;
        }
        Ok(run)
    })
}
