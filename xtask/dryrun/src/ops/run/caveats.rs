//! What may lie behind a run's results, beside the mistakes that they show.

use super::tester::Tester;
use crate::engine::Checked;
use crate::error::{MachineError, Result};
use crate::model::{BuildFault, CaseKind, Fault, Sanitize};
use crate::results::Outcome;
use crate::suite::Test;
use crate::{explain, text};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Caveats {
    /// Where Markdown files have commands that were not run.
    passed_over: Vec<String>,
    doubt: Option<MachineError>,
    has_failed: bool,
    /// What the program did not find in its working folder, in the tests that it failed.
    looked_for: BTreeSet<String>,
    /// The same in hidden tests, where a name could give the test's input away.
    looked_for_in_hidden: BTreeSet<String>,
}

impl Caveats {
    pub fn add(&mut self, outcome: &Outcome, checked: &Checked, is_withheld: bool) {
        if self.doubt.is_none() {
            self.doubt = checked.doubt.clone();
        }
        if let (Some(run), Some(_)) = (&checked.run, checked.verdict.fault()) {
            let names =
                if is_withheld { &mut self.looked_for_in_hidden } else { &mut self.looked_for };
            names.extend(run.seen.absent_files.iter().cloned());
            self.has_failed = true;
        }
        if !is_withheld && let CaseKind::Script(script) = &checked.case.invocation.kind {
            self.passed_over.extend(script.passed_over().map(|command| {
                format!("{}:{} ({})", outcome.file, command.line, text::visible(&command.text[0]))
            }));
        }
    }

    /// A note if the program may have failed for want of its own data. Unless the suite states `data`,
    /// that is a question for the suite's author.
    pub fn undeclared_data(&self, tester: &Tester<'_>) -> Result<Option<String>> {
        let undeclared = |names| tester.key.undeclared_data(tester.session.program(), names);
        if !self.has_failed {
            return Ok(None);
        }
        let names = undeclared(&self.looked_for)?;
        if tester.key.suite.recipe.data.is_some() {
            let names = text::visible(text::shorten(&names.join(", "), 200));
            let note = format!(
                "the program looked for {names}, which the suite's `data` does not let it bring"
            );
            return Ok((!names.is_empty()).then_some(note));
        }
        let is_open = !names.is_empty() || !undeclared(&self.looked_for_in_hidden)?.is_empty();
        Ok(is_open.then(|| explain::undeclared_data_words("the program", &names)))
    }

    /// `faults` has an entry for each of the `tests`.
    pub fn notes(
        self,
        tester: &Tester<'_>,
        tests: &[&Test],
        faults: &[Option<Fault>],
    ) -> Vec<String> {
        let (suite, program, mut notes) = (tester.key.suite, tester.session.program(), Vec::new());
        if !self.passed_over.is_empty() {
            notes.push(format!(
                "these are marked skipped, empty or out of place, and were not run: {}",
                text::shorten(&self.passed_over.join(", "), 300)
            ));
        }
        let is_told = faults.iter().flatten().any(|fault| {
            matches!(fault, Fault::NotBuilt(fault) if matches!(**fault, BuildFault::NoDefine { .. }))
        });
        // For an executable it is worth saying only if the tests that change a `define` are what fail.
        let changes_define =
            |(test, _): &(&&Test, _)| suite.define_of(test) != suite.recipe.usual_define;
        let mut changing = tests.iter().zip(faults).filter(changes_define).peekable();
        let all_of_those_fail = changing.peek().is_some() && changing.all(|(_, one)| one.is_some());
        if !is_told && (program.is_c() || all_of_those_fail) {
            notes.extend(tester.session.define_caveat());
        }
        if suite.recipe.sanitize != Sanitize::Off && !program.is_built() {
            notes.push(format!(
                "{} is already built, so no sanitizer watches it; --program also takes the source",
                program.label
            ));
        }
        notes.extend(tester.session.builder().unfilled_for().map(|function| {
            text::visible(format!(
                "variables that are never set are left to chance in this build, since `{function}` has over 16 KiB of local variables, which would take too long to fill"
            ))
        }));
        notes.extend(self.doubt.map(|doubt| format!("the machine may be to blame: {doubt}")));
        notes
    }
}
