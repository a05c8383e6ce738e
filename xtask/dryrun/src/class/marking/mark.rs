//! `dryrun mark`.

use super::cache::{self, Cache, Change};
use super::marker::{Marker, SubmissionResult};
use super::request::{Request, ledger_for};
use super::rows;
use super::totals::Totals;
use crate::class::downloads::discover::{Found, discover};
use crate::class::downloads::submissions::Submission;
use crate::class::rosters::roster::Roster;
use crate::class::uploads::feedback;
use crate::class::uploads::recipients::Recipients;
use crate::class::uploads::upload::{Target, Upload};
use crate::digest::Digest;
use crate::engine::Engine;
use crate::error::{AtPath, Error, Result};
use crate::exec::{self, Executor, Protection};
use crate::guard::{self, Holds, Ledger, Stamp};
use crate::ops::run::empty_result;
use crate::project::Project;
use crate::report::{Outputs, gradebook};
use crate::results::{Class, ClassRow, SuiteResult};
use crate::suite::{Assignment, Suite};
use crate::{parallel, text};
use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub enum Progress<'a> {
    Starting { total: usize },
    Marked { row: &'a ClassRow, was_reused: bool, done: usize, total: usize },
}

pub struct Marking {
    pub class: Class,
    pub reused: usize,
    pub feedback: PathBuf,
    /// What left a row blank, for each such row.
    pub troubles: Vec<Error>,
    /// `None` the first time.
    pub changes: Option<Vec<Change>>,
    pub upload: Option<Upload>,
}

