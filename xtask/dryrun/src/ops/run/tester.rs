//! One test, from its verdict to the outcome that reports show.

use crate::digest::Digest;
use crate::engine::{AnswerKey, Checked, Session};
use crate::error::Result;
use crate::golden::{self, Kind};
use crate::model::{BuildFault, Case, Denial, Fault, Identity, Verdict};
use crate::ops::review;
use crate::project::Commands;
use crate::results::{Failure, Outcome, Runs};
use crate::suite::{Root, Test};
use crate::{explain, text};
use bstr::ByteSlice;
use std::collections::HashSet;
use std::num::NonZeroU16;

const MOST_HINT_LINES: usize = 40;
const MOST_DIFF_LINES: usize = 300;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub jobs: usize,
    pub fail_fast: bool,
    /// How many times to run each test, if that was asked for.
    pub repeat: Option<NonZeroU16>,
    /// Explain every failure, at length.
    pub in_full: bool,
    /// Keep every failure's detail, with a diff of the whole transcript.
    pub for_reports: bool,
    /// Show what is for staff: hidden tests, and a checker's message to them.
    pub reveal: bool,
    /// The verdicts are kept, so a failure that might be the machine's is an error instead.
    pub needs_certainty: bool,
    /// The explanations go to a student, whose copy of the suite lacks what is for staff.
    pub is_feedback: bool,
    pub writes_pending: bool,
    /// Give up on a program that keeps hanging.
    pub stops_at_hangs: bool,
}

pub struct Tester<'a> {
    pub session: &'a Session,
    pub key: &'a AnswerKey<'a>,
    pub commands: &'a Commands,
    /// The tests that the baseline lists.
    pub known: &'a HashSet<u32>,
    pub options: Options,
}

pub fn outcome(root: &Root, test: &Identity, failure: Option<Failure>) -> Outcome {
    Outcome {
        id: test.id,
        name: text::visible(&test.name),
        label: test.label.as_deref().map(text::visible),
        file: text::visible(root.relative(&test.file)),
        line: test.line,
        topic: text::visible(&*test.topic),
        tags: test.tags.iter().map(text::visible).collect(),
        weight: test.weight,
        hidden: test.hidden,
        is_listed: false,
        is_skipped: false,
        seconds: 0.0,
        peak_memory: None,
        repeats: Vec::new(),
        runs: None,
        is_nearly_right: false,
        failure: failure.map(Box::new),
    }
}

