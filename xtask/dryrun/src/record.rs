//! Recording transcripts from a reference. Nothing else writes one.

use crate::build::Builder;
use crate::error::Result;
use crate::golden::Goldens;
use crate::suite::{Root, Test};
use crate::transcript::Transcript;
use crate::{explain, files, parallel, text};
use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const MOST_DIFF_LINES: usize = 40;

pub enum Change {
    Unchanged,
    New,
    Changed { diff: Vec<String> },
    Refused { why: String, stderr: Vec<String> },
}

pub struct Recorder<'a> {
    pub root: &'a Root,
    pub reference: &'a Builder<'a>,
    pub goldens: &'a Goldens,
    pub jobs: usize,
}

impl Recorder<'_> {
    /// What recording would change. Pasted screens have no golden, and are passed over.
    pub fn survey<'t>(&self, tests: &[&'t Test]) -> Result<Vec<Surveyed<'t>>> {
        let tests: Vec<&Test> = tests.iter().copied().filter(|test| !test.is_screen).collect();
        let work = |index: usize| {
            let (input_hash, transcript, refusal) = self.run(tests[index])?;
            let id = tests[index].id;
            let change = refusal.unwrap_or_else(|| {
                match self.goldens.read(id, crate::golden::Kind::Transcript) {
                    Ok(_)
                        if self
                            .goldens
                            .expected(id, &input_hash)
                            .is_ok_and(|old| old == transcript) =>
                    {
                        Change::Unchanged
                    }
                    Ok((_, old)) => Change::Changed {
                        diff: explain::unified(&old.body(), &transcript.body(), MOST_DIFF_LINES),
                    },
                    Err(_) => Change::New,
                }
            });
            Ok(Surveyed {
                test: tests[index],
                change,
                digest: files::sha256(transcript.encode(&input_hash).as_bytes()),
            })
        };
        let mut surveyed = Vec::new();
        parallel::in_order(tests.len(), self.jobs, work, |one| {
            surveyed.push(one);
            Ok(Continue(()))
        })?;
        Ok(surveyed)
    }

    /// Runs what would change a second time, and writes it if the reference repeats itself.
    pub fn record(&self, surveyed: &mut [Surveyed<'_>]) -> Result<()> {
        let is_due =
            |one: &Surveyed<'_>| matches!(one.change, Change::New | Change::Changed { .. });
        let due: Vec<_> = surveyed
            .iter()
            .enumerate()
            .filter(|(_, one)| is_due(one))
            .map(|(at, one)| (at, one.test, one.digest.clone()))
            .collect();
        if !due.is_empty() {
            wait_for_the_next_second();
        }
        let work = |index: usize| {
            let (at, test, digest) = &due[index];
            let (input_hash, transcript, mut refusal) = self.run(test)?;
            let encoded = transcript.encode(&input_hash);
            if refusal.is_none() && files::sha256(encoded.as_bytes()) == *digest {
                self.goldens.write_transcript(test.id, &encoded)?;
            } else {
                let why = "the reference printed something else the second time; does it use the time, or random numbers?";
                refusal.get_or_insert(Change::Refused { why: why.into(), stderr: Vec::new() });
            }
            Ok((*at, refusal))
        };
        parallel::in_order(due.len(), self.jobs, work, |(at, refusal)| {
            if let Some(refusal) = refusal {
                surveyed[at].change = refusal;
            }
            Ok(Continue(()))
        })?;
        let recorded: BTreeSet<u32> = surveyed
            .iter()
            .filter(|one| !matches!(one.change, Change::Refused { .. }))
            .map(|one| one.test.id)
            .collect();
        let path = &self.reference.program.path;
        let hash = files::sha256(&files::read(path, 1 << 30)?);

        self.goldens.note_source(
            &self.root.inside(path).unwrap_or_else(|| files::name(path)),
            &hash,
            &recorded,
        )
    }

    fn run(&self, test: &Test) -> Result<(String, Transcript, Option<Change>)> {
        let invocation = self.reference.suite.case(test).invocation;
        let transcript = self
            .reference
            .executor
            .run(&*self.reference.require(&invocation.define)?, &invocation)?
            .transcript;
        let refusal = transcript.ending.is_abnormal().then(|| Change::Refused {
            why: explain::ending_words(transcript.ending, invocation.limits).1.replacen(
                "the program",
                "the reference",
                1,
            ),
            stderr: text::visible_lines(&transcript.stderr, 8),
        });
        Ok((invocation.hash(), transcript, refusal))
    }
}

pub struct Surveyed<'t> {
    pub test: &'t Test,
    pub change: Change,
    /// Kept in place of the output, which for a whole suite may be large.
    digest: String,
}

/// Two runs within one second would hide the commonest mistake, `srand(time(NULL))`.
fn wait_for_the_next_second() {
    let into_second =
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_millis();
    // The margin is for `time`, which reads a clock that lags by a tick.
    std::thread::sleep(Duration::from_millis(1020 - u64::from(into_second)));
}
