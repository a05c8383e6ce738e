//! `dryrun mark`.

use super::{Context, Verdict, args, report};
use crate::error::{AtPath, Error};
use crate::exec::Gap;
use crate::files::Digest;
use crate::mark::{self, Marker, Roster};
use crate::report::gradebook;
use crate::results::Class;
use crate::suite::Shard;
use crate::{files, parallel, text};
use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

pub fn mark(context: &Context<'_>, args: &args::Mark) -> Verdict {
    let (output, shard) = (context.output, args.shard.unwrap_or(Shard::WHOLE));
    let suite = context.load(&args.suite)?;
    let stem = args.csv.file_stem().unwrap_or_default().to_string_lossy();
    let feedback = args
        .feedback
        .clone()
        .unwrap_or_else(|| args.csv.with_file_name(format!("{stem}-feedback")));
    let progress = args.csv.with_file_name(format!(".{stem}-progress"));
    let optional = [&args.roster, &args.html, &args.json].into_iter().flatten().cloned();
    let ours: Vec<PathBuf> = [args.csv.clone(), feedback.clone(), progress.clone()]
        .into_iter()
        .chain(optional)
        .collect();
    if args.roster.as_ref().is_some_and(|roster| {
        roster
            .canonicalize()
            .is_ok_and(|roster| args.csv.canonicalize().is_ok_and(|csv| csv == roster))
    }) {
        return Err(Error::Usage(
            "--csv would overwrite the roster; give the gradebook another name".into(),
        ));
    }
    let (submissions, mut warnings) = mark::discover(&args.folder, &ours)?;
    let roster = args
        .roster
        .as_ref()
        .map(|path| Roster::read(path, &suite.scheme, &submissions))
        .transpose()?;
    warnings.extend(roster.iter().flat_map(|roster| roster.warnings.clone()));

    // They must exist before the sandbox is made, to be hidden from it.
    [&feedback, &progress]
        .into_iter()
        .try_for_each(|folder| std::fs::create_dir_all(folder).at(folder))?;
    let executor =
        context.executor(&[&suite], &[&ours[..], std::slice::from_ref(&args.folder)].concat())?;
    if executor
        .gaps()
        .is_some_and(|gaps| gaps.contains(&Gap::Files) || gaps.contains(&Gap::Network))
    {
        return Err(Error::Usage("submissions cannot be sandboxed here; mark on Linux 5.13 or later, or accept the risk with --no-sandbox".into()));
    }
    let marker = Marker::new(&context.root, &suite, &executor, &context.commands, progress)?;
    let share: Vec<_> = submissions
        .iter()
        .enumerate()
        .filter(|(position, _)| shard.holds(*position))
        .map(|(_, one)| one)
        .collect();
    output.line(format!(
        "Marking {} with suite {}",
        text::count(share.len(), "submission"),
        text::visible(&suite.name)
    ))?;
    let work = |index: usize| {
        let mut marked = marker.mark(share[index])?;
        if let Some(roster) = &roster {
            roster.complete(&mut marked.row, &suite.scheme);
        }
        gradebook::write_feedback(&feedback, &marked.row, &marked.result)?;
        Ok((marked.row, marked.was_reused))
    };
    let (mut rows, mut reused) = (Vec::new(), 0);
    parallel::in_order(share.len(), context.jobs, work, |(row, was_reused)| {
        let (done, total, mark) = (rows.len() + 1, share.len(), text::mark(row.automarks));
        output.line(format!(
            "[{done}/{total}] {}: {mark}, {}{}",
            row.submission,
            row.note,
            if was_reused { " (unchanged)" } else { "" }
        ))?;
        output.progress(done, total, || format!("{done} of {total} submissions"));
        reused += usize::from(was_reused);
        rows.push(row);
        Ok(Continue(()))
    })?;
    output.end_progress();

    let mut plan = Digest::default();
    plan.add(&marker.suite_digest).add([u8::from(roster.is_some())]);
    let plan =
        submissions.iter().map(|submission| &submission.name).fold(&mut plan, Digest::add).finish();
    let class = Class {
        suite: text::visible(&suite.name),
        shard,
        plan,
        scheme: suite.scheme.clone(),
        has_roster: roster.is_some(),
        warnings,
        rows,
    };
    report::write_class(
        &class,
        &|row| marker.result_of(row),
        [Some(&args.csv), args.html.as_deref(), args.json.as_deref()],
        output,
    )?;
    let (csv, feedback) = (files::shown(&args.csv), files::shown(&feedback));
    output.line(text::visible(format!(
        "{} marked, {reused} unchanged since last time. Marks: {csv}. Feedback: {feedback}",
        share.len() - reused
    )))?;
    Ok(true)
}
