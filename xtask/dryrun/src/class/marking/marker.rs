//! Marks one submission with one suite, or finds that it has been marked already.

use super::request::Request;
use crate::class::downloads::submissions::Fetched;
use crate::digest::Digest;
use crate::engine::{AnswerKey, Engine};
use crate::error::{AtPath, Error, Result};
use crate::exec::{self, Executor, Protection};
use crate::guard::{self, Holds};
use crate::model::{BuildFault, Fault, Language, Remark, Verdict};
use crate::ops::run::{self, Options, Tested, Tester};
use crate::parallel::{Memo, lock};
use crate::project::{Commands, Project};
use crate::report::json::StoredSuite;
use crate::results::{self, Blank, Outcome, SuiteResult};
use crate::submission::{Audience, Opened, Program};
use crate::suite::Suite;
use crate::{explain, files, text};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{SystemTime, UNIX_EPOCH};

/// What one part of a lab makes of a submission. A suite that is no lab counts as the only part.
pub struct MarkedPart {
    pub result: SuiteResult,
    pub note: String,
    pub blank: Option<Blank>,
    pub was_reused: bool,
    /// The program's own source files.
    pub sources: BTreeMap<String, Vec<u8>>,
}

/// The file that is kept for each finished submission, which makes marking resumable.
#[derive(Serialize, Deserialize)]
struct Kept {
    /// Of all that the result depends on.
    fingerprint: String,
    /// When the marking began, in nanoseconds since 1970.
    began: i64,
    note: String,
    blank: Option<Blank>,
    result: StoredSuite,
}

pub struct Marker<'a> {
    key: AnswerKey<'a>,
    /// An error here is a machine that can start nothing, which leaves every row blank.
    engine: Result<Engine>,
    engine_identity: Memo<(), String>,
    /// Where results are kept.
    progress: PathBuf,
    /// Changes with the suite or any of its goldens.
    pub suite_digest: String,
    /// Of a test that right work may fail through no fault of its own.
    pub warning: Option<String>,
    began: i64,
    /// By the submission that each kept from being marked.
    troubles: Mutex<HashMap<String, Error>>,
}

impl<'a> Marker<'a> {
    /// Refuses a suite with an unusable golden, which would cost every student a test.
    pub fn new(project: &'a Project<'_>, suite: &'a Suite, request: &Request) -> Result<Self> {
        let secrets = [request.own_files(), vec![request.download.clone()]].concat();
        let engine = project.engine(suite, &secrets);
        match &engine {
            Ok(engine) => check_sandbox(&engine.executor)?,
            Err(Error::Machine(_)) => {}
            Err(other) => return Err(other.clone()),
        }
        let key = project.answer_key(suite)?;
        let (mut digest, mut warning) = (suite.fingerprint(&project.root)?, None);
        for test in suite.select(&[])? {
            let (case, expected) = key.case(test)?;
            let expected = expected.map_err(|problem| {
                let is_reviewable = key.goldens.is_reviewable(&test.identity.key());
                let command = if is_reviewable { "review" } else { "record" };
                Error::suite(format!(
                    "{}; nothing is marked until it is mended: {}",
                    explain::golden_summary(&problem),
                    project.commands.subcommand(command, &suite.name, "")
                ))
            })?;
            digest.add_fields(&expected);
            // A golden shows that its input is as it was when the reference got it.
            if warning.is_none()
                && !test.has_golden()
                && let Some(sign) =
                    explain::signs_of_an_editor(&case.invocation, expected.stdout(), b"")
            {
                let (test, suite) = (results::mention(&test.identity), text::visible(&suite.name));
                warning = Some(format!("in {test} of suite {suite}: {sign}"));
            }
        }
        let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(Self {
            key,
            engine,
            engine_identity: Memo::default(),
            progress: request.progress_path(),
            suite_digest: digest.finish(),
            warning,
            began: since_1970.as_nanos() as i64,
            troubles: Mutex::default(),
        })
    }

    /// Trouble is never the student's, so it leaves a blank and is not kept. Only Ctrl-C gives an error.
    pub fn mark(&self, submission: &str, fetched: &Result<Fetched>) -> Result<MarkedPart> {
        let trouble = match self.try_to_mark(submission, fetched) {
            Err(trouble) if exec::interrupted().is_none() => trouble,
            marked_or_interrupted => return marked_or_interrupted,
        };
        let why = text::visible(trouble.to_string().lines().next().unwrap_or_default());
        lock(&self.troubles).insert(submission.into(), trouble);
        Ok(MarkedPart {
            result: run::empty_result(self.key.suite),
            note: format!("not marked: {why}"),
            blank: Some(Blank::Trouble),
            was_reused: false,
            sources: BTreeMap::new(),
        })
    }

