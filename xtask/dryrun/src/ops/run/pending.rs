//! What a failed test leaves for `dryrun review`.

use crate::engine::{AnswerKey, Checked};
use crate::error::Result;
use crate::golden::{self, Kind, UNSETTLED};
use crate::model::{CaseKind, Ending, Fault, Transcript, Verdict};
use crate::suite::Test;
use crate::{exec, explain};

/// Writes the test's pending snapshot, or removes one that is no longer due. Says whether there is
/// now one to accept.
pub fn update(key: &AnswerKey<'_>, test: &Test, checked: &Checked) -> Result<bool> {
    if !test.has_golden() && !test.is_script() {
        return Ok(false);
    }
    // What waits for review of a shell transcript is the whole file, mended.
    let as_output = |(_, stdout)| Transcript { stdout, ..Transcript::empty(Ending::Exit(0)) };
    let mended = mended(checked).map(as_output);
    let is_due = !matches!(
        checked.verdict,
        Verdict::Passed | Verdict::Failed(Fault::NeverShown(_) | Fault::Uncalled(_))
    ) && key.takes_snapshots(test);
    let actual = if is_due { completed(checked) } else { mended.as_ref() };
    // What a program printed by chance, or for want of something, must not become what is right.
    let Some(actual) = actual.filter(|_| !checked.is_unsteady && !checked.was_hindered()) else {
        let _ = key.goldens.remove(&test.identity.key(), Kind::Pending);
        return Ok(false);
    };
    let invocation = &checked.case.invocation;
    if actual.complains() {
        exec::shortfall(&invocation.limits).map_or(Ok(()), Err)?;
    }
    let unsettled = checked.unsettled().map(|why| explain::unsettled_words(&why));
    let contents = match &unsettled {
        Some(question) => format!("{UNSETTLED}{question}\n"),
        None => golden::encode(actual, &invocation.hash()),
    };
    key.goldens.write_snapshot(
        (&test.identity, Kind::Pending),
        &key.root.relative(&test.identity.file),
        &explain::describe_input(invocation, 12, 300),
        &contents,
    )?;
    Ok(unsettled.is_none())
}

/// A shell transcript that failed: as it is, and as it would pass.
pub fn mended(checked: &Checked) -> Option<(&[u8], Vec<u8>)> {
    let (CaseKind::Shell(script), Verdict::Failed(Fault::Command { .. })) =
        (&checked.case.invocation.kind, &checked.verdict)
    else {
        return None;
    };
    Some((&script.source, explain::mended(script, checked.actual()?, checked.case.rules.ignore)?))
}

/// The transcript, if the program ran to an end of its own.
pub fn completed(checked: &Checked) -> Option<&Transcript> {
    checked.actual().filter(|actual| !actual.ending.is_abnormal())
}
