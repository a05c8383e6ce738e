//! `dryrun review`.

use super::args;
use super::output::{Output, Status};
use crate::error::{AtPath, Result};
use crate::ops::orphans::Orphans;
use crate::ops::review::{self, Group};
use crate::project::{Project, Selected};
use crate::suite::Suite;
use crate::{results, text};

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Accept,
    Reject,
    Skip,
}

const CHOICES: [(&str, Answer); 3] =
    [("accept", Answer::Accept), ("reject", Answer::Reject), ("skip", Answer::Skip)];

pub fn review(project: &Project<'_>, args: &args::Review, output: &Output) -> Result<Status> {
    let _turn = project.lock_for_writing()?;
    let Selected { suites, words, .. } = project.select(&args.selection)?;
    let preset = args.accept.then_some(Answer::Accept).or(args.reject.then_some(Answer::Reject));
    let (mut accepted, mut rejected, mut skipped, mut all_allowed) = (0, 0, 0, true);
    for suite in &suites {
        if words.is_empty() && preset != Some(Answer::Reject) {
            accepted += offer_to_rename(project, suite, preset.is_none(), output)?;
        }
        let goldens = project.answer_key(suite)?.goldens;
        for group in review::groups(suite, &words, &goldens)? {
            show(&suite.name, &group, output)?;
            let choices = if group.obstacle.is_some() { &CHOICES[1..] } else { &CHOICES };
            let answer = if preset.is_some() { preset } else { ask(choices, output)? };
            match answer {
                Some(Answer::Accept) if group.obstacle.is_none() => {
                    let refusals = group.accept(&goldens)?;
                    refusals.iter().for_each(|refusal| output.complain("dryrun", refusal));
                    accepted += group.tests.len() - refusals.len();
                    skipped += refusals.len();
                    all_allowed &= refusals.is_empty();
                }
                Some(Answer::Reject) => {
                    group.reject(&goldens)?;
                    rejected += group.tests.len();
                }
                _ => {
                    skipped += group.tests.len();
                    all_allowed &= answer != Some(Answer::Accept);
                }
            }
        }
        if words.is_empty() {
            accepted += offer_to_remove(&Orphans::of(suite, &goldens), preset.is_none(), output)?;
        }
    }
    output.line(format!("{accepted} accepted, {rejected} rejected, {skipped} skipped"))?;
    Ok(Status::of(all_allowed))
}

fn show(suite: &str, group: &Group<'_>, output: &Output) -> Result<()> {
    let title = results::title(&group.tests[0].identity);
    output.line(format!("=== {}: {title}", text::visible(suite)))?;
    output.lines(group.input.clone())?;
    output.lines(group.is_new.then(|| "This test is new, and has no snapshot yet.".into()))?;
    match &group.obstacle {
        Some(obstacle) => output.line(format!("This cannot be accepted: {obstacle}."))?,
        None if group.diff.is_empty() => {
            output.line("The output is the same; only the test's input has changed.")?
        }
        None => output.lines(output.console.diff(&group.diff))?,
    }
    let others: Vec<u32> = group.tests[1..].iter().map(|test| test.identity.id).collect();
    let (count, ids) = (text::count(others.len(), "other test"), text::ranges(&others));
    output.lines((!others.is_empty()).then(|| format!("The same goes for {count}: {ids}")))
}

/// Nothing is lost by it, so `--accept` does it unasked. Gives how many were renamed.
fn offer_to_rename(
    project: &Project<'_>,
    suite: &Suite,
    may_ask: bool,
    output: &Output,
) -> Result<usize> {
    let (goldens, mut renamed) = (&project.answer_key(suite)?.goldens, 0);
    for renaming in Orphans::of(suite, goldens).renamings()? {
        let [old, new] = renaming.labels(goldens);
        let (name, title) = (text::visible(&suite.name), results::title(&renaming.test.identity));
        output.line(format!("=== {name}: {title} has the input of {old}, whose test is gone"))?;
        if !may_ask {
            output.line(format!("It is renamed to {new}"))?;
        }
        if !may_ask || agrees(&format!("Rename that to {new}?"), output)? {
            renaming.carry_out(goldens)?;
            renamed += 1;
        }
    }
    Ok(renamed)
}

/// Never without asking: a test file that is only misplaced would cost all its goldens. Gives how
/// many were removed.
fn offer_to_remove(orphans: &Orphans<'_>, may_ask: bool, output: &Output) -> Result<usize> {
    let files = orphans.labels();
    if files.is_empty() {
        return Ok(0);
    }
    output.line("=== Goldens whose test is gone")?;
    output.lines(files.iter().map(text::visible))?;
    if !may_ask {
        output.line("They are kept; review without --accept or --reject to remove them.")?;
    } else if agrees("Remove them?", output)? {
        orphans.remove()?;
        return Ok(files.len());
    }
    Ok(0)
}

fn agrees(question: &str, output: &Output) -> Result<bool> {
    output.line(question)?;
    Ok(ask(&[("yes", true), ("no", false)], output)? == Some(true))
}

/// Takes any start of a choice. `None` is the end of input, which changes nothing.
fn ask<T: Copy>(choices: &[(&str, T)], output: &Output) -> Result<Option<T>> {
    let words = choices.iter().map(|(word, _)| format!("[{}]{}", &word[..1], &word[1..]));
    let question = Vec::from_iter(words).join(", ") + "?";
    loop {
        output.line(&question)?;
        let mut line = String::new();
        if std::io::stdin().read_line(&mut line).at("standard input".as_ref())? == 0 {
            return Ok(None);
        }
        let typed = line.trim().to_lowercase();
        let chosen = choices.iter().find(|(word, _)| !typed.is_empty() && word.starts_with(&typed));
        if let Some((_, value)) = chosen {
            return Ok(Some(*value));
        }
    }
}
