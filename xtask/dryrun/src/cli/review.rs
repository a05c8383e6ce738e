//! `dryrun review`.

use super::output::Output;
use super::{Context, Verdict, args};
use crate::error::{AtPath, Result};
use crate::review::{self, Group};
use crate::{files, text};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Accept,
    Reject,
    Skip,
}

pub fn review(context: &Context<'_>, args: &args::Review) -> Verdict {
    context.root.check_writable()?;
    let output = context.output;
    let (suites, words) = context.select(&args.selection)?;
    let preset = [(args.accept, Answer::Accept), (args.reject, Answer::Reject)]
        .into_iter()
        .find_map(|(given, answer)| given.then_some(answer));
    let ([mut accepted, mut rejected, mut skipped], mut all_allowed) = ([0; 3], true);
    for suite in &suites {
        let goldens = context.goldens(suite);
        let tests =
            if words.is_empty() { suite.tests.iter().collect() } else { suite.select(&words)? };
        for group in review::groups(suite, &tests, &goldens) {
            show(&suite.name, &group, output)?;
            let choices: &[_] =
                &[("accept", Answer::Accept), ("reject", Answer::Reject), ("skip", Answer::Skip)]
                    [usize::from(group.obstacle.is_some())..];
            let answer = preset.map_or_else(|| ask(choices, output), |answer| Ok(Some(answer)))?;
            let counter = match answer {
                Some(Answer::Accept) if group.obstacle.is_none() => {
                    group.accept(&goldens).map(|()| &mut accepted)?
                }
                Some(Answer::Reject) => group.reject(&goldens).map(|()| &mut rejected)?,
                _ => &mut skipped,
            };
            *counter += group.tests.len();
            all_allowed &= answer != Some(Answer::Accept) || group.obstacle.is_none();
        }
        if words.is_empty() {
            offer_to_remove(context, &review::orphans(suite, &goldens), preset.is_none())?;
        }
    }
    output.line(format!("{accepted} accepted, {rejected} rejected, {skipped} skipped"))?;
    Ok(all_allowed)
}

fn show(suite: &str, group: &Group<'_>, output: &Output) -> Result<()> {
    output.line(format!("=== {}: {}", text::visible(suite), group.tests[0].title()))?;
    match group.obstacle {
        Some(obstacle) => output.line(format!("This cannot be accepted: {obstacle}."))?,
        None if group.diff.is_empty() => {
            output.line("The output is the same; only the test's input has changed.")?
        }
        None => output.lines(output.look.diff(&group.diff))?,
    }
    let others: Vec<u32> = group.tests[1..].iter().map(|test| test.id).collect();
    output.lines((!others.is_empty()).then(|| {
        format!(
            "The same goes for {}: {}",
            text::count(others.len(), "other test"),
            text::ranges(&others)
        )
    }))
}

/// Never without asking: a test file that is only misplaced would cost all its goldens.
fn offer_to_remove(context: &Context<'_>, orphans: &[PathBuf], may_ask: bool) -> Result<()> {
    let output = context.output;
    if orphans.is_empty() {
        return Ok(());
    }
    output.line("=== Goldens whose test is gone")?;
    output.lines(orphans.iter().map(|path| text::visible(context.root.relative(path))))?;
    output.line(if may_ask {
        "Remove them?"
    } else {
        "They are kept; review without --accept or --reject to remove them."
    })?;
    if may_ask && ask(&[("yes", true), ("no", false)], output)? == Some(true) {
        orphans.iter().try_for_each(|path| files::remove_if_present(path))?;
    }
    Ok(())
}

/// Takes any start of a choice. `None` is the end of input, which changes nothing.
fn ask<T: Copy>(choices: &[(&str, T)], output: &Output) -> Result<Option<T>> {
    let question = choices
        .iter()
        .map(|(word, _)| format!("[{}]{}", &word[..1], &word[1..]))
        .collect::<Vec<_>>()
        .join(", ")
        + "?";
    loop {
        output.line(&question)?;
        let mut line = String::new();
        if std::io::stdin().read_line(&mut line).at("standard input".as_ref())? == 0 {
            return Ok(None);
        }
        let typed = line.trim().to_lowercase();
        if let Some((_, value)) =
            choices.iter().find(|(word, _)| !typed.is_empty() && word.starts_with(&typed))
        {
            return Ok(Some(*value));
        }
    }
}
