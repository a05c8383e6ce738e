//! Marks one submission, or finds that it has been marked already.

use super::cache::{Cache, Marked};
use super::download::Download;
use super::submissions::Submission;
use crate::digest::Digest;
use crate::engine::{AnswerKey, Engine};
use crate::error::{Error, Result};
use crate::model::{BuildFault, Fault, Language, Remark, Verdict};
use crate::ops::run::{self, Options, Tested, Tester, empty_result};
use crate::parallel::Memo;
use crate::project::{Commands, Project};
use crate::results::{Blank, FailureKind, SuiteResult};
use crate::submission::{Audience, Opened, Program};
use crate::suite::Suite;
use crate::{exec, explain};
use std::time::{SystemTime, UNIX_EPOCH};

pub struct SubmissionResult {
    pub result: SuiteResult,
    pub note: String,
    pub blank: Option<Blank>,
    pub was_reused: bool,
}

pub struct Marker<'a> {
    cache: &'a Cache,
    key: AnswerKey<'a>,
    /// Changes with the suite or any of its goldens.
    pub suite_digest: String,
    /// In nanoseconds since 1970.
    began: i64,
    engine_identity: Memo<(), String>,
}

impl<'a> Marker<'a> {
    /// Refuses a suite with an unusable golden, which would cost every student a test.
    pub fn new(project: &'a Project<'_>, suite: &'a Suite, cache: &'a Cache) -> Result<Self> {
        let key = project.answer_key(suite)?;
        let mut digest = suite.fingerprint(&project.root)?;
        for test in suite.select(&[])? {
            let expected = key.case(test)?.1.map_err(|problem| {
                let command = if key.goldens.is_reviewable(&test.identity.key()) {
                    "review"
                } else {
                    "record"
                };
                Error::suite(format!(
                    "{}; nothing is marked until it is mended: {}",
                    explain::golden_summary(&problem),
                    project.commands.subcommand(command, &suite.name, "")
                ))
            })?;
            digest.add_fields(&expected);
        }
        let began =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
        Ok(Self {
            cache,
            key,
            suite_digest: digest.finish(),
            began,
            engine_identity: Memo::default(),
        })
    }

    /// An error is never the student's, and is not kept.
    pub fn mark(
        &self,
        download: &Download,
        submission: &Submission,
        engine: &Engine,
    ) -> Result<SubmissionResult> {
        let folder = exec::new_folder()?;
        let opened = submission.open(download, engine.opener(), folder.path())?;
        let fingerprint = self.fingerprint(&opened, engine)?;
        let kept = self.kept(&submission.name, &fingerprint, &opened, engine)?;
        let (was_reused, mut blank) = (kept.is_some(), None);
        let Marked { note, result, .. } = match kept {
            Some(kept) => kept,
            None => {
                let Tested { mut result, faults, undeclared_data } = match &opened {
                    Ok(program) => self.test(program, engine)?,
                    Err(fault) => self.untested(fault.clone()),
                };
                let mut note = explain::note(&result, &faults);
                if let Err(BuildFault::Missing { found, .. }) = &opened {
                    let taken = engine.opener().languages(Audience::Marker);
                    let mut languages = found.iter().filter_map(|name| Language::of(name));
                    if let Some(other) = languages.find(|one| !taken.contains(one)) {
                        note +=
                            &format!("; to mark {}, list it in [build] `languages`", other.name());
                    }
                }
                blank = faults
                    .iter()
                    .flatten()
                    .find_map(blank_for)
                    .or(undeclared_data.map(|_| Blank::UndeclaredData));
                if blank.is_some() && opened.is_err() {
                    result.tests.clear();
                }
                // A blank is tried again next time.
                let fingerprint = if blank.is_some() { String::new() } else { fingerprint };
                let marked = Marked { fingerprint, began: self.began, note, result: result.into() };
                self.cache.put(&submission.name, &marked)?;
                marked
            }
        };
        let attempts = match (submission.attempts.len(), submission.attempts.last()) {
            (count @ 2.., Some(last)) => {
                Some(format!("the latest of {count} attempts counts, that of {last}"))
            }
            _ => None,
        };
        let result = SuiteResult::from(result);
        let has_failed = result.failures().next().is_some();
        let is_unbuilt = result.failures().any(|(_, failure)| failure.kind == FailureKind::Build);
        // Such a remark would be noise beside a mark that it cannot have changed.
        let matters = |remark: &&Remark| match remark {
            Remark::Rival { .. } => has_failed,
            Remark::UnusedBuildFile { .. } => is_unbuilt,
            _ => true,
        };
        let remarks = || opened.iter().flat_map(|program| &program.remarks).filter(matters);
        let blank = blank.or_else(|| remarks().find_map(|remark| doubt_in(remark, has_failed)));
        let parts = [note].into_iter().chain(attempts).chain(remarks().map(explain::remark_words));
        Ok(SubmissionResult { result, note: Vec::from_iter(parts).join("; "), blank, was_reused })
    }

