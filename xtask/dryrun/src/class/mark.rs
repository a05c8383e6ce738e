//! `dryrun mark`.

use super::cache::{self, Cache, Change};
use super::discover::{Found, discover};
use super::feedback;
use super::marker::{Marker, SubmissionResult};
use super::recipients::Recipients;
use super::request::Request;
use super::roster::Roster;
use super::submissions::Submission;
use super::totals::Totals;
use super::upload::{Target, Upload};
use crate::digest::Digest;
use crate::engine::Engine;
use crate::error::{AtPath, Error, Result};
use crate::exec::{self, Executor, Protection};
use crate::guard::{self, Holds, Ledger, Stamp};
use crate::ops::run::empty_result;
use crate::project::Project;
use crate::report::{Outputs, gradebook};
use crate::results::{Blank, Class, ClassRow, Score, SuiteResult};
use crate::suite::Suite;
use crate::{parallel, text};
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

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
    let mut suite = project.load(&request.suite)?;
    if request.sanitize {
        suite.sanitize();
    }
    let (ours, feedback) = (request.own_files(), request.feedback_path());
    let Found { download, submissions, warnings } =
        discover(&request.download, &ours, &suite.recipe.program)?;
    let outputs = request.check_outputs(&suite, &submissions)?;
    let roster =
        roster.as_ref().map(|path| Roster::read(path, &suite.scheme, &submissions)).transpose()?;
    let book = gradebook.as_ref().map(|path| Recipients::read(path, &submissions)).transpose()?;
    let target = match (&book, upload) {
        (Some(book), Some(_)) => Some(Target::find(book, request.column.as_deref())?),
        _ => None,
    };

    let cache = Cache { folder: request.progress_path() };
    let feedback_folder = Some(&feedback).filter(|path| !feedback::is_zip(path));
    // They must exist before the sandbox is made, to be hidden from it.
    for folder in feedback_folder.into_iter().chain([&cache.folder]) {
        std::fs::create_dir_all(folder).at(folder)?;
    }
    let _turn = project.lock(&cache.folder)?;
    let ledger = request.ledger();
    outputs.iter().try_for_each(|path| ledger.check(path))?;
    if let (Some(book_path), Some(path)) =
        (gradebook, upload.as_ref().filter(|path| !ledger.lists(path)))
    {
        // Nothing says what dryrun put in it, so any grade there may be a person's.
        let original = Stamp::of_file(book_path);
        if Stamp::of_file(path) != original {
            guard::check(path, Holds::Nothing)?;
        }
    }
    let secrets = [&ours[..], &[request.download.clone()]].concat();
    let engine = safe_engine(project, &suite, &secrets)?;
    let marker = Marker::new(project, &suite, &cache)?;

    let mut class = empty_class(&suite, request, &marker.suite_digest, &submissions);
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
        let submission = share[index];
        let judged = engine.as_ref().map_err(Error::clone);
        let judged = judged.and_then(|engine| marker.mark(&download, submission, engine));
        let mut row = row(submission, &judged);
        let doubt = totals.complete(&mut row, submission);
        let (result, was_reused) = match judged {
            Err(error) if exec::interrupted().is_some() => return Err(error),
            Err(error) => (empty_result(&suite), Err(error)),
            Ok(SubmissionResult { result, was_reused, .. }) => (result, Ok(was_reused)),
        };
        if let Some(folder) = feedback_folder {
            let path = folder.join(gradebook::feedback_name(&row.submission));
            replace(&ledger, &path, || gradebook::write_feedback(&path, &row, &result))?;
        }
        Ok((row, was_reused, doubt))
    };
    let (mut rows, mut reused, mut troubles, mut doubts) = (Vec::new(), 0, Vec::new(), Vec::new());
    parallel::in_order(total, project.jobs, work, |(row, outcome, doubt)| {
        let was_reused = matches!(outcome, Ok(true)) && row.score.is_ok();
        report(Progress::Marked { row: &row, was_reused, done: rows.len() + 1, total })?;
        reused += usize::from(was_reused);
        troubles.extend(outcome.err());
        doubts.extend(doubt);
        rows.push(row);
        Ok(Continue(()))
    })?;
    class.rows = rows;
    let mut said = std::collections::HashSet::new();
    class.warnings.extend(doubts.into_iter().filter(|doubt| said.insert(doubt.clone())));

    let result_of = |row: &ClassRow| match row.score {
        Err(Blank::Trouble) => Ok(empty_result(&suite)),
        _ => Ok(SuiteResult {
            scheme: suite.scheme.clone(),
            ..cache.get(&row.submission)?.result.into()
        }),
    };
    Outputs { csv: None, ..request.reports() }.write_class(&class, &result_of)?;
    replace(&ledger, csv, || gradebook::write_csv(csv, &class))?;
    if feedback_folder.is_none() {
        replace(&ledger, &feedback, || feedback::write_zip(&feedback, &class, &share, &result_of))?;
    }
    let upload = target
        .zip(upload.as_ref())
        .map(|(target, path)| replace(&ledger, path, || target.write(path, &class)))
        .transpose()?;
    let changes = cache::since_last_time(&cache.folder, &class)?;
    Ok(Marking { class, reused, feedback, troubles, changes, upload })
}

/// Ctrl-C must not come between a file and its entry, or dryrun's own change would pass for an edit.
fn replace<T>(ledger: &Ledger, path: &Path, write: impl FnOnce() -> Result<T>) -> Result<T> {
    exec::without_interruption(|| ledger.replace(path, write))
}

fn empty_class(
    suite: &Suite,
    request: &Request,
    digest: &str,
    submissions: &[Submission],
) -> Class {
    let (scheme, has_roster, mut plan) =
        (suite.scheme.clone(), request.roster.is_some(), Digest::default());
    plan.add(digest).add_fields(&(
        has_roster,
        scheme.due.map(|due| due.to_string()),
        scheme.late_penalty,
    ));
    let is_never_late = scheme.late_penalty > 0.0 && scheme.due.is_none() && !has_roster;
    let never_late =
        "[marks] has `late_penalty`, but with no `due` and no --roster nobody is known to be late";
    Class {
        suite: text::visible(&suite.name),
        shard: request.shard,
        plan: submissions
            .iter()
            .map(|submission| &submission.name)
            .fold(&mut plan, Digest::add)
            .finish(),
        scheme,
        has_roster,
        warnings: Vec::from_iter(is_never_late.then(|| never_late.into())),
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

fn row(submission: &Submission, judged: &Result<SubmissionResult>) -> ClassRow {
    let (score, note) = match judged {
        Ok(SubmissionResult { blank: Some(blank), note, .. }) => (Err(*blank), note.clone()),
        Ok(judged) => (Ok(Score::of(&judged.result)), judged.note.clone()),
        Err(error) => {
            let cause = text::visible(error.to_string().lines().next().unwrap_or_default());
            (Err(Blank::Trouble), format!("not marked: {cause}"))
        }
    };
    ClassRow {
        submission: submission.name.clone(),
        id: submission.id.clone(),
        score,
        note,
        other: Vec::new(),
        days_late: None,
        total: None,
        is_draft: false,
    }
}
