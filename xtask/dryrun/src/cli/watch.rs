//! `dryrun --watch`.

use super::output::{Output, Status};
use super::run;
use crate::error::{Error, Result};
use crate::ops::run::Request;
use crate::ops::watch::{Changes, History, Saves};
use crate::project::Project;
use crate::{exec, text};

/// It ends only by Ctrl-C, or when it cannot go on.
pub fn watch(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    let mut saves = Saves::new(project, &request.selection.words(), &request.programs)?;
    let mut history = History::default();
    loop {
        saves.listen()?;
        let ran = run::once(project, request, output);
        if exec::interrupted().is_some() {
            return Ok(Status::Failure);
        }
        match ran {
            Ok(run) => {
                let (changes, names_suites) = (history.add(&run), run.suites.len() > 1);
                let lines =
                    Vec::from_iter(changes.iter().flat_map(|one| describe(one, names_suites)));
                let is_same = lines.is_empty() && !changes.is_empty();
                output.lines(lines.into_iter().chain(is_same.then(|| {
                    "Nothing was fixed or broken since the last run that built".into()
                })))?;
            }
            Err(Error::ClosedPipe) => return Err(Error::ClosedPipe),
            // The next save may well mend it.
            Err(error) => output.complain("dryrun", &error.to_string()),
        }
        output.line("Watching for saves; Ctrl-C stops")?;
        saves.wait()?;
        project.forget_builds();
        output.line("")?;
    }
}

fn describe(changes: &Changes, names_suite: bool) -> Vec<String> {
    let place = if names_suite { format!(" in {}", changes.suite) } else { String::new() };
    let line = |(verb, ids): (&str, &Vec<u32>)| {
        let (count, ids) = (text::count(ids.len(), "test"), text::shorten(&text::ranges(ids), 50));
        format!("{verb} {count}{place}: {ids}")
    };
    let both = [("Fixed", &changes.fixed), ("Broke", &changes.broken)];
    both.into_iter().filter(|(_, ids)| !ids.is_empty()).map(line).collect()
}
