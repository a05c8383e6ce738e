//! `dryrun record`.

use crate::engine::{self, Session};
use crate::error::{AtPath, Error, Result};
use crate::golden::{self, Goldens, Kind};
use crate::model::{Ending, Identity, Language, Refusal};
use crate::project::Project;
use crate::suite::{Suite, Test};
use crate::{exec, explain, parallel, text};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const MOST_DIFF_LINES: usize = 40;
/// In milliseconds: what a program that hangs may cost before the limits are worth a word.
const DEAR: u64 = 60_000;

#[derive(clap::Args)]
pub struct Request {
    /// The suite
    pub suite: String,
    /// A number, a range such as 3-7, part of a name, a topic or a tag
    #[arg(value_name = "TEST")]
    pub tests: Vec<String>,
    /// Record from this program instead of the suite's reference
    #[arg(long, value_name = "PATH")]
    pub reference: Option<PathBuf>,
    /// Write nothing; fail if the reference no longer prints the goldens
    #[arg(long)]
    pub check: bool,
}

pub enum Change {
    Unchanged,
    New,
    Changed { diff: Vec<String> },
    Refused { why: String, stderr: Vec<String> },
}

pub struct Recorded {
    pub test: Identity,
    /// The golden, from the root.
    pub file: String,
    pub change: Change,
    /// The status and stderr of a reference that looks as if it could not do its work.
    pub complaint: Option<(i32, Vec<String>)>,
    /// Those of the test's `outputs` that never came.
    pub unwritten: Vec<String>,
    written: Vec<String>,
    /// What the reference did not find in its working folder.
    looked_for: BTreeSet<String>,
    /// Kept in place of the output, which for a whole suite may be large.
    digest: Option<String>,
    /// The reference was seen to vary within this one test.
    varies: bool,
    /// In milliseconds: what the reference took, and its limit.
    took: u64,
    limit: u64,
}

pub struct RecordSummary {
    pub tests: Vec<Recorded>,
    pub notes: Vec<String>,
}

impl Change {
    fn refused(refusal: &Refusal) -> Self {
        let stderr = match refusal {
            Refusal::Failed(transcript, _) => text::visible_lines(&transcript.stderr, 8),
            _ => Vec::new(),
        };
        Self::Refused { why: explain::refusal_words(refusal, "the reference"), stderr }
    }

    fn is_due(&self) -> bool {
        matches!(self, Self::New | Self::Changed { .. })
    }
}

/// `announce` gets the reference's name before it first runs. Tests with no golden are passed over.
pub fn record(
    project: &Project<'_>,
    request: &Request,
    announce: impl FnOnce(&str) -> Result<()>,
) -> Result<RecordSummary> {
    let _turn = if request.check { None } else { Some(project.lock_for_writing()?) };
    let suite = project.load(&request.suite)?;
    let mut tests = suite.select(&request.tests)?;
    tests.retain(|test| test.has_golden());
    if tests.is_empty() && request.reference.is_none() && suite.recipe.reference.is_none() {
        return Err(Error::Usage(
            "these tests state what they expect, so there is nothing to record".into(),
        ));
    }
    let engine = project.engine(&suite, &[])?;
    let given = request.reference.as_deref();
    let reference = &engine.session(project.reference(&suite, engine.opener(), given)?);
    announce(&reference.program().label)?;
    let (key, staged) = (&project.answer_key(&suite)?, exec::new_folder()?);
    let goldens = &key.goldens;
    let recorder = Recorder { suite: &suite, reference, goldens, staged: staged.path() };
    let mut all = parallel::map(&tests, project.jobs, |test| recorder.survey(test))?;

    let looked_for = all.iter().flat_map(|one| one.looked_for.iter().cloned()).collect();
    let mut undeclared = key.undeclared_data(reference.program(), &looked_for)?;
    undeclared.retain(|_| suite.recipe.data.is_none());
    let mut notes = if undeclared.is_empty() {
        Vec::from_iter(never_written(&all))
    } else {
        vec![explain::undeclared_data_words("the reference", &undeclared)]
    };
    // What it printed for want of such a file must not become the right answer.
    let is_undeclared =
        |name: &String| undeclared.iter().any(|one| Path::new(one).starts_with(name));
    for one in all.iter_mut().filter(|one| one.looked_for.iter().any(is_undeclared)) {
        let why = "the reference looked for a file of its own, which the suite does not declare";
        one.change = Change::Refused { why: why.into(), stderr: Vec::new() };
    }
    if !request.check {
        recorder.write(&tests, &mut all, project.jobs)?;
        let kept = all.iter().filter(|one| !matches!(one.change, Change::Refused { .. }));
        let kept = kept.map(|one| one.test.key()).collect();
        goldens.note_recording(&project.recording(reference.program(), kept)?)?;
        notes.extend(dear_limits(&all, reference.program().written_in()));
    }
    Ok(RecordSummary { tests: all, notes })
}

/// A note for each of the `outputs` that the reference wrote in none of the tests that name it.
fn never_written(all: &[Recorded]) -> impl Iterator<Item = String> {
    let written = BTreeSet::from_iter(all.iter().flat_map(|one| &one.written));
    let unwritten = BTreeSet::from_iter(all.iter().flat_map(|one| &one.unwritten));
    (&unwritten - &written).into_iter().map(|name| {
        text::visible(format!(
            "the reference never wrote {name}, so no test will let a program write it; is `outputs` right?"
        ))
    })
}

