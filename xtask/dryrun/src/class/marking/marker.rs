//! Marks one submission, or finds that it has been marked already.

use super::cache::{Cache, Marked};
use crate::class::downloads::submissions::Fetched;
use crate::digest::Digest;
use crate::engine::{AnswerKey, Engine};
use crate::error::{Error, Result};
use crate::model::{BuildFault, Fault, Language, Remark, Verdict};
use crate::ops::run::{self, Options, Tested, Tester};
use crate::parallel::Memo;
use crate::project::{Commands, Project};
use crate::results::{self, Blank, FailureKind, SuiteResult};
use crate::submission::{Audience, Opened, Program};
use crate::suite::Suite;
use crate::{explain, text};
use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

pub struct SubmissionResult {
    pub result: SuiteResult,
    pub note: String,
    pub blank: Option<Blank>,
    pub was_reused: bool,
    /// The program's own source files.
    pub sources: BTreeMap<String, Vec<u8>>,
}

pub struct Marker<'a> {
    cache: &'a Cache,
    key: AnswerKey<'a>,
    /// Changes with the suite or any of its goldens.
    pub suite_digest: String,
    /// Of a test that right work may fail through no fault of its own.
    pub warning: Option<String>,
    /// In nanoseconds since 1970.
    began: i64,
    engine_identity: Memo<(), String>,
}

impl<'a> Marker<'a> {
    /// Refuses a suite with an unusable golden, which would cost every student a test.
    pub fn new(project: &'a Project<'_>, suite: &'a Suite, cache: &'a Cache) -> Result<Self> {
        let key = project.answer_key(suite)?;
        let mut digest = suite.fingerprint(&project.root)?;
        let mut warning = None;
        for test in suite.select(&[])? {
            let (case, expected) = key.case(test)?;
            let expected = expected.map_err(|problem| {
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
            // A golden shows that its input is as it was when the reference got it.
            let sign = || {
                explain::signs_of_an_editor(&case.invocation, expected.stdout(), b"")
                    .filter(|_| !test.has_golden())
            };
            warning = warning.or_else(|| {
                Some(format!(
                    "in {} of suite {}: {}",
                    results::mention(&test.identity),
                    text::visible(&suite.name),
                    sign()?
                ))
            });
        }
        let began =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
        Ok(Self {
            cache,
            key,
            suite_digest: digest.finish(),
            warning,
            began,
            engine_identity: Memo::default(),
        })
    }

    /// An error is never the student's, and is not kept.
    pub fn mark(
        &self,
        submission: &str,
        fetched: &Fetched,
        engine: &Engine,
    ) -> Result<SubmissionResult> {
        let (opened, name) = (fetched.open(engine.opener())?, self.name_in_the_cache(submission));
        let fingerprint = self.fingerprint(&opened, engine)?;
        let kept = self.kept(&name, &fingerprint, &opened, engine)?;
        let was_reused = kept.is_some();
        let Marked { note, result, blank, .. } = match kept {
            Some(kept) => kept,
            None => {
                let Tested { mut result, faults, undeclared_data } = match &opened {
                    Ok(program) => self.test(program, engine)?,
                    Err(fault) => run::untested(
                        self.key.root,
                        self.key.suite,
                        &Vec::from_iter(&self.key.suite.tests),
                        fault,
                    ),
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
                let blank = faults
                    .iter()
                    .flatten()
                    .find_map(blank_for)
                    .or(undeclared_data.map(|_| Blank::UndeclaredData));
                if blank.is_some() && opened.is_err() {
                    result.tests.clear();
                }
                let marked =
                    Marked { fingerprint, began: self.began, note, blank, result: result.into() };
                self.cache.put(&name, &marked)?;
                marked
            }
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
        let parts = [note].into_iter().chain(remarks().map(explain::remark_words));
        let sources = opened.as_ref().map(|program| program.source_files(true)).unwrap_or_default();
        Ok(SubmissionResult {
            result,
            note: Vec::from_iter(parts).join("; "),
            blank,
            was_reused,
            sources,
        })
    }

    /// For a submission that this marking has marked.
    pub fn result_of(&self, submission: &str) -> Result<SuiteResult> {
        let kept = self.cache.get(&self.name_in_the_cache(submission))?;
        Ok(SuiteResult { scheme: self.key.suite.scheme.clone(), ..kept.result.into() })
    }

    fn name_in_the_cache(&self, submission: &str) -> String {
        format!("{}/{submission}", self.key.suite.name)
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
