//! `dryrun mark`.

use super::changes::{self, Change};
use super::marker::{MarkedPart, Marker};
use super::outputs::{self, Writer};
use super::request::Request;
use super::rows::{self, Sheets};
use crate::class::downloads::discover::{Found, discover};
use crate::class::downloads::download::Download;
use crate::class::downloads::submissions::Submission;
use crate::class::uploads::upload::{Target, Upload};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::results::{Class, ClassRow};
use crate::suite::{Assignment, Suite};
use crate::{parallel, text};
use std::collections::HashSet;
use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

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
    // Whatever can be refused is refused before anything is marked.
    let mut assignment = project.assignment(&request.suite)?;
    if request.sanitize {
        assignment.suites.iter_mut().for_each(Suite::sanitize);
    }
    let program = &assignment.suites[0].recipe.program;
    let Found { download, submissions, mut warnings } =
        discover(&request.download, &request.own_files(), program)?;
    let editable = outputs::check(request, &assignment, &submissions)?;
    let sheets = Sheets::read(request, &assignment.scheme, &submissions)?;
    warnings.extend(sheets.warnings());
    let target = match &sheets.recipients {
        Some(book) if request.upload.is_some() => {
            Some(Target::find(book, request.column.as_deref())?)
        }
        _ => None,
    };

    // The folders must exist before the markers make their sandboxes, to be hidden from those.
    outputs::make_folders(request)?;
    let _turn = project.lock(&request.progress_path())?;
    let writer = Writer::open(request, &editable)?;
    let markers = assignment.suites.iter().map(|suite| Marker::new(project, suite, request));
    let markers = markers.collect::<Result<Vec<_>>>()?;
    let mut class = empty_class(&assignment, request, &markers, &submissions, warnings);

    let in_shard = (0..submissions.len()).filter(|&at| request.shard.holds(at));
    let share = Vec::from_iter(in_shard.map(|at| &submissions[at]));
    let total = share.len();
    report(Progress::Starting { total })?;
    let mark_one = |at: usize| {
        let parts = mark_parts(share[at], &download, &markers)?;
        let results = Vec::from_iter(parts.iter().map(|part| part.result.clone()));
        let mut row = rows::row(share[at], &class.scheme, &parts, &results);
        let warning = sheets.complete(&class, &mut row, share[at]);
        writer.write_feedback(&class, &row, &results)?;
        writer.write_sources(&assignment, share[at], &parts)?;
        let was_reused = row.mark().is_ok() && parts.iter().all(|part| part.was_reused);
        Ok((row, was_reused, warning))
    };
    let (mut rows, mut reused, mut of_lateness) = (Vec::new(), 0, Vec::new());
    parallel::in_order(total, project.jobs, mark_one, |(row, was_reused, warning)| {
        report(Progress::Marked { row: &row, was_reused, done: rows.len() + 1, total })?;
        rows.push(row);
        reused += usize::from(was_reused);
        of_lateness.extend(warning);
        Ok(Continue(()))
    })?;
    class.rows = rows;
    // Many rows may give the same warning, such as that Moodle's worksheet is needed.
    let mut said = HashSet::new();
    class.warnings.extend(of_lateness.into_iter().filter(|warning| said.insert(warning.clone())));

    let result_of =
        |row: &ClassRow| markers.iter().map(|marker| marker.result_of(&row.submission)).collect();
    writer.write_class(&class, &share, &result_of)?;
    let upload = writer.write_upload(&class, target)?;
    let changes = changes::since_last_time(&request.progress_path(), &class)?;
    let troubles = markers.iter().flat_map(Marker::troubles).collect();
    Ok(Marking { class, reused, feedback: request.feedback_path(), troubles, changes, upload })
}

/// A submission is unpacked once, however many parts the assignment has.
fn mark_parts(
    submission: &Submission,
    download: &Download,
    markers: &[Marker<'_>],
) -> Result<Vec<MarkedPart>> {
    let fetched = submission.fetch(download);
    markers.iter().map(|marker| marker.mark(&submission.name, &fetched)).collect()
}

fn empty_class(
    assignment: &Assignment,
    request: &Request,
    markers: &[Marker<'_>],
    submissions: &[Submission],
    mut warnings: Vec<String>,
) -> Class {
    let (scheme, has_roster) = (assignment.scheme.clone(), request.roster.is_some());
    let mut plan = Digest::default();
    for marker in markers {
        plan.add(&marker.suite_digest);
        warnings.extend(marker.warning.clone());
    }
    let due = scheme.due.map(|due| due.to_string());
    plan.add_fields(&(&scheme, has_roster, due, scheme.late_penalty));
    for submission in submissions {
        plan.add(&submission.name);
    }
    if scheme.late_penalty > 0.0 && scheme.due.is_none() && !has_roster {
        warnings.push("[marks] has `late_penalty`, but with no `due` and no --roster nobody is known to be late".into());
    }
    let (suite, plan) = (text::visible(&assignment.name), plan.finish());
    Class { suite, shard: request.shard, plan, scheme, has_roster, warnings, rows: Vec::new() }
}