/// A note if the time limits are far wider than they need be.
fn dear_limits(all: &[Recorded], language: Option<Language>) -> Option<String> {
    let slowest = all.iter().filter(|one| one.digest.is_some()).map(|one| one.took).max()?;
    let enough = (10 * slowest).max(200).next_multiple_of(100);
    let wide = all.iter().map(|one| one.limit).filter(|&limit| limit >= 4 * enough);
    let cost = wide.sum::<u64>();
    if cost < DEAR {
        return None;
    }
    // `mark` takes C and C++ beside the reference's own language.
    let mut keys = BTreeSet::from(["c", "cpp"].map(String::from));
    let own = language.map_or("default".into(), |one| one.name().to_lowercase().replace('+', "p"));
    keys.insert(own);
    let times = Vec::from_iter(keys.iter().map(|key| format!("{key} = \"{enough}ms\""))).join(", ");
    Some(format!(
        "no test took the reference over {} ms, but under these time limits a program that hangs in every test would take {} s. To make that cheap, put limits.time = {{ {times} }} in suite.toml",
        slowest + 1,
        cost / 1000
    ))
}

struct Recorder<'a> {
    suite: &'a Suite,
    reference: &'a Session,
    goldens: &'a Goldens,
    /// Holds new goldens until it is known that the reference repeats itself.
    staged: &'a Path,
}

impl Recorder<'_> {
    /// What recording would change.
    fn survey(&self, test: &Test) -> Result<Recorded> {
        let (case, id) = (self.reference.plan(self.suite.case(test)?), &test.identity.key());
        let mut one = Recorded {
            test: test.identity.clone(),
            file: text::visible(self.goldens.label(id, Kind::Transcript)),
            change: Change::New,
            complaint: None,
            unwritten: Vec::new(),
            written: Vec::new(),
            looked_for: BTreeSet::new(),
            digest: None,
            varies: false,
            took: 0,
            limit: case.invocation.limits.milliseconds,
        };
        let run = match self.reference.answer(&case)? {
            Ok(run) => run,
            Err(refusal) => {
                let varies = refusal == Refusal::Unrepeatable;
                return Ok(Recorded { change: Change::refused(&refusal), varies, ..one });
            }
        };
        let (input_hash, transcript) = (case.invocation.hash(), &run.transcript);
        if let Ok(old) = self.goldens.read(id, Kind::Transcript)? {
            let is_same = old.input_hash == input_hash && old.transcript == *transcript;
            one.change = if is_same && !self.goldens.has(id, Kind::Snapshot) {
                Change::Unchanged
            } else {
                let [old, new] = [&old.transcript, transcript].map(golden::body);
                Change::Changed { diff: explain::unified(&old, &new, MOST_DIFF_LINES) }
            };
        }
        if one.change.is_due() {
            // Only a new golden is refused for this. One that is already stored stays valid.
            if let Some(why) = engine::unsettled(&case, &run) {
                return Ok(Recorded { change: Change::refused(&Refusal::Unsettled(why)), ..one });
            }
            let path = self.staged_path(&test.identity);
            std::fs::write(&path, golden::encode(transcript, &input_hash)).at(&path)?;
        }
        if let Ending::Exit(status) = transcript.ending
            && transcript.complains()
        {
            one.complaint = Some((status, text::visible_lines(&transcript.stderr, 8)));
        }
        let is_written = |output: &String| {
            transcript.files.iter().any(|(name, _)| Path::new(name) == Path::new(output))
        };
        (one.written, one.unwritten) =
            case.invocation.outputs.iter().cloned().partition(is_written);
        one.digest = Some(transcript.digest());
        Ok(Recorded { took: run.milliseconds, looked_for: run.seen.absent_files, ..one })
    }

    /// Writes the goldens that are due, but refuses those on which the reference varies.
    fn write(&self, tests: &[&Test], all: &mut [Recorded], jobs: usize) -> Result<()> {
        let has_varied = all.iter().any(|one| one.varies);
        let due = all.iter().enumerate().filter(|(_, one)| one.change.is_due());
        let due = Vec::from_iter(due.filter_map(|(at, one)| Some((at, one.digest.clone()?))));
        let case_of = |&at: &usize| self.suite.case(tests[at]);
        let varies = self.reference.unsteady(&due, case_of, has_varied, jobs)?;
        let mut steady = Vec::new();
        for ((at, _), varies) in due.into_iter().zip(varies) {
            if varies {
                all[at].change = Change::refused(&Refusal::Unrepeatable);
            } else {
                steady.push(&tests[at].identity);
            }
        }
        let write = |test: &&Identity| {
            let path = self.staged_path(test);
            self.goldens.write_transcript(&test.key(), &std::fs::read_to_string(&path).at(&path)?)
        };
        parallel::map(&steady, jobs, write).map(drop)
    }

    fn staged_path(&self, test: &Identity) -> PathBuf {
        self.staged.join(test.id.to_string())
    }
}