impl Tester<'_> {
    pub fn check(&self, test: &Test) -> Result<Checked> {
        let mut kept = self.check_once(test)?;
        let has_run = kept.run.is_some() && !matches!(kept.verdict, Verdict::Skipped { .. });
        let Some(times) = self.options.repeat.filter(|_| has_run) else { return Ok(kept) };
        let total = times.get().into();
        let (mut passed, mut is_unsteady) = (usize::from(kept.verdict == Verdict::Passed), false);
        for _ in 1..total {
            let next = self.check_once(test)?;
            passed += usize::from(next.verdict == Verdict::Passed);
            is_unsteady |= next.actual() != kept.actual();
            if kept.verdict == Verdict::Passed {
                kept = next;
            }
        }
        Ok(Checked { runs: Some(Runs { passed, total }), is_unsteady, ..kept })
    }

    fn check_once(&self, test: &Test) -> Result<Checked> {
        let checked = self.key.check(self.session, test)?;
        // A baseline can do without a test that was skipped. A student's mark cannot.
        let is_dispensable =
            !self.options.is_feedback && matches!(checked.verdict, Verdict::Skipped { .. });
        let needs_certainty = self.options.needs_certainty && !is_dispensable;
        if needs_certainty { checked.beyond_doubt() } else { Ok(checked) }
    }

    /// Also leaves a snapshot for review, where one is due.
    pub fn outcome(&self, test: &Test, checked: &Checked) -> Result<Outcome> {
        let mut failure = self.failure(test, checked)?;
        let has_run = checked.run.is_some() && checked.verdict.fault().is_some();
        if let Some((failure, hint)) = failure.as_mut().zip(test.identity.hint.as_ref())
            && has_run
        {
            // Failures with different hints are not shown as one.
            failure.cause = Digest::default().add(&failure.cause).add(&**hint).finish();
            failure.hint =
                Some(text::visible_lines(hint.trim().as_bytes(), MOST_HINT_LINES).join("\n"));
        }
        if self.options.writes_pending {
            let saved = review::update_pending(self.key, test, checked);
            match (&mut failure, saved) {
                (Some(failure), Ok(true)) => {
                    failure.is_pending = true;
                    failure.mend =
                        Some(self.commands.subcommand("review", &self.key.suite.name, ""))
                }
                // A verdict does not depend on the golden folder being writable.
                (Some(failure), Err(error)) => {
                    let message = format!("the new snapshot was not saved: {error}");
                    failure.detail.messages.push(text::visible(message));
                }
                _ => {}
            }
        }
        Ok(Outcome {
            is_listed: self.known.contains(&test.identity.id),
            is_skipped: matches!(checked.verdict, Verdict::Skipped { .. }),
            seconds: checked.run.as_ref().map_or(0.0, |run| run.seconds),
            peak_memory: checked.run.as_ref().map(|run| run.peak_memory),
            repeats: checked.run.as_ref().map(|run| run.repeats.clone()).unwrap_or_default(),
            runs: checked.runs,
            is_nearly_right: self.key.suite.scheme.white_space > 0.0
                && checked.is_wrong_only_in_white_space(),
            ..outcome(self.key.root, &test.identity, failure)
        })
    }

    pub fn is_withheld(&self, test: &Test) -> bool {
        test.identity.hidden && !self.options.reveal
    }

    fn failure(&self, test: &Test, checked: &Checked) -> Result<Option<Failure>> {
        let (invocation, in_full) = (&checked.case.invocation, self.options.in_full);
        let mut failure = match &checked.verdict {
            Verdict::Passed | Verdict::Skipped { .. } => return Ok(None),
            Verdict::Unjudged(problem) => match checked.actual() {
                Some(actual) if !test.is_script() && !self.is_withheld(test) => {
                    explain::snapshot_failure(problem, invocation, actual, in_full)
                }
                _ => Failure { mend: self.how_to_record(test), ..explain::golden_failure(problem) },
            },
            Verdict::Failed(fault) => {
                let mut failure = checked.explain(fault, in_full);
                if self.is_withheld(test) && !self.is_public_build(fault, &checked.case) {
                    return Ok(Some(explain::withhold(fault, &failure)));
                }
                self.add_circumstances(&mut failure, test, &checked.case, fault);
                failure
            }
        };
        let word = format!(" {}", text::quote(&test.identity.word()));
        failure.repeat = Some(self.commands.run(&self.key.suite.name, &word));
        if !self.options.is_feedback && !self.is_withheld(test) {
            failure.detail.trace.extend(self.advice_for_the_author(test, checked));
        }
        if self.options.for_reports && !self.is_withheld(test) {
            failure.detail.diff = self.diff(test, checked)?;
        }
        Ok(Some(failure))
    }

    fn add_circumstances(&self, failure: &mut Failure, test: &Test, case: &Case, fault: &Fault) {
        let (define, usual) = (&case.invocation.define, &self.key.suite.recipe.usual_define);
        failure.changes_define = define != usual;
        if self.session.program().is_c() && !matches!(fault, Fault::NotBuilt(_)) {
            let changed = define.iter().filter(|&(name, value)| usual.get(name) != Some(value));
            let built = changed.map(|(name, value)| format!("(built with #define {name} {value})"));
            failure.detail.input.splice(..0, built.map(text::visible));
        }
        let Identity { is_from_corpus, file, line, .. } = &test.identity;
        let record = test.record().map_or(String::new(), |path| format!(", the record {path}"));
        if *is_from_corpus && (*line > 1 || !record.is_empty()) {
            let place = format!("This test is at {}:{line}{record}", self.key.root.relative(file));
            failure.detail.source.push(text::visible(place));
        }
        if !self.options.is_feedback {
            failure.detail.source.extend(explain::for_staff(fault, self.options.reveal));
            if let Some(location) = &mut failure.location {
                location.path = self.path_of(&location.file);
            }
        }
    }

    /// What only the suite's author can put right.
    fn advice_for_the_author(&self, test: &Test, checked: &Checked) -> Option<String> {
        let (seen, exception) = (&checked.run.as_ref()?.seen, checked.diagnosis.exception.as_ref());
        let lacks_its_project = matches!(seen.denial, Some(Denial::Read(_)))
            || exception.is_some_and(|one| one.is_of_a_missing_module());
        if self.key.suite.is_handed_out || self.key.root.is_builtin {
            None
        } else if let Some(file) = &seen.closed {
            Some(text::visible(format!(
                "It was kept from {file}, which lies among the suite's own files; give the test a copy in `files`"
            )))
        } else if lacks_its_project && !self.session.program().is_in_project() {
            Some("To run the program where it lies, with its packages, give the suite a [project] with `run`, and leave out --program".into())
        } else if let Some(why) = checked.unsettled().filter(|_| self.key.takes_snapshots(test)) {
            Some(format!("This cannot become the snapshot: {}", explain::unsettled_words(&why)))
        } else {
            checked.is_unsteady.then(|| "The runs did not all print the same".into())
        }
    }

    /// From the working directory.
    fn path_of(&self, source: &str) -> Option<String> {
        let real = self.session.program().sources()?.origins.get(source)?.canonicalize().ok()?;
        Some(text::visible(real.strip_prefix(std::env::current_dir().ok()?).ok()?.to_str()?))
    }

    /// Of the whole transcript, where one would mark nothing that the rules forgive.
    fn diff(&self, test: &Test, checked: &Checked) -> Result<Vec<String>> {
        if let Some((old, new)) = review::mended(checked) {
            return Ok(explain::unified(&old.to_str_lossy(), &new.to_str_lossy(), MOST_DIFF_LINES));
        }
        let Some(actual) = review::completed(checked) else { return Ok(Vec::new()) };
        let old = match &checked.expected {
            _ if test.is_screen || test.is_script() => return Ok(Vec::new()),
            // A reviewer of a snapshot sees all that would change, forgiven or not.
            Ok(_) if !checked.case.rules.is_by_bytes() && !self.key.takes_snapshots(test) => {
                return Ok(Vec::new());
            }
            Ok(expected) => golden::body(&expected.beside(actual)),
            // A snapshot of other input is still what a reviewer wants to compare with.
            Err(_) => self.key.goldens.body(&test.identity.key(), Kind::Snapshot)?,
        };
        Ok(explain::unified(&old, &golden::body(actual), MOST_DIFF_LINES))
    }

    fn how_to_record(&self, test: &Test) -> Option<String> {
        if !test.has_golden() || self.key.takes_snapshots(test) {
            return None;
        }
        let suite = self.key.suite;
        let reference = if suite.recipe.reference.is_some() { "" } else { " --reference PATH" };
        let rest = format!(" {}{reference}", text::quote(&test.identity.word()));
        Some(self.commands.subcommand("record", &suite.name, &rest))
    }

    /// A compiler quotes the `define` that it was given, and that may be all that a test hides.
    fn is_public_build(&self, fault: &Fault, case: &Case) -> bool {
        let (suite, define) = (self.key.suite, &case.invocation.define);
        let Fault::NotBuilt(fault) = fault else { return false };
        let is_shown_with = |test: &Test| !test.identity.hidden && suite.define_of(test) == *define;
        matches!(**fault, BuildFault::NotAProgram { .. })
            || !self.session.program().is_c()
            || *define == suite.recipe.usual_define
            || suite.tests.iter().any(is_shown_with)
    }
}
