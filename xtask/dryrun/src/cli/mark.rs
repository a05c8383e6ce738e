//! `dryrun mark`.

use super::output::{Output, Status};
use super::report;
use crate::class::mark::{self, Marking, Progress};
use crate::class::{Change, Request, Upload};
use crate::error::Result;
use crate::project::Project;
use crate::results::Class;
use crate::{files, text};
use std::collections::BTreeSet;
use std::path::Path;

pub fn mark(project: &Project<'_>, request: &Request, output: &Output) -> Result<Status> {
    let marking = mark::mark(project, request, |progress| match progress {
        Progress::Starting { total } => {
            let submissions = text::count(total, "submission");
            output.escaped_line(format!("Marking {submissions} with suite {}", request.suite))
        }
        Progress::Marked { row, was_reused, done, total } => {
            let mut line = format!("[{done}/{total}] {}: ", row.submission);
            line.extend(row.automarks().map(|mark| text::mark(mark) + ", "));
            line.extend(
                row.staffs_mark.map(|one| format!("overridden with {}, ", text::mark(one))),
            );
            output.line(line + &row.note + if was_reused { " (unchanged)" } else { "" })?;
            output.progress(done, total, || format!("{done} of {total} submissions"));
            Ok(())
        }
    })?;
    let Marking { class, reused, feedback, troubles, changes, upload } = marking;
    output.end_progress();
    output.lines(changes.as_deref().map(describe_changes).unwrap_or_default())?;
    output.lines(report::concerns(&class))?;
    if let Some((upload, path)) = upload.zip(request.upload.as_ref()) {
        output.lines(describe_upload(&upload, path, &class))?;
    }
    output.escaped_line(format!(
        "{} marked, {reused} unchanged since last time. Marks: {}. Feedback: {}",
        class.rows.len() - reused - class.blanks().count(),
        files::shown(&request.csv),
        files::shown(&feedback)
    ))?;
    let causes: BTreeSet<String> = troubles.iter().map(ToString::to_string).collect();
    causes.iter().take(10).for_each(|cause| output.complain("dryrun", cause));
    Ok(report::finish_class(&class, output))
}

fn describe_changes(changes: &[Change]) -> Vec<String> {
    let line = |change: &Change| {
        let both = [("automarks", change.automarks), ("total", change.total)];
        let parts = both.into_iter().filter_map(|(name, marks)| {
            let [Some(before), Some(after)] = marks? else {
                let [before, after] = marks?.map(|mark| mark.map_or("blank".into(), text::mark));
                return Some(format!("{name} {before} to {after}"));
            };
            let sign = if after > before { "+" } else { "" };
            let [before, after, by] = [before, after, after - before].map(text::mark);
            Some(format!("{name} {before} to {after} ({sign}{by})"))
        });
        format!("  {}: {}", change.submission, Vec::from_iter(parts).join(", "))
    };
    let title = match changes.len() {
        0 => "No mark changed since last time".into(),
        count => format!("{} changed since last time:", text::count(count, "mark")),
    };
    [title].into_iter().chain(changes.iter().map(line)).collect()
}

fn describe_upload(upload: &Upload, path: &Path, class: &Class) -> Vec<String> {
    let Upload { column, out_of, maximum, filled, replaced, left, comments } = upload;
    let what = match (class.has_totals(), class.has_lateness()) {
        (true, _) => "the total",
        (false, true) => "the automarks after lateness",
        (false, false) => "the automarks",
    };
    let scale = maximum.map_or("not scaled, as the sheet gives no maximum".into(), |most| {
        format!("scaled to the sheet's maximum of {}", text::mark(most))
    });
    let (path, rows, out_of) =
        (text::visible(files::shown(path)), text::count(*filled, "row"), text::mark(*out_of));
    let mut lines =
        vec![format!("{path}: in {rows}, `{column}` is {what} out of {out_of}, {scale}")];
    lines.extend((*replaced > 0).then(|| format!("  {replaced} of them had another grade before")));
    lines.extend(match comments {
        Ok(0) => None,
        Ok(count) => Some(format!("  {count} got the roster's `feedback` as a comment")),
        Err(count) => Some(format!(
            "  {} not in it, as the sheet has no `Feedback comments` column",
            text::count(*count, "comment")
        )),
    });
    lines.extend(left.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let names = Vec::from_iter(group.iter().map(|(_, name)| name.as_str())).join(", ");
        format!("  {} left alone ({}): {}", group.len(), group[0].0, text::shorten(&names, 300))
    }));
    lines
}