    pub fn troubles(&self) -> Vec<Error> {
        lock(&self.troubles).values().cloned().collect()
    }

    /// For a submission that has been given to [`Self::mark`].
    pub fn result_of(&self, submission: &str) -> Result<SuiteResult> {
        if lock(&self.troubles).contains_key(submission) {
            return Ok(run::empty_result(self.key.suite));
        }
        Ok(self.under_this_scheme(self.kept(submission)?.result))
    }

    fn try_to_mark(&self, submission: &str, fetched: &Result<Fetched>) -> Result<MarkedPart> {
        let engine = self.engine.as_ref().map_err(Error::clone)?;
        let opened = fetched.as_ref().map_err(Error::clone)?.open(engine.opener())?;
        let fingerprint = self.fingerprint(&opened, engine)?;
        let mut earlier = self.kept(submission).ok().filter(|kept| kept.fingerprint == fingerprint);
        if let (Some(kept), Ok(program)) = (&earlier, &opened)
            && engine.may_have_changed(program, kept.began)?
        {
            earlier = None;
        }
        let was_reused = earlier.is_some();
        let Kept { mut note, result, mut blank, .. } = match earlier {
            Some(kept) => kept,
            None => self.mark_afresh(submission, fingerprint, &opened, engine)?,
        };
        let result = self.under_this_scheme(result);
        let has_failed = result.failures().next().is_some();
        for remark in opened.iter().flat_map(|program| &program.remarks) {
            // A remark would be noise beside a mark that it cannot have changed.
            let matters = match remark {
                Remark::Rival { .. } => has_failed,
                Remark::UnusedBuildFile { .. } => result.tests.iter().any(Outcome::was_not_built),
                _ => true,
            };
            if matters {
                note += &format!("; {}", explain::remark_words(remark));
                blank = blank.or(doubt_in(remark, has_failed));
            }
        }
        let sources = opened.map(|program| program.source_files(true)).unwrap_or_default();
        Ok(MarkedPart { result, note, blank, was_reused, sources })
    }

    fn mark_afresh(
        &self,
        submission: &str,
        fingerprint: String,
        opened: &Opened,
        engine: &Engine,
    ) -> Result<Kept> {
        let AnswerKey { root, suite, .. } = self.key;
        let Tested { mut result, faults, undeclared_data } = match opened {
            Ok(program) => self.test(program, engine)?,
            Err(fault) => run::untested(root, suite, &Vec::from_iter(&suite.tests), fault),
        };
        let mut note = explain::note(&result, &faults);
        if let Err(BuildFault::Missing { found, .. }) = opened {
            let taken = engine.opener().languages(Audience::Marker);
            let mut languages = found.iter().filter_map(|name| Language::of(name));
            if let Some(other) = languages.find(|one| !taken.contains(one)) {
                note += &format!("; to mark {}, list it in [build] `languages`", other.name());
            }
        }
        let blank = faults.iter().flatten().find_map(blank_for);
        let blank = blank.or(undeclared_data.map(|_| Blank::UndeclaredData));
        if blank.is_some() && opened.is_err() {
            result.tests.clear();
        }
        let kept = Kept { fingerprint, began: self.began, note, blank, result: result.into() };
        let path = self.kept_path(submission);
        guard::write(&path, Holds::Own, serde_json::to_vec(&kept).at(&path)?)?;
        Ok(kept)
    }

    fn kept(&self, submission: &str) -> Result<Kept> {
        let path = self.kept_path(submission);
        serde_json::from_slice(&files::read(&path, u64::MAX).at(&path)?).at(&path)
    }

    fn kept_path(&self, submission: &str) -> PathBuf {
        let name = format!("{}/{submission}", self.key.suite.name);
        self.progress.join(Digest::default().add(name).finish() + ".json")
    }

    /// The due date and the penalty may have changed since the result was kept.
    fn under_this_scheme(&self, kept: StoredSuite) -> SuiteResult {
        SuiteResult { scheme: self.key.suite.scheme.clone(), ..kept.into() }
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

pub fn check_sandbox(executor: &Executor) -> Result<()> {
    // Without the broker, a failure that the sandbox caused could not be told from any other.
    let needed = [Protection::Files, Protection::Network, Protection::Broker];
    if executor.missing().unwrap_or_default().iter().any(|one| needed.contains(one)) {
        return Err(Error::machine(
            "submissions cannot be sandboxed here; mark on Linux 5.13 or later, or accept the risk with --no-sandbox",
        ));
    }
    Ok(())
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
