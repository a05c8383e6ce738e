//! `dryrun mark`.

use super::cache::Cache;
use super::export::{self, Submission};
use super::marker::{Marker, empty_result};
use super::roster::Roster;
use crate::digest::Digest;
use crate::error::{AtPath, Error, Result};
use crate::exec::{self, Executor, Protection};
use crate::model::{Sanitize, Shard};
use crate::ops::project::Project;
use crate::ops::referee::{Checkers, Referee};
use crate::report::{Outputs, gradebook};
use crate::results::{Class, ClassRow, Score};
use crate::suite::Suite;
use crate::{parallel, text};
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

pub struct Request<'a> {
    pub suite: &'a str,
    pub folder: &'a Path,
    pub csv: &'a Path,
    pub roster: Option<&'a Path>,
    pub feedback: Option<&'a Path>,
    pub html: Option<&'a Path>,
    pub json: Option<&'a Path>,
    pub sanitize: bool,
    pub shard: Shard,
}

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
}

pub fn mark(
    project: &Project<'_>,
    request: &Request<'_>,
    mut report: impl FnMut(Progress<'_>) -> Result<()> + Send,
) -> Result<Marking> {
    let Request { csv, html, json, shard, .. } = *request;
    let mut suite = project.load(request.suite)?;
    if request.sanitize {
        suite.recipe.sanitize = suite.recipe.sanitize.max(Sanitize::Errors);
    }
    let stem = csv.file_stem().unwrap_or_default().to_string_lossy();
    let feedback = request
        .feedback
        .map_or_else(|| csv.with_file_name(format!("{stem}-feedback")), PathBuf::from);
    let cache = Cache { folder: csv.with_file_name(format!(".{stem}-progress")) };
    let ours = [Some(csv), Some(&feedback), Some(&cache.folder), request.roster, html, json];
    let ours: Vec<PathBuf> = ours.into_iter().flatten().map(PathBuf::from).collect();
    if request.roster.is_some_and(|roster| is_same_file(roster, csv)) {
        return Err(Error::Usage(
            "--csv would overwrite the roster; give the gradebook another name".into(),
        ));
    }
    let (submissions, mut warnings) = export::discover(request.folder, &ours)?;
    let roster =
        request.roster.map(|path| Roster::read(path, &suite.scheme, &submissions)).transpose()?;
    warnings.extend(roster.iter().flat_map(|roster| roster.warnings.clone()));

    // They must exist before the sandbox is made, to be hidden from it.
    [&feedback, &cache.folder]
        .into_iter()
        .try_for_each(|folder| std::fs::create_dir_all(folder).at(folder))?;
    let _turn = project.lock(&cache.folder)?;
    let secrets = [&ours[..], &[request.folder.into()]].concat();
    let executor = safe_executor(project, &suite, &secrets)?;
    let marker = Marker::new(project, &suite, &cache, &secrets)?;
    let checkers = executor
        .as_ref()
        .ok()
        .map(|executor| Checkers::open(project, &suite, executor))
        .transpose()?;
    let referee = checkers.as_ref().map(Referee::new).unwrap_or_default();
    let share = submissions.iter().enumerate().filter(|(position, _)| shard.holds(*position));
    let share: Vec<&Submission> = share.map(|(_, submission)| submission).collect();
    let total = share.len();
    report(Progress::Starting { total })?;
    let work = |index: usize| {
        let submission = share[index];
        let marked = executor
            .as_ref()
            .map_err(Error::clone)
            .and_then(|executor| marker.mark(submission, executor, &referee));
        let (mut row, result, was_reused, trouble) = match marked {
            Ok((marked, was_reused)) => (
                row(submission, Some(Score::of(&marked.result)), marked.note),
                marked.result,
                was_reused,
                None,
            ),
            Err(error) if exec::interrupted().is_some() => return Err(error),
            Err(error) => {
                let cause = text::visible(error.to_string().lines().next().unwrap_or_default());
                (
                    row(submission, None, format!("not marked: {cause}")),
                    empty_result(&suite),
                    false,
                    Some(error),
                )
            }
        };
        roster.iter().for_each(|roster| roster.complete(&mut row, &suite.scheme));
        gradebook::write_feedback(&feedback, &row, &result)?;
        Ok((row, was_reused, trouble))
    };
    let (mut rows, mut reused, mut troubles) = (Vec::new(), 0, Vec::new());
    parallel::in_order(total, project.jobs, work, |(row, was_reused, trouble)| {
        report(Progress::Marked { row: &row, was_reused, done: rows.len() + 1, total })?;
        reused += usize::from(was_reused);
        troubles.extend(trouble);
        rows.push(row);
        Ok(Continue(()))
    })?;

    let mut plan = Digest::default();
    plan.add(&marker.suite_digest).add([u8::from(roster.is_some())]);
    let class = Class {
        suite: text::visible(&suite.name),
        shard,
        plan: submissions
            .iter()
            .map(|submission| &submission.name)
            .fold(&mut plan, Digest::add)
            .finish(),
        scheme: suite.scheme.clone(),
        has_roster: roster.is_some(),
        warnings,
        rows,
    };
    let result_of = |row: &ClassRow| match row.score {
        Some(_) => cache.get(&row.submission).map(|marked| marked.result),
        None => Ok(empty_result(&suite)),
    };
    Outputs { csv: Some(csv), html, json, ..Outputs::default() }.write_class(&class, &result_of)?;
    Ok(Marking { class, reused, feedback, troubles })
}

/// The outer error stops the command. The inner one is a machine that can start nothing, which
/// leaves every row blank.
fn safe_executor(
    project: &Project<'_>,
    suite: &Suite,
    secrets: &[PathBuf],
) -> Result<Result<Executor>> {
    let executor = match project.executor(suite, secrets) {
        Err(error @ Error::Machine(_)) => return Ok(Err(error)),
        other => other?,
    };
    let missing = executor.missing().unwrap_or_default();
    if missing.contains(&Protection::Files) || missing.contains(&Protection::Network) {
        return Err(Error::machine(
            "submissions cannot be sandboxed here; mark on Linux 5.13 or later, or accept the risk with --no-sandbox",
        ));
    }
    project.check_environment(suite, &executor)?;
    Ok(Ok(executor))
}

fn row(submission: &Submission, score: Option<Score>, mut note: String) -> ClassRow {
    if submission.is_late {
        note += "; the export says it was late";
    }
    ClassRow {
        submission: submission.name.clone(),
        score,
        note,
        other: Vec::new(),
        days_late: None,
        total: None,
    }
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    first
        .canonicalize()
        .is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}
