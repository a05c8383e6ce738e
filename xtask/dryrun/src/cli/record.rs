//! `dryrun record`.

use super::{Context, Verdict, args};
use crate::build::Builder;
use crate::golden::Kind;
use crate::record::{Change, Recorder};
use crate::text;

/// Further changed goldens are only named; git shows the rest.
const MOST_DIFFS: usize = 3;

pub fn record(context: &Context<'_>, args: &args::Record) -> Verdict {
    let output = context.output;
    if !args.check {
        context.root.check_writable()?;
    }
    let suite = context.load(&args.suite)?;
    let tests = suite.select(&args.tests)?;
    let reference = context.reference(&suite, args.reference.as_deref())?;
    output.line(format!(
        "{} suite {} from {}",
        if args.check { "Checking" } else { "Recording" },
        text::visible(&suite.name),
        reference.label
    ))?;
    let (executor, goldens) = (context.executor(&[&suite], &[])?, context.goldens(&suite));
    let builder = Builder::new(&suite, &reference, &executor)?;
    let recorder = Recorder {
        root: &context.root,
        reference: &builder,
        goldens: &goldens,
        jobs: context.jobs,
    };
    let mut surveyed = recorder.survey(&tests)?;
    if !args.check {
        recorder.record(&mut surveyed)?;
    }
    let [new_word, changed_word] =
        if args.check { ["missing or damaged", "different"] } else { ["new", "changed"] };
    let (mut new, mut changed, mut refused) = (0, 0, 0);
    for one in &surveyed {
        let file =
            text::visible(context.root.relative(&goldens.path(one.test.id, Kind::Transcript)));
        let (counter, words, detail) = match &one.change {
            Change::Unchanged => continue,
            Change::New => (&mut new, format!("{new_word}: {file}"), Vec::new()),
            Change::Changed { diff } => {
                let shown = if changed < MOST_DIFFS { output.look.diff(diff) } else { Vec::new() };
                (&mut changed, format!("{changed_word}: {file}"), shown)
            }
            Change::Refused { why, stderr } => {
                (&mut refused, format!("refused: {why}"), stderr.clone())
            }
        };
        *counter += 1;
        output.line(format!("{} - {words}", one.test.title()))?;
        output.lines(detail.iter().map(|line| format!("  {line}")))?;
    }
    let unchanged = surveyed.len() - new - changed - refused;
    output.line(format!(
        "{new} {new_word}, {changed} {changed_word}, {unchanged} unchanged, {refused} refused"
    ))?;
    Ok(refused == 0 && (!args.check || new + changed == 0))
}