pub fn mark(
    project: &Project<'_>,
    request: &Request,
    mut report: impl FnMut(Progress<'_>) -> Result<()> + Send,
) -> Result<Marking> {
    let Request { csv, shard, roster, gradebook, upload, .. } = request;
    let mut assignment = project.assignment(&request.suite)?;
    if request.sanitize {
        assignment.suites.iter_mut().for_each(Suite::sanitize);
    }
    let Assignment { scheme, suites, .. } = &assignment;
    let (ours, feedback) = (request.own_files(), request.feedback_path());
    let Found { download, submissions, warnings } =
        discover(&request.download, &ours, &suites[0].recipe.program)?;
    let outputs = request.check_outputs(&assignment, &submissions)?;
    let roster =
        roster.as_ref().map(|path| Roster::read(path, scheme, &submissions)).transpose()?;
    let book = gradebook.as_ref().map(|path| Recipients::read(path, &submissions)).transpose()?;
    let target = match (&book, upload) {
        (Some(book), Some(_)) => Some(Target::find(book, request.column.as_deref())?),
        _ => None,
    };

    let cache = Cache { folder: request.progress_path() };
    let feedback_folder = Some(&feedback).filter(|path| !feedback::is_zip(path));
    // They must exist before the sandbox is made, to be hidden from it.
    for folder in feedback_folder.into_iter().chain(&request.sources).chain([&cache.folder]) {
        std::fs::create_dir_all(folder).at(folder)?;
    }
    let _turn = project.lock(&cache.folder)?;
    let ledger = ledger_for(csv);
    // An upload that is still a plain copy of the gradebook holds nobody's grades.
    let is_a_copy = |path: &&PathBuf| {
        gradebook.as_ref().is_some_and(|book| Stamp::of_file(path) == Stamp::of_file(book))
    };
    outputs
        .iter()
        .chain(upload.iter().filter(|path| !is_a_copy(path)))
        .try_for_each(|path| ledger.check(path))?;

    let secrets = [&ours[..], &[request.download.clone()]].concat();
    let engines = suites
        .iter()
        .map(|suite| safe_engine(project, suite, &secrets))
        .collect::<Result<Vec<_>>>()?;
    let markers = suites
        .iter()
        .map(|suite| Marker::new(project, suite, &cache))
        .collect::<Result<Vec<_>>>()?;
    let mut class = empty_class(&assignment, request, &markers, &submissions);
    let of_sheets = roster
        .iter()
        .flat_map(|one| &one.warnings)
        .chain(book.iter().flat_map(|one| &one.warnings));
    class.warnings.splice(..0, warnings.into_iter().chain(of_sheets.cloned()));
    let totals = Totals { class: &class, roster: roster.as_ref(), recipients: book.as_ref() };
    let share = submissions.iter().enumerate().filter(|(position, _)| shard.holds(*position));
    let share = Vec::from_iter(share.map(|(_, submission)| submission));
    let total = share.len();
    report(Progress::Starting { total })?;
    let work = |index: usize| {
        let (submission, unpacked) = (share[index], exec::new_folder());
        let fetched = unpacked
            .as_ref()
            .map_err(Error::clone)
            .and_then(|folder| submission.fetch(&download, folder.path()));
        let judge = |(marker, engine): (&Marker<'_>, &Result<Engine>)| {
            let engine = engine.as_ref().map_err(Error::clone)?;
            marker.mark(&submission.name, fetched.as_ref().map_err(Error::clone)?, engine)
        };
        let judged = Vec::from_iter(markers.iter().zip(&engines).map(judge));
        let troubles = Vec::from_iter(judged.iter().map(|part| part.as_ref().err().cloned()));
        if let Some(error) =
            troubles.iter().flatten().next().filter(|_| exec::interrupted().is_some())
        {
            return Err(error.clone());
        }
        let result = |(part, suite): (&Result<SubmissionResult>, &Suite)| {
            part.as_ref().map_or_else(
                |_| empty_result(suite),
                |one| SuiteResult { scheme: suite.scheme.clone(), ..one.result.clone() },
            )
        };
        let results = Vec::from_iter(judged.iter().zip(suites).map(result));
        let mut row = rows::row(submission, scheme, &judged, &results);
        let doubt = totals.complete(&mut row, submission);
        if let Some(folder) = feedback_folder {
            let (path, text) = (
                folder.join(gradebook::feedback_name(&row.submission)),
                gradebook::feedback(&class, &row, &results),
            );
            replace(&ledger, &path, || gradebook::write_feedback(&path, text))?;
        }
        if let Some(folder) = &request.sources {
            let mut sources = BTreeMap::new();
            for (part, suite) in judged.iter().zip(suites) {
                // Two parts may each have a main.c.
                let below = Path::new(if assignment.is_a_lab() { suite.name.as_str() } else { "" });
                let own = part.iter().flat_map(|part| &part.sources);
                sources.extend(own.map(|(name, text)| (below.join(name), text)));
            }
            write_sources(&folder.join(&submission.name), sources, &ledger)?;
        }
        let was_reused = judged.iter().all(|part| part.as_ref().is_ok_and(|one| one.was_reused));
        Ok((row, was_reused, troubles, doubt))
    };
    let (mut rows, mut reused, mut troubles, mut doubts) =
        (Vec::new(), 0, HashMap::new(), Vec::new());
    parallel::in_order(total, project.jobs, work, |(row, was_reused, of_parts, doubt)| {
        let was_reused = was_reused && row.mark().is_ok();
        report(Progress::Marked { row: &row, was_reused, done: rows.len() + 1, total })?;
        reused += usize::from(was_reused);
        troubles.insert(row.submission.clone(), of_parts);
        doubts.extend(doubt);
        rows.push(row);
        Ok(Continue(()))
    })?;
    class.rows = rows;
    let mut said = std::collections::HashSet::new();
    class.warnings.extend(doubts.into_iter().filter(|doubt| said.insert(doubt.clone())));

    let result_of = |row: &ClassRow| {
        let parts = markers.iter().zip(suites).zip(&troubles[&row.submission]);
        let result = |((marker, suite), trouble): ((&Marker<'_>, _), &Option<Error>)| match trouble
        {
            Some(_) => Ok(empty_result(suite)),
            None => marker.result_of(&row.submission),
        };
        parts.map(result).collect()
    };
    Outputs { csv: None, ..request.reports() }.write_class(&class, &result_of)?;
    replace(&ledger, csv, || gradebook::write_csv(csv, &class))?;
    if feedback_folder.is_none() {
        replace(&ledger, &feedback, || feedback::write_zip(&feedback, &class, &share, &result_of))?;
    }
    let upload = target
        .zip(upload.as_ref())
        .map(|(target, path)| {
            let write = || target.write(path, &class);
            if is_a_copy(&path) { ledger.note(path, write) } else { replace(&ledger, path, write) }
        })
        .transpose()?;
    let changes = cache::since_last_time(&cache.folder, &class)?;
    let troubles = troubles.into_values().flatten().flatten().collect();
    Ok(Marking { class, reused, feedback, troubles, changes, upload })
}

/// Ctrl-C must not come between a file and its entry, or dryrun's own change would pass for an edit.
fn replace<T>(ledger: &Ledger, path: &Path, write: impl FnOnce() -> Result<T>) -> Result<T> {
    exec::without_interruption(|| ledger.replace(path, write))
}

/// What an earlier marking put in the student's `folder`, and is not among these files, goes.
fn write_sources(
    folder: &Path,
    sources: BTreeMap<PathBuf, &Vec<u8>>,
    ledger: &Ledger,
) -> Result<()> {
    for old in WalkDir::new(folder).into_iter().flatten().filter(|old| ledger.lists(old.path())) {
        replace(ledger, old.path(), || guard::remove(old.path(), Holds::Own))?;
    }
    sources.into_iter().try_for_each(|(name, text)| {
        let path = folder.join(name);
        replace(ledger, &path, || guard::write(&path, Holds::Own, text))
    })
}

fn empty_class(
    assignment: &Assignment,
    request: &Request,
    markers: &[Marker<'_>],
    submissions: &[Submission],
) -> Class {
    let (scheme, has_roster, mut plan) =
        (assignment.scheme.clone(), request.roster.is_some(), Digest::default());
    markers.iter().for_each(|marker| _ = plan.add(&marker.suite_digest));
    plan.add_fields(&(
        &scheme,
        has_roster,
        scheme.due.map(|due| due.to_string()),
        scheme.late_penalty,
    ));
    let is_never_late = scheme.late_penalty > 0.0 && scheme.due.is_none() && !has_roster;
    let never_late =
        "[marks] has `late_penalty`, but with no `due` and no --roster nobody is known to be late";
    Class {
        suite: text::visible(&assignment.name),
        shard: request.shard,
        plan: submissions
            .iter()
            .map(|submission| &submission.name)
            .fold(&mut plan, Digest::add)
            .finish(),
        scheme,
        has_roster,
        warnings: markers
            .iter()
            .filter_map(|marker| marker.warning.clone())
            .chain(is_never_late.then(|| never_late.into()))
            .collect(),
        rows: Vec::new(),
    }
}

/// The outer error stops the command. The inner one is a machine that can start nothing, which
/// leaves every row blank.
fn safe_engine(
    project: &Project<'_>,
    suite: &Suite,
    secrets: &[PathBuf],
) -> Result<Result<Engine>> {
    let engine = match project.engine(suite, secrets) {
        Err(error @ Error::Machine(_)) => return Ok(Err(error)),
        other => other?,
    };
    check_sandbox(&engine.executor)?;
    Ok(Ok(engine))
}

pub fn check_sandbox(executor: &Executor) -> Result<()> {
    let missing = executor.missing().unwrap_or_default();
    // Without the broker, a failure that the sandbox caused could not be told from any other.
    if [Protection::Files, Protection::Network, Protection::Broker]
        .iter()
        .any(|one| missing.contains(one))
    {
        return Err(Error::machine(
            "submissions cannot be sandboxed here; mark on Linux 5.13 or later, or accept the risk with --no-sandbox",
        ));
    }
    Ok(())
}