    /// The last result, if marking afresh could give no other.
    fn kept(
        &self,
        name: &str,
        fingerprint: &str,
        opened: &Opened,
        engine: &Engine,
    ) -> Result<Option<Marked>> {
        let Some(kept) = self.cache.get(name).ok().filter(|kept| kept.fingerprint == fingerprint)
        else {
            return Ok(None);
        };
        let is_stale = match opened {
            Ok(program) => engine.may_have_changed(program, kept.began)?,
            Err(_) => false,
        };
        Ok((!is_stale).then_some(kept))
    }

    fn fingerprint(&self, opened: &Opened, engine: &Engine) -> Result<String> {
        let mut digest = Digest::default();
        digest.add(&self.suite_digest).add(self.engine_identity.get((), || engine.identity())?);
        match opened {
            Ok(program) => digest.add(program.digest()?).add(engine.toolchain.identity(program)?),
            Err(fault) => digest.add_fields(fault),
        };
        Ok(digest.finish())
    }

    fn test(&self, program: &Program, engine: &Engine) -> Result<Tested> {
        let tester = Tester {
            session: &engine.session(program.clone()),
            key: &self.key,
            commands: &Commands::for_students(),
            known: &Default::default(),
            options: Options {
                jobs: 1,
                needs_certainty: true,
                is_feedback: true,
                ..Options::default()
            },
        };
        let tests = Vec::from_iter(&self.key.suite.tests);
        let tested = run::run_tests(&tester, &tests, |_, checked| match &checked.verdict {
            Verdict::Unjudged(problem) => Err(Error::suite(explain::golden_summary(problem))),
            _ => Ok(()),
        })?;
        if tested.result.tests.len() < self.key.suite.tests.len() {
            return Err(Error::machine("the marking was interrupted"));
        }
        Ok(tested)
    }

    fn untested(&self, fault: BuildFault) -> Tested {
        let failure = explain::build_failure(&fault, false);
        let tests = self
            .key
            .suite
            .tests
            .iter()
            .map(|test| run::outcome(self.key.root, &test.identity, Some(failure.clone())));
        Tested {
            result: SuiteResult { tests: tests.collect(), ..empty_result(self.key.suite) },
            faults: vec![Some(Fault::from(fault)); self.key.suite.tests.len()],
            undeclared_data: None,
        }
    }
}

fn blank_for(fault: &Fault) -> Option<Blank> {
    match fault {
        _ if fault.denial().is_some() => Some(Blank::Refused),
        Fault::NotBuilt(fault) => match **fault {
            BuildFault::SeveralCandidates(_) | BuildFault::UnclearParts { .. } => {
                Some(Blank::Ambiguous)
            }
            _ => fault.is_unread().then_some(Blank::Unread),
        },
        _ => None,
    }
}

/// Work that passes every test did not need what was passed over. Work that fails may have.
fn doubt_in(remark: &Remark, has_failed: bool) -> Option<Blank> {
    match remark {
        Remark::LaterUnused { .. } => Some(Blank::LaterFile),
        Remark::Rival { .. } => Some(Blank::Ambiguous),
        Remark::UnusedBuildFile { .. } => Some(Blank::Unread),
        Remark::LeftOut(fault) if has_failed => blank_for(&fault.clone().into()),
        Remark::NotOpened { may_hold_the_work: true, .. } if has_failed => Some(Blank::Ambiguous),
        _ => None,
    }
}
